// Command interfaces times the same Pig and Hive jobs through each way of running them, beside DuckDB on the same text.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/sengi-project/sengi/bench/timing"
)

const pig, hive, duckDB = "Pig", "Hive", "DuckDB"

const smallRows = 1000

type sweep struct {
	sengi, duckdb, driver, client, dir string
	only                               *regexp.Regexp
	scale                              float64
	seed                               uint64
	runs                               int
	clock                              timing.Clock
}

func main() {
	s := sweep{only: new(regexp.Regexp)}
	flag.StringVar(&s.sengi, "sengi", "bin/sengi", "the program to measure")
	flag.StringVar(&s.duckdb, "duckdb", "duckdb", "DuckDB's shell")
	flag.StringVar(&s.driver, "driver", "", "the jar of Hive's JDBC driver")
	flag.StringVar(&s.client, "client", "bench/hiveserver/Client.java", "the program that uses the driver")
	flag.TextVar(s.only, "only", regexp.MustCompile(""), "a `pattern` for the interfaces to time")
	flag.Float64Var(&s.scale, "scale", 1, "the size of the large table: 1 is 2 million rows, and past 4 the console does not keep a whole answer")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the data")
	flag.IntVar(&s.runs, "runs", 3, "the timed runs of each job, after one to warm up; five times as many on the small table")
	flag.Parse()
	s.runs = max(s.runs, 1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := s.run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// task is a job on a table, in one language.
type task struct {
	language, text string
	// rows is the length of the answer, once that is known.
	rows int
	runs int
}

// measurement is a median time, and what the last run printed.
type measurement struct {
	seconds float64
	printed string
}

// method measures tasks that are all in one language.
type method func(context.Context, []task) ([]measurement, error)

// way is an interface. Its peer is DuckDB used in the same manner: started for each job, or kept running.
type way struct {
	name      string
	languages []string
	measure   method
	peer      string
}

func (s *sweep) peers() map[string]method {
	return map[string]method{"process": s.script, "terminal": s.atTerminal, "running": s.overPipes}
}

func (s *sweep) ways() []way {
	both, sql := []string{pig, hive}, []string{hive}
	return []way{
		{"script", both, s.script, "process"},
		{"shell", both, s.atTerminal, "terminal"},
		{"Beeline", sql, s.beeline, "process"},
		{"JDBC", sql, s.jdbc, "running"},
		{"console", both, s.console, "running"},
		{"Oozie", both, s.oozie, "process"},
	}
}

func (s *sweep) run(ctx context.Context) (err error) {
	if s.dir, err = os.MkdirTemp("", "interfaces-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	s.clock.Env = []string{"SENGI_HOME=" + filepath.Join(s.dir, "home"), "SENGI_PORTS=any", "TERM=xterm"}
	readings := []table{readingTable("small", smallRows), readingTable("large", max(int(2e6*s.scale), 2*smallRows))}
	for i, t := range append(readings, siteTable()) {
		if err := t.write(s.dir, rand.New(rand.NewPCG(s.seed, uint64(i)))); err != nil {
			return err
		}
		if _, err := s.output(ctx, s.sengi, "hive", "-e", t.hiveDefinition(s.dir)); err != nil {
			return err
		}
	}
	defer s.output(context.WithoutCancel(ctx), s.sengi, "serve", "--stop") //nolint:errcheck // A server also stops once its home is gone.
	if _, err := s.output(ctx, s.sengi, "serve", "--background", "hiveserver2", "console"); err != nil {
		return err
	}
	results, err := s.compare(ctx, readings)
	if err == nil {
		report(results)
	}
	return err
}

func (s *sweep) output(ctx context.Context, command ...string) (string, error) {
	printed, _, err := s.clock.Run(ctx, command, false)
	return printed, err
}

type result struct {
	way, language, job string
	ours, theirs       float64
}

func (r result) ratio() float64 { return r.theirs / r.ours }

// compare stops at an answer that is not the one that DuckDB's first process gave.
func (s *sweep) compare(ctx context.Context, readings []table) (results []result, err error) {
	var names []string
	tasks := map[string][]task{}
	for _, t := range readings {
		runs := s.runs
		if t.rows == smallRows {
			runs *= 5
		}
		for _, j := range jobs() {
			names = append(names, fmt.Sprintf("%s | %d", j.name, t.rows))
			for _, language := range []string{pig, hive, duckDB} {
				tasks[language] = append(tasks[language], task{language: language, text: j.text(language, s.dir, t), runs: runs})
			}
		}
	}
	var answers []answer
	checked := func(name, language string, measure method) ([]measurement, error) {
		fmt.Fprintf(os.Stderr, "timing %s: %s\n", language, name)
		for i, a := range answers {
			tasks[language][i].rows = a.rows
		}
		all, err := measure(ctx, tasks[language])
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", language, name, err)
		}
		for i, m := range all {
			if got := answerOf(m.printed); i == len(answers) {
				answers = append(answers, got)
			} else if got != answers[i] {
				return nil, fmt.Errorf("%s, %s, %s: the answer of %d rows is not DuckDB's, of %d:\n%.500s", language, name, names[i], got.rows, answers[i].rows, m.printed)
			}
		}
		return all, nil
	}
	theirs := map[string][]measurement{}
	for _, w := range slices.DeleteFunc(s.ways(), func(w way) bool { return !s.only.MatchString(w.name) }) {
		for _, peer := range []string{"process", w.peer} {
			if theirs[peer] == nil {
				if theirs[peer], err = checked(peer, duckDB, s.peers()[peer]); err != nil {
					return nil, err
				}
			}
		}
		for _, language := range w.languages {
			ours, err := checked(w.name, language, w.measure)
			if err != nil {
				return nil, err
			}
			for i, m := range ours {
				results = append(results, result{w.name, language, names[i], m.seconds, theirs[w.peer][i].seconds})
			}
		}
	}
	return results, nil
}

func report(results []result) {
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.ratio(), b.ratio()) })
	fmt.Println("| Interface | Language | Job | Rows read | sengi, ms | DuckDB, ms | Times faster |\n| --- | --- | --- | ---: | ---: | ---: | ---: |")
	var ratios []float64
	for _, r := range results {
		ratios = append(ratios, r.ratio())
		fmt.Printf("| %s | %s | %s | %.1f | %.1f | %.2f |\n", r.way, r.language, r.job, 1000*r.ours, 1000*r.theirs, r.ratio())
	}
	fmt.Printf("\nThe geometric mean is %.2f. DuckDB is started for each job beside a script, Beeline and Oozie, and is kept running beside the rest.\n", timing.GeometricMean(ratios))
}

// repeat runs each task once to warm up, and then times it.
func repeat(tasks []task, run func(task) (measurement, error)) ([]measurement, error) {
	all := make([]measurement, len(tasks))
	for i, t := range tasks {
		costs := make([]timing.Cost, 1+t.runs)
		for round := range costs {
			m, err := run(t)
			if err != nil {
				return nil, err
			}
			all[i].printed, costs[round].Seconds = m.printed, m.seconds
		}
		all[i].seconds = timing.Median(costs[1:]).Seconds
	}
	return all, nil
}

// printing is the task as statements that print its answer.
func (t task) printing() string {
	if t.language == pig {
		return t.text + " DUMP answer;"
	}
	return t.text + ";"
}
