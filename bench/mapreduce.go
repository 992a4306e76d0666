package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/sengi-project/sengi/bench/synthetic"
)

// mapReduceSet is the set of jobs that `hadoop jar` runs.
const mapReduceSet = "mapreduce"

func (h *harness) mapReduceJobs() []job {
	jobs := []job{{set: mapReduceSet, name: "terasort"}, {set: mapReduceSet, name: "streaming"}}
	if h.streamingJars != "" {
		jobs = append(jobs, job{set: mapReduceSet, name: "streaming-hadoop"}, job{set: mapReduceSet, name: "fs-ls"})
	}
	return jobs
}

// mapReduceTables are 1 GB each. The records to sort are lines of 100 bytes, so that DuckDB can read them too.
func mapReduceTables(scale float64) []table {
	letters := func(w *bufio.Writer, r *rand.Rand, count int) {
		for range count {
			// The error comes with Flush.
			_ = w.WriteByte("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+/"[r.IntN(64)])
		}
	}
	return []table{
		{"hits", int(20e6 * scale), func(w *bufio.Writer, r *rand.Rand, _ int) {
			fmt.Fprintf(w, "%d\twww.%s.com\t%d\t%d\tref-", r.IntN(1e6), synthetic.Word(synthetic.Skewed(r, 1.1, 200_000), 2, 10), 1_500_000_000+r.IntN(100_000_000), r.IntN(100_000))
			letters(w, r, 8)
			fmt.Fprintln(w)
		}},
		{"records", int(10e6 * scale), func(w *bufio.Writer, r *rand.Rand, _ int) {
			letters(w, r, 10)
			fmt.Fprint(w, "\t")
			letters(w, r, 88)
			fmt.Fprintln(w)
		}},
	}
}

func (h *harness) mapReduceContenders(j job) []contender {
	if j.name == "terasort" {
		return []contender{
			h.duckDB(`COPY (FROM read_csv('DATA/records/data.txt', columns = {k: VARCHAR, v: VARCHAR}, delim = '\t', quote = '', header = false, auto_detect = false)
				ORDER BY k) TO 'OUT' (DELIMITER '\t', HEADER false, QUOTE '')`),
			{name: "terasort", own: true, command: []string{h.sengi, "hadoop", "jar", "hadoop-mapreduce-examples.jar", "terasort", filepath.Join(h.data, "records"), h.out(j)}},
		}
	}
	if folder := filepath.Join(h.data, "hits"); j.name == "fs-ls" {
		return []contender{
			// FsShell demands a core-site.xml on its class path.
			{name: "Hadoop", command: []string{"sh", "-c",
				`echo '<configuration/>' >"$0/core-site.xml" && exec java -cp "$0:$1" org.apache.hadoop.fs.FsShell -ls "$2"`, h.scratch, h.streamingJars, folder}},
			{name: "File shell", own: true, command: []string{h.sengi, "hadoop", "fs", "-ls", folder}},
		}
	}
	const mapper = "cut -f2,4"
	const reducer = `awk '$1 != key { if (NR > 1) printf "%s\t%.0f\n", key, sum; key = $1; sum = 0 } { sum += $2 } END { printf "%s\t%.0f\n", key, sum }'`
	input := filepath.Join(h.data, "hits", "data.txt")
	options := []string{"-input", input, "-output", h.out(j), "-mapper", mapper, "-reducer", reducer}
	peer := contender{name: "cut, sort, awk", command: []string{"env", "LC_ALL=C", "sh", "-c",
		fmt.Sprintf(`%s "$0" | sort -S 25%% --parallel=%d | %s >"$1"`, mapper, h.threads, reducer), input, h.out(j)}}
	if j.name == "streaming-hadoop" {
		peer = contender{name: "Hadoop", once: true, command: append([]string{
			"env", "LC_ALL=C", "java", "-XX:+UseParallelGC", "-Xmx4g", "-cp", h.streamingJars, "org.apache.hadoop.streaming.HadoopStreaming", "-D", "hadoop.tmp.dir=" + h.scratch,
			"-D", fmt.Sprint("mapreduce.local.map.tasks.maximum=", h.threads), "-D", "mapreduce.client.progressmonitor.pollinterval=20",
		}, options...)}
	}
	return []contender{peer, {name: "Streaming", own: true, command: append([]string{"env", "LC_ALL=C", h.sengi, "mapred", "streaming"}, options...)}}
}
