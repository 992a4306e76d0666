package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sengi-project/sengi/internal/diag"
)

const exitUsage = 2

const introduction = `sengi runs Hadoop-era jobs unchanged, with no cluster.

  sengi examples      lists the example jobs, and copies one out
  sengi run job.sh    runs a script that calls hadoop, hdfs, pig or hive
  sengi run           opens a shell that has those commands
  sengi pig job.pig   runs one tool`

// runSengi runs sengi's own commands, and a tool that comes after sengi's flags.
func runSengi(inv *Invocation) (code int) {
	root := sengiCommand(inv, &code)
	root.SetArgs(plainOwnOptions(root, inv.Args))
	if command, err := root.ExecuteC(); err != nil {
		message := diag.From(err)
		if message.Hint == "" {
			message = message.WithHint("See `%s --help`.", command.CommandPath())
		}
		return inv.Fail(message, exitUsage)
	}
	return code
}

// sengiCommand declares every command. The one that runs sets code.
func sengiCommand(inv *Invocation, code *int) *cobra.Command {
	root := &cobra.Command{
		Use: "sengi", Long: introduction, Version: version(),
		TraverseChildren: true, SilenceErrors: true, SilenceUsage: true,
		Args: cobra.ArbitraryArgs,
		RunE: func(root *cobra.Command, args []string) error {
			if len(args) > 0 {
				return unknownCommand(root, args[0])
			}
			fmt.Fprintf(inv.Stdout, "%s\n\n`sengi --help` lists everything.\n", introduction)
			return nil
		},
	}
	root.SetVersionTemplate("sengi {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.String("home", "", "the `folder` for sengi's data (SENGI_HOME)")
	flags.String("fs", "", "the default file system's `URI`: hdfs:/// or file:/// (SENGI_FS)")
	flags.String("threads", "", "the `number` of workers (SENGI_THREADS)")
	flags.String("memory", "", "the memory budget, a `size` such as 512MB (SENGI_MEMORY)")
	flags.String("engine", "", "the `name` of the engine: local, spark or yarn (SENGI_ENGINE)")
	flags.String("hive-version", "", "the Hive `release` to follow: 2.3 or 3.1 (SENGI_HIVE_VERSION)")
	flags.String("user", "", "the Hadoop user's `name` (HADOOP_USER_NAME)")

	add := func(group string, command *cobra.Command, run func(*Invocation) int) {
		command.GroupID = group
		setRun(command, func(_ *cobra.Command, args []string) {
			inv.Args, inv.flags = args, map[string]string{}
			flags.VisitAll(func(flag *pflag.Flag) {
				if flag.Changed {
					inv.flags[strings.ReplaceAll(flag.Name, "-", "_")] = flag.Value.String()
				}
			})
			*code = run(inv)
		})
		root.AddCommand(command)
	}
	root.AddGroup(&cobra.Group{ID: "tools", Title: "Tools, with the originals' options:"}, &cobra.Group{ID: "own", Title: "Commands:"})
	root.SetHelpCommandGroupID("own")
	root.SetCompletionCommandGroupID("own")
	for _, t := range tools() {
		add("tools", &cobra.Command{Use: t.name, Short: t.summary, Hidden: t.summary == "", DisableFlagParsing: true},
			func(inv *Invocation) int { return t.start(inv, inv.Args) })
	}
	for _, declare := range []func() (*cobra.Command, func(*Invocation) int){runCommand, examplesCommand, serveCommand, linkCommand, inspectCommand, checkCommand, diffCommand, searchCommand, mlCommand, doctorCommand, javaCommand, migrateCommand, backupCommand, restoreCommand, resetCommand, shadowCommand, versionCommand, taskCommand} {
		command, run := declare()
		add("own", command, run)
	}

	root.SetOut(inv.Stdout)
	root.SetErr(inv.Stderr)
	addHelp(root, inv)
	return root
}

// setRun gives run to a command, or to those under it that have none under them.
func setRun(command *cobra.Command, run func(*cobra.Command, []string)) {
	if !command.HasSubCommands() {
		command.Run = run
	}
	for _, child := range command.Commands() {
		setRun(child, run)
	}
}

// plainOwnOptions fixes typeset dashes up to the first argument that belongs to
// a tool or a script.
func plainOwnOptions(root *cobra.Command, args []string) []string {
	// The result is never nil, which cobra would take for os.Args.
	args = append([]string{}, args...)
	command := root
	for i := 0; i < len(args); i++ {
		find := func(option string) *pflag.Flag {
			name, _, _ := strings.Cut(strings.TrimPrefix(option, "--"), "=")
			return command.Flag(name)
		}
		args[i] = plainOption(args[i], func(option string) bool { return option == "--help" || option == "--version" || find(option) != nil })
		if args[i] == "-help" {
			args[i] = "--help"
		}
		if strings.HasPrefix(args[i], "-") {
			if flag := find(args[i]); flag != nil && flag.NoOptDefVal == "" && !strings.Contains(args[i], "=") {
				i++
			}
			continue
		}
		next := slices.IndexFunc(command.Commands(), func(c *cobra.Command) bool { return c.Name() == args[i] && !c.DisableFlagParsing })
		if next < 0 {
			// A command's options may follow its operands. What follows a script is the script's.
			if command.HasParent() && command.Name() != "run" {
				continue
			}
			break
		}
		command = command.Commands()[next]
	}
	return args
}

func unknownCommand(root *cobra.Command, name string) error {
	message := diag.Errorf("sengi has no command %q", name)
	if command := commandFor(name); command != "" {
		return message.WithHint("To run that script: sengi %s %s", command, name)
	}
	if name == "fs" || name == "dfs" {
		return message.WithHint("The file shell is `sengi hadoop fs`.")
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	return message.Suggest(name, names)
}
