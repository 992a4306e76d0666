package pig

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/storage"
)

const gruntHelp = `Pig Latin statements end with a semicolon. These commands need none:
    dump ALIAS, describe ALIAS      print the rows or the schema; @ is the latest relation
    illustrate ALIAS                follow a few rows through each step
    explain ALIAS                   print the plan; takes -analyze, -script, -out, -dot and -xml
    \d, \de, \i, \e, \q             short for dump, describe, illustrate, explain and quit
    aliases, history [-n]           list the relations, or the statements so far
    run SCRIPT                      run a script as if it were typed here
    exec SCRIPT                     run a script with aliases of its own
                                    (both take -param NAME=VALUE and -param_file FILE first)
    set [KEY [VALUE]]               list, show or set properties
    register FILE using LANGUAGE    load functions, with an optional: as NAME
    fs ARGUMENTS                    the file shell, as in: fs -ls /
    cat, cd, copyFromLocal, copyToLocal, cp, ls, mkdir, mv, pwd, rm, rmf
    sh COMMAND                      run a shell command
    clear, help, quit`

// maxScriptDepth stops a script that runs itself.
const maxScriptDepth = 50

// anyNumber stands for no upper limit on a command's arguments.
const anyNumber = 1 << 30

func (c *Compiler) command(command *syntax.Command) {
	switch command.Name {
	case "fs", "sh", "cat", "rm", "rmf", "mkdir":
		c.fileCommand(command, 1, anyNumber)
	case "cp", "mv", "copyfromlocal", "copytolocal":
		c.fileCommand(command, 2, 2)
	case "ls":
		c.fileCommand(command, 0, 1)
	case "pwd":
		c.fileCommand(command, 0, 0)
	case "cd":
		c.changeDirectory(command)
	case "set":
		c.showProperties(command)
	case "register":
		c.register(command)
	case "run", "exec":
		if options := c.options(command, "-param", "-param_file"); options.operand != nil {
			c.include(*options.operand, options.parameters, command.Name == "exec", func() {})
		}
	case "explain":
		c.explain(command)
	case "illustrate":
		c.illustrate(command)
	case "aliases":
		c.print("aliases: [" + strings.Join(c.Aliases(), ", ") + "]")
	case "history":
		c.showHistory(command)
	case "help":
		c.print(gruntHelp)
	case "clear":
		c.print("\x1b[2J\x1b[H")
	case "quit":
		c.quit = true
	case "kill":
		c.countArguments(command, 1, 1)
		c.fail(command.Args[0], diag.Errorf("there is no running job called %s", command.Args[0].Text).WithHint("Jobs run in the foreground, and Ctrl-C stops one."))
	default:
		c.refuse(command, "the Grunt command "+command.Name)
	}
}

func (c *Compiler) print(line string) { c.steps = append(c.steps, &Print{line}) }

func (c *Compiler) countArguments(command *syntax.Command, least, most int) {
	switch {
	case len(command.Args) < least:
		c.fail(command, diag.Errorf("%s needs %s", c.Text(command.Span), []string{1: "an argument", 2: "a source and a target"}[least]))
	case len(command.Args) > most:
		c.fail(command.Args[most], diag.Errorf("this is one argument too many for %s", c.Text(command.Span)))
	}
}

func (c *Compiler) fileCommand(command *syntax.Command, least, most int) {
	c.countArguments(command, least, most)
	args := moreslices.Map(command.Args, func(word syntax.Word) string { return word.Text })
	c.steps = append(c.steps, &FileCommand{command.Name, args, c.dir, c.script.Position(command)})
}

func (c *Compiler) changeDirectory(command *syntax.Command) {
	c.fileCommand(command, 0, 1)
	dir := c.host.Home
	if len(command.Args) > 0 && c.host.Storage != nil {
		var err error
		if dir, err = c.host.Storage.WithDir(c.dir).Resolve(command.Args[0].Text); err != nil {
			c.fail(command.Args[0], err)
		}
	}
	if c.host.Interactive {
		// A shell stays where it is if the folder is missing.
		c.batched = len(c.steps)
		c.runBatched()
	}
	c.dir = dir
}

// path makes the paths of a LOAD or a STORE independent of any later cd.
func (b *binder) path(paths syntax.Word) syntax.Word {
	if strings.TrimSpace(paths.Text) == "" {
		b.fail(paths, diag.Errorf("the path is empty"))
	}
	if b.dir != "" {
		paths.Text = strings.Join(moreslices.Map(storage.SplitList(paths.Text), func(name string) string {
			if path.IsAbs(name) || strings.Contains(name, ":/") {
				return name
			}
			return strings.TrimSuffix(b.dir, "/") + "/" + name
		}), ",")
	}
	return paths
}

func (c *Compiler) set(command *syntax.Command) {
	if len(command.Args) > 2 {
		c.fail(command.Args[2], diag.Errorf("SET takes one name and one value").WithHint("Write no = between them, and quote a value that holds spaces."))
	}
	if command.Args[0].Text == "stream.skippath" && c.host.Storage != nil {
		if _, err := c.host.Storage.Local().Stat(command.Args[1].Text); err != nil {
			c.fail(command.Args[1], err)
		}
	}
	c.host.Storage.Configure(command.Args[0].Text, command.Args[1].Text)
	if err := c.properties.Set(command.Args[0].Text, command.Args[1].Text); err != nil {
		c.fail(command.Args[0], err)
	}
}

// showProperties answers a SET that has no value.
func (c *Compiler) showProperties(command *syntax.Command) {
	given := c.properties.given
	switch len(command.Args) {
	case 0:
		for _, key := range slices.Sorted(maps.Keys(given)) {
			c.print(key + "=" + secret.Shown(key, given[key]))
		}
	case 1:
		key := command.Args[0].Text
		defaults := map[string]string{"default_parallel": "-1", "debug": "false", "job.priority": "null", "job.name": "PigLatin:" + path.Base(c.script.Position(command).File)}
		if value, ok := given[key]; ok || defaults[key] != "" {
			c.print(key + "=" + secret.Shown(key, cmp.Or(value, defaults[key])))
			return
		}
		if c.print(key + " is not defined"); strings.Contains(key, "=") {
			// Pig takes `SET key=value` for a question about an odd name, answers it, and goes on.
			c.steps = append(c.steps, &Warning{
				diag.New(diag.Warning, "this sets nothing").At(c.script.Position(command.Args[0])).WithHint("Write a space in place of the =."),
			})
		}
	}
}

func (c *Compiler) showHistory(command *syntax.Command) {
	numbered := c.options(command, "-n").flags["-n"] == nil
	for i, statement := range c.history {
		if numbered {
			statement = fmt.Sprintf("%d   %s", i+1, statement)
		}
		c.print(statement)
	}
}

// Aliases lists the relations that have names.
func (c *Compiler) Aliases() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.relations)), func(name string) bool { return name == "" || name == "@" })
}

// Dir is the folder that cd has chosen, as a URI, or empty.
func (c *Compiler) Dir() string { return c.dir }

// Functions lists the builtins, macros and defined names that a script can call.
func (c *Compiler) Functions() []string {
	return slices.AppendSeq(slices.Concat(c.macros.Names(), library.Names(), []string{"PigStorage", "TextLoader"}, slices.Collect(maps.Keys(c.scripted))), maps.Keys(c.defines))
}

// Fields lists the names of a relation's fields, and of those nested in them.
func (c *Compiler) Fields(alias string) (names []string) {
	var add func([]field)
	add = func(fields []field) {
		for _, f := range fields {
			if parts := strings.Split(f.name, "::"); f.name != "" {
				names = append(names, f.name, parts[len(parts)-1])
			}
			add(f.fields)
		}
	}
	if found := c.relations[alias]; found != nil {
		add(fieldsOf(found.row))
	}
	return names
}

// commandOptions is the command line of run, exec, explain, illustrate or history.
type commandOptions struct {
	// flags holds each option's value, or the option itself if it takes none.
	flags      map[string]*syntax.Word
	parameters []syntax.Parameter
	operand    *syntax.Word
}

func (c *Compiler) options(command *syntax.Command, allowed ...string) commandOptions {
	options := commandOptions{flags: map[string]*syntax.Word{}}
	var fromFiles []syntax.Parameter
	for args := command.Args; len(args) > 0; args = args[1:] {
		option := strings.ToLower(args[0].Text)
		switch {
		case options.operand != nil:
			c.fail(args[0], diag.Errorf("nothing may follow %s", options.operand.Text).WithHint("Options go before it."))
		case !strings.HasPrefix(option, "-"):
			options.operand = &args[0]
			continue
		case !slices.Contains(allowed, option):
			c.fail(args[0], suggest(diag.Errorf("%s has no option %s", command.Name, option), option, "options", allowed))
		case slices.Contains([]string{"-param", "-param_file", "-script", "-out"}, option):
			if len(args) == 1 {
				c.fail(args[0], diag.Errorf("%s needs a value", option))
			}
			args = args[1:]
		}
		switch options.flags[option] = &args[0]; option {
		case "-param":
			parameter, err := syntax.ParseParameter(args[0].Text)
			check(diag.Locate(err, c.script.Position(args[0])))
			options.parameters = append(options.parameters, parameter)
		case "-param_file":
			parameters, err := syntax.ParseParameterFile(c.readScript(args[0]))
			check(err)
			fromFiles = append(fromFiles, parameters...)
		}
	}
	options.parameters = append(fromFiles, options.parameters...)
	return options
}

func (c *Compiler) readScript(name syntax.Word) *diag.Source {
	source, err := c.host.ReadScript(name.Text)
	if err != nil {
		c.fail(name, err)
	}
	return source
}

// include compiles another script, whose parameters end with it. If it is isolated, so do its aliases and
// macros, and it sees none of the caller's. Last runs while they are still in place.
func (c *Compiler) include(name syntax.Word, parameters []syntax.Parameter, isolated bool, last func()) {
	if c.depth == maxScriptDepth {
		c.fail(name, diag.Errorf("scripts run each other more than %d deep", maxScriptDepth))
	}
	source, outer, relations := c.readScript(name), *c, c.relations
	defer func() {
		c.depth, c.quit, c.parameters, c.graph, c.host = outer.depth, false, outer.parameters, outer.graph, outer.host
		if isolated {
			c.relations = relations
		}
	}()
	if c.depth, c.parameters = c.depth+1, c.parameters.Inner(); isolated {
		c.graph, c.relations, c.host.Interactive = &graph{imported: map[string]bool{}}, map[string]*relation{}, false
	}
	check(diag.Locate(c.parameters.Define(parameters...), c.script.Position(name)))
	script, err := c.Substitute(source)
	check(err)
	c.compile(script)
	last()
}
