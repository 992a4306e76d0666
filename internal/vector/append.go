package vector

import (
	"unsafe"

	"github.com/sengi-project/sengi/internal/memory"
)

// Append copies all of src to the end of a writable vector.
func (v *Vector) Append(src *Vector) {
	first := v.extend(src.rows)
	copy(v.cells[first*v.Type.Kind.Width():], src.cells)
	if len(src.nulls) > 0 {
		copy(v.WritableNulls()[first:], src.nulls)
	}
	if v.Type.Kind == Struct {
		for i, field := range v.children {
			field.Append(src.children[i])
		}
	}
	v.adopt(src, first)
}

// AppendRows copies the selected rows of src to the end of a writable vector.
func (v *Vector) AppendRows(src *Vector, rows Selection) {
	first := v.gather(src, rows)
	if v.Type.Kind == Struct {
		for i, field := range v.children {
			field.AppendRows(src.children[i], rows)
		}
	}
	v.adopt(src, first)
}

// adopt copies what the cells from first on point to in src, and repoints them.
func (v *Vector) adopt(src *Vector, first int) {
	v.Const, v.ASCII = false, src.ASCII && (v.ASCII || first == 0)
	switch kind := v.Type.Kind; {
	case kind.hasData() && adjacent(v.Spans()[first:]):
		v.adoptAdjacent(v.Spans()[first:], src.data)
	case kind.hasData():
		v.adoptData(v.Spans()[first:], src.PaddedData())
	case kind.hasElements():
		v.adoptElements(v.Spans()[first:], src.children[0])
	case kind == Tagged:
		v.adoptTagged(first, src)
	}
}

// CopyPadded is copy for slices that both have Padding bytes of spare capacity,
// which it may read and overwrite. A short value takes no call and no branch on its length.
func CopyPadded(dst, src []byte) {
	if len(src) > Padding {
		copy(dst[:len(src)], src)
		return
	}
	// Two moves of 32 bytes, the first and the last, overlap as they must.
	type half = [32]byte
	to, from, second := unsafe.Pointer(&dst[:Padding][0]), unsafe.Pointer(&src[:Padding][0]), max(len(src)-32, 0)
	*(*half)(to) = *(*half)(from)
	*(*half)(unsafe.Add(to, second)) = *(*half)(unsafe.Add(from, second))
}

// Prefetch loads both ends of each row of text in a loop so short that
// the cache misses overlap. It pays before rows from far apart are read in turn.
func (v *Vector) Prefetch() {
	if v.Type.Kind.hasData() {
		prefetch(v.Spans(), v.PaddedData())
	}
}

// prefetch returns the spans' total length. The second result keeps the loads alive.
//
//go:noinline
func prefetch(spans []Span, padded []byte) (size int, loaded byte) { //nolint:unparam // See above.
	for _, span := range spans {
		size, loaded = size+int(span.Length), loaded|padded[span.Offset]|padded[span.Offset+max(span.Length, 31)]
	}
	return size, loaded
}

// adjacent reports whether there are spans, and each starts where the one before ends.
func adjacent(spans []Span) bool {
	for i := 1; i < len(spans); i++ {
		if spans[i].Offset != spans[i-1].End() {
			return false
		}
	}
	return len(spans) > 0
}

// adoptAdjacent is adoptData in one copy.
func (v *Vector) adoptAdjacent(spans []Span, source []byte) {
	values := source[spans[0].Offset:spans[len(spans)-1].End()]
	shift := uint32(len(v.data)) - spans[0].Offset
	checkSize(len(v.data) + len(values))
	v.data = append(memory.Grow(v.data, len(values)+Padding), values...)
	for i := range spans {
		spans[i].Offset += shift
	}
}

func (v *Vector) adoptData(spans []Span, padded []byte) {
	size, _ := prefetch(spans, padded)
	end := len(v.data)
	checkSize(end + size)
	data := memory.Grow(v.data, size+Padding)[:end+size]
	for i, span := range spans {
		CopyPadded(data[end:], padded[span.Offset:span.End()])
		spans[i].Offset = uint32(end)
		end += int(span.Length)
	}
	v.data = data
}

func (v *Vector) adoptElements(spans []Span, source *Vector) {
	elements := v.children[0]
	// Elements are copied in pieces, so that the selection stays small and on the stack.
	var buffer [1024]int32
	pending, next := Selection(buffer[:0]), elements.rows
	for i, span := range spans {
		spans[i].Offset = uint32(next)
		next += int(span.Length)
		for row := span.Offset; row < span.End(); row++ {
			if len(pending) == len(buffer) {
				elements.AppendRows(source, pending)
				pending = pending[:0]
			}
			pending = append(pending, int32(row))
		}
	}
	elements.AppendRows(source, pending)
}

func (v *Vector) adoptTagged(first int, src *Vector) {
	tags := Cells[Tag](v)[first:]
	var counts [Tagged]uint32
	for i := range tags {
		if v.IsNull(first+i) || Kind(tags[i].Kind) == Null {
			tags[i] = Tag{}
		}
		counts[tags[i].Kind]++
	}
	// The rows of src's children are listed a kind after another. Next is each kind's place in that list, and
	// shift takes it to the row that the copy will have.
	var next, shift [Tagged]uint32
	var listed uint32
	for kind, count := range counts {
		if next[kind] = listed; count > 0 && Kind(kind) != Null {
			shift[kind] = uint32(v.WritableTaggedValues(Kind(kind)).rows) - listed
		}
		listed += count
	}
	var buffer [1024]int32
	rows := Selection(buffer[:]).Resize(len(tags))
	for i, tag := range tags {
		place := next[tag.Kind]
		if next[tag.Kind]++; Kind(tag.Kind) != Null {
			rows[place], tags[i].Row = int32(tag.Row), place+shift[tag.Kind]
		}
	}
	for kind, count := range counts {
		if count > 0 && Kind(kind) != Null {
			v.children[kind].AppendRows(src.children[kind], rows[next[kind]-count:next[kind]])
		}
	}
}
