package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

// smallestSet is the count of constants from which one lookup replaces the comparisons. Fewer
// stay apart, because a file's statistics can answer each.
const smallestSet = 4

// in compares in the common type, so a string against numbers is compared as
// a string. GenericUDFIn looks constants up in a Java set, where -0.0 is not 0.0.
func (b *binder) in(node *syntax.Operator, args []value) value {
	if b.comparesLists(args) {
		compared, ok := types.ForComparison(args[0].typ, args[1].typ)
		b.castAll(args, compared, ok)
	}
	if common := b.unify(node, "the values in IN", args); common.Contains(types.Union) {
		b.refuse(node, "IN over unions")
	}
	zerosEqual := slices.ContainsFunc(args[1:], func(v value) bool { return len(expr.Columns(v.Expr)) > 0 })
	sought := orderKey(args[0], zerosEqual)
	tests := make([]*expr.Expr, len(args)-1)
	for i, candidate := range args[1:] {
		tests[i] = test(function.Equal, sought, orderKey(candidate, zerosEqual)).Expr
	}
	return b.anyOf(tests)
}

// comparesLists reports whether RexNodeConverter casts the operands of IN or BETWEEN to one type.
func (b *binder) comparesLists(args []value) bool {
	return b.has(release.ComparedLists) && b.usesPlanner() && args[0].typ.IsPrimitive()
}

// castAll leaves alone a value that already is of the type's kind, or cannot be cast.
func (b *binder) castAll(values []value, to types.Type, exists bool) {
	for i, v := range values {
		if exists && v.typ.Kind != to.Kind && to.Kind != types.Void {
			values[i], _ = b.tryCast(v, to)
		}
	}
}

// anyOf is OR. It gathers the tests of one value against many constants into a lookup.
func (b *binder) anyOf(tests []*expr.Expr) value {
	type set struct {
		sought  *expr.Expr
		members []any
		// places are those of the set's tests.
		places []int
	}
	// mostSets bounds the search for a test's set.
	const mostSets = 16
	var sets []*set
	for place, e := range tests {
		if len(tests) < smallestSet || !e.IsCall(function.Equal) || e.Args[0].Type.Kind.IsFloat() || b.isVolatile(e) {
			continue
		}
		member := b.constant(value{Expr: e.Args[1]})
		at := slices.IndexFunc(sets, func(s *set) bool { return s.sought.Equal(e.Args[0]) })
		if member == nil || at < 0 && len(sets) == mostSets {
			continue
		}
		if at < 0 {
			at, sets = len(sets), append(sets, &set{sought: e.Args[0]})
		}
		sets[at].members, sets[at].places = append(sets[at].members, member), append(sets[at].places, place)
	}
	for _, s := range sets {
		if len(s.members) >= smallestSet {
			for _, place := range s.places {
				tests[place] = nil
			}
			tests[s.places[0]] = expr.Call(function.InSet, vector.Of(vector.Bool), s.sought, expr.Literal(vector.ListOf(s.sought.Type), s.members))
		}
	}
	return condition(expr.Or(slices.DeleteFunc(tests, func(e *expr.Expr) bool { return e == nil })...))
}

// likeMany follows GenericUDFLikeAny and GenericUDFLikeAll, for which one null pattern makes the answer null.
func (b *binder) likeMany(node *syntax.Operator, args []value) value {
	var tests, nulls []*expr.Expr
	for i, arg := range args {
		if !arg.typ.IsText() && arg.typ.Kind != types.Void {
			b.fail(WrongArgumentType, node.Args[i], "LIKE ANY and LIKE ALL need strings, but this is %s", arg.typ)
		}
	}
	args = b.asStrings(node, args)
	for _, pattern := range args[1:] {
		tests, nulls = append(tests, test(hivefn.Like, args[0], pattern).Expr), append(nulls, test(function.IsNull, pattern).Expr)
	}
	answer := expr.And(tests...)
	if node.Symbol == "like any" {
		answer = expr.Or(tests...)
	}
	return choice(condition(expr.Or(nulls...)), literal(types.Boolean, nil), condition(answer))
}
