package examples

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func checkOrchard(c copied, args ...string) {
	trees, kilos, want := map[string]map[string]bool{}, map[string]int{}, ""
	for _, picking := range c.rows("data/pickings.csv", ",") {
		variety := picking[1]
		if trees[variety] == nil {
			trees[variety] = map[string]bool{}
		}
		trees[variety][picking[2]] = true
		if kilos[variety] += c.number(picking[3]); c.number(picking[3]) >= 75 {
			want += strings.Join(picking, ",") + "\n"
		}
	}
	want += "|variety|trees|kilos|\n"
	for _, variety := range slices.Sorted(maps.Keys(kilos)) {
		want += fmt.Sprintf("|%s|%d|%d|\n", variety, len(trees[variety]), kilos[variety])
	}
	headingsAndPadding := regexp.MustCompile(`(?m)^(.*:|-+)\n| `)
	for range 2 {
		c.same(headingsAndPadding.ReplaceAllString(c.job(args...), ""), want)
	}
}

func TestOrchard(t *testing.T) { checkOrchard(copyOut(t, "orchard")) }
