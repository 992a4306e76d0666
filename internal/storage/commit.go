package storage

import (
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
)

// SuccessFile is the empty file that marks a finished job's output.
const SuccessFile = "_SUCCESS"

// Commit is one job's output folder in the making. Nothing shows at the target,
// and no parent folder is made, before Commit. Create is safe for concurrent use.
type Commit struct {
	namespace *Namespace
	store     FileSystem
	staging   Staging
	target    string
	mode      Mode

	mutex sync.Mutex
	// finished says, for each name, whether an attempt at it has been closed.
	finished map[string]bool
	// moved lists the sources to delete after the commit.
	moved []string
	ended bool
}

// Begin starts writing the folder at target. With CreateNew, an existing target
// is an error that matches fs.ErrExist. The caller must Commit or Abort.
func (n *Namespace) Begin(target string, mode Mode) (*Commit, error) {
	return n.begin(target, mode, func(d *disk, path string) (Staging, error) { return d.begin(path, mode, d.stage) })
}

func (n *Namespace) begin(target string, mode Mode, onDisk func(d *disk, path string) (Staging, error)) (*Commit, error) {
	uri, err := n.Resolve(target)
	if err != nil {
		return nil, err
	} else if n.IsRehearsal() {
		return nil, ErrRehearsal
	}
	if mode == Overwrite {
		if err := n.protect(uri, "overwrite"); err != nil {
			return nil, err
		}
	}
	store, path, err := n.locate(uri)
	if err != nil {
		return nil, err
	}
	c := &Commit{namespace: n, store: store, target: uri, mode: mode, finished: map[string]bool{}}
	switch store := store.(type) {
	case *disk:
		c.staging, err = onDisk(store, path)
	case *openRemote:
		c.staging, err = n.beginRemote(store, path, mode)
	}
	if err != nil {
		return nil, c.explain(err)
	}
	return c, nil
}

// explainedError is a message that still matches the error behind it.
type explainedError struct {
	message *diag.Error
	cause   error
}

func (e explainedError) Error() string   { return e.message.Message }
func (e explainedError) Unwrap() []error { return []error{e.message, e.cause} }

func (c *Commit) explain(err error) error {
	switch {
	case errors.Is(err, errNotFolder):
		return explainedError{cause: err, message: diag.From(err).WithHint("%s", NotFolderHint(c.target))}
	case c.mode == CreateNew && errors.Is(err, fs.ErrExist):
		return explainedError{cause: err, message: OutputExists(c.target)}
	}
	return err
}

// OutputExists is the message for a job whose output folder is already there.
func OutputExists(uri string) *diag.Error {
	removal := "hadoop fs -rm -r " + PathOf(uri)
	if IsLocal(uri) {
		removal = "rm -r " + HostPath(uri)
	} else if IsRemote(uri) {
		removal = "hadoop fs -rm -r " + uri
	}
	return diag.Errorf("Output directory %s already exists", uri).WithHint("Choose another name, or delete it first: %s", removal)
}

// Target is the qualified URI of the folder being written.
func (c *Commit) Target() string { return c.target }

func (c *Commit) note(name string, finished bool) error {
	if !fs.ValidPath(name) || name == "." {
		return diag.Errorf("%q cannot name a file inside %s", name, c.target)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.finished[name] = c.finished[name] || finished
	return nil
}

// Create starts a task's attempt at the file called name, which may hold "/".
// Writes are not buffered. A successful Close makes the attempt count, in place
// of any earlier one at that name, so a task is safe to rerun.
func (c *Commit) Create(name string) (io.WriteCloser, error) {
	if err := c.note(name, false); err != nil {
		return nil, err
	}
	file, err := c.staging.Create(name)
	if err != nil {
		return nil, err
	}
	return &commitFile{WriteCloser: file, commit: c, name: name}, nil
}

type commitFile struct {
	io.WriteCloser
	commit *Commit
	name   string
}

func (f *commitFile) Claim(data []byte) func() error { return Claim(f.WriteCloser, data) }

func (f *commitFile) Close() error {
	if err := f.WriteCloser.Close(); err != nil {
		return err
	}
	return f.commit.note(f.name, true)
}

// MarkSuccess adds SuccessFile to the output.
func (c *Commit) MarkSuccess() error {
	file, err := c.Create(SuccessFile)
	if err != nil {
		return err
	}
	return file.Close()
}

// unusedName keeps sources that share a name from replacing each other.
func (c *Commit) unusedName(name string) string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	unused := name
	for n := 1; c.finished[unused]; n++ {
		unused = CopyName(name, n)
	}
	return unused
}

// Copy adds a copy of the file at source, called name or, if this commit
// already has that, name_copy_N.
func (c *Commit) Copy(source, name string) error {
	from, err := c.namespace.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	return c.copyFile(from, c.unusedName(name))
}

func (c *Commit) copyFile(from File, name string) error {
	to, err := c.Create(name)
	if err != nil {
		return err
	}
	if _, err := io.CopyBuffer(to, Content(from), make([]byte, 256<<10)); err != nil {
		// Closing would make the part that was copied count.
		return errors.Join(err, c.Abort(), to.Close())
	}
	return to.Close()
}

// Move is Copy, without copying where it can, and deletes the source once the
// commit is durable. A kill can leave the file in both places, never in neither.
func (c *Commit) Move(source, name string) error {
	uri, err := c.namespace.Resolve(source)
	if err != nil {
		return err
	}
	store, path, err := c.namespace.locate(uri)
	if err != nil {
		return err
	}
	if c.mode == Append && uri == Join(c.target, name) {
		return nil
	}
	name = c.unusedName(name)
	if err := c.note(name, false); err != nil {
		return err
	}
	if store == c.store && c.staging.Link(name, path) == nil {
		err = c.note(name, true)
	} else {
		err = c.Copy(uri, name)
	}
	if err == nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.moved = append(c.moved, uri)
	}
	return err
}

// Commit publishes the output. Whatever it returns, the Commit has ended.
func (c *Commit) Commit() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.ended {
		return diag.New(diag.Bug, "the output %s was already committed or aborted", c.target)
	}
	c.ended = true
	err := c.publish()
	// Close tries again, and reports a failure.
	_ = c.staging.Discard()
	return err
}

// check returns the sources to delete once the commit is durable.
func (c *Commit) check() (sources []string, err error) {
	for name, finished := range c.finished {
		if !finished {
			return nil, diag.New(diag.Bug, "%s in %s was never finished", name, c.target)
		}
	}
	// A source inside an overwritten target, under any name, goes with the old
	// data. Its path then leads to the new file, which must stay.
	for _, source := range c.moved {
		if c.mode != Overwrite || !c.namespace.Holds(c.target, source) {
			sources = append(sources, source)
		}
	}
	return sources, nil
}

func (c *Commit) publish() error {
	sources, err := c.check()
	if err != nil {
		return err
	}
	published, err := c.staging.Publish(len(c.moved) > 0 || c.namespace.flushes.Load())
	if !published {
		return c.explain(err)
	}
	if err != nil {
		c.namespace.warnInPlace(err)
		return nil
	}
	c.namespace.removeSources(sources)
	return nil
}

// warnInPlace is for a failure after the output shows. A job that looked failed would be run again, and append its rows twice.
func (n *Namespace) warnInPlace(err error) {
	diag.Print(n.notices, diag.New(diag.Warning, "the output is in place, but then: %w", err))
}

func (n *Namespace) removeSources(sources []string) {
	for _, source := range sources {
		if err := n.Remove(source); err != nil && !errors.Is(err, fs.ErrNotExist) {
			diag.Print(n.notices, diag.New(diag.Warning, "the data was loaded, but its source remains: %w", err))
		}
	}
}

// Abort drops the output. After Commit or Abort it does nothing, so it can be deferred.
func (c *Commit) Abort() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.ended {
		return nil
	}
	c.ended = true
	return c.staging.Discard()
}
