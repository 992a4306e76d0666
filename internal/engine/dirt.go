package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/vector"
)

// dirt counts one kind of dirty data. File is empty if no case could be traced to its line.
type dirt struct {
	problem string
	count   int
	file    string
	offset  int64
}

// Dirty implements function.Context.
func (w *worker) Dirty(problem string, input *vector.Vector, row int) {
	found := dirt{problem: problem, count: 1}
	if offset, ok := w.origin.Locate(input, row); ok {
		found.file, found.offset = w.origin.File, offset
	}
	w.dirt = addDirt(w.dirt, found)
}

// reportDirt is a format.Reporter.
func (w *worker) reportDirt(problem string, count int, file string, offset int64) {
	w.dirt = addDirt(w.dirt, dirt{problem, count, file, offset})
}

func addDirt(all []dirt, found dirt) []dirt {
	index := slices.IndexFunc(all, func(known dirt) bool { return known.problem == found.problem })
	if index < 0 {
		return append(all, found)
	}
	known := &all[index]
	known.count += found.count
	if found.file != "" && (known.file == "" || cmp.Or(cmp.Compare(found.file, known.file), cmp.Compare(found.offset, known.offset)) < 0) {
		known.file, known.offset = found.file, found.offset
	}
	return all
}

// report returns the job's warnings, the counts last and in a fixed order.
func (r *execution) report() []error {
	var all []dirt
	for _, w := range r.allWorkers {
		for _, found := range w.dirt {
			all = addDirt(all, found)
		}
	}
	slices.SortFunc(all, func(a, b dirt) int { return cmp.Compare(a.problem, b.problem) })
	warnings := r.warnings
	for _, found := range all {
		warning := diag.New(diag.Warning, "%s (%d in all)", found.problem, found.count)
		if found.file != "" && r.ctx.Err() == nil {
			warning = diag.New(diag.Warning, "%s (%d in all; the first is on this line)", found.problem, found.count).
				At(text.Locate(r.open, found.file, found.offset))
		}
		warnings = append(warnings, warning)
	}
	for i, warning := range warnings {
		if message := diag.From(warning); strings.HasPrefix(message.Position.File, scratchScheme) {
			warnings[i] = message.At(diag.Position{File: "a program's output"})
		}
	}
	return warnings
}
