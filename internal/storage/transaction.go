package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/diag"
)

// A transaction publishes several commits, and a change to records that this package does not know, as one.
// It is decided by one line in the run's journal. Before that line a repair drops everything, and after it a
// repair finishes the folders and leaves the caller's note for Settle.

// decision is that line.
type decision struct {
	ID      string
	Steps   []step
	Remote  []remoteStep `json:",omitempty"`
	Note    []byte       `json:",omitempty"`
	Receipt *receipt     `json:",omitempty"`
}

// step is one staging folder of a decision.
type step struct {
	Root, Dir, Target []byte
	Mode              Mode
	Slot              string `json:",omitempty"`
}

// ErrUnfinished matches the failure of a transaction that was decided, and that a repair will complete.
var ErrUnfinished = errors.New("the transaction is unfinished")

// notesDir holds the notes of transactions that were decided and never recorded.
const notesDir = "unsettled"

// CommitAll publishes commits in order, and then calls record. Unless it returns before changing anything, all
// of that happens even if the process is killed: if record has not succeeded, a later Settle is given the note.
// The caller's locks must keep readers away meanwhile. With no note, record is not called.
func (n *Namespace) CommitAll(commits []*Commit, note []byte, record func() error) error {
	if len(commits) == 1 && note == nil && n.receipt == nil {
		if s, ok := commits[0].staging.(*diskStaging); !ok || s.shelf == nil {
			return commits[0].Commit()
		}
	}
	decided, sources, durable := decision{ID: rand.Text(), Note: note, Receipt: n.receipt}, []string{}, n.flushes.Load() || n.receipt != nil
	var stagings []*diskStaging
	var remotes []*remoteStaging
	for _, c := range commits {
		moved, err := c.check()
		if err != nil {
			return err
		}
		sources, durable = append(sources, moved...), durable || len(c.moved) > 0
		if s, ok := c.staging.(*remoteStaging); ok {
			remotes, durable = append(remotes, s), true
			continue
		}
		s, ok := c.staging.(*diskStaging)
		if !ok {
			return diag.New(diag.Bug, "a task cannot publish %s", c.target)
		}
		replaces, err := s.check()
		if err != nil {
			return s.disk.failed("write", s.target, err)
		}
		stagings, durable = append(stagings, s), durable || replaces
		decided.Steps = append(decided.Steps, step{[]byte(s.disk.root), []byte(s.dir), []byte(s.target), s.mode, s.slot})
	}
	if err := cmp.Or(checkNesting(remotes), admitTogether(stagings), rescue(stagings)); err != nil {
		return err
	}
	if err := eachRemote(remotes, (*remoteStaging).prepare); err != nil {
		return err
	}
	for _, s := range remotes {
		decided.Remote = append(decided.Remote, remoteStep{s.stage, s.plan})
	}
	if durable {
		if err := flush(stagings, (*diskStaging).flushContent); err != nil {
			return err
		}
	}
	if err := n.run.note(journalEntry{Decided: &decided}); err != nil {
		return err
	}
	for _, c := range commits {
		c.ended = true
	}
	if err := n.carryOut(decided, stagings, remotes, durable, record); err != nil {
		for _, s := range remotes {
			n.stages.add(s.stage.Root+s.stage.Target, -1)
		}
		return n.run.leaveUnfinished(err)
	}
	// Close tries again, and reports a failure.
	_ = eachStaging(stagings, (*diskStaging).Discard)
	_ = inParallel(remotes, (*remoteStaging).Discard)
	n.removeSources(sources)
	return nil
}

func (r *run) leaveUnfinished(cause error) error {
	// Other processes must not wait for this one to end before they finish the work.
	r.abandon()
	if errors.Is(cause, ErrLost) {
		return explainedError{cause: ErrUnfinished, message: diag.From(cause)}
	}
	return explainedError{cause: ErrUnfinished, message: diag.From(cause).
		WithHint("The new data is safe. Once the cause is gone, the next command puts the rest in place,\nso do not run this statement again.")}
}

// rescue moves an append that is staged inside its target to the commit that replaces that target.
func rescue(stagings []*diskStaging) error {
	replacing := map[string]*diskStaging{}
	for _, s := range stagings {
		if s.mode == Overwrite {
			replacing[s.disk.root+s.target] = s
		} else if other := replacing[s.disk.root+path.Dir(s.dir)]; other != nil {
			if err := s.merge(s.content(), other.content()); err != nil {
				return s.disk.failed("write", s.target, err)
			}
		}
	}
	return nil
}

func (n *Namespace) carryOut(decided decision, stagings []*diskStaging, remotes []*remoteStaging, durable bool, record func() error) (err error) {
	if durable {
		err = n.run.sync()
	}
	for i := 0; err == nil && i < len(stagings); i++ {
		err = stagings[i].finish()
	}
	if err == nil {
		err = eachRemote(remotes, (*remoteStaging).finish)
	}
	if err == nil && durable {
		err = flush(stagings, (*diskStaging).flushTarget)
	}
	if err == nil && decided.Receipt != nil {
		err = n.SetReceipt(decided.Receipt.Name, decided.Receipt.Text)
	}
	if err == nil && decided.Note != nil {
		err = record()
	}
	if err != nil {
		return err
	}
	return n.run.note(journalEntry{Closed: decided.ID})
}

const (
	// manyStagings is the number of folders from which flushing their whole file system costs less.
	manyStagings = 64
	// stagingsAtOnce is above the processors, because flushing and deleting mostly wait for the disk.
	stagingsAtOnce = 32
)

// eachStaging does something for all, side by side if they are many, and returns the first failure.
func eachStaging(stagings []*diskStaging, do func(*diskStaging) error) error {
	var group errgroup.Group
	if group.SetLimit(1); len(stagings) >= manyStagings {
		group.SetLimit(stagingsAtOnce)
	}
	for _, s := range stagings {
		group.Go(func() error { return s.disk.failed("write", s.target, do(s)) })
	}
	return group.Wait()
}

func flush(stagings []*diskStaging, one func(*diskStaging) error) error {
	if len(stagings) >= manyStagings && flushFileSystems(stagings) == nil {
		return nil
	}
	return eachStaging(stagings, one)
}

func flushFileSystems(stagings []*diskStaging) error {
	parents, synced := map[string]bool{}, map[uint64]bool{}
	for _, s := range stagings {
		if parent := path.Dir(s.dir); !parents[s.disk.root+parent] {
			if err := syncFileSystem(s.disk.tree, parent, synced); err != nil {
				return err
			}
			parents[s.disk.root+parent] = true
		}
	}
	return nil
}

func (s *diskStaging) flushContent() error {
	return s.disk.walk(s.content(), func(name string) error { return syncPath(s.disk.tree, name) })
}

func (s *diskStaging) flushTarget() error {
	return errors.Join(syncPath(s.disk.tree, s.target), syncPath(s.disk.tree, path.Dir(s.target)))
}

// check finds what would stop finish, and reports whether that would delete data.
func (s *diskStaging) check() (replaces bool, err error) {
	info, err := s.disk.tree.Stat(s.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case s.mode == CreateNew:
		return false, fs.ErrExist
	case !info.IsDir():
		return false, errNotFolder
	case s.mode == Append:
		return false, nil
	}
	names, err := s.disk.names(s.target)
	return len(names) > 0, errors.Join(err, s.disk.tree.Chmod(s.content(), info.Mode()))
}

// finish publishes a decided commit. It can be cut short and run again, which an exchange of two folders could not.
func (s *diskStaging) finish() (err error) {
	d := s.disk
	defer func() { err = d.failed("write", s.target, err) }()
	switch {
	case d.lacks(s.content()):
		return nil
	case s.mode == Append:
		return s.merge(s.content(), s.target)
	case d.lacks(s.target):
		err = d.MkdirAll(path.Dir(s.target))
	case d.lacks(s.old()):
		err = d.tree.Rename(s.target, s.old())
	}
	if err == nil {
		err = d.renameNew(s.content(), s.target)
	}
	if err != nil {
		return err
	}
	if d.lacks(s.old()) {
		return d.createdTree(s.target)
	}
	oldNames, err := d.names(s.old())
	return errors.Join(err, s.recordSwap(oldNames))
}

// complete does for a dead run what its CommitAll did not.
func (s *stores) complete(decided *decision) error {
	for _, step := range decided.Steps {
		store, err := s.diskOf(string(step.Root))
		if err == nil && isStagingDir(string(step.Dir)) {
			err = (&diskStaging{disk: store, dir: string(step.Dir), slot: step.Slot, target: string(step.Target), mode: step.Mode}).finish()
		}
		if err != nil {
			return err
		}
	}
	for _, step := range decided.Remote {
		staging, err := s.resume(step.Stage)
		if err == nil {
			err = staging.Finish(step.Plan)
		}
		if step.Stage.lost(err) {
			diag.Print(s.notices, diag.New(diag.Warning, "an interrupted job cannot be finished: %w", err))
		} else if err != nil {
			return err
		}
	}
	if decided.Receipt != nil {
		if err := s.SetReceipt(decided.Receipt.Name, decided.Receipt.Text); err != nil {
			return err
		}
	}
	if decided.Note == nil {
		return nil
	}
	return s.putRecord(notesDir, decided.ID, decided.Note)
}

// putRecord writes one of sengi's own files, whole or not at all.
func (s *stores) putRecord(folder, name string, content []byte) error {
	if _, err := s.settings.Home.MakeSystem(folder); err != nil {
		return err
	}
	return ReplaceContent(s.settings.Home.System(folder, path.Base(name)), content, 0o666, true)
}

// Settle gives record the note of each transaction that ended between its decision and its records. A note may
// come more than once. Call it after Lock, and before reading the records. With no notes it costs one directory read.
func (n *Namespace) Settle(ctx context.Context, record func(note []byte) error) error {
	if n.IsRehearsal() {
		return nil
	}
	home := n.settings.Home
	notes, _ := os.ReadDir(home.System(notesDir))
	if notes = slices.DeleteFunc(notes, func(note os.DirEntry) bool { return IsHidden(note.Name()) }); len(notes) == 0 {
		return nil
	}
	unlock, err := lockNamed(ctx, home, settleLock, Exclusive, nil)
	if err != nil {
		return err
	}
	defer unlock()
	for _, entry := range notes {
		name := home.System(notesDir, entry.Name())
		note, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = record(note)
		}
		if err == nil {
			err = os.Remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
