package pigfn

import (
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// Zip is a Body that lengthens each tuple of the first bag by those at its place in the others.
func Zip(args []any) (any, error) {
	tuples := args[0].(Bag)
	for _, other := range args[1:] {
		for i, more := range other.(Bag)[:min(len(other.(Bag)), len(tuples))] {
			tuples[i] = append(tuples[i].(Tuple), more.(Tuple)...)
		}
	}
	return tuples, nil
}

// Zipped is the Result of Zip, under a name.
func Zipped(name string) func(*Site) (Field, error) {
	return func(s *Site) (Field, error) {
		var columns []Field
		for _, bag := range s.Fields {
			if columns = append(columns, bag.Columns()...); len(bag.Columns()) == 0 {
				return BagOf(TupleOf()).Named(name), nil
			}
		}
		return BagOf(TupleOf(columns...)).Named(name), nil
	}
}

// NewZip is a Maker for Zip. Bags with schemas and equal sizes only lend their columns.
func NewZip(s *Site) (function.Kernel, error) {
	general := s.Boxed(Zip)
	var fields []vector.Field
	for _, bag := range s.Args {
		if bag.Kind != vector.List || bag.Element.Kind != vector.Struct {
			return general, nil
		}
		fields = append(fields, bag.Element.Fields...)
	}
	if !slices.EqualFunc(fields, s.Result.Element.Fields, func(a, b vector.Field) bool { return a.Type.Equal(b.Type) }) {
		return general, nil
	}
	var rows vector.Selection
	taken := make([]vector.Vector, len(s.Args))
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		for i, bags := range args {
			rows = rows[:0]
			for row, span := range bags.Spans() {
				if out.IsNull(row) {
					continue
				} else if span.Length != args[0].Spans()[row].Length {
					return general(ctx, args, out)
				}
				out.Spans()[row] = vector.Span{Offset: uint32(len(rows)), Length: span.Length}
				rows = rows.AppendRange(span)
			}
			if taken[i].Take(bags.Child(0), rows); slices.Contains(taken[i].Nulls(), true) {
				return general(ctx, args, out)
			}
		}
		tuples, field := out.Child(0), 0
		tuples.Grow(len(rows))
		for i := range taken {
			for own := range taken[i].Type.Fields {
				tuples.BorrowChild(field, taken[i].Child(own))
				field++
			}
		}
		return nil
	}, nil
}
