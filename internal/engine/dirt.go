package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/vector"
)

// Dirt counts one kind of dirty data. File is empty if no case could be traced to its line.
type Dirt struct {
	Problem string
	Count   int
	File    string
	Offset  int64
}

// DirtCounts has one entry for each problem.
type DirtCounts []Dirt

// Dirty implements function.Context.
func (w *worker) Dirty(problem string, input *vector.Vector, row int) {
	found := Dirt{Problem: problem, Count: 1}
	if offset, ok := w.origin.Locate(input, row); ok {
		if w.counted != nil && !w.counted.mark(problem, w.origin, offset) {
			return
		}
		found.File, found.Offset = w.origin.File, offset
	}
	w.dirt.Add(found)
}

// reportDirt is a format.Reporter.
func (w *worker) reportDirt(problem string, count int, file string, offset int64) {
	w.dirt.Add(Dirt{problem, count, file, offset})
}

// Add counts more cases, and keeps the place of the first.
func (all *DirtCounts) Add(more ...Dirt) {
	for _, found := range more {
		index := slices.IndexFunc(*all, func(known Dirt) bool { return known.Problem == found.Problem })
		if index < 0 {
			*all = append(*all, found)
			continue
		}
		known := &(*all)[index]
		known.Count += found.Count
		if found.File != "" && (known.File == "" || cmp.Or(cmp.Compare(found.File, known.File), cmp.Compare(found.Offset, known.Offset)) < 0) {
			known.File, known.Offset = found.File, found.Offset
		}
	}
}

// Warnings describes the counts, in a fixed order.
func (all DirtCounts) Warnings(ctx context.Context, open format.Opener) (warnings []error) {
	slices.SortFunc(all, func(a, b Dirt) int { return cmp.Compare(a.Problem, b.Problem) })
	for _, found := range all {
		warning := diag.New(diag.Warning, "%s (%d in all)", found.Problem, found.Count)
		if found.File != "" && ctx.Err() == nil {
			at := programOutput()
			if !strings.HasPrefix(found.File, scratchScheme) {
				at = text.Locate(open, found.File, found.Offset)
			}
			warning = diag.New(diag.Warning, "%s (%d in all; the first is on this line)", found.Problem, found.Count).At(at)
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// programOutput stands for a place in one of the engine's own files.
func programOutput() diag.Position { return diag.Position{File: "a program's output"} }

// report returns the job's warnings, the counts last.
func (r *execution) report() []error {
	for i, warning := range r.warnings {
		if message := diag.From(warning); strings.HasPrefix(message.Position.File, scratchScheme) {
			r.warnings[i] = message.At(programOutput())
		}
	}
	all := cmp.Or(r.Dirt, new(DirtCounts))
	for _, w := range r.allWorkers {
		all.Add(w.dirt...)
	}
	if r.Dirt != nil {
		return r.warnings
	}
	return append(r.warnings, all.Warnings(r.ctx, r.Open)...)
}
