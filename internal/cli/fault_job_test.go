//go:build linux && amd64

package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// faultyJob is one writer. testdata/faults/jobs.txt says what each key means.
type faultyJob struct {
	name string
	keys map[string][]string
	// inputs are the local files of all jobs.
	inputs []txtar.File
}

func readFaultyJobs(t *testing.T) (jobs []faultyJob) {
	archive, err := txtar.ParseFile("testdata/faults/jobs.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "", "#":
		case "job":
			jobs = append(jobs, faultyJob{value, map[string][]string{}, archive.Files})
		case "prepare", "run", "look", "again", "client", "check", "is":
			keys := jobs[len(jobs)-1].keys
			keys[key] = append(keys[key], value)
		default:
			t.Fatalf("unknown key in %q", line)
		}
	}
	return jobs
}

func (j faultyJob) has(key string) bool  { return len(j.keys[key]) > 0 }
func (j faultyJob) is(trait string) bool { return slices.Contains(j.keys["is"], trait) }

// faultyHome is a home and a working directory, under "live", that can be put back as they were before the job.
type faultyHome struct {
	*testing.T
	faultyJob
	dir string
}

func newFaultyHome(t *testing.T, job faultyJob, dir string) faultyHome {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Fatal(err)
	}
	h := faultyHome{t, job, dir}
	// Scripts lie where no fault reaches them.
	for _, input := range job.inputs {
		name := h.path("inputs", input.Name)
		h.must(os.MkdirAll(filepath.Dir(name), 0o777))
		h.must(os.WriteFile(name, input.Data, 0o666))
	}
	h.must(os.MkdirAll(h.path("live", "local"), 0o777))
	if said, err := h.do("prepare"); err != nil {
		t.Fatal(said, err)
	}
	return h
}

func (h faultyHome) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h faultyHome) path(names ...string) string {
	return filepath.Join(h.dir, filepath.Join(names...))
}

var faultyWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// command ends with a signal that prints its goroutines if it hangs.
func (h faultyHome) command(line string) *exec.Cmd {
	words := faultyWord.FindAllString(strings.NewReplacer("$IN", h.path("inputs"), "$LOCAL", h.path("live", "local")).Replace(line), -1)
	for i, word := range words {
		if word[0] == '\'' || word[0] == '"' {
			words[i] = word[1 : len(word)-1]
		}
	}
	ctx, cancel := context.WithTimeout(h.Context(), time.Minute)
	h.Cleanup(cancel)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGQUIT) }, 5*time.Second
	command.Dir, command.Env = h.path("live", "local"), []string{
		"SENGI_HOME=" + h.path("live", "home"), "HOME=" + h.dir, "IN=" + h.path("inputs"), "USER=alice", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "SENGI_THREADS=2", "SENGI_PORTS=any",
	}
	if h.is("spilling") {
		command.Env = append(command.Env, "SENGI_DEBUG=force-spill,always-parallel")
	}
	return command
}

// do runs a key's commands with no fault, until one fails.
func (h faultyHome) do(key string) (said string, err error) {
	for _, line := range h.keys[key] {
		output, err := h.command(line).CombinedOutput()
		if said += string(output); err != nil {
			return said, fmt.Errorf("%s: %w", line, err)
		}
	}
	return said, nil
}

func (h faultyHome) copy(from, to string) {
	h.must(os.RemoveAll(h.path(to)))
	h.must(os.CopyFS(h.path(to), os.DirFS(h.path(from))))
}

// files lists those under some folders, with their contents unless those vary.
func (h faultyHome) files(folders ...string) (list string) {
	live := os.DirFS(h.path("live"))
	for _, folder := range folders {
		// A folder that was never made has no files.
		_ = fs.WalkDir(live, folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && !strings.HasPrefix(entry.Name(), ".sengi-") {
				return nil
			}
			var content []byte
			if h.is("varying") {
				name = varyingName.ReplaceAllString(name, "*")
			} else if entry.Type().IsRegular() {
				content, _ = fs.ReadFile(live, name)
			}
			list += fmt.Sprintf("%s %q\n", name, content)
			return nil
		})
	}
	return list
}

const faultyScratch = "home/sengi-system/scratch"

// state is all that the next command finds, once it has repaired what a kill left.
func (h faultyHome) state() string {
	if !h.has("look") {
		h.keys = map[string][]string{"look": {"hadoop fs -test -d /tmp"}, "is": h.keys["is"]}
	}
	said, err := h.do("look")
	if err != nil {
		said += err.Error() + "\n"
	}
	return said + h.files("home/hdfs", "local", faultyScratch, "home/sengi-system/runs")
}
