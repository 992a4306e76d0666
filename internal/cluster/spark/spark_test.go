//go:build linux

package spark

import (
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

func TestTasksMatchTheExecutors(t *testing.T) {
	for text, want := range map[string][3]int{
		"master=local[8] cores=8 task.cpus=2":                                                                   {4, 2, 1000},
		"master=local-cluster[3,2,1024] cores=2 executor.memoryOverhead=1000":                                   {6, 1, 700},
		"master=yarn cores=2 executor.instances=10 executor.cores=8 task.cpus=4 executor.memoryOverhead=10G":    {20, 4, 3584},
		"master=yarn dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=7 executor.memoryOverhead=1": {7, 1, 64},
		"master=spark://h:7077 cores=40 executor.memory=10000mb executor.memoryOverheadFactor=0.5":              {40, 1, 3500},
		"master=yarn default.parallelism=5 executor.instances=100 executor.memoryOverheadFactor=0.1":            {5, 1, 268},
	} {
		c := conf{}
		for pair := range strings.FieldsSeq(text) {
			name, value, _ := strings.Cut(pair, "=")
			c[name] = value
		}
		if got := [3]int{c.slots(), c.threads(), int(c.budget(4000*megabyte) / megabyte)}; got != want {
			t.Errorf("%s: slots, threads and megabytes are %v", text, got)
		}
	}
}

func printed(err error) string {
	var text strings.Builder
	if err != nil {
		diag.Print(&text, err)
	}
	return text.String()
}

func TestAnExceptionIsShownWithoutItsTrace(t *testing.T) {
	failed := func(failure string) string {
		return "RuntimeError: sengi's task crashed: " + hex.EncodeToString([]byte(failure))
	}
	for cause, want := range map[string]string{
		failed(`{"Status":-9,"Host":"n7"}`):                               "killed each time that it ran, last on n7\n  It may have run out of memory.",
		failed(`{"Status":2,"Stderr":"fatal"}`):                           "status 2",
		"org.apache.spark.SparkException: Master removed our application": "job\n  org.apache.spark.SparkException: Master removed our application\n  Add",
	} {
		got := printed(explain("An error occurred while calling o1.\n: " + cause + "\n\tat org.apache.spark.Scheduler.run(Scheduler.scala:1)\n"))
		if !strings.Contains(got, want) || strings.Contains(got, ".scala") {
			t.Errorf("%s: got\n%s", cause, got)
		}
	}
}

// Here spark-submit only complains and fails.
func TestWhatCannotWorkIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	submit := filepath.Join(dir, "spark-submit")
	if err := os.WriteFile(submit, []byte("#!/bin/sh\necho \"Error: no $*\"\nprintf '\\tat Main.java\\n'\nexit 1\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ variable, uri, want string }{
		{"", "hdfs://sandbox/user/a/in", "cannot reach /user/a/in, which is in the sandbox"},
		{"SENGI_SHARED_FOLDERS=/mnt/nfs", "file:/mnt/nfs2/in", "cannot reach /mnt/nfs2/in, which is local"},
		{"SENGI_SHADOW=hdfs://127.0.0.1:1", "hdfs://127.0.0.1:1/in", "under a shadow mount"},
		{"SENGI_TASK_BINARY=" + submit, "", "it is not built for Linux"},
		{"PATH=", "", "needs spark-submit"},
		{"SENGI_SPARK_OPTIONS=–deploy-mode=cluster", "", "unsupported: Spark's deploy mode cluster"},
		{"SENGI_SPARK_OPTIONS=--conf spark.hadoop.fs.s3a.secret.key=abc", "", "spark.hadoop.fs.s3a.secret.key may not be set here"},
		{"SENGI_SPARK_OPTIONS=--conf spark.hadoop.fs.s3n.awsSecretAccessKey=abc", "", "awsSecretAccessKey may not be set here"},
		{"SENGI_SPARK_OPTIONS=--conf=spark.hadoop.fs.azure.account.key.shop=abc", "", "account.key.shop may not be set here"},
		{"SENGI_SPARK_OPTIONS=--name 'a", "", "a quote or a backslash is not closed"},
		{"SENGI_SPARK_MASTER=local[2]", "hdfs://sandbox/in", "Spark did not start\n  Error: no --name sengi --deploy-mode client"},
		{"SENGI_SHARED_FOLDERS=" + dir, "hdfs://sandbox/in", "Spark did not start"},
	} {
		env := process.Env{"SENGI_HOME=" + filepath.Join(dir, "home"), "PATH=" + dir, "SENGI_SPARK_MASTER=yarn"}.With(c.variable)
		config, err := settings.Load(settings.Sources{Getenv: env.Get})
		if err != nil {
			t.Fatal(err)
		}
		files := storage.New(config, dir, io.Discard)
		r := New(config, files, process.Command{Env: env, Dir: dir})
		if c.uri != "" {
			err = r.Check(t.Context(), []string{c.uri})
		}
		if err == nil {
			_, err = r.Slots(t.Context())
		}
		if got := printed(err); !strings.Contains(got, c.want) || strings.Contains(got, "abc") || strings.Contains(got, "Main.java") {
			t.Errorf("%s: got\n%s", c.variable, got)
		}
		if r.Close() != nil || files.Close() != nil {
			t.Error("cannot close")
		}
	}
}
