package jaqlfn

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// AppendPrettyRow is AppendPretty for a row of a Tagged vector. It boxes nothing that JSON has.
func AppendPrettyRow(dst []byte, v *vector.Vector, row int, schema *Schema, indent int) []byte {
	kind, at := KindAt(v, row), int(vector.Cells[vector.Tag](v)[row].Row)
	switch kind {
	case vector.String:
		return AppendQuoted(dst, vector.AsString(v.TaggedValues(kind).Bytes(at)))
	case vector.Int64:
		return javalike.AppendLong(dst, vector.Cells[int64](v.TaggedValues(kind))[at])
	case vector.Float64:
		return javalike.AppendDouble(dst, vector.Cells[float64](v.TaggedValues(kind))[at])
	case vector.List:
		return appendArrayRow(dst, v.TaggedValues(kind), at, schema.alternative(ArrayType), indent)
	case vector.Map:
		return appendRecordRow(dst, v.TaggedValues(kind), at, schema.alternative(RecordType), indent)
	default:
		return AppendPretty(dst, Get(v, row), schema, indent)
	}
}

func appendArrayRow(dst []byte, lists *vector.Vector, row int, shape *Schema, indent int) []byte {
	span := lists.Spans()[row]
	dst = append(dst, '[')
	for i := range int(span.Length) {
		var own *Schema
		if shape != nil {
			own = shape.Element(int64(i))
		}
		dst = AppendPrettyRow(appendMemberStart(dst, i, indent), lists.Child(0), int(span.Offset)+i, own, inside(indent))
	}
	return appendClose(dst, ']', int(span.Length), indent)
}

func appendRecordRow(dst []byte, records *vector.Vector, row int, shape *Schema, indent int) []byte {
	type member struct {
		name         string
		place, entry int
	}
	var few [16]member
	span, entries, members := records.Spans()[row], records.Child(0), few[:0]
	for entry := int(span.Offset); entry < int(span.End()); entry++ {
		m := member{name: vector.AsString(Text(entries.Child(0), entry)), entry: entry}
		if shape != nil {
			m.place = shape.place(m.name)
		}
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b member) int {
		switch {
		case a.place != b.place:
			return a.place - b.place
		case a.name != "" && b.name != "" && a.name[0] != b.name[0]:
			return int(a.name[0]) - int(b.name[0])
		}
		return strings.Compare(a.name, b.name)
	})
	dst = append(dst, '{')
	for i, m := range members {
		var own *Schema
		dst, own = appendFieldStart(dst, i, m.name, shape, indent)
		dst = AppendPrettyRow(dst, entries.Child(1), m.entry, own, fieldIndent(shape, indent))
	}
	return appendClose(dst, '}', len(members), indent)
}
