//go:build peers && linux

package cli

import (
	"bytes"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
)

var sparkJobs = flag.String("spark-jobs", "pig/wordcount pig/clickstream hive/clickstream", "patterns for the whole jobs to run on Spark")

const quickJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// clusterJob is a folder in which sengi runs with some settings. Its programs can leave marks in $MARKS.
type clusterJob struct {
	*testing.T
	dir string
	env []string
}

func newClusterJob(t *testing.T, env ...string) clusterJob {
	dir := t.TempDir()
	return clusterJob{t, dir, slices.Concat(os.Environ(), []string{"SENGI_HOME=" + filepath.Join(dir, "home"), "SENGI_DEBUG=cut=1"}, env)}
}

func (j clusterJob) write(name, text string) string {
	j.Helper()
	name = filepath.Join(j.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(strings.ReplaceAll(text, "$MARKS", j.dir)), 0o777)); err != nil {
		j.Fatal(err)
	}
	return name
}

func (j clusterJob) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(j.Context(), "sengi", args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = j.dir, j.env, new(bytes.Buffer), new(bytes.Buffer)
	return command
}

func (j clusterJob) run(args ...string) string {
	j.Helper()
	command := j.command(args...)
	if err := command.Run(); err != nil {
		j.Fatalf("%v: %v\n%s", args, err, command.Stderr)
	}
	return fmt.Sprint(command.Stdout)
}

// marks gives the lines that programs have added to a file.
func (j clusterJob) marks(name string) []string {
	text, _ := os.ReadFile(filepath.Join(j.dir, name))
	return strings.Fields(string(text))
}

func (j clusterJob) await(what string, done func() bool) {
	j.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			j.Fatal("still waiting for", what)
		}
	}
}

// streaming gives the arguments of a job that counts the lines of "in" in four reducers, each of which first runs some commands.
func (j clusterJob) streaming(first string) []string {
	for file := range 2 {
		var lines strings.Builder
		for i := range 1000 {
			fmt.Fprintln(&lines, "key", i%100)
		}
		j.write(fmt.Sprint("in/", file), lines.String())
	}
	j.write("reduce.sh", "#!/bin/sh\n"+first+"\nexec uniq -c\n")
	j.run("hadoop", "fs", "-put", "in", "in")
	return []string{"mapred", "streaming", "-files", "reduce.sh", "-input", "in", "-output", "out", "-mapper", "cat", "-reducer", "reduce.sh", "-numReduceTasks", "4"}
}

// checkCounts wants each key once, in four parts.
func (j clusterJob) checkCounts() {
	j.Helper()
	var got, want []string
	for line := range strings.Lines(j.run("hadoop", "fs", "-cat", "out/*")) {
		got = append(got, strings.TrimSpace(line))
	}
	for key := range 100 {
		want = append(want, fmt.Sprint("20 key ", key))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		j.Errorf("the counts are %q", got)
	}
	if files := j.run("hadoop", "fs", "-ls", "-R", "-C", "out"); files != "out/_SUCCESS\nout/part-00000\nout/part-00001\nout/part-00002\nout/part-00003\n" {
		j.Errorf("the files are\n%s", files)
	}
}

// startStuck starts a job and returns once one of its programs sleeps, with that program's process.
func (j clusterJob) startStuck() (*exec.Cmd, string) {
	command := j.command(j.streaming("echo $$ >> $MARKS/asleep; exec sleep 600")...)
	if err := command.Start(); err != nil {
		j.Fatal(err)
	}
	j.await("a reducer", func() bool { return len(j.marks("asleep")) > 0 })
	return command, j.marks("asleep")[0]
}

func (j clusterJob) awaitEnd(process string) {
	j.Helper()
	j.await("the end of process "+process, func() bool {
		status, err := os.ReadFile("/proc/" + process + "/stat")
		return err != nil || bytes.Contains(status, []byte(") Z "))
	})
}

// interrupt checks that Ctrl-C ends a job's programs, and leaves no output.
func (j clusterJob) interrupt() {
	allowInterrupts(j.T)
	command, sleeper := j.startStuck()
	if err := command.Process.Signal(os.Interrupt); err != nil || command.Wait() == nil {
		j.Fatal("the job was not interrupted", err)
	}
	j.awaitEnd(sleeper)
	if files := j.run("hadoop", "fs", "-ls", "-C"); files != "in\n" || strings.Contains(fmt.Sprint(command.Stderr), "error") {
		j.Errorf("it left\n%s\nand said\n%s", files, command.Stderr)
	}
}

// sparkHome links the installed Spark into a folder, where a local cluster may keep its executors' files.
func sparkHome(j clusterJob) []string {
	home := filepath.Join(j.dir, "spark")
	err := os.Mkdir(home, 0o777)
	for _, name := range []string{"bin", "jars", "python"} {
		err = errors.Join(err, os.Symlink(filepath.Join(os.Getenv("SPARK_PEER_HOME"), name), filepath.Join(home, name)))
	}
	if err != nil || os.Getenv("SPARK_PEER_HOME") == "" {
		j.Fatal("run the tests with `make test`, which sets SPARK_PEER_HOME", err)
	}
	return []string{"SPARK_HOME=" + home, "SPARK_LOCAL_IP=127.0.0.1", "AWS_EC2_METADATA_DISABLED=true", "SPARK_LOCAL_DIRS=" + j.dir, "JAVA_TOOL_OPTIONS=" + quickJava}
}

// startSharedSpark starts two executors, and returns the settings that lead sengi to them, and the folder with their logs.
// Its spark-submit adds a line to $SUBMITTED, if that is set.
func startSharedSpark(t *testing.T) (settings []string, dir string) {
	const master = "local-cluster[2,1,1024]"
	j := newClusterJob(t)
	requests := filepath.Join(j.dir, "requests")
	j.write("shared/bin/spark-submit", `#!/bin/sh
echo once >> "${SUBMITTED:-/dev/null}"
mkfifo $MARKS/done-$$ && echo $MARKS/done-$$ $SENGI_DRIVER > $MARKS/requests && exec cat $MARKS/done-$$`)
	// Spark repeats a slow task only on another host, so each executor gets its own address on loopback.
	java, err := exec.LookPath("java")
	j.write("executor/bin/java", `#!/bin/sh
for word; do
	shift
	case $before in --executor-id) number=$word;; --hostname) word=127.0.0.$((number + 2));; esac
	set -- "$@" "$word"; before=$word
done
exec `+java+` "$@"`)
	sengi, lookErr := exec.LookPath("sengi")
	if err := errors.Join(err, lookErr, syscall.Mkfifo(requests, 0o600)); err != nil {
		t.Fatal(err)
	}
	// The application ends when the pipe has no writer left.
	writer, err := os.OpenFile(requests, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"--master", master}
	for setting := range strings.FieldsSeq("ui.enabled=false speculation=true speculation.quantile=0.5 speculation.minTaskRuntime=3s speculation.efficiency.enabled=false " +
		"python.task.killTimeout=100ms shuffle.io.maxRetries=0 executorEnv.JAVA_HOME=" + filepath.Join(j.dir, "executor")) {
		args = append(args, "--conf", "spark."+setting)
	}
	env := sparkHome(j)
	application := exec.Command(filepath.Join(j.dir, "spark/bin/spark-submit"),
		append(args, "../cluster/spark/testdata/shared_application.py", "../cluster/spark/driver.py", sengi, requests)...)
	log, err := os.Create(filepath.Join(j.dir, "driver.log"))
	if err != nil {
		t.Fatal(err)
	}
	application.Env, application.Stdout, application.Stderr = append(os.Environ(), env...), log, log
	if err := application.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(writer.Close(), application.Wait(), log.Close()); err != nil {
			text, _ := os.ReadFile(log.Name())
			t.Errorf("Spark: %v\n%s", err, text[max(0, len(text)-5000):])
		}
	})
	return []string{"SENGI_ENGINE=spark", "SENGI_SPARK_MASTER=" + master, "SPARK_HOME=" + filepath.Join(j.dir, "shared")}, j.dir
}

// TestSpark runs on Spark's local-cluster, with two executors.
func TestSpark(t *testing.T) {
	env, dir := startSharedSpark(t)
	bucket := s3test.Seaweed(t)
	t.Run("jobs", func(t *testing.T) { runJobsOnSpark(t, env) })

	t.Run("one application, once it is needed", func(t *testing.T) {
		j := newClusterJob(t, env...)
		j.env = append(j.env, "SUBMITTED="+filepath.Join(j.dir, "submitted"))
		j.run("hive", "-e", "create table t (n int); load data local inpath '"+j.write("rows", "1\n2\n")+"' into table t; select 1")
		before := len(j.marks("submitted"))
		got := j.run("hive", "-e", "select sum(n) from t; select max(n) from t")
		if after := len(j.marks("submitted")); got != "3\n2\n" || before != 0 || after != 1 {
			t.Errorf("got %q, after %d and %d applications", got, before, after)
		}
	})

	t.Run("a result larger than the first mailbox", func(t *testing.T) {
		j := newClusterJob(t, append(env, "SENGI_DEBUG=")...)
		noise := make([]byte, 80<<20)
		_, _ = rand.Read(noise)
		for i, b := range noise {
			if noise[i] = max(b, ' '); i%1024 == 1023 {
				noise[i] = '\n'
			}
		}
		script := "create external table if not exists t (b binary) row format delimited null defined as '' location 'file://" + filepath.Dir(j.write("t/rows", string(noise))) + "';"
		script += "select * from t"
		if got, want := j.run("hive", "-e", script), j.run("--engine", "local", "hive", "-e", script); got != want || len(got) < len(noise) {
			t.Errorf("got %d bytes, and %d from the local engine", len(got), len(want))
		}
	})

	t.Run("a task's error is sengi's", func(t *testing.T) {
		j := newClusterJob(t, env...)
		j.write("torn.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03torn")
		j.write("rows", "1\n")
		for _, script := range []string{"a = load 'torn.gz'; dump a;", "a = load 'rows' as (n: int); assert a by n > 1, 'too small'; dump a;"} {
			onSpark, here := j.command("pig", "-x", "local", "-e", script), j.command("--engine", "local", "pig", "-x", "local", "-e", script)
			if onSpark.Run() == nil || here.Run() == nil || fmt.Sprint(onSpark.Stderr) != fmt.Sprint(here.Stderr) {
				t.Errorf("Spark gives\n%s\nand the local engine\n%s", onSpark.Stderr, here.Stderr)
			}
		}
	})

	t.Run("HDFS, and a shadow mount", func(t *testing.T) { testSparkOnHDFS(t, env) })
	t.Run("S3, and its keys", func(t *testing.T) { testSparkOnS3(t, env, bucket, dir) })
	t.Run("Ctrl-C", func(t *testing.T) { newClusterJob(t, env...).interrupt() })

	t.Run("speculation", func(t *testing.T) {
		j := newClusterJob(t, env...)
		// The first attempt goes on only when a second has begun, so both write.
		j.run(j.streaming(`if [ $mapreduce_task_partition = 0 ]; then
	echo attempt >> $MARKS/attempts
	for i in $(seq 1200); do [ $(wc -l < $MARKS/attempts) -lt 2 ] && sleep 0.1 || break; done
fi`)...)
		if j.checkCounts(); len(j.marks("attempts")) < 2 {
			t.Error("no task ran twice")
		}
	})

	t.Run("an executor is killed", func(t *testing.T) {
		j := newClusterJob(t, env...)
		// The last reducer kills the executor that it runs under, and with it the output of a mapper.
		j.run(j.streaming(`if [ $mapreduce_task_partition = 3 ] && mkdir $MARKS/once; then
	above=$$
	while [ $above -gt 1 ] && ! grep -qs 'ExecutorBacken[d]' /proc/$above/cmdline; do above=$(cut -d ' ' -f 4 /proc/$above/stat); done
	[ $above -gt 1 ] && echo $above > $MARKS/killed && kill -9 $above && sleep 600
fi`)...)
		if j.checkCounts(); len(j.marks("killed")) != 1 {
			t.Error("no executor was killed")
		}
	})
}

func runJobsOnSpark(t *testing.T, env []string) {
	var files []string
	for pattern := range strings.FieldsSeq(*sparkJobs) {
		found, err := filepath.Glob("testdata/" + pattern + ".txtar")
		if files = append(files, found...); err != nil || found == nil {
			t.Fatal("no job matches", pattern)
		}
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			testscript.Run(t, testscript.Params{Files: []string{file}, Cmds: jobCommands(), Setup: func(job *testscript.Env) error {
				job.Vars = append(job.Vars, env...)
				return variant{debug: "cut=1"}.setUp(job)
			}})
		})
	}
}

func TestAKilledSengiLeavesNoSparkApplication(t *testing.T) {
	j := newClusterJob(t, "SENGI_ENGINE=spark", "SENGI_SPARK_MASTER=local[2]", "SENGI_SPARK_OPTIONS=--conf spark.ui.enabled=false")
	j.env = append(j.env, sparkHome(j)...)
	command, sleeper := j.startStuck()
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(command.Process.Pid) + "/task/*/children")
	var children []string
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		children = append(children, strings.Fields(string(text))...)
	}
	if err := command.Process.Kill(); err != nil || command.Wait() == nil || len(children) != 1 {
		t.Fatal("sengi had the children", children, err)
	}
	j.awaitEnd(children[0])
	j.awaitEnd(sleeper)
}
