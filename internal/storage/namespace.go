package storage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// Namespace is one command's view of all storage. Every method takes a path as
// a user would type it, or a qualified URI. It is safe for concurrent use.
type Namespace struct {
	*stores
	// defaultFS is the scheme and authority of paths that name none.
	defaultFS location
	// dir, if set, replaces the starting folder of relative paths on its file system.
	dir location
	// receipt, if set, goes with every CommitAll.
	receipt *receipt
}

// stores is what a Namespace shares with those derived from it.
type stores struct {
	settings   *settings.Settings
	workingDir string
	notices    io.Writer
	hostNotice sync.Once
	firstUse   func() error
	run        run
	local      *disk
	remotes    remotes
	stages     openStages
	// rehearsal, if set, is all that can be read. See NewRehearsal.
	rehearsal func(uri string) (*os.File, error)
	// diverted maps the URI of a folder in the making to that of its content.
	diverted sync.Map

	sandboxMutex sync.Mutex
	sandbox      *disk
	// flushes is set by FlushCommits.
	flushes atomic.Bool
	// confined is set by Confine.
	confined bool
}

// New touches nothing on disk. The caller must Close the result. Remarks for
// the user go to notices.
func New(config *settings.Settings, workingDir string, notices io.Writer) *Namespace {
	shared := &stores{settings: config, workingDir: workingDir, notices: notices, run: run{home: config.Home}}
	shared.local = &disk{root: LocalRoot, tree: hostTree{}, run: &shared.run, records: hostRecords{new(accounts)}}
	shared.firstUse = sync.OnceValue(shared.Repair)
	return &Namespace{stores: shared, defaultFS: parseLocation(config.FS)}
}

// WithDefault returns a view whose plain paths belong to another file system,
// as fs.defaultFS would have it. It needs no Close of its own.
func (n *Namespace) WithDefault(uri string) (*Namespace, error) {
	if uri == "local" {
		return n.Local(), nil
	}
	parsed := parseLocation(uri)
	if parsed.scheme == "" {
		// FileSystem.fixName reads a bare host as HDFS.
		parsed = parseLocation("hdfs://" + uri)
	}
	view := &Namespace{stores: n.stores, defaultFS: parsed}
	if _, err := view.Resolve("."); err != nil && len(n.settings.Mounts) == 0 {
		return nil, err
	}
	return view, nil
}

// Local returns a view whose plain paths are local files, relative to the
// working directory. It needs no Close of its own.
func (n *Namespace) Local() *Namespace {
	return &Namespace{stores: n.stores, defaultFS: location{scheme: "file"}}
}

// WithDir returns a view whose relative paths start from a folder, as after cd.
// It needs no Close of its own.
func (n *Namespace) WithDir(uri string) *Namespace {
	return &Namespace{stores: n.stores, defaultFS: n.defaultFS, dir: parseLocation(uri)}
}

// Close discards unfinished commits and the scratch folder.
func (n *Namespace) Close() error {
	err := errors.Join(n.run.finish(n.recover), n.remotes.close())
	if n.sandbox != nil {
		n.sandbox.tree.Close()
	}
	return err
}

// UserDir is the user's folder in the sandbox.
func (n *Namespace) UserDir() string { return SandboxRoot + "/user/" + n.settings.User }

// IsProvided reports whether the sandbox creates the folder at uri unasked.
func (n *Namespace) IsProvided(uri string) bool {
	return uri == SandboxRoot+"/tmp" || uri == SandboxRoot+"/user" || uri == n.UserDir() || uri == SandboxRoot+"/user/"+n.settings.Login
}

// Resolve returns the qualified URI of a path. Globs pass through unexpanded.
func (n *Namespace) Resolve(name string) (string, error) {
	at, err := n.absolute(name)
	if err != nil {
		return "", err
	}
	return n.qualify(at)
}

// Spell writes uri, which name matched, in name's own style: relative, absolute
// or with its scheme and host, as PathData.expandAsGlob does.
func (n *Namespace) Spell(name, uri string) string {
	typed, found := parseLocation(name), PathOf(uri)
	if at, err := n.absolute(name); err == nil {
		if prefix, target, ok := n.mountOf(at); ok && Contains(target.path, found) {
			found = path.Join(prefix.path, strings.TrimPrefix(found, target.path))
		}
	}
	if typed.scheme != "" {
		return typed.scheme + "://" + typed.authority + found
	}
	if start, err := n.absolute("."); err == nil && !path.IsAbs(name) {
		if relative, err := filepath.Rel(start.path, found); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return found
}

// absolute gives name a scheme and a clean absolute path, before any mount applies.
func (n *Namespace) absolute(name string) (location, error) {
	if name == "" {
		return location{}, diag.Errorf("a path cannot be empty").WithHint("Check for a variable or parameter that is not set.")
	}
	if strings.ContainsRune(name, 0) || strings.Contains("/"+name, "/"+reservedPrefix) {
		return location{}, diag.Errorf("%q is not a valid path", name)
	}
	at := parseLocation(name)
	if at.scheme == "" || at.scheme == n.defaultFS.scheme && at.authority == "" {
		at.scheme, at.authority = n.defaultFS.scheme, n.defaultFS.authority
	}
	switch {
	case at.scheme == "file" && filepath.IsAbs(at.path):
		at.path = PathOf(LocalURI(at.path))
	case path.IsAbs(at.path):
	case at.scheme == n.dir.scheme:
		at.path = n.dir.path + "/" + at.path
	case at.scheme == "file":
		at.path = PathOf(LocalURI(filepath.Join(n.workingDir, at.path)))
	default:
		at.path = PathOf(n.UserDir()) + "/" + at.path
	}
	if relative := path.Clean(strings.TrimLeft(at.path, "/")); at.scheme != "file" && Contains("..", relative) {
		return location{}, diag.Errorf("the path %s climbs above the root folder", name).
			WithHint("To reach a local file, write file:///its/full/path.")
	}
	at.path = path.Clean(at.path)
	return at, nil
}

// mountOf finds the longest mount that covers at.
func (n *Namespace) mountOf(at location) (prefix, target location, ok bool) {
	for _, mount := range n.settings.Mounts {
		prefix, target = parseLocation(Join(mount.Prefix)), parseLocation(Join(mount.Target))
		if strings.EqualFold(prefix.identity(), at.identity()) && Contains(prefix.path, at.path) {
			if target.authority != "" && target.identity() == at.identity() && Contains(prefix.path, target.path) && Contains(target.path, at.path) {
				// The mount leads into itself, and has been applied.
				return target, target, true
			}
			return prefix, target, true
		}
	}
	return location{}, location{}, false
}

// qualify applies the mounts, then picks the file system.
func (n *Namespace) qualify(at location) (string, error) {
	if prefix, target, ok := n.mountOf(at); ok {
		target.path = path.Join(target.path, strings.TrimPrefix(at.path, prefix.path))
		at = target
	}
	if remote, ok := n.remoteNamed(at); ok {
		return remote.Root + at.path, nil
	}
	switch {
	case at.scheme == "file" && (at.authority == "" || at.authority == "localhost"):
		return LocalRoot + at.path, nil
	case at.scheme == "file":
		return "", diag.Errorf("%s%s names a host, %s", at.root(), at.path, at.authority).
			WithHint("A local path takes three slashes: file:///%s%s", at.authority, at.path)
	case n.IsRehearsal() && at.scheme == "hdfs":
	case n.IsRehearsal() && !strings.Contains(at.authority, "@") && (settings.IsS3(at.scheme) || strings.HasSuffix(at.scheme, "webhdfs")):
		// A setting can name any of these.
		return at.root() + at.path, nil
	case settings.IsS3(at.scheme) || at.scheme == "webhdfs" || at.scheme == "swebhdfs":
		return "", n.unnamed(at)
	case at.scheme != "hdfs":
		return "", diag.New(diag.Unsupported, "the %s file system, in %s", at.scheme, at.withoutPassword()).
			WithHint("Map it to a local folder under [mounts] in %s.", n.settings.Home.Config())
	case at.authority == "" || at.root() == SandboxRoot:
	case slices.ContainsFunc(n.settings.Remotes, func(remote settings.Remote) bool { return !IsS3(remote.Root) }):
		return "", n.unnamed(at)
	case len(n.settings.Mounts) > 0:
		return "", diag.Errorf("no mount covers %s%s", at.root(), at.path).
			WithHint("Add it to [mounts] in %s. To use the sandbox: %q = \"hdfs:///\"", n.settings.Home.Config(), at.root())
	default:
		n.hostNotice.Do(func() {
			fmt.Fprintf(n.notices, "note: %s means sengi's sandbox, %s\n", at.root(), n.settings.Home.Sandbox())
		})
	}
	return SandboxRoot + at.path, nil
}

// locate finds the file system that holds name, and name's path there, for any use. So it refuses a confined Namespace.
func (n *Namespace) locate(name string) (FileSystem, string, error) {
	if n.confined {
		return nil, "", errReadOnly()
	}
	return n.locateToRead(name)
}

func (n *Namespace) locateToRead(name string) (FileSystem, string, error) {
	uri, err := n.Resolve(name)
	if err == nil {
		err = n.mayRead(uri)
	}
	if err != nil {
		return nil, "", err
	}
	if n.IsRehearsal() {
		return rehearsed{RootOf(uri), n.rehearsal}, PathOf(uri), nil
	}
	if err := n.firstUse(); err != nil {
		return nil, "", err
	}
	if uri = n.afterDiversion(uri); IsRemote(uri) {
		store, err := n.remoteAt(uri)
		return store, PathOf(uri), err
	}
	store, err := n.diskOf(uri)
	return store, PathOf(uri), err
}

func (s *stores) diskOf(uri string) (*disk, error) {
	if IsLocal(uri) {
		return s.local, nil
	}
	return s.openSandbox()
}

// ask and tell run one operation on the file system that holds name.
func ask[T any](n *Namespace, name string, operation func(Reader, string) (T, error)) (T, error) {
	store, path, err := n.locateToRead(name)
	if err != nil {
		var none T
		return none, err
	}
	return operation(store, path)
}

func (n *Namespace) tell(name string, operation func(FileSystem, string) error) error {
	store, path, err := n.locate(name)
	if err != nil {
		return err
	}
	return operation(store, path)
}

// Stat describes one path, taken literally. See Missing for a fuller error.
func (n *Namespace) Stat(name string) (Entry, error) { return ask(n, name, Reader.Stat) }

// List returns a folder's entries, sorted by name.
func (n *Namespace) List(name string) ([]Entry, error) { return ask(n, name, Reader.List) }

// Open opens a regular file for reading.
func (n *Namespace) Open(uri string) (File, error) { return ask(n, uri, Reader.Open) }

// Attributes returns a path's owner, group, mode and replication.
func (n *Namespace) Attributes(name string) (Attributes, error) {
	return ask(n, name, Reader.Attributes)
}

// SetAttributes changes what Attributes returns.
func (n *Namespace) SetAttributes(name string, attributes Attributes) error {
	return n.tell(name, func(store FileSystem, path string) error { return store.SetAttributes(path, attributes) })
}

// SetModTime changes a path's modification time.
func (n *Namespace) SetModTime(name string, modified time.Time) error {
	return n.tell(name, func(store FileSystem, path string) error { return store.SetModTime(path, modified) })
}

// MkdirAll creates a folder and its missing parents.
func (n *Namespace) MkdirAll(name string) error { return n.tell(name, FileSystem.MkdirAll) }

// Put writes one file, whole or not at all, creating missing parents.
func (n *Namespace) Put(name string, content io.Reader, replace bool) error {
	return n.tell(name, func(store FileSystem, path string) error { return store.Put(path, content, replace) })
}

// Append adds to a file that exists.
func (n *Namespace) Append(name string, content io.Reader) error {
	return n.tell(name, func(store FileSystem, path string) error { return store.Append(path, content) })
}

// Truncate shortens a file.
func (n *Namespace) Truncate(name string, size int64) error {
	return n.tell(name, func(store FileSystem, path string) error { return store.Truncate(path, size) })
}

// Sync makes a file survive a power cut. Call it before deleting the only other copy.
func (n *Namespace) Sync(name string) error { return n.tell(name, FileSystem.Sync) }

// FlushCommits makes every later commit survive a power cut, for a command that gives up its own copy of the data.
func (n *Namespace) FlushCommits() { n.flushes.Store(true) }

// DiskSpace measures, in bytes, the disk that holds a qualified URI.
func (n *Namespace) DiskSpace(uri string) (total, free int64, err error) {
	if measurer, _, ok := Ability[Measurer](n, uri); ok {
		return measurer.Space()
	} else if IsRemote(uri) {
		return 0, 0, &PathError{Verb: "measure", URI: uri, Err: errors.ErrUnsupported}
	}
	if !IsLocal(uri) {
		uri = SandboxRoot + "/"
	}
	return diskSpace(n.onHost(uri))
}

// MayDelete gives the reason for which Remove would refuse a path, if any.
func (n *Namespace) MayDelete(name string) error { return n.protect(name, "delete") }

// Remove deletes a file, or a folder with all that it holds. A missing path
// is an fs.ErrNotExist.
func (n *Namespace) Remove(name string) error {
	if err := n.protect(name, "delete"); err != nil {
		return err
	}
	return n.tell(name, FileSystem.Remove)
}

// RemoveEmpty deletes a folder only if it holds nothing.
func (n *Namespace) RemoveEmpty(name string) error {
	if err := n.protect(name, "delete"); err != nil {
		return err
	}
	return n.tell(name, FileSystem.RemoveEmpty)
}

// Rename moves a file or folder within one file system. It never replaces
// anything, and the new parent must exist.
func (n *Namespace) Rename(from, to string) error {
	target, toPath, err := n.locate(to)
	if err != nil {
		return err
	}
	return n.tell(from, func(store FileSystem, fromPath string) error {
		if store != target {
			return diag.Errorf("cannot rename %s to %s, which is on another file system", from, to)
		}
		return store.Rename(fromPath, toPath)
	})
}
