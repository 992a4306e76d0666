package jaqlfn

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// oneLine, as an indent, leaves out line breaks.
const oneLine = -1

// AppendPretty appends a value as the shell shows it, with its closing bracket at the given column. Fields come in the
// order of the schema, which may be nil, and then of their names. The value need not match the schema.
func AppendPretty(dst []byte, value Value, schema *Schema, indent int) []byte {
	switch value := value.(type) {
	case []Value:
		shape := schema.alternative(ArrayType)
		dst = append(dst, '[')
		for i, element := range value {
			var own *Schema
			if shape != nil {
				own = shape.Element(int64(i))
			}
			dst = AppendPretty(appendMemberStart(dst, i, indent), element, own, inside(indent))
		}
		return appendClose(dst, ']', len(value), indent)
	case Record:
		return appendRecord(dst, AsPrinted(value, schema), schema.alternative(RecordType), indent)
	case *Schema:
		if indent == oneLine {
			return value.appendTo(append(dst, "schema "...), oneLine)
		}
		return value.appendTo(append(dst, "schema "...), indent+len("schema "))
	default:
		return appendAtom(dst, value)
	}
}

// AppendCompact appends a value on one line.
func AppendCompact(dst []byte, value Value) []byte { return AppendPretty(dst, value, nil, oneLine) }

// AppendText appends what strcat makes of a value. Strings and dates are bare.
func AppendText(dst []byte, value Value) []byte {
	switch value := value.(type) {
	case string:
		return append(dst, value...)
	case vector.Zoned:
		return printedDate().Append(dst, value.Millis, utc())
	default:
		return AppendPretty(dst, value, nil, 0)
	}
}

// AsPrinted returns a record with its fields in the order that AppendPretty gives them.
func AsPrinted(record Record, schema *Schema) Record {
	shape := schema.alternative(RecordType)
	if shape == nil {
		return sortedFields(record)
	}
	return orderedFields(record, func(a, b Field) int {
		return cmp.Or(cmp.Compare(shape.place(a.Name), shape.place(b.Name)), strings.Compare(a.Name, b.Name))
	})
}

func appendRecord(dst []byte, record Record, shape *Schema, indent int) []byte {
	dst = append(dst, '{')
	for i, field := range record {
		var own *Schema
		dst, own = appendFieldStart(dst, i, field.Name, shape, indent)
		dst = AppendPretty(dst, field.Value, own, fieldIndent(shape, indent))
	}
	return appendClose(dst, '}', len(record), indent)
}

// appendFieldStart appends all that comes before a field's value, and gives that value's schema.
func appendFieldStart(dst []byte, index int, name string, shape *Schema, indent int) (_ []byte, own *Schema) {
	if shape != nil {
		own = shape.Element(name)
	}
	return append(AppendQuoted(appendMemberStart(dst, index, indent), name), ": "...), own
}

func fieldIndent(shape *Schema, indent int) int {
	if shape != nil {
		// Jaql's RecordSerializer for a schema forgets the indent.
		return min(indent, 0)
	}
	return inside(indent)
}

// inside is the indent of a container's members.
func inside(indent int) int { return indent + 2*bit(indent != oneLine) }

func appendMemberStart(dst []byte, index, indent int) []byte {
	if index > 0 {
		if dst = append(dst, ','); indent == oneLine {
			return append(dst, ' ')
		}
	}
	return appendBreak(dst, inside(indent))
}

func appendClose(dst []byte, bracket byte, members, indent int) []byte {
	if members > 0 {
		dst = appendBreak(dst, indent)
	}
	return append(dst, bracket)
}

func appendBreak(dst []byte, indent int) []byte {
	if indent != oneLine {
		dst = append(dst, '\n')
	}
	for range indent {
		dst = append(dst, ' ')
	}
	return dst
}

func appendAtom(dst []byte, value Value) []byte {
	switch value := value.(type) {
	case nil:
		return append(dst, "null"...)
	case string:
		return AppendQuoted(dst, value)
	case int64:
		return javalike.AppendLong(dst, value)
	case float64:
		return javalike.AppendDouble(dst, value)
	case vector.BigNumber:
		return append(decimal(value).Append(dst), 'm')
	case []byte:
		return fmt.Appendf(dst, "hex('%X')", value)
	case vector.Zoned:
		return append(AppendText(append(dst, "date('"...), value), "')"...)
	case *Function:
		if value.Builtin != "" {
			return append(append(dst, "system::"...), value.Builtin...)
		}
		return append(dst, value.Text...)
	case Regex:
		if dst = AppendQuoted(append(dst, "regex("...), value.Pattern); value.Flags != "" {
			dst = fmt.Appendf(dst, ",'%s'", value.Flags)
		}
		return append(dst, ')')
	case Span:
		return fmt.Appendf(dst, "span(%d,%d)", value.Begin, value.End)
	default:
		return fmt.Append(dst, value)
	}
}

// AppendQuoted appends a string as Jaql writes it. Unlike JSON, that escapes the apostrophe.
func AppendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	done := 0
	for at := 0; at < len(text); at++ {
		b := text[at]
		if b-' ' < 0x7f-' ' && b != '"' && b != '\\' && b != '\'' {
			continue
		}
		c, size := utf8.DecodeRuneInString(text[at:])
		dst, done = append(dst, text[done:at]...), at+size
		at += size - 1
		if short := strings.IndexByte("\"'\\\b\f\n\r\t", b); short >= 0 {
			dst = append(dst, '\\', `"'\bfnrt`[short])
		} else if unicode.IsControl(c) {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		} else {
			dst = utf8.AppendRune(dst, c)
		}
	}
	return append(append(dst, text[done:]...), '"')
}
