package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// foldsTwice reports whether a call can be computed from its results for smaller groups. In a small job,
// doubles must be added in the order of their rows.
func foldsTwice(call plan.AggregateCall, small bool) bool {
	switch call.Function {
	case function.Count, function.Min, function.Max:
	case function.Sum, function.Average:
		if small && call.Args[0].Type.Kind.IsFloat() {
			return false
		}
	case hivefn.SumDecimal:
		// A smaller group's total could overflow the widest type, and would then be skipped as null.
		if call.Column.Type.Precision == types.MaxPrecision {
			return false
		}
	default:
		return false
	}
	return !call.Distinct && call.Filter == nil
}

// foldBeforeSets groups by all the keys first, if the calls allow it, so that it is groups and not rows that
// are repeated for each set. It returns the keys as the input now has them.
func (b *binder) foldBeforeSets(input *relation, g *grouping) []value {
	keys := slices.Clone(g.keys)
	if len(g.sets) == 1 || slices.ContainsFunc(g.calls, func(call plan.AggregateCall) bool { return !foldsTwice(call, input.bytes <= plan.SmallInput) }) {
		return keys
	}
	first, written, long := &plan.Aggregate{Input: input.node}, g.calls, types.Of(types.BigInt)
	for i, key := range keys {
		first.Keys = append(first.Keys, b.ids.Define(key.Expr))
		keys[i].Expr = first.Keys[i].Column().Ref()
	}
	g.calls = nil
	twice := func(inner, outer string, args []*expr.Expr, result types.Type) value {
		part := b.ids.New(result.Vector())
		first.Calls = append(first.Calls, plan.AggregateCall{Column: part, Function: inner, Args: args})
		return value{Expr: g.add(&b.ids, plan.AggregateCall{Function: outer, Args: []*expr.Expr{part.Ref()}}, result), typ: result}
	}
	for _, call := range written {
		var result value
		switch t := types.FromVector(call.Column.Type); call.Function {
		case function.Count:
			result = coalesce(twice(function.Count, function.Sum, call.Args, long), literalOf(long, int64(0)))
		case function.Average:
			if !call.Args[0].Type.Kind.IsFloat() {
				t = long
			}
			total, count := twice(function.Sum, function.Sum, call.Args, t), twice(function.Count, function.Sum, slices.Clone(call.Args), long)
			result.Expr = expr.Call(function.Divide, call.Column.Type, convert(total, double()).Expr, convert(count, double()).Expr)
		default:
			result = twice(call.Function, call.Function, call.Args, t)
		}
		g.pass(call.Column.ID, result.Expr)
	}
	input.node = first
	return keys
}
