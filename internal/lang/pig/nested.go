package pig

import (
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file binds the block of a FOREACH. Its operators become expressions over bags.

// local is an alias in a block: a value, or a formula. As in Pig, a formula is
// bound wherever it is used, so inside an operator it reads that bag's fields.
type local struct {
	value   value
	formula syntax.Expr
	// earlier are the aliases that the formula sees.
	earlier map[string]local
}

// block returns the scope of the GENERATE that follows some assignments.
func (b *binder) block(s scope, assignments []syntax.Local) scope {
	s.locals = map[string]local{}
	for _, assignment := range assignments {
		assigned := local{formula: assignment.Value, earlier: s.locals}
		if v, isBag := b.nestedOperator(s, assignment.Value); isBag {
			b.checkSize(assignment.Value, v)
			assigned = local{value: v.named(assignment.Name.Text)}
		}
		s.locals = maps.Clone(s.locals)
		s.locals[assignment.Name.Text] = assigned
	}
	return s
}

func (b *binder) nestedOperator(s scope, node syntax.Node) (result value, isOperator bool) {
	switch n := node.(type) {
	case *syntax.Projection:
		if of, ok := n.Of.(*syntax.Column); !ok || of.Name != "" && !s.has(of.Name) || b.column(s, of).kind != bag {
			return value{}, false
		}
		return b.nestedInput(s, n), true
	case *syntax.Filter:
		input := b.nestedInput(s, n.Input)
		column, inner := b.inside(s, input)
		return input.with(expr.Where(input.expr, column, b.condition(inner, n.Condition))), true
	case *syntax.Distinct:
		input := b.nestedInput(s, n.Input)
		return input.with(transform(function.DistinctList, input.expr)), true
	case *syntax.Order:
		return b.nestedOrder(s, n), true
	case *syntax.Limit:
		input, count := b.nestedInput(s, n.Input), b.count(s, n.Count)
		if literal, known := literalLong(count); known && input.expr.IsCall(function.SortList) {
			args := slices.Clone(input.expr.Args)
			earlier, _ := literalLong(args[1])
			args[1] = constant(min(earlier, literal)).expr
			return input.with(expr.Call(function.SortList, input.expr.Type, args...)), true
		}
		return input.with(transform(function.Head, input.expr, count)), true
	case *syntax.Cross:
		return b.nestedCross(s, n), true
	case *syntax.Foreach:
		input := b.nestedInput(s, n.Input)
		column, inner := b.inside(s, input)
		terms := moreslices.Map(n.Items, func(item syntax.Item) []value { return b.expand(inner, item.Value) })
		row, _, loops := b.generate(n.Items, terms, s.from.reduced)
		return b.loopOver(n, append([]*plan.Flatten{{List: input.expr, Element: column}}, loops...), row).withTupleOf(input), true
	}
	return value{}, false
}

// nestedInput binds the bag that an operator reads, to which a null bag is empty.
func (b *binder) nestedInput(s scope, node syntax.Node) value {
	if projection, ok := node.(*syntax.Projection); ok {
		if of, ok := projection.Of.(*syntax.Column); ok && b.column(s, of).kind == bag {
			input := b.nestedInput(s, of)
			picked := b.projection(scope{row: []value{input}}, &syntax.Projection{Span: projection.Span, Of: &syntax.Column{Span: of.Span}, Columns: projection.Columns})
			return picked.named(input.name).withTupleOf(input)
		}
	}
	v := b.expression(s, node)
	switch {
	case v.kind == bytearray:
		v = b.cast(node, v, bag)
	case v.kind != bag:
		b.fail(node, diag.Errorf("the input must be a bag, and this is %s", v.kind))
	}
	if column, ok := node.(*syntax.Column); ok && s.locals[column.Name].value.expr != nil || b.groupBags[v.expr.Column] && v.expr.Op == expr.OpColumn {
		return v
	}
	return v.with(expr.Coalesce(v.expr, expr.Literal(v.expr.Type, []any{})))
}

// withTupleOf gives a bag's tuple the name that another's has.
func (v value) withTupleOf(other value) value {
	v.fields = []field{{other.fields[0].name, v.fields[0].dataType}}
	return v
}

// inside returns the column and the scope of each tuple in a bag.
func (b *binder) inside(s scope, of value) (expr.Column, scope) {
	column, element := b.element(of)
	return column, scope{row: element.members(), locals: s.locals, outer: &s, from: s.from}
}

func (b *binder) nestedOrder(s scope, order *syntax.Order) value {
	input := b.nestedInput(s, order.Input)
	column, inner := b.inside(s, input)
	keyed, options := []value{untyped(column.Ref())}, []*expr.Expr{constant(noLimit).expr}
	for _, key := range b.sortKeys(inner.row, order.Keys) {
		keyed, options = append(keyed, untyped(key.Expr)), append(options, constant(key.Descending).expr)
	}
	list := expr.Each(input.expr, column, b.pack(order, keyed).expr)
	return input.with(expr.Call(function.SortList, input.expr.Type, append([]*expr.Expr{list}, options...)...))
}

// nestedCross varies its first input fastest, as POCross does.
func (b *binder) nestedCross(s scope, cross *syntax.Cross) value {
	var loops []*plan.Flatten
	var row []value
	inputs := moreslices.Map(cross.Inputs, func(node syntax.Relation) value { return b.nestedInput(s, node) })
	for _, input := range inputs {
		column, element := b.element(input)
		loops, row = slices.Insert(loops, 0, &plan.Flatten{List: input.expr, Element: column}), append(row, qualify(input.name, element.members())...)
	}
	return b.loopOver(cross, loops, row).withTupleOf(inputs[0])
}

// loopOver is the bag of a row for each turn of nested loops, the outermost first.
func (b *binder) loopOver(at syntax.Node, loops []*plan.Flatten, row []value) value {
	element := b.pack(at, row)
	list := element.expr
	for i, loop := range slices.Backward(loops) {
		if list = expr.Each(loop.List, loop.Element, list); i < len(loops)-1 {
			list = expr.Call(function.JoinLists, vector.ListOf(element.expr.Type), list)
		}
	}
	return value{field: field{dataType: bagOf(element.dataType)}, expr: list}
}

// nestedRow is the row of a bag in the block of a FOREACH, for DESCRIBE.
func (b *binder) nestedRow(at syntax.Node, of *relation, name string) []value {
	found := of.locals[name].value
	if found.expr == nil {
		b.fail(at, diag.Errorf("%s has no block with a bag called %s", of.name, name))
	}
	_, element := b.element(found)
	return element.members()
}
