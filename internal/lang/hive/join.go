package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// MapJoins is the property that lets Hive hold the small side of a join in memory. Without it, joins run in the reducers.
const MapJoins = "hive.auto.convert.join"

// smallTableBytes is hive.auto.convert.join.noconditionaltask.size.
const smallTableBytes = 10_000_000

// bindJoin streams the side that Hive's map join does, which is the outer or
// else the larger one. That gives Hive's row order, and the smaller hash table.
func (b *binder) bindJoin(names with, node *syntax.Join) relation {
	left, right := b.bindFrom(names, node.Left), b.bindFrom(names, node.Right)
	kinds := [...]plan.JoinKind{
		syntax.Inner: plan.Inner, syntax.LeftOuter: plan.LeftOuter, syntax.RightOuter: plan.RightOuter, syntax.FullOuter: plan.FullOuter, syntax.LeftSemi: plan.Semi,
	}
	join := &plan.Join{Left: left.node, Right: right.node, Kind: kinds[node.Kind], Movable: true}
	result := relation{node: join, columns: b.beside(node, left.columns, right.columns), bytes: left.bytes + right.bytes}
	var on []*expr.Expr
	if b.needsJob = true; node.On != nil {
		on = b.bindCondition(&scope{clause: "ON", columns: result.columns}, node.On).Conjuncts()
	} else if node.Using != nil {
		result.columns, on = b.bindUsing(node, left.columns, right.columns)
	}
	if node.Kind == syntax.LeftSemi {
		result.columns, result.bytes = left.columns, left.bytes
	}
	join.Shuffled = node.Kind == syntax.FullOuter || strings.EqualFold(b.Settings.Property(MapJoins), "false") && result.bytes < smallTableBytes
	switch {
	case join.Shuffled:
	case node.Kind == syntax.RightOuter:
		join.Left, join.Right, join.Kind = join.Right, join.Left, plan.LeftOuter
	case node.Kind == syntax.Inner && streamsRight(left, right):
		join.Left, join.Right = join.Right, join.Left
	}
	join.Match(on)
	return result
}

func streamsRight(left, right relation) bool {
	if left.grouped != right.grouped && max(left.bytes, right.bytes) < smallTableBytes {
		return right.grouped
	}
	return right.bytes > left.bytes
}

// bindUsing follows SemanticAnalyzer.genColListRegex: the named columns come first, from the
// left side in any join but a right one. Those of the other side are left out of *.
func (b *binder) bindUsing(node *syntax.Join, left, right []column) (columns []column, on []*expr.Expr) {
	sides := [2][]column{slices.Clone(left), slices.Clone(right)}
	shown := 0
	if node.Kind == syntax.RightOuter {
		shown = 1
	}
	for _, name := range node.Using {
		var pair [2]value
		for k, side := range sides {
			pair[k] = b.lookUp(&scope{clause: "USING", columns: side}, syntax.Name{}, name, name)
			i := slices.IndexFunc(side, func(c column) bool { return c.name == name.Text && !c.shadowed })
			if k == shown {
				columns = append(columns, side[i])
				sides[k] = slices.Delete(side, i, i+1)
			} else {
				side[i].shadowed = true
			}
		}
		on = append(on, b.compare(name, "=", pair[0], pair[1]).Expr)
	}
	return slices.Concat(columns, sides[0], sides[1]), on
}

// bindUniqueJoin keeps the keys that every table has, or any table that is preserved.
func (b *binder) bindUniqueJoin(names with, node *syntax.UniqueJoin) relation {
	inputs, keys := make([]relation, len(node.Sources)), make([][]value, len(node.Sources))
	common := make([]types.Type, len(node.Sources[0].Keys.Exprs))
	for k, source := range node.Sources {
		inputs[k] = b.bindFrom(names, source.Table)
		if keys[k] = b.bindAll(&scope{clause: "UNIQUEJOIN", columns: inputs[k].columns}, source.Keys.Exprs); len(keys[k]) != len(common) {
			b.fail(RejectedAtCompiling, source.Keys, "this table has %d keys, but the first has %d", len(keys[k]), len(common))
		}
		for i, key := range keys[k] {
			wider, ok := types.ForComparison(common[i], key.typ)
			if !ok {
				b.fail(WrongArguments, source.Keys, "%s cannot be compared with %s", common[i], key.typ)
			}
			common[i] = wider
		}
	}
	var result relation
	var present, preserved []*expr.Expr
	shuffle := &plan.Sort{Incidental: true, ReverseTies: true, Keys: make([]plan.SortKey, len(common))}
	for k, input := range inputs {
		rows, isThere := plan.Marked(&b.ids, input.node)
		mark := condition(isThere)
		join := &plan.Join{Left: result.node, Right: rows, Kind: plan.FullOuter}
		for i, v := range keys[k] {
			key := choice(mark, orderKey(b.convert(v, common[i]), true), orderKey(literalOf(common[i], nil), true)).Expr
			if k > 0 {
				join.Keys = append(join.Keys, plan.JoinKey{Left: shuffle.Keys[i].Expr, Right: key})
				key = expr.Coalesce(shuffle.Keys[i].Expr, key)
			}
			shuffle.Keys[i].Expr = key
		}
		if result.node = join; k == 0 {
			result.node = rows
		}
		result.columns, result.bytes = b.beside(node, result.columns, input.columns), result.bytes+input.bytes
		if present = append(present, isNotNull(mark).Expr); node.Sources[k].Preserve {
			preserved = append(preserved, present[k])
		}
	}
	result.filter(condition(expr.Or(append(preserved, expr.And(present...))...)))
	shuffle.Input, result.node, b.needsJob = result.node, shuffle, true
	return result
}
