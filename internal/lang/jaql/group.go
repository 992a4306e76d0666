package jaql

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// bag is a group of a stream's rows. What is done to each element is done to the rows, and an aggregate of
// it becomes one of the node's calls. So its array is built only for a function that needs all of it.
type bag struct {
	node *plan.Aggregate
	// element and filter, which may be nil, read the node's input.
	element value
	filter  *expr.Expr
	// nullable makes it null if it is empty, as it is in the original outside MapReduce.
	nullable bool
}

func (b *binder) addCall(node *plan.Aggregate, name string, result *vector.Type, filter *expr.Expr, args ...*expr.Expr) *expr.Expr {
	for _, call := range node.Calls {
		if call.Function == name && call.Filter == filter && slices.EqualFunc(call.Args, args, (*expr.Expr).Equal) {
			return call.Column.Ref()
		}
	}
	column := b.ids.New(result)
	node.Calls = append(node.Calls, plan.AggregateCall{Column: column, Function: name, Args: args, Filter: filter})
	return column.Ref()
}

func (b *binder) foldBag(group *bag, name string, result *vector.Type) *expr.Expr {
	element := b.expr(group.element)
	if group.filter != nil && element.Op != expr.OpColumn {
		// A call's arguments are computed for all rows, and this one might fail on those that the filter drops.
		element = expr.Case(group.filter, element, b.expr(known(nil)))
	}
	return b.addCall(group.node, name, result, group.filter, element)
}

func (b *binder) sizeOfBag(group *bag) *expr.Expr {
	return b.addCall(group.node, function.Count, vector.Of(vector.Int64), group.filter)
}

func (b *binder) isEmptyBag(group *bag) *expr.Expr {
	return expr.Call(function.Equal, boolType(), b.sizeOfBag(group), expr.Literal(vector.Of(vector.Int64), int64(0)))
}

func (b *binder) isNullBag(group *bag) *expr.Expr {
	if !group.nullable {
		return expr.Literal(boolType(), false)
	}
	return b.isEmptyBag(group)
}

func (b *binder) wholeBag(group *bag) *expr.Expr {
	whole := tagged(b.foldBag(group, function.Collect, listType()))
	if !group.nullable {
		return whole
	}
	return expr.Case(b.isEmptyBag(group), b.expr(known(nil)), whole)
}

// fold applies an aggregate function to an array in any form.
func (b *binder) fold(v value, aggregate string) value {
	switch v := v.(type) {
	case *stream:
		return b.total(v, aggregate, jaqlfn.Type(), b.expr(v.row))
	case *bag:
		return computed{b.foldBag(v, aggregate, jaqlfn.Type())}
	default:
		element := b.ids.New(jaqlfn.Type())
		return computed{expr.Reduce(aggregate, jaqlfn.Type(), b.list(v), element, element.Ref()).At(b.position())}
	}
}

func (b *binder) count(v value) value {
	long := vector.Of(vector.Int64)
	switch v := v.(type) {
	case *stream:
		return b.total(v, function.Count, long)
	case *bag:
		return computed{tagged(b.sizeOfBag(v))}
	default:
		return computed{tagged(expr.Call(function.Convert, long, expr.Call(function.Length, vector.Of(vector.Int32), b.list(v))))}
	}
}

// keyed is the function that gives [key, element].
func (b *binder) keyed(key value) native {
	return native{func(args ...value) value { return &array{[]value{b.perRow(key, args[0]), args[0]}} }, []value{key}}
}

// group joins the arrays that body gives for each key and its groups.
func (b *binder) group(inputs, keys []value, body value) value {
	streams, ok := b.asStreams(inputs, append([]value{body}, keys...)...)
	if !ok {
		pairs := make([]value, len(inputs))
		for i, input := range inputs {
			pairs[i] = b.transform(input, b.keyed(keys[i]))
		}
		return b.expand(b.compute(jaqlfn.Cogroup, pairs...), b.spread(body, 1+len(inputs)))
	}
	for i, rows := range streams {
		streams[i] = b.transform(rows, b.keyed(keys[i])).(*stream)
	}
	rows, key, groups := b.together(streams)
	node := &plan.Aggregate{Source: plan.Source{Position: b.position()}, Input: rows.node}
	for _, part := range b.keyParts(key) {
		node.Keys = append(node.Keys, b.ids.Define(part))
	}
	// Equal keys may be written differently, as 1 and 1.0 are.
	key = carry(func(from []*expr.Expr, _ bool) *expr.Expr {
		return b.addCall(node, function.First, jaqlfn.Type(), nil, from[0])
	}, b.opaque(key))
	order := []plan.SortKey{{Expr: b.sortKey(key)}}
	if !rows.shuffled {
		order = []plan.SortKey{
			{Expr: b.kernel(jaqlfn.Bucket, vector.Of(vector.Int32), b.expr(key))},
			{Expr: b.addCall(node, function.Earliest, vector.Of(vector.Int64), nil), KeyOrder: vector.KeyOrder{Descending: true}},
		}
	}
	args := []value{key}
	for _, group := range groups {
		group.node, args = node, append(args, group)
	}
	return b.expandRows(rows.through(&plan.Sort{Input: node, Keys: order, Incidental: true}, nil), body, args...)
}

// opaque keeps the shape of a key, and has steps into its parts taken for each group, and not for each row.
func (b *binder) opaque(v value) value {
	switch v := v.(type) {
	case *array:
		return &array{moreslices.Map(v.elements, b.opaque)}
	case *record:
		return &record{moreslices.Map(v.members, func(m member) member { return member{m.name, b.opaque(m.value), m.optional} })}
	case found:
		return found{b.opaque(v.raw), v.at}
	case lazy:
		return computed{v.column(b)}
	default:
		return v
	}
}

// together takes streams of [key, element], and returns one with the rows of all.
func (b *binder) together(streams []*stream) (rows *stream, key value, groups []*bag) {
	if len(streams) == 1 {
		return streams[0], b.element(streams[0].row, 0), []*bag{{element: b.element(streams[0].row, 1)}}
	}
	// A row is [its input's number, key, element of input 0, ...], with null for the others' elements.
	numbered := make([]*stream, len(streams))
	for i, input := range streams {
		parts := slices.Repeat([]value{known(nil)}, 2+len(streams))
		parts[0], parts[1], parts[2+i] = known(int64(i)), b.element(input.row, 0), b.element(input.row, 1)
		numbered[i] = input.through(input.node, &array{parts})
	}
	rows = b.union(numbered)
	for i := range streams {
		groups = append(groups, &bag{element: b.element(rows.row, 2+i), filter: b.hasNumber(rows.row, i).Expr, nullable: !rows.shuffled})
	}
	return rows, b.element(rows.row, 1), groups
}

// keyParts returns expressions that are all equal just when a key is. A record or an array that is written out is not built.
func (b *binder) keyParts(key value) (parts []*expr.Expr) {
	switch key := key.(type) {
	case *array:
		for _, element := range key.elements {
			parts = append(parts, b.keyParts(element)...)
		}
	case *record:
		for _, m := range key.members {
			if m.optional {
				parts = append(parts, b.kernel(jaqlfn.IsDefined, boolType(), b.expr(m.value)), b.key(b.settle(m.value)))
			} else {
				parts = append(parts, b.keyParts(m.value)...)
			}
		}
	default:
		parts = append(parts, b.key(key))
	}
	return parts
}

func (b *binder) distinct(rows *stream) value {
	itself := native{apply: func(args ...value) value { return args[0] }}
	return b.group([]value{rows}, []value{itself}, native{apply: func(args ...value) value { return &array{args[:1]} }})
}
