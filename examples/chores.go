package examples

func chores(d *data) {
	for _, chore := range []string{"dishes", "laundry", "sweeping", "shopping", "windows", "weeding"} {
		d.line("chores.csv", "%s,%d", chore, 5+d.IntN(55))
	}
}
