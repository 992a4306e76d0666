package function

import (
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"pgregory.net/rapid"
)

func TestCaserAgreesWithTheLibrary(t *testing.T) {
	upper, lower := NewCaser(true), NewCaser(false)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching("[ @AZ`az{éÉßİıΣσЖж]{0,20}[日😀]?").Draw(t, "text")
		for caser, want := range map[*Caser]string{upper: cases.Upper(language.Und).String(text), lower: cases.Lower(language.Und).String(text)} {
			if got := caser.Append(nil, []byte(text)); string(got) != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
