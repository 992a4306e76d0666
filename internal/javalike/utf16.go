package javalike

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/vector"
)

// This file counts well-formed UTF-8 text as Java does: in UTF-16 units, of which a character past U+FFFF has two.

const highBits = 0x8080808080808080

// unitsOf counts the characters that start in eight bytes, and those of them that are pairs.
func unitsOf(word uint64) (characters, pairs int) {
	return 8 - bits.OnesCount64(word&^(word<<1)&highBits), bits.OnesCount64(word & (word << 1) & (word << 2) & (word << 3) & highBits)
}

func unitsOfByte(c byte) int { return int(0x2111_0000_1111_1111 >> (c >> 4 * 4) & 3) }

// CountCharacters counts the bytes that start a character.
func CountCharacters(text []byte) (count int) {
	for ; len(text) >= 8; text = text[8:] {
		characters, _ := unitsOf(binary.LittleEndian.Uint64(text))
		count += characters
	}
	for _, c := range text {
		count += min(unitsOfByte(c), 1)
	}
	return count
}

// Length is String.length.
func Length(text []byte) (units int) {
	for ; len(text) >= 8; text = text[8:] {
		characters, pairs := unitsOf(binary.LittleEndian.Uint64(text))
		units += characters + pairs
	}
	for _, c := range text {
		units += unitsOfByte(c)
	}
	return units
}

// SkipUnits returns the offset that follows some units, or the length of a shorter text. If they end inside a pair, it follows that.
func SkipUnits(text []byte, units int) (offset int, split bool) {
	for ; offset+8 <= len(text) && units > 8; offset += 8 {
		characters, pairs := unitsOf(binary.LittleEndian.Uint64(text[offset:]))
		units -= characters + pairs
	}
	for ; offset < len(text) && (units > 0 || !utf8.RuneStart(text[offset])); offset++ {
		units -= unitsOfByte(text[offset])
	}
	return offset, units < 0
}

// AppendSubstring appends at most length units from start. Half of a pair becomes '?', as it does when Java writes it.
func AppendSubstring(dst, text []byte, start, length int) []byte {
	from, split := SkipUnits(text, start)
	if split && length > 0 {
		dst, length = append(dst, '?'), length-1
	}
	size, split := SkipUnits(text[from:], length)
	if split {
		return append(append(dst, text[from:max(from+size-utf8.UTFMax, from)]...), '?')
	}
	return append(dst, text[from:from+size]...)
}

// AppendUnits appends the UTF-16 units of text.
func AppendUnits(dst []uint16, text []byte) []uint16 {
	for _, c := range vector.AsString(text) {
		dst = utf16.AppendRune(dst, c)
	}
	return dst
}

// IsWhitespace is Character.isWhitespace, which leaves out the spaces that do not break.
func IsWhitespace(c rune) bool {
	if c < utf8.RuneSelf {
		return c >= '\t' && c <= '\r' || c >= 0x1c && c <= ' '
	}
	return c != 0xa0 && c != 0x2007 && c != 0x202f && (c == 0x180e || unicode.Is(unicode.Z, c))
}
