// Package stoppable has waits, loops and reads that end when their context does.
package stoppable

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// Sleep reports false if ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Each calls do for every index below count, with at most atOnce calls running. The first failure
// ends the context of those calls, and no more start. It returns that failure, or else the error of ctx.
func Each(ctx context.Context, count, atOnce int, do func(ctx context.Context, index int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for index := 0; index < count && running.Err() == nil; index++ {
		group.Go(func() error {
			// The place that this call waited for may have come free by a failure.
			if running.Err() != nil {
				return nil
			}
			return do(running, index)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
