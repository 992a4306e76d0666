package examples

import "fmt"

func rivers(d *data) {
	for week := 1; week <= 5; week++ {
		for range 7 * 4 {
			for size, river := range []string{"Alder", "Birch", "Hazel", "Rowan", "Willow"} {
				d.line(fmt.Sprintf("week%d.tsv", week), "%s\t%d", river, 40+d.IntN(100*(size+1)))
			}
		}
	}
	d.line("late.tsv", "Hazel\t%d", 1000+d.IntN(100))
}
