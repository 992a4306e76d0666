package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/bench/timing"
)

//go:embed engines.py
var pythonPeer string

// contender is a program that runs a script, and gives its rows and what they cost.
type contender struct {
	name string
	own  bool
	run  func(script) ([][]string, timing.Cost, error)
}

// contenders lists DuckDB, sengi and then the other peers.
func (s *suite) contenders() []contender {
	all := []contender{{duckDB, false, s.runDuckDB}, {"sengi", true, s.runHive}}
	if s.kind == pigOnText {
		all[1].run = s.runPig
	}
	for _, name := range slices.Sorted(maps.Keys(s.peers)) {
		all = append(all, contender{name, false, func(job script) ([][]string, timing.Cost, error) { return s.runPython(name, job) }})
	}
	return all
}

func (s *suite) env() []string {
	return []string{"SENGI_HOME=" + filepath.Join(s.work, "home"), "SENGI_HIVE_VERSION=3.1", fmt.Sprint("SENGI_THREADS=", s.threads)}
}

func (s *suite) run(timesItself bool, command ...string) ([][]string, timing.Cost, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.timeout)
	defer cancel()
	clock := timing.Clock{CPU: s.cpu, Env: s.env()}
	printed, cost, err := clock.Run(ctx, command, timesItself)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no answer in %v", s.timeout)
	}
	return rowsOf(printed), cost, err
}

func rowsOf(text string) (rows [][]string) {
	for line := range strings.Lines(text) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows
}

func (s *suite) runHive(job script) ([][]string, timing.Cost, error) {
	return s.run(false, s.sengi, "hive", "-S", "--database", s.name, "-e", strings.Join(job.statements(), ";"))
}

// runPig reads the answer from the one file that a script with one reducer stores.
func (s *suite) runPig(job script) ([][]string, timing.Cost, error) {
	output := filepath.Join(s.work, "output")
	if err := os.RemoveAll(output); err != nil {
		return nil, timing.Cost{}, err
	}
	_, cost, err := s.run(false, s.sengi, "pig", "-x", "local", "-p", "input="+s.data, "-p", "output="+output, "-p", "reducers=1", job.pig)
	if err != nil {
		return nil, cost, err
	}
	parts, err := filepath.Glob(filepath.Join(output, "Q*out", "part-*"))
	var text []byte
	for _, path := range parts {
		part, readErr := os.ReadFile(path)
		text, err = append(text, part...), errors.Join(err, readErr)
	}
	return rowsOf(strings.ReplaceAll(string(text), "|", "\t")), cost, err
}

// duckDBSettings gives DuckDB two of Hive's rules: where nulls sort, and that division by zero is null.
const duckDBSettings = "SET enable_logging=false; SET default_null_order='nulls_first_on_asc_last_on_desc';" +
	"SET ieee_floating_point_ops=false; SET error_on_division_by_zero=false;"

func (s *suite) runDuckDB(job script) ([][]string, timing.Cost, error) {
	return s.askDuckDB(job, "")
}

// describe gives the name and the type of each column of an answer, and reads no rows.
func (s *suite) describe(job script) ([][]string, error) {
	job.answer = "DESCRIBE " + job.answer
	columns, _, err := s.askDuckDB(job, " LIMIT 0")
	return columns, err
}

func (s *suite) askDuckDB(job script, limit string) ([][]string, timing.Cost, error) {
	var sql strings.Builder
	fmt.Fprintf(&sql, "%s SET threads=%d;", duckDBSettings, s.threads)
	if s.kind != hiveOnParquet {
		sql.WriteString("SET enable_external_file_cache=false;")
	}
	for _, t := range s.tablesOf(job) {
		fmt.Fprintf(&sql, "CREATE VIEW %s AS FROM %s%s;", t.Name, t.inDuckDB(), limit)
	}
	for _, step := range job.steps(duckDB) {
		if step.Kind != "" {
			fmt.Fprintf(&sql, "CREATE %s %s AS ", step.Kind, step.Name)
		}
		sql.WriteString(step.Query + ";")
	}
	return s.run(false, s.duckDB, "-bail", "-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL", "-c", sql.String())
}

// inDuckDB is the call that reads a table's files. Its options for text are the fastest that were found.
func (t table) inDuckDB() string {
	if t.Parquet {
		return "read_parquet(" + quoted(t.Files) + ")"
	}
	var columns, texts []string
	for _, column := range t.Columns {
		if columns = append(columns, quoted(column[0])+":"+quoted(column[1])); column[1] == "string" || strings.Contains(column[1], "char") {
			texts = append(texts, quoted(column[0]))
		}
	}
	options := "delim='|', header=false, quote='', escape='', auto_detect=false, strict_mode=false"
	if t.KeepsEmptyText && texts != nil {
		options += ", force_not_null=[" + strings.Join(texts, ",") + "]"
	}
	return fmt.Sprintf("read_csv(%s, %s, columns={%s})", quoted(t.Files), options, strings.Join(columns, ","))
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// runPython leaves Python's start out of a library's time. Spark's is that of the whole process, with its JVM.
func (s *suite) runPython(peer string, job script) ([][]string, timing.Cost, error) {
	request, err := json.Marshal(map[string]any{"tables": s.tablesOf(job), "steps": job.steps(peer), "cpu": s.cpu, "work": s.work})
	if err != nil {
		return nil, timing.Cost{}, err
	}
	return s.run(peer != "Spark", s.python, "-c", pythonPeer, peer, strconv.Itoa(s.threads), string(request))
}
