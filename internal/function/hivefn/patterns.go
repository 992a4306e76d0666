package hivefn

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/simd"
	"github.com/sengi-project/sengi/internal/vector"
)

func patternFunctions() []function.Scalar {
	return []function.Scalar{
		internal(Like, func(call function.Call) (function.Kernel, error) { return withPattern(call, compileLike, like) }),
		internal(RLike, func(call function.Call) (function.Kernel, error) {
			return withPattern(call, javalike.CompileRegex, rlike)
		}),
		internal("hive.split", newSplit),
		{Declaration: function.Declaration{Name: "hive.regexp_extract"}, Fallible: true, New: func(call function.Call) (function.Kernel, error) {
			return withPattern(call, javalike.CompileRegex, extract)
		}},
		{Declaration: function.Declaration{Name: "hive.regexp_replace"}, Fallible: true, New: func(call function.Call) (function.Kernel, error) {
			return withPattern(call, javalike.CompileRegex, replaceMatches)
		}},
	}
}

// withPattern makes a kernel whose second argument is a pattern. A bad literal stops the job before it starts.
func withPattern[P any](call function.Call, compile func(string) (P, error), body func(P, []*vector.Vector, int, *vector.Vector) error) (function.Kernel, error) {
	patterns, err := function.NewCompiler(call.Literals[1], compile)
	if source, isLiteral := call.Literals[1].(string); isLiteral {
		pattern, _ := patterns.Of([]byte(source))
		return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error { return body(pattern, args, row, out) }), err
	}
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		pattern, err := patterns.Of(args[1].Bytes(row))
		if err != nil {
			return err
		}
		return body(pattern, args, row, out)
	}), nil
}

func newSplit(call function.Call) (function.Kernel, error) {
	if source, isLiteral := call.Literals[1].(string); isLiteral {
		regex, err := javalike.CompileRegex(source)
		if err != nil {
			return nil, err
		}
		if separators, ok := regex.ASCIISet(); ok {
			return splitAtBytes(separators, false, call.Portable), nil
		}
		if separators, ok := regex.ASCIIRun(); ok {
			return splitAtBytes(separators, true, call.Portable), nil
		}
	}
	var pieces []javalike.Piece
	return withPattern(call, javalike.CompileRegex, func(regex *javalike.Regex, args []*vector.Vector, row int, out *vector.Vector) (err error) {
		pieces, err = regex.Split(pieces[:0], args[0].Bytes(row), -1)
		elements, offset := out.Child(0), args[0].Spans()[row].Offset
		first := elements.Grow(len(pieces))
		elements.BorrowData(args[0].Data(), args[0].ASCII)
		spans := elements.Spans()[first:]
		for i, piece := range pieces {
			spans[i] = vector.Span{Offset: offset + uint32(piece.Start), Length: uint32(piece.End - piece.Start)}
		}
		out.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(len(pieces))}
		return err
	})
}

// splitAtBytes cuts at each separator or, with runs, at each run of them.
func splitAtBytes(separators string, runs, portable bool) function.Kernel {
	splitter := function.NewSplitter([]byte(separators), false, portable)
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		if splitter.Split(args[0], out); runs {
			dropInnerEmptyPieces(out)
		}
		return nil
	}
}

func dropInnerEmptyPieces(out *vector.Vector) {
	lists, pieces, count := out.Spans(), out.Child(0).Spans(), uint32(0)
	for row, list := range lists {
		first := count
		for i := list.Offset; i < list.End(); i++ {
			if pieces[count] = pieces[i]; pieces[i].Length > 0 || i == list.Offset || i == list.End()-1 {
				count++
			}
		}
		lists[row] = vector.Span{Offset: first, Length: count - first}
	}
	out.Child(0).Truncate(int(count))
}

// rlike is false for an empty pattern, as GenericUDFRegExp is.
func rlike(regex *javalike.Regex, args []*vector.Vector, row int, out *vector.Vector) error {
	found, err := regex.Find(args[0].Bytes(row))
	vector.Cells[bool](out)[row] = found && args[1].Spans()[row].Length > 0
	return err
}

func extract(regex *javalike.Regex, args []*vector.Vector, row int, out *vector.Vector) error {
	text, group := args[0].Bytes(row), 1
	if len(args) > 2 {
		group = int(vector.Cells[int32](args[2])[row])
	}
	if found, err := regex.Find(text); !found {
		return err
	}
	if group < 0 || group > regex.Groups() {
		return diag.Errorf("the pattern %q has no group %d", args[1].Bytes(row), group).WithHint("Group 0 is the whole match.")
	}
	if start, end, ok := regex.Group(group); ok {
		out.SetBytes(row, text[start:end])
	} else {
		out.SetNull(row)
	}
	return nil
}

func replaceMatches(regex *javalike.Regex, args []*vector.Vector, row int, out *vector.Vector) error {
	replaced, err := regex.ReplaceAll(out.Data(), args[0].Bytes(row), args[2].Bytes(row))
	out.SetAppended(row, replaced)
	return err
}

// likePattern is one literal with an optional % at each end, or else a regular
// expression. UDFLike makes the same division, and it shows: only in the first
// kind does % match a line break.
type likePattern struct {
	literal []byte
	test    func(text, literal []byte) bool
	regex   *javalike.Regex
	// pieces, if not nil, spare most text the regular expression, which has a shortcut of its own only for %.
	pieces likePieces
}

func compileLike(source string) (likePattern, error) {
	var pattern likePattern
	var regex strings.Builder
	simple, leading, trailing := true, false, false
	pieces := likePieces{nil}
	for rest := []rune(source); len(rest) > 0; rest = rest[1:] {
		switch c := rest[0]; c {
		case '_':
			simple = false
			regex.WriteString(".")
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], anyCharacter)
		case '%':
			leading, trailing = leading || regex.Len() == 0, regex.Len() > 0
			simple = simple && (!trailing || len(rest) == 1)
			regex.WriteString(".*")
			pieces = append(pieces, nil)
		default:
			if c == '\\' && len(rest) > 1 && (rest[1] == '_' || rest[1] == '%') {
				rest = rest[1:]
			}
			pattern.literal = append(pattern.literal, string(rest[0])...)
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], string(rest[0])...)
			regex.WriteString(regexp.QuoteMeta(string(rest[0])))
		}
	}
	var err error
	switch {
	case !simple:
		if pattern.regex, err = javalike.CompileRegex(regex.String()); isPrintable([]byte(source)) && strings.Contains(source, "_") {
			pattern.pieces = pieces
		}
	case leading && trailing:
		pattern.test = func(text, literal []byte) bool { return simd.Index(text, literal) >= 0 }
	case leading:
		pattern.test = bytes.HasSuffix
	case trailing:
		pattern.test = bytes.HasPrefix
	default:
		pattern.test = bytes.Equal
	}
	return pattern, err
}

func like(pattern likePattern, args []*vector.Vector, row int, out *vector.Vector) (err error) {
	switch text, result := args[0].Bytes(row), &vector.Cells[bool](out)[row]; {
	case pattern.regex == nil:
		*result = pattern.test(text, pattern.literal)
	case pattern.pieces != nil && isPrintable(text):
		*result = pattern.pieces.match(text)
	default:
		*result, err = pattern.regex.Matches(text)
	}
	return err
}
