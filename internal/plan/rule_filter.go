package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// pushFilters returns n filtered by conditions, with every filter as low as it can go.
func (o *optimizer) pushFilters(n Node, conditions []*expr.Expr) Node {
	switch n := n.(type) {
	case *Shared:
		return filtered(n, conditions)
	case *Filter:
		movable, fixed := partition(n.Condition.Conjuncts(), o.movable)
		return filtered(o.pushFilters(n.Input, append(movable, conditions...)), fixed)
	case *Join:
		return o.pushIntoJoin(n, conditions)
	case *Union:
		for k, input := range n.Inputs {
			renames := map[expr.ColumnID]*expr.Expr{}
			for i, output := range n.Outputs {
				renames[output.ID] = expr.Column{ID: n.Sources[k][i], Type: output.Type}.Ref()
			}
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
	keepsLeft, keepsRight := join.Kind.KeepsUnmatchedLeft(), join.Kind.KeepsUnmatchedRight()
	on, above := move(join.Condition.Conjuncts(), !keepsLeft, !keepsRight), move(conditions, !keepsRight, !keepsLeft)
	if join.Kind == Inner {
		on, above = append(on, above...), nil
	}
	on = slices.DeleteFunc(on, func(condition *expr.Expr) bool { return o.addJoinKey(join, condition, leftIDs, rightIDs) })
	if join.Condition = nil; len(on) > 0 {
		join.Condition = expr.And(on...)
	}
	join.Left, join.Right = o.pushFilters(join.Left, left), o.pushFilters(join.Right, right)
	return filtered(join, above)
}

// addJoinKey makes a key of an equality between the two sides, and reports whether that says it all.
func (o *optimizer) addJoinKey(join *Join, condition *expr.Expr, leftIDs, rightIDs []expr.ColumnID) bool {
	if !condition.IsCall(function.Equal) || !o.movable(condition) {
		return false
	}
	key := JoinKey{Left: condition.Args[0], Right: condition.Args[1]}
	if !readsOnly(key.Left, leftIDs) {
		key.Left, key.Right = key.Right, key.Left
	}
	if !readsOnly(key.Left, leftIDs) || !readsOnly(key.Right, rightIDs) {
		return false
	}
	t := key.Left.Type
	if t.Kind.IsFloat() {
		// Adding zero turns -0.0 into 0.0. The condition stays, to part the NaNs.
		zero := &expr.Expr{Op: expr.OpLiteral, Type: t, Value: vector.New(t, 1)}
		key.Left, key.Right = expr.Call(function.Add, t, key.Left, zero), expr.Call(function.Add, t, key.Right, zero)
	}
	join.Keys = append(join.Keys, key)
	return !t.Kind.IsFloat()
}

func filtered(n Node, conditions []*expr.Expr) Node {
	if len(conditions) == 0 {
		return n
	}
	return &Filter{Input: n, Condition: expr.And(conditions...)}
}

func partition[T any](values []T, test func(T) bool) (passed, failed []T) {
	for _, value := range values {
		if test(value) {
			passed = append(passed, value)
		} else {
			failed = append(failed, value)
		}
	}
	return passed, failed
}
