package pigfn

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func operatorFunctions() []function.Scalar {
	newMatches := func(call function.Call) (function.Kernel, error) { return NewMatches(&Site{Call: call}) }
	return []function.Scalar{
		{Declaration: internal(FloatOrder), New: function.Always(floatOrder)},
		{Declaration: internal(Comparable), Fallible: true, New: function.Always(sameKinds)},
		{Declaration: internal(NonZero), Fallible: true, New: function.Always(nonZero)},
		{Declaration: internal(Drop), New: function.Always(drop)},
		{Declaration: internal(Matches), Fallible: true, New: newMatches},
		{Declaration: internal(MatchesLiteral), New: newMatches},
		{Declaration: internal(TextSize), New: newTextSize},
		{Declaration: internal(Unnest), New: newUnnest},
		{Declaration: internal(ToMap), New: newToMap},
		{Declaration: internal(Entries), New: newEntries},
		{Declaration: internal(BigArithmetic), Fallible: true, New: newBigArithmetic},
		{Declaration: internal(AsBag), New: func(call function.Call) (function.Kernel, error) { return boxed(call, "", asBag), nil }},
		{Declaration: internal(Pick), Fallible: true, New: func(call function.Call) (function.Kernel, error) { return boxed(call, "", pick), nil }},
	}
}

func floatOrder(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	results := vector.Cells[int64](out)
	for row, value := range vector.Cells[float64](args[0]) {
		results[row] = orderedBits(value)
	}
	return nil
}

func sameKinds(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		_, _, left := untagged(args[0], row)
		if _, _, right := untagged(args[1], row); left != right && left != vector.Null && right != vector.Null {
			return diag.New(diag.BadData, "these fields have no schema, and hold values of different types").WithHint("Cast them to one type, as in (int)$0.")
		}
	}
	out.View(out.Type, args[0])
	return nil
}

func nonZero(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	divisors := args[0]
	for row := range out.Len() {
		isZero := divisors.Type.Kind == vector.Int32 && vector.Cells[int32](divisors)[row] == 0 ||
			divisors.Type.Kind == vector.Int64 && vector.Cells[int64](divisors)[row] == 0
		if isZero && !out.IsNull(row) {
			return diag.New(diag.BadData, "the divisor of %% is zero").WithHint("Guard it, as in (n == 0 ? null : x %% n).")
		}
	}
	out.View(out.Type, divisors)
	return nil
}

func drop(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	results, counts := out.Spans(), vector.Cells[int32](args[1])
	for row, span := range args[0].Spans() {
		dropped := min(uint32(counts[row]), span.Length)
		results[row] = vector.Span{Offset: span.Offset + dropped, Length: span.Length - dropped}
	}
	out.BorrowChild(0, args[0].Child(0))
	return nil
}

func asBag(args []any) (any, error) {
	switch value := args[0].(type) {
	case Bag:
		return value, nil
	case Tuple:
		return Bag{value}, nil
	case Map:
		return moreslices.Map(InJavaOrder(value), func(entry vector.Entry) any { return Tuple{entry.Key, entry.Value} }), nil
	}
	return Bag{Tuple{args[0]}}, nil
}

func pick(args []any) (any, error) {
	picked := func(tuple any) any {
		fields, _ := tuple.(Tuple)
		return Tuple(moreslices.Map(args[1:], func(position any) any { return At(fields, int(position.(int32))) }))
	}
	switch value := args[0].(type) {
	case Bag:
		return moreslices.Map(value, picked), nil
	case Tuple:
		if len(args) == 2 {
			return picked(value).(Tuple)[0], nil
		}
		return picked(value), nil
	}
	return nil, diag.New(diag.BadData, "only a tuple or a bag has fields, and this value is %s", kindName(vector.KindOf(args[0]))).
		WithHint("Cast it first, as in ((tuple(int,int))$0).$1.")
}

func newUnnest(function.Call) (function.Kernel, error) {
	var rows vector.Selection
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		rows = rows[:0]
		inner := args[0].Child(0)
		for row, span := range args[0].Spans() {
			first := len(rows)
			for at := int(span.Offset); at < int(span.End()) && !out.IsNull(row); at++ {
				if !inner.IsNull(at) {
					rows = rows.AppendRange(inner.Spans()[at])
				}
			}
			out.Spans()[row] = spanOf(first, len(rows))
		}
		out.Child(0).Take(inner.Child(0), rows)
		return nil
	}, nil
}
