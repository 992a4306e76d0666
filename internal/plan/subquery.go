package plan

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// Subqueries holds the plans that stand inside one job's expressions. To a binder a
// subquery is a call, whose arguments are the values that it reads from the row around it.
// Expand turns the calls into joins, and no plan runs before that.
type Subqueries struct{ all []subquery }

// Subquery is a plan that is run, as it were, for each row of another.
type Subquery struct {
	Source
	Node Node
	// Parameters, from IDs.Parameter, are how Node reads the Arguments.
	Parameters, Arguments []*expr.Expr
}

type subquery struct {
	Subquery
	// value is read from Node's first row. It is nil for EXISTS.
	value *expr.Expr
}

// Parameter returns a stand-in for a value of the row around a subquery.
func (ids *IDs) Parameter(t *vector.Type) *expr.Expr {
	return expr.Call(function.Parameter, t, int32Literal(int32(ids.New(t).ID)))
}

func int32Literal(n int32) *expr.Expr { return expr.Literal(vector.Of(vector.Int32), n) }

func boolLiteral(boxed any) *expr.Expr { return expr.Literal(vector.Of(vector.Bool), boxed) }

func isNull(e *expr.Expr) *expr.Expr { return expr.Call(function.IsNull, vector.Of(vector.Bool), e) }

func not(e *expr.Expr) *expr.Expr { return expr.Call(function.Not, vector.Of(vector.Bool), e) }

// Exists is true if the subquery has a row, and else false.
func (s *Subqueries) Exists(q Subquery) *expr.Expr {
	for limit, ok := q.Node.(*Limit); ok && limit.Offset == 0 && limit.Count > 0; limit, ok = q.Node.(*Limit) {
		q.Node = limit.Input
	}
	return s.call(subquery{Subquery: q}, vector.Of(vector.Bool))
}

// Scalar is a value of the subquery's one row, or null if it has none. With more, the job fails.
func (s *Subqueries) Scalar(ids *IDs, q Subquery, value *expr.Expr) *expr.Expr {
	if limit, ok := q.Node.(*Limit); ok && limit.Offset == 0 && limit.Count == 1 {
		if len(q.Parameters) > 0 {
			// The join keeps each row's first partner.
			q.Node = limit.Input
		}
	} else if _, single := onlyRowOf(q.Node); !single {
		count := AggregateCall{Column: ids.New(vector.Of(vector.Int64)), Function: function.Count}
		first := AggregateCall{Column: ids.New(value.Type), Function: function.First, Args: []*expr.Expr{value}}
		several := expr.Call(function.Greater, vector.Of(vector.Bool), count.Column.Ref(), expr.Literal(count.Column.Type, int64(1)))
		message := expr.Literal(vector.Of(vector.String), "this subquery stands for one value, but gives more than one row")
		q.Node = &Aggregate{Input: q.Node, Calls: []AggregateCall{count, first}}
		value = expr.Case(several, expr.Call(function.Fail, value.Type, message).At(q.Position), first.Column.Ref())
	}
	return s.call(subquery{q, value}, value.Type)
}

func (s *Subqueries) call(q subquery, result *vector.Type) *expr.Expr {
	s.all = append(s.all, q)
	return expr.Call(function.Subquery, result, append([]*expr.Expr{int32Literal(int32(len(s.all) - 1))}, q.Arguments...)...)
}

func hasSubquery(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return e.IsCall(function.Subquery) })
}

func hasParameter(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return e.IsCall(function.Parameter) })
}

// Expand replaces, in p's sinks, every subquery by joins.
func (s *Subqueries) Expand(p *Plan, ids *IDs, functions *function.Registry) error {
	if len(s.all) == 0 {
		return nil
	}
	x := &expander{Subqueries: s, ids: ids, functions: functions,
		expanded: map[Node]Node{}, correlations: map[Node]bool{}, layers: map[*Filter]*Filter{}, pulls: map[Node]*pulled{}}
	for _, sink := range p.Sinks {
		*sink = *x.expand(sink).(*Write)
	}
	return x.err
}

// expander works from the outside in, so that the only parameters in sight are those of one subquery.
// It changes no node, and remembers what it made of each, so that what was shared stays shared.
type expander struct {
	*Subqueries
	ids          *IDs
	functions    *function.Registry
	expanded     map[Node]Node
	correlations map[Node]bool
	layers       map[*Filter]*Filter
	pulls        map[Node]*pulled
	pushes       int
	err          error
}

func (x *expander) refuse(q subquery, what string) {
	x.err = diag.New(diag.Unsupported, "sengi cannot run %s", what).At(q.Position)
}

func (x *expander) expand(n Node) Node {
	if done := x.expanded[n]; done != nil || x.err != nil {
		return cmp.Or(done, n)
	}
	result := n.clone()
	for _, input := range result.inputs() {
		*input = x.expand(*input)
	}
	switch {
	case slices.ContainsFunc(Expressions(n), hasSubquery):
		result = x.expandOwn(result)
	case slices.Equal(Inputs(n), Inputs(result)):
		result = n
	}
	x.expanded[n], x.expanded[result] = result, result
	return result
}

// expandOwn takes a copy of a node whose inputs are done.
func (x *expander) expandOwn(n Node) Node {
	switch n := n.(type) {
	case *Filter:
		return x.expandFilter(n.Input, n.Condition)
	case *Join:
		return x.expandJoin(n)
	}
	rows := &outerRows{expander: x, node: Inputs(n)[0]}
	rewriteExpressions(n, rows.replace)
	*n.inputs()[0] = rows.node
	return n
}

// expandFilter applies the plain conditions first, and then EXISTS and its negation as joins that drop rows.
func (x *expander) expandFilter(input Node, condition *expr.Expr) Node {
	nested, plain := moreslices.Partition(whenTrue(condition).Conjuncts(), hasSubquery)
	rows := &outerRows{expander: x, node: filtered(input, plain)}
	for _, conjunct := range nested {
		call, kind := conjunct, Semi
		if call.IsCall(function.Not) {
			call, kind = call.Args[0], Anti
		}
		if call.IsCall(function.Subquery) && !slices.ContainsFunc(call.Args, hasSubquery) {
			q := x.called(call)
			if _, single := onlyRowOf(q.Node); q.value == nil && !single {
				rows.join(kind, q, x.partners(rows.node, q, q.Node, false))
				continue
			}
		}
		conjunct = conjunct.Rewrite(rows.replace)
		rows.node = &Filter{Input: rows.node, Condition: conjunct}
	}
	return rows.node
}

// whenTrue returns a simpler condition that is true for the same rows, though it may be false where e is null.
func whenTrue(e *expr.Expr) *expr.Expr {
	isUnknown := func(e *expr.Expr) bool { return e.Op == expr.OpLiteral && e.Value.IsNull(0) }
	isNeverTrue := func(e *expr.Expr) bool { return e.Op == expr.OpAnd && slices.ContainsFunc(e.Args, isUnknown) }
	each := func(args []*expr.Expr, rule func(*expr.Expr) *expr.Expr) []*expr.Expr {
		return collect(args, func(arg **expr.Expr) *expr.Expr { return rule(*arg) })
	}
	switch {
	case e.Op == expr.OpAnd:
		return expr.And(each(e.Args, whenTrue)...)
	case e.Op == expr.OpOr:
		if _, possible := moreslices.Partition(e.Args, isNeverTrue); len(possible) > 0 {
			return expr.Or(each(possible, whenTrue)...)
		}
	case !e.IsCall(function.Not):
	case e.Args[0].IsCall(function.Not):
		return whenTrue(e.Args[0].Args[0])
	case e.Args[0].Op == expr.OpOr:
		return whenTrue(expr.And(each(e.Args[0].Args, not)...))
	case e.Args[0].Op == expr.OpAnd:
		if _, known := moreslices.Partition(e.Args[0].Args, isUnknown); len(known) > 0 {
			return whenTrue(expr.Or(each(known, not)...))
		}
	}
	return e
}

// expandJoin gives each subquery to the side that it reads. One that reads both filters the pairs.
func (x *expander) expandJoin(join *Join) Node {
	left, right := &outerRows{expander: x, node: join.Left}, &outerRows{expander: x, node: join.Right}
	var above []*expr.Expr
	if join.Kind == Inner {
		var plain []*expr.Expr
		above, plain = moreslices.Partition(join.Condition.Conjuncts(), hasSubquery)
		join.Condition = allOf(plain)
	}
	rewriteExpressions(join, func(e *expr.Expr) *expr.Expr {
		switch {
		case !e.IsCall(function.Subquery):
			return e
		case readsOnly(e, ColumnIDs(right.node)) && !slices.ContainsFunc(join.Keys, func(key JoinKey) bool { return key.Left.Contains(e.Equal) }):
			return right.replace(e)
		case !readsOnly(e, ColumnIDs(left.node)):
			x.refuse(x.called(e), "a subquery in the condition of an outer join that reads both its sides")
			return e
		}
		return left.replace(e)
	})
	if join.Left, join.Right = left.node, right.node; len(above) == 0 {
		return join
	}
	return x.expandFilter(join, expr.And(above...))
}

func allOf(conditions []*expr.Expr) *expr.Expr {
	if len(conditions) == 0 {
		return nil
	}
	return expr.And(conditions...)
}

// called returns a call's subquery with the arguments as they now are.
func (x *expander) called(call *expr.Expr) subquery {
	q := x.all[call.Args[0].Value.Value(0).(int32)]
	q.Arguments = call.Args[1:]
	return q
}

// passing replaces the subquery's parameters in e by values.
func (q subquery) passing(values []*expr.Expr, e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.IsCall(function.Parameter) {
			return values[slices.IndexFunc(q.Parameters, e.Equal)]
		}
		return e
	})
}

// outerRows is the input of a node that has subqueries. It gains columns for each.
type outerRows struct {
	*expander
	node           Node
	calls, results []*expr.Expr
}

// replace returns what stands for e, if that is a subquery's call.
func (r *outerRows) replace(e *expr.Expr) *expr.Expr {
	if !e.IsCall(function.Subquery) {
		return e
	}
	if i := slices.IndexFunc(r.calls, e.Equal); i >= 0 {
		return r.results[i]
	}
	// The value that a subquery selects may hold more of them.
	result := r.result(r.called(e)).Rewrite(r.replace)
	r.calls, r.results = append(r.calls, e), append(r.results, result)
	return result
}

func (r *outerRows) result(q subquery) *expr.Expr {
	value := q.value
	if value == nil {
		value = boolLiteral(true)
	}
	var present *expr.Expr
	if row, single := onlyRowOf(q.Node); single && (r.correlated(q.Node) || hasParameter(value)) {
		// Even where an aggregate finds no rows it gives one, so what follows from that row is computed after the join.
		columns := r.join(FirstMatch, q, r.partners(r.node, q, row.source, true))
		if aggregate, ok := row.source.(*Aggregate); ok {
			r.fillEmpty(aggregate, columns)
		}
		value = value.Substitute(row.definitions).Substitute(columns)
		if present = allOf(row.conditions); present != nil {
			present = present.Substitute(columns)
		}
	} else {
		marked, mark := Marked(r.ids, q.Node)
		if hasParameter(value) {
			present = mark
		} else {
			marked.Outputs = append(marked.Outputs, r.ids.Define(value))
			value = marked.Outputs[len(marked.Outputs)-1].Column().Ref()
		}
		columns := r.join(FirstMatch, q, r.partners(r.node, q, marked, false))
		if value = value.Substitute(columns); present != nil {
			present = present.Substitute(columns)
		}
	}
	if present != nil {
		value = expr.Case(present, value, expr.Literal(value.Type, nil))
	}
	if q.value == nil {
		value = not(isNull(value))
	}
	return q.passing(q.Arguments, value)
}

// join pairs the rows with their partners, and returns what stands for each of the partners' columns.
func (r *outerRows) join(kind JoinKind, q subquery, with *pulled) map[expr.ColumnID]*expr.Expr {
	right, columns := renamed(r.ids, with.node)
	join := &Join{Left: r.node, Right: r.expand(right), Kind: kind, Movable: true}
	for i, column := range with.domain {
		join.Keys = append(join.Keys, JoinKey{Left: q.Arguments[i], Right: column.Substitute(columns), NullsMatch: true})
	}
	var on []*expr.Expr
	for _, condition := range with.conditions {
		onlyOuter := len(expr.Columns(condition)) == 0
		if condition = q.passing(q.Arguments, condition.Substitute(columns)); onlyOuter && kind != Semi {
			// As a key, it is tested once for a row and not once for each pair.
			join.Keys = append(join.Keys, JoinKey{Left: condition, Right: boolLiteral(true)})
		} else {
			on = append(on, condition)
		}
	}
	join.Match(on)
	r.node, r.expanded[join] = join, join
	return columns
}

// renamed gives each of a node's columns a new id, and returns what stands for the old ones.
func renamed(ids *IDs, n Node) (Node, map[expr.ColumnID]*expr.Expr) {
	project, columns := &Project{Input: n}, map[expr.ColumnID]*expr.Expr{}
	for _, column := range n.Columns() {
		definition := ids.Define(column.Ref())
		project.Outputs, columns[column.ID] = append(project.Outputs, definition), definition.Column().Ref()
	}
	return project, columns
}

// fillEmpty makes columns, which are null where an aggregate has no group, give its results for no rows.
func (x *expander) fillEmpty(aggregate *Aggregate, columns map[expr.ColumnID]*expr.Expr) {
	for _, call := range aggregate.Calls {
		declared, signature := x.functions.Aggregate(call.Function), (&expr.Environment{}).Signature(call.Column.Type, call.Args)
		if declared.Ordered {
			signature.Args, signature.Literals = append(signature.Args, vector.Of(vector.Int64)), append(signature.Literals, nil)
		}
		accumulator, err := declared.New(signature)
		if err != nil {
			x.err = err
			return
		}
		empty := vector.New(call.Column.Type, 1)
		accumulator.Resize(1)
		if accumulator.Final(0, 1, empty); !empty.IsNull(0) {
			columns[call.Column.ID] = expr.Coalesce(columns[call.Column.ID], &expr.Expr{Op: expr.OpLiteral, Type: call.Column.Type, Value: empty})
		}
	}
}

// onlyRow describes a node that has at most one row, in terms of a source that has exactly one.
type onlyRow struct {
	source      Node
	conditions  []*expr.Expr
	definitions map[expr.ColumnID]*expr.Expr
}

func onlyRowOf(n Node) (row onlyRow, single bool) {
	switch n := n.(type) {
	case *Aggregate:
		return onlyRow{source: n}, len(n.Keys) == 0
	case *Values:
		return onlyRow{source: n}, n.Rows == 1
	case *Sort:
		return onlyRowOf(n.Input)
	case *Limit:
		row, single = onlyRowOf(n.Input)
		return row, single && n.Offset == 0 && n.Count > 0
	case *Filter:
		if row, single = onlyRowOf(n.Input); single {
			row.conditions = append(row.conditions, n.Condition.Substitute(row.definitions))
		}
	case *Project:
		if row, single = onlyRowOf(n.Input); single {
			definitions := Definitions(n.Outputs)
			for id, e := range definitions {
				size := 0
				definitions[id] = e.Substitute(row.definitions)
				single = single && !definitions[id].Contains(func(*expr.Expr) bool { size++; return size > maxInlined })
			}
			row.definitions = definitions
		}
	}
	return row, single
}
