package storage

import "golang.org/x/sys/windows"

func diskSpace(name string) (total, free int64, err error) {
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return 0, 0, err
	}
	var available, size uint64
	err = windows.GetDiskFreeSpaceEx(wide, &available, &size, nil)
	return int64(size), int64(available), err
}
