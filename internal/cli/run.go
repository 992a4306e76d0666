package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
)

// exitCannotRun is a shell's code for a command that it cannot find.
const exitCannotRun = 127

func runCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "run [flags] [SCRIPT [ARGUMENT...]]", Short: "Run a shell script, or open a shell, with the tools on its PATH",
		Long: "Runs SCRIPT with hadoop, hdfs, pig and hive on its PATH, and exits as it does.\n" +
			"The script needs no execute bit or #! line, and may have Windows line ends.\nWith no SCRIPT, opens such a shell.",
		DisableFlagsInUseLine: true,
	}
	command.Flags().SetInterspersed(false)
	return command, func(inv *Invocation) int { return withSettings(inv, runScript) }
}

func runScript(inv *Invocation) int {
	command := process.Command{Env: inv.Env, Dir: inv.Dir, Stdin: inv.Stdin, Stdout: inv.Stdout, Stderr: inv.Stderr}
	if len(inv.Args) > 0 {
		if err := prepareScript(inv, &command); err != nil {
			return inv.Fail(err, exitCannotRun)
		}
	}
	install, variables, err := inv.toolVariables()
	if err != nil {
		return inv.Fail(err, 1)
	}
	if command.Env = command.Env.With(variables...); runtime.GOOS == "windows" {
		// Git's and MSYS2's bash would otherwise rewrite an argument such as /user/alice as a Windows path.
		command.Env = command.Env.With("MSYS_NO_PATHCONV=1", "MSYS2_ARG_CONV_EXCL=*")
	}
	if len(inv.Args) == 0 {
		if err := prepareShell(inv, &command, install); err != nil {
			return inv.Fail(err, exitCannotRun)
		}
	}
	code, err := command.Become(inv.Context)
	if err != nil {
		return inv.Fail(err, exitCannotRun)
	}
	return code
}

// maxInlineScript is a little under Linux's limit on one environment variable.
const maxInlineScript = 128<<10 - 64

// prepareScript sets the command's arguments to run inv.Args[0] with its interpreter.
func prepareScript(inv *Invocation, command *process.Command) error {
	name := inv.Args[0]
	source, err := inv.readText(name)
	if err != nil {
		if _, isTool := findTool(name); isTool {
			return diag.From(err).WithHint("To run that tool: sengi %s", strings.Join(inv.Args, " "))
		}
		return err
	}
	if strings.Contains(source.Text[:min(len(source.Text), 80)], "\x00") {
		return diag.Errorf("%s is a binary file, not a script", name)
	}
	text := source.Text
	interpreter, isShell, err := findInterpreter(command.Env, name, text)
	if err != nil {
		return err
	}
	if !isShell || holds(inv.Path(name), text) {
		command.Args = slices.Concat(interpreter, inv.Args)
		return nil
	}
	if len(text) > maxInlineScript {
		return diag.Errorf("%s is over 128 KB, so it must be a file with Unix line ends and no byte-order mark", name).
			WithHint("Convert it with: dos2unix %s", name)
	}
	// The shell gets the cleaned text while $0 and line numbers stay the script's.
	// The environment, unlike an argument, keeps its passwords out of ps.
	setUp := "unset SENGI_SCRIPT; "
	command.Env = command.Env.With("SENGI_SCRIPT=" + text)
	if strings.Contains(text, "BASH_SOURCE") {
		// Bash sets it only for files, and lets only the environment override it.
		setUp += `[ -z \"\${BASH_VERSION-}\" ] || export -n BASH_SOURCE; `
		command.Env = command.Env.With("BASH_SOURCE=" + name)
	}
	command.Args = slices.Concat(interpreter, []string{"-c", `eval "` + setUp + `$SENGI_SCRIPT"`}, inv.Args)
	return nil
}

// holds reports whether a file needed no cleaning to give text. A pipe has been used up.
func holds(name, text string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	saved, err := os.ReadFile(name)
	return err == nil && string(saved) == text
}

// findInterpreter follows the #! line. A program that is not where the line
// says, as on another machine, is looked for on the PATH.
func findInterpreter(env process.Env, script, text string) (args []string, isShell bool, err error) {
	words := process.InterpreterOf(text)
	if words == nil {
		if command := commandFor(script); command != "" && command != "run" {
			return nil, false, diag.Errorf("%s is not a shell script", script).WithHint("To run it: sengi %s %s", command, script)
		}
		shell, err := findShell(env)
		return []string{shell}, true, err
	}
	name := filepath.Base(words[0])
	if _, isTool := findTool(name); isTool {
		self, err := os.Executable()
		return slices.Concat([]string{self, name}, words[1:]), false, err
	}
	if words[0] = env.Find(words[0], name); words[0] == "" {
		return nil, false, diag.Errorf("cannot find %s, which this script's first line asks for", name).At(diag.Position{File: script, Line: 1})
	}
	return words, process.IsShell(name), nil
}

func findShell(env process.Env) (string, error) {
	shell := env.Find("bash", "/bin/bash", "sh", "/bin/sh")
	if shell == "" {
		return "", diag.Errorf("cannot find bash or sh on the PATH").WithHint("Run each tool directly, as in `sengi pig job.pig`.")
	}
	return shell, nil
}

// prepareShell sets the command to an interactive shell with a marked prompt.
func prepareShell(inv *Invocation, command *process.Command, install string) error {
	shell, err := findShell(command.Env)
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.Stderr, "In this shell, hadoop, hdfs, pig and hive are sengi. Type exit to leave.")
	command.Args, command.Env = []string{shell}, command.Env.With("PS1=(sengi) $ ")
	if !strings.HasPrefix(filepath.Base(shell), "bash") {
		return nil
	}
	// The user's start-up file runs first, since it may put a real client on the PATH.
	lines := []string{
		`PS1='\w\$ '`,
		`[ -f ~/.bashrc ] && . ~/.bashrc`,
		`PS1="(sengi) $PS1"`,
		`export PATH=` + process.Quote(filepath.Join(install, "bin")) + `:"$PATH"`,
		`unalias ` + strings.Join(toolNames(), " ") + ` 2>/dev/null`,
		`unset -f ` + strings.Join(toolNames(), " "),
	}
	for _, pair := range installVariables(inv.oneWord(install)) {
		lines = append(lines, "export "+process.Quote(pair))
	}
	startup := filepath.Join(install, "bashrc")
	command.Args = append(command.Args, "--rcfile", startup)
	text := strings.Join(lines, "\n") + "\n"
	if old, _ := os.ReadFile(startup); string(old) == text {
		return nil
	}
	return os.WriteFile(startup, []byte(text), 0o666)
}

// commandFor names the command that runs a script, going by its suffix.
func commandFor(script string) string {
	return map[string]string{".sh": "run", ".pig": "pig", ".hql": "hive -f", ".sql": "hive -f", ".q": "hive -f"}[filepath.Ext(script)]
}
