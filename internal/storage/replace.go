package storage

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sengi-project/sengi/internal/diag"
)

// ReplaceFile durably gives one of sengi's own files the content that write makes, or else leaves it as it was.
// The content is built at scratch, on the same file system, which nobody else may be using. What a kill left there goes.
func ReplaceFile(path, scratch string, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replace(path, scratch, 0o600, true, write)
}

// ReplaceContent is ReplaceFile for a small file that the caller has locked. Unless it is durable, only a power cut can damage it.
func ReplaceContent(path string, content []byte, mode fs.FileMode, durable bool) error {
	return replace(path, filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new"), mode, durable, writing(content))
}

func writing(content []byte) func(*os.File) error {
	return func(file *os.File) error {
		_, err := file.Write(content)
		return err
	}
}

func replace(path, scratch string, mode fs.FileMode, durable bool, write func(*os.File) error) error {
	const fresh = os.O_RDWR | os.O_CREATE | os.O_EXCL
	file, err := os.OpenFile(scratch, fresh, mode)
	if errors.Is(err, fs.ErrExist) && os.Remove(scratch) == nil {
		file, err = os.OpenFile(scratch, fresh, mode)
	}
	if err != nil {
		return err
	}
	if err = write(file); err == nil && durable {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(scratch, path)
	}
	if err != nil {
		os.Remove(scratch)
		return err
	} else if !durable {
		return nil
	}
	return syncNewName(path)
}

// RenameFile renames a local file, and returns once the new name is on the disk.
func RenameFile(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncNewName(to)
}

func syncNewName(path string) error {
	if err := SyncLocal(filepath.Dir(path)); err != nil {
		return diag.From(err).WithHint("The new data is safe, unless the power fails soon: it is in %s, but could not be flushed.", path)
	}
	return nil
}

// SyncLocal flushes a file, or the names in a folder, to the disk. The path is absolute.
func SyncLocal(path string) error { return syncPath(hostTree{}, PathOf(LocalURI(path))) }
