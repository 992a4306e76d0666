package examples

import "strconv"

func sensors(d *data) {
	for minute := range 24 * 60 {
		for i, house := range []string{"ferns", "melons", "orchids"} {
			degrees := strconv.Itoa(10 + 5*i + d.IntN(6) + d.IntN(6+i))
			if d.IntN(50) == 0 {
				degrees = "FAULT"
			}
			d.line("readings.csv", "%s,%02d:%02d,%s", house, minute/60, minute%60, degrees)
		}
	}
}
