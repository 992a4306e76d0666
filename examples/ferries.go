package examples

import "strconv"

func ferries(d *data) {
	routes := []string{"Gull Rock, direct", "Gull Rock, by the lighthouse", "Long Sands, direct", "Seal Island, night boat"}
	d.line("crossings.csv", "departure,route,delay")
	for range 2000 {
		route, month := d.IntN(len(routes)), 1+d.IntN(3)
		delay := strconv.Itoa(d.IntN(10*(route+1) + 30/month))
		if d.IntN(25) == 0 {
			delay = ""
		}
		d.line("crossings.csv", "2024-%02d-%02dT%02d:00:00Z,%q,%s", month, 1+d.IntN(28), 6+d.IntN(16), routes[route], delay)
	}
}
