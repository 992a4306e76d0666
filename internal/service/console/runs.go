package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/session"
)

const (
	maxRunning = 8
	// keptRuns stay in the history, and the latest keptOutputs of those that have ended keep their rows.
	keptRuns, keptOutputs = 100, 10
	// keptUnlisted are counted apart, so that looking at tables costs the editor no result.
	keptUnlisted    = 3
	maxMessageBytes = 256 << 10
	maxTracedRows   = 10_000_000
	// longPoll is how long a request for a run waits for its end.
	longPoll = time.Second / 2
)

// order is a script that the page wants run.
type order struct {
	Language, Script string
	// TracedRows, if above 0, asks for the script's dataflow, with that limit.
	TracedRows int64
	// Unlisted keeps a run that the page makes up itself out of the history.
	Unlisted bool
}

// run is one script, in a session of its own.
type run struct {
	order
	id       string
	started  time.Time
	stop     context.CancelFunc
	messages messages
	// done is closed at the end. Until then the fields after it belong to the run's goroutine, and from then on runs.mutex guards them.
	done    chan struct{}
	took    time.Duration
	state   history.State
	failure error
	output  *output
	graph   *dataflow.Graph
}

func (r *run) hasEnded() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// runs has the runs of this process and those before, oldest first.
type runs struct {
	ctx        context.Context
	stopAll    context.CancelFunc
	scratchDir func() (string, error)
	archive    archive
	running    sync.WaitGroup

	mutex sync.Mutex
	all   []*run
}

func newRuns(ctx context.Context, scratchDir func() (string, error), past archive) *runs {
	ctx, stop := context.WithCancel(ctx)
	return &runs{ctx: ctx, stopAll: stop, scratchDir: scratchDir, archive: past, all: past.load()}
}

func (rs *runs) close() {
	rs.mutex.Lock()
	rs.stopAll()
	rs.mutex.Unlock()
	rs.running.Wait()
	rs.forget(keptRuns, 0, 0)
}

func (s *server) startRun(r *http.Request) (any, error) {
	wanted, err := body[order](r)
	if err != nil {
		return nil, err
	}
	if err := checkLanguage(wanted.Language); err != nil {
		return nil, err
	}
	started, err := s.runs.start(wanted, func(ctx context.Context, r *run) (err error) {
		files := s.newStorage(&r.messages)
		ctx, endCluster := session.WithCluster(ctx, s.settings, files, process.Command{Env: s.shells.Env, Dir: s.shells.Dir, Stderr: &r.messages})
		defer func() { err = errors.Join(err, endCluster(), files.Close()) }()
		defer diag.Recover(&err)
		job := &Job{Context: ctx, Settings: s.settings, Storage: files, Messages: &r.messages, results: r.output.begin, trace: r.graph}
		return s.shells.run(job, r.Language, diag.NewSource(scriptName, r.Script))
	})
	if err != nil {
		return nil, err
	}
	return object{"id": started.id}, nil
}

func (rs *runs) start(wanted order, work func(context.Context, *run) error) (*run, error) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	if err := rs.ctx.Err(); err != nil {
		return nil, err
	}
	if len(slices.DeleteFunc(slices.Clone(rs.all), (*run).hasEnded)) >= maxRunning {
		return nil, refusal{http.StatusTooManyRequests, diag.Errorf("%d scripts are already running", maxRunning).WithHint("Wait for one, or cancel it under Jobs.")}
	}
	ctx, stop := context.WithCancel(rs.ctx)
	r := &run{order: wanted, id: rand.Text()[:12], started: time.Now(), stop: stop, done: make(chan struct{}), state: history.Running, output: &output{scratchDir: rs.scratchDir}}
	if wanted.TracedRows > 0 {
		r.graph = &dataflow.Graph{RowLimit: min(wanted.TracedRows, maxTracedRows)}
	}
	rs.all = append(rs.all, r)
	rs.running.Go(func() {
		defer stop()
		rs.archive.save(r)
		err := work(ctx, r)
		switch err = cmp.Or(err, r.output.finish()); {
		case err == nil:
			r.state = history.Succeeded
		case ctx.Err() != nil:
			r.state = history.Killed
		default:
			r.state, r.failure = history.Failed, err
		}
		if err != nil {
			// The rows of a query that stopped half way must not pass for its answer.
			r.output.interrupt()
		}
		r.took = time.Since(r.started)
		rs.archive.save(r)
		if r.Unlisted {
			rs.forget(keptRuns, keptOutputs, keptUnlisted-1)
		} else {
			rs.forget(keptRuns-1, keptOutputs-1, keptUnlisted)
		}
		close(r.done)
	})
	return r, nil
}

// forget keeps some of the runs that have ended, and the rows of fewer.
func (rs *runs) forget(runs, outputs, unlisted int) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	for i, r := range slices.Backward(rs.all) {
		var isGone bool
		switch {
		case !r.hasEnded():
			continue
		case r.Unlisted:
			unlisted--
			isGone = unlisted < 0
		default:
			runs, outputs = runs-1, outputs-1
			isGone = runs < 0
		}
		if r.output != nil && (isGone || !r.Unlisted && outputs < 0) {
			r.output.discard()
			r.output, r.graph = nil, nil
		}
		if isGone {
			rs.archive.remove(r)
			rs.all = slices.Delete(rs.all, i, i+1)
		}
	}
}

func (rs *runs) find(r *http.Request) (*run, error) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	if at := slices.IndexFunc(rs.all, func(other *run) bool { return other.id == r.PathValue("run") }); at >= 0 {
		return rs.all[at], nil
	}
	return nil, notFound(diag.Errorf("the console no longer has that run"))
}

func (rs *runs) cancel(r *http.Request) (any, error) {
	found, err := rs.find(r)
	if err == nil {
		found.stop()
	}
	return object{}, err
}

// summary needs runs.mutex.
func (r *run) summary() object {
	shown := object{
		"id": r.id, "language": r.Language, "isTrace": r.TracedRows > 0, "started": r.started,
		"state": history.Running, "milliseconds": time.Since(r.started).Milliseconds(),
	}
	if r.hasEnded() {
		shown["state"], shown["milliseconds"], shown["problem"] = r.state, r.took.Milliseconds(), problemOf(r.failure)
	}
	return shown
}

func (rs *runs) show(r *http.Request) (any, error) {
	found, err := rs.find(r)
	if err != nil {
		return nil, err
	}
	select {
	case <-found.done:
	case <-time.After(longPoll):
	}
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	shown := found.summary()
	if shown["messages"] = secret.Hide(found.messages.String()); shown["state"] != history.Running && found.output != nil {
		shown["results"], shown["droppedResults"], shown["graph"] = found.output.results, found.output.dropped, found.graph
	} else if shown["state"] != history.Running {
		shown["forgotten"] = true
	}
	if r.URL.Query().Has("script") {
		shown["script"] = secret.Hide(found.Script)
	}
	return shown, nil
}

// messages takes a run's standard output and error, and keeps their start and their end. It is safe for concurrent use.
type messages struct {
	mutex sync.Mutex
	text  []byte
}

func (m *messages) Write(data []byte) (int, error) {
	const gap, half = "\n[...]\n", maxMessageBytes / 2
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.text = append(m.text, data...); len(m.text) > maxMessageBytes {
		m.text = slices.Concat(m.text[:half], []byte(gap), m.text[len(m.text)-half/2:])
	}
	return len(data), nil
}

func (m *messages) String() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return string(m.text)
}
