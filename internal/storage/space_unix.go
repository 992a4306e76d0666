//go:build linux || darwin

package storage

import "syscall"

func diskSpace(name string) (total, free int64, err error) {
	var status syscall.Statfs_t
	err = syscall.Statfs(name, &status)
	unit := uint64(status.Bsize)
	return int64(status.Blocks * unit), int64(status.Bavail * unit), err
}
