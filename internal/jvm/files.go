package jvm

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// fileService is the other half of Files.java. Every path is looked up here, so Java sees what the file shell sees. Java then
// reads and writes a file's bytes directly, unless it is remote.
type fileService struct {
	*storage.Namespace
	remote *remoteFiles
	// deleted is Launch.Deleted.
	deleted func(uri string)
}

func newFileService(files *storage.Namespace, dir string) fileService {
	return fileService{Namespace: files, remote: &remoteFiles{dir: dir, reading: map[string]storage.File{}, writing: map[string]func(io.Reader) error{}}}
}

// Typed gives a URI from Java as a user would have typed it. Java needs a host in the default file system, and mounts are matched without one.
func Typed(files *storage.Namespace, uri string) string {
	// Where the default has a host, a path without one would lead there.
	start, _ := files.Start()
	if root, path := storage.Split(uri); root == storage.SandboxRoot && !strings.HasPrefix(start, "hdfs://") {
		return "hdfs://" + path
	}
	return uri
}

func (s fileService) calls() map[string]Call {
	calls := map[string]Call{"read": s.remote.read, "release": s.remote.release, "send": s.remote.send, "configure": s.configure}
	for name, call := range map[string]func(name string, args []string) ([]string, error){
		"stat": s.stat, "list": s.list, "open": s.open, "create": s.create, "mkdirs": s.mkdirs, "rename": s.rename, "delete": s.delete, "change": s.change,
		"append": s.append, "truncate": s.truncate, "trash": s.trashMinutes,
	} {
		calls[name] = func(args []string) ([]string, error) { return call(Typed(s.Namespace, args[0]), args[1:]) }
	}
	return calls
}

// configure takes a property's name and value.
func (s fileService) configure(args []string) ([]string, error) {
	s.Configure(args[0], args[1])
	return nil, nil
}

// trashMinutes is the namenode's own interval, or 0.
func (s fileService) trashMinutes(name string, _ []string) ([]string, error) {
	uri, err := s.Resolve(name)
	if err != nil {
		return nil, err
	}
	minutes, err := s.TrashMinutes(uri, "0", "")
	return []string{strconv.FormatInt(int64(minutes), 10)}, err
}

const stickyBit = 0o1000

func (s fileService) describe(name string, entry storage.Entry) ([]string, error) {
	// The entry's own URI may be a hidden one.
	named := entry
	if !storage.IsS3(entry.URI) {
		named.URI = name
	}
	attributes, err := s.AttributesOf(named)
	mode := int(attributes.Mode.Perm())
	if attributes.Mode&fs.ModeSticky != 0 {
		mode |= stickyBit
	}
	return []string{entry.Name(), strconv.FormatInt(entry.Size, 10), strconv.FormatBool(entry.IsDir), strconv.Itoa(attributes.Replication),
		strconv.FormatInt(entry.ModTime.UnixMilli(), 10), strconv.Itoa(mode), attributes.Owner, attributes.Group}, err
}

func (s fileService) stat(name string, _ []string) ([]string, error) {
	entry, err := s.Stat(name)
	if err != nil {
		return nil, err
	}
	return s.describe(name, entry)
}

func (s fileService) list(name string, _ []string) (reply []string, err error) {
	entries, err := s.List(name)
	for _, entry := range entries {
		words, err := s.describe(storage.Join(name, entry.Name()), entry)
		if err == nil {
			reply = append(reply, words...)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return reply, err
}

func (s fileService) open(name string, _ []string) ([]string, error) {
	direct, err := s.Direct(name)
	if !errors.Is(err, errors.ErrUnsupported) {
		return []string{direct}, err
	}
	file, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	return s.remote.open(file), nil
}

// writable gives a local file to add to. If name is remote, that is a new one, which send takes in the end.
func (s fileService) writable(name string, send func(io.Reader) error) ([]string, error) {
	if direct, err := s.Direct(name); !errors.Is(err, errors.ErrUnsupported) {
		return []string{direct}, err
	}
	return s.remote.spool(send)
}

func (s fileService) append(name string, _ []string) ([]string, error) {
	// Whatever would refuse the bytes says so now.
	if err := s.Append(name, strings.NewReader("")); err != nil {
		return nil, err
	}
	return s.writable(name, func(content io.Reader) error { return s.Append(name, content) })
}

func (s fileService) truncate(name string, args []string) ([]string, error) {
	size, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return nil, err
	}
	return nil, s.Truncate(name, size)
}

func (s fileService) create(name string, args []string) ([]string, error) {
	if err := s.Put(name, strings.NewReader(""), args[0] == "true"); err != nil {
		return nil, err
	}
	return s.writable(name, func(content io.Reader) error {
		// Appending keeps the attributes that the program has set meanwhile.
		if err := s.Append(name, content); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return s.Put(name, content, true)
	})
}

func (s fileService) mkdirs(name string, _ []string) ([]string, error) { return nil, s.MkdirAll(name) }

// done turns the failures for which HDFS returns false into that.
func done(err error) ([]string, error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.EINVAL) {
		return []string{"false"}, nil
	}
	return []string{"true"}, err
}

func (s fileService) rename(from string, args []string) ([]string, error) {
	to := Typed(s.Namespace, args[0])
	source, err := s.Stat(from)
	if err != nil {
		return done(err)
	}
	target, err := s.Stat(to)
	switch {
	case err != nil:
	case target.IsDir:
		to = storage.Join(to, source.Name())
	case target.URI == source.URI:
		return done(nil)
	case storage.IsLocal(to) && storage.IsLocal(source.URI) && storage.IsLocal(target.URI) && !source.IsDir:
		// RawLocalFileSystem replaces a file, where HDFS refuses.
		oldName, oldErr := s.Direct(from)
		newName, newErr := s.Direct(to)
		if err := errors.Join(oldErr, newErr); err != nil {
			return nil, err
		}
		return done(os.Rename(oldName, newName))
	}
	return done(s.Rename(from, to))
}

func (s fileService) delete(name string, args []string) ([]string, error) {
	if args[0] != "true" {
		if entries, err := s.List(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		} else if len(entries) > 0 {
			return nil, diag.Errorf("`%s is non empty': Directory is not empty", storage.PathOf(name))
		}
	}
	err := s.Remove(name)
	if uri, _ := s.Resolve(name); err == nil && s.deleted != nil {
		s.deleted(uri)
	}
	return done(err)
}

// change takes a mode, an owner, a group, a replication and a time. Those that are empty stay.
func (s fileService) change(name string, args []string) ([]string, error) {
	if millis, err := strconv.ParseInt(args[4], 10, 64); err == nil {
		return nil, s.SetModTime(name, time.UnixMilli(millis))
	}
	attributes, err := s.Attributes(name)
	if err != nil {
		return nil, err
	}
	if mode, err := strconv.Atoi(args[0]); err == nil {
		if attributes.Mode = fs.FileMode(mode).Perm(); mode&stickyBit != 0 {
			attributes.Mode |= fs.ModeSticky
		}
	}
	attributes.Owner, attributes.Group = cmp.Or(args[1], attributes.Owner), cmp.Or(args[2], attributes.Group)
	if replication, err := strconv.Atoi(args[3]); err == nil {
		attributes.Replication = replication
	}
	return nil, s.SetAttributes(name, attributes)
}
