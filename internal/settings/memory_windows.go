package settings

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func usableMemory() int64 {
	// This is MEMORYSTATUSEX.
	status := struct {
		length, _ uint32
		physical  uint64
		_         [6]uint64
	}{length: 64}
	if ok, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return assumedMemory
	}
	return int64(status.physical)
}
