package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Invocation is everything that a command may know of its process.
type Invocation struct {
	// Context ends on Ctrl-C or SIGTERM.
	Context context.Context
	// Name is the tool's name, and Args the arguments after it.
	Name string
	Args []string
	// Env holds NAME=value pairs. The last of a name wins.
	Env []string
	// Dir is the absolute working directory.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Settings and Storage are set by Run before a tool starts. Run closes Storage.
	Settings *settings.Settings
	Storage  *storage.Namespace

	// flags holds the settings given as sengi's own flags.
	flags map[string]string
	// serverProperties are those of hiveserver2's command line.
	serverProperties []hiveProperty
	// readLocal, if set, takes the place of the machine's own scripts and files of properties.
	readLocal func(name string) (*diag.Source, error)
	// ownsProcess lets the command set what holds for the whole process.
	ownsProcess bool
	// onInterrupt, if the process has one, holds what Ctrl-C cancels in place of Context.
	onInterrupt *atomic.Pointer[context.CancelFunc]
}

// Exit codes for a command that was stopped: 128 plus the signal, as in a shell.
const (
	exitInterrupted = 130
	exitBrokenPipe  = 141
	exitTerminated  = 143
	// exitBug is EX_SOFTWARE of sysexits.h.
	exitBug = 70
)

// Getenv returns a variable's value, or "".
func (inv *Invocation) Getenv(name string) string { return process.Env(inv.Env).Get(name) }

// withProgress is standard error, ready for a progress bar if it can show one.
func (inv *Invocation) withProgress() io.Writer {
	return progress.On(inv.Stderr, process.Unwatched(inv.Stdout), inv.Getenv("TERM"))
}

// Path makes a local file's name absolute.
func (inv *Invocation) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(inv.Dir, name)
}

// Fail prints err and returns code. An interruption or a closed standard output
// is not printed, and has its own code.
func (inv *Invocation) Fail(err error, code int) int {
	switch {
	case errors.Is(err, syscall.EPIPE):
		return exitBrokenPipe
	case errors.Is(context.Cause(inv.Context), errTerminated):
		return exitTerminated
	case errors.Is(err, context.Canceled), inv.Context.Err() != nil:
		return exitInterrupted
	}
	diag.Print(inv.Stderr, err)
	return code
}

// appendToLog writes a failure to a local file.
func (inv *Invocation) appendToLog(name string, problem error) {
	log, err := os.OpenFile(inv.Path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		diag.Print(inv.Stderr, diag.New(diag.Warning, "cannot write the log: %w", err))
		return
	}
	defer log.Close()
	diag.Print(log, problem)
}

func (inv *Invocation) sources() settings.Sources {
	return settings.Sources{Flags: inv.flags, Getenv: inv.Getenv, Dir: inv.Dir}
}
