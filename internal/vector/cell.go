package vector

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
	"unsafe"
)

// Span is a run of bytes in a vector's Data, or of rows in its child.
type Span struct{ Offset, Length uint32 }

// End is the offset just past the span.
func (s Span) End() uint32 { return s.Offset + s.Length }

// Tag is the cell of a Tagged vector: the value is row Row of Child(Kind).
type Tag struct{ Row, Kind uint32 }

// Int128 is a two's complement integer.
type Int128 struct {
	Low  uint64
	High int64
}

// Days counts days from 1970-01-01.
type Days int32

// Instant is a time without a zone, from 1970-01-01 00:00. Nanos is in [0, 1e9).
type Instant struct{ Seconds, Nanos int64 }

// Millis counts whole milliseconds.
func (t Instant) Millis() int64 { return t.Seconds*1000 + t.Nanos/1e6 }

// Zoned is a point in time with the zone that it is shown in. Only Millis
// takes part in order and equality.
type Zoned struct {
	Millis int64
	// Offset is in seconds east of UTC. Zone is 0 for a fixed offset; other
	// numbers name a region, and belong to the date functions.
	Offset, Zone int32
}

// Period is an interval of months, or of time. Nanos is in [0, 1e9).
type Period struct {
	Months, Nanos int32
	Seconds       int64
}

// BigNumber is Unscaled × 10^-Scale, of any size. Scale does not take part in
// order and equality: 1.0 equals 1.00.
type BigNumber struct {
	Unscaled *big.Int
	Scale    int32
}

// bigNumberHeader is the scale and the sign that precede the magnitude.
const bigNumberHeader = 5

func (n BigNumber) pack(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(n.Scale))
	return append(append(dst, byte(n.Unscaled.Sign())), n.Unscaled.Bytes()...)
}

func unpackBigNumber(packed []byte) BigNumber {
	number := BigNumber{Unscaled: new(big.Int)}
	if len(packed) < bigNumberHeader {
		return number
	}
	number.Scale = int32(binary.LittleEndian.Uint32(packed))
	number.Unscaled.SetBytes(packed[bigNumberHeader:])
	if int8(packed[4]) < 0 {
		number.Unscaled.Neg(number.Unscaled)
	}
	return number
}

// SmallNumber reads a row of BigDecimal without a big.Int. It fails for an unscaled value of more than 56 bits.
func (v *Vector) SmallNumber(row int) (unscaled int64, scale int32, ok bool) {
	packed := v.Bytes(row)
	if len(packed) < bigNumberHeader || len(packed) > bigNumberHeader+7 {
		return 0, 0, false
	}
	for _, b := range packed[bigNumberHeader:] {
		unscaled = unscaled<<8 | int64(b)
	}
	return unscaled * int64(int8(packed[4])), int32(binary.LittleEndian.Uint32(packed)), true
}

// SetSmallNumber fills a row of BigDecimal without a big.Int.
func (v *Vector) SetSmallNumber(row int, unscaled int64, scale int32) {
	packed := append(binary.LittleEndian.AppendUint32(v.data, uint32(scale)), byte(cmp.Compare(unscaled, 0)))
	magnitude := uint64(max(unscaled, -unscaled))
	for shift := (bits.Len64(magnitude)+7)&^7 - 8; shift >= 0; shift -= 8 {
		packed = append(packed, byte(magnitude>>shift))
	}
	v.SetAppended(row, packed)
}

// Cells returns v's cells, one for each row, as a writable view. T is the
// cell type that Kind lists, or any pointer-free type of that size.
// With no rows the buffer may be smaller than one cell, which the race detector's pointer check would refuse.
//
//go:nocheckptr
func Cells[T any](v *Vector) []T {
	var cell T
	if int(unsafe.Sizeof(cell)) != v.Type.Kind.Width() {
		panic("vector: cells read as the wrong type")
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.cells))), v.rows)
}

// CellBytes returns v's cells as a writable view of their little-endian bytes.
func (v *Vector) CellBytes() []byte { return v.cells }

// AsString views bytes as a string, which lives only as long as they are unchanged.
func AsString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// rawBytes views a pointer-free slice as its bytes.
func rawBytes[T any](values []T) []byte {
	var value T
	size := int(unsafe.Sizeof(value))
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), cap(values)*size)[:len(values)*size]
}
