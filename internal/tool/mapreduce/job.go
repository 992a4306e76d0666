// Package mapreduce is the frame of a MapReduce job that runs on the engine: its properties, input and output
// formats, shuffle, counters and commit. Streaming and the stock examples supply the mappers and reducers.
package mapreduce

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Environment is what a tool runs with.
type Environment struct {
	Context  context.Context
	Settings *settings.Settings
	Storage  *storage.Namespace
	// Host is the environment, working directory and streams of the tool, and so of its tasks.
	Host process.Command
	// Succeeded, if set, is told of each job that has.
	Succeeded func(history.ID, history.Counters)
}

// Job is built by calls that each add to its plan, and is then run by Write. What goes wrong while it is built
// is kept in Conf, and reported before anything is written.
type Job struct {
	Environment
	*Conf
	Counters Counters
	// ID is set once the job runs.
	ID history.ID
	// Splits has one entry for each map task.
	Splits []format.Split
	// NewAPI marks a job of org.apache.hadoop.mapreduce, which sizes its splits and names its files in its own way.
	NewAPI bool
	// ShowShuffle prints samples of the records at each stage.
	ShowShuffle bool
	// Remake is needed by a job that calls Through.
	Remake Remake

	ids     plan.IDs
	runners map[string]session.Runner
	recipes map[string]any
	probes  []*probe
	side    sideFolders
}

// NewJob returns a job with no input yet.
func (env Environment) NewJob() *Job {
	return &Job{Environment: env, Conf: newConf(), runners: map[string]session.Runner{}, recipes: map[string]any{}}
}

// Field is a key or a value. Its type stands for its Writable, as in package mapredfn.
type Field struct {
	*expr.Expr
	// Typed marks Bytes that are a TypedBytesWritable.
	Typed bool
}

// Records are the pairs that leave one stage of a job.
type Records struct {
	Node       plan.Node
	Key, Value Field
}

// Step is a mapper, a combiner or a reducer.
type Step func(Records) Records

// Text is a literal.
func Text(value string) *expr.Expr { return expr.Literal(vector.Of(vector.String), value) }

// Int is a literal.
func Int(value int) *expr.Expr { return expr.Literal(vector.Of(vector.Int32), int32(value)) }

// Call applies a function that gives a value of a kind.
func Call(name string, result vector.Kind, args ...*expr.Expr) Field {
	return Field{Expr: expr.Call(name, vector.Of(result), args...)}
}

// Nothing is a NullWritable.
func Nothing() Field { return Field{Expr: expr.Literal(vector.Of(vector.Null), nil)} }

// AsText is a field's toString.
func (f Field) AsText() Field {
	switch {
	case f.Typed:
		return Call(mapredfn.TypedToString, vector.String, f.Expr)
	case f.Type.Kind == vector.String:
		return f
	default:
		return Call(mapredfn.ToString, vector.String, f.Expr)
	}
}

// Cut makes records of lines, whose keys end at their nth separator.
func Cut(node plan.Node, line, separator *expr.Expr, n int) Records {
	key := Call(mapredfn.Before, vector.String, line, separator, Int(n))
	return Records{node, key, Call(mapredfn.After, vector.String, line, separator, key.Expr)}
}

// Column makes a column that exists nowhere else in the job.
func (j *Job) Column(t *vector.Type) expr.Column { return j.ids.New(t) }

// computed gives the key and the value columns of their own.
func (j *Job) computed(r Records) Records {
	key, value := j.ids.Define(r.Key.Expr), j.ids.Define(r.Value.Expr)
	r.Node = &plan.Project{Input: r.Node, Outputs: []plan.Definition{key, value}}
	r.Key.Expr, r.Value.Expr = key.Column().Ref(), value.Column().Ref()
	return r
}

// Through passes each task's lines to a runner, and gives the lines that it leaves. Files are put in its working directory.
// On a cluster, Remake is given the recipe as JSON.
func (j *Job) Through(input plan.Node, fields []*expr.Expr, files []plan.PlacedFile, runner session.Runner, recipe any) (plan.Node, *expr.Expr) {
	name := strconv.Itoa(len(j.runners))
	j.runners[name], j.recipes[name] = runner, recipe
	line := j.Column(vector.Of(vector.String))
	pipe := &plan.Pipe{Input: input, Fields: fields, Program: plan.Program{Runner: name, Files: files}, Outputs: []plan.ScanField{{Column: line}}}
	pipe.Feed.Text, pipe.Result.Text = &format.Text{Delimiter: '\t'}, &format.Text{Whole: true}
	return pipe, line.Ref()
}

// ErrNotLaunched marks a failure before any task started.
var ErrNotLaunched = errors.New("the job was not launched")

type notLaunched struct{ error }

func (e notLaunched) Unwrap() []error { return []error{e.error, ErrNotLaunched} }

// Run gives the job its number and a line in the history, has work fill the output folder, and commits that.
// A job with no output has no folder and no commit.
func (j *Job) Run(output string, work func(*storage.Commit) error) (err error) {
	j.checkProperties()
	if j.problem != nil {
		return notLaunched{j.problem}
	} else if j.Storage.IsRehearsal() {
		return storage.ErrRehearsal
	}
	var commit *storage.Commit
	if output != "" {
		if commit, err = j.Storage.Begin(output, storage.CreateNew); err != nil {
			return notLaunched{err}
		}
		defer func() { err = errors.Join(err, commit.Abort()) }()
		j.Set("mapreduce.output.fileoutputformat.outputdir", commit.Target())
	}
	entry, err := history.Begin(j.Context, j.Settings, j.Storage, j.Get(JobName, ""))
	if err != nil {
		return notLaunched{err}
	}
	j.ID, j.Context = entry.ID, entry.Context
	j.Set("mapreduce.job.id", j.ID.Job())
	j.Set("mapreduce.job.user.name", j.Settings.User)
	j.Log("Running job: %s", j.ID.Job())
	if err = work(commit); err == nil && commit != nil {
		err = j.addSideFiles(commit)
	}
	if err == nil && commit != nil && j.Flag("mapreduce.fileoutputcommitter.marksuccessfuljobs", true) {
		err = commit.MarkSuccess()
	}
	if err == nil && commit != nil {
		err = commit.Commit()
	}
	j.settleProbes()
	if err = entry.End(err, j.Counters.list(), j.Host.Stderr); err != nil {
		return err
	}
	j.Log(" map 100%% reduce %d%%", 100*min(1, j.Counters.Value(JobCounters, launchedReducers)))
	j.Log("Job %s completed successfully", j.ID.Job())
	j.Log("%s", j.Counters.list())
	if j.Succeeded != nil {
		j.Succeeded(j.ID, j.Counters.list())
	}
	return nil
}

// EachMap runs map tasks side by side, for a job that has no plan. Together they advance their meter by work.
func (j *Job) EachMap(tasks int, work int64, run func(ctx context.Context, task int, meter *progress.Meter) error) error {
	if tasks > maxTasks {
		return diag.Errorf("the job has %d map tasks, and the most is %d", tasks, maxTasks)
	}
	j.Counters.Add(JobCounters, launchedMappers, int64(tasks))
	bar := progress.Start(j.Host.Stderr)
	defer bar.Close()
	bar.Expect(work)
	return stoppable.Each(j.Context, tasks, j.Settings.Threads, func(ctx context.Context, task int) error { return run(ctx, task, bar.Meter) })
}

// Log prints a line as Hadoop's client does.
func (j *Job) Log(message string, args ...any) {
	fmt.Fprintf(j.Host.Stderr, "%s INFO mapreduce.Job: %s\n", time.Now().Format("2006-01-02 15:04:05,000"), fmt.Sprintf(message, args...))
}

// checkProperties refuses those that would change the result.
func (j *Job) checkProperties() {
	for _, name := range []string{"mapreduce.input.pathFilter.class", "mapreduce.input.linerecordreader.line.maxlength", "mapreduce.job.output.group.comparator.class",
		"mapred.output.committer.class", "mapred.mapper.class", "mapred.reducer.class", "mapred.combiner.class", "stream.io.identifier.resolver.class"} {
		if value := j.Get(name, ""); value != "" {
			j.Fail(diag.New(diag.Unsupported, "the property %s=%s", name, value).WithHint("It would change the result, so it cannot be ignored."))
		}
	}
}

func (j *Job) execute(write *plan.Write, output session.Output) error {
	engine := session.New(j.Settings, j.Storage, j.Host.Stderr, mapredfn.Set(), j.probeFunctions())
	engine.Host, engine.Runners, engine.Kit = j.Host, j.runners, j.kit()
	return engine.Execute(j.Context, &plan.Plan{Sinks: []*plan.Write{write}}, map[string]session.Output{write.Target: output})
}
