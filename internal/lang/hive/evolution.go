package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file reads partitions whose format or columns are not their table's.

// portion is the folders of a table that one plan.Scan reads.
type portion struct {
	// stored says how their files are read.
	stored  *serde.Table
	folders []string
	// constants has a column for each partition key, and a row for each folder.
	constants []*vector.Vector
}

// maxOrderedPortions bounds the scans that keep partitions in the order of their names. After that, each joins the first of its shape.
const maxOrderedPortions = 32

// portions groups the wanted partitions by their shapes. There is always one.
func (b *binder) portions(at syntax.Node, table *serde.Table, use *partitionedScan) (portions []portion) {
	wanted := make([]catalog.Partition, len(use.wanted))
	for i, row := range use.wanted {
		wanted[i] = use.partitions[row]
	}
	b.check(TaskFailed, at, b.Complete(table.Table, wanted))
	var shapes []*catalog.Shape
	var rows []vector.Selection
	for i, row := range use.wanted {
		partition, place := wanted[i], len(shapes)-1
		use.partitions[row] = partition
		b.checkOnline(at, "the partition "+partition.Name, partition.Properties)
		if len(shapes) >= maxOrderedPortions {
			place = slices.Index(shapes, partition.Shape)
		}
		if place < 0 || shapes[place] != partition.Shape {
			place, shapes, rows = len(shapes), append(shapes, partition.Shape), append(rows, nil)
		}
		rows[place] = append(rows[place], row)
	}
	if shapes == nil {
		shapes, rows = []*catalog.Shape{nil}, []vector.Selection{{}}
	}
	for i, shape := range shapes {
		stored, err := table.Shaped(shape)
		b.check(RejectedAtCompiling, at, err)
		next := portion{stored: stored}
		for _, key := range use.keys {
			constants := vector.New(key.Type, 0)
			constants.AppendRows(key, rows[i])
			next.constants = append(next.constants, constants)
		}
		for _, row := range rows[i] {
			next.folders = append(next.folders, use.partitions[row].Location)
		}
		portions = append(portions, next)
	}
	return portions
}

func (b *binder) checkOnline(at syntax.Node, what string, properties map[string]string) {
	if catalog.Protected(properties, catalog.Offline) != "" {
		b.fail(RejectedAtCompiling, at, "%s is offline, until ALTER TABLE ... DISABLE OFFLINE", what)
	}
}

// joinPortions gives the rows of each scan in turn.
func (b *binder) joinPortions(scans []relation) relation {
	if len(scans) == 1 {
		return scans[0]
	}
	var columns []types.Type
	for _, c := range scans[0].columns {
		columns = append(columns, c.typ)
	}
	return b.concatenate(scans, columns)
}

// evolve reads a partition's value as its table's type, as ObjectInspectorConverters does. Fields go by position.
func (b *binder) evolve(at syntax.Node, v value, to types.Type) value {
	from := v.typ
	switch {
	case from.Equal(to):
		return v
	case from.IsPrimitive() || from.Kind != to.Kind:
		return b.evolvePrimitive(at, v, to)
	case to.Kind == types.Array:
		return b.each(v, func(element value) value { return b.evolve(at, element, to.Element()) })
	case to.Kind == types.Map:
		entry := types.FromVector(to.Vector().Element)
		return call(function.Retype, to, b.each(v, func(pair value) value { return b.evolve(at, pair, entry) }))
	case to.Kind == types.Union:
		b.refuse(at, "a way to read a partition's %s as %s", from, to)
	}
	fields := make([]value, len(to.Members))
	for i, member := range to.Members {
		if fields[i] = literalOf(member.Type, nil); i < len(from.Members) {
			fields[i] = b.evolve(at, field(v, i), member.Type)
		}
	}
	return choice(test(function.IsNull, v), literalOf(to, nil), call(function.MakeStruct, to, fields...))
}

// evolvePrimitive follows PrimitiveObjectInspectorUtils, which is CAST but for a few pairs.
func (b *binder) evolvePrimitive(at syntax.Node, v value, to types.Type) value {
	if to.Kind == types.Boolean && (v.typ.Kind == types.BigInt || v.typ.IsFloat()) {
		v = convert(v, types.Of(types.Int))
	}
	switch {
	case !types.Castable(v.typ, to):
		b.fail(JobFailed, at, "a partition holds %s, which cannot be read as the table's %s", v.typ, to)
	case v.typ.Kind == types.Boolean && to.IsText():
		v, _ = b.tryCast(v, types.Of(types.String))
	case v.typ.Kind == types.BigInt && to.Kind == types.Timestamp:
		// Hive cannot hand a year after 9999 from one task to the next.
		v = choice(test(function.Less, v, literalOf(v.typ, javalike.DaysFromCivil(10000, 1, 1)*24*60*60*1000)), v, literalOf(v.typ, nil))
	}
	return b.convert(v, to)
}
