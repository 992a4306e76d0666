package javalike

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// compareWithGeneralEngine checks the whole match, and every match in turn.
func compareWithGeneralEngine(t *testing.T, pattern string, texts ...string) (hasSteps bool) {
	t.Helper()
	fast, err := CompileRegex(pattern)
	if err != nil || fast.ascii == nil {
		return false
	}
	general, _ := CompileRegex(pattern)
	general.ascii, general.separators = nil, nil
	matches := func(r *Regex, text string) (groups []int, err error) {
		if whole, err := r.Matches([]byte(text)); err != nil {
			return nil, err
		} else if whole {
			groups = slices.Clone(r.groups)
		}
		groups = append(groups, -2)
		err = r.FindAll([]byte(text), func() bool { groups = append(groups, r.groups...); return true })
		return groups, err
	}
	for _, text := range texts {
		got, _ := matches(fast, text)
		if want, err := matches(general, text); err == nil && !slices.Equal(got, want) {
			t.Fatalf("%q on %q: got %v, want %v", pattern, text, got, want)
		}
	}
	return true
}

func FuzzStepMatcher(f *testing.F) {
	for _, pattern := range []string{
		`^(\S+) (\S+) \[([^\]]*)\] "(.*?)" (\d+|-)$`, `(a|ab)(c|bcd)?(d*)`, `(?:(a)|(b))+`, `(?i)(A+?)b{1,2}`, `((a)b|ac){2,}?(.*)`, `(a*)*b`, `(\w+)=("[^"]*"|\S*)`,
		` (?=(?:[^"]*"[^"]*")*[^"]*$)`, `\b\p{L}{2}\B`, `(?iu)É.`,
	} {
		for _, text := range []string{`h - [1 2] "GET "x" y" 20`, "abcd", "abacabd", `x k="a b"`, "aab\n", "", "été \xff日本語"} {
			f.Add(pattern, text)
		}
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if len(pattern) <= 60 && len(text) <= 30 {
			compareWithGeneralEngine(t, pattern, text)
		}
	})
}

func TestRandomPatternsAgreeWithTheGeneralEngine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var pattern func(depth int) string
	pattern = func(depth int) (made string) {
		for range 1 + r.IntN(3) {
			atom := pick("a", "b", "aba", "é", "éa", " ", ".", ".", `\w`, `\W`, `[^a]`, `[é日]`, `\b`, `\B`, "^", "$", "(?iu:É)")
			if depth > 0 && r.IntN(3) == 0 {
				atom = pick("(", "(", "(?:", "(?=", "(?!") + pattern(depth-1) + pick("", "|"+pattern(depth-1)) + ")"
			}
			made += atom + pick("", "", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}")
		}
		return made
	}
	const patterns = 1500
	withSteps := 0
	for range patterns {
		texts := make([]string, 12)
		for i := range texts {
			for range r.IntN(9) {
				texts[i] += pick([]string{"a", "a", "b", "aba", " ", "\n", "é", "É", "日", "’", "\xff", "\u2028", "\u0301"}[:5+min(i, 8)]...)
			}
		}
		if compareWithGeneralEngine(t, pattern(2), texts...) {
			withSteps++
		}
	}
	if withSteps < patterns/3 {
		t.Errorf("only %d patterns were compiled to steps", withSteps)
	}
}

func TestTheGeneralEngineTakesOverAfterSomeMatches(t *testing.T) {
	compareWithGeneralEngine(t, `x|(?:a|[ab])+c`, "x x "+strings.Repeat("a", 17)+" x", "xé "+strings.Repeat("a", 17)+" x")
	compareWithGeneralEngine(t, `x(?!(?:a|[ab])+c)`, "x x"+strings.Repeat("a", 17)+" x")
}
