package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/bench/synthetic"
)

// job is one question in each language. Hive and DuckDB share the SQL, and Pig leaves its answer in the alias `answer`.
// READINGS and SITES stand for the tables.
type job struct{ name, sql, pig string }

func jobs() []job {
	return []job{
		{
			"aggregate",
			"SELECT upper(trim(state)), count(*), count(kwh), sum(kwh), max(taken) FROM READINGS WHERE taken >= '2023-03-01' GROUP BY upper(trim(state))",
			`r = READINGS; recent = FILTER r BY taken >= '2023-03-01'; states = GROUP recent BY UPPER(TRIM(state));
			answer = FOREACH states GENERATE group, COUNT_STAR(recent), COUNT(recent.kwh), SUM(recent.kwh), MAX(recent.taken);`,
		},
		{
			"join",
			"SELECT s.region, count(DISTINCT r.meter), sum(r.kwh) FROM READINGS r JOIN SITES s ON r.site = s.site WHERE r.volts > 225 GROUP BY s.region",
			`r = READINGS; s = SITES; high = FILTER r BY volts > 225; placed = JOIN high BY site, s BY site; regions = GROUP placed BY region;
			answer = FOREACH regions { meters = DISTINCT placed.meter; GENERATE group, COUNT(meters), SUM(placed.kwh); };`,
		},
		{
			"many rows",
			"SELECT id, meter, taken, site, kwh FROM READINGS WHERE volts < 223",
			"r = READINGS; low = FILTER r BY volts < 223; answer = FOREACH low GENERATE id, meter, taken, site, kwh;",
		},
	}
}

// table is a folder with one file of comma-separated text.
type table struct {
	name string
	// columns has a name, a type of SQL's and a type of Pig's for each.
	columns [][3]string
	rows    int
	line    func(r *rand.Rand, i int) string
}

const sites = 400

func siteTable() table {
	return table{
		"sites", [][3]string{{"site", "int", "int"}, {"town", "string", "chararray"}, {"region", "string", "chararray"}}, sites,
		func(r *rand.Rand, i int) string {
			return fmt.Sprintf("%d,%s,%s", i, synthetic.Word(r.Uint64(), 4, 14), synthetic.Word(r.Uint64N(12), 5, 9))
		},
	}
}

// readingTable is what electricity meters report. A few meters send most rows, numbers are missing, states are spelled
// in several ways, and some sites are unknown.
func readingTable(name string, rows int) table {
	states := []string{"ok", "OK", "ok ", "estimated", " Estimated", "late", "tampered", "no signal"}
	return table{
		name, [][3]string{
			{"id", "bigint", "long"}, {"meter", "string", "chararray"}, {"taken", "date", "chararray"}, {"site", "int", "int"},
			{"kwh", "decimal(9,3)", "bigdecimal"}, {"volts", "double", "double"}, {"state", "string", "chararray"}, {"remark", "string", "chararray"},
		}, rows,
		func(r *rand.Rand, i int) string {
			often := func(value string) string {
				if r.IntN(15) == 0 {
					return ""
				}
				return value
			}
			return fmt.Sprintf("%d,m-%s,%s,%s,%s,%s,%s,%s", i, synthetic.Word(synthetic.Skewed(r, 1.2, 300_000), 3, 24),
				time.Date(2023, 1, 1+r.IntN(730), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), often(strconv.FormatUint(synthetic.Skewed(r, 1.05, sites+50), 10)),
				often(fmt.Sprintf("%.3f", 9*r.ExpFloat64())), often(fmt.Sprintf("%.1f", 230+6*r.NormFloat64())),
				states[synthetic.Skewed(r, 1.1, uint64(len(states)))], synthetic.Word(r.Uint64(), 1, 40))
		},
	}
}

func (t table) write(dir string, r *rand.Rand) error {
	if err := os.Mkdir(filepath.Join(dir, t.name), 0o777); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, t.name, "data.txt"))
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	for i := range t.rows {
		fmt.Fprintln(w, t.line(r, i))
	}
	return errors.Join(w.Flush(), file.Close())
}

// list prints each column by a format, whose arguments are its three parts.
func (t table) list(format string) string {
	var all []string
	for _, c := range t.columns {
		all = append(all, fmt.Sprintf(format, c[0], c[1], c[2]))
	}
	return strings.Join(all, ", ")
}

func (t table) hiveDefinition(dir string) string {
	return fmt.Sprintf("CREATE EXTERNAL TABLE %s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION 'file://%s/%[1]s'", t.name, t.list("%[1]s %[2]s"), dir)
}

// source is what stands for the table in a language.
func (t table) source(language, dir string) string {
	switch language {
	case pig:
		return fmt.Sprintf("LOAD 'file://%s/%s' USING PigStorage(',') AS (%s)", dir, t.name, t.list("%[1]s:%[3]s"))
	case duckDB:
		return fmt.Sprintf("read_csv('%s/%s/data.txt', auto_detect = false, header = false, quote = '', columns = {%s})", dir, t.name, t.list("%[1]s: '%[2]s'"))
	}
	return t.name
}

// text is the job on one line. SQL has no semicolon, and Pig no DUMP or STORE.
func (j job) text(language, dir string, readings table) string {
	text := j.sql
	if language == pig {
		text = strings.Join(strings.Fields(j.pig), " ")
	}
	return strings.NewReplacer("READINGS", readings.source(language, dir), "SITES", siteTable().source(language, dir)).Replace(text)
}
