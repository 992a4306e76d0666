// Package shadow lays changes over a remote that it only reads, so that a job can be rehearsed beside production.
//
// What is written goes to the sandbox, under names of no meaning. A tree says where those files belong, and what has been
// deleted, moved or altered. So moving or deleting a table of any size is one line in a log, and copies nothing.
package shadow

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"net/url"
	"path"
	"slices"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/storage"
)

// allShadows is a folder of the sandbox that no path can name.
const allShadows = "/.sengi-reserved.shadows"

func folderOf(root string) string { return allShadows + "/" + url.QueryEscape(storage.Identity(root)) }

// Open is for storage.Drivers.
func Open(site storage.Site, remote storage.Reader, sandbox storage.Sandbox) (storage.Remote, error) {
	o := &overlay{site: site, remote: remote, sandbox: sandbox, dir: folderOf(site.Root)}
	home := site.Settings.Home
	o.log = &log{home: home, dir: hostPath(home, o.dir), header: header{Root: site.Root}}
	return storage.ByRename(site, o), nil
}

type overlay struct {
	site    storage.Site
	remote  storage.Reader
	sandbox storage.Sandbox
	// dir is the sandbox's folder of blobs.
	dir string
	log *log
}

func (o *overlay) Close() error {
	o.log.mutex.Lock()
	defer o.log.mutex.Unlock()
	o.log.close()
	return nil
}

// failed names the path as the user knows it.
func (o *overlay) failed(verb, path string, err error) error {
	if named, ok := errors.AsType[*storage.PathError](err); ok {
		err = named.Err
	} else if err == nil {
		return nil
	}
	return &storage.PathError{Verb: verb, URI: o.site.Root + path, Err: err}
}

func (o *overlay) blobPath(blob string) string { return o.dir + "/" + path.Base(blob) }

// look copies a node and its children, so that the remote is asked with no lock held.
func (o *overlay) look(path string, withChildren bool) (found node, err error) {
	err = o.log.view(func(tree *node) {
		n := tree.find(path)
		found = *n
		if found.Children = nil; withChildren {
			for name, child := range n.Children {
				copied := *child
				found.set(name, &copied)
			}
		}
	})
	return found, err
}

func (o *overlay) describe(path string, n *node) (entry storage.Entry, err error) {
	switch {
	case n.Gone:
		return entry, syscall.ENOENT
	case n.Blob != "":
		entry, err = o.sandbox.Stat(o.blobPath(n.Blob))
	case n.Origin != "":
		entry, err = o.remote.Stat(n.Origin)
	}
	// A folder that holds changes outlives its origin.
	if n.IsDir && !entry.IsDir && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		entry, err = storage.Entry{IsDir: true}, nil
	}
	return o.dress(path, n, entry), err
}

func (o *overlay) dress(path string, n *node, entry storage.Entry) storage.Entry {
	if entry.URI = o.site.Root + path; n.Modified != nil {
		entry.ModTime = time.UnixMilli(*n.Modified)
	}
	return entry
}

func (o *overlay) Stat(path string) (entry storage.Entry, err error) {
	n, err := o.look(path, false)
	if err == nil {
		entry, err = o.describe(path, &n)
	}
	return entry, o.failed("read", path, err)
}

func (o *overlay) List(dir string) (entries []storage.Entry, err error) {
	n, err := o.look(dir, true)
	if err == nil {
		entries, err = o.list(dir, &n)
	}
	return entries, o.failed("list", dir, err)
}

func (o *overlay) list(dir string, n *node) (entries []storage.Entry, err error) {
	switch {
	case n.Gone:
		return nil, syscall.ENOENT
	case n.Blob != "":
		return nil, syscall.ENOTDIR
	case n.Origin != "":
		if entries, err = o.remote.List(n.Origin); err != nil && (!n.IsDir || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
	}
	entries = slices.DeleteFunc(entries, func(entry storage.Entry) bool { return n.Children[entry.Name()] != nil })
	for i, entry := range entries {
		entries[i].URI = o.site.Root + path.Join(dir, entry.Name())
	}
	for name, child := range n.Children {
		if storage.IsReserved(name) {
			continue
		}
		if entry, err := o.describe(path.Join(dir, name), child); err == nil {
			entries = append(entries, entry)
		} else if child.Blob != "" || !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	// A namenode compares Java's signed bytes.
	var sign byte = 0x80
	if storage.IsS3(o.site.Root) {
		sign = 0
	}
	slices.SortFunc(entries, func(a, b storage.Entry) int {
		return slices.CompareFunc([]byte(a.URI), []byte(b.URI), func(x, y byte) int { return cmp.Compare(x^sign, y^sign) })
	})
	return entries, nil
}

func (o *overlay) Open(path string) (file storage.File, err error) {
	n, err := o.look(path, false)
	switch {
	case err != nil:
	case n.Gone:
		err = syscall.ENOENT
	case n.IsDir:
		err = syscall.EISDIR
	case n.Blob != "":
		file, err = o.sandbox.Open(o.blobPath(n.Blob))
	default:
		file, err = o.remote.Open(n.Origin)
	}
	return file, o.failed("open", path, err)
}

func (o *overlay) Attributes(path string) (attributes storage.Attributes, err error) {
	n, err := o.look(path, false)
	if err == nil && n.Attributes == nil && n.Origin != "" {
		if attributes, err = o.remote.Attributes(n.Origin); !n.IsDir || !errors.Is(err, fs.ErrNotExist) {
			return attributes, o.failed("read", path, err)
		}
		err = nil
	}
	if err == nil {
		_, err = o.describe(path, &n)
	}
	attributes = storage.Attributes{Owner: o.site.Settings.User, Group: "supergroup", Mode: 0o644, Replication: 1}
	if n.Attributes != nil {
		attributes = detached(*n.Attributes)
	} else if n.IsDir {
		attributes.Mode, attributes.Replication = 0o755, 0
	}
	return attributes, o.failed("read", path, err)
}

func detached(a storage.Attributes) storage.Attributes {
	a.ACL, a.XAttrs = slices.Clone(a.ACL), maps.Clone(a.XAttrs)
	return a
}

// planner sees the tree while it cannot change.
type planner struct {
	*overlay
	tree *node
}

func (p planner) stat(path string) (storage.Entry, error) { return p.describe(path, p.tree.find(path)) }

func (p planner) exists(path string) (entry storage.Entry, exists bool, err error) {
	if entry, err = p.stat(path); errors.Is(err, fs.ErrNotExist) {
		return entry, false, nil
	}
	return entry, err == nil, err
}

var errNotText = errors.New("its name is not UTF-8")

// makeWay checks that something may be put at a path, and reports whether that replaces a file.
func (p planner) makeWay(target string, replace bool) (replaces bool, err error) {
	old, exists, err := p.exists(target)
	switch {
	case err != nil || exists && replace && !old.IsDir:
		return exists, err
	case exists:
		return false, syscall.EEXIST
	case !utf8.ValidString(target):
		return false, errNotText
	}
	parent, err := p.stat(path.Dir(target))
	if err == nil && !parent.IsDir {
		err = syscall.ENOTDIR
	}
	return false, err
}

func (o *overlay) change(verb, path string, durable bool, plan func(planner) ([]step, error)) error {
	unused, err := o.log.change(durable, func(tree *node) ([]step, error) { return plan(planner{o, tree}) })
	for _, blob := range unused {
		// One that stays takes only room, until the shadow is dropped.
		_ = o.sandbox.Remove(o.blobPath(blob))
	}
	return o.failed(verb, path, err)
}

func (o *overlay) MkdirAll(dir string) error {
	now := time.Now().UnixMilli()
	return o.change("create", dir, false, func(p planner) (steps []step, err error) {
		for at := dir; ; at = path.Dir(at) {
			switch entry, exists, err := p.exists(at); {
			case !utf8.ValidString(at):
				return nil, errNotText
			case exists && !entry.IsDir:
				return nil, syscall.ENOTDIR
			case exists || err != nil:
				return steps, err
			}
			steps = slices.Insert(steps, 0, step{Do: makeFolder, Path: at, Modified: &now})
		}
	})
}

func (o *overlay) newBlob() (blob string, file io.WriteCloser, err error) {
	blob = rand.Text()
	if err = o.sandbox.MkdirAll(o.dir); err == nil {
		file, err = o.sandbox.Create(o.blobPath(blob))
	}
	return blob, file, err
}

func (o *overlay) Create(path string) (io.WriteCloser, error) {
	blob, file, err := o.newBlob()
	if err != nil {
		return nil, o.failed("create", path, err)
	}
	err = o.change("create", path, false, func(p planner) ([]step, error) {
		_, err := p.makeWay(path, false)
		return []step{{Do: writeFile, Path: path, Blob: blob}}, err
	})
	if err != nil {
		return nil, cmp.Or(err, file.Close(), o.sandbox.Remove(o.blobPath(blob)))
	}
	return file, nil
}

func (o *overlay) Rename(from, to string) error  { return o.rename(from, to, false) }
func (o *overlay) Replace(from, to string) error { return o.rename(from, to, true) }

func (o *overlay) rename(from, to string, replace bool) error {
	publishes := !slices.ContainsFunc(namesIn(to), storage.IsReserved)
	return o.change("rename "+o.site.Root+from+" to", to, publishes, func(p planner) ([]step, error) {
		source, err := p.stat(from)
		if err != nil {
			return nil, err
		}
		replaces, err := p.makeWay(to, replace && !source.IsDir)
		if err == nil && storage.Contains(from, to) {
			err = syscall.EINVAL
		}
		return []step{{Do: rename, Path: from, To: to, IsDir: source.IsDir, Replaces: replaces}}, err
	})
}

func (o *overlay) Remove(path string) error      { return o.remove(path, true) }
func (o *overlay) RemoveEmpty(path string) error { return o.remove(path, false) }

func (o *overlay) remove(path string, recursive bool) error {
	return o.change("delete", path, false, func(p planner) ([]step, error) {
		entry, err := p.stat(path)
		if path == "/" {
			err = syscall.EINVAL
		} else if err == nil && entry.IsDir && !recursive {
			n := p.tree.find(path)
			var entries []storage.Entry
			if entries, err = p.list(path, n); len(entries) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(n.Children)), storage.IsReserved) {
				err = syscall.ENOTEMPTY
			}
		}
		return []step{{Do: remove, Path: path}}, err
	})
}

func (o *overlay) alter(s step) error {
	return o.change("change", s.Path, false, func(p planner) ([]step, error) {
		entry, err := p.stat(s.Path)
		s.Do, s.IsDir = alter, entry.IsDir
		return []step{s}, err
	})
}

func (o *overlay) SetAttributes(path string, attributes storage.Attributes) error {
	attributes = detached(attributes)
	return o.alter(step{Path: path, Attributes: &attributes})
}

func (o *overlay) SetModTime(path string, modified time.Time) error {
	if n, err := o.look(path, false); err == nil && n.Blob != "" {
		return o.failed("change", path, o.sandbox.SetModTime(o.blobPath(n.Blob), modified))
	}
	return o.alter(step{Path: path, Modified: new(modified.UnixMilli())})
}

// own gives a file's place in the sandbox. If the file is still the remote's, it first copies at most limit bytes there.
func (o *overlay) own(path string, limit int64) (string, error) {
	if n, err := o.look(path, false); err != nil || n.Blob != "" {
		return o.blobPath(n.Blob), err
	}
	attributes, err := o.Attributes(path)
	if err != nil {
		return "", err
	}
	source, err := o.Open(path)
	if err != nil {
		return "", err
	}
	defer source.Close()
	copied, file, err := o.newBlob()
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, io.NewSectionReader(source, 0, min(source.Size(), limit)))
	blob := copied
	if err = cmp.Or(err, file.Close()); err == nil {
		err = o.change("copy", path, false, func(p planner) ([]step, error) {
			// Another command may have been quicker.
			if n := p.tree.find(path); n.Blob != "" {
				blob = n.Blob
				return nil, nil
			} else if n.Gone || n.IsDir {
				return nil, syscall.ENOENT
			}
			return []step{{Do: writeFile, Path: path, Blob: blob, Replaces: true, Attributes: &attributes}}, nil
		})
	}
	if err != nil || blob != copied {
		_ = o.sandbox.Remove(o.blobPath(copied))
	}
	return o.blobPath(blob), err
}

func (o *overlay) Append(path string, content io.Reader) error {
	blob, err := o.own(path, math.MaxInt64)
	if err == nil {
		err = o.sandbox.Append(blob, content)
	}
	return o.failed("append to", path, err)
}

func (o *overlay) Truncate(path string, size int64) error {
	blob, err := o.own(path, size)
	if err == nil {
		err = o.sandbox.Truncate(blob, size)
	}
	return o.failed("truncate", path, err)
}

func (o *overlay) Sync(path string) error {
	return o.change("write", path, true, func(p planner) ([]step, error) {
		if n := p.tree.find(path); n.Blob != "" {
			return nil, o.sandbox.Sync(o.blobPath(n.Blob))
		}
		_, err := p.stat(path)
		return nil, err
	})
}
