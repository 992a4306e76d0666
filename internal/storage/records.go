package storage

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// records keeps a disk's Attributes, and hears of each change to its tree.
type records interface {
	get(path string, info fs.FileInfo) (Attributes, error)
	set(path string, info fs.FileInfo, attributes Attributes) error
	created(path string) error
	// inherits reports whether what is created in a folder, at any depth, needs records of its own.
	inherits(dir string) bool
	// has reports whether a path, or anything below it, has records that a rename must move.
	has(path string) (bool, error)
	renamed(from, to string) error
	removed(path string) error
}

const (
	defaultGroup       = "supergroup"
	defaultReplication = 1
)

// sandboxRecords mirrors the sandbox's tree with one folder per path that has,
// or holds something with, other than default attributes. One rename then moves
// a whole subtree's records, on any file system, and the data's real
// permissions never lock sengi out.
type sandboxRecords struct {
	dir         string
	user, login string
	tree        tree
}

// record leaves out what is the default.
type record struct {
	Owner, Group string       `json:",omitempty"`
	Mode         *fs.FileMode `json:",omitempty"`
	Replication  int          `json:",omitempty"`
	Extras
}

func (r sandboxRecords) mirror(path string) string {
	return filepath.Join(r.dir, filepath.FromSlash(path))
}

func (r sandboxRecords) read(path string) (record, error) {
	var saved record
	text, err := os.ReadFile(filepath.Join(r.mirror(path), reservedPrefix))
	// A power cut can leave a record empty.
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return saved, nil
	}
	if err != nil {
		return saved, err
	}
	return saved, json.Unmarshal(text, &saved)
}

func (r sandboxRecords) write(path string, saved record) error {
	text, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.mirror(path), 0o700); err != nil {
		return err
	}
	name := filepath.Join(r.mirror(path), reservedPrefix)
	return replace(name, name+rand.Text(), 0o666, false, writing(text))
}

func (r sandboxRecords) get(path string, info fs.FileInfo) (Attributes, error) {
	saved, err := r.read(path)
	attributes := Attributes{Owner: cmp.Or(saved.Owner, r.login), Group: cmp.Or(saved.Group, defaultGroup), Mode: 0o755, Extras: saved.Extras}
	if !info.IsDir() {
		attributes.Mode, attributes.Replication = 0o644, cmp.Or(saved.Replication, defaultReplication)
	}
	if saved.Mode != nil {
		attributes.Mode = *saved.Mode
	}
	return attributes, err
}

func (r sandboxRecords) set(path string, _ fs.FileInfo, to Attributes) error {
	return r.write(path, record{Owner: to.Owner, Group: to.Group, Mode: &to.Mode, Replication: to.Replication, Extras: to.Extras})
}

// created gives a new path its creator and, as HDFS does, its parent's group and default ACL.
func (r sandboxRecords) created(name string) error {
	if err := r.removed(name); err != nil {
		return err
	}
	parent, err := r.read(path.Dir(name))
	if err != nil || !r.handsOn(parent) {
		return err
	}
	child := record{Owner: r.user, Group: parent.Group}
	if defaults := parent.ACL.Scope(true); len(defaults) > 0 {
		info, err := r.tree.Lstat(name)
		if err != nil {
			return err
		}
		inherited := defaults.inherited(info.IsDir())
		child.Mode, child.ACL = &inherited.Mode, inherited.ACL
	}
	return r.write(name, child)
}

func (r sandboxRecords) handsOn(parent record) bool {
	return r.user != r.login || cmp.Or(parent.Group, defaultGroup) != defaultGroup || len(parent.ACL.Scope(true)) > 0
}

func (r sandboxRecords) inherits(dir string) bool {
	parent, err := r.read(dir)
	return err != nil || r.handsOn(parent)
}

func (r sandboxRecords) has(path string) (bool, error) {
	_, err := os.Stat(r.mirror(path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		return false, nil
	}
	return err == nil, err
}

func (r sandboxRecords) renamed(from, to string) error {
	if err := r.removed(to); err != nil {
		return err
	}
	if recorded, err := r.has(from); !recorded {
		return err
	}
	if err := os.MkdirAll(r.mirror(path.Dir(to)), 0o700); err != nil {
		return err
	}
	return os.Rename(r.mirror(from), r.mirror(to))
}

func (r sandboxRecords) removed(path string) error { return os.RemoveAll(r.mirror(path)) }

// hostRecords are the operating system's own, so they follow files unaided.
type hostRecords struct{ accounts *accounts }

// accounts remembers names by their numbers, since each look-up reads a whole file.
type accounts struct{ users, groups sync.Map }

func (r hostRecords) get(_ string, info fs.FileInfo) (Attributes, error) {
	attributes := Attributes{Mode: info.Mode() & (fs.ModePerm | fs.ModeSticky)}
	attributes.Owner, attributes.Group = r.accounts.of(info)
	if !info.IsDir() {
		attributes.Replication = 1
	}
	return attributes, nil
}

func (r hostRecords) set(path string, info fs.FileInfo, to Attributes) error {
	if len(to.ACL) > 0 || len(to.XAttrs) > 0 {
		return errors.New("only the sandbox keeps ACLs and extended attributes")
	}
	if to.Accessed != 0 {
		if err := os.Chtimes(HostPath(path), time.UnixMilli(to.Accessed), time.Time{}); err != nil {
			return err
		}
	}
	if owner, group := r.accounts.of(info); owner != to.Owner || group != to.Group {
		if err := setHostOwner(HostPath(path), to.Owner, to.Group); err != nil {
			return err
		}
	}
	return os.Chmod(HostPath(path), to.Mode|info.Mode()&fs.ModeSetgid)
}

func (hostRecords) inherits(string) bool         { return false }
func (hostRecords) has(string) (bool, error)     { return false, nil }
func (hostRecords) created(string) error         { return nil }
func (hostRecords) renamed(string, string) error { return nil }
func (hostRecords) removed(string) error         { return nil }
