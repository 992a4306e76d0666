package javalike

import "testing"

func TestSkipIsSoManyInts(t *testing.T) {
	stepped := NewRandom(12345)
	for count := range int64(3000) {
		skipped := NewRandom(12345)
		skipped.Skip(count)
		if got, want := skipped.Int(), stepped.Int(); got != want {
			t.Fatalf("after %d: %d, want %d", count, got, want)
		}
	}
}
