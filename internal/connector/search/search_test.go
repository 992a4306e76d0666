package search_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/connector/search"
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/query"
	"github.com/sengi-project/sengi/internal/connector/search/searchtest"
	"github.com/sengi-project/sengi/internal/diag"
)

// values makes a document of each.
func values(kind index.Kind, texts ...string) func(*search.Draft) error {
	return func(draft *search.Draft) (err error) {
		for _, text := range texts {
			draft.Add("f", kind, []byte(text))
			err = errors.Join(err, draft.End())
		}
		return err
	}
}

func corpus(seed uint64, size int) (*searchtest.Corpus, func(*search.Draft) error) {
	c := searchtest.NewCorpus(seed, 12)
	c.Awkward = true
	var documents []byte
	for id := range size {
		documents = c.AppendDocument(documents, id)
	}
	return c, func(draft *search.Draft) error { return searchtest.Fill(documents, draft) }
}

func wantMatches(t *testing.T, x *search.Index, text string, want ...int32) {
	t.Helper()
	if got := must(must(x.Search(text, query.Options{})).Matches(t.Context())); !slices.Equal(got, want) {
		t.Errorf("%s matches %v, want %v", text, got, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

// With no limit nothing is skipped.
func TestSkippingChangesNoHit(t *testing.T) {
	c, fill := corpus(2, 20_000)
	store := newStore(t)
	store.Settings.Memory = 160 << 20
	x := build(t, store, fill)
	for i, q := range append(c.Typical(2), c.Random(150)...) {
		s, err := x.Search(q.Query, q.Options())
		if err != nil {
			continue
		}
		all, limit := must(s.Top(t.Context(), math.MaxInt32)), []int{1, 10, 300}[i%3]
		if best := must(s.Top(t.Context(), limit)); !slices.Equal(best, all[:min(limit, len(all))]) {
			t.Errorf("%s: the best %d are not the first of all", q, limit)
		}
	}
}

func TestNumbersAreComparedExactly(t *testing.T) {
	x := build(t, newStore(t), values(index.Number, "-Infinity", "-9223372036854775808", "-9007199254740993", "-1.5", "-0.0", "0", "1e2", "100",
		"9007199254740992", "9007199254740993", "9223372036854775806", "9223372036854775807", "1e19", "NaN"))
	wantMatches(t, x, "f:9007199254740993", 9)
	wantMatches(t, x, "f:{9007199254740992 TO 9223372036854775807}", 9, 10)
	wantMatches(t, x, "f:[9223372036854775807 TO *]", 11, 12)
	wantMatches(t, x, "f:{* TO -9007199254740992]", 0, 1, 2)
	wantMatches(t, x, `f:(0 100.0 \-1.5)`, 3, 4, 5, 6, 7)
	wantMatches(t, x, "f:[5 TO 1]")
	_, err := x.Search("f:ten", query.Options{})
	wantError(t, err, "f holds numbers, and ten is not one")
}

func TestKeywordsAreWhole(t *testing.T) {
	x := build(t, newStore(t), values(index.Keyword, "", "New York", "new", "\xff", "a\x00", "a", "ninebytes", "ninebyteS"))
	wantMatches(t, x, `"" "New York"`, 0, 1)
	wantMatches(t, x, "a new", 2, 5)
	wantMatches(t, x, "ninebytes", 6)
	wantMatches(t, x, "{a TO new}", 4)
	wantMatches(t, x, "?", 3, 5)
	wantMatches(t, x, "/a?/", 0, 5)
	wantMatches(t, x, "*", 0, 1, 2, 3, 4, 5, 6, 7)
}

func TestAFieldMayHoldSeveralKinds(t *testing.T) {
	x := build(t, newStore(t), func(draft *search.Draft) error {
		return errors.Join(values(index.Text, "flat 7", "none")(draft), values(index.Number, "7.0")(draft), values(index.Keyword, "true")(draft))
	})
	wantMatches(t, x, "f:7", 0, 2)
	wantMatches(t, x, "f:(none true)", 1, 3)
	wantMatches(t, x, "f:*", 0, 1, 2, 3)
}

func TestHighlights(t *testing.T) {
	const text = "The quick Fox, and the slow fox's quick friend"
	x := build(t, newStore(t), values(index.Text, text))
	for q, want := range map[string]string{
		"fox -slow": "Fox", `"quick fox"`: "quick Fox", `"the friend"~3`: "the friend", `"the friend"~2`: "", "f*": "Fox fox's friend",
		"quack~1": "quick quick", "/s.*/ AND [a TO b]": "and slow", "other:fox": "", "*:*": "",
	} {
		var words []string
		for _, span := range must(must(x.Search(q, query.Options{})).Highlights("f", []byte(text))) {
			words = append(words, text[span.Start:span.End])
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s highlights %q, want %q", q, got, want)
		}
	}
}

func TestPassages(t *testing.T) {
	for _, c := range []struct{ text, query, want string }{
		{"red one two three four five red hen six seven eight", "red hen", "five red hen six"},
		{"one two three four five six seven", "none", "one two three four"},
		{"one two three four five six hen", "hen", "four five six hen"},
		{"一二三四五六七八九十一二三四五", "八", "六七八九十"},
		{"", "a", ""},
	} {
		x, text := build(t, newStore(t), values(index.Text, c.text)), []byte(c.text)
		span := search.Passage(text, must(must(x.Search(c.query, query.Options{})).Highlights("f", text)), 18)
		if got := c.text[span.Start:span.End]; got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func TestOnlyAWholeIndexReplacesAnother(t *testing.T) {
	store, again := newStore(t), search.Build{Path: "index", Replace: true}
	store.Settings.Memory = 1
	old := build(t, store, values(index.Text, "old"))
	_, fill := corpus(3, 2000)
	ctx, cancel := context.WithCancel(t.Context())
	for part, failing := range map[string]func(*search.Draft) error{
		"the input broke": func(draft *search.Draft) error { return errors.Join(fill(draft), errors.New("the input broke")) },
		"longer than":     values(index.Keyword, strings.Repeat("k", index.MaxKeywordBytes+1)),
		"more than 1000 different fields": func(draft *search.Draft) (err error) {
			for i := 0; i < 100_000 && err == nil; i++ {
				draft.Add(fmt.Sprint(i), index.Text, nil)
				err = draft.End()
			}
			return err
		},
	} {
		_, err := store.Build(ctx, again, failing)
		wantError(t, err, part)
	}
	_, err := store.Build(ctx, again, func(draft *search.Draft) error { defer cancel(); return fill(draft) })
	wantError(t, err, "canceled")
	_, err = store.Build(t.Context(), search.Build{Path: "index"}, fill)
	wantError(t, err, "already exists")
	still := must(store.Open("index"))
	defer still.Close()
	wantMatches(t, still, "old", 0)

	wantMatches(t, build(t, store, values(index.Text, "new", "old")), "old", 1)
	wantMatches(t, old, "old", 0)
	wantMatches(t, build(t, store, values(index.Text)), "*:*")

	if err := store.Storage.Put("index/notes", strings.NewReader("mine"), false); err != nil {
		t.Fatal(err)
	}
	_, err = store.Build(t.Context(), again, fill)
	wantError(t, err, "is not a search index")
}

func TestDamageIsNeverACrash(t *testing.T) {
	store := newStore(t)
	c, fill := corpus(4, 300)
	must(store.Build(t.Context(), search.Build{Path: "index"}, fill))
	name, cases := must(store.Storage.Direct("index/search-index")), append(c.Typical(1), searchtest.Case{Query: "*:*"}, searchtest.Case{Query: "*"})
	whole := must(os.ReadFile(name))
	use := func(content []byte) (problems error) {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
		x, err := store.Open("index")
		if err != nil {
			return err
		}
		defer x.Close()
		for _, q := range cases {
			hits, err := must(x.Search(q.Query, q.Options())).Top(t.Context(), 10)
			for i := 0; i < len(hits) && err == nil; i++ {
				_, err = x.Document(hits[i].Doc)
			}
			if err != nil {
				problems = err
			}
		}
		return problems
	}
	wantError(t, use(whole[:len(whole)-1]), "damaged")
	wantError(t, use(nil), "cannot be read")
	wantError(t, use(bytes.Replace(whole, []byte("search\x01"), []byte("search\x02"), 1)), "has format 2, and this sengi reads format 1")
	random, noticed := rand.New(rand.NewPCG(1, 1)), 0
	for range 100 {
		content := bytes.Clone(whole)
		for range 40 {
			content[16+random.IntN(len(content)-1000)] = byte(random.Uint32())
		}
		if err := use(content); err != nil {
			if noticed++; diag.From(err).Kind != diag.BadData {
				t.Error(err)
			}
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func FuzzSearch(f *testing.F) {
	c, fill := corpus(5, 200)
	x := build(f, newStore(f), fill)
	for _, q := range c.Random(24) {
		f.Add(q.Query)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var hits []search.Hit
		s, err := x.Search(text, query.Options{})
		if err == nil {
			hits, err = s.Top(t.Context(), 1000)
		}
		if err != nil {
			if kind := diag.From(err).Kind; kind != diag.UserError && kind != diag.Unsupported {
				t.Fatal(err)
			}
		} else if count, err := s.Count(t.Context()); err == nil && count != len(hits) {
			t.Fatalf("%d hits, but a count of %d", len(hits), count)
		}
	})
}

func FuzzIndexFile(f *testing.F) {
	store := newStore(f)
	c, fill := corpus(4, 8)
	must(store.Build(f.Context(), search.Build{Path: "index"}, fill))
	name, cases := must(store.Storage.Direct("index/search-index")), append(c.Typical(1), searchtest.Case{Query: "*"})
	whole := must(os.ReadFile(name))
	f.Add(uint16(20), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint16, damage []byte) {
		content := bytes.Clone(whole)
		copy(content[int(at)%len(content):], damage)
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
		x, err := store.Open("index")
		if err != nil {
			return
		}
		defer x.Close()
		for _, q := range cases {
			s, err := x.Search(q.Query, q.Options())
			var hits []search.Hit
			if err == nil {
				hits, err = s.Top(t.Context(), 10)
			}
			for i := 0; i < len(hits) && err == nil; i++ {
				_, err = x.Document(hits[i].Doc)
			}
			if err != nil && diag.From(err).Kind == diag.Bug {
				t.Error(err)
			}
		}
	})
}
