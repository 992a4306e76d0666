// Command flume times sengi's agent and Apache Flume's on the same properties and the same logs.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/bench/timing"
	"github.com/sengi-project/sengi/internal/daemon/daemontest"
)

var (
	data   = flag.String("data", os.TempDir(), "a folder for the logs, the channel and the output")
	sengi  = flag.String("sengi", "bin/sengi", "the program")
	jars   = flag.String("flume", os.Getenv("FLUME_PEER"), "the folder of Apache Flume's jars")
	events = flag.Int("events", 500_000, "how many lines to move")
	runs   = flag.Int("runs", 1, "runs of each, of which the median counts")
	heap   = flag.String("heap", "128m", "Flume's -Xmx")
)

// properties are the same for both. Each flushes a put to the disk before its source moves on. sengi flushes the sink's file too.
const properties = `a.sources = r
a.channels = c
a.sinks = k
a.sources.r.channels = c
a.sources.r.type = %[2]s
a.sources.r.spoolDir = %[1]s/in
a.sources.r.filegroups = g
a.sources.r.filegroups.g = %[1]s/in/.*log
a.sources.r.positionFile = %[1]s/positions.json
a.sources.r.batchSize = %[3]d
a.channels.c.type = file
a.channels.c.capacity = 1000000
a.channels.c.transactionCapacity = %[3]d
a.channels.c.dataDirs = %[1]s/data
a.channels.c.checkpointDir = %[1]s/checkpoint
a.channels.c.keep-alive = 1
a.sinks.k.channel = c
a.sinks.k.type = hdfs
a.sinks.k.hdfs.path = file://%[1]s/out
a.sinks.k.hdfs.useRawLocalFileSystem = true
a.sinks.k.hdfs.fileType = DataStream
a.sinks.k.hdfs.batchSize = %[3]d
a.sinks.k.hdfs.rollCount = 0
a.sinks.k.hdfs.rollInterval = 0
a.sinks.k.hdfs.rollSize = 67108864
`

type job struct {
	source string
	batch  int
}

func main() {
	flag.Parse()
	if err := compare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func compare() error {
	if err := os.MkdirAll(*data, 0o777); err != nil {
		return err
	}
	root, err := os.MkdirTemp(*data, "flume")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if root, err = filepath.Abs(root); err != nil {
		return err
	}
	logs := filepath.Join(root, "access.log")
	if err := generate(logs); err != nil {
		return err
	}
	fmt.Printf("%d events through the file channel to the hdfs sink. Time runs from the first event in the channel to the last delivered.\n\n", *events)
	fmt.Println("| Source | Batch | Flume, events/s | sengi | Ratio | Flume, peak resident MB | sengi | Ratio | Flume, private MB | sengi | Ratio |")
	fmt.Println(strings.Repeat("| --- ", 11) + "|")
	for _, j := range []job{{"spooldir", 1000}, {"taildir", 10_000}} {
		var costs, private [2][]timing.Cost
		for run := range 2 * *runs {
			cost, own, err := j.run(filepath.Join(root, "run"), logs, run%2 == 1)
			if err != nil {
				return err
			}
			costs[run%2], private[run%2] = append(costs[run%2], cost), append(private[run%2], timing.Cost{Megabytes: own})
		}
		old, own, count := timing.Median(costs[0]), timing.Median(costs[1]), float64(*events)
		sizes := func(old, own float64) string { return fmt.Sprintf("%.0f | %.0f | 1/%.1f", old, own, old/own) }
		fmt.Printf("| %s | %d | %.0f | %.0f | %.1fx | %s | %s |\n", j.source, j.batch, count/old.Seconds, count/own.Seconds, old.Seconds/own.Seconds,
			sizes(old.Megabytes, own.Megabytes), sizes(timing.Median(private[0]).Megabytes, timing.Median(private[1]).Megabytes))
	}
	return nil
}

func generate(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	for n := range *events {
		fmt.Fprintf(out, "10.%d.%d.%d - - [%s] \"GET /shop/item/%d?visit=%d HTTP/1.1\" 200 %d\n", random.IntN(256), random.IntN(256), random.IntN(256),
			time.Unix(1_500_000_000+int64(n/100), 0).UTC().Format("02/Jan/2006:15:04:05 -0700"), random.IntN(100_000), n, random.IntN(50_000))
	}
	return cmp.Or(out.Flush(), file.Close(), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
}

// digest does not depend on the order of lines or files.
func digest(pattern string) (sum uint64, err error) {
	names, err := filepath.Glob(pattern)
	for _, name := range names {
		file, err := os.Open(name)
		if err != nil {
			return 0, err
		}
		lines := bufio.NewScanner(file)
		for lines.Scan() {
			sum += xxh3.Hash(lines.Bytes())
		}
		if err := cmp.Or(lines.Err(), file.Close()); err != nil {
			return 0, err
		}
	}
	return sum, err
}

// run starts an agent on an empty folder, gives it the logs once it is up, and checks what it wrote.
func (j job) run(dir, logs string, isSengi bool) (cost timing.Cost, private float64, err error) {
	conf := filepath.Join(dir, "a.conf")
	free, err := daemontest.FreePort()
	if err != nil {
		return cost, private, err
	}
	port := strconv.Itoa(free)
	if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "in"), 0o777),
		os.WriteFile(conf, fmt.Appendf(nil, properties, dir, j.source, j.batch), 0o666)); err != nil {
		return cost, private, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	defines, options := []string{"-Dflume.monitoring.type=http", "-Dflume.monitoring.port=" + port}, []string{"--name", "a", "--conf-file", conf}
	agent := exec.CommandContext(ctx, "java", slices.Concat(defines, []string{"-Xmx" + *heap, "-cp", filepath.Join(*jars, "*"), "org.apache.flume.node.Application"}, options)...)
	if isSengi {
		agent = exec.CommandContext(ctx, *sengi, slices.Concat([]string{"flume-ng", "agent"}, defines, options)...)
	}
	var log bytes.Buffer
	agent.Env, agent.Stdout, agent.Stderr = append(os.Environ(), "SENGI_HOME="+filepath.Join(dir, "home")), &log, &log
	if err := agent.Start(); err != nil {
		return cost, private, err
	}
	ended := make(chan struct{})
	go func() {
		// Its exit code is a signal's.
		_ = agent.Wait()
		cancel()
		close(ended)
	}()
	await(ctx, port, "SOURCE.r", "StartTime", 1)
	err = os.Link(logs, filepath.Join(dir, "in", "access.log"))
	// The last look that found nothing comes before the first event, and the first that finds all comes after the last.
	start, _ := await(ctx, port, "CHANNEL.c", "EventPutAttemptCount", 1)
	_, end := await(ctx, port, "SINK.k", "EventDrainSuccessCount", *events)
	cost.Seconds, private = end.Sub(start).Seconds(), privateMegabytes(agent.Process.Pid)
	err = cmp.Or(err, ctx.Err(), agent.Process.Signal(syscall.SIGTERM))
	if <-ended; err != nil {
		return cost, private, fmt.Errorf("%w\n%s", err, &log)
	}
	cost.Megabytes = timing.PeakMegabytes(agent.ProcessState)
	want, err := digest(logs)
	if got, failure := digest(filepath.Join(dir, "out", "FlumeData*")); got != want {
		err = errors.Join(err, failure, fmt.Errorf("%s did not write the lines that it was given", agent.Path))
	}
	return cost, private, err
}

// privateMegabytes is what Linux has resident for a process now, without the pages of its program's files, which it shares and can drop.
func privateMegabytes(pid int) float64 {
	// Any failure shows as a missing number.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	var kilobytes float64
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return math.NaN()
	}
	return kilobytes / 1024
}

// await returns two times between which a counter reached a value. It asks less often as time passes, so as not to slow the agent.
func await(ctx context.Context, port, bean, counter string, least int) (before, after time.Time) {
	before = time.Now()
	for start := time.Now(); ctx.Err() == nil; time.Sleep(5*time.Millisecond + time.Since(start)/50) {
		asked := time.Now()
		response, err := http.Get("http://127.0.0.1:" + port + "/metrics")
		if err != nil {
			continue
		}
		var beans map[string]map[string]string
		err = cmp.Or(json.NewDecoder(response.Body).Decode(&beans), response.Body.Close())
		if value, _ := strconv.ParseInt(beans[bean][counter], 10, 64); err == nil && value >= int64(least) {
			break
		}
		before = asked
	}
	return before, time.Now()
}
