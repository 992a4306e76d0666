package function

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"github.com/sengi-project/sengi/internal/vector"
)

// NewUpperCase is a Scalar's New for Java's toUpperCase, in which one character may become two.
func NewUpperCase(Call) (Kernel, error) { return changeCase(NewCaser(true)), nil }

// NewLowerCase is a Scalar's New for Java's toLowerCase.
func NewLowerCase(Call) (Kernel, error) { return changeCase(NewCaser(false)), nil }

func changeCase(caser *Caser) Kernel {
	format := Format(caser.Append)
	return func(ctx Context, args []*vector.Vector, out *vector.Vector) error {
		out.ASCII = args[0].ASCII
		return format(ctx, args, out)
	}
}

// Caser changes the case of text as Java does. Each worker needs its own.
type Caser struct {
	// first is the first of the 26 ASCII letters that change.
	first   uint64
	general transform.Transformer
	// short remembers what characters of two bytes become: 0 until one is met, and 1 if it takes the general way.
	short [0x800]uint16
}

// NewCaser returns a caser to upper or to lower case.
func NewCaser(upper bool) *Caser {
	if upper {
		return &Caser{first: 'a', general: cases.Upper(language.Und)}
	}
	return &Caser{first: 'A', general: cases.Lower(language.Und)}
}

// Append flips ASCII letters eight at a time, and then mends the other characters in place, unless one changes its length.
func (c *Caser) Append(dst, text []byte) []byte {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	start, seen := len(dst), uint64(0)
	dst = append(append(dst, text...), 0, 0, 0, 0, 0, 0, 0, 0)
	for rest := dst[start:]; len(rest) > 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ highBits
		letters := (low + (0x80-c.first)*eachByte) &^ (low + (0x80-26-c.first)*eachByte) &^ word & highBits
		binary.LittleEndian.PutUint64(rest, word^letters>>2)
		seen |= word
	}
	if seen&highBits != 0 && !c.mend(dst[start:]) {
		// Changing case fails on no input.
		dst, _, _ = transform.Append(c.general, dst[:start], text)
		return dst
	}
	return dst[:start+len(text)]
}

// mend takes text that eight zeros follow.
func (c *Caser) mend(text []byte) bool {
	for len(text) > 8 {
		others := binary.LittleEndian.Uint64(text) & 0x8080808080808080
		if text = text[bits.TrailingZeros64(others)/8:]; others == 0 {
			continue
		}
		if text[0] >= 0xe0 {
			other, size := utf8.DecodeRune(text)
			if text = text[size:]; !hasNoCase(other) {
				return false
			}
			continue
		}
		if text[0]&0xe0 != 0xc0 || text[1]&0xc0 != 0x80 {
			return false
		}
		changed := &c.short[uint(text[0]&0x1f)<<6|uint(text[1]&0x3f)]
		if *changed == 0 {
			// What a capital sigma becomes depends on its neighbours.
			if result, _, _ := transform.Bytes(c.general, text[:2]); len(result) == 2 && string(text[:2]) != "Σ" {
				*changed = binary.LittleEndian.Uint16(result)
			} else {
				*changed = 1
			}
		}
		if *changed == 1 {
			return false
		}
		binary.LittleEndian.PutUint16(text, *changed)
		text = text[2:]
	}
	return true
}

// hasNoCase is true of the commonest longer characters: the scripts of South and East Asia, punctuation and emoji.
func hasNoCase(c rune) bool {
	return c >= 0x800 && c < 0x10a0 || c >= 0x2000 && c < 0x2100 || c >= 0x2500 && c < 0x2c00 || c >= 0x3000 && c < 0xa000 ||
		c >= 0xac00 && c < 0xd800 || c >= 0xfe00 && c <= 0xff20 || c >= 0x1f000 && c < 0x20000
}
