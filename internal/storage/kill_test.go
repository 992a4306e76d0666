//go:build unix

package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// trippedTree calls trip before each change to the disk.
type trippedTree struct {
	tree
	trip func() error
}

func (t trippedTree) around(change func() error) error {
	if err := t.trip(); err != nil {
		return err
	}
	return change()
}

func (t trippedTree) Mkdir(name string) error {
	return t.around(func() error { return t.tree.Mkdir(name) })
}

func (t trippedTree) Rename(from, to string) error {
	return t.around(func() error { return t.tree.Rename(from, to) })
}

func (t trippedTree) RemoveAll(name string) error {
	return t.around(func() error { return t.tree.RemoveAll(name) })
}

// OpenFile also covers flushes and atomic renames, which open what they act on.
func (t trippedTree) OpenFile(name string, flag int) (*os.File, error) {
	if err := t.trip(); err != nil {
		return nil, err
	}
	return t.tree.OpenFile(name, flag)
}

// tripAt makes the nth step on f's default disk call fault.
func (f *fixture) tripAt(n int, fault func() error) (tripped *bool) {
	store, _, err := f.locate(".")
	f.must(err)
	tripped = new(bool)
	store.(*disk).tree = trippedTree{store.(*disk).tree, func() error {
		if n--; n != 0 {
			return nil
		}
		*tripped = true
		return fault()
	}}
	return tripped
}

// scenario is a change to the folder "d", which may be seen only as one of states.
type scenario struct {
	change func(*Namespace) error
	// states runs from the first to the last.
	states []files
}

func commitTo(target string, mode Mode, moved ...string) func(*Namespace) error {
	return func(n *Namespace) error {
		commit, err := n.Begin(target, mode)
		if err != nil {
			return err
		}
		defer commit.Abort() //nolint:errcheck // Close tries again.
		add := commit.Copy
		sources := []string{"in/a", "in/c"}
		if len(moved) > 0 {
			add, sources = commit.Move, moved
		}
		for _, source := range sources {
			if err := add(source, filepath.Base(source)); err != nil {
				return err
			}
		}
		return commit.Commit()
	}
}

var (
	oldTable  = files{"t/a": "old", "t/b": "old"}
	scenarios = map[string]scenario{
		"create":    {commitTo("d/out", CreateNew), []files{oldTable, {"t/a": "old", "t/b": "old", "out/a": "new", "out/c": "new"}}},
		"overwrite": {commitTo("d/t", Overwrite), []files{oldTable, {"t/a": "new", "t/c": "new"}}},
		"append":    {commitTo("d/t", Append), []files{oldTable, {"t/a": "old", "t/b": "old", "t/a_copy_1": "new", "t/c": "new"}}},
		"move": {commitTo("d/t", Overwrite, "d/source"), []files{
			{"t/a": "old", "source": "new"}, {"t/source": "new", "source": "new"}, {"t/source": "new"},
		}},
		"transaction": {transaction, []files{
			{"s/b": "old", "t/a": "old", "u/a": "old", "x/a": "old"},
			{"s/a": "new", "t/a": "new", "u/a": "old", "u/a_copy_1": "new", "u/p/a": "new", "v/w/a": "new", "x/a": "new", "record": "note"},
		}},
		"put":     {putTo("d/t/a", true), []files{oldTable, {"t/a": "new", "t/b": "old"}}},
		"put-new": {putTo("d/t/c", false), []files{oldTable, {"t/a": "old", "t/b": "old", "t/c": "new"}}},
	}
)

func putTo(target string, replace bool) func(*Namespace) error {
	return func(n *Namespace) error {
		err := n.Put(target, strings.NewReader("new"), replace)
		// A Put ends with its rename, so this is the step for a kill after that.
		_, _ = n.List("d")
		return err
	}
}

// transaction replaces three folders, of which two share a shelf, adds to one and makes one. Its record is the file d/record.
func transaction(n *Namespace) error {
	var commits []*Commit
	var shelves Shelves
	for _, part := range []struct {
		target  string
		mode    Mode
		names   []string
		shelved bool
	}{
		{"d/s", Overwrite, []string{"a"}, true}, {"d/x", Overwrite, []string{"a"}, true},
		{"d/t", Overwrite, []string{"a"}, false}, {"d/v/w", Overwrite, []string{"a"}, false}, {"d/u", Append, []string{"a", "p/a"}, false},
	} {
		begin := n.Begin
		if part.shelved {
			begin = func(target string, _ Mode) (*Commit, error) { return n.BeginOnShelf(target, &shelves) }
		}
		commit, err := begin(part.target, part.mode)
		if err != nil {
			return err
		}
		defer commit.Abort() //nolint:errcheck // Close tries again.
		for _, name := range part.names {
			if err := commit.Copy("in/a", name); err != nil {
				return err
			}
		}
		commits = append(commits, commit)
	}
	return n.WithReceipt("mark", "set").CommitAll(commits, []byte("note"), func() error { return recordNote(n, []byte("note")) })
}

func recordNote(n *Namespace, note []byte) error {
	return n.Put("d/record", bytes.NewReader(note), true)
}

func (s scenario) setUp(f *fixture) {
	f.put(files{"in/a": "new", "in/c": "new"})
	for name, text := range s.states[0] {
		f.put(files{"d/" + name: text})
	}
	f.must(f.run.finish(f.recover))
}

// check looks at the folder as the next job would, reruns an undone change, and
// returns the state that it first found.
func (s scenario) check(f *fixture, step int) int {
	_, err := f.Stat("d")
	f.must(err)
	f.must(f.Settle(f.t.Context(), func(note []byte) error { return recordNote(f.Namespace, note) }))
	found := f.read("d")
	if mark, _, err := f.Receipt("mark"); err != nil || (mark == "set") != (found["record"] != "") {
		f.t.Fatalf("after a fault at step %d, the receipt is %q (%v) beside %v", step, mark, err, found)
	}
	for i, state := range s.states {
		if maps.Equal(found, state) {
			if i == 0 {
				f.must(s.change(f.Namespace))
				f.expect("d", s.states[len(s.states)-1])
			}
			f.expectTidy()
			return i
		}
	}
	f.t.Fatalf("after a fault at step %d, the folder holds %v", step, found)
	return 0
}

func eachScenario(t *testing.T, test func(t *testing.T, kind, name string)) {
	for _, kind := range diskKinds {
		for name := range scenarios {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, kind, name)
			})
		}
	}
}

// TestKillAtEveryStep sends a real SIGKILL to a child process before its first
// step, then before its second, and so on until it gets to finish.
func TestKillAtEveryStep(t *testing.T) {
	if order := os.Getenv("KILL_TEST_ORDER"); order != "" {
		var kind, name, dir string
		var step int
		_, err := fmt.Sscanf(order, "%s %s %d %q", &kind, &name, &step, &dir)
		f := fixtureIn(t, dir).on(kind)
		f.must(err)
		f.tripAt(step, func() error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) })
		scratch, err := f.ScratchDir()
		f.must(errors.Join(err, os.WriteFile(filepath.Join(scratch, "spill"), nil, 0o666), scenarios[name].change(f.Namespace)))
		return
	}
	eachScenario(t, func(t *testing.T, kind, name string) {
		s, seen := scenarios[name], map[int]bool{}
		for step := 1; ; step++ {
			dir := t.TempDir()
			s.setUp(fixtureIn(t, dir).on(kind))
			child := exec.Command(os.Args[0], "-test.run=^TestKillAtEveryStep$")
			child.Env = append(os.Environ(), fmt.Sprintf("KILL_TEST_ORDER=%s %s %d %q", kind, name, step, dir))
			output, err := child.CombinedOutput()
			if err == nil {
				break
			}
			if child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
				t.Fatalf("step %d: %v\n%s", step, err, output)
			}
			seen[s.check(fixtureIn(t, dir).on(kind), step)] = true
		}
		if len(seen) != len(s.states) {
			t.Errorf("the kills reached only the states %v", seen)
		}
	})
}

func TestDiskErrorAtEveryStep(t *testing.T) {
	eachScenario(t, func(t *testing.T, kind, name string) {
		s := scenarios[name]
		for step := 1; ; step++ {
			f := newFixture(t).on(kind)
			s.setUp(f)
			tripped := f.tripAt(step, func() error { return syscall.EIO })
			err := s.change(f.Namespace)
			// A fault in Close is left to the next run.
			_ = f.Close()
			if !*tripped {
				f.must(err)
				break
			}
			if state := s.check(fixtureIn(t, f.dir).on(kind), step); (state == 0) != (err != nil && !errors.Is(err, ErrUnfinished)) {
				t.Errorf("step %d: the change reached state %d and returned %v", step, state, err)
			}
		}
	})
}

func TestRepairLeavesLiveRunsAlone(t *testing.T) {
	live := newFixture(t)
	commit := live.begin("out", CreateNew, files{"a": "1"})
	scratch, err := live.ScratchDir()
	live.must(err)
	live.must(fixtureIn(t, live.dir).Repair())
	if _, err := os.Stat(scratch); err != nil || !Busy(live.settings.Home) {
		t.Fatalf("the live run was taken for dead: %v", err)
	}
	live.must(commit.Commit())
	live.expect("out", files{"a": "1"})
	live.must(live.Close())
	if _, err := os.Stat(scratch); !errors.Is(err, fs.ErrNotExist) || Busy(live.settings.Home) {
		t.Errorf("Close left the run behind: %v", err)
	}
}

func TestAPipeIsNotReadAsAnEmptyFile(t *testing.T) {
	f := newFixture(t)
	f.must(syscall.Mkfifo(filepath.Join(f.workingDir, "pipe"), 0o666))
	if _, err := f.Local().Open("pipe"); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}
