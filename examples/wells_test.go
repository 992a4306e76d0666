package examples

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestWells(t *testing.T) {
	c := copyOut(t, "wells")
	type point struct{ x, y float64 }
	var points []point
	for _, line := range c.lines("data/wells.csv") {
		var p point
		_, err := fmt.Sscanf(line, "%f,%f", &p.x, &p.y)
		c.check(err)
		points = append(points, p)
	}
	count := func(is func(point) bool) int { return len(points) - len(slices.DeleteFunc(slices.Clone(points), is)) }
	village := count(func(p point) bool { return min(p.x, p.y) > 2000 && max(p.x, p.y) < 3000 })
	want := fmt.Sprintf("Wells in the village: %d\nThe three nearest to the mill:\n", village)
	toMill := func(p point) float64 { return math.Hypot(p.x-5000, p.y-5000) }
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(toMill(a), toMill(b)) })
	for _, p := range points[:3] {
		want += fmt.Sprintf("%v,%v\n", p.x, p.y)
	}
	farms, farmed := "", 0
	for _, farm := range c.rows("data/farms.tsv", "\t") {
		// A farm is half of a square, with its right angle first.
		var x, y, right float64
		_, err := fmt.Sscanf(farm[1], "POLYGON ((%f %f, %f", &x, &y, &right)
		c.check(err)
		inside := count(func(p point) bool { return p.x > x && p.y > y && p.x+p.y < right+y })
		farms += fmt.Sprintf("(%s,%.1f,%d)\n", farm[0], (right-x)*(right-x)/2/10_000, inside)
		farmed += inside
	}
	for range 2 {
		c.same(c.job(), want+fmt.Sprintf("Wells on a farm: %d\nEach farm's hectares and wells:\n", farmed)+farms)
	}
}
