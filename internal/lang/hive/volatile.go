package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file sees to it that a call such as rand() has one value for a row, however many places read it.
// Those places hold the same pointer, which tells them from two calls that are written alike.

// sharingOperands computes once each volatile operand that an expression repeats, as IN, BETWEEN and CASE do.
func (b *binder) sharingOperands(e *expr.Expr) *expr.Expr {
	for {
		var operand *expr.Expr
		seen := map[*expr.Expr]bool{}
		if !e.Contains(func(part *expr.Expr) bool {
			repeated := seen[part]
			operand, seen[part] = part, true
			return repeated && b.isVolatile(part)
		}) {
			return e
		}
		shared := b.sharing(e, operand)
		if shared == e {
			return e
		}
		e = shared
	}
}

// sharing makes a volatile operand a list of one element, and the expression that reads it a mapping of that list.
// It leaves alone an expression with a subquery, since that becomes a join, which cannot read an element.
func (b *binder) sharing(e, operand *expr.Expr) *expr.Expr {
	if !b.isVolatile(operand) || e.Contains(isSubquery) {
		return e
	}
	element := b.ids.New(operand.Type)
	mapped := expr.Each(expr.Call(function.MakeList, vector.ListOf(operand.Type), operand), element, replaced(e, operand, element.Ref()))
	return expr.Call(function.Element, e.Type, mapped, literal(types.Int, int32(0)).Expr)
}

func isSubquery(e *expr.Expr) bool { return e.IsCall(function.Subquery) }

func replaced(e, old, by *expr.Expr) *expr.Expr {
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part == old {
			return by
		}
		return part
	})
}

// computeSought gives a column to each volatile value that IN seeks in a subquery. The join would compute it for each pair of rows.
func (b *binder) computeSought(input *relation, values ...*value) {
	for i := 0; b.callsVolatile && i < len(values); i++ {
		var sought []*expr.Expr
		values[i].Contains(func(e *expr.Expr) bool {
			if isSubquery(e) {
				sought = append(sought, e.Args...)
			}
			return false
		})
		for place, e := range sought {
			if b.isVolatile(e) && !slices.Contains(sought[:place], e) {
				values[i].Expr = replaced(values[i].Expr, e, b.computed(input, value{Expr: e})[0].Expr)
			}
		}
	}
}

// hold has another clause read the volatile select items from columns, so that rows are kept and sorted by the values that they show.
// The function that it returns computes those columns, once the items and the readers have been lifted above any grouping.
// It computes the items that the readers name, or else all.
func (b *binder) hold(g *grouping, items []column, readers []*value, all bool) func(*relation) {
	held := make([]*expr.Expr, len(items))
	for i := 0; b.callsVolatile && i < len(items); i++ {
		isRead := func(reader *value) bool {
			return all || reader.Contains(func(e *expr.Expr) bool { return e == items[i].Expr })
		}
		if !b.isVolatile(items[i].Expr) || !slices.ContainsFunc(readers, isRead) {
			continue
		}
		held[i] = b.ids.New(items[i].Type).Ref()
		g.pass(held[i].Column, held[i])
		for _, reader := range readers {
			reader.Expr = replaced(reader.Expr, items[i].Expr, held[i])
		}
	}
	return func(input *relation) {
		for i, standIn := range held {
			if standIn == nil {
				continue
			}
			items[i].Expr = b.computed(input, items[i].value)[0].Expr
			for _, reader := range readers {
				reader.Expr = reader.Substitute(map[expr.ColumnID]*expr.Expr{standIn.Column: items[i].Expr})
			}
		}
	}
}
