package main

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// verdict describes an answer that agrees with the judge's.
type verdict struct{ empty, tiesBroken bool }

var errDiffers = errors.New("another answer")

// verify compares a contender's rows for a script with the judge's. Where they differ, both run it again with its ties broken.
func (s *suite) verify(c, judge contender, job script, got, want [][]string) (v verdict, err error) {
	columns, err := s.describe(job)
	if err != nil {
		return v, err
	}
	if !c.own || judge.name != duckDB {
		// The other peers round decimals in their own ways.
		for _, column := range columns {
			column[1] = rounded
		}
	}
	if err = difference(got, want, columns); err != nil && (!c.own || job.pig == "") {
		job.answer, v.tiesBroken = withoutTies(job.answer, len(columns)), true
		if got, _, err = c.run(job); err != nil {
			return v, err
		}
		if want, _, err = judge.run(job); err != nil {
			return v, err
		}
		err = difference(got, want, columns)
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", errDiffers, err)
	}
	v.empty = !slices.ContainsFunc(slices.Concat(got...), func(field string) bool { return field != "NULL" })
	return v, err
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
			return fmt.Errorf("row %d is\n  %q, but should be\n  %q", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d rows, but should be %d", len(got), len(want))
	}
	return nil
}

// rounded stands for a type whose numbers need agree only to two places.
const rounded = "rounded"

// equal compares exactly, but for the padding of a char, and where DuckDB computes in doubles.
func equal(got, want, duckDBType string) bool {
	x, gotErr := strconv.ParseFloat(got, 64)
	y, wantErr := strconv.ParseFloat(want, 64)
	bothNumbers := gotErr == nil && wantErr == nil
	switch {
	case got == want:
		return true
	case duckDBType == "VARCHAR", duckDBType == rounded && !bothNumbers:
		return strings.TrimRight(got, " ") == strings.TrimRight(want, " ")
	case duckDBType == rounded:
		return math.Abs(x-y) <= 1e-6*math.Abs(y)+0.01
	case duckDBType == "DOUBLE":
		// DuckDB also divides and averages decimals as doubles, where Hive rounds to six places or more.
		return bothNumbers && math.Abs(x-y) <= 1e-9*math.Abs(y)+halfOfLastPlace(got)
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
