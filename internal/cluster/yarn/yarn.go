// Package yarn runs stages as Hadoop Streaming jobs, for clusters that have no Spark.
//
// A stage that reads no shuffle is a job with only mappers. Any other has identity mappers over the outputs of
// earlier jobs, and its tasks are the reducers. Frames are rawbytes records, and rest in SequenceFiles between jobs.
package yarn

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/cluster/launch"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

const (
	// These files are in each task's working directory.
	binaryFile, commonFile = "sengi", "sengi-stage"
	// exitMisfit is the exit code of a task on a machine that cannot run the binary.
	exitMisfit = 86
)

// Runner is a cluster.Runner.
type Runner struct {
	config *settings.Settings
	files  *storage.Namespace
	host   process.Command

	// turn is held for each stage, and guards what follows.
	turn   chan struct{}
	client *client
	space  *workspace
	stages int
}

// New starts nothing. Host has the environment, folder and error stream for the hadoop command.
func New(config *settings.Settings, files *storage.Namespace, host process.Command) *Runner {
	host.Stderr = cmp.Or(host.Stderr, io.Discard)
	return &Runner{config: config, files: files, host: host, turn: make(chan struct{}, 1)}
}

// Diagnose starts nothing. It says how jobs would be submitted, or why they could not be.
func (r *Runner) Diagnose() (string, error) {
	c, err := findClient(r.config, r.host)
	if err != nil {
		return "", err
	}
	root, err := temporaryRoot(r.config, r.files)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s jar %s, with temporary files in %s; tasks run %s", c.hadoop, c.streamingJar, root, c.binary), launch.ReachDefault(r.config, r.files)
}

// Check is cluster.Runner's.
func (r *Runner) Check(_ context.Context, uris []string) error {
	return launch.Reach(r.config, r.files, uris)
}

// Slots is cluster.Runner's.
func (r *Runner) Slots(context.Context) (int, error) {
	c, err := findClient(r.config, r.host)
	if err != nil {
		return 0, err
	}
	return c.slots(), nil
}

// start ships the binary once, so that each machine fetches it once.
func (r *Runner) start() (err error) {
	if r.client, err = findClient(r.config, r.host); err != nil {
		return err
	}
	if err := sweep(r.config, r.files, r.kill); err != nil {
		diag.Print(r.host.Stderr, diag.New(diag.Warning, "cannot clean up after an earlier job on YARN: %s", diag.From(err).Message))
	}
	binary, err := os.Open(r.client.binary.Path)
	if err != nil {
		return err
	}
	defer binary.Close()
	space, err := newWorkspace(r.config, r.files)
	if err != nil {
		return err
	}
	if err := r.files.Put(storage.Join(space.Folder, binaryFile), binary, false); err != nil {
		return cmp.Or(err, space.remove())
	}
	r.space = space
	return nil
}

func (r *Runner) kill(job string) {
	if err := r.client.kill(job); err != nil {
		diag.Print(r.host.Stderr, err)
	}
}

// shuffle is a stage's folder, which has its job's output in "out".
type shuffle struct {
	files  *storage.Namespace
	folder string
}

func (s shuffle) output() string { return storage.Join(s.folder, "out") }
func (s shuffle) Release() error { return removeIfThere(s.files, s.folder) }

// Run is cluster.Runner's.
func (r *Runner) Run(ctx context.Context, stage *cluster.Stage) (cluster.Shuffle, error) {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r.space == nil {
		if err := r.start(); err != nil {
			return nil, err
		}
	}
	r.stages++
	made := shuffle{r.files, storage.Join(r.space.Folder, "stage-"+strconv.Itoa(r.stages))}
	err := r.submit(ctx, stage, made)
	if err == nil {
		err = r.collect(ctx, stage, made)
	}
	if err != nil || stage.Partitions == 0 {
		return nil, cmp.Or(err, made.Release())
	}
	return made, nil
}

// writeCommon makes a file that only this user can read. Hadoop copies it to the job's private folder, and deletes that at the end.
func (r *Runner) writeCommon(stage *cluster.Stage) (string, error) {
	scratch, err := r.files.ScratchDir()
	if err != nil {
		return "", err
	}
	if strings.Contains(scratch, ",") {
		// Hadoop cuts its list of files at commas, even at escaped ones.
		scratch = os.TempDir()
	}
	file, err := os.CreateTemp(scratch, commonFile)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriter(file)
	// The writer keeps its first error.
	_, _ = buffered.Write(stage.Secrets)
	return file.Name(), cmp.Or(stage.Common(buffered), buffered.Flush(), file.Close())
}

// arguments gives those of hadoop. Of two values for a property, the later counts.
func (r *Runner) arguments(stage *cluster.Stage, made shuffle, common string) []string {
	define := func(properties ...string) (options []string) {
		for _, property := range properties {
			options = append(options, "-D", property)
		}
		return options
	}
	shipped := func(uri, name string) string {
		root, path := storage.Split(uri)
		return root + (&url.URL{Path: path, Fragment: name}).String()
	}
	const mapred = "org.apache.hadoop.mapred."
	task := fmt.Sprintf(`/bin/sh -c 'test "$(uname -sm)" = "%s" || exit %d; exec ./%s task --streaming'`, r.client.binary.Platform, exitMisfit, binaryFile)
	roles := []string{"-inputformat", mapred + "lib.NLineInputFormat", "-input", storage.Join(made.folder, "tasks"), "-mapper", task, "-numReduceTasks", "0"}
	if len(stage.Inputs) > 0 {
		roles = []string{"-inputformat", mapred + "SequenceFileInputFormat", "-mapper", mapred + "lib.IdentityMapper", "-reducer", task, "-numReduceTasks", strconv.Itoa(stage.Tasks)}
		for _, input := range stage.Inputs {
			roles = append(roles, "-input", input.(shuffle).output())
		}
	}
	return slices.Concat([]string{"jar", r.client.streamingJar},
		define("mapreduce.job.name=sengi: "+stage.Name, "mapreduce.map.memory.mb=3072", "mapreduce.reduce.memory.mb=3072",
			"mapreduce.map.java.opts=-Xmx512m", "mapreduce.reduce.java.opts=-Xmx512m", "mapreduce.task.io.sort.mb=100"),
		r.client.options,
		define("mapreduce.framework.name=yarn", "sengi.partitions="+strconv.Itoa(stage.Partitions), "mapreduce.input.lineinputformat.linespermap=1",
			"mapreduce.map.output.compress=false", "mapreduce.output.fileoutputformat.compress=false", "stream.non.zero.exit.is.failure=true",
			"mapreduce.map.failures.maxpercent=0", "mapreduce.reduce.failures.maxpercent=0"),
		[]string{"-files", shipped(storage.Join(r.space.Folder, binaryFile), binaryFile) + "," + shipped(storage.LocalURI(common), commonFile)},
		[]string{"-io", "rawbytes", "-outputformat", mapred + "SequenceFileOutputFormat", "-output", made.output()}, roles)
}

// submit returns when the stage's job has ended.
func (r *Runner) submit(ctx context.Context, stage *cluster.Stage, made shuffle) error {
	common, err := r.writeCommon(stage)
	defer os.Remove(common)
	if err == nil && len(stage.Inputs) == 0 {
		err = r.files.Put(storage.Join(made.folder, "tasks"), strings.NewReader(strings.Repeat("task\n", stage.Tasks)), false)
	}
	if err != nil {
		return err
	}
	naming, advance := regexp.MustCompile(`job: (job_\d+_\d+)`), regexp.MustCompile(`map (\d+)% reduce (\d+)%`)
	var unrecorded error
	misfit, over := false, false
	log := &launch.Log{Watch: func(line string) {
		if found := naming.FindStringSubmatch(line); found != nil && r.space.Job == "" {
			unrecorded = r.space.record(found[1])
		} else if found := advance.FindStringSubmatch(line); found != nil {
			percent, _ := strconv.Atoi(found[1+min(len(stage.Inputs), 1)])
			stage.Progress(stage.Tasks * percent / 100)
		}
		misfit = misfit || strings.HasSuffix(line, fmt.Sprint("failed with code ", exitMisfit))
		over = over || strings.Contains(line, " completed successfully") || strings.Contains(line, " failed with state ")
	}}
	code, err := r.client.run(ctx, log, r.arguments(stage, made, common)...)
	job := r.space.Job
	if job != "" && !over && (code != 0 || err != nil) {
		r.kill(job)
	}
	switch err = cmp.Or(ctx.Err(), err, unrecorded, r.space.record("")); {
	case err != nil || code == 0:
		return err
	case misfit:
		return r.client.binary.Misfit("")
	case job == "":
		return diag.Errorf("Hadoop Streaming could not submit a job").WithHint("%s", log.Gist())
	default:
		return diag.Errorf("%s failed on YARN", job).
			WithHint("%s\nThe cluster's own `yarn logs -applicationId %s` has more.", log.Gist(), strings.Replace(job, "job", "application", 1))
	}
}

// collect reads what the tasks have sent the coordinator. Hadoop has kept one attempt at each.
func (r *Runner) collect(ctx context.Context, stage *cluster.Stage, made shuffle) error {
	entries, err := r.files.List(made.output())
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry storage.Entry) bool { return storage.IsHidden(entry.Name()) })
	if len(entries) != stage.Tasks {
		return diag.Errorf("a job of %d tasks has left %d files in %s", stage.Tasks, len(entries), made.output())
	}
	var payload []byte
	for _, entry := range entries {
		err := readMail(r.files, entry.URI, func(frame []byte) (err error) {
			var destination int
			if destination, payload, err = cluster.ReadFrame(bytes.NewReader(frame), payload); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			} else if destination == cluster.Failure {
				return cluster.ParseFailure(payload)
			}
			return stage.Receive(payload)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Close removes the temporary files.
func (r *Runner) Close() error {
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	if space := r.space; space != nil {
		r.space = nil
		return space.remove()
	}
	return nil
}
