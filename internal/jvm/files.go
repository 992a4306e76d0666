package jvm

import (
	"cmp"
	"errors"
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
// reads and writes a file's bytes directly.
type fileService struct{ *storage.Namespace }

// Typed gives a URI from Java as a user would have typed it. Java needs a host in the default file system, and mounts are matched without one.
func Typed(uri string) string {
	if root, path := storage.Split(uri); root == storage.SandboxRoot {
		return "hdfs://" + path
	}
	return uri
}

func (s fileService) calls() map[string]Call {
	calls := map[string]Call{}
	for name, call := range map[string]func(name string, args []string) ([]string, error){
		"stat": s.stat, "list": s.list, "open": s.open, "create": s.create, "mkdirs": s.mkdirs, "rename": s.rename, "delete": s.delete, "change": s.change,
	} {
		calls[name] = func(args []string) ([]string, error) { return call(Typed(args[0]), args[1:]) }
	}
	return calls
}

const stickyBit = 0o1000

func (s fileService) describe(name string, entry storage.Entry) ([]string, error) {
	attributes, err := s.Attributes(name)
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
	return []string{direct}, err
}

func (s fileService) create(name string, args []string) ([]string, error) {
	if err := s.Put(name, strings.NewReader(""), args[0] == "true"); err != nil {
		return nil, err
	}
	return s.open(name, nil)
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
	to := Typed(args[0])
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
	if entries, _ := s.List(name); args[0] != "true" && len(entries) > 0 {
		return nil, diag.Errorf("`%s is non empty': Directory is not empty", storage.PathOf(name))
	}
	return done(s.Remove(name))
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
