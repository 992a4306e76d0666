package pigsession

import (
	"context"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/session"
)

// together returns the job that steps start with and, if it is a STORE, the
// STOREs after it that can run as one plan, since none reads another's output.
func (r Runner) together(steps []pig.Step) []*pig.Job {
	var jobs []*pig.Job
	var outputs []string
	for _, step := range steps {
		job, isJob := step.(*pig.Job)
		if len(jobs) > 0 && (!isJob || job.Output == nil || slices.ContainsFunc(job.Inputs, func(input pig.Input) bool { return r.mayBeWritten(input.Path, outputs) })) {
			break
		}
		if readsAnyTable(job) && slices.ContainsFunc(jobs, writesAnyTable) {
			break
		}
		if len(jobs) > 0 && job.Output.Overwrite && r.mayBeWritten(job.Output.Path, outputs) {
			break
		}
		if jobs = append(jobs, job); job.Output == nil {
			break
		}
		if job.Write.Table != nil {
			continue
		}
		uri, err := r.Storage.Resolve(job.Output.Path)
		if err != nil {
			break
		}
		outputs = append(outputs, uri)
	}
	return jobs
}

// runJobs runs one DUMP, or some STOREs, whose outputs are committed only once all are written.
func (r Runner) runJobs(ctx context.Context, engine *session.Session, jobs []*pig.Job) error {
	r.loaded = map[*javafn.Site][]format.Input{}
	defer r.removeLoaded()
	whole, outputs := new(plan.Plan), map[string]session.Output{}
	for i, job := range jobs {
		if err := r.listSplits(job); err != nil {
			return err
		}
		sink := *job.Write
		if job.Output == nil && r.Results != nil {
			sink = *job.Shown.Sink
		}
		sink.Target = strconv.Itoa(i)
		whole.Sinks = append(whole.Sinks, &sink)
	}
	// The outputs open from the last to the first, and so commit in the script's order.
	var run func(unopened int) error
	run = func(unopened int) error {
		if unopened == 0 && (slices.ContainsFunc(jobs, readsTable) || slices.ContainsFunc(jobs, writesTable)) {
			return diag.Locate(r.java.Finish(r.runWithTables(ctx, jobs, whole, outputs)), jobs[0].Write.Position)
		} else if unopened == 0 {
			return r.java.Finish(engine.Execute(ctx, whole, outputs))
		}
		job := jobs[unopened-1]
		proceed := func(output session.Output) error {
			outputs[whole.Sinks[unopened-1].Target] = output
			return run(unopened - 1)
		}
		switch {
		case job.Output == nil && r.Results != nil:
			return proceed(session.Stream(cells.NewWriter(r.Results(job.Shown.Name), job.Shown.Layout)))
		case job.Output == nil:
			return proceed(session.Stream(r.Stdout))
		case writesAnyTable(job):
			return run(unopened - 1)
		case job.Output.Java != nil:
			return r.storeInJava(job.Output.Java, proceed)
		}
		return diag.Locate(r.store(job, proceed), job.Write.Position)
	}
	return run(len(jobs))
}
