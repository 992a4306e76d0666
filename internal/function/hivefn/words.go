package hivefn

import (
	"bytes"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file holds the less common functions of strings. The binder gives them well-formed UTF-8.

func wordFunctions() []function.Scalar {
	return []function.Scalar{
		internal("hive.ascii", total(firstByte)), internal("hive.chr", function.Always(function.Format(appendCharacter))),
		fallible("hive.repeat", rowwise(repeatText)), fallible("hive.lpad", padding(true)), fallible("hive.rpad", padding(false)),
		seeingNulls(internal("hive.substring_index", rowwise(substringIndex))),
		internal("hive.find_in_set", function.Always(function.Map2(findInSet))),
		internal("hive.initcap", newInitCap), internal("hive.translate", newTranslate),
		internal("hive.levenshtein", newLevenshtein), internal("hive.soundex", rowwise(soundex)),
		internal("hive.sentences", newSentences),
	}
}

// firstByte is signed, as in UDFAscii.
func firstByte(text []byte) int32 {
	if len(text) == 0 {
		return 0
	}
	return int32(int8(text[0]))
}

// appendCharacter follows UDFChr, which narrows its argument to a short.
func appendCharacter(dst []byte, code int64) []byte {
	if code < 0 || int16(code) < 0 {
		return dst
	}
	return utf8.AppendRune(dst, rune(byte(code)))
}

// maxRepeated bounds the text that repeating and padding make for one batch of rows.
const maxRepeated = 1 << 30

func appendRepeated(dst, text []byte, count int) ([]byte, error) {
	size, start := len(text)*max(count, 0), len(dst)
	if start+size > maxRepeated {
		return dst, diag.New(diag.Unsupported, "repeating or padding would make more than 1 GiB of text at once")
	}
	dst = slices.Grow(dst, size)[:start+size]
	for done := copy(dst[start:], text); done < size; {
		done += copy(dst[start+done:], dst[start:start+done])
	}
	return dst, nil
}

func repeatText(args []*vector.Vector, row int, out *vector.Vector) error {
	repeated, err := appendRepeated(out.Data(), args[0].Bytes(row), intAt(args[1], row))
	out.SetAppended(row, repeated)
	out.ASCII = args[0].ASCII
	return err
}

func padding(left bool) maker {
	return rowwise(func(args []*vector.Vector, row int, out *vector.Vector) (err error) {
		dst, text, length, pad := out.Data(), args[0].Bytes(row), intAt(args[1], row), args[2].Bytes(row)
		switch missing := length - javalike.Length(text); {
		case len(pad) == 0:
			out.SetNull(row)
		case length < 0:
			return diag.Errorf("a string cannot be padded to the length %d", length)
		case missing <= 0:
			dst = javalike.AppendSubstring(dst, text, 0, length)
		default:
			if !left {
				dst, text = append(dst, text...), nil
			}
			step := max(javalike.Length(pad), 1)
			dst, err = appendRepeated(dst, pad, missing/step)
			dst = append(javalike.AppendSubstring(dst, pad, 0, missing%step), text...)
		}
		out.SetAppended(row, dst)
		return err
	})
}

// substringIndex follows GenericUDFSubstringIndex: matches may overlap, and from the right only a delimiter's first character is dropped.
func substringIndex(args []*vector.Vector, row int, out *vector.Vector) error {
	for i, arg := range args {
		if arg.IsNull(row) {
			out.SetNull(row)
			return nil
		}
		if i < 2 && len(arg.Bytes(row)) == 0 {
			return nil
		}
	}
	text, delimiter, count := args[0].Bytes(row), args[1].Bytes(row), intAt(args[2], row)
	from, to := 0, len(text)
	switch {
	case count >= 0:
		for next := 0; count > 0; count, next = count-1, to+1 {
			if to = next + bytes.Index(text[next:], delimiter); to < next {
				out.SetBytes(row, text)
				return nil
			}
		}
		if intAt(args[2], row) > 0 {
			out.SetBytes(row, text[:to])
		}
	default:
		for ; count < 0 && from >= 0; count, to = count+1, from+len(delimiter)-1 {
			from = bytes.LastIndex(text[:max(to, 0)], delimiter)
		}
		out.SetAppended(row, javalike.AppendSubstring(out.Data(), text[max(from, 0):], min(from+1, 1), len(text)))
	}
	return nil
}

func findInSet(item, list []byte) (int32, bool) {
	for position, more := int32(1), true; more; position++ {
		end := bytes.IndexByte(list, ',')
		if more = end >= 0; !more {
			end = len(list)
		}
		if bytes.Equal(list[:end], item) {
			return position, true
		}
		list = list[min(end+1, len(list)):]
	}
	return 0, true
}

// newInitCap follows WordUtils.capitalizeFully.
func newInitCap(function.Call) (function.Kernel, error) {
	var lower []byte
	caser := function.NewCaser(false)
	return function.Format(func(dst, text []byte) []byte {
		lower = caser.Append(lower[:0], text)
		first := true
		for _, c := range vector.AsString(lower) {
			if first && c <= math.MaxUint16 {
				c = unicode.ToTitle(c)
			}
			dst, first = utf8.AppendRune(dst, c), (c <= ' ' || c >= utf8.RuneSelf) && javalike.IsWhitespace(c)
		}
		return dst
	}), nil
}

// translation maps characters to others, or to dropped.
type translation struct {
	ascii [utf8.RuneSelf]rune
	// from and to hold what ascii cannot.
	from, to []rune
}

const dropped = -1

func (t *translation) set(from, to []byte) {
	t.from, t.to = append(t.from[:0], bytes.Runes(from)...), append(t.to[:0], bytes.Runes(to)...)
	for len(t.to) < len(t.from) {
		t.to = append(t.to, dropped)
	}
	for c := range t.ascii {
		t.ascii[c] = t.search(rune(c))
	}
}

func (t *translation) search(c rune) rune {
	if at := slices.Index(t.from, c); at >= 0 {
		return t.to[at]
	}
	return c
}

func newTranslate(function.Call) (function.Kernel, error) {
	var table translation
	var from, to []byte
	table.set(from, to)
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		if !bytes.Equal(from, args[1].Bytes(row)) || !bytes.Equal(to, args[2].Bytes(row)) {
			from, to = append(from[:0], args[1].Bytes(row)...), append(to[:0], args[2].Bytes(row)...)
			table.set(from, to)
		}
		dst := out.Data()
		for _, c := range vector.AsString(args[0].Bytes(row)) {
			if c < utf8.RuneSelf {
				c = table.ascii[c]
			} else {
				c = table.search(c)
			}
			if c != dropped {
				dst = utf8.AppendRune(dst, c)
			}
		}
		out.SetAppended(row, dst)
		return nil
	}), nil
}

func newLevenshtein(function.Call) (function.Kernel, error) {
	var first, second []uint16
	var costs []int32
	return function.Map2(func(a, b []byte) (int32, bool) {
		first, second, costs = javalike.AppendUnits(first[:0], a), javalike.AppendUnits(second[:0], b), costs[:0]
		for i := range second {
			costs = append(costs, int32(i+1))
		}
		distance := int32(len(second))
		for i, x := range first {
			diagonal := int32(i)
			distance = diagonal + 1
			for j, y := range second[:len(costs)] {
				distance, diagonal = min(distance+1, costs[j]+1, diagonal+int32(min(x^y, 1))), costs[j]
				costs[j] = distance
			}
		}
		return distance, true
	}), nil
}

// soundex follows commons-codec 1.4, which fails on a letter outside A to Z if it comes before the code is whole.
func soundex(args []*vector.Vector, row int, out *vector.Vector) error {
	const digits = "01230120022455012623010202"
	code, size := [4]byte{'0', '0', '0', '0'}, 0
	var last byte
	var before [2]rune
	for _, c := range vector.AsString(args[0].Bytes(row)) {
		count := 1
		switch {
		case uint32(c|0x20-'a') < 26:
			c &^= 0x20
		case c < utf8.RuneSelf || c > math.MaxUint16 || !unicode.IsLetter(c):
			continue
		case c == 'ß':
			c, count = 'S', 2
		default:
			c = unicode.ToUpper(c)
		}
		for ; count > 0 && size < len(code); count-- {
			if c > 'Z' {
				out.SetNull(row)
				return nil
			}
			digit := digits[c-'A']
			silent := digit != '0' && before[0] != 0 && isHOrW(before[1]) && (digits[before[0]-'A'] == digit || isHOrW(before[0]))
			switch before = [2]rune{before[1], c}; {
			case size == 0:
				code[0], size, last = byte(c), 1, digit
			case silent:
			case digit != '0' && digit != last:
				code[size], size = digit, size+1
				fallthrough
			default:
				last = digit
			}
		}
	}
	out.SetBytes(row, code[:len(code)*min(size, 1)])
	return nil
}

func isHOrW(c rune) bool { return c == 'H' || c == 'W' }

func newSentences(function.Call) (function.Kernel, error) {
	var breaker javalike.Breaker
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		sentences, sentence := listBuilder{out.Child(0)}, 0
		breaker.Walk(args[0].Bytes(row), func() { sentence = listBuilder{out}.add(row) }, func(word []byte) {
			if c, _ := utf8.DecodeRune(word); c <= math.MaxUint16 && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
				sentences.Child(0).SetBytes(sentences.add(sentence), word)
			}
		})
		return nil
	}), nil
}
