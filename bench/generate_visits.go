package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/sengi-project/sengi/bench/synthetic"
)

// visitTables have the shape of PigMix's: wide rows of which most is a map and a bag of maps, with some null fields.
func visitTables(scaled func(float64) int) []table {
	people := uint64(scaled(100_000)) + 1
	person := func(number uint64) string { return synthetic.Word(number, 12, 20) }
	details := func(r *rand.Rand) string {
		pairs := make([]string, 10)
		for i := range pairs {
			pairs[i] = fmt.Sprintf("%c#%s", 'a'+i, synthetic.Word(r.Uint64N(1000), 8, 14))
		}
		return "[" + strings.Join(pairs, ",") + "]"
	}
	return []table{
		{"visits", scaled(670_000), func(w *bufio.Writer, r *rand.Rand, _ int) {
			sometimes := func(value any) any {
				if r.IntN(14) == 0 {
					return ""
				}
				return value
			}
			links := make([]string, 5+r.IntN(9))
			for i := range links {
				links[i] = "(" + details(r) + ")"
			}
			fmt.Fprintf(w, "%v\t%d\t%d\t%v\t%d\t%d\t%v\t%s\t{%s}\n", sometimes(person(synthetic.Skewed(r, 1.05, people))), 1+r.IntN(2), r.IntN(20),
				sometimes(synthetic.Word(synthetic.Skewed(r, 1.05, 1_800_000), 6, 14)), synthetic.Skewed(r, 1.05, 1_000_000), r.IntN(86_400), sometimes(r.IntN(100_000)), details(r), strings.Join(links, ","))
		}},
		{"people", int(people), func(w *bufio.Writer, r *rand.Rand, i int) {
			fmt.Fprintf(w, "%s\t%010d\t%s\t%s\t%05d\n", person(uint64(i)), r.IntN(1e10), synthetic.Word(r.Uint64(), 10, 25), synthetic.Word(r.Uint64N(5000), 5, 12), r.IntN(1e5))
		}},
	}
}
