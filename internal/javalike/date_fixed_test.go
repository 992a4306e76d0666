package javalike

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func TestPlainDatesAgreeWithGo(t *testing.T) {
	for year := range 10000 {
		for _, monthAndDay := range [][2]int{{1, 1}, {2, 29}, {3, 1}, {1 + year%12, 1 + year%31}, {12, 31}} {
			text := fmt.Appendf(nil, "%04d-%02d-%02d", year, monthAndDay[0], monthAndDay[1])
			want := time.Date(year, time.Month(monthAndDay[0]), monthAndDay[1], 0, 0, 0, 0, time.UTC).Unix() / SecondsPerDay
			if got, ok := plainDate(text); !ok || int64(got) != want {
				t.Fatalf("%s: got %d and %t, want %d", text, got, ok, want)
			}
		}
	}
}

func TestFixedLayoutsReadWhatJodasScannerDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, source := range []string{"yyyy-MM-dd HH:mm:ss", "MM/dd/yyyy", "yyyyMMddHHmm", "yyyy-dd", "MM-dd", "yyyy'T'HH"} {
		pattern, _ := CompileJodaPattern(source)
		for range 5000 {
			text := []byte(pattern.fixed.form + "x"[:r.IntN(10)/9])
			for field, at := range pattern.fixed.starts {
				if at >= 0 {
					copy(text[at:], fmt.Sprintf("%0*d", [...]int{4, 2, 2, 2, 2, 2}[field], r.IntN([...]int{3000, 14, 33, 25, 61, 61}[field])))
				}
			}
			got, isDate := pattern.Parse(text)
			if want, ok := pattern.scan(text); isDate != ok || ok && got != want {
				t.Fatalf("%s as %s: got %v, %t, want %v, %t", text, source, got, isDate, want, ok)
			}
		}
	}
}
