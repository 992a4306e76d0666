package hive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// The codes of failures that have to do with views.
const (
	ViewColumnMismatch    Code = 10084
	ViewPartitionTotal    Code = 10092
	ViewPartitionMismatch Code = 10093
	WrongKind             Code = 10131
	NotAView              Code = 10218
	ViewHasPartitions     Code = 10217
)

// maxViewDepth bounds how many views may lie on top of each other.
const maxViewDepth = 100

// views is the binder's state for them.
type views struct {
	// within lists the views whose queries are being bound, outermost first.
	within []*catalog.Table
	// expansion is set while the query of a new view is bound, but not inside the views that it reads.
	expansion *expansion
}

// source looks up a table or a view that FROM names. Inside a view, names mean what they did when it was defined.
func (b *binder) source(name syntax.TableName) *catalog.Table {
	inView := len(b.within) > 0 && b.within[len(b.within)-1].View != nil
	if inView {
		name.Database = cmp.Or(name.Database, b.within[len(b.within)-1].View.Database)
	}
	table, err := b.Table(name)
	b.check(RejectedAtCompiling, name, err)
	if table.Temporary && len(b.within) > 0 {
		b.fail(RejectedAtCompiling, name, "the view %s cannot read the temporary table %s", b.within[len(b.within)-1].FullName(), table.FullName())
	}
	if b.expansion != nil {
		opened := b.open(name, table)
		b.expansion.table(b.command, name, table, columnNames(slices.Concat(opened.Data, opened.Keys)))
	}
	return table
}

// asSeen leaves out the columns that a table gained after the view that reads it was defined, and keeps the old order.
func (b *binder) asSeen(table *catalog.Table, r relation) relation {
	if len(b.within) == 0 || b.within[len(b.within)-1].View == nil || b.within[len(b.within)-1].View.RunsExpanded {
		return r
	}
	seen, opened := b.within[len(b.within)-1].View.Seen[table.FullName()], b.open(syntax.Span{}, table)
	declared := r.columns[:len(opened.Data)+len(opened.Keys)]
	var kept []column
	for _, name := range seen {
		if i := slices.IndexFunc(declared, func(c column) bool { return c.name == name }); i >= 0 {
			kept = append(kept, declared[i])
		}
	}
	r.columns = append(kept, r.columns[len(declared):]...)
	return r
}

// bindView binds a view's query in place of its name.
func (b *binder) bindView(at syntax.Node, view *catalog.Table) relation {
	if i := slices.IndexFunc(b.within, func(other *catalog.Table) bool { return other.FullName() == view.FullName() }); i >= 0 {
		var cycle []string
		for _, other := range append(slices.Clip(b.within[i:]), view) {
			cycle = append(cycle, other.FullName())
		}
		b.fail(RejectedAtCompiling, at, "a view cannot read itself: %s", strings.Join(cycle, " -> "))
	}
	if len(b.within) >= maxViewDepth {
		b.refuse(at, "views that lie more than %d deep", maxViewDepth)
	}
	outer, command := b.views, b.command
	if len(b.within) == 0 || b.within[len(b.within)-1].View == nil {
		defer blame(b.position(at), "the view "+view.FullName())
	}
	text := view.View.Query
	if view.View.RunsExpanded {
		text = view.View.Expanded
	}
	b.views, b.command = views{within: append(slices.Clip(b.within), view)}, syntax.Stored("the view "+view.FullName(), text)
	query, err := syntax.ParseQuery(b.command)
	b.check(RejectedAtCompiling, syntax.Span{}, err)
	b.needsJob = b.needsJob || query.Limit != nil
	result := b.project(b.bindQuery(nil, query))
	b.views, b.command = outer, command

	declared := slices.Concat(view.Columns, view.PartitionKeys)
	if len(result.columns) != len(declared) {
		b.check(InvalidColumn, at, diag.Errorf("the view %s has %d columns, but its query now gives %d", view.FullName(), len(declared), len(result.columns)).
			WithHint("A table under it has lost a column. Define the view again."))
	}
	for i, c := range declared {
		result.columns[i].name = c.Name
	}
	return result
}

// blame is deferred to move a failure in stored text to the place in the script that made use of it.
func blame(position diag.Position, stored string) {
	problem := recover()
	if failure, ok := problem.(*Failure); ok {
		moved := diag.New(failure.Message.Kind, "in %s: %w", stored, failure.Message.Unwrap()).WithHint("%s", failure.Message.Hint)
		panic(&Failure{failure.Code, moved.At(position)})
	} else if problem != nil {
		panic(problem)
	}
}

// bindDefinition binds the query of a new view, and gives the view its record.
func (b *binder) bindDefinition(view *catalog.Table, node syntax.Definition, database string) relation {
	view.View = nil
	b.views = views{within: []*catalog.Table{view}, expansion: newExpansion()}
	result := b.bindQuery(nil, node.Query)
	view.View = &catalog.View{
		Query: b.command.Text[node.Start:node.End], Expanded: b.expansion.text(b.command, node), Database: database, Seen: b.expansion.seen,
	}
	b.views = views{}
	return result
}

// DefineView gives a view its query, columns and properties. Database is the current one.
func (env *Environment) DefineView(command *syntax.Command, node *syntax.CreateView, view *catalog.Table, database string) (err error) {
	defer catch(&err)
	b := &binder{Environment: env, command: command}
	result := b.bindDefinition(view, node.As, database)
	b.chooseBucketHash(view)
	view.Columns, view.Storage = nil, b.storedAs(syntax.Name{Span: node.Name.Span, Text: b.Settings.Property(serde.DefaultFormat)})
	for _, c := range result.columns {
		view.Columns = b.addColumn(view.Columns, syntax.ColumnDefinition{Name: syntax.Name{Span: node.Name.Span, Text: c.name}, Type: syntax.Type{Type: c.typ}})
	}
	if node.Columns != nil {
		if len(node.Columns) != len(view.Columns) {
			b.fail(ViewColumnMismatch, node.Name, "the view lists %d columns, but its query gives %d", len(node.Columns), len(view.Columns))
		}
		var items []string
		view.Columns = nil
		for i, c := range node.Columns {
			c.Type.Type = result.columns[i].typ
			view.Columns, items = b.addColumn(view.Columns, c), append(items, Quote(result.columns[i].name)+" AS "+Quote(c.Name.Text))
		}
		view.View.Expanded = "SELECT " + strings.Join(items, ", ") + " FROM (" + view.View.Expanded + ") " + Quote(view.FullName())
	}
	data := len(view.Columns) - len(node.PartitionKeys)
	for i, key := range node.PartitionKeys {
		if data < 0 || view.Columns[data+i].Name != key.Text {
			b.fail(ViewPartitionMismatch, key, "PARTITIONED ON must list the view's last columns, in order")
		}
	}
	if data == 0 {
		b.fail(ViewPartitionTotal, node.Name, "a view needs a column that is not a partition key")
	}
	view.Columns, view.PartitionKeys = view.Columns[:data:data], view.Columns[data:]
	for _, property := range node.Properties {
		view.Properties[property.Key] = property.Value
	}
	if node.Comment != nil {
		view.Properties["comment"] = node.Comment.Value
	}
	return nil
}

// DefineMaterializedView returns the record of a query whose rows a table is to keep.
func (env *Environment) DefineMaterializedView(command *syntax.Command, node syntax.Definition, name syntax.TableName, database string) (view *catalog.View, err error) {
	defer catch(&err)
	table := &catalog.Table{Database: name.Database, Name: name.Table}
	(&binder{Environment: env, command: command}).bindDefinition(table, node, database)
	return table.View, nil
}

// Rebuild binds the job that fills a materialized view afresh.
func (env *Environment) Rebuild(command *syntax.Command, at syntax.Node, view *serde.Table) (*Job, error) {
	return env.bindJob(command, func(b *binder) *Job { return together([]*Job{b.store(at, b.bindView(at, view.Table), view)}) })
}
