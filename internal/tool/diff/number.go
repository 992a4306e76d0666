package diff

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Tolerance makes two numbers equal if they differ by at most Absolute, or by at most Relative times the larger.
// Two whole numbers must still be the same, since they may be counts or ids.
type Tolerance struct{ Relative, Absolute float64 }

type number struct {
	text  []byte
	value float64
}

// parseNumber takes what programs print. It leaves out the likes of 007, +1 and 0x10, which are more often codes.
func parseNumber(text []byte) (number, bool) {
	const longest, exponentSize = 400, len("e-308")
	digits := bytes.TrimPrefix(text, []byte("-"))
	isDigit := func(at int) bool { return at < len(digits) && '0' <= digits[at] && digits[at] <= '9' }
	if !isDigit(0) || digits[0] == '0' && isDigit(1) || !isDigit(len(digits)-1) || len(text) > longest || bytes.ContainsAny(digits, "xX_") {
		return number{}, false
	}
	if at := bytes.IndexAny(text, "eE"); at >= 0 && len(text)-at > exponentSize {
		return number{}, false
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return number{text, value}, err == nil
}

// skeleton is some fields with their numbers taken out.
type skeleton struct {
	rest    []byte
	numbers []number
}

func skeletonOf(fields [][]byte) (s skeleton) {
	add := func(piece []byte) {
		if n, ok := parseNumber(piece); ok {
			s.rest, s.numbers = append(s.rest, 2), append(s.numbers, n)
		} else {
			s.rest = appendField(s.rest, piece)
		}
	}
	for _, field := range fields {
		start := 0
		for at := 0; isNested(field) && at < len(field); at++ {
			if field[at] == '"' {
				at = quotedEnd(field, at) - 1
			} else if strings.IndexByte(openers+closers+",:#", field[at]) >= 0 {
				add(field[start:at])
				s.rest, start = append(s.rest, field[at]), at+1
			}
		}
		add(field[start:])
	}
	return s
}

func (t *Tolerance) accepts(a, b skeleton) bool {
	if !bytes.Equal(a.rest, b.rest) {
		return false
	}
	for i, x := range a.numbers {
		if y := b.numbers[i]; !bytes.Equal(x.text, y.text) && !t.acceptsNumbers(x, y) {
			return false
		}
	}
	return true
}

func (t *Tolerance) acceptsNumbers(a, b number) bool {
	if !t.isNear(a.value, b.value) || !bytes.ContainsAny(a.text, ".eE") && !bytes.ContainsAny(b.text, ".eE") {
		return false
	}
	// A double's own rounding must not hide what the tolerance would show.
	const doubleError = 1e-15
	allowed := t.allowed(a.value, b.value)
	if allowed > 0 && allowed-math.Abs(a.value-b.value) > doubleError*math.Abs(a.value) {
		return true
	}
	x, isX := new(big.Rat).SetString(string(a.text))
	y, isY := new(big.Rat).SetString(string(b.text))
	if !isX || !isY {
		return false
	}
	gap, _ := x.Sub(x, y).Float64()
	return x.Sign() == 0 || allowed > 0 && math.Abs(gap) <= allowed
}

func (t *Tolerance) allowed(a, b float64) float64 {
	return max(t.Absolute, t.Relative*max(math.Abs(a), math.Abs(b)))
}

// isNear is true of all numbers that the tolerance accepts, and of a few more.
func (t *Tolerance) isNear(a, b float64) bool {
	return math.Abs(a-b) <= t.allowed(a, b)+1e-15*math.Abs(a)
}

// appendRough rounds a row's numbers so coarsely that rows within the tolerance seldom come out differently. A nil t adds nothing.
func (t *Tolerance) appendRough(dst []byte, fields [][]byte) []byte {
	if t == nil {
		return dst
	}
	s := skeletonOf(fields)
	dst = append(dst, s.rest...)
	for _, n := range s.numbers {
		const coarseness = 100
		value := n.value
		if step := math.Pow(10, math.Ceil(math.Log10(coarseness*t.allowed(value, value)))); step > 0 {
			value = math.Round(value/step) * step
		}
		if value == 0 {
			value = 0 // Not -0.
		}
		dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(value))
	}
	return dst
}
