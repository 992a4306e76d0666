//go:build peers && linux

package cli

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestJars runs jobs on the jars of `sengi java setup`, which $APACHE_JARS names.
func TestJars(t *testing.T) {
	if os.Getenv("APACHE_JARS") == "" {
		t.Fatal("APACHE_JARS is not set: run the tests with `make test`")
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/peers/jars",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "slay": slay, "gone": gone},
		Setup: func(env *testscript.Env) error {
			env.Setenv("SENGI_JARS", os.Getenv("APACHE_JARS"))
			env.Setenv("HADOOP_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
			err := variant{threads: "4"}.setUp(env)
			// Hadoop escapes such a name in some places, and Java cannot spell it without a locale.
			env.Setenv("SENGI_HOME", env.Getenv("SENGI_HOME")+" hōme")
			env.Setenv("SANDBOX", env.Getenv("SENGI_HOME")+"/hdfs")
			return err
		},
	})
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await FILE waits until a file holds something.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() bool {
		content, _ := os.ReadFile(ts.MkAbs(args[0]))
		return len(content) > 0
	})
}

// slay sends the background command SIGTERM, or with -9 SIGKILL.
func slay(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.BackgroundCmds()[0].Process.Signal(map[bool]syscall.Signal{false: syscall.SIGTERM, true: syscall.SIGKILL}[len(args) > 0]))
}

// gone FILE waits for the end of the process whose id the file holds.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, "the end of Java", func() bool {
		status, err := os.ReadFile(fmt.Sprint("/proc/", strings.TrimSpace(ts.ReadFile(args[0])), "/stat"))
		return err != nil || strings.Contains(string(status), ") Z ")
	})
}
