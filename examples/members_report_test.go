//go:build peers

package examples

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestMembersReport(t *testing.T) {
	c := copyWithJars(t, "members-report", "SENGI_PORTS=any")
	counts, owed := map[string]int{}, map[string]int{}
	for _, row := range c.rows("data/members.csv", ",") {
		if c.number(row[2]) >= 2000 {
			counts[row[1]]++
			owed[row[1]] += c.number(row[3])
		}
	}
	want := "Boat           Members   Owed\n"
	for _, boat := range slices.Sorted(maps.Keys(counts)) {
		want += fmt.Sprintf("%-14s %7d %6d\n", boat, counts[boat], owed[boat])
	}
	c.same(c.job(), want)
	c.same(c.sengi("serve", "--status"), "")
}
