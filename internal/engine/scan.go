package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// scan reads files through an optional projection and an optional filter on its result. The columns
// of the filter, and of the keys that joins above want, are computed first, and the others only for the
// records that pass.
func (j *job) scan(scan *plan.Scan, project *plan.Project, condition *expr.Expr, want layout, p pipeline) error {
	top, define := plan.Node(scan), func(ids layout) []*expr.Expr { return references(scan, ids) }
	if project != nil {
		top, define = project, func(ids layout) []*expr.Expr { return definitionsOf(project.Outputs, ids) }
	}
	filters := j.keyFilters[top]
	delete(j.keyFilters, top)
	stages, conditions := j.stagesOf(scan, condition, define(expr.Columns(condition))), condition.Conjuncts()
	tested := []*expr.Expr{condition}
	for _, filter := range filters {
		keys := expr.Columns(filter.keys...)
		pinned := j.anyFallible(define(keys)) || len(costlyColumns(scan, keys, define(keys))) > 0
		stages = append(stages, stage{exprs: filter.keys, index: filter.index, pinned: pinned})
		conditions, tested = append(conditions, filter.bounds()...), append(tested, filter.keys...)
	}
	early := expr.Columns(tested...)
	kept, late := within(want, early, true), within(want, early, false)
	earlyExprs, lateExprs := define(early), define(late)

	t := &tap{lane: lane{j, p.picking(slices.Concat(kept, late), want)}, scan: scan, wants: j.wantedSplits(scan, filters, define)}
	if len(conditions) > 0 {
		t.filter = scan.Predicate(project, expr.And(conditions...))
	}
	for _, field := range fieldsOf(scan, slices.Concat(earlyExprs, lateExprs)) {
		if !field.Constant {
			t.fields = append(t.fields, field.Index)
		}
	}
	t.open = func(f *feed) (*scanner, error) {
		s := &scanner{feed: f}
		var errs [2]error
		s.sieve, errs[0] = newSieve(f.worker, scan, stages, early, kept, define)
		s.late, errs[1] = newFieldProgram(f.worker, scan, lateExprs)
		return s, errors.Join(errs[:]...)
	}
	return j.pause(t)
}

// tap is a pipeline that waits for the records of a scan.
type tap struct {
	lane
	scan   *plan.Scan
	fields []int
	filter *format.Predicate
	// wants is false for a split that has no rows for the pipeline.
	wants func(format.Split) bool
	open  func(*feed) (*scanner, error)
}

// read feeds taps on the same files from one pass over them.
func (r *execution) read(taps []*tap) error {
	scan := taps[0].scan
	splits := slices.DeleteFunc(slices.Clone(scan.Splits), func(split format.Split) bool {
		return !slices.ContainsFunc(taps, func(t *tap) bool { return t.wants(split) })
	})
	left, leave := context.WithCancel(r.ctx)
	defer leave()
	request := format.Request{Splits: splits, Open: r.open, Workers: r.Workers, Left: left.Done(), ChunkBytes: r.ChunkBytes, Portable: r.Portable}
	var lanes []lane
	var filters []*format.Predicate
	for _, t := range taps {
		lanes, filters, request.Fields = append(lanes, t.lane), append(filters, t.filter), append(request.Fields, t.fields...)
	}
	slices.Sort(request.Fields)
	request.Fields, request.Filter = slices.Compact(request.Fields), format.Combine(format.Or, filters)
	meter := r.meterScan(taps, &request)
	defer meter.end()
	input, err := r.newSource(scan, request)
	if err != nil {
		return diag.Locate(err, scan.Position)
	}
	from := source{chunks: input.Chunks(), tasks: 1, leave: leave, payer: r.Profile.account(scan), taskOf: func(chunk int) int { return input.Split(chunk).Task }}
	if last := len(scan.Splits) - 1; last >= 0 {
		from.tasks = scan.Splits[last].Task + 1
	}
	var metRecords atomic.Bool
	readers := make([]format.Reader, r.Workers)
	err = dealToAll(from, lanes, func(feeds feeds) (func(int) error, error) {
		scanners, errs := make([]*scanner, len(taps)), make([]error, len(taps))
		counted := &countedCells{earlier: &r.counted}
		for i, t := range taps {
			feeds[i].counted = counted
			scanners[i], errs[i] = t.open(feeds[i])
		}
		reader := input.NewReader(feeds[0].reportDirt)
		readers[feeds[0].id] = reader
		return func(chunk int) error {
			defer meter.endChunk(from.chunks)
			return reader.Read(chunk, func(block format.Block) error {
				if feeds[0].noteRead(block.Rows()); block.Rows() > 0 && !metRecords.Load() {
					metRecords.Store(true)
				}
				meter.addRows(block.Rows())
				counted.beginBlock(chunk)
				return feeds.each(func(i int) error { return scanners[i].visit(block, input.Split(chunk)) })
			})
		}, errors.Join(errs...)
	})
	for _, reader := range readers {
		if reader != nil {
			err = errors.Join(err, reader.Close())
		}
	}
	warning := input.Warning()
	if r.Judge != nil && !isOwn(scan) {
		if warning != nil || metRecords.Load() {
			r.Judge(scan, warning)
		}
	} else if warning != nil {
		r.warnings = append(r.warnings, warning)
	}
	return err
}

// isOwn reports whether a scan reads what a program has left.
func isOwn(scan *plan.Scan) bool {
	return len(scan.Splits) > 0 && strings.HasPrefix(scan.Splits[0].File, scratchScheme)
}

func (r *execution) newSource(scan *plan.Scan, request format.Request) (format.Source, error) {
	if scan.Table != nil {
		return r.Drivers[scan.Table.Driver].NewSource(r.ctx, scan.Table, request)
	}
	return scan.Format.NewSource(request)
}

// fieldsOf returns the fields that the expressions read.
func fieldsOf(scan *plan.Scan, exprs []*expr.Expr) []plan.ScanField {
	used := expr.Columns(exprs...)
	return slices.DeleteFunc(slices.Clone(scan.Fields), func(f plan.ScanField) bool { return !slices.Contains(used, f.Column.ID) })
}

// fieldProgram evaluates expressions over some of a block's records.
type fieldProgram struct {
	fields  []plan.ScanField
	read    vector.Batch
	program *expr.Program
	// constants are the scan's, of which the current chunk has the row partition.
	constants []*vector.Vector
	partition int32
	repeated  vector.Selection
}

func newFieldProgram(w *worker, scan *plan.Scan, exprs []*expr.Expr) (*fieldProgram, error) {
	f := &fieldProgram{fields: fieldsOf(scan, exprs), constants: scan.Constants}
	var have layout
	for _, field := range f.fields {
		have, f.read.Columns = append(have, field.Column.ID), append(f.read.Columns, new(vector.Vector))
	}
	var err error
	f.program, err = expr.Compile(&w.env, have, exprs...)
	return f, err
}

func (f *fieldProgram) run(block format.Block, rows vector.Selection) (*vector.Batch, error) {
	for i, field := range f.fields {
		if !field.Constant {
			block.Field(field.Index, field.Column.Type, rows, f.read.Columns[i])
			continue
		}
		f.repeated = f.repeated.Resize(len(rows))
		for row := range f.repeated {
			f.repeated[row] = f.partition
		}
		f.read.Columns[i].Take(f.constants[field.Index], f.repeated)
		f.read.Columns[i].Const = true
	}
	f.read.Rows = len(rows)
	return f.program.Run(&f.read)
}

// scanner is one worker's part of a scan.
type scanner struct {
	*feed
	sieve *sieve
	late  *fieldProgram
	rows  vector.Selection
	out   vector.Batch
}

func (s *scanner) visit(block format.Block, split *format.Split) error {
	s.origin, s.late.partition = block.Origin(), int32(split.Partition)
	for from := 0; from < block.Rows(); from += s.job.BatchRows {
		s.rows = s.rows.Range(from, min(from+s.job.BatchRows, block.Rows()))
		if err := s.push(block, s.rows); err != nil {
			return err
		}
	}
	return s.interrupted()
}

func (s *scanner) push(block format.Block, rows vector.Selection) error {
	rows, err := s.sieve.run(block, s.late.partition, rows, &s.out)
	if err != nil || len(rows) == 0 {
		return err
	}
	late, err := s.late.run(block, rows)
	if err != nil {
		return err
	}
	s.out.Columns, s.out.Rows = append(s.out.Columns, late.Columns...), len(rows)
	return s.next(&s.out)
}

func (j *job) values(values *plan.Values, want layout, p pipeline) error {
	return j.deal(source{chunks: 1, tasks: 1, open: func(w *worker, next consumer) (func(int) error, error) {
		return func(int) error {
			return w.emit(&vector.Batch{Columns: values.Vectors, Rows: values.Rows}, new(vector.Batch), next)
		}, nil
	}}, p.picking(plan.ColumnIDs(values), want))
}
