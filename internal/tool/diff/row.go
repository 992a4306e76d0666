package diff

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// A row is its fields end to end. A null is the byte 0. Any other field is the byte 1, its text, and the byte 0, where the text has
// 1 1 for a 0 and 1 2 for a 1. So rows are equal only if their fields are, and they sort as their fields do.

// appendField takes nil for a null.
func appendField(row, text []byte) []byte {
	if text == nil {
		return append(row, 0)
	}
	row = append(row, 1)
	for _, c := range text {
		if c <= 1 {
			row, c = append(row, 1), c+1
		}
		row = append(row, c)
	}
	return append(row, 0)
}

// fieldsOf undoes appendField. The result shares no memory with the row.
func fieldsOf(row []byte) (fields [][]byte) {
	texts := make([]byte, 0, len(row))
	for at := 0; at < len(row); at++ {
		if row[at] == 0 {
			fields = append(fields, nil)
			continue
		}
		start := len(texts)
		for at++; row[at] != 0; at++ {
			c := row[at]
			if c == 1 {
				at++
				c = row[at] - 1
			}
			texts = append(texts, c)
		}
		fields = append(fields, texts[start:len(texts):len(texts)])
	}
	return fields
}

// The plans' own functions.
const (
	// rowName takes the number of a group, and the values of its scan.
	rowName = "diff.row"
	// hashName takes a row and its side, and gives a struct of twice the row's bucket plus the side, and the rest of its hash.
	hashName    = "diff.hash"
	suspectName = "diff.suspect"
	// rankName gives bytes whose order brings together the rows that a pairing must see together.
	rankName = "diff.rank"
	// frameName packs values, each after its length, for frames.
	frameName = "diff.frame"
)

// buckets are few enough for their sums to stay in cache.
const buckets = 1 << 12

func (c *comparison) functions() function.Set {
	declare := func(name string, maker func(function.Call) (function.Kernel, error)) function.Scalar {
		return function.Scalar{Declaration: function.Declaration{Name: name}, SeesNulls: true, New: maker}
	}
	return function.Set{Scalars: []function.Scalar{
		declare(rowName, c.newRowKernel),
		declare(hashName, function.Always(c.hash)),
		declare(suspectName, function.Always(function.Map1(func(row []byte) (bool, bool) {
			return c.suspect[xxh3.Hash128Seed(row, c.seed).Hi%buckets], true
		}))),
		declare(rankName, function.Always(function.Format(func(dst, row []byte) []byte {
			fields := fieldsOf(row)
			return c.Tolerance.appendRough(c.appendKey(dst, fields), fields)
		}))),
		declare(frameName, function.Always(frame)),
	}}
}

func (c *comparison) hash(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	places, lows, highs := vector.Cells[uint64](out.Child(0)), vector.Cells[uint64](out.Child(1)), vector.Cells[uint64](out.Child(2))
	for row, side := range vector.Cells[uint64](args[1]) {
		hash := xxh3.Hash128Seed(args[0].Bytes(row), c.seed)
		places[row], lows[row], highs[row] = hash.Hi%buckets*2+side, hash.Lo, hash.Hi/buckets
	}
	return nil
}

// appendKey counts a column that a row lacks as null.
func (c *comparison) appendKey(dst []byte, fields [][]byte) []byte {
	for _, place := range c.key {
		dst = appendField(dst, fieldAt(fields, place))
	}
	return dst
}

func fieldAt(fields [][]byte, place int) []byte {
	if place < len(fields) {
		return fields[place]
	}
	return nil
}

func (c *comparison) newRowKernel(call function.Call) (function.Kernel, error) {
	g := c.groups[call.Literals[0].(int64)]
	side, scratch := c.sides[g.side], make([]byte, 0, 64)
	delimiter, printer := []byte(side.Delimiter), printer{pads: slices.ContainsFunc(c.groups, (*group).isText)}
	add := func(dst, text []byte) []byte {
		if c.Unordered {
			text = sortMembers(text)
		}
		return appendField(dst, text)
	}
	addText := func(dst, text []byte) []byte {
		if string(text) == side.Null {
			return appendField(dst, nil)
		} else if text == nil {
			text = []byte{}
		}
		return add(dst, text)
	}
	addRecord := func(dst []byte, records *vector.Vector, row int) []byte {
		if records.Type.Kind == vector.List {
			for span, i := records.Spans()[row], uint32(0); i < span.Length; i++ {
				dst = addText(dst, records.Child(0).Bytes(int(span.Offset+i)))
			}
			return dst
		}
		for rest, more := records.Bytes(row), true; more; {
			var text []byte
			text, rest, more = bytes.Cut(rest, delimiter)
			dst = addText(dst, text)
		}
		return dst
	}
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		columns := args[len(args)-len(g.columns):]
		out.AppendEach(nil, func(dst []byte, row int) []byte {
			if g.isText() {
				dst = addRecord(dst, args[1], row)
			}
			for _, place := range g.order {
				if column := columns[place]; column.IsNull(row) {
					dst = appendField(dst, nil)
				} else {
					scratch = printer.appendCell(scratch[:0], column, row)
					dst = add(dst, scratch)
				}
			}
			return dst
		})
		return nil
	}, nil
}

func frame(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	out.AppendEach(nil, func(dst []byte, row int) []byte {
		for _, arg := range args {
			var value []byte
			if arg.Type.Kind == vector.Int64 {
				value = arg.CellBytes()[8*row:][:8]
			} else {
				value = arg.Bytes(row)
			}
			dst = append(binary.AppendUvarint(dst, uint64(len(value))), value...)
		}
		return dst
	})
	return nil
}

func integer(value []byte) int64 { return int64(binary.LittleEndian.Uint64(value)) }

// frames reads lines that frame has made of count values, however they are cut into writes.
type frames struct {
	count  int
	visit  func([][]byte)
	unread []byte
	values [][]byte
}

func (f *frames) Write(data []byte) (int, error) {
	f.unread = append(f.unread, data...)
	for start := 0; ; f.visit(f.values) {
		rest := f.unread[start:]
		for f.values = f.values[:0]; len(f.values) < f.count; {
			// At least the line's end follows each value.
			length, size := binary.Uvarint(rest)
			if size <= 0 || size+int(length) >= len(rest) {
				f.unread = append(f.unread[:0], f.unread[start:]...)
				return len(data), nil
			}
			f.values, rest = append(f.values, rest[size:][:length]), rest[size+int(length):]
		}
		start = len(f.unread) - len(rest) + 1
	}
}
