package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// exactTree keeps names apart as HDFS does, on a disk that takes "Out" for "out", as macOS's and Windows's do.
// A name that the disk holds in another spelling is missing, and cannot be made. Otherwise
// the partition city=Rome would replace city=rome. The disk alone decides which names are alike.
type exactTree struct {
	tree
	mutex sync.Mutex
	// known has names that are on the disk as they are spelt here. It is dropped when it is older than spellingLife.
	known spellings
	since time.Time
}

// spellings maps each name in a folder to those in it, if any are known.
type spellings map[string]spellings

// spellingLife bounds how long another process's change of a name goes unseen, and how often a folder is listed.
const spellingLife = time.Second

var errUnspellable = errors.New("use another name, or keep SENGI_HOME on a Linux or case-sensitive disk")

// foldsNames reports whether a tree that holds /tmp ignores case.
func foldsNames(files tree) bool {
	upper, err := files.Lstat("/TMP")
	if err != nil {
		return false
	}
	lower, err := files.Lstat("/tmp")
	return err == nil && os.SameFile(upper, lower)
}

// spell fails with errUnspellable if some part of name is on the disk in another spelling, or cannot be.
// It returns the known names of name's folder, or nil if that is missing. The caller holds the mutex.
func (t *exactTree) spell(name string) (spellings, error) {
	if time.Since(t.since) > spellingLife {
		t.known, t.since = spellings{}, time.Now()
	}
	var parent spellings
	inside, dir := t.known, "/"
	for part := range strings.SplitSeq(strings.TrimPrefix(name, "/"), "/") {
		if part == "" {
			continue
		} else if runtime.GOOS == "windows" && (strings.ContainsAny(part, `<>:"\|?*`) || strings.TrimRight(part, ". ") != part || !filepath.IsLocal(part)) {
			return nil, fmt.Errorf("no file on Windows can be called %q: %w", part, errUnspellable)
		}
		if _, known := inside[part]; !known && inside != nil {
			if err := t.learn(inside, dir, part); err != nil {
				return nil, err
			}
		}
		below, exists := inside[part]
		if exists && below == nil {
			below = spellings{}
			inside[part] = below
		}
		parent, inside, dir = inside, below, path.Join(dir, part)
	}
	return parent, nil
}

// learn lists dir into known, if the disk finds something there that is called part.
func (t *exactTree) learn(known spellings, dir, part string) error {
	exists := func() bool { _, err := t.tree.Lstat(path.Join(dir, part)); return err == nil }
	if !exists() {
		return nil
	}
	folder, err := t.tree.OpenFile(dir, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return err
	}
	other := "another name there"
	for _, name := range names {
		if _, seen := known[name]; !seen {
			known[name] = nil
		}
		if strings.EqualFold(name, part) {
			other = name
		}
	}
	// Another process may have removed it meanwhile.
	if _, listed := known[part]; listed || !exists() {
		return nil
	}
	return fmt.Errorf("this disk cannot tell %s from %s: %w", part, other, errUnspellable)
}

// admit checks that name could be made.
func (t *exactTree) admit(name string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	_, err := t.spell(name)
	return err
}

// find checks a name that must exist.
func (t *exactTree) find(name string) error {
	err := t.admit(name)
	if errors.Is(err, errUnspellable) {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return err
}

// create lets no other goroutine take the name between the check and the change.
func (t *exactTree) create(name string, change func() error) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	folder, err := t.spell(name)
	if err == nil {
		err = change()
	}
	if err == nil && folder != nil {
		folder[path.Base(name)] = nil
	}
	return err
}

// remove forgets a name, and all below it, after a change that takes it away.
func (t *exactTree) remove(name string, change func() error) error {
	if err := t.find(name); err != nil {
		return err
	}
	err := change()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	folder := t.known
	for part := range strings.FieldsFuncSeq(path.Dir(name), func(r rune) bool { return r == '/' }) {
		folder = folder[part]
	}
	delete(folder, path.Base(name))
	return err
}

func (t *exactTree) OpenFile(name string, flag int) (file *os.File, err error) {
	open := func() error { file, err = t.tree.OpenFile(name, flag); return err }
	if flag&os.O_CREATE != 0 {
		err = t.create(name, open)
	} else if err = t.find(name); err == nil {
		err = open()
	}
	return file, err
}

func (t *exactTree) Stat(name string) (fs.FileInfo, error) {
	if err := t.find(name); err != nil {
		return nil, err
	}
	return t.tree.Stat(name)
}

func (t *exactTree) Lstat(name string) (fs.FileInfo, error) {
	if err := t.find(name); err != nil {
		return nil, err
	}
	return t.tree.Lstat(name)
}

func (t *exactTree) Mkdir(name string) error {
	return t.create(name, func() error { return t.tree.Mkdir(name) })
}

func (t *exactTree) Rename(from, to string) error {
	return t.remove(from, func() error { return t.create(to, func() error { return t.tree.Rename(from, to) }) })
}

func (t *exactTree) Link(from, to string) error {
	if err := t.find(from); err != nil {
		return err
	}
	return t.create(to, func() error { return t.tree.Link(from, to) })
}

func (t *exactTree) Remove(name string) error {
	return t.remove(name, func() error { return t.tree.Remove(name) })
}

func (t *exactTree) RemoveAll(name string) error {
	if errors.Is(t.admit(name), errUnspellable) {
		return nil
	}
	return t.remove(name, func() error { return t.tree.RemoveAll(name) })
}

func (t *exactTree) Chmod(name string, mode fs.FileMode) error {
	if err := t.find(name); err != nil {
		return err
	}
	return t.tree.Chmod(name, mode)
}

func (t *exactTree) Chtimes(name string, modified time.Time) error {
	if err := t.find(name); err != nil {
		return err
	}
	return t.tree.Chtimes(name, modified)
}

// admit refuses a target that the disk could not keep apart from another name, before any work is done for it.
func (d *disk) admit(target string) error {
	if exact, ok := d.tree.(*exactTree); ok {
		return exact.admit(target)
	}
	return nil
}

// admitTogether also refuses two new targets of a transaction that are alike, which would otherwise meet after
// its decision. It tries their names out in the first one's staging folder.
func admitTogether(stagings []*diskStaging) error {
	trial := ""
	for _, s := range stagings {
		if _, exact := s.disk.tree.(*exactTree); !exact || len(stagings) == 1 {
			continue
		} else if trial == "" {
			trial = s.inside("names")
		}
		if err := s.disk.mkdirAll(trial+s.target, func(string) error { return nil }); err != nil {
			return s.disk.failed("write", s.target, err)
		}
	}
	return nil
}
