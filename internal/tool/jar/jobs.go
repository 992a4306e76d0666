package jar

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/history"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// jobs is the other half of Runner.java: it keeps the history and commits the output of one JVM's jobs.
type jobs struct {
	env         mapreduce.Environment
	defaultName string
	// stop ends the JVM.
	stop context.CancelCauseFunc

	mutex   sync.Mutex
	running map[string]*job
	// links are the names in the working directory that the distributed cache may take.
	links []string
	// deleted is what the program has deleted by itself since its last job.
	deleted []string
	// takenOutput is an output folder that exists, until Hadoop has accepted the job that names it.
	takenOutput string
}

type job struct {
	entry  *history.Entry
	inputs []string
	// deleted is what the program deleted just before the job.
	deleted []string
	// submitted is false while Hadoop still checks the job.
	submitted bool
	// commit, if the job writes a new folder, holds it until undivert, which also commits.
	commit   *storage.Commit
	undivert func(commit bool) error
}

func (j *jobs) calls() map[string]jvm.Call {
	calls := map[string]jvm.Call{}
	for name, call := range map[string]jvm.Call{"job-connect": j.connect, "job-begin": j.begin, "job-submit": j.submit, "job-link": j.link, "job-end": j.end} {
		calls[name] = func(args []string) ([]string, error) {
			j.mutex.Lock()
			defer j.mutex.Unlock()
			return call(args)
		}
	}
	return calls
}

// connect takes the output folder, if any, of a job that Hadoop is about to check.
func (j *jobs) connect(args []string) ([]string, error) {
	if j.takenOutput = ""; args[0] == "" {
		return nil, nil
	}
	if entry, err := j.env.Storage.Stat(jvm.Typed(j.env.Storage, args[0])); err == nil {
		j.takenOutput = entry.URI
	}
	return nil, nil
}

// maxNotedDeletes bounds what is kept to explain a missing input.
const maxNotedDeletes = 100

func (j *jobs) noteDeleted(uri string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if len(j.running) == 0 && len(j.deleted) < maxNotedDeletes {
		j.deleted = append(j.deleted, uri)
	}
}

// begin takes a job's name and its inputs, and gives its id.
func (j *jobs) begin(args []string) ([]string, error) {
	entry, err := history.Begin(j.env.Context, j.env.Settings, j.env.Storage, cmp.Or(args[0], j.defaultName))
	if err != nil {
		return nil, err
	}
	j.running[entry.Job()] = &job{entry: entry, inputs: args[1:], deleted: j.deleted}
	j.deleted, j.takenOutput = nil, ""
	context.AfterFunc(entry.Context, func() {
		// Nothing less stops a task that is a thread.
		if cause := context.Cause(entry.Context); errors.Is(cause, history.ErrKilled) {
			j.stop(cause)
		}
	})
	return []string{entry.Job()}, nil
}

// submit takes an id and the job's output folder, if any.
func (j *jobs) submit(args []string) ([]string, error) {
	job := j.running[args[0]]
	if job.submitted = true; args[1] == "" {
		return nil, nil
	}
	commit, err := j.env.Storage.Begin(jvm.Typed(j.env.Storage, args[1]), storage.CreateNew)
	if errors.Is(err, fs.ErrExist) {
		// The job's output format has accepted that.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if job.undivert, err = commit.Divert(); err != nil {
		return nil, errors.Join(err, commit.Abort())
	}
	job.commit = commit
	return nil, nil
}

func (j *jobs) link(args []string) ([]string, error) {
	j.links = append(j.links, args[0])
	j.removeDeadLink(args[0])
	return nil, nil
}

// removeDeadLink clears up after a killed job, whose cache is gone.
func (j *jobs) removeDeadLink(name string) {
	target, _ := os.Readlink(name)
	if _, err := os.Stat(name); err != nil && strings.HasPrefix(target, j.env.Settings.Home.System()) {
		os.Remove(name)
	}
}

// end takes an id, the failure if any, and then the group, name and value of each counter.
func (j *jobs) end(args []string) ([]string, error) {
	var counters history.Counters
	for words := range slices.Chunk(args[2:], 3) {
		value, _ := strconv.ParseInt(words[2], 10, 64)
		counters = append(counters, history.Counter{Group: words[0], Name: words[1], Value: value})
	}
	if args[1] == "" {
		return nil, j.finish(args[0], nil, counters)
	}
	// Java knows already.
	_ = j.finish(args[0], diag.Errorf("%s", args[1]), counters)
	return nil, nil
}

func (j *jobs) finish(id string, failure error, counters history.Counters) error {
	job := j.running[id]
	delete(j.running, id)
	if job.commit != nil {
		failure = cmp.Or(failure, job.undivert(failure == nil))
		// Closing the storage tries again, and reports a failure.
		_ = job.commit.Abort()
	}
	return job.entry.End(failure, counters, j.env.Host.Stderr)
}

// close follows the JVM's end. It fails if that cut a job short.
func (j *jobs) close() (err error) {
	for id, job := range j.running {
		if job.submitted || job.entry.Context.Err() != nil {
			err = errors.Join(err, j.finish(id, diag.Errorf("Java ended before %s did", id), nil))
		} else {
			// Hadoop has said why, but it cannot know what to do about a missing input.
			failure := j.whyNotSubmitted(job)
			if diag.From(failure).Hint != "" {
				diag.Print(j.env.Host.Stderr, failure)
			}
			_ = j.finish(id, failure, nil)
		}
	}
	for _, name := range j.links {
		j.removeDeadLink(name)
	}
	return err
}

func (j *jobs) whyNotSubmitted(job *job) error {
	for _, input := range job.inputs {
		input = jvm.Typed(j.env.Storage, input)
		if matches, err := j.env.Storage.Glob(input); err != nil || len(matches) > 0 {
			continue
		}
		missing := diag.From(j.env.Storage.Missing(input))
		uri, _ := j.env.Storage.Resolve(input)
		if at := slices.IndexFunc(job.deleted, func(deleted string) bool { return storage.Contains(deleted, uri) }); at >= 0 {
			return missing.WithHint("The program itself has just deleted %s, and all that was in it.\n"+
				"Put the input back, and give the job an output folder that does not hold it.", job.deleted[at])
		} else if len(job.deleted) > 0 {
			return missing.WithHint("%s\nThe program has also deleted %s. If the input was in there, put it back.", missing.Hint, job.deleted[len(job.deleted)-1])
		}
		return missing
	}
	return diag.Errorf("it could not be submitted")
}
