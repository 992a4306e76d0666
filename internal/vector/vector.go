package vector

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
)

// Padding is the spare capacity that PaddedData promises past the last span,
// so that loops may load whole words and vector registers.
const Padding = 64

// Vector is one column of a batch: a fixed-width cell for each row, null flags,
// and the bytes or child vectors that cells point into. None of its buffers
// holds a pointer, so the collector never scans them.
//
// A vector is writable after Reset, which reuses its own memory. Take, Slice
// and View make it a read-only view that borrows from another vector, and is
// valid until that one is next written. Whoever keeps rows copies them with
// Append or AppendRows. The zero value is ready for any of the first four.
//
// The cell of a null row may hold any value, but its span stays in range.
type Vector struct {
	Type *Type
	// Const promises that every row equals row 0. All rows are still present,
	// so a kernel may ignore it.
	Const bool
	// ASCII promises that no byte of any row is above 127.
	ASCII bool

	rows     int
	cells    []byte
	nulls    []bool // empty when no row is null
	data     []byte
	children []*Vector

	borrowsData bool
	// dictionary is what Dictionary returns.
	dictionary uint64
	// own is the memory that Reset returns to.
	own struct {
		cells    []uint64
		nulls    []bool
		data     []byte
		children []*Vector
	}
}

// New returns a writable vector of zeroed rows.
func New(t *Type, rows int) *Vector {
	v := new(Vector)
	v.Reset(t, rows)
	return v
}

// Reset makes v a writable vector of rows that are zero or empty, and not null.
// A struct's children get as many rows; other children are empty.
func (v *Vector) Reset(t *Type, rows int) {
	v.borrowData(nil)
	v.Type, v.Const, v.ASCII, v.rows = t, false, false, 0
	v.cells, v.nulls, v.data, v.borrowsData = rawBytes(v.own.cells)[:0], nil, v.own.data[:0], false
	v.children = v.children[:0]
	switch {
	case t.Kind == Struct:
		for i, field := range t.Fields {
			v.children = append(v.children, v.ownChild(i, field.Type))
		}
	case t.Kind.hasElements():
		v.children = append(v.children, v.ownChild(0, t.Element))
	case t.Kind == Tagged:
		v.children = append(v.children, make([]*Vector, Tagged)...)
	}
	v.Grow(rows)
}

// spareChild returns the vector that v keeps for child i, in whatever state.
func (v *Vector) spareChild(i int) *Vector {
	for len(v.own.children) <= i {
		v.own.children = append(v.own.children, new(Vector))
	}
	return v.own.children[i]
}

func (v *Vector) ownChild(i int, t *Type) *Vector {
	child := v.spareChild(i)
	child.Reset(t, 0)
	return child
}

func (v *Vector) borrowData(data []byte) {
	if !v.borrowsData {
		v.own.data = v.data
	}
	v.data, v.borrowsData, v.dictionary = data, true, 0
}

// Grow adds zeroed rows to a writable vector and returns the first one's index.
// It invalidates slices from Cells and Nulls.
func (v *Vector) Grow(rows int) int {
	// Parsers of nested values add one span, tag or number at a time.
	if last := v.rows; rows == 1 && v.Type.Kind.Width() == 8 && 8*last+8 <= cap(v.cells) && len(v.nulls) == 0 && last < math.MaxInt32 {
		v.rows, v.cells = last+1, v.cells[:8*last+8]
		*(*[8]byte)(v.cells[8*last:]) = [8]byte{}
		return last
	}
	first := v.extend(rows)
	clear(v.cells[first*v.Type.Kind.Width():])
	switch v.Type.Kind {
	case Struct:
		for _, child := range v.children {
			child.Grow(rows)
		}
	case Null:
		fill(v.WritableNulls()[first:], true)
	default:
	}
	return first
}

// Truncate drops the rows of a writable vector from the given one on.
func (v *Vector) Truncate(rows int) {
	v.rows, v.cells, v.nulls = rows, v.cells[:rows*v.Type.Kind.Width()], v.nulls[:min(rows, len(v.nulls))]
	if v.Type.Kind == Struct {
		for _, field := range v.children {
			field.Truncate(rows)
		}
	}
}

// extend adds rows whose cells the caller sets. It leaves children alone.
func (v *Vector) extend(rows int) int {
	first := v.rows
	v.rows += rows
	checkSize(v.rows)
	size := v.rows * v.Type.Kind.Width()
	if size > cap(v.cells) {
		words := (max(size, 2*len(v.cells)) + 7) / 8
		v.own.cells = memory.Make[uint64](words, words)
		copy(rawBytes(v.own.cells), v.cells)
		v.cells = rawBytes(v.own.cells)
	}
	v.cells = v.cells[:size]
	if len(v.nulls) > 0 {
		v.nulls = append(v.nulls, make([]bool, rows)...)
		v.own.nulls = v.nulls
	}
	return first
}

// checkSize guards the 32-bit offsets in spans. It panics with a *diag.Error,
// which the engine reports as it is, so that no copy loop returns an error.
func checkSize(size int) {
	if size > math.MaxInt32 {
		panic(diag.New(diag.Unsupported, "a column that must be held whole is larger than 2 GiB").
			WithHint("Filter the rows, or drop wide fields, before joining or collecting them."))
	}
}

// Len is the number of rows.
func (v *Vector) Len() int { return v.rows }

// Nulls flags the null rows. It is empty when no row is null.
func (v *Vector) Nulls() []bool { return v.nulls }

// IsNull reports whether a row is null.
func (v *Vector) IsNull(row int) bool { return len(v.nulls) > 0 && v.nulls[row] }

// WritableNulls returns a flag for every row of a writable vector.
func (v *Vector) WritableNulls() []bool {
	if len(v.nulls) == 0 {
		v.own.nulls = append(v.own.nulls[:0], make([]bool, v.rows)...)
		v.nulls = v.own.nulls
	}
	return v.nulls
}

// SetNull makes a row null.
func (v *Vector) SetNull(row int) { v.WritableNulls()[row], v.Const = true, false }

// AddNulls makes null every row that is null in other, which has as many rows.
func (v *Vector) AddNulls(other *Vector) {
	if len(other.nulls) == 0 {
		return
	}
	if v.Const = false; len(v.nulls) == 0 {
		v.own.nulls = append(v.own.nulls[:0], other.nulls...)
		v.nulls = v.own.nulls
		return
	}
	mine := rawBytes(v.nulls)
	for i, null := range rawBytes(other.nulls) {
		mine[i] |= null
	}
}

// Spans returns the cells of a Bytes, String, BigDecimal, List or Map vector.
func (v *Vector) Spans() []Span { return Cells[Span](v) }

// Data returns the bytes that spans point into.
func (v *Vector) Data() []byte { return v.data }

// PaddedData returns Data followed by Padding bytes of anything.
func (v *Vector) PaddedData() []byte {
	data := slices.Grow(v.data, Padding)
	return data[:len(data)+Padding]
}

// Bytes returns one row of a Bytes or String vector.
func (v *Vector) Bytes(row int) []byte {
	span := v.Spans()[row]
	return v.data[span.Offset:span.End():span.End()]
}

// SetBytes copies value into a row.
func (v *Vector) SetBytes(row int, value []byte) { v.SetAppended(row, append(v.data, value...)) }

// SetAppended takes the result of appending to Data, and makes what was
// appended the value of a row.
func (v *Vector) SetAppended(row int, grown []byte) {
	checkSize(len(grown))
	v.Spans()[row] = Span{uint32(len(v.data)), uint32(len(grown) - len(v.data))}
	v.data = slices.Grow(grown, Padding)
}

// AppendEach is SetAppended for every row that skipped, which may be empty, does not flag.
func (v *Vector) AppendEach(skipped []bool, value func(dst []byte, row int) []byte) {
	data, spans := v.data, v.Spans()
	for row := range spans {
		if start := len(data); row >= len(skipped) || !skipped[row] {
			data = value(data, row)
			checkSize(len(data))
			spans[row] = Span{uint32(start), uint32(len(data) - start)}
		}
	}
	v.data = slices.Grow(data, Padding)
}

// BorrowData makes v's spans, which the caller sets, point into data.
// Nothing may be appended to v until its next Reset.
func (v *Vector) BorrowData(data []byte, ascii bool) {
	v.borrowData(data)
	v.ASCII = ascii
}

// Child returns a list's or a map's elements (i is 0) or a struct's field.
func (v *Vector) Child(i int) *Vector { return v.children[i] }

// BorrowChild puts another vector in the place of child i.
func (v *Vector) BorrowChild(i int, child *Vector) { v.children[i] = child }

// TaggedValues returns the values of one kind in a Tagged vector, or nil if it has none.
func (v *Vector) TaggedValues(kind Kind) *Vector { return v.children[kind] }

// ClaimTagged tags a fresh row of a writable Tagged vector with a kind, and returns the new row of that kind's child for the caller to fill.
func (v *Vector) ClaimTagged(row int, kind Kind) (values *Vector, at int) {
	values = v.WritableTaggedValues(kind)
	at = values.Grow(1)
	Cells[Tag](v)[row] = Tag{Row: uint32(at), Kind: uint32(kind)}
	return values, at
}

// WritableTaggedValues is TaggedValues for a writable vector, and never nil.
func (v *Vector) WritableTaggedValues(kind Kind) *Vector {
	if v.children[kind] == nil {
		v.children[kind] = v.ownChild(int(kind), TaggedChild(kind))
	}
	return v.children[kind]
}

// Footprint is the memory that a writable vector holds, spare capacity included.
func (v *Vector) Footprint() int {
	size := cap(v.cells) + cap(v.nulls) + cap(v.data)
	for _, child := range v.children {
		if child != nil {
			size += child.Footprint()
		}
	}
	return size
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}
