package hivefn

import (
	"math"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Round and RoundToEven take a number and an Int32 count of places, which for a decimal is a literal.
// Floor and Ceiling take a decimal, or a Float64 for a result of Int64.
const (
	Round       = "hive.round"
	RoundToEven = "hive.bround"
	Floor       = "hive.floor"
	Ceiling     = "hive.ceil"
)

func roundingFunctions() []function.Scalar {
	return []function.Scalar{
		internal(Round, rounding(javalike.RoundHalfUp)), internal(RoundToEven, rounding(javalike.RoundHalfEven)),
		internal(Floor, toWhole(javalike.RoundFloor, math.Floor)), internal(Ceiling, toWhole(javalike.RoundCeiling, math.Ceil)),
	}
}

func rounding(mode javalike.Rounding) maker {
	return func(call function.Call) (function.Kernel, error) {
		if call.Result.Kind == vector.Decimal {
			return roundDecimal(call, int(call.Literals[1].(int32)), mode), nil
		}
		return function.ByNumber(call.Result, roundInteger[int8](mode), roundInteger[int16](mode), roundInteger[int32](mode),
			roundInteger[int64](mode), roundFloat[float32](mode), roundFloat[float64](mode))
	}
}

func toWhole(mode javalike.Rounding, whole func(float64) float64) maker {
	return func(call function.Call) (function.Kernel, error) {
		if call.Result.Kind == vector.Decimal {
			return roundDecimal(call, 0, mode), nil
		}
		return total(func(x float64) int64 { return javalike.Saturate[int64](whole(x)) })(call)
	}
}

func roundDecimal(call function.Call, places int, mode javalike.Rounding) function.Kernel {
	scale := min(int(call.Args[0].Scale), max(places, -2*vector.MaxPrecision))
	dropped := int(call.Args[0].Scale) - scale
	return function.Map1(func(value vector.Int128) (vector.Int128, bool) {
		if dropped > 0 {
			value = javalike.RoundDecimal(value, dropped, mode)
		}
		return javalike.RescaleDecimal(value, scale, call.Result)
	})
}

// roundInteger wraps if the result does not fit, as GenericUDFRound does.
func roundInteger[T function.Integer](mode javalike.Rounding) function.Kernel {
	return function.Map2(func(value T, places int32) (T, bool) {
		if places >= 0 {
			return value, true
		}
		dropped := min(-int(places), vector.MaxPrecision)
		return T(javalike.RoundDecimal(vector.Int128Of(int64(value)), dropped, mode).Low * javalike.PowerOfTen(dropped).Low), true
	})
}

// roundFloat rounds the printed digits, as RoundUtils does: 1.005 becomes 1.01 although the double is a little less.
func roundFloat[T function.Float](mode javalike.Rounding) function.Kernel {
	return function.Map2(func(value T, places int32) (T, bool) {
		if rounded, finite := javalike.RoundDouble(float64(value), places, mode, 64); finite {
			return T(rounded), true
		}
		return value, true
	})
}
