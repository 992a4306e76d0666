package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/vector"
)

// sortShuffledJoins puts an Incidental sort above each Shuffled join. It waits until filters have given the joins all their keys.
func (o *optimizer) sortShuffledJoins(n Node) Node {
	if _, isRoot := n.(*Shared); isRoot {
		return n
	}
	for _, input := range n.inputs() {
		*input = o.sortShuffledJoins(*input)
	}
	join, ok := n.(*Join)
	if !ok || !join.Shuffled {
		return n
	}
	sort := &Sort{Input: join, Incidental: true, ReverseTies: true}
	for _, key := range join.Keys {
		switch join.Kind {
		case FullOuter:
			key.Left = expr.Coalesce(key.Left, key.Right)
		case RightOuter:
			key.Left = key.Right
		default:
		}
		sort.Keys = append(sort.Keys, SortKey{Expr: key.Left})
	}
	// Joins on the same keys share one shuffle.
	if earlier, ok := join.Left.(*Sort); ok && earlier.Incidental && len(join.Keys) > 0 {
		sameKey := func(x, y JoinKey) bool { return y.Left.Equal(x.Left) || y.Left.Equal(x.Right) }
		if first, ok := earlier.Input.(*Join); ok && slices.EqualFunc(first.Keys, join.Keys, sameKey) {
			if join.Left = first; join.Kind == LeftOuter {
				sort.Keys = earlier.Keys
			}
		}
	}
	if join.Kind == FullOuter && len(join.Keys) > 0 {
		var fromLeft *expr.Expr
		join.Left, fromLeft = Marked(&o.ids, join.Left)
		sort.Keys = append(sort.Keys, SortKey{Expr: fromLeft, KeyOrder: vector.KeyOrder{NullsLast: true}})
	}
	return sort
}

// Marked adds a column that is true, and so null where an outer join has no row of the node.
func Marked(ids *IDs, n Node) (*Project, *expr.Expr) {
	mark := ids.Define(boolLiteral(true))
	return &Project{Input: n, Outputs: append(keepAll(n), mark)}, mark.Column().Ref()
}
