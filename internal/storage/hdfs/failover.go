package hdfs

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// namenodes finds the active one.
type namenodes struct {
	addresses []string
	active    atomic.Int32
	attempts  int
	// The pause after each round starts at firstPause, and doubles up to longestPause.
	firstPause, longestPause time.Duration
}

func (c *config) namenodes(kind, usualPort string) (*namenodes, error) {
	addresses, err := c.addresses(kind, usualPort)
	return &namenodes{
		addresses: addresses, attempts: c.tuning("dfs.client.failover.max.attempts", 15),
		firstPause: c.millis("dfs.client.failover.sleep.base.millis", 500), longestPause: c.millis("dfs.client.failover.sleep.max.millis", 15_000),
	}, err
}

// unreachable is a failure of the network after which a request can safely be sent again.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

// try sends a request until an active namenode answers it. A lone namenode that cannot be reached gets one more try.
func (n *namenodes) try(request func(address string, attempt int) error) error {
	at, pause, unknown := int(n.active.Load()), n.firstPause, 0
	for attempt := 0; ; attempt++ {
		err := request(n.addresses[at], attempt)
		_, lost := errors.AsType[unreachable](err)
		busy := threw(err, "RetriableException")
		if !lost && !busy && !threw(err, "StandbyException", "ObserverRetryOnActiveException") {
			n.active.Store(int32(at))
			return err
		}
		if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
			if unknown++; unknown >= len(n.addresses) {
				return diag.Errorf("there is no host %s", lookup.Name).WithHint("If it is a name service: %s", confHint)
			}
		}
		alone := lost && len(n.addresses) == 1
		if attempt >= n.attempts || alone && attempt > 0 {
			return diag.Errorf("no active namenode answers: %w", err)
		}
		if !busy {
			at = (at + 1) % len(n.addresses)
		}
		if busy || !alone && (attempt+1)%len(n.addresses) == 0 {
			time.Sleep(min(pause, n.longestPause))
			pause = min(2*pause, n.longestPause)
		}
	}
}

// patiently asks until something is done, or a minute has passed.
func patiently(done func() (bool, error)) (bool, error) {
	for start, pause := time.Now(), time.Millisecond; ; pause = min(2*pause, time.Second/2) {
		if finished, err := done(); finished || err != nil || time.Since(start) > time.Minute {
			return finished, err
		}
		time.Sleep(pause)
	}
}
