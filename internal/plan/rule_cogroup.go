package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// A COGROUP is an aggregate over a union, in which each call takes the rows of one input. If only the groups that
// have rows from some input are wanted, it is also a join of one aggregate for each input. Those have narrower
// rows, one of them can fold its rows early, and the keys of the smaller one filter the other's scan.

func (o *optimizer) joinAllCogroups(p *Plan) {
	if !o.KeepSumOrder {
		eachTree(p, func(top *Node) { *top = o.joinCogroups(*top, nil) })
	}
}

// joinCogroups takes conditions without which a row of n has no effect.
func (o *optimizer) joinCogroups(n Node, needed []*expr.Expr) Node {
	var below []*expr.Expr
	switch n := n.(type) {
	case *Shared:
		return n
	case *Aggregate:
		n.Input = o.joinCogroups(n.Input, nil)
		if joined := o.joinCogroup(n, needed); joined != nil {
			return joined
		}
		return n
	case *Project:
		below, _ = o.inline(Definitions(n.Outputs), needed...)
	case *Filter:
		below = slices.Concat(needed, n.Condition.Conjuncts())
	case *Flatten:
		if below = needed; !n.Outer {
			length := expr.Call(function.Length, vector.Of(vector.Int32), n.List)
			below = append(slices.Clip(needed), expr.Call(function.Greater, vector.Of(vector.Bool), length, expr.Literal(length.Type, int32(0))))
		}
	case *Exchange:
		below = needed
	case *Sort:
		if n.Limit == 0 && !n.Shuffled {
			below = needed
		}
	}
	if slices.ContainsFunc(Expressions(n), func(e *expr.Expr) bool { return !o.movable(e) }) {
		below = nil
	}
	for _, input := range n.inputs() {
		*input = o.joinCogroups(*input, below)
	}
	return n
}

// valuesOfNoRows has the aggregates whose result for an empty group is known.
var valuesOfNoRows = map[string]any{
	function.Count: int64(0), function.Collect: []any{}, function.Sum: nil, function.Average: nil, function.Min: nil, function.Max: nil,
}

// cogroupSide is the aggregate of one input.
type cogroupSide struct {
	aggregate *Aggregate
	// keys stand for those of the whole, in terms of the aggregate's columns.
	keys []*expr.Expr
	// absent gives the calls' values for a key that the input lacks.
	absent map[expr.ColumnID]*expr.Expr
}

// joinCogroup returns nil for an aggregate that had better stay as it is.
func (o *optimizer) joinCogroup(whole *Aggregate, needed []*expr.Expr) Node {
	union, ok := whole.Input.(*Union)
	if !ok || len(union.Inputs) != 2 || slices.ContainsFunc(Expressions(whole), o.volatile) ||
		slices.ContainsFunc(whole.Keys, func(key Definition) bool { return !vector.CanDecode(key.Expr.Type.Kind) }) {
		return nil
	}
	left, right := o.cogroupSide(whole, union, 0), o.cogroupSide(whole, union, 1)
	if left == nil || right == nil || left.collects() && right.collects() ||
		slices.ContainsFunc(whole.Calls, func(c AggregateCall) bool {
			return (left.absent[c.Column.ID] == nil) == (right.absent[c.Column.ID] == nil)
		}) {
		return nil
	}
	if !o.isRequired(left, needed) {
		if left, right = right, left; !o.isRequired(left, needed) {
			return nil
		}
	}
	join := &Join{Kind: LeftOuter, Left: o.meeting(left.aggregate, needed), Right: right.aggregate, Order: AnyOrder}
	if o.isRequired(right, needed) {
		join.Kind, join.Right = Inner, o.meeting(right.aggregate, needed)
	}
	result := &Project{Input: join}
	for i, key := range whole.Keys {
		join.Keys = append(join.Keys, JoinKey{Left: left.keys[i], Right: right.keys[i], NullsMatch: true})
		result.Outputs = append(result.Outputs, Definition{key.ID, left.keys[i]})
	}
	join.Keys = withoutNullParter(join.Keys)
	for _, call := range whole.Calls {
		output := Keep(call.Column)
		if absent := right.absent[call.Column.ID]; absent != nil && join.Kind == LeftOuter {
			own := &right.aggregate.Calls[slices.IndexFunc(right.aggregate.Calls, func(c AggregateCall) bool { return c.Column.ID == call.Column.ID })]
			own.Column = o.ids.New(call.Column.Type)
			output.Expr = expr.Coalesce(own.Column.Ref(), absent)
		}
		result.Outputs = append(result.Outputs, output)
	}
	return result
}

// withoutNullParter drops a first key that differs between the sides just where another key is null, and lets nulls not match instead.
func withoutNullParter(keys []JoinKey) []JoinKey {
	var leftNulls, rightNulls []*expr.Expr
	var plain []JoinKey
	for _, key := range keys[1:] {
		leftNulls = append(leftNulls, expr.Call(function.IsNull, vector.Of(vector.Bool), key.Left))
		rightNulls = append(rightNulls, expr.Call(function.IsNull, vector.Of(vector.Bool), key.Right))
		plain = append(plain, JoinKey{Left: key.Left, Right: key.Right})
	}
	tests := func(e *expr.Expr, nulls []*expr.Expr) bool {
		return e.Op == expr.OpCase && len(e.Args) == 3 && e.Args[0].Equal(expr.Or(nulls...)) &&
			e.Args[1].Op == expr.OpLiteral && e.Args[2].Op == expr.OpLiteral
	}
	if l, r := keys[0].Left, keys[0].Right; plain != nil && tests(l, leftNulls) && tests(r, rightNulls) && !l.Args[1].Equal(r.Args[1]) && l.Args[2].Equal(r.Args[2]) {
		return plain
	}
	return keys
}

// cogroupSide restates an aggregate for one input of its union, without the calls that take none of its rows. It may return nil.
func (o *optimizer) cogroupSide(whole *Aggregate, union *Union, index int) *cogroupSide {
	input, ok := union.Inputs[index].(*Project)
	if !ok {
		return nil
	}
	definitions, sources := Definitions(input.Outputs), map[expr.ColumnID]*expr.Expr{}
	for i, id := range union.Sources[index] {
		if sources[union.Outputs[i].ID] = definitions[id]; definitions[id].Op != expr.OpLiteral {
			sources[union.Outputs[i].ID] = expr.Column{ID: id, Type: definitions[id].Type}.Ref()
		}
	}
	own := whole.clone().(*Aggregate)
	for _, e := range own.expressions() {
		*e = (*e).Substitute(sources)
	}
	side := &cogroupSide{aggregate: &Aggregate{Input: input}, absent: map[expr.ColumnID]*expr.Expr{}}
	for _, call := range own.Calls {
		value, known := valuesOfNoRows[call.Function]
		if !known {
			return nil
		}
		conditions := collect(call.Filter.Conjuncts(), func(e **expr.Expr) *expr.Expr { return o.foldConstant(*e) })
		if !slices.ContainsFunc(conditions, isNeverTrue) {
			call.Filter = allOf(slices.DeleteFunc(conditions, func(e *expr.Expr) bool { return e.Op == expr.OpLiteral }))
			side.aggregate.Calls, side.absent[call.Column.ID] = append(side.aggregate.Calls, call), expr.Literal(call.Column.Type, value)
		}
	}
	// A key that follows from the plain ones, as that which parts the inputs' nulls does, is computed for each group.
	grouped := map[expr.ColumnID]*expr.Expr{}
	for _, key := range own.Keys {
		if key.Expr.Op == expr.OpColumn && grouped[key.Expr.Column] == nil {
			definition := o.ids.Define(key.Expr)
			side.aggregate.Keys, grouped[key.Expr.Column] = append(side.aggregate.Keys, definition), definition.Column().Ref()
		}
	}
	for _, key := range own.Keys {
		restated := key.Expr.Substitute(grouped)
		if len(grouped) == 0 || !readsOnly(restated, ColumnIDs(side.aggregate)) || !o.movable(restated) {
			return nil
		}
		side.keys = append(side.keys, restated)
	}
	return side
}

func (s *cogroupSide) collects() bool {
	return slices.ContainsFunc(s.aggregate.Calls, func(call AggregateCall) bool { return call.Function == function.Collect })
}

// isRequired reports whether a group with no rows from a side fails one of the conditions.
func (o *optimizer) isRequired(side *cogroupSide, conditions []*expr.Expr) bool {
	return slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return isNeverTrue(o.foldConstant(e.Substitute(side.absent))) })
}

// meeting filters groups early by those conditions that read nothing else, and no bag.
func (o *optimizer) meeting(groups *Aggregate, conditions []*expr.Expr) Node {
	own, _ := moreslices.Partition(conditions, func(e *expr.Expr) bool {
		return readsOnly(e, ColumnIDs(groups)) && !e.Contains(func(e *expr.Expr) bool { return e.Type.Kind == vector.List })
	})
	return filtered(groups, own)
}

func (o *optimizer) foldConstant(e *expr.Expr) *expr.Expr {
	if len(expr.Columns(e)) > 0 {
		return e
	}
	return o.fold(e)
}

func isNeverTrue(e *expr.Expr) bool { return e.Op == expr.OpLiteral && e.Value.Value(0) != true }
