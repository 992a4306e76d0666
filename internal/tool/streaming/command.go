package streaming

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// stage is a place in a job that a command can take.
type stage struct {
	// name is its option, and side the word in the properties that spell its records.
	name, side string
	// ignoresKey feeds a program only values.
	ignoresKey bool
}

func (s stage) isMapper() bool { return s.name == "mapper" }

// phase is the kind of task that runs the stage.
func (s stage) phase() string {
	return map[bool]string{true: "reduce", false: "map"}[s.name == "reducer"]
}

// command runs one stage's tasks, side by side.
type command struct {
	*job
	stage
	text     string
	words    []string
	attempts int
	timeout  time.Duration
	// meant is the shipped file to suggest if the program is not found, or "".
	meant string
	// The first task finds the args for all.
	resolving  sync.Once
	args       []string
	unresolved error
}

func (j *job) newCommand(s stage, text string, words []string) *command {
	c := &command{job: j, stage: s, text: text, words: words}
	c.attempts = j.Number("mapreduce."+s.phase()+".maxattempts", 4, 1)
	c.timeout = time.Duration(j.Number("mapreduce.task.timeout", 600_000, 0)) * time.Millisecond
	return c
}

func (j *job) command(s stage, text string) mapreduce.Step {
	c := j.newCommand(s, text, process.Words(text))
	if len(c.words) > 1 && filepath.IsAbs(text) && j.isFile(text) && !j.isFile(c.words[0]) {
		// Hadoop cuts "$PWD/map.py" at a space in a folder's name, and fails.
		c.words = []string{text}
	}
	if len(c.words) == 0 {
		j.Fail(diag.Errorf("-%s is empty", s.name))
	} else if strings.ContainsAny(c.words[0], "\u2018\u201c") {
		j.Fail(diag.Errorf("-%s %s has curly quotes", s.name, text).WithHint("Type straight ones."))
	}
	for i, word := range c.words[:min(2, len(c.words))] {
		c.words[i] = j.locate(word)
	}
	if len(c.words) > 0 && !j.isFile(c.words[0]) {
		c.meant = j.shippedFor(c.words[0])
	}
	return func(r mapreduce.Records) mapreduce.Records {
		node, line := j.Through(r.Node, j.spell(s, r), j.filesFor(c.words), c.runTask, recipe{Stage: s.name, Side: s.side, Text: text, Words: c.words, Meant: c.meant, Options: j.options})
		return j.understand(s, node, line)
	}
}

func (c *command) runTask(ctx context.Context, task session.Task) error {
	// Hadoop drops whatever a reducer prints that has had no input.
	if _, err := task.Input().Read(make([]byte, 1)); errors.Is(err, io.EOF) && (!c.isMapper() || len(c.Splits) == 0) {
		return nil
	}
	for attempt := 0; ; attempt++ {
		a := &attemptAt{command: c, Task: task, attempt: attempt}
		err := a.run(ctx)
		var failure *taskFailure
		switch {
		case err == nil && !c.Counters.Merge(&a.counters):
			return diag.Errorf("the job has more than %d counters", mapreduce.MaxCounters)
		case !errors.As(err, &failure):
			return err
		case attempt+1 == c.attempts:
			return a.explain(ctx, failure)
		}
		c.Counters.Add(mapreduce.JobCounters, "Failed "+c.phase()+" tasks", 1)
		c.Log("Task Id : %s, Status : FAILED", a.id(attempt))
		if _, err := task.Output.Seek(0, io.SeekStart); err != nil {
			return err
		} else if err := task.Output.Truncate(0); err != nil {
			return err
		}
	}
}

// taskFailure is a program's own, which another attempt may not have.
type taskFailure struct{ what string }

func (f *taskFailure) Error() string { return f.what }

// attemptAt is one run of a task's program.
type attemptAt struct {
	*command
	session.Task
	attempt  int
	program  process.Command
	counters mapreduce.Counters
	tail     process.Tail
}

// hadoopTask is the task's own number, or a combiner's mapper's.
func (a *attemptAt) hadoopTask() int {
	if a.name == "combiner" {
		return a.Number / a.ReduceTasks()
	}
	return a.Number
}

func (a *attemptAt) id(attempt int) string {
	return a.ID.Task(a.phase() == "map", a.hadoopTask(), attempt)
}

func (a *attemptAt) environment(dir, sideURI string) process.Env {
	conf := a.With("mapreduce.task.id", a.id(-1), "mapreduce.task.attempt.id", a.id(a.attempt), "mapreduce.task.partition", strconv.Itoa(a.hadoopTask()),
		"mapreduce.task.ismap", strconv.FormatBool(a.phase() == "map"), mapreduce.Maps, strconv.Itoa(a.MapTasks()), mapreduce.Reducers, strconv.Itoa(a.ReduceTasks()))
	conf.Set(mapreduce.WorkOutput, sideURI)
	if a.phase() == "map" {
		split := a.FirstSplit(a.hadoopTask())
		conf = conf.With("mapreduce.map.input.file", split.File,
			"mapreduce.map.input.start", strconv.FormatInt(split.Offset, 10), "mapreduce.map.input.length", strconv.FormatInt(split.Length, 10))
	}
	pairs := append(conf.Variables(), "PWD="+dir)
	for _, property := range []string{"mapred.child.env", "mapreduce." + a.phase() + ".env"} {
		for _, pair := range conf.List(property) {
			pairs = append(pairs, os.Expand(strings.TrimSpace(pair), a.Host.Env.Get))
		}
	}
	env := a.Host.Env.With(append(pairs, a.options["cmdenv"]...)...)
	return env.With("PATH=" + env.Get("PATH") + string(os.PathListSeparator) + dir)
}

func (a *attemptAt) run(ctx context.Context) error {
	dir, err := a.Furnish()
	if err != nil {
		return err
	}
	side, sideURI, err := a.LendSideFolder()
	if err != nil {
		return err
	}
	a.program = process.Command{Env: a.environment(dir, sideURI), Dir: dir, Stderr: a.Host.Stderr, Tied: true, Group: true}
	if a.resolving.Do(func() { a.args, a.unresolved = a.program.Resolve(ctx, a.words) }); a.unresolved != nil {
		return diag.Errorf("cannot run the %s `%s`: %s", a.name, a.text, diag.From(a.unresolved).Message).WithHint("%s", a.hintForMissing())
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	input := a.Input()
	watch := watchProgress(running, input.Progress, a.Output, a.timeout, func() { stop(errTimedOut) })
	reports := &reportReader{attemptAt: a, prefix: a.Get("stream.stderr.reporter.prefix", "reporter:"), watch: watch}
	program := a.program
	program.Args, program.Stdout, program.Stderr = a.args, a.Output, reports
	program.Stdin = a.wire(a.stage, "input").fromLines(input)
	converted := func() error { return nil }
	if form := a.wire(a.stage, "output"); form.isBinary() {
		program.Stdout, converted = convertThrough(func(from io.Reader) error { return form.toLines(a.Output, from) })
	}
	code, err := program.Run(running)
	reports.flush()
	switch garbled := converted(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(context.Cause(running), errTimedOut):
		return &taskFailure{fmt.Sprintf("timed out: it read, wrote and reported nothing for %v (mapreduce.task.timeout)", a.timeout)}
	case garbled != nil && (code == 0 || code == exitBrokenPipe):
		return &taskFailure{"failed: " + diag.From(garbled).Message}
	case code != 0 && a.Flag("stream.non.zero.exit.is.failure", true):
		return &taskFailure{fmt.Sprint("failed with exit status ", code)}
	}
	a.ReturnSideFolder(side)
	return errors.Join(err, reports.err)
}

// exitBrokenPipe is the status of a program whose output was no longer read.
const exitBrokenPipe = 141

var errTimedOut = errors.New("timed out")

// convertThrough gives a stream that convert reads, and a function that ends it and waits.
func convertThrough(convert func(io.Reader) error) (io.Writer, func() error) {
	from, to := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := convert(from)
		from.CloseWithError(err)
		done <- err
	}()
	return to, func() error { return errors.Join(to.Close(), <-done) }
}

func (a *attemptAt) hintForMissing() string {
	if hint := diag.From(a.unresolved).Hint; hint != "" {
		return hint
	}
	if a.meant != "" {
		return fmt.Sprintf("Did you mean %s, which the job ships? A task finds it by that name alone.", a.meant)
	}
	return "A task finds programs on the PATH and among the files that -files ships. No shell reads the command."
}

// explain says all that is known of a task that has failed for good.
func (a *attemptAt) explain(ctx context.Context, failure *taskFailure) error {
	hint := fmt.Sprintf("The task was %s, its last of %d attempts", a.id(a.attempt), a.attempts)
	if a.phase() == "map" {
		split := a.FirstSplit(a.hadoopTask())
		hint += fmt.Sprintf(", on bytes %d to %d of %s", split.Offset, split.Offset+split.Length, split.File)
	}
	if said := a.tail.String(); said != "" {
		hint += ".\nIts last lines of standard error:\n" + said
	} else {
		hint += ".\nIt wrote nothing to standard error."
	}
	if i := slices.IndexFunc(a.words, isShellOperator); i >= 0 {
		hint += fmt.Sprintf("\nNo shell reads the command, so %s was an argument of %s. Put the command in a script, or in bash -c '...'.", a.words[i], a.words[0])
	}
	if script := process.Words(a.options.first(a.phase()+"debug", "")); len(script) > 0 {
		hint += "\nThe debug script said:\n" + a.debug(ctx, script)
	}
	return diag.Errorf("the %s `%s` %s", a.name, a.text, failure.what).WithHint("%s", hint)
}

func isShellOperator(word string) bool {
	return slices.Contains([]string{"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}, word)
}

// debug gives a script Hadoop's four arguments: files of the task's standard output, standard error, log and configuration.
func (a *attemptAt) debug(ctx context.Context, words []string) string {
	var said process.Tail
	script, errorsFile := a.program, filepath.Join(a.program.Dir, ".stderr")
	script.Stdout, script.Stderr = &said, &said
	err := os.WriteFile(errorsFile, []byte(a.tail.String()+"\n"), 0o600)
	if err == nil {
		script.Args, err = script.Resolve(ctx, append(words, a.Output.Name(), errorsFile, os.DevNull, os.DevNull))
	}
	if err == nil {
		_, err = script.Run(ctx)
	}
	if err != nil {
		return diag.From(err).Message
	}
	return said.String()
}
