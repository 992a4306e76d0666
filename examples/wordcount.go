package examples

func logbook(d *data) {
	for range 2000 {
		d.line("logbook.txt", "%s %s the %s at %s", d.favour("Fog", "Rain", "Gulls", "Swell", "Ice"), d.pick("over", "near", "beyond"),
			d.favour("harbour", "reef", "ice", "cape", "fog"), d.pick("dawn", "noon", "dusk"))
	}
}
