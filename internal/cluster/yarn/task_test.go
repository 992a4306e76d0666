package yarn

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/process"
)

// reducerOf is HashPartitioner on WritableComparator.hashBytes.
func reducerOf(key []byte, reducers int) int {
	hash := int32(1)
	for _, b := range key {
		hash = 31*hash + int32(int8(b))
	}
	return int(hash&(1<<31-1)) % reducers
}

func TestAKeyLandsOnTheReducerOfItsPartition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reducers := rapid.IntRange(1, 1_000_000).Draw(t, "reducers")
		partition := rapid.IntRange(0, reducers-1).Draw(t, "partition")
		if got := reducerOf(partitionKey(partition), reducers); got != partition {
			t.Fatalf("it lands on %d", got)
		}
	})
}

func TestATaskFitsItsContainer(t *testing.T) {
	for text, want := range map[string]Task{
		"task_ismap=true map_memory_mb=3072 map_java_opts=-Xmx512m map_cpu_vcores=4 map_maxattempts=4 task_attempt_id=attempt_1_2_m_000007_2":  {Threads: 4, Memory: 1894, isRetry: true},
		"reduce_memory_mb=8192 reduce_java_opts=-Xmx4g,-Xmx1G reduce_maxattempts=4 task_attempt_id=attempt_1_2_r_000007_1003 map_cpu_vcores=9": {Threads: 1, Memory: 5580, lastTry: true, isRetry: true},
		"reduce_memory_mb=1024 reduce_maxattempts=2": {Threads: 1, Memory: 64},
	} {
		env := process.Env(strings.Fields("mapreduce_task_partition=7 mapreduce_" + strings.ReplaceAll(text, " ", " mapreduce_")))
		got, err := TaskOf(env, "")
		if want.Number, got.Memory = 7, got.Memory/megabyte; err != nil || got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	if _, err := TaskOf(nil, ""); err == nil {
		t.Error("a task ran outside Streaming")
	}
}

func frame(destination int, payload string) []byte {
	var b bytes.Buffer
	_ = cluster.WriteFrame(&b, destination, []byte(payload))
	return b.Bytes()
}

func records(keysAndValues ...[]byte) (all []byte) {
	for _, field := range keysAndValues {
		all = append(binary.BigEndian.AppendUint32(all, uint32(len(field))), field...)
	}
	return all
}

func serve(t *testing.T, task Task, input []byte, run func(io.Reader, io.Writer) int) (code int, output []byte) {
	t.Helper()
	task.dir, task.Scratch = t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(task.dir, commonFile), []byte("common"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	code, err := task.Serve(bytes.NewReader(input), &out, io.Discard, run)
	if left, _ := os.ReadDir(task.Scratch); err != nil || len(left) > 0 {
		t.Fatal(err, left)
	}
	return code, out.Bytes()
}

func TestATaskReadsItsOwnPartitionAndWritesMailFirst(t *testing.T) {
	sender := make([]byte, coordinatorKeyBytes)
	input := records(sender, []byte("mail"), partitionKey(0), []byte(" own"), partitionKey(2), []byte("other"), partitionKey(0), nil)
	code, got := serve(t, Task{partitions: 2}, input, func(in io.Reader, out io.Writer) int {
		read, _ := io.ReadAll(in)
		_, _ = out.Write(slices.Concat(frame(1, "rows"), frame(cluster.Coordinator, string(read))))
		return 0
	})
	want := records(sender, frame(cluster.Coordinator, "common own"), partitionKey(1), frame(1, "rows"), partitionKey(0), nil, partitionKey(1), nil)
	if code != 0 || !bytes.Equal(got, want) {
		t.Errorf("exit code %d, and %q", code, got)
	}
}

func TestOnlyAFailureThatMayPassIsRetried(t *testing.T) {
	for _, c := range []struct {
		exit, want int
		lastTry    bool
	}{{cluster.ExitHopeless, 0, false}, {cluster.ExitRetry, cluster.ExitRetry, false}, {cluster.ExitRetry, 0, true}} {
		failure := frame(cluster.Failure, `{"Message":"no"}`)
		code, got := serve(t, Task{lastTry: c.lastTry}, records(partitionKey(0), []byte("unread")), func(_ io.Reader, out io.Writer) int {
			_, _ = out.Write(failure)
			return c.exit
		})
		if code != c.want || !bytes.HasSuffix(got, failure) {
			t.Errorf("%+v: exit code %d, and %q", c, code, got)
		}
	}
}

func FuzzRawBytes(f *testing.F) {
	f.Add(records(partitionKey(3), []byte("value"), []byte("k"), nil))
	f.Fuzz(func(t *testing.T, input []byte) {
		var values bytes.Buffer
		if copyValues(&values, bytes.NewReader(input), partitionKey(3)) != nil || len(input) == 0 {
			return
		}
		if values.Len() >= len(input) || copyValues(io.Discard, bytes.NewReader(input[:len(input)-1]), nil) == nil {
			t.Error("it made up bytes, or took a record that was cut short")
		}
	})
}
