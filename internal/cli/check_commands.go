package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/fsshell"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/tool/check"
	"github.com/sengi-project/sengi/internal/tool/examples"
	"github.com/sengi-project/sengi/internal/tool/hbasejob"
	"github.com/sengi-project/sengi/internal/tool/mahout"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/spatial"
	"github.com/sengi-project/sengi/internal/tool/streaming"
)

// checkedTools reads command lines with the tools' own parsers. No tool is started: one that has no case here is only known by name.
type checkedTools struct {
	settings *settings.Settings
	byName   map[string]tool
}

func newCheckedTools(inv *Invocation) checkedTools {
	checked := checkedTools{inv.Settings, map[string]tool{}}
	for _, t := range tools() {
		checked.byName[t.name] = t
	}
	return checked
}

func (t checkedTools) Has(name string) bool { return t.byName[name].name != "" }

func (checkedTools) ReadScript(name string, from io.Reader) (*diag.Source, error) {
	return readScript(name, from)
}

// checking is an invocation that reads only a repository's files, and has no environment.
type checking struct {
	*Invocation
	command *check.Command
}

func (t checkedTools) Check(command *check.Command) error {
	c := checking{&Invocation{
		Context: command.Context(), Name: command.Name, Args: command.Args, Dir: command.Dir(), Stdout: io.Discard, Stderr: io.Discard,
		Settings: t.settings, Storage: command.Storage(), readLocal: command.Read,
	}, command}
	if t.byName[c.Name].run == nil {
		return diag.New(diag.Unsupported, "sengi has no %s", c.Name)
	}
	switch c.Name {
	case "hadoop", "hdfs", "mapred", "yarn":
		return c.launcher()
	case "pig":
		return c.pig()
	case "hive":
		return c.hive()
	case "beeline":
		return c.beeline()
	case "jaql", "jaqlshell":
		return c.jaql()
	case "sqoop":
		command.Sqoop()
	case "flume-ng":
		return c.flume()
	case "oozie":
		return c.oozie()
	case "hbase":
		return c.hbase()
	case "mahout":
		return c.mahoutLine(c.Args)
	case "shadoop":
		if len(c.Args) > 0 && !spatial.Has(c.Args[0]) && !strings.HasPrefix(c.Args[0], "-") {
			return diag.New(diag.Unsupported, "sengi has no `shadoop %s`", c.Args[0])
		}
	}
	return nil
}

func (c checking) launcher() error {
	own, refused := launcherCommands(c.Name)
	for args := c.Args; len(args) > 0; args = args[min(2, len(args)):] {
		switch command := args[0]; {
		case command == "jar" && slices.Contains(strings.Fields(own), command):
			return c.jarLine(args[1:])
		case command == "streaming" && c.Name == "mapred":
			return c.streamingLine(args[1:])
		case slices.Contains([]string{"fs", "dfs", "distcp", "dfsadmin"}, command) && slices.Contains(strings.Fields(own), command):
			for _, arg := range args {
				c.command.Path(arg)
			}
			return fsshell.Shell{Storage: c.Storage}.Problem(c.Context, command, args[1:])
		case command == "--loglevel":
		case command == "classpath":
			c.command.Need("Hadoop's jars")
			return nil
		case command == "--config", slices.Contains(strings.Fields(refused), command):
			return diag.New(diag.Unsupported, "sengi has no `%s %s`", c.Name, command)
		case slices.Contains(strings.Fields(own+" "+daemons+" version help --help -help -h --daemon --workers"), command):
			return nil
		case c.namesClass(command, "HADOOP_CLASSPATH"):
			c.command.Java(command)
			return nil
		default:
			return diag.Errorf("%s is not a command of %s", command, c.Name)
		}
	}
	return nil
}

func (c checking) jarLine(args []string) error {
	if len(args) == 0 {
		return diag.Errorf("a jar must be named")
	}
	rest := args[1:]
	for len(rest) > 0 && strings.HasSuffix(rest[0], ".jar") {
		rest = rest[1:]
	}
	program := strings.Join(rest[:min(1, len(rest))], "")
	_, isHIPIs := c.hipiJar(args[0])
	switch mahoutArgs, isMahouts := c.mahoutJob(args); {
	case isMahouts:
		return c.mahoutLine(mahoutArgs)
	case isHadoopsJar(args[0], "stream"):
		return c.streamingLine(rest)
	case isHBaseJar(args[0]) && program != "" && !hbasejob.Has(program):
		return diag.New(diag.Unsupported, "sengi has no HBase job %s", program)
	case isHIPIs, isHBaseJar(args[0]), isSpatialJob(args), isHadoopsJar(args[0], "example") && (program == "" || examples.Has(program)):
	default:
		c.command.Jar(args[0], rest)
	}
	return nil
}

func (c checking) streamingLine(args []string) error {
	for i, arg := range args[:max(len(args)-1, 0)] {
		switch strings.TrimLeft(arg, "-") {
		case "mapper", "reducer", "combiner":
			c.command.Program(args[i+1])
		case "input", "output":
			c.command.Path(args[i+1])
		}
	}
	host := process.Command{Dir: c.Dir, Stdout: io.Discard, Stderr: io.Discard}
	_, err := streaming.Run(mapreduce.Environment{Context: c.Context, Settings: c.Settings, Storage: c.Storage, Host: host}, args)
	return err
}

func (c checking) mahoutLine(args []string) error {
	return mahout.Run(c.Context, mahout.Host{Settings: c.Settings, Storage: c.Storage, Stdout: io.Discard, Stderr: io.Discard}, args)
}

// scripts gives those of -e and -f or, with neither, what is piped in.
func (c checking) scripts(texts []string, files ...string) (scripts []check.Script) {
	for _, text := range texts {
		scripts = append(scripts, c.command.Inline(text))
	}
	for _, name := range files {
		if name != "" {
			scripts = append(scripts, check.Script{Path: name})
		}
	}
	if scripts == nil {
		return c.command.Input()
	}
	return scripts
}

func textOf(source *diag.Source) []string {
	if source == nil {
		return nil
	}
	return []string{source.Text}
}

func (c checking) pig() error {
	o, err := parsePigOptions(c.Invocation)
	if err != nil || o.reply != "" {
		return err
	}
	for _, script := range c.scripts(textOf(o.statements), o.file) {
		c.command.Pig(script, check.PigJob{Parameters: slices.Concat(o.fileParameters, o.parameters), Properties: o.properties})
	}
	return nil
}

func (c checking) hive() error {
	if len(c.Args) > 1 && c.Args[0] == "--service" && c.Args[1] != "cli" {
		if c.Args[1] == "beeline" {
			c.Args = c.Args[2:]
			return c.beeline()
		} else if strings.HasPrefix(c.Args[1], "hiveserver") {
			return nil
		}
	}
	o, err := parseHiveOptions(c.Args)
	if err == nil {
		c.command.Server(o.host)
		c.command.Hive(o.checked(c.scripts(textOf(o.statements), o.file)))
	}
	return err
}

func (o *hiveOptions) checked(scripts []check.Script) check.HiveJob {
	job := check.HiveJob{Database: o.database}
	for _, property := range o.properties {
		job.Properties = append(job.Properties, [2]string{property.Name, property.Value})
	}
	for _, variable := range o.variables {
		job.Variables = append(job.Variables, [2]string{variable.Name, variable.Value})
	}
	for _, name := range o.initFiles {
		job.Scripts = append(job.Scripts, check.Script{Path: name})
	}
	job.Scripts = append(job.Scripts, scripts...)
	return job
}

func (c checking) beeline() error {
	o, err := parseBeelineOptions(c.Args)
	if err != nil {
		return err
	}
	// The URL is jdbc:hive2://HOSTS/DATABASE;LOGIN?PROPERTIES#VARIABLES.
	rest, variables, _ := strings.Cut(strings.TrimPrefix(o.url, "jdbc:hive2://"), "#")
	rest, properties, _ := strings.Cut(rest, "?")
	rest, _, _ = strings.Cut(rest, ";")
	o.host, o.database, _ = strings.Cut(rest, "/")
	c.command.Server(o.host)
	for pair := range strings.FieldsFuncSeq(variables, func(c rune) bool { return c == ';' }) {
		o.variables = append(o.variables, assignedProperty(pair))
	}
	for pair := range strings.FieldsFuncSeq(properties, func(c rune) bool { return c == ';' }) {
		o.properties = append(o.properties, assignedProperty(pair))
	}
	job := o.checked(c.scripts(o.commands, o.file))
	job.Beeline = true
	c.command.Hive(job)
	return nil
}

func (c checking) jaql() error {
	if len(c.Args) > 0 && isJaqlClass(c.Args[0]) {
		c.Args = c.Args[1:]
	}
	o, err := parseJaqlOptions(c.Invocation)
	if err != nil {
		return err
	}
	var texts []string
	if o.eval != "" {
		texts = []string{strings.TrimSuffix(o.eval, ";") + ";"}
	}
	c.command.Jaql(o.modulePath, c.scripts(texts, o.files...))
	return nil
}

func (c checking) flume() error {
	if len(c.Args) == 0 || c.Args[0] != "agent" && c.Args[0] != "node" {
		return nil
	}
	o, err := parseFlumeOptions(c.Args[1:], flumeAgentOptions()...)
	if err != nil {
		return err
	}
	files, err := o.files()
	if err != nil {
		return err
	}
	return c.command.Flume(o.get("name"), files, o.defines)
}

func (c checking) oozie() error {
	if len(c.Args) == 0 || isOozieHelp(c.Args[0]) {
		return nil
	}
	o, err := parseOozieCommand(c.Args[0], c.Args[1:])
	if err == nil && slices.Contains([]string{"run", "submit", "dryrun"}, o.verb) {
		c.command.Oozie(o.values["config"], o.defined)
	}
	return err
}

func (c checking) hbase() error {
	args := c.Args
	if len(args) > 1 && args[0] == "--config" {
		args = args[2:]
	}
	switch name := cmp.Or(strings.Join(args[:min(1, len(args))], ""), "-h"); {
	case name == "shell":
		o, err := parseHBaseShellOptions(args[1:])
		if err != nil {
			return err
		}
		for _, script := range c.scripts(nil, o.script[:min(1, len(o.script))]...) {
			c.command.HBase(script, o.script[min(1, len(o.script)):])
		}
	case name == "-h", name == "--help", hbasejob.Has(name), slices.ContainsFunc(hbaseCommands(), func(t tool) bool { return t.name == name }):
	case c.namesClass(name, "HBASE_CLASSPATH"):
		c.command.Java(name)
	default:
		return diag.New(diag.Unsupported, "sengi's hbase has no command %s", name)
	}
	return nil
}
