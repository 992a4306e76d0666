package hivefn

import (
	"math"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// MakeInterval takes an amount, as an Int32 or as text, and a literal unit such as "day" or "year to month".
	MakeInterval = "hive.make_interval"
	// TruncateNumber drops the digits of a number past an Int32 count of places.
	TruncateNumber = "hive.truncate_number"
)

func newMakeInterval(call function.Call) (function.Kernel, error) {
	unit := call.Literals[1].(string)
	size := map[string]int64{"year": 12, "month": 1, "day": javalike.SecondsPerDay, "hour": 3600, "minute": 60, "second": 1}[unit]
	set := func(out *vector.Vector, row int, count int64) {
		if call.Result.Kind == vector.Int32 {
			vector.Cells[int32](out)[row] = int32(count * size)
		} else {
			vector.Cells[vector.Instant](out)[row].Seconds = count * size
		}
	}
	nanoseconds := vector.DecimalOf(vector.MaxPrecision, 28)
	utc := javalike.FixedZone("UTC", 0)
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		ok := size > 0
		switch {
		case args[0].Type.Kind == vector.Int32:
			set(out, row, int64(vector.Cells[int32](args[0])[row]))
		case unit == "year to month":
			vector.Cells[int32](out)[row], ok = javalike.ParseYearMonth(args[0].Bytes(row))
		case unit == "day to second":
			vector.Cells[vector.Instant](out)[row], ok = javalike.ParseDayTime(args[0].Bytes(row))
		case unit == "second":
			var seconds vector.Int128
			seconds, ok = javalike.ParseDecimal(args[0].Bytes(row), nanoseconds)
			vector.Cells[vector.Instant](out)[row], _ = javalike.TimestampOfSeconds(seconds, int(nanoseconds.Scale), utc)
		default:
			count, err := strconv.ParseInt(vector.AsString(args[0].Bytes(row)), 10, 32)
			set(out, row, count)
			ok = err == nil
		}
		if !ok {
			return diag.Errorf("'%v' cannot be the amount of an interval of the unit %s", args[0].Value(row), unit).
				WithHint("Write YEAR TO MONTH as '1-2', DAY TO SECOND as '1 2:3:4.5', and other units as whole numbers. SECOND may have a fraction.")
		}
		return nil
	}), nil
}

func newTruncateNumber(call function.Call) (function.Kernel, error) {
	if from := call.Args[0]; from.Kind == vector.Decimal {
		return function.Map2(func(value vector.Int128, places int32) (vector.Int128, bool) {
			kept := min(int(from.Scale), max(int(places), -vector.MaxPrecision))
			return javalike.RescaleDecimal(javalike.TruncateDecimal(value, int(from.Scale)-kept), kept, call.Result)
		}), nil
	}
	return function.ByNumber(call.Result, mapPairs(truncateInteger[int8]), mapPairs(truncateInteger[int16]), mapPairs(truncateInteger[int32]),
		mapPairs(truncateInteger[int64]), mapPairs(truncateFloat[float32]), mapPairs(truncateFloat[float64]))
}

func truncateInteger[T function.Integer](value T, places int32) T {
	const mostDigits = 18
	if places < -mostDigits {
		return 0
	}
	return value - T(int64(value)%int64(javalike.PowerOfTen(int(-min(places, 0))).Low))
}

// truncateFloat cuts the exact value, so 0.3, which is a little less as a double, becomes 0.2 at one place.
func truncateFloat[T function.Float](value T, places int32) T {
	magnitude, unit := math.Abs(float64(value)), math.Pow10(int(max(int64(places), -int64(places))))
	var cut float64
	if places >= 0 {
		whole := math.Trunc(magnitude * unit)
		if !(whole < 1<<53) {
			return value
		}
		if math.FMA(magnitude, unit, -whole) < 0 {
			whole--
		}
		cut = whole / unit
	} else {
		cut = magnitude - math.Mod(magnitude, unit)
	}
	// Adding zero drops the sign of a zero, which a BigDecimal does not have.
	return T(math.Copysign(cut, float64(value)) + 0)
}
