//go:build peers && linux

package cli

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
)

var streamingJar = flag.String("streaming-jar", "", "Apache's hadoop-streaming.jar, to use in the place of the tests' stand-in, and for the slower tests too")

// startYARN returns the settings that lead sengi to a minicluster, through a hadoop command that only starts Java.
func startYARN(t *testing.T) (*minicluster.Cluster, []string) {
	c, j := minicluster.StartFor(t, minicluster.Options{YARN: true}), newClusterJob(t)
	j.write("bin/hadoop", `#!/bin/sh
[ "$1" = jar ] && shift && set -- org.apache.hadoop.util.RunJar "$@"
exec java `+quickJava+` -Djava.io.tmpdir=$MARKS -cp '$MARKS/logging:`+c.ClassPath+`' "$@"`)
	j.write("logging/log4j.properties", "log4j.rootLogger=INFO,log\nlog4j.appender.log=org.apache.log4j.ConsoleAppender\n"+
		"log4j.appender.log.layout=org.apache.log4j.SimpleLayout\n")
	jar, classes := filepath.Join(j.dir, "hadoop-streaming.jar"), filepath.Join(j.dir, "classes")
	steps := [][]string{{"cp", *streamingJar, jar}}
	if *streamingJar == "" {
		steps = [][]string{
			{"javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-cp", c.ClassPath, "-d", classes, "../cluster/yarn/testdata/StandIn.java"},
			{"jar", "--create", "--file", jar, "--main-class", "StandIn", "-C", classes, "."},
		}
	}
	for _, step := range steps {
		if printed, err := exec.Command(step[0], step[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", step, err, printed)
		}
	}
	options := "-D sengi.slots=2 -D mapreduce.task.io.sort.mb=16"
	for _, role := range []string{"map", "reduce"} {
		options += fmt.Sprintf(" -D mapreduce.%s.memory.mb=768 -D 'mapreduce.%[1]s.java.opts=-Xmx256m %s'", role, quickJava)
	}
	return c, []string{
		"SENGI_ENGINE=yarn", "SENGI_YARN_OPTIONS=" + options, "HADOOP_HOME=" + j.dir, "HADOOP_USER_NAME=" + minicluster.User,
		"SENGI_REMOTE=" + c.URI, "SENGI_FS=" + c.URI, "SENGI_HADOOP_CONF=" + c.ConfDir,
	}
}

func TestYARN(t *testing.T) {
	c, env := startYARN(t)
	newJob := func(t *testing.T) clusterJob {
		j := newClusterJob(t, env...)
		t.Cleanup(func() {
			notes, _ := os.ReadDir(filepath.Join(j.dir, "home", "sengi-system", "yarn"))
			if left := c.MustShell(t, "-ls", "-C", "/tmp"); strings.Contains(left, "sengi") || len(notes) > 0 {
				t.Errorf("left behind: %s%v", left, notes)
			}
			c.MustShell(t, "-rm", "-r", "-f", "/user/"+minicluster.User+"/*")
		})
		return j
	}

	t.Run("two stages", func(t *testing.T) {
		j := newJob(t)
		j.run(j.streaming("echo $mapreduce_task_partition >> $MARKS/reducers")...)
		if j.checkCounts(); len(j.marks("reducers")) != 4 {
			t.Error("the reducers were", j.marks("reducers"))
		}
		if jobs := c.MustShell(t, "-ls", "-R", "-C", "/tmp"); strings.Count(jobs, "-SUCCEEDED-") != 2 {
			t.Errorf("the history server has\n%s", jobs)
		}
	})
	if *streamingJar == "" {
		return
	}

	t.Run("a join, a group and an order", func(t *testing.T) {
		j := newJob(t)
		j.run("hadoop", "fs", "-put", j.write("sales", "1\t5\n2\t7\n1\t4\n3\t1\n4\t9\n"), j.write("shops", "1\tnorth\n2\tsouth\n3\tsouth\n"), ".")
		got := j.run("pig", "-e", `sales = load 'sales' as (shop: int, amount: int); shops = load 'shops' as (shop: int, region);
			regions = group (join sales by shop, shops by shop) by region; sums = foreach regions generate group, SUM($1.amount) as total;
			ranked = order sums by total; dump ranked;`)
		if got != "(south,8)\n(north,9)\n" {
			t.Errorf("got %q", got)
		}
	})

	t.Run("a task's error is sengi's", func(t *testing.T) {
		j := newJob(t)
		j.run("hadoop", "fs", "-put", j.write("torn.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03torn"), ".")
		onYARN, here := j.command("pig", "-e", "a = load 'torn.gz'; dump a;"), j.command("--engine", "local", "pig", "-e", "a = load 'torn.gz'; dump a;")
		if onYARN.Run() == nil || here.Run() == nil || fmt.Sprint(onYARN.Stderr) != fmt.Sprint(here.Stderr) {
			t.Errorf("YARN gives\n%s\nand the local engine\n%s", onYARN.Stderr, here.Stderr)
		}
	})

	t.Run("Ctrl-C", func(t *testing.T) { newJob(t).interrupt() })

	t.Run("the next job cleans up after a kill", func(t *testing.T) {
		j := newJob(t)
		command, sleeper := j.startStuck()
		if err := command.Process.Kill(); err != nil || command.Wait() == nil {
			t.Fatal("the job was not killed", err)
		}
		if got := j.run("pig", "-e", "a = load 'in/0'; b = limit a 1; dump b;"); got != "(key 0)\n" {
			t.Errorf("got %q", got)
		}
		j.awaitEnd(sleeper)
	})
}
