package examples

func greenhouse(d *data) {
	// A seedling flowers if it has both light and water enough.
	d.line("seedlings.csv", "light,water,height,flowered")
	for range 500 {
		light, water, flowered := 4+d.IntN(12), 10*(1+d.IntN(9)), "no"
		if light >= 9 && water >= 40 {
			flowered = "yes"
		}
		d.line("seedlings.csv", "%d,%d,%d,%s", light, water, 20+6*light+water/2+d.IntN(15), flowered)
	}
	d.line("trays.csv", "tray,light,water\nnorth,5,80\nsouth,14,70\neast,10,20\nwest,9,40")

	// A gardener likes either herbs or flowers, and has rated all but one of each.
	kinds := [][]string{{"basil", "chives", "dill", "mint", "sage"}, {"aster", "dahlia", "lupin", "poppy", "zinnia"}}
	d.line("ratings.csv", "user,item,rating")
	for gardener := range 12 {
		for kind, plants := range kinds {
			untried := d.IntN(len(plants))
			for i, plant := range plants {
				rating := 1 + d.IntN(2)
				if kind == gardener%2 {
					rating += 3
				}
				if i != untried {
					d.line("ratings.csv", "gardener%02d,%s,%d", gardener+1, plant, rating)
				}
			}
		}
	}
}
