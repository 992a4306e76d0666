package show

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/vector"
)

// maxShownBytes cuts a long row or fact.
const maxShownBytes = 2000

// report is what Inspect has learnt so far.
type report struct {
	facts   []container.Fact
	columns []vector.Field
	rows    []string
}

func (r *report) add(name string, value any) {
	r.facts = append(r.facts, container.Fact{Name: name, Value: fmt.Sprint(value)})
}

// Inspect describes a file and shows its first rows. For a damaged file it prints what it could learn before the error.
func Inspect(ctx context.Context, to io.Writer, file container.File, rows int) error {
	var r report
	r.add("file", file.URI)
	r.add("bytes", file.Size)
	file.ReaderAt = stoppable.ReaderAt(ctx, file.ReaderAt)
	err := r.read(file, rows)
	return cmp.Or(ctx.Err(), r.print(to), err)
}

func (r *report) read(file container.File, rows int) (err error) {
	defer diag.Recover(&err)
	k, err := kindOf(file)
	if err != nil {
		return err
	}
	if k.Container() == nil {
		return r.readText(k, file, rows)
	}
	r.add("format", k.Name())
	table, err := k.Container().Open(file)
	if err != nil {
		return err
	}
	r.facts, r.columns = append(r.facts, table.Facts()...), table.Schema().Fields
	err = eachRow(file, table, func(row vector.Tuple) error {
		if len(r.rows) >= rows {
			return errEnough
		}
		r.rows = append(r.rows, string(avro.AppendJSON(nil, jsonValue(table.Schema(), row), false)))
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	// Avro's facts are a user's metadata, and rows that cannot be shown can still be counted.
	if k.Avro == nil && slices.ContainsFunc(r.facts, func(fact container.Fact) bool { return fact.Name == "rows" }) {
		return err
	}
	count := 0
	countErr := container.ReadAll(file, table, false, func(batch *vector.Batch) error { count += batch.Rows; return nil })
	if countErr == nil {
		r.add("rows", count)
	}
	return cmp.Or(err, countErr)
}

func (r *report) readText(k kind, file container.File, rows int) error {
	r.add("format", "text")
	if k.compression != nil {
		r.add("codec", k.compression.Name)
	}
	content, err := k.content(file)
	if err != nil {
		return err
	}
	defer content.Close()
	counter := lineCounter{wanted: rows}
	size, err := io.Copy(&counter, content)
	if r.rows = counter.first; err != nil {
		return err
	}
	if k.compression != nil {
		r.add("decompressed bytes", size)
	}
	if delimiter := likelyDelimiter(r.rows); delimiter != "" {
		r.add("likely delimiter", fmt.Sprintf("'%s' (%d fields)", delimiter, strings.Count(r.rows[0], delimiter)+1))
	}
	r.add("lines", counter.lines)
	return nil
}

// lineCounter ends lines as Hadoop does, at LF, CR or CRLF, and keeps the starts of the first few.
type lineCounter struct {
	wanted, lines   int
	first           []string
	inLine, afterCR bool
}

func (c *lineCounter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if c.afterCR {
			rest, c.afterCR = bytes.TrimPrefix(rest, []byte("\n")), false
			continue
		}
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		line, _, c.afterCR = bytes.Cut(line, []byte("\r"))
		if !c.inLine {
			if c.lines++; c.lines <= c.wanted {
				c.first = append(c.first, "")
			}
		}
		if c.lines <= c.wanted && len(c.first[c.lines-1]) <= maxShownBytes {
			c.first[c.lines-1] += string(line)
		}
		c.inLine, rest = len(line) == len(rest), rest[min(len(line)+1, len(rest)):]
	}
	return len(data), nil
}

// likelyDelimiter is the first usual delimiter that every line holds equally often.
func likelyDelimiter(lines []string) string {
	for _, delimiter := range []string{"\x01", "\t", "|", ",", ";"} {
		if len(lines) < 2 {
			break
		}
		count := strings.Count(lines[0], delimiter)
		if count > 0 && !slices.ContainsFunc(lines, func(line string) bool { return strings.Count(line, delimiter) != count }) {
			return delimiter
		}
	}
	return ""
}

func (r *report) print(to io.Writer) error {
	short := func(text string) string {
		if len(text) > maxShownBytes {
			return Harmless(text[:maxShownBytes]) + "..."
		}
		return Harmless(text)
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	for _, fact := range r.facts {
		fmt.Fprintf(table, "%s\t%s\n", short(fact.Name), short(fact.Value))
	}
	if len(r.columns) > 0 {
		fmt.Fprint(table, "\nColumns\n")
	}
	for _, column := range r.columns {
		fmt.Fprintf(table, "  %s\t%s\n", short(column.Name), Harmless(format.TypeName(column.Type)))
	}
	if len(r.rows) > 0 {
		fmt.Fprint(table, "\nFirst rows\n")
	}
	for _, row := range r.rows {
		fmt.Fprintf(table, "  %s\n", short(row))
	}
	return table.Flush()
}

// Harmless spells out whatever a terminal might obey or hide.
func Harmless(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		c, size := utf8.DecodeRuneInString(text)
		switch {
		case c == utf8.RuneError && size == 1:
			fmt.Fprintf(&safe, `\x%02x`, text[0])
		case strconv.IsGraphic(c):
			safe.WriteRune(c)
		default:
			safe.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
		text = text[size:]
	}
	return safe.String()
}
