//go:build !linux

package process

import "syscall"

func tied() *syscall.SysProcAttr { return nil }

func tieGroup(int) (release func()) { return func() {} }
