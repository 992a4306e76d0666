package examples

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// leastSquares fits a plane to rows of light, water and height, by the normal equations.
func leastSquares(c copied, rows [][]string) func(light, water float64) float64 {
	var mean [3]float64
	for _, row := range rows {
		for i := range mean {
			mean[i] += float64(c.number(row[i])) / float64(len(rows))
		}
	}
	covariance := func(i, j int) (sum float64) {
		for _, row := range rows {
			sum += (float64(c.number(row[i])) - mean[i]) * (float64(c.number(row[j])) - mean[j])
		}
		return sum
	}
	ll, lw, ww, lh, wh := covariance(0, 0), covariance(0, 1), covariance(1, 1), covariance(0, 2), covariance(1, 2)
	return func(light, water float64) float64 {
		return mean[2] + ((light-mean[0])*(lh*ww-wh*lw)+(water-mean[1])*(wh*ll-lh*lw))/(ll*ww-lw*lw)
	}
}

func TestGreenhouse(t *testing.T) {
	c := copyOut(t, "greenhouse")
	output := c.job()
	heights, rest, _ := strings.Cut(output, "Flowers:\ntray,prediction\n")
	flowers, advice, _ := strings.Cut(rest, "To sow next:\nuser,item,prediction\n")

	height, wantFlowers := leastSquares(c, c.rows("data/seedlings.csv", ",")[1:]), ""
	for _, tray := range c.rows("data/trays.csv", ",")[1:] {
		light, water := float64(c.number(tray[1])), float64(c.number(tray[2]))
		_, after, _ := strings.Cut(heights, "\n"+tray[0]+",")
		text, _, _ := strings.Cut(after, "\n")
		if got, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(got-height(light, water)) > 0.001 {
			t.Errorf("%s should grow to %v:\n%s", tray[0], height(light, water), output)
		}
		// The tree must find the rule that made the data.
		wantFlowers += fmt.Sprintf("%s,%s\n", tray[0], map[bool]string{true: "yes", false: "no"}[light >= 9 && water >= 40])
	}
	c.same(flowers, wantFlowers)

	// Each gardener has not tried one plant of the kind that they like, and one of the other.
	herbs, tried, likesHerbs := strings.Fields("basil chives dill mint sage"), map[string]bool{}, map[string]bool{}
	for _, rating := range c.rows("data/ratings.csv", ",")[1:] {
		if tried[rating[0]+rating[1]] = true; c.number(rating[2]) > 3 {
			likesHerbs[rating[0]] = slices.Contains(herbs, rating[1])
		}
	}
	for line := range strings.FieldsSeq(advice) {
		pick := strings.Split(line, ",")
		if likes, waiting := likesHerbs[pick[0]]; !waiting || tried[pick[0]+pick[1]] || likes != slices.Contains(herbs, pick[1]) {
			t.Errorf("bad advice: %s", line)
		}
		delete(likesHerbs, pick[0])
	}
	if len(likesHerbs) > 0 {
		t.Errorf("no advice for %v:\n%s", likesHerbs, output)
	}
}
