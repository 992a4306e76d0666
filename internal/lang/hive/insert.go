package hive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
)

// The codes of failed writes.
const (
	ExternalInsert     Code = 10071
	OutputRepeated     Code = 10087
	DynamicDisabled    Code = 10095
	DynamicStrict      Code = 10096
	ImmutableTable     Code = 10256
	CannotCompact      Code = 10286
	UpdatesPartition   Code = 10292
	NoTransactions     Code = 10294
	NotTransactional   Code = 10297
	UpdatesBucket      Code = 10302
	UnknownAssignment  Code = 10408
	SampleNeedsColumns Code = 10060
)

// Inserts binds one or more INSERTs as one job, which has a Part for each. The table of one that writes a directory is nil.
func (env *Environment) Inserts(command *syntax.Command, nodes []*syntax.Insert, tables []*serde.Table) (*Job, error) {
	return env.bindJob(command, func(b *binder) *Job {
		parts := make([]*Job, len(nodes))
		for i, node := range nodes {
			if node.Directory != nil {
				parts[i] = b.insertDirectory(node)
			} else {
				parts[i] = b.insert(node, tables[i])
			}
		}
		return together(parts)
	})
}

// together makes one plan of jobs with one sink each, and gives those sinks different targets.
func together(parts []*Job) *Job {
	job := &Job{Plan: new(plan.Plan), Parts: parts}
	for i, part := range parts {
		if i > 0 {
			part.Plan.Sinks[0].Target = Target + strconv.Itoa(i)
		}
		job.Plan.Sinks, job.Header = append(job.Plan.Sinks, part.Plan.Sinks[0]), part.Header
	}
	return job
}

// sharedFrom binds a FROM clause the first time that it is asked for.
func (b *binder) sharedFrom(node *syntax.SharedFrom, bind func() relation) relation {
	if b.sharedNode != node {
		b.shared = bind()
		b.sharedNode = node
	}
	result := b.shared
	result.columns = slices.Clone(result.columns)
	return result
}

// insertDirectory writes as into a table of the columns _col0, _col1 and so on.
func (b *binder) insertDirectory(node *syntax.Insert) *Job {
	result := b.bindQuery(nil, node.Query)
	table := &catalog.Table{Storage: b.storage(node.Format, b.storedAs(syntax.Name{Text: string(serde.Text)}))}
	for i, c := range result.columns {
		table.Columns = append(table.Columns, catalog.Column{Name: "_col" + strconv.Itoa(i), Type: c.typ.String()})
	}
	return b.store(node.Directory, result, b.open(node.Directory, table))
}

func (b *binder) insert(node *syntax.Insert, table *serde.Table) *Job {
	values := b.staticValues(node.Table, table, b.impliedPartition(node, table))
	dynamic := table.Keys[len(values):]
	if len(dynamic) > 0 {
		b.checkDynamic(node, len(values))
	}
	result := b.bindQuery(nil, node.Query)
	result.columns = b.arrange(node, table, slices.Concat(table.Data, dynamic), result.columns)
	for i, key := range result.columns[len(table.Data):] {
		if !key.typ.IsPrimitive() {
			b.fail(TargetMismatch, node.Table, "the key %s is %s, but the query gives %s", dynamic[i].Name, dynamic[i].Type, key.typ)
		}
	}
	job := b.store(node.Table, result, table)
	job.StaticValues = values
	return job
}

// checkDynamic applies the guards on dynamic partitions that a script has switched on.
func (b *binder) checkDynamic(node *syntax.Insert, static int) {
	const enabled, mode = "hive.exec.dynamic.partition", "hive.exec.dynamic.partition.mode"
	switch {
	case node.IfNotExists:
		b.fail(RejectedAtCompiling, node.Partition, "IF NOT EXISTS needs a value for every key")
	case strings.EqualFold(b.Settings.Property(enabled), "false"):
		b.check(DynamicDisabled, node.Table, diag.Errorf("dynamic partitions are switched off").WithHint("Give every key a value, or SET %s=true.", enabled))
	case static == 0 && strings.EqualFold(b.Settings.Property(mode), "strict"):
		b.check(DynamicStrict, node.Table, diag.Errorf("in strict mode, the first partition key needs a value").WithHint("Give it one, or SET %s=nonstrict.", mode))
	}
}

// impliedPartition makes every key dynamic in an INSERT that has no PARTITION, as Hive 3 does.
func (b *binder) impliedPartition(node *syntax.Insert, table *serde.Table) syntax.PartitionSpec {
	spec := node.Partition
	for i := 0; node.Partition.Keys == nil && i < len(table.Keys); i++ {
		spec.Keys = append(spec.Keys, syntax.PartitionKey{Name: syntax.Name{Text: table.Keys[i].Name}})
	}
	return spec
}

// arrange puts a query's columns in the order of the targets, with the default for those that the INSERT does not list.
func (b *binder) arrange(node *syntax.Insert, table *serde.Table, targets []serde.Column, given []column) []column {
	if node.Columns == nil {
		if len(given) != len(targets) {
			b.fail(TargetMismatch, node.Table, "%s has %d columns, but the statement gives %d", table.Name, len(targets), len(given))
		}
		return given
	}
	if len(given) != len(node.Columns) {
		b.fail(RejectedAtCompiling, node.Table, "the INSERT lists %d columns, but the statement gives %d", len(node.Columns), len(given))
	}
	names, arranged := columnNames(targets), make([]column, len(targets))
	for i, name := range names {
		arranged[i].value = b.defaultOf(table.Table, name)
	}
	for i, name := range node.Columns {
		place := slices.Index(names, name.Text)
		if place < 0 {
			b.check(RejectedAtCompiling, name, diag.Errorf("%s has no column %s", table.Name, name.Text).WithHint("%s", Suggest(name.Text, "columns", names)))
		}
		if arranged[place].name != "" {
			b.fail(RejectedAtCompiling, name, "the column %s is listed twice", name.Text)
		}
		arranged[place] = given[i]
	}
	return arranged
}

// store converts a result to a table's columns, and writes it in the table's format.
// Any further columns choose the partition, by their own text: Hive does not cast them.
func (b *binder) store(at syntax.Node, result relation, table *serde.Table) *Job {
	files, err := table.Writing()
	b.check(RejectedAtCompiling, at, err)
	if given := len(result.columns); given < len(table.Data) || given > len(table.Data)+len(table.Keys) {
		b.fail(TargetMismatch, at, "the schema has %d columns, but the statement gives %d", len(table.Data), given)
	}
	converted := false
	for i, target := range table.Data {
		source := &result.columns[i]
		fitted, ok := b.tryCast(source.value, target.Type)
		if !ok {
			b.fail(TargetMismatch, at, "the column %s is %s, but the query gives %s", target.Name, target.Type, source.typ)
		}
		source.value, converted = fitted, converted || !source.typ.Equal(target.Type)
	}
	for i := range result.columns {
		if converted {
			result.columns[i].table, result.columns[i].name = "", "_col"+strconv.Itoa(i)
		}
	}
	b.enforce(table, result.columns)
	if table.Buckets != nil {
		result = b.dealToBuckets(result, table)
	}
	keys := result.columns[len(table.Data):]
	result.columns = result.columns[:len(table.Data)]
	job := b.job(result, files.Spec, func(v value) value { return b.writeField(files.Layout, v) })
	for _, key := range keys {
		write := job.Plan.Sinks[0]
		write.Fields, write.FolderKeys = append(write.Fields, decoded(b.keyText(key.value)).Expr), len(keys)
	}
	if write := job.Plan.Sinks[0]; files.Packed {
		write.Fields = append([]*expr.Expr{packedRow(result.columns).Expr}, write.Fields[len(table.Data):]...)
	}
	if folder, ok := skewFolder(table, result.columns); ok {
		write := job.Plan.Sinks[0]
		write.Fields, write.FolderKeys, job.Skewed = append(write.Fields, folder.Expr), write.FolderKeys+1, true
	}
	job.Files = files
	return job
}
