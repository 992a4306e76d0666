// Package synthetic has the pieces from which the benchmarks make up their data.
package synthetic

import "math/rand/v2"

// Word is the same for the same number: letters, of a length in [shortest, longest].
func Word(number uint64, shortest, longest int) string {
	r := rand.New(rand.NewPCG(number, uint64(longest)))
	letters := make([]byte, shortest+r.IntN(longest-shortest+1))
	for i := range letters {
		letters[i] = byte('a' + r.IntN(26))
	}
	return string(letters)
}

// Skewed draws numbers below count by Zipf's law, as words and pages are used.
func Skewed(r *rand.Rand, exponent float64, count uint64) uint64 {
	return rand.NewZipf(r, exponent, 2, count-1).Uint64()
}
