// Package cells carries rows of printed values from a job to a shell that shows them as a table.
//
// A row is a line, with Delimiter between its fields. Null is \N. A backslash stands before a delimiter or a
// backslash in a value, and makes r and n stand for CR and LF. That is Hive's text with its escapes on.
package cells

import (
	"bytes"
	"slices"
	"strconv"
)

// Delimiter parts the fields of a line.
const Delimiter = 1

// Append adds a field, which is nil for null, to a line that has index fields so far.
func Append(line []byte, index int, field []byte) []byte {
	if index > 0 {
		line = append(line, Delimiter)
	}
	if field == nil {
		return append(line, `\N`...)
	}
	done := 0
	for at, c := range field {
		switch c {
		case '\\', Delimiter:
		case '\n':
			c = 'n'
		case '\r':
			c = 'r'
		default:
			continue
		}
		line, done = append(append(line, field[done:at]...), '\\', c), at+1
	}
	return append(line, field[done:]...)
}

// Splitter takes lines apart. The zero value is ready.
type Splitter struct {
	fields [][]byte
	plain  []byte
	// unended is the start of a line that Feed has not seen the end of.
	unended []byte
}

// Feed visits each line that ends in data, which may be any piece of a text.
func (s *Splitter) Feed(data []byte, visit func(fields [][]byte) error) error {
	for line := range bytes.Lines(data) {
		if len(s.unended) > 0 || line[len(line)-1] != '\n' {
			if s.unended = append(s.unended, line...); line[len(line)-1] != '\n' {
				break
			}
			line, s.unended = s.unended, s.unended[:0]
		}
		if err := visit(s.Split(line)); err != nil {
			return err
		}
	}
	return nil
}

// Split returns the fields of a line, with or without its end. They may lie in the line, and are good until the next call.
func (s *Splitter) Split(line []byte) [][]byte {
	// Fields point into plain, which must not move.
	if s.fields, s.plain = s.fields[:0], s.plain[:0]; cap(s.plain) <= len(line) {
		s.plain = make([]byte, 0, 2*len(line)+1)
	}
	line = bytes.TrimSuffix(line, []byte("\n"))
	for rest, hasEscapes := line, bytes.IndexByte(line, '\\') >= 0; ; {
		field, after, more := bytes.Cut(rest, []byte{Delimiter})
		switch {
		case string(field) == `\N`:
			field = nil
		case len(field) == 0:
			field = s.plain[:0]
		case hasEscapes && bytes.IndexByte(field, '\\') >= 0:
			field, after, more = s.cutEscaped(rest)
		}
		if s.fields, rest = append(s.fields, field), after; !more {
			return s.fields
		}
	}
}

// cutEscaped is bytes.Cut for a field that has to be copied to plain.
func (s *Splitter) cutEscaped(text []byte) (field, after []byte, found bool) {
	start, null, at := len(s.plain), false, 0
	for ; at < len(text) && text[at] != Delimiter; at++ {
		c := text[at]
		if c == '\\' && at+1 < len(text) {
			at++
			switch c = text[at]; c {
			case 'N':
				null = true
			case 'n':
				c = '\n'
			case 'r':
				c = '\r'
			}
		}
		s.plain = append(s.plain, c)
	}
	if !null {
		field = s.plain[start:]
	}
	return field, text[min(at+1, len(text)):], at < len(text)
}

// Column has a type as its language spells it, or "" if that is unknown or varies.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Layout says what the fields of a job's lines are.
type Layout struct {
	// Columns are those known from the start. Further fields are called $n.
	Columns []Column
	// Named says that fields come in threes: a column's name, the value's type, and the value.
	Named bool
}

// Table takes one result.
type Table interface {
	// SetColumns is called first, and again whenever a row adds a column or changes a type. It must not keep the slice.
	SetColumns([]Column)
	// Row gets nil for a null, and may lack the last columns. It must not keep the fields.
	Row(fields [][]byte) error
}

// Results gives a Table for each result of a script, in turn.
type Results func(title string) Table

// Writer gives a Table the lines that a job writes.
type Writer struct {
	to Table
	Layout
	splitter Splitter
	places   map[string]int
	// typed flags the named columns that have had a value.
	typed []bool
	row   [][]byte
}

// NewWriter starts a table.
func NewWriter(to Table, layout Layout) *Writer {
	layout.Columns = slices.Clone(layout.Columns)
	to.SetColumns(layout.Columns)
	return &Writer{to: to, Layout: layout, places: map[string]int{}}
}

func (w *Writer) Write(lines []byte) (int, error) { return len(lines), w.splitter.Feed(lines, w.Row) }

// Row takes the fields of one line.
func (w *Writer) Row(fields [][]byte) error {
	changed := false
	if w.Named {
		fields, changed = w.arrange(fields)
	}
	for ; len(w.Columns) < len(fields); changed = true {
		w.Columns = append(w.Columns, Column{Name: "$" + strconv.Itoa(len(w.Columns))})
	}
	if changed {
		w.to.SetColumns(w.Columns)
	}
	return w.to.Row(fields)
}

// arrange puts named values in their columns, and reports whether those have changed.
func (w *Writer) arrange(named [][]byte) (_ [][]byte, changed bool) {
	for w.row = w.row[:0]; len(named) >= 3; named = named[3:] {
		name, kind, value := named[0], named[1], named[2]
		place, known := w.places[string(name)]
		if !known {
			place, changed = len(w.Columns), true
			w.places[string(name)], w.Columns, w.typed = place, append(w.Columns, Column{Name: string(name)}), append(w.typed, false)
		}
		switch column := &w.Columns[place]; {
		case value == nil:
		case !w.typed[place]:
			column.Type, w.typed[place], changed = string(kind), true, true
		case column.Type != "" && column.Type != string(kind):
			column.Type, changed = "", true
		}
		for len(w.row) <= place {
			w.row = append(w.row, nil)
		}
		w.row[place] = value
	}
	return w.row, changed
}

// Row is a copy of some fields, for JSON.
type Row []*string

// NewRow shortens long fields.
func NewRow(fields [][]byte) Row {
	row := make(Row, len(fields))
	for i, field := range fields {
		if field != nil {
			row[i] = new(Shorten(field, ShownBytes))
		}
	}
	return row
}

// Shorten cuts a text that has more than limit bytes, and marks that.
func Shorten(text []byte, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	return string(bytes.ToValidUTF8(text[:limit], nil)) + "…"
}

// ShownBytes is as much of a value as a table shows.
const ShownBytes = 1000

// Sample is a Table for a few rows.
type Sample struct {
	Columns []Column `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// SetColumns implements Table.
func (s *Sample) SetColumns(columns []Column) { s.Columns = slices.Clone(columns) }

// Row implements Table.
func (s *Sample) Row(fields [][]byte) error {
	s.Rows = append(s.Rows, NewRow(fields))
	return nil
}
