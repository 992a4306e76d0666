package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// splitDistinct turns an aggregate whose calls all take the same DISTINCT
// arguments into two plain ones, which have partial forms.
func (o *optimizer) splitDistinct(n Node) {
	outer, ok := n.(*Aggregate)
	if !ok || len(outer.Calls) == 0 || slices.ContainsFunc(outer.Calls, func(call AggregateCall) bool {
		return !call.Distinct || call.Filter != nil || o.dependsOnOrder(call) ||
			!slices.EqualFunc(call.Args, outer.Calls[0].Args, (*expr.Expr).Equal)
	}) {
		return
	}
	// Of keys that are equal but print differently, a group shows its first, which two steps would lose.
	if slices.ContainsFunc(outer.Keys, func(key Definition) bool { return !vector.CanDecode(key.Expr.Type.Kind) }) {
		return
	}
	inner := &Aggregate{Input: outer.Input}
	lift := func(e *expr.Expr) *expr.Expr {
		inner.Keys = append(inner.Keys, o.ids.Define(e))
		return inner.Keys[len(inner.Keys)-1].Column().Ref()
	}
	for i := range outer.Keys {
		outer.Keys[i].Expr = lift(outer.Keys[i].Expr)
	}
	args := slices.Clone(outer.Calls[0].Args)
	for i, arg := range args {
		// A literal after the first argument is an option, and stays a literal.
		if i == 0 || arg.Op != expr.OpLiteral {
			args[i] = lift(arg)
		}
	}
	for i := range outer.Calls {
		outer.Calls[i].Args, outer.Calls[i].Distinct = slices.Clone(args), false
	}
	outer.Input = inner
}

// narrowCounts gives counts only the null flags of their arguments, so that no value is copied to be counted.
func narrowCounts(n Node) {
	aggregate, ok := n.(*Aggregate)
	if !ok {
		return
	}
	for _, call := range aggregate.Calls {
		for i, arg := range call.Args {
			if call.Function == function.Count && !call.Distinct {
				call.Args[i] = expr.Call(function.Presence, vector.Of(vector.Bool), arg)
			}
		}
	}
}
