package hive

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// Edit is an UPDATE, a DELETE or a MERGE. It takes two jobs: one finds the partitions
// that hold rows to change, and the other writes those afresh and inserts new rows.
type Edit struct {
	env     *Environment
	command *syntax.Command
	table   *serde.Table
	name    syntax.TableName
	alias   string
	// clauses are those of WHEN MATCHED, or the one that an UPDATE or a DELETE amounts to.
	clauses []syntax.MergeClause
	// merge may be nil. source is its USING, with presentMark added.
	merge  *syntax.Merge
	source syntax.Relation
}

// presentMark is a column that no script can name, and that is null where an outer join found no partner.
const presentMark = "present\x00"

// Update starts an UPDATE or a DELETE.
func (env *Environment) Update(command *syntax.Command, node *syntax.Update, table *serde.Table) *Edit {
	return &Edit{env: env, command: command, table: table, name: node.Table, alias: node.Table.Table,
		clauses: []syntax.MergeClause{{Condition: node.Where, Set: node.Set}}}
}

// Merge starts a MERGE.
func (env *Environment) Merge(command *syntax.Command, node *syntax.Merge, table *serde.Table) *Edit {
	e := &Edit{env: env, command: command, table: table, name: node.Table, alias: cmp.Or(node.Alias.Text, node.Table.Table), clauses: node.Matched, merge: node}
	e.source = &syntax.SharedFrom{Input: e.marked(node.Source, node.SourceAlias.Text)}
	return e
}

func (e *Edit) marked(from syntax.Relation, alias string) syntax.Relation {
	items := []syntax.SelectItem{{Expr: &syntax.Star{Span: e.name.Span}}, {Expr: e.always(), Aliases: []syntax.Name{{Text: presentMark}}}}
	return &syntax.Subquery{Query: e.query(items, from, nil), Alias: syntax.Name{Span: e.name.Span, Text: alias}}
}

func (e *Edit) query(items []syntax.SelectItem, from syntax.Relation, where syntax.Expr, groupBy ...syntax.Expr) *syntax.Query {
	return &syntax.Query{Body: &syntax.Select{Span: e.name.Span, Items: items, From: from, Where: where, GroupBy: groupBy}}
}

func (e *Edit) always() syntax.Expr {
	return &syntax.Literal{Span: e.name.Span, Kind: syntax.BooleanLiteral, Text: "true"}
}

func (e *Edit) operator(symbol string, args ...syntax.Expr) syntax.Expr {
	return &syntax.Operator{Span: args[0].Place(), Symbol: symbol, Args: args}
}

// both leaves out a second condition that is nil.
func (e *Edit) both(first, second syntax.Expr) syntax.Expr {
	if second == nil {
		return first
	}
	return e.operator("and", first, second)
}

func (e *Edit) joined(kind syntax.JoinKind, left, right syntax.Relation) syntax.Relation {
	return &syntax.Join{Span: e.name.Span, Kind: kind, Left: left, Right: right, On: e.merge.On}
}

// Header names the columns of the query that UpdateDeleteSemanticAnalyzer makes of an UPDATE or a DELETE. A MERGE has none here.
func (e *Edit) Header() []string {
	if e.merge != nil {
		return nil
	}
	names, set := []string{"row__id"}, e.clauses[0].Set
	for i := 0; len(set) > 0 && i < len(e.table.Data); i++ {
		name := e.table.Data[i].Name
		if slices.ContainsFunc(set, func(a syntax.Assignment) bool { return a.Column.Text == name }) {
			name = "_c" + strconv.Itoa(len(names))
		}
		names = append(names, name)
	}
	return append(names, columnNames(e.table.Keys)...)
}

// ChangesRows is false for a MERGE that only inserts.
func (e *Edit) ChangesRows() bool { return len(e.clauses) > 0 }

// Search binds the first job. It prints a line for each of the partitions that has rows to change: its place in the
// list, a tab, and the most source rows that one of its rows meets. If exact is false, the rows may differ the next time.
func (e *Edit) Search(partitions []catalog.Partition) (job *Job, exact bool, err error) {
	at := e.name.Span
	origin, one := syntax.Expr(&syntax.Literal{Span: at, Kind: syntax.StringLiteral, Text: "0"}), &syntax.Literal{Span: at, Kind: syntax.NumberLiteral, Text: "1"}
	if len(e.table.Keys) > 0 {
		origin = columnAt(at, e.alias, originKey)
	}
	items := []syntax.SelectItem{{Expr: origin, Aliases: []syntax.Name{{Text: "origin"}}}, {Expr: one, Aliases: []syntax.Name{{Text: "partners"}}}}
	var rows *syntax.Query
	if e.merge == nil {
		if rows = e.query(items, standInAs(at, e.alias), e.clauses[0].Condition); len(e.table.Keys) == 0 {
			rows.Limit = &syntax.Limit{Count: 1}
		}
	} else {
		items[1].Expr = &syntax.Call{Span: at, Name: syntax.Name{Span: at, Text: "count"}, Args: []syntax.Expr{one}}
		rows = e.query(items, e.joined(syntax.Inner, standInAs(at, e.alias), e.source), nil, origin, columnAt(at, e.alias, rowIDColumn))
	}
	origin = columnAt(at, "found", "origin")
	most := &syntax.Call{Span: at, Name: syntax.Name{Span: at, Text: "max"}, Args: []syntax.Expr{columnAt(at, "found", "partners")}}
	env := e.env.withOrigins(e.table.Table, partitions)
	env.needsRowIDs = e.merge != nil
	job, err = env.Print(e.command,
		e.query([]syntax.SelectItem{{Expr: origin}, {Expr: most}}, &syntax.Subquery{Query: rows, Alias: syntax.Name{Span: at, Text: "found"}}, nil, origin))
	return job, err == nil && e.env.repeatable(job.Plan), err
}

// repeatable reports whether a plan is sure to give the same rows each time.
func (env *Environment) repeatable(p *plan.Plan) bool {
	same := true
	plan.Walk(p, func(node plan.Node) {
		_, runsProgram := node.(*plan.Pipe)
		same = same && !runsProgram && !slices.ContainsFunc(plan.Expressions(node), func(e *expr.Expr) bool {
			return e.IsVolatile(env.Functions)
		})
	})
	return same
}

// Write binds the second job. If the statement ChangesRows, its first part gives the new
// content of the partitions, as Rewrite does. If it inserts, its last part is that INSERT.
func (e *Edit) Write(partitions []catalog.Partition) (*Job, error) {
	return e.env.withOrigins(e.table.Table, partitions).bindJob(e.command, func(b *binder) *Job {
		b.rewrites = true
		var parts []*Job
		if e.ChangesRows() {
			parts = append(parts, b.store(e.name, e.survivors(b), unconstrained(e.table)))
		}
		if e.merge != nil && e.merge.NotMatched != nil {
			parts = append(parts, b.insert(e.insertion(), e.table))
		}
		return together(parts)
	})
}

func (e *Edit) insertion() *syntax.Insert {
	clause, items := e.merge.NotMatched, []syntax.SelectItem{}
	for _, v := range clause.Values {
		items = append(items, itemOf(v))
	}
	from := e.joined(syntax.LeftOuter, e.source, e.marked(&syntax.TableRef{Name: e.name}, e.alias))
	where := e.both(e.operator("is null", columnAt(e.name.Span, e.alias, presentMark)), clause.Condition)
	return &syntax.Insert{Table: e.name, Columns: clause.Columns, Query: e.query(items, from, where), Implied: true}
}

// conditions says which rows each clause takes. As in UpdateDeleteSemanticAnalyzer,
// a row for which the first clause's condition is null goes to neither.
func (e *Edit) conditions() (conditions []syntax.Expr) {
	if e.merge == nil {
		return []syntax.Expr{cmp.Or(e.clauses[0].Condition, e.always())}
	}
	left := columnAt(e.name.Span, e.merge.SourceAlias.Text, presentMark)
	for _, clause := range e.clauses {
		if conditions = append(conditions, e.both(left, clause.Condition)); clause.Condition != nil {
			left = e.both(left, e.operator("not", clause.Condition))
		}
	}
	return conditions
}

// survivors gives the rows of the partitions as they are to be.
func (e *Edit) survivors(b *binder) relation {
	items, conditions := storedItems(e.name.Span, e.alias, e.table), e.conditions()
	stored := len(items)
	for _, condition := range conditions {
		items = append(items, itemOf(condition))
	}
	for _, clause := range e.clauses {
		for _, set := range clause.Set {
			items = append(items, itemOf(set.Value))
		}
	}
	from := syntax.Relation(standInAs(e.name.Span, e.alias))
	if e.merge != nil {
		from = e.joined(syntax.LeftOuter, from, e.source)
	}
	query, defaults := b.withoutDefaults(e.query(items, from, nil))
	rows := b.bindQuery(nil, query)
	if len(rows.columns) != len(items) {
		b.fail(RejectedAtCompiling, e.name, "SET takes one value for each column")
	}
	for node := rows.node; len(plan.Inputs(node)) == 1; node = plan.Inputs(node)[0] {
		if _, ok := node.(*plan.Window); ok {
			b.refuse(e.name, "window functions in SET")
		}
	}
	// Each condition is computed once, however many columns depend on it.
	deciding, takes := &plan.Project{Input: rows.node}, make([]value, len(conditions))
	for _, c := range rows.node.Columns() {
		deciding.Outputs = append(deciding.Outputs, plan.Keep(c))
	}
	for i, node := range conditions {
		decided := b.ids.Define(coalesce(b.boolean(node, rows.columns[stored+i].value), literal(types.Boolean, false)).Expr)
		deciding.Outputs, takes[i] = append(deciding.Outputs, decided), condition(decided.Column().Ref())
	}
	rows.node = deciding
	next := stored + len(conditions)
	for i, clause := range e.clauses {
		if clause.Set == nil {
			rows.filter(test(function.Not, takes[i]))
		}
		for n, set := range clause.Set {
			place, given := e.placeOf(b, set.Column, clause.Set[:n]), rows.columns[next].value
			if slices.Contains(defaults, next) {
				given = b.defaultOf(e.table.Table, e.table.Data[place].Name)
			}
			rows.columns[place].value = choice(takes[i], b.assigned(set.Value, given, e.table.Data[place]), rows.columns[place].value)
			next++
		}
	}
	rows.columns = rows.columns[:stored]
	// Constraints hold only for the rows that are updated. The first column carries their checks.
	if place := slices.IndexFunc(e.clauses, func(clause syntax.MergeClause) bool { return clause.Set != nil }); place >= 0 && len(e.table.Constraints) > 0 {
		unchecked := rows.columns[0].value
		b.enforce(e.table, rows.columns)
		rows.columns[0].value = choice(takes[place], rows.columns[0].value, unchecked)
	}
	return rows
}

// placeOf finds a column that SET may change.
func (e *Edit) placeOf(b *binder, name syntax.Name, earlier []syntax.Assignment) int {
	names := columnNames(e.table.Data)
	place := slices.Index(names, name.Text)
	switch {
	case slices.Contains(columnNames(e.table.Keys), name.Text):
		b.fail(UpdatesPartition, name, "%s is a partition key, which cannot be updated", name.Text)
	case e.table.Buckets != nil && slices.Contains(e.table.Buckets.Columns, name.Text):
		b.fail(UpdatesBucket, name, "%s chooses the bucket, and so cannot be updated", name.Text)
	case place < 0:
		b.check(UnknownAssignment, name, diag.Errorf("%s has no column %s", e.table.Name, name.Text).WithHint("%s", Suggest(name.Text, "columns", names)))
	case slices.ContainsFunc(earlier, func(set syntax.Assignment) bool { return set.Column.Text == name.Text }):
		b.fail(RejectedAtCompiling, name, "the column %s is set twice", name.Text)
	}
	return place
}
