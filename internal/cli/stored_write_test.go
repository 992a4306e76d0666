//go:build linux && amd64

package cli

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var storeRelease = flag.String("store", "", "the folder of testdata/stored whose archive is to be written")

// The newest release's script must go on working, since the next starts from a copy of it. With -store, its archive is kept.
func TestStoreThisRelease(t *testing.T) {
	releases := storedReleases(t)
	release, target := releases[len(releases)-1], t.TempDir()
	params := testscript.Params{Cmds: map[string]func(*testscript.TestScript, bool, []string){"unescape": unescape, "killat": killAt, "lacksmachine": lacksMachine}}
	if *storeRelease != "" {
		release = filepath.Join("testdata/stored", *storeRelease)
		if _, err := os.Stat(filepath.Join(release, storedArchive)); err == nil {
			t.Fatalf("%s has its archive, which must never change: copy its scripts to a new folder", release)
		}
		// Flume records the paths of local files, so these must say nothing of the machine.
		target, params.WorkdirRoot = release, "/tmp/sengi-release"
		if err := os.Mkdir(params.WorkdirRoot, 0o700); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { os.RemoveAll(params.WorkdirRoot) })
	}
	params.Files = []string{filepath.Join(release, "write.txtar")}
	runOnStored(t, target, params)
}

// killAt is `killat PATTERN PROGRAM ARGS...`. It kills the program at the first operation in SENGI_HOME that matches, as in "write hdfs/a".
func killAt(ts *testscript.TestScript, _ bool, args []string) {
	moment, job := regexp.MustCompile(args[0]), exec.Command(args[1], args[2:]...)
	for _, name := range []string{"SENGI_HOME", "USER", "TZ", "PATH"} {
		job.Env = append(job.Env, name+"="+ts.Getenv(name))
	}
	job.Dir, job.Stderr = ts.MkAbs("."), ts.Stderr()
	err := runWatched(job, ts.Getenv("SENGI_HOME"), func(op operation) syscall.Errno {
		if !moment.MatchString(op.name + " " + op.path) {
			return 0
		}
		// It fails if the job has ended.
		_ = job.Process.Kill()
		return syscall.EIO
	})
	if job.ProcessState == nil || job.ProcessState.Exited() {
		ts.Fatalf("the program was not killed: %v", err)
	}
}

// lacksMachine is `lacksmachine FOLDER`. No file there may hold the host's name, the tests' own folders, or the path of SENGI_HOME.
func lacksMachine(ts *testscript.TestScript, _ bool, args []string) {
	checkout, err := os.Getwd()
	ts.Check(err)
	programs, _, _ := bytes.Cut([]byte(ts.Getenv("PATH")), []byte(":"))
	unwanted := [][]byte{[]byte(checkout), programs, []byte(ts.Getenv("SENGI_HOME"))}
	// A short name is also a common word.
	if host, _ := os.Hostname(); len(host) > len("localhost") {
		unwanted = append(unwanted, []byte(host))
	}
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		for _, text := range unwanted {
			if bytes.Contains(content, text) {
				ts.Fatalf("%s holds %s", name, text)
			}
		}
		return err
	}))
}
