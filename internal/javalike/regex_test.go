package javalike

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
)

// regexCase is one line of testdata/regex_java8.jsonl, which OpenJDK 8 printed:
// matches, the groups of find, split with limits -1, 0 and 2, and replaceAll.
type regexCase struct {
	Pattern, Text    string
	Invalid, Matches bool
	Groups           []*string
	Splits           [][]string
	Replaced         string
}

func runRegexCase(t *testing.T, pattern, text string) regexCase {
	got := regexCase{Pattern: pattern, Text: text}
	r, err := CompileRegex(pattern)
	if err != nil {
		got.Invalid = true
		return got
	}
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	got.Matches, err = r.Matches([]byte(text))
	check(err)
	found, err := r.Find([]byte(text))
	check(err)
	got.Groups = []*string{}
	for n := 0; found && n <= r.Groups(); n++ {
		got.Groups = append(got.Groups, nil)
		if start, end, ok := r.Group(n); ok {
			got.Groups[n] = new(text[start:end])
		}
	}
	for _, limit := range []int{-1, 0, 2} {
		pieces, err := r.Split(nil, []byte(text), limit)
		check(err)
		texts := []string{}
		for _, piece := range pieces {
			texts = append(texts, text[piece.Start:piece.End])
		}
		got.Splits = append(got.Splits, texts)
	}
	replaced, err := r.ReplaceAll(nil, []byte(text), []byte(`<$0\$>`))
	check(err)
	got.Replaced = string(replaced)
	return got
}

func TestRegexAgreesWithJava(t *testing.T) {
	recorded, err := os.ReadFile("testdata/regex_java8.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(recorded) {
		var want regexCase
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if got := runRegexCase(t, want.Pattern, want.Text); !reflect.DeepEqual(got, want) {
			shown, _ := json.Marshal(got)
			t.Errorf("got  %s\nwant %s", shown, line)
		}
	}
}

func TestRegexRefusesWhatItCannotKeep(t *testing.T) {
	for pattern, name := range map[string]string{
		`(?U)\w`: "(?U)", `\p{InGreek}`: "InGreek", `[^a[b]]`: "Java 9", `(?i)(a)\1`: "back reference", strings.Repeat("(", 300): "nesting",
	} {
		if _, err := CompileRegex(pattern); err == nil || diag.From(err).Kind != diag.Unsupported || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want a refusal that names %s", pattern, err, name)
		}
	}
}

func TestRegexStopsASearchThatTakesTooLong(t *testing.T) {
	r, err := CompileRegex(`x|(a+)+\1b`)
	if err != nil {
		t.Fatal(err)
	}
	r.patience = 0
	visits := 0
	err = r.FindAll([]byte("xx"+strings.Repeat("a", 60)+"cb"), func() bool { visits++; return true })
	if err == nil || diag.From(err).Kind != diag.Unsupported || !strings.Contains(err.Error(), `(a+)+`) || visits != 2 {
		t.Errorf("got %v after %d matches, want an error that names the pattern after 2", err, visits)
	}
	r.patience = searchTime
	if found, err := r.Matches([]byte("aaab")); !found || err != nil {
		t.Errorf("the next match gave %v, %v", found, err)
	}
}

func TestRegexASCIISets(t *testing.T) {
	for pattern, want := range map[string][2]string{
		" ": {" ", ""}, `\|`: {"|", ""}, `[;,]`: {",;", ""}, `(?i)a`: {"Aa", ""}, `\s+`: {"", "\t\n\v\f\r "},
		"|": {}, ".": {}, "aa": {}, "é": {}, `\W`: {}, "a+?": {}, "(a)": {}, "": {},
	} {
		r, err := CompileRegex(pattern)
		if err != nil {
			t.Fatal(err)
		}
		var got [2]string
		if set, ok := r.ASCIISet(); ok {
			got[0] = set
		}
		if set, ok := r.ASCIIRun(); ok {
			got[1] = set
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

// The expectations follow the documentation of Matcher.appendReplacement.
func TestRegexReplacementGroups(t *testing.T) {
	r, _ := CompileRegex(`(?<first>a)(b)?`)
	for replacement, want := range map[string]string{`$2$1`: "ba a", `${first}$10`: "aa0 aa0", `$3`: "", `$`: "", `\`: ""} {
		got, err := r.ReplaceAll(nil, []byte("ab a"), []byte(replacement))
		if (err != nil) != (want == "") || err == nil && string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", replacement, got, err, want)
		}
	}
}

func FuzzCompileRegex(f *testing.F) {
	for _, seed := range []string{`(?i)[a-c&&[^b]]+\1`, `(?<n>\p{L}{2,})\k<n>\Q*\E$`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		if _, err := CompileRegex(pattern); err != nil && diag.From(err).Kind == diag.Bug {
			t.Fatal(err)
		}
	})
}
