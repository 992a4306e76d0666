package jaql

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// join follows MultiJoinExpr. It adds one input at a time, so a row is [[first, second], third].
func (b *binder) join(n *syntax.Join, s *scope) value {
	inputs, core := b.operands(n.Inputs, s), coreOf(n)
	order := joinOrder(n, core)
	// rowOf finds an input's element in a row of the first count inputs.
	rowOf := func(row value, count, input int) value {
		place := slices.Index(order, input)
		for range count - 1 - place {
			row = b.element(row, 0)
		}
		if place == 0 {
			return row
		}
		return b.element(row, 1)
	}
	joined := inputs[order[0]]
	for count := 1; count < len(order); count++ {
		var earlier, added []native
		for _, link := range n.Links {
			if side := slices.Index(link.Inputs[:], order[count]); side >= 0 && slices.Contains(order[:count], link.Inputs[1-side]) {
				theirs, its := &closure{link.Keys[1-side], s}, &closure{link.Keys[side], s}
				earlier = append(earlier, native{func(args ...value) value { return b.perRow(theirs, rowOf(args[0], count, link.Inputs[1-side])) }, []value{theirs}})
				added = append(added, native{func(args ...value) value { return b.perRow(its, args[0]) }, []value{its}})
			}
		}
		joined = b.pair([2]value{joined, inputs[order[count]]}, [2]value{joinKey(earlier), joinKey(added)}, [2]bool{n.Preserve[order[0]], core[order[count]]})
		if endsCore := core[order[count]] && (count+1 == len(order) || !core[order[count+1]]); endsCore && !slices.Equal(core, n.Preserve) {
			joined = b.filter(joined, native{apply: func(args ...value) value {
				var present []*expr.Expr
				for _, input := range order[:count+1] {
					if n.Preserve[input] {
						present = append(present, not(isNull(b.expr(rowOf(args[0], count+1, input)))))
					}
				}
				return computed{expr.Or(present...)}
			}})
		}
	}
	body := &closure{n.Body, s}
	return b.expand(joined, native{func(args ...value) value {
		elements := make([]value, len(order))
		for input := range elements {
			elements[input] = rowOf(args[0], len(order), input)
		}
		return b.perRow(body, elements...)
	}, []value{body}})
}

// coreOf flags the inputs that lie on a way from one preserved input to another. They are joined with both sides preserved.
func coreOf(n *syntax.Join) []bool {
	core := slices.Repeat([]bool{slices.Contains(n.Preserve, true)}, len(n.Inputs))
	for shrunk := true; shrunk; {
		shrunk = false
		for input, inside := range core {
			if inside && !n.Preserve[input] && len(slices.DeleteFunc(n.Neighbours(input), func(other int) bool { return !core[other] })) <= 1 {
				core[input], shrunk = false, true
			}
		}
	}
	return core
}

// joinOrder starts from a preserved input, and takes the core before the rest.
func joinOrder(n *syntax.Join, core []bool) []int {
	order := []int{max(slices.Index(n.Preserve, true), 0)}
	for len(order) < len(n.Inputs) {
		best := -1
		for input := range n.Inputs {
			linked := slices.ContainsFunc(n.Neighbours(input), func(other int) bool { return slices.Contains(order, other) })
			if linked && !slices.Contains(order, input) && (best < 0 || core[input] && !core[best]) {
				best = input
			}
		}
		order = append(order, best)
	}
	return order
}

// joinKey makes an array of several keys. That is never null, so as in the original their nulls match.
func joinKey(keys []native) native {
	if len(keys) == 1 {
		return keys[0]
	}
	return native{func(args ...value) value {
		return &array{moreslices.Map(keys, func(key native) value { return key.apply(args...) })}
	}, moreslices.Map(keys, func(key native) value { return key })}
}

// pair gives [left, right] for the elements whose keys are equal and not null. The right is preserved only with the left.
func (b *binder) pair(inputs, keys [2]value, preserve [2]bool) value {
	streams, ok := b.asStreams(inputs[:], keys[:]...)
	if !ok {
		return b.compute(jaqlfn.Pairs, b.transform(inputs[0], b.keyed(keys[0])), b.transform(inputs[1], b.keyed(keys[1])), known(preserve[0]), known(preserve[1]))
	}
	var nodes [2]plan.Node
	var encoded [2]*expr.Expr
	row := &array{make([]value, 2)}
	for side := range streams {
		rows := b.transform(streams[side], b.keyed(keys[side])).(*stream)
		project, d := b.projection(rows.node)
		streams[side], nodes[side] = rows, project
		key := b.element(rows.row, 0)
		encoded[side] = d([]*expr.Expr{expr.Case(b.truth(b.isNull(key)), expr.Literal(vector.Of(vector.Bytes), nil), b.key(key))}, false)
		if row.elements[side] = carry(d, b.element(rows.row, 1)); preserve[1-side] {
			row.elements[side] = &carried{door: b.nullable(d), from: []value{b.element(rows.row, 1)}}
		}
	}
	join := &plan.Join{Left: nodes[0], Right: nodes[1], Keys: []plan.JoinKey{{Left: encoded[0], Right: encoded[1]}}}
	if preserve[1] {
		join.Kind = plan.FullOuter
	} else if preserve[0] {
		join.Kind = plan.LeftOuter
	}
	joined := merged(join, row, streams...)
	if joined.shuffled {
		key := encoded[0]
		if preserve[1] {
			key = expr.Coalesce(encoded[:]...)
		}
		joined.node = &plan.Sort{Input: join, Keys: []plan.SortKey{{Expr: key}}, Incidental: true}
	}
	return joined
}

// nullable is the door of a side that a join may fill with nulls. A step into such a row finds no record, which is not a field that is null.
func (b *binder) nullable(d door) door {
	matched := d([]*expr.Expr{expr.Literal(boolType(), true)}, false)
	return func(from []*expr.Expr, stepped bool) *expr.Expr {
		column := d(from, stepped)
		if !stepped {
			return column
		}
		return expr.Case(matched, column, b.expr(known(jaqlfn.MarkNothing)))
	}
}
