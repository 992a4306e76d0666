package jdk

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func addNumbers(all map[string]Method) {
	addInteger[int8](all, "Byte", "parseByte")
	addInteger[int16](all, "Short", "parseShort")
	addInteger[int32](all, "Integer", "parseInt")
	addInteger[int64](all, "Long", "parseLong")
	addBits[int32, uint32](all, "Integer")
	addBits[int64, uint64](all, "Long")
	addFloat(all, "Float", "parseFloat", javalike.ParseFloat, javalike.AppendFloat)
	addFloat(all, "Double", "parseDouble", javalike.ParseDouble, javalike.AppendDouble)
	booleans, _ := classOf(all, "Boolean")
	of1(booleans, "parseBoolean valueOf", func(s string) bool { return strings.EqualFold(s, "true") })
	of1(booleans, "toString", strconv.FormatBool)
	texts, _ := classOf(all, "String")
	of1(texts, "valueOf", strconv.FormatBool)
	of1(texts, "valueOf", func(s string) string { return s })
}

// addNumber adds what every subclass of Number has. A toString of one argument serves the class and its objects alike.
func addNumber[T function.Number](all map[string]Method, name string, toString func(T) string, toInt func(T) int32, toLong func(T) int64) {
	static, object := classOf(all, name)
	texts, _ := classOf(all, "String")
	of1(texts, "valueOf", toString)
	of1(static, "toString", toString)
	of1(object, "byteValue", func(x T) int8 { return int8(toInt(x)) })
	of1(object, "shortValue", func(x T) int16 { return int16(toInt(x)) })
	of1(object, "intValue", toInt)
	of1(object, "longValue", toLong)
	of1(object, "floatValue", func(x T) float32 { return float32(x) })
	of1(object, "doubleValue", func(x T) float64 { return float64(x) })
}

func addFloat[T function.Float](all map[string]Method, name, parser string, parse func([]byte) (T, bool), appendTo func([]byte, T) []byte) {
	addNumber(all, name, func(x T) string { return string(appendTo(nil, x)) },
		func(x T) int32 { return javalike.Saturate[int32](float64(x)) }, func(x T) int64 { return javalike.Saturate[int64](float64(x)) })
	static, _ := classOf(all, name)
	of1(static, "isNaN", func(x T) bool { return math.IsNaN(float64(x)) })
	of1(static, "isInfinite", func(x T) bool { return math.IsInf(float64(x), 0) })
	throwing1(static, parser+" valueOf", func(text string) (T, error) {
		if number, ok := parse([]byte(text)); ok {
			return number, nil
		}
		return 0, thrown("%s.%s cannot read '%s'", name, parser, text)
	})
}

func addInteger[T function.Integer](all map[string]Method, name, parser string) {
	addNumber(all, name, func(x T) string { return strconv.FormatInt(int64(x), 10) }, func(x T) int32 { return int32(x) }, func(x T) int64 { return int64(x) })
	static, _ := classOf(all, name)
	parse := func(text string, radix int32) (T, error) {
		number, err := strconv.ParseInt(text, int(radix), 64)
		if err != nil || radix == 0 || int64(T(number)) != number {
			return 0, thrown("%s.%s cannot read '%s' in base %d", name, parser, text, radix)
		}
		return T(number), nil
	}
	throwing1(static, parser+" valueOf", func(text string) (T, error) { return parse(text, 10) })
	throwing2(static, parser+" valueOf", parse)
}

func addBits[T int32 | int64, Unsigned uint32 | uint64](all map[string]Method, name string) {
	static, _ := classOf(all, name)
	for method, radix := range map[string]int{"toBinaryString": 2, "toOctalString": 8, "toHexString": 16} {
		of1(static, method, func(x T) string { return strconv.FormatUint(uint64(Unsigned(x)), radix) })
	}
	of1(static, "bitCount", func(x T) int32 { return int32(bits.OnesCount64(uint64(Unsigned(x)))) })
	of2(static, "toString", func(x T, radix int32) string {
		if radix < 2 || radix > 36 {
			radix = 10
		}
		return strconv.FormatInt(int64(x), int(radix))
	})
}

func addMath(all map[string]Method) {
	c, _ := classOf(all, "Math")
	for name, body := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": javalike.Cbrt, "exp": javalike.Exp, "log": javalike.Log, "log10": javalike.Log10, "floor": math.Floor, "ceil": math.Ceil,
		"rint": math.RoundToEven, "sin": javalike.Sin, "cos": javalike.Cos, "tan": javalike.Tan, "asin": javalike.Asin, "acos": javalike.Acos, "atan": javalike.Atan,
		"sinh": javalike.Sinh, "cosh": javalike.Cosh, "tanh": javalike.Tanh, "toDegrees": javalike.ToDegrees, "toRadians": javalike.ToRadians,
	} {
		of1(c, name, body)
	}
	of2(c, "pow", javalike.Pow)
	of2(c, "atan2", javalike.Atan2)
	of2(c, "hypot", javalike.Hypot)
	of0(c, "random", rand.Float64)
	of1(c, "round", func(x float64) int64 { return javalike.Saturate[int64](javalike.RoundHalfUpward(x)) })
	of1(c, "round", func(x float32) int32 { return javalike.Saturate[int32](javalike.RoundHalfUpward(float64(x))) })
	addExtremes[int32](c)
	addExtremes[int64](c)
	addExtremes[float32](c)
	addExtremes[float64](c)
}

func addExtremes[T function.Number](c class) {
	of1(c, "abs", func(x T) T { return max(x, -x) })
	of2(c, "max", func(x, y T) T { return max(x, y) })
	of2(c, "min", func(x, y T) T { return min(x, y) })
}

// HiveTimestamp is the class of Hive 3's timestamps, which SQLTimestamp was before.
const (
	HiveTimestamp = "org.apache.hadoop.hive.common.type.Timestamp"
	SQLTimestamp  = "java.sql.Timestamp"
)

func addTimes(all map[string]Method) {
	system, _ := classOf(all, "System")
	of0(system, "currentTimeMillis", func() int64 { return time.Now().UnixMilli() })
	_, older := classOf(all, SQLTimestamp)
	_, newer := classOf(all, HiveTimestamp)
	wall := vector.Instant.Millis
	field := func(c class, names string, pick func(javalike.Clock) int) {
		of1(c, names, func(t vector.Instant) int32 { return int32(pick(javalike.ClockAt(wall(t)))) })
	}
	field(older, "getYear", func(c javalike.Clock) int { return c.Year - 1900 })
	field(older, "getMonth", func(c javalike.Clock) int { return c.Month - 1 })
	field(older, "getDate", func(c javalike.Clock) int { return c.Day })
	field(older, "getDay", func(c javalike.Clock) int { return javalike.Weekday(c.Days) % 7 })
	field(newer, "getYear", func(c javalike.Clock) int { return c.Year })
	field(newer, "getMonth", func(c javalike.Clock) int { return c.Month })
	field(newer, "getDay", func(c javalike.Clock) int { return c.Day })
	field(newer, "getDayOfWeek", func(c javalike.Clock) int { return javalike.Weekday(c.Days)%7 + 1 })
	for _, c := range []class{older, newer} {
		field(c, "getHours", func(c javalike.Clock) int { return c.Hour })
		field(c, "getMinutes", func(c javalike.Clock) int { return c.Minute })
		field(c, "getSeconds", func(c javalike.Clock) int { return c.Second })
		of1(c, "getNanos", func(t vector.Instant) int32 { return int32(t.Nanos) })
	}
	of1(newer, "toEpochMilli", wall)
	of1(newer, "toEpochSecond", func(t vector.Instant) int64 { return t.Seconds })
	of1(older, "getTime", func(t vector.Instant) int64 {
		zone, _ := javalike.LoadZone(javalike.DefaultZoneID())
		return javalike.ParsedDate{Wall: wall(t)}.CalendarInstant(zone)
	})
}
