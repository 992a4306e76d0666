package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// correlation is a subquery in the making, with the scope of the expression that it stands in.
type correlation struct {
	around *scope
	plan.Subquery
}

// pass returns what stands, inside the subquery, for a value of the row around it.
func (b *binder) pass(c *correlation, v value) value {
	i := slices.IndexFunc(c.Arguments, v.Equal)
	if i < 0 {
		i, c.Arguments, c.Parameters = len(c.Arguments), append(c.Arguments, v.Expr), append(c.Parameters, b.ids.Parameter(v.Type))
	}
	return value{Expr: c.Parameters[i], typ: v.typ}
}

// bindOuter binds a node as part of the query around the innermost subquery.
func (b *binder) bindOuter(node syntax.Expr) value {
	all := b.correlations
	defer func() { b.correlations = all }()
	innermost := all[len(all)-1]
	b.correlations = slices.Clip(all[:len(all)-1])
	return b.pass(innermost, b.bind(innermost.around, node))
}

// isOuter reports whether a node belongs to a query around the subquery that it stands in: a name
// that only such a query has, or an aggregate call in the WHERE of a subquery under HAVING.
func (b *binder) isOuter(s *scope, node syntax.Expr) bool {
	if len(b.correlations) == 0 {
		return false
	}
	if call, ok := node.(*syntax.Call); ok {
		_, f := b.resolveCall(call)
		return s.clause == "WHERE" && b.correlations[len(b.correlations)-1].around.grouping != nil && f != nil && f.aggregates
	}
	return !s.knows(node) && slices.ContainsFunc(b.correlations, func(c *correlation) bool { return c.around.knows(node) })
}

func (b *binder) bindNestedQuery(s *scope, node *syntax.NestedQuery) value {
	var operands []value
	if row, ok := node.Operand.(*syntax.Call); ok && row.Name.Text == "struct" {
		operands = b.bindAll(s, row.Args)
	} else if node.Operand != nil {
		operands = []value{b.bind(s, node.Operand)}
	}
	c := &correlation{around: s, Subquery: plan.Subquery{Source: plan.Source{Position: b.position(node)}}}
	b.correlations = append(b.correlations, c)
	inner := b.bindQuery(b.names, node.Query)
	b.correlations, b.needsJob, c.Node = b.correlations[:len(b.correlations)-1], true, inner.node
	switch wanted := max(len(operands), 1); {
	case node.Exists:
		return condition(b.subqueries.Exists(c.Subquery))
	case len(inner.columns) != wanted:
		b.fail(RejectedAtCompiling, node, "this subquery gives %d columns, but must give %d", len(inner.columns), wanted)
	case operands != nil:
		return b.inQuery(node, c, operands, b.project(inner))
	}
	return value{Expr: b.subqueries.Scalar(&b.ids, c.Subquery, inner.columns[0].Expr), typ: inner.columns[0].typ}
}

// inQuery is true if some row equals the operands. Failing that, it is null if some row might, but for a null.
func (b *binder) inQuery(at syntax.Node, c *correlation, operands []value, inner relation) value {
	c.Node = inner.node
	unmatched := c.Subquery
	var equalities, outerNulls, innerNulls []*expr.Expr
	for i, operand := range operands {
		equalities = append(equalities, b.compare(at, "=", b.pass(c, operand), inner.columns[i].value).Expr)
		// As in Hive, text that is no number is not a null here, though it equals no number.
		if innerNulls = append(innerNulls, test(function.IsNull, inner.columns[i].value).Expr); len(operands) > 1 {
			operand = b.pass(c, operand)
		}
		outerNulls = append(outerNulls, test(function.IsNull, operand).Expr)
	}
	some := func(conditions ...*expr.Expr) *expr.Expr {
		q := c.Subquery
		q.Node = &plan.Filter{Input: inner.node, Condition: expr.And(conditions...)}
		return b.subqueries.Exists(q)
	}
	var unknown *expr.Expr
	if len(operands) == 1 {
		// One aggregate says both whether there are rows and whether one is null.
		anyNull := plan.AggregateCall{Column: b.ids.New(innerNulls[0].Type), Function: function.Max, Args: innerNulls}
		unmatched.Node = &plan.Aggregate{Input: inner.node, Calls: []plan.AggregateCall{anyNull}}
		found := condition(b.subqueries.Scalar(&b.ids, unmatched, anyNull.Column.Ref()))
		unknown = expr.And(isNotNull(found).Expr, expr.Or(found.Expr, outerNulls[0]))
	} else {
		// Only pairs with a null on one side are looked at.
		undecided := test(function.IsNull, condition(expr.And(equalities...))).Expr
		unknown = expr.Or(some(expr.Or(innerNulls...), undecided), some(expr.Or(outerNulls...), undecided))
	}
	return condition(expr.Or(some(equalities...), expr.And(unknown, literal(types.Boolean, nil).Expr)))
}
