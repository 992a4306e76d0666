// Package hbase connects the shell, the gateways and jobs to HBase.
//
// One process at a time has sengi's store open, and serves the others over a local socket.
// That is the server, if it is running, and otherwise a background owner that the first client starts.
package hbase

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/connector/hbase/native"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

const (
	poll = time.Millisecond
	// patience is how long a store may take to change hands, with the recovery after a kill.
	patience = 2 * time.Minute
)

// Connect returns a client of the cluster in the settings, or else of the home's store, and starts an owner if that has none.
// The client follows the store from one owner to the next.
func Connect(ctx context.Context, s *settings.Settings) (hbase.Client, error) {
	if s.HBaseCluster != "" {
		cluster, err := native.Dial(ctx, s.HBaseCluster, s.User)
		if refusal := MayWrite(s, "change the HBase cluster"); refusal != nil && err == nil {
			return readOnly{cluster, refusal}, nil
		}
		return cluster, err
	}
	return connectLocal(ctx, s.Home, func(ctx context.Context) error {
		_, err := daemon.Start(ctx, s, os.Environ(), OwnerName)
		return err
	})
}

// MayWrite is Settings.MayWrite for the cluster in the settings, which goes by the servers of its ZooKeeper.
func MayWrite(s *settings.Settings, deed string) error {
	if s.HBaseCluster == "" {
		return nil
	}
	quorum, _ := native.ParseCluster(s.HBaseCluster)
	return s.MayWrite(deed, strings.Split(quorum, ",")...)
}

// connectLocal takes a function that returns once an owner that it started is ready.
func connectLocal(ctx context.Context, home settings.Home, start func(context.Context) error) (hbase.Client, error) {
	c := &client{home: home, start: start}
	first, err := c.reach(ctx)
	if err != nil {
		return nil, err
	}
	c.release(first)
	return c, nil
}

// reach opens a connection to whichever process owns the store, or is about to.
func (c *client) reach(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, diag.Errorf("the process that has HBase's store open does not answer").
		WithHint("`sengi serve --status` lists the servers, and `sengi serve --stop` ends them."))
	defer cancel()
	var started chan error
	for {
		link, err := dial(ctx, c.home)
		if !errors.Is(err, errNoOwner) {
			return link, err
		}
		if started == nil && !claimed(c.home) {
			started = make(chan error, 1)
			go func(result chan<- error) { result <- c.start(ctx) }(started)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(poll):
		case err := <-started:
			if started = nil; err != nil {
				return nil, err
			}
			time.Sleep(poll)
		}
	}
}
