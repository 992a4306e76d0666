package javalike

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/vector"
)

// DecimalFormat is java.text.DecimalFormat in the United States. It keeps scratch space, so each goroutine needs its own.
type DecimalFormat struct {
	// prefix and suffix are for positive numbers, and then for negative ones.
	prefix, suffix                                 [2]string
	leastWhole, mostWhole, leastPlaces, mostPlaces int
	// exponentDigits is 0 without an exponent. Shift is 2 for a percentage, and 3 for parts in a thousand.
	group, exponentDigits, shift int
	alwaysPoint                  bool
	digits                       []byte
}

// mostDoublePlaces is DecimalFormat.DOUBLE_FRACTION_DIGITS.
const mostDoublePlaces = 340

// GroupedFormat has the pattern #,##0.00 with so many places, or 340 at most.
func GroupedFormat(places int) DecimalFormat {
	places = min(places, mostDoublePlaces)
	return DecimalFormat{prefix: [2]string{"", "-"}, leastWhole: 1, leastPlaces: places, mostPlaces: places, group: 3}
}

// CompileDecimalFormat reads a pattern as it is after a round through toPattern.
func CompileDecimalFormat(pattern string) (*DecimalFormat, error) {
	if pattern == "" {
		return &DecimalFormat{prefix: [2]string{"", "-"}, mostPlaces: mostDoublePlaces, group: 3}, nil
	}
	f := new(DecimalFormat)
	number, rest, ok := f.cutSubpattern(pattern, 0)
	if rest != "" {
		shift := f.shift
		_, rest, _ = f.cutSubpattern(rest, 1)
		f.shift = shift
	} else {
		f.prefix[1], f.suffix[1] = f.prefix[0], f.suffix[0]
	}
	if f.prefix[1] == f.prefix[0] && f.suffix[1] == f.suffix[0] {
		f.prefix[1] = "-" + f.prefix[0]
	}
	if !ok || rest != "" || !f.setDigits(number) {
		return nil, diag.Errorf("'%s' is not a number pattern", pattern).WithHint("One looks like #,##0.00.")
	}
	return f, nil
}

// cutSubpattern sets the affixes of one sign, and returns the characters that stand for the number and what follows a semicolon.
func (f *DecimalFormat) cutSubpattern(pattern string, sign int) (number, rest string, ok bool) {
	affix, quoted := &f.prefix[sign], false
	for rest = pattern; rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		literal := rest[:size]
		switch rest = rest[size:]; {
		case c == '\'' && strings.HasPrefix(rest, "'"):
			rest = rest[1:]
		case c == '\'':
			quoted, literal = !quoted, ""
		case quoted:
		case strings.ContainsRune("#0,.", c), c == 'E' && number != "" && f.suffix[sign] == "":
			number, literal, affix = number+literal, "", &f.suffix[sign]
		case c == ';':
			return number, rest, number != ""
		case c == '%':
			f.shift = 2
		case c == '‰':
			f.shift = 3
		case c == '¤' && strings.HasPrefix(rest, "¤"):
			literal, rest = "USD", rest[size:]
		case c == '¤':
			literal = "$"
		}
		*affix += literal
	}
	return number, "", !quoted
}

func (f *DecimalFormat) setDigits(number string) bool {
	number, exponent, scientific := strings.Cut(number, "E")
	whole, fraction, hasPoint := strings.Cut(number, ".")
	if comma := strings.LastIndexByte(whole, ','); comma >= 0 {
		if f.group = len(whole) - comma - 1; f.group == 0 {
			return false
		}
	}
	whole = strings.ReplaceAll(whole, ",", "")
	f.leastWhole, f.mostWhole, f.exponentDigits = strings.Count(whole, "0"), len(whole), len(exponent)
	f.leastPlaces, f.mostPlaces = strings.Count(fraction, "0"), len(fraction)
	f.alwaysPoint = hasPoint && (whole == "" || fraction == "")
	if hasPoint && f.leastWhole+f.leastPlaces == 0 {
		// Java reads #.# as 0.# and .## as .0#.
		if f.leastWhole = min(len(whole), 1); whole == "" {
			f.leastPlaces = min(len(fraction), 1)
		}
	}
	return strings.Trim(strings.TrimLeft(whole, "#"), "0")+strings.Trim(strings.TrimLeft(fraction, "0"), "#")+strings.Trim(exponent, "0") == "" &&
		scientific == (exponent != "") && len(number) <= mostDoublePlaces
}

// AppendDouble rounds the exact value half to even, as Java has since version 8.
func (f *DecimalFormat) AppendDouble(dst []byte, value float64) []byte {
	sign := int(math.Float64bits(value) >> 63)
	switch value = math.Abs(value) * float64(wordPowers[f.shift]); {
	case math.IsNaN(value):
		return append(dst, "\ufffd"...)
	case math.IsInf(value, 0):
		return append(dst, f.prefix[sign]+"∞"+f.suffix[sign]...)
	}
	if units, tie, ok := unitsOfDouble(value, f.mostPlaces); ok && f.exponentDigits == 0 {
		if excess := math.FMA(value, float64(wordPowers[f.mostPlaces]), 0.5-float64(units)); tie && (excess < 0 || excess == 0 && units&1 == 1) {
			units--
		}
		f.digits = strconv.AppendUint(f.digits[:0], units, 10)
		return f.appendDigits(dst, sign, len(f.digits)-f.mostPlaces)
	}
	point := 0
	if f.digits = f.digits[:0]; value != 0 {
		f.digits, point = decimalDigits(f.digits, value, 64)
		point++
	}
	if kept := f.kept(point); kept >= 0 && kept+1 == len(f.digits) && f.digits[kept] == '5' {
		// What prints as a tie goes by its exact value, except that Java takes a whole number for more than its digits.
		exact, _ := new(big.Rat).SetString("." + string(f.digits) + "e" + strconv.Itoa(point))
		if side := new(big.Rat).SetFloat64(value).Cmp(exact); side < 0 {
			f.digits[kept]--
		} else if side > 0 || value == math.Trunc(value) {
			f.digits[kept]++
		}
	}
	return f.appendDigits(dst, sign, point)
}

// unitsOfDouble rounds a magnitude to a count of places, if it is short enough for arithmetic on doubles. What prints as a tie goes up.
func unitsOfDouble(magnitude float64, places int) (units uint64, tie, ok bool) {
	rounded, ok := roundShort(magnitude, places, false)
	if !ok {
		return 0, false, false
	}
	power := float64(wordPowers[places])
	units = uint64(rounded*power + 0.5)
	return units, (float64(units)-0.5)/power == magnitude, true
}

// AppendDecimal takes an unscaled value.
func (f *DecimalFormat) AppendDecimal(dst []byte, value vector.Int128, scale int) []byte {
	f.digits = AppendPaddedDecimal(f.digits[:0], value.Abs(), 0)
	return f.appendDigits(dst, int(uint64(value.High)>>63), len(f.digits)-scale+f.shift)
}

// kept is how many significant digits are shown at most.
func (f *DecimalFormat) kept(point int) int {
	if f.exponentDigits > 0 {
		return f.mostWhole + f.mostPlaces
	}
	return point + f.mostPlaces
}

// round keeps some digits, half to even, drops zeros from the end, and reports 1 if a carry made a new first digit.
func (f *DecimalFormat) round(kept int) (carry int) {
	digits := bytes.TrimRight(f.digits, "0")
	if f.digits = digits[:min(max(kept, 0), len(digits))]; kept >= 0 && kept < len(digits) &&
		(digits[kept] > '5' || digits[kept] == '5' && (kept+1 < len(digits) || kept > 0 && digits[kept-1]&1 == 1)) {
		if f.digits = digits[:len(bytes.TrimRight(f.digits, "9"))]; len(f.digits) == 0 {
			f.digits, carry = append(f.digits, '0'), 1
		}
		f.digits[len(f.digits)-1]++
	}
	f.digits = f.digits[:len(bytes.TrimRight(f.digits, "0"))]
	return carry
}

func (f *DecimalFormat) appendDigits(dst []byte, sign, point int) []byte {
	if point += f.round(f.kept(point)); len(f.digits) == 0 {
		point = 0
	}
	dst = append(dst, f.prefix[sign]...)
	if f.exponentDigits == 0 {
		places := max(f.leastPlaces, len(f.digits)-point)
		return append(f.appendPlaces(dst, point, max(point, f.leastWhole, 1-places), places, f.group), f.suffix[sign]...)
	}
	whole, leastWhole := f.leastWhole, f.leastWhole
	if step := int64(f.mostWhole); step > 1 && f.mostWhole > f.leastWhole {
		_, extra := FloorDiv(int64(point-1), step)
		whole, leastWhole = int(extra)*min(len(f.digits), 1)+1, 1
	}
	dst = append(f.appendPlaces(dst, whole, whole, max(len(f.digits), max(f.leastWhole, leastWhole)+f.leastPlaces)-whole, 0), 'E')
	return append(AppendPadded(dst, (point-whole)*min(len(f.digits), 1), f.exponentDigits), f.suffix[sign]...)
}

// appendPlaces prints so many digits before and after the point, with zeros where there are none.
func (f *DecimalFormat) appendPlaces(dst []byte, point, whole, places, group int) []byte {
	digit := func(at int) byte {
		if at < 0 || at >= len(f.digits) {
			return '0'
		}
		return f.digits[at]
	}
	for left := whole; left > 0; left-- {
		if dst = append(dst, digit(point-left)); group > 0 && left > 1 && uint32(left-1)%uint32(group) == 0 {
			dst = append(dst, ',')
		}
	}
	if places > 0 || f.alwaysPoint {
		dst = append(dst, '.')
	}
	for at := range places {
		dst = append(dst, digit(point+at))
	}
	return dst
}
