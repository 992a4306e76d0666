package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	programs := map[string]func(){"ask-console": askConsoleMain}
	for _, name := range append(toolNames(), "sengi") {
		programs[name] = func() { os.Exit(Main()) }
	}
	// These must not be on the tests' PATH, where they would pass for the system's own.
	if slices.Contains(shimNames(), filepath.Base(os.Args[0])) {
		os.Exit(Main())
	}
	testscript.Main(m, programs)
}

// variant is a way of running jobs that must not change their results.
type variant struct{ name, threads, debug string }

var variants = []variant{
	{name: "default"},
	{name: "batch1", debug: "batch=1"},
	{name: "batch3", debug: "batch=3"},
	{name: "serial", threads: "1"},
	{name: "parallel", threads: "4", debug: "always-parallel,chunk=16"},
	{name: "no-optimizer", debug: "no-optimizer"},
	{name: "no-assembly", debug: "no-assembly"},
	{name: "force-spill", debug: "force-spill"},
	{name: "serialize-plan", debug: "serialize-plan,cut=1000000"},
	{name: "cut", debug: "cut=1"},
}

// TestJobs runs each testdata/FOLDER/NAME.txtar as TestJobs/FOLDER/VARIANT/NAME.
// With -short, only the default variant runs.
//
// A job runs as the user alice, in UTC, with its own home. $SANDBOX is the folder
// behind HDFS. Beside testscript's commands there is `exits CODE PROGRAM ARGS...`,
// an exec that demands that exit code, and `unescape FILE...`, which rewrites
// files with Go's escapes (\r, \x01) expanded and without their last newline. See
// also transcript.
func TestJobs(t *testing.T) {
	jobs, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(jobs) == 0 {
		t.Fatalf("no jobs found: %v", err)
	}
	folders := map[string][]string{}
	for _, job := range jobs {
		folder := filepath.Base(filepath.Dir(job))
		folders[folder] = append(folders[folder], job)
	}
	for folder, files := range folders {
		t.Run(folder, func(t *testing.T) {
			wanted := variants
			if usesEngine := folder == "pig" || folder == "hive" || folder == "jaql" || folder == "mapreduce"; !usesEngine || testing.Short() {
				wanted = variants[:1]
			}
			for _, v := range wanted {
				t.Run(v.name, func(t *testing.T) {
					testscript.Run(t, testscript.Params{Files: files, Setup: v.setUp, RequireUniqueNames: true, Cmds: jobCommands()})
				})
			}
		})
	}
}

func jobCommands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "unescape": unescape, "transcript": transcript, "cmpsteady": cmpSteady}
}

func (v variant) setUp(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".sengi")
	env.Setenv("SENGI_HOME", home)
	env.Setenv("SANDBOX", filepath.Join(home, "hdfs"))
	env.Setenv("SENGI_THREADS", v.threads)
	env.Setenv("SENGI_DEBUG", v.debug)
	env.Setenv("USER", "alice")
	env.Setenv("TZ", "UTC")
	return nil
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Exec does not wrap it.
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// cmpSteady compares standard output with a file in which TIME stands for each time, and N for the numbers in a constraint's name.
func cmpSteady(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: cmpsteady FILE")
	}
	got := regexp.MustCompile(`k_-?\d+_\d+_\d+`).ReplaceAllString(ts.ReadFile("stdout"), "k_N")
	got = regexp.MustCompile(`\b1\d{9}(\d{3})?\b|\w{3} \w{3} \d\d [\d:]{8} UTC \d{4}`).ReplaceAllString(got, "TIME")
	if want := ts.ReadFile(args[0]); got != want {
		ts.Fatalf("%s", diff.Diff("stdout", []byte(got), args[0], []byte(want)))
	}
}

func unescape(ts *testscript.TestScript, negated bool, files []string) {
	if negated || len(files) == 0 {
		ts.Fatalf("usage: unescape FILE...")
	}
	for _, file := range files {
		var content []byte
		for rest := ts.ReadFile(file); rest != "" && rest != "\n"; {
			r, multibyte, tail, err := strconv.UnquoteChar(rest, 0)
			ts.Check(err)
			if multibyte {
				content = fmt.Appendf(content, "%c", r)
			} else {
				content = append(content, byte(r))
			}
			rest = tail
		}
		ts.Check(os.WriteFile(ts.MkAbs(file), content, 0o666))
	}
}
