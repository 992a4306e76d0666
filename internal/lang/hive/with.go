package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
)

// with lists the common table expressions in force, the innermost last.
type with []syntax.NamedQuery

// commonTable is what is known of one common table expression.
type commonTable struct {
	// names are those in force where it is written, and depth is the number of subqueries around it.
	names with
	depth int
	// binding is set while its own query is bound, in which its name means a table.
	binding bool
	// shared is its plan, if all uses read the same.
	shared *relation
}

// declare adds a WITH clause to the names in force. As in Hive, each of its queries sees all the others.
func (b *binder) declare(names with, added []syntax.NamedQuery) with {
	names = append(slices.Clip(names), added...)
	for i, named := range added {
		if slices.ContainsFunc(added[:i], func(other syntax.NamedQuery) bool { return other.Name.Text == named.Name.Text }) {
			b.fail(AmbiguousTable, named.Name, "two queries here are called %s", named.Name.Text)
		}
		if known := b.commonTable(names, named); len(b.correlations) > 0 {
			*known = commonTable{names: names, depth: len(b.correlations)}
		}
	}
	return names
}

func (b *binder) commonTable(names with, named syntax.NamedQuery) *commonTable {
	if b.commonTables == nil {
		b.commonTables = map[*syntax.Query]*commonTable{}
	}
	if b.commonTables[named.Query] == nil {
		b.commonTables[named.Query] = &commonTable{names: names}
	}
	return b.commonTables[named.Query]
}

// bindCommonTable reports whether the name is that of a common table expression.
func (b *binder) bindCommonTable(names with, name syntax.TableName) (relation, bool) {
	for _, named := range slices.Backward(names) {
		table := b.commonTable(names, named)
		if name.Database != "" || named.Name.Text != name.Table || table.binding {
			continue
		}
		if table.shared != nil {
			return b.project(*table.shared), true
		}
		correlations, rowSamples := b.correlations, b.rowSamples
		if table.binding = true; table.depth != len(correlations) {
			b.correlations = nil
		}
		result := b.renameColumns(b.bindDerived(table.names, named.Query), named.Columns)
		table.binding, b.correlations = false, correlations
		// Both bindings of a job must make the same scans, and a sample of rows may add its limit only in the second.
		if table.depth == 0 && b.rowSamples == rowSamples && worthSharing(result.node) {
			table.shared = &result
		}
		return b.project(result), true
	}
	return relation{}, false
}

// worthSharing reports whether storing a node's rows is likely to cost less than computing them
// again. Scans and joins stream, and gain from each reader's own filters.
func worthSharing(node plan.Node) bool {
	switch node.(type) {
	case *plan.Aggregate, *plan.Limit, *plan.Pipe, *plan.Window:
		return true
	default:
		return slices.ContainsFunc(plan.Inputs(node), worthSharing)
	}
}

func (b *binder) renameColumns(r relation, names []syntax.Name) relation {
	if len(names) > 0 && len(names) != len(r.columns) {
		b.fail(RejectedAtCompiling, names[0], "there are %d names, but the query gives %d columns", len(names), len(r.columns))
	}
	for i, name := range names {
		r.columns[i].name = name.Text
	}
	return r
}
