package examples

func members(d *data) {
	for id := 1; id <= 200; id++ {
		d.line("members.csv", "%d,%s,%d,%d", id, d.favour("eight", "four", "double scull", "single scull", "pair"), 1995+d.IntN(30), max(0, d.IntN(400)-250))
	}
}
