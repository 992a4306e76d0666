package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/bench/timing"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

const (
	crowdSize   = 50
	crowdMemory = "256MB"
)

// counter is a Receiver that keeps nothing.
type counter int

func (*counter) Columns([]hivesession.Column) error { return nil }
func (c *counter) Row([][]byte) error               { *c++; return nil }

// crowd has many clients work at once within a small budget, and prints the server's peak size.
func (c *comparison) crowd(ctx context.Context) error {
	serving, stop := context.WithCancel(ctx)
	defer stop()
	server := c.command(serving, c.sengi, "--memory", crowdMemory, "hiveserver2")
	if err := server.Start(); err != nil {
		return err
	}
	began := time.Now()
	err := c.swarm(ctx)
	took := time.Since(began)
	// Its exit status says only that it was stopped.
	stop()
	_ = server.Wait()
	if err == nil {
		fmt.Printf("\n%d clients at once, with a budget of %s: %.1f s, and at most %.0f MB resident\n", crowdSize, crowdMemory, took.Seconds(), timing.PeakMegabytes(server.ProcessState))
	}
	return err
}

func (c *comparison) swarm(ctx context.Context) error {
	text, err := c.sengiURL(ctx)
	for tries := 0; err != nil && tries < 500; tries++ {
		time.Sleep(10 * time.Millisecond)
		text, err = c.sengiURL(ctx)
	}
	if err != nil {
		return err
	}
	url, err := client.ParseURL(text)
	if err != nil {
		return err
	}
	target, err := url.Target(nil)
	if err != nil {
		return err
	}
	var all errgroup.Group
	for range crowdSize {
		all.Go(func() error {
			connection, err := client.Connect(ctx, target)
			if err != nil {
				return err
			}
			defer connection.Close()
			var totals client.Lines
			var fetched counter
			if err := connection.Execute(ctx, "select count(*), sum(id) from (select distinct id, city from orders) t", &totals, nil); err != nil {
				return err
			} else if err := connection.Execute(ctx, "select * from orders where id % 10 = 1", &fetched, nil); err != nil {
				return err
			} else if !slices.Equal(totals, []string{fmt.Sprint(c.rows, "\t", c.rows*(c.rows-1)/2)}) || int(fetched) != c.rows/10 {
				return fmt.Errorf("a client got %q and %d rows", totals, fetched)
			}
			return nil
		})
	}
	return all.Wait()
}
