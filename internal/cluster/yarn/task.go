package yarn

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
)

const (
	megabyte = 1 << 20
	// The JVM that runs Streaming needs besideHeap more than its heap. Without -Xmx, Hadoop gives the heap a share of the container.
	besideHeap, heapShare = 192 * megabyte, 0.8
	// budgetShare leaves room for Go's collector.
	budgetShare, leastBudget = 0.8, 64 * megabyte
	// heartbeat is well within mapreduce.task.timeout, after which Hadoop kills a silent task.
	heartbeat = 30 * time.Second
	// slowFailure is the time past which a task that reports its own failure is tried again only once.
	slowFailure = 10 * time.Second
)

// Task is one attempt at a mapper or a reducer.
type Task struct {
	Number, Threads int
	Memory          int64
	Scratch         string

	// dir has the files that were shipped with the job.
	dir        string
	partitions int
	// lastTry says that Hadoop will fail the job if this attempt fails.
	lastTry, isRetry bool
}

// TaskOf reads the job's properties, which Streaming puts in the environment. Dir is the working directory.
func TaskOf(env process.Env, dir string) (t Task, err error) {
	number := func(name string, fallback int) int {
		if value, err := strconv.Atoi(env.Get(name)); err == nil && value >= 0 {
			return value
		}
		return fallback
	}
	if t.Number = number("mapreduce_task_partition", -1); t.Number < 0 {
		return t, diag.Errorf("--streaming is only for the tasks that the engine yarn starts")
	}
	role := "mapreduce_reduce_"
	if env.Get("mapreduce_task_ismap") == "true" {
		role = "mapreduce_map_"
	}
	t.Threads, t.partitions = max(1, number(role+"cpu_vcores", 1)), number("sengi_partitions", 0)
	t.dir, t.Scratch = dir, dir
	whole := float64(number(role+"memory_mb", 0)) * megabyte
	heap := heapShare * whole
	for _, found := range regexp.MustCompile(`-Xmx(\d+)([kmg]?)`).FindAllStringSubmatch(strings.ReplaceAll(strings.ToLower(env.Get(role+"java_opts")), "-xmx", "-Xmx"), -1) {
		heap, _ = strconv.ParseFloat(found[1], 64)
		heap *= float64(int64(1) << (10 * strings.Index(" kmg", cmp.Or(found[2], " "))))
	}
	t.Memory = max(leastBudget, int64(budgetShare*(whole-heap-besideHeap)))
	id := env.Get("mapreduce_task_attempt_id")
	// A new application master numbers its attempts from the next thousand.
	attempt, _ := strconv.Atoi(id[strings.LastIndexByte(id, '_')+1:])
	t.lastTry, t.isRetry = attempt%1000+1 >= number(role+"maxattempts", 1), attempt%1000 > 0
	return t, nil
}

// IsJobProperty reports whether a NAME=value pair of the environment is one that Streaming has made of a property.
func IsJobProperty(pair string) bool {
	first, _, _ := strings.Cut(pair, "_")
	return slices.Contains([]string{"map", "mapred", "mapreduce", "stream", "sengi"}, first)
}

// Serve stands between Streaming's rawbytes and run, which is the task command. It returns the exit code.
// A failure that must not be retried is a success to Hadoop, so that the coordinator gets to read its message.
func (t Task) Serve(in io.Reader, out, stderr io.Writer, run func(in io.Reader, out io.Writer) int) (code int, err error) {
	common, err := os.Open(filepath.Join(t.dir, commonFile))
	if err != nil {
		return 0, err
	}
	defer common.Close()
	started, done := time.Now(), make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case <-time.After(heartbeat):
				fmt.Fprintln(stderr, "reporter:status:working")
			case <-done:
				return
			}
		}
	}()
	shuffled, toShuffled := io.Pipe()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		toShuffled.CloseWithError(copyValues(toShuffled, bufio.NewReaderSize(in, megabyte), partitionKey(t.Number)))
	}()
	frames, toFrames := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- run(io.MultiReader(common, shuffled), toFrames)
		toFrames.Close()
	}()
	failed, err := t.sort(frames, out)
	frames.CloseWithError(err)
	code = <-exit
	// Hadoop fails a task that leaves input unread. The task has already been told of any damage.
	_, _ = io.Copy(io.Discard, shuffled)
	if <-copied; failed && (code == cluster.ExitHopeless || t.lastTry || t.isRetry && time.Since(started) > slowFailure) {
		code = 0
	}
	return code, err
}

// sort writes the frames for the coordinator first, so that it need not read the others, which wait in a file.
func (t Task) sort(frames io.Reader, out io.Writer) (failed bool, err error) {
	waiting, err := os.CreateTemp(t.Scratch, "frames")
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, waiting.Close(), os.Remove(waiting.Name())) }()
	now, later := bufio.NewWriter(out), bufio.NewWriter(waiting)
	var frame bytes.Buffer
	for payload, destination := []byte(nil), 0; ; {
		if destination, payload, err = cluster.ReadFrame(frames, payload); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, err
		}
		frame.Reset()
		to, key := now, binary.BigEndian.AppendUint32(nil, uint32(t.Number))
		if destination >= 0 {
			to, key = later, partitionKey(destination)
		} else if destination == cluster.Failure {
			failed = true
		}
		if err := cmp.Or(cluster.WriteFrame(&frame, destination, payload), writeRecord(to, key, frame.Bytes())); err != nil {
			return false, err
		}
	}
	// Streaming throws away the output of a reducer that has no input.
	for partition := 0; partition < t.partitions && t.Number == 0; partition++ {
		if err := writeRecord(later, partitionKey(partition), nil); err != nil {
			return false, err
		}
	}
	if err := later.Flush(); err != nil {
		return false, err
	}
	_, err = now.ReadFrom(io.NewSectionReader(waiting, 0, 1<<62))
	return failed, cmp.Or(err, now.Flush())
}
