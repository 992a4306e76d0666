package examples

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestRivers(t *testing.T) {
	c := copyOut(t, "rivers")
	want := "Name, bytes, mode and copies:\n"
	for week := 1; week <= 5; week++ {
		lines := c.lines(fmt.Sprintf("data/week%d.tsv", week))
		if week == 5 {
			lines = append(lines, c.lines("data/late.tsv")...)
		}
		want += fmt.Sprintf("week%d.tsv %d 640 2\n", week, len(strings.Join(lines, "\n"))+1)
	}
	want += "The highest levels, in centimetres:\n"
	highest := map[string]int{}
	for _, row := range c.rows("data/*.tsv", "\t") {
		highest[row[0]] = max(highest[row[0]], c.number(row[1]))
	}
	for _, river := range slices.Sorted(maps.Keys(highest)) {
		want += fmt.Sprintf("%s\t%d\n", river, highest[river])
	}
	for range 2 {
		c.same(c.job(), want)
	}
}
