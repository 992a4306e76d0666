package flume

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// drainPatience is how long a stopping agent lets its sinks finish their batches, and empty its memory channels.
const drainPatience = 7 * time.Second

// flow is the components of one version of an agent's files.
type flow struct {
	channels map[string]*pipe
	inlets   []*inlet
	groups   []*group
	// counters are by the names of Flume's beans, such as SINK.k1.
	counters map[string]*component.Counters
	// parts describes each component, without its counts.
	parts []Part

	stopSources, stopSinks, abortSinks context.CancelFunc
	sources, sinks                     sync.WaitGroup
}

// pipe is a channel under its name. A reload may put the running channel in place of a new one.
type pipe struct {
	component.Channel
	log  component.Log
	open bool
}

// build checks an agent's files, and starts nothing.
func (a *Agent) build(files []*diag.Source) (*flow, error) {
	properties, err := a.readProperties(files)
	if err != nil {
		return nil, err
	}
	agent := component.NewConfig(&a.Host, properties, a.log.Name).Sub(a.Agent)
	agent.Refuse("configfilters", "a configuration filter", "Pass the secret in the environment, as ${env:NAME}.")
	f := &flow{channels: map[string]*pipe{}, counters: map[string]*component.Counters{}}
	agent.Required("channels")
	for _, c := range f.listed(agent, "channel") {
		f.channels[c.Name] = &pipe{Channel: newChannel(c), log: c.Log}
	}
	for _, c := range f.listed(agent, "source") {
		f.inlets = append(f.inlets, newInlet(c, f.channels))
	}
	var outlets []*outlet
	for _, c := range f.listed(agent, "sink") {
		next := &outlet{Config: c, sink: newSink(c)}
		if from := named(c, "channel", c.Required("channel"), f.channels); len(from) == 1 {
			next.from = from[0]
		} else {
			c.Fail("channel", diag.Errorf("%s must name one channel", c.Key("channel")))
		}
		outlets = append(outlets, next)
	}
	for _, name := range distinctWords(agent.String("sinkgroups", "")) {
		f.groups = append(f.groups, newGroup(agent.Component("sinkgroup", name), &outlets))
	}
	for _, alone := range outlets {
		f.groups = append(f.groups, &group{outlets: []*outlet{alone}})
	}
	if len(f.inlets)+len(f.groups) == 0 {
		agent.Required("sources")
	}
	if a.problems = properties.Problems; properties.Err != nil {
		return nil, diag.Locate(properties.Err, diag.Position{File: files[0].Name})
	}
	for _, warning := range properties.Unread() {
		diag.Print(a.Process.Stderr, warning)
	}
	return f, nil
}

func distinctWords(text string) (words []string) {
	for word := range strings.FieldsSeq(text) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// listed returns the components that the agent names for a role.
func (f *flow) listed(agent *component.Config, role string) (configs []*component.Config) {
	for _, name := range distinctWords(agent.String(role+"s", "")) {
		c := agent.Component(role, name)
		if _, ok := c.Lookup("type"); !ok {
			agent.Fail(role+"s", diag.Errorf("%s is not set", c.Key("type")).WithHint("%s lists names with spaces between them, and each needs a type.", agent.Key(role+"s")))
		}
		f.parts = append(f.parts, describe(role, c))
		configs, f.counters[strings.ToUpper(role)+"."+name] = append(configs, c), c.Counters
	}
	return configs
}

// named returns the channels in a key's list.
func named(c *component.Config, key, list string, among map[string]*pipe) (pipes []*pipe) {
	for _, name := range distinctWords(list) {
		if among[name] == nil {
			c.Fail(key, diag.Errorf("%s names %s, which is not among the channels that it can use", c.Key(key), name))
			continue
		}
		pipes = append(pipes, among[name])
	}
	return pipes
}

// inherit takes over the channels of a stopped flow that it shares with that.
func (f *flow) inherit(old *flow) {
	for name, p := range f.channels {
		if running := old.channels[name]; running != nil && running.open && running.Adopt(p.Channel) {
			p.Channel, p.open, running.open = running.Channel, true, false
		}
	}
}

// start opens everything before an event moves. After an error, only channels are left open.
func (f *flow) start(ctx context.Context) (err error) {
	for _, p := range f.channels {
		if !p.open {
			if err := p.Open(); err != nil {
				return err
			}
		}
		p.open = true
	}
	sourceCtx, stopSources := context.WithCancel(ctx)
	writeCtx, abortSinks := context.WithCancel(context.WithoutCancel(ctx))
	takeCtx, stopSinks := context.WithCancel(writeCtx)
	f.stopSources, f.stopSinks, f.abortSinks = stopSources, stopSinks, abortSinks
	var runs []func()
	for _, in := range f.inlets {
		if err == nil {
			var run func()
			if run, err = in.source.Open(sourceCtx, in); err == nil {
				runs = append(runs, run)
			}
		}
	}
	for _, g := range f.groups {
		for _, o := range g.outlets {
			if err == nil {
				err = o.sink.Open(writeCtx, o.from)
				o.open = err == nil
			}
		}
	}
	if err != nil {
		stopSources()
	}
	for _, run := range runs {
		f.sources.Go(run)
	}
	if err != nil {
		return errors.Join(err, f.stop(false))
	}
	for _, g := range f.groups {
		f.sinks.Go(func() { g.run(takeCtx, writeCtx) })
	}
	return nil
}

// stop ends the sources and then the sinks, which first drain the memory channels if asked to.
func (f *flow) stop(drain bool) (err error) {
	f.stopSources()
	f.sources.Wait()
	patience, cancel := context.WithTimeout(context.Background(), drainPatience)
	defer cancel()
	context.AfterFunc(patience, f.abortSinks)
	for drain && slices.ContainsFunc(f.groups, (*group).draining) {
		drain = stoppable.Sleep(patience, 10*time.Millisecond)
	}
	f.stopSinks()
	f.sinks.Wait()
	for _, g := range f.groups {
		for _, o := range g.outlets {
			if o.open {
				err, o.open = errors.Join(err, o.sink.Close()), false
			}
		}
	}
	return err
}

func (f *flow) closeChannels() (err error) {
	for _, p := range f.channels {
		if !p.open {
			continue
		}
		if lost := p.Volatile(); lost > 0 {
			p.log.Warn("%d events were not delivered, and are lost. A file channel would have kept them.", lost)
		}
		err, p.open = errors.Join(err, p.Close()), false
	}
	return err
}
