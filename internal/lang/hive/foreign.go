package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// This file lets another language's plan read and write tables, as HCatalog does.

// ForeignWrite says which table a sink fills.
type ForeignWrite struct {
	// Insert has the table and its static partition. Its Columns name the sink's fields.
	Insert *syntax.Insert
	Table  *serde.Table
}

// Foreign gives a plan the tables that some of its scans and sinks stand for. Such a scan's fields count the table's
// columns and then its keys. Writes has an entry for each sink, which may be nil, and so has the result's Parts.
func (env *Environment) Foreign(command *syntax.Command, p *plan.Plan, reads map[*plan.Scan]syntax.TableName, writes []*ForeignWrite) (*Job, error) {
	return env.bindJob(command, func(b *binder) *Job {
		b.ids = plan.IDsAfter(p)
		tables := map[plan.Node]plan.Node{}
		plan.Walk(p, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok && reads[scan].Table != "" {
				tables[scan] = b.foreignScan(reads[scan], scan)
			}
		})
		job := &Job{Plan: new(plan.Plan)}
		for i, sink := range plan.Replace(p, tables).Sinks {
			part := &Job{Plan: &plan.Plan{Sinks: []*plan.Write{sink}}}
			if writes[i] != nil {
				part = b.foreignStore(writes[i], sink)
				part.Plan.Sinks[0].Target, part.Plan.Sinks[0].Source = sink.Target, sink.Source
			}
			job.Parts, job.Plan.Sinks = append(job.Parts, part), append(job.Plan.Sinks, part.Plan.Sinks[0])
		}
		return job
	})
}

func (b *binder) foreignScan(name syntax.TableName, wanted *plan.Scan) plan.Node {
	table := b.scan(&syntax.TableRef{Name: name})
	project := &plan.Project{Input: table.node}
	for _, field := range wanted.Fields {
		if field.Index >= len(table.columns) || !table.columns[field.Index].typ.Equal(types.FromVector(field.Column.Type)) {
			b.fail(TaskFailed, name, "the columns of %s have changed since the script was read", name.Table)
		}
		project.Outputs = append(project.Outputs, plan.Definition{ID: field.Column.ID, Expr: exact(table.columns[field.Index].value).Expr})
	}
	return project
}

// foreignStore matches fields to columns by name. A column with no field is null.
func (b *binder) foreignStore(write *ForeignWrite, sink *plan.Write) *Job {
	node, table := write.Insert, write.Table
	static := b.staticValues(node.Table, table, node.Partition)
	result := relation{node: sink.Input}
	for i, target := range slices.Concat(table.Data, table.Keys[len(static):]) {
		place := slices.IndexFunc(node.Columns, func(name syntax.Name) bool { return name.Text == target.Name })
		given := literalOf(target.Type, nil)
		if place >= 0 {
			given = b.fitted(node.Table, value{Expr: sink.Fields[place], typ: types.FromVector(sink.Fields[place].Type)}, target.Type)
		} else if i >= len(table.Data) {
			b.fail(TargetMismatch, node.Table, "the partition key %s needs a value, or a field of its name", target.Name)
		}
		result.columns = append(result.columns, column{name: target.Name, value: given})
	}
	job := b.store(node.Table, result, table)
	job.StaticValues = static
	return job
}

// fitted follows HCatBaseStorer.getJavaObj. An array comes as structs, which are opened unless the column's elements are structs too.
func (b *binder) fitted(at syntax.Node, v value, to types.Type) value {
	member := func(of value, i int) value { return value{Expr: expr.Field(of.Expr, i), typ: of.typ.Members[i].Type} }
	if v.typ.IsPrimitive() && to.IsPrimitive() {
		return b.inRange(at, v, to)
	} else if v.typ.Kind != to.Kind || to.Kind == types.Struct && len(v.typ.Members) != len(to.Members) {
		b.fail(TargetMismatch, at, "%s cannot be stored as %s", v.typ, to)
	}
	switch to.Kind {
	case types.Array:
		element := b.ids.New(v.Type.Element)
		content := value{Expr: element.Ref(), typ: v.typ.Element()}
		if to.Element().Kind != types.Struct && len(content.typ.Members) > 0 {
			content = member(content, 0)
		}
		return exact(value{Expr: expr.Each(v.Expr, element, b.fitted(at, content, to.Element()).Expr), typ: to})
	case types.Map:
		pairs := types.ArrayOf(types.Type{Kind: types.Struct, Members: v.typ.Members})
		return call(function.Retype, to, b.fitted(at, call(function.Retype, pairs, v), types.ArrayOf(types.Type{Kind: types.Struct, Members: to.Members})))
	}
	fields := make([]value, len(to.Members))
	for i, target := range to.Members {
		fields[i] = b.fitted(at, member(v, i), target.Type)
	}
	return choice(test(function.IsNull, v), literalOf(to, nil), call(function.MakeStruct, to, fields...))
}

// inRange gives null for a value that the column could hold only in part. A decimal comes as text.
func (b *binder) inRange(at syntax.Node, v value, to types.Type) value {
	if v.typ.Kind == types.Binary && to.Kind != types.Binary {
		v = convert(v, types.Of(types.String))
	}
	fitted := b.cast(at, v, to)
	narrow, wide := fitted, v
	switch {
	case to.Kind == types.Decimal:
		wide = b.cast(at, v, types.Type{Kind: types.Decimal, Precision: 38, Scale: 38 - to.Precision + to.Scale})
	case to.Kind == types.Char:
		narrow = b.cast(at, v, types.Type{Kind: types.Varchar, Length: to.Length})
	case to.Kind == types.Varchar, to.Kind == types.Date && v.typ.Kind == types.Timestamp, to.IsInteger() && v.typ.IsInteger() && to.Kind < v.typ.Kind:
	default:
		return fitted
	}
	return choice(b.compare(at, "=", b.cast(at, narrow, wide.typ), wide), fitted, literalOf(to, nil))
}
