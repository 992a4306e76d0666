//go:build peers && slow

package examples

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestMembersInJava(t *testing.T) {
	c := copyWithJars(t, "members-java")
	years, want := map[string][]int{}, ""
	for _, row := range c.rows("data/members.csv", ",") {
		years[row[1]] = append(years[row[1]], c.number(row[2]))
	}
	for _, boat := range slices.Sorted(maps.Keys(years)) {
		want += fmt.Sprintf("%s\t%d\n", boat, slices.Min(years[boat]))
	}
	c.same(c.job(), want)
}
