//go:build linux && amd64

package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file has the kernel ask a test before each file operation of a program that
// the test has started (seccomp_unotify(2)), so the product needs no hooks for faults.

// fileCall describes a system call that is given a descriptor.
type fileCall struct {
	name string
	// named calls have a path next, and growing ones need room on the disk.
	named, growing bool
	// argument is the place of the descriptor that is written to.
	argument int
}

var fileCalls = map[int32]fileCall{
	unix.SYS_READ: {name: "read"}, unix.SYS_PREAD64: {name: "read"}, unix.SYS_GETDENTS64: {name: "list"}, unix.SYS_SPLICE: {name: "splice"},
	unix.SYS_WRITE: {name: "write", growing: true}, unix.SYS_PWRITE64: {name: "write", growing: true}, unix.SYS_FTRUNCATE: {name: "truncate"},
	unix.SYS_FSYNC: {name: "sync"}, unix.SYS_FDATASYNC: {name: "sync"}, unix.SYS_SYNCFS: {name: "sync"},
	unix.SYS_OPENAT: {name: "open", named: true}, unix.SYS_NEWFSTATAT: {name: "stat", named: true}, unix.SYS_UNLINKAT: {name: "remove", named: true},
	unix.SYS_MKDIRAT: {"mkdir", true, true, 0}, unix.SYS_RENAMEAT: {"rename", true, true, 0}, unix.SYS_RENAMEAT2: {"rename", true, true, 0},
	unix.SYS_LINKAT: {"link", true, true, 2}, unix.SYS_SYMLINKAT: {"link", true, true, 1}, unix.SYS_COPY_FILE_RANGE: {"write", false, true, 2},
	unix.SYS_WRITEV: {name: "write", growing: true}, unix.SYS_FALLOCATE: {name: "allocate", growing: true},
}

// operation is a call that waits for the test's verdict.
type operation struct {
	fileCall
	path string
}

const watchedVariable = "SENGI_TEST_WATCHED"

// init makes a watched program send its parent the means to answer, on descriptor 3.
func init() {
	if os.Getenv(watchedVariable) == "" {
		return
	}
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for number := range fileCalls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: uint32(number), Jf: 1}, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := errors.Join(os.Unsetenv(watchedVariable), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	listener, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
	if errno != 0 {
		panic(errno)
	}
	if err := errors.Join(err, unix.Sendmsg(3, []byte{0}, unix.UnixRights(int(listener)), nil, 0), unix.Close(3), unix.Close(int(listener))); err != nil {
		panic(err)
	}
}

// runWatched runs a program of this test binary. Each operation under dir, its children's too, fails with what verdict returns, unless that is 0.
func runWatched(program *exec.Cmd, dir string, verdict func(operation) syscall.Errno) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ends[0])
	theirs := os.NewFile(uintptr(ends[1]), "socket")
	program.Env, program.ExtraFiles = append(program.Env, watchedVariable+"=1"), []*os.File{theirs}
	if err := errors.Join(program.Start(), theirs.Close()); err != nil {
		return err
	}
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(ends[0], make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(rights[:max(size, 0)])
	if len(messages) == 0 {
		return errors.Join(errors.New("the program cannot be watched"), err, program.Wait())
	}
	listeners, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return err
	}
	defer unix.Close(listeners[0])
	ended := make(chan error, 1)
	go func() { ended <- program.Wait() }()
	for waiting := []unix.PollFd{{Fd: int32(listeners[0]), Events: unix.POLLIN}}; waiting[0].Revents&unix.POLLHUP == 0; {
		if _, err := unix.Poll(waiting, -1); err == nil && waiting[0].Revents&unix.POLLIN != 0 {
			answer(uintptr(listeners[0]), dir, verdict)
		}
	}
	return <-ended
}

// answer gives up on a call whose thread has meanwhile been interrupted.
func answer(listener uintptr, dir string, verdict func(operation) syscall.Errno) {
	var call struct {
		id                   uint64
		thread, _, number, _ int32
		_                    uint64
		args                 [6]int64
	}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call))); errno != 0 {
		return
	}
	proc, op := fmt.Sprint("/proc/", call.thread), operation{fileCall: fileCalls[call.number]}
	args := call.args[op.argument:]
	if op.path, _ = os.Readlink(fmt.Sprint(proc, "/fd/", int32(args[0]))); int32(args[0]) == unix.AT_FDCWD {
		op.path, _ = os.Readlink(proc + "/cwd")
	}
	if op.named {
		name := make([]byte, 512)
		_, _ = unix.ProcessVMReadv(int(call.thread), []unix.Iovec{{Base: &name[0], Len: uint64(len(name))}}, []unix.RemoteIovec{{Base: uintptr(args[1]), Len: len(name)}}, 0)
		if name, _, _ = bytes.Cut(name, []byte{0}); filepath.IsAbs(string(name)) {
			op.path = ""
		}
		op.path, op.growing = filepath.Join(op.path, string(name)), op.growing || op.name == "open" && args[2]&unix.O_CREAT != 0
	}
	reply := struct {
		id, _        uint64
		errno, flags int32
	}{id: call.id}
	if path, inside := strings.CutPrefix(op.path, dir+"/"); inside {
		op.path = path
		reply.errno = -int32(verdict(op))
	}
	if reply.errno == 0 {
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
}
