package hive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// grouping is one Aggregate in the making. The clauses above it are first bound
// over its input, with a new column for each aggregate call; lift then puts its
// keys in the place of the expressions that they stand for.
type grouping struct {
	keys  []value
	calls []plan.AggregateCall
	// computes is set once a call has an argument that is not a plain column.
	computes bool
	// outputs holds what replaces each key, once group has run.
	outputs []*expr.Expr
	// sets is nil for a plain GROUP BY, and tests are the calls that ask about a group's set.
	sets  []groupingSet
	tests []setTest
	// hasSets is known before the sets are bound.
	hasSets bool
	// windows are computed after the grouping, which is done once group has run.
	windows windowing
	done    bool
	// passed holds what replaces the columns that are made after the grouping.
	passed map[expr.ColumnID]*expr.Expr
	// written is GROUP BY as the script has it.
	written []syntax.Expr
	// stray is the message for a column that is neither a key nor aggregated.
	stray *diag.Error
}

// aggregateSite binds the arguments of an aggregate call.
func (b *binder) aggregateSite(s *scope, node *syntax.Call) *aggregateSite {
	if node.Over != nil {
		return b.windowSite(s, node)
	}
	g := s.grouping
	if g == nil {
		message := diag.Errorf("%s cannot stand in %s", node.Name.Text, s.clause)
		if s.clause == "WHERE" {
			message = message.WithHint("HAVING filters groups, after GROUP BY.")
		}
		b.check(MisplacedAggregate, node, message)
	}
	inner := *s
	inner.clause, inner.aliases, inner.grouping = "another aggregate function", nil, nil
	site := &aggregateSite{binder: b, node: node, args: b.aggregated(&inner, node)}
	g.computes = g.computes || slices.ContainsFunc(site.args, isComputed)
	site.add = func(call plan.AggregateCall, result types.Type) value {
		return value{Expr: g.add(&b.ids, call, result), typ: result}
	}
	return site
}

// aggregated gives no values for count(*), and every column for count(DISTINCT *).
func (b *binder) aggregated(s *scope, node *syntax.Call) (args []value) {
	if len(node.Args) != 1 || node.Name.Text != "count" {
		return b.bindAll(s, node.Args)
	}
	star, ok := node.Args[0].(*syntax.Star)
	if !ok {
		return b.bindAll(s, node.Args)
	}
	if node.Distinct {
		for _, c := range b.expandStar(s.columns, star) {
			args = append(args, c.value)
		}
	}
	return args
}

// usesPlanner reports whether Hive would pass the statement through its cost-based planner.
func (b *binder) usesPlanner() bool {
	return !b.skipsPlanner && !strings.EqualFold(b.Settings.Property("hive.cbo.enable"), "false")
}

func isComputed(v value) bool { return v.rank == 0 }

func sameCall(x, y plan.AggregateCall) bool {
	return x.Function == y.Function && x.Distinct == y.Distinct && slices.EqualFunc(x.Args, y.Args, (*expr.Expr).Equal)
}

// add returns the column of a call, which equal calls share.
func (g *grouping) add(ids *plan.IDs, aggregate plan.AggregateCall, result types.Type) *expr.Expr {
	for _, other := range g.calls {
		if sameCall(other, aggregate) {
			return other.Column.Ref()
		}
	}
	aggregate.Column = ids.New(result.Vector())
	g.calls = append(g.calls, aggregate)
	return aggregate.Column.Ref()
}

// groupsPerRow guesses how much smaller grouping makes a relation.
const groupsPerRow = 0.01

// group aggregates the input and leaves the groups in key order, as Hive's shuffle does.
// When only plain columns are involved, its planner puts the keys in the order of the input's columns.
func (b *binder) group(input *relation, g *grouping) {
	keys := g.keys
	if g.sets != nil {
		keys = b.repeatForSets(input, g)
	} else if b.usesPlanner() && !g.computes && !slices.ContainsFunc(g.keys, isComputed) {
		slices.SortStableFunc(g.keys, func(x, y value) int { return cmp.Compare(x.rank, y.rank) })
	}
	if len(keys) == 0 {
		b.countAsTezDoes(g.calls)
	} else if slices.ContainsFunc(exprs(keys), b.isVolatile) {
		// A float is read twice below.
		keys = b.computed(input, slices.Clone(keys)...)
	}
	aggregate := &plan.Aggregate{Input: b.inReducerOrder(input.node, keys, g.calls)}
	shuffle := &plan.Sort{Input: aggregate, Incidental: true}
	for _, key := range keys {
		definition := b.ids.Define(key.Expr)
		output := definition.Column().Ref()
		if key.typ.IsFloat() {
			// -0.0 and 0.0 are one group, which shows whichever came first.
			definition = b.ids.Define(orderKey(key, true).Expr)
			output = g.add(&b.ids, plan.AggregateCall{Function: function.First, Args: []*expr.Expr{key.Expr}}, key.typ)
		}
		aggregate.Keys, g.outputs = append(aggregate.Keys, definition), append(g.outputs, output)
		shuffle.Keys = append(shuffle.Keys, plan.SortKey{Expr: definition.Column().Ref()})
	}
	b.settleTests(g)
	g.done = true
	aggregate.Calls, input.grouped, b.needsJob = g.calls, true, true
	if input.node, input.bytes = shuffle, int64(groupsPerRow*float64(input.bytes)); len(g.keys) == 0 {
		input.node, input.bytes = aggregate, 0
	}
}

// countAsTezDoes follows HiveExpandDistinctAggregatesRule. Where all of several
// calls count distinct values, it counts combinations that hold nulls too.
func (b *binder) countAsTezDoes(calls []plan.AggregateCall) {
	if len(calls) < 2 || !b.onTez() || !b.usesPlanner() || strings.EqualFold(b.Settings.Property("hive.optimize.distinct.rewrite"), "false") ||
		slices.ContainsFunc(calls, func(call plan.AggregateCall) bool { return call.Function != function.Count || !call.Distinct }) {
		return
	}
	for i, call := range calls {
		fields := make([]vector.Field, len(call.Args))
		for k, arg := range call.Args {
			fields[k].Type = arg.Type
		}
		if len(fields) > 1 {
			calls[i].Args = []*expr.Expr{expr.Call(function.MakeStruct, vector.StructOf(fields...), call.Args...)}
		}
	}
}

// inReducerOrder sorts rows as Hive adds them up, which shows in the last digits of doubles. It shuffles
// the rows themselves if a call has DISTINCT, whose values join the keys, or if hive.map.aggr is off.
func (b *binder) inReducerOrder(input plan.Node, keys []value, calls []plan.AggregateCall) plan.Node {
	sort, shuffles := b.shuffleSort(input), strings.EqualFold(b.Settings.Property("hive.map.aggr"), "false")
	by := exprs(keys)
	for _, call := range calls {
		if b.Functions.Aggregate(call.Function).Ordered {
			return input
		}
		if call.Distinct && len(call.Args) > 0 && (len(by) == len(keys) || call.Column.Type.Kind.IsFloat()) {
			written := call.Args[len(call.Args)-1]
			if written.Op == expr.OpLiteral {
				written = call.Args[0]
			}
			by, shuffles = append(by[:len(keys)], written), true
		}
	}
	if !shuffles || slices.ContainsFunc(by, b.isVolatile) {
		return input
	}
	for _, key := range by {
		sort.Keys = append(sort.Keys, plan.SortKey{Expr: key})
	}
	sort.Incidental = true
	return sort
}

// pass lets the clauses above the grouping read a column that is neither a key nor a call.
func (g *grouping) pass(id expr.ColumnID, as *expr.Expr) {
	if g.passed == nil {
		g.passed = map[expr.ColumnID]*expr.Expr{}
	}
	g.passed[id] = as
}

// lift rewrites values, in place, to read the output of a grouping.
func (g *grouping) lift(values ...*value) {
	for _, v := range values {
		v.Expr = g.lifted(v.Expr, v.Position)
	}
}

func (g *grouping) lifted(e *expr.Expr, around diag.Position) *expr.Expr {
	if e.Op == expr.OpLiteral {
		return e
	}
	if i := g.keyIndex(e); i >= 0 {
		return g.outputs[i]
	}
	if made, ok := g.passed[e.Column]; ok && e.Op == expr.OpColumn {
		return made
	}
	if e.Position.File != "" {
		around = e.Position
	}
	if e.Op == expr.OpColumn && !slices.ContainsFunc(g.calls, func(c plan.AggregateCall) bool { return c.Column.ID == e.Column }) {
		panic(Failed(NotInGroupBy, around, g.stray))
	}
	if e.BindsElement() {
		g.pass(e.Column, expr.Column{ID: e.Column, Type: e.Args[0].Type.Element}.Ref())
	}
	lifted := *e
	lifted.Args = make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		lifted.Args[i] = g.lifted(arg, around)
	}
	return &lifted
}
