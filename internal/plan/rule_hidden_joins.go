package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// freeHiddenJoins marks the joins whose order nobody can see. Among those, a subquery's join whose rows
// have at most one partner becomes an outer join, which a filter may narrow and which can then be moved.
func (o *optimizer) freeHiddenJoins(n Node, shows bool) {
	if _, isRoot := n.(*Shared); isRoot {
		return
	}
	if join, ok := n.(*Join); ok && !shows {
		join.Order = AnyOrder
		if join.Kind == FirstMatch && join.Movable && isUnique(join.Right, join.rightKeys()) {
			join.Kind = LeftOuter
		}
	}
	for i, input := range Inputs(n) {
		o.freeHiddenJoins(input, o.inputShows(n, i, shows))
	}
}

func (n *Join) rightKeys() []*expr.Expr {
	return collect(n.Keys, func(key *JoinKey) *expr.Expr { return key.Right })
}

// isUnique reports whether no two of n's rows are equal in all of some expressions.
func isUnique(n Node, exprs []*expr.Expr) bool {
	exprs, _ = moreslices.Partition(exprs, func(e *expr.Expr) bool { return e.Op == expr.OpColumn })
	switch n := n.(type) {
	case *Filter, *Sort, *Limit, *Shared:
		return isUnique(Inputs(n)[0], exprs)
	case *Project:
		definitions := Definitions(n.Outputs)
		return isUnique(n.Input, collect(exprs, func(e **expr.Expr) *expr.Expr { return (*e).Substitute(definitions) }))
	case *Aggregate:
		return !slices.ContainsFunc(n.Keys, func(key Definition) bool { return !slices.Contains(expr.Columns(exprs...), key.ID) })
	default:
		return false
	}
}
