package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/settings"
)

// ErrRehearsal stops a job at the point where it would start to write or to run.
var ErrRehearsal = errors.New("a rehearsal runs no job")

// NewRehearsal returns a Namespace in which a tool can check a job, and do no harm. It reads only what open gives for a
// qualified URI, and reaches no host. Changes to paths succeed and do nothing; commits and scratch folders fail with
// ErrRehearsal. Whatever starts an engine, a JVM or a connection must ask IsRehearsal first. It needs no Close.
func NewRehearsal(config *settings.Settings, workingDir string, open func(uri string) (*os.File, error)) *Namespace {
	n := New(config, workingDir, io.Discard)
	n.rehearsal, n.firstUse = open, func() error { return ErrRehearsal }
	return n
}

// IsRehearsal reports whether NewRehearsal made n, or the Namespace that it is a view of.
func (n *Namespace) IsRehearsal() bool { return n.rehearsal != nil }

// rehearsed is any one file system of a rehearsal.
type rehearsed struct {
	root string
	open func(uri string) (*os.File, error)
}

func (r rehearsed) entry(name string, info fs.FileInfo) Entry {
	entry := Entry{URI: r.root + name, IsDir: info.IsDir(), ModTime: info.ModTime()}
	if !entry.IsDir {
		entry.Size = info.Size()
	}
	return entry
}

func (r rehearsed) Stat(name string) (Entry, error) {
	file, err := r.open(r.root + name)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Entry{}, err
	}
	return r.entry(name, info), nil
}

func (r rehearsed) List(name string) (entries []Entry, err error) {
	folder, err := r.open(r.root + name)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	children, err := folder.Readdirnames(0)
	slices.SortFunc(children, strings.Compare)
	for _, child := range children {
		if entry, err := r.Stat(path.Join(name, child)); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

type rehearsedFile struct {
	*os.File
	size int64
}

func (f rehearsedFile) Size() int64 { return f.size }

func (r rehearsed) Open(name string) (File, error) {
	entry, err := r.Stat(name)
	if err != nil {
		return nil, err
	}
	file, err := r.open(entry.URI)
	if err != nil {
		return nil, err
	}
	return rehearsedFile{file, entry.Size}, nil
}

func (rehearsed) Attributes(string) (Attributes, error)  { return Attributes{}, nil }
func (rehearsed) MkdirAll(string) error                  { return nil }
func (rehearsed) Rename(string, string) error            { return nil }
func (rehearsed) Remove(string) error                    { return nil }
func (rehearsed) RemoveEmpty(string) error               { return nil }
func (rehearsed) SetAttributes(string, Attributes) error { return nil }
func (rehearsed) SetModTime(string, time.Time) error     { return nil }
func (rehearsed) Append(string, io.Reader) error         { return nil }
func (rehearsed) Truncate(string, int64) error           { return nil }
func (rehearsed) Sync(string) error                      { return nil }
func (rehearsed) Put(string, io.Reader, bool) error      { return nil }
