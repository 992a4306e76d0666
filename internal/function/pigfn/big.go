package pigfn

import (
	"math/big"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func bigAt(v *vector.Vector, row int) javalike.BigDecimal {
	return javalike.BigDecimal(v.Value(row).(vector.BigNumber))
}

func parseBig(to *vector.Type) function.Kernel {
	parse, problem := javalike.ParseBigDecimal, "values that are not a "+typeName(to)+" became null"
	if to.Form == vector.Integral {
		parse = javalike.ParseBigInteger
	}
	return EachRow(func(ctx function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		if unscaled, scale, ok := javalike.ParseSmallDecimal(args[0].Bytes(row)); ok && to.Form != vector.Integral {
			out.SetSmallNumber(row, unscaled, scale)
		} else if number, ok := parse(args[0].Bytes(row)); ok {
			out.SetValue(row, vector.BigNumber(number))
		} else {
			out.SetNull(row)
			ctx.Dirty(problem, args[0], row)
		}
		return nil
	})
}

// throughBig casts to or from a big number or a datetime.
func (c casts) throughBig(from, to *vector.Type) function.Kernel {
	if from.Kind == vector.Bool && to.Kind == vector.DateTime || from.Kind == vector.DateTime && to.Kind == vector.Bool {
		return impossible(typeName(from), to)
	}
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		number, ok := toBig(args[0].Value(row), from, to.Form == vector.Integral || to.Kind == vector.DateTime)
		if !ok {
			return diag.New(diag.BadData, "cannot cast %v to bigdecimal", args[0].Value(row))
		}
		var result any = vector.BigNumber(number)
		switch to.Kind {
		case vector.Bool:
			// BigDecimal.ZERO.equals compares scales.
			result = number.Unscaled.Sign() != 0 || number.Scale != 0
		case vector.Int32:
			result = int32(number.Long())
		case vector.Int64:
			result = number.Long()
		case vector.Float32:
			result = float32(number.Float(32))
		case vector.Float64:
			result = number.Float(64)
		case vector.DateTime:
			result = defaultZone(c.zone).At(number.Long())
		default:
		}
		out.SetValue(row, result)
		return nil
	})
}

func toBig(value any, from *vector.Type, whole bool) (javalike.BigDecimal, bool) {
	var number javalike.BigDecimal
	switch value := value.(type) {
	case bool:
		if number = javalike.BigFromLong(0); value {
			number = javalike.BigFromLong(1)
		}
	case int32:
		number = javalike.BigFromLong(int64(value))
	case int64:
		number = javalike.BigFromLong(value)
	case float32:
		return toBig(float64(value), from, whole)
	case float64:
		if !whole {
			return javalike.BigFromDouble(value)
		}
		number = javalike.BigFromLong(javalike.Saturate[int64](value))
	case vector.Zoned:
		number = javalike.BigFromLong(value.Millis)
	case vector.Int128:
		// HiveDecimal has no trailing zeros.
		return javalike.ParseBigDecimal(javalike.AppendDecimal(nil, value, int(from.Scale)))
	case vector.BigNumber:
		number = javalike.BigDecimal(value)
	default:
		return number, false
	}
	if whole {
		number = javalike.BigDecimal{Unscaled: number.Integer()}
	}
	return number, true
}

const bitsInMillionDigits = 3_321_929

// newBigArithmetic takes the operator as a literal, and then one or two numbers.
func newBigArithmetic(call function.Call) (function.Kernel, error) {
	operator, whole := call.Literals[0].(string), call.Result.Form == vector.Integral
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		a, b := bigAt(args[1], row), bigAt(args[len(args)-1], row)
		switch {
		case len(args) == 2:
			a = a.Negate()
		case operator == "+":
			a = a.Add(b)
		case operator == "-":
			a = a.Add(b.Negate())
		case operator == "*":
			a = a.Multiply(b)
		case operator == "%" && b.Unscaled.Sign() <= 0:
			return diag.New(diag.BadData, "the divisor of %% must be above zero for a biginteger")
		case operator == "%":
			a.Unscaled = new(big.Int).Mod(a.Unscaled, b.Unscaled)
		case b.Unscaled.Sign() == 0:
			out.SetNull(row)
			return nil
		case whole:
			a, _ = a.Divide(b, 0, javalike.RoundDown)
		case operator == "/":
			a, _ = a.Divide(b, max(6, a.Scale+b.Precision()+1), javalike.RoundHalfUp)
		default:
			a = a.DivideToDigits(b, javalike.Decimal128)
		}
		if max(a.Scale, -a.Scale) > javalike.MaxBigScale || a.Unscaled.BitLen() > bitsInMillionDigits {
			return diag.New(diag.Unsupported, "this %s has grown past a million digits, or a scale of %d", typeName(call.Result), javalike.MaxBigScale)
		}
		out.SetValue(row, vector.BigNumber(a))
		return nil
	}), nil
}

// bigSummer adds big numbers.
type bigSummer struct {
	totals  []bigTotal
	partial vector.Vector
}

// bigTotal is small × 10^-scale, plus large if that has digits. It takes no allocation while the numbers fit in small.
type bigTotal struct {
	small int64
	scale int32
	seen  bool
	large javalike.BigDecimal
}

// addSmall changes nothing if it fails.
func (t *bigTotal) addSmall(unscaled int64, scale int32) (ok bool) {
	const limit, mostScale = 1 << 59, 18
	total, common := t.small, t.scale
	if scale < 0 || scale > mostScale {
		return false
	}
	for ; common < scale && max(total, -total) < limit; common++ {
		total *= 10
	}
	for ; scale < common && max(unscaled, -unscaled) < limit; scale++ {
		unscaled *= 10
	}
	if ok = scale == common && max(total, -total, unscaled, -unscaled) < limit; ok {
		t.small, t.scale = total+unscaled, common
	}
	return ok
}

func (t *bigTotal) value() javalike.BigDecimal {
	small := javalike.BigDecimal{Unscaled: big.NewInt(t.small), Scale: t.scale}
	if t.large.Unscaled == nil {
		return small
	}
	return small.Add(t.large)
}

func (s *bigSummer) Resize(groups int) {
	kept := min(groups, len(s.totals))
	s.totals = slices.Grow(s.totals[:kept], groups-kept)[:groups]
	clear(s.totals[kept:])
}

func (s *bigSummer) Footprint() int { return 80 * cap(s.totals) }

func (s *bigSummer) Update(groups vector.Selection, args []*vector.Vector) {
	for row, group := range groups {
		if total := &s.totals[group]; !args[0].IsNull(row) {
			if unscaled, scale, ok := args[0].SmallNumber(row); !ok || !total.addSmall(unscaled, scale) {
				*total = bigTotal{large: total.value().Add(bigAt(args[0], row))}
			}
			total.seen = true
		}
	}
}

func (s *bigSummer) Partial(from, to int) []*vector.Vector {
	s.partial.Reset(vector.Of(vector.BigDecimal), to-from)
	s.Final(from, to, &s.partial)
	return []*vector.Vector{&s.partial}
}

func (s *bigSummer) Merge(groups vector.Selection, partial []*vector.Vector) {
	s.Update(groups, partial)
}

func (s *bigSummer) Final(from, to int, out *vector.Vector) {
	for row, total := range s.totals[from:to] {
		if !total.seen {
			out.SetNull(row)
		} else {
			out.SetValue(row, vector.BigNumber(total.value()))
		}
	}
}
