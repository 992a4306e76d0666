package hivefn

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// The binder gives these functions well-formed UTF-8.

func stringFunctions() []function.Scalar {
	return []function.Scalar{
		internal(Length, function.Always(length)),
		internal(Lower, function.NewLowerCase),
		internal(Upper, function.NewUpperCase),
		internal(Substring, func(function.Call) (function.Kernel, error) { return newSubstring(), nil }),
		internal(Trim, function.Always(trim(true, true))),
		internal("hive.ltrim", function.Always(trim(true, false))),
		internal("hive.rtrim", function.Always(trim(false, true))),
		internal("hive.instr", function.Always(function.Map2(instr))),
		internal("hive.reverse", function.Always(function.Format(appendReversed))),
		internal("hive.replace", function.Always(eachRow(replace))),
		internal(ByteLength, function.Always(function.Map1(func(data []byte) (int32, bool) { return int32(len(data)), true }))),
		{Declaration: function.Declaration{Name: ConcatWS}, SeesNulls: true, New: function.Always(eachRow(concatWS))},
	}
}

func isASCII(v *vector.Vector, row int) bool {
	return v.ASCII || !slices.ContainsFunc(v.Bytes(row), func(c byte) bool { return c >= utf8.RuneSelf })
}

func length(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	text, lengths := args[0], vector.Cells[int32](out)
	for row, span := range text.Spans() {
		if lengths[row] = int32(span.Length); !text.ASCII {
			lengths[row] = int32(utf8.RuneCount(text.Bytes(row)))
		}
	}
	return nil
}

// substringRange follows UDFSubstr.makeIndex.
func substringRange(position, length, size int) (start, end int) {
	switch {
	case length <= 0 || position > size || -position > size:
		return 0, 0
	case position > 0:
		start = position - 1
	case position < 0:
		start = size + position
	}
	return start, start + min(length, size-start)
}

// newSubstring counts UTF-16 units, as Java does, and half of a pair becomes '?'. For a result of Bytes it counts those.
func newSubstring() function.Kernel {
	var units []uint16
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		text, position, length := args[0].Bytes(row), int(vector.Cells[int32](args[1])[row]), math.MaxInt32
		if len(args) > 2 {
			length = int(vector.Cells[int32](args[2])[row])
		}
		if out.ASCII = args[0].ASCII; out.Type.Kind == vector.Bytes || isASCII(args[0], row) {
			start, end := substringRange(position, length, len(text))
			out.SetBytes(row, text[start:end])
			return nil
		}
		units = units[:0]
		for _, c := range vector.AsString(text) {
			units = utf16.AppendRune(units, c)
		}
		start, end := substringRange(position, length, len(units))
		out.SetAppended(row, appendUnits(out.Data(), units[start:end]))
		return nil
	})
}

func appendUnits(dst []byte, units []uint16) []byte {
	for i := 0; i < len(units); i++ {
		c := rune(units[i])
		if utf16.IsSurrogate(c) {
			if c = utf16.DecodeRune(c, rune(units[min(i+1, len(units)-1)])); c == utf8.RuneError {
				c = '?'
			} else {
				i++
			}
		}
		dst = utf8.AppendRune(dst, c)
	}
	return dst
}

func trim(left, right bool) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		data, trimmed := args[0].Data(), out.Spans()
		out.BorrowData(data, args[0].ASCII)
		for row, span := range args[0].Spans() {
			for left && span.Length > 0 && data[span.Offset] == ' ' {
				span.Offset++
				span.Length--
			}
			for right && span.Length > 0 && data[span.End()-1] == ' ' {
				span.Length--
			}
			trimmed[row] = span
		}
		return nil
	}
}

func instr(text, part []byte) (int32, bool) {
	before, _, found := bytes.Cut(text, part)
	if !found {
		return 0, true
	}
	return int32(utf8.RuneCount(before)) + 1, true
}

func appendReversed(dst, text []byte) []byte {
	for len(text) > 0 {
		_, size := utf8.DecodeLastRune(text)
		dst, text = append(dst, text[len(text)-size:]...), text[:len(text)-size]
	}
	return dst
}

// replace follows String.replace, for which an empty string occurs around every character.
func replace(args []*vector.Vector, row int, out *vector.Vector) error {
	dst, rest, old, with := out.Data(), args[0].Bytes(row), args[1].Bytes(row), args[2].Bytes(row)
	for {
		before, after, found := bytes.Cut(rest, old)
		if dst = append(dst, before...); !found {
			break
		}
		if dst, rest = append(dst, with...), after; len(old) == 0 {
			_, size := utf8.DecodeRune(rest)
			if dst, rest = append(dst, rest[:size]...), rest[size:]; size == 0 {
				break
			}
		}
	}
	out.SetAppended(row, dst)
	return nil
}

func concatWS(args []*vector.Vector, row int, out *vector.Vector) error {
	if args[0].IsNull(row) {
		out.SetNull(row)
		return nil
	}
	joined, separator := out.Data(), []byte(nil)
	for _, arg := range args[1:] {
		if !arg.IsNull(row) {
			joined, separator = append(append(joined, separator...), arg.Bytes(row)...), args[0].Bytes(row)
		}
	}
	out.SetAppended(row, joined)
	return nil
}
