package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

// The exit codes of Hive's CliDriver that belong to no statement.
const (
	hiveExitBadOption = 1
	hiveExitUsage     = 2
	hiveExitNoScript  = 3
)

func runHive(inv *Invocation) int {
	options, err := parseHiveOptions(inv.Args)
	switch {
	case err != nil:
		return inv.Fail(err, hiveExitBadOption)
	case options.reply != "":
		fmt.Fprintln(inv.Stdout, options.reply)
		return 0
	case options.statements != nil && options.file != "":
		return inv.Fail(diag.Errorf("-e and -f cannot be used together"), hiveExitUsage)
	}
	shell := hivesession.New(hivesession.Config{
		Settings: inv.Settings, Storage: inv.Storage, Stdout: inv.Stdout, Stderr: inv.Stderr,
		LookupEnv: inv.lookupEnv, ReadScript: inv.ReadScript, Report: inv.Fail, Silent: true,
	})
	defer shell.Close()
	if code := options.prepare(inv, shell); code != 0 || shell.Done() {
		return code
	}
	shell.Silent, shell.Verbose = options.silent, options.verbose
	switch {
	case options.statements != nil:
		return shell.Run(inv.Context, options.statements)
	case options.file != "":
		return runHiveFile(inv, shell, options.file)
	default:
		return runHiveInput(inv, shell)
	}
}

func (inv *Invocation) lookupEnv(name string) (string, bool) {
	return inv.Getenv(name), slices.ContainsFunc(inv.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

// prepare applies hive-site.xml, the command line's settings and the files that run first.
func (o *hiveOptions) prepare(inv *Invocation, shell *hivesession.Session) int {
	site, err := readHiveSite(inv)
	if err != nil {
		return inv.Fail(err, hiveExitBadOption)
	}
	for _, property := range append(site, o.properties...) {
		if err := shell.Configure(property.Name, property.Value); err != nil {
			return inv.Fail(diag.Locate(err, diag.Position{File: property.origin}), hiveExitBadOption)
		}
	}
	for _, variable := range o.variables {
		shell.Define(variable.Name, variable.Value)
	}
	if o.database != "" {
		if code := shell.Run(inv.Context, diag.NewSource("--database", "use "+o.database)); code != 0 {
			return code
		}
	}
	files := o.initFiles
	if len(files) == 0 {
		files = hivercFiles(inv)
	}
	for _, name := range files {
		if code := runHiveFile(inv, shell, name); code != 0 || shell.Done() {
			return code
		}
	}
	return 0
}

// hivercFiles lists the .hiverc files that exist, in the order that CliDriver runs them.
func hivercFiles(inv *Invocation) (files []string) {
	for _, place := range [][2]string{{inv.Getenv("HIVE_HOME"), "bin"}, {hiveConfDir(inv)}, {inv.Settings.LoginDir}} {
		name := filepath.Join(place[0], place[1], ".hiverc")
		if _, err := os.Stat(inv.Path(name)); place[0] != "" && err == nil {
			files = append(files, name)
		}
	}
	return files
}

func runHiveFile(inv *Invocation, shell *hivesession.Session, name string) int {
	script, err := inv.ReadScript(strings.TrimPrefix(name, "file://"))
	if err != nil {
		return inv.Fail(err, hiveExitNoScript)
	}
	return shell.Run(inv.Context, script)
}

// runHiveInput runs each command of standard input once its semicolon has come.
// Like Hive's shell it goes on after a failure, and ends with the last command's code.
func runHiveInput(inv *Invocation, shell *hivesession.Session) (code int) {
	err := prompter{
		history: "hive", prompt: shell.Prompt,
		continuation: func() string { return strings.Repeat(" ", len(shell.Prompt())-len("> ")) + "> " },
		complete: func(text string) bool {
			_, complete := pendingCommands(diag.NewSource("", text))
			return complete
		},
		oneLine: func(text string) string {
			lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "--") })
			return strings.TrimSpace(strings.Join(lines, " "))
		},
	}.loop(inv, func(ctx context.Context, script *diag.Source) bool {
		if found, _ := pendingCommands(script); found {
			code = shell.Run(ctx, script)
		}
		return shell.Done()
	})
	if err != nil {
		return inv.Fail(err, hiveExitNoScript)
	}
	return code
}

// pendingCommands reports whether a script has a command, and whether its last is complete.
func pendingCommands(script *diag.Source) (found, complete bool) {
	complete = true
	for command := range syntax.Commands(script) {
		found, complete = true, command.Terminated
	}
	return found, complete
}
