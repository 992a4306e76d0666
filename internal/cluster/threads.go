package cluster

import (
	"context"
	"iter"
	"slices"
)

// thread cuts one part of a plan. Threads take turns: each runs until it needs what a stage will give.
// So the parts of a plan that do not depend on each other share their stages, and their passes over files.
type thread struct {
	*coordinator
	// pause lets the others go on. It returns false if the job is over.
	pause func(struct{}) bool
}

func (t *thread) waitUntil(ready func() bool) error {
	for !ready() {
		if !t.pause(struct{}{}) {
			return context.Canceled
		}
	}
	return nil
}

// together does some work in so many threads, and stops them all at the first failure.
func (t *thread) together(count int, work func(t *thread, i int) error) (failure error) {
	live := make([]func() (struct{}, bool), count)
	for i := range live {
		resume, stop := iter.Pull(func(pause func(struct{}) bool) {
			if err := work(&thread{t.coordinator, pause}, i); failure == nil {
				failure = err
			}
		})
		defer stop()
		live[i] = resume
	}
	err := t.waitUntil(func() bool {
		live = slices.DeleteFunc(live, func(resume func() (struct{}, bool)) (ended bool) {
			if failure != nil {
				return true
			}
			_, paused := resume()
			return !paused
		})
		return len(live) == 0 || failure != nil
	})
	if failure == nil {
		failure = err
	}
	return failure
}
