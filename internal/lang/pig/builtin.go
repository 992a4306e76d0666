package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// anyKind is a parameter that casts nothing.
const anyKind = mapping + 1

// parameters gives the kind of each of so many arguments of a form, or false if it cannot take that many.
func parameters(form pigfn.Form, count int) ([]kind, bool) {
	var kinds []kind
	for word := range strings.FieldsSeq(strings.ReplaceAll(form.Takes, ",", "")) {
		k := anyKind
		if index := slices.Index(kindNames[:], strings.TrimRight(word, "?.")); index >= 0 {
			k = kind(index)
		}
		if len(kinds) == count {
			return kinds, strings.Contains(word, "?")
		}
		for kinds = append(kinds, k); len(kinds) < count && strings.HasSuffix(word, "..."); {
			kinds = append(kinds, k)
		}
	}
	return kinds, len(kinds) == count
}

// castCost is TypeCheckingExpVisitor.fitPossible: the lower the better, or -1 if the arguments do not fit.
func castCost(args []value, wanted []kind) int {
	distance, casts := 0, 0
	for i, arg := range args {
		switch {
		case wanted[i] == anyKind, arg.kind == bytearray, arg.kind == wanted[i]:
		case wanted[i].isNumber() && arg.kind < wanted[i]:
			distance, casts = distance+int(wanted[i]-arg.kind), casts+1
		default:
			return -1
		}
	}
	return distance * casts
}

// overload picks the form that fits best, and casts the arguments for it. A bytearray that fits several is a double if it can be.
func (b *binder) overload(e *syntax.Call, builtin *pigfn.Builtin, args []value) (int, []value) {
	best, bestCost, tied := -1, 0, false
	var bestKinds []kind
	for i, form := range builtin.Forms {
		if wanted, ok := parameters(form, len(args)); ok {
			switch cost := castCost(args, wanted); {
			case cost >= 0 && (best < 0 || cost < bestCost):
				best, bestCost, bestKinds, tied = i, cost, wanted, false
			case cost >= 0 && cost == bestCost:
				tied = !slices.Contains(bestKinds, double)
			}
		}
	}
	if best < 0 || tied {
		given := strings.Join(moreslices.Map(args, func(v value) string { return v.kind.String() }), ", ")
		takes := strings.Join(moreslices.Map(builtin.Forms, func(form pigfn.Form) string { return "(" + form.Takes + ")" }), " or ")
		problem := diag.Errorf("%s cannot take (%s)", e.Name, given)
		if tied {
			problem = diag.Errorf("%s has several meanings for (%s), so it needs a cast", e.Name, given)
		}
		b.mistyped(e, problem.WithHint("It takes %s, as in %s.", takes, builtin.Example))
	}
	cast := slices.Clone(args)
	for i, wanted := range bestKinds {
		if wanted != anyKind && wanted != bytearray {
			cast[i] = b.cast(e, args[i], wanted)
		}
	}
	return best, cast
}

// declaredCall binds a builtin that has a kernel of its own.
func (b *binder) declaredCall(e *syntax.Call, class string, builtin *pigfn.Builtin, options []string, args []value) value {
	isUntyped := slices.ContainsFunc(args, func(v value) bool { return v.kind == bytearray })
	index, args := b.overload(e, builtin, args)
	for other := range strings.FieldsSeq(builtin.Names) {
		// Pig names a result after the class that it picks for the type.
		if len(args) > 0 && !isUntyped && builtin.Name() == class && strings.HasPrefix(strings.ToLower(other[strings.LastIndexByte(other, '.')+1:]), args[0].kind.String()) {
			class = other
		}
	}
	site := &pigfn.Site{Options: options, TimeZone: b.properties.TimeZone, Fields: moreslices.Map(args, func(v value) pigfn.Field { return v.exported(v.expr.Type) })}
	var result pigfn.Field
	if builtin.Result == nil {
		result = pigfn.ParseField(builtin.Forms[index].Gives)
	} else {
		var err error
		if result, err = builtin.Result(site); err != nil {
			b.fail(e, err)
		}
	}
	call := expr.Call(builtin.PlanName(index), result.Layout, exprsOf(args)...)
	b.try(e, builtin.Forms[index].New, site, call)
	if builtin.Name() == "TOP" {
		call.Args[2] = contenders(call.Args, !pigfn.TopTakesLeast(options))
	}
	if literal, needed := builtin.Literal(site); needed {
		call.Args = append(call.Args, constant(literal).expr)
	}
	bound := value{field: imported(result), expr: call.At(b.script.Position(e))}
	bound.bare = builtin.Result == nil && bound.kind == bag && bound.fields[0].open
	if bound.name == pigfn.Generated {
		bound.name = b.generatedName(class, args)
	} else if stem, ok := strings.CutSuffix(bound.name, "$0"); ok {
		bound.name = stem + orNull(args[0].name)
	}
	return bound
}

// distinctCall has a call of Distinct work as a nested DISTINCT does, with no boxing, if the tuples have a schema and hold only scalars.
func (b *binder) distinctCall(at syntax.Node, bound value) value {
	tuples := bound.expr.Args[0]
	if t := tuples.Type; t.Kind != vector.List || t.Element.Kind != vector.Struct ||
		slices.ContainsFunc(t.Element.Fields, func(f vector.Field) bool { return !vector.CanDecode(f.Type.Kind) }) {
		return bound
	}
	element, distinct := b.ids.New(tuples.Type.Element), transform(function.DistinctList, expr.Coalesce(tuples, expr.Literal(tuples.Type, []any{})))
	open := convertIn(b.properties.TimeZone, element.Ref(), bound.expr.Type.Element, false).At(b.script.Position(at))
	return bound.with(expr.Each(distinct, element, open))
}

// contenders marks the bag among TOP's arguments as one of which only the greatest or least tuples matter.
func contenders(args []*expr.Expr, greatest bool) *expr.Expr {
	tuples := args[2]
	if args[0].Op != expr.OpLiteral || args[1].Op != expr.OpLiteral || tuples.Type.Kind != vector.List {
		return tuples
	}
	count, counted := args[0].Value.Value(0).(int32)
	position, placed := args[1].Value.Value(0).(int32)
	fields := tuples.Type.Element.Fields
	if !counted || !placed || count < 1 || position < 0 || int(position) >= len(fields) || !vector.CanDecode(fields[position].Type.Kind) {
		return tuples
	}
	return transform(function.Shortlist, tuples, constant(int64(count)).expr, args[1], constant(greatest).expr)
}

// try makes a call's kernel now, so that a bad option or pattern stops the script before it runs.
func (b *binder) try(at syntax.Node, maker pigfn.Maker, site *pigfn.Site, call *expr.Expr) {
	site.Call = new(expr.Environment).Signature(call.Type, call.Args)
	if _, err := maker(site); err != nil {
		b.fail(at, err)
	}
}

// exported is a field with the given layout, as functions see it.
func (f field) exported(layout *vector.Type) pigfn.Field {
	result := pigfn.Field{Name: f.name, Layout: layout}
	members := f.fields
	if f.kind == mapping && len(members) == 0 {
		members = []field{{}}
	}
	for i, member := range members {
		result.Fields = append(result.Fields, member.exported(memberLayout(layout, i)))
	}
	return result
}

// imported is the inverse of exported.
func imported(f pigfn.Field) field {
	result := field{f.Name, typeOfLayout(f.Layout)}
	if len(result.fields) > 0 {
		result.fields = moreslices.Map(f.Fields, imported)
	}
	result.built = result.kind == mapping
	return result
}

// coalesce is DataFu's. Only with its option 'lazy' may the types differ.
func (b *binder) coalesce(e *syntax.Call, options []string, args []value) value {
	if !slices.Contains(options, "lazy") && slices.ContainsFunc(args, func(v value) bool { return v.kind != args[0].kind && !v.isNullLiteral() }) {
		b.mistyped(e, diag.Errorf("%s's arguments must have one type", e.Name).WithHint("Cast them, or DEFINE it with ('lazy')."))
	}
	args = b.unify(e, e.Name+"'s arguments", args...)
	return args[0].named("item").with(expr.Coalesce(exprsOf(args)...))
}

// variance is DataFu's VAR: the mean square less the square of the mean. Whole numbers are squared as longs.
func (b *binder) variance(e *syntax.Call, name string, of value) value {
	column, number := b.onlyField(e, name, of)
	wide := double
	if number.kind == integer || number.kind == long {
		wide = long
	}
	x := b.cast(e, number, wide).expr
	mean := func(term *expr.Expr) *expr.Expr {
		return expr.Reduce(function.Average, vector.Of(vector.Float64), of.expr, column, term)
	}
	return scalar(transform(function.Subtract, mean(transform(function.Multiply, x, x)), transform(function.Multiply, mean(x), mean(x))))
}
