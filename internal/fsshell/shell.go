// Package fsshell is Hadoop's file shell, `hadoop fs`. Output, messages and exit
// codes follow Hadoop 3's FsShell on HDFS.
package fsshell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// Shell is what file commands run with. Stdin may be nil.
type Shell struct {
	Storage        *storage.Namespace
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// SiteDir, if set, may hold a core-site.xml. Only its fs.trash.interval counts.
	SiteDir string
	// problem is set by Problem, and takes the error of a command that is not run.
	problem *error
}

const (
	exitFailed = 1
	// exitUsage is FsShell's -1.
	exitUsage       = 255
	exitInterrupted = 130
	exitBrokenPipe  = 141
)

// Run runs one command line, such as {"-ls", "/tmp"}, and returns its exit code.
// It has already printed any errors.
func (shell Shell) Run(ctx context.Context, args []string) int {
	return shell.run(ctx, "fs", args, (*call).dispatch)
}

// run passes what follows the generic options to a program.
func (shell Shell) run(ctx context.Context, name string, args []string, program func(*call, []string) error) int {
	if shell.Stdin == nil {
		shell.Stdin = strings.NewReader("")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := &call{Shell: shell, ctx: ctx, name: name, out: bufio.NewWriterSize(stoppingWriter{shell.Stdout, stop}, 64<<10)}
	c.flags, c.values, c.properties = map[string]bool{}, map[string]string{}, map[string]string{}
	args, err := c.genericOptions(args)
	if err == nil {
		err = program(c, args)
	}
	if shell.problem != nil {
		*shell.problem = err
		return 0
	}
	if misuse, ok := errors.AsType[usageError](err); ok {
		c.out.Flush()
		fmt.Fprintln(c.Stderr, misuse)
		return exitUsage
	}
	c.report(err)
	c.out.Flush()
	switch stopped := context.Cause(ctx); {
	case stopped == nil:
		return c.exit
	case errors.Is(stopped, syscall.EPIPE):
		return exitBrokenPipe
	case errors.As(stopped, new(outputError)):
		fmt.Fprintf(c.Stderr, "%s: Unable to write to output stream: %v\n", c.name, stopped)
		return exitFailed
	}
	return exitInterrupted
}

// stoppingWriter ends the command when standard output fails, so that no other
// code has to check its writes.
type stoppingWriter struct {
	to   io.Writer
	stop context.CancelCauseFunc
}

type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

func (w stoppingWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	if err != nil {
		w.stop(outputError{err})
	}
	return n, err
}

// call is one command being run.
type call struct {
	Shell
	ctx context.Context
	out *bufio.Writer
	// name is the command as typed, without its dash.
	name    string
	command command
	// flags holds the flags given, without their dashes.
	flags map[string]bool
	// values holds the values of those flags that take one.
	values     map[string]string
	properties map[string]string
	// replication is dfs.replication and blockSize dfs.blocksize, or 0.
	replication int
	blockSize   int64
	// otherChecksum is a property that asks for a checksum other than the default.
	otherChecksum string
	// answers reads replies to questions from Stdin.
	answers *bufio.Scanner
	exit    int
}

// notice prints a line on standard error.
func (c *call) notice(format string, args ...any) {
	c.out.Flush()
	fmt.Fprintf(c.Stderr, format+"\n", args...)
}

// report prints an error, if any, and lets the command go on to its next path.
func (c *call) report(err error) {
	if err == nil || c.ctx.Err() != nil {
		return
	}
	c.exit = exitFailed
	message := diag.From(err)
	text := message.Message
	if message.Kind != diag.UserError {
		text = message.Kind.String() + ": " + text
	}
	if message.Position.File != "" {
		text = quote(message.Position.File) + ": " + text
	}
	c.out.Flush()
	fmt.Fprintf(c.Stderr, "%s: %s\n", c.name, text)
	for line := range strings.Lines(message.NextSteps()) {
		fmt.Fprintf(c.Stderr, "  %s\n", strings.TrimSuffix(line, "\n"))
	}
}

// usageError is a mistake in the command line, worded in full.
type usageError string

func (e usageError) Error() string { return string(e) }

func (c *call) misuse(format string, args ...any) error {
	return usageError(fmt.Sprintf("-%s: %s\n%s", c.name, fmt.Sprintf(format, args...), c.command.usageLine()))
}

func quote(name string) string { return "`" + name + "'" }

// The reasons of PathIOException's subclasses.
const (
	notFound     = "No such file or directory"
	fileExists   = "File exists"
	isDirectory  = "Is a directory"
	notDirectory = "Is not a directory"
)

func pathError(name, reason string) *diag.Error { return diag.Errorf("%s: %s", quote(name), reason) }
