package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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
	if err != nil || len(costs[2]) < 2 {
		return cmp.Or(err, errors.New("the tables are too small for -rates"))
	}
	empty, scan, write, read := costs[0][0], costs[1][0], costs[2][0], costs[2][1]
	busy := func(c stageCost) float64 { return c.taskSeconds - float64(c.tasks)*empty.taskSeconds }
	r := rates{
		stage: empty.seconds - empty.taskSeconds, task: empty.taskSeconds,
		scan: text / busy(scan), write: write.written / (busy(write) - busy(scan)), read: read.read / busy(read),
	}
	fmt.Printf(`
| Part | Measured |
| --- | ---: |
| A stage, beside its tasks | %.2f s |
| A task with nothing to do | %.2f s |
| Scan: five columns of %.0f MB of text | %.0f MB/s |
| Shuffle write: %.0f MB of frames, less the scan | %.0f MB/s |
| Shuffle read, with the final aggregate | %.0f MB/s |
`, r.stage, r.task, text, r.scan, write.written, r.write, r.read)
	r.printModel()
	return nil
}

// rates are seconds, and MB a second for one core.
type rates struct{ stage, task, scan, write, read float64 }

// printModel prints the model that docs/scale.md describes.
func (r rates) printModel() {
	const nodes, coresOfNode, nodeRate, taskMB, mostRounds = 100, 16, 1000, 2048, 8
	const cores = nodes * coresOfNode
	fmt.Print("\n| Text | Shuffled | Bound by cores | Bound by disks and network | Model, at 100 nodes |\n| ---: | ---: | ---: | ---: | ---: |\n")
	for _, text := range []float64{1e6, 1e7, 1e8} {
		for _, frames := range []float64{0, text / 10} {
			stages, rounds := 1+min(frames, 1), min(1+math.Floor(text/taskMB/cores), mostRounds)
			compute, move := (text/r.scan+frames/r.write+frames/r.read)/cores, (text+2*frames)/nodeRate/nodes
			fmt.Printf("| %g TB | %g TB | %.0f s | %.0f s | %.0f s |\n", text/1e6, frames/1e6, compute, move, stages*(r.stage+rounds*r.task)+max(compute, move))
		}
	}
}
