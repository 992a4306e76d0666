package hive

import (
	"fmt"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// bindUnion matches columns by position. Hive wraps a set operation in a subquery
// named _u1, _u2, ..., and in one more if it is sorted or limited.
func (b *binder) bindUnion(names with, node *syntax.Union, whole *syntax.Query) relation {
	inputs := make([]relation, len(node.Inputs))
	for i, query := range node.Inputs {
		inputs[i] = b.bindQuery(names, query)
	}
	if b.unions++; len(whole.OrderBy) > 0 || whole.Limit != nil {
		b.unions++
	}
	common := b.unionTypes(node, inputs)
	if b.needsJob = true; node.Operator != syntax.UnionOf {
		return b.compareSets(node, inputs, common)
	}
	if sharesMapper(whole, node) && !b.onTez() {
		return b.interleave(inputs, common, whole.Limit.Offset+whole.Limit.Count)
	}
	result := b.concatenate(inputs, common)
	if node.Distinct {
		g := b.distinct(&result, result.columns)
		for i := range result.columns {
			g.lift(&result.columns[i].value)
		}
	}
	return result
}

func (b *binder) concatenate(inputs []relation, common []types.Type) relation {
	union := new(plan.Union)
	result := relation{node: union}
	for i, t := range common {
		union.Outputs = append(union.Outputs, b.ids.New(t.Vector()))
		output := value{Expr: union.Outputs[i].Ref(), typ: t, rank: union.Outputs[i].ID}
		result.columns = append(result.columns, column{table: fmt.Sprint("_u", b.unions), name: inputs[0].columns[i].name, value: output})
	}
	for _, input := range inputs {
		for i, c := range input.columns {
			input.columns[i].value = b.convert(c.value, common[i])
		}
		input = b.project(input)
		union.Inputs, union.Sources = append(union.Inputs, input.node), append(union.Sources, plan.ColumnIDs(input.node))
		result.bytes += input.bytes
	}
	return result
}

// compareSets runs INTERSECT or EXCEPT by counting how often each input has each row.
func (b *binder) compareSets(node *syntax.Union, inputs []relation, common []types.Type) relation {
	for k := range inputs {
		inputs[k].columns = append(slices.Clip(inputs[k].columns), column{value: literal(types.Int, int32(k))})
	}
	result := b.concatenate(inputs, append(common, types.Of(types.Int)))
	origin, g := result.columns[len(common)].value, new(grouping)
	result.columns = result.columns[:len(common)]
	for _, c := range result.columns {
		g.keys = append(g.keys, c.value)
	}
	zero := literal(types.BigInt, int64(0))
	var copies value
	for k := range inputs {
		ifFromInput := choice(test(function.Equal, origin, literal(types.Int, int32(k))), origin, literal(types.Int, nil))
		count := value{Expr: g.add(&b.ids, plan.AggregateCall{Function: function.Count, Args: []*expr.Expr{ifFromInput.Expr}}, zero.typ), typ: zero.typ}
		switch {
		case k == 0:
			copies = count
		case node.Operator == syntax.IntersectOf:
			copies = choice(test(function.Less, count, copies), count, copies)
		case node.Distinct:
			copies = choice(test(function.Equal, count, zero), copies, zero)
		default:
			copies = call(function.Subtract, zero.typ, copies, count)
		}
	}
	b.group(&result, g)
	for i := range result.columns {
		g.lift(&result.columns[i].value)
	}
	if result.filter(test(function.Greater, copies, zero)); !node.Distinct {
		list := call(function.Copies, types.ArrayOf(types.Of(types.Boolean)), copies)
		result.node = &plan.Flatten{Input: result.node, List: list.Expr, Element: b.ids.New(list.Type.Element)}
	}
	return result
}

func (b *binder) unionTypes(node *syntax.Union, inputs []relation) []types.Type {
	common := make([]types.Type, len(inputs[0].columns))
	for _, input := range inputs {
		if len(input.columns) != len(common) {
			b.fail(RejectedAtCompiling, node, "the sides of %s have %d and %d columns", node.Operator, len(common), len(input.columns))
		}
		for i, c := range input.columns {
			wider, ok := types.ForUnion(common[i], c.typ)
			if !ok {
				b.check(RejectedAtCompiling, node, diag.Errorf("column %d of %s is %s on one side and %s on another", i+1, node.Operator, common[i], c.typ).
					WithHint("CAST one to the type of the other."))
			}
			common[i] = wider
		}
	}
	return common
}
