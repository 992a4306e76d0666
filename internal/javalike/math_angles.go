package javalike

import (
	"math"
	"math/big"
	"sync"
)

// Java computes these functions by the formulas of the library fdlibm, whose last digit is not always the nearest.
// So they follow those formulas step by step, with its coefficients.

// by multiplies, and keeps the compiler from fusing the product with a sum.
func by(a, b float64) float64 { return float64(a * b) }

// horner3 and horner6 are a + z(b + z(c + ...)).
func horner3(z, a, b, c float64) float64 { return a + by(z, b+by(z, c)) }

func horner6(z, a, b, c, d, e, f float64) float64 {
	return horner3(z, a, b, c+by(z, horner3(z, d, e, f)))
}

func highWord(x float64) uint32 { return uint32(math.Float64bits(x)>>32) &^ (1 << 31) }

// chopped clears the low word.
func chopped(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 32 << 32) }

// largestAngle is how far three doubles of pi reduce an angle with bits to spare.
const largestAngle = 1 << 40

// reduced takes quarter turns from an angle.
func reduced(x float64) (rest wide, quarters int64) {
	if math.Abs(x) >= largestAngle {
		return reducedExactly(x)
	}
	turns := math.RoundToEven(x * (2 / math.Pi))
	if math.Abs(turns) <= 1<<19 {
		// The first part of a quarter turn has 33 bits, so that its multiple is exact.
		r, w := x-by(turns, 1.57079632673412561417e+00), by(turns, 6.07710050650619224932e-11)
		if rest.high = r - w; highWord(x)>>20-highWord(rest.high)>>20 <= 16 {
			return wide{rest.high, (r - rest.high) - w}, int64(turns)
		}
	}
	const halfPiThirdPart = -1.4973849048591698e-33
	back := wide{high: -turns}
	return wide{high: x}.plus(back.times(wide{high: wideHalfPi.high})).plus(back.times(wide{wideHalfPi.low, halfPiThirdPart})), int64(turns)
}

// quarterBits is more than any double has before its point.
const quarterBits = 1200

// quarterTurn is pi/2 with that many bits after the point, as 2(atan 1/2 + atan 1/3).
var quarterTurn = sync.OnceValue(func() *big.Int {
	sum := new(big.Int)
	for _, n := range []int64{2, 3} {
		power := new(big.Int).Lsh(big.NewInt(2), quarterBits)
		power.Quo(power, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
	}
	return sum
})

func reducedExactly(x float64) (rest wide, quarters int64) {
	scaled, _ := new(big.Float).SetMantExp(big.NewFloat(x), quarterBits).Int(nil)
	half := new(big.Int).Rsh(quarterTurn(), 1)
	turns, left := scaled.DivMod(scaled.Add(scaled, half), quarterTurn(), new(big.Int))
	exact := new(big.Float).SetInt(left.Sub(left, half))
	rest.high, _ = exact.SetMantExp(exact, -quarterBits).Float64()
	rest.low, _ = exact.Sub(exact, big.NewFloat(rest.high)).Float64()
	return rest, int64(turns.Bit(1)<<1 | turns.Bit(0))
}

// smallSine is the sine, or else the cosine, of an angle within an eighth of a turn. For those Java 8 uses the processor's
// own instructions, which give the nearest double.
func smallSine(x float64, cosine bool) wide {
	z, tail, n := wide{high: x}.times(wide{high: -x}), 1.0, 21.0
	if cosine {
		n++
	}
	for ; n > 8; n -= 2 {
		tail = 1 + tail*z.high*(1/(n*(n-1)))
	}
	if cosine {
		return polynomial(z, tail, 40320, 20160, 1680, 56)
	}
	return polynomial(z, tail, 5040, 840, 42).times(wide{high: x})
}

func sineOfRest(x, y float64) float64 {
	z := by(x, x)
	v := by(z, x)
	r := horner6(z, 8.33333333332248946124e-03, -1.98412698298579493134e-04, 2.75573137070700676789e-06, -2.50507602534068634195e-08, 1.58969099521155010221e-10, 0)
	return x - ((by(z, y/2-by(v, r)) - y) - by(v, -1.66666666666666324348e-01))
}

func cosineOfRest(x, y float64) float64 {
	z, part := by(x, x), 0.0
	r := by(z, horner6(z, 4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11))
	if highWord(x) > 0x3fe90000 {
		part = 0.28125
	} else if highWord(x) >= 0x3fd33333 {
		part = chopped(math.Abs(x)) / 4
	}
	return (1 - part) - ((z/2 - part) - (by(z, r) - by(x, y)))
}

// sineAfter is the sine of x plus no quarter turn, or one.
func sineAfter(x float64, turned int64) float64 {
	if math.Abs(x) <= math.Pi/4 {
		return smallSine(x, turned == 1).high
	}
	rest, quarters := reduced(x)
	sign := float64(1 - (quarters+turned)&2)
	if (quarters+turned)&1 == 1 {
		return sign * cosineOfRest(rest.high, rest.low)
	}
	return sign * sineOfRest(rest.high, rest.low)
}

// Sin is Math.sin.
func Sin(x float64) float64 {
	if !isOrdinary(x) {
		return math.Sin(x)
	}
	return sineAfter(x, 0)
}

// Cos is Math.cos.
func Cos(x float64) float64 {
	if !isOrdinary(x) {
		return math.Cos(x)
	}
	return sineAfter(x, 1)
}

// Tan is Math.tan.
func Tan(angle float64) float64 {
	switch {
	case !isOrdinary(angle):
		return math.Tan(angle)
	case math.Abs(angle) <= math.Pi/4:
		return smallSine(angle, false).over(smallSine(angle, true)).high
	}
	rest, quarters := reduced(angle)
	x, y, sign := rest.high, rest.low, math.Copysign(1, rest.high)
	steep := highWord(x) >= 0x3fe59428
	if steep {
		x, y = (wideHalfPi.high/2-sign*x)+(wideHalfPi.low/2-sign*y), 0
	}
	z := by(x, x)
	w, s := by(z, z), by(z, x)
	r := horner6(w, 1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03, 5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05)
	v := by(z, horner6(w, 5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03, 2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05))
	r = y + by(z, by(s, r+v)+y) + by(3.33333333333334091986e-01, s)
	switch w = x + r; {
	case steep:
		v = float64(1 - quarters&1*2)
		return sign * (v - 2*(x-(w*w/(w+v)-r)))
	case quarters&1 == 0:
		return w
	}
	// This is -1/w, with the bits that w lost.
	a := -1 / w
	z, t := chopped(w), chopped(a)
	return t + by(a, (1+by(t, z))+by(t, r-(z-x)))
}

// arcExcess is asin(x)/x - 1, for the square of x.
func arcExcess(z float64) float64 {
	return by(z, horner6(z, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05)) /
		horner3(z, 1, -2.40339491173441421878e+00, horner3(z, 2.02094576023350569471e+00, -6.88283971605453293030e-01, 7.70381505559019352791e-02))
}

// Asin is Math.asin.
func Asin(x float64) float64 {
	switch size := math.Abs(x); {
	case !(size < 1):
		return math.Asin(x)
	case size < 0.5:
		return x + by(x, arcExcess(by(x, x)))
	}
	z := (1 - math.Abs(x)) / 2
	s, r := math.Sqrt(z), arcExcess(z)
	if highWord(x) >= 0x3fef3333 {
		return math.Copysign(wideHalfPi.high-(2*(s+by(s, r))-wideHalfPi.low), x)
	}
	w := chopped(s)
	p := by(2*s, r) - (wideHalfPi.low - 2*((z-by(w, w))/(s+w)))
	return math.Copysign(wideHalfPi.high/2-(p-(wideHalfPi.high/2-2*w)), x)
}

// Acos is Math.acos.
func Acos(x float64) float64 {
	switch size := math.Abs(x); {
	case !(size < 1):
		return math.Acos(x)
	case size < 0.5:
		return wideHalfPi.high - (x - (wideHalfPi.low - by(x, arcExcess(by(x, x)))))
	}
	z := (1 - math.Abs(x)) / 2
	s, r := math.Sqrt(z), arcExcess(z)
	if x < 0 {
		return math.Pi - 2*(s+(by(r, s)-wideHalfPi.low))
	}
	w := chopped(s)
	return 2 * (w + (by(r, s) + (z-by(w, w))/(s+w)))
}

// Atan is Math.atan.
func Atan(tangent float64) float64 {
	var base wide
	x := math.Abs(tangent)
	switch {
	case !(x < 1<<66):
		return math.Atan(tangent)
	case x >= 2.4375:
		base, x = wideHalfPi, -1/x
	case x >= 1.1875:
		base, x = wide{9.82793723247329054082e-01, 1.39033110312309984516e-17}, (x-1.5)/(1+by(1.5, x))
	case x >= 0.6875:
		base, x = wide{wideHalfPi.high / 2, wideHalfPi.low / 2}, (x-1)/(x+1)
	case x >= 0.4375:
		base, x = wide{4.63647609000806093515e-01, 2.26987774529616870924e-17}, (2*x-1)/(2+x)
	}
	z := by(x, x)
	w := by(z, z)
	odd := by(z, horner6(w, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02, 6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02))
	even := by(w, horner6(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02, -5.83357013379057348645e-02, -3.65315727442169155270e-02, 0))
	return math.Copysign(base.high-((by(x, odd+even)-base.low)-x), tangent)
}

// Cbrt is Math.cbrt.
func Cbrt(signed float64) float64 {
	x := math.Abs(signed)
	if !isOrdinary(x) || x < 0x1p-1022 {
		return math.Cbrt(signed)
	}
	t := math.Float64frombits(uint64(highWord(x)/3+715094163) << 32)
	s := 19.0/35 + by(t*t/x, t)
	t *= 5.0/14 + (45.0/28)/(s+99.0/70+(-864.0/1225)/s)
	t = math.Float64frombits(uint64(highWord(t)+1) << 32)
	r := x / (t * t)
	return math.Copysign(t+by(t, (r-t)/(t+t+r)), signed)
}
