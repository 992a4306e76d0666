package memory

import "context"

// Pool shares one budget between the sessions of a server. Large jobs take a quarter each, three at a time. Small jobs
// share an eighth, so that they never wait for a large one, and so do the results that wait for clients.
// A job's part does not depend on what else is running, so neither does its result. It is safe for concurrent use.
type Pool struct {
	large, small lane
	results      *Budget
}

// lane lets as many jobs run as its channel holds. Others wait in the order of their coming.
type lane struct {
	part    int64
	running chan struct{}
}

// NewPool divides limit bytes.
func NewPool(limit int64) *Pool {
	const largeJobs, mostSmallJobs, leastSmallPart = 3, 8, 32 << 20
	smallJobs := min(max(limit/8/leastSmallPart, 1), mostSmallJobs)
	return &Pool{
		large: lane{limit / 4, make(chan struct{}, largeJobs)},
		small: lane{limit / 8 / smallJobs, make(chan struct{}, smallJobs)},
		// Pages take half of a budget.
		results: NewBudget(limit / 4),
	}
}

// Pager returns one for a result that waits for a client. The caller must Close it.
func (p *Pool) Pager(scratchDir func() (string, error)) *Pager {
	return &Pager{Budget: p.results, ScratchDir: scratchDir}
}

type poolKey struct{}

// WithPool returns a context whose jobs take their memory from the pool.
func WithPool(ctx context.Context, pool *Pool) context.Context {
	return context.WithValue(ctx, poolKey{}, pool)
}

// Lease waits for a job's part of the context's pool. With no pool, the job has the whole budget at once.
// A job that another starts and waits for must say that it is nested, and then runs on its parent's lease.
func Lease(ctx context.Context, whole int64, small, nested bool) (part int64, release func(), err error) {
	pool, _ := ctx.Value(poolKey{}).(*Pool)
	if pool == nil {
		return whole, func() {}, nil
	}
	if nested {
		return pool.small.part, func() {}, nil
	}
	// A small job takes a large one's place only if its own lane is full, and keeps to its own part there.
	own, spare := pool.large, chan struct{}(nil)
	if small {
		own, spare = pool.small, pool.large.running
	}
	taken := own.running
	select {
	case taken <- struct{}{}:
	default:
		select {
		case taken <- struct{}{}:
		case spare <- struct{}{}:
			taken = spare
		case <-ctx.Done():
			return 0, nil, ctx.Err()
		}
	}
	return own.part, func() { <-taken }, nil
}
