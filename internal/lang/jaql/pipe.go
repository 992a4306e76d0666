package jaql

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

func (b *binder) operator(node syntax.Node, s *scope) value {
	in := func(f *syntax.Function) value { return &closure{f, s} }
	switch n := node.(type) {
	case *syntax.Filter:
		input, test := b.operand(n.Input, s), in(n.Test)
		if b.tolerance.limit > 0 {
			test = b.orNull(test, b.tolerance)
		}
		return b.filter(input, test)
	case *syntax.Transform:
		input := b.operand(n.Input, s)
		if b.tolerance.limit > 0 {
			return b.expand(input, b.tolerant(in(n.Body), b.tolerance))
		}
		return b.transform(input, in(n.Body))
	case *syntax.Expand:
		return b.expand(b.operand(n.Input, s), in(n.Body))
	case *syntax.Sort:
		return b.sort(b.operand(n.Input, s), b.bind(n.By, s))
	case *syntax.Group:
		return b.group(b.operands(n.Inputs, s), moreslices.Map(n.Keys, in), in(n.Body))
	case *syntax.Join:
		return b.join(n, s)
	case *syntax.Split:
		return b.split(b.operand(n.Input, s), moreslices.Map(n.Tests, in), b.bindAll(n.Targets, s))
	case *syntax.While:
		return b.callKernel(loop, b.bind(n.Start, s), in(n.Test), in(n.Step))
	default:
		panic(diag.New(diag.Bug, "the binder has no case for a %T", node))
	}
}

// perRow applies a function to values that may vary from row to row.
func (b *binder) perRow(f value, args ...value) (result value) {
	if own, ok := f.(native); ok {
		return own.apply(args...)
	}
	bind := func() { result = b.apply(f, args, nil) }
	if b.depth > 0 {
		b.depth++
		bind()
		b.depth--
		return result
	}
	switch b.attempt(func() {
		// A call node would need a group's whole array.
		b.mayNeedRoom = !slices.ContainsFunc(args, func(v value) bool { _, ok := v.(*bag); return ok })
		bind()
	}) {
	case needsRow{}:
		return b.dynamic(f, args, nil)
	case needsRoom{}:
		return b.callKernel(callByRow, append([]value{f, known("")}, args...)...)
	default:
		return result
	}
}

// overRows binds a function for a stream's rows. It returns the stream marked as volatile if the result is.
func (b *binder) overRows(rows *stream, f value, args ...value) (*stream, value) {
	before := b.volatiles
	result, marked := b.perRow(f, args...), *rows
	marked.volatile = rows.volatile || b.volatiles != before
	return &marked, result
}

// knownLength is 0 unless a list has the elements of a constant.
func knownLength(list *expr.Expr) int {
	if list.Op != expr.OpCall || len(list.Args) != 1 || list.Args[0].Op != expr.OpLiteral || jaqlfn.KindAt(list.Args[0].Value, 0) != vector.List {
		return 0
	}
	return int(list.Args[0].Value.TaggedValues(vector.List).Spans()[0].Length)
}

// overList binds a function for the elements of a list.
func (b *binder) overList(list *expr.Expr, f value) (element expr.Column, result value) {
	const long = 500
	if b.mayNeedRoom && knownLength(list) > long && !static(f) {
		panic(needsRoom{})
	}
	element = b.ids.New(jaqlfn.Type())
	return element, b.perRow(f, computed{element.Ref()})
}

// overBag binds a function for the rows that go into a group. It reports false if that would not be the same as for the group's elements.
func (b *binder) overBag(input, f value) (_ *bag, result value, ok bool) {
	group, ok := input.(*bag)
	if !ok || !static(f) {
		return nil, nil, false
	}
	const fairCost = 500
	changed := *group
	changed.nullable, result = false, b.perRow(f, group.element)
	return &changed, result, b.cost(fairCost, result) <= fairCost
}

// asArray gives an empty array for a null.
func (b *binder) asArray(v value) value {
	switch v := v.(type) {
	case *stream:
		return v
	case *bag:
		return &bag{v.node, v.element, v.filter, false}
	default:
		return computed{b.list(v)}
	}
}

func (b *binder) filter(input, test value) value {
	if rows, ok := input.(*stream); ok && static(test) {
		rows, passes := b.overRows(rows, test, rows.row)
		return rows.through(&plan.Filter{Input: rows.node, Condition: b.truth(passes)}, rows.row)
	}
	if group, passes, ok := b.overBag(input, test); ok {
		group.filter = expr.And(append(group.filter.Conjuncts(), b.truth(passes))...)
		return group
	}
	list := b.list(input)
	element, passes := b.overList(list, test)
	return computed{expr.Where(list, element, b.truth(passes))}
}

func (b *binder) transform(input, body value) value {
	if rows, ok := input.(*stream); ok && static(body) {
		hidden := b.hidden
		rows, row := b.overRows(rows, body, rows.row)
		return b.transformed(rows, row, b.hidden != hidden)
	}
	if group, element, ok := b.overBag(input, body); ok {
		group.element = element
		return group
	}
	list := b.list(input)
	element, result := b.overList(list, body)
	return computed{expr.Each(list, element, b.expr(result))}
}

// transformed computes a row that may have effects even if nothing reads it.
func (b *binder) transformed(rows *stream, row value, hasEffects bool) *stream {
	if !hasEffects {
		return b.withRow(rows, row)
	}
	rows = b.withRow(rows, computed{b.expr(row)})
	missing := isNull(b.expr(rows.row))
	return rows.through(&plan.Filter{Input: rows.node, Condition: expr.Or(missing, not(missing))}, rows.row)
}

func (b *binder) expand(input, body value) value {
	if rows, ok := input.(*stream); ok && static(body) {
		return b.expandRows(rows, body, rows.row)
	}
	list := b.list(input)
	element, result := b.overList(list, body)
	if one, ok := result.(*array); ok && len(one.elements) == 1 {
		return computed{expr.Each(list, element, b.expr(one.elements[0]))}
	}
	return computed{b.kernel(function.JoinLists, listType(), expr.Each(list, element, b.list(result)))}
}

func (b *binder) expandRows(rows *stream, body value, args ...value) *stream {
	hidden := b.hidden
	rows, result := b.overRows(rows, body, args...)
	if one, ok := result.(*array); ok && len(one.elements) == 1 {
		return b.transformed(rows, one.elements[0], b.hidden != hidden)
	}
	element := b.ids.New(jaqlfn.Type())
	return rows.through(&plan.Flatten{Input: rows.node, List: b.list(result), Element: element}, computed{element.Ref()})
}

// spread applies a function to the elements of an array of a known length.
func (b *binder) spread(f value, count int) native {
	return native{func(args ...value) value {
		elements := make([]value, count)
		for i := range elements {
			elements[i] = b.element(args[0], i)
		}
		return b.perRow(f, elements...)
	}, []value{f}}
}

func (b *binder) key(v value) *expr.Expr {
	return b.kernel(jaqlfn.Key, vector.Of(vector.Bytes), b.expr(v))
}

func (b *binder) sortKey(v value) *expr.Expr {
	return b.kernel(jaqlfn.SortKey, vector.Of(vector.Bytes), b.expr(v))
}

func (b *binder) sort(input, by value) value {
	if _, ok := by.(*closure); !ok {
		by = known(b.constant(by))
	}
	var comparator *syntax.Comparator
	if f, _ := b.resolve(by); f != nil && len(f.Parameters) == 1 {
		comparator, _ = f.Body.(*syntax.Comparator)
	}
	if comparator == nil {
		b.fail(diag.Errorf("sort using needs a comparator, such as cmp(x) [x.name desc]"))
	}
	if len(comparator.Keys) == 0 {
		return input
	}
	if rows, ok := input.(*stream); ok && static(by) {
		marked, keys := b.overRows(rows, by, rows.row)
		marked = b.withRow(marked, &array{[]value{rows.row, keys}})
		node := &plan.Sort{Input: marked.node}
		for i, descending := range comparator.Descending {
			node.Keys = append(node.Keys, plan.SortKey{Expr: b.sortKey(b.element(b.element(marked.row, 1), i)), KeyOrder: vector.KeyOrder{Descending: descending}})
		}
		return marked.through(node, b.element(marked.row, 0)).serial()
	}
	list := b.kernel(jaqlfn.ElementsOrNull, listType(), b.expr(input))
	element, keys := b.overList(list, by)
	members, options := []*expr.Expr{element.Ref()}, []*expr.Expr{expr.Literal(vector.Of(vector.Int64), int64(math.MaxInt64))}
	for i, descending := range comparator.Descending {
		members, options = append(members, b.sortKey(b.element(keys, i))), append(options, expr.Literal(boolType(), descending))
	}
	fields := moreslices.Map(members, func(e *expr.Expr) vector.Field { return vector.Field{Type: e.Type} })
	keyed := expr.Each(list, element, expr.Call(function.MakeStruct, vector.StructOf(fields...), members...))
	return computed{tagged(b.kernel(function.SortList, listType(), append([]*expr.Expr{keyed}, options...)...))}
}

func (b *binder) split(input value, tests, targets []value) value {
	b.beginEffect()
	// Each element is paired with the number of its target.
	numbered := b.inTurn(b.transform(input, native{func(args ...value) value {
		var arms []*expr.Expr
		for i, test := range tests {
			arms = append(arms, b.truth(b.perRow(test, args[0])), b.expr(known(int64(i))))
		}
		return &array{[]value{computed{expr.Case(append(arms, b.expr(known(nil)))...)}, args[0]}}
	}, tests}))
	return b.share(numbered, func(numbered value) value {
		for i, target := range targets {
			b.discard(b.apply(target, []value{b.withNumber(numbered, i)}, nil))
		}
		return known(nil)
	})
}

// withNumber takes an array of [number, element], and gives the elements of one number.
func (b *binder) withNumber(pairs value, number int) value {
	return b.transform(b.filter(pairs, native{apply: func(args ...value) value { return b.hasNumber(args[0], number) }}), b.picker(1))
}

// hasNumber tests the first element of an array.
func (b *binder) hasNumber(pair value, number int) computed {
	return computed{b.kernel(jaqlfn.IsEqual, boolType(), b.expr(b.element(pair, 0)), b.expr(known(int64(number))))}
}

// picker is the function that takes one element of an array.
func (b *binder) picker(index int) native {
	return native{apply: func(args ...value) value { return b.element(args[0], index) }}
}
