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
		text := rapid.StringMatching("[ @AZ`az{éÉßİıΣσЖж’日😀]{0,20}[ﬁⒶẞＡ]?").Draw(t, "text")
		for caser, want := range map[*Caser]string{upper: cases.Upper(language.Und).String(text), lower: cases.Lower(language.Und).String(text)} {
			if got := caser.Append(nil, []byte(text)); string(got) != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func TestWhatHasNoCaseStaysAsItIs(t *testing.T) {
	var all []rune
	for c := range rune(0x20000) {
		if hasNoCase(c) {
			all = append(all, c)
		}
	}
	if text := string(all); cases.Upper(language.Und).String(text) != text || cases.Lower(language.Und).String(text) != text {
		t.Error("the library changes one of them")
	}
}
