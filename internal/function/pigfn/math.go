package pigfn

import (
	"math"
	"math/big"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// OfDouble declares a function from a double to a double.
func OfDouble(names, help, example string, body func(float64) float64) *Builtin {
	return Declare(names, "double -> @:double", help, example, Unary(body))
}

func mathBuiltins() []*Builtin {
	bigAbs := Boxed(func(args []any) (any, error) {
		number := args[0].(vector.BigNumber)
		return vector.BigNumber{Unscaled: new(big.Int).Abs(number.Unscaled), Scale: number.Scale}, nil
	})
	return []*Builtin{
		Declare("ABS DoubleAbs FloatAbs IntAbs LongAbs BigIntegerAbs BigDecimalAbs", "double -> @:double", "Drops the sign.", "ABS(-3) => 3", Unary(math.Abs)).
			Or("float -> @:float", Unary(func(x float32) float32 { return float32(math.Abs(float64(x))) })).
			Or("int -> @:int", Unary(func(x int32) int32 { return max(x, -x) })).
			Or("long -> @:long", Unary(func(x int64) int64 { return max(x, -x) })).
			Or("biginteger -> x:biginteger", bigAbs).Or("bigdecimal -> x:bigdecimal", bigAbs),
		OfDouble("CEIL", "Rounds up.", "CEIL(1.2) => 2.0", math.Ceil),
		OfDouble("FLOOR", "Rounds down.", "FLOOR(-1.2) => -2.0", math.Floor),
		Declare("ROUND DoubleRound FloatRound", "double -> @:long", "Rounds to the nearest whole number. A half goes up.", "ROUND(-2.5) => -2",
			Unary(func(x float64) int64 { return javalike.Saturate[int64](javalike.RoundHalfUpward(x)) })).
			Or("float -> @:int", Unary(func(x float32) int32 { return javalike.Saturate[int32](javalike.RoundHalfUpward(float64(x))) })),
		Declare("ROUND_TO DoubleRoundTo FloatRoundTo", "double, int, int? -> double",
			"Rounds to some places. The last argument is the number of a Java RoundingMode: 6, half to even, unless given.",
			"ROUND_TO(2.345, 2) => 2.34", Rowwise(roundTo[float64])).Or("float, int, int? -> float", Rowwise(roundTo[float32])).With(Fallible),
		OfDouble("SQRT", "The square root.", "SQRT(2) => 1.4142135623730951", math.Sqrt),
		OfDouble("CBRT", "The cube root.", "CBRT(27) => 3.0", javalike.Cbrt),
		OfDouble("EXP", "Raises e to a power.", "EXP(2) => 7.38905609893065", javalike.Exp),
		OfDouble("LOG", "The natural logarithm.", "LOG(10) => 2.302585092994046", javalike.Log),
		OfDouble("LOG10", "The logarithm to base 10.", "LOG10(1000) => 3.0", javalike.Log10),
		OfDouble("SIN", "The sine of an angle in radians.", "SIN(1) => 0.8414709848078965", javalike.Sin),
		OfDouble("COS", "The cosine.", "COS(1) => 0.5403023058681398", javalike.Cos),
		OfDouble("TAN", "The tangent.", "TAN(1) => 1.5574077246549023", javalike.Tan),
		OfDouble("ASIN", "The arc sine, in radians.", "ASIN(1) => 1.5707963267948966", javalike.Asin),
		OfDouble("ACOS", "The arc cosine.", "ACOS(0.5) => 1.0471975511965979", javalike.Acos),
		OfDouble("ATAN", "The arc tangent.", "ATAN(1) => 0.7853981633974483", javalike.Atan),
		OfDouble("SINH", "The hyperbolic sine.", "SINH(1) => 1.1752011936438014", javalike.Sinh),
		OfDouble("COSH", "The hyperbolic cosine.", "COSH(0) => 1.0", javalike.Cosh),
		OfDouble("TANH", "The hyperbolic tangent.", "TANH(1) => 0.7615941559557649", javalike.Tanh),
		Declare("RANDOM", "-> @:double", "A random number from 0 up to 1. With a seed, each worker gives Java's numbers for it.",
			"RANDOM() => 0.7275636800328681", newRandom).Constructed("[seed]", "'42'").With(Volatile),
	}
}

func roundTo[T float32 | float64](_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
	value, mode := vector.Cells[T](args[0])[row], javalike.RoundHalfEven
	if len(args) > 2 {
		mode = javalike.Rounding(vector.Cells[int32](args[2])[row])
	}
	rounded, ok := javalike.RoundDouble(float64(value), vector.Cells[int32](args[1])[row], mode, 8*out.Type.Kind.Width())
	if !ok {
		return diag.New(diag.BadData, "ROUND_TO cannot round %s in mode %d", Print(value), mode)
	}
	vector.Cells[T](out)[row] = T(rounded)
	return nil
}

func newRandom(s *Site) (function.Kernel, error) {
	var next func() float64
	if len(s.Options) > 0 {
		seed, err := strconv.ParseInt(s.Options[0], 10, 64)
		if err != nil {
			return nil, diag.Errorf("RANDOM's seed must be a whole number")
		}
		next = javalike.NewRandom(seed).Double
	}
	return func(ctx function.Context, _ []*vector.Vector, out *vector.Vector) error {
		if next == nil {
			next = javalike.NewRandom(function.Entropy(ctx)).Double
		}
		for row, results := 0, vector.Cells[float64](out); row < len(results); row++ {
			results[row] = next()
		}
		return nil
	}, nil
}
