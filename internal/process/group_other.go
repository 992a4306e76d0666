//go:build !unix

package process

import (
	"os/exec"
	"syscall"
)

func leadGroup(child *exec.Cmd) func(syscall.Signal) error {
	return func(syscall.Signal) error { return child.Process.Kill() }
}
