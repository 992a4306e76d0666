package engine

import (
	"sync"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// Profile counts the rows that each node of a plan gives. The zero value is ready.
type Profile struct{ rows sync.Map }

// Rows is false for a node that ran as part of the one above it, or not at all.
func (p *Profile) Rows(n plan.Node) (rows int64, counted bool) {
	if counter, ok := p.rows.Load(n); ok {
		return counter.(*atomic.Int64).Load(), true
	}
	return 0, false
}

// counting puts in front of a pipeline an operator that counts n's rows, if the job has a Profile.
func (j *job) counting(n plan.Node, p pipeline) pipeline {
	if j.Profile == nil {
		return p
	}
	stored, _ := j.Profile.rows.LoadOrStore(n, new(atomic.Int64))
	counter := stored.(*atomic.Int64)
	return p.after(func(_ *worker, next consumer) (consumer, error) {
		return func(batch *vector.Batch) error {
			counter.Add(int64(batch.Rows))
			return next(batch)
		}, nil
	})
}
