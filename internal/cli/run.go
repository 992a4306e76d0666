package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
)

// exitCannotRun is a shell's code for a command that it cannot find.
const exitCannotRun = 127

// installsDir holds, for each sengi binary and set of jars, a folder that passes for an
// installation of every tool. It outlives the script, whose background jobs
// would otherwise find a real cluster's client next on the PATH.
const installsDir = "installs"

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

// toolVariables prepares the install, and returns the variables that lead a child program to it and to these settings.
func (inv *Invocation) toolVariables() (install string, variables []string, err error) {
	hadoop := jvm.Runtime{Folders: jvm.FindJars(inv.Settings, inv.Env, jvm.Hadoop)}
	if install, err = prepareInstall(inv.Settings.Home, hadoop.Jars()); err != nil {
		return "", nil, err
	}
	bin := filepath.Join(install, "bin")
	if strings.ContainsRune(bin, os.PathListSeparator) {
		return "", nil, diag.Errorf("%s cannot go on a PATH, because it holds %q", bin, os.PathListSeparator).WithHint("Set SENGI_HOME to another folder.")
	}
	return install, append(slices.Concat(inv.Settings.Variables(), installVariables(inv.oneWord(install))),
		jvm.InstallsVariable+"="+jvm.JoinPath(jvm.Installs(inv.Env)),
		"PATH="+strings.Join(append([]string{bin}, filepath.SplitList(inv.Getenv("PATH"))...), string(os.PathListSeparator))), nil
}

// hideClusterClient keeps a job's own programs, such as a mapper or Pig's sh, from a real `hadoop` that this machine has.
// That would reach a cluster that the settings do not name, or get past a shadow mount.
func (inv *Invocation) hideClusterClient() error {
	client := process.Env(inv.Env).Find("hadoop")
	if home := inv.Getenv("HADOOP_HOME"); !isScript(client) && (home == "" || !isScript(filepath.Join(home, "bin", "hadoop"))) {
		return nil
	}
	_, variables, err := inv.toolVariables()
	// The other tools' homes stay, since sengi reads their configuration there.
	inv.Env = process.Env(inv.Env).With(slices.DeleteFunc(variables, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasSuffix(name, "_HOME") && name != "SENGI_HOME" && !strings.HasPrefix(name, "HADOOP_")
	})...)
	return err
}

// isScript tells Hadoop's own launcher from a link to sengi.
func isScript(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	_, err = file.Read(start[:])
	return err == nil && string(start[:]) == "#!"
}

// installVariables redirect scripts that call $HADOOP_HOME/bin/hadoop and the like.
func installVariables(install string) []string {
	var pairs []string
	for name := range strings.FieldsSeq(`HADOOP_HOME HADOOP_PREFIX HADOOP_INSTALL HADOOP_COMMON_HOME HADOOP_HDFS_HOME HADOOP_MAPRED_HOME
		HADOOP_YARN_HOME PIG_HOME HIVE_HOME HCAT_HOME SQOOP_HOME FLUME_HOME HBASE_HOME OOZIE_HOME MAHOUT_HOME JAQL_HOME`) {
		pairs = append(pairs, name+"="+install)
	}
	return pairs
}

func prepareInstall(home settings.Home, hadoopJars []string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	// Each `go run` may be a new binary, so drop the folders of those that are gone.
	others, _ := os.ReadDir(home.System(installsDir))
	for _, other := range others {
		link := linkPath(home.System(installsDir, other.Name(), "bin"), "sengi")
		if target, err := os.Readlink(link); err == nil {
			if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
				os.RemoveAll(home.System(installsDir, other.Name()))
			}
		}
	}
	install, err := home.MakeSystem(installsDir, fmt.Sprintf("%016x", xxh3.HashString(program+jvm.JoinPath(hadoopJars))))
	if err != nil {
		return "", err
	}
	if err := makeLinks(filepath.Join(install, "bin"), program, slices.Concat(toolNames(), shimNames(), []string{"sengi"})); err != nil {
		return "", home.Unusable(err)
	}
	if err := layOutHadoop(install, hadoopJars); err != nil {
		return "", home.Unusable(err)
	}
	return install, nil
}

// emptyJar is a zip file with no entries.
const emptyJar = "PK\x05\x06\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// layOutHadoop adds what scripts look for under $HADOOP_HOME. Two jars are empty, since sengi knows them by their names.
// The real ones are linked where a script's javac expects them.
func layOutHadoop(install string, jars []string) error {
	if _, err := os.Lstat(filepath.Join(install, "sbin")); err == nil {
		return nil
	}
	const tools = "share/hadoop/tools/lib"
	for _, jar := range []string{tools + "/hadoop-streaming-3.3.6.jar", "share/hadoop/mapreduce/hadoop-mapreduce-examples-3.3.6.jar"} {
		name := filepath.Join(install, jar)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(emptyJar), 0o666)); err != nil {
			return err
		}
	}
	for _, jar := range jars {
		name, part := filepath.Base(jar), "common/lib"
		for _, own := range []string{"common", "hdfs", "mapreduce", "yarn"} {
			if strings.HasPrefix(name, "hadoop-"+own+"-") {
				part = own
			}
		}
		// An install may have a jar twice, and its examples would make a glob match two.
		if link := filepath.Join(install, "share", "hadoop", part, name); !strings.Contains(name, "-examples-") {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(link), 0o777), os.Symlink(jar, link)); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	if err := makeLinks(filepath.Join(install, "contrib"), filepath.Join("..", tools), []string{"streaming"}); err != nil {
		return err
	}
	return makeLinks(install, "bin", []string{"sbin"})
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
	line, _, _ := strings.Cut(text, "\n")
	line, hasLine := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !hasLine || len(words) == 0 {
		if command := commandFor(script); command != "" && command != "run" {
			return nil, false, diag.Errorf("%s is not a shell script", script).WithHint("To run it: sengi %s %s", command, script)
		}
		shell, err := findShell(env)
		return []string{shell}, true, err
	}
	if filepath.Base(words[0]) == "env" && len(words) > 1 && !strings.HasPrefix(words[1], "-") && !strings.Contains(words[1], "=") {
		words = words[1:]
	}
	name := filepath.Base(words[0])
	if _, isTool := findTool(name); isTool {
		self, err := os.Executable()
		return slices.Concat([]string{self, name}, words[1:]), false, err
	}
	if words[0] = env.Find(words[0], name); words[0] == "" {
		return nil, false, diag.Errorf("cannot find %s, which this script's first line asks for", name).At(diag.Position{File: script, Line: 1})
	}
	return words, slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, name), nil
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
