package engine

import (
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// RowOutput takes the fields of a Write as they are. Its Create is never called.
type RowOutput interface {
	Output
	// Take is given the batches one at a time, in order, and keeps none.
	Take(task int, batch *vector.Batch) error
	// End follows the last, with the number of tasks.
	End(tasks int) error
}

// rowHolder keeps one worker's batches until its turn.
type rowHolder struct {
	*worker
	output RowOutput
	order  *turns
	// The first so many of the batches are held.
	batches     []*vector.Batch
	held, bytes int
}

func (j *job) writeRows(write *plan.Write, output RowOutput) error {
	order := new(turns)
	holders := newPerWorker(j, func(w *worker) (*rowHolder, error) { return &rowHolder{worker: w, output: output, order: order}, nil })
	p := holders.pipeline((*rowHolder).consume)
	p.endChunk = holders.hook(func(h *rowHolder) error {
		err := h.flush()
		if err == nil {
			order.pass()
		}
		return err
	})
	if err := j.evaluate(write.Input, write.Fields, p); err != nil {
		return err
	}
	return output.End(p.tasks)
}

func (h *rowHolder) consume(batch *vector.Batch) error {
	if h.order.has(h.chunk) {
		if err := h.flush(); err != nil {
			return err
		}
		return h.output.Take(h.task, batch)
	}
	if h.held == len(h.batches) {
		h.batches = append(h.batches, vector.NewBatch(batch.Types()))
	}
	kept := h.batches[h.held]
	kept.Append(batch)
	if h.held, h.bytes = h.held+1, h.bytes+kept.SerializedSize(); h.mustPassOn(h.bytes, h.order) {
		return h.flush()
	}
	return nil
}

// flush waits for the turn, and keeps it.
func (h *rowHolder) flush() error {
	err := h.waiting(func() error { return h.order.await(h.worker, h.chunk) })
	for _, batch := range h.batches[:h.held] {
		if err == nil {
			err = h.output.Take(h.task, batch)
		}
		batch.Clear()
	}
	h.held, h.bytes = 0, 0
	return err
}
