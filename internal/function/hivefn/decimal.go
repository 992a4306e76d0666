package hivefn

import (
	"math"
	"math/bits"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Decimal arithmetic has three speeds. Where the types show that a result is
// exact and fits, a loop does no check at all. Otherwise each row whose steps
// fit 128 bits stays in those, and only the others go to the calculator.

// operands are the digits and scales of a call's arguments.
type operands struct {
	aScale, bScale, aWhole, bWhole int
	result                         *vector.Type
}

func operandsOf(call function.Call) operands {
	a, b := call.Args[0], call.Args[1]
	return operands{int(a.Scale), int(b.Scale), int(a.Precision - a.Scale), int(b.Precision - b.Scale), call.Result}
}

// holds reports whether the result's type has that scale, and room for that many digits before the point.
func (o operands) holds(whole, scale int) bool {
	return int(o.result.Scale) == scale && whole+scale <= int(o.result.Precision)
}

// smallBody computes a result of the scale that it returns, unless the operands are too large for it.
type smallBody func(a, b vector.Int128) (result vector.Int128, scale int, done bool)

// largeBody leaves a result in d.a, given operands in d.a and d.b, and returns its scale.
type largeBody func(d *calculator, aScale, bScale, wanted int) (scale int, ok bool)

func decimalFunctions() []function.Scalar {
	operator := func(symbol string, kernel func(operands) function.Kernel) function.Scalar {
		return internal(DecimalOperator+symbol, func(call function.Call) (function.Kernel, error) { return kernel(operandsOf(call)), nil })
	}
	return []function.Scalar{
		internal(ConvertDecimal, newConvertDecimal),
		operator("+", func(o operands) function.Kernel { return o.add(1) }),
		operator("-", func(o operands) function.Kernel { return o.add(-1) }),
		operator("*", operands.multiply), operator("/", operands.divide), operator("%", operands.remainder), operator("<=>", operands.compare),
	}
}

func (o operands) checked(small smallBody, large largeBody) function.Kernel {
	d := new(calculator)
	return function.Map2(func(a, b vector.Int128) (vector.Int128, bool) {
		if result, scale, done := small(a, b); done {
			return javalike.RescaleDecimal(result, scale, o.result)
		}
		d.load(&d.a, a)
		d.load(&d.b, b)
		scale, ok := large(d, o.aScale, o.bScale, int(o.result.Scale))
		if !ok {
			return vector.Int128{}, false
		}
		return d.store(&d.a, scale, o.result)
	})
}

// aligned is checked for bodies that take both operands at the larger scale.
func (o operands) aligned(small func(a, b vector.Int128) (vector.Int128, bool), large func(d *calculator) bool) function.Kernel {
	scale := max(o.aScale, o.bScale)
	aUnit, bUnit := javalike.PowerOfTen(scale-o.aScale), javalike.PowerOfTen(scale-o.bScale)
	// A digit is kept free for the carry.
	aDigits, bDigits := max(vector.MaxPrecision-1-scale+o.aScale, 0), max(vector.MaxPrecision-1-scale+o.bScale, 0)
	return o.checked(func(a, b vector.Int128) (vector.Int128, int, bool) {
		if !javalike.HasDigits(a, aDigits) || !javalike.HasDigits(b, bDigits) {
			return a, 0, false
		}
		result, done := small(a.Multiply(aUnit), b.Multiply(bUnit))
		return result, scale, done
	}, func(d *calculator, _, _, _ int) (int, bool) {
		d.rescale(&d.a, o.aScale, scale)
		d.rescale(&d.b, o.bScale, scale)
		return scale, large(d)
	})
}

func decimalCells(args []*vector.Vector, out *vector.Vector) (a, b, results []vector.Int128) {
	results = vector.Cells[vector.Int128](out)
	return vector.Cells[vector.Int128](args[0])[:len(results)], vector.Cells[vector.Int128](args[1])[:len(results)], results
}

// add gives the second operand a sign.
func (o operands) add(sign int64) function.Kernel {
	scale, signed := max(o.aScale, o.bScale), vector.Int128Of(sign)
	if !o.holds(max(o.aWhole, o.bWhole)+1, scale) {
		return o.aligned(func(a, b vector.Int128) (vector.Int128, bool) { return a.Add(b.Multiply(signed)), true }, func(d *calculator) bool {
			if sign < 0 {
				d.b.Neg(&d.b)
			}
			d.a.Add(&d.a, &d.b)
			return true
		})
	}
	aUnit, bUnit := javalike.PowerOfTen(scale-o.aScale), javalike.PowerOfTen(scale-o.bScale).Multiply(signed)
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		a, b, results := decimalCells(args, out)
		switch {
		case o.aScale != o.bScale:
			for i := range results {
				results[i] = a[i].Multiply(aUnit).Add(b[i].Multiply(bUnit))
			}
		case sign < 0:
			for i := range results {
				results[i] = a[i].Subtract(b[i])
			}
		default:
			for i := range results {
				results[i] = a[i].Add(b[i])
			}
		}
		return nil
	}
}

func bitLength(value vector.Int128) int {
	if value = value.Abs(); value.High != 0 {
		return 64 + bits.Len64(uint64(value.High))
	}
	return bits.Len64(value.Low)
}

func (o operands) multiply() function.Kernel {
	scale := o.aScale + o.bScale
	if o.holds(o.aWhole+o.bWhole, scale) {
		return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
			a, b, results := decimalCells(args, out)
			for i := range results {
				results[i] = a[i].Multiply(b[i])
			}
			return nil
		}
	}
	checked := o.checked(func(a, b vector.Int128) (vector.Int128, int, bool) {
		return a.Multiply(b), scale, bitLength(a)+bitLength(b) < 127
	}, func(d *calculator, _, _, _ int) (int, bool) {
		d.multiply(&d.a, &d.b)
		return scale, true
	})
	if int(o.result.Scale) != scale || o.result.Precision < vector.MaxPrecision {
		return checked
	}
	// A chain of products soon has a type of 38 digits while its values stay small. Any two of 64 bits fit that.
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		a, b, results := decimalCells(args, out)
		large := int64(0)
		for i := range results {
			results[i] = a[i].Multiply(b[i])
			large |= (a[i].High ^ int64(a[i].Low)>>63) | (b[i].High ^ int64(b[i].Low)>>63)
		}
		if large != 0 {
			return checked(ctx, args, out)
		}
		return nil
	}
}

func (o operands) divide() function.Kernel {
	wanted := int(o.result.Scale)
	shift := wanted + o.bScale - o.aScale
	return o.checked(func(a, b vector.Int128) (vector.Int128, int, bool) {
		divisor := b.Abs()
		if divisor.High != 0 || divisor.Low == 0 || shift < 0 || shift > vector.MaxPrecision || !javalike.HasDigits(a, vector.MaxPrecision-shift) {
			return a, 0, false
		}
		if b.High < 0 {
			a = a.Negate()
		}
		return javalike.DivideDecimal(a.Multiply(javalike.PowerOfTen(shift)), divisor.Low), wanted, true
	}, divideLarge)
}

func divideLarge(d *calculator, aScale, bScale, wanted int) (int, bool) {
	if d.b.Sign() == 0 {
		return 0, false
	}
	d.rescale(&d.a, 0, wanted+bScale)
	d.rescale(&d.b, 0, aScale)
	d.divide(&d.a, &d.b)
	return wanted, true
}

func (o operands) remainder() function.Kernel {
	return o.aligned(func(a, b vector.Int128) (vector.Int128, bool) {
		x, aSmall := a.Int64()
		y, bSmall := b.Int64()
		if !aSmall || !bSmall || y == 0 {
			return a, false
		}
		return vector.Int128Of(x % y), true
	}, func(d *calculator) bool {
		if d.b.Sign() == 0 {
			return false
		}
		d.result.QuoRem(&d.a, &d.b, &d.remainder)
		d.a.Set(&d.remainder)
		return true
	})
}

func (o operands) compare() function.Kernel {
	// The sign passes for a value of the operands' scale, so that nothing rounds it.
	o.result = &vector.Type{Kind: vector.Decimal, Precision: 1, Scale: uint8(max(o.aScale, o.bScale))}
	return o.aligned(func(a, b vector.Int128) (vector.Int128, bool) {
		if a == b {
			return vector.Int128{}, true
		}
		return vector.Int128Of(a.Subtract(b).High>>63 | 1), true
	}, func(d *calculator) bool {
		d.a.SetInt64(int64(d.a.Cmp(&d.b)))
		return true
	})
}

// newConvertDecimal takes floats through their printed form, as HiveDecimal does.
func newConvertDecimal(call function.Call) (function.Kernel, error) {
	from, to := call.Args[0], call.Result
	switch scale := int(from.Scale); {
	case from.Kind != vector.Decimal:
		return function.ByNumber(from, fromInteger[int8](to, 3), fromInteger[int16](to, 5), fromInteger[int32](to, 10), fromInteger[int64](to, 19),
			fromFloat(to, javalike.AppendFloat, 0x1p-22), fromFloat(to, javalike.AppendDouble, 0x1p-50))
	case to.Kind != vector.Decimal:
		var text []byte
		return function.ByNumber(to, toInteger[int8](scale), toInteger[int16](scale), toInteger[int32](scale), toInteger[int64](scale),
			function.Map1(func(value vector.Int128) (float32, bool) {
				text = javalike.AppendPaddedDecimal(text[:0], value, scale)
				return javalike.ParseFloat(text)
			}),
			function.Map1(func(value vector.Int128) (float64, bool) { return javalike.DecimalToDouble(value, scale), true }))
	case to.Scale < from.Scale || to.Precision-to.Scale < from.Precision-from.Scale:
		return function.Map1(func(value vector.Int128) (vector.Int128, bool) { return javalike.RescaleDecimal(value, scale, to) }), nil
	}
	unit := javalike.PowerOfTen(int(to.Scale - from.Scale))
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		if to.Scale == from.Scale {
			out.View(to, args[0])
			return nil
		}
		results := vector.Cells[vector.Int128](out)
		for i, value := range vector.Cells[vector.Int128](args[0]) {
			results[i] = value.Multiply(unit)
		}
		return nil
	}, nil
}

func fromInteger[T function.Integer](to *vector.Type, digits uint8) function.Kernel {
	if to.Precision-to.Scale < digits {
		return function.Map1(func(value T) (vector.Int128, bool) {
			return javalike.RescaleDecimal(vector.Int128Of(int64(value)), 0, to)
		})
	}
	unit := javalike.PowerOfTen(int(to.Scale))
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results := vector.Cells[vector.Int128](out)
		for i, value := range vector.Cells[T](args[0]) {
			results[i] = vector.Int128Of(int64(value)).Multiply(unit)
		}
		return nil
	}
}

// fromFloat prints a value only if it lies so near a tie that its digits could round otherwise than it does.
// The doubt bounds how far, as a part of the value, the digits and the scaling together may be off.
func fromFloat[T function.Float](to *vector.Type, format func([]byte, T) []byte, doubt float64) function.Kernel {
	var text []byte
	unit, limit := math.Pow10(int(to.Scale)), math.Pow10(int(to.Precision))
	return function.Map1(func(value T) (vector.Int128, bool) {
		scaled := float64(value) * unit
		if nearest := math.RoundToEven(scaled); 0.5-math.Abs(scaled-nearest) > math.Abs(scaled)*doubt {
			return vector.Int128Of(int64(nearest)), math.Abs(nearest) < limit
		}
		text = format(text[:0], value)
		return javalike.ParseDecimal(text, to)
	})
}

func toInteger[T function.Integer](scale int) function.Kernel {
	return function.Map1(func(value vector.Int128) (T, bool) {
		whole, fits := javalike.TruncateDecimal(value, scale).Int64()
		return T(whole), fits && int64(T(whole)) == whole
	})
}
