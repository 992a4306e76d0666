package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// duckDBSettings gives DuckDB two of Hive's rules: where nulls sort, and that division by zero is null.
const duckDBSettings = "SET enable_logging=false; SET default_null_order='nulls_first_on_asc_last_on_desc';" +
	"SET ieee_floating_point_ops=false; SET error_on_division_by_zero=false;"

// inDuckDB makes the only changes that DuckDB's dialect needs. sengi runs each statement as it is written.
func inDuckDB(statement string) string {
	for _, rewrite := range [][2]string{
		{"`", `"`},
		{`(?i)(\d+) days`, `INTERVAL $1 DAY`},
		{`(?i)^drop (view|table) (if exists )?`, `DROP $1 IF EXISTS `},
		// The dates of TPC-H's tables are strings.
		{`\byear\((\w+)\)`, `year(CAST($1 AS DATE))`},
		// TPC-H 11 and 22 have a join without ON, and 21 a temporary table, which here must outlive its process.
		{`(q11_part_tmp_cached|ct1) join`, `$1 CROSS JOIN`},
		{`^create temporary table (\w+) stored as orc`, `CREATE OR REPLACE TABLE $1`},
		// TPC-DS 90 has an alias that DuckDB reserves.
		{`\) at,`, `) "at",`},
	} {
		statement = regexp.MustCompile(rewrite[0]).ReplaceAllString(statement, rewrite[1])
	}
	return statement
}

// result is what a program printed, and its CPU time.
type result struct {
	rows [][]string
	cpu  time.Duration
}

func (r *runner) run(program string, args ...string) (result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	var messages bytes.Buffer
	command.Env, command.Stderr = append(os.Environ(), "SENGI_HOME="+filepath.Join(r.work, "home"), "SENGI_HIVE_VERSION=3.1"), &messages
	printed, err := command.Output()
	if err != nil {
		return result{}, fmt.Errorf("%s: %w: %s", filepath.Base(program), err, bytes.TrimSpace(messages.Bytes()))
	}
	done := result{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}
	for line := range strings.Lines(string(printed)) {
		done.rows = append(done.rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return done, nil
}

func (r *runner) ours(statement string) (result, error) {
	return r.run(r.sengi, "hive", "-S", "--database", r.name, "-e", statement)
}

func (r *runner) theirs(statement string) (result, error) {
	return r.run(r.duckDB, "-bail", "-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL", filepath.Join(r.work, "tables.duckdb"),
		"-c", duckDBSettings+statement)
}

// createTables runs the checkout's DDL in sengi, and loads DuckDB's tables once, with the columns that it names.
func (r *runner) createTables() error {
	ddl := filepath.Join(r.checkout, r.tables)
	script, err := os.ReadFile(ddl)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.work, 0o777); err != nil {
		return err
	}
	if _, err := r.run(r.sengi, "hive", "-S", "--hivevar", "DB="+r.name, "--hivevar", "LOCATION=file://"+r.data, "-f", ddl); err != nil {
		return err
	}
	definition := regexp.MustCompile(`(?is)^create external table (?:if not exists )?(\w+)\s*(\(.*\))\s*row format`)
	var load strings.Builder
	for _, statement := range statementsOf(string(script)) {
		if parts := definition.FindStringSubmatch(statement); parts != nil {
			files := strings.ReplaceAll(filepath.Join(r.data, parts[1], "*"), "'", "''")
			fmt.Fprintf(&load, `CREATE TABLE %s %s; COPY %[1]s FROM '%[3]s' (DELIMITER '|', HEADER false, QUOTE '', AUTO_DETECT false, STRICT_MODE false%s);`,
				parts[1], inDuckDB(parts[2]), files, emptyTextOption(statement))
		}
	}
	if tables, err := r.theirs("SHOW TABLES"); err != nil || len(tables.rows) > 0 {
		return err
	}
	_, err = r.theirs("BEGIN;" + load.String() + "COMMIT")
	return err
}

// emptyTextOption keeps DuckDB from reading empty text as null, unless the table's definition tells Hive to.
func emptyTextOption(definition string) string {
	var names []string
	for _, column := range regexp.MustCompile(`(?i)(\w+)\s+(string|char|varchar)\b`).FindAllStringSubmatch(definition, -1) {
		names = append(names, column[1])
	}
	if names == nil || strings.Contains(definition, "'serialization.null.format'=''") {
		return ""
	}
	return ", FORCE_NOT_NULL (" + strings.Join(names, ", ") + ")"
}
