package examples

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func topPages(c copied) string {
	devices, visits, seconds := map[string]string{}, map[string]int{}, map[string]int{}
	for _, visitor := range c.rows("data/visitors.csv", ",") {
		devices[visitor[0]] = visitor[1]
	}
	for _, hit := range c.rows("data/hits.csv", ",") {
		if devices[hit[0]] == "mobile" {
			visits[hit[1]]++
			seconds[hit[1]] += c.number(hit[2])
		}
	}
	var top strings.Builder
	for _, page := range slices.SortedFunc(maps.Keys(seconds), func(a, b string) int { return seconds[b] - seconds[a] })[:3] {
		fmt.Fprintf(&top, "%s\t%d\t%d\n", page, visits[page], seconds[page])
	}
	return top.String()
}

func TestClickstream(t *testing.T) {
	c := copyOut(t, "clickstream")
	top := topPages(c)
	c.same(c.job(), "Pig:\n"+top+"Hive:\n"+top)
	// A checkout has no data.
	c.check(os.RemoveAll(filepath.Join(c.dir, "data")))
	c.same(c.job(), "Pig:\n"+top+"Hive:\n"+top)
}

func TestTheFirstExampleNeedsNoOtherProgram(t *testing.T) {
	c := copyOut(t, All()[0].Name, "PATH=", "JAVA_HOME=")
	if len(c.example.WithoutShell) == 0 {
		t.Fatal("it needs a shell")
	}
	for _, command := range c.example.WithoutShell {
		c.same(c.sengi(strings.Fields(command)[1:]...), topPages(c))
	}
}
