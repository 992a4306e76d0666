package javalike

import (
	"bytes"
	"math/big"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/vector"
)

// BigDecimal is java.math.BigDecimal, and with a scale of 0 BigInteger. Its methods change no operand.
type BigDecimal vector.BigNumber

// MaxBigScale bounds the scale of a parsed BigDecimal, since adding 1 to 1E999999999 takes a gigabyte.
const MaxBigScale = 100_000

// Decimal128 is the digits of MathContext.DECIMAL128.
const Decimal128 = 34

// Rounding is java.math.RoundingMode, with the numbers of its valueOf.
type Rounding int32

// The rounding modes. With RoundUnnecessary a lost digit is an error.
const (
	RoundUp Rounding = iota
	RoundDown
	RoundCeiling
	RoundFloor
	RoundHalfUp
	RoundHalfDown
	RoundHalfEven
	RoundUnnecessary
)

// BigFromLong is BigDecimal.valueOf.
func BigFromLong(value int64) BigDecimal { return BigDecimal{Unscaled: big.NewInt(value)} }

// BigFromDouble is BigDecimal.valueOf, which keeps the digits that Java prints. It rejects NaN and the infinities.
func BigFromDouble(value float64) (BigDecimal, bool) {
	return ParseBigDecimal(AppendDouble(nil, value))
}

// ParseBigInteger is new BigInteger(String).
func ParseBigInteger(text []byte) (BigDecimal, bool) {
	unscaled, ok := new(big.Int).SetString(string(text), 10)
	return BigDecimal{Unscaled: unscaled}, ok
}

// ParseSmallDecimal is ParseBigDecimal for text of at most 18 digits, with no exponent and no plus sign.
func ParseSmallDecimal(text []byte) (unscaled int64, scale int32, ok bool) {
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	count, hasPoint := len(digits), false
	for at, c := range digits {
		switch {
		case c-'0' <= 9:
			unscaled = 10*unscaled + int64(c-'0')
		case c == '.' && !hasPoint:
			count, hasPoint, scale = count-1, true, int32(len(digits)-1-at)
		default:
			return 0, 0, false
		}
	}
	if negative {
		unscaled = -unscaled
	}
	return unscaled, scale, count > 0 && count <= 18
}

// ParseBigDecimal is new BigDecimal(String).
func ParseBigDecimal(text []byte) (BigDecimal, bool) {
	if unscaled, scale, ok := ParseSmallDecimal(text); ok {
		return BigDecimal{big.NewInt(unscaled), scale}, true
	}
	var exponent int64
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(string(text[at+1:]), 10, 32); err != nil {
			return BigDecimal{}, false
		}
		text = text[:at]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	number, ok := ParseBigInteger(slices.Concat(whole, fraction))
	scale := int64(len(fraction)) - exponent
	number.Scale = int32(scale)
	return number, ok && !bytes.ContainsAny(fraction, "+-") && max(scale, -scale) <= MaxBigScale
}

func bigPowerOfTen(exponent int32) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// Append is toString, which uses an exponent for a negative scale and below 1E-6.
func (d BigDecimal) Append(dst []byte) []byte {
	if d.Scale >= 0 && d.Scale <= 6 && d.Unscaled.IsInt64() {
		unscaled := d.Unscaled.Int64()
		return AppendPaddedDecimal(dst, vector.Int128{High: unscaled >> 63, Low: uint64(unscaled)}, int(d.Scale))
	}
	digits := new(big.Int).Abs(d.Unscaled).Append(nil, 10)
	exponent := len(digits) - 1 - int(d.Scale)
	if d.Scale >= 0 && exponent >= -6 {
		return d.AppendPlain(dst)
	}
	dst = BigDecimal{d.Unscaled, int32(len(digits) - 1)}.AppendPlain(dst)
	if dst = append(dst, 'E'); exponent > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}

// AppendPlain is toPlainString.
func (d BigDecimal) AppendPlain(dst []byte) []byte {
	if d.Scale <= 0 {
		return d.Integer().Append(dst, 10)
	}
	if d.Unscaled.Sign() < 0 {
		dst = append(dst, '-')
	}
	digits := new(big.Int).Abs(d.Unscaled).Append(nil, 10)
	dst = append(append(dst, bytes.Repeat([]byte("0"), max(int(d.Scale)+1-len(digits), 0))...), digits...)
	return slices.Insert(dst, len(dst)-int(d.Scale), '.')
}

// Precision counts the digits of the unscaled value.
func (d BigDecimal) Precision() int32 { return int32(len(new(big.Int).Abs(d.Unscaled).Text(10))) }

// Integer is toBigInteger, which drops the fraction. The result must not be changed.
func (d BigDecimal) Integer() *big.Int {
	whole, _ := d.SetScale(0, RoundDown)
	return whole.Unscaled
}

// Long is longValue: the low 64 bits of the whole part.
func (d BigDecimal) Long() int64 {
	return int64(new(big.Int).And(d.Integer(), new(big.Int).SetUint64(1<<64-1)).Uint64())
}

// Float is doubleValue or, for a size of 32, floatValue.
func (d BigDecimal) Float(size int) float64 {
	value, _ := parseNumber(d.Append(nil), size)
	return value
}

// SetScale is setScale. It reports false where RoundUnnecessary throws.
func (d BigDecimal) SetScale(scale int32, mode Rounding) (BigDecimal, bool) {
	if scale == d.Scale {
		return d, true
	}
	return d.Divide(BigFromLong(1), scale, mode)
}

// aligned gives both numbers the larger of their scales.
func aligned(a, b BigDecimal) (x, y *big.Int, scale int32) {
	scale = max(a.Scale, b.Scale)
	a, _ = a.SetScale(scale, RoundDown)
	b, _ = b.SetScale(scale, RoundDown)
	return a.Unscaled, b.Unscaled, scale
}

// Add is add.
func (d BigDecimal) Add(other BigDecimal) BigDecimal {
	x, y, scale := aligned(d, other)
	return BigDecimal{new(big.Int).Add(x, y), scale}
}

// Compare is compareTo.
func (d BigDecimal) Compare(other BigDecimal) int {
	x, y, _ := aligned(d, other)
	return x.Cmp(y)
}

// Negate is negate.
func (d BigDecimal) Negate() BigDecimal { return BigDecimal{new(big.Int).Neg(d.Unscaled), d.Scale} }

// Multiply is multiply.
func (d BigDecimal) Multiply(other BigDecimal) BigDecimal {
	return BigDecimal{new(big.Int).Mul(d.Unscaled, other.Unscaled), d.Scale + other.Scale}
}

// Divide is divide to a scale, by a number that is not zero. It reports false where RoundUnnecessary throws.
func (d BigDecimal) Divide(by BigDecimal, scale int32, mode Rounding) (BigDecimal, bool) {
	dividend, divisor := d.Unscaled, by.Unscaled
	if shift := scale - d.Scale + by.Scale; shift >= 0 {
		dividend = new(big.Int).Mul(dividend, bigPowerOfTen(shift))
	} else {
		divisor = new(big.Int).Mul(divisor, bigPowerOfTen(-shift))
	}
	quotient, remainder := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
	if remainder.Sign() == 0 {
		return BigDecimal{quotient, scale}, true
	}
	sign, half := dividend.Sign()*divisor.Sign(), remainder.Lsh(remainder, 1).CmpAbs(divisor)
	away := [RoundUnnecessary + 1]bool{
		RoundUp: true, RoundCeiling: sign > 0, RoundFloor: sign < 0, RoundHalfUp: half >= 0, RoundHalfDown: half > 0,
		RoundHalfEven: half > 0 || half == 0 && quotient.Bit(0) == 1,
	}
	if away[mode] {
		quotient.Add(quotient, big.NewInt(int64(sign)))
	}
	return BigDecimal{quotient, scale}, mode != RoundUnnecessary
}

// DivideToDigits is divide with a MathContext that rounds half to even.
func (d BigDecimal) DivideToDigits(by BigDecimal, digits int32) BigDecimal {
	preferred := d.Scale - by.Scale
	if d.Unscaled.Sign() == 0 {
		return BigDecimal{d.Unscaled, preferred}
	}
	scale := preferred + digits - d.Precision() + by.Precision()
	quotient, _ := d.Divide(by, scale, RoundHalfEven)
	for quotient.Precision() > digits {
		scale--
		quotient, _ = d.Divide(by, scale, RoundHalfEven)
	}
	for exact := true; exact && scale > preferred; {
		scale--
		var shorter BigDecimal
		if shorter, exact = d.Divide(by, scale, RoundUnnecessary); exact {
			quotient = shorter
		}
	}
	return quotient
}

// HashBigInteger is BigInteger.hashCode. BigDecimal's is 31 times that of the unscaled value, plus the scale.
func HashBigInteger(value *big.Int) int32 {
	var hash, word int32
	magnitude := value.Bytes()
	for i, b := range magnitude {
		if word = word<<8 | int32(b); (len(magnitude)-i)%4 == 1 {
			hash, word = 31*hash+word, 0
		}
	}
	return hash * int32(value.Sign())
}
