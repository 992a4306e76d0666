// Package flume runs Flume's agents from their properties files.
//
//	agent       the life of an agent: start, reload, metrics, stop
//	status      what the console shows of it
//	properties  reading its files
//	flow        one version of its components, wired together; kinds is their registry
//	inlet       what stands between a source and its channels
//	group       what drives sinks: alone, with failover, or with load balancing
package flume

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// Agent is what `flume-ng agent` runs.
type Agent struct {
	component.Host
	// ReadFiles returns the present text of the properties files, of which there is at least one.
	ReadFiles func() ([]*diag.Source, error)
	// ReloadEvery is how often they are read again, or 0 for never.
	ReloadEvery time.Duration
	// Defines are the -D options.
	Defines map[string]string

	log     component.Log
	running atomic.Pointer[flow]
	// problems are those of the files that were built last.
	problems map[string]error
}

func (a *Agent) load() (files []*diag.Source, _ *flow, err error) {
	a.log = component.Log{To: a.Process.Stderr, Name: "agent." + a.Agent}
	if files, err = a.ReadFiles(); err != nil {
		return nil, nil, err
	}
	built, err := a.build(files)
	return files, built, err
}

// Check reads the files, and starts nothing.
func (a *Agent) Check() error {
	_, _, err := a.load()
	return err
}

// Problems is Check that gives the first problem of each component.
func (a *Agent) Problems() (problems []error) {
	err := a.Check()
	for _, component := range slices.Sorted(maps.Keys(a.problems)) {
		problems = append(problems, a.problems[component])
	}
	if problems == nil && err != nil {
		return []error{err}
	}
	return problems
}

// Run returns nil after an orderly stop, which ends ctx.
func (a *Agent) Run(ctx context.Context) error {
	files, first, err := a.load()
	if err != nil {
		return err
	}
	a.running.Store(first)
	stopMetrics, err := a.serveMetrics(ctx)
	if err != nil {
		return err
	}
	defer stopMetrics()
	defer a.publishStatus(ctx)()
	if err = first.start(ctx); err == nil {
		a.log.Info("Started")
		if err = a.watch(ctx, files); err == nil {
			a.log.Info("Stopping")
			err = a.running.Load().stop(true)
		}
	}
	return errors.Join(err, a.running.Load().closeChannels())
}

func sameText(a, b []*diag.Source) bool {
	return slices.EqualFunc(a, b, func(a, b *diag.Source) bool { return a.Text == b.Text })
}

// watch reloads until ctx ends. After an error, nothing runs.
func (a *Agent) watch(ctx context.Context, inForce []*diag.Source) error {
	if a.ReloadEvery == 0 {
		<-ctx.Done()
	}
	for seen, tried := inForce, inForce; ctx.Err() == nil && stoppable.Sleep(ctx, a.ReloadEvery); {
		// An editor may be half way through saving, so the files must read the same twice.
		files, err := a.ReadFiles()
		settled := err == nil && sameText(files, seen)
		if seen = files; !settled || sameText(files, tried) {
			continue
		}
		tried = files
		a.log.Info("Reloading configuration file:%s", files[0].Name)
		next, err := a.build(files)
		if err == nil {
			if err = a.swap(ctx, next); err == nil {
				inForce = files
				a.log.Info("Started")
				continue
			}
			previous, failure := a.build(inForce)
			if failure == nil {
				failure = a.swap(ctx, previous)
			}
			if failure != nil {
				return errors.Join(err, failure)
			}
		}
		a.log.Error(err)
		a.log.Warn("The earlier configuration stays in force")
	}
	return nil
}

// swap stops the running flow and starts another.
func (a *Agent) swap(ctx context.Context, next *flow) error {
	old := a.running.Load()
	if old.stopSources != nil {
		a.log.Error(old.stop(true))
	}
	next.inherit(old)
	a.log.Error(old.closeChannels())
	a.running.Store(next)
	return next.start(ctx)
}

func (a *Agent) serveMetrics(ctx context.Context) (stop func(), err error) {
	kind, port, bind := a.Defines["flume.monitoring.type"], "41414", "127.0.0.1"
	if kind == "" {
		return func() {}, nil
	} else if !strings.EqualFold(kind, "http") {
		return nil, diag.New(diag.Unsupported, "sengi's Flume does not report to %s", kind).WithHint("Use -Dflume.monitoring.type=http, which serves JSON.")
	}
	port, bind = cmp.Or(a.Defines["flume.monitoring.port"], port), cmp.Or(a.Defines["flume.monitoring.bind"], bind)
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	listener, err := (&component.Config{Log: component.Log{To: a.log.To, Name: "metrics"}}).Listen(ctx, net.JoinHostPort(bind, port))
	if err != nil {
		cancel()
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /{$}", http.RedirectHandler("/metrics", http.StatusFound))
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		report := map[string]map[string]string{}
		for name, counters := range a.running.Load().counters {
			report[name] = counters.Report()
		}
		w.Header().Set("Content-Type", "application/json;charset=utf-8")
		// Only a client that has gone makes this fail.
		_ = json.NewEncoder(w).Encode(report)
	})
	var serving sync.WaitGroup
	serving.Go(func() { a.log.Error(daemon.ServeHTTP(ctx, listener, component.Guard(listener, routes))) })
	return func() {
		cancel()
		serving.Wait()
	}, nil
}
