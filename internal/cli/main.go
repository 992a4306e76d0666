// Package cli holds sengi's commands, one to a file: flags in, exit code out.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
)

var errTerminated = errors.New("terminated")

// terminationGrace is how long a command may take to clean up after SIGTERM.
const terminationGrace = 10 * time.Second

// Main runs the command that this process was started as, and returns its exit code.
func Main() int {
	// Like Java's user.dir, and unlike $PWD, this has no links, so ".." is the real parent.
	dir, err := syscall.Getwd()
	if err != nil {
		diag.Print(os.Stderr, diag.Errorf("cannot find the working directory: %w", err).WithHint("If it was deleted or replaced, cd to it again."))
		return 1
	}
	var onInterrupt atomic.Pointer[context.CancelFunc]
	ctx := watchSignals(&onInterrupt)
	inv := &Invocation{
		Context: ctx, ownsProcess: true, onInterrupt: &onInterrupt, Name: strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), Args: os.Args[1:],
		Env: os.Environ(), Dir: dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	output := process.Watch(os.Stdout)
	if !showsOnTerminal(os.Stdout) {
		inv.Stdout = output
	}
	code := Run(inv)
	switch err := output.Failure(); {
	case errors.Is(err, syscall.EPIPE):
		// A reader that has gone has lost nothing.
		if code == 1 {
			code = exitBrokenPipe
		}
	case err != nil && code == 0:
		diag.Print(os.Stderr, diag.Errorf("the command's output is cut short: %w", err))
		code = 1
	}
	if code != 0 && errors.Is(context.Cause(ctx), context.Canceled) {
		// A shell stops its script only if the child itself dies of the Ctrl-C.
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(os.Interrupt) == nil {
			time.Sleep(time.Second)
		}
	}
	return code
}

// watchSignals returns a context that ends on Ctrl-C or SIGTERM. A second signal
// ends the process at once. A function in onInterrupt takes one Ctrl-C instead.
func watchSignals(onInterrupt *atomic.Pointer[context.CancelFunc]) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	stops := make(chan os.Signal, 1)
	for _, stop := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		// A shell's background job must go on ignoring Ctrl-C.
		if !signal.Ignored(stop) {
			signal.Notify(stops, stop)
		}
	}
	// A closed pipe becomes a write error, so that clean-up still happens.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		stop := <-stops
		for ; stop == os.Interrupt; stop = <-stops {
			cancelStatement := onInterrupt.Swap(nil)
			if cancelStatement == nil {
				break
			}
			(*cancelStatement)()
		}
		signal.Stop(stops)
		if stop == syscall.SIGTERM {
			cancel(errTerminated)
			time.AfterFunc(terminationGrace, func() { os.Exit(exitTerminated) })
		}
		cancel(nil)
	}()
	return ctx
}

// Run runs the tool that inv.Name or else the first argument names, or one of
// sengi's own commands, and returns the exit code.
func Run(inv *Invocation) (code int) {
	defer func() {
		if problem := recover(); problem != nil {
			diag.Print(inv.Stderr, diag.New(diag.Bug, "%v", problem).
				WithHint("This is a fault in sengi. Please report it, with the job and this trace:\n%s", debug.Stack()))
			code = exitBug
		}
	}()
	if named, ok := findTool(inv.Name); ok {
		return named.start(inv, inv.Args)
	}
	if slices.Contains(shimNames(), inv.Name) {
		return runShim(inv)
	}
	if len(inv.Args) > 0 {
		if named, ok := findTool(inv.Args[0]); ok {
			return named.start(inv, inv.Args[1:])
		}
	}
	return runSengi(inv)
}

// withSettings runs command with inv.Settings and inv.Storage in place.
func withSettings(inv *Invocation, command func(*Invocation) int) int {
	var err error
	if inv.Settings, err = settings.Load(inv.sources()); err != nil {
		return inv.Fail(err, 1)
	}
	if err := checkHomeFormat(inv.Settings.Home); err != nil {
		return inv.Fail(err, 1)
	}
	if threads := inv.Settings.Threads; inv.ownsProcess && threads < runtime.GOMAXPROCS(0) {
		// This also bounds what runs beside the workers: codecs, encoders and the garbage collector.
		runtime.GOMAXPROCS(threads)
	}
	if inv.ownsProcess {
		debug.SetMemoryLimit(memory.ProcessLimit(inv.Settings.Memory))
		if inv.Getenv("GOGC") == "" {
			memory.CollectSmallHeapsRarely()
		}
	}
	if name := inv.Settings.Debug.CPUProfile; name != "" {
		profile, err := os.Create(inv.Path(name))
		if err != nil {
			return inv.Fail(err, 1)
		}
		defer profile.Close()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return inv.Fail(err, 1)
		}
		defer pprof.StopCPUProfile()
	}
	inv.Storage = storage.New(inv.Settings, inv.Dir, inv.Stderr).Reach(drivers.All())
	defer func() {
		if err := inv.Storage.Close(); err != nil {
			diag.Print(inv.Stderr, diag.New(diag.Warning, "%w", err))
		}
	}()
	outer := inv.Context
	var endCluster func() error
	inv.Context, endCluster = session.WithCluster(outer, inv.Settings, inv.Storage, process.Command{Env: inv.Env, Dir: inv.Dir, Stderr: inv.Stderr})
	defer func() {
		inv.Context = outer
		if err := endCluster(); err != nil {
			diag.Print(inv.Stderr, diag.New(diag.Warning, "%w", err))
		}
	}()
	return command(inv)
}
