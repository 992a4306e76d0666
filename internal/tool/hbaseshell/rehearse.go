package hbaseshell

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell/ruby"
)

// errNoStore ends a rehearsed command, once it has checked its arguments.
var errNoStore = errors.New("a rehearsal has no store")

// ErrUndecided is in a problem that may come only of a rehearsal's having no rows, and no time for long loops.
var ErrUndecided = errors.New("only a run can tell what this does")

// rehearsedSteps bounds the rounds of a script's loops.
const rehearsedSteps = 2000

// Rehearse evaluates a script with no rows, where a command that needs them gives nil. It lists the
// problems, and the tables and namespaces that the script uses without having created them.
func Rehearse(ctx context.Context, source *diag.Source, args []string, readFile func(path string) (string, error)) (problems []error, needs []string) {
	s := New(Options{
		Answer: func(context.Context) (string, error) { return "n", nil },
		Stdout: io.Discard, Stderr: io.Discard, Width: func() int { return 0 }, Args: args,
	})
	tables := &outline{tables: map[hbase.TableName]*hbase.Table{}, namespaces: map[string]bool{hbase.DefaultNamespace: true}}
	s.connection, s.readFile = tables, readFile
	s.rehearsed = func(err error) {
		err = s.ruby.Locate(diag.From(err))
		if len(problems) == 0 || problems[len(problems)-1].Error() != err.Error() {
			problems = append(problems, err)
		}
	}
	s.ruby.Hurry(rehearsedSteps)
	start, end, linesBefore := 0, 0, source.LinesBefore
	_, whole := s.ruby.Parse(source)
	for line := range strings.Lines(source.Text) {
		// A script that cannot be read whole is taken as the prompt takes it, so that one fault does not hide the next.
		if end += len(line); end < len(source.Text) && (whole == nil || end-start < 1<<14 && !s.Complete(source.Text[start:end])) {
			continue
		}
		part := diag.NewSource(source.Name, source.Text[start:end])
		part.LinesBefore, linesBefore, start = linesBefore, linesBefore+strings.Count(part.Text, "\n"), end
		s.rehearse(ctx, part)
	}
	return problems, tables.needs
}

func (s *Shell) rehearse(ctx context.Context, part *diag.Source) {
	statements, err := s.ruby.Parse(part)
	if err != nil {
		s.rehearsed(err)
	}
	for _, statement := range statements {
		_, err := s.ruby.Run(ctx, statement)
		exception, isException := errors.AsType[*ruby.Exception](err)
		switch _, exits := errors.AsType[ruby.Exit](err); {
		case err == nil, exits:
		case errors.Is(err, errNoStore), errors.Is(err, ruby.ErrHurried):
			// The rest of the statement may have changed them.
			s.connection.(*outline).forget()
		case isException && exception.Class != "NameError":
			s.rehearsed(diag.Errorf("%w: %s", ErrUndecided, exception.Message))
		default:
			s.rehearsed(err)
		}
	}
}

// rehearseCommand is perform for a rehearsal.
func (s *Shell) rehearseCommand(c *command, args []ruby.Value) (result ruby.Value) {
	err := ruby.Try(func() { result = c.run(s, ruby.Arity(args, c.least, c.most)) })
	failure, isStores := errors.AsType[*hbase.Error](err)
	if isStores {
		err = translate(failure, args)
	}
	switch {
	case strings.HasSuffix(c.name, "_all") && errors.Is(err, errNoStore):
		s.connection.(*outline).forget()
	case err == nil, errors.Is(err, errNoStore):
	case isStores || diag.From(err).Kind == diag.Unsupported || !strings.HasPrefix(c.name, "alter"):
		// What alter may change depends on the table.
		s.rehearsed(err)
	}
	return result
}
