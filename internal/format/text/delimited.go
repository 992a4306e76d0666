package text

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/record"
	"github.com/sengi-project/sengi/internal/simd"
	"github.com/sengi-project/sengi/internal/vector"
)

// delimitedParser is the delimited syntax with all its options. Plain lines take block's shorter way.
type delimitedParser struct {
	table     record.Table
	options   *format.Text
	delimiter []byte
	finder    *simd.Finder
	positions []uint32
	// cuts is the most delimiters that count in a record.
	cuts int
	// escaped says that the run holds the escape byte, and raw holds a field that still has it.
	escaped bool
	raw     vector.Vector
}

func newDelimitedParser(options *format.Text, portable bool) *delimitedParser {
	p := &delimitedParser{options: options, delimiter: delimiterOf(options), cuts: math.MaxInt}
	p.finder = simd.NewFinder(p.delimiter[:1], portable)
	if options.Width > 0 && (options.LastTakesRest || options.LongDelimiter != "") {
		p.cuts = options.Width - 1
	}
	return p
}

func delimiterOf(options *format.Text) []byte {
	if options.LongDelimiter != "" {
		return []byte(options.LongDelimiter)
	}
	return []byte{options.Delimiter}
}

func (p *delimitedParser) Parse(run *record.Run) (vector.Selection, error) {
	data, from := run.Extent()
	positions, _ := p.finder.AppendPositions(p.positions[:0], data, from)
	// The last position stops every record's loop.
	positions = append(positions, math.MaxUint32)
	p.positions = positions
	p.table.Reset(run)

	var escape byte
	if p.escaped = p.options.Escape != nil; p.escaped {
		escape = p.options.Escape.Byte
		p.escaped = bytes.IndexByte(data[from:], escape) >= 0
	}
	// LazyStruct.parseMultiDelimit knows no escapes.
	long := p.options.LongDelimiter != ""
	escapable, next := p.escaped && !long, 0
	for _, span := range run.Spans {
		cells, start, end := p.table.Cells, span.Offset, span.End()
		for cuts := p.cuts; positions[next] < end; next++ {
			at := positions[next]
			if at < start || cuts == 0 || long && !bytes.HasPrefix(data[at:end], p.delimiter) ||
				escapable && at > start && data[at-1] == escape && endsInEscape(data[start:at], escape) {
				continue
			}
			cells = append(cells, vector.Span{Offset: start, Length: at - start})
			start, cuts = at+uint32(len(p.delimiter)), cuts-1
		}
		if rest := data[start:end]; long && bytes.Contains(rest, p.delimiter) {
			end = start + uint32(copy(rest, bytes.ReplaceAll(rest, p.delimiter, []byte{1})))
		}
		cells = append(cells, vector.Span{Offset: start, Length: end - start})
		p.table.Cells = cells
		p.table.EndRow()
	}
	p.table.ReportShortRows(p.options.Width)
	return nil, nil
}

// endsInEscape reports whether the byte after text is escaped.
func endsInEscape(text []byte, escape byte) (odd bool) {
	for i := len(text) - 1; i >= 0 && text[i] == escape; i-- {
		odd = !odd
	}
	return odd
}

func (p *delimitedParser) Field(index int, t *vector.Type, rows vector.Selection, out *vector.Vector) {
	p.table.Field(index, t, rows, out)
	if index == format.AllFields {
		out = out.Child(0)
	}
	flagNulls(out, p.options.Null)
	if p.escaped && out.Type.Kind == vector.String {
		p.unescape(out)
	}
}

// unescape copies a field only if one of its values has an escape.
func (p *delimitedParser) unescape(field *vector.Vector) {
	escape, clean := p.options.Escape.Byte, true
	for row := 0; row < field.Len() && clean; row++ {
		clean = field.IsNull(row) || bytes.IndexByte(field.Bytes(row), escape) < 0
	}
	if clean {
		return
	}
	p.raw.Reset(field.Type, field.Len())
	for row := range field.Len() {
		p.raw.SetAppended(row, AppendUnescaped(p.raw.Data(), field.Bytes(row), escape))
	}
	// The field's own buffer is used, since several fields are in use at once.
	p.raw.AddNulls(field)
	field.Reset(field.Type, 0)
	field.Append(&p.raw)
}

// AppendUnescaped appends text without its escapes, as LazyUtils.copyAndEscapeStringDataToText does.
func AppendUnescaped(dst, text []byte, escape byte) []byte {
	for {
		at := bytes.IndexByte(text, escape)
		if at < 0 || at == len(text)-1 {
			return append(dst, text...)
		}
		meant := text[at+1]
		switch meant {
		case 'r':
			meant = '\r'
		case 'n':
			meant = '\n'
		}
		dst, text = append(append(dst, text[:at]...), meant), text[at+2:]
	}
}

// Escaper adds escapes as LazyUtils.writeEscaped does. It is immutable.
type Escaper struct {
	escape byte
	needed [256]bool
	// below is above all that is needed, but for the escape.
	below int
}

// NewEscaper follows a table's options.
func NewEscaper(options format.Escape) *Escaper {
	e := &Escaper{escape: options.Byte}
	e.needed['\r'], e.needed['\n'] = options.LineEnds, options.LineEnds
	for _, b := range append([]byte{options.Byte}, options.Separators...) {
		e.needed[b] = true
	}
	for b, needed := range e.needed {
		if needed && byte(b) != e.escape {
			e.below = b + 1
		}
	}
	return e
}

// changesAny is false only if no value of a column needs an escape. It reads a word at a time.
func (e *Escaper) changesAny(v *vector.Vector) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if e.below > ' ' {
		return true
	}
	padded, escapes, belows := v.PaddedData(), ones*uint64(e.escape), ones*uint64(e.below)
	var found uint64
	for _, span := range v.Spans() {
		for at := span.Offset; at < span.End(); at += 8 {
			word := binary.LittleEndian.Uint64(padded[at:])
			// A high bit is set in the first byte that is either, and in none before it.
			found |= (((word^escapes)-ones)&^(word^escapes) | (word-belows)&^word) & (highs >> (64 - 8*min(span.End()-at, 8)))
		}
	}
	return found != 0
}

// Append appends text with escapes.
func (e *Escaper) Append(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if !e.needed[b] {
			continue
		}
		switch b {
		case '\r':
			b = 'r'
		case '\n':
			b = 'n'
		}
		dst, start = append(append(dst, text[start:i]...), e.escape, b), i+1
	}
	return append(dst, text[start:]...)
}
