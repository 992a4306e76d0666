package mapredfn

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
)

// KeySpec is one -k option of KeyFieldHelper. Fields and characters count from 1, and an end of 0 is open.
type KeySpec struct {
	beginField, beginChar, endField, endChar int
	Numeric, Reverse                         bool
}

// ParseKeySpecs reads options such as "-k2,2nr -k1". As in Hadoop, it passes over other words. No options give no specs.
func ParseKeySpecs(options string) ([]KeySpec, error) {
	if options == "" {
		return nil, nil
	}
	form := regexp.MustCompile(`^(\d{1,9})(?:\.(\d{1,9}))?([nr]*)(?:,(\d{1,9})(?:\.(\d{1,9}))?([nr]*))?$`)
	var specs []KeySpec
	whole := KeySpec{beginField: 1, beginChar: 1}
	for words := strings.Fields(options); len(words) > 0; words = words[1:] {
		word := words[0]
		whole.Numeric = whole.Numeric || word == "-n" || word == "-nr"
		whole.Reverse = whole.Reverse || word == "-r" || word == "-nr"
		if word == "-k" && len(words) > 1 {
			words = words[1:]
			word += words[0]
		}
		if place, ok := strings.CutPrefix(word, "-k"); ok && place != "" {
			parts := form.FindStringSubmatch(place)
			if parts == nil {
				return nil, diag.Errorf("%s does not name a part of the key", word).WithHint("Write -kFIELD[.CHAR][n][r][,FIELD[.CHAR][n][r]], as in -k2,2nr.")
			}
			number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
			flags := parts[3] + parts[6]
			specs = append(specs, KeySpec{max(number(1), 1), max(number(2), 1), number(4), number(5), strings.Contains(flags, "n"), strings.Contains(flags, "r")})
		}
	}
	for i := range specs {
		if spec := &specs[i]; !spec.Numeric && !spec.Reverse {
			spec.Numeric, spec.Reverse = whole.Numeric, whole.Reverse
		}
	}
	if len(specs) == 0 {
		specs = append(specs, whole)
	}
	return specs, nil
}

// fieldBounds gives where a field of a key starts and ends.
func fieldBounds(key, separator []byte, field int) (start, end int, ok bool) {
	for ; ; field-- {
		length := bytes.Index(key[start:], separator)
		switch {
		case length < 0:
			return start, len(key), field == 1
		case field == 1:
			return start, start + length, true
		}
		start += length + len(separator)
	}
}

// part is false if the spec starts after the key's last byte.
func (s KeySpec) part(key, separator []byte) ([]byte, bool) {
	start, _, ok := fieldBounds(key, separator, s.beginField)
	if start += s.beginChar - 1; !ok || start >= len(key) {
		return nil, false
	}
	end := len(key)
	if s.endField > 0 {
		if from, to, ok := fieldBounds(key, separator, s.endField); ok && s.endChar == 0 {
			end = to
		} else if ok {
			end = min(end, from+s.endChar)
		}
	}
	return key[start:max(start, end)], true
}

func newKeyField(call function.Call) (function.Kernel, error) {
	specs, err := ParseKeySpecs(string(literalText(call, 2)))
	if err != nil {
		return nil, err
	}
	separator, spec := literalText(call, 1), specs[call.Literals[3].(int32)]
	var number []byte
	return function.Map1(func(key []byte) ([]byte, bool) {
		part, ok := spec.part(key, separator)
		if spec.Numeric {
			number = appendNumberOrder(number[:0], part)
			return number, ok
		}
		return part, ok
	}), nil
}

func cutDigits(text []byte) (digits, rest []byte) {
	rest = bytes.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

// appendNumberOrder gives bytes that sort as the decimal number that text starts with. As in KeyFieldBasedComparator,
// equal whole numbers are ordered by the character that follows them, or if none does, by their first.
func appendNumberOrder(dst, text []byte) []byte {
	unsigned, negative := bytes.CutPrefix(text, []byte("-"))
	whole, rest := cutDigits(bytes.TrimLeft(unsigned, "0"))
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, _ = cutDigits(rest[1:])
		fraction, rest = bytes.TrimRight(fraction, "0"), nil
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(append(dst, 0x80), uint32(len(whole)))
	dst = append(append(append(dst, whole...), fraction...), 0)
	if len(whole)+len(fraction) == 0 {
		text = unsigned
	} else if negative {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	if len(rest)+len(fraction) == 0 {
		rest = text
	}
	return append(dst, rest[:min(len(rest), 1)]...)
}

func newKeyFieldHash(call function.Call) (function.Kernel, error) {
	separator := literalText(call, 1)
	specs, err := ParseKeySpecs(string(literalText(call, 2)))
	if len(specs) == 0 {
		return hashOf(javalike.HashString), err
	}
	var parts []byte
	return hashOf(func(key []byte) int32 {
		parts = parts[:0]
		for _, spec := range specs {
			part, _ := spec.part(key, separator)
			parts = append(parts, part...)
		}
		return javalike.HashUTF8(parts)
	}), nil
}
