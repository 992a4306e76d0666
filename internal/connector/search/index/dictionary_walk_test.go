package index

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blevesearch/vellum"

	"github.com/sengi-project/sengi/internal/connector/search/pattern"
)

// The expected terms are those that went in, tried one by one.
func TestWalkFindsWhatVellumWrote(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune("éß東😀")
	for c := range rune(128) {
		letters = append(letters, c)
	}
	for _, size := range []int{1, 2, 30, 5000} {
		set := map[string]bool{}
		for len(set) < size {
			term := ""
			for range random.IntN(7) {
				term += string(letters[random.IntN(1+random.IntN(len(letters)))])
			}
			set[term] = true
		}
		var dictionary bytes.Buffer
		var postings []byte
		builder, err := vellum.New(&dictionary, &vellum.BuilderOpts{Encoder: 1})
		must(err)
		terms := slices.Sorted(maps.Keys(set))
		for i, term := range terms {
			must(builder.Insert([]byte(term), uint64(len(postings))))
			postings = AppendSized(append(postings, byte(1+i%100)), make([]byte, i%40))
		}
		must(builder.Close())
		f := SegmentField{fieldEntry: fieldEntry{Dictionary: len(postings), Norms: len(postings) + dictionary.Len()}, data: append(postings, dictionary.Bytes()...)}
		for i, automaton := range []*pattern.Automaton{pattern.Wildcard("*"), pattern.Wildcard("?*é"), pattern.Wildcard("*a?"), pattern.Fuzzy("ß東a", 2)} {
			var got []string
			f.EachMatch(automaton, func(text []byte, term Term) bool {
				if got = append(got, string(text)); len(term.data) != len(f.Find(text).data) {
					t.Errorf("%q has another term's postings", text)
				}
				return true
			})
			want := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return automaton.Distance([]byte(term)) < 0 })
			if !slices.Equal(got, want) || i == 0 && len(got) != size {
				t.Errorf("pattern %d of %d terms: got %.200q, want %.200q", i, size, strings.Join(got, " "), strings.Join(want, " "))
			}
		}
	}
}
