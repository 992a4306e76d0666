package pig

import (
	"math/big"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// value is a bound expression with its name and type. A row is a list of values.
type value struct {
	field
	expr *expr.Expr
	// spread marks an open tuple that stands for its fields, however many a row has.
	spread bool
}

// scalar is an unnamed value whose type is that of its layout.
func scalar(e *expr.Expr) value { return value{field: field{dataType: typeOfLayout(e.Type)}, expr: e} }

// untyped is an unnamed bytearray.
func untyped(e *expr.Expr) value { return value{expr: e} }

// constant takes what a syntax.Literal holds. Null is a bytearray.
func constant(literal any) value {
	switch literal := literal.(type) {
	case nil:
		return untyped(expr.Literal(vector.Of(vector.Bytes), nil))
	case *big.Int:
		return scalar(expr.Literal(pigfn.BigIntegerLayout, vector.BigNumber{Unscaled: literal}))
	}
	return scalar(expr.Literal(vector.Of(vector.KindOf(literal)), literal))
}

func call(name string, result vector.Kind, args ...*expr.Expr) *expr.Expr {
	return expr.Call(name, vector.Of(result), args...)
}

// transform calls a function whose result has the type of its first argument.
func transform(name string, args ...*expr.Expr) *expr.Expr {
	return expr.Call(name, args[0].Type, args...)
}

func not(condition *expr.Expr) *expr.Expr { return transform(function.Not, condition) }
func isNull(e *expr.Expr) *expr.Expr      { return call(function.IsNull, vector.Bool, e) }

func listOf(elements ...*expr.Expr) *expr.Expr {
	return expr.Call(function.MakeList, vector.ListOf(elements[0].Type), elements...)
}

func (v value) with(e *expr.Expr) value {
	v.expr = e
	return v
}

func (v value) named(name string) value {
	v.name = name
	return v
}

func (v value) isNullLiteral() bool { return v.expr.Op == expr.OpLiteral && v.expr.Value.IsNull(0) }

// isOpen reports whether a row has no schema.
func isOpen(row []value) bool {
	return slices.ContainsFunc(row, func(v value) bool { return v.spread })
}

func fieldsOf(row []value) []field {
	return moreslices.Map(row, func(v value) field { return v.field })
}
func exprsOf(row []value) []*expr.Expr {
	return moreslices.Map(row, func(v value) *expr.Expr { return v.expr })
}

// members is the row that a tuple holds.
func (v value) members() []value {
	if v.open {
		return []value{{field{dataType: v.dataType}, v.expr, true}}
	}
	row := make([]value, len(v.fields))
	for i, f := range v.fields {
		row[i] = value{field: f, expr: expr.Field(v.expr, i)}
	}
	return row
}

// element returns a new column that stands for each tuple of a bag, and its value.
func (b *binder) element(of value) (expr.Column, value) {
	column := b.ids.New(of.expr.Type.Element)
	return column, value{field: of.fields[0], expr: column.Ref()}
}

// pack makes a tuple of a row.
func (b *binder) pack(at syntax.Node, row []value) value {
	if isOpen(row) {
		return b.packOpen(at, row, isTyped(row))
	}
	layout := vector.StructOf(moreslices.Map(row, func(v value) vector.Field { return vector.Field{Type: v.expr.Type} })...)
	packed := value{field: field{dataType: dataType{kind: tuple, fields: fieldsOf(row)}}}
	if len(row) == 0 {
		return packed.with(expr.Literal(layout, vector.Tuple{}))
	}
	return packed.with(expr.Call(function.MakeStruct, layout, exprsOf(row)...))
}

// isTyped reports whether a row holds more than Bytes, so that without a schema its values need tags.
func isTyped(row []value) bool {
	return slices.ContainsFunc(row, func(v value) bool {
		if v.spread {
			return v.expr.Type.Element.Kind != vector.Bytes
		}
		return v.expr.Type.Kind != vector.Bytes
	})
}

// packOpen makes a tuple with no schema.
func (b *binder) packOpen(at syntax.Node, row []value, tagged bool) value {
	lists := moreslices.Map(row, func(v value) *expr.Expr {
		switch {
		case !v.spread && tagged:
			return listOf(b.tag(at, v))
		case !v.spread:
			return listOf(v.expr)
		case tagged && v.expr.Type.Element.Kind != vector.Tagged:
			element := b.ids.New(v.expr.Type.Element)
			return expr.Each(v.expr, element, b.tag(at, untyped(element.Ref())))
		}
		return v.expr
	})
	if len(lists) == 0 {
		lists = append(lists, expr.Literal(vector.ListOf(vector.Of(vector.Bytes)), []any{}))
		if tagged {
			lists[0] = expr.Literal(vector.ListOf(vector.Of(vector.Tagged)), []any{})
		}
	}
	packed := value{field: field{dataType: dataType{kind: tuple, open: true}}, expr: lists[0]}
	if len(lists) > 1 {
		packed.expr = transform(function.ConcatLists, lists...)
	}
	return packed
}

// maxSize bounds the nodes of an expression or a schema, since a short script can double them again and again.
const maxSize = 100_000

func (b *binder) checkSize(at syntax.Node, row ...value) {
	size := 0
	grow := func() bool { size++; return size > maxSize }
	for _, v := range row {
		if v.contains(func(dataType) bool { return grow() }) || v.expr.Contains(func(*expr.Expr) bool { return grow() }) {
			b.fail(at, diag.Errorf("this expands to more than %d terms", maxSize).WithHint("Break it into several statements."))
		}
	}
}
