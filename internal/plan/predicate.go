package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
)

// Predicate returns what a condition says about the scan's fields, or nil. The
// condition reads the columns of project, if that is not nil.
func (n *Scan) Predicate(project *Project, condition *expr.Expr) *format.Predicate {
	if project != nil {
		condition = condition.Substitute(Definitions(project.Outputs))
	}
	return n.predicate(condition)
}

func (n *Scan) predicate(e *expr.Expr) *format.Predicate {
	all := func(test format.Test) *format.Predicate {
		return format.Combine(test, collect(e.Args, func(arg **expr.Expr) *format.Predicate { return n.predicate(*arg) }))
	}
	switch {
	case e.Op == expr.OpAnd:
		return all(format.And)
	case e.Op == expr.OpOr:
		return all(format.Or)
	case e.IsCall(function.IsNull):
		return n.test(format.IsNull, e.Args[0], nil)
	case e.IsCall(function.Not) && e.Args[0].IsCall(function.IsNull):
		return n.test(format.NotNull, e.Args[0].Args[0], nil)
	}
	for _, comparison := range []struct {
		name           string
		test, mirrored format.Test
	}{
		{function.Equal, format.Equal, format.Equal},
		{function.Less, format.Less, format.Greater}, {function.LessEqual, format.LessEqual, format.GreaterEqual},
		{function.Greater, format.Greater, format.Less}, {function.GreaterEqual, format.GreaterEqual, format.LessEqual},
	} {
		switch {
		case !e.IsCall(comparison.name):
		case e.Args[1].Op == expr.OpLiteral:
			return n.test(comparison.test, e.Args[0], e.Args[1].Value.Value(0))
		case e.Args[0].Op == expr.OpLiteral:
			return n.test(comparison.mirrored, e.Args[1], e.Args[0].Value.Value(0))
		}
	}
	return nil
}

// test returns a test of e if e has the value of a field.
func (n *Scan) test(test format.Test, e *expr.Expr, value any) *format.Predicate {
	for keepsValue(e) {
		e = e.Args[0]
	}
	index := slices.IndexFunc(n.Fields, func(f ScanField) bool { return e.Op == expr.OpColumn && f.Column.ID == e.Column })
	if index < 0 || n.Fields[index].Constant || n.Fields[index].Index < 0 {
		return nil
	}
	return &format.Predicate{Test: test, Field: n.Fields[index].Index, Value: value}
}

func keepsValue(e *expr.Expr) bool {
	if !e.IsCall(function.Convert) && !e.IsCall(function.Retype) {
		return false
	}
	from, to := e.Args[0].Type.Kind, e.Type.Kind
	return from.IsText() && to.IsText() || from <= to && (from.IsInteger() && to.IsInteger() || from.IsFloat() && to.IsFloat())
}
