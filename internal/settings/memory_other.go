//go:build !linux && !darwin && !windows

package settings

func usableMemory() int64 { return assumedMemory }
