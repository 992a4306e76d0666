package pigfn

import (
	"errors"
	"runtime"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// The boxed forms of Pig's nested values. A Bag holds Tuples.
type (
	Tuple = vector.Tuple
	Bag   = []any
	Map   = []vector.Entry
)

// Body computes a function that is too rare to be vectorized, on the values that Box gives. It may change
// args, but not keep that slice. As in Java, it may assert the types of values, and a wrong one stops the job.
type Body func(args []any) (any, error)

// boxed makes a kernel of a body. What the body returns is cast to the call's result.
func boxed(call function.Call, zone string, body Body) function.Kernel {
	var results vector.Vector
	values, cast := make([]any, len(call.Args)), NewCaster(vector.Of(vector.Tagged), call.Result, zone)
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) (err error) {
		defer blameValues(&err)
		results.Reset(vector.Of(vector.Tagged), out.Len())
		for row := range out.Len() {
			var result any
			if !out.IsNull(row) {
				for i := range values {
					values[i] = Box(args[i], row)
				}
				if result, err = body(values); err != nil {
					return err
				}
			}
			results.SetValue(row, result)
		}
		return viewing(cast)(ctx, []*vector.Vector{&results}, out)
	}
}

// blameValues turns a failed type assertion into the error that Java's ClassCastException would be.
func blameValues(err *error) {
	problem := recover()
	if failure, ok := problem.(error); ok && errors.As(failure, new(*runtime.TypeAssertionError)) {
		*err = diag.New(diag.BadData, "this function met a null, or a value of a type that it cannot take").
			WithHint("Filter out nulls, and declare or cast the types of its arguments and of the fields inside them.")
	} else if problem != nil {
		panic(problem)
	}
}

// At is a tuple's field, or null if it has none there.
func At(fields []any, index int) any {
	if index < 0 || index >= len(fields) {
		return nil
	}
	return fields[index]
}

// Double is Number.doubleValue. It reports false for a value that is no number.
func Double(value any) (float64, bool) {
	switch number := value.(type) {
	case int32:
		return float64(number), true
	case int64:
		return float64(number), true
	case float32:
		return float64(number), true
	case float64:
		return number, true
	case vector.BigNumber:
		return javalike.BigDecimal(number).Float(64), true
	}
	return 0, false
}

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
