package pig

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func (b *binder) lookup(e *syntax.Lookup, of value) value {
	if of.kind != mapping && of.kind != bytearray {
		b.mistyped(e, diag.Errorf("# takes a map, and this is %s", of.kind))
	}
	of = b.cast(e, of, mapping)
	found := untyped(expr.Call(function.Lookup, memberLayout(of.expr.Type, 0), of.expr, expr.Literal(vector.Of(vector.String), e.Key)))
	if len(of.fields) > 0 {
		found.field = of.fields[0]
	}
	return found
}

// mapConstant binds ['key'#value], which has no schema whatever its values are.
func (b *binder) mapConstant(s scope, e *syntax.Map) value {
	t := dataType{kind: mapping, built: true}
	if len(e.Members) == 0 {
		return value{field: field{dataType: t}, expr: expr.Literal(t.layout(vector.Of(vector.Bytes)), []vector.Entry{})}
	}
	return b.changed(e, b.toMap(e, b.expand(s, e.Members...)), t, t.layout(vector.Of(vector.Tagged)), false)
}

func (b *binder) toMap(at syntax.Node, args []value) value {
	pair := func(key, content value) value {
		if key.kind != chararray && key.kind != bytearray {
			b.mistyped(at, diag.Errorf("a map's keys are chararrays, and this is %s", key.kind).WithHint("Cast it, as in (chararray)x."))
		}
		return b.pack(at, []value{b.cast(at, key, chararray), content})
	}
	var pairs *expr.Expr
	var content value
	switch {
	case len(args) == 1 && args[0].kind == bag:
		column, element := b.element(args[0])
		row := element.members()
		if !isOpen(row) && len(row) != 2 {
			b.mistyped(at, diag.Errorf("TOMAP takes a bag of keys and values, and this has (%s)", describeFields(fieldsOf(row))))
		}
		content = fieldAt(row, 1)
		pairs = expr.Each(args[0].expr, column, pair(fieldAt(row, 0), content).expr)
	case len(args) < 2:
		return b.cast(at, constant(nil), mapping)
	case len(args)%2 != 0:
		b.mistyped(at, diag.Errorf("TOMAP takes a value for each key"))
	default:
		var keys, contents []value
		for pair := range slices.Chunk(args, 2) {
			keys, contents = append(keys, pair[0]), append(contents, pair[1])
		}
		if slices.ContainsFunc(contents, func(v value) bool { return v.kind != contents[0].kind }) {
			contents = moreslices.Map(contents, func(v value) value { return untyped(b.tag(at, v)) })
		}
		contents = b.unify(at, "a map's values", contents...)
		for i := range keys {
			keys[i] = pair(keys[i], contents[i])
		}
		content, pairs = contents[0], listOf(exprsOf(keys)...)
	}
	t := mapOf(content.dataType)
	t.built = true
	return value{field: field{dataType: t}, expr: expr.Call(pigfn.ToMap, nestedLayout(mapping, content.expr.Type), pairs)}
}

// entries is a map as a bag of keys and values, in Java's order. Reduced says that the rows have been shuffled.
func entries(of value, reduced bool) value {
	content := field{name: "value"}
	if len(of.fields) > 0 {
		content.dataType = of.fields[0].dataType
	}
	of.expr = expr.Call(pigfn.Entries, vector.ListOf(of.expr.Type.Element), of.expr, constant(reduced && !of.built).expr)
	of.dataType = bagOf(dataType{kind: tuple, fields: []field{{"key", bareType(chararray)}, content}})
	return of
}

// flattensToRows reports whether FLATTEN of v may give other than one row.
func (v value) flattensToRows() bool {
	return v.kind == bag || v.kind == mapping || v.expr.Type.Kind == vector.Tagged
}

// asBag is the bag whose tuples FLATTEN spreads, for a value that flattensToRows.
func (b *binder) asBag(at syntax.Node, v value, reduced bool) value {
	open := bareType(bag)
	layout := open.layout(vector.Of(vector.Tagged))
	switch {
	case v.kind == bag:
		return v
	case v.kind == bytearray:
		v.dataType, v.expr = open, expr.Call(pigfn.AsBag, layout, v.expr)
		return v
	case len(v.fields) == 0:
		return b.changed(at, entries(v, reduced), open, layout, false)
	}
	return entries(v, reduced)
}

// pickUntyped is a projection from a bytearray, which works if it turns out to be a tuple or a bag.
func (b *binder) pickUntyped(projection *syntax.Projection, of value) value {
	args := []*expr.Expr{b.tag(projection, of)}
	for _, column := range projection.Columns {
		if column.Name != "" {
			b.fail(column, diag.Errorf("this value has no schema, so it has no field called %s", column.Name).
				WithHint("Declare it as a tuple or a bag with AS, or use a position such as $0."))
		}
		args = append(args, constant(int32(column.Index)).expr)
	}
	return untyped(call(pigfn.Pick, vector.Tagged, args...).At(b.script.Position(projection)))
}

// stored is the text that STORE writes for a value. Reduced says that the rows have been shuffled.
func (v value) stored(reduced bool) *expr.Expr {
	if reduced && v.contains(func(t dataType) bool { return t.kind == mapping && !t.built }) {
		return call(pigfn.ShuffledText, vector.Bytes, v.expr)
	}
	return call(pigfn.Text, vector.Bytes, v.expr)
}
