package javafn

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/format/binstorage"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// A value on the wire is its vector.Kind in a byte, and then:
//
//	nothing, for Null
//	its cell, for a kind of fixed width; in a reply, the id of its zone follows a DateTime
//	a size and that many bytes, for Bytes, String and BigDecimal
//	a count and that many values, for List and Struct, or that many pairs of values, for Map
//
// Sizes and counts take four bytes, and all numbers are little-endian. Wire.java is the other end.

// bigIntegerTag marks a BigDecimal that Pig calls a biginteger.
const bigIntegerTag = vector.Tagged

// maxNesting bounds a result's depth.
const maxNesting = 500

var errUnreadable = errors.New("what Java sent is damaged, or nests too deeply")

// dialect says what a List layout holds. In Pig, one of bytearrays is a tuple.
type dialect bool

const pigValues, hiveValues dialect = true, false

func (d dialect) tagOf(t *vector.Type) vector.Kind {
	if d == pigValues {
		return binstorage.ShapeOf(t)
	}
	return t.Kind
}

func appendCount(dst []byte, tag vector.Kind, count int) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, byte(tag)), uint32(count))
}

func (d dialect) appendRow(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, byte(vector.Null))
	}
	tag := d.tagOf(v.Type)
	if tag == vector.Tagged {
		cell := vector.Cells[vector.Tag](v)[row]
		if tag = vector.Kind(cell.Kind); tag != vector.Null {
			v, row = v.TaggedValues(tag), int(cell.Row)
		}
	}
	switch kind := v.Type.Kind; {
	case tag == vector.Null:
		return append(dst, byte(vector.Null))
	case kind.IsText(), kind == vector.BigDecimal:
		if v.Type.Form == vector.Integral {
			tag = bigIntegerTag
		}
		text := v.Bytes(row)
		return append(appendCount(dst, tag, len(text)), text...)
	case kind == vector.Struct:
		dst = appendCount(dst, tag, len(v.Type.Fields))
		for i := range v.Type.Fields {
			dst = d.appendRow(dst, v.Child(i), row)
		}
		return dst
	case kind == vector.List, kind == vector.Map:
		span, members := v.Spans()[row], v.Child(0)
		dst = appendCount(dst, tag, int(span.Length))
		for at := int(span.Offset); at < int(span.End()); at++ {
			if kind == vector.Map {
				dst = d.appendRow(d.appendRow(dst, members.Child(0), at), members.Child(1), at)
			} else {
				dst = d.appendRow(dst, members, at)
			}
		}
		return dst
	default:
		width := kind.Width()
		return append(append(dst, byte(tag)), v.CellBytes()[row*width:][:width]...)
	}
}

// appendBoxed writes the values that describe a site.
func appendBoxed(dst []byte, value any) []byte {
	switch value := value.(type) {
	case []any:
		dst = appendCount(dst, vector.List, len(value))
		for _, item := range value {
			dst = appendBoxed(dst, item)
		}
	case []string:
		dst = appendCount(dst, vector.List, len(value))
		for _, item := range value {
			dst = appendBoxed(dst, item)
		}
	case map[string]string:
		dst = appendCount(dst, vector.Map, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			dst = appendBoxed(appendBoxed(dst, key), value[key])
		}
	default:
		dst = hiveValues.appendRow(dst, vector.FromValues(vector.Of(vector.KindOf(value)), value), 0)
	}
	return dst
}

// decoder reads values straight into vectors.
type decoder struct {
	dialect
	data []byte
}

// take gives nil once the data has run out.
func (d *decoder) take(size int) []byte {
	if size > len(d.data) {
		return nil
	}
	taken := d.data[:size:size]
	d.data = d.data[size:]
	return taken
}

// count reads how many bytes or values follow, each of which takes at least a byte.
func (d *decoder) count() (int, bool) {
	cell := d.take(4)
	if cell == nil {
		return 0, false
	}
	count := int(binary.LittleEndian.Uint32(cell))
	return count, count >= 0 && count <= len(d.data)
}

// fill sets every row of a vector that has been Reset. It reports false if the data is damaged or does not have the vector's type.
func (d decoder) fill(v *vector.Vector) bool {
	for row := range v.Len() {
		if !d.value(v, row, 0) {
			return false
		}
	}
	return len(d.data) == 0
}

func (d *decoder) value(v *vector.Vector, row, depth int) bool {
	if len(d.data) == 0 || depth > maxNesting {
		return false
	}
	switch tag := vector.Kind(d.take(1)[0]); {
	case tag == vector.Null:
		v.SetNull(row)
		return true
	case v.Type.Kind != vector.Tagged:
		return tag == d.tagOf(v.Type) && d.content(v, row, depth)
	case tag >= vector.Tagged || tag == vector.Decimal:
		return false
	default:
		values, at := v.ClaimTagged(row, tag)
		return d.content(values, at, depth)
	}
}

func (d *decoder) content(v *vector.Vector, row, depth int) bool {
	kind := v.Type.Kind
	if kind < vector.Bytes && kind != vector.BigDecimal {
		width := kind.Width()
		return copy(v.CellBytes()[row*width:], d.take(width)) == width && (kind != vector.DateTime || d.zone(&vector.Cells[vector.Zoned](v)[row]))
	}
	count, ok := d.count()
	switch {
	case !ok:
	case kind == vector.Struct:
		ok = count == len(v.Type.Fields)
		for i := 0; ok && i < count; i++ {
			ok = d.value(v.Child(i), row, depth+1)
		}
	case kind == vector.List, kind == vector.Map:
		members := v.Child(0)
		first := members.Grow(count)
		v.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(count)}
		for at := first; ok && at < first+count; at++ {
			if kind == vector.Map {
				ok = d.value(members.Child(0), at, depth+1) && d.value(members.Child(1), at, depth+1)
			} else {
				ok = d.value(members, at, depth+1)
			}
		}
	default:
		v.SetBytes(row, d.take(count))
	}
	return ok
}

// zone keeps a datetime's offset, and gives it its region if sengi knows that.
func (d *decoder) zone(t *vector.Zoned) bool {
	size, ok := d.count()
	if !ok {
		return false
	}
	if zone := javalike.LoadJodaZone(string(d.take(size))); zone != nil {
		t.Zone = pigfn.NumberZone(zone).At(t.Millis).Zone
	}
	return true
}

// boxed reads so many values of any types.
func boxed(data []byte, count int) ([]any, error) {
	tagged := vector.New(vector.Of(vector.Tagged), count)
	if !(decoder{data: data}).fill(tagged) {
		return nil, errUnreadable
	}
	values := make([]any, count)
	for row := range values {
		values[row] = tagged.Value(row)
	}
	return values, nil
}
