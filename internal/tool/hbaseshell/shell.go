// Package hbaseshell is `hbase shell`: HBase's commands, called from a small Ruby.
//
// As in package ruby, a command fails by unwinding. Shell.perform catches that, and prints what the original would.
package hbaseshell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell/ruby"
)

// Options is what a shell knows of its process.
type Options struct {
	// Connect is called when a command first needs HBase.
	Connect        func(context.Context) (hbase.Client, error)
	Stdout, Stderr io.Writer
	// Answer reads a line in reply to a question.
	Answer func(context.Context) (string, error)
	// Width is that of the terminal that Stdout is, or zero.
	Width func() int
	// Strict ends the shell at the first error, as -n does.
	Strict bool
	// Attended means that a person reads each error, so that none need end the shell or show in its exit code.
	Attended bool
	// Cluster says that Connect does not give sengi's own store.
	Cluster bool

	User, Dir string
	Env, Args []string
}

// Shell is one session.
type Shell struct {
	options Options
	out     *bufio.Writer
	ruby    *ruby.Interpreter
	// ctx and width are those of the command that is running.
	ctx   context.Context
	width int

	connection hbase.Client
	commands   []command
	pace       pace
	// refused is set once a command has been refused as one that sengi lacks.
	refused  bool
	exitCode int
	// rehearsed, in a rehearsal, takes each problem.
	rehearsed func(error)
	readFile  func(path string) (string, error)
}

// New returns a shell, which the caller closes.
func New(options Options) *Shell {
	s := &Shell{options: options, out: bufio.NewWriterSize(options.Stdout, 64<<10), commands: commands(), readFile: options.readFile}
	s.ruby = ruby.New(host{s}, unbuffered{s})
	return s
}

// Close returns the exit code, and any failure to write the output.
func (s *Shell) Close() (int, error) {
	if s.connection != nil {
		s.connection.Close()
	}
	if s.exitCode == 0 && s.refused && !s.options.Attended {
		s.exitCode = 1
	}
	return s.exitCode, s.out.Flush()
}

// Greet prints the lines that come before the first prompt. There are as many as in the original, since scripts cut them off.
// It reports whether they could be written.
func (s *Shell) Greet() bool {
	s.printf("HBase Shell\nUse \"help\" to get list of supported commands.\nUse \"exit\" to quit this interactive shell.\n")
	s.printf("This is sengi's shell. Use \"help 'ruby'\" to see what else it runs.\nVersion ")
	return ruby.Try(func() { s.perform(context.Background(), s.find("version"), nil) }) == nil
}

// Complete reports whether some lines hold only whole statements, right or wrong.
func (s *Shell) Complete(text string) bool {
	_, err := s.ruby.Parse(diag.NewSource("", text))
	return err == nil || !errors.Is(err, ruby.ErrIncomplete) && !ruby.LeavesOpen(text)
}

// RunScript runs a script as the original runs a file, and standard input with -n: it prints each statement's
// value, and ends at an error outside a command. It reports whether the shell has ended.
func (s *Shell) RunScript(ctx context.Context, source *diag.Source) (ended bool) {
	err := s.run(ctx, source, func(result ruby.Value) { ruby.Puts(s.out, result) })
	if exception, ok := errors.AsType[*ruby.Exception](err); ok {
		s.printf("ERROR %s: %s\n", exception.Class, exception.Message)
	}
	return s.finish(ctx, err, true)
}

// RunTyped runs what was entered at the prompt. It reports whether the shell has ended.
func (s *Shell) RunTyped(ctx context.Context, source *diag.Source) (ended bool) {
	var last ruby.Value
	err := s.run(ctx, source, func(result ruby.Value) { last = result })
	if err == nil && last != nil {
		err = ruby.Try(func() { s.printf("=> %s\n", ruby.Inspect(last)) })
	}
	if exception, ok := errors.AsType[*ruby.Exception](err); ok {
		s.printf("Traceback (most recent call last):\n%v\n", exception)
		err = nil
	}
	// What follows Ruby that could not be run may depend on it.
	return s.finish(ctx, err, err != nil && diag.From(err).Kind == diag.Unsupported && !s.options.Attended)
}

func (s *Shell) run(ctx context.Context, source *diag.Source, each func(ruby.Value)) error {
	statements, err := s.ruby.Parse(source)
	for i := 0; err == nil && i < len(statements); i++ {
		var result ruby.Value
		if result, err = s.ruby.Run(ctx, statements[i]); err == nil {
			err = ruby.Try(func() { each(result) })
		}
	}
	return err
}

// finish reports an error that is not Ruby's own, and says whether the shell ends.
func (s *Shell) finish(ctx context.Context, err error, fatal bool) (ended bool) {
	if s.out.Flush() != nil {
		return true
	}
	if code, ok := errors.AsType[ruby.Exit](err); ok {
		s.exitCode = int(code)
		return true
	}
	if _, printed := errors.AsType[*ruby.Exception](err); err != nil && !printed && ctx.Err() == nil {
		diag.Print(s.options.Stderr, err)
	}
	if err != nil && fatal {
		s.exitCode = 1
	}
	return err != nil && fatal
}

// perform runs a command and says how long it took. Unless the shell is strict, a failure is printed and gives nil.
func (s *Shell) perform(ctx context.Context, c *command, args []ruby.Value) (result ruby.Value) {
	s.ctx, s.width = ctx, s.options.Width()
	if s.rehearsed != nil {
		return s.rehearseCommand(c, args)
	}
	start := time.Now()
	err := ruby.Try(func() { result = c.run(s, ruby.Arity(args, c.least, c.most)) })
	if ctx.Err() != nil {
		ruby.Fail(ctx.Err())
	} else if failure, ok := errors.AsType[*hbase.Error](err); ok {
		err = translate(failure, args)
	}
	exception, isException := errors.AsType[*ruby.Exception](err)
	switch {
	case err == nil || s.options.Strict:
	case isException:
		s.printf("\nERROR: %s\n\nFor usage try 'help \"%s\"'\n\n", exception.Message, c.name)
	case diag.From(err).Kind == diag.Unsupported:
		s.flush()
		s.refused = true
		diag.Print(s.options.Stderr, s.ruby.Locate(err))
	default:
		ruby.Fail(err)
	}
	s.line(fmt.Sprintf("Took %.4f seconds", time.Since(start).Seconds()))
	if s.flush(); err != nil && s.options.Strict {
		ruby.Fail(err)
	}
	return result
}

// translate words HBase's exceptions as the original's shell does.
func translate(failure *hbase.Error, args []ruby.Value) error {
	subject := failure.Message
	if len(args) > 0 && (failure.Exception == hbase.TableNotEnabled || failure.Exception == hbase.SnapshotNotFound) {
		subject = ruby.Text(args[0])
	}
	if failure.Exception == hbase.TableNotFound && hasWord("hbase:meta hbase:namespace", subject) {
		return diag.New(diag.Unsupported, "sengi's hbase shell does not have the system table %s", subject).
			WithHint("list, list_namespace and get_splits show the tables, namespaces and regions.")
	}
	if wording, known := map[hbase.Exception]string{
		hbase.TableNotFound: "Unknown table %s!", hbase.TableExists: "Table already exists: %s!",
		hbase.TableNotEnabled: "Table %s is disabled!", hbase.TableNotDisabled: "Table %s should be disabled!",
		hbase.NamespaceNotFound: "Unknown namespace %s!", hbase.SnapshotNotFound: "Unknown snapshot %s!",
	}[failure.Exception]; known {
		return &ruby.Exception{Class: "RuntimeError", Message: fmt.Sprintf(wording, subject)}
	}
	exception := &ruby.Exception{Class: jrubyName(failure.Exception), Message: failure.Error()}
	if failure.Exception == hbase.IllegalArgument || failure.Exception == hbase.IncompatibleFilter {
		exception.Message = failure.Message
	}
	return exception
}

// jrubyName gives Java::JavaLang::Long for java.lang.Long.
func jrubyName(class hbase.Exception) string {
	name := "Java::"
	for part := range strings.FieldsFuncSeq(strings.TrimSuffix(string(class), class.SimpleName()), func(c rune) bool { return c == '.' }) {
		name += strings.ToUpper(part[:1]) + part[1:]
	}
	return name + "::" + class.SimpleName()
}

func (s *Shell) client() hbase.Client {
	if s.connection == nil {
		s.connection = must(s.options.Connect(s.ctx))
	}
	return s.connection
}

func check(err error) {
	if err != nil {
		ruby.Fail(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func reject(format string, args ...any) { ruby.Raise("ArgumentError", format, args...) }

func (s *Shell) warn(format string, args ...any) {
	s.flush()
	diag.Print(s.options.Stderr, s.ruby.Locate(diag.New(diag.Warning, format, args...)))
}

// confirm asks a question. The original takes any answer with a y in it for yes, and this only y or yes.
func (s *Shell) confirm(question string) bool {
	s.printf("\n%s (y/n)?\n", question)
	s.flush()
	answer, err := s.options.Answer(s.ctx)
	if answer == "" && errors.Is(err, io.EOF) {
		reject("The question got no answer. Give y on the next line of standard input.")
	}
	check(s.ctx.Err())
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// pace gives each write to a row a timestamp of its own, as they get from the original's slower shell.
type pace struct {
	millisecond int64
	// rows are those whose writes ended in that millisecond.
	rows map[string]bool
}

func (s *Shell) mutate(table hbase.TableName, mutation hbase.Mutation) []hbase.Row {
	p := &s.pace
	if p.rows[string(mutation.Row)] {
		time.Sleep(min(time.Until(time.UnixMilli(p.millisecond+1)), time.Millisecond))
	}
	results := must(s.client().Mutate(s.ctx, table, mutation))
	if now := time.Now().UnixMilli(); now != p.millisecond {
		p.millisecond, p.rows = now, map[string]bool{}
	}
	p.rows[string(mutation.Row)] = true
	return results
}
