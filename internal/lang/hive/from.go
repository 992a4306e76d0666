package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
)

// maxRelations bounds the tables that a statement reads. A use of a common
// table expression may be bound afresh, so that a chain of them can double at each step.
const maxRelations = 2000

func (b *binder) bindFrom(names with, node syntax.Relation) relation {
	switch node := node.(type) {
	case *syntax.TableRef:
		table := b.bindTable(names, node)
		b.note("FROM", node.Name.Table, node.Name, table.node, table.columns)
		return table
	case *syntax.SharedFrom:
		return b.sharedFrom(node, func() relation { return b.bindFrom(names, node.Input) })
	case *syntax.Subquery:
		return aliased(b.bindDerived(names, node.Query), node.Alias.Text)
	case *syntax.UniqueJoin:
		return b.bindUniqueJoin(names, node)
	case *syntax.PartitionedCall:
		return b.bindPartitionedCall(names, node)
	case *syntax.Join:
		joined := b.bindJoin(names, node)
		b.note("JOIN", "", node, joined.node, joined.columns)
		return joined
	case *syntax.LateralView:
		input := b.bindFrom(names, node.Input)
		b.skipsPlanner = true
		list := b.tableArgument(&scope{clause: "LATERAL VIEW", columns: input.columns}, node.Call)
		input.columns = slices.Concat(input.columns, b.flatten(&input, node.Call, list, node.Outer, node.Alias.Text, node.Columns))
		b.note("LATERAL VIEW", node.Alias.Text, node.Call, input.node, input.columns)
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
	alias := aliasOf(node)
	if common, ok := b.bindCommonTable(names, node.Name); ok {
		b.requirePlainRef(node)
		return aliased(common, alias)
	}
	return aliased(b.scan(node), alias)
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

// bindDerived binds a query in FROM.
func (b *binder) bindDerived(names with, query *syntax.Query) relation {
	b.needsJob = b.needsJob || query.Limit != nil
	return b.project(b.bindQuery(names, query))
}
