package examples

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type recipe struct {
	ID, Minutes    int
	Course, Method string
}

func (r recipe) has(text string) bool { return strings.Contains(strings.ToLower(r.Method), text) }

func TestRecipes(t *testing.T) {
	c := copyOut(t, "recipes")
	var all []recipe
	words := 0
	for _, line := range c.lines("data/recipes.json") {
		var r recipe
		c.check(json.Unmarshal([]byte(line), &r))
		all, words = append(all, r), words+len(strings.Fields(r.Method))
	}
	var want strings.Builder
	count := func(query string, matches func(recipe) bool) {
		fmt.Fprintf(&want, "%s: %d\n", query, len(all)-len(slices.DeleteFunc(slices.Clone(all), matches)))
	}
	count("leeks", func(r recipe) bool { return r.has("leeks") })
	count(`"roast the leeks"`, func(r recipe) bool { return r.has("roast the leeks") })
	count("leeks AND NOT garlic", func(r recipe) bool { return r.has("leeks") && !r.has("garlic") })
	count("mush*", func(r recipe) bool { return r.has("mushrooms") })
	count("lentels~1", func(r recipe) bool { return r.has("lentils") })
	count(`course:"side dish" AND minutes:[* TO 20]`, func(r recipe) bool { return r.Course == "side dish" && r.Minutes <= 20 })

	// This is BM25 with Lucene's constants. The word's rarity is left out, as it is the same for every hit.
	score := func(r recipe) float64 {
		times, length := float64(strings.Count(r.Method, "saffron")), float64(len(strings.Fields(r.Method))*len(all))/float64(words)
		return times / (times + 1.2*(0.25+0.75*length))
	}
	slices.SortStableFunc(all, func(a, b recipe) int { return int(math.Round(1e9 * (score(b) - score(a)))) })
	want.WriteString("The best for saffron:\n")
	for _, r := range all[:3] {
		fmt.Fprintf(&want, "   id: %d\n   method: %s\n", r.ID, strings.ReplaceAll(r.Method, "saffron", "**saffron**"))
	}
	headings := regexp.MustCompile(`(?m)^\d\. document .*\n`)
	for range 2 {
		c.same(headings.ReplaceAllString(c.job(), ""), want.String())
	}
}
