package pig

import (
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file finds one schema for nested values that Pig declares alike without casting them.

// branches unifies the results of a condition. In BinCondExpression the first alone gives a nested
// value its schema, so after {(null)} the other's fields are bytearrays with no names.
func (b *binder) branches(at syntax.Node, first, second value) []value {
	if shared := printsAlike(first.dataType, second.dataType); shared.kind.isNested() {
		first, second = b.castTo(at, first, shared), b.castTo(at, second, shared)
	}
	unified := b.unify(at, "the branches of a condition", first, second)
	if !first.kind.isNested() {
		return unified
	}
	t, layout := unified[0].narrowedTo(first.dataType), unified[0].expr.Type
	if unified[0].losesSchemaIn(t) {
		layout = t.layout(vector.Of(vector.Tagged))
	}
	return moreslices.Map(unified, func(v value) value { return b.changed(at, v, t, layout, false) })
}

// printsAlike is a type for castTo under which values of two types still print as they did.
// It has a bytearray wherever no cast is needed, or none would do.
func printsAlike(first, second dataType) (shared dataType) {
	switch {
	case first.kind == second.kind && len(first.fields) == len(second.fields) && len(first.fields) > 0 && !first.bare:
		shared.kind = first.kind
		for i, f := range first.fields {
			shared.fields = append(shared.fields, field{dataType: printsAlike(f.dataType, second.fields[i].dataType)})
		}
	case first.kind == chararray && second.kind == bytearray:
		shared.kind = chararray
	case min(first.kind, second.kind) == integer && max(first.kind, second.kind) == long:
		shared.kind = long
	}
	return shared
}

// narrowedTo drops the names and the types of members that another type of the same shape does not have.
func (t dataType) narrowedTo(other dataType) dataType {
	if other.kind == bytearray || other.open || other.kind == mapping && len(other.fields) == 0 {
		other.built = t.built
		return other
	}
	t.fields, t.bare = slices.Clone(t.fields), other.bare
	for i := range min(len(t.fields), len(other.fields)) {
		t.fields[i] = field{other.fields[i].name, t.fields[i].narrowedTo(other.fields[i].dataType)}
	}
	return t
}

// alignConstants gives a null in the tuples of a constant bag the type of its column, and
// widens ints beside longs. DataType.determineFieldSchema merges their schemas so.
func (b *binder) alignConstants(at syntax.Node, tuples []value) []value {
	width := len(tuples[0].fields)
	if slices.ContainsFunc(tuples, func(v value) bool { return !v.isConstant() || len(v.fields) != width }) {
		return tuples
	}
	shared := dataType{kind: tuple, fields: make([]field, width)}
	for i := range shared.fields {
		kinds := moreslices.Map(tuples, func(v value) kind { return v.fields[i].kind })
		widest := slices.Max(kinds)
		differs := func(v value) bool {
			f := v.fields[i]
			isNull := v.expr.IsCall(function.MakeStruct) && untyped(v.expr.Args[i]).isNullLiteral()
			return f.kind != widest && (f.kind != bytearray || !isNull) && (f.kind != integer || widest != long)
		}
		if !widest.isNested() && !slices.ContainsFunc(tuples, differs) {
			shared.fields[i].kind = widest
		}
	}
	return moreslices.Map(tuples, func(v value) value { return b.castTo(at, v, shared) })
}
