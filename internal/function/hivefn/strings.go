package hivefn

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/simd"
	"github.com/sengi-project/sengi/internal/vector"
)

// The binder gives these functions well-formed UTF-8.

func stringFunctions() []function.Scalar {
	return []function.Scalar{
		internal(Length, function.Always(length)),
		internal(Lower, function.NewLowerCase),
		internal(Upper, function.NewUpperCase),
		internal(Substring, rowwise(substring)),
		internal(Trim, function.Always(trim(true, true))),
		internal("hive.ltrim", function.Always(trim(true, false))),
		internal("hive.rtrim", function.Always(trim(false, true))),
		internal("hive.instr", rowwise(instr)), internal(Locate, rowwise(locate)),
		internal("hive.reverse", function.Always(function.Format(appendReversed))),
		internal(Replace, function.Always(eachRow(replace))),
		internal(ByteLength, function.Always(function.Map1(func(data []byte) (int32, bool) { return int32(len(data)), true }))),
		{Declaration: function.Declaration{Name: ConcatWS}, SeesNulls: true, New: function.Always(eachRow(concatWS))},
	}
}

func length(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	text, lengths := args[0], vector.Cells[int32](out)
	for row, span := range text.Spans() {
		if lengths[row] = int32(span.Length); !text.ASCII {
			lengths[row] = int32(javalike.CountCharacters(text.Bytes(row)))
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

// substring counts UTF-16 units, as Java does. For a result of Bytes it counts those.
func substring(args []*vector.Vector, row int, out *vector.Vector) error {
	text, position, length := args[0].Bytes(row), intAt(args[1], row), math.MaxInt32
	if len(args) > 2 {
		length = intAt(args[2], row)
	}
	if out.ASCII = args[0].ASCII; out.ASCII || out.Type.Kind == vector.Bytes {
		start, end := substringRange(position, length, len(text))
		out.SetBytes(row, text[start:end])
		return nil
	}
	size := len(text)
	if position < 0 {
		size = javalike.Length(text)
	}
	start, end := substringRange(position, length, size)
	out.SetAppended(row, javalike.AppendSubstring(out.Data(), text, start, end-start))
	return nil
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

// findText follows GenericUDFUtils.findText, which starts from a UTF-16 unit but answers in characters. It counts from 1, and gives 0 for none.
func findText(text, part []byte, start int, ascii bool) int32 {
	switch {
	case start < 0 || len(text)-start < len(part):
		return 0
	case len(part) == 0:
		return 1
	case !ascii:
		start, _ = javalike.SkipUnits(text, start)
	}
	at := bytes.Index(text[start:], part)
	if at < 0 {
		return 0
	}
	if at += start; !ascii {
		at = javalike.CountCharacters(text[:at])
	}
	return int32(at) + 1
}

func locate(args []*vector.Vector, row int, out *vector.Vector) error {
	vector.Cells[int32](out)[row] = findText(args[1].Bytes(row), args[0].Bytes(row), intAt(args[2], row)-1, args[1].ASCII)
	return nil
}

func instr(args []*vector.Vector, row int, out *vector.Vector) error {
	vector.Cells[int32](out)[row] = findText(args[0].Bytes(row), args[1].Bytes(row), 0, args[0].ASCII)
	return nil
}

// appendReversed turns the bytes round, and then those of each character back.
func appendReversed(dst, text []byte) []byte {
	start, ascii := len(dst), simd.IsASCII(text)
	for ; len(text) >= 8; text = text[:len(text)-8] {
		dst = binary.BigEndian.AppendUint64(dst, binary.LittleEndian.Uint64(text[len(text)-8:]))
	}
	for _, c := range slices.Backward(text) {
		dst = append(dst, c)
	}
	for at := start; !ascii && at < len(dst); at++ {
		if utf8.RuneStart(dst[at]) {
			slices.Reverse(dst[start : at+1])
			start = at + 1
		}
	}
	return dst
}

// replace follows String.replace, for which an empty string occurs around every character.
func replace(args []*vector.Vector, row int, out *vector.Vector) error {
	dst, rest, old, with := out.Data(), args[0].Bytes(row), args[1].Bytes(row), args[2].Bytes(row)
	if growth := len(with) - len(old); growth*(len(rest)+1) > javalike.MaxReplacedGrowth && growth*bytes.Count(rest, old) > javalike.MaxReplacedGrowth {
		return javalike.TooMuchReplaced()
	}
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
