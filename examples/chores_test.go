package examples

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestChores(t *testing.T) {
	c := copyOut(t, "chores", "SENGI_PORTS=any")
	var names []string
	minutes := 0
	for _, row := range c.rows("data/chores.csv", ",") {
		names, minutes = append(names, row[0]), minutes+c.number(row[1])
	}
	slices.Sort(names)
	// ZooKeeper tells a watcher of a change before any answer that shows it.
	want := fmt.Sprintf(`Claimed: [%s]
Minutes: %d
A supervisor's session:
[claims, minutes]
NodeChildrenChanged path:/sengi_chores
[claims, minutes, supervisor]
After it: [claims, minutes]
`, strings.Join(names, ", "), minutes)
	for range 2 {
		c.same(c.job(), want)
	}
	c.same(c.sengi("serve", "--status"), "")
}
