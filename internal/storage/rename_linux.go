package storage

import (
	"errors"
	"path"

	"golang.org/x/sys/unix"
)

func renameAtomically(files tree, from, to string, kind renameKind) error {
	flags := uint(unix.RENAME_NOREPLACE)
	if kind == exchangeTarget {
		flags = unix.RENAME_EXCHANGE
	}
	err := renameWith(files, from, to, flags)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return errNoAtomicRename
	}
	return err
}

// renameWith reaches both parents through files, so a rootTree still confines it.
func renameWith(files tree, from, to string, flags uint) error {
	if _, unconfined := files.(hostTree); unconfined {
		return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, flags)
	}
	fromDir, err := files.OpenFile(path.Dir(from), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := files.OpenFile(path.Dir(to), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer toDir.Close()
	return unix.Renameat2(int(fromDir.Fd()), path.Base(from), int(toDir.Fd()), path.Base(to), flags)
}
