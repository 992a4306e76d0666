package examples

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// likelyRatings gives, for each game that a member has not rated, the mean of their ratings weighted by the cosines between games.
func likelyRatings(byGame map[int]map[int]float64, member int) map[int]float64 {
	dot := func(a, b map[int]float64) (sum float64) {
		for rater, rating := range a {
			sum += rating * b[rater]
		}
		return sum
	}
	likely := map[int]float64{}
	for game, ratings := range byGame {
		var sum, weights float64
		for _, other := range byGame {
			if other[member] > 0 {
				cosine := dot(ratings, other) / math.Sqrt(dot(ratings, ratings)*dot(other, other))
				sum, weights = sum+cosine*other[member], weights+cosine
			}
		}
		if ratings[member] == 0 {
			likely[game] = sum / weights
		}
	}
	return likely
}

func TestRecommend(t *testing.T) {
	c := copyOut(t, "recommend")
	byGame, members := map[int]map[int]float64{}, map[int]bool{}
	for _, row := range c.rows("data/ratings.csv", ",") {
		member, game := c.number(row[0]), c.number(row[1])
		if byGame[game] == nil {
			byGame[game] = map[int]float64{}
		}
		byGame[game][member], members[member] = float64(c.number(row[2])), true
	}
	lines := strings.Split(strings.TrimSpace(c.job()), "\n")[1:]
	if len(lines) != len(members) {
		t.Errorf("%d of %d members have picks", len(lines), len(members))
	}
	for _, line := range lines {
		var member int
		var games [3]int
		var ratings [3]float64
		_, err := fmt.Sscanf(line, "%d\t[%d:%f,%d:%f,%d:%f]", &member, &games[0], &ratings[0], &games[1], &ratings[1], &games[2], &ratings[2])
		c.check(err)
		likely := likelyRatings(byGame, member)
		ranked := slices.Sorted(maps.Values(likely))
		for place, game := range games {
			if best := ranked[len(ranked)-1-place]; math.Abs(likely[game]-best) > 1e-5 || math.Abs(ratings[place]-best) > 1e-5 {
				t.Errorf("%s does not have the best of %v", line, likely)
			}
		}
	}
}

// The leaflets' names tell which words the generator gave them.
func TestTopics(t *testing.T) {
	c := copyOut(t, "topics")
	files, err := filepath.Glob(filepath.Join(c.dir, "data/leaflets/*"))
	c.check(err)
	subjects := map[string][]string{}
	for _, file := range files {
		subject, _, _ := strings.Cut(filepath.Base(file), "-")
		subjects[subject] = append(subjects[subject], filepath.Base(file))
	}
	var clusters [][]string
	var terms []string
	for line := range strings.Lines(c.job()) {
		if names := regexp.MustCompile(`\w+-\d\.txt`).FindAllString(line, -1); names != nil {
			clusters = append(clusters, slices.Sorted(slices.Values(names)))
		} else if term, _, isTerm := strings.Cut(line, "=>"); isTerm {
			terms = append(terms, strings.TrimSpace(term))
		}
	}
	if len(terms) != 3*len(clusters) {
		t.Fatalf("%d clusters have the words %v", len(clusters), terms)
	}
	for i, term := range terms {
		subject, _, _ := strings.Cut(clusters[i/3][0], "-")
		if !strings.Contains(strings.Join(c.lines("data/leaflets/"+subject+"-*"), " "), term) {
			t.Errorf("no leaflet on %s has the word %s", subject, term)
		}
	}
	slices.SortFunc(clusters, slices.Compare)
	c.same(fmt.Sprint(clusters), fmt.Sprint(slices.SortedFunc(maps.Values(subjects), slices.Compare)))
}

// The two kinds of message have words of their own, so none may be mistaken.
func TestSpam(t *testing.T) {
	c := copyOut(t, "spam")
	files, err := filepath.Glob(filepath.Join(c.dir, "data/messages/*/*"))
	c.check(err)
	report := strings.Join(strings.Fields(c.job()), " ")
	if want := fmt.Sprintf("Correctly Classified Instances : %d 100%%", len(files)/4); !strings.Contains(report, want) {
		t.Errorf("want %s, got %s", want, report)
	}
}
