package pig

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// expression binds one value. The implicit casts are those of TypeCheckingExpVisitor.
func (b *binder) expression(s scope, node syntax.Expr) (result value) {
	switch e := node.(type) {
	case *syntax.Literal:
		return constant(e.Value)
	case *syntax.Column:
		return b.column(s, e)
	case *syntax.Projection:
		result = b.projection(s, e)
	case *syntax.Lookup:
		result = b.lookup(e, b.expression(s, e.Of))
	case *syntax.Map:
		result = b.mapConstant(s, e)
	case *syntax.Operation:
		result = b.operation(s, e)
	case *syntax.Conditional:
		condition := b.condition(s, e.Condition)
		branches := b.branches(e, b.expression(s, e.Then), b.expression(s, e.Else))
		null := expr.Literal(branches[0].expr.Type, nil)
		result = branches[0].with(expr.Case(condition, branches[0].expr, not(condition), branches[1].expr, null))
	case *syntax.Cast:
		result = b.castTo(e, b.expression(s, e.Value), b.declaredType(e.Type))
	case *syntax.Call:
		result = b.call(s, e)
	case *syntax.Tuple:
		result = b.toTuple(e, b.expand(s, e.Members...))
	case *syntax.Bag:
		result = b.toBag(e, b.expand(s, e.Members...))
	default:
		b.fail(node, diag.Errorf("one value is needed here, not several fields"))
	}
	b.checkSize(node, result)
	return result
}

func (b *binder) condition(s scope, node syntax.Expr) *expr.Expr {
	v := b.expression(s, node)
	if v.kind != boolean && !v.isNullLiteral() {
		b.mistyped(node, diag.Errorf("a condition must be boolean, and this is %s", v.kind))
	}
	return b.cast(node, v, boolean).expr
}

func (b *binder) operation(s scope, e *syntax.Operation) value {
	conditions := func() []*expr.Expr {
		return moreslices.Map(e.Operands, func(operand syntax.Expr) *expr.Expr { return b.condition(s, operand) })
	}
	switch e.Operator {
	case "and":
		return scalar(expr.And(conditions()...))
	case "or":
		return scalar(expr.Or(conditions()...))
	case "not":
		return scalar(not(conditions()[0]))
	}
	operands := moreslices.Map(e.Operands, func(operand syntax.Expr) value { return b.expression(s, operand) })
	switch e.Operator {
	case "is null":
		return scalar(isNull(operands[0].expr))
	case "in":
		return scalar(anyEqual(moreslices.Map(operands[1:], func(v value) *expr.Expr { return b.compare(e, "==", operands[0], v) })))
	case "matches":
		for i, operand := range operands {
			if operand.kind != chararray && operand.kind != bytearray {
				b.mistyped(e.Operands[i], diag.Errorf("MATCHES takes a chararray, and this is %s", operand.kind))
			}
			operands[i] = b.cast(e, operand, chararray)
		}
		matches := call(pigfn.Matches, vector.Bool, exprsOf(operands)...)
		if b.try(e.Operands[1], pigfn.NewMatches, new(pigfn.Site), matches); matches.Args[1].Op == expr.OpLiteral {
			matches.Function = pigfn.MatchesLiteral
		}
		return scalar(matches.At(b.script.Position(e.Operands[1])))
	case "+", "-", "*", "/", "%":
		return scalar(b.arithmetic(e, operands))
	case "==", "!=":
		if literal, ok := e.Operands[1].(*syntax.Literal); ok && literal.Value == nil {
			b.steps = append(b.steps, &Warning{diag.New(diag.Warning, "%s null is never true", e.Operator).
				WithHint("Write IS NULL or IS NOT NULL.").At(b.script.Position(e))})
		}
	}
	return scalar(b.compare(e, e.Operator, operands[0], operands[1]))
}

// anyEqual is the OR of some equalities, as a lookup if they compare one text or whole number with many literals.
// Shorter lists stay as they are, which lets a scan skip parts of its input.
func anyEqual(tests []*expr.Expr) *expr.Expr {
	const smallestSet = 12
	sought := tests[0].Args[0]
	var members []any
	for _, test := range tests {
		if member := test.Args[1]; member.Op == expr.OpLiteral && !member.Value.IsNull(0) && test.Args[0].Equal(sought) {
			members = append(members, member.Value.Value(0))
		}
	}
	if kind := sought.Type.Kind; len(members) < max(len(tests), smallestSet) || !kind.IsText() && !kind.IsInteger() {
		return expr.Or(tests...)
	}
	return call(function.InSet, vector.Bool, sought, expr.Literal(vector.ListOf(sought.Type), members))
}

// perRowHint is for a bag that is used as one of its values, as in SUM(a.x * a.y).
const perRowHint = "A bag holds a value for each of its rows. Compute or cast them in a FOREACH before the GROUP."

func (b *binder) arithmetic(e *syntax.Operation, operands []value) *expr.Expr {
	widest := bytearray
	for i, operand := range operands {
		if !operand.kind.isNumber() && operand.kind != bytearray {
			problem := diag.Errorf("%s takes numbers, and this is %s", e.Operator, operand.kind)
			switch operand.kind {
			case chararray:
				problem = problem.WithHint("Cast it, as in (int)x, or join strings with CONCAT.")
			case bag:
				problem = problem.WithHint(perRowHint)
			default:
			}
			b.mistyped(e.Operands[i], problem)
		}
		widest = max(widest, operand.kind)
	}
	if widest == bytearray {
		widest = double
	}
	args := moreslices.Map(operands, func(v value) *expr.Expr { return b.cast(e, v, widest).expr })
	switch {
	case e.Operator == "%" && widest > long && widest != biginteger:
		b.mistyped(e, diag.Errorf("%% takes an int or a long, not a %s", widest))
	case widest >= biginteger:
		return bigArithmetic(e.Operator, widest, args...).At(b.script.Position(e))
	case len(args) == 1:
		return transform(function.Negate, args...)
	case e.Operator == "%":
		args[1] = transform(pigfn.NonZero, args[1]).At(b.script.Position(e))
	}
	names := map[string]string{"+": function.Add, "-": function.Subtract, "*": function.Multiply, "/": function.Divide, "%": function.Remainder}
	return transform(names[e.Operator], args...)
}

func bigArithmetic(operator string, result kind, operands ...*expr.Expr) *expr.Expr {
	return expr.Call(pigfn.BigArithmetic, result.layout(), append([]*expr.Expr{constant(operator).expr}, operands...)...)
}

func (b *binder) compare(at syntax.Node, operator string, left, right value) *expr.Expr {
	sides := b.unify(at, "the sides of "+operator, left, right)
	args := exprsOf(sides)
	switch compared := sides[0].kind; {
	case compared == bag, (compared.isNested() || compared == boolean) && operator != "==" && operator != "!=":
		b.mistyped(at, diag.Errorf("%s cannot compare %s values", operator, compared))
	case args[0].Type.Kind == vector.Tagged:
		args[0] = transform(pigfn.Comparable, args[0], args[1]).At(b.script.Position(at))
	case compared == float, compared == double:
		args = moreslices.Map(args, func(e *expr.Expr) *expr.Expr { return call(pigfn.FloatOrder, vector.Int64, convert(e, vector.Float64)) })
	}
	names := map[string]string{
		"==": function.Equal, "!=": function.NotEqual, "<": function.Less, "<=": function.LessEqual, ">": function.Greater, ">=": function.GreaterEqual,
	}
	return call(names[operator], vector.Bool, args...)
}
