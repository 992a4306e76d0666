package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/plan"
)

// CopyFiles plans a copy of binary files that share a format and a schema, in which the blank columns are null.
// Small files are merged.
func CopyFiles(spec formats.Spec, files []format.Input, blank []int) *plan.Plan {
	var ids plan.IDs
	scan := &plan.Scan{Format: spec, Splits: format.Splits(files, splitBytes, true)}
	write := &plan.Write{Input: scan, Format: spec, Target: Target}
	for i, field := range spec.Schema.Fields {
		scan.Fields = append(scan.Fields, plan.ScanField{Column: ids.New(field.Type), Index: i})
		if write.Fields = append(write.Fields, scan.Fields[i].Column.Ref()); slices.Contains(blank, i) {
			write.Fields[i] = expr.Literal(field.Type, nil)
		}
	}
	return &plan.Plan{Sinks: []*plan.Write{write}}
}
