package hive

import (
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// splitBytes is Hive's mapreduce.input.fileinputformat.split.maxsize.
const splitBytes = 256_000_000

// open reads a table's definition as its SerDe does.
func (b *binder) open(at syntax.Node, table *catalog.Table) *serde.Table {
	opened, err := serde.Open(table, b.Settings)
	b.check(RejectedAtCompiling, at, err)
	return opened
}

func (b *binder) scan(node *syntax.TableRef) relation {
	name, definition := node.Name, b.source(node.Name)
	if definition.Kind == catalog.VirtualView {
		b.requirePlainRef(node)
		return b.asSeen(definition, b.bindView(name, definition))
	}
	table := b.open(name, definition)
	b.checkOnline(name, "the table "+table.FullName(), table.Properties)
	var result relation
	if table.HBase != nil {
		result = b.scanHBase(node, b.withProperties(node, table))
	} else {
		node = b.sampledForTest(node, table)
		result = b.scanFolders(node, table)
	}
	for i := range result.columns {
		result.columns[i].table, result.columns[i].rank = "", result.columns[i].Column
		result.columns[i].virtual, result.columns[i].partitionKey = i >= len(table.Data)+len(table.Keys), i >= len(table.Data)
	}
	return b.asSeen(definition, b.sampleRows(node, table, result))
}

func (b *binder) scanFolders(node *syntax.TableRef, table *serde.Table) relation {
	var scans []relation
	for _, portion := range b.folders(node.Name, table) {
		portion.stored = b.withProperties(node, portion.stored)
		scans = append(scans, b.scanPortion(node.Name, node.Sample, table, portion))
	}
	return b.joinPortions(scans)
}

// scanPortion gives the columns of a table from folders that are stored in one way.
func (b *binder) scanPortion(name syntax.TableName, sample *syntax.Sample, table *serde.Table, portion portion) relation {
	stored := portion.stored.Readable()
	files, err := stored.Reading()
	b.check(RejectedAtCompiling, name, err)
	scan := &plan.Scan{Source: plan.Source{Position: b.position(name)}, Format: files.Spec, Constants: portion.constants}
	if len(table.Keys) == 0 {
		// Anything but a number leaves 0, which stands for none.
		scan.Rows, _ = strconv.ParseInt(table.Properties["numRows"], 10, 64)
	}
	result := relation{node: scan}
	for i, c := range table.Data {
		v := literalOf(c.Type, nil)
		if i < len(stored.Data) {
			v = b.evolve(name, b.scanField(name, scan, stored, files, i), c.Type)
		}
		if v.typ = c.Type; table.Container != serde.ORC && table.Container != serde.Parquet {
			// Only those two show the names of fields in the letter case of the definition.
			v.typ = c.Type.Unspelt()
		}
		result.columns = append(result.columns, column{name: c.Name, value: v})
	}
	for i, key := range table.Keys {
		read := plan.ScanField{Column: b.ids.New(key.Type.Vector()), Index: i, Constant: true}
		scan.Fields = append(scan.Fields, read)
		result.columns = append(result.columns, column{name: key.Name, value: value{Expr: read.Column.Ref(), typ: key.Type}})
	}
	for _, virtual := range b.virtualNames(table) {
		if stored.InputInJava() && (virtual == fileNameColumn || virtual == offsetColumn) {
			b.check(RejectedAtCompiling, name, syntax.Refusal(virtual+" with an input format from a jar"))
		}
		result.columns = append(result.columns, b.virtualColumn(scan, stored, virtual))
	}
	var inputs []format.Input
	listings, err := b.Files(name, stored, portion.folders)
	b.check(TaskFailed, name, err)
	for partition, folder := range portion.folders {
		listing, err := portion.stored.Add(files, folder, listings[partition])
		b.check(TaskFailed, name, err)
		for _, file := range b.sampleFiles(sample, portion.stored, listing) {
			file.Partition = partition
			inputs, result.bytes = append(inputs, file), result.bytes+file.Size
		}
	}
	scan.Splits = b.splits(sample, inputs)
	return b.project(result)
}

// scanField has a scan read one of a table's columns.
func (b *binder) scanField(at syntax.Node, scan *plan.Scan, table *serde.Table, files *serde.Files, index int) value {
	if table.InJava() {
		return field(b.deserialized(at, scan, table), index)
	} else if files.Packed {
		return field(b.unpackedRow(scan, table), index)
	}
	declared := table.Data[index].Type
	stored := declared
	if files.Layout != nil {
		stored = types.Of(types.Binary)
	}
	read := plan.ScanField{Column: b.ids.New(stored.Vector()), Index: index}
	scan.Fields = append(scan.Fields, read)
	v := readField(files.Layout, value{Expr: read.Column.Ref(), typ: stored}, declared)
	if table.Container == serde.Avro && declared.Contains(types.Map) {
		v = call(hivefn.AvroMapOrder, declared, v)
	} else if table.Container == serde.ORC && declared.Contains(types.Map) && !b.has(release.OrderedORCMaps) {
		v = call(hivefn.ORCMapOrder, declared, v)
	}
	return v
}

// unpackedRow has a scan read lines that each hold a row. It must come before the scan's other fields.
func (b *binder) unpackedRow(scan *plan.Scan, table *serde.Table) value {
	line, row := types.Of(types.Binary), types.Type{Kind: types.Struct}
	if len(scan.Fields) == 0 {
		scan.Fields = []plan.ScanField{{Column: b.ids.New(line.Vector())}}
	}
	for _, c := range table.Data {
		row.Members = append(row.Members, types.Member{Name: c.Name, Type: c.Type})
	}
	return call(hivefn.UnpackRow, row, value{Expr: scan.Fields[0].Column.Ref(), typ: line}, literal(types.String, row.String()))
}

// packedRow undoes unpackedRow.
func packedRow(columns []column) value {
	row, fields := types.Type{Kind: types.Struct}, make([]value, len(columns))
	for i, c := range columns {
		row.Members, fields[i] = append(row.Members, types.Member{Name: strconv.Itoa(i), Type: c.typ}), c.value
	}
	return call(hivefn.PackRow, types.Of(types.Binary), exact(call(function.MakeStruct, row, fields...)))
}

// readField parses a field that a layout spells. With no layout, it already has its type.
func readField(layout *hivefn.Layout, stored value, t types.Type) value {
	switch {
	case layout == nil:
		return stored
	case t.Kind == types.String && layout.Escape == nil:
		return text(function.Retype, stored)
	case t.IsNumber():
		return call(hivefn.Parse, t, stored)
	default:
		return call(hivefn.ReadField, t, stored, literal(types.String, layout.String()), literal(types.String, t.String()))
	}
}

func nestedAsJSON(files *serde.Files, v value) value {
	if files.NestedJSON && (!v.typ.IsPrimitive() || v.typ.Kind == types.Binary) {
		return text(hivefn.PrintJSON, exact(v))
	}
	return v
}

// writeField undoes readField.
func (b *binder) writeField(layout *hivefn.Layout, v value) value {
	switch {
	case layout == nil:
		return v
	case v.typ.Kind == types.Decimal:
		v = text(hivefn.FormatPadded, b.narrowed(v))
	case v.typ.IsNumber(), v.typ.Kind == types.String && layout.Escape == nil:
		v = convert(v, types.Of(types.String))
	default:
		v = text(hivefn.WriteField, exact(v), literal(types.String, layout.String()))
	}
	return convert(v, types.Of(types.Binary))
}

// partitionedScan is one use of a partitioned table in a statement.
type partitionedScan struct {
	name       syntax.TableName
	table      *serde.Table
	partitions []catalog.Partition
	// keys has a column for each partition key, and a row for each partition.
	keys []*vector.Vector
	// wanted lists the partitions that the statement's filters may let through.
	wanted vector.Selection
}

// folders returns those that a scan reads.
func (b *binder) folders(name syntax.TableName, table *serde.Table) []portion {
	if len(table.Keys) == 0 {
		return []portion{{stored: table, folders: []string{table.Storage.Location}}}
	}
	if !b.pruned {
		partitions, err := b.Partitions(table.Table)
		b.check(TaskFailed, name, err)
		if len(partitions) == 0 {
			b.NoteNoPartitions(name, table.Table)
		}
		keys := b.keyColumns(name, table, partitions)
		b.partitioned = append(b.partitioned, &partitionedScan{name: name, table: table, partitions: partitions, keys: keys})
		return []portion{{stored: table, constants: keys}}
	}
	if len(b.partitioned) == 0 || b.partitioned[0].name != name {
		b.check(TaskFailed, name, diag.New(diag.Bug, "the scan of %s was not there when partitions were chosen", table.FullName()))
	}
	use := b.partitioned[0]
	b.partitioned = b.partitioned[1:]
	return b.portions(name, table, use)
}

// prune finds the partitions that each scan needs, from the filters that the optimizer moves down to it.
func (b *binder) prune(p *plan.Plan) {
	filters := map[*plan.Scan][]*expr.Expr{}
	var scans []*plan.Scan
	plan.Walk(plan.Prepare(p, plan.Options{Functions: b.Functions}), func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Scan:
			scans = append(scans, node)
		case *plan.Filter:
			if scan, condition := overScan(node.Input, node.Condition); scan != nil {
				filters[scan] = append(filters[scan], condition)
			}
		}
	})
	for _, use := range b.partitioned {
		// The optimizer may have copied a scan.
		for _, scan := range scans {
			if len(scan.Constants) > 0 && scan.Constants[0] == use.keys[0] {
				b.checkKeysFiltered(use, scan, filters[scan])
				use.wanted = append(use.wanted, b.passing(use, scan, filters[scan])...)
			}
		}
		slices.Sort(use.wanted)
		use.wanted = slices.Compact(use.wanted)
	}
}

// overScan restates a condition for the scan that a node reads through its first projection and filters, if there is one.
func overScan(node plan.Node, condition *expr.Expr) (*plan.Scan, *expr.Expr) {
	switch node := node.(type) {
	case *plan.Filter:
		return overScan(node.Input, condition)
	case *plan.Project:
		if scan, ok := node.Input.(*plan.Scan); ok {
			return scan, condition.Substitute(plan.Definitions(node.Outputs))
		}
	}
	return nil, nil
}

// passing lists the rows of a scan's constants for which some record could meet all conditions.
func (b *binder) passing(use *partitionedScan, scan *plan.Scan, conditions []*expr.Expr) vector.Selection {
	var ids []expr.ColumnID
	keys := &vector.Batch{Rows: scan.Constants[0].Len()}
	for _, read := range scan.Fields {
		if read.Constant {
			ids, keys.Columns = append(ids, read.Column.ID), append(keys.Columns, scan.Constants[read.Index])
		}
	}
	always := literal(types.Boolean, true).Expr
	// relax assumes the best of whatever reads the files.
	var relax func(e *expr.Expr) *expr.Expr
	relax = func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpAnd || e.Op == expr.OpOr {
			relaxed := &expr.Expr{Op: e.Op, Type: e.Type}
			for _, arg := range e.Args {
				relaxed.Args = append(relaxed.Args, relax(arg))
			}
			if e.Op == expr.OpOr && slices.Contains(relaxed.Args, always) || !slices.ContainsFunc(relaxed.Args, func(e *expr.Expr) bool { return e != always }) {
				return always
			}
			return relaxed
		}
		if slices.ContainsFunc(expr.Columns(e), func(id expr.ColumnID) bool { return !slices.Contains(ids, id) }) ||
			e.IsVolatile(b.Functions) {
			return always
		}
		return e
	}
	onKeys := relax(expr.And(append(conditions, always)...))
	passes, err := b.evaluate(onKeys, ids, keys)
	if err != nil {
		// The job meets the failure itself, if a row gets that far.
		return vector.Selection{}.Range(0, keys.Rows)
	}
	wanted := vector.Selection{}.WhereTrue(passes)
	if comparesKeys(onKeys) || b.rewrites && use.name.Table == standInName {
		return wanted
	}
	return b.passingAsNull(onKeys, ids, keys, wanted)
}
