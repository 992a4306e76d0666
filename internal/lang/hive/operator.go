package hive

import (
	"math"
	"strings"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// CompatibilityLevel is a property. From 0.13 on, it makes the quotient of two integers a decimal.
const CompatibilityLevel = "hive.compat"

func (b *binder) bindOperator(node *syntax.Operator, args []value) value {
	switch node.Symbol {
	case "and", "or", "not":
		return b.logical(node, args)
	case "+", "-", "*", "/", "%", "div":
		if len(args) == 1 {
			return b.sign(node, args[0])
		}
		return b.binary(node, args[0], args[1])
	case "&", "|", "^":
		return b.bitwise(node, node.Symbol, args)
	case "~":
		return b.bitwise(node, "^", append(args, literal(types.TinyInt, int8(-1))))
	case "is true", "is false":
		v := b.cast(node, args[0], types.Of(types.Boolean))
		if node.Symbol == "is false" {
			v = test(function.Not, v)
		}
		return coalesce(v, literal(types.Boolean, false))
	case "like any", "like all":
		return b.likeMany(node, args)
	case "=", "<>", "<", "<=", ">", ">=", "<=>":
		return b.comparison(node, args[0], args[1])
	case "between":
		if bounds, ok := types.ForComparison(args[1].typ, args[2].typ); ok && b.comparesLists(args) {
			compared, ok := types.ForComparison(args[0].typ, bounds)
			b.castAll(args, compared, ok)
		}
		return b.between(node, args[0], args[1], args[2])
	case "in":
		return b.in(node, args)
	case "is null":
		return test(function.IsNull, args[0])
	case "like":
		return test(hivefn.Like, b.asStrings(node, args)...)
	case "rlike":
		return b.checked(node, test(hivefn.RLike, b.asStrings(node, args)...))
	case "||":
		return b.concat(node, args)
	case "[]":
		return b.index(node, args[0], args[1])
	default:
		return b.interval(node, args[0])
	}
}

func (b *binder) logical(node *syntax.Operator, args []value) value {
	for i, arg := range args {
		args[i] = b.boolean(node.Args[i], arg)
	}
	switch node.Symbol {
	case "and":
		return condition(expr.And(exprs(args)...))
	case "or":
		return b.anyOf(exprs(args))
	default:
		return test(function.Not, args[0])
	}
}

// numeric makes a double of a string or a bare NULL, and rejects what is not a number.
func (b *binder) numeric(at syntax.Node, v value) value {
	if v.typ.IsText() || v.typ.Kind == types.Void {
		return convert(v, types.Of(types.Double))
	}
	if !v.typ.IsNumber() {
		b.fail(WrongArguments, at, "this needs a number, but has %s", v.typ)
	}
	return v
}

func (b *binder) sign(node *syntax.Operator, v value) value {
	if !v.typ.IsInterval() {
		v = b.numeric(node, v)
	}
	switch {
	case node.Symbol == "+":
		return v
	case v.typ.IsInterval():
		return negateInterval(v)
	case v.typ.Kind == types.Decimal:
		return call(hivefn.DecimalOperator+"-", v.typ, convert(literal(types.Int, int32(0)), v.typ), v)
	default:
		return call(function.Negate, v.typ, v)
	}
}

func (b *binder) binary(node *syntax.Operator, left, right value) value {
	if left.typ.IsTime() || left.typ.IsInterval() || right.typ.IsTime() || right.typ.IsInterval() {
		return b.timeArithmetic(node, left, right)
	}
	// A bare NULL is otherwise a double.
	if common, _ := types.Common(left.typ, right.typ); common.IsInteger() && (node.Symbol == "div" || b.has(release.CommonTypes)) {
		left, right = convert(left, common), convert(right, common)
	}
	return b.arithmetic(node, b.numeric(node, left), b.numeric(node, right))
}

func (b *binder) bitwise(at syntax.Node, symbol string, args []value) value {
	result := types.Of(types.TinyInt)
	for _, arg := range args {
		if !arg.typ.IsInteger() && arg.typ.Kind != types.Void {
			b.fail(WrongArguments, at, "this needs an integer, but has %s", arg.typ)
		}
		result.Kind = max(result.Kind, arg.typ.Kind)
	}
	return call(hivefn.BitOperator+symbol, result, convert(args[0], result), convert(args[1], result))
}

// dividesExactly reports whether hive.compat makes the quotient of two integers a decimal.
func (b *binder) dividesExactly() bool {
	level := b.Settings.Property(CompatibilityLevel)
	return level == "0.13" || strings.EqualFold(level, "latest")
}

func (b *binder) arithmetic(node *syntax.Operator, left, right value) value {
	result, _ := types.Common(left.typ, right.typ)
	switch {
	case node.Symbol == "div":
		if !result.IsInteger() {
			b.fail(WrongArguments, node, "DIV needs integers, but has %s and %s", left.typ, right.typ)
		}
		result = types.Of(types.BigInt)
	case result.Kind == types.Decimal, node.Symbol == "/" && result.IsInteger() && b.dividesExactly():
		left, right = b.narrowed(left), b.narrowed(right)
		if result = types.DecimalResult(node.Symbol, left.typ, right.typ); node.Symbol == "+" || node.Symbol == "-" {
			left, right = atScaleOf(left, right), atScaleOf(right, left)
		}
		return call(hivefn.DecimalOperator+node.Symbol, result, left, right)
	case node.Symbol == "/":
		result = types.Of(types.Double)
	}
	name := map[string]string{
		"+": function.Add, "-": function.Subtract, "*": function.Multiply, "/": function.Divide, "div": function.Divide, "%": function.Remainder,
	}[node.Symbol]
	return call(name, result, convert(left, result), convert(right, result))
}

// atScaleOf gives a literal the scale of another decimal, once, so that no row needs it done.
func atScaleOf(v, other value) value {
	if more := other.typ.Scale - v.typ.Scale; v.Op == expr.OpLiteral && more > 0 && v.typ.Precision+more <= types.MaxPrecision {
		return convert(v, types.DecimalOf(v.typ.Precision+more, other.typ.Scale))
	}
	return v
}

func (b *binder) comparison(node *syntax.Operator, left, right value) value {
	left, leftFits := b.fitConstant(left, right)
	right, rightFits := b.fitConstant(right, left)
	if (!leftFits || !rightFits) && (node.Symbol == "=" || node.Symbol == "<=>") {
		return literal(types.Boolean, false)
	}
	return b.compare(node, node.Symbol, left, right)
}

// fitConstant gives a constant the type of the number or char column that it is
// compared with, as TypeCheckProcFactory does. It reports false for a string
// that is no number at all, which makes = false even where the column is null.
func (b *binder) fitConstant(v, other value) (value, bool) {
	if other.Op == expr.OpColumn && other.typ.Kind == types.Char && v.typ.Kind == types.String && b.constant(v) != nil {
		return convert(v, other.typ), true
	}
	if other.Op == expr.OpColumn && other.typ.Kind == types.Decimal && (v.typ.IsFloat() || v.typ.Kind == types.String) && b.has(release.DecimalConstants) {
		if written, ok := b.constant(convert(v, types.Of(types.String))).(string); ok {
			return b.bigDecimalLiteral(string(javalike.Trim([]byte(written)))), true
		}
	}
	if other.Op != expr.OpColumn || !other.typ.IsInteger() && !other.typ.IsFloat() {
		return v, true
	}
	switch boxed := b.constant(v).(type) {
	case string:
		if other.typ.IsInteger() {
			if fitted, ok := integerLiteral(boxed, other.typ.Kind); ok {
				return fitted, true
			}
		}
		_, isNumber := javalike.ParseDouble([]byte(boxed))
		if other.typ.IsFloat() {
			return convert(v, other.typ), isNumber
		}
		return v, isNumber && len(javalike.Trim([]byte(boxed))) == len(boxed)
	case float64:
		if other.typ.Kind == types.Float {
			return convert(v, other.typ), true
		}
	}
	return v, true
}

func (b *binder) compare(at syntax.Node, symbol string, left, right value) value {
	common, ok := types.ForComparison(left.typ, right.typ)
	if !ok {
		b.fail(WrongArguments, at, "%s cannot be compared with %s", left.typ, right.typ)
	}
	if symbol == "<=>" && left.typ.IsText() != right.typ.IsText() {
		// Nulls are looked for before the conversion, so a string that fails it gives null.
		nulls := exprs([]value{test(function.IsNull, left), test(function.IsNull, right)})
		return choice(condition(expr.Or(nulls...)), condition(expr.And(nulls...)), b.compare(at, "=", left, right))
	}
	switch {
	case common.Kind == types.Decimal:
		left, right = b.widenDecimals(left, right, common)
	case common.IsFloat() && b.ignoresNaN(symbol, b.convert(left, common), b.convert(right, common)):
		left, right = b.convert(left, common), b.convert(right, common)
	default:
		left, right = orderKey(b.convert(left, common), true), orderKey(b.convert(right, common), true)
	}
	if symbol == "<=>" {
		return condition(nullSafeEqual(left.Expr, right.Expr))
	}
	name := map[string]string{
		"=": function.Equal, "<>": function.NotEqual, "<": function.Less, "<=": function.LessEqual, ">": function.Greater, ">=": function.GreaterEqual,
	}[symbol]
	return test(name, left, right)
}

// ignoresNaN reports whether Java's comparison of two floats gives Hive's answer, in which NaN is the
// largest. It does if a number is on the side that should be the larger. Statistics can answer that form.
func (b *binder) ignoresNaN(symbol string, left, right value) bool {
	isNumber := func(v value) bool {
		number, ok := b.constant(convert(v, types.Of(types.Double))).(float64)
		return ok && !math.IsNaN(number)
	}
	return !strings.HasPrefix(symbol, ">") && isNumber(right) || symbol != "<" && symbol != "<=" && isNumber(left)
}

// asTypeOf returns a constant in the type of a decimal, if that holds it exactly, so that the decimal needs no conversion.
func (b *binder) asTypeOf(constant, decimal value) (value, bool) {
	if decimal.typ.Kind != types.Decimal {
		return constant, false
	}
	fitted, printed := convert(constant, decimal.typ), b.constant(text(hivefn.Format, constant))
	return fitted, printed != nil && printed == b.constant(text(hivefn.Format, fitted))
}

// widenDecimals brings two exact numbers to one type. Where 38 digits cannot
// hold both, rounding would make unequal values equal, so the sign of their
// difference is compared with zero instead.
func (b *binder) widenDecimals(left, right value, common types.Type) (value, value) {
	if fitted, ok := b.asTypeOf(right, left); ok {
		return left, fitted
	}
	if fitted, ok := b.asTypeOf(left, right); ok {
		return fitted, right
	}
	x, y := convert(left, left.typ.AsDecimal()), convert(right, right.typ.AsDecimal())
	if max(x.typ.Scale, y.typ.Scale) == common.Scale {
		return convert(left, common), convert(right, common)
	}
	sign := types.DecimalOf(1, 0)
	return call(hivefn.DecimalOperator+"<=>", sign, x, y), convert(literal(types.Int, int32(0)), sign)
}

// orderKey replaces a float by its key. Other values compare as they are.
func orderKey(v value, zerosEqual bool) value {
	if !v.typ.IsFloat() {
		return v
	}
	return call(hivefn.FloatKey, types.Of(types.BigInt), v, literal(types.Boolean, zerosEqual))
}

func nullSafeEqual(left, right *expr.Expr) *expr.Expr {
	x, y := value{Expr: left}, value{Expr: right}
	return expr.Coalesce(test(function.Equal, x, y).Expr, expr.And(test(function.IsNull, x).Expr, test(function.IsNull, y).Expr))
}

// between follows GenericUDFBetween, in which a null lower bound gives null even above the upper one.
func (b *binder) between(node *syntax.Operator, v, low, high value) value {
	above, below := b.compare(node, ">=", v, low), b.compare(node, "<=", v, high)
	common, _ := types.ForComparison(v.typ, low.typ)
	if b.constant(b.convert(low, common)) != nil && v.typ.IsText() == common.IsText() {
		return condition(expr.And(above.Expr, below.Expr))
	}
	return choice(above, below, above)
}
