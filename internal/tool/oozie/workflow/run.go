package workflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/el"
)

// ending is the cause with which a job stops its own paths.
type ending struct {
	of     *run
	status Status
}

func (e ending) Error() string { return "the job has ended as " + string(e.status) }

// Is makes the end of a job a kill for the sub-workflows that still run under it.
func (e ending) Is(target error) bool { return target == ErrKilled }

type run struct {
	*Job
	graph *graph
	files *storage.Namespace
	log   io.Writer
	// ctx ends when any path ends the job, by calling stop.
	ctx  context.Context
	stop context.CancelCauseFunc
	// steps runs each node once, even if several paths reach it.
	steps map[*node]func() *node

	// rehearsed is the scope of Rehearse.
	rehearsed *el.Scope

	mutex   sync.Mutex
	records map[string]Record
}

// Execute runs the job to its end, and returns Succeeded, Killed or Failed. After an error the job has not ended:
// it was interrupted, or its journal failed. The action that was then running starts afresh when the job is resumed.
func (j *Job) Execute(ctx context.Context) (Status, error) {
	root, err := appfile.Parse(j.App.File, j.App.Text)
	if err != nil {
		return Running, err
	}
	r := &run{Job: j, files: UserFiles(j.Files, j.App.Conf), log: io.Discard, steps: map[*node]func() *node{}, records: map[string]Record{}}
	if r.graph, err = build(root, j.App.Conf); err != nil {
		return Running, err
	}
	if j.Log != nil {
		r.log = process.Shared(j.Log)
	}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	for n := range r.graph.linked {
		r.steps[n] = sync.OnceValue(func() *node { return r.step(n) })
	}
	for _, record := range j.Past {
		r.records[record.Name] = record
		r.stopIfFinal(record)
	}
	// A killed action, unless the end of its job explains it, is from a kill that was itself cut short.
	if slices.ContainsFunc(j.Past, func(record Record) bool { return record.Status == Killed }) {
		r.stop(ErrKilled)
	}
	if join := r.follow(r.graph.nodes[startName]); join != nil {
		r.fail(r.begin(join), "E0720", fmt.Errorf("the join %s has no fork", join.name))
	}
	return r.conclude(context.Cause(r.ctx))
}

// conclude marks what the end of the job has cut short.
func (r *run) conclude(cause error) (Status, error) {
	if !errors.Is(cause, ErrKilled) {
		return Running, cause
	}
	status := Killed
	if end, ok := errors.AsType[ending](cause); ok && end.of == r {
		status = end.status
	}
	for _, record := range r.records {
		if record.Status == Running || record.Status == UserRetry {
			record.Status, record.End = Killed, time.Now()
			if err := r.Journal.Save(record); err != nil {
				return Running, err
			}
		}
	}
	return status, nil
}

// follow runs a path, and returns the join that it reaches, or nil if the job has stopped.
func (r *run) follow(n *node) *node {
	for n != nil && !n.is("join") {
		n = r.steps[n]()
	}
	return n
}

// step runs a node, or a fork up to and including its join. It returns the next node, or nil if the job has stopped.
func (r *run) step(n *node) *node {
	record, ended := r.ended(n)
	if !ended && r.await() {
		record = r.visit(n)
	}
	switch {
	case r.ctx.Err() != nil:
		return nil
	case n.is("fork"):
		return r.fork(n)
	case n.is("decision"):
		return r.graph.nodes[record.Transition]
	case record.Status == Error:
		return n.next[1]
	}
	return n.next[0]
}

// ended returns the record of a node that needs no running. After a rerun it may be from another definition.
func (r *run) ended(n *node) (Record, bool) {
	record := r.record(n.name)
	fits := record.Type == n.recordType() && (!n.is("decision") || slices.Contains(namesOf(n.next), record.Transition))
	return record, fits && (record.Status == OK || record.Status == Error && n.is("action"))
}

// await waits while the job is suspended, and reports whether it goes on.
func (r *run) await() bool {
	if r.ctx.Err() == nil {
		if err := r.Journal.Wait(r.ctx); err != nil {
			r.stop(err)
		}
	}
	return r.ctx.Err() == nil
}

func (r *run) fork(fork *node) *node {
	var paths sync.WaitGroup
	joins := make(chan *node, len(fork.next))
	for _, path := range fork.next {
		paths.Go(func() { joins <- r.follow(path) })
	}
	paths.Wait()
	if r.ctx.Err() != nil {
		return nil
	}
	// If the checks are off and the paths reach different joins, the last to arrive goes on.
	for len(joins) > 1 {
		<-joins
	}
	return r.steps[<-joins]()
}

func (r *run) begin(n *node) Record {
	return Record{Name: n.name, Type: n.recordType(), Status: Running, Start: time.Now()}
}

func (r *run) visit(n *node) Record {
	if n.is("action") {
		return r.act(n)
	}
	record := r.begin(n)
	record.ExternalStatus = string(OK)
	switch n.kind() {
	case "start", "join":
		record.Transition = n.next[0].name
	case "fork":
		record.Transition = "*"
	case "decision":
		return r.decide(n, record)
	case "kill":
		message, err := r.scope().ExpandElement(n.element.Child("message"))
		if err != nil {
			record.ErrorCode, record.ErrorMessage = "E0756", err.Error()
			return r.end(record, Error)
		}
		record.ErrorCode, record.ErrorMessage = "E0729", message.Text
	}
	return r.end(record, OK)
}

// decide evaluates every case, as Oozie does, and takes the first that is true.
func (r *run) decide(n *node, record Record) Record {
	choices, err := r.scope().ExpandElement(n.element.Child("switch"))
	if err != nil {
		return r.fail(record, "EL_ERROR", err)
	}
	chosen := slices.Index(choices.Values("case"), "true")
	if chosen < 0 {
		chosen = len(n.next) - 1
	}
	record.Conf, record.Transition, record.ExternalStatus = choices.String(), n.next[chosen].name, n.next[chosen].name
	return r.end(record, OK)
}

// fail ends the whole job, with no error transition, unless the job has stopped and that may be the cause.
func (r *run) fail(record Record, code string, err error) Record {
	if r.ctx.Err() != nil {
		return record
	}
	diag.Print(r.log, explain(err))
	record.Outcome = Outcome{ErrorCode: code, ErrorMessage: diag.From(err).Message}
	return r.end(record, Failed)
}

func (r *run) end(record Record, status Status) Record {
	record.Status, record.End = status, time.Now()
	r.save(record)
	line := record.Name + " ended: " + string(status)
	if record.ErrorCode != "" {
		line += ", " + record.ErrorCode + ": " + record.ErrorMessage
	}
	if record.Type[0] != ':' || record.ErrorCode != "" {
		r.note(line)
	}
	r.stopIfFinal(record)
	return record
}

func (r *run) note(line string) {
	fmt.Fprintf(r.log, "%s %s\n", time.Now().Format(time.DateTime), line)
}

func (r *run) stopIfFinal(record Record) {
	switch {
	case record.Status == Failed:
		r.stop(ending{r, Failed})
	case record.Type == ":KILL:":
		r.stop(ending{r, Killed})
	case record.Type == ":END:":
		r.stop(ending{r, Succeeded})
	}
}

func (r *run) save(record Record) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err := r.Journal.Save(record); err != nil {
		r.stop(err)
		return
	}
	r.records[record.Name] = record
}

func (r *run) record(name string) Record {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.records[name]
}

// lastError is the action that most recently ended in an error, or nil.
func (r *run) lastError() any {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var last Record
	for _, record := range r.records {
		if record.Status == Error && !record.End.Before(last.End) {
			last = record
		}
	}
	return orNull(last.Name)
}
