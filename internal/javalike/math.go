package javalike

import (
	"math"
	"math/bits"
	"sync"
)

// Java promises logarithms and powers to within one unit in the last place, and its results are nearly always the
// correctly rounded ones. Go's own are often a unit off, which shows in print: its Log10(1000) is not 3.
// So they are computed here in pairs of doubles, with about 66 good bits.

// wide is the unevaluated sum of two doubles.
type wide struct{ high, low float64 }

var (
	wideLn2    = wide{math.Ln2, 2.3190468138462996e-17}
	wideLog10E = wide{math.Log10E, 1.098319650216765e-17}
	wideHalfPi = wide{math.Pi / 2, 6.123233995736766e-17}
)

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func normalized(high, low float64) wide {
	sum := high + low
	return wide{sum, low - (sum - high)}
}

func (a wide) negated() wide { return wide{-a.high, -a.low} }

func (a wide) plus(b wide) wide {
	sum := exactSum(a.high, b.high)
	return normalized(sum.high, sum.low+(a.low+b.low))
}

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high)
	return normalized(product, math.FMA(a.high, b.high, -product)+(a.high*b.low+a.low*b.high))
}

func (a wide) over(b wide) wide {
	quotient := a.high / b.high
	return normalized(quotient, (math.FMA(-quotient, b.high, a.high)+a.low-quotient*b.low)/b.high)
}

// polynomial is (c[0] + c[1]x + ... + tail x^len(c)) / c[0]. Whole coefficients are exact as doubles.
func polynomial(x wide, tail float64, c ...float64) wide {
	sum := wide{high: tail}
	for i := len(c) - 1; i >= 0; i-- {
		sum = sum.times(x).plus(wide{high: c[i]})
	}
	return sum.over(wide{high: c[0]})
}

func isOrdinary(x float64) bool { return x != 0 && x-x == 0 }

// seriesLog is 2 atanh((x-1)/(x+1)), for x between the roots of 1/2 and 2.
func seriesLog(x float64) wide {
	s := wide{high: x - 1}.over(exactSum(x, 1))
	square, tail := s.times(s), 0.0
	for n := 27; n >= 7; n -= 2 {
		tail = tail*square.high + 15/float64(n)
	}
	half := polynomial(square, tail, 15, 5, 3).times(s)
	return wide{2 * half.high, 2 * half.low}
}

// seriesExp is for x within half of ln 2 from 0.
func seriesExp(x wide) wide {
	tail := 1.0
	for n := 17.0; n > 5; n-- {
		tail = 1 + tail*x.high*(1/n)
	}
	return polynomial(x, tail, 120, 120, 60, 20, 5)
}

// steps is how finely the tables divide a power of two, so that short series do the rest.
const steps = 128

type mathTables struct {
	// inverses has about steps/i at i, and logs the negative of its logarithm.
	inverses [3 * steps / 2]float64
	logs     [3 * steps / 2]wide
	// powers has 2 to the power i/steps - 1/2.
	powers [steps]wide
}

var tablesOfMath = sync.OnceValue(func() *mathTables {
	t := new(mathTables)
	for i := steps * 7 / 10; i < len(t.logs); i++ {
		t.inverses[i] = steps / float64(i)
		t.logs[i] = seriesLog(t.inverses[i]).negated()
	}
	for i := range t.powers {
		t.powers[i] = seriesExp(wideLn2.times(wide{high: float64(i)/steps - 0.5}))
	}
	return t
})

func wideLog(x float64) wide {
	const lowestFraction, smallestNormal = 0x3fe6a09e667f3bcd, 0x1p-1022
	if x < smallestNormal {
		return wideLog(x * 0x1p64).plus(wideLn2.times(wide{high: -64}))
	}
	exponent := int64(math.Float64bits(x)-lowestFraction) >> 52
	fraction, t := math.Float64frombits(math.Float64bits(x)-uint64(exponent<<52)), tablesOfMath()
	i := int(fraction*steps + 0.5)
	product := float64(fraction * t.inverses[i])
	r, slip := product-1, math.FMA(fraction, t.inverses[i], -product)
	square := float64(r * r)
	tail := square * r * (1.0/3 - r/4 + square*(0.2-r*(1.0/6)+square*(1.0/7-r/8+square*(1.0/9))))
	near := normalized(r, -square/2)
	near.low += tail + slip*(1-r+square) - math.FMA(r, r, -square)/2
	return wideLn2.times(wide{high: float64(exponent)}).plus(t.logs[i]).plus(near)
}

// Log is Math.log.
func Log(x float64) float64 {
	if !isOrdinary(x) || x < 0 {
		return math.Log(x)
	}
	return wideLog(x).high
}

// Log10 is Math.log10.
func Log10(x float64) float64 {
	if !isOrdinary(x) || x < 0 {
		return math.Log(x)
	}
	return wideLog(x).times(wideLog10E).high
}

// maxExponent is past what exp can give as a double, at either end.
const maxExponent = 750

func wideExp(x wide) float64 {
	if !(math.Abs(x.high) < maxExponent) {
		return math.Exp(x.high)
	}
	count := math.RoundToEven(x.high * (steps * math.Log2E))
	r, shifted := x.plus(wideLn2.times(wide{high: -count / steps})), int(count)+steps/2
	square, power := r.high*r.high, tablesOfMath().powers[shifted&(steps-1)]
	r.low += square * (0.5 + r.high*(1.0/6) + square*(1.0/24+r.high*(1.0/120)+square*(1.0/720)))
	result, twos := power.plus(power.times(r)).high, shifted>>bits.TrailingZeros(steps)
	if twos < -1000 || twos > 1000 {
		return math.Ldexp(result, twos)
	}
	return result * math.Float64frombits(uint64(1023+twos)<<52)
}

// Exp is Math.exp.
func Exp(x float64) float64 { return wideExp(wide{high: x}) }

// Pow is Math.pow.
func Pow(x, y float64) float64 {
	switch {
	case math.Abs(x) == 1 && y-y != 0:
		return math.NaN()
	case y == 2:
		return x * x
	case !isOrdinary(x) || !isOrdinary(y) || math.Abs(y) > 1<<62 || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	result := wideExp(wideLog(math.Abs(x)).times(wide{high: y}))
	if x < 0 && math.Mod(y, 2) != 0 {
		return -result
	}
	return result
}

// Atan2 is Math.atan2, which rounds the quotient first.
func Atan2(y, x float64) float64 {
	if !isOrdinary(x) || !isOrdinary(y) {
		return math.Atan2(y, x)
	}
	angle := Atan(math.Abs(y / x))
	if x < 0 {
		angle = math.Pi - (angle - 2*wideHalfPi.low)
	}
	return math.Copysign(angle, y)
}

// saturatedExponent is where exp(-x) stops counting beside exp(x).
const saturatedExponent = 22

func halfExp(x float64) float64 {
	if whole := Exp(x); !math.IsInf(whole, 0) {
		return whole / 2
	}
	return Exp(x/2) / 2 * Exp(x/2)
}

// Sinh is Math.sinh. It, Cosh and Tanh round at the same steps as Java's.
func Sinh(x float64) float64 {
	switch size, t := math.Abs(x), math.Expm1(math.Abs(x)); {
	case size < 1:
		return math.Copysign((2*t-t*t/(t+1))/2, x)
	case size < saturatedExponent:
		return math.Copysign((t+t/(t+1))/2, x)
	default:
		return math.Copysign(halfExp(size), x)
	}
}

// Cosh is Math.cosh.
func Cosh(x float64) float64 {
	switch x = math.Abs(x); {
	case x < math.Ln2/2:
		t := math.Expm1(x)
		return 1 + t*t/(2*(1+t))
	case x < saturatedExponent:
		t := Exp(x)
		return t/2 + 0.5/t
	}
	return halfExp(x)
}

// Tanh is Math.tanh.
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 1:
		t := math.Expm1(-2 * size)
		return math.Copysign(-t/(t+2), x)
	case size < saturatedExponent:
		return math.Copysign(1-2/(math.Expm1(2*size)+2), x)
	}
	return math.Tanh(x)
}

// Hypot is Math.hypot.
func Hypot(x, y float64) float64 {
	if !isOrdinary(x) || !isOrdinary(y) {
		return math.Hypot(x, y)
	}
	_, exponent := math.Frexp(max(math.Abs(x), math.Abs(y)))
	a, b := wide{high: math.Ldexp(x, -exponent)}, wide{high: math.Ldexp(y, -exponent)}
	return math.Ldexp(math.Sqrt(a.times(a).plus(b.times(b)).high), exponent)
}

// RoundHalfUpward is Math.round before its cast: a tie goes towards positive infinity.
func RoundHalfUpward(x float64) float64 {
	floor := math.Floor(x)
	if x-floor >= 0.5 {
		return floor + 1
	}
	return floor
}

// RoundDouble is BigDecimal.valueOf(x).setScale(places, mode).doubleValue(), or floatValue for a size of 32.
// It reports false where Java throws.
func RoundDouble(x float64, places int32, mode Rounding, size int) (float64, bool) {
	if (mode == RoundHalfUp || mode == RoundHalfEven) && size == 64 {
		if rounded, ok := roundShort(math.Abs(x), int(places), mode == RoundHalfEven); ok {
			return math.Copysign(rounded, x) + 0, true
		}
	}
	number, ok := BigFromDouble(x)
	if !ok || mode < RoundUp || mode > RoundUnnecessary {
		return 0, false
	}
	// No double has digits this far from the point.
	const farthest = 400
	number, ok = number.SetScale(min(max(places, -farthest), farthest), mode)
	return number.Float(size), ok
}

// ToRadians is Java 8's Math.toRadians.
func ToRadians(degrees float64) float64 { return degrees / 180 * math.Pi }

// ToDegrees is Java 8's Math.toDegrees.
func ToDegrees(radians float64) float64 { return radians * 180 / math.Pi }

// roundShort rounds if the tie between the two candidates has at most 15 digits. Then the double that is nearest to
// the tie prints as the tie, and every other double prints on its own side of it.
func roundShort(magnitude float64, places int, toEven bool) (float64, bool) {
	const longest = 1e14
	if places < -wordDigits || places > wordDigits {
		return 0, false
	}
	up, down := float64(wordPowers[max(places, 0)]), float64(wordPowers[max(-places, 0)])
	units := math.Floor(magnitude * up / down)
	tie := (units + 0.5) * down / up
	if magnitude == tie && (!toEven || int64(units)&1 == 1) {
		return (units + 1) * down / up, units < longest
	}
	// The difference is negative if the magnitude is past the tie.
	return (units + float64(math.Float64bits(tie-magnitude)>>63)) * down / up, units < longest
}

// Saturate is Java's cast from a double.
func Saturate[T int32 | int64](value float64) T {
	var lowest int64 = math.MinInt64
	if T(lowest) == 0 {
		lowest = math.MinInt32
	}
	switch {
	case math.IsNaN(value):
		return 0
	case value <= float64(lowest):
		return T(lowest)
	case value >= -float64(lowest):
		return T(^lowest)
	}
	return T(value)
}
