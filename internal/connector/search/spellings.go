package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/pattern"
	"github.com/sengi-project/sengi/internal/connector/search/query"
	"github.com/sengi-project/sengi/internal/vector"
)

// maxSpellings is how many terms a fuzzy one stands for, as in Lucene's FuzzyQuery.
const maxSpellings = 50

// spelling is a term that is near a fuzzy one.
type spelling struct {
	text       string
	similarity float32
	documents  int
	terms      map[*index.Segment]index.Term
}

// compare puts the nearest first, and equals in the order of their texts.
func (s *spelling) compare(similarity float32, text []byte) int {
	if order := cmp.Compare(similarity, s.similarity); order != 0 {
		return order
	}
	return strings.Compare(s.text, vector.AsString(text))
}

func similarityOf(edits, length int) float32 {
	if edits == 0 {
		return 1
	}
	return 1 - float32(edits)/float32(length)
}

// nearest is the best spellings so far, in order. One that is among the best at the end was never out of them, and so has all its segments.
type nearest []*spelling

func (n nearest) add(similarity float32, text []byte, segment *index.Segment, term index.Term) nearest {
	at, found := slices.BinarySearchFunc(n, text, func(s *spelling, text []byte) int { return s.compare(similarity, text) })
	if at == maxSpellings {
		return n
	} else if !found {
		n = slices.Insert(n[:min(len(n), maxSpellings-1)], at, &spelling{text: string(text), similarity: similarity, terms: map[*index.Segment]index.Term{}})
	}
	if near := n[at]; near.terms[segment].Count == 0 {
		near.terms[segment], near.documents = term, near.documents+term.Count
	}
	return n
}

// spellings returns the nearest terms.
func (s *Search) spellings(q *query.Query) []*spelling {
	if known, found := s.spelt[q]; found {
		return known
	}
	var best nearest
	var stricter *pattern.Automaton
	length := utf8.RuneCountInString(q.Terms[0])
	for _, segment := range s.index.reader.Segments {
		f := segment.Field(q.Field)
		if f == nil {
			continue
		}
		take := func(text []byte, term index.Term) bool {
			best = best.add(similarityOf(q.Automaton.Distance(text), min(length, utf8.RuneCount(text))), text, segment, term)
			return true
		}
		// Once no later term with all the edits could be among the best, a much shorter walk finds the others.
		var outclassed bool
		f.EachMatch(q.Automaton, func(text []byte, term index.Term) bool {
			take(text, term)
			outclassed = q.Edits > 0 && len(best) == maxSpellings && best[maxSpellings-1].compare(similarityOf(q.Edits, length), text) <= 0
			return !outclassed
		})
		if outclassed {
			if stricter == nil {
				stricter = pattern.Fuzzy(q.Terms[0], q.Edits-1)
			}
			f.EachMatch(stricter, take)
		}
	}
	s.spelt[q] = best
	return best
}
