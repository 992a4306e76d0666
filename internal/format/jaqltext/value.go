// Package jaqltext reads the text files of Jaql's converters (JSON, del and lines) into Tagged vectors, laid out as package jaqlfn describes.
package jaqltext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/format/json"
	"github.com/sengi-project/sengi/internal/format/record"
	"github.com/sengi-project/sengi/internal/vector"
)

// MaxDepth is how deep a value may nest.
const MaxDepth = 500

// SpanTuple is the first member of the tuple that stands for a span.
const SpanTuple int64 = 3

// Parse fills a fresh row of a Tagged vector from the value that starts text, and returns the index past it. The grammar is
// that of Jaql's JsonParser, which adds to JSON comments, bare names, single quotes, 1m, 1d, date(...), hex(...) and span(...).
// An error is a *record.Fault.
func Parse(text []byte, out *vector.Vector, row int) (end int, err error) {
	var r reader
	return r.parse(text, 0, out, row)
}

// reader parses one value. Its methods return false once it has a fault.
type reader struct {
	text  []byte
	at    int
	fault *record.Fault
	// repaired says that a string had bytes that are not UTF-8.
	repaired bool
}

func (r *reader) parse(text []byte, at int, out *vector.Vector, row int) (end int, err error) {
	if r.text, r.at = text, at; !r.value(out, row, 0) {
		return 0, r.fault
	}
	return r.at, nil
}

func (r *reader) fail(at int, problem string, args ...any) bool {
	r.fault = &record.Fault{At: at, Err: fmt.Errorf("malformed JSON: "+problem, args...)}
	return false
}

func (r *reader) expected(what string) bool {
	if r.at == len(r.text) {
		return r.fail(r.at, "the text ends where %s should be", what)
	}
	found, _ := utf8.DecodeRune(r.text[r.at:])
	if strings.ContainsRune("“”‘’", found) {
		return r.fail(r.at, "expected %s, and found the curly quote %c", what, found)
	}
	return r.fail(r.at, "expected %s, and found %q", what, found)
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

// SkipBlank returns the index past the spaces and comments at another. It stops at a /* that is not closed.
func SkipBlank(text []byte, at int) int {
	for at < len(text) {
		switch rest := text[at:]; {
		case isSpace(rest[0]):
			at++
		case rest[0] != '/' || commentLength(rest) == 0:
			return at
		default:
			at += commentLength(rest)
		}
	}
	return at
}

// commentLength is 0 unless text starts with a whole comment. A line's end is no part of one.
func commentLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("//")) {
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	}
	if rest, opens := bytes.CutPrefix(text, []byte("/*")); opens {
		if end := bytes.Index(rest, []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

// peek moves past spaces and comments, and gives 0 at the end.
func (r *reader) peek() byte {
	if r.at < len(r.text) && r.text[r.at] > ' ' && r.text[r.at] != '/' {
		return r.text[r.at]
	}
	if r.at = SkipBlank(r.text, r.at); r.at == len(r.text) {
		return 0
	}
	return r.text[r.at]
}

func (r *reader) take(b byte) bool {
	if r.peek() != b {
		return false
	}
	r.at++
	return true
}

func (r *reader) need(b byte) bool { return r.take(b) || r.expected(fmt.Sprintf("%q", b)) }

func (r *reader) value(out *vector.Vector, row, depth int) bool {
	switch b := r.peek(); {
	case (b == '{' || b == '[') && depth == MaxDepth:
		r.fault = &record.Fault{At: r.at, Err: fmt.Errorf("the JSON nests more than %d deep", MaxDepth)}
		return false
	case b == '{':
		records, at := out.ClaimTagged(row, vector.Map)
		return r.record(records, at, depth+1)
	case b == '[':
		lists, at := out.ClaimTagged(row, vector.List)
		return r.array(lists, at, depth+1)
	case b == '"' || b == '\'':
		return r.strings(out.ClaimTagged(row, vector.String))
	case b == '-' || b == '+' || b-'0' <= 9:
		return r.number(out, row)
	}
	start := r.at
	switch word := r.word(); {
	case bytes.EqualFold(word, []byte("null")):
		out.SetNull(row)
	case bytes.EqualFold(word, []byte("true")), bytes.EqualFold(word, []byte("false")):
		booleans, at := out.ClaimTagged(row, vector.Bool)
		vector.Cells[bool](booleans)[at] = len(word) == len("true")
	case string(word) == "date", string(word) == "hex":
		return r.constructed(string(word), out, row)
	case string(word) == "span":
		return r.span(out, row)
	default:
		r.at = start
		return r.expected("a value")
	}
	return true
}

func (r *reader) word() []byte {
	start := r.at
	for ; r.at < len(r.text); r.at++ {
		if b := r.text[r.at]; b|0x20-'a' >= 26 && b != '_' && b != '@' && (r.at == start || b != '#' && b-'0' > 9) {
			break
		}
	}
	return r.text[start:r.at]
}

func (r *reader) array(lists *vector.Vector, row, depth int) bool {
	elements := lists.Child(0)
	first := elements.Len()
	for r.at++; !r.take(']'); {
		if elements.Len() > first && !r.take(',') {
			return r.expected("',' or ']'")
		}
		if !r.value(elements, elements.Grow(1), depth) {
			return false
		}
	}
	lists.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(elements.Len() - first)}
	return true
}

func (r *reader) record(records *vector.Vector, row, depth int) bool {
	entries := records.Child(0)
	first := entries.Len()
	var seen nameSet
	for r.at++; !r.take('}'); {
		if entries.Len() > first && !r.take(',') {
			return r.expected("',' or '}'")
		}
		entry := entries.Grow(1)
		names, name := entries.Child(0).ClaimTagged(entry, vector.String)
		quote, start := r.peek(), r.at
		if quote == '"' || quote == '\'' {
			text, ok := r.quoted(names.Data())
			if !ok {
				return false
			}
			names.SetAppended(name, text)
		} else if names.SetBytes(name, r.word()); r.at == start {
			return r.expected("a field's name")
		}
		if !seen.add(names, name, entry-first) {
			return r.fail(start, "the record already has a field %q", names.Bytes(name))
		}
		if !r.need(':') || !r.value(entries.Child(1), entry, depth) {
			return false
		}
	}
	records.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(entries.Len() - first)}
	return true
}

// nameSet finds a name that comes twice in a record. It searches the first few, and hashes the rest.
type nameSet struct{ later map[string]bool }

// add takes the name in a row, which follows those of the record's earlier fields.
func (s *nameSet) add(names *vector.Vector, row, earlier int) (isNew bool) {
	const searched = 48
	name, data := names.Bytes(row), names.Data()
	for _, span := range names.Spans()[row-earlier:][:min(earlier, searched)] {
		if int(span.Length) == len(name) && bytes.Equal(data[span.Offset:span.End()], name) {
			return false
		}
	}
	if earlier < searched {
		return true
	}
	if s.later == nil {
		s.later = map[string]bool{}
	}
	isNew = !s.later[string(name)]
	s.later[string(name)] = true
	return isNew
}

// strings joins those that follow each other, with or without a plus.
func (r *reader) strings(out *vector.Vector, row int) bool {
	for text, ok := out.Data(), false; ; {
		if text, ok = r.quoted(text); !ok {
			return false
		}
		end, next := r.at, r.peek()
		if next == '+' {
			r.at++
			next = r.peek()
		}
		if next != '"' && next != '\'' {
			out.SetAppended(row, text)
			r.at = end
			return true
		}
	}
}

// quoted appends the string whose quote is next.
func (r *reader) quoted(dst []byte) (_ []byte, ok bool) {
	text, opening, size := r.text, r.at, len(dst)
	var all byte
	for r.at++; ; {
		end := skipPlain(text, r.at, text[opening])
		for ; end < len(text) && text[end] != text[opening] && text[end] != '\\' && text[end] != '\r'; end++ {
			all |= text[end]
		}
		switch dst, r.at = append(dst, text[r.at:end]...), end+1; {
		case end == len(text):
			return nil, r.fail(opening, "this string is never closed")
		case text[end] == '\r':
			dst = append(dst, '\n')
			r.skipPrefix("\n")
		case text[end] == '\\':
			if dst, ok = r.escape(dst); !ok {
				return nil, r.fail(end, "%q is not an escape", text[end:min(end+2, len(text))])
			}
		case all >= utf8.RuneSelf && !utf8.Valid(dst[size:]):
			r.repaired = true
			return append(dst[:size], string([]rune(string(dst[size:])))...), true
		default:
			return dst, true
		}
	}
}

// skipPlain moves a word at a time past ASCII that is not the quote, a backslash or a control character.
func skipPlain(text []byte, at int, quote byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if stops := (word | (word - ones*' ') | (word ^ ones*uint64(quote) - ones) | (word ^ ones*'\\' - ones)) & highs; stops != 0 {
			return at + bits.TrailingZeros64(stops)/8
		}
	}
	return at
}

func (r *reader) skipPrefix(prefix string) bool {
	found := len(r.text)-r.at >= len(prefix) && string(r.text[r.at:r.at+len(prefix)]) == prefix
	if found {
		r.at += len(prefix)
	}
	return found
}

// escape appends what a backslash stands for, with what follows it.
func (r *reader) escape(dst []byte) (_ []byte, ok bool) {
	if r.skipPrefix("\r\n") || r.skipPrefix("\r") || r.skipPrefix("\n") {
		return dst, true
	}
	rest := r.text[r.at:]
	if len(rest) == 0 {
		return nil, false
	}
	if i := strings.IndexByte(`'"\/bfnrt`, rest[0]); i >= 0 {
		r.at++
		return append(dst, "'\"\\/\b\f\n\r\t"[i]), true
	}
	var code [2]byte
	isHex := func(digits []byte, count int) bool {
		_, err := hex.Decode(code[:], digits[:min(count, len(digits))])
		return len(digits) >= count && err == nil
	}
	switch {
	case rest[0]|0x20 == 'x' && isHex(rest[1:], 2):
		r.at += 3
		return utf8.AppendRune(dst, rune(code[0])), true
	case rest[0]|0x20 == 'u' && isHex(rest[1:], 4):
		units := append(append(make([]byte, 0, 12), `\u`...), rest[1:5]...)
		if r.at += 5; code[0]&0xfc == 0xd8 && len(rest) > 7 && rest[5] == '\\' && rest[6]|0x20 == 'u' && isHex(rest[7:], 4) && code[0]&0xfc == 0xdc {
			units, r.at = append(append(units, `\u`...), rest[7:11]...), r.at+6
		}
		return json.AppendUnescaped(dst, units), true
	}
	return nil, false
}

func (r *reader) digits() bool {
	start := r.at
	for r.at < len(r.text) && r.text[r.at]-'0' <= 9 {
		r.at++
	}
	return r.at > start || r.expected("a digit")
}

func (r *reader) signedDigits() bool {
	_ = r.skipPrefix("-") || r.skipPrefix("+")
	return r.digits()
}

func (r *reader) number(out *vector.Vector, row int) bool {
	start, kind := r.at, vector.Int64
	if !r.signedDigits() {
		return false
	}
	if r.skipPrefix(".") {
		if kind = vector.Float64; !r.digits() {
			return false
		}
	}
	if r.skipPrefix("e") || r.skipPrefix("E") {
		if kind = vector.Float64; !r.signedDigits() {
			return false
		}
	}
	text := r.text[start:r.at]
	if r.skipPrefix("m") {
		kind = vector.BigDecimal
	} else if r.skipPrefix("d") {
		kind = vector.Float64
	}
	if values, at := out.ClaimTagged(row, kind); !Convert(text, values, at) {
		r.fault = &record.Fault{At: start, Err: fmt.Errorf("the number %.40s is too large for a %s", text, typeName(kind))}
		return false
	}
	return true
}

// constructed reads the argument of date or hex.
func (r *reader) constructed(name string, out *vector.Vector, row int) bool {
	if !r.need('(') {
		return false
	}
	quote, start := r.peek(), r.at
	if quote != '"' && quote != '\'' {
		return r.expected("a string")
	}
	var room [32]byte
	text, ok := r.quoted(room[:0])
	if !ok {
		return false
	}
	kind := vector.DateTime
	if name == "hex" {
		kind = vector.Bytes
	}
	if values, at := out.ClaimTagged(row, kind); !Convert(text, values, at) {
		return r.fail(start, "%.40q is not a %s", text, typeName(kind))
	}
	return r.need(')')
}

func (r *reader) span(out *vector.Vector, row int) bool {
	start, ends := r.at, vector.New(vector.Of(vector.Tagged), 2)
	for i, before := range []byte("(,") {
		if !r.need(before) {
			return false
		}
		if r.peek(); !r.number(ends, i) {
			return false
		}
	}
	if longs := ends.TaggedValues(vector.Int64); longs == nil || longs.Len() != 2 {
		return r.fail(start, "a span is two longs")
	}
	out.SetValue(row, vector.Tuple{SpanTuple, ends.Value(0), ends.Value(1)})
	return r.need(')')
}
