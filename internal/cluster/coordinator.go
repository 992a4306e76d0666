package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/plan"
)

// Job is all that a plan needs in order to run on a cluster.
type Job struct {
	Runner Runner
	// Config runs what the coordinator does itself. Tasks get its sizes of batches and chunks, and its switches.
	Config engine.Config
	// Small is set for a plan that was prepared to run on one worker.
	Small bool
	// Cut, if above 0, is for tests. It takes the place of every size up to which rows are broadcast, or left to the coordinator.
	Cut int64

	// Travels reports whether tasks have a function, and RunnersTravel whether they have the plan's runners.
	Travels       func(function string) bool
	RunnersTravel bool
	// Stateless says that the plan's volatile functions keep nothing from row to row that changes a result.
	Stateless bool
	// Secrets and Kit are for each task's Machine.Equip. Collect is given what the Equipment of one attempt at each task has left.
	Secrets, Kit []byte
	Collect      func([]byte) error
	// Stays is told, before anything runs, of the parts of the plan that cannot leave the coordinator.
	Stays func(parts []string)
}

// coordinator is one run of a plan.
type coordinator struct {
	Job
	ctx context.Context
	ids plan.IDs
	// width is the most tasks in a stage, and the number of partitions in every shuffle.
	width     int
	facts     map[plan.Node]*facts
	obstacles map[string]bool
	// sharing has a way to each Shared node's rows, or nil while a thread is at work on them.
	sharing map[*plan.Shared]func() flow
	// moved is set when a thread has done what others may be waiting for.
	moved bool

	// pending are the deliveries for the next stage. sets has that of each set of pages.
	pending, sets []*delivery
	stages        int
	shuffles      []Shuffle
	store         *pageStore
	// shipped has the URIs of programs' files.
	shipped []string

	dirt     engine.DirtCounts
	warnings []error
	// explained, if set, takes a description of each step, and nothing runs.
	explained *[]string
}

func newCoordinator(ctx context.Context, job Job, p *plan.Plan) *coordinator {
	return &coordinator{
		Job: job, ctx: ctx, ids: plan.IDsAfter(p), store: newPageStore(job.Config.Memory, job.Config.ScratchDir),
		facts: map[plan.Node]*facts{}, obstacles: map[string]bool{}, sharing: map[*plan.Shared]func() flow{},
	}
}

// Run is engine.Run on a cluster.
func Run(ctx context.Context, job Job, p *plan.Plan) (warnings []error, err error) {
	c := newCoordinator(ctx, job, p)
	spreads, err := c.survey(p)
	if err != nil {
		return nil, err
	}
	if len(c.obstacles) > 0 && plan.InputBytes(p) > 0 {
		c.Stays(c.listObstacles())
	}
	if !spreads {
		return engine.Run(ctx, job.Config, p)
	}
	slots, err := c.Runner.Slots(ctx)
	if err != nil {
		return nil, err
	}
	c.width = widthFor(plan.InputBytes(p), slots)
	c.Config.Meter.Expect(plan.InputBytes(p))
	defer func() {
		failures := []error{c.store.close()}
		for _, shuffle := range c.shuffles {
			failures = append(failures, shuffle.Release())
		}
		warnings, err = slices.Concat(c.warnings, c.dirt.Warnings(ctx, job.Config.Open)), cmp.Or(err, errors.Join(failures...))
	}()
	defer diag.Recover(&err)
	return nil, c.run(p)
}

// widthFor gives whole rounds of tasks: one, since each task has a cost, or more if a task's loss would then cost too much.
func widthFor(inputBytes int64, slots int) int {
	const taskBytes, mostRounds = 2 << 30, 8
	slots = max(slots, 1)
	return slots * int(min(1+inputBytes/taskBytes/int64(slots), mostRounds))
}

func (c *coordinator) run(p *plan.Plan) error {
	var failure error
	first := &thread{c, func(struct{}) bool {
		if !c.moved {
			failure = c.runStage()
		}
		c.moved = false
		return failure == nil
	}}
	left := make([]*plan.Write, len(p.Sinks))
	err := first.together(len(left), func(t *thread, i int) (err error) {
		left[i], err = t.write(p.Sinks[i])
		return err
	})
	if left = slices.DeleteFunc(left, func(sink *plan.Write) bool { return sink == nil }); err != nil || len(left) == 0 {
		return cmp.Or(failure, err)
	}
	return c.runHere(left, c.Config.Outputs)
}

// runHere runs sinks in the coordinator.
func (c *coordinator) runHere(sinks []*plan.Write, outputs map[string]engine.Output) error {
	p, config := &plan.Plan{Sinks: sinks}, c.Config
	if c.explained != nil {
		c.explainHere(p, outputs)
		return nil
	}
	config.Outputs, config.Drivers, config.Dirt, config.Meter = outputs, c.store.driversFor(p, config.Drivers), &c.dirt, nil
	config.Memory -= config.Memory / storeShare
	warnings, err := engine.Run(c.ctx, config, p)
	for _, warning := range warnings {
		c.warn(diag.From(warning))
	}
	return err
}

// warn keeps one of the warnings that differ only in their places.
func (c *coordinator) warn(warning *diag.Error) {
	if !slices.ContainsFunc(c.warnings, func(known error) bool { return diag.From(known).Message == warning.Message }) {
		c.warnings = append(c.warnings, warning)
	}
}
