package check

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

// Script is the Text of one, or else the Path that a command line gives.
type Script struct {
	Path string
	Text *diag.Source
}

// withScript gives use the visit that a script belongs to.
func (v *visit) withScript(script Script, as kind, use func(*visit, *diag.Source)) {
	if text := cmp.Or(script.Text, v.made[path.Base(script.Path)]); text != nil {
		err := v.afford(cmp.Or(script.Path, "a script"), v.generated, len(text.Text))
		if v.fail(err); err == nil {
			v.generated++
			defer func() { v.generated-- }()
			use(v, text)
		}
		return
	}
	if script.Path == "/dev/null" || isUnknown(path.Base(script.Path)) {
		return
	}
	callee, err := v.call(script.Path, as)
	if v.fail(err); err == nil {
		callee.withSource(func(source *diag.Source) { use(callee, source) })
	}
}

// Command is a line that starts one of sengi's tools. Its methods say what the tool would go on to do.
type Command struct {
	Name string
	Args []string
	// Stdin is nil unless a script gives the command a known input.
	Stdin *diag.Source

	v *visit
	// lines has the line on which each argument starts.
	lines map[string]int
}

// command checks a line that has no shell around it.
func (p place) command(name string, args []string) { p.start(&Command{Name: name, Args: args}) }

func (p place) start(command *Command) {
	line := p.line
	defer func() { p.line = line }()
	p.line, p.listed, command.v = p.number, true, p.visit
	for i, arg := range command.Args {
		if p.noteSecretsIn(arg); i > 0 && secret.IsName(command.Args[i-1]) {
			p.noteSecret(arg)
		}
		if !strings.Contains(arg, "\n") {
			p.hostsIn(arg)
		}
	}
	p.guard(func() { p.failUnless(slices.ContainsFunc(command.Args, isUnknown), p.Commands.Check(command)) })
}

// Context is the check's, Storage a rehearsal's, and Dir the working directory.
func (c *Command) Context() context.Context    { return c.v.ctx }
func (c *Command) Storage() *storage.Namespace { return c.v.storageFrom(c.v.dir) }
func (c *Command) Dir() string                 { return c.v.onHost(c.v.dir) }

// Read gives a file of options, parameters or properties.
func (c *Command) Read(name string) (*diag.Source, error) { return c.v.include(name, unlisted) }

// Inline makes a script of text from the command line, with the place that it has in its file.
func (c *Command) Inline(text string) Script {
	source := diag.NewSource("", text)
	for arg, line := range c.lines {
		if arg = strings.TrimSuffix(arg, ";"); len(arg) > 2 && strings.HasPrefix(text, arg) && (source.Name == "" || line <= source.LinesBefore) {
			source.Name, source.LinesBefore = c.v.Path, line-1
		}
	}
	return Script{Text: source}
}

// Input is the script that a tool reads if its command line names none. Without one, a person types it.
func (c *Command) Input() []Script {
	if c.Stdin == nil {
		return nil
	} else if c.Stdin.Text == "" {
		return []Script{{Path: c.Stdin.Name}}
	}
	return []Script{{Text: c.Stdin}}
}

// Pig takes Pig Latin, or a program that embeds it.
func (c *Command) Pig(script Script, job PigJob) {
	if suffixOf(script.Path) == ".py" {
		c.v.withScript(script, pythonProgram, (*visit).python)
	} else if suffix := suffixOf(script.Path); suffix == ".js" || suffix == ".rb" || suffix == ".groovy" {
		c.v.here().add(Unsupported, "sengi runs Pig embedded only in Python", "")
	} else {
		c.v.withScript(script, pigScript, func(v *visit, source *diag.Source) { v.pig(source, job) })
	}
}

// Hive is one session.
func (c *Command) Hive(job HiveJob) { c.v.hive(job) }

// Jaql is one session. It takes the folders of -jp.
func (c *Command) Jaql(modulePath string, scripts []Script) { c.v.jaql(modulePath, scripts...) }

// HBase takes a script of its shell, and that script's arguments.
func (c *Command) HBase(script Script, args []string) {
	c.v.withScript(script, hbaseScript, func(v *visit, source *diag.Source) { v.hbase(source, args) })
}

// Flume is an agent, with its files.
func (c *Command) Flume(agent string, files []string, defines map[string]string) error {
	sources := make([]*diag.Source, len(files))
	for i, name := range files {
		var err error
		if sources[i], err = c.v.include(name, flumeAgent); err != nil {
			return err
		}
	}
	c.v.flume(agent, defines, sources...)
	return nil
}

// Sqoop checks the whole command line.
func (c *Command) Sqoop() { c.v.sqoop(c.Args, false) }

// Oozie submits a job, whose properties lie over those of a file. That may be "".
func (c *Command) Oozie(file string, defined appfile.Conf) {
	if file == "" {
		c.v.oozieJob(defined)
		return
	}
	c.v.withScript(Script{Path: file}, oozieJob, func(v *visit, source *diag.Source) { v.oozieJobOver(source, defined) })
}

// Java is a class that a JVM runs.
func (c *Command) Java(class string) { c.v.here().java(class) }

// Jar is a user's own, with what follows it on the command line.
func (c *Command) Jar(name string, args []string) {
	class := c.v.mainClass(name)
	if class == "" && len(args) > 0 && !strings.ContainsAny(args[0], "/-*") && !isUnknown(args[0]) && (c.v.find(c.v.dir, name) != nil || args[0] != strings.ToLower(args[0])) {
		class = args[0]
	}
	if class != "" {
		c.Java(class)
	} else {
		c.v.here().add(Java, "the jar "+name+" runs in Java", "")
	}
}

// Program is a command that tasks start, such as a mapper.
func (c *Command) Program(line string) { c.v.here().program(line) }

// Path is one that the tool reads or writes.
func (c *Command) Path(name string) { c.v.here().path(name) }

// Need is something that must be there beside sengi.
func (c *Command) Need(what string) { c.v.need(what) }

// Server is a HiveServer2 that the command names. Until the settings list some, any means sengi's own tables.
func (c *Command) Server(host string) {
	if name, _, _ := strings.Cut(host, ":"); len(c.v.Settings.HiveServer.Remote) > 0 && !daemon.IsLocalName(name) && !isUnknown(name) {
		c.v.here().add(OtherTool, "the statements go to the HiveServer2 that the command names, or are refused if hiveserver_remote does not list it", "Take the host out to run them in sengi.")
		c.v.Tools = append(c.v.Tools, "HiveServer2")
	}
}
