package hive

import (
	"math"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func numberBuiltins() []*Builtin {
	constant := func(number float64) rule {
		return func(*binder, *syntax.Call, []value) value { return literal(types.Double, number) }
	}
	return []*Builtin{
		declare("round", "number, int? -> number", "The number rounded to a count of places, halves away from zero. For a decimal the count is a constant.", "round(2.45, 1) => 2.5", (*binder).round),
		declare("bround", "number, int? -> number", "Like round, but halves go to the even digit.", "bround(2.45, 1) => 2.4", (*binder).round),
		declare("floor", "number -> bigint or decimal", "The number rounded down.", "floor(-1.2) => -2", (*binder).wholeNumber),
		declare("ceil ceiling", "number -> bigint or decimal", "The number rounded up.", "ceil(1.2) => 2", (*binder).wholeNumber),
		declare("abs", "number -> number", "The number without its sign.", "abs(-3) => 3", (*binder).abs),
		declare("sign", "number -> double, or int for a decimal", "-1, 0 or 1.", "sign(-7) => -1.0", (*binder).signum),
		declare("positive", "number -> number", "The number itself.", "positive(-3) => -3", asOperator("+")),
		declare("negative", "number -> number", "The number with the other sign.", "negative(-3) => 3", asOperator("-")),
		declare("mod", "number, number -> number", "The remainder, with the sign of the first number.", "mod(-7, 3) => -1", asOperator("%")),
		declare("pmod", "number, number -> number", "The remainder, with the sign of the divisor.", "pmod(-7, 3) => 2", (*binder).pmod),
		declare("sqrt", "double -> double", "The square root, or null below 0.", "sqrt(2) => 1.4142135623730951", nil),
		declare("cbrt", "double -> double", "The cube root.", "cbrt(27) => 3.0", nil),
		declare("power pow", "double, double -> double", "The first number raised to the second.", "power(2, 10) => 1024.0", nil),
		declare("exp", "double -> double", "e raised to the number.", "exp(2) => 7.38905609893065", nil),
		declare("ln", "double -> double", "The natural logarithm, or null for 0 and below.", "ln(10) => 2.302585092994046", nil),
		declare("log", "double?, double -> double", "The logarithm to a base above 1, by default e.", "log(2, 8) => 3.0",
			func(b *binder, node *syntax.Call, args []value) value {
				if len(args) == 1 {
					return b.plainAs("hive.ln", node, args)
				}
				return b.plain(node, args)
			}),
		declare("log2", "double -> double", "The logarithm to base 2.", "log2(8) => 3.0", nil),
		declare("log10", "double -> double", "The logarithm to base 10.", "log10(1000) => 3.0", nil),
		declare("sin", "double -> double", "The sine of an angle in radians.", "sin(1) => 0.8414709848078965", nil),
		declare("cos", "double -> double", "The cosine.", "cos(1) => 0.5403023058681398", nil),
		declare("tan", "double -> double", "The tangent.", "tan(1) => 1.5574077246549023", nil),
		declare("asin", "double -> double", "The arc sine, in radians.", "asin(1) => 1.5707963267948966", arcFunction(hivefn.AsinOrNull)),
		declare("acos", "double -> double", "The arc cosine.", "acos(0) => 1.5707963267948966", arcFunction(hivefn.AcosOrNull)),
		declare("atan", "double -> double", "The arc tangent.", "atan(1) => 0.7853981633974483", nil),
		declare("degrees", "double -> double", "An angle in radians, as degrees.", "degrees(1) => 57.29577951308232", nil),
		declare("radians", "double -> double", "An angle in degrees, as radians.", "radians(180) => 3.141592653589793", nil),
		declare("pi", "-> double", "The number π.", "pi() => 3.141592653589793", constant(math.Pi)),
		declare("e", "-> double", "The base of natural logarithms.", "e() => 2.718281828459045", constant(math.E)),
		declare("factorial", "int -> bigint", "The product of 1 to the number, or null outside 0 to 20.", "factorial(5) => 120", nil),
		declare("rand", "bigint? -> double", "A random number from 0 up to 1. With a seed, each worker gives Java's numbers for it.", "rand(42) => 0.7275636800328681", nil),
		declare("shiftleft", "integer, int -> int or bigint", "Java's <<.", "shiftleft(3, 2) => 12", (*binder).shift),
		declare("shiftright", "integer, int -> int or bigint", "Java's >>.", "shiftright(-8, 1) => -4", (*binder).shift),
		declare("shiftrightunsigned", "integer, int -> int or bigint", "Java's >>>.", "shiftrightunsigned(-8, 28) => 15", (*binder).shift),
		declare("width_bucket", "number, number, number, int -> int", "Which of so many equal steps from the second number to the third holds the first, from 1.",
			"width_bucket(35, 0, 100, 10) => 4", (*binder).widthBucket),
	}
}

// kernelOf names the kernel of the builtin that a script calls.
func kernelOf(node *syntax.Call) string { return "hive." + FindBuiltin(node.Name.Text).Name() }

// numberArgument makes a double of text or a bare NULL, and rejects what is not a number.
func (b *binder) numberArgument(node *syntax.Call, args []value, i int) value {
	if args[i].typ.IsNumber() {
		return args[i]
	}
	return b.argument(node.Args[i], args[i], types.Of(types.Double))
}

// atLeastInt widens tinyint and smallint, as Java's arithmetic does.
func atLeastInt(v value) value {
	if v.typ.Kind == types.TinyInt || v.typ.Kind == types.SmallInt {
		return convert(v, types.Of(types.Int))
	}
	return v
}

func (b *binder) round(node *syntax.Call, args []value) value {
	number, places := b.numberArgument(node, args, 0), literal(types.Int, int32(0))
	if len(args) == 2 {
		places = convert(b.argument(node.Args[1], args[1], types.Of(types.BigInt)), places.typ)
	}
	result := number.typ
	if result.Kind == types.Decimal {
		count, ok := b.constant(places).(int32)
		if len(expr.Columns(places.Expr)) > 0 {
			b.fail(WrongArguments, node.Args[1], "for a decimal, the number of places must be a constant")
		}
		if result, places = result.Rounded(int(count)), literal(types.Int, count); !ok {
			return literalOf(result, nil)
		}
	}
	return call(kernelOf(node), result, number, places)
}

// wholeNumber follows GenericUDFFloorCeilBase, in which even a bigint passes through a double.
func (b *binder) wholeNumber(node *syntax.Call, args []value) value {
	number := b.numberArgument(node, args, 0)
	if t := number.typ; t.Kind == types.Decimal {
		return call(kernelOf(node), types.DecimalOf(min(t.Precision-t.Scale+1, types.MaxPrecision), 0), number)
	}
	return call(kernelOf(node), types.Of(types.BigInt), convert(number, types.Of(types.Double)))
}

func (b *binder) abs(node *syntax.Call, args []value) value {
	number := atLeastInt(b.numberArgument(node, args, 0))
	if number.typ.Kind == types.Float {
		number = convert(number, types.Of(types.Double))
	}
	return call(hivefn.Abs, number.typ, number)
}

func (b *binder) signum(node *syntax.Call, args []value) value {
	if args[0].typ.Kind == types.Decimal {
		return call(hivefn.Sign, types.Of(types.Int), args[0])
	}
	number := b.argument(node.Args[0], args[0], types.Of(types.Double))
	return call(hivefn.Sign, number.typ, number)
}

func asOperator(symbol string) rule {
	return func(b *binder, node *syntax.Call, args []value) value {
		return b.bindOperator(&syntax.Operator{Span: node.Span, Symbol: symbol, Args: node.Args}, args)
	}
}

// pmod is (a % b + b) % b, as in GenericUDFPosMod.
func (b *binder) pmod(node *syntax.Call, args []value) value {
	apply := func(symbol string, args ...value) value { return asOperator(symbol)(b, node, args) }
	left, right := b.numberArgument(node, args, 0), b.numberArgument(node, args, 1)
	result, _ := types.Common(left.typ, right.typ)
	if result.Kind == types.Decimal {
		result, _ = types.Common(b.narrowed(left).typ, b.narrowed(right).typ)
	}
	right = atLeastInt(right)
	return convert(apply("%", apply("+", apply("%", left, right), right), right), result)
}

func arcFunction(orNull string) rule {
	return func(b *binder, node *syntax.Call, args []value) value {
		if b.has(release.NullArcs) {
			return b.plainAs(orNull, node, args)
		}
		return b.plain(node, args)
	}
}

func (b *binder) shift(node *syntax.Call, args []value) value {
	number := args[0]
	if number.typ.Kind != types.BigInt {
		number = b.argument(node.Args[0], number, types.Of(types.Int))
	}
	return call(kernelOf(node), number.typ, number, b.argument(node.Args[1], args[1], types.Of(types.Int)))
}

func (b *binder) widthBucket(node *syntax.Call, args []value) value {
	for i, arg := range args {
		if !arg.typ.IsNumber() && arg.typ.Kind != types.Void {
			b.fail(WrongArgumentType, node.Args[i], "this must be a number, but is %s", arg.typ)
		}
	}
	args[3] = convert(args[3], types.Of(types.Int))
	if args[0] = atLeastInt(args[0]); args[0].typ.Kind == types.Void {
		return literal(types.Int, nil)
	}
	b.unify(node, "the value and the bounds", args[:3])
	return b.checked(node, call(hivefn.WidthBucket, args[3].typ, args...))
}
