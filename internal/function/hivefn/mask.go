package hivefn

import (
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Mask takes a string, an integer or a date, and then Int32 literals: one for each field of Masking.
const Mask = "hive.mask"

// Unmasked, in a Masking, keeps what it would replace.
const Unmasked = -1

// Masking is what MaskTransformer and its subclasses know.
type Masking struct {
	// Count is how many characters or digits the part has. It lies at the end if Last is 1, and is all that stays if Shown is.
	Count, Last, Shown int32
	// These replace characters by their class, and Number the digits of an integer.
	Upper, Lower, Digit, Other, Number int32
	// These replace the fields of a date, whose Month counts from 0.
	Day, Month, Year int32
}

// Fields lists the fields in the order of Mask's arguments.
func (m *Masking) Fields() []*int32 {
	return []*int32{&m.Count, &m.Last, &m.Shown, &m.Upper, &m.Lower, &m.Digit, &m.Other, &m.Number, &m.Day, &m.Month, &m.Year}
}

func maskFunctions() []function.Scalar { return []function.Scalar{internal(Mask, newMask)} }

func newMask(call function.Call) (function.Kernel, error) {
	m := new(Masking)
	for i, field := range m.Fields() {
		*field = call.Literals[i+1].(int32)
	}
	switch call.Result.Kind {
	case vector.String:
		return m.ofText(), nil
	case vector.Date:
		return function.Map1(m.date), nil
	default:
		return function.ByNumber(call.Result, maskDigits[int8](m), maskDigits[int16](m), maskDigits[int32](m), maskDigits[int64](m), nil, nil)
	}
}

// hides reports whether a place is masked, among so many.
func (m *Masking) hides(place, size int) bool {
	if m.Last == 1 {
		place = size - 1 - place
	}
	return place < int(m.Count) != (m.Shown == 1)
}

func (m *Masking) character(c rune) rune {
	masked := m.Other
	switch {
	case c > math.MaxUint16:
	case unicode.IsUpper(c):
		masked = m.Upper
	case unicode.IsLower(c):
		masked = m.Lower
	case unicode.IsDigit(c):
		masked = m.Digit
	}
	if masked == Unmasked {
		return c
	}
	return masked
}

// ofText masks each half of a surrogate pair by itself, as Java's loop over chars does.
func (m *Masking) ofText() function.Kernel {
	var ascii [utf8.RuneSelf]rune
	for c := range ascii {
		ascii[c] = m.character(rune(c))
	}
	return function.Format(func(dst, text []byte) []byte {
		place, size := 0, javalike.Length(text)
		for _, c := range vector.AsString(text) {
			switch hidden := m.hides(place, size); {
			case c < utf8.RuneSelf && hidden:
				c = ascii[c]
			case c > math.MaxUint16:
				if place++; m.Other != Unmasked && (hidden || m.hides(place, size)) {
					halves := map[bool]rune{false: '?', true: m.Other}
					dst, c = utf8.AppendRune(dst, halves[hidden]), halves[m.hides(place, size)]
				}
			case hidden:
				c = m.character(c)
			}
			dst, place = utf8.AppendRune(dst, c), place+1
		}
		return dst
	})
}

// maskDigits wraps as the type does.
func maskDigits[T function.Integer](m *Masking) function.Kernel {
	return function.Map1(func(value T) (masked T, _ bool) {
		size, magnitude := 0, max(value, -value)
		for rest := magnitude; rest != 0; rest /= 10 {
			size++
		}
		for place, unit := size-1, T(1); place >= 0; place, unit, magnitude = place-1, unit*10, magnitude/10 {
			digit := magnitude % 10
			if m.hides(place, size) {
				digit = T(m.Number)
			}
			masked += digit * unit
		}
		if value < 0 {
			masked = -masked
		}
		return masked, true
	})
}

func (m *Masking) date(days vector.Days) (vector.Days, bool) {
	year, month, day := javalike.CivilFromDays(int64(days))
	if m.Year != Unmasked {
		year = int(m.Year)
	}
	if m.Month != Unmasked {
		month = int(m.Month) + 1
	}
	if m.Day != Unmasked {
		day = int(m.Day)
	}
	return vector.Days(javalike.DaysFromCivil(year, month, day)), true
}
