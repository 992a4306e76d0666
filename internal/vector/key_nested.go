package vector

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
)

// encodeNested makes out the key bytes of a column that holds neither words
// nor text. The bytes of null rows are ignored.
func encodeNested(column *Vector, order KeyOrder, out *Vector) {
	switch column.Type.Kind {
	case Struct:
		if len(column.children) == 0 {
			out.Reset(Of(Bytes), column.rows)
			return
		}
		new(KeyEncoder).Encode(column.children, slices.Repeat([]KeyOrder{order}, len(column.children)), out)
	case List, Map:
		encodeElements(compact(column), order, out)
	case Tagged:
		encodeTagged(compact(column), order, out)
	default:
		out.Reset(Of(Bytes), column.rows)
		for row := range column.rows {
			out.SetAppended(row, appendScalarKey(out.data, column, row))
		}
	}
}

// compact copies a column, so that its children hold only its own rows' values.
func compact(column *Vector) *Vector {
	copied := New(column.Type, 0)
	copied.Append(column)
	return copied
}

func keysOf(column *Vector, order KeyOrder) *Vector {
	keys := new(Vector)
	new(KeyEncoder).Encode([]*Vector{column}, []KeyOrder{order}, keys)
	return keys
}

// encodeElements writes 01 before each element and 00 after the last. A map's
// entries are sorted first, since their order is not part of its value.
func encodeElements(column *Vector, order KeyOrder, out *Vector) {
	elements := keysOf(column.children[0], order)
	out.Reset(Of(Bytes), column.rows)
	var rows Selection
	for row, span := range column.Spans() {
		key := out.data
		if order.LengthFirst {
			key = binary.BigEndian.AppendUint32(key, span.Length)
		}
		if rows = rows[:0].AppendRange(span); column.Type.Kind == Map {
			slices.SortFunc(rows, func(a, b int32) int { return bytes.Compare(elements.Bytes(int(a)), elements.Bytes(int(b))) })
		}
		for _, element := range rows {
			key = append(append(key, 1), elements.Bytes(int(element))...)
		}
		out.SetAppended(row, append(key, 0))
	}
}

func encodeTagged(column *Vector, order KeyOrder, out *Vector) {
	var keys [Tagged]*Vector
	var ranks [Tagged]byte
	for kind, values := range column.children {
		if values != nil {
			keys[kind], ranks[kind] = keysOf(values, order), byte(len(order.Ranks)+kind)
			if rank := slices.Index(order.Ranks, Kind(kind)); rank >= 0 {
				ranks[kind] = byte(rank)
			}
		}
	}
	out.Reset(Of(Bytes), column.rows)
	for row, tag := range Cells[Tag](column) {
		if keys[tag.Kind] != nil {
			out.SetAppended(row, append(append(out.data, ranks[tag.Kind]), keys[tag.Kind].Bytes(int(tag.Row))...))
		}
	}
}

func appendScalarKey(key []byte, column *Vector, row int) []byte {
	switch column.Type.Kind {
	case Decimal:
		value := Cells[Int128](column)[row]
		return binary.BigEndian.AppendUint64(appendSigned(key, value.High), value.Low)
	case Timestamp:
		value := Cells[Instant](column)[row]
		return binary.BigEndian.AppendUint32(appendSigned(key, value.Seconds), uint32(value.Nanos))
	case DateTime:
		return appendSigned(key, Cells[Zoned](column)[row].Millis)
	case Interval:
		value := Cells[Period](column)[row]
		key = appendSigned(appendSigned(key, int64(value.Months)), value.Seconds)
		return binary.BigEndian.AppendUint32(key, uint32(value.Nanos))
	default:
		var digits [20]byte
		if unscaled, scale, ok := column.SmallNumber(row); ok {
			return appendBigNumberKey(key, cmp.Compare(unscaled, 0), strconv.AppendInt(digits[:0], unscaled, 10), scale)
		}
		number := unpackBigNumber(column.Bytes(row))
		return appendBigNumberKey(key, number.Unscaled.Sign(), number.Unscaled.Append(nil, 10), number.Scale)
	}
}

func appendSigned(key []byte, value int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(value)^1<<63)
}

// appendBigNumberKey writes the sign, the place of the first digit, and the
// digits without trailing zeros. A negative number's magnitude is inverted.
func appendBigNumberKey(key []byte, sign int, unscaled []byte, scale int32) []byte {
	if key = append(key, byte(sign+1)); sign == 0 {
		return key
	}
	magnitude, digits := len(key), bytes.TrimPrefix(unscaled, []byte("-"))
	key = appendSigned(key, int64(len(digits))-int64(scale))
	if key = append(append(key, bytes.TrimRight(digits, "0")...), 0); sign < 0 {
		invertBytes(key[magnitude:])
	}
	return key
}
