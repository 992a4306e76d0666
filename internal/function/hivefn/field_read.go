package hivefn

import (
	"bytes"
	"encoding/json"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Layout is how LazySimpleSerDe spells values.
type Layout struct {
	// Separators part a row's fields, and then the members of each level of nesting. A map takes two levels.
	Separators []byte
	Null       string
	Escape     *format.Escape `json:",omitempty"`
	// ShortBooleans also reads 1, t, 0 and f (hive.lazysimple.extended_boolean_literal).
	ShortBooleans bool `json:",omitempty"`
	// TimestampFormats are Joda patterns, or "millis", that are tried before the usual form (timestamp.formats).
	TimestampFormats []string `json:",omitempty"`
	// Proleptic reads dates and timestamps as Hive 3.1 does.
	Proleptic bool `json:",omitempty"`
	// Zone is that of timestamps with local time zone, if it is not UTC.
	Zone string `json:",omitempty"`
	// OmitsNulls writes nothing for a null member, and only the key of an entry whose value is null, as HBaseSerDe does.
	OmitsNulls bool `json:",omitempty"`
}

// String is the literal that ReadField and WriteField take.
func (l Layout) String() string {
	encoded, _ := json.Marshal(l) // Nothing in it can fail.
	return string(encoded)
}

// Check rejects a layout that cannot be followed.
func (l Layout) Check() error {
	_, err := l.timestampParser()
	return err
}

func layoutOf(call function.Call) (layout *Layout, err error) {
	err = json.Unmarshal([]byte(call.Literals[1].(string)), &layout)
	return layout, err
}

func newReadField(call function.Call) (function.Kernel, error) {
	layout, err := layoutOf(call)
	if err != nil {
		return nil, err
	}
	return fieldReader{layout, call.Portable}.reader(call.Result, 1)
}

// fieldReader makes kernels that parse a whole column at each level of nesting. Strings are never copied.
type fieldReader struct {
	*Layout
	portable bool
}

func (r fieldReader) reader(t *vector.Type, level int) (function.Kernel, error) {
	switch {
	case t.Form == vector.Union:
		return r.union(t, level)
	case t.Kind == vector.Struct:
		return r.record(t, level)
	case t.Kind == vector.List:
		return r.list(t, level)
	case t.Kind == vector.Map:
		return r.entries(t, level)
	default:
		return r.primitive(t)
	}
}

func (r fieldReader) primitive(t *vector.Type) (function.Kernel, error) {
	switch t.Form {
	case vector.Absolute:
		return parseZoned(r.Zone), nil
	case vector.YearMonth, vector.DayTime:
		return newParse(t, r.portable)
	default:
	}
	switch t.Kind {
	case vector.Null:
		return function.OnlyNulls, nil
	case vector.String:
		return r.text(t), nil
	case vector.Bytes:
		return function.Format(appendDecodedIfBase64), nil
	case vector.Bool:
		return function.Parse(notA("a boolean"), func(field []byte) (value, ok bool) {
			if r.ShortBooleans && len(field) == 1 {
				at := bytes.IndexByte([]byte("1tT0fF"), field[0])
				return at < 3, at >= 0
			}
			return parseBoolean(field)
		}), nil
	case vector.Date:
		if r.Proleptic {
			return function.ParseDate(notA("a date"), javalike.ParseHiveDate), nil
		}
		return function.ParseDate(notA("a date"), javalike.ParseSQLDate), nil
	case vector.Timestamp:
		parse, err := r.timestampParser()
		return function.Parse(notA("a timestamp"), parse), err
	default:
		return newParse(t, r.portable)
	}
}

func (r fieldReader) text(t *vector.Type) function.Kernel {
	kernel := same
	if t.Length > 0 {
		kernel = fit
	}
	if r.Escape == nil {
		return kernel
	}
	return chain(function.Format(func(dst, field []byte) []byte { return text.AppendUnescaped(dst, field, r.Escape.Byte) }), kernel)
}

// member is a reader that first looks for the text of a null, and makes its own result.
type member struct {
	kernel function.Kernel
	t      *vector.Type
	null   string
	// text is the input, which the caller fills.
	text, value vector.Vector
	args        [1]*vector.Vector
}

func (r fieldReader) members(fields []vector.Field, level int) ([]member, error) {
	members := make([]member, len(fields))
	for i, field := range fields {
		kernel, err := r.reader(field.Type, level)
		if err != nil {
			return nil, err
		}
		members[i].kernel, members[i].t, members[i].null = kernel, field.Type, r.Null
	}
	return members, nil
}

// start returns the spans, to be filled, of rows of text inside source.
func (m *member) start(source *vector.Vector, rows int) []vector.Span {
	m.text.Reset(vector.Of(vector.Bytes), rows)
	m.text.BorrowData(source.Data(), source.ASCII)
	return m.text.Spans()
}

func (m *member) read(ctx function.Context) (*vector.Vector, error) {
	data := m.text.Data()
	for row, span := range m.text.Spans() {
		if string(data[span.Offset:span.End()]) == m.null {
			m.text.SetNull(row)
		}
	}
	m.value.Reset(m.t, m.text.Len())
	m.value.AddNulls(&m.text)
	m.args[0] = &m.text
	return &m.value, m.kernel(ctx, m.args[:], &m.value)
}

// cut returns what stands before and after the first separator that is not escaped.
func (r fieldReader) cut(data []byte, span vector.Span, separator byte) (before, after vector.Span, found bool) {
	for at, end := span.Offset, span.End(); at < end; at++ {
		if data[at] == separator {
			return vector.Span{Offset: span.Offset, Length: at - span.Offset}, vector.Span{Offset: at + 1, Length: end - at - 1}, true
		}
		if r.Escape != nil && data[at] == r.Escape.Byte {
			at++
		}
	}
	return span, vector.Span{}, false
}

// pieces cuts each row at every separator, and sets lists to the rows' runs of pieces. An empty row has none.
func (r fieldReader) pieces(fields *vector.Vector, separator byte, lists, pieces []vector.Span) []vector.Span {
	for row, rest := range fields.Spans() {
		first := len(pieces)
		for more := rest.Length > 0 && !fields.IsNull(row); more; {
			var piece vector.Span
			piece, rest, more = r.cut(fields.Data(), rest, separator)
			pieces = append(pieces, piece)
		}
		lists[row] = vector.Span{Offset: uint32(first), Length: uint32(len(pieces) - first)}
	}
	return pieces
}

func (r fieldReader) list(t *vector.Type, level int) (function.Kernel, error) {
	members, err := r.members([]vector.Field{{Type: t.Element}}, level+1)
	var pieces []vector.Span
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		pieces = r.pieces(args[0], r.Separators[level], out.Spans(), pieces[:0])
		copy(members[0].start(args[0], len(pieces)), pieces)
		return readChildren(ctx, members, out, 0)
	}, err
}

// readChildren makes the members' values the children of out, from the first on.
func readChildren(ctx function.Context, members []member, out *vector.Vector, first int) error {
	for i := range members {
		value, err := members[i].read(ctx)
		if err != nil {
			return err
		}
		out.BorrowChild(first+i, value)
	}
	return nil
}

// entries follows LazyMap: an entry whose key is null, or came before, is dropped.
func (r fieldReader) entries(t *vector.Type, level int) (function.Kernel, error) {
	members, err := r.members(t.Element.Fields, level+2)
	var pieces []vector.Span
	var all vector.Vector
	var keys vector.DistinctKeys
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		pieces = r.pieces(args[0], r.Separators[level], out.Spans(), pieces[:0])
		keyTexts, valueTexts := members[0].start(args[0], len(pieces)), members[1].start(args[0], len(pieces))
		for i, piece := range pieces {
			var found bool
			if keyTexts[i], valueTexts[i], found = r.cut(args[0].Data(), piece, r.Separators[level+1]); !found {
				members[1].text.SetNull(i)
			}
		}
		all.Reset(t.Element, len(pieces))
		if err := readChildren(ctx, members, &all, 0); err != nil {
			return err
		}
		first, _ := keys.Choose(all.Child(0), out.Spans(), false)
		out.Child(0).Take(&all, first)
		return nil
	}, err
}

// record follows LazyStruct: missing fields are null, and further ones are dropped.
func (r fieldReader) record(t *vector.Type, level int) (function.Kernel, error) {
	members, err := r.members(t.Fields, level+1)
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		for i := range members {
			members[i].start(args[0], out.Len())
		}
		for row, rest := range args[0].Spans() {
			more := !out.IsNull(row)
			for i := range members {
				if field := &members[i].text; more {
					field.Spans()[row], rest, more = r.cut(args[0].Data(), rest, r.Separators[level])
				} else {
					field.SetNull(row)
				}
			}
		}
		return readChildren(ctx, members, out, 0)
	}, err
}

func (r fieldReader) union(t *vector.Type, level int) (function.Kernel, error) {
	members, err := r.members(t.Fields[1:], level+1)
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		for i := range members {
			members[i].start(args[0], out.Len())
		}
		data, tags := args[0].Data(), vector.Cells[int8](out.Child(0))
		for row, span := range args[0].Spans() {
			tagText, rest, found := r.cut(data, span, r.Separators[level])
			tag, isNumber := parseInteger[int8](data[tagText.Offset:tagText.End()])
			if found && isNumber && tag >= 0 && int(tag) < len(members) {
				tags[row] = tag
			} else if !out.IsNull(row) {
				out.SetNull(row)
				ctx.Dirty(notA("a union"), args[0], row)
			}
			for i := range members {
				if members[i].text.Spans()[row] = rest; out.IsNull(row) || i != int(tag) {
					members[i].text.SetNull(row)
				}
			}
		}
		return readChildren(ctx, members, out, 1)
	}, err
}

// appendDecodedIfBase64 follows LazyBinary, for which anything else stands for itself.
func appendDecodedIfBase64(dst, field []byte) []byte {
	if decoded, clean := javalike.AppendBase64Decoded(dst, field); clean && len(decoded) > len(dst) {
		return decoded
	}
	return append(dst, field...)
}
