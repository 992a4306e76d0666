package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

// The exit codes of Hive's CliDriver that belong to no statement.
const (
	hiveExitBadOption = 1
	hiveExitUsage     = 2
	hiveExitNoScript  = 3
)

func runHive(inv *Invocation) int {
	if len(inv.Args) > 1 && plainOption(inv.Args[0], func(option string) bool { return option == "--service" }) == "--service" {
		services := map[string]func(*Invocation) int{"beeline": runBeeline, "hiveserver": runHiveServer, "hiveserver2": runHiveServer}
		if run := services[inv.Args[1]]; run != nil {
			inv.Args = inv.Args[2:]
			return run(inv)
		}
	}
	options, err := parseHiveOptions(inv.Args)
	switch {
	case err != nil:
		return inv.Fail(err, hiveExitBadOption)
	case options.version:
		return printHiveVersion(inv)
	case options.help:
		fmt.Fprintln(inv.Stdout, hiveUsage)
		return 0
	case options.statements != nil && options.file != "":
		return inv.Fail(diag.Errorf("-e and -f cannot be used together"), hiveExitUsage)
	}
	if options.confDir != "" {
		inv.Env = process.Env(inv.Env).With("HIVE_CONF_DIR=" + options.confDir)
	}
	if options.silent {
		inv.Stderr = progress.Off(inv.Stderr)
	}
	if options.host != "" || options.port != "" {
		if code, ran := runRemoteHive(inv, options); ran {
			return code
		}
	}
	shell := hivesession.New(hiveConfig(inv, nil))
	defer shell.Close()
	if code := options.prepare(inv, shell); code != 0 || shell.Done() {
		return code
	}
	shell.Silent, shell.Verbose = options.silent, options.verbose
	return options.runScript(inv, shell)
}

// hiveShell runs commands in this process, or on a server.
type hiveShell interface {
	Run(context.Context, *diag.Source) int
	Done() bool
	Prompt() string
	Suggest(ctx context.Context, typed string) (length int, choices []string)
}

func (o *hiveOptions) runScript(inv *Invocation, shell hiveShell) int {
	switch {
	case o.statements != nil:
		return shell.Run(inv.Context, o.statements)
	case o.file != "":
		return runHiveFile(inv, shell, o.file)
	default:
		return runHiveInput(inv, shell)
	}
}

func printHiveVersion(inv *Invocation) int {
	fmt.Fprintf(inv.Stdout, "Hive %s\nThis is sengi %s, which follows that release.\n", hiveRelease(inv), version())
	return 0
}

// hiveRelease is the last release of the line whose results are given.
func hiveRelease(inv *Invocation) string {
	if release.Release(inv.Settings.HiveVersion) == release.Hive3 {
		return "3.1.3"
	}
	return "2.3.9"
}

// hiveConfig starts a session silent. Results may be nil.
func hiveConfig(inv *Invocation, results hivesession.Receiver) hivesession.Config {
	return hivesession.Config{
		Settings: inv.Settings, Storage: inv.Storage, Stdout: inv.Stdout, Stderr: inv.Stderr, Results: results,
		Host: process.Command{Env: inv.Env, Dir: inv.Dir, Stderr: inv.Stderr}, ReadScript: inv.readHiveScript, Report: inv.Fail, Silent: true,
	}
}

// readHiveScript reads a local file, or one that a URI names.
func (inv *Invocation) readHiveScript(name string) (*diag.Source, error) {
	if local := strings.TrimPrefix(name, "file://"); !strings.Contains(local, ":/") {
		return inv.ReadScript(local)
	}
	file, err := inv.Storage.Open(name)
	if err != nil {
		return nil, unreadableScript(name, err)
	}
	defer file.Close()
	return inv.readScriptFrom(name, io.NewSectionReader(file, 0, file.Size()))
}

// configure applies hive-site.xml and the command line's settings.
func (o *hiveOptions) configure(inv *Invocation, shell *hivesession.Session) error {
	site, err := readHiveSite(inv)
	if err != nil {
		return err
	}
	for _, property := range append(site, o.properties...) {
		if err := shell.Configure(property.Name, property.Value); err != nil {
			return diag.Locate(err, diag.Position{File: property.origin})
		}
	}
	for _, variable := range o.variables {
		shell.Define(variable.Name, variable.Value)
	}
	return nil
}

// prepare configures a session, picks its database and runs the files that come first.
func (o *hiveOptions) prepare(inv *Invocation, shell *hivesession.Session) int {
	if err := o.configure(inv, shell); err != nil {
		return inv.Fail(err, hiveExitBadOption)
	}
	if o.database != "" {
		if code := shell.Run(inv.Context, diag.NewSource("--database", "use "+o.database)); code != 0 {
			return code
		}
	}
	return o.runFirstFiles(inv, shell)
}

func (o *hiveOptions) runFirstFiles(inv *Invocation, shell hiveShell) int {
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

func runHiveFile(inv *Invocation, shell hiveShell, name string) int {
	script, err := inv.readHiveScript(name)
	if err != nil {
		return inv.Fail(err, hiveExitNoScript)
	}
	return shell.Run(inv.Context, script)
}

// runHiveInput runs each command of standard input once its semicolon has come.
// Like Hive's shell it goes on after a failure, and ends with the last command's code.
func runHiveInput(inv *Invocation, shell hiveShell) (code int) {
	err := prompter{
		history: "hive", onlySemicolons: true, prompt: shell.Prompt,
		continuation: func() string { return strings.Repeat(" ", len(shell.Prompt())-len("> ")) + "> " },
		suggest:      func(typed string) (int, []string) { return shell.Suggest(inv.Context, typed) },
		complete: func(text string) bool {
			_, complete := pendingCommands(diag.NewSource("", text))
			return complete
		},
		oneLine: hiveOneLine,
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

// hiveOneLine joins a statement's lines for the history.
func hiveOneLine(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "--") })
	return strings.TrimSpace(strings.Join(lines, " "))
}
