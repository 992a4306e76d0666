package memory

import (
	"context"
	"errors"
	"testing"
)

func TestLeasesNeverExceedThePool(t *testing.T) {
	for _, limit := range []int64{1 << 20, 300 << 20, 12 << 30} {
		pool := NewPool(limit)
		// A context that has ended gets only what is free at once.
		ctx, cancel := context.WithCancel(WithPool(t.Context(), pool))
		cancel()
		total, releases := pool.results.Limit()/2, []func(){}
		for _, small := range []bool{false, true} {
			before := len(releases)
			for {
				part, release, err := Lease(ctx, limit, small, false)
				if errors.Is(err, context.Canceled) {
					break
				}
				total, releases = total+part, append(releases, release)
			}
			if len(releases) == before {
				t.Errorf("%d: no job ran with small=%v", limit, small)
			}
		}
		if total > limit || total < limit*99/100 {
			t.Errorf("%d of %d bytes were given out", total, limit)
		}
		if _, _, err := Lease(ctx, limit, false, true); err != nil {
			t.Errorf("a nested job waited: %v", err)
		}
		releases[0]()
		if part, _, err := Lease(ctx, limit, false, false); err != nil || part != limit/4 {
			t.Errorf("after a release: %d, %v", part, err)
		}
	}
}
