//go:build peers

package examples

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestFerries(t *testing.T) {
	c := copyOut(t, "ferries")
	rows, err := csv.NewReader(strings.NewReader(strings.Join(c.lines("data/crossings.csv")[1:], "\n"))).ReadAll()
	c.check(err)
	means := func(key func(row []string) string) (table string) {
		sums, counts := map[string]float64{}, map[string]float64{}
		for _, row := range rows {
			if row[2] != "" {
				sums[key(row)] += float64(c.number(row[2]))
				counts[key(row)]++
			}
		}
		for _, name := range slices.Sorted(maps.Keys(sums)) {
			table += fmt.Sprintf("%s\t%v\n", name, sums[name]/counts[name])
		}
		return table
	}
	byRoute, byMonth := means(func(row []string) string { return row[1] }), means(func(row []string) string { return row[0][:7] + "-01" })
	c.same(c.job(), "Pig:\n"+byRoute+"Pig, by month:\n"+byMonth+"Streaming:\n"+byRoute)
}
