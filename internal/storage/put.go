package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
)

// Put stages a hidden file with no folder round it: making and deleting one costs more than a small file does.
func (d *disk) Put(target string, content io.Reader, replace bool) error {
	if info, err := d.tree.Stat(target); err == nil && (!replace || !info.Mode().IsRegular()) {
		return d.failed("create", target, syscall.EEXIST)
	}
	parent, err := d.stagingParent(target, CreateNew)
	if err != nil {
		return d.failed("write", target, err)
	}
	staged, err := d.reserve(parent, target)
	if err != nil {
		return d.failed("write", target, err)
	}
	if err = d.writeNew(staged, content); err == nil {
		err = d.publishFile(staged, target, replace)
	}
	if err != nil {
		// Close tries again, and reports a failure.
		_ = d.tree.Remove(staged)
		return d.failed("write", target, err)
	}
	if err := d.records.created(target); err != nil {
		return diag.From(d.failed("write", target, err)).WithHint("The new data is safe, but may not have its owner and mode.")
	}
	return nil
}

func (d *disk) writeNew(name string, content io.Reader) error {
	file, err := d.tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// publishFile flushes a file that takes the place of another.
func (d *disk) publishFile(staged, target string, replace bool) error {
	if replace && !d.lacks(target) {
		if err := syncPath(d.tree, staged); err != nil {
			return err
		}
		return d.tree.Rename(staged, target)
	}
	err := d.renameNew(staged, target)
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.MkdirAll(path.Dir(target)); err == nil {
			err = d.renameNew(staged, target)
		}
	}
	return err
}

// discardStaged settles what a journal names: a staging folder, or the file of a Put.
func (d *disk) discardStaged(name, target string) error {
	info, err := d.tree.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err == nil && info.IsDir():
		return (&diskStaging{disk: d, dir: name, target: target}).Discard()
	case err == nil:
		err = d.tree.RemoveAll(name)
	}
	return d.failed("clean up after writing", target, err)
}
