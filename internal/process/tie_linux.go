package process

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func tied() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// tieGroup has the kernel kill a process group when this process ends, since Pdeathsig reaches
// only its leader. Each end of a pipe is set to signal the group when the other is closed, as
// both are on any exit and on release. Where that cannot be set up, the leader alone is tied.
func tieGroup(leader int) (release func()) {
	ends := make([]int, 2)
	if unix.Pipe2(ends, unix.O_CLOEXEC) != nil {
		return func() {}
	}
	for _, end := range ends {
		for _, setting := range [][2]int{{unix.F_SETOWN, -leader}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
			if _, err := unix.FcntlInt(uintptr(end), setting[0], setting[1]); err != nil {
				break
			}
		}
	}
	return func() { _, _ = unix.Close(ends[0]), unix.Close(ends[1]) }
}
