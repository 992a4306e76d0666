// Package source has the sources that need no library: of files, programs, sockets and generated events.
package source

import (
	"bytes"
	"context"
	"math"
	"strconv"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

const classes = "org.apache.flume.source."

// Kinds lists them.
func Kinds() []component.Kind[component.Source] {
	return []component.Kind[component.Source]{
		{Names: []string{"spooldir", classes + "SpoolDirectorySource"}, New: func(c *component.Config) component.Source { return NewSpool(c) }},
		{Names: []string{"taildir", classes + "taildir.TaildirSource"}, New: newTaildir},
		{Names: []string{"exec", classes + "ExecSource"}, New: newExec},
		{Names: []string{"netcat", classes + "NetcatSource"}, New: newNetcat},
		{Names: []string{"netcatudp", classes + "NetcatUdpSource"}, New: newNetcatUDP},
		{Names: []string{"syslogtcp", classes + "SyslogTcpSource"}, New: newSyslogTCP},
		{Names: []string{"multiport_syslogtcp", classes + "MultiportSyslogTCPSource"}, New: newSyslogMultiport},
		{Names: []string{"syslogudp", classes + "SyslogUDPSource"}, New: newSyslogUDP},
		{Names: []string{"http", classes + "http.HTTPSource"}, New: newHTTP},
		{Names: []string{"seq", classes + "SequenceGeneratorSource"}, New: newSequence},
		{Names: []string{classes + "StressSource"}, New: newStress},
	}
}

// poll calls step until ctx ends: at once if there may be more, else after a pause, which grows while it fails.
func poll(ctx context.Context, c *component.Config, pause time.Duration, step func() (more bool, err error)) {
	for backoff := (component.Backoff{}); ctx.Err() == nil; {
		more, err := guarded(step)
		if err != nil && ctx.Err() == nil {
			c.Counters.Add("EventReadFail", 1)
			c.Log.Error(err)
			stoppable.Sleep(ctx, backoff.Next())
		} else if backoff = (component.Backoff{}); !more {
			stoppable.Sleep(ctx, pause)
		}
	}
}

func guarded(step func() (bool, error)) (more bool, err error) {
	defer diag.Recover(&err)
	return step()
}

// generator makes up events.
type generator struct {
	*component.Config
	total, perSecond int
	body             func(dst []byte, number int) []byte
}

func newSequence(c *component.Config) component.Source {
	c.Tuning("batchSize backoffSleepIncrement maxBackoffSleep")
	return &generator{Config: c, total: c.Limit("totalEvents", math.MaxInt), body: func(dst []byte, number int) []byte {
		return strconv.AppendInt(dst, int64(number), 10)
	}}
}

func newStress(c *component.Config) component.Source {
	c.Tuning("batchSize backoffSleepIncrement maxBackoffSleep")
	g, size := &generator{Config: c, total: math.MaxInt, perSecond: c.Limit("maxEventsPerSecond", 0)}, min(c.Int("size", 500, 0), component.MaxEventBytes)
	for _, key := range []string{"maxTotalEvents", "maxSuccessfulEvents"} {
		if limit := c.Int(key, -1, -1); limit >= 0 {
			g.total = min(g.total, limit)
		}
	}
	body := bytes.Repeat([]byte{math.MaxInt8}, size)
	g.body = func(dst []byte, _ int) []byte { return append(dst, body...) }
	return g
}

func (g *generator) Open(ctx context.Context, out component.Output) (func(), error) {
	return func() {
		var events []component.Event
		var bodies []byte
		for sent, start := 0, time.Now(); sent < g.total && ctx.Err() == nil; sent += len(events) {
			count := min(g.total-sent, out.Most())
			if g.perSecond > 0 {
				stoppable.Sleep(ctx, time.Until(start.Add(time.Duration(float64(sent)/float64(g.perSecond)*float64(time.Second)))))
				count = min(count, g.perSecond/10+1)
			}
			for events, bodies = events[:0], bodies[:0]; len(events) < count && len(bodies) < readBytes; {
				at := len(bodies)
				bodies = g.body(bodies, sent+len(events))
				events = append(events, component.Event{Body: bodies[at:]})
			}
			if err := out.Push(ctx, events, ""); err != nil && ctx.Err() == nil {
				g.Log.Error(err)
				return
			}
		}
	}, nil
}
