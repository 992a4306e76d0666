package storage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
)

// diskStaging is a hidden folder on the target's file system. What it holds
// tells a repair how far the commit got:
//
//	new        the content; after an exchange, the old content
//	appending  the content, once an append has begun to move it out
//	old        the target, between the two renames of a swap without exchange
//	0, 1, ...  attempts that are still being written
type diskStaging struct {
	disk        *disk
	dir, target string
	mode        Mode
	attempts    atomic.Int64
	// shelf is set if dir is shared. The names above then start with slot.
	shelf *shelf
	slot  string
}

func (s *diskStaging) inside(name string) string { return s.dir + "/" + s.slot + name }

func (s *diskStaging) content() string   { return s.inside("new") }
func (s *diskStaging) appending() string { return s.inside("appending") }
func (s *diskStaging) old() string       { return s.inside("old") }

var errNotFolder = errors.New("it is a file, not a folder")

func isStagingDir(dir string) bool {
	return path.IsAbs(dir) && IsReserved(path.Base(dir))
}

// stage makes an empty staging folder for target.
func (d *disk) stage(target string, mode Mode) (*diskStaging, error) {
	parent, err := d.stagingParent(target, mode)
	if err != nil {
		return nil, err
	}
	return d.stageIn(parent, target, mode)
}

func (d *disk) stagingParent(target string, mode Mode) (string, error) {
	parent := path.Dir(target)
	info, err := d.tree.Stat(parent)
	for err != nil && parent != "/" && !d.exists(parent) {
		parent = path.Dir(parent)
		info, err = d.tree.Stat(parent)
	}
	if err != nil {
		return "", err
	} else if !info.IsDir() {
		return "", &PathError{Verb: "write under", URI: d.root + parent, Err: errNotFolder}
	}
	switch {
	case d.root == SandboxRoot:
		// At the root, no rename or delete of the user's can carry it off.
		parent = "/"
	case mode == Append && d.exists(target):
		// The target may be a mount point, or its parent read-only.
		parent = target
	}
	return parent, nil
}

// reserve picks a hidden name in parent, and has the journal keep it.
func (d *disk) reserve(parent, target string) (string, error) {
	name := path.Join(parent, reservedPrefix+"-"+rand.Text())
	return name, d.run.note(journalEntry{Root: []byte(d.root), Dir: []byte(name), Target: []byte(target)})
}

func (d *disk) stageIn(parent, target string, mode Mode) (*diskStaging, error) {
	dir, err := d.reserve(parent, target)
	if err != nil {
		return nil, err
	}
	return &diskStaging{disk: d, dir: dir, target: target, mode: mode}, d.tree.Mkdir(dir)
}

func (d *disk) begin(target string, mode Mode, stage func(string, Mode) (*diskStaging, error)) (Staging, error) {
	if err := d.admit(target); err != nil {
		return nil, d.failed("write to", target, err)
	}
	if d.exists(target) {
		if mode == CreateNew {
			return nil, d.failed("create", target, syscall.EEXIST)
		}
		if info, err := d.tree.Stat(target); err != nil {
			return nil, d.failed("write to", target, err)
		} else if !info.IsDir() {
			return nil, d.failed("write to", target, errNotFolder)
		}
		if d.root == LocalRoot {
			// Replace the folder that a link leads to, not the link.
			resolved, err := filepath.EvalSymlinks(HostPath(target))
			if err != nil {
				return nil, d.failed("write to", target, err)
			}
			target = PathOf(LocalURI(resolved))
		}
	}
	s, err := stage(target, mode)
	if err == nil {
		err = d.tree.Mkdir(s.content())
	}
	if err != nil {
		return nil, d.failed("write to", target, err)
	}
	return s, nil
}

// place returns the staged path of name, with its folders made.
func (s *diskStaging) place(name string) (string, error) {
	if err := s.disk.admit(path.Dir(path.Join(s.target, name))); s.mode == Append && err != nil {
		return "", err
	}
	staged := path.Join(s.content(), name)
	return staged, s.disk.mkdirAll(path.Dir(staged), func(string) error { return nil })
}

func (s *diskStaging) Create(name string) (io.WriteCloser, error) {
	temporary := s.inside(strconv.FormatInt(s.attempts.Add(1), 10))
	file, err := s.disk.tree.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, s.disk.failed("create", path.Join(s.target, name), err)
	}
	return &attempt{staging: s, file: file, temporary: temporary, name: name}, nil
}

func (s *diskStaging) Link(name, source string) error {
	// A relative symbolic link would lead elsewhere from its new place.
	if info, err := s.disk.tree.Lstat(source); err != nil || !info.Mode().IsRegular() {
		return errors.ErrUnsupported
	}
	staged, err := s.place(name)
	if err != nil {
		return err
	}
	return s.disk.tree.Link(source, staged)
}

func (s *diskStaging) Publish(durable bool) (published bool, err error) {
	if s.shelf != nil {
		// Without a decision in the journal, a repair would not look into the slot.
		return false, diag.New(diag.Bug, "%s was staged for a transaction", s.target)
	}
	published, err = s.publish(durable)
	return published, s.disk.failed("write", s.target, err)
}

func (s *diskStaging) publish(durable bool) (published bool, err error) {
	d := s.disk
	var oldNames []string
	if s.mode == Overwrite {
		if oldNames, err = d.names(s.target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	if durable = durable || len(oldNames) > 0; durable {
		if err := s.flushContent(); err != nil {
			return false, err
		}
	}
	if err := d.MkdirAll(path.Dir(s.target)); err != nil {
		return false, err
	}
	switch err = d.renameNew(s.content(), s.target); {
	case err == nil:
		err = d.createdTree(s.target)
	case !errors.Is(err, fs.ErrExist), s.mode == CreateNew:
		return false, err
	case s.mode == Overwrite:
		if err = s.swap(); err != nil {
			return false, err
		}
		err = s.recordSwap(oldNames)
	default:
		if err = s.append(); err != nil {
			return false, err
		}
	}
	if durable {
		err = errors.Join(err, s.flushTarget())
	}
	return true, err
}

func (s *diskStaging) recordSwap(oldNames []string) (err error) {
	for _, name := range oldNames {
		err = errors.Join(err, s.disk.records.removed(path.Join(s.target, name)))
	}
	if !s.disk.records.inherits(s.target) {
		return err
	}
	return errors.Join(err, s.disk.walkBelow(s.target, s.disk.records.created))
}

// createdTree tells the records of a new folder, and of all that it holds.
func (d *disk) createdTree(name string) error {
	if !d.records.inherits(path.Dir(name)) {
		return d.records.removed(name)
	}
	return d.walk(name, d.records.created)
}

func (s *diskStaging) append() error {
	// From this rename on, a repair finishes the append instead of dropping it.
	if err := s.disk.tree.Rename(s.content(), s.appending()); err != nil {
		return err
	}
	if s.merge(s.appending(), s.target) == nil {
		return nil
	}
	if err := s.Discard(); err != nil {
		return diag.From(err).WithHint("Part of the new data is in place. Once the cause is gone, the next command adds the rest,\nso do not run this job again.")
	}
	return nil
}

// swap puts the content in the target's place. The folder keeps its permissions.
func (s *diskStaging) swap() error {
	d := s.disk
	info, err := d.tree.Stat(s.target)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errNotFolder
	}
	if err := d.tree.Chmod(s.content(), info.Mode()); err != nil {
		return err
	}
	if err := d.renameAtomically(s.content(), s.target, exchangeTarget); !errors.Is(err, errNoAtomicRename) {
		return err
	}
	return s.swapInTwoSteps()
}

func (s *diskStaging) swapInTwoSteps() error {
	if err := s.disk.run.sync(); err != nil {
		return err
	}
	if err := s.disk.tree.Rename(s.target, s.old()); err != nil {
		return err
	}
	return s.disk.tree.Rename(s.content(), s.target)
}

// merge moves what from holds into the folder to. It can be cut short and run again.
func (s *diskStaging) merge(from, to string) error {
	d := s.disk
	entries, err := d.List(from)
	if err != nil {
		return err
	}
	if err := d.MkdirAll(to); err != nil {
		return err
	}
	// taken spares a rename for each copy that the folder holds, of which every INSERT adds one.
	taken := sync.OnceValue(func() []string {
		// Without the list, the renames find out.
		names, _ := d.names(to)
		return names
	})
	for _, entry := range entries {
		source, target := path.Join(from, entry.Name()), path.Join(to, entry.Name())
		switch {
		case entry.IsDir && d.renameNew(source, target) == nil:
			err = d.createdTree(target)
		case entry.IsDir:
			err = s.merge(source, target)
		case entry.Name() == SuccessFile:
			err = d.tree.Rename(source, target)
		default:
			err = d.renameNew(source, target)
			for n := 1; errors.Is(err, fs.ErrExist) || errors.Is(err, errUnspellable); n++ {
				name := CopyName(entry.Name(), n)
				if _, found := slices.BinarySearch(taken(), name); !found {
					target = path.Join(to, name)
					err = d.renameNew(source, target)
				}
			}
			if err == nil {
				err = d.records.created(target)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CopyName keeps the last suffix, which picks the codec, as Hive.mvFile does.
func CopyName(name string, n int) string {
	suffix := path.Ext(name)
	return fmt.Sprintf("%s_copy_%d%s", strings.TrimSuffix(name, suffix), n, suffix)
}

// Discard is also the repair: it first settles a commit that stopped half-way.
func (s *diskStaging) Discard() error {
	if s.shelf != nil {
		return s.shelf.leave()
	}
	d := s.disk
	names, err := d.names(s.dir)
	holds := func(name string) bool { return slices.Contains(names, path.Base(name)) }
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
	case holds(s.appending()):
		err = s.merge(s.appending(), s.target)
	case holds(s.old()) && holds(s.content()):
		// If something else took the name meanwhile, the old data goes beside it.
		if err = d.renameNew(s.old(), s.target); errors.Is(err, fs.ErrExist) {
			err = d.renameNew(s.old(), s.target+".recovered-"+rand.Text())
		}
	}
	if err == nil {
		err = d.tree.RemoveAll(s.dir)
	}
	return d.failed("clean up after writing", s.target, err)
}

// walk visits name and then all below it, following no links.
func (d *disk) walk(name string, visit func(string) error) error {
	info, err := d.tree.Lstat(name)
	if err == nil {
		err = visit(name)
	}
	if err == nil && info.IsDir() {
		err = d.walkBelow(name, visit)
	}
	return err
}

func (d *disk) walkBelow(dir string, visit func(string) error) error {
	names, err := d.names(dir)
	for _, name := range names {
		if err == nil {
			err = d.walk(path.Join(dir, name), visit)
		}
	}
	return err
}

// syncPath flushes a file or a folder's entries to the disk.
func syncPath(files tree, name string) error {
	flag := os.O_RDONLY
	if runtime.GOOS == "windows" {
		// Windows flushes only what is open for writing, and never a folder.
		if info, err := files.Stat(name); err != nil || info.IsDir() {
			return err
		}
		flag = os.O_WRONLY
	}
	file, err := files.OpenFile(name, flag)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some network file systems cannot flush a folder.
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}
