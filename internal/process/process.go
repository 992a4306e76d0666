// Package process starts other programs, with an environment, a working
// directory and streams that are values rather than this process's own.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/stoppable"
)

// Env holds NAME=value pairs. The last of a name wins.
type Env []string

// Get returns a variable's value, or "".
func (env Env) Get(name string) string {
	for _, pair := range slices.Backward(env) {
		if nameOf(pair) == nameOf(name) {
			_, value, _ := strings.Cut(pair, "=")
			return value
		}
	}
	return ""
}

// With returns a copy in which pairs replace any earlier values.
func (env Env) With(pairs ...string) Env {
	all, last := slices.Concat(env, pairs), make(map[string]int, len(pairs))
	for i, pair := range pairs {
		last[nameOf(pair)] = len(env) + i
	}
	result := all[:0]
	for i, pair := range all {
		if at, replaced := last[nameOf(pair)]; !replaced || at == i {
			result = append(result, pair)
		}
	}
	return result
}

// nameOf is the same for pairs that set one variable.
func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Find returns the first of names that is a program in an absolute folder of
// env's PATH, or is itself the absolute path of one. It returns "" for none.
func (env Env) Find(names ...string) string {
	for _, name := range names {
		dirs := filepath.SplitList(env.Get("PATH"))
		if filepath.IsAbs(name) {
			dirs = []string{""}
		}
		for _, dir := range dirs {
			if candidate := filepath.Join(dir, name); filepath.IsAbs(candidate) {
				if program, err := exec.LookPath(candidate); err == nil {
					return program
				}
			}
		}
	}
	return ""
}

// Command is a program to run. Args starts with its absolute path.
type Command struct {
	Args           []string
	Env            Env
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Files become descriptors 3, 4 and so on.
	Files []*os.File
	// Tied has Linux kill the program, and its Group, even if this process is killed outright.
	Tied bool
	// Group ends whatever the program has started when it ends itself. It cannot then read a terminal.
	Group bool
}

// stopGrace is how long a child has between being asked to stop and being killed.
const stopGrace = 5 * time.Second

// interruptGrace lets ctx end after a child has died of Ctrl-C, which reaches
// both processes in either order, so that callers see a cancellation and not a failure.
const interruptGrace = time.Second

type forbiddenKey struct{}

// Forbid returns a context under which no program starts: Run fails with the given error.
func Forbid(ctx context.Context, refusal error) context.Context {
	return context.WithValue(ctx, forbiddenKey{}, refusal)
}

// Run waits for the program and returns its exit code, or 128 plus the signal
// that ended it. If ctx ends first, the program gets SIGTERM.
func (c Command) Run(ctx context.Context) (int, error) {
	if refusal, forbidden := ctx.Value(forbiddenKey{}).(error); forbidden {
		return 0, refusal
	}
	c.Stdout, c.Stderr = Unwatched(c.Stdout), Unwatched(c.Stderr)
	child := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	// A nil Env would mean this process's own.
	child.Env = append([]string{}, c.Env...)
	child.Dir, child.Stdin, child.Stdout, child.Stderr = c.Dir, c.Stdin, c.Stdout, c.Stderr
	if c.Stdout == io.Writer(os.Stdout) {
		// The program has the screen to itself, and may want to know that it is one.
		child.Stderr = progress.Off(c.Stderr)
	}
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	if child.ExtraFiles = c.Files; c.Tied {
		child.SysProcAttr = tied()
	}
	child.WaitDelay = stopGrace
	if c.Group {
		signalAll := leadGroup(child)
		child.Cancel = func() error { return signalAll(syscall.SIGTERM) }
		defer func() {
			if child.Process != nil {
				// It fails if nothing is left.
				_ = signalAll(syscall.SIGKILL)
			}
		}()
	}
	err := child.Start()
	if err == nil {
		if c.Tied && c.Group {
			defer tieGroup(child.Process.Pid)()
		}
		err = child.Wait()
	}
	exit, failed := errors.AsType[*exec.ExitError](err)
	if c.Group && errors.Is(err, exec.ErrWaitDelay) {
		// The program has succeeded, and only what it left behind holds its streams.
		return 0, nil
	} else if !failed {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		if status.Signal() == syscall.SIGINT {
			stoppable.Sleep(ctx, interruptGrace)
		}
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// Become replaces this process with the program, so that signals, job control
// and the exit status are the program's own. Where it cannot, on Windows or with
// streams other than this process's, it is Run.
func (c Command) Become(ctx context.Context) (int, error) {
	if runtime.GOOS == "windows" || c.Stdin != io.Reader(os.Stdin) || Unwatched(c.Stdout) != io.Writer(os.Stdout) || c.Stderr != io.Writer(os.Stderr) {
		return c.Run(ctx)
	}
	if err := os.Chdir(c.Dir); err != nil {
		return 0, err
	}
	return 0, &os.PathError{Op: "run", Path: c.Args[0], Err: syscall.Exec(c.Args[0], c.Args, c.Env)}
}

// Shared returns a stream that several programs and goroutines may write at once.
func Shared(to io.Writer) io.Writer {
	if _, isFile := progress.Off(Unwatched(to)).(*os.File); isFile {
		return to
	}
	return &sharedWriter{to: to}
}

type sharedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func (w *sharedWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(data)
}
