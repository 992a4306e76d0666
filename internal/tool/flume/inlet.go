package flume

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
	"github.com/sengi-project/sengi/internal/tool/flume/interceptor"
)

// fullWarningEvery spaces the warnings of a source that waits for room.
const fullWarningEvery = 30 * time.Second

// inlet is a source's component.Output.
type inlet struct {
	*component.Config
	source component.Source
	pipes  []*pipe
	// route chooses for one event. It is nil if all events go the same way, which is then always.
	route  func(component.Headers) route
	always route

	mutex        sync.Mutex
	interceptors []component.Interceptor
	warned       atomic.Int64
}

// route is the channels for an event. An optional one that fails is passed over.
type route struct{ required, optional []*pipe }

func newInlet(c *component.Config, all map[string]*pipe) *inlet {
	in := &inlet{Config: c, source: newSource(c)}
	list, own := c.Required("channels"), map[string]*pipe{}
	in.pipes = named(c, "channels", list, all)
	for name := range strings.FieldsSeq(list) {
		own[name] = all[name]
	}
	for name := range strings.FieldsSeq(c.String("interceptors", "")) {
		in.interceptors = append(in.interceptors, component.Build(c.Sub("interceptors."+name), "interceptor", interceptor.Kinds(), nil))
	}
	in.configureSelector(c.Sub("selector"), own)
	return in
}

func without(pipes, others []*pipe) []*pipe {
	return slices.DeleteFunc(slices.Clone(pipes), func(p *pipe) bool { return slices.Contains(others, p) })
}

func (in *inlet) configureSelector(c *component.Config, own map[string]*pipe) {
	list := func(key string) []*pipe { return named(c, key, c.String(key, ""), own) }
	const classes = " org.apache.flume.channel."
	switch c.Choice("type", "replicating"+classes+"ReplicatingChannelSelector", "multiplexing"+classes+"MultiplexingChannelSelector",
		"load_balancing"+classes+"LoadBalancingChannelSelector") {
	case "replicating":
		in.always.optional = list("optional")
		in.always.required = without(in.pipes, in.always.optional)
	case "multiplexing":
		header, otherwise, routes := c.String("header", "flume.selector.header"), route{required: list("default")}, map[string]route{}
		for _, mapping := range c.Under("mapping") {
			routes[mapping.Key] = route{required: list("mapping." + mapping.Key)}
		}
		for _, mapping := range c.Under("optional") {
			r, mapped := routes[mapping.Key]
			if !mapped {
				r = otherwise
			}
			routes[mapping.Key] = route{r.required, without(list("optional."+mapping.Key), r.required)}
		}
		in.route = func(headers component.Headers) route {
			value, _ := headers.Get(header)
			if r, ok := routes[value]; ok {
				return r
			}
			return otherwise
		}
	default:
		random, turn := c.Choice("policy", "round_robin", "random") == "random", -1
		in.route = func(component.Headers) route {
			if turn = (turn + 1) % len(in.pipes); random {
				turn = rand.IntN(len(in.pipes))
			}
			return route{required: in.pipes[turn : turn+1]}
		}
	}
}

func (in *inlet) Most() int {
	most := math.MaxInt
	for _, p := range in.pipes {
		most = min(most, p.Most())
	}
	return most
}

// Mark is "" where events take several ways, since a channel that got none of a batch did not get its mark.
func (in *inlet) Mark() string {
	if in.route != nil || len(in.always.required) == 0 {
		return ""
	}
	mark := in.always.required[0].Mark(in.Name)
	if slices.ContainsFunc(in.always.required, func(p *pipe) bool { return p.Mark(in.Name) != mark }) {
		return ""
	}
	return mark
}

func (in *inlet) Offer(ctx context.Context, events []component.Event) error {
	return in.deliver(ctx, events, func(p *pipe, events []component.Event) error { return p.Put(ctx, events, "", "") })
}

func (in *inlet) Push(ctx context.Context, events []component.Event, mark string) error {
	return in.deliver(ctx, events, func(p *pipe, events []component.Event) error {
		for backoff := (component.Backoff{}); ; {
			err := p.Put(ctx, events, in.Name, mark)
			if err == nil || ctx.Err() != nil {
				return err
			}
			in.Counters.Add("ChannelWriteFail", 1)
			pause := 10 * time.Millisecond
			if now := time.Now().UnixNano(); !errors.Is(err, component.ErrFull) {
				in.Log.Error(err)
				pause = backoff.Next()
			} else if now-in.warned.Load() > int64(fullWarningEvery) {
				in.warned.Store(now)
				in.Log.Warn("%v. The source waits until a sink makes room.", err)
			}
			if !stoppable.Sleep(ctx, pause) {
				return ctx.Err()
			}
		}
	})
}

func (in *inlet) deliver(ctx context.Context, events []component.Event, put func(*pipe, []component.Event) error) error {
	count := len(events)
	in.Counters.Add("EventReceivedCount", count)
	in.Counters.Add("AppendBatchReceivedCount", 1)
	required, optional, err := in.sort(events)
	if err != nil {
		in.Counters.Add("GenericProcessingFail", 1)
		return err
	}
	for i, p := range in.pipes {
		if len(required[i]) > 0 {
			if err := put(p, required[i]); err != nil {
				in.Counters.Add("ChannelWriteFail", 1)
				return err
			}
		}
	}
	for i, p := range in.pipes {
		if len(optional[i]) > 0 {
			if err := p.Put(ctx, optional[i], "", ""); err != nil {
				in.Log.Warn("An optional channel misses %d events: %v", len(optional[i]), err)
			}
		}
	}
	in.Counters.Add("EventAcceptedCount", count)
	in.Counters.Add("AppendBatchAcceptedCount", 1)
	return nil
}

// sort runs the interceptors and the selector, and returns the events for each of the pipes.
func (in *inlet) sort(events []component.Event) (required, optional [][]component.Event, err error) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for _, intercept := range in.interceptors {
		if events, err = intercept(events); err != nil {
			return nil, nil, err
		}
	}
	required, optional = make([][]component.Event, len(in.pipes)), make([][]component.Event, len(in.pipes))
	add := func(shares [][]component.Event, to []*pipe, events []component.Event) {
		for _, p := range to {
			if i := slices.Index(in.pipes, p); shares[i] == nil {
				shares[i] = slices.Clip(events)
			} else {
				shares[i] = append(shares[i], events...)
			}
		}
	}
	for len(events) > 0 {
		r, count := in.always, len(events)
		if in.route != nil {
			r, count = in.route(events[0].Headers), 1
		}
		add(required, r.required, events[:count])
		add(optional, r.optional, events[:count])
		events = events[count:]
	}
	return required, optional, nil
}
