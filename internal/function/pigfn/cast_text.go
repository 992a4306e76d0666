package pigfn

import (
	"bytes"
	"math"
	"strconv"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// parse follows Utf8StorageConverter for Bytes, and CastUtils for a String.
func (c casts) parse(from vector.Kind, to *vector.Type) function.Kernel {
	kernel := c.parser(from, to)
	if from == vector.String {
		return kernel
	}
	quiet := &quietIfEmpty{}
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		quiet.Context = ctx
		return kernel(quiet, args, out)
	}
}

// quietIfEmpty does not count an empty field as dirty. It is how CSVExcelStorage and others give a missing value.
type quietIfEmpty struct{ function.Context }

func (q *quietIfEmpty) Dirty(problem string, input *vector.Vector, row int) {
	if len(input.Bytes(row)) > 0 {
		q.Context.Dirty(problem, input, row)
	}
}

func (c casts) parser(from vector.Kind, to *vector.Type) function.Kernel {
	toInt, toLong, toFloat := bytesToInt, bytesToLong, bytesToFloat
	if from == vector.String {
		toInt, toLong, toFloat = stringToInteger[int32], stringToInteger[int64], javalike.ParseFloat
	}
	switch to.Kind {
	case vector.Int32:
		return function.ParseInteger("values that are not an int became null", c.portable, toInt)
	case vector.Int64:
		return function.ParseInteger("values that are not a long became null", c.portable, toLong)
	case vector.Float32:
		return function.ParseFloat("values that are not a float became null", c.portable, toFloat)
	case vector.Float64:
		return function.ParseFloat("values that are not a double became null", c.portable, javalike.ParseDouble)
	case vector.DateTime:
		return function.Parse("values that are not an ISO datetime became null", defaultZone(c.zone).ParseISO)
	case vector.BigDecimal:
		return parseBig(to)
	default:
		return function.Parse("values that are not a boolean became null", toBoolean)
	}
}

func toBoolean(text []byte) (value, ok bool) {
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}

func bytesToInt(text []byte) (int32, bool) {
	value, ok := javalike.ParseDouble(text)
	return int32(value), ok && value < math.MaxInt32+1 && value > math.MinInt32-1
}

func bytesToLong(text []byte) (int64, bool) {
	text = javalike.Trim(text)
	if last := len(text) - 1; last >= 0 && text[last]|0x20 == 'l' {
		text = text[:last]
	}
	if value, ok := exactLong(text); ok && text[0] != '+' {
		return value, true
	}
	value, ok := javalike.ParseDouble(text)
	return javalike.Saturate[int64](value), ok && math.Abs(value) <= 1<<63
}

func bytesToFloat(text []byte) (float32, bool) {
	if last := len(text) - 1; last >= 0 && text[last]|0x20 == 'f' {
		text = text[:last]
	}
	return javalike.ParseFloat(text)
}

// stringToInteger rejects only what is too large: a value too small, or NaN, is cast as in Java.
func stringToInteger[T int32 | int64](text []byte) (T, bool) {
	if value, ok := exactLong(text); ok && int64(T(value)) == value {
		return T(value), true
	}
	value, ok := javalike.ParseDouble(text)
	return javalike.Saturate[T](value), ok && !(value > -float64(javalike.Saturate[T](math.Inf(-1))))
}

// exactLong reads the numbers that have too many digits for a double to hold.
func exactLong(text []byte) (int64, bool) {
	const doubleDigits = 15
	if len(text) <= doubleDigits || bytes.ContainsFunc(text[1:], func(c rune) bool { return c < '0' || c > '9' }) {
		return 0, false
	}
	value, err := strconv.ParseInt(vector.AsString(text), 10, 64)
	return value, err == nil
}
