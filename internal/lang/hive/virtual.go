package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// The columns that every table has, and that * leaves out.
const (
	fileNameColumn  = "input__file__name"
	offsetColumn    = "block__offset__inside__file"
	rowOffsetColumn = "row__offset__inside__block"
	rowIDColumn     = "row__id"
)

// virtualNames lists the virtual columns that a table's scan needs: those that the statement's text may name.
func (b *binder) virtualNames(table *serde.Table) []string {
	if !b.needsRowIDs && !strings.Contains(b.command.Text, "__") {
		return nil
	}
	text := strings.ToLower(b.command.Text)
	return slices.DeleteFunc([]string{fileNameColumn, offsetColumn, rowOffsetColumn, rowIDColumn}, func(name string) bool {
		wanted := strings.Contains(text, name) || name == rowIDColumn && b.needsRowIDs
		return !wanted || slices.Contains(columnNames(slices.Concat(table.Data, table.Keys)), name) ||
			name == rowOffsetColumn && (!b.flag("hive.exec.rowoffset") || table.Container != serde.Text)
	})
}

// virtualColumn has a scan read one.
func (b *binder) virtualColumn(scan *plan.Scan, table *serde.Table, name string) column {
	read := func(index int, t types.Type) value {
		field := plan.ScanField{Column: b.ids.New(t.Vector()), Index: index}
		scan.Fields = append(scan.Fields, field)
		return value{Expr: field.Column.Ref(), typ: t}
	}
	long := types.Of(types.BigInt)
	switch name {
	case fileNameColumn:
		return column{name: name, value: read(format.FilePath, types.Of(types.String))}
	case offsetColumn:
		return column{name: name, value: read(format.RecordOffset, long)}
	case rowOffsetColumn:
		// Each line is a block.
		return column{name: name, value: literal(types.BigInt, int64(0))}
	}
	id := types.FromVector(format.RowIDType())
	if !b.has(release.WriteIDs) {
		id.Members[0].Name = "transactionid"
	}
	if !table.HasEvents() {
		return column{name: name, value: literalOf(id, nil)}
	}
	scan.Format.ORC.RowIDs = true
	stored := read(format.RowID, types.FromVector(format.RowIDType()))
	bucket := field(stored, 1)
	if !b.has(release.WriteIDs) {
		bucket = call(hivefn.PlainBucket, bucket.typ, bucket)
	}
	return column{name: name, value: call(function.MakeStruct, id, field(stored, 0), bucket, field(stored, 2))}
}
