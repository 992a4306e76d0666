package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// printer spells typed values as Hive does, with nested ones like JSON. Different values of a type never get the same text.
type printer struct {
	// pads adds the zeros and blanks that Hive writes in text. Without it, a decimal's scale and a CHAR's length do not show.
	pads bool
}

// appendCell takes a row that is not null.
func (p printer) appendCell(dst []byte, v *vector.Vector, row int) []byte {
	switch t := v.Type; t.Kind {
	case vector.Bytes, vector.String:
		if t.Form == vector.Char && p.pads {
			return fmt.Appendf(dst, "%-*s", t.Length, v.Bytes(row))
		}
		return append(dst, v.Bytes(row)...)
	case vector.Timestamp:
		return javalike.AppendSQLTimestamp(dst, vector.Cells[vector.Instant](v)[row])
	case vector.Interval:
		return fmt.Append(dst, v.Value(row))
	case vector.Decimal:
		if p.pads {
			return javalike.AppendPaddedDecimal(dst, vector.Cells[vector.Int128](v)[row], int(t.Scale))
		}
	case vector.Tagged:
		tag := vector.Cells[vector.Tag](v)[row]
		return p.appendMember(dst, v.TaggedValues(vector.Kind(tag.Kind)), int(tag.Row))
	case vector.Struct:
		dst = append(dst, '{')
		for i, field := range t.Fields {
			dst = append(strconv.AppendQuote(append(dst, ","[:min(i, 1)]...), strings.ToLower(field.Name)), ':')
			dst = p.appendMember(dst, v.Child(i), row)
		}
		return append(dst, '}')
	case vector.List:
		dst = append(dst, '[')
		for span, i := v.Spans()[row], uint32(0); i < span.Length; i++ {
			dst = p.appendMember(append(dst, ","[:min(i, 1)]...), v.Child(0), int(span.Offset+i))
		}
		return append(dst, ']')
	case vector.Map:
		span, pairs := v.Spans()[row], v.Child(0)
		entries := make([][]byte, span.Length)
		for i := range entries {
			at := int(span.Offset) + i
			entries[i] = p.appendMember(append(p.appendMember(nil, pairs.Child(0), at), ':'), pairs.Child(1), at)
		}
		slices.SortFunc(entries, bytes.Compare)
		return fmt.Appendf(dst, "{%s}", bytes.Join(entries, []byte(",")))
	}
	return javalike.AppendScalar(dst, v.Type, v, row)
}

func (p printer) appendMember(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case v.Type.Kind.IsText():
		return strconv.AppendQuote(dst, string(v.Bytes(row)))
	case v.Type.Kind == vector.Date, v.Type.Kind == vector.Timestamp, v.Type.Kind == vector.DateTime:
		return append(p.appendCell(append(dst, '"'), v, row), '"')
	}
	return p.appendCell(dst, v, row)
}

const (
	openers, closers = "({[", ")}]"
	// maxNesting is the depth past which a field is compared as plain text.
	maxNesting = 100
)

// isNested reports whether a field looks like a tuple, a bag, an array or a map.
func isNested(text []byte) bool { return len(text) > 1 && strings.IndexByte(openers, text[0]) >= 0 }

// quotedEnd is the offset after the string in double quotes that starts at one.
func quotedEnd(text []byte, at int) int {
	for at++; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

// sortMembers orders what is in braces and square brackets, at any depth. A field that is not one nested value stays as it is.
func sortMembers(text []byte) []byte {
	if isNested(text) {
		if sorted, end := sortedAt(text, 0, 0); end == len(text) {
			return sorted
		}
	}
	return text
}

// sortedAt reads the nested value that starts at an offset. Its end is -1 if it is never closed.
func sortedAt(text []byte, at, depth int) (sorted []byte, end int) {
	opener, members := text[at], [][]byte{nil}
	closer := closers[strings.IndexByte(openers, opener)]
	for at++; at > 0 && at < len(text) && depth < maxNesting; at = end {
		piece := text[at : at+1]
		switch end = at + 1; {
		case text[at] == closer:
			if opener != '(' {
				slices.SortFunc(members, bytes.Compare)
			}
			return slices.Concat([]byte{opener}, bytes.Join(members, []byte(",")), []byte{closer}), end
		case text[at] == ',':
			members = append(members, nil)
			continue
		case text[at] == '"':
			end = quotedEnd(text, at)
			piece = text[at:end]
		case strings.IndexByte(openers, text[at]) >= 0:
			piece, end = sortedAt(text, at, depth+1)
		}
		members[len(members)-1] = append(members[len(members)-1], piece...)
	}
	return nil, -1
}
