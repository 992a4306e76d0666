package javalike

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/sengi-project/sengi/internal/vector"
)

// This file reads, prints and rounds the unscaled values of decimals of up to
// 38 digits, as HiveDecimal does. Nothing in it allocates.

// wordDigits is the largest power of ten that a uint64 holds.
const wordDigits = 19

var wordPowers = [wordDigits + 1]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// PowerOfTen takes an exponent from 0 to 38.
func PowerOfTen(exponent int) vector.Int128 {
	if exponent <= wordDigits {
		return vector.Int128{Low: wordPowers[exponent]}
	}
	high, low := bits.Mul64(wordPowers[wordDigits], wordPowers[exponent-wordDigits])
	return vector.Int128{Low: low, High: int64(high)}
}

// HasDigits reports whether a value has at most that many digits, which may be from 0 to 38.
func HasDigits(value vector.Int128, digits int) bool {
	magnitude := value.Abs()
	return magnitude.High >= 0 && magnitude.Less(PowerOfTen(digits))
}

// divideWord divides a value that is not negative.
func divideWord(value vector.Int128, by uint64) (quotient vector.Int128, remainder uint64) {
	if value.High == 0 {
		return vector.Int128{Low: value.Low / by}, value.Low % by
	}
	low, remainder := bits.Div64(uint64(value.High)%by, value.Low, by)
	return vector.Int128{Low: low, High: int64(uint64(value.High) / by)}, remainder
}

func signed(magnitude vector.Int128, negative bool) vector.Int128 {
	if negative {
		return magnitude.Negate()
	}
	return magnitude
}

// DivideDecimal divides by a positive number, and rounds half away from zero.
func DivideDecimal(value vector.Int128, by uint64) vector.Int128 {
	quotient, remainder := divideWord(value.Abs(), by)
	if remainder >= by-remainder {
		quotient = quotient.Add(vector.Int128{Low: 1})
	}
	return signed(quotient, value.High < 0)
}

// TruncateDecimal drops a number of last digits.
func TruncateDecimal(value vector.Int128, digits int) vector.Int128 {
	magnitude := value.Abs()
	for ; digits > 0; digits -= wordDigits {
		magnitude, _ = divideWord(magnitude, wordPowers[min(digits, wordDigits)])
	}
	return signed(magnitude, value.High < 0)
}

// RescaleDecimal rounds a value of some scale half up to a decimal type, and fails if it has too many digits.
func RescaleDecimal(value vector.Int128, scale int, to *vector.Type) (vector.Int128, bool) {
	precision, shift := int(to.Precision), int(to.Scale)-scale
	if shift >= 0 {
		return value.Multiply(PowerOfTen(min(shift, precision))), HasDigits(value, max(precision-shift, 0))
	}
	last := min(-shift, wordDigits)
	value = DivideDecimal(TruncateDecimal(value, -shift-last), wordPowers[last])
	return value, HasDigits(value, precision)
}

// CutNumber takes apart an optional sign, digits, and an optional point with
// more digits. It fails if there is no digit at all.
func CutNumber(text []byte) (negative bool, whole, fraction, rest []byte, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		negative, text = text[0] == '-', text[1:]
	}
	whole, rest = leadingDigits(text)
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = leadingDigits(rest[1:])
	}
	return negative, whole, fraction, rest, len(whole)+len(fraction) > 0
}

func leadingDigits(text []byte) (digits, rest []byte) {
	length := 0
	for length < len(text) && text[length]-'0' <= 9 {
		length++
	}
	return text[:length], text[length:]
}

// ParseLazyLong follows Hive's LazyLong: a fraction is dropped, but spaces and exponents are errors.
func ParseLazyLong(text []byte) (int64, bool) {
	negative, whole, _, rest, ok := CutNumber(text)
	if whole = bytes.TrimLeft(whole, "0"); !ok || len(rest) > 0 || len(whole) > wordDigits {
		return 0, false
	}
	value := int64(wordOf(whole))
	if negative {
		value = -value
	}
	return value, value == 0 || value < 0 == negative
}

func wordOf(digits []byte) (word uint64) {
	for _, digit := range digits {
		word = 10*word + uint64(digit-'0')
	}
	return word
}

// ParseDecimal reads digits with an optional sign, point and exponent, rounded
// half up to a decimal type. It fails for anything else, and for too many digits.
func ParseDecimal(text []byte, t *vector.Type) (vector.Int128, bool) {
	negative, whole, fraction, rest, ok := CutNumber(text)
	exponent := int64(0)
	if ok && len(rest) > 0 {
		exponent, ok = ParseLazyLong(rest[1:])
		ok = ok && rest[0]|0x20 == 'e' && bytes.IndexByte(rest, '.') < 0 && exponent == int64(int16(exponent))
	}
	if !ok {
		return vector.Int128{}, false
	}
	// wanted counts the digits, from the first that is not zero, that stand before the rounding place.
	whole = bytes.TrimLeft(whole, "0")
	wanted := len(whole) + int(exponent) + int(t.Scale)
	if len(whole) == 0 {
		significant := bytes.TrimLeft(fraction, "0")
		fraction, wanted = significant, wanted-(len(fraction)-len(significant))
	}
	if zero := len(whole)+len(fraction) == 0; zero || wanted < 0 || wanted > int(t.Precision) {
		return vector.Int128{}, zero || wanted < 0
	}
	var value vector.Int128
	for _, digits := range [2][]byte{whole, fraction} {
		for len(digits) > 0 && wanted > 0 {
			count := min(len(digits), wanted, wordDigits)
			value = value.Multiply(PowerOfTen(count)).Add(vector.Int128{Low: wordOf(digits[:count])})
			digits, wanted = digits[count:], wanted-count
		}
		if len(digits) > 0 {
			if digits[0] >= '5' {
				value = value.Add(vector.Int128{Low: 1})
			}
			break
		}
	}
	value = value.Multiply(PowerOfTen(wanted))
	return signed(value, negative), HasDigits(value, int(t.Precision))
}

// AppendPaddedDecimal prints a decimal with as many places as its scale.
func AppendPaddedDecimal(dst []byte, value vector.Int128, scale int) []byte {
	if value.High < 0 {
		dst, value = append(dst, '-'), value.Negate()
	}
	start := len(dst)
	switch {
	case value.High != 0:
		high, low := divideWord(value, wordPowers[wordDigits])
		dst = appendZeroPadded(appendUnsigned(dst, high.Low), low, wordDigits)
	case scale > 0 && scale <= wordDigits:
		return appendZeroPadded(append(appendUnsigned(dst, value.Low/wordPowers[scale]), '.'), value.Low%wordPowers[scale], scale)
	default:
		dst = appendUnsigned(dst, value.Low)
	}
	if scale == 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

// AppendDecimal prints a decimal without trailing zeros, as HiveDecimal.toString does.
func AppendDecimal(dst []byte, value vector.Int128, scale int) []byte {
	if dst = AppendPaddedDecimal(dst, value, scale); scale == 0 {
		return dst
	}
	if dst = trimZeros(dst); dst[len(dst)-1] == '.' {
		return dst[:len(dst)-1]
	}
	return dst
}

// DecimalToDouble returns the nearest double.
func DecimalToDouble(value vector.Int128, scale int) float64 {
	// Both operands are then exact, so the division rounds once.
	if small, ok := value.Int64(); ok && scale <= wordDigits && small > -1<<53 && small < 1<<53 {
		return float64(small) / math.Pow10(scale)
	}
	var buffer [48]byte
	nearest, _ := ParseDouble(AppendPaddedDecimal(buffer[:0], value, scale))
	return nearest
}

// RoundDecimal drops a positive number of last digits, and rounds to the floor, to the ceiling, half up or half to even.
func RoundDecimal(value vector.Int128, digits int, mode Rounding) vector.Int128 {
	negative, magnitude, inexact := value.High < 0, value.Abs(), false
	var rest uint64
	for ; digits > wordDigits; digits -= wordDigits {
		magnitude, rest = divideWord(magnitude, wordPowers[wordDigits])
		inexact = inexact || rest != 0
	}
	magnitude, rest = divideWord(magnitude, wordPowers[digits])
	away, half := (rest != 0 || inexact) && negative == (mode == RoundFloor), wordPowers[digits]/2
	if mode >= RoundHalfUp {
		away = rest > half || rest == half && (mode == RoundHalfUp || inexact || magnitude.Low&1 == 1)
	}
	if away {
		magnitude = magnitude.Add(vector.Int128{Low: 1})
	}
	return signed(magnitude, negative)
}

// StripTrailingZeros drops the zeros that end a fraction, and gives the scale that is left.
func StripTrailingZeros(value vector.Int128, scale int) (vector.Int128, int) {
	for ; scale > 0; scale-- {
		shorter := TruncateDecimal(value, 1)
		if shorter.Multiply(vector.Int128Of(10)) != value {
			break
		}
		value = shorter
	}
	return value, scale
}
