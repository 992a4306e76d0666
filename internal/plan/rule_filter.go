package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// pushAllFilters also keeps out of a Shared node the rows that none of its consumers want.
func (o *optimizer) pushAllFilters(p *Plan) {
	o.wanted = map[*Shared][]*expr.Expr{}
	for _, root := range roots(p) {
		var conditions []*expr.Expr
		// Sinks mostly split what they share between them.
		if shared, ok := root.(*Shared); ok && len(p.Sinks) == 1 && !slices.Contains(o.wanted[shared], nil) {
			conditions = o.conjuncts(expr.Or(o.wanted[shared]...))
		}
		*root.inputs()[0] = o.pushFilters(Inputs(root)[0], conditions)
	}
}

// pushFilters returns n filtered by conditions, with every filter as low as it can go.
func (o *optimizer) pushFilters(n Node, conditions []*expr.Expr) Node {
	switch n := n.(type) {
	case *Shared:
		o.wanted[n] = append(o.wanted[n], allOf(conditions))
		return filtered(n, conditions)
	case *Filter:
		if project, ok := n.Input.(*Project); ok && o.volatile(n.Condition) {
			if _, overScan := project.Input.(*Scan); overScan {
				// A seeded random number depends on which rows the conditions before it let through.
				return filtered(n, conditions)
			}
		}
		movable, fixed := moreslices.Partition(o.conjuncts(n.Condition), o.movable)
		return filtered(o.pushFilters(n.Input, append(movable, without(conditions, movable)...)), fixed)
	case *Join:
		return o.pushIntoJoin(n, conditions)
	case *Union:
		for k, input := range n.Inputs {
			renames := n.renames(k)
			n.Inputs[k] = o.pushFilters(input, collect(conditions, func(c **expr.Expr) *expr.Expr { return (*c).Substitute(renames) }))
		}
		return n
	}
	var below, above []*expr.Expr
	for _, condition := range conditions {
		if lowered := o.lower(n, condition); lowered != nil {
			below = append(below, lowered)
		} else {
			above = append(above, condition)
		}
	}
	if aggregate, ok := n.(*Aggregate); ok {
		for _, condition := range o.allImplied(above, ColumnIDs(aggregate)[:len(aggregate.Keys)]) {
			below = append(below, o.lower(n, condition).Conjuncts()...)
		}
	}
	for _, input := range n.inputs() {
		*input = o.pushFilters(*input, below)
	}
	return filtered(n, above)
}

// lower restates a condition on a node's output for its input, or returns nil.
func (o *optimizer) lower(n Node, condition *expr.Expr) *expr.Expr {
	var definitions []Definition
	switch n := n.(type) {
	case *Sort, *Exchange:
		return condition
	case *Flatten:
		definitions = keepAll(n.Input)
	case *Window:
		definitions = n.partitionColumns()
	case *Aggregate:
		definitions = n.Keys
	case *Project:
		// The engine runs a filter, a projection and a scan as one step,
		// which converts the filter's fields once and the others last.
		if _, overScan := n.Input.(*Scan); !overScan {
			definitions = n.Outputs
		}
	}
	if len(definitions) == 0 || !readsOnly(condition, collect(definitions, func(d *Definition) expr.ColumnID { return d.ID })) {
		return nil
	}
	if inlined, ok := o.inline(Definitions(definitions), condition); ok && o.movable(inlined[0]) {
		return inlined[0]
	}
	return nil
}

// maxSecondPushes bounds how often a plan's subtrees are gone through again, with conditions from the other side of a join.
const maxSecondPushes = 1000

func (o *optimizer) pushIntoJoin(join *Join, conditions []*expr.Expr) Node {
	leftIDs, rightIDs := ColumnIDs(join.Left), ColumnIDs(join.Right)
	var left, right []*expr.Expr
	// move takes the conditions that read only a side which may be filtered, and returns the rest.
	move := func(conditions []*expr.Expr, toLeft, toRight bool) (rest []*expr.Expr) {
		for _, condition := range conditions {
			switch {
			case toLeft && o.movable(condition) && readsOnly(condition, leftIDs):
				left = append(left, condition)
			case toRight && o.movable(condition) && readsOnly(condition, rightIDs):
				right = append(right, condition)
			default:
				rest = append(rest, condition)
			}
		}
		return rest
	}
	o.narrowOuterJoin(join, conditions)
	keepsLeft, keepsRight := join.Kind.KeepsUnmatchedLeft(), join.Kind.KeepsUnmatchedRight()
	on, above := move(o.conjuncts(join.Condition), !keepsLeft, !keepsRight), move(conditions, !keepsRight, !keepsLeft)
	if join.Kind == Inner {
		on, above = append(on, above...), nil
	}
	on = slices.DeleteFunc(on, func(condition *expr.Expr) bool { return o.addJoinKey(join, condition, leftIDs, rightIDs) })
	if join.Condition = allOf(on); join.Kind == Inner {
		left, right = append(left, o.allImplied(on, leftIDs)...), append(right, o.allImplied(on, rightIDs)...)
	}
	if join.Left = o.pushFilters(join.Left, left); !keepsRight {
		right = append(right, without(o.carried(join, true), right)...)
	}
	if join.Right = o.pushFilters(join.Right, right); !keepsLeft {
		if more := without(o.carried(join, false), slices.Concat(left, facts(join.Left))); len(more) > 0 && o.secondPushes < maxSecondPushes {
			o.secondPushes++
			join.Left = o.pushFilters(join.Left, more)
		}
	}
	return filtered(join, above)
}

// addJoinKey makes a key of an equality between the two sides, and reports whether that says it all.
func (o *optimizer) addJoinKey(join *Join, condition *expr.Expr, leftIDs, rightIDs []expr.ColumnID) bool {
	if !o.movable(condition) {
		return false
	}
	if key, ok := equated(condition, func(e *expr.Expr) bool { return readsOnly(e, leftIDs) }, func(e *expr.Expr) bool { return readsOnly(e, rightIDs) }); ok {
		join.Keys = append(join.Keys, key)
		return true
	}
	if !condition.IsCall(function.Equal) {
		return false
	}
	key := JoinKey{Left: condition.Args[0], Right: condition.Args[1]}
	if !readsOnly(key.Left, leftIDs) {
		key.Left, key.Right = key.Right, key.Left
	}
	if !readsOnly(key.Left, leftIDs) || !readsOnly(key.Right, rightIDs) {
		return false
	}
	// These are floats. Adding zero turns -0.0 into 0.0. The condition stays, to part the NaNs.
	t := key.Left.Type
	zero := &expr.Expr{Op: expr.OpLiteral, Type: t, Value: vector.New(t, 1)}
	join.Keys = append(join.Keys, JoinKey{Left: expr.Call(function.Add, t, key.Left, zero), Right: expr.Call(function.Add, t, key.Right, zero)})
	return false
}

func filtered(n Node, conditions []*expr.Expr) Node {
	if len(conditions) == 0 {
		return n
	}
	return &Filter{Input: n, Condition: expr.And(conditions...)}
}
