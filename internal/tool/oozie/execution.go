package oozie

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// maxLogBytes bounds what is stored of one run of a workflow.
const maxLogBytes = 16 << 20

// execution is one run of a workflow in this process, and its journal. Once the job has been rerun, it stores nothing but its log.
type execution struct {
	runner *runner
	job    *jobs.Job
	ctx    context.Context
	cancel context.CancelCauseFunc

	// The mutex guards what is yet to be stored. That goes with the next action's record, or once it is a second old.
	mutex sync.Mutex
	log   []byte
	nodes []workflow.Record
	since time.Time
	// logged counts all that the run has printed.
	logged int
}

// launch starts a workflow that should be running, unless its parent runs it.
func (r *runner) launch(ctx context.Context, id string) error {
	job, err := r.Job(id)
	if err != nil || job.Nested || job.Status != jobs.Running {
		return err
	}
	e := r.register(ctx, job)
	r.workflows.Go(func() {
		_, err := e.execute()
		e.unregister(err)
	})
	return nil
}

func (r *runner) register(ctx context.Context, job *jobs.Job) *execution {
	e := &execution{runner: r, job: job}
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.live[job.ID] = e
	return e
}

func (e *execution) unregister(trouble error) {
	e.cancel(nil)
	defer e.runner.wake()
	e.runner.mutex.Lock()
	defer e.runner.mutex.Unlock()
	if delete(e.runner.live, e.job.ID); trouble != nil {
		e.runner.troubles[e.job.ID] = trouble
	}
}

// execute returns an error only if the job has not ended.
func (e *execution) execute() (jobs.Status, error) {
	job := &workflow.Job{ID: e.job.ID, Run: e.job.Run, Journal: e, Actions: e.runner.actions, Files: e.runner.files, Log: e}
	job.Exists = e.runner.places(nil).Exists
	if e.runner.root != "" {
		job.Log = io.MultiWriter(e, e.runner.progress)
	}
	if err := e.runner.store.View(func(tx *jobs.Tx) (err error) {
		if job.App, err = jobs.Application[workflow.Application](tx, job.ID); err == nil {
			job.Past, err = tx.Nodes(job.ID)
		}
		return err
	}); err != nil {
		return "", err
	}
	status, err := executeSafely(e.ctx, job)
	if err != nil && diag.From(err).Kind == diag.Bug {
		diag.Print(job.Log, err)
		status, err = workflow.Failed, nil
	}
	if err != nil {
		return "", errors.Join(err, e.record(nil))
	}
	outcome := jobs.Killed
	err = e.record(func(c *change, stored *jobs.Job) error {
		if stored.Status.Ended() {
			return nil
		}
		outcome = jobs.Status(status)
		return c.endWorkflow(stored, outcome)
	})
	return outcome, err
}

func executeSafely(ctx context.Context, job *workflow.Job) (_ workflow.Status, err error) {
	defer diag.Recover(&err)
	return job.Execute(ctx)
}

// Write takes the job's log.
func (e *execution) Write(text []byte) (int, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.since = cmp.Or(e.since, time.Now())
	if room := maxLogBytes - e.logged; room >= len(text) {
		e.log = append(e.log, text...)
	} else if room >= 0 {
		e.log = fmt.Appendf(e.log, "%s\nThe log ends here, at %d MiB.\n", text[:room], maxLogBytes>>20)
	}
	e.logged += len(text)
	return len(text), nil
}

// record stores the log so far. If this is still the job's run, it also stores the nodes, and makes a change unless that is nil.
func (e *execution) record(do func(*change, *jobs.Job) error) error {
	return e.runner.editAloud(e.job.ID, func(c *change, stored *jobs.Job) error {
		e.mutex.Lock()
		log, nodes := e.log, e.nodes
		e.log, e.nodes, e.since = nil, nil, time.Time{}
		e.mutex.Unlock()
		if c.AppendLog(stored.ID, log); stored.Run != e.job.Run {
			return nil
		}
		for _, node := range nodes {
			c.SaveNode(stored.ID, node)
		}
		if do == nil {
			return nil
		}
		return do(c, stored)
	})
}

// status kills the execution if the job has been killed, or even rerun since.
func (e *execution) status() (jobs.Status, error) {
	stored, err := e.runner.Job(e.job.ID)
	if err != nil {
		return "", err
	}
	if stored.Status.Ended() || stored.Run != e.job.Run {
		e.cancel(workflow.ErrKilled)
	}
	return stored.Status, nil
}

// supervise is called by the runner's loop.
func (e *execution) supervise() error {
	e.mutex.Lock()
	stale := !e.since.IsZero() && time.Since(e.since) > time.Second
	e.mutex.Unlock()
	if _, err := e.status(); err != nil || !stale {
		return err
	}
	return e.record(nil)
}

// Save is the Journal's. A node that only steers needs no commit of its own: if it is lost, nothing after it has run.
func (e *execution) Save(node workflow.Record) error {
	e.mutex.Lock()
	e.nodes, e.since = append(e.nodes, node), cmp.Or(e.since, time.Now())
	e.mutex.Unlock()
	if node.Type == "switch" || strings.HasPrefix(node.Type, ":") {
		return nil
	}
	return e.record(nil)
}

// Wait is the Journal's.
func (e *execution) Wait(ctx context.Context) error {
	for {
		status, err := e.status()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case status != jobs.Suspended:
			return err
		}
		stoppable.Sleep(ctx, glance)
	}
}

// SubWorkflow is the Journal's.
func (e *execution) SubWorkflow(ctx context.Context, child workflow.Child) (workflow.Status, error) {
	var job *jobs.Job
	if err := e.record(func(c *change, parent *jobs.Job) (err error) {
		if !parent.Status.Ended() {
			job, err = c.childOf(parent, child)
		}
		return err
	}); err != nil {
		return "", err
	}
	if job == nil {
		e.cancel(workflow.ErrKilled)
		return workflow.Killed, nil
	}
	if err := child.Started(job.ID); err != nil || job.Status.Ended() {
		return workflow.Status(job.Status), err
	}
	nested := e.runner.register(ctx, job)
	defer nested.unregister(nil)
	status, err := nested.execute()
	return workflow.Status(status), err
}

func (c *change) childOf(parent *jobs.Job, child workflow.Child) (*jobs.Job, error) {
	if child.ID == "" {
		// A runner may have died between making the child and telling the node.
		made, err := c.Jobs(jobs.ChildrenOf(parent.ID).Active())
		if at := slices.IndexFunc(made, func(job *jobs.Job) bool { return job.Nested && job.Node == child.Node }); at >= 0 {
			return made[at], err
		}
		return c.addWorkflow(child.App, &jobs.Job{Status: parent.Status, Parent: parent.ID, Root: parent.Root, Node: child.Node, Nested: true}), err
	}
	job, err := c.Job(child.ID)
	switch {
	case err != nil:
		return nil, err
	case job.Status.Ended() && child.Rerun:
		job.Nested, job.Root = true, parent.Root
		return job, c.rerun(job, child.App, fromFailure())
	case !job.Status.Ended() && !job.Nested:
		return nil, appfile.Errorf("E0805", "the sub-workflow %s is being rerun on its own", job.ID)
	}
	return job, nil
}
