package examples

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestSensors(t *testing.T) {
	c := copyOut(t, "sensors")
	degrees, want := map[string][]int{}, ""
	for _, reading := range c.rows("data/readings.csv", ",") {
		if reading[2] != "FAULT" {
			degrees[reading[0]] = append(degrees[reading[0]], c.number(reading[2]))
		}
	}
	for _, house := range slices.Sorted(maps.Keys(degrees)) {
		want += fmt.Sprintf("%s\t%d\t%d\t%d\n", house, len(degrees[house]), slices.Min(degrees[house]), slices.Max(degrees[house]))
	}
	for range 2 {
		c.same(c.job(), want)
	}
}
