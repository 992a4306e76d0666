package examples

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMembers(t *testing.T) {
	c := copyOut(t, "members")
	rows := c.rows("data/members.csv", ",")
	slices.SortStableFunc(rows, func(a, b []string) int { return c.number(b[3]) - c.number(a[3]) })
	grunt, hive, scullers := "Grunt:\n", "Hive:\n", 0
	for i, row := range rows {
		if i < 5 {
			grunt += fmt.Sprintf("(%s,%s,%s)\n", row[0], row[1], row[3])
			hive += fmt.Sprintf("%s\t%s\t%s\n", row[0], row[1], row[3])
		}
		if strings.HasSuffix(row[1], "scull") {
			scullers += c.number(row[3])
		}
	}
	for range 2 {
		c.same(c.job(), fmt.Sprintln(grunt+hive+fmt.Sprint(scullers)))
	}
}
