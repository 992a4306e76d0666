// Command tpc runs the TPC-H and TPC-DS queries of Hortonworks' hive-testbench with sengi as Hive 3.1, and compares the rows with DuckDB's.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// benchmark says where one benchmark's files are in the checkout.
type benchmark struct{ name, tables, queries string }

type runner struct {
	benchmark
	checkout, data, sengi, duckDB, work string
	timeout                             time.Duration
}

func main() {
	var r runner
	flag.StringVar(&r.checkout, "checkout", "", "a checkout of hive-testbench")
	flag.StringVar(&r.data, "data", "", "a folder with one for each table, which holds its text as dbgen or dsdgen writes it")
	flag.StringVar(&r.sengi, "sengi", "bin/sengi", "the binary under test")
	flag.StringVar(&r.duckDB, "duckdb", cmp.Or(os.Getenv("DUCKDB"), "duckdb"), "DuckDB's shell")
	flag.StringVar(&r.work, "work", ".cache/tpc", "a folder for the two databases")
	flag.DurationVar(&r.timeout, "timeout", 5*time.Minute, "the time that one query may take")
	only := flag.String("only", "", "a pattern for the numbers of the queries to run, such as ^(7|19)$")
	flag.Parse()
	log.SetFlags(0)

	r.benchmark = benchmark{"tpch", "ddl-tpch/bin_flat/alltables.sql", "sample-queries-tpch/tpch_query%d.sql"}
	if _, err := os.Stat(filepath.Join(r.data, "store_sales")); err == nil {
		r.benchmark = benchmark{"tpcds", "ddl-tpcds/text/alltables.sql", "sample-queries-tpcds/query%d.sql"}
	}
	if err := r.check(*only); err != nil {
		log.Fatal(err)
	}
}

func (r *runner) check(only string) error {
	wanted, err := regexp.Compile(only)
	for _, path := range []*string{&r.checkout, &r.data, &r.work} {
		absolute, pathErr := filepath.Abs(*path)
		*path, err = absolute, errors.Join(err, pathErr)
	}
	if r.work = filepath.Join(r.work, r.name+"-"+filepath.Base(r.data)); err != nil {
		return err
	}
	if err := r.createTables(); err != nil {
		return err
	}
	var total, failed int
	notes := map[string][]string{}
	for number := 1; ; number++ {
		script, err := os.ReadFile(filepath.Join(r.checkout, fmt.Sprintf(r.queries, number)))
		if errors.Is(err, os.ErrNotExist) && number > 1 {
			break
		} else if err != nil {
			return err
		}
		if !wanted.MatchString(fmt.Sprint(number)) {
			continue
		}
		outcome, err := r.compare(statementsOf(string(script)))
		if total++; err != nil {
			failed++
			fmt.Printf("FAIL %s %d: %v\n", r.name, number, err)
			continue
		}
		fmt.Printf("ok   %s %d: %d rows, CPU %.2f s against DuckDB's %.2f s on its own tables\n", r.name, number, outcome.rows, outcome.ours.Seconds(), outcome.theirs.Seconds())
		for note, applies := range map[string]bool{"no rows, or only nulls": outcome.empty, "compared with ties broken": outcome.tiesBroken} {
			if applies {
				notes[note] = append(notes[note], fmt.Sprint(number))
			}
		}
	}
	fmt.Printf("%s: %d of %d queries give DuckDB's answer\n", r.name, total-failed, total)
	var lines []string
	for note, numbers := range notes {
		lines = append(lines, fmt.Sprintf("%s: %d (%s)\n", note, len(numbers), strings.Join(numbers, ", ")))
	}
	slices.Sort(lines)
	if fmt.Print(strings.Join(lines, "")); failed > 0 {
		return errors.New("some answers differ")
	}
	return nil
}

func statementsOf(script string) (statements []string) {
	for statement := range strings.SplitSeq(regexp.MustCompile(`(?m)--.*$`).ReplaceAllString(script, ""), ";") {
		if statement = strings.TrimSpace(statement); statement != "" {
			statements = append(statements, statement)
		}
	}
	return statements
}
