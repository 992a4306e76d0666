package engine

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/vector"
)

// consumer takes one worker's batches, which are never empty.
type consumer func(*vector.Batch) error

// pipeline is a chain of streaming operators that ends in a sink.
type pipeline struct {
	// open makes one worker's instance of the chain. A sink that is fed by
	// several sources, as under a union, is opened once for each.
	open func(*worker) (consumer, error)
	*sink
}

// sink is the part of a pipeline's end that the scheduler drives.
type sink struct {
	// The optional hooks run on the worker's goroutine: after each chunk, and
	// after its last chunk of each source.
	endChunk, endSource func(*worker) error
	// chunks and tasks count those of the sources so far.
	chunks, tasks int
	// lastWanted is the last chunk that the sink has a use for.
	lastWanted atomic.Int64
	// owner pays for the hooks, if there is a Profile.
	owner *account
}

func newPipeline(open func(*worker) (consumer, error)) pipeline {
	p := pipeline{open: open, sink: new(sink)}
	p.lastWanted.Store(math.MaxInt64)
	return p
}

// after puts a streaming operator at the front of the pipeline.
func (p pipeline) after(operator func(w *worker, next consumer) (consumer, error)) pipeline {
	return pipeline{sink: p.sink, open: func(w *worker) (consumer, error) {
		next, err := p.open(w)
		if err != nil {
			return nil, err
		}
		return operator(w, next)
	}}
}

// picking puts in front an operator that turns batches of one layout into another's.
func (p pipeline) picking(have, want layout) pipeline {
	if slices.Equal(have, want) {
		return p
	}
	return p.after(func(_ *worker, next consumer) (consumer, error) {
		places := make([]int, len(want))
		for i, id := range want {
			places[i] = slices.Index(have, id)
		}
		out := &vector.Batch{Columns: make([]*vector.Vector, len(want))}
		return func(in *vector.Batch) error {
			for i, place := range places {
				out.Columns[i] = in.Columns[place]
			}
			out.Rows = in.Rows
			return next(out)
		}, nil
	})
}

// errStop ends a worker's share of a source without being a failure: the sink
// has enough rows, or another worker has failed.
var errStop = errors.New("no more rows are wanted")

// worker is what one goroutine of a job owns.
type worker struct {
	id    int
	job   *job
	env   expr.Environment
	pager memory.Pager
	dirt  DirtCounts
	// origin is the text being processed, during a scan.
	origin *vector.Origin
	// counted goes with the origin. The workers that one goroutine feeds from a pass share it.
	counted *countedCells
	// chunk and task are numbered across all the sources of the current sink.
	chunk, task int
	// sunk counts the rows of this chunk that have been given a position.
	sunk int64
	sink *sink
	// watch is shared with the workers of other jobs that have the same id.
	watch *stopwatch
	seeds rand.PCG
}

func (j *job) newWorker(id int) *worker {
	w := &worker{id: id, job: j, watch: j.Profile.watch(id), pager: memory.Pager{Budget: j.budget, ScratchDir: j.ScratchDir, ForceSpill: j.ForceSpill}}
	w.env = expr.Environment{Functions: j.Functions, Context: w, Portable: j.Portable}
	w.seeds.Seed(cmp.Or(j.Seed, rand.Uint64()), uint64(len(j.allWorkers)))
	j.allWorkers = append(j.allWorkers, w)
	return w
}

// Place implements function.Placed.
func (w *worker) Place() (task, worker int) {
	return w.job.firstTask + w.task, w.job.firstWorker + w.id
}

// Entropy serves function.Entropy.
func (w *worker) Entropy() int64 { return int64(w.seeds.Uint64()) }

// positionBits is the part of a position that counts rows within a chunk.
const positionBits = 38

// positions makes out the places, in the sink's whole input, of the next rows.
func (w *worker) positions(rows int, out *vector.Vector) *vector.Vector {
	out.Sequence(w.takePositions(rows), rows)
	return out
}

// takePositions returns the first of those places.
func (w *worker) takePositions(rows int) int64 {
	first := int64(w.chunk)<<positionBits + w.sunk
	w.sunk += int64(rows)
	return first
}

// interrupted is checked between batches by every loop that makes many.
func (w *worker) interrupted() error {
	if int64(w.chunk) > w.sink.lastWanted.Load() {
		return errStop
	}
	return w.job.ctx.Err()
}

// wantNothingAfter tells the scheduler that later chunks are of no use.
func (s *sink) wantNothingAfter(chunk int) {
	for last := s.lastWanted.Load(); int64(chunk) < last && !s.lastWanted.CompareAndSwap(last, int64(chunk)); {
		last = s.lastWanted.Load()
	}
}

// emit pushes a batch of any size to next, in pieces of the job's batch size.
func (w *worker) emit(batch, piece *vector.Batch, next consumer) error {
	for from := 0; from < batch.Rows; from += w.job.BatchRows {
		if err := w.interrupted(); err != nil {
			return err
		}
		piece.Slice(batch, from, min(from+w.job.BatchRows, batch.Rows))
		if err := next(piece); err != nil {
			return err
		}
	}
	return nil
}

// perWorker holds a sink's state for each worker, made on first use.
type perWorker[T any] struct {
	states []*T
	create func(*worker) (*T, error)
}

func newPerWorker[T any](j *job, create func(*worker) (*T, error)) *perWorker[T] {
	return &perWorker[T]{states: make([]*T, len(j.workers)), create: create}
}

// pipeline returns a sink that gives each batch to its worker's state.
func (p *perWorker[T]) pipeline(consume func(*T, *vector.Batch) error) pipeline {
	return newPipeline(func(w *worker) (consumer, error) {
		var err error
		if p.states[w.id] == nil {
			p.states[w.id], err = p.create(w)
		}
		return func(batch *vector.Batch) error { return consume(p.states[w.id], batch) }, err
	})
}

// hook turns a method of the state into a sink's hook.
func (p *perWorker[T]) hook(method func(*T) error) func(*worker) error {
	return func(w *worker) error { return method(p.states[w.id]) }
}

// all returns the states that exist, in worker order.
func (p *perWorker[T]) all() []*T {
	return slices.DeleteFunc(slices.Clone(p.states), func(state *T) bool { return state == nil })
}
