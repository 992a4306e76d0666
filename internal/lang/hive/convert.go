package hive

import (
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

func literal(kind types.Kind, boxed any) value { return literalOf(types.Of(kind), boxed) }

func literalOf(t types.Type, boxed any) value {
	return value{Expr: expr.Literal(t.Vector(), boxed), typ: t}
}

func call(name string, result types.Type, args ...value) value {
	return value{Expr: expr.Call(name, result.Vector(), exprs(args)...), typ: result}
}

func exprs(values []value) []*expr.Expr {
	all := make([]*expr.Expr, len(values))
	for i, v := range values {
		all[i] = v.Expr
	}
	return all
}

func test(name string, args ...value) value { return call(name, types.Of(types.Boolean), args...) }

func text(name string, args ...value) value { return call(name, types.Of(types.String), args...) }

func condition(e *expr.Expr) value { return value{Expr: e, typ: types.Of(types.Boolean)} }

// choice takes condition, value, ..., default.
func choice(args ...value) value {
	return value{Expr: expr.Case(exprs(args)...), typ: args[len(args)-1].typ}
}

func coalesce(args ...value) value {
	return value{Expr: expr.Coalesce(exprs(args)...), typ: args[0].typ}
}

// each maps an array, or the entries of a map, through body.
func (b *binder) each(array value, body func(element value) value) value {
	element := b.ids.New(array.Type.Element)
	mapped := body(value{Expr: element.Ref(), typ: types.FromVector(array.typ.Vector().Element)})
	return value{Expr: expr.Each(array.Expr, element, mapped.Expr), typ: types.ArrayOf(mapped.typ)}
}

// convert is a conversion that Hive inserts unasked. It knows every pair of types that is castable or has a common type.
func (b *binder) convert(v value, to types.Type) value {
	switch from := v.typ; {
	case from.Equal(to) || from.Kind == types.Void:
	case from.Kind == types.Struct:
		return b.convertStruct(v, to)
	case from.Kind == types.LocalTimestamp || to.Kind == types.LocalTimestamp:
		return b.convertLocal(v, to)
	case from.IsText() && to.IsTime() && b.has(release.TimeParsing):
		return call(hivefn.ParseProleptic, to, v)
	case from.IsText() && to.Kind == types.Boolean && b.has(release.FalseWords):
		return test(hivefn.WordToBoolean, v)
	case from.Kind == types.Timestamp && to.Kind <= types.Double:
		return convert(b.sinceEpoch(v), to)
	case to.Kind == types.Timestamp && from.Kind <= types.Double:
		return b.fromEpoch(convert(v, to))
	}
	return convert(v, to)
}

// convert is the part of binder.convert on which no setting bears: between numbers, text and
// binary, between date and timestamp, and from those and intervals to text.
func convert(v value, to types.Type) value {
	switch from := v.typ; {
	case from.Equal(to):
		return v
	case from.Kind == types.Void && v.IsCall(hivefn.AssertTrue):
		return call(hivefn.AssertTrue, to, value{Expr: v.Args[0]})
	case from.Kind == types.Void:
		return literalOf(to, nil)
	case to.Kind == types.String && from.IsText():
		return value{Expr: v.Expr, typ: to}
	case to.Kind == types.Binary, from.Kind == types.Binary && to.Kind == types.String:
		return call(function.Retype, to, padded(v))
	case to.Kind == types.String && from.IsInterval():
		return text(hivefn.Format, exact(v))
	case to.Kind == types.String:
		return text(hivefn.Format, v)
	case to.IsText():
		return call(hivefn.Fit, to, convert(v, types.Of(types.String)), literal(types.String, to.String()))
	case from.IsText():
		return parse(v, to)
	case from.IsTime() || to.IsTime():
		return convertTime(v, to)
	default:
		return convertNumber(v, to)
	}
}

func parse(v value, to types.Type) value {
	switch to.Kind {
	case types.Boolean:
		// UDFToBoolean makes every string true but the empty one.
		return test(function.NotEqual, v, literal(types.String, ""))
	case types.Decimal, types.YearMonth, types.DayTime:
		v = text(hivefn.Trim, v)
	default:
	}
	return call(hivefn.Parse, to, v)
}

func convertNumber(v value, to types.Type) value {
	switch from := v.typ; {
	case from.Kind == types.Boolean && to.Kind == types.Decimal:
		return convert(convert(v, types.Of(types.Int)), to)
	case from.Kind == types.Decimal && to.Kind == types.Boolean:
		return convert(convert(v, types.Of(types.Double)), to)
	case from.Kind == types.Decimal || to.Kind == types.Decimal:
		return call(hivefn.ConvertDecimal, to, v)
	default:
		return call(function.Convert, to, v)
	}
}

// convertTime goes through bigint for the integers and through double for most other numbers. A date is no number.
func convertTime(v value, to types.Type) value {
	long, double := types.Of(types.BigInt), types.Of(types.Double)
	switch from := v.typ; {
	case from.IsTime() && to.IsTime(), from.Kind == types.Decimal:
		return call(hivefn.ConvertTime, to, v)
	case from.Kind == types.Date:
		return literalOf(to, nil)
	case to.IsInteger():
		return convert(call(hivefn.ConvertTime, long, v), to)
	case from.IsTime():
		return convert(call(hivefn.ConvertTime, double, v), to)
	case from.IsFloat():
		return call(hivefn.ConvertTime, to, convert(v, double))
	default:
		return call(hivefn.ConvertTime, to, convert(v, long))
	}
}

func (b *binder) convertStruct(v value, to types.Type) value {
	fields := make([]value, len(to.Members))
	for i, member := range to.Members {
		fields[i] = b.convert(field(v, i), member.Type)
	}
	return structUnlessNull(v, call(function.MakeStruct, to, fields...))
}

// padded gives a char its trailing spaces.
func padded(v value) value {
	if v.typ.Kind != types.Char {
		return v
	}
	return text(hivefn.Pad, v, literal(types.Int, int32(v.typ.Length)))
}

// exact makes the lengths and field names of a value's type reach the function that takes it. The optimizer ignores those.
func exact(v value) value { return call(function.Retype, v.typ, v) }

// tryCast is CAST, and the conversion to a column's type in INSERT. It reports whether there is one.
func (b *binder) tryCast(v value, to types.Type) (value, bool) {
	long := types.Of(types.BigInt)
	switch from := v.typ; {
	case !types.Castable(from, to):
		return v, false
	case from.Kind == types.Boolean && to.IsText():
		// Unlike convert, UDFToString prints booleans in upper case.
		v = choice(v, literal(types.String, "TRUE"), test(function.Not, v), literal(types.String, "FALSE"), literal(types.String, nil))
	case from.IsText() && to.IsInteger() && b.has(release.TrimmedIntegers):
		v = text(hivefn.Trim, v)
	case from.Kind == types.Timestamp && to.IsInteger() && to.Kind != types.BigInt && b.has(release.CheckedSeconds):
		// A decimal becomes null where an integer would wrap.
		v = convert(b.convert(v, long), long.AsDecimal())
	case (from.IsInteger() || from.Kind == types.Boolean) && to.Kind == types.Timestamp && b.flag(IntegersAreSeconds):
		v = call(function.Multiply, long, convert(v, long), literalOf(long, int64(1000)))
	}
	return b.convert(v, to), true
}

// decoded is a string as Java sees it, with U+FFFD for bytes that are not UTF-8.
func decoded(v value) value {
	if v.Op == expr.OpLiteral {
		return v
	}
	return text(function.DecodeUTF8, v)
}

// unify converts values to their common type, in place, and returns it.
func (b *binder) unify(at syntax.Node, what string, values []value) types.Type {
	common := types.Of(types.Void)
	for _, v := range values {
		wider, ok := types.Common(common, v.typ)
		if common.Kind == v.typ.Kind && common.IsText() && b.has(release.CommonTypes) {
			wider = types.Type{Kind: common.Kind, Length: max(common.Length, v.typ.Length)}
		}
		if !ok {
			b.fail(WrongArguments, at, "%s must have a common type, but are %s and %s", what, common, v.typ)
		}
		common = wider
	}
	for i, v := range values {
		values[i] = b.convert(v, common)
	}
	return common
}

// ignoreDirt is the context for constants, whose failed casts the job itself reports.
type ignoreDirt struct{}

func (ignoreDirt) Dirty(string, *vector.Vector, int) {}

// constant evaluates v. It gives nil for null, and for a value that reads a column or fails.
func (b *binder) constant(v value) any {
	if v.Op == expr.OpLiteral {
		return v.Value.Value(0)
	}
	if len(expr.Columns(v.Expr)) > 0 || b.isVolatile(v.Expr) {
		return nil
	}
	result, err := b.evaluate(v.Expr, nil, &vector.Batch{Rows: 1})
	if err != nil {
		return nil
	}
	return result.Value(0)
}

func (b *binder) isVolatile(e *expr.Expr) bool {
	return e.IsVolatile(b.Functions)
}

func (b *binder) evaluate(e *expr.Expr, columns []expr.ColumnID, rows *vector.Batch) (*vector.Vector, error) {
	program, err := expr.Compile(&expr.Environment{Functions: b.Functions, Context: ignoreDirt{}}, columns, e)
	if err == nil {
		rows, err = program.Run(rows)
	}
	if err != nil {
		return nil, err
	}
	return rows.Columns[0], nil
}
