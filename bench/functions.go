package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// functionsSet times one function or cast in each job. functions.txt explains its own form.
const functionsSet = "functions"

//go:embed functions.txt
var functionCases string

const (
	// samplesRows is the size of the table at scale 1, and comparedRows how many of its rows are compared one by one.
	samplesRows, comparedRows = 1_000_000, 2000
	// functionRuns keeps the set to a few minutes.
	functionRuns = 3
)

// functionCase holds an expression or a query for each program.
type functionCase struct {
	hive, duck string
	// unlike is set if the two do similar work, but give different answers.
	unlike bool
}

func functionJobs() (all []job) {
	for line := range strings.Lines(strings.ReplaceAll(functionCases, "\n ", " ")) {
		name, both, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if name == "" || name[0] == '#' {
			continue
		}
		hive, duck, unlike := strings.Cut(both, " ~~ ")
		if !unlike {
			hive, duck, _ = strings.Cut(both, " == ")
		}
		all = append(all, job{set: functionsSet, name: name, function: &functionCase{hive, cmp.Or(duck, hive), unlike}})
	}
	return all
}

// functionContenders puts each program's rows, as a table t with the column x, in a query.
func (h *harness) functionContenders(c *functionCase, query string) []contender {
	over := func(rows string) string {
		if !strings.HasPrefix(strings.TrimSpace(rows), "SELECT ") {
			rows = "SELECT id, " + rows + " AS x FROM samples"
		}
		return strings.Replace(query, "FROM t", "FROM ("+rows+") t", 1)
	}
	return []contender{h.duckDB("CREATE VIEW samples AS FROM 'DATA/samples/data.parquet';\n" + over(c.duck)), h.hive(over(c.hive))}
}

// compareRows checks an expression's first values one by one, which the timed summary does not.
func (h *harness) compareRows(c *functionCase) error {
	if c.unlike || strings.HasPrefix(c.hive, "SELECT ") {
		return nil
	}
	var answers [2][]string
	for i, program := range h.functionContenders(c, fmt.Sprintf("SELECT id, x FROM t WHERE id < %d ORDER BY id", comparedRows)) {
		answer, _, err := h.run(program)
		if err != nil {
			return err
		}
		answers[i] = strings.Split(answer, "\n")
	}
	for i, want := range answers[0] {
		if got := answers[1][min(i, len(answers[1])-1)]; !sameAnswer(got, want) {
			return fmt.Errorf("the answers differ.\nHive: %s\nDuckDB: %s", got, want)
		}
	}
	return nil
}

func (h *harness) generateSamples(scale float64) error {
	folder := filepath.Join(h.data, "samples")
	unfinished, path := filepath.Join(folder, "_unfinished"), filepath.Join(folder, "data.parquet")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "generating", path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	rows := strings.Replace(script("samples.sql"), "ROWS", fmt.Sprint(int(scale*samplesRows)), 1)
	if _, _, err := h.run(h.duckDB(fmt.Sprintf("COPY (%s) TO '%s' (FORMAT parquet, COMPRESSION uncompressed)", rows, unfinished))); err != nil {
		return err
	}
	return os.Rename(unfinished, path)
}
