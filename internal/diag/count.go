package diag

import "fmt"

// Count words a number of things whose plural ends in s, as in "1 row" and "2 rows".
func Count[N int | int64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
