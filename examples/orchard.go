package examples

func orchard(d *data) {
	varieties := make([]string, 120)
	for tree := range varieties {
		varieties[tree] = d.favour("apple", "pear", "plum", "quince")
	}
	for id := 1; id <= 1000; id++ {
		tree := d.IntN(len(varieties))
		d.line("pickings.csv", "%d,%s,%d,%d", id, varieties[tree], tree+1, 1+d.IntN(40)+d.IntN(40))
	}
}
