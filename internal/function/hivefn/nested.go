package hivefn

import (
	"bytes"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

func nestedFunctions() []function.Scalar {
	return append(lazyBinaryFunctions(), []function.Scalar{
		internal(ReadField, newReadField), internal(WriteField, newWriteField), internal(PrintJSON, newPrintJSON),
		internal(MakeMap, newMakeMap), internal(AvroMapOrder, mapOrder(avroEntries)), internal(ORCMapOrder, mapOrder(orcEntries)),
		{Declaration: function.Declaration{Name: MakeUnion}, SeesNulls: true, Fallible: true, New: newMakeUnion},
	}...)
}

// distinctKeys finds the entries of maps that have the same key.
type distinctKeys struct {
	encoder     vector.KeyEncoder
	encoded     vector.Vector
	first, last vector.Selection
	// seen serves maps that are too large to search.
	seen map[string]int
}

// searchedEntries is the size up to which a map's keys are compared in pairs.
const searchedEntries = 32

// choose returns the first and the last entry that has each key of each map, and makes maps count those.
func (d *distinctKeys) choose(keys *vector.Vector, maps []vector.Span, keepNulls bool) (first, last vector.Selection) {
	d.encoder.Encode([]*vector.Vector{keys}, []vector.KeyOrder{vector.EqualityOrder}, &d.encoded)
	d.first, d.last = d.first[:0], d.last[:0]
	for row, span := range maps {
		start := len(d.first)
		if d.seen = nil; span.Length > searchedEntries {
			d.seen = make(map[string]int, span.Length)
		}
		for entry := int32(span.Offset); entry < int32(span.End()); entry++ {
			if keys.IsNull(int(entry)) && !keepNulls {
				continue
			}
			if at := d.place(d.encoded.Bytes(int(entry)), start); at < len(d.first) {
				d.last[at] = entry
			} else {
				d.first, d.last = append(d.first, entry), append(d.last, entry)
			}
		}
		maps[row] = vector.Span{Offset: uint32(start), Length: uint32(len(d.first) - start)}
	}
	return d.first, d.last
}

// place is where a key stands in first, from start on, or where it will stand if it is new.
func (d *distinctKeys) place(key []byte, start int) int {
	if d.seen == nil {
		for start < len(d.first) && !bytes.Equal(key, d.encoded.Bytes(int(d.first[start]))) {
			start++
		}
		return start
	}
	at, found := d.seen[string(key)]
	if !found {
		at = len(d.first)
		d.seen[vector.AsString(key)] = at
	}
	return at
}

// newMakeMap follows LinkedHashMap: a key keeps its first place and its last value.
func newMakeMap(function.Call) (function.Kernel, error) {
	var keys distinctKeys
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		copy(out.Spans(), args[0].Spans())
		_, last := keys.choose(args[0].Child(0).Child(0), out.Spans(), true)
		out.Child(0).Take(args[0].Child(0), last)
		return nil
	}, nil
}

func newMakeUnion(call function.Call) (function.Kernel, error) {
	alternatives := make([]vector.Vector, len(call.Args)-1)
	var chosen, scratch vector.Selection
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		tags := vector.Cells[int32](args[0])
		for row, tag := range tags {
			if args[0].IsNull(row) || tag < 0 || int(tag) >= len(alternatives) {
				return diag.Errorf("the tag of create_union must be from 0 to %d, but is %v", len(alternatives)-1, args[0].Value(row))
			}
			vector.Cells[int8](out.Child(0))[row] = int8(tag)
		}
		for i := range alternatives {
			chosen = chosen.Range(0, len(tags))
			for row, tag := range tags {
				if int(tag) != i {
					chosen[row] = vector.NoRow
				}
			}
			scratch = alternatives[i].TakeOrNull(args[i+1], chosen, scratch)
			out.BorrowChild(i+1, &alternatives[i])
		}
		return nil
	}, nil
}
