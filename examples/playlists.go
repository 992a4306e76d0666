package examples

func playlists(d *data) {
	minute := 0
	for range 600 {
		minute += 1 + d.IntN(5)
		song := d.favour("Paper Boats", "Night Bus", "Salt and Rust", "Open Window", "Slow Thaw", "Tin Roof", "Last Orchard")
		d.line("plays.json", `{"minute":%d,"listener":"listener%d","song":%q}`, minute, 1+d.IntN(20), song)
	}
}
