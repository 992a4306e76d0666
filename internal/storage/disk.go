package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// reservedPrefix starts the names of sengi's own files among users' data.
// Listings skip them and paths may not name them.
const reservedPrefix = ".sengi-reserved"

// IsReserved reports whether a file of this name is sengi's own.
func IsReserved(name string) bool { return strings.HasPrefix(name, reservedPrefix) }

// disk is a FileSystem of plain files: the sandbox, or the machine's own.
type disk struct {
	root    string
	tree    tree
	records records
	run     *run
	// plainRenames makes Linux take the route of other systems, for tests.
	plainRenames bool
}

// PathError is a failed operation on a file, named by its URI.
type PathError struct {
	Verb, URI string
	Err       error
}

func (e *PathError) Error() string { return fmt.Sprintf("cannot %s %s: %v", e.Verb, e.URI, e.Err) }
func (e *PathError) Unwrap() error { return e.Err }

// Is counts a path that runs through a file as missing, as HDFS does.
func (e *PathError) Is(target error) bool {
	return target == fs.ErrNotExist && errors.Is(e.Err, syscall.ENOTDIR)
}

func (d *disk) failed(verb, path string, err error) error {
	if _, named := errors.AsType[*PathError](err); err == nil || named {
		return err
	}
	return &PathError{Verb: verb, URI: d.root + path, Err: cause(err)}
}

func (d *disk) entry(path string, info fs.FileInfo) Entry {
	entry := Entry{URI: d.root + path, IsDir: info.IsDir(), ModTime: info.ModTime()}
	if !entry.IsDir {
		entry.Size = info.Size()
	}
	return entry
}

func (d *disk) exists(path string) bool {
	_, err := d.tree.Lstat(path)
	return err == nil
}

// lacks is not quite the opposite of exists: neither holds if the disk does not answer.
func (d *disk) lacks(path string) bool {
	_, err := d.tree.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Stat describes a link that leads nowhere, or out of the sandbox, as a file.
// It can then be listed and removed, and opening it gives the reason.
func (d *disk) Stat(path string) (Entry, error) {
	info, err := d.tree.Stat(path)
	if err != nil {
		if info, _ = d.tree.Lstat(path); info == nil {
			return Entry{}, d.failed("read", path, err)
		}
	}
	return d.entry(path, info), nil
}

// names lists a folder in byte order.
func (d *disk) names(dir string) ([]string, error) {
	folder, names, err := d.openFolder(dir)
	if err == nil {
		folder.Close()
	}
	return names, err
}

// openFolder is names that leaves the folder open.
func (d *disk) openFolder(dir string) (*os.File, []string, error) {
	folder, err := d.tree.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK)
	if err != nil {
		return nil, nil, err
	}
	names, err := folder.Readdirnames(-1)
	if err != nil {
		folder.Close()
		return nil, nil, err
	}
	slices.Sort(names)
	return folder, slices.DeleteFunc(names, IsReserved), nil
}

func (d *disk) List(dir string) ([]Entry, error) {
	folder, names, err := d.openFolder(dir)
	if err != nil {
		return nil, d.failed("list", dir, err)
	}
	defer folder.Close()
	if d.root == SandboxRoot {
		slices.SortFunc(names, compareSigned)
	}
	inFolder, prefix := statIn(folder), strings.TrimSuffix(dir, "/")+"/"
	return present(sideBySide(names, func(name string) (Entry, error) {
		if entry, ok := inFolder(name); ok {
			entry.URI = d.root + prefix + name
			return entry, nil
		}
		return d.Stat(prefix + name)
	}))
}

// compareSigned is the NameNode's order, in which
// Java's signed bytes put "é" before "a".
func compareSigned(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(int8(a[i])) - int(int8(b[i]))
		}
	}
	return len(a) - len(b)
}

type diskFile struct {
	*os.File
	size int64
}

func (f diskFile) Size() int64 { return f.size }

// copyBuffers spare each of many small files a buffer of its own.
var copyBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// CopyTo is for Copier.
func (f diskFile) CopyTo(w io.Writer) (int64, error) {
	buffer := copyBuffers.Get().(*[256 << 10]byte)
	defer copyBuffers.Put(buffer)
	// A file's ReadFrom would make a small buffer again.
	return io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(f, 0, f.size), buffer[:])
}

// Open refuses pipes and devices, whose size of 0 would read as an empty file.
func (d *disk) Open(path string) (File, error) {
	file, err := d.tree.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK)
	if err != nil {
		return nil, d.failed("open", path, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = syscall.EISDIR
	case !info.Mode().IsRegular() && d.root+path != LocalRoot+os.DevNull:
		err = errors.New("not a regular file")
	default:
		return diskFile{File: file, size: info.Size()}, nil
	}
	file.Close()
	return nil, d.failed("open", path, err)
}

// edit changes a file in place.
func (d *disk) edit(verb, path string, flag int, change func(*os.File) error) error {
	file, err := d.tree.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK|flag)
	if err == nil {
		err = errors.Join(cause(change(file)), file.Close())
	}
	return d.failed(verb, path, err)
}

func (d *disk) Append(path string, content io.Reader) error {
	return d.edit("append to", path, os.O_APPEND, func(file *os.File) error {
		if _, repeatable := content.(Repeatable); !repeatable {
			_, err := io.Copy(file, content)
			return err
		}
		before, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		added, err := io.Copy(file, content)
		// What another process has appended meanwhile must stay.
		if now, _ := file.Seek(0, io.SeekEnd); err != nil && added > 0 && now == before+added {
			_ = file.Truncate(before)
		}
		return err
	})
}

// Repeatable is content that can be read again. If an Append of it fails on a disk, the part that was added is taken back.
type Repeatable struct{ io.Reader }

func (d *disk) Create(path string) (io.WriteCloser, error) {
	file, err := d.tree.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, d.failed("create", path, err)
	}
	return &attempt{staging: &diskStaging{disk: d}, file: file, name: path}, d.records.created(path)
}

func (d *disk) Replace(from, to string) error {
	if err := d.tree.Rename(from, to); err != nil {
		return d.failed("rename "+d.root+from+" to", to, err)
	}
	return d.records.renamed(from, to)
}

// Close does nothing: a disk is its Namespace's to close.
func (d *disk) Close() error { return nil }

func (d *disk) Truncate(path string, size int64) error {
	return d.edit("truncate", path, 0, func(file *os.File) error { return file.Truncate(size) })
}

func (d *disk) Sync(name string) error {
	return d.failed("write", name, cmp.Or(syncPath(d.tree, name), syncPath(d.tree, path.Dir(name))))
}

func (d *disk) MkdirAll(dir string) error {
	return d.failed("create", dir, d.mkdirAll(dir, d.records.created))
}

// mkdirAll reports each folder that it makes, parents first.
func (d *disk) mkdirAll(dir string, made func(dir string) error) error {
	if info, err := d.tree.Stat(dir); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		return syscall.ENOTDIR
	} else if dir == "/" {
		return err
	}
	if err := d.mkdirAll(path.Dir(dir), made); err != nil {
		return err
	}
	if err := d.tree.Mkdir(dir); err != nil {
		if info, _ := d.tree.Stat(dir); info != nil && info.IsDir() {
			return nil
		}
		return err
	}
	return made(dir)
}

func (d *disk) Rename(from, to string) error {
	recorded, err := d.records.has(from)
	if recorded {
		err = d.run.note(journalEntry{Moving: &move{[]byte(from), []byte(to)}})
	}
	if err == nil {
		err = d.renameNew(from, to)
	}
	if err != nil {
		return d.failed("rename "+d.root+from+" to", to, err)
	}
	if !recorded {
		// Only what a kill has left can be there, and the files have moved whatever becomes of it.
		_ = d.records.removed(to)
	} else if err := d.records.renamed(from, to); err != nil {
		return diag.Errorf("cannot move the owners and modes of %s: %w", d.root+to, err).
			WithHint("The new data is safe. Once the cause is gone, the next command moves them.")
	}
	return nil
}

// move is a rename in the sandbox that records must follow.
type move struct{ From, To []byte }

// follow moves the records if only the files have moved.
func (d *disk) follow(m *move) error {
	from, to := string(m.From), string(m.To)
	if recorded, err := d.records.has(from); !recorded || !d.lacks(from) || d.lacks(to) {
		return err
	}
	return d.records.renamed(from, to)
}

func (d *disk) renameAtomically(from, to string, kind renameKind) error {
	if d.plainRenames {
		return errNoAtomicRename
	}
	return renameAtomically(d.tree, from, to, kind)
}

// renameNew renames unless the target exists. Without the system's help, a
// lock makes the test and the rename one step for all sengi processes.
func (d *disk) renameNew(from, to string) error {
	if err := d.renameAtomically(from, to, refuseTarget); !errors.Is(err, errNoAtomicRename) {
		return err
	}
	unlock, err := lockNamed(context.Background(), d.run.home, renameLock, Exclusive, nil)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := d.tree.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, error(syscall.EEXIST))
	}
	return d.tree.Rename(from, to)
}

// Remove first moves a sandbox folder out of sight, so that a kill cannot
// leave part of a dataset behind, looking whole.
func (d *disk) Remove(path string) error {
	info, err := d.tree.Lstat(path)
	if err != nil {
		return d.failed("delete", path, err)
	}
	if info.IsDir() && d.root == SandboxRoot {
		err = d.removeAtOnce(path)
	} else {
		err = d.tree.RemoveAll(path)
	}
	if err != nil {
		return d.failed("delete", path, err)
	}
	return d.records.removed(path)
}

func (d *disk) RemoveEmpty(path string) error {
	if err := d.tree.Remove(path); err != nil {
		return d.failed("delete", path, err)
	}
	return d.records.removed(path)
}

func (d *disk) removeAtOnce(path string) error {
	bin, err := d.stage(path, CreateNew)
	if err != nil {
		// A full disk has no room for the journal, and deleting is the cure.
		return d.tree.RemoveAll(path)
	}
	return errors.Join(d.tree.Rename(path, bin.content()), bin.Discard())
}

func (d *disk) Attributes(path string) (Attributes, error) {
	info, err := d.tree.Stat(path)
	if err != nil {
		if info, err = d.tree.Lstat(path); err != nil {
			return Attributes{}, d.failed("read", path, err)
		}
	}
	attributes, err := d.records.get(path, info)
	return attributes, d.failed("read the attributes of", path, err)
}

func (d *disk) SetAttributes(path string, attributes Attributes) error {
	info, err := d.tree.Stat(path)
	if err == nil {
		err = d.records.set(path, info, attributes)
	}
	return d.failed("change", path, err)
}

func (d *disk) SetModTime(path string, modified time.Time) error {
	return d.failed("change", path, d.tree.Chtimes(path, modified))
}
