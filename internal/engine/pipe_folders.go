package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// taskFolder is a runner's working directory. It passes from task to task, since
// copying the program's files for each of thousands costs more than running them.
type taskFolder struct {
	path string
	// furniture has all that the folder held when it was made.
	furniture map[string]fs.FileInfo
}

// prepare leaves the folder as furnish would make it.
func (f *taskFolder) prepare(furnish func(dir string) error) error {
	if f.furniture != nil && f.tidy() {
		return nil
	}
	f.furniture = nil
	if err := errors.Join(os.RemoveAll(f.path), furnish(f.path)); err != nil {
		return err
	}
	// Files are dated back, so that even a write within the clock's tick shows.
	furniture, earlier := map[string]fs.FileInfo{}, time.Now().Add(-time.Minute)
	err := filepath.WalkDir(f.path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = os.Chtimes(path, time.Time{}, earlier)
		}
		if err == nil {
			furniture[path], err = os.Lstat(path)
		}
		return err
	})
	if err == nil {
		f.furniture = furniture
	}
	return nil
}

// tidy removes what a task has added, and reports whether all else is as it was.
func (f *taskFolder) tidy() bool {
	unchanged := 0
	err := filepath.WalkDir(f.path, func(path string, entry fs.DirEntry, err error) error {
		was := f.furniture[path]
		if err == nil && was == nil {
			if err = os.RemoveAll(path); err == nil && entry.IsDir() {
				return fs.SkipDir
			}
		} else if is, err := os.Lstat(path); err == nil && was != nil && is.Mode() == was.Mode() &&
			(is.IsDir() || is.Size() == was.Size() && is.ModTime().Equal(was.ModTime()) && os.SameFile(is, was)) {
			unchanged++
		}
		return err
	})
	return err == nil && unchanged == len(f.furniture)
}
