package examples

import (
	"fmt"
	"strings"
)

// gameRatings has members who like either the odd or the even games better.
func gameRatings(d *data) {
	for member := 1; member <= 20; member++ {
		for _, game := range d.Perm(16)[:8] {
			d.line("ratings.csv", "%d,%d,%d", member, 101+game, 1+d.IntN(3)+2*((member+game)%2))
		}
	}
}

// prose writes a file of some lines that mix a subject's words with others.
func prose(d *data, name, subject string) {
	for range 5 {
		words := make([]string, 8)
		for i := range words {
			words[i] = d.pick(strings.Fields(d.pick(subject, "today every week please before good new some"))...)
		}
		d.line(name, "%s.", strings.Join(words, " "))
	}
}

func leaflets(d *data) {
	for number := 1; number <= 6; number++ {
		prose(d, fmt.Sprintf("leaflets/baking-%d.txt", number), "flour dough oven yeast crust knead")
		prose(d, fmt.Sprintf("leaflets/cycling-%d.txt", number), "chain saddle tyre gear brake pedal")
		prose(d, fmt.Sprintf("leaflets/stars-%d.txt", number), "comet orbit lens nebula planet eclipse")
	}
}

func messages(d *data) {
	for number := 1; number <= 24; number++ {
		prose(d, fmt.Sprintf("messages/real/%d.txt", number), "rehearsal tenor score concert hall tickets")
		prose(d, fmt.Sprintf("messages/junk/%d.txt", number), "jackpot bargain miracle urgent claim tickets")
	}
}
