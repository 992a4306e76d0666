package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stageCost is a line of what spark.sengi.report prints. Sizes are in MB.
type stageCost struct {
	tasks                               int
	seconds, taskSeconds, read, written float64
}

// stagesOf runs a query three times, and gives the stages of the run whose first stage took the median time.
func stagesOf(p *session, query string) ([]stageCost, error) {
	var runs [][]stageCost
	for range 3 {
		before, err := os.ReadFile(p.log)
		_, _, runErr := p.run(script{answer: query})
		after, readErr := os.ReadFile(p.log)
		if err := cmp.Or(err, runErr, readErr); err != nil {
			return nil, err
		}
		var stages []stageCost
		for line := range strings.Lines(string(after[len(before):])) {
			var c stageCost
			if _, err := fmt.Sscanf(line, "Stage %d: %d tasks in %f s; task time %f s, longest %f s; shuffle read %f MB, written %f MB",
				new(int), &c.tasks, &c.seconds, &c.taskSeconds, new(float64), &c.read, &c.written); err == nil {
				stages = append(stages, c)
			}
		}
		if runs = append(runs, stages); stages == nil {
			return nil, fmt.Errorf("no stage ran for %q: see %s", query, p.log)
		}
	}
	slices.SortFunc(runs, func(a, b []stageCost) int { return cmp.Compare(a[0].seconds, b[0].seconds) })
	return runs[1], nil
}

// reportRates prints what docs/scale.md's model is made of. A rate is that of one core.
func (s *suite) reportRates(p *session) error {
	// No two rows have the same key, so all are shuffled. The scan reads the same columns.
	const key = "l_orderkey, l_linenumber, l_partkey, l_suppkey"
	var costs [3][]stageCost
	for i, query := range []string{
		"select count(*) from region",
		"select max(l_orderkey), max(l_linenumber), max(l_partkey), max(l_suppkey), sum(l_extendedprice), count(*) from lineitem",
		"select max(n), max(total) from (select count(*) n, sum(l_extendedprice) total from lineitem group by " + key + ") t",
	} {
		var err error
		if costs[i], err = stagesOf(p, query); err != nil {
			return err
		}
	}
	files, err := filepath.Glob(filepath.Join(s.data, "lineitem", "*"))
	text := 0.0
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			text += float64(info.Size()) / 1e6
		}
	}
	empty, scan := costs[0][0], costs[1][0]
	busy := func(c stageCost) float64 { return c.taskSeconds - float64(c.tasks)*empty.taskSeconds }
	fmt.Printf("\n| Part of sengi's cost | Measured |\n| --- | ---: |\n| A stage, beside its tasks | %.0f ms |\n| A task with nothing to do | %.0f ms |\n",
		1000*(empty.seconds-empty.taskSeconds), 1000*empty.taskSeconds)
	fmt.Printf("| Scan of five columns, in %.0f MB of text | %.0f MB/s for each core |\n", text, text/busy(scan))
	if len(costs[2]) > 1 {
		write, read := costs[2][0], costs[2][1]
		fmt.Printf("| Shuffle write, of %.0f MB of frames, less the scan | %.0f MB/s for each core |\n", write.written, write.written/(busy(write)-busy(scan)))
		fmt.Printf("| Shuffle read, with the final aggregate | %.0f MB/s for each core |\n", read.read/busy(read))
	}
	return err
}
