package engine

import (
	"slices"

	"github.com/sengi-project/sengi/internal/engine/hashtable"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// frameAggregator applies any aggregate to frames. Equal frames are one group.
// While frames move forward, those that a row counts for are a range of groups,
// also under DISTINCT. Narrow ranges take the row group by group, so that each
// sees its rows in order. Wide ones take it into the few nodes of a binary tree
// that cover the range, and the nodes are then merged down into the groups.
type frameAggregator struct {
	plan.AggregateCall
	function    *function.Aggregate
	accumulator function.Accumulator
	hold        func(int) error
	// core, if set, is one row: the partial state of rows that are in every frame, and not among the arguments.
	core *vector.Batch
	// allowance is how many more updates may be spent to keep rows in order. It
	// gives a small job the digits of a sum that is made afresh for each frame.
	allowance int
	// narrow is narrowRange, except that forced spilling also forces trees where they cannot change digits.
	narrow int

	// starts and ends are the distinct frames, and frameOf is each row's.
	starts, ends, frameOf vector.Selection
	// earlier is, for each row, the last one before it with equal arguments, or -1.
	earlier vector.Selection
	// The row rows[i] counts for the groups [firsts[i], limits[i]).
	rows, firsts, limits vector.Selection
	filter               *vector.Vector
	args                 vector.Batch

	pendingRows, pendingGroups vector.Selection
	taken, partial             vector.Batch
	copied                     *vector.Batch
	positions, some, results   vector.Vector
	keys                       keyMaker
	scratch                    hashtable.Scratch
}

const (
	orderedUpdates = 4 << 20
	// narrowRange is the mean number of groups for each row up to which a tree saves nothing.
	narrowRange = 6
	// holisticGroups bounds the groups that hold copies of their rows at one time.
	holisticGroups = 1024
	// finishedRows is about how many of those copies become results between two looks for Ctrl-C.
	finishedRows = 1 << 18
)

func newFrameAggregator(w *worker, call plan.AggregateCall, signature function.Call) (_ *frameAggregator, err error) {
	a := &frameAggregator{AggregateCall: call, function: w.job.Functions.Aggregate(call.Function), allowance: orderedUpdates, narrow: narrowRange}
	if a.scratch.Portable = w.job.Portable; w.job.ForceSpill && !call.Column.Type.Kind.IsFloat() {
		a.allowance, a.narrow = 0, 0
	}
	a.accumulator, err = a.function.New(signature)
	return a, err
}

// run is a function.WindowKernel whose last argument is the filter, if there is one.
func (a *frameAggregator) run(rows *function.WindowRows, args []*vector.Vector, out *vector.Vector) error {
	a.hold, a.args.Columns, a.args.Rows = rows.Hold, append(a.args.Columns[:0], args[:len(a.Args)]...), rows.ArgRows
	if a.Filter != nil {
		a.filter = args[len(a.Args)]
	}
	if a.Distinct {
		a.findEarlier()
	}
	if a.function.Ordered {
		a.positions.Sequence(0, rows.ArgRows)
		a.args.Columns = append(a.args.Columns, &a.positions)
	}
	a.starts, a.ends, a.frameOf = a.starts[:0], a.ends[:0], a.frameOf.Resize(out.Len())
	for row, start := range rows.Starts {
		if row == 0 || start != rows.Starts[row-1] || rows.Ends[row] != rows.Ends[row-1] {
			a.starts, a.ends = append(a.starts, start), append(a.ends, rows.Ends[row])
		}
		a.frameOf[row] = int32(len(a.starts) - 1)
	}
	a.results.Reset(out.Type, 0)
	for from, to := 0, 1; from < len(a.starts); from, to = to, to+1 {
		for to < len(a.starts) && a.starts[to] >= a.starts[to-1] && a.ends[to] >= a.ends[to-1] && (!a.function.Holistic || to-from < holisticGroups) {
			to++
		}
		if err := a.aggregate(a.starts[from:to], a.ends[from:to]); err != nil {
			return err
		}
	}
	out.Take(&a.results, a.frameOf)
	return nil
}

func (a *frameAggregator) findEarlier() {
	var table hashtable.Table
	defer table.Free()
	var last vector.Selection
	a.earlier, a.keys.encodeAlways = a.earlier.Resize(a.args.Rows), true
	for from := 0; from < a.args.Rows; from += DefaultBatchRows {
		a.taken.Slice(&a.args, from, min(from+DefaultBatchRows, a.args.Rows))
		keys := a.keys.encode(a.taken.Columns, a.taken.Rows)
		a.rows = table.Insert(keys, a.keys.hash(keys), &a.scratch, a.rows)
		for len(last) < table.Len() {
			last = append(last, -1)
		}
		for i, value := range a.rows {
			if a.passes(int32(from + i)) {
				a.earlier[from+i], last[value] = last[value], int32(from+i)
			}
		}
	}
}

func (a *frameAggregator) passes(row int32) bool {
	return a.filter == nil || vector.Cells[bool](a.filter)[row] && !a.filter.IsNull(int(row))
}

// findRanges returns the sum and the largest of the ranges' lengths.
func (a *frameAggregator) findRanges(starts, ends vector.Selection) (total int, widest int32) {
	a.rows, a.firsts, a.limits = a.rows[:0], a.firsts[:0], a.limits[:0]
	var ended, started int32
	for row := starts[0]; row < ends[len(ends)-1]; row++ {
		for ends[ended] <= row {
			ended++
		}
		for int(started) < len(starts) && starts[started] <= row {
			started++
		}
		if !a.passes(row) {
			continue
		}
		first := ended
		if a.Distinct && a.earlier[row] >= starts[first] {
			// The frames that start at or before an equal row have that one.
			after, _ := slices.BinarySearch(starts[first:max(first, started)], a.earlier[row]+1)
			first += int32(after)
		}
		if first < started {
			a.rows, a.firsts, a.limits = append(a.rows, row), append(a.firsts, first), append(a.limits, started)
			total, widest = total+int(started-first), max(widest, started-first)
		}
	}
	return total, widest
}

// aggregate appends the results of some frames whose starts and ends never fall.
func (a *frameAggregator) aggregate(starts, ends vector.Selection) (err error) {
	total, widest := a.findRanges(starts, ends)
	a.accumulator.Resize(0)
	a.accumulator.Resize(len(starts))
	switch {
	case total <= a.allowance:
		a.allowance -= total
		fallthrough
	case a.function.Holistic || a.function.Ordered || total <= a.narrow*len(a.rows):
		err = a.updateInOrder()
	default:
		err = a.updateByTree(int32(len(starts)), widest)
	}
	step := DefaultBatchRows
	if a.function.Holistic {
		step = min(step, 1+finishedRows*len(starts)/(total+1))
	}
	for from := 0; from < len(starts) && err == nil; from += step {
		to := min(from+step, len(starts))
		if a.core != nil {
			a.pendingRows = a.pendingRows.Resize(to - from)
			clear(a.pendingRows)
			a.taken.Take(a.core, a.pendingRows)
			a.pendingGroups = a.pendingGroups.Range(from, to)
			a.accumulator.Merge(a.pendingGroups, a.taken.Columns)
			a.pendingRows, a.pendingGroups = a.pendingRows[:0], a.pendingGroups[:0]
		}
		a.some.Reset(a.Column.Type, to-from)
		a.accumulator.Final(from, to, &a.some)
		a.results.Append(&a.some)
		err = a.account()
	}
	return err
}

func (a *frameAggregator) account() error {
	return a.hold(a.accumulator.Footprint() + a.results.Footprint())
}

func (a *frameAggregator) updateInOrder() error {
	for i, row := range a.rows {
		for group := a.firsts[i]; group < a.limits[i]; {
			rows, groups := a.room(min(int(a.limits[i]-group), DefaultBatchRows-len(a.pendingRows)))
			for j := range rows {
				rows[j], groups[j] = row, group
				group++
			}
			if a.keep(len(rows)); len(a.pendingRows) == DefaultBatchRows {
				if err := a.flush(); err != nil {
					return err
				}
			}
		}
	}
	return a.flush()
}

// room returns space after the pending updates, and keep makes some of that pending too.
func (a *frameAggregator) room(count int) (rows, groups vector.Selection) {
	size := len(a.pendingRows)
	if size+count > min(cap(a.pendingRows), cap(a.pendingGroups)) {
		a.pendingRows, a.pendingGroups = slices.Grow(a.pendingRows, count), slices.Grow(a.pendingGroups, count)
	}
	return a.pendingRows[size : size+count], a.pendingGroups[size : size+count]
}

func (a *frameAggregator) keep(count int) {
	size := len(a.pendingRows) + count
	a.pendingRows = a.pendingRows[:size]
	a.pendingGroups = a.pendingGroups[:size]
}

func (a *frameAggregator) flush() error {
	if len(a.pendingRows) > 0 {
		a.taken.Take(&a.args, a.pendingRows)
		a.accumulator.Update(a.pendingGroups, a.taken.Columns)
		a.pendingRows, a.pendingGroups = a.pendingRows[:0], a.pendingGroups[:0]
	}
	return a.account()
}

// updateByTree numbers the nodes level by level, after the groups. Node i of a level covers nodes 2i and 2i+1 of the level below.
func (a *frameAggregator) updateByTree(groups, widest int32) error {
	levels := []int32{0, groups}
	for size := groups; widest > 1; widest >>= 1 {
		size >>= 1
		levels = append(levels, levels[len(levels)-1]+size)
	}
	a.accumulator.Resize(int(levels[len(levels)-1]))
	for i, row := range a.rows {
		first, limit := a.firsts[i], a.limits[i]
		rows, nodes := a.room(2 * len(levels))
		// An odd end of the range is a node of its own. Each is written anyway, which saves a branch.
		var count int32
		for level := 0; first < limit; level, first, limit = level+1, (first+1)>>1, limit>>1 {
			rows[count], nodes[count] = row, levels[level]+first
			count += first & 1
			rows[count], nodes[count] = row, levels[level]+limit-1
			count += limit & 1
		}
		if a.keep(int(count)); len(a.pendingRows) >= DefaultBatchRows || i == len(a.rows)-1 {
			if err := a.flush(); err != nil {
				return err
			}
		}
	}
	for level := len(levels) - 2; level > 0; level-- {
		for from := levels[level]; from < levels[level+1]; from += DefaultBatchRows {
			to := min(from+DefaultBatchRows, levels[level+1])
			a.mergeDown(from, to, levels[level-1]+2*(from-levels[level]))
		}
	}
	return nil
}

// mergeDown merges the nodes [from, to) into their children, of which child is the first.
func (a *frameAggregator) mergeDown(from, to, child int32) {
	// A partial state may be a view of what Merge changes, so it is copied.
	if a.copied == nil {
		a.copied = a.newStates()
	}
	a.partial.Columns, a.partial.Rows = a.accumulator.Partial(int(from), int(to)), int(to-from)
	a.copied.Clear()
	a.copied.Append(&a.partial)
	children := a.pendingGroups.Resize(int(to - from))
	for side := range int32(2) {
		for i := range children {
			children[i] = child + 2*int32(i) + side
		}
		a.accumulator.Merge(children, a.copied.Columns)
	}
	a.pendingGroups = children[:0]
}

// summarize adds the partial state of some rows to a batch. The last argument is the filter, if there is one.
func (a *frameAggregator) summarize(args []*vector.Vector, rows int, into *vector.Batch) {
	if a.rows = a.rows.Range(0, rows); a.Filter != nil {
		a.rows = a.rows.WhereTrue(args[len(a.Args)])
	}
	a.taken.Take(&vector.Batch{Columns: args[:len(a.Args)]}, a.rows)
	a.accumulator.Resize(0)
	a.accumulator.Resize(1)
	clear(a.rows)
	if len(a.rows) > 0 {
		a.accumulator.Update(a.rows, a.taken.Columns)
	}
	a.appendState(into)
}

// combine adds to a batch the merger of some runs of partial states.
func (a *frameAggregator) combine(runs []partialRun, into *vector.Batch) {
	a.accumulator.Resize(0)
	a.accumulator.Resize(1)
	for _, run := range runs {
		if run.from < run.to {
			a.taken.Slice(run.states, run.from, run.to)
			a.rows = a.rows.Resize(a.taken.Rows)
			clear(a.rows)
			a.accumulator.Merge(a.rows, a.taken.Columns)
		}
	}
	a.appendState(into)
}

// partialRun is the rows [from, to) of a batch of partial states.
type partialRun struct {
	states   *vector.Batch
	from, to int
}

func (a *frameAggregator) appendState(into *vector.Batch) {
	a.partial.Columns, a.partial.Rows = a.accumulator.Partial(0, 1), 1
	into.Append(&a.partial)
}

// newStates returns an empty batch for partial states.
func (a *frameAggregator) newStates() *vector.Batch {
	a.partial.Columns = a.accumulator.Partial(0, 0)
	return vector.NewBatch(a.partial.Types())
}
