package engine

import (
	"cmp"
	"iter"
	"slices"

	"github.com/sengi-project/sengi/internal/plan"
)

// coroutine is a job that runs until it needs a scan.
type coroutine struct {
	resume func() (*tap, bool)
	stop   func()
	// waiting is the tap that it has paused at, if any.
	waiting *tap
	// err is what its pause returns, and in the end its result.
	err error
}

// writeTogether runs sinks, and the Early nodes below them, in turns, so that those which
// read the same files share one pass over them. It stops them all at the first failure.
func (r *execution) writeTogether(sinks []*plan.Write) error {
	var live []*coroutine
	defer func() {
		for _, c := range live {
			c.stop()
		}
	}()
	r.awaited = map[*plan.Scan]bool{}
	plan.Walk(&plan.Plan{Sinks: sinks}, func(n plan.Node) {
		if shared, ok := n.(*plan.Shared); ok && shared.Early {
			live = append(live, r.startEarly(shared))
		}
	})
	for _, sink := range sinks {
		live = append(live, r.start(sink, func(j *job) error {
			if portion, ok := r.Outputs[sink.Target].(Portion); ok {
				j.firstTask, j.firstWorker = portion.Firsts()
			}
			return j.write(sink, r.Outputs[sink.Target])
		}))
	}
	for len(live) > 0 {
		filled := r.filled
		for _, c := range slices.Clone(live) {
			if c.waiting != nil {
				continue
			}
			var paused bool
			if c.waiting, paused = c.resume(); !paused {
				if c.err != nil {
					return c.err
				}
				live = slices.DeleteFunc(live, func(other *coroutine) bool { return other == c })
			}
		}
		// A job that was waiting for a spool may now get as far as the same scan.
		if r.filled == filled {
			r.readNext(live)
		}
	}
	return nil
}

// start makes a job of the work on a node.
func (r *execution) start(n plan.Node, work func(*job) error) *coroutine {
	c, j := new(coroutine), &job{execution: r, keyFilters: map[plan.Node][]keyFilter{}}
	for id := range r.Workers {
		j.workers = append(j.workers, j.newWorker(id))
	}
	c.resume, c.stop = iter.Pull(func(yield func(*tap) bool) {
		j.pause = func(t *tap) error {
			watch := j.workers[0].watch
			defer watch.charge(watch.charge(nil))
			if !yield(t) {
				return errStop
			}
			return c.err
		}
		defer j.enter(n)()
		c.err = work(j)
	})
	return c
}

func (r *execution) startEarly(shared *plan.Shared) *coroutine {
	plan.Walk(&plan.Plan{Sinks: []*plan.Write{{Input: shared}}}, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			r.awaited[scan] = true
		}
	})
	r.budget.Divide(1)
	return r.start(shared, func(j *job) error {
		defer r.budget.Divide(-1)
		return j.fillShared(shared)
	})
}

// readNext runs a scan for all the jobs that wait for its files. It puts off the
// files that an Early node has yet to ask for, and the largest of them longest.
func (r *execution) readNext(live []*coroutine) {
	live = slices.DeleteFunc(slices.Clone(live), func(c *coroutine) bool { return c.waiting == nil })
	if len(live) == 0 {
		return
	}
	for _, c := range live {
		delete(r.awaited, c.waiting.scan)
	}
	loss := func(c *coroutine) int64 {
		for scan := range r.awaited {
			if scan.ReadsSameAs(c.waiting.scan) {
				return scan.Bytes()
			}
		}
		return 0
	}
	next := slices.MinFunc(live, func(a, b *coroutine) int { return cmp.Compare(loss(a), loss(b)) }).waiting.scan
	live = slices.DeleteFunc(live, func(c *coroutine) bool { return !c.waiting.scan.ReadsSameAs(next) })
	var taps []*tap
	for _, c := range live {
		taps = append(taps, c.waiting)
	}
	err := r.read(taps)
	for _, c := range live {
		c.waiting, c.err = nil, err
	}
}
