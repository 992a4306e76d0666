package hive

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// bindQuery gives columns that may be any expressions over its node.
func (b *binder) bindQuery(names with, query *syntax.Query) relation {
	defer func(around with) { b.names = around }(b.names)
	names = b.declare(names, query.With)
	b.names = names
	b.queryDepth++
	defer func() { b.queryDepth-- }()
	b.checkOrderHasLimit(query)
	b.skipsPlanner = b.skipsPlanner || slices.ContainsFunc(query.OrderBy, func(key syntax.OrderKey) bool { return key.Role != syntax.OrderBy })
	var result relation
	orderBy := query.OrderBy
	switch body := query.Body.(type) {
	case *syntax.Select:
		result, orderBy = b.bindSelect(names, body, orderBy)
	case *syntax.Union:
		result = b.bindUnion(names, body, query)
		b.note("UNION", "", body, result.node, result.columns)
	case *syntax.Query:
		result = b.bindQuery(names, body)
	}
	b.order(&result, orderBy, b.bindOrder(&scope{clause: "this ORDER BY", columns: result.columns}, result.columns, orderBy))
	if len(query.OrderBy) > 0 {
		b.note("ORDER BY", "", query.OrderBy[0].Expr, result.node, result.columns)
	}
	if query.Limit != nil {
		result.node = &plan.Limit{Input: gathered(result.node, query), Offset: query.Limit.Offset, Count: query.Limit.Count}
		b.note("LIMIT", "", nil, result.node, result.columns)
	}
	return result
}

// bindSelect sorts by orderBy, which may read columns that are not selected.
// If it selects a table function, it leaves the sorting to its caller and returns the keys.
func (b *binder) bindSelect(names with, node *syntax.Select, orderBy []syntax.OrderKey) (relation, []syntax.OrderKey) {
	if node.Transform != nil {
		result := b.bindTransform(names, node)
		b.note("TRANSFORM", "", node, result.node, result.columns)
		return result, orderBy
	}
	input := b.bindFrom(names, node.From)
	oneTable := readsOneTable(input)
	if node.Where != nil {
		where := b.bindCondition(&scope{clause: "WHERE", columns: input.columns, items: node.Items}, node.Where)
		b.computeSought(&input, &where)
		input.filter(where)
		b.note("WHERE", "", node.Where, input.node, input.columns)
	}
	g := &grouping{stray: diag.Errorf("this column is not in GROUP BY, nor inside an aggregate function").
		WithHint("Add it to GROUP BY, or wrap it in a function such as max.")}
	g.windows.named, g.hasSets, g.written = node.Windows, node.Sets != nil, node.GroupBy
	s := &scope{clause: "SELECT", columns: input.columns, grouping: g}

	var items []column
	var unsorted []syntax.OrderKey
	tableCall := b.selectedTableCall(node)
	if tableCall != nil {
		items, unsorted, orderBy = []column{{value: b.tableArgument(s, tableCall)}}, orderBy, nil
	} else {
		if items = b.bindItems(s, node.Items); oneTable && g.windows.stages == nil {
			b.nameCasts(s, node, items)
		}
	}
	g.keys = b.bindGroupKeys(&scope{clause: "GROUP BY", columns: input.columns, items: node.Items}, items, node.GroupBy)
	if node.Distinct && node.Having != nil && len(g.keys)+len(g.calls) == 0 {
		// Hive runs DISTINCT as the GROUP BY that HAVING needs.
		for _, item := range items {
			g.keys = append(g.keys, item.value)
		}
	}
	b.bindSets(g, node.Sets, func(members []syntax.Expr) []value {
		return b.bindGroupKeys(&scope{clause: "GROUPING SETS", columns: input.columns}, items, members)
	})
	if !b.GroupByPosition && slices.ContainsFunc(g.keys, func(key value) bool { return key.Op == expr.OpLiteral }) {
		g.stray = g.stray.WithHint("A number in GROUP BY is a constant, until SET hive.groupby.position.alias=true.")
	}
	having := b.bindHaving(s, items, node.Having)
	sortKeys := b.bindOrder(&scope{clause: "ORDER BY", columns: input.columns, aliases: sortAliases(items, orderBy), grouping: g}, items, orderBy)

	var results []*value
	for i := range items {
		results = append(results, &items[i].value)
	}
	for i := range sortKeys {
		results = append(results, &sortKeys[i])
	}
	computeForHaving, computeForSort := b.hold(g, items, []*value{&having}, false), func(*relation) {}
	if !node.Distinct {
		computeForSort = b.hold(g, items, results[len(items):], true)
	}
	if len(g.keys)+len(g.calls)+len(g.tests) > 0 {
		b.group(&input, g)
		g.lift(results...)
		g.lift(&having)
		if len(node.GroupBy) > 0 && g.windows.stages == nil {
			b.note("GROUP BY", "", node.GroupBy[0], input.node, items)
		}
	}
	if node.Having != nil {
		computeForHaving(&input)
		b.computeSought(&input, &having)
		input.filter(having)
		if g.windows.stages == nil {
			b.note("HAVING", "", node.Having, input.node, items)
		}
	}
	b.computeWindows(&input, g)
	b.nameWindows(g, items)
	b.computeSought(&input, results...)
	computeForSort(&input)
	if node.Distinct {
		b.distinct(&input, items).lift(results...)
	}
	if tableCall != nil {
		rows := b.withClosingRows(&input, tableCall, items[0].value)
		input.columns = b.flatten(&input, tableCall, rows, false, "", node.Items[0].Aliases)
		b.note("SELECT", "", node, input.node, input.columns)
		return input, unsorted
	}
	b.note("SELECT", "", node, input.node, items)
	b.order(&input, orderBy, sortKeys)
	input.columns = items
	return input, nil
}

func (r *relation) filter(by value) { r.node = &plan.Filter{Input: r.node, Condition: by.Expr} }

func (b *binder) distinct(input *relation, items []column) *grouping {
	g := &grouping{stray: diag.Errorf("with SELECT DISTINCT, ORDER BY can use only what is selected")}
	for _, item := range items {
		g.keys = append(g.keys, item.value)
	}
	b.group(input, g)
	return g
}

// project gives each value a column of its own.
func (b *binder) project(input relation) relation {
	items := input.columns
	node := &plan.Project{Input: input.node}
	input.node, input.columns = node, slices.Clone(items)
	for i, item := range items {
		node.Outputs = append(node.Outputs, b.ids.Define(item.Expr))
		input.columns[i].Expr = node.Outputs[i].Column().Ref()
	}
	return input
}

func (b *binder) selectedTableCall(node *syntax.Select) *syntax.Call {
	if call, ok := node.Items[0].Expr.(*syntax.Call); ok && len(node.Items) == 1 {
		if _, f := b.resolveCall(call); f.isTableFunction() {
			return call
		}
	}
	return nil
}

// bindItems names the select list. An item keeps its table if the script
// reached it through one, which shows in the header.
func (b *binder) bindItems(s *scope, nodes []syntax.SelectItem) []column {
	var items []column
	for place, node := range nodes {
		if s.grouping != nil {
			s.grouping.windows.earlier = items
		}
		if several := b.selectedColumns(s, node); several != nil {
			items = append(items, several...)
			continue
		}
		// Hive's planner counts a star as one item.
		if name := b.generatedAlias(node.Expr, place); !b.usesPlanner() || slices.ContainsFunc(items, func(c column) bool { return c.name == name }) {
			place = len(items)
		}
		item := column{name: b.generatedAlias(node.Expr, place), value: b.bind(s, node.Expr)}
		switch named := node.Expr.(type) {
		case *syntax.Cast:
			// It also drops a cast that changes nothing, and so takes the column's name.
			if inner, ok := named.Value.(*syntax.Column); ok && b.usesPlanner() && b.bind(s, inner).typ.Equal(item.typ) &&
				!slices.ContainsFunc(items, func(c column) bool { return c.name == inner.Text }) {
				item.name = inner.Text
				b.expansion.replace(named, inner)
			}
		case *syntax.Column:
			item.name = named.Text
		case *syntax.Call:
			item.name = cmp.Or(b.callAlias(s, node, len(items)), item.name)
		case *syntax.Member:
			item.table, item.name = s.qualifier(named).Text, named.Name.Text
		}
		if len(node.Aliases) > 1 {
			b.fail(RejectedAtCompiling, node.Aliases[1], "only a table function takes several aliases")
		} else if len(node.Aliases) == 1 {
			item.table, item.name = "", node.Aliases[0].Text
		}
		items = append(items, item)
	}
	return items
}

func (b *binder) expandStar(columns []column, star *syntax.Star) []column {
	if star.Table.Text != "" {
		b.requireTable(UnknownTableAlias, columns, star.Table)
	}
	var items []column
	for _, c := range columns {
		if c.shadowed || c.virtual {
			continue
		}
		if star.Table.Text == "" || c.table == star.Table.Text {
			items = append(items, column{table: c.table, name: c.name, value: b.use(c, star)})
		}
	}
	if len(items) == 0 {
		b.fail(RejectedAtCompiling, star, "* needs a FROM clause")
	}
	return items
}

// asAliases follows RowResolver.get, in which an item named key hides an x.key before it.
func asAliases(items []column) (aliases []column) {
	for i, item := range items {
		if item.table == "" || !slices.ContainsFunc(items[i:], func(later column) bool { return later.table == "" && later.name == item.name }) {
			item.table = ""
			aliases = append(aliases, item)
		}
	}
	return aliases
}

// itemAt returns the select item that a number in GROUP BY or ORDER BY stands for.
func (b *binder) itemAt(items []column, node syntax.Expr) (value, bool) {
	number, ok := node.(*syntax.Literal)
	if !ok || number.Kind != syntax.NumberLiteral {
		return value{}, false
	}
	place, err := strconv.Atoi(number.Text)
	if err != nil || place < 1 || place > len(items) {
		b.fail(RejectedAtCompiling, node, "the select list has no item %s: its items are 1 to %d", number.Text, len(items))
	}
	return items[place-1].value, true
}

func (b *binder) bindGroupKeys(s *scope, items []column, nodes []syntax.Expr) []value {
	var keys []value
	for _, node := range nodes {
		key, byPosition := value{}, false
		if b.GroupByPosition {
			key, byPosition = b.itemAt(items, node)
		}
		if !byPosition {
			key = b.bind(s, node)
		}
		for _, id := range expr.Columns(key.Expr) {
			if !slices.ContainsFunc(s.columns, func(c column) bool { return c.Column == id }) {
				b.fail(MisplacedAggregate, node, "an aggregate function cannot stand in GROUP BY")
			}
		}
		keys = append(keys, key)
	}
	return keys
}

// bindHaving reads a name as a grouped column if it is one, and else as a select item.
func (b *binder) bindHaving(s *scope, items []column, node syntax.Expr) value {
	if node == nil {
		return literal(types.Boolean, true)
	}
	aliases := slices.DeleteFunc(asAliases(items), func(alias column) bool {
		return slices.ContainsFunc(s.columns, func(c column) bool {
			return c.name == alias.name && slices.ContainsFunc(s.grouping.keys, func(key value) bool { return key.Equal(c.Expr) })
		})
	})
	having := b.bindCondition(&scope{clause: "HAVING", columns: s.columns, aliases: aliases, grouping: s.grouping}, node)
	b.forbidWindows(s.grouping, "HAVING", node, having)
	if len(s.grouping.keys)+len(s.grouping.calls) == 0 {
		b.check(RejectedAtCompiling, node, diag.Errorf("HAVING needs GROUP BY or an aggregate function").WithHint("WHERE filters rows."))
	}
	return having
}

func (b *binder) bindOrder(s *scope, items []column, nodes []syntax.OrderKey) []value {
	keys := make([]value, len(nodes))
	for i, node := range nodes {
		byPosition := false
		if b.OrderByPosition && node.Role == syntax.OrderBy {
			keys[i], byPosition = b.itemAt(items, node.Expr)
		}
		if !byPosition {
			keys[i] = b.bind(s, node.Expr)
		}
	}
	return keys
}

func (b *binder) order(input *relation, nodes []syntax.OrderKey, keys []value) {
	if len(keys) == 0 {
		return
	}
	if nodes[0].Role != syntax.OrderBy {
		b.shuffle(input, nodes, keys)
		return
	}
	sort := b.shuffleSort(input.node)
	for i, key := range keys {
		sort.Keys = append(sort.Keys, plan.SortKey{Expr: key.Expr, KeyOrder: vector.KeyOrder{Descending: nodes[i].Descending, NullsLast: nodes[i].NullsLast}})
	}
	input.node, b.needsJob = sort, true
}
