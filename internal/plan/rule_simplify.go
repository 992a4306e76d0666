package plan

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// simplify rewrites one expression node whose arguments are already simple.
func (o *optimizer) simplify(e *expr.Expr) *expr.Expr {
	switch {
	case e.IsCall(function.Field) && e.Args[0].IsCall(function.MakeStruct):
		return e.Args[0].Args[e.Args[1].Value.Value(0).(int32)]
	case o.looksUpUnbuiltMap(e):
		maker := e.Args[0]
		return expr.Call(o.Functions.Scalar(maker.Function).Lookup, e.Type, append(slices.Clip(maker.Args), e.Args[1])...)
	case e.Op == expr.OpCall && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op != expr.OpLiteral }):
		return o.fold(e)
	case e.IsCall(function.DistinctList) && e.Args[0].IsCall(function.Reverse):
		return withList(e, e.Args[0].Args[0])
	case e.BindsElement():
		return o.simplifyOverList(e, e.Args[0])
	default:
		return e
	}
}

// looksUpUnbuiltMap reports whether e takes a scalar, by a constant key, from a call that can find it without making its map.
func (o *optimizer) looksUpUnbuiltMap(e *expr.Expr) bool {
	return e.IsCall(function.Lookup) && e.Args[1].Op == expr.OpLiteral && e.Type.Kind < vector.List &&
		e.Args[0].Op == expr.OpCall && o.Functions.Scalar(e.Args[0].Function).Lookup != ""
}

// simplifyOverList skips the orderings of a list that e cannot see, and moves
// the others above it, so that e reads the list as it was made.
func (o *optimizer) simplifyOverList(e, list *expr.Expr) *expr.Expr {
	reduces := e.Op == expr.OpReduce
	switch {
	case list.Op == expr.OpEach && e.Op != expr.OpWhere:
		return o.fuse(e, list)
	case list.IsCall(function.Reverse) && !reduces && !o.volatile(e):
		return expr.Call(function.Reverse, e.Type, o.simplify(withList(e, list.Args[0])))
	case list.IsCall(function.Reverse) && e.Function == function.Least:
		turned, ties := withList(e, list.Args[0]), len(e.Args)-1
		turned.Args[ties] = boolean(e.Args[ties].Value.Value(0) == false)
		return o.simplify(turned)
	case list.IsCall(function.Reverse) && reduces && !o.Functions.Aggregate(e.Function).Ordered:
		return o.simplify(withList(e, list.Args[0]))
	case list.IsCall(function.SortList) && list.Args[1].Value.Value(0) == int64(math.MaxInt64) && reduces &&
		!o.dependsOnOrder(AggregateCall{Column: expr.Column{Type: e.Type}, Function: e.Function, Args: e.Args[1:]}):
		keyed := o.ids.New(list.Args[0].Type.Element)
		return o.simplify(withList(e, o.simplify(expr.Each(list.Args[0], keyed, expr.Field(keyed.Ref(), 0)))))
	case list.IsCall(function.SortList) && list.Args[1].Value.Value(0) == int64(math.MaxInt64) && e.Op == expr.OpEach &&
		readsOnly(e.Args[1], []expr.ColumnID{e.Column}) && o.movable(e.Args[1]):
		return o.sortAfter(e, list)
	default:
		return e
	}
}

// sortAfter moves the sort of a list above a mapping of it, so that only what that reads is kept and sorted.
func (o *optimizer) sortAfter(each, sort *expr.Expr) *expr.Expr {
	keyed := o.ids.New(sort.Args[0].Type.Element)
	fields := fieldsOf(keyed.Ref())
	value, ok := o.inline(map[expr.ColumnID]*expr.Expr{each.Column: fields[0]}, each.Args[1])
	if !ok {
		return each
	}
	element := *keyed.Type
	element.Fields = slices.Clone(element.Fields)
	fields[0], element.Fields[0].Type = value[0], value[0].Type
	moved := withList(sort, o.simplify(expr.Each(sort.Args[0], keyed, expr.Call(function.MakeStruct, &element, fields...))))
	moved.Type = each.Type
	return moved
}

// withList returns e with another first argument.
func withList(e, list *expr.Expr) *expr.Expr {
	changed := *e
	changed.Args = append([]*expr.Expr{list}, e.Args[1:]...)
	return &changed
}

// fuse makes outer read inner's list, so that inner's result is never built.
func (o *optimizer) fuse(outer, inner *expr.Expr) *expr.Expr {
	bodies, ok := o.inline(map[expr.ColumnID]*expr.Expr{outer.Column: inner.Args[1]}, outer.Args[1:]...)
	if !ok {
		return outer
	}
	fused := *outer
	fused.Column, fused.Args = inner.Column, append([]*expr.Expr{inner.Args[0]}, bodies...)
	return o.simplify(&fused)
}

// maxInlined bounds the nodes of an expression that inline makes, since
// inlining through a chain of projections can double it at each step.
const maxInlined = 2000

// inline replaces columns by their definitions, unless that would repeat
// something volatile or grow too large.
func (o *optimizer) inline(definitions map[expr.ColumnID]*expr.Expr, exprs ...*expr.Expr) ([]*expr.Expr, bool) {
	inlined := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		size := 0
		substituted := e.Substitute(definitions)
		if substituted.Contains(func(*expr.Expr) bool { size++; return size > maxInlined }) || o.volatile(substituted) {
			return nil, false
		}
		inlined[i] = substituted.Rewrite(o.simplify)
	}
	return inlined, true
}

// dirtyFlag notes that folding met dirty data, which the running job must report.
type dirtyFlag bool

func (f *dirtyFlag) Dirty(string, *vector.Vector, int) { *f = true }

// fold computes a call on literals. One that fails is left for the engine, which may never reach it.
func (o *optimizer) fold(e *expr.Expr) *expr.Expr {
	if o.volatile(e) {
		return e
	}
	var dirty dirtyFlag
	program, err := expr.Compile(&expr.Environment{Functions: o.Functions, Context: &dirty, Portable: true}, nil, e)
	if err != nil {
		return e
	}
	result, err := program.Run(&vector.Batch{Rows: 1})
	if err != nil || dirty {
		return e
	}
	value := vector.New(e.Type, 0)
	value.Append(result.Columns[0])
	return &expr.Expr{Op: expr.OpLiteral, Type: e.Type, Value: value}
}
