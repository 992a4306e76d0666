package storage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// run is the record of what one Namespace must clean up. It starts with the
// first write, as a journal file that its process keeps locked. A journal that
// nobody holds belongs to a dead process, and anyone may repair it.
type run struct {
	home settings.Home

	mutex   sync.Mutex
	id      string
	lock    *flock.Flock
	journal *os.File
}

// journalEntry is written before the staging folder or file that it names is made.
type journalEntry struct {
	// Root, Dir and Target are bytes because JSON strings cannot hold every file name.
	Root, Dir, Target []byte `json:",omitempty"`
	// Remote stands in their place for a cluster or bucket.
	Remote *Stage `json:",omitempty"`
	// Moving is written before a rename.
	Moving *move `json:",omitempty"`
	// Decided starts a transaction. Closed is the id of one that has ended, or the Dir of a Remote that is gone.
	Decided *decision `json:",omitempty"`
	Closed  string    `json:",omitempty"`
}

const (
	runsDir    = "runs"
	scratchDir = "scratch"
)

// start needs r.mutex.
func (r *run) start() error {
	if r.journal != nil {
		return nil
	}
	dir, err := r.home.MakeSystem(runsDir)
	if err != nil {
		return err
	}
	// No repair may see the journal between its creation and its locking.
	unlock, err := lockNamed(context.Background(), r.home, repairLock, Shared, nil)
	if err != nil {
		return err
	}
	defer unlock()
	id := rand.Text() + "-" + strconv.Itoa(os.Getpid())
	lock := flock.New(filepath.Join(dir, id))
	if err := lock.Lock(); err != nil {
		return r.home.Unusable(err)
	}
	journal, err := os.OpenFile(lock.Path(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		lock.Close()
		return r.home.Unusable(err)
	}
	r.id, r.lock, r.journal = id, lock, journal
	return nil
}

func (r *run) note(entry journalEntry) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err := r.start(); err != nil {
		return err
	}
	return appendEntry(r.journal, entry)
}

func appendEntry(journal *os.File, entry journalEntry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	// The leading newline ends any line that a full disk cut short.
	_, err = journal.Write(append([]byte{'\n'}, line...))
	return err
}

// holds reports whether this run is alive, and has the journal of that name.
func (r *run) holds(journal string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.journal != nil && r.id == journal
}

// sync makes the journal outlast a power cut.
func (r *run) sync() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return errors.Join(r.journal.Sync(), SyncLocal(r.home.System(runsDir)))
}

// abandon ends the run as a kill would, so that the next repair completes its transaction.
func (r *run) abandon() {
	_ = r.finish(func(_ string, lock *flock.Flock) error { return lock.Close() })
}

// finish cleans up after a live run just as repair would after a dead one.
func (r *run) finish(recoverRun func(id string, lock *flock.Flock) error) error {
	r.mutex.Lock()
	journal := r.journal
	r.journal = nil
	r.mutex.Unlock()
	if journal == nil {
		return nil
	}
	journal.Close()
	return recoverRun(r.id, r.lock)
}

// ScratchDir returns a local folder for temporary files, creating it on first
// use. Close removes it, or after a crash a later run does.
func (n *Namespace) ScratchDir() (string, error) {
	if err := n.firstUse(); err != nil {
		return "", err
	}
	n.run.mutex.Lock()
	defer n.run.mutex.Unlock()
	if err := n.run.start(); err != nil {
		return "", err
	}
	return n.settings.Home.MakeSystem(scratchDir, n.run.id)
}

// Repair cleans up after every dead run. Any first use of a Namespace does so
// anyway. With no other runs it costs one directory read.
func (s *stores) Repair() error {
	home := s.settings.Home
	// A home that cannot be read has no runs, and the first write will say why.
	journals, _ := os.ReadDir(home.System(runsDir))
	if len(journals) == 0 || len(journals) == 1 && s.run.holds(journals[0].Name()) {
		return nil
	}
	// Waiting for another process's repair keeps its half-way state unseen.
	unlock, err := lockNamed(context.Background(), home, repairLock, Exclusive, nil)
	if err != nil {
		return err
	}
	defer unlock()
	for _, journal := range journals {
		lock := flock.New(home.System(runsDir, journal.Name()), flock.SetFlag(os.O_RDWR))
		if dead, _ := lock.TryLock(); !dead {
			continue
		}
		if err := s.recover(journal.Name(), lock); err != nil && !errors.Is(err, errUntidy) {
			// The journal stays for the next try, and jobs on other data go on.
			diag.Print(s.notices, diag.New(diag.Warning, "cannot clean up after an interrupted job: %w", err))
		}
	}
	return nil
}

// errUntidy means that only hidden files remain, for a command whose settings name their remote.
var errUntidy = errors.New("hidden files remain")

// recover settles each commit of a run, removes its traces and releases its lock.
func (s *stores) recover(id string, lock *flock.Flock) error {
	defer lock.Close()
	journal, err := os.ReadFile(lock.Path())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	failures := []error{os.RemoveAll(s.settings.Home.System(scratchDir, id))}
	var staged []journalEntry
	var moves []*move
	open, remote := map[string]*decision{}, map[string]*Stage{}
	for line := range bytes.Lines(journal) {
		var entry journalEntry
		switch {
		case json.Unmarshal(line, &entry) != nil:
			// A torn line names a folder that was never made, or a decision that was never taken.
		case entry.Decided != nil:
			open[entry.Decided.ID] = entry.Decided
		case entry.Closed != "":
			delete(open, entry.Closed)
			delete(remote, entry.Closed)
		case entry.Moving != nil:
			moves = append(moves, entry.Moving)
		case entry.Remote != nil:
			remote[entry.Remote.Dir] = entry.Remote
		case isStagingDir(string(entry.Dir)):
			staged = append(staged, entry)
		}
	}
	// A rename that failed, as to a name that was taken, comes before the one that took place.
	for _, m := range slices.Backward(moves) {
		sandbox, err := s.openSandbox()
		if err == nil {
			err = sandbox.follow(m)
		}
		failures = append(failures, err)
	}
	for id, decided := range open {
		// Completing it again after later statements would undo those.
		if err := s.complete(decided); err != nil {
			return err
		}
		if err := closeDecision(lock.Path(), id); err != nil {
			return err
		}
	}
	for _, entry := range staged {
		store, err := s.diskOf(string(entry.Root))
		if err == nil {
			err = store.discardStaged(string(entry.Dir), string(entry.Target))
		}
		failures = append(failures, err)
	}
	var untidy error
	for dir, stage := range remote {
		staging, err := s.resume(*stage)
		if errors.Is(err, errElsewhere) {
			untidy = errUntidy
			continue
		}
		if err == nil {
			err = staging.Discard()
		}
		if err != nil {
			// A store that is down would keep the command waiting for each of the others too.
			return errors.Join(append(failures, err)...)
		}
		failures = append(failures, closeDecision(lock.Path(), dir))
	}
	if err := cmp.Or(errors.Join(failures...), untidy); err != nil {
		return err
	}
	// Windows cannot remove an open file.
	lock.Close()
	return os.RemoveAll(lock.Path())
}

func closeDecision(journal, id string) error {
	file, err := os.OpenFile(journal, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(appendEntry(file, journalEntry{Closed: id}), file.Close())
}

// Busy reports whether a live process, other than those with the given ids, is writing through this home.
func Busy(home settings.Home, but ...int) bool {
	journals, _ := os.ReadDir(home.System(runsDir))
	for _, journal := range journals {
		if slices.ContainsFunc(but, func(pid int) bool { return strings.HasSuffix(journal.Name(), "-"+strconv.Itoa(pid)) }) {
			continue
		}
		lock := flock.New(home.System(runsDir, journal.Name()), flock.SetFlag(os.O_RDWR))
		free, err := lock.TryLock()
		lock.Close()
		if err == nil && !free {
			return true
		}
	}
	return false
}
