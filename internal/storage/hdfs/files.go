// Package hdfs is a client of real HDFS clusters, by their own protocol and by WebHDFS.
//
//	files.go, attributes.go         the file system, over either protocol; facts.go has what only HDFS knows
//	config.go, token.go             the cluster's settings, and a task's tokens
//	failover.go                     finding the active namenode
//	native.go, rpc.go, sasl.go      the namenode's protocol, in the messages of message.go
//	datanode.go, read.go, write.go  blocks; striped.go has the erasure-coded ones
//	web.go, web_http.go, trust.go   WebHDFS
package hdfs

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/readahead"
)

// Driver opens hdfs://, webhdfs:// and swebhdfs://.
func Driver() storage.Driver {
	return storage.Driver{Schemes: []string{"hdfs", "webhdfs", "swebhdfs"}, Open: func(site storage.Site) (storage.Remote, error) {
		c, err := loadConfig(site)
		if err != nil {
			return nil, err
		}
		files := &fileSystem{config: c, pages: readahead.New(site.Settings.Memory, site.Settings.Threads)}
		if c.scheme == "hdfs" {
			files.server, err = newNative(c)
		} else {
			files.server, err = newWeb(c)
		}
		if err != nil {
			return nil, err
		}
		return storage.ByRename(site, files), nil
	}}
}

// server is what both protocols can ask of a cluster.
type server interface {
	attributeServer
	io.Closer
	status(path string) (status, error)
	// list gives, for a file, just that file with no name.
	list(path string) ([]status, error)
	mkdirs(path string, umask fs.FileMode) error
	rename(from, to string, replace bool) error
	delete(path string, recursive bool) (existed bool, err error)
	// truncate returns once the file has its new size.
	truncate(path string, size int64) error
	open(path string) (content, error)
	create(path string, as layout) (io.WriteCloser, error)
	append(path string) (io.WriteCloser, error)
	space() (total, free int64, err error)
	trashMinutes() (int64, error)
	usage(path string) (Usage, error)
	checksum(path string) (string, error)
}

type status struct {
	name                     string
	id                       int64
	isDir, hasACL, encrypted bool
	size, blockSize          int64
	permission               int64
	owner, group             string
	modified, accessed       int64
	replication              int
}

// content is an open file.
type content struct {
	// version differs wherever the bytes do.
	version string
	size    int64
	fetch   readahead.Fetch
}

type fileSystem struct {
	config *config
	server server
	pages  *readahead.Pool
}

func (f *fileSystem) failed(verb, path string, err error) error {
	if _, named := errors.AsType[*storage.PathError](err); err == nil || named {
		return err
	}
	return &storage.PathError{Verb: verb, URI: f.config.site.Root + path, Err: plain(err)}
}

func (f *fileSystem) entry(path string, s status) storage.Entry {
	return storage.Entry{URI: f.config.site.Root + path, Size: s.size, IsDir: s.isDir, ModTime: time.UnixMilli(s.modified)}
}

func (f *fileSystem) Stat(path string) (storage.Entry, error) {
	s, err := f.server.status(path)
	if err != nil {
		return storage.Entry{}, f.failed("read", path, err)
	}
	return f.entry(path, s), nil
}

func (f *fileSystem) List(dir string) (entries []storage.Entry, err error) {
	statuses, err := f.server.list(dir)
	if err != nil {
		return nil, f.failed("list", dir, err)
	}
	for _, s := range statuses {
		if s.name == "" {
			return nil, f.failed("list", dir, syscall.ENOTDIR)
		} else if !storage.IsReserved(s.name) {
			entries = append(entries, f.entry(path.Join(dir, s.name), s))
		}
	}
	return entries, nil
}

func (f *fileSystem) Open(path string) (storage.File, error) {
	c, err := f.server.open(path)
	if err != nil {
		return nil, f.failed("open", path, err)
	}
	return f.pages.Open(path+"\x00"+c.version, c.size, func(into []byte, offset int64) error {
		return f.failed("read", path, c.fetch(into, offset))
	}), nil
}

func (f *fileSystem) MkdirAll(path string) error {
	umask, err := f.config.umask()
	if err == nil {
		err = f.server.mkdirs(path, umask)
	}
	if threw(err, "FileAlreadyExistsException") {
		err = syscall.ENOTDIR
	}
	return f.failed("create", path, err)
}

func (f *fileSystem) Rename(from, to string) error  { return f.rename(from, to, false) }
func (f *fileSystem) Replace(from, to string) error { return f.rename(from, to, true) }

func (f *fileSystem) rename(from, to string, replace bool) error {
	err := f.server.rename(from, to, replace)
	// Where one is a folder and the other a file, the namenode complains of that first.
	if threw(err, "IOException") && !replace {
		if _, missing := f.server.status(to); missing == nil {
			err = syscall.EEXIST
		}
	}
	return f.failed("rename "+f.config.site.Root+from+" to", to, err)
}

func (f *fileSystem) Remove(path string) error      { return f.remove(path, true) }
func (f *fileSystem) RemoveEmpty(path string) error { return f.remove(path, false) }

func (f *fileSystem) remove(path string, recursive bool) error {
	existed, err := f.server.delete(path, recursive)
	if err == nil && !existed {
		err = syscall.ENOENT
	}
	return f.failed("delete", path, err)
}

func (f *fileSystem) Truncate(path string, size int64) error {
	return f.failed("truncate", path, f.server.truncate(path, size))
}

// Sync has nothing to do: a file that is closed is with all its datanodes.
func (f *fileSystem) Sync(path string) error {
	_, err := f.Stat(path)
	return err
}

func (f *fileSystem) Create(path string) (io.WriteCloser, error) {
	as, err := f.config.layout()
	if err != nil {
		return nil, err
	}
	file, err := f.server.create(path, as)
	if err != nil {
		return nil, f.failed("create", path, err)
	}
	return &newFile{file: file, files: f, path: path}, nil
}

// newFile names itself in errors, and keeps the first.
type newFile struct {
	file   io.WriteCloser
	files  *fileSystem
	path   string
	err    error
	closed bool
}

func (n *newFile) Write(data []byte) (written int, err error) {
	if n.closed {
		return 0, fs.ErrClosed
	} else if n.err == nil {
		written, err = n.file.Write(data)
		n.err = n.files.failed("write", n.path, err)
	}
	return written, n.err
}

func (n *newFile) Close() error {
	if !n.closed {
		n.closed, n.err = true, cmp.Or(n.err, n.files.failed("write", n.path, n.file.Close()))
	}
	return n.err
}

func (f *fileSystem) Append(path string, content io.Reader) error {
	source := bufio.NewReader(content)
	if _, err := source.Peek(1); errors.Is(err, io.EOF) {
		return f.Sync(path)
	} else if err != nil {
		return err
	}
	file, err := f.server.append(path)
	if err == nil {
		_, err = io.Copy(file, source)
		err = cmp.Or(err, file.Close())
	}
	return f.failed("append to", path, err)
}

// Space makes it a storage.Measurer.
func (f *fileSystem) Space() (total, free int64, err error) {
	total, free, err = f.server.space()
	return total, free, f.failed("measure", "/", err)
}

func (f *fileSystem) Close() error { return f.server.Close() }
