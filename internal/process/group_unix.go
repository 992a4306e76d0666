//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// leadGroup has a child lead a process group, and returns what signals all of it.
func leadGroup(child *exec.Cmd) func(syscall.Signal) error {
	if child.SysProcAttr == nil {
		child.SysProcAttr = new(syscall.SysProcAttr)
	}
	child.SysProcAttr.Setpgid = true
	return func(signal syscall.Signal) error { return syscall.Kill(-child.Process.Pid, signal) }
}
