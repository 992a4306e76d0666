package main

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// outcome sums up the statements of a query whose answers agree.
type outcome struct {
	rows              int
	ours, theirs      time.Duration
	empty, tiesBroken bool
}

func (r *runner) compare(statements []string) (o outcome, err error) {
	// TPC-H 18 leaves its answer in a table.
	if stored := regexp.MustCompile(`^create table (\w+) as`).FindStringSubmatch(statements[len(statements)-1]); stored != nil {
		statements = append(statements, "select * from "+stored[1])
	}
	// A temporary table lasts only as long as its session, so it is made again before each statement.
	var session string
	for _, statement := range statements {
		got, want, err := r.both(session, statement)
		if err != nil {
			return o, err
		}
		if strings.HasPrefix(statement, "create temporary") {
			session += statement + ";"
			got.cpu = 0
		}
		o.ours, o.theirs = o.ours+got.cpu, o.theirs+want.cpu
		if !regexp.MustCompile(`(?i)^(select|with)`).MatchString(statement) {
			continue
		}
		columns, err := r.theirs("DESCRIBE " + inDuckDB(statement))
		if err != nil {
			return o, err
		}
		if difference(got.rows, want.rows, columns.rows) != nil {
			if got, want, err = r.both(session, withoutTies(statement, len(columns.rows))); err != nil {
				return o, err
			}
			if err := difference(got.rows, want.rows, columns.rows); err != nil {
				return o, err
			}
			o.tiesBroken = true
		}
		o.rows += len(got.rows)
		o.empty = o.empty || !slices.ContainsFunc(slices.Concat(got.rows...), func(field string) bool { return field != "NULL" })
	}
	return o, nil
}

func (r *runner) both(session, statement string) (got, want result, err error) {
	if got, err = r.ours(session + statement); err == nil {
		want, err = r.theirs(inDuckDB(statement))
	}
	return got, want, err
}

// withoutTies adds every column to the end of a query's ORDER BY, since the two engines may order, and so cut off, ties differently.
func withoutTies(query string, columns int) string {
	limit := regexp.MustCompile(`(?i)\slimit\s+\d+$`).FindString(query)
	query = strings.TrimSuffix(query, limit)
	separator := " ORDER BY "
	if orders := regexp.MustCompile(`(?i)order\s+by`).FindAllStringIndex(query, -1); orders != nil {
		if last := query[orders[len(orders)-1][0]:]; strings.Count(last, "(") == strings.Count(last, ")") {
			separator = ", "
		}
	}
	for place := 1; place <= columns; place++ {
		query, separator = query+separator+strconv.Itoa(place), ", "
	}
	return query + limit
}

// difference takes the rows of DuckDB's DESCRIBE as columns.
func difference(got, want, columns [][]string) error {
	for i := range min(len(got), len(want)) {
		same := len(got[i]) == len(columns) && len(want[i]) == len(columns)
		for k := 0; same && k < len(columns); k++ {
			same = equal(got[i][k], want[i][k], columns[k][1])
		}
		if !same {
			return fmt.Errorf("row %d is\n  %q, but DuckDB's is\n  %q", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d rows, but DuckDB has %d", len(got), len(want))
	}
	return nil
}

// equal compares exactly, but for the padding of a char, and where DuckDB computes in doubles.
func equal(got, want, duckDBType string) bool {
	switch {
	case got == want:
		return true
	case duckDBType == "VARCHAR":
		return strings.TrimRight(got, " ") == strings.TrimRight(want, " ")
	case duckDBType == "DOUBLE":
		x, gotErr := strconv.ParseFloat(got, 64)
		y, wantErr := strconv.ParseFloat(want, 64)
		// DuckDB also divides and averages decimals as doubles, where Hive rounds to six places or more.
		return gotErr == nil && wantErr == nil && math.Abs(x-y) <= 1e-9*math.Abs(y)+halfOfLastPlace(got)
	default:
		x, gotIsNumber := new(big.Rat).SetString(got)
		y, wantIsNumber := new(big.Rat).SetString(want)
		return gotIsNumber && wantIsNumber && x.Cmp(y) == 0
	}
}

func halfOfLastPlace(number string) float64 {
	if _, places, _ := strings.Cut(number, "."); len(places) >= 6 && !strings.Contains(places, "E") {
		return 0.5 * math.Pow10(-len(places))
	}
	return 0
}
