package hivefn

import (
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// entryOrder sorts the entries of one map, given by their rows in keys.
type entryOrder func(entries []javalike.Hashed, keys *vector.Vector)

// avroEntries passes a map through two HashMaps: Avro's own, which is made to size, and AvroDeserializer's.
func avroEntries(entries []javalike.Hashed, keys *vector.Vector) {
	for i := range entries {
		entries[i].Hash = javalike.HashString(keys.Bytes(int(entries[i].Index)))
	}
	javalike.HashMapOrder(entries, len(entries))
	javalike.HashMapOrder(entries, javalike.DefaultHashMapCapacity)
}

// orcEntries follows Hive 2's RecordReaderImpl.nextMap, whose keys are Writables. Keys of other types keep their order.
func orcEntries(entries []javalike.Hashed, keys *vector.Vector) {
	switch keys.Type.Kind {
	case vector.String:
		for i := range entries {
			entries[i].Hash = javalike.HashBytes(keys.Bytes(int(entries[i].Index)))
		}
	case vector.Int8:
		hashLowBits(entries, vector.Cells[int8](keys))
	case vector.Int16:
		hashLowBits(entries, vector.Cells[int16](keys))
	case vector.Int32:
		hashLowBits(entries, vector.Cells[int32](keys))
	case vector.Int64:
		hashLowBits(entries, vector.Cells[int64](keys))
	default:
		return
	}
	javalike.HashMapOrder(entries, len(entries))
}

func hashLowBits[T int8 | int16 | int32 | int64](entries []javalike.Hashed, keys []T) {
	for i := range entries {
		entries[i].Hash = int32(keys[entries[i].Index])
	}
}

// reorder makes a view of a column in which maps, at any depth, have the order that one of Hive's readers leaves.
type reorder struct {
	out      vector.Vector
	children []reorder
	entries  vector.Vector
	rows     vector.Selection
	keys     []javalike.Hashed
}

func mapOrder(order entryOrder) func(function.Call) (function.Kernel, error) {
	return func(function.Call) (function.Kernel, error) {
		r := new(reorder)
		return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
			out.View(out.Type, r.of(args[0], order))
			return nil
		}, nil
	}
}

func (r *reorder) of(v *vector.Vector, order entryOrder) *vector.Vector {
	count := len(v.Type.Fields)
	if v.Type.Element != nil {
		count = 1
	}
	r.children = slices.Grow(r.children[:0], count)[:count]
	if v.Type.Kind == vector.Map {
		r.sort(v, order)
		r.out.BorrowChild(0, r.children[0].of(&r.entries, order))
		return &r.out
	}
	r.out.View(v.Type, v)
	for i := range r.children {
		r.out.BorrowChild(i, r.children[i].of(v.Child(i), order))
	}
	return &r.out
}

func (r *reorder) sort(maps *vector.Vector, order entryOrder) {
	r.out.Reset(maps.Type, maps.Len())
	r.out.AddNulls(maps)
	r.rows = r.rows[:0]
	for row, span := range maps.Spans() {
		r.keys = r.keys[:0]
		for entry := span.Offset; entry < span.End(); entry++ {
			r.keys = append(r.keys, javalike.Hashed{Index: int32(entry)})
		}
		order(r.keys, maps.Child(0).Child(0))
		r.out.Spans()[row] = vector.Span{Offset: uint32(len(r.rows)), Length: span.Length}
		for _, key := range r.keys {
			r.rows = append(r.rows, key.Index)
		}
	}
	r.entries.Take(maps.Child(0), r.rows)
}
