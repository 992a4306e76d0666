package function

import (
	"strconv"
	"testing"
)

func TestACompilerKeepsValuesThatComeInTurn(t *testing.T) {
	calls := 0
	c := Compiler[int]{Compile: func(source string) (int, error) { calls++; return strconv.Atoi(source) }}
	const values = maxKnown + 10
	for i := range 2 * values {
		if got, err := c.Of([]byte(strconv.Itoa(i % values))); got != i%values || err != nil {
			t.Fatalf("value %d gave %d, %v", i, got, err)
		}
	}
	if calls != values+10 {
		t.Errorf("%d values were compiled %d times", values, calls)
	}
	for range 2 {
		if _, err := c.Of([]byte("x")); err == nil {
			t.Error("an error was forgotten")
		}
	}
}
