package examples

func lighthouses(d *data) {
	for _, coast := range []string{"north", "east", "south", "west"} {
		for number := 1; number <= 6; number++ {
			d.line("lighthouses.tsv", "%s-%02d\t%d\t%s\t%d", coast, number, 12+d.IntN(50), d.favour("white", "red", "green"), 5+d.IntN(20))
		}
	}
}
