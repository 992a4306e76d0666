package javalike

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/vector"
)

// Formatter is a format of java.util.Formatter, in an English locale. It is immutable.
type Formatter struct{ parts []formatPart }

// formatPart is literal text and then, unless verb is 0, one specifier.
type formatPart struct {
	literal, flags             string
	verb                       byte
	argument, width, precision int
}

// maxFormatWidth bounds a width or a precision.
const maxFormatWidth = 10_000

// CompileFormatter refuses the date conversions, and %a with flags or a precision.
func CompileFormatter(format string) (*Formatter, error) {
	f, rest, next, previous := new(Formatter), format, 0, -1
	take := func(set string) string {
		after := strings.TrimLeft(rest, set)
		taken := rest[:len(rest)-len(after)]
		rest = after
		return taken
	}
	number := func() int {
		if value, err := strconv.Atoi(take("0123456789")); err == nil {
			return value
		}
		return -1
	}
	for {
		part, found := formatPart{precision: -1}, false
		if part.literal, rest, found = strings.Cut(rest, "%"); !found {
			f.parts = append(f.parts, part)
			return f, nil
		}
		start := rest
		if part.argument = number() - 1; part.argument >= 0 && strings.HasPrefix(rest, "$") {
			rest = rest[1:]
		} else {
			rest, part.argument = start, -1
		}
		if part.flags, part.width = take("-#+ 0,(<"), number(); take(".") != "" {
			part.precision = number()
		}
		if rest != "" {
			part.verb, rest = rest[0], rest[1:]
		}
		if err := part.check("%" + start[:len(start)-len(rest)]); err != nil {
			return nil, err
		}
		switch {
		case part.verb == '%' || part.verb == 'n':
			f.parts = append(f.parts, part)
			continue
		case part.has('<'):
			part.argument = previous
		case part.argument < 0:
			part.argument, next = next, next+1
		}
		f.parts, previous = append(f.parts, part), part.argument
	}
}

func (p formatPart) has(flag byte) bool { return strings.IndexByte(p.flags, flag) >= 0 }

func (p formatPart) check(text string) error {
	verbIn := func(verbs string) bool { return strings.IndexByte(verbs, p.verb|0x20) >= 0 }
	switch {
	case verbIn("t"), verbIn("a") && (p.precision >= 0 || p.flags != ""), max(p.width, p.precision) > maxFormatWidth:
		return diag.New(diag.Unsupported, "sengi does not format with %s", text)
	case strings.IndexByte("aAbBhHsScCdoxXeEfgG%n", p.verb) < 0, (p.has('-') || p.has('0')) && p.width < 0, p.has('-') && p.has('0'),
		verbIn("bhsc") && strings.ContainsAny(p.flags, "#+ 0,("), verbIn("cdox") && p.precision >= 0,
		verbIn("e") && p.has(','):
		return diag.Errorf("%s is not a valid format specifier", text).WithHint("Write %%%% for a percent sign.")
	}
	return nil
}

// Append formats boxed values. Text gives a value's toString.
func (f *Formatter) Append(dst []byte, args []any, text func(value any) string) (_ []byte, err error) {
	for i := 0; i < len(f.parts) && err == nil; i++ {
		part := &f.parts[i]
		var value any
		if part.isWithin(len(args)) {
			value = args[part.argument]
		}
		dst, err = part.append(append(dst, part.literal...), value, len(args), text)
	}
	return dst, err
}

// AppendRow is Append for one row of columns of scalars.
func (f *Formatter) AppendRow(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	return f.AppendBoxing(dst, args, row, (*vector.Vector).Value, func(arg *vector.Vector, _ any) string { return string(AppendScalar(nil, arg.Type, arg, row)) })
}

// AppendBoxing is Append for one row of columns. It calls neither function for the usual forms of %s, %d and %f.
func (f *Formatter) AppendBoxing(dst []byte, args []*vector.Vector, row int, box func(*vector.Vector, int) any, text func(*vector.Vector, any) string) (_ []byte, err error) {
	for i := 0; i < len(f.parts) && err == nil; i++ {
		part := &f.parts[i]
		if dst = append(dst, part.literal...); !part.isWithin(len(args)) {
			dst, err = part.append(dst, nil, len(args), nil)
		} else if quick, ok := part.appendCell(dst, args[part.argument], row); ok {
			dst = quick
		} else {
			arg := args[part.argument]
			dst, err = part.append(dst, box(arg, row), len(args), func(value any) string { return text(arg, value) })
		}
	}
	return dst, err
}

func (p *formatPart) isWithin(count int) bool {
	return p.verb > '%' && p.verb != 'n' && p.argument >= 0 && p.argument < count
}

func (p *formatPart) appendCell(dst []byte, v *vector.Vector, row int) (_ []byte, ok bool) {
	start := len(dst)
	switch kind := v.Type.Kind; {
	case v.IsNull(row) || p.flags != "" && p.flags != "-" && p.flags != "0":
		return dst, false
	case p.verb == 's' && kind == vector.String && p.precision < 0:
		dst = append(dst, v.Bytes(row)...)
	case p.verb == 'd' && (kind == vector.Int32 || kind == vector.Int64):
		dst = AppendScalar(dst, v.Type, v, row)
	case p.verb == 'f' && kind == vector.Float64 && p.precision >= 0:
		value := vector.Cells[float64](v)[row]
		units, _, ok := unitsOfDouble(math.Abs(value), p.precision)
		if !ok {
			return dst, false
		}
		if math.Signbit(value) {
			dst = append(dst, '-')
		}
		dst = AppendPaddedDecimal(dst, vector.Int128{Low: units}, p.precision)
	default:
		return dst, false
	}
	return p.pad(dst, start), true
}

// pad widens what lies past start.
func (p *formatPart) pad(dst []byte, start int) []byte {
	if p.width <= 0 {
		return dst
	}
	missing, filler := max(p.width-Length(dst[start:]), 0), byte(' ')
	switch last := dst[max(len(dst)-1, start):]; {
	case p.has('-'):
		start = len(dst)
	case p.has('0') && len(last) > 0 && last[0]-'0' <= 9:
		if filler = '0'; dst[start] == '-' {
			start++
		}
	}
	dst = append(dst, make([]byte, missing)...)
	copy(dst[start+missing:], dst[start:])
	for i := range missing {
		dst[start+i] = filler
	}
	return dst
}

// append formats the part's value, if it has one among so many.
func (p *formatPart) append(dst []byte, value any, count int, text func(value any) string) ([]byte, error) {
	var result string
	switch p.verb {
	case 0:
		return dst, nil
	case '%':
		result = "%"
	case 'n':
		result = "\n"
	default:
		if !p.isWithin(count) {
			return dst, diag.New(diag.BadData, "the format has more specifiers than there are values")
		}
		var ok bool
		if result, ok = p.format(value, text); !ok {
			return dst, diag.New(diag.BadData, "%%%c cannot format the value %s", p.verb, text(value)).
				WithHint("%%d takes a whole number, %%f a float or a double, and %%s anything.")
		}
	}
	if p.verb < 'a' {
		result = cases.Upper(language.Und).String(result)
	}
	return p.pad(append(dst, result...), len(dst)), nil
}

func (p formatPart) format(value any, text func(any) string) (result string, ok bool) {
	switch verb := p.verb | 0x20; {
	case verb == 'b':
		result = strconv.FormatBool(value != nil && value != false)
	case value == nil:
		result = "null"
	case verb == 's':
		result = text(value)
	case verb == 'h':
		hash, ok := hashCode(value)
		if result = strconv.FormatUint(uint64(uint32(hash)), 16); !ok {
			return "", false
		}
	case verb == 'a':
		number, isDouble := value.(float64)
		return hexadecimal(number), isDouble
	case verb == 'e', verb == 'f', verb == 'g':
		return p.fractional(value)
	default:
		return p.whole(value)
	}
	if characters := []rune(result); p.precision >= 0 && p.precision < len(characters) {
		result = string(characters[:p.precision])
	}
	return result, true
}

func (p formatPart) whole(value any) (string, bool) {
	var number *big.Int
	switch value := value.(type) {
	case int8:
		number = big.NewInt(int64(value))
	case int16:
		number = big.NewInt(int64(value))
	case int32:
		number = big.NewInt(int64(value))
	case int64:
		number = big.NewInt(value)
	case vector.BigNumber:
		if number = value.Unscaled; value.Scale != 0 {
			return "", false
		}
	default:
		return "", false
	}
	kind, base, prefix := vector.KindOf(value), 16, "0x"
	switch p.verb | 0x20 {
	case 'c':
		return string(rune(number.Int64())), kind < vector.Int64 && number.Sign() >= 0
	case 'd':
		return p.signed(number.Sign() < 0, "", new(big.Int).Abs(number).Append(nil, 10)), true
	case 'o':
		base, prefix = 8, "0"
	}
	if number.Sign() < 0 && kind.IsInteger() {
		number.Add(number, new(big.Int).Lsh(big.NewInt(1), uint(8*kind.Width())))
	}
	if !p.has('#') {
		prefix = ""
	}
	return p.signed(number.Sign() < 0, prefix, new(big.Int).Abs(number).Append(nil, base)), !p.has(',')
}

// fractional rounds half up, from the digits that toString shows.
func (p formatPart) fractional(value any) (string, bool) {
	var number BigDecimal
	var negative, finite bool
	switch value := value.(type) {
	case float32:
		return p.fractional(float64(value))
	case float64:
		if number, finite = BigFromDouble(math.Abs(value)); !finite {
			if p.flags = strings.ReplaceAll(strings.ReplaceAll(p.flags, "0", ""), ",", ""); math.IsNaN(value) {
				return "NaN", true
			}
			return p.signed(value < 0, "", []byte("Infinity")), true
		}
		negative = math.Signbit(value)
	case vector.BigNumber:
		number, negative = BigDecimal{new(big.Int).Abs(value.Unscaled), value.Scale}, value.Unscaled.Sign() < 0
	default:
		return "", false
	}
	places, verb := int32(p.precision), p.verb|0x20
	if places < 0 {
		places = 6
	}
	if verb == 'g' {
		places = max(places, 1) - 1
	}
	var suffix []byte
	if verb != 'f' {
		exponent := func() int32 { return (number.Precision() - 1 - number.Scale) * int32(number.Unscaled.Sign()) }
		number, _ = number.SetScale(places-exponent(), RoundHalfUp)
		if power := exponent(); verb == 'g' && power >= -4 && power <= places {
			places -= power
		} else {
			number.Scale += power
			suffix = AppendPadded([]byte("e+")[:2-min(max(-power, 0), 1)], int(power), 2)
		}
	}
	number, _ = number.SetScale(places, RoundHalfUp)
	digits := number.AppendPlain(nil)
	if places == 0 && p.has('#') {
		digits = append(digits, '.')
	}
	return p.signed(negative, "", append(digits, suffix...)), true
}

// signed applies the flags for signs, groups and zeros.
func (p formatPart) signed(negative bool, prefix string, digits []byte) string {
	if p.has(',') {
		for at := len(digits) - len(bytes.TrimLeft(digits, "0123456789")) - 3; at > 0; at -= 3 {
			digits = slices.Insert(digits, at, ',')
		}
	}
	switch {
	case negative && p.has('('):
		prefix, digits = "("+prefix, append(digits, ')')
	case negative:
		prefix = "-" + prefix
	case p.has('+'):
		prefix = "+" + prefix
	case p.has(' '):
		prefix = " " + prefix
	}
	if p.has('0') {
		prefix += strings.Repeat("0", max(p.width-len(prefix)-len(digits), 0))
	}
	return prefix + string(digits)
}

// hexadecimal is Double.toHexString.
func hexadecimal(value float64) string {
	if value-value != 0 {
		return string(AppendDouble(nil, value))
	}
	digits, power, _ := strings.Cut(strconv.FormatFloat(value, 'x', -1, 64), "p")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	exponent, _ := strconv.Atoi(power)
	return digits + "p" + strconv.Itoa(exponent)
}

func hashCode(value any) (int32, bool) {
	switch value := value.(type) {
	case int32:
		return value, true
	case int64:
		return HashLong(value), true
	case float32:
		return HashFloat(value), true
	case float64:
		return HashDouble(value), true
	case string:
		return HashString([]byte(value)), true
	}
	return 0, false
}
