package hbase

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/store/hbase/disk"
	"github.com/sengi-project/sengi/internal/store/kv"
)

// OwnerName is the service that keeps the store open while no server does.
const OwnerName = "hbase-store"

// idleLife is how long the background owner stays without a client.
const idleLife = time.Minute

// Owner is the service that Connect starts.
func Owner() daemon.Service { return owner(idleLife) }

func owner(idle time.Duration) daemon.Service {
	return daemon.Service{
		Name: OwnerName, Summary: "keeps HBase's tables open for the shell and jobs; starts by itself, and ends when idle", OnRequest: true,
		Run: func(ctx context.Context, host *daemon.Host) error {
			home := host.Settings.Home
			s, err := takeStore(ctx, home, host.Log, func() error {
				if claimed(home) {
					return errClaimed
				}
				return nil
			})
			if errors.Is(err, errClaimed) {
				return nil
			} else if err != nil {
				return err
			}
			if err = host.Ready(); err == nil {
				s.waitUntilIdle(ctx, idle)
			}
			return errors.Join(err, s.Close())
		},
	}
}

func (s *server) waitUntilIdle(ctx context.Context, idle time.Duration) {
	const looks = 10
	for quiet, visits := 0, int64(0); quiet < looks; quiet++ {
		if !stoppable.Sleep(ctx, idle/looks) {
			return
		}
		if now := s.visits.Load(); now != visits || s.clients.Load() > 0 || s.Sweeping() {
			quiet, visits = -1, now
		}
	}
}

// takeStore opens the store and serves it. While another process has it, busy is called, and may give up.
func takeStore(ctx context.Context, home settings.Home, log io.Writer, busy func() error) (*server, error) {
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(poll) {
		store, err := disk.Open(home, disk.Options{Log: log})
		if err == nil {
			return serve(store, home, log)
		} else if !errors.Is(err, kv.ErrBusy) || time.Now().After(deadline) {
			return nil, err
		} else if err := busy(); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

var errClaimed = errors.New("a server has claimed the store")

// claim is held by a server from before it takes the store until after it lets go. Meanwhile no client starts an owner.
func claim(home settings.Home) *flock.Flock { return flock.New(storePath(home, "claim")) }

func claimed(home settings.Home) bool {
	probe := claim(home)
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Own makes this process the store's owner until Close, and returns the store itself.
// The clients of a background owner move over without a failed call.
func Own(ctx context.Context, s *settings.Settings, log io.Writer) (hbase.Client, error) {
	if _, err := s.Home.MakeSystem("stores", disk.Name); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := claim(s.Home)
	if _, err := lock.TryLockContext(waiting, poll); err != nil {
		return nil, fmt.Errorf("cannot take over HBase's store: %w", err)
	}
	server, err := takeStore(ctx, s.Home, log, func() error {
		_, err := daemon.Stop(ctx, s.Home, OwnerName)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &claimant{server, lock}, nil
}

type claimant struct {
	*server
	claim *flock.Flock
}

func (c *claimant) Close() error { return errors.Join(c.server.Close(), c.claim.Close()) }
