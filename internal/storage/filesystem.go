// Package storage reads and writes users' data. A Namespace turns their paths
// into qualified URIs and sends each to a FileSystem: the sandbox that stands
// in for HDFS, local files, or a Remote. Writes go through commits, so that a failed or
// killed job leaves nothing half-written.
package storage

import (
	"io"
	"io/fs"
	"path"
	"time"
)

// FileSystem is one store of files. Paths are absolute, clean and use "/".
// Errors match fs.ErrNotExist and fs.ErrExist where those apply.
// Implementations are safe for concurrent use.
type FileSystem interface {
	Files
	// Put writes one file, whole or not at all, creating missing parents.
	Put(path string, content io.Reader, replace bool) error
}

// Reader is the part of a FileSystem that changes nothing.
type Reader interface {
	Stat(path string) (Entry, error)
	// List returns a folder's entries sorted by name, without those that IsReserved. For a file it gives syscall.ENOTDIR.
	List(path string) ([]Entry, error)
	Open(path string) (File, error)
	Attributes(path string) (Attributes, error)
}

// Files is the part of a FileSystem that needs no staging. What a remote cannot do matches errors.ErrUnsupported.
type Files interface {
	Reader
	MkdirAll(path string) error
	// Rename never replaces anything, and needs the new parent to exist.
	Rename(from, to string) error
	// Remove deletes a file, or a folder with all that it holds.
	Remove(path string) error
	RemoveEmpty(path string) error
	SetAttributes(path string, attributes Attributes) error
	SetModTime(path string, modified time.Time) error
	// Append adds to a file in place. A failure leaves the old content, and perhaps part of the new.
	Append(path string, content io.Reader) error
	Truncate(path string, size int64) error
	// Sync makes a file, and its name, survive a power cut.
	Sync(path string) error
}

// Staging is a folder's new content, which nobody sees before Publish.
// Names are relative and may hold "/".
type Staging interface {
	// Create starts an attempt at one file. Closing it makes it count, in place
	// of any earlier attempt at that name.
	Create(name string) (io.WriteCloser, error)
	// Link adds a file of the same file system without copying it, or fails.
	Link(name, source string) error
	// Publish makes the content visible. It reaches the disk first if durable is
	// set or if it replaces old data. An error beside published concerns only the
	// steps after that: attributes, and the last flush.
	Publish(durable bool) (published bool, err error)
	// Discard drops what was not published. It always ends a Staging's life.
	Discard() error
}

// File is an open file. ReadAt is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Entry describes a file or a folder.
type Entry struct {
	URI string
	// Size is 0 for a folder.
	Size    int64
	IsDir   bool
	ModTime time.Time
}

// Name is the last part of the entry's path.
func (e Entry) Name() string { return path.Base(PathOf(e.URI)) }

// Attributes are what `ls` shows beside size and time.
type Attributes struct {
	Owner, Group string
	// Mode holds the permission bits and fs.ModeSticky.
	Mode fs.FileMode
	// Replication is 0 for a folder, except on S3.
	Replication int
	Extras
}

// Extras are the attributes that most paths lack. Only the sandbox keeps them, as JSON.
type Extras struct {
	// ACL is empty if the mode says it all. Use FullACL and SetFullACL.
	ACL    ACL               `json:",omitempty"`
	XAttrs map[string][]byte `json:",omitempty"`
	// BlockSize is 0 for the default.
	BlockSize int64 `json:",omitempty"`
	// Accessed is in milliseconds since 1970, or 0 if it was never set.
	Accessed int64 `json:",omitempty"`
}

// Mode says what a commit does about data already at its target.
type Mode uint8

const (
	// CreateNew refuses a target that exists, both in Begin and in Commit.
	CreateNew Mode = iota
	// Overwrite swaps the target's whole content for the new.
	Overwrite
	// Append adds files. A name in use gets _copy_N, as in Hive.mvFile.
	Append
)
