package examples

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func wordCounts(c copied) string {
	times := map[string]int{}
	for _, word := range slices.Concat(c.rows("data/logbook.txt", " ")...) {
		times[strings.ToLower(word)]++
	}
	var counts strings.Builder
	for _, word := range slices.Sorted(maps.Keys(times)) {
		fmt.Fprintf(&counts, "%s\t%d\n", word, times[word])
	}
	return counts.String()
}

func TestWordCount(t *testing.T) {
	c := copyOut(t, "wordcount")
	for range 2 {
		c.same(c.job(), "Pig:\n"+wordCounts(c)+"Hive:\n"+wordCounts(c))
	}
}
