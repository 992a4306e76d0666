package search

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/textfile"
)

// eachLine ends lines as Hadoop does, at LF, CR or CRLF, and skips those that are blank.
func (s source) eachLine(visit func(number int, line []byte) error) error {
	if cap(s.record) < 128<<10 {
		s.record = make([]byte, 128<<10)
	}
	lines := bufio.NewScanner(s.Reader)
	lines.Buffer(s.record, index.MaxDocumentBytes)
	lines.Split(textfile.SplitLines())
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := visit(number, lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return tooLarge().At(s.at(number))
	}
	return lines.Err()
}

func checkNames(names []string) error {
	if len(names) > index.MaxFields {
		return diag.New(diag.Unsupported, "there are more than %d columns", index.MaxFields)
	}
	for i, name := range names {
		if name != "" && slices.Index(names, name) < i {
			return diag.Errorf("two columns are called %s", name).WithHint("Name the columns with --columns.")
		} else if strings.Contains(name, "\r") {
			return diag.Errorf("the lines end in CR alone").WithHint("Save the file with LF or CRLF.")
		}
	}
	return nil
}

// table reads rows of cells.
type table struct {
	source
	names []string
	// numbered makes up names, as many as there are cells.
	numbered, started bool
}

func (t *table) add(line int, cells [][]byte) error {
	if !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }) {
		return nil
	}
	if !t.started && !t.numbered {
		t.started = true
		var first []string
		for _, cell := range cells {
			first = append(first, strings.TrimSpace(string(cell)))
		}
		if t.names == nil && len(first) > 2 && strings.Join(first[1:], "") == "" {
			return diag.New(diag.BadData, "this line looks like a title, and not like the names of the columns").At(t.at(line)).WithHint("Remove the lines above those names.")
		} else if t.names == nil || slices.Equal(first, t.names) {
			t.names = first
			return diag.Locate(checkNames(first), t.at(line))
		}
	}
	isUTF8 := true
	for i, cell := range cells {
		name := ""
		if i < len(t.names) {
			name = t.names[i]
		}
		switch {
		case len(cell) == 0, string(cell) == `\N`:
			continue
		case i >= len(t.names) && !t.numbered:
			return diag.New(diag.BadData, "this row has %d cells, but there are names for only %d", len(cells), len(t.names)).At(t.at(line)).
				WithHint("The first line must name the columns, unless --columns does. See also --delimiter.")
		case name == "":
			name = "_c" + strconv.Itoa(i)
		}
		t.draft.Add(name, index.Text, cell)
		isUTF8 = isUTF8 && utf8.Valid(cell)
	}
	return t.end(line, isUTF8)
}

// readDelimited reads cells that are never quoted, as Pig and Hive write them.
func (s source) readDelimited(firstLine string) error {
	t, delimiter := table{source: s, names: s.Columns}, []byte(cmp.Or(s.Delimiter, "\t"))
	if s.Delimiter == "" && strings.Contains(firstLine, hiveDelimiter) {
		t.numbered, delimiter = s.Columns == nil, []byte(hiveDelimiter)
	} else if len(s.Columns) > 1 && firstLine != "" && len(firstLine) < 4<<10 && !strings.Contains(firstLine, string(delimiter)) {
		return diag.New(diag.BadData, "the first line has no %q between its columns", delimiter).WithHint("Give the --delimiter, or --format csv.")
	}
	var cells [][]byte
	return s.eachLine(func(number int, line []byte) error {
		cells = slices.AppendSeq(cells[:0], bytes.SplitSeq(line, delimiter))
		return t.add(number, cells)
	})
}

func (s source) readCSV(firstLine string) error {
	commonest := slices.MaxFunc([]string{",", ";", "\t", "|"}, func(a, b string) int { return strings.Count(firstLine, a) - strings.Count(firstLine, b) })
	limited := &io.LimitedReader{R: s.Reader}
	t, rows := table{source: s, names: s.Columns}, csv.NewReader(limited)
	rows.Comma, _ = utf8.DecodeRuneInString(cmp.Or(s.Delimiter, commonest))
	rows.FieldsPerRecord, rows.ReuseRecord = -1, true
	var cells [][]byte
	for line := 0; ; {
		limited.N = index.MaxDocumentBytes
		row, err := rows.Read()
		if limited.N == 0 {
			return tooLarge().At(s.at(line + 1))
		} else if bad, isBad := errors.AsType[*csv.ParseError](err); isBad {
			return diag.New(diag.BadData, "this row is not CSV: %w", bad.Err).At(s.at(bad.StartLine)).
				WithHint(`A cell that has a quote must be in quotes, with its own doubled. For cells that are never quoted, use --format tsv --delimiter '%c'.`, rows.Comma)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		cells = slices.Grow(cells[:0], len(row))[:len(row)]
		for i, cell := range row {
			cells[i] = append(cells[i][:0], cell...)
		}
		line, _ = rows.FieldPos(0)
		if err := t.add(line, cells); err != nil {
			return err
		}
	}
}
