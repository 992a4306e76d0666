package hive

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// maxRelations bounds the tables that a statement reads. Each use of a common
// table expression is bound afresh, so that a chain of them can double at each step.
const maxRelations = 2000

func (b *binder) bindFrom(names with, node syntax.Relation) relation {
	switch node := node.(type) {
	case *syntax.TableRef:
		return b.bindTable(names, node)
	case *syntax.SharedFrom:
		return b.sharedFrom(node, func() relation { return b.bindFrom(names, node.Input) })
	case *syntax.Subquery:
		b.needsJob = b.needsJob || node.Query.Limit != nil
		return aliased(b.project(b.bindQuery(names, node.Query)), node.Alias.Text)
	case *syntax.Join:
		return b.bindJoin(names, node)
	case *syntax.LateralView:
		input := b.bindFrom(names, node.Input)
		b.skipsPlanner = true
		list := b.tableArgument(&scope{clause: "LATERAL VIEW", columns: input.columns}, node.Call)
		input.columns = b.beside(node.Alias, input.columns, b.flatten(&input, node.Call, list, node.Outer, node.Alias.Text, node.Columns))
		return input
	default:
		return relation{node: &plan.Values{Rows: 1}}
	}
}

func aliased(r relation, alias string) relation {
	for i := range r.columns {
		r.columns[i].table = alias
	}
	return r
}

func (b *binder) bindTable(names with, node *syntax.TableRef) relation {
	if b.relations++; b.relations > maxRelations {
		b.refuse(node.Name, "statements that read tables more than %d times", maxRelations)
	}
	alias := cmp.Or(node.Alias.Text, node.Name.Table)
	for i, named := range slices.Backward(names) {
		if node.Name.Database == "" && named.Name.Text == node.Name.Table {
			return aliased(b.project(b.bindQuery(names[:i], named.Query)), alias)
		}
	}
	return aliased(b.scan(node.Name), alias)
}

// beside joins two lists of columns, which must come from differently named tables.
func (b *binder) beside(at syntax.Node, left, right []column) []column {
	taken := tablesOf(left)
	for _, table := range tablesOf(right) {
		if slices.Contains(taken, table) {
			b.check(AmbiguousTable, at, diag.Errorf("two tables here are called %s", table).WithHint("Give each its own alias."))
		}
	}
	return slices.Concat(left, right)
}

// bindJoin streams the side that Hive's map join does, which is the outer or
// else the larger one. That gives Hive's row order, and the smaller hash table.
func (b *binder) bindJoin(names with, node *syntax.Join) relation {
	left, right := b.bindFrom(names, node.Left), b.bindFrom(names, node.Right)
	join := &plan.Join{Left: left.node, Right: right.node}
	result := relation{node: join, columns: b.beside(node, left.columns, right.columns), bytes: left.bytes + right.bytes}
	if node.Kind == syntax.RightOuter || node.Kind == syntax.Inner && streamsRight(left, right) {
		join.Left, join.Right = join.Right, join.Left
	}
	if b.needsJob = true; node.On != nil {
		splitJoinCondition(join, b.bindCondition(&scope{clause: "ON", columns: result.columns}, node.On).Expr)
	}
	switch node.Kind {
	case syntax.LeftOuter, syntax.RightOuter:
		join.Kind = plan.LeftOuter
	case syntax.LeftSemi:
		join.Kind, result.columns, result.bytes = plan.Semi, left.columns, left.bytes
	case syntax.FullOuter:
		join.Kind, result.node = plan.FullOuter, b.shuffledJoin(join)
	case syntax.Inner:
	}
	return result
}

// smallTableBytes is hive.auto.convert.join.noconditionaltask.size.
const smallTableBytes = 10_000_000

func streamsRight(left, right relation) bool {
	if left.grouped != right.grouped && max(left.bytes, right.bytes) < smallTableBytes {
		return right.grouped
	}
	return right.bytes > left.bytes
}

func splitJoinCondition(join *plan.Join, on *expr.Expr) {
	left, right := plan.ColumnIDs(join.Left), plan.ColumnIDs(join.Right)
	readsOnly := func(e *expr.Expr, side []expr.ColumnID) bool {
		read := expr.Columns(e)
		return len(read) > 0 && !slices.ContainsFunc(read, func(id expr.ColumnID) bool { return !slices.Contains(side, id) })
	}
	var rest []*expr.Expr
	for _, conjunct := range on.Conjuncts() {
		equality := conjunct
		nullsMatch := conjunct.Op == expr.OpCoalesce && conjunct.Args[0].IsCall(function.Equal) &&
			conjunct.Equal(nullSafeEqual(conjunct.Args[0].Args[0], conjunct.Args[0].Args[1]))
		if nullsMatch {
			equality = conjunct.Args[0]
		}
		switch sides := equality.Args; {
		case equality.IsCall(function.Equal) && readsOnly(sides[0], left) && readsOnly(sides[1], right):
			join.Keys = append(join.Keys, plan.JoinKey{Left: sides[0], Right: sides[1], NullsMatch: nullsMatch})
		case equality.IsCall(function.Equal) && readsOnly(sides[1], left) && readsOnly(sides[0], right):
			join.Keys = append(join.Keys, plan.JoinKey{Left: sides[1], Right: sides[0], NullsMatch: nullsMatch})
		default:
			rest = append(rest, conjunct)
		}
	}
	if len(rest) > 0 {
		join.Condition = expr.And(rest...)
	}
}

// shuffledJoin puts rows in key order, left before right, as a join that runs in the reducers leaves them.
func (b *binder) shuffledJoin(join *plan.Join) plan.Node {
	if len(join.Keys) == 0 {
		return join
	}
	sort := &plan.Sort{Input: join, Incidental: true, ReverseTies: true}
	for _, key := range join.Keys {
		sort.Keys = append(sort.Keys, plan.SortKey{Expr: expr.Coalesce(key.Left, key.Right)})
	}
	fromLeft := b.ids.Define(literal(types.Boolean, true).Expr)
	marked := &plan.Project{Input: join.Left, Outputs: []plan.Definition{fromLeft}}
	for _, column := range join.Left.Columns() {
		marked.Outputs = append(marked.Outputs, plan.Keep(column))
	}
	join.Left = marked
	sort.Keys = append(sort.Keys, plan.SortKey{Expr: fromLeft.Column().Ref(), KeyOrder: vector.KeyOrder{NullsLast: true}})
	return sort
}
