// Package spark runs stages on any Spark master, through spark-submit and a PySpark driver that is embedded as source.
package spark

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/cluster/launch"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Runner is a cluster.Runner. It starts an application when it is first needed, and another if that one has ended.
type Runner struct {
	config *settings.Settings
	files  *storage.Namespace
	host   process.Command

	// turn is held for each request, and guards what follows.
	turn   chan struct{}
	app    *application
	conf   conf
	stages int
}

// New starts nothing. Host has the environment, folder and error stream for spark-submit.
func New(config *settings.Settings, files *storage.Namespace, host process.Command) *Runner {
	host.Stderr = cmp.Or(host.Stderr, io.Discard)
	return &Runner{config: config, files: files, host: host, turn: make(chan struct{}, 1)}
}

// FindSubmit gives the path of spark-submit, or "".
func FindSubmit(env process.Env) string {
	return env.Find(filepath.Join(env.Get("SPARK_HOME"), "bin", "spark-submit"), "spark-submit")
}

// submission is what the settings come to.
type submission struct {
	command process.Command
	binary  launch.Binary
	// master is "" if Spark's own configuration chooses it.
	master string
}

func (r *Runner) prepare() (s submission, err error) {
	options, err := launch.Options(r.config.SparkOptions, "SENGI_SPARK_OPTIONS", "Spark's spark-defaults.conf, or in a file that --properties-file names")
	if err := cmp.Or(launch.Supported("spark"), err); err != nil {
		return s, err
	}
	s.command, s.master = r.host, r.config.SparkMaster
	if all := strings.Join(options, " "); strings.Contains(strings.ReplaceAll(all, "=", " "), "--deploy-mode cluster") {
		return s, diag.New(diag.Unsupported, "Spark's deploy mode cluster").WithHint("The driver must run beside sengi. Take --deploy-mode out of SENGI_SPARK_OPTIONS.")
	}
	s.command.Env = launch.RealEnv(r.config.Home, r.host.Env)
	// Spark 2 would take plain python.
	s.command.Env = s.command.Env.With("PYSPARK_PYTHON=" + cmp.Or(s.command.Env.Get("PYSPARK_PYTHON"), "python3"))
	program := FindSubmit(s.command.Env)
	if program == "" {
		return s, diag.Errorf("the engine spark needs spark-submit, and none was found").
			WithHint("Set SPARK_HOME, or put it on the PATH. `pip install pyspark` brings one.")
	}
	// Of two values, spark-submit takes the later. A limit on Python's memory would be one on a task's address space.
	s.command.Args = slices.Concat([]string{program, "--name", "sengi"}, options,
		[]string{"--deploy-mode", "client", "--conf", "spark.executor.pyspark.memory=0", "--conf", "spark.ui.showConsoleProgress=false"})
	if s.master != "" {
		s.command.Args = append(s.command.Args, "--master", s.master)
	}
	if s.binary, err = launch.FindBinary(r.config); err == nil && s.binary.Platform == "" && s.master != "" && !onOneMachine(s.master) {
		err = s.binary.Misfit("")
	}
	return s, err
}

// Diagnose starts nothing. It says how jobs would be submitted, or why they could not be.
func (r *Runner) Diagnose() (string, error) {
	s, err := r.prepare()
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%s, on %s; tasks run %s", s.command.Args[0], cmp.Or(s.master, "the master in Spark's own settings"), s.binary)
	if s.master == "" || onOneMachine(s.master) {
		return text, nil
	}
	return text, launch.ReachDefault(r.config, r.files)
}

// with calls use in its turn.
func (r *Runner) with(ctx context.Context, use func() error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
		return use()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// start makes sure of an application, and reads its settings afresh.
func (r *Runner) start(ctx context.Context) error {
	if r.app != nil && !r.app.lost {
		if err := r.app.ask(ctx, describe, nil, &r.conf, nil); err == nil || ctx.Err() != nil {
			return err
		}
		// A cluster may end an application while its shell is idle.
		r.app.stop()
	}
	s, err := r.prepare()
	if err != nil {
		return err
	}
	scratch, err := r.files.ScratchDir()
	if err != nil {
		return err
	}
	if r.app, err = submit(ctx, s.command, scratch, s.binary.Path, watchLog(r.host.Stderr, slices.Contains(s.command.Args, "--verbose"))); err != nil {
		return err
	}
	if err = r.app.ask(ctx, describe, nil, &r.conf, nil); err == nil && !onOneMachine(r.conf["master"]) {
		var theirs string
		if err = r.app.ask(ctx, probePlatform, nil, &theirs, nil); err == nil && theirs != s.binary.Platform {
			err = s.binary.Misfit(theirs)
		} else if err == nil {
			// The executors that have come meanwhile show how many cores there are.
			err = r.app.ask(ctx, describe, nil, &r.conf, nil)
		}
	}
	if err != nil {
		r.app.stop()
	}
	return err
}

// Check is cluster.Runner's. It starts Spark only if that alone knows the master.
func (r *Runner) Check(ctx context.Context, uris []string) error {
	unreachable := launch.Reach(r.config, r.files, uris)
	if unreachable == nil || onOneMachine(r.config.SparkMaster) {
		return nil
	} else if r.config.SparkMaster != "" {
		return unreachable
	}
	return r.with(ctx, func() error {
		if err := r.start(ctx); err != nil || onOneMachine(r.conf["master"]) {
			return err
		}
		return unreachable
	})
}

// Slots is cluster.Runner's.
func (r *Runner) Slots(ctx context.Context) (slots int, err error) {
	err = r.with(ctx, func() error {
		err := r.start(ctx)
		slots = r.conf.slots()
		return err
	})
	return slots, err
}

// shuffle is a stage that an application holds.
type shuffle struct {
	runner *Runner
	app    *application
	number int
}

func (s shuffle) Release() error {
	return s.runner.with(context.Background(), s.release)
}

func (s shuffle) release() error {
	if s.app.lost {
		return nil
	}
	return s.app.ask(context.Background(), releaseStage, s.number, new(any), nil)
}

// Run is cluster.Runner's.
func (r *Runner) Run(ctx context.Context, stage *cluster.Stage) (held cluster.Shuffle, err error) {
	err = r.with(ctx, func() error {
		if r.app == nil || r.app.lost {
			if err := r.start(ctx); err != nil {
				return err
			}
		}
		r.stages++
		made := shuffle{r, r.app, r.stages}
		if err := r.run(ctx, stage); err != nil {
			return err
		} else if stage.Partitions == 0 {
			return made.release()
		}
		held = made
		return nil
	})
	return held, err
}

func (r *Runner) run(ctx context.Context, stage *cluster.Stage) error {
	request := struct {
		Name                      string
		Number, Tasks, Partitions int
		Inputs                    []int
		Arguments                 []string
	}{Name: stage.Name, Number: r.stages, Tasks: stage.Tasks, Partitions: stage.Partitions}
	request.Arguments = []string{"task", "--threads", strconv.Itoa(r.conf.threads()), "--memory", fmt.Sprintf("%dMB", r.conf.budget(r.config.Memory)/megabyte)}
	for _, input := range stage.Inputs {
		if input.(shuffle).app != r.app {
			return diag.Errorf("the Spark application ended in the middle of the job")
		}
		request.Inputs = append(request.Inputs, input.(shuffle).number)
	}
	started, common := time.Now(), bufio.NewWriterSize(r.app, megabyte)
	// The writer keeps its first error.
	_, _ = common.Write(stage.Secrets)
	if err := cmp.Or(stage.Common(common), common.Flush()); err != nil {
		// The driver has a part of the frames, and no way to be told so.
		r.app.stop()
		return err
	}
	tasks := tally{}
	err := r.app.ask(ctx, runStage, request, new(any), func(m message) error {
		switch m.kind {
		case cluster.Coordinator:
			return stage.Receive(m.payload)
		case cluster.Failure:
			return cluster.ParseFailure(m.payload)
		}
		var ended taskCost
		err := json.Unmarshal(m.payload, &ended)
		if err == nil && ended.Stage == request.Number {
			tasks[ended.Number] = ended
			stage.Progress(len(tasks))
		}
		return err
	})
	if err == nil && r.conf["sengi.report"] == "true" {
		tasks.print(r.host.Stderr, request.Number, time.Since(started))
	}
	return err
}

// taskCost is what the driver says of a task that has ended. Read and Written are bytes of shuffles.
type taskCost struct {
	Stage, Number          int
	Seconds, Read, Written float64
}

// tally has one attempt at each task of a stage.
type tally map[int]taskCost

func (t tally) print(to io.Writer, stage int, took time.Duration) {
	var sum taskCost
	longest := 0.0
	for _, task := range t {
		sum.Seconds, sum.Read, sum.Written, longest = sum.Seconds+task.Seconds, sum.Read+task.Read, sum.Written+task.Written, max(longest, task.Seconds)
	}
	fmt.Fprintf(to, "Stage %d: %d tasks in %.3f s; task time %.3f s, longest %.3f s; shuffle read %.1f MB, written %.1f MB\n",
		stage, len(t), took.Seconds(), sum.Seconds, longest, sum.Read/1e6, sum.Written/1e6)
}

// Close ends the application.
func (r *Runner) Close() error {
	return r.with(context.Background(), func() error {
		if r.app != nil {
			r.app.stop()
		}
		return nil
	})
}
