package sqoop

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

// parser cuts records as RecordParser does, but lets one go on past a line end that is enclosed or escaped.
type parser struct {
	syntax
	// oneToALine says that a terminator which is no line end is always followed by one.
	oneToALine bool
	// special flags the first bytes of the delimiters.
	special [256]bool
	// text holds the last record's fields, without quotes and escapes.
	text   []byte
	fields []field
	// lineEnds counts those in the last record, its own included.
	lineEnds int
}

type field struct {
	start, end int
	// null is set for \N, if the syntax has Letters.
	null bool
}

// newParser looks at the start of a file, since Sqoop reads by lines whatever terminator it is given.
func newParser(s syntax, start string) *parser {
	terminators := strings.Count(start, s.Line)
	if s.Line == "\r" || terminators == 0 && strings.Contains(start, "\n") {
		s.Line = "\n"
	}
	p := &parser{syntax: s, oneToALine: terminators > 0 && terminators == strings.Count(start, s.Line+"\n")+strings.Count(start, s.Line+"\r\n")}
	for _, delimiter := range []string{s.Field, s.Line, s.Enclose, s.Escape, "\r", "\n"} {
		if delimiter != "" {
			p.special[delimiter[0]] = true
		}
	}
	return p
}

// lineEnd is the length of the one that starts data, or 0.
func (p *parser) lineEnd(data []byte) int {
	size := 0
	if p.Line != "\n" {
		if !startsWith(data, p.Line) {
			return 0
		}
		if size = len(p.Line); !p.oneToALine {
			return size
		}
	}
	if startsWith(data[size:], "\r") {
		size++
	}
	if startsWith(data[size:], "\n") {
		size++
	}
	return size
}

// parse reads the record that starts data, and gives its length, or 0 if data is not final and ends too soon.
func (p *parser) parse(data []byte, final bool) (int, error) {
	// Short of this, an escape and its character, or a terminator and a line end, are whole.
	limit := len(data)
	if !final {
		limit -= 2 * utf8.UTFMax
	}
	p.text, p.fields, p.lineEnds = p.text[:0], p.fields[:0], 1
	at, fieldStart, current := 0, 0, field{}
	enclosed, closed := false, false
	endField := func() error {
		if p.EncloseAll && !closed && at > fieldStart {
			return errors.New("a field does not start with the character of --input-enclosed-by")
		}
		current.end, current.null = len(p.text), current.null && len(p.text) == current.start+1
		p.fields, current, closed = append(p.fields, current), field{start: len(p.text)}, false
		return nil
	}
	for {
		from := at
		for at < limit && !p.special[data[at]] {
			at++
		}
		p.text = append(p.text, data[from:at]...)
		rest := data[min(at, len(data)):]
		switch {
		case closed && at > from:
			return 0, errAfterEnclosure
		case at >= limit && !final:
			return 0, nil
		case at >= limit && enclosed:
			return 0, errors.New("an enclosed field never ends")
		case at >= limit:
			return at, endField()
		case !enclosed && startsWith(rest, p.Field):
			if err := endField(); err != nil {
				return 0, err
			}
			at += len(p.Field)
			fieldStart = at
		case !enclosed && p.lineEnd(rest) > 0:
			return at + p.lineEnd(rest), endField()
		case closed:
			return 0, errAfterEnclosure
		case at == fieldStart && !enclosed && startsWith(rest, p.Enclose):
			enclosed, at = true, at+len(p.Enclose)
		case startsWith(rest, p.Escape) && (p.Escape != p.Enclose || !enclosed || startsWith(rest[len(p.Escape):], p.Enclose)):
			if at += len(p.Escape); at < len(data) {
				current.null = p.Letters && data[at] == 'N' && len(p.text) == current.start
				p.take(p.unescaped(data[at]))
				at++
			}
		case enclosed && startsWith(rest, p.Enclose):
			enclosed, closed, at = false, true, at+len(p.Enclose)
		default:
			p.take(data[at])
			at++
		}
	}
}

var errAfterEnclosure = errors.New("an enclosed field is not followed by a delimiter")

func (p *parser) take(c byte) {
	if p.text = append(p.text, c); c == '\n' && !p.Letters {
		p.lineEnds++
	}
}

func (p *parser) unescaped(c byte) byte {
	if at := strings.IndexByte("nrt0", c); p.Letters && at >= 0 && c != p.Field[0] {
		return "\n\r\t\x00"[at]
	}
	return c
}

// readText passes on the rows of one file.
func (in *input) readText(name string, content io.Reader, s syntax) error {
	buffer, start, final, line := make([]byte, 0, 256<<10), 0, false, 1
	var p *parser
	for !final {
		if len(buffer)-start > text.MaxLineBytes {
			return diag.New(diag.BadData, "a record is longer than %d MB", text.MaxLineBytes>>20).At(diag.Position{File: name, Line: line})
		}
		buffer = append(buffer[:0], buffer[start:]...)
		buffer, start = slices.Grow(buffer, len(buffer)), 0
		n, err := fill(content, buffer[len(buffer):cap(buffer)])
		if buffer, final = buffer[:len(buffer)+n], errors.Is(err, io.EOF); err != nil && !final {
			return diag.Locate(err, diag.Position{File: name})
		}
		if p == nil {
			mark, err := textfile.ByteOrderMark(buffer)
			if err != nil || looksLikeUTF16(buffer) {
				return diag.New(diag.BadData, "the file is saved as UTF-16").At(diag.Position{File: name}).WithHint("Convert it with: iconv -f UTF-16 -t UTF-8")
			}
			p, start = newParser(s, vector.AsString(buffer)), mark
		}
		for start < len(buffer) {
			if rest := buffer[start:]; final && p.Line != "\n" && (string(rest) == "\n" || string(rest) == "\r\n") {
				// An editor has ended the file.
				break
			}
			size, err := p.parse(buffer[start:], final)
			if err != nil {
				return diag.New(diag.BadData, "%w", err).At(diag.Position{File: name, Line: line}).WithHint("Check --input-enclosed-by and --input-escaped-by.")
			}
			if size == 0 {
				break
			}
			if err := in.addFields(p, diag.Position{File: name, Line: line}); err != nil {
				return err
			}
			start, line = start+size, line+p.lineEnds
		}
	}
	return nil
}

// fill is io.ReadFull, without confusing a short input with a damaged one.
func fill(from io.Reader, into []byte) (n int, err error) {
	for n < len(into) && err == nil {
		var more int
		more, err = from.Read(into[n:])
		n += more
	}
	return n, err
}

// looksLikeUTF16 finds ASCII with a zero byte beside each character.
func looksLikeUTF16(start []byte) bool {
	return len(start) >= 8 && (start[0]|start[2]|start[4]|start[6] == 0 || start[1]|start[3]|start[5]|start[7] == 0)
}

// addFields follows a generated class's parse: missing fields are null, and extra ones are dropped.
func (in *input) addFields(p *parser, place diag.Position) error {
	if len(p.fields) == 1 && len(p.text) == 0 && len(in.Columns) > 1 {
		// A blank line has no field at all.
		p.fields = p.fields[:0]
	}
	if len(p.fields) != len(in.Columns) {
		in.noteMisfit(len(p.fields), place)
	}
	for i, v := range in.batch.Columns {
		if i >= len(p.fields) {
			v.SetNull(in.row)
			continue
		}
		class, f := in.Columns[i].Class, p.fields[i]
		value := p.text[f.start:f.end]
		if f.null || string(value) == p.null(class) || len(value) == 0 && class != jdbc.String && (!class.IsBinary() || p.NullOther == "") {
			v.SetNull(in.row)
			continue
		}
		if class == jdbc.String && !utf8.Valid(value) {
			return diag.New(diag.BadData, "%.60q is not UTF-8, for the column %s", value, in.Columns[i].Name).At(place).
				WithHint("Convert the file first: iconv -f LATIN1 -t UTF-8 FILE > NEW")
		}
		grown, ok := parseValue(v.Data(), class, value)
		if !ok {
			return diag.New(diag.BadData, "%.60q is no %s, for the column %s", value, class, in.Columns[i].Name).At(place).WithHint("%s", in.hintFor(p, i, value))
		}
		v.SetAppended(in.row, grown)
	}
	return in.endRow(len(p.text))
}

func parseValue(dst []byte, class jdbc.Class, value []byte) ([]byte, bool) {
	if !class.IsBinary() {
		return class.Parse(dst, value)
	}
	for pair := range bytes.FieldsSeq(value) {
		var err error
		if len(pair) == 1 {
			pair = []byte{'0', pair[0]}
		}
		if dst, err = hex.AppendDecode(dst, pair); err != nil {
			return dst, false
		}
	}
	return dst, true
}

func (in *input) hintFor(p *parser, column int, value []byte) string {
	switch text := vector.AsString(value); {
	case len(p.fields) == 1 && len(in.Columns) > 1:
		for _, likely := range [][2]string{{"\x01", `\001`}, {"\t", `\t`}, {",", ","}, {"|", "|"}, {";", ";"}} {
			if strings.Contains(text, likely[0]) {
				return "The line has one field. Add --input-fields-terminated-by '" + likely[1] + "'."
			}
		}
	case text == `\N`:
		return `Add --input-null-string '\\N' --input-null-non-string '\\N'.`
	case strings.EqualFold(text, in.Columns[column].Name):
		return "The file seems to start with a header. Remove that line."
	case strings.TrimSpace(text) != text:
		return "Remove the blanks around it."
	case strings.HasPrefix(text, `"`):
		return `Add --input-optionally-enclosed-by '"'.`
	case in.Columns[column].Class.IsTemporal():
		return "Dates are read as yyyy-mm-dd, and times as hh:mm:ss. To let the database read it, add --map-column-java " + in.Columns[column].Name + "=String."
	case in.Columns[column].Class == jdbc.Boolean:
		return "To keep other numbers than 0 and 1, add --map-column-java " + in.Columns[column].Name + "=Long."
	}
	return "Check the delimiters, the order of the columns, and --input-null-non-string."
}
