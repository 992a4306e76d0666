// Command hdfs times sengi and Hadoop's Java client as they read one file from a minicluster.
// sengi's times are of whole commands. Java's are taken inside a warm JVM that has its connections.
package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/sengi-project/sengi/bench/timing"
	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
)

//go:embed Client.java
var clientSource []byte

const file = "/tmp/visits/part-0"

func main() {
	sengi := flag.String("sengi", "bin/sengi", "the `program` to time")
	megabytes := flag.Int("mb", 1024, "the file's size")
	runs := flag.Int("runs", 5, "timed runs of each job, after one to warm up")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx, *sengi, *megabytes, *runs)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// visits writes lines of about 100 bytes.
func visits(to *io.PipeWriter, size int) {
	out, random := bufio.NewWriterSize(to, 1<<20), rand.New(rand.NewPCG(1, 2))
	for line := []byte{}; size > 0; size -= len(line) {
		line = append(strconv.AppendInt(line[:0], random.Int64N(1e6), 10), "\t2020-01-01 00:00:00\t/catalogue/item/"...)
		line = append(strconv.AppendInt(line, random.Int64(), 16), "\tMozilla/5.0 (X11; Linux x86_64; rv:78.0)\n"...)
		if _, err := out.Write(line); err != nil {
			break
		}
	}
	to.CloseWithError(out.Flush())
}

func measure(ctx context.Context, sengi string, megabytes, runs int) error {
	cluster, err := minicluster.Start(minicluster.Options{FullSpeed: true})
	if err != nil {
		return err
	}
	defer cluster.Close()
	dir := filepath.Dir(cluster.ConfDir)
	clock := timing.Clock{Env: []string{
		"SENGI_HOME=" + filepath.Join(dir, "home"), "SENGI_REMOTE=" + cluster.URI, "SENGI_FS=" + cluster.URI, "SENGI_HADOOP_CONF=" + cluster.ConfDir,
		"SENGI_SHADOW=", "SENGI_ENGINE=local", "HADOOP_USER_NAME=" + minicluster.User,
	}}
	run := func(in io.Reader, out io.Writer, args ...string) error {
		command := exec.CommandContext(ctx, sengi, args...)
		command.Env, command.Stdin, command.Stdout, command.Stderr = append(os.Environ(), clock.Env...), in, out, os.Stderr
		return command.Run()
	}
	content, producer := io.Pipe()
	go visits(producer, megabytes<<20)
	sum, source := crc32.NewIEEE(), filepath.Join(dir, "Client.java")
	if err := errors.Join(
		run(nil, nil, "hive", "-S", "-e", `create external table visits (spent bigint, seen string, page string, agent string)
			row format delimited fields terminated by '\t' location '/tmp/visits'`),
		run(content, nil, "hadoop", "fs", "-put", "-", file), run(nil, sum, "hadoop", "fs", "-cat", file), os.WriteFile(source, clientSource, 0o666),
	); err != nil {
		return err
	}
	// This warms the datanode too.
	printed, _, err := clock.Run(ctx, []string{"java", "-cp", cluster.ClassPath, source, file, strconv.Itoa(runs)}, false)
	java := strings.Split(printed, "\n")
	if err != nil || len(java) < 4 {
		return errors.Join(err, fmt.Errorf("the Java client printed %q", printed))
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%d MB\tsengi, s\tpeak MB\twarm Java client, s\tsengi's lead\n", megabytes)
	for i, job := range []struct {
		name, answer string
		command      []string
	}{
		{"read the whole file", fmt.Sprint(sum.Sum32()), []string{"sh", "-c", `exec "$0" hadoop fs -cat "$1" >/dev/null`, sengi, file}},
		{"count lines, and sum a field", "", []string{sengi, "hive", "-S", "-e", "select count(*), sum(spent) from visits"}},
	} {
		costs := make([]timing.Cost, runs+1)
		for round := range costs {
			if printed, costs[round], err = clock.Run(ctx, job.command, false); err != nil {
				return err
			} else if answer := job.answer + strings.TrimSpace(printed); answer != java[2*i] {
				return fmt.Errorf("%s: sengi says %q, and Java %q", job.name, answer, java[2*i])
			}
		}
		ours := timing.Median(costs[1:])
		theirs, err := strconv.ParseFloat(java[2*i+1], 64)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.3f\t%.0f\t%.3f\t%.2fx\n", job.name, ours.Seconds, ours.Megabytes, theirs, theirs/ours.Seconds)
	}
	return table.Flush()
}
