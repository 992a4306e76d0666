package plan

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file frees a subquery's plan of its parameters, in one of two ways. Conditions that read
// them move up to the join if they can. Otherwise the plan is computed for all the distinct
// arguments at once, as in Neumann and Kemper's "Unnesting Arbitrary Queries".

// pulled is a plan without parameters, and how its rows belong to those around the subquery.
type pulled struct {
	node Node
	// conditions read the node's columns and the parameters.
	conditions []*expr.Expr
	// domain, if set, has the column that holds each parameter's value.
	domain []*expr.Expr
}

// partners frees n. With sparse, an aggregate at its top need not give a row for arguments that find none.
func (x *expander) partners(outer Node, q subquery, n Node, sparse bool) *pulled {
	aggregate, isAggregate := n.(*Aggregate)
	sparse = sparse && isAggregate && x.correlated(n)
	result := x.pull(n)
	if sparse {
		result = x.pullAggregate(aggregate)
	}
	if result != nil {
		return result
	}
	d := &domain{expander: x, subquery: q}
	d.values = &Aggregate{Input: outer, Keys: collect(q.Arguments, func(e **expr.Expr) Definition { return x.ids.Define(*e) })}
	if sparse {
		return d.aggregate(aggregate)
	}
	return d.push(n)
}

func (x *expander) correlated(n Node) bool {
	is, known := x.correlations[n]
	if !known {
		is = slices.ContainsFunc(Expressions(n), hasParameter) || slices.ContainsFunc(Inputs(n), x.correlated)
		x.correlations[n] = is
	}
	return is
}

// layered moves the conditions that read no parameter into a filter of their own, below the others.
func (x *expander) layered(filter *Filter) *Filter {
	if x.layers[filter] == nil {
		x.layers[filter] = filter
		if correlated, plain := moreslices.Partition(filter.Condition.Conjuncts(), hasParameter); len(correlated) > 0 {
			x.layers[filter] = &Filter{Input: filtered(filter.Input, plain), Condition: expr.And(correlated...)}
		}
	}
	return x.layers[filter]
}

// pull moves all that reads a parameter out of n, or returns nil.
func (x *expander) pull(n Node) *pulled {
	if !x.correlated(n) {
		return &pulled{node: n}
	}
	result, known := x.pulls[n]
	if !known {
		result = x.pullAfresh(n)
		x.pulls[n] = result
	}
	return result
}

func (x *expander) pullAfresh(n Node) *pulled {
	switch n := n.(type) {
	case *Filter:
		if n = x.layered(n); hasParameter(n.Condition) {
			return x.pull(n.Input).and(n.Condition.Conjuncts())
		}
	case *Join:
		return x.pullJoin(n)
	case *Aggregate:
		if len(n.Keys) == 0 {
			return nil
		}
		return x.pullAggregate(n)
	case *Project, *Sort, *Flatten:
	default:
		return nil
	}
	input := x.pull(Inputs(n)[0])
	if input == nil || slices.ContainsFunc(Expressions(n), hasParameter) {
		return nil
	}
	n = n.clone()
	*n.inputs()[0] = input.node
	if project, ok := n.(*Project); ok {
		read, kept := expr.Columns(input.conditions...), ColumnIDs(project)
		for _, column := range input.node.Columns() {
			if slices.Contains(read, column.ID) && !slices.Contains(kept, column.ID) {
				project.Outputs = append(project.Outputs, Keep(column))
			}
		}
	}
	return &pulled{node: n, conditions: input.conditions}
}

// and adds conditions, unless they hold subqueries, which a join's condition cannot.
func (p *pulled) and(conditions []*expr.Expr) *pulled {
	if p == nil || slices.ContainsFunc(conditions, hasSubquery) {
		return nil
	}
	return &pulled{node: p.node, conditions: slices.Concat(p.conditions, conditions)}
}

func (x *expander) pullJoin(n *Join) *pulled {
	left, right, join := x.pull(n.Left), x.pull(n.Right), n.clone().(*Join)
	correlated, plain := moreslices.Partition(n.Condition.Conjuncts(), hasParameter)
	join.Condition = allOf(plain)
	if left == nil || right == nil || slices.ContainsFunc(Expressions(join), hasParameter) ||
		len(left.conditions) > 0 && n.Kind.KeepsUnmatchedRight() || len(right.conditions)+len(correlated) > 0 && n.Kind != Inner ||
		slices.ContainsFunc(ColumnIDs(left.node), func(id expr.ColumnID) bool { return slices.Contains(ColumnIDs(right.node), id) }) {
		return nil
	}
	join.Left, join.Right = left.node, right.node
	return (&pulled{node: join}).and(slices.Concat(left.conditions, right.conditions, correlated))
}

// pullAggregate groups by whatever is equated with a parameter.
func (x *expander) pullAggregate(n *Aggregate) *pulled {
	input := x.pull(n.Input)
	if input == nil || slices.ContainsFunc(Expressions(n), hasParameter) {
		return nil
	}
	aggregate := n.clone().(*Aggregate)
	aggregate.Input = input.node
	result := &pulled{node: aggregate}
	isOuter := func(e *expr.Expr) bool { return len(expr.Columns(e)) == 0 }
	for _, condition := range input.conditions {
		if !isOuter(condition) {
			key, ok := equated(condition, isOuter, func(e *expr.Expr) bool { return !hasParameter(e) })
			if !ok {
				return nil
			}
			definition := x.ids.Define(key.Right)
			aggregate.Keys, key.Right = append(aggregate.Keys, definition), definition.Column().Ref()
			condition = key.condition()
		}
		result.conditions = append(result.conditions, condition)
	}
	return result
}

// maxPushes bounds the nodes that domains make. A node with several consumers is copied for each, which nesting doubles.
const maxPushes = 10_000

// domain computes a subquery for all its arguments at once.
type domain struct {
	*expander
	subquery
	// values gives each distinct row of arguments.
	values Node
}

// instance gives the values under new ids.
func (d *domain) instance() *pulled {
	node, _ := renamed(d.ids, d.values)
	return &pulled{node: node, domain: collect(node.Columns(), func(c *expr.Column) *expr.Expr { return c.Ref() })}
}

// over returns a copy of n that reads input, and its domain in the place of parameters.
func (d *domain) over(n Node, input *pulled) Node {
	n = n.clone()
	*n.inputs()[0] = input.node
	for _, e := range n.expressions() {
		*e = d.passing(input.domain, *e)
	}
	return n
}

func keepEach(columns []*expr.Expr) []Definition {
	return collect(columns, func(e **expr.Expr) Definition { return Definition{(*e).Column, *e} })
}

func sameArguments(left, right *pulled) (keys []JoinKey) {
	for i := range left.domain {
		keys = append(keys, JoinKey{Left: left.domain[i], Right: right.domain[i], NullsMatch: true})
	}
	return keys
}

// push returns the rows that n has for each row of arguments, beside those arguments.
func (d *domain) push(n Node) *pulled {
	if d.pushes++; d.pushes > maxPushes {
		d.refuse(d.subquery, "subqueries that are nested this deeply and read the rows around them")
		return d.instance()
	}
	if !d.correlated(n) {
		values := d.instance()
		return &pulled{node: &Join{Left: n, Right: values.node, Movable: true}, domain: values.domain}
	}
	switch n := n.(type) {
	case *Join:
		return d.join(n)
	case *Union:
		return d.union(n)
	case *Aggregate:
		if len(n.Keys) == 0 {
			return d.total(n)
		}
		return d.aggregate(n)
	}
	if filter, ok := n.(*Filter); ok {
		n = d.layered(filter)
	}
	input := d.push(Inputs(n)[0])
	n = d.over(n, input)
	switch n := n.(type) {
	case *Project:
		n.Outputs = append(n.Outputs, keepEach(input.domain)...)
	case *Window:
		n.Input, n.Partition = input.sorted(), slices.Concat(input.domain, n.Partition)
	case *Limit:
		return &pulled{node: d.limit(n, input), domain: input.domain}
	case *Filter, *Flatten, *Sort, *Exchange:
	default:
		d.refuse(d.subquery, "a subquery that reads the row around it below a "+kindOf(n))
		return d.instance()
	}
	return &pulled{node: n, domain: input.domain}
}

// sorted puts the rows of the same arguments together, and keeps their order.
func (p *pulled) sorted() Node {
	return &Sort{Input: p.node, Keys: collect(p.domain, func(e **expr.Expr) SortKey { return SortKey{Expr: *e} })}
}

// limit counts the rows of each row of arguments apart.
func (d *domain) limit(n *Limit, input *pulled) Node {
	number := d.ids.New(vector.Of(vector.Int32))
	call := WindowCall{AggregateCall: AggregateCall{Column: number, Function: function.RowNumber}, End: Bound{Edge: PartitionEnd}}
	isPast := func(rows int64) *expr.Expr {
		return expr.Call(function.Greater, vector.Of(vector.Bool), number.Ref(), int32Literal(int32(min(rows, math.MaxInt32))))
	}
	numbered := &Window{Input: input.sorted(), Partition: input.domain, Calls: []WindowCall{call}}
	return &Filter{Input: numbered, Condition: expr.And(isPast(n.Offset), not(isPast(max(n.Offset+n.Count, n.Count))))}
}

func (d *domain) aggregate(n *Aggregate) *pulled {
	input := d.push(n.Input)
	aggregate := d.over(n, input).(*Aggregate)
	aggregate.Keys = append(aggregate.Keys, keepEach(input.domain)...)
	return &pulled{node: aggregate, domain: input.domain}
}

// total gives an aggregate without keys its one row for every row of arguments.
func (d *domain) total(n *Aggregate) *pulled {
	values, groups := d.instance(), d.aggregate(n)
	var columns map[expr.ColumnID]*expr.Expr
	groups.node, columns = renamed(d.ids, groups.node)
	groups.domain = collect(groups.domain, func(e **expr.Expr) *expr.Expr { return (*e).Substitute(columns) })
	project := &Project{Input: &Join{Left: values.node, Right: groups.node, Kind: FirstMatch, Keys: sameArguments(values, groups)}, Outputs: keepEach(values.domain)}
	d.fillEmpty(n, columns)
	for _, call := range n.Calls {
		project.Outputs = append(project.Outputs, Definition{call.Column.ID, columns[call.Column.ID]})
	}
	return &pulled{node: project, domain: values.domain}
}

func (d *domain) union(n *Union) *pulled {
	union, result := n.clone().(*Union), d.instance()
	union.Outputs = append(union.Outputs, result.node.Columns()...)
	for k, input := range n.Inputs {
		branch := d.push(input)
		union.Inputs[k], union.Sources[k] = branch.node, append(union.Sources[k], expr.Columns(branch.domain...)...)
	}
	result.node = union
	return result
}

func (d *domain) join(n *Join) *pulled {
	left := d.push(n.Left)
	join := d.over(n, left).(*Join)
	result := &pulled{node: join, domain: left.domain}
	if !d.correlated(n.Right) && !n.Kind.KeepsUnmatchedRight() && !slices.ContainsFunc(n.Keys, func(key JoinKey) bool { return hasParameter(key.Right) }) {
		return result
	}
	right := d.push(n.Right)
	join.Right = right.node
	for i, key := range n.Keys {
		join.Keys[i].Right = d.passing(right.domain, key.Right)
	}
	if join.Keys = append(join.Keys, sameArguments(left, right)...); n.Kind.KeepsUnmatchedRight() {
		project := &Project{Input: join, Outputs: keepAll(join)}
		result = &pulled{node: project}
		for i := range left.domain {
			either := d.ids.Define(expr.Coalesce(left.domain[i], right.domain[i]))
			project.Outputs, result.domain = append(project.Outputs, either), append(result.domain, either.Column().Ref())
		}
	}
	return result
}

// Match adds conditions to a join, as keys where they equate its two sides.
func (n *Join) Match(conditions []*expr.Expr) {
	reads := func(side Node) func(*expr.Expr) bool {
		ids := ColumnIDs(side)
		return func(e *expr.Expr) bool { return len(expr.Columns(e)) > 0 && readsOnly(e, ids) }
	}
	rest, isLeft, isRight := n.Condition.Conjuncts(), reads(n.Left), reads(n.Right)
	for _, condition := range conditions {
		if key, ok := equated(condition, isLeft, isRight); ok {
			n.Keys = append(n.Keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	n.Condition = allOf(rest)
}

// equated returns the key that means the same as a condition, if there is one. Floats have none: -0.0 equals 0.0.
func equated(condition *expr.Expr, isLeft, isRight func(*expr.Expr) bool) (JoinKey, bool) {
	equality := condition
	if condition.Op == expr.OpCoalesce {
		equality = condition.Args[0]
	}
	if !equality.IsCall(function.Equal) || equality.Args[0].Type.Kind.IsFloat() {
		return JoinKey{}, false
	}
	key := JoinKey{Left: equality.Args[0], Right: equality.Args[1], NullsMatch: equality != condition}
	if key.NullsMatch && !key.condition().Equal(condition) {
		return key, false
	}
	if !isLeft(key.Left) || !isRight(key.Right) {
		key.Left, key.Right = key.Right, key.Left
	}
	return key, isLeft(key.Left) && isRight(key.Right)
}

func (k JoinKey) condition() *expr.Expr {
	equal := expr.Call(function.Equal, boolLiteral(nil).Type, k.Left, k.Right)
	if k.NullsMatch {
		return expr.Coalesce(equal, expr.And(isNull(k.Left), isNull(k.Right)))
	}
	return equal
}
