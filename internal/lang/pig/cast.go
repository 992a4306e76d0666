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

// checkCast follows LogicalFieldSchema.castable, for two kinds that differ.
func (b *binder) checkCast(at syntax.Node, from, to kind) {
	problem := diag.Errorf("cannot cast %s to %s", from, to)
	switch {
	case from == bytearray:
	case to == datetime:
		b.mistyped(at, problem.WithHint("ToDate makes a datetime of a chararray, or of a long of milliseconds."))
	case from == datetime:
		b.mistyped(at, problem.WithHint("Use ToString, ToUnixTime or ToMilliSeconds."))
	case from == bag && !to.isNested():
		b.mistyped(at, problem.WithHint(perRowHint))
	case to.isNested(), from.isNested(), to == bytearray:
		b.mistyped(at, problem)
	}
}

// cast converts a value, keeping its name. A tuple, a bag or a map that it makes has no schema.
func (b *binder) cast(at syntax.Node, v value, to kind) value {
	if v.kind == to {
		return v
	}
	b.checkCast(at, v.kind, to)
	t := bareType(to)
	return b.changed(at, v, t, t.layout(v.expr.Type), false)
}

// castTo is cast for a type that may have members. A bytearray among those leaves its field as it is.
func (b *binder) castTo(at syntax.Node, v value, to dataType) value {
	if !to.kind.isNested() {
		return b.cast(at, v, to.kind)
	}
	t, layout := b.castResult(at, v.dataType, v.expr.Type, to)
	// POCast makes null of a tuple whose size does not fit. An AS that only gives names casts nothing.
	exact := v.kind == tuple && slices.ContainsFunc(to.fields, func(f field) bool { return f.kind != bytearray })
	return b.changed(at, v, t, layout, exact)
}

func (b *binder) castResult(at syntax.Node, from dataType, layout *vector.Type, to dataType) (dataType, *vector.Type) {
	if to.kind != bytearray && to.kind != from.kind {
		b.checkCast(at, from.kind, to.kind)
		return to, to.layout(layout)
	}
	if len(to.fields) == 0 {
		return from, layout
	}
	if from.kind == tuple && !from.open && len(from.fields) != len(to.fields) {
		b.fail(at, sizeMismatch(from.fields, to.fields))
	}
	result, layouts := dataType{kind: to.kind, built: from.built}, make([]*vector.Type, len(to.fields))
	for i, as := range to.fields {
		var f field
		if i < len(from.fields) {
			f = from.fields[i]
		}
		if f.dataType, layouts[i] = b.castResult(at, f.dataType, memberLayout(layout, i), as.dataType); as.name != "" {
			f.name = as.name
		}
		result.fields = append(result.fields, f)
	}
	return result, nestedLayout(to.kind, layouts...)
}

// changed gives a value another type and layout.
func (b *binder) changed(at syntax.Node, v value, to dataType, layout *vector.Type, exact bool) value {
	mayTruncate := v.contains(func(t dataType) bool { return t.kind == bigdecimal }) && to.contains(func(t dataType) bool { return t.kind == biginteger })
	switch {
	case v.isNullLiteral():
		v.expr = expr.Literal(layout, nil)
	case !v.expr.Type.Equal(layout) || mayTruncate:
		v.expr = convertIn(b.properties.TimeZone, v.expr, layout, exact).At(b.script.Position(at))
	}
	v.dataType = to
	return v
}

// convert changes the layout of a scalar that is not a datetime.
func convert(e *expr.Expr, to vector.Kind) *expr.Expr {
	if e.Type.Kind == to {
		return e
	}
	return convertIn("", e, vector.Of(to), false)
}

// convertIn takes the further arguments of pigfn.Cast.
func convertIn(zone string, e *expr.Expr, to *vector.Type, exact bool) *expr.Expr {
	switch from := e.Type.Kind; {
	case to.Kind == vector.Tagged && from < vector.List:
		return expr.Call(function.Tag, to, e)
	case pigfn.IsBinaryCast(e.Type, to):
	case from == vector.Bytes && to.Kind == vector.String:
		return expr.Call(function.DecodeUTF8, to, e)
	case from.IsText() && to.Kind.IsWord():
		return expr.Call(pigfn.Parse, to, e)
	case from.IsText():
		return expr.Call(pigfn.Parse, to, e, constant(zone).expr)
	case from != vector.Tagged && to.Kind == vector.String:
		return expr.Call(pigfn.Text, to, e)
	case from == vector.Null, from <= vector.Float64 && to.Kind <= vector.Float64:
		return expr.Call(function.Convert, to, e)
	}
	return expr.Call(pigfn.Cast, to, e, constant(zone).expr, constant(exact).expr)
}

// tag hides a value's type in a Tagged layout.
func (b *binder) tag(at syntax.Node, v value) *expr.Expr {
	return b.changed(at, v, dataType{}, vector.Of(vector.Tagged), false).expr
}

// declare applies one field of an AS clause.
func (b *binder) declare(at syntax.Node, v value, as field) value {
	if as.kind != bytearray {
		v = b.castTo(at, v, as.dataType)
	}
	if as.name != "" {
		v.name = as.name
	}
	return v
}

func sizeMismatch(has, as []field) error {
	return diag.Errorf("the schema has %d fields, but the value has %d", len(as), len(has)).
		WithHint("The value's schema is (%s).", describeFields(has))
}

// declareAll applies an AS clause to a row. One with no schema is cut or padded to fit.
func (b *binder) declareAll(at syntax.Node, row []value, as []field) []value {
	if !isOpen(row) && len(row) != len(as) {
		b.fail(at, sizeMismatch(fieldsOf(row), as))
	}
	declared := make([]value, len(as))
	for i := range as {
		declared[i] = b.declare(at, fieldAt(row, i), as[i])
	}
	return declared
}

// common is the kind that two values take where they meet, as in DataType.mergeType.
func common(a, b kind) (kind, bool) {
	return max(a, b), a == b || a == bytearray || b == bytearray || a.isNumber() && b.isNumber()
}

// mergeMembers is the type that holds two of one kind. Where their members differ it has no schema.
// A bytearray member yields to a typed one only if it is constant, which makes it null.
func mergeMembers(a, b dataType, aConstant, bConstant bool) dataType {
	if len(a.fields) != len(b.fields) || a.open != b.open {
		return bareType(a.kind)
	}
	a.fields = slices.Clone(a.fields)
	for i, other := range b.fields {
		switch f := &a.fields[i]; {
		case f.kind == other.kind:
			f.dataType = mergeMembers(f.dataType, other.dataType, aConstant, bConstant)
		case f.kind == bytearray && aConstant, other.kind == bytearray && !bConstant:
			f.dataType = other.dataType
		case f.kind != bytearray && other.kind != bytearray:
			return bareType(a.kind)
		}
		if a.fields[i].name == "" {
			a.fields[i].name = other.name
		}
	}
	return a
}

func (v value) isConstant() bool { return len(expr.Columns(v.expr)) == 0 }

// isEmptyLiteral reports whether v is {} or [], which fit any schema.
func (v value) isEmptyLiteral() bool {
	return (v.kind == bag || v.kind == mapping) && v.expr.Op == expr.OpLiteral && v.expr.Value.Spans()[0].Length == 0
}

// unify casts values to one type and one layout. What names where they meet.
func (b *binder) unify(at syntax.Node, what string, values ...value) []value {
	widest := values[0]
	for _, v := range values[1:] {
		merged, ok := common(widest.kind, v.kind)
		switch {
		case !ok:
			hint := "Cast one of them, or declare its type in the LOAD."
			if widest.kind == bag || v.kind == bag {
				hint = "alias.field is a bag of all the values. FLATTEN or aggregate it or, in a block's FILTER, write the field alone."
			}
			b.mistyped(at, diag.Errorf("%s must have one type, but one is %s and another is %s", what, widest.kind, v.kind).WithHint("%s", hint))
		case merged != widest.kind, merged == v.kind && widest.isEmptyLiteral():
			widest = v
		case merged == v.kind && !v.isEmptyLiteral():
			t := mergeMembers(widest.dataType, v.dataType, widest.isConstant(), v.isConstant())
			if widest.isConstant() {
				widest = v
			}
			widest.dataType = t
		}
	}
	layout := widest.layout(vector.Of(vector.Bytes))
	for _, v := range values {
		if !v.isEmptyLiteral() && (holdsTagged(v.expr.Type) || v.losesSchemaIn(widest.dataType)) {
			layout = widest.layout(vector.Of(vector.Tagged))
		}
	}
	return moreslices.Map(values, func(v value) value { return b.changed(at, v, widest.dataType, layout, false) })
}

func holdsTagged(layout *vector.Type) bool {
	return layout != nil && (layout.Kind == vector.Tagged || holdsTagged(layout.Element) ||
		slices.ContainsFunc(layout.Fields, func(f vector.Field) bool { return holdsTagged(f.Type) }))
}

// losesSchemaIn reports whether a typed part of t would be a bytearray in a wider type, and so needs a tag.
func (t dataType) losesSchemaIn(wider dataType) bool {
	if t.kind == bytearray || wider.kind == bytearray {
		return t.kind != bytearray
	}
	for i, f := range t.fields {
		if len(wider.fields) == 0 && f.kind != bytearray || len(wider.fields) > 0 && f.losesSchemaIn(wider.fields[i].dataType) {
			return true
		}
	}
	return false
}

// fromFile is the Pig value of a column in any layout, as Pig's loaders of typed files give it. Small integers
// become ints, decimals bigdecimals, dates and timestamps datetimes, an array a bag, and a union a bytearray
// that holds its one value. A loader names the tuples of bags as it likes.
func (b *binder) fromFile(at syntax.Node, e *expr.Expr) value {
	switch layout := e.Type; {
	case layout.Form == vector.Union:
		alternatives := make([]*expr.Expr, len(layout.Fields)-1)
		for i := range alternatives {
			alternatives[i] = b.tag(at, b.fromFile(at, expr.Field(e, i+1)))
		}
		return untyped(expr.Coalesce(append(alternatives, expr.Literal(vector.Of(vector.Tagged), nil))...))
	case layout.Form == vector.Char:
		return scalar(call(pigfn.Padded, vector.String, e, constant(int32(layout.Length)).expr))
	case layout.Kind == vector.Struct:
		row := make([]value, len(layout.Fields))
		for i, member := range layout.Fields {
			row[i] = b.fromFile(at, expr.Field(e, i)).named(member.Name)
		}
		packed := b.pack(at, row)
		if !slices.ContainsFunc(row, func(v value) bool { return !v.expr.IsCall(function.Field) }) {
			return packed.with(e)
		}
		return packed.with(expr.Case(isNull(e), expr.Literal(packed.expr.Type, nil), packed.expr))
	case layout.Kind == vector.List:
		column := b.ids.New(layout.Element)
		element := b.fromFile(at, column.Ref())
		if element.kind != tuple {
			element = b.pack(at, []value{element})
		}
		if element.expr.Op != expr.OpColumn {
			e = expr.Each(e, column, element.expr)
		}
		return value{field: field{dataType: bagOf(element.dataType)}, expr: e}
	case layout.Kind == vector.Map:
		// HiveUtils.convertHiveToPig drops an entry whose key is null.
		column := b.ids.New(layout.Element)
		e = expr.Call(function.Retype, layout, expr.Where(expr.Call(function.Retype, vector.ListOf(layout.Element), e), column, not(isNull(expr.Field(column.Ref(), 0)))))
		column = b.ids.New(layout.Element)
		key, content := b.fromFile(at, expr.Field(column.Ref(), 0)), b.fromFile(at, expr.Field(column.Ref(), 1))
		if !key.expr.IsCall(function.Field) || key.kind != chararray || !content.expr.IsCall(function.Field) {
			pair := b.pack(at, []value{scalar(call(pigfn.Text, vector.String, key.expr)), content})
			pairs := expr.Each(expr.Call(function.Retype, vector.ListOf(layout.Element), e), column, pair.expr)
			e = expr.Call(function.Retype, nestedLayout(mapping, content.expr.Type), pairs)
		}
		return value{field: field{dataType: mapOf(content.dataType)}, expr: e}
	}
	t := typeOfLayout(e.Type)
	if e.Type.Kind == vector.Tagged {
		return untyped(e)
	}
	return b.changed(at, untyped(e), t, t.kind.layout(), false)
}
