package pig

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
)

// side is one input of a join, with columns of its own.
type side struct {
	node      *plan.Project
	row, keys []value
}

func (b *binder) side(input *relation, keys []value) side {
	project := &plan.Project{Input: input.node}
	return side{project, qualify(input.name, b.define(&project.Outputs, input.row...)), b.define(&project.Outputs, keys...)}
}

func (b *binder) join(join *syntax.Join) *relation {
	strategy := b.strategy(join.Using, "hash", "default", "replicated", "repl", "skewed", "bloom", "merge", "merge-sparse")
	inputs := moreslices.Map(join.Inputs, func(keyed syntax.Keyed) *relation { return b.input(keyed.Input) })
	for i, keyed := range join.Inputs {
		if !keyed.Required && isOpen(inputs[i].row) {
			b.fail(keyed.Input, diag.Errorf("an outer join pads this input with nulls, so it needs a schema").WithHint("Name its fields with AS."))
		}
	}
	kind := plan.Inner
	switch left, right := join.Inputs[0].Required, join.Inputs[1].Required; {
	case !left && !right:
		kind = plan.FullOuter
	case !left:
		kind = plan.RightOuter
	case !right:
		kind = plan.LeftOuter
	}

	allKeys := b.keys(join, inputs, join.Inputs)
	first := b.side(inputs[0], allKeys[0])
	var node plan.Node = first.node
	row, keys := first.row, first.keys
	var further []plan.SortKey
	for i, input := range inputs[1:] {
		next := b.side(input, allKeys[i+1])
		pair := &plan.Join{Left: node, Right: next.node, Kind: kind}
		for k := range keys {
			pair.Keys = append(pair.Keys, plan.JoinKey{Left: matchable(keys[k], len(keys)), Right: next.keys[k].expr})
		}
		node, row = pair, append(row, next.row...)
		switch kind {
		case plan.RightOuter:
			keys = next.keys
		case plan.FullOuter:
			// Null keys from the left come before those from the right.
			further = []plan.SortKey{{Expr: isNull(b.define(&first.node.Outputs, constant(true))[0].expr)}}
			for k, key := range keys {
				keys[k].expr = expr.Coalesce(key.expr, next.keys[k].expr)
			}
		default:
		}
	}
	switch strategy {
	case "replicated", "repl", "merge", "merge-sparse":
		// These run in the tasks of their first input.
		return b.project(join, &relation{node: node, reduced: inputs[0].reduced}, row)
	}
	return b.project(join, &relation{node: b.shuffle(join, node, b.wholeKey(join, keys), join.Shuffle, further...), reduced: true}, row)
}

// matchable makes null a tuple with a null in it, if it is the only key, since Pig treats it as several keys.
func matchable(key value, keys int) *expr.Expr {
	if keys > 1 || key.kind != tuple {
		return key.expr
	}
	return expr.Case(hasNull([]value{key}), expr.Literal(key.expr.Type, nil), key.expr)
}

func (b *binder) cross(cross *syntax.Cross) *relation {
	var node plan.Node
	var row []value
	for _, input := range cross.Inputs {
		next := b.side(b.relation(input), nil)
		if row = append(row, next.row...); node == nil {
			node = next.node
		} else {
			node = &plan.Join{Left: node, Right: next.node}
		}
	}
	return b.project(cross, &relation{node: b.shuffle(cross, node, constant(true), syntax.Shuffle{Parallel: 1}), reduced: true}, row)
}
