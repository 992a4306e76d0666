package hiveserver

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
)

// form is how a column's values travel.
type form struct {
	// field is its number in TColumn.
	field int16
	wire  thrift.TType
	// width is 0 for a value that starts with its length.
	width int
	// fraction adds the ".0" of java.sql.Timestamp.
	fraction bool
}

const stringField = 7

// formOf follows ColumnBuffer.
func formOf(kind types.Kind, javaTimestamps bool) form {
	switch kind {
	case types.Boolean:
		return form{field: 1, wire: thrift.BOOL, width: 1}
	case types.TinyInt:
		return form{field: 2, wire: thrift.BYTE, width: 1}
	case types.SmallInt:
		return form{field: 3, wire: thrift.I16, width: 2}
	case types.Int:
		return form{field: 4, wire: thrift.I32, width: 4}
	case types.BigInt:
		return form{field: 5, wire: thrift.I64, width: 8}
	case types.Float, types.Double:
		return form{field: 6, wire: thrift.DOUBLE, width: 8}
	case types.Binary:
		return form{field: 8, wire: thrift.STRING}
	default:
		return form{field: stringField, wire: thrift.STRING, fraction: kind == types.Timestamp && javaTimestamps}
	}
}

// column holds values as the binary protocol has them, and a byte for each that is 1 if it is null.
type column struct {
	form
	values, nulls []byte
}

// add takes a value as a hivesession.Receiver gets it. A float becomes the double of its digits, as in Hive.
func (c *column) add(text []byte) (err error) {
	if c.nulls = append(c.nulls, 0); text == nil {
		c.nulls[len(c.nulls)-1] = 1
	}
	var bits uint64
	switch {
	case c.width == 0:
		suffix := ""
		if c.fraction && text != nil && bytes.IndexByte(text, '.') < 0 {
			suffix = ".0"
		}
		c.values = append(append(binary.BigEndian.AppendUint32(c.values, uint32(len(text)+len(suffix))), text...), suffix...)
		return nil
	case text == nil:
	case c.wire == thrift.BOOL:
		if bytes.EqualFold(text, []byte("true")) {
			bits = 1
		}
	case c.wire == thrift.DOUBLE:
		var number float64
		number, err = strconv.ParseFloat(string(text), 64)
		bits = math.Float64bits(number)
	default:
		var number int64
		number, err = strconv.ParseInt(string(text), 10, 64)
		bits = uint64(number)
	}
	if err != nil {
		return diag.New(diag.Bug, "a number of a result cannot be read: %w", err)
	}
	c.values = binary.BigEndian.AppendUint64(c.values, bits<<(64-8*c.width))[:len(c.values)+c.width]
	return nil
}

// cut removes the first rows, and returns them.
func (c *column) cut(rows int) (values, nulls []byte) {
	size := rows * c.width
	if rows == len(c.nulls) {
		size = len(c.values)
	} else if c.width == 0 {
		for range rows {
			size += 4 + int(binary.BigEndian.Uint32(c.values[size:]))
		}
	}
	values, nulls, c.values, c.nulls = c.values[:size], c.nulls[:rows], c.values[size:], c.nulls[rows:]
	return values, nulls
}

// block is some rows of a result.
type block []column

func (b block) rows() int {
	if len(b) == 0 {
		return 0
	}
	return len(b[0].nulls)
}

func (b block) size() (size int) {
	for i := range b {
		size += len(b[i].values) + len(b[i].nulls)
	}
	return size
}

// empty returns a block with the same columns and no rows.
func (b block) empty() block {
	same := make(block, len(b))
	for i := range b {
		same[i].form = b[i].form
	}
	return same
}

// pageOverhead is what appendPage adds for each column.
const pageOverhead = 16

// appendPage writes, for each column, the lengths of its two parts and then those.
func (b block) appendPage(page []byte) []byte {
	for _, c := range b {
		page = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(page, uint64(len(c.values))), uint64(len(c.nulls)))
		page = append(append(page, c.values...), c.nulls...)
	}
	return page
}

// view points the block at a page.
func (b block) view(page []byte) {
	for i := range b {
		values, nulls := binary.BigEndian.Uint64(page), binary.BigEndian.Uint64(page[8:])
		page = page[pageOverhead:]
		b[i].values, b[i].nulls, page = page[:values], page[values:][:nulls], page[values+nulls:]
	}
}

// take moves rows from another block. The first time, it makes room for so many times as much.
func (b block) take(from block, rows, times int) {
	for i := range b {
		values, nulls := from[i].cut(rows)
		if b[i].nulls == nil {
			b[i].values, b[i].nulls = make([]byte, 0, times*len(values)), make([]byte, 0, times*rows)
		}
		b[i].values, b[i].nulls = append(b[i].values, values...), append(b[i].nulls, nulls...)
	}
}

func appendField(to []byte, kind thrift.TType, id int16) []byte {
	return binary.BigEndian.AppendUint16(append(to, byte(kind)), uint16(id))
}

func appendList(to []byte, id int16, kind thrift.TType, size int) []byte {
	return binary.BigEndian.AppendUint32(append(appendField(to, thrift.LIST, id), byte(kind)), uint32(size))
}

// rowSet encodes a TRowSet whose first row is at an offset in its result. It uses the block up.
func (b block) rowSet(offset int64, version int32) thriftrpc.Raw {
	next := binary.BigEndian.AppendUint64(appendField(nil, thrift.I64, 1), uint64(offset))
	if version < wire.FirstColumnar {
		return thriftrpc.Raw{append(b.appendRows(next), thrift.STOP)}
	}
	var pieces thriftrpc.Raw
	next = appendList(appendList(next, 2, thrift.STRUCT, 0), 3, thrift.STRUCT, len(b))
	for _, c := range b {
		pieces = append(pieces, appendList(appendField(next, thrift.STRUCT, c.field), 1, c.wire, len(c.nulls)), c.values)
		bits := make([]byte, max(1, (len(c.nulls)+7)/8))
		for row, null := range c.nulls {
			bits[row/8] |= null << (row % 8)
		}
		next = slices.Concat(binary.BigEndian.AppendUint32(appendField(nil, thrift.STRING, 2), uint32(len(bits))), bits, []byte{thrift.STOP, thrift.STOP})
	}
	return append(pieces, append(next, thrift.STOP))
}

// appendRows writes the list of TRow that older clients read. They take binary as a string.
func (b block) appendRows(to []byte) []byte {
	for to = appendList(to, 2, thrift.STRUCT, b.rows()); b.rows() > 0; to = append(to, thrift.STOP) {
		to = appendList(to, 1, thrift.STRUCT, len(b))
		for i := range b {
			to = appendField(to, thrift.STRUCT, min(b[i].field, stringField))
			if value, null := b[i].cut(1); null[0] == 0 {
				to = append(appendField(to, b[i].wire, 1), value...)
			}
			to = append(to, thrift.STOP, thrift.STOP)
		}
	}
	return to
}
