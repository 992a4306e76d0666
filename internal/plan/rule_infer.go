package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file finds conditions that follow from others, and that can go lower in the plan than those.

// conjuncts splits a condition at its ANDs, after taking out of each OR what all its branches have.
func (o *optimizer) conjuncts(condition *expr.Expr) (all []*expr.Expr) {
	for _, conjunct := range condition.Conjuncts() {
		if conjunct.Op != expr.OpOr || !o.movable(conjunct) {
			all = append(all, conjunct)
			continue
		}
		branches := collect(conjunct.Args, func(branch **expr.Expr) []*expr.Expr { return (*branch).Conjuncts() })
		common, _ := moreslices.Partition(branches[0], func(e *expr.Expr) bool {
			return !slices.ContainsFunc(branches[1:], func(branch []*expr.Expr) bool { return !slices.ContainsFunc(branch, e.Equal) })
		})
		rests := collect(branches, func(branch *[]*expr.Expr) *expr.Expr { return allOf(without(*branch, common)) })
		if all = append(all, common...); !slices.Contains(rests, nil) {
			all = append(all, expr.Or(rests...))
		}
	}
	return all
}

func without(conditions, others []*expr.Expr) []*expr.Expr {
	_, rest := moreslices.Partition(conditions, func(e *expr.Expr) bool { return slices.ContainsFunc(others, e.Equal) })
	return rest
}

// implied returns what a condition says about some columns alone, or nil if it says nothing.
func implied(condition *expr.Expr, ids []expr.ColumnID) *expr.Expr {
	if condition.Op != expr.OpAnd && condition.Op != expr.OpOr {
		if readsOnly(condition, ids) {
			return condition
		}
		return nil
	}
	var parts []*expr.Expr
	for _, arg := range condition.Args {
		if part := implied(arg, ids); part != nil {
			parts = append(parts, part)
		} else if condition.Op == expr.OpOr {
			return nil
		}
	}
	if condition.Op == expr.OpOr {
		return expr.Or(parts...)
	}
	return allOf(parts)
}

// allImplied is implied for each condition that may be moved.
func (o *optimizer) allImplied(conditions []*expr.Expr, ids []expr.ColumnID) (found []*expr.Expr) {
	for _, condition := range conditions {
		if o.movable(condition) {
			found = append(found, implied(condition, ids).Conjuncts()...)
		}
	}
	return found
}

// facts lists conditions that all of a node's rows meet.
func facts(n Node) []*expr.Expr {
	var definitions []Definition
	switch n := n.(type) {
	case *Filter:
		return append(facts(n.Input), n.Condition.Conjuncts()...)
	case *Sort, *Exchange, *Limit, *Flatten:
		return facts(Inputs(n)[0])
	case *Join:
		var known []*expr.Expr
		if !n.Kind.KeepsUnmatchedRight() {
			known = facts(n.Left)
		}
		if n.Kind == Inner || n.Kind == RightOuter {
			known = append(known, facts(n.Right)...)
		}
		return known
	case *Project:
		definitions = n.Outputs
	case *Aggregate:
		definitions = n.Keys
	default:
		return nil
	}
	var known []*expr.Expr
	for _, fact := range facts(Inputs(n)[0]) {
		read := expr.Columns(fact)
		if i := slices.IndexFunc(definitions, func(d Definition) bool {
			return len(read) == 1 && d.Expr.Op == expr.OpColumn && d.Expr.Column == read[0]
		}); i >= 0 {
			known = append(known, fact.Substitute(map[expr.ColumnID]*expr.Expr{read[0]: definitions[i].Column().Ref()}))
		}
	}
	return known
}

// carried restates for one side of a join what is known about the keys of the other.
func (o *optimizer) carried(join *Join, toRight bool) (found []*expr.Expr) {
	from, to := join.Left, join.Right
	if !toRight {
		from, to = to, from
	}
	if !join.Movable || len(join.Keys) == 0 {
		return nil
	}
	ids := ColumnIDs(to)
	for _, fact := range facts(from) {
		for _, key := range join.Keys {
			if !toRight {
				key.Left, key.Right = key.Right, key.Left
			}
			// Equal keys of other kinds can still be told apart.
			if kind := key.Left.Type.Kind; kind.IsFloat() || kind >= vector.List || !vector.CanDecode(kind) || !fact.Contains(key.Left.Equal) {
				continue
			}
			restated := fact.Rewrite(func(e *expr.Expr) *expr.Expr {
				if e.Equal(key.Left) {
					return key.Right
				}
				return e
			})
			if readsOnly(restated, ids) && o.movable(restated) {
				found = append(found, restated)
			}
		}
	}
	return found
}

// narrowOuterJoin stops a join from padding rows with nulls that the conditions above it would drop.
func (o *optimizer) narrowOuterJoin(join *Join, conditions []*expr.Expr) {
	rejects := func(side Node) bool {
		ids := ColumnIDs(side)
		return slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return o.rejectsNulls(e, ids) })
	}
	if !join.Movable || join.Kind == Inner || join.Kind.NeedsOnePartner() {
		return
	}
	switch left, right := join.Kind.KeepsUnmatchedLeft() && !rejects(join.Right), join.Kind.KeepsUnmatchedRight() && !rejects(join.Left); {
	case left && right:
	case left:
		join.Kind = LeftOuter
	case right:
		join.Kind = RightOuter
	default:
		join.Kind = Inner
	}
}

// rejectsNulls reports whether a condition cannot be true where all of some columns are null.
func (o *optimizer) rejectsNulls(condition *expr.Expr, ids []expr.ColumnID) bool {
	var givesNull func(e *expr.Expr) bool
	givesNull = func(e *expr.Expr) bool {
		return e.Op == expr.OpColumn && slices.Contains(ids, e.Column) ||
			e.Op == expr.OpCall && !o.Functions.Scalar(e.Function).SeesNulls && slices.ContainsFunc(e.Args, givesNull)
	}
	switch {
	case condition.Op == expr.OpAnd:
		return slices.ContainsFunc(condition.Args, func(arg *expr.Expr) bool { return o.rejectsNulls(arg, ids) })
	case condition.Op == expr.OpOr:
		return !slices.ContainsFunc(condition.Args, func(arg *expr.Expr) bool { return !o.rejectsNulls(arg, ids) })
	case condition.IsCall(function.Not) && condition.Args[0].IsCall(function.IsNull):
		return givesNull(condition.Args[0].Args[0])
	default:
		return givesNull(condition)
	}
}
