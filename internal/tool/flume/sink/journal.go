package sink

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

const (
	// journalSuffix has the format's version.
	journalSuffix = ".journal1"
	journalBytes  = 1 << 20
	// flushesAtOnce lets the disk commit many files together.
	flushesAtOnce = 16
)

// names are a file's while it is in use, and after.
type names struct {
	InUse, Final string
	// Ending is added to the file when it is finished.
	Ending string `json:",omitempty"`
}

// entry is one line of a journal.
type entry struct {
	// Channel is in the first line. It is the folder of the sink's file channel.
	Channel string `json:",omitempty"`
	// Started is written before the files exist.
	Started []names `json:",omitempty"`
	// Sizes is written, and flushed, after a batch is on the disk and before the channel lets go of it.
	Sizes   map[string]int64 `json:",omitempty"`
	Receipt string           `json:",omitempty"`
	Ended   []string         `json:",omitempty"`
}

// journal lets the next run of a sink finish the files that a kill left in use. Each run has its own, which it keeps locked.
type journal struct {
	path, channel string
	lock          io.Closer
	file          *os.File
	size, limit   int64
}

// openJournal first recovers what dead runs of the same sink left.
func openJournal(c *component.Config, from component.Channel) (*journal, error) {
	folder, err := c.Settings.Home.MakeSystem("flume")
	if err != nil {
		return nil, err
	}
	prefix := fmt.Sprintf("%016x-", xxh3.HashString(c.Key("")))
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, found := range entries {
		switch name := found.Name(); {
		case !strings.HasPrefix(name, prefix):
		case strings.HasSuffix(name, journalSuffix):
			// The journal stays if this fails, for another try.
			c.Log.Error(recoverJournal(c, filepath.Join(folder, name), from))
		case strings.HasPrefix(filepath.Ext(name), ".journal"):
			return nil, diag.New(diag.Unsupported, "another version of sengi left files in use, and noted them in %s", filepath.Join(folder, name)).
				WithHint("Start the agent with that version, and stop it again.")
		}
	}
	j := &journal{path: filepath.Join(folder, prefix+rand.Text()+journalSuffix), channel: from.Folder()}
	if j.lock, err = component.Lock(j.path + ".lock"); err != nil {
		return nil, err
	}
	if err := j.restart(entry{}); err != nil {
		return nil, errors.Join(err, j.lock.Close())
	}
	return j, nil
}

func (e entry) line() []byte {
	// Strings and numbers always have an encoding.
	text, _ := json.Marshal(e)
	return append(text, '\n')
}

// restart replaces the journal with a summary.
func (j *journal) restart(summary entry) error {
	if j.file != nil {
		// All that matters in it has been flushed.
		_ = j.file.Close()
	}
	summary.Channel = j.channel
	err := storage.ReplaceContent(j.path, summary.line(), 0o666, true)
	var opening error
	if j.file, opening = os.OpenFile(j.path, os.O_WRONLY, 0); opening == nil {
		j.size, opening = j.file.Seek(0, io.SeekEnd)
	}
	j.limit = 2*j.size + journalBytes
	return cmp.Or(err, opening)
}

func (j *journal) isLong() bool { return j.size > j.limit || j.file == nil }

// add leaves no part of a line that fails.
func (j *journal) add(e entry) error {
	if len(e.Started)+len(e.Sizes)+len(e.Ended) == 0 {
		return nil
	}
	line := e.line()
	_, err := j.file.WriteAt(line, j.size)
	if err == nil && len(e.Sizes) > 0 {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size += int64(len(line))
	return nil
}

func (j *journal) close(done bool) (err error) {
	if j.file != nil {
		err = j.file.Close()
	}
	if done {
		err = errors.Join(err, os.Remove(j.path))
	}
	if err = errors.Join(err, j.lock.Close()); done {
		// A run that is looking at the journal may be holding its lock file, or have removed it.
		_ = os.Remove(j.path + ".lock")
	}
	return err
}

func recoverJournal(c *component.Config, path string, from component.Channel) (err error) {
	j := &journal{path: path}
	if j.lock, err = component.Lock(path + ".lock"); errors.Is(err, component.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if isAnotherAgents(text, from) {
		return j.close(false)
	}
	files, sizes := readJournal(text, from)
	var left []*output
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c.Log.Info("Recovering %s", name)
		left = append(left, &output{names: files[name], shown: files[name], size: sizes[name], exists: true})
	}
	err = errors.Join(append(finishAll(c, left), err)...)
	return errors.Join(err, j.close(err == nil))
}

// isAnotherAgents reports whether a journal's batches came from another file channel that is still there.
// Many agents are called a1, and only that channel knows whether it will deliver the last batch again.
func isAnotherAgents(text []byte, from component.Channel) bool {
	var first entry
	if line, _, _ := bytes.Cut(text, []byte("\n")); json.Unmarshal(line, &first) != nil {
		return false
	}
	theirs, err := os.Stat(first.Channel)
	if err != nil {
		return false
	}
	ours, err := os.Stat(from.Folder())
	return err != nil || !os.SameFile(ours, theirs)
}

// readJournal returns the files that were left in use, and how much of each the channel will not deliver again.
func readJournal(text []byte, from component.Channel) (files map[string]names, sizes map[string]int64) {
	files, sizes = map[string]names{}, map[string]int64{}
	var last entry
	for line := range bytes.Lines(text) {
		var e entry
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		for _, file := range e.Started {
			files[file.InUse] = file
		}
		for _, name := range e.Ended {
			delete(files, name)
		}
		if len(e.Sizes) > 0 {
			maps.Copy(sizes, last.Sizes)
			last = e
		}
	}
	if !from.Holds(last.Receipt) {
		maps.Copy(sizes, last.Sizes)
	}
	return files, sizes
}

// finishAll returns an error or nil for each file. All are renamed before any is flushed, since a stopping agent has only seconds.
func finishAll(c *component.Config, files []*output) []error {
	failures := make([]error, len(files))
	for i, o := range files {
		if o.exists {
			failures[i] = finish(c, o)
		}
	}
	var flushes errgroup.Group
	flushes.SetLimit(flushesAtOnce)
	for i, o := range files {
		if failures[i] == nil && o.size > 0 && (o.InUse != o.Final || o.Ending != "") {
			flushes.Go(func() error {
				// The journal may forget the file only once its new name is on the disk. A reader may have moved it on.
				if err := c.Storage.Sync(o.Final); !errors.Is(err, fs.ErrNotExist) {
					failures[i] = err
				}
				return nil
			})
		}
	}
	// The errors are in failures.
	_ = flushes.Wait()
	return failures
}

// finish cuts a file back to what was committed, and gives it its final name. One with nothing is deleted.
func finish(c *component.Config, o *output) error {
	found, err := c.Storage.Stat(o.InUse)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG):
		return nil
	case err != nil:
		return err
	case o.size == 0:
		return c.Storage.Remove(o.InUse)
	case found.Size > o.size:
		if err := cmp.Or(c.Storage.Truncate(o.InUse, o.size), c.Storage.Sync(o.InUse)); err != nil {
			return err
		}
	}
	if o.Ending != "" {
		if err := c.Storage.Append(o.InUse, strings.NewReader(o.Ending)); err != nil {
			return err
		}
	}
	if o.InUse == o.Final {
		return nil
	}
	c.Log.Info("Renaming %s to %s", o.shown.InUse, o.shown.Final)
	if storage.IsS3(o.Final) {
		return send(c.Storage, o.InUse, o.Final)
	}
	if err := c.Storage.MkdirAll(storage.Parent(o.Final)); err != nil {
		return err
	}
	return c.Storage.Rename(o.InUse, o.Final)
}
