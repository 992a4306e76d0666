package text

import (
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/record"
	"github.com/sengi-project/sengi/internal/vector"
)

// Encoder writes rows in any syntax. Each worker needs its own.
type Encoder struct {
	syntax record.Encoder
	// charset is nil for UTF-8.
	charset *encoding.Encoder
	ends    []int
	scratch []byte
}

// NewEncoder writes rows of the given number of columns in the syntax and the encoding of options.
func NewEncoder(options format.Text, columns int) (*Encoder, error) {
	syntax, err := newSyntaxEncoder(&options, columns)
	if err != nil {
		return nil, err
	}
	e := &Encoder{syntax: syntax}
	charset, err := findCharset(options.Encoding)
	if charset != nil {
		e.charset = charset.NewEncoder()
	}
	return e, err
}

// Append adds each row to dst as a line.
func (e *Encoder) Append(dst []byte, batch *vector.Batch) []byte {
	e.ends = slices.Grow(e.ends[:0], batch.Rows)[:batch.Rows]
	if e.charset == nil {
		return e.syntax.Append(dst, batch, e.ends)
	}
	e.scratch = e.syntax.Append(e.scratch[:0], batch, e.ends)
	start := 0
	for row, end := range e.ends {
		dst = append(e.appendEncoded(dst, e.scratch[start:end-1]), '\n')
		start, e.ends[row] = end, len(dst)
	}
	return dst
}

// appendEncoded writes '?' for a character that the character set lacks, as Java does.
func (e *Encoder) appendEncoded(dst, text []byte) []byte {
	for len(text) > 0 {
		dst = slices.Grow(dst, 4*len(text))
		e.charset.Reset()
		written, read, err := e.charset.Transform(dst[len(dst):cap(dst)], text, true)
		if dst, text = dst[:len(dst)+written], text[read:]; err != nil {
			_, size := utf8.DecodeRune(text)
			dst, text = append(dst, '?'), text[size:]
		}
	}
	return dst
}

// Records makes out a Bytes vector of the rows, without line ends.
func (e *Encoder) Records(batch *vector.Batch, out *vector.Vector) {
	out.Reset(vector.Of(vector.Bytes), batch.Rows)
	if batch.Rows == 0 {
		return
	}
	out.SetAppended(0, e.Append(out.Data(), batch))
	spans, start := out.Spans(), 0
	for row, end := range e.ends {
		spans[row], start = vector.Span{Offset: uint32(start), Length: uint32(end - 1 - start)}, end
	}
}

type delimitedEncoder struct {
	null      string
	delimiter string
	escaper   *Escaper
	joiner    *record.Joiner
	// escaped has a spare vector for each column.
	escaped []vector.Vector
}

func newDelimitedEncoder(options *format.Text, columns int) *delimitedEncoder {
	e := &delimitedEncoder{null: options.Null, delimiter: string(delimiterOf(options))}
	if options.Escape != nil {
		e.escaper, e.escaped = NewEscaper(*options.Escape), make([]vector.Vector, columns)
	}
	return e
}

func (e *delimitedEncoder) Append(dst []byte, batch *vector.Batch, ends []int) []byte {
	if len(batch.Columns) == 1 && e.escaper == nil && areLines(batch.Columns[0]) {
		return appendLines(dst, batch.Columns[0], ends)
	}
	if e.joiner == nil || e.joiner.Fields() != len(batch.Columns) {
		e.joiner = record.NewDelimitedJoiner(len(batch.Columns), e.delimiter, e.null, 0)
	}
	for i, v := range batch.Columns {
		nulls := v.Nulls()
		if e.escaper != nil && v.Type.Kind == vector.String && e.escaper.changesAny(v) {
			e.escaped[i].Reset(v.Type, batch.Rows)
			for row := range batch.Rows {
				e.escaped[i].SetAppended(row, e.escaper.Append(e.escaped[i].Data(), v.Bytes(row)))
			}
			v = &e.escaped[i]
		}
		e.joiner.Bind(i, v, nulls)
	}
	return e.joiner.Append(dst, ends)
}

// areLines reports whether there are values, none null, that lie in order with only an LF between them.
func areLines(v *vector.Vector) bool {
	spans, data := v.Spans(), v.Data()
	for i := 1; i < len(spans); i++ {
		if end := spans[i-1].End(); spans[i].Offset != end+1 || data[end] != '\n' {
			return false
		}
	}
	return len(spans) > 0 && !slices.Contains(v.Nulls(), true)
}

// appendLines copies such values in one move.
func appendLines(dst []byte, v *vector.Vector, ends []int) []byte {
	spans := v.Spans()
	shift := len(dst) + 1 - int(spans[0].Offset)
	for row, span := range spans {
		ends[row] = int(span.End()) + shift
	}
	return append(append(dst, v.Data()[spans[0].Offset:spans[len(spans)-1].End()]...), '\n')
}
