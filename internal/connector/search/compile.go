package search

import (
	"slices"

	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/query"
)

// compile makes a query's matcher, or nil if nothing can match. With a boost of 0 it does no scoring.
func (s *Search) compile(q *query.Query, boost float32) matcher {
	boost *= q.Boost
	totals := s.index.reader.Totals(q.Field)
	switch {
	case q.Op == query.Boolean:
		return s.compileBoolean(q, boost)
	case q.Op == query.All:
		return &setMatcher{score: boost, mark: markAll}
	case totals == nil || totals.Documents == 0 && q.Op != query.Numbers:
		return nil
	case q.Op == query.Fuzzy:
		return s.compileChoices(s.appendChoices(nil, q, boost))
	case q.Op == query.Words:
		return s.compileWords(q, bm25{field: q.Field, totals: totals, weight: boost, worth: totals.Worth()})
	}
	var postings index.Postings
	return &setMatcher{score: boost, mark: func(segment *index.Segment, set index.Set) {
		switch f := segment.Field(q.Field); {
		case f == nil:
		case q.Op == query.Numbers:
			f.MarkNumbers(set, q.Numbers)
		case q.Op == query.Range:
			f.EachBetween(q.From, q.To, func(term index.Term) { postings.Mark(set, term) })
		default:
			f.EachMatch(q.Automaton, func(_ []byte, term index.Term) bool { postings.Mark(set, term); return true })
		}
	}}
}

func markAll(segment *index.Segment, set index.Set) {
	for i := range set {
		set[i] = 1<<(segment.Documents-int32(64*i)) - 1
	}
}

// compileBoolean groups the clauses as Lucene does, which decides where sums are rounded.
func (s *Search) compileBoolean(q *query.Query, boost float32) matcher {
	var required, optional, prohibited []matcher
	for _, c := range q.Clauses {
		switch c.Occur {
		case query.Should:
			optional = s.appendAny(optional, c.Query, boost)
		case query.MustNot:
			prohibited = s.appendAny(prohibited, c.Query, 0)
		default:
			m := s.compile(c.Query, boost)
			if required = append(required, m); m == nil {
				return nil
			}
		}
	}
	switch scratch := s.index.scratch; {
	case len(required)+len(optional) == 0:
		return nil
	case len(required) > 0 && boost == 0:
		return newBoolean(scratch, required, nil, prohibited)
	case len(required) > 0 && len(optional) > 0:
		return newBoolean(scratch, []matcher{newBoolean(scratch, required, nil, nil)}, []matcher{s.compileChoices(optional)}, prohibited)
	default:
		return newBoolean(scratch, required, optional, prohibited)
	}
}

func (s *Search) compileChoices(choices []matcher) matcher {
	if len(choices) == 0 {
		return nil
	}
	return newBoolean(s.index.scratch, nil, choices, nil)
}

// appendAny adds matchers of which any will do for a query. The more of those there are, the more can be skipped.
func (s *Search) appendAny(dst []matcher, q *query.Query, boost float32) []matcher {
	if q.Boost == 1 && q.Op == query.Fuzzy {
		return s.appendChoices(dst, q, boost)
	} else if q.Boost == 1 && q.Op == query.Boolean && !slices.ContainsFunc(q.Clauses, func(c query.Clause) bool { return c.Occur != query.Should }) {
		for _, c := range q.Clauses {
			dst = s.appendAny(dst, c.Query, boost)
		}
	} else if m := s.compile(q, boost); m != nil {
		dst = append(dst, m)
	}
	return dst
}

// lookUp finds a term in each segment, and counts its documents.
func (s *Search) lookUp(field index.Field, text string) (terms map[*index.Segment]index.Term, documents int) {
	terms = map[*index.Segment]index.Term{}
	for _, segment := range s.index.reader.Segments {
		term := segment.Field(field).Find([]byte(text))
		terms[segment], documents = term, documents+term.Count
	}
	return terms, documents
}

func (s *Search) compileWords(q *query.Query, scorer bm25) matcher {
	phrase, sum, lastOf := &phraseMatcher{slop: q.Slop}, 0.0, map[string]*phraseWord{}
	for i, text := range q.Terms {
		terms, documents := s.lookUp(q.Field, text)
		if documents == 0 {
			return nil
		} else if len(q.Terms) == 1 {
			scorer.weight *= rarity(documents, scorer.totals)
			return &termMatcher{bm25: scorer, terms: terms}
		}
		word := &phraseWord{terms: terms, offset: int32(i)}
		if twin := lastOf[text]; twin != nil {
			twin.twin, word.twinsBefore = word, twin.twinsBefore+1
		}
		phrase.words, lastOf[text], sum = append(phrase.words, word), word, sum+float64(rarity(documents, scorer.totals))
	}
	scorer.weight *= float32(sum)
	phrase.bm25 = scorer
	return phrase
}

// appendChoices adds a matcher for each spelling. All count as no rarer than the commonest, so that a misspelling does not outrank it.
func (s *Search) appendChoices(dst []matcher, q *query.Query, boost float32) []matcher {
	all, commonest, totals := s.spellings(q), 0, s.index.reader.Totals(q.Field)
	for _, near := range all {
		commonest = max(commonest, near.documents)
	}
	for _, near := range all {
		weight := float32(boost*max(near.similarity, 0)) * rarity(commonest, totals)
		dst = append(dst, &termMatcher{bm25: bm25{field: q.Field, totals: totals, weight: weight, worth: totals.Worth()}, terms: near.terms})
	}
	return dst
}
