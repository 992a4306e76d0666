package piggybank

import (
	"math"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func mathBuiltins() []*pigfn.Builtin {
	ofTwo := func(name, help, example string, body func(x, y float64) float64) *pigfn.Builtin {
		return pigfn.Declare(name, "double, double -> @:double", help, example, pigfn.Binary(body))
	}
	extreme := func(name, suffix, help, answer string) *pigfn.Builtin {
		largest := name == "MAX"
		return pigfn.Declare(name+" Double"+suffix+" Float"+suffix+" Int"+suffix+" Long"+suffix, "double, double -> @:double", help, name+"(1, 2) => "+answer, either[float64](largest)).
			Or("float, float -> @:float", either[float32](largest)).Or("int, int -> @:int", either[int32](largest)).
			Or("long, long -> @:long", either[int64](largest)).With(pigfn.SeesNulls)
	}
	return []*pigfn.Builtin{
		ofTwo("POW", "Raises a number to a power.", "POW(2, 0.5) => 1.4142135623730951", javalike.Pow),
		ofTwo("ATAN2", "The angle of the point (y, x).", "ATAN2(1, 1) => 0.7853981633974483", javalike.Atan2),
		ofTwo("HYPOT", "The length of a right triangle's long side.", "HYPOT(3, 4) => 5.0", javalike.Hypot),
		ofTwo("IEEEremainder", "The remainder from the nearest multiple.", "IEEEremainder(8, 3) => -1.0", math.Remainder),
		ofTwo("copySign DoubleCopySign FloatCopySign", "The first with the sign of the second.", "copySign(2.0, -1.0) => -2.0", math.Copysign).
			Or("float, float -> @:float", pigfn.Binary(func(x, y float32) float32 { return float32(math.Copysign(float64(x), float64(y))) })),
		extreme("MAX", "Max", "The greater of two numbers, or the one that is not null.", "2"),
		extreme("MIN", "Min", "The lesser of two numbers, or null if either is.", "1"),
		pigfn.OfDouble("EXPM1", "EXP, less 1.", "EXPM1(1) => 1.718281828459045", math.Expm1),
		pigfn.OfDouble("LOG1P", "The LOG of 1 more than a number.", "LOG1P(1) => 0.6931471805599453", math.Log1p),
		pigfn.OfDouble("RINT", "Rounds half to even.", "RINT(2.5) => 2.0", math.RoundToEven),
		pigfn.OfDouble("toDegrees", "Converts from radians.", "toDegrees(1) => 57.29577951308232", javalike.ToDegrees),
		pigfn.OfDouble("toRadians", "Converts from degrees.", "toRadians(180) => 3.141592653589793", javalike.ToRadians),
		pigfn.OfDouble("SIGNUM DoubleSignum FloatSignum", "-1, 0 or 1, by the sign.", "SIGNUM(-2.5) => -1.0", signum[float64]).Or("float -> @:float", pigfn.Unary(signum[float32])),
		pigfn.OfDouble("NEXTUP DoubleNextup FloatNextup", "The next number up.", "NEXTUP(1.0) => 1.0000000000000002", func(x float64) float64 { return math.Nextafter(x, math.Inf(1)) }).
			Or("float -> @:float", pigfn.Unary(func(x float32) float32 { return math.Nextafter32(x, float32(math.Inf(1))) })),
		pigfn.OfDouble("ULP DoubleUlp FloatUlp", "The value of the last bit.", "ULP(1.0) => 2.220446049250313E-16", func(x float64) float64 { return ulp(x, 1023, 52) }).
			Or("float -> @:float", pigfn.Unary(func(x float32) float32 { return float32(ulp(float64(x), 127, 23)) })),
		pigfn.Declare("getExponent DoubleGetExponent FloatGetExponent", "double -> @:int", "The power of two in a number.", "getExponent(10.0) => 3",
			pigfn.Unary(func(x float64) int32 { return exponent(x, 1023) })).
			Or("float -> @:int", pigfn.Unary(func(x float32) int32 { return exponent(float64(x), 127) })),
	}
}

func either[T function.Number](largest bool) pigfn.Maker {
	return pigfn.Rowwise(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		a, b, result := vector.Cells[T](args[0])[row], vector.Cells[T](args[1])[row], &vector.Cells[T](out)[row]
		switch {
		case args[0].IsNull(row) && args[1].IsNull(row), !largest && (args[0].IsNull(row) || args[1].IsNull(row)):
			out.SetNull(row)
		case args[0].IsNull(row):
			*result = b
		case args[1].IsNull(row):
			*result = a
		case largest:
			*result = max(a, b)
		default:
			*result = min(a, b)
		}
		return nil
	})
}

func signum[T function.Float](x T) T {
	if x > 0 || x < 0 {
		return T(math.Copysign(1, float64(x)))
	}
	return x
}

func exponent(x float64, bias int) int32 { return int32(min(max(math.Ilogb(x), -bias), bias+1)) }

func ulp(x float64, bias, fractionBits int) float64 {
	if x-x != 0 {
		return math.Abs(x)
	}
	return math.Ldexp(1, max(int(exponent(x, bias)), 1-bias)-fractionBits)
}
