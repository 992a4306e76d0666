package hivefn

import (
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

// newMakeMap follows LinkedHashMap: a key keeps its first place and its last value.
func newMakeMap(function.Call) (function.Kernel, error) {
	var keys vector.DistinctKeys
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		copy(out.Spans(), args[0].Spans())
		_, last := keys.Choose(args[0].Child(0).Child(0), out.Spans(), true)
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
