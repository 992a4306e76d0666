package engine

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

type windowCall struct {
	plan.WindowCall
	// function is nil for an aggregate.
	function *function.Window
	// argColumns, filterColumn and measureColumn are places in a stored row. An argument at 0 is a literal that is not stored.
	argColumns                  []int
	filterColumn, measureColumn int
}

func (w *windowing) addCall(j *job, declared plan.WindowCall) *windowCall {
	call := windowCall{WindowCall: declared, function: j.Functions.Window(declared.Function)}
	place := func(e *expr.Expr) int {
		if e == nil || e.Op == expr.OpLiteral {
			return 0
		}
		return 1 + placeOf(&w.arguments, e)
	}
	for _, arg := range call.Args {
		call.argColumns = append(call.argColumns, place(arg))
	}
	call.filterColumn, call.measureColumn = place(call.Filter), place(call.Measure)
	w.calls = append(w.calls, call)
	return &w.calls[len(w.calls)-1]
}

func (c *windowCall) isFramed() bool { return c.function == nil || c.function.Framed }

func (c *windowCall) needsPeers() bool {
	byPeers := func(b plan.Bound) bool { return b.Edge == plan.PeersStart || b.Edge == plan.PeersEnd }
	return c.isFramed() && (byPeers(c.Start) || byPeers(c.End)) || c.function != nil && c.function.Ranks
}

// windowBlock is one worker's second phase of a window. It holds some whole partitions.
type windowBlock struct {
	*windowing
	worker  *worker
	kernels []function.WindowKernel
	charge  memory.Charge
	// held is the marks and arguments, and pieces says which rows of which pages they are.
	held, loaded *vector.Batch
	pieces       []pagePiece
	layout       function.WindowRows

	computed, piece *vector.Batch
	view            vector.Batch
	literals        []*vector.Vector
	args            []*vector.Vector
}

type pagePiece struct{ page, from, to int }

// workingBytes is about what frames and kernels need for each row.
const workingBytes = 48

func (w *windowing) newBlock(on *worker) (*windowBlock, error) {
	types := w.rows.types[:1+len(w.arguments)]
	b := &windowBlock{windowing: w, worker: on, charge: memory.Charge{Budget: on.job.budget}, held: vector.NewBatch(types), loaded: vector.NewBatch(types),
		computed: vector.NewBatch(w.resultTypes), piece: vector.NewBatch(w.resultTypes)}
	b.layout.Hold = b.hold
	for _, call := range w.calls {
		var kernel function.WindowKernel
		var err error
		if signature := on.env.Signature(call.Column.Type, call.Args); call.function != nil {
			kernel, err = call.function.New(signature)
		} else {
			kernel, err = newFrameAggregator(on, call.AggregateCall, signature)
		}
		if err != nil {
			return nil, err
		}
		b.kernels = append(b.kernels, kernel)
	}
	return b, nil
}

func (b *windowBlock) hold(more int) error {
	if !b.charge.Set(b.held.Footprint() + b.computed.Footprint() + workingBytes*b.held.Rows + more) {
		return b.worker.job.outOfMemory("the values that a window needs from one partition")
	}
	return b.worker.job.ctx.Err()
}

// computeRun computes the partitions that start in the pages [first, end).
func (b *windowBlock) computeRun(first, end int) error {
	b.held.Clear()
	b.pieces = b.pieces[:0]
	for index := first; index < len(b.rows.pages) && (index < end || b.held.Rows > 0); index++ {
		if err := b.worker.load(b.rows.pages[index].page, b.loaded); err != nil {
			return err
		}
		marks := vector.Cells[mark](b.loaded.Columns[0])
		marks[0] = max(marks[0], b.firstMarks[index])
		piece := pagePiece{index, 0, len(marks)}
		if b.held.Rows == 0 {
			if piece.from = slices.Index(marks, newPartition); piece.from < 0 {
				continue
			}
		} else if next := slices.Index(marks, newPartition); index >= end && next >= 0 {
			piece.to = next
		}
		b.view.Slice(b.loaded, piece.from, piece.to)
		b.held.Append(&b.view)
		b.pieces = append(b.pieces, piece)
		if err := b.hold(0); err != nil {
			return err
		}
		if piece.to < len(marks) {
			break
		}
	}
	if b.held.Rows == 0 {
		return nil
	}
	if err := b.compute(); err != nil {
		return err
	}
	return b.storeResults()
}

func (b *windowBlock) compute() error {
	rows, marks := &b.layout, vector.Cells[mark](b.held.Columns[0])
	rows.Partitions, rows.Peers = marked(marks, newPartition, rows.Partitions), marked(marks, newPeers, rows.Peers)
	for i := range b.calls {
		call, used := &b.calls[i], 0
		column := func(place int, e *expr.Expr) *vector.Vector {
			if place > 0 {
				return b.held.Columns[place]
			}
			if used++; used > len(b.literals) {
				b.literals = append(b.literals, new(vector.Vector))
			}
			b.literals[used-1].Repeat(e.Value, b.held.Rows)
			return b.literals[used-1]
		}
		if call.isFramed() {
			var measure *vector.Vector
			if call.Measure != nil {
				measure = column(call.measureColumn, call.Measure)
			}
			setFrames(rows, &call.WindowCall, measure)
		}
		b.args = b.args[:0]
		for k, place := range call.argColumns {
			b.args = append(b.args, column(place, call.Args[k]))
		}
		if call.Filter != nil {
			b.args = append(b.args, column(call.filterColumn, call.Filter))
		}
		out := b.computed.Columns[i]
		out.Reset(call.Column.Type, b.held.Rows)
		if err := b.kernels[i](rows, b.args, out); err != nil {
			return err
		}
	}
	return b.hold(0)
}

// marked lists the rows whose mark is at least kind, and then the number of rows.
func marked(marks []mark, kind mark, rows vector.Selection) vector.Selection {
	rows, count := rows.Resize(len(marks)+1), 0
	for row, own := range marks {
		if rows[count] = int32(row); own >= kind {
			count++
		}
	}
	rows[count] = int32(len(marks))
	return rows[:count+1]
}

func (b *windowBlock) storeResults() (err error) {
	at := 0
	for _, piece := range b.pieces {
		if rows := piece.to - piece.from; rows > 0 && err == nil {
			b.view.Slice(b.computed, at, at+rows)
			b.piece.Append(&b.view)
			b.results[piece.page][min(piece.from, 1)], err = b.worker.store(b.piece)
			at += rows
		}
	}
	return err
}
