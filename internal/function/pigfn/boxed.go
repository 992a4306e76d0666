package pigfn

import (
	"errors"
	"runtime"
	"slices"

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
	var results, exact vector.Vector
	values, cast := make([]any, len(call.Args)), NewCaster(vector.Of(vector.Tagged), call.Result, zone)
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) (err error) {
		defer blameValues(&err)
		// Results go to exact for as long as they need no cast.
		into := &exact
		exact.Reset(call.Result, out.Len())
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
			if into == &exact && !hasType(result, call.Result) {
				into = &results
				results.Reset(vector.Of(vector.Tagged), out.Len())
				for earlier := range row {
					results.SetValue(earlier, Box(&exact, earlier))
				}
			}
			into.SetValue(row, result)
		}
		if into == &exact {
			out.View(out.Type, &exact)
			return nil
		}
		return viewing(cast)(ctx, []*vector.Vector{&results}, out)
	}
}

// hasType is true only of a boxed value that a cast to a type would leave as it is.
func hasType(value any, t *vector.Type) bool {
	switch value := value.(type) {
	case nil:
		return t.Kind != vector.Struct
	case bool, int32, int64, float32, float64, string, []byte:
		return vector.KindOf(value) == t.Kind && t.Form == 0
	case Tuple:
		return t.Kind == vector.Struct && slices.EqualFunc(value, t.Fields, func(member any, field vector.Field) bool { return hasType(member, field.Type) })
	case Bag:
		return t.Kind == vector.List && t.Element.Kind == vector.Struct && !slices.ContainsFunc(value, func(tuple any) bool { return !hasType(tuple, t.Element) })
	}
	return false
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
