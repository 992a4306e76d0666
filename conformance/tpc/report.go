package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/bench/timing"
)

// measured is one contender's result for one query. With no seconds and no error, it was not asked.
type measured struct {
	verdict
	seconds float64
	err     error
}

// measure runs the contenders in turn, round after round, and compares the first round's answers with those of the first contender.
func (s *suite) measure(number int, contenders []contender) ([]measured, error) {
	scripts, err := s.scripts(number)
	results := make([]measured, len(contenders))
	for _, job := range scripts {
		costs := make([][]timing.Cost, len(contenders))
		var want [][]string
		for round := range s.runs {
			for i, c := range contenders {
				m := &results[i]
				if only := s.peers[c.name]; m.err != nil || i > 1 && !only.MatchString(strconv.Itoa(number)) {
					continue
				}
				rows, cost, err := c.run(job)
				if i == 0 {
					want = rows
				} else if err == nil && round == 0 {
					var v verdict
					v, err = s.verify(c, contenders[0], job, rows, want)
					m.verdict = verdict{m.empty || v.empty, m.tiesBroken || v.tiesBroken}
				}
				if costs[i], m.err = append(costs[i], cost), err; err != nil && i <= 1 {
					return nil, fmt.Errorf("%s: %w", c.name, err)
				}
			}
		}
		for i := range results {
			if costs[i] != nil {
				results[i].seconds += timing.Median(costs[i]).Seconds
			}
		}
	}
	return results, err
}

// speedup is how many times faster sengi was on one query.
type speedup struct {
	query int
	times float64
}

const fastestPeer = "the fastest peer"

// report prints a row for each query, and then the summary. It fails if any of sengi's answers is not the first contender's.
func (s *suite) report(contenders []contender) error {
	var names []string
	for _, c := range contenders {
		names = append(names, c.name)
	}
	unit := "Seconds"
	if s.cpu {
		unit = "Processor seconds"
	}
	fmt.Printf("\n### %s, %s\n\n%s on %d threads, median of %d.\n\n| Query | %s | Times faster |\n|%s\n",
		s.title, titles[s.kind], unit, s.threads, s.runs, strings.Join(names, " | "), strings.Repeat(" ---: |", len(names)+2))
	speedups, notes := map[string][]speedup{}, map[string][]int{}
	for number := 1; number <= s.count; number++ {
		if !s.only.MatchString(strconv.Itoa(number)) {
			continue
		}
		results, err := s.measure(number, contenders)
		if err != nil {
			log.Printf("FAIL %s %d: %v", s.name, number, err)
			fmt.Printf("| %d |%s failed |\n", number, strings.Repeat(" |", len(names)))
			notes["Failed"] = append(notes["Failed"], number)
			continue
		}
		own, best, cells := results[1], results[0].seconds, make([]string, len(results))
		for i, m := range results {
			if m.err != nil {
				log.Printf("%s %d: %s: %.300s", s.name, number, names[i], strings.Join(strings.Fields(m.err.Error()), " "))
				if cells[i] = "failed"; errors.Is(m.err, errDiffers) {
					cells[i] = "differs"
				}
				notes[names[i]+" "+cells[i]] = append(notes[names[i]+" "+cells[i]], number)
			} else if m.seconds > 0 {
				if cells[i] = fmt.Sprintf("%.3f", m.seconds); !contenders[i].own {
					speedups[names[i]], best = append(speedups[names[i]], speedup{number, m.seconds / own.seconds}), min(best, m.seconds)
				}
			}
		}
		speedups[fastestPeer] = append(speedups[fastestPeer], speedup{number, best / own.seconds})
		fmt.Printf("| %d | %s | %.2f |\n", number, strings.Join(cells, " | "), best/own.seconds)
		for note, applies := range map[string]bool{"No rows, or only nulls": own.empty, "Compared with ties broken": own.tiesBroken, "Behind": best < own.seconds} {
			if applies {
				notes[note] = append(notes[note], number)
			}
		}
	}
	fmt.Println()
	if len(contenders) > 2 {
		names = append(names, fastestPeer)
	}
	for _, name := range names {
		summarize(name, speedups[name])
	}
	for _, note := range slices.Sorted(maps.Keys(notes)) {
		fmt.Printf("- %s: %s\n", note, strings.ReplaceAll(strings.Trim(fmt.Sprint(notes[note]), "[]"), " ", ", "))
	}
	if failed := notes["Failed"]; failed != nil {
		return fmt.Errorf("%s, %s: queries %v did not give %s's answer", s.name, s.kind, failed, names[0])
	}
	return nil
}

func summarize(peer string, speedups []speedup) {
	if speedups == nil {
		return
	}
	var ratios []float64
	for _, s := range speedups {
		ratios = append(ratios, s.times)
	}
	least := slices.MinFunc(speedups, func(a, b speedup) int { return cmp.Compare(a.times, b.times) })
	fmt.Printf("- Against %s, on %d queries with the same answer: geometric mean %.2f times faster, and least %.2f (query %d)\n",
		peer, len(speedups), timing.GeometricMean(ratios), least.times, least.query)
}
