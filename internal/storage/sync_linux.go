package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem flushes everything on the file system that holds a tree's root.
func syncFileSystem(files tree) error {
	root, err := files.OpenFile("/", os.O_RDONLY)
	if err != nil {
		return err
	}
	defer root.Close()
	return unix.Syncfs(int(root.Fd()))
}
