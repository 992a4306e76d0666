package examples

func wells(d *data) {
	// The fractions keep every well off the edges of the farms.
	for range 2000 {
		d.line("wells.csv", "%d.25,%d.5", d.IntN(10_000), d.IntN(10_000))
	}
	for i, name := range []string{"Ash Farm", "Brook Farm", "Crow Farm", "Dale Farm"} {
		x, y, side := 5000*(i%2)+100*d.IntN(10), 5000*(i/2)+100*d.IntN(10), 1000+200*d.IntN(15)
		d.line("farms.tsv", "%s\tPOLYGON ((%d %d, %d %[3]d, %[2]d %[5]d, %[2]d %[3]d))", name, x, y, x+side, y+side)
	}
}
