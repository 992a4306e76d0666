package jaql

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func (b *binder) bindNode(node syntax.Node, s *scope) value {
	switch n := node.(type) {
	case *syntax.Literal:
		return known(n.Value)
	case *syntax.Reference:
		if n.Variable.Global != nil {
			return b.global(n.Variable)
		}
		return s.lookUp(n.Variable)
	case *syntax.Array:
		return arrayOf(b.bindAll(n.Elements, s)...)
	case *syntax.Comparator:
		return arrayOf(b.bindAll(n.Keys, s)...)
	case *syntax.Record:
		return b.record(n, s)
	case *syntax.Operation:
		return b.operation(n, s)
	case *syntax.If:
		return b.choose(b.bind(n.Condition, s), func() value { return b.bind(n.Then, s) }, func() value { return b.bind(n.Else, s) })
	case *syntax.Block:
		return b.block(n.Items, s)
	case *syntax.Function:
		return &closure{n, s}
	case *syntax.Call:
		return b.call(n, s)
	case *syntax.Path:
		return b.path(b.bind(n.Input, s), b.bindSteps(n.Steps, s))
	case *syntax.Unroll:
		args := []value{b.bind(n.Input, s)}
		for _, step := range n.Steps {
			args = append(args, b.bind(step.Args[0], s))
		}
		return b.compute(jaqlfn.Unroll, args...)
	default:
		return b.operator(node, s)
	}
}

// constants returns the values, if they are all known.
func constants(values []value) (_ []jaqlfn.Value, ok bool) {
	if slices.ContainsFunc(values, func(v value) bool { _, ok := v.(*constant); return !ok }) {
		return nil, false
	}
	return moreslices.Map(values, func(v value) jaqlfn.Value { return v.(*constant).value }), true
}

func arrayOf(elements ...value) value {
	if all, ok := constants(elements); ok {
		return known(all)
	}
	return &array{elements}
}

// decided returns a condition's value, unless that has to wait for rows.
func (b *binder) decided(condition *expr.Expr) (result jaqlfn.Value, ok bool) {
	if b.depth == 0 {
		return b.constant(computed{condition}), true
	}
	if v, ok := b.folded(computed{condition}).(*constant); ok {
		return v.value, true
	}
	return nil, false
}

// choose binds only one branch if the condition is known.
func (b *binder) choose(condition value, then, otherwise func() value) value {
	test := b.truth(condition)
	switch result, ok := b.decided(test); {
	case !ok:
		return computed{expr.Case(test, b.expr(then()), b.expr(otherwise()))}
	case result == true:
		b.tryOther(otherwise)
		return then()
	default:
		b.tryOther(then)
		return otherwise()
	}
}

func (b *binder) block(items []syntax.Item, s *scope) value {
	if len(items) == 0 {
		return known(nil)
	}
	item, rest := items[0], items[1:]
	v := b.bind(item.Value, s)
	switch {
	case item.Variable != nil:
		return b.let(v, item.Variable.Uses, func(v value) value { return b.block(rest, &scope{item.Variable, v, s}) })
	case len(rest) == 0:
		return v
	case b.depth == 0:
		b.discard(v)
		return b.block(rest, s)
	default:
		return b.let(v, 0, func(value) value { return b.block(rest, s) })
	}
}

func (b *binder) operation(n *syntax.Operation, s *scope) value {
	if n.Operator == "and" || n.Operator == "or" {
		return b.logical(n, s)
	}
	operands := b.bindAll(n.Operands, s)
	switch n.Operator {
	case "not":
		return computed{not(b.truth(operands[0]))}
	case "isnull":
		return b.isNull(operands[0])
	case "isdefined":
		return computed{b.kernel(jaqlfn.IsDefined, boolType(), b.expr(b.step(operands[0], jaqlfn.MemberStep, operands[1])))}
	}
	name, result := operatorKernel(n.Operator)
	return computed{b.kernel(name, result, moreslices.Map(operands, b.expr)...)}
}

func operatorKernel(operator string) (name string, result *vector.Type) {
	if at := slices.Index([]string{"+", "-", "*", "/"}, operator); at >= 0 {
		return []string{jaqlfn.Add, jaqlfn.Subtract, jaqlfn.Multiply, jaqlfn.Divide}[at], jaqlfn.Type()
	}
	return []string{
		jaqlfn.IsEqual, jaqlfn.IsNotEqual, jaqlfn.IsLess, jaqlfn.IsLessEqual, jaqlfn.IsGreater, jaqlfn.IsGreaterEqual, jaqlfn.In, jaqlfn.InstanceOf,
	}[slices.Index([]string{"==", "!=", "<", "<=", ">", ">=", "in", "instanceof"}, operator)], boolType()
}

func (b *binder) isNull(v value) value {
	switch v := v.(type) {
	case *stream:
		return known(false)
	case *bag:
		return computed{b.isNullBag(v)}
	default:
		return computed{isNull(b.expr(v))}
	}
}

// logical binds no operand after one that is known to settle the result.
func (b *binder) logical(n *syntax.Operation, s *scope) value {
	var tests []*expr.Expr
	decisive := n.Operator == "or"
	for _, operand := range n.Operands {
		test := b.truth(b.bind(operand, s))
		result, ok := b.decided(test)
		if ok {
			test = expr.Literal(boolType(), result)
		}
		if tests = append(tests, test); result == decisive {
			break
		}
	}
	if decisive {
		return computed{expr.Or(tests...)}
	}
	return computed{expr.And(tests...)}
}
