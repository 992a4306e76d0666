package hivesession

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/session"
)

// Column is a column of a result.
type Column struct {
	Name string
	Type types.Type
}

// Receiver takes results in place of standard output, as a client of HiveServer2 gets them.
// Columns is called once for a command that has a result, even one with no rows, and not for others.
type Receiver interface {
	Columns([]Column) error
	// Row gets each value as the shell prints it, but binary as its own bytes, and nil for null. It must not keep them.
	Row(fields [][]byte) error
}

// result is what the current command has given so far.
type result struct {
	header []string
	// unannounced is set while a statement has not yet said OK.
	unannounced, started bool
	// explained hides the header of a statement under EXPLAIN.
	explained bool
	rows      int
}

// inform prints a line of progress.
func (s *Session) inform(format string, args ...any) {
	if !s.Silent {
		fmt.Fprintf(s.Stderr, format+"\n", args...)
	}
}

// announce says OK, which Hive's shell does before the first row.
func (s *Session) announce() {
	if s.result.unannounced {
		s.result.unannounced = false
		s.inform("OK")
	}
}

// printHeader names the columns of the lines that follow.
func (s *Session) printHeader(names ...string) error {
	if s.result.header = names; !s.flag(printHeader) || s.Results != nil || s.result.explained {
		return nil
	}
	s.announce()
	_, err := fmt.Fprintln(s.Stdout, strings.Join(names, "\t"))
	return err
}

// printLines gives rows of strings, with tabs between their fields.
func (s *Session) printLines(lines []string) error {
	if s.Results != nil {
		return s.deliverLines(lines)
	}
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(screen{s}, strings.Join(lines, "\n"))
	return err
}

// printCommandLines is the result of a command that is no statement, and so has a header only for a Receiver.
func (s *Session) printCommandLines(column string, lines []string) error {
	s.result.header = []string{column}
	return s.printLines(lines)
}

// screen is standard output. It counts the rows.
type screen struct{ *Session }

func (s screen) Write(rows []byte) (int, error) {
	s.announce()
	s.result.rows += bytes.Count(rows, []byte("\n"))
	return s.Stdout.Write(rows)
}

// deliverLines removes the padding of DESCRIBE's columns, which HiveServer2 does not add.
func (s *Session) deliverLines(lines []string) error {
	names := s.result.header
	if names == nil {
		names = []string{"result"}
	}
	if !s.result.started {
		var columns []Column
		for _, name := range names {
			columns = append(columns, Column{name, types.Of(types.String)})
		}
		if err := s.Results.Columns(columns); err != nil {
			return err
		}
	}
	if s.result.started = true; len(lines) == 0 {
		return nil
	}
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		fields := make([][]byte, len(names))
		if fields[0] = []byte(line); len(names) > 1 {
			cut := strings.Split(line, "\t")
			isColumn := cut[0] != "" && !strings.HasPrefix(cut[0], "#") && !strings.Contains(cut[0], ":")
			for i, field := range cut[:min(len(cut), len(names))] {
				if fields[i] = []byte(field); isColumn {
					fields[i] = bytes.TrimRight(fields[i], " ")
				}
			}
		}
		if err := s.Results.Row(fields); err != nil {
			return err
		}
	}
	return nil
}

// rowsOutput returns where a query's rows go.
func (s *statement) rowsOutput(job *hive.Job) (session.Output, error) {
	if s.Results == nil || s.explaining != nil {
		return session.Stream(screen{s.Session}), nil
	}
	columns := make([]Column, len(job.Header))
	for i, name := range job.Header {
		columns[i] = Column{name, job.Types[i]}
	}
	return session.Stream(&rowReader{to: s.Results}), s.Results.Columns(columns)
}

// rowReader reads the form that hive.Environment.Fetch gives.
type rowReader struct {
	to       Receiver
	splitter cells.Splitter
}

func (r *rowReader) Write(lines []byte) (int, error) {
	return len(lines), r.splitter.Feed(lines, r.to.Row)
}
