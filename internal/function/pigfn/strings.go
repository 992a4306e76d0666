package pigfn

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func stringBuiltins() []*Builtin {
	firstLetter := func(change func(rune) rune) Maker {
		return func(*Site) (function.Kernel, error) {
			return function.Format(func(dst, text []byte) []byte {
				if first, size := utf8.DecodeRune(text); size > 0 && utf16.RuneLen(first) == 1 {
					dst, text = utf8.AppendRune(dst, change(first)), text[size:]
				}
				return append(dst, text...)
			}), nil
		}
	}
	return []*Builtin{
		Declare("CONCAT StringConcat", "any... -> chararray or bytearray", "Joins two or more chararrays or bytearrays.", "CONCAT('a', '-', 'b') => a-b", nil),
		Declare("TOKENIZE", "chararray, chararray? -> bag_of_tokenTuples_from_$0:{tuple_of_tokens:(token:chararray)}",
			"Cuts text into a bag of words, at any of the given characters, or at a space, a comma, a double quote, a parenthesis or a star.",
			"TOKENIZE('a, b') => {(a),(b)}", Plain(newTokenize)),
		Declare("UPPER", "chararray -> @:chararray", "Converts to upper case.", "UPPER('ab') => AB", Plain(function.NewUpperCase)),
		Declare("LOWER", "chararray -> @:chararray", "Converts to lower case.", "LOWER('AB') => ab", Plain(function.NewLowerCase)),
		Declare("UCFIRST", "chararray -> chararray", "Converts the first character to upper case.", "UCFIRST('ab') => Ab", firstLetter(unicode.ToUpper)),
		Declare("LCFIRST", "chararray -> chararray", "Converts the first character to lower case.", "LCFIRST('AB') => aB", firstLetter(unicode.ToLower)),
		Declare("TRIM", "chararray -> chararray", "Drops spaces and control characters from both ends.", "TRIM(' a ') => a", Unary(javalike.Trim)),
		Declare("LTRIM", "chararray -> chararray", "Drops spaces from the start.", "LTRIM(' a') => a", Unary(func(text []byte) []byte { return bytes.TrimLeft(text, " ") })),
		Declare("RTRIM", "chararray -> chararray", "Drops spaces from the end.", "RTRIM('a ') => a", Unary(func(text []byte) []byte { return bytes.TrimRight(text, " ") })),
		Declare("STARTSWITH", "chararray, chararray -> boolean", "Tests for a prefix.", "STARTSWITH('ab', 'a') => true", Binary(bytes.HasPrefix)),
		Declare("ENDSWITH", "chararray, chararray -> boolean", "Tests for a suffix.", "ENDSWITH('ab', 'a') => false", Binary(bytes.HasSuffix)),
		Declare("EqualsIgnoreCase", "chararray, chararray -> boolean", "Compares text without regard to case.", "EqualsIgnoreCase('Ab', 'aB') => true", Binary(bytes.EqualFold)),
		Declare("SUBSTRING", "chararray, int, int -> chararray", "The characters from one index up to, but without, another. Indexes count from 0.",
			"SUBSTRING('abc', 0, 2) => ab", newSubstring),
		Declare("INDEXOF", "chararray, chararray -> int", "The first place of a string, from an optional index on, or -1.", "INDEXOF('abc', 'b') => 1",
			Binary(func(text, wanted []byte) int32 { return unitIndex(text, bytes.Index(text, wanted)) })).
			Or("chararray, chararray, int -> int", Plain(function.Always(function.Map3(indexOf)))),
		Declare("LAST_INDEX_OF", "chararray, chararray -> int", "The last place of a string, or -1.", "LAST_INDEX_OF('abab', 'a') => 2",
			Binary(func(text, wanted []byte) int32 { return unitIndex(text, bytes.LastIndex(text, wanted)) })),
		Declare("SPRINTF", "chararray, any?... -> chararray", "Formats values as Java's String.format does. %t, %a and %h are refused.",
			"SPRINTF('%s: %05.1f', 'a', 2.25) => a: 002.3", newSprintf).With(Fallible),
		Declare("UniqueID", "-> uniqueid:chararray", "A different text for each row: a task's number and a count.", "UniqueID() => 0-0", newUniqueID).With(Volatile),
	}
}

func newSprintf(s *Site) (function.Kernel, error) {
	formatterOf, err := Compiled(s, 0, javalike.CompileFormatter)
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		formatter, err := formatterOf(args[0].Bytes(row))
		if err != nil {
			return err
		}
		text, err := formatter.AppendBoxing(out.Data(), args[1:], row, Box, func(_ *vector.Vector, value any) string { return Print(value) })
		if err == nil {
			out.SetAppended(row, text)
		}
		return err
	}), err
}

// newUniqueID gives each worker that shares a task a task number of its own.
func newUniqueID(*Site) (function.Kernel, error) {
	const tasksPerWorker = 1_000_000
	counts := map[int]int64{}
	return func(ctx function.Context, _ []*vector.Vector, out *vector.Vector) error {
		var task, worker int
		if placed, ok := ctx.(function.Placed); ok {
			task, worker = placed.Place()
		}
		prefix, first := strconv.Itoa(task+worker*tasksPerWorker)+"-", counts[task]
		for row := range out.Len() {
			out.SetAppended(row, strconv.AppendInt(append(out.Data(), prefix...), first+int64(row), 10))
		}
		counts[task] += int64(out.Len())
		return nil
	}, nil
}

func newTokenize(call function.Call) (function.Kernel, error) {
	separators, constant := ` ",()*`, true
	if len(call.Args) == 2 {
		separators, constant = call.Literals[1].(string)
	}
	if !constant || utf8.RuneCountInString(separators) != len(separators) || separators == "" {
		return tokenizeByCharacter, nil
	}
	splitter := function.NewSplitter([]byte(separators), true, call.Portable)
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		splitter.Split(args[0], out)
		return nil
	}, nil
}

func tokenizeByCharacter(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	tuples := out.Child(0)
	for row := range out.Len() {
		if args[1].IsNull(row) && !args[0].IsNull(row) {
			return diag.New(diag.BadData, "TOKENIZE's separators are null")
		}
		first, separators := tuples.Len(), args[1].Bytes(row)
		for token := range bytes.FieldsFuncSeq(args[0].Bytes(row), func(c rune) bool { return bytes.ContainsRune(separators, c) }) {
			tuples.Child(0).SetBytes(tuples.Grow(1), token)
		}
		out.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(tuples.Len() - first)}
	}
	return nil
}

func newTextSize(function.Call) (function.Kernel, error) {
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		size := 1
		switch v, at, kind := untagged(args[0], row); {
		case kind == vector.String && !v.ASCII:
			size = int(Length(v.Bytes(at)))
		case kind.IsText(), isNested(kind):
			size = memberCount(v, at)
		}
		vector.Cells[int64](out)[row] = int64(size)
		return nil
	}), nil
}

// Length is String.length.
func Length(text []byte) int32 { return unitIndex(text, len(text)) }

// unitIndex turns a byte offset into Java's index, which counts UTF-16 units. It keeps -1.
func unitIndex(text []byte, offset int) int32 {
	if offset < 0 {
		return -1
	}
	units := 0
	for _, char := range vector.AsString(text[:offset]) {
		units += utf16.RuneLen(char)
	}
	return int32(units)
}

// byteOffset is unitIndex's inverse. It rounds up inside a surrogate pair, and
// over is how far it went past the index: 1 there, and below 0 if the text is too short.
func byteOffset(text []byte, index int32) (offset, over int) {
	for over = -int(index); over < 0 && offset < len(text); {
		char, size := utf8.DecodeRune(text[offset:])
		offset, over = offset+size, over+utf16.RuneLen(char)
	}
	return offset, over
}

// newSubstring copies nothing of ASCII text.
func newSubstring(*Site) (function.Kernel, error) {
	general := substringByUnits()
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		if !args[0].ASCII {
			return general(ctx, args, out)
		}
		starts, ends, results := vector.Cells[int32](args[1]), vector.Cells[int32](args[2]), out.Spans()
		for row, span := range args[0].Spans() {
			if from, to := starts[row], min(ends[row], int32(span.Length)); from >= 0 && from <= to {
				results[row] = vector.Span{Offset: span.Offset + uint32(from), Length: uint32(to - from)}
			} else {
				out.SetNull(row)
			}
		}
		out.BorrowData(args[0].Data(), true)
		return nil
	}, nil
}

func substringByUnits() function.Kernel {
	var result []byte
	return function.Map3(func(value []byte, from, to int32) ([]byte, bool) {
		start, startOver := byteOffset(value, from)
		if from < 0 || from > to || startOver < 0 {
			return nil, false
		}
		end, endOver := byteOffset(value, to)
		if result = result[:0]; from == to {
			return result, true
		}
		// Java prints half of a surrogate pair as a question mark.
		if startOver > 0 {
			result = append(result, '?')
		}
		if endOver > 0 {
			result = append(append(result, value[start:end-utf8.UTFMax]...), '?')
		} else {
			result = append(result, value[start:end]...)
		}
		return result, true
	})
}

func indexOf(value, wanted []byte, from int32) (int32, bool) {
	start, _ := byteOffset(value, max(from, 0))
	found := bytes.Index(value[start:], wanted)
	if found < 0 {
		return -1, true
	}
	return unitIndex(value, start+found), true
}
