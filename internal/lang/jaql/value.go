package jaql

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// value is what a node binds to. Its forms put off building an expression, so that a path can
// still reach a scan, a sum a group's rows, and a call the function's body. They are the types
// of this file, and *stream, *bag, *scanned and *carried.
type value any

type constant struct {
	value jaqlfn.Value
	// literal is made when it is first needed.
	literal *expr.Expr
}

func known(v jaqlfn.Value) *constant { return &constant{value: v} }

// computed is Tagged, a Bool, or a List of Tagged that is never null.
type computed struct{ *expr.Expr }

// found is the end of a path. Raw may hold marks, and so may the members that records call optional. No other value does.
type found struct {
	raw value
	at  diag.Position
}

type array struct{ elements []value }

// record has names that are known and distinct.
type record struct{ members []member }

type member struct {
	name     string
	value    value
	optional bool
}

type closure struct {
	*syntax.Function
	scope *scope
}

// native is a function of the binder's own. It may use b.perRow, but never needs a constant of its arguments.
type native struct {
	apply func(args ...value) value
	// captured lists all values that it uses.
	captured []value
}

// scope holds the values of local variables, innermost first.
type scope struct {
	variable *syntax.Variable
	value    value
	outer    *scope
}

func (s *scope) lookUp(variable *syntax.Variable) value {
	for s.variable != variable {
		s = s.outer
	}
	return s.value
}

func (c *closure) captured() []value {
	return moreslices.Map(c.Free, c.scope.lookUp)
}

func (r *record) values() []value {
	return moreslices.Map(r.members, func(m member) value { return m.value })
}

// static reports whether values are the same for all rows of the operators around them.
func static(values ...value) bool {
	return !slices.ContainsFunc(values, func(v value) bool {
		switch v := v.(type) {
		case *constant, *stream:
			return false
		case computed:
			return len(expr.Columns(v.Expr)) > 0
		case found:
			return !static(v.raw)
		case *array:
			return !static(v.elements...)
		case *record:
			return !static(v.values()...)
		case *closure:
			return !static(v.captured()...)
		case native:
			return !static(v.captured...)
		default:
			return true
		}
	})
}

// cost estimates the work of computing values once more. It is above limit for those that may then be different.
func (b *binder) cost(limit int, values ...value) (cost int) {
	for _, v := range values {
		switch v := v.(type) {
		case computed:
			if v.Contains(func(e *expr.Expr) bool { cost++; return cost > limit || b.isVolatile(e) }) {
				return limit + 1
			}
		case found:
			cost += b.cost(limit-cost, v.raw)
		case *array:
			cost += 1 + b.cost(limit-cost, v.elements...)
		case *record:
			cost += 1 + b.cost(limit-cost, v.values()...)
		}
		if cost > limit {
			break
		}
	}
	return cost
}

func (b *binder) isVolatile(e *expr.Expr) bool {
	return e.Op == expr.OpCall && b.functions.Scalar(e.Function).Volatile
}

func (b *binder) volatile(v value) bool {
	const anyCost = 1 << 30
	return b.cost(anyCost, v) > anyCost
}

func listType() *vector.Type { return vector.TaggedChild(vector.List) }
func boolType() *vector.Type { return vector.Of(vector.Bool) }

// kernel calls one, at the position of the node that is being bound.
func (b *binder) kernel(name string, result *vector.Type, args ...*expr.Expr) *expr.Expr {
	e := expr.Call(name, result, args...)
	e.Position = b.position()
	return e
}

// compute calls a kernel whose arguments and result are Tagged.
func (b *binder) compute(name string, args ...value) computed {
	return computed{b.kernel(name, jaqlfn.Type(), moreslices.Map(args, b.expr)...)}
}

// expr returns a value as Tagged. For a stream, it runs the job.
func (b *binder) expr(v value) *expr.Expr {
	switch v := v.(type) {
	case *constant:
		if v.literal == nil {
			v.literal = &expr.Expr{Op: expr.OpLiteral, Type: jaqlfn.Type(), Value: vector.New(jaqlfn.Type(), 1)}
			jaqlfn.Set(v.literal.Value, 0, v.value)
		}
		return v.literal
	case computed:
		return tagged(v.Expr)
	case found:
		return expr.Call(jaqlfn.Settle, jaqlfn.Type(), b.expr(v.raw)).At(v.at)
	case *array:
		return tagged(b.list(v))
	case *record:
		var args []value
		for _, m := range v.members {
			args = append(args, known(m.name), m.value)
		}
		return b.compute(jaqlfn.MakeRecord, args...).Expr
	case *closure:
		if static(v) {
			return b.expr(known(b.constant(v)))
		}
		code := b.functionValue(v.Function)
		return b.compute(jaqlfn.MakeFunction, append([]value{known(code.Code), known(code.Text)}, v.captured()...)...).Expr
	case *stream:
		return b.expr(b.gather(v))
	case *bag:
		return b.wholeBag(v)
	default:
		return v.(lazy).column(b)
	}
}

func tagged(e *expr.Expr) *expr.Expr {
	if e.Type.Kind == vector.Tagged {
		return e
	}
	return expr.Call(function.Tag, jaqlfn.Type(), e)
}

// list returns the elements of an array, and none for a null.
func (b *binder) list(v value) *expr.Expr {
	switch v := v.(type) {
	case computed:
		if v.Type.Kind == vector.List {
			return v.Expr
		}
	case *array:
		return b.kernel(jaqlfn.MakeArray, listType(), moreslices.Map(v.elements, b.expr)...)
	}
	return b.kernel(jaqlfn.Elements, listType(), b.expr(v))
}

// truth returns a value as a Bool.
func (b *binder) truth(v value) *expr.Expr {
	if v, ok := v.(computed); ok && v.Type.Kind == vector.Bool {
		return v.Expr
	}
	return b.kernel(jaqlfn.Truth, boolType(), b.expr(v))
}

func isNull(e *expr.Expr) *expr.Expr { return expr.Call(function.IsNull, boolType(), e) }
func not(e *expr.Expr) *expr.Expr    { return expr.Call(function.Not, boolType(), e) }

// constant computes a value now.
func (b *binder) constant(v value) jaqlfn.Value {
	if b.depth > 0 && (!static(v) || b.volatile(v)) {
		panic(needsRow{})
	}
	switch v := v.(type) {
	case *constant:
		return v.value
	case *stream:
		return b.gather(v).value
	case *closure:
		made := b.functionValue(v.Function)
		made.Captured = moreslices.Map(v.captured(), b.constant)
		return made
	default:
		result, err := b.evaluate(b.expr(v))
		b.check(err)
		return result
	}
}
