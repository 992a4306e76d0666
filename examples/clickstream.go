package examples

func clickstream(d *data) {
	const visitors = 500
	for id := 1; id <= visitors; id++ {
		d.line("visitors.csv", "%d,%s,%s", id, d.favour("mobile", "desktop", "tablet"), d.pick("BR", "DE", "IN", "JP", "KE", "NZ"))
	}
	for range 20_000 {
		page := d.favour("/recipes", "/home", "/weather", "/maps", "/news", "/search", "/checkout", "/help")
		d.line("hits.csv", "%d,%s,%d", 1+d.IntN(visitors), page, 1+d.IntN(240))
	}
}
