package flume

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// outlet is a sink with its channel.
type outlet struct {
	*component.Config
	sink  component.Sink
	from  *pipe
	open  bool
	batch component.Batch
	// After failures in a row, it is passed over until restsUntil.
	failures   int
	restsUntil time.Time
	backoff    component.Backoff
}

// group is sinks of which one works at a time.
type group struct {
	// outlets are in the order in which they are tried, unless the load is balanced.
	outlets          []*outlet
	balanced, random bool
	turn             int
	// maxRest is the longest that a sink which failed is passed over. If it is 0, the pause is a short one.
	maxRest time.Duration
	// stuck says that all have failed.
	stuck atomic.Bool
}

// newGroup moves its sinks out of free.
func newGroup(c *component.Config, free *[]*outlet) *group {
	g, processor := new(group), c.Sub("processor")
	for name := range strings.FieldsSeq(c.Required("sinks")) {
		at := slices.IndexFunc(*free, func(o *outlet) bool { return o.Name == name })
		if at < 0 {
			c.Fail("sinks", diag.Errorf("%s names %s, which is not one of the agent's sinks, or is already in a group", c.Key("sinks"), name))
			continue
		}
		g.outlets = append(g.outlets, (*free)[at])
		*free = slices.Delete(*free, at, at+1)
	}
	const classes = " org.apache.flume.sink."
	switch processor.Choice("type", "default"+classes+"DefaultSinkProcessor", "failover"+classes+"FailoverSinkProcessor", "load_balance"+classes+"LoadBalancingSinkProcessor") {
	case "failover":
		g.maxRest = processor.Duration("maxpenalty", 30_000, time.Millisecond)
		priorities := map[*outlet]int{}
		for i, o := range g.outlets {
			priorities[o] = processor.Int("priority."+o.Name, -1-i, math.MinInt)
		}
		slices.SortStableFunc(g.outlets, func(a, b *outlet) int { return cmp.Compare(priorities[b], priorities[a]) })
	case "load_balance":
		g.balanced, g.random = true, processor.Choice("selector", "round_robin", "random") == "random"
		if rest := processor.Duration("selector.maxTimeOut", 30_000, time.Millisecond); processor.Bool("backoff", false) {
			g.maxRest = rest
		}
	default:
		if len(g.outlets) > 1 {
			c.Fail("sinks", diag.Errorf("a group of several sinks needs %s", processor.Key("type")).WithHint("Use failover or load_balance."))
		}
	}
	return g
}

func (g *group) draining() bool {
	return !g.stuck.Load() && slices.ContainsFunc(g.outlets, func(o *outlet) bool { return o.from.Volatile() > 0 })
}

// run takes batches until ctx ends. The last is written unless writeCtx ends too.
func (g *group) run(ctx, writeCtx context.Context) {
	for ctx.Err() == nil {
		o := g.choose(time.Now())
		if g.stuck.Store(o == nil); o == nil {
			stoppable.Sleep(ctx, 50*time.Millisecond)
		} else if moved, err := o.move(ctx, writeCtx, g.balanced); err != nil {
			o.Log.Error(err)
			o.failures++
			o.restsUntil = time.Now().Add(cmp.Or(min(time.Second<<min(o.failures, 16), g.maxRest), o.backoff.Next()))
		} else if moved || slices.ContainsFunc(g.outlets, func(other *outlet) bool { return other.from != o.from }) {
			// A sink keeps its turn while its channel is empty, unless another's may not be.
			o.failures, o.backoff, g.turn = 0, component.Backoff{}, slices.Index(g.outlets, o)+1
		}
		for _, o := range g.outlets {
			if ticker, ok := o.sink.(component.Ticker); ok {
				o.Log.Error(ticker.Tick(time.Now()))
			}
		}
	}
}

// choose returns the sink whose turn it is, or nil if all rest.
func (g *group) choose(now time.Time) *outlet {
	first := 0
	if g.random {
		first = rand.IntN(len(g.outlets))
	} else if g.balanced {
		first = g.turn
	}
	for i := range g.outlets {
		if o := g.outlets[(first+i)%len(g.outlets)]; !now.Before(o.restsUntil) {
			return o
		}
	}
	return nil
}

// move delivers one batch, if there is one. Where sinks share the load, each gets its own batch size and no more.
func (o *outlet) move(ctx, writeCtx context.Context, shares bool) (moved bool, err error) {
	demand := o.sink.Demand()
	if shares {
		demand.Most = 0
	}
	if err := o.from.Take(ctx, &o.batch, demand); err != nil {
		o.Counters.Add("ChannelReadFail", 1)
		return false, err
	}
	count := len(o.batch.Events)
	switch {
	case count == 0:
		o.Counters.Add("BatchEmptyCount", 1)
		return false, nil
	case count < demand.Size:
		o.Counters.Add("BatchUnderflowCount", 1)
	default:
		o.Counters.Add("BatchCompleteCount", 1)
	}
	o.Counters.Add("EventDrainAttemptCount", count)
	if err := o.write(writeCtx); err != nil {
		o.from.Rollback(&o.batch)
		o.Counters.Add("EventWriteFail", 1)
		return false, err
	}
	o.Counters.Add("EventDrainSuccessCount", count)
	return true, o.from.Commit(&o.batch)
}

func (o *outlet) write(ctx context.Context) (err error) {
	defer diag.Recover(&err)
	return o.sink.Write(ctx, &o.batch)
}
