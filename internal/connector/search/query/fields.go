package query

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/connector/search/analysis"
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/pattern"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
)

// This file says what a term, a phrase or a range asks of each kind of field.

// scope is the fields that a clause is about. There is at least one.
type scope struct {
	fields []index.Field
	// everything is the field *, which only *:* has a use for.
	everything bool
}

func (p *parser) fieldsWith(wanted func(index.Field) bool) []index.Field {
	return slices.DeleteFunc(slices.Clone(p.Fields), func(f index.Field) bool { return f.Kind == index.Stored || !wanted(f) })
}

func (p *parser) defaultScope() (in scope) {
	for _, name := range p.Default {
		in.fields = append(in.fields, p.scopeOf(token{}, name).fields...)
	}
	for _, kind := range []index.Kind{index.Text, index.Keyword, index.Number} {
		if len(in.fields) == 0 {
			in.fields = p.fieldsWith(func(f index.Field) bool { return f.Kind == kind })
		}
	}
	if len(in.fields) == 0 {
		in.fields = []index.Field{{}}
	}
	return in
}

func (p *parser) scopeOf(at token, name string) scope {
	if fields := p.fieldsWith(func(f index.Field) bool { return f.Name == name }); len(fields) > 0 {
		return scope{fields: fields}
	}
	if name != "*" || p.tokens[0].kind != star {
		p.warn(at, FieldHint(name, p.fieldsWith(func(index.Field) bool { return true })), "nothing is indexed under the field %s", name)
	}
	return scope{[]index.Field{{Name: name}}, name == "*"}
}

// FieldHint is the next step after a wrong name.
func FieldHint(name string, fields []index.Field) string {
	var names []string
	for _, f := range fields {
		if !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	if hint := diag.DidYouMean(name, names); hint != "" {
		return hint
	}
	if len(names) == 0 {
		return ""
	} else if len(names) > 20 {
		names = append(names[:20], "...")
	}
	return "The fields are: " + strings.Join(names, ", ")
}

func (p *parser) analyzes(f index.Field) bool {
	return f.Kind == index.Text || f.Kind == index.Keyword && p.AnalyzeKeywords
}

func (p *parser) normalized(f index.Field, text string) string {
	if p.analyzes(f) {
		return analysis.Normalize(text)
	}
	return text
}

func anyOf(queries ...*Query) *Query {
	q := &Query{Boost: 1}
	for _, member := range queries {
		q.Clauses = append(q.Clauses, Clause{Should, member})
	}
	return q
}

// leaf completes a query on one field, and counts it.
func (p *parser) leaf(at token, f index.Field, q Query) *Query {
	if p.terms += max(len(q.Terms), 1); p.terms > MaxTerms {
		p.fail(at, diag.New(diag.Unsupported, "the query has more than %d terms", MaxTerms).WithHint("A word counts once for each field that it is looked for in."))
	}
	q.Field, q.Boost = f, 1
	return &q
}

// inEach joins what ask gives for each field. It is nil if that always is.
func inEach(in scope, ask func(index.Field) *Query) *Query {
	var queries []*Query
	for _, f := range in.fields {
		if q := ask(f); q != nil {
			queries = append(queries, q)
		}
	}
	switch len(queries) {
	case 0:
		return nil
	case 1:
		return queries[0]
	default:
		return anyOf(queries...)
	}
}

// notNumeric fails unless there are other fields for the clause to match in.
func (p *parser) notNumeric(in scope, f index.Field, at token) *Query {
	if len(in.fields) == 1 {
		p.fail(at, diag.Errorf("%s holds numbers, and %s is not one", f.Name, at.text).WithHint(`Write %[1]s:5, %[1]s:\-5 or %[1]s:[5 TO *].`, f.Name))
	}
	return anyOf()
}

// whole asks for one value of a field that is not cut into words.
func (p *parser) whole(in scope, f index.Field, at token, text string) *Query {
	if f.Kind == index.Keyword {
		return p.leaf(at, f, Query{Op: Words, Terms: []string{text}})
	}
	key, ok := index.ParseNumber([]byte(text))
	if !ok {
		return p.notNumeric(in, f, at)
	}
	return p.leaf(at, f, Query{Op: Numbers, Numbers: index.NumberRange{Low: key, High: key}})
}

// words is for text outside quotes, which may hold several. In several fields Lucene makes those optional, whatever the default.
func (p *parser) words(in scope, at token, text string) *Query {
	analyzed := slices.DeleteFunc(slices.Clone(in.fields), func(f index.Field) bool { return !p.analyzes(f) })
	var queries []*Query
	for _, word := range analysis.Terms(text) {
		if q := inEach(scope{fields: analyzed}, func(f index.Field) *Query { return p.leaf(at, f, Query{Op: Words, Terms: []string{word}}) }); q != nil {
			queries = append(queries, q)
		}
	}
	for _, f := range in.fields {
		if !p.analyzes(f) {
			queries = append(queries, p.whole(in, f, at, text))
		}
	}
	if len(queries) == 0 {
		return nil
	} else if len(queries) == 1 {
		return queries[0]
	}
	q := anyOf(queries...)
	for i := 0; i < len(q.Clauses) && len(in.fields) == 1; i++ {
		q.Clauses[i].Occur = p.usual()
	}
	return q
}

// single is for one token, and the tilde after it if there is one.
func (p *parser) single(in scope, t, nearness token) *Query {
	if t.kind == quoted {
		return p.phrase(in, t, nearness)
	}
	text := p.plain(t)
	switch {
	case t.kind == star && in.everything:
		return p.leaf(t, index.Field{}, Query{Op: All})
	case (t.kind == term || t.kind == bareOperator) && nearness.kind != tilde:
		return p.words(in, t, text)
	case t.kind != prefix && utf8.RuneCountInString(t.text) > pattern.MaxLength:
		p.fail(t, diag.New(diag.Unsupported, "a pattern or a fuzzy term has more than %d characters", pattern.MaxLength))
	case t.kind == prefix, t.kind == wildcard:
		p.doubtPattern(in, t, text)
	}
	return inEach(in, func(f index.Field) *Query {
		switch {
		case t.kind == star && f.Kind == index.Number:
			return p.numbersBetween(in, f, t, t, index.NumberRange{})
		case f.Kind == index.Number:
			return p.notNumeric(in, f, token{text: t.text + nearness.text, start: t.start, end: max(t.end, nearness.end)})
		case t.kind == star:
			return p.leaf(t, f, Query{Op: Range})
		case t.kind == prefix:
			start := p.normalized(f, text[:len(text)-1])
			end := []byte(start)
			end[len(end)-1]++
			return p.leaf(t, f, Query{Op: Range, From: []byte(start), To: end})
		case t.kind == wildcard:
			return p.leaf(t, f, Query{Op: Pattern, Automaton: pattern.Wildcard(p.normalizedWildcard(f, t.text))})
		case t.kind == regexp:
			automaton, err := pattern.Regexp(p.normalized(f, t.text[1:len(t.text)-1]))
			if err != nil {
				p.fail(t, diag.From(err))
			}
			return p.leaf(t, f, Query{Op: Pattern, Automaton: automaton})
		default:
			word := p.normalized(f, text)
			edits := p.edits(nearness, word)
			return p.leaf(t, f, Query{Op: Fuzzy, Terms: []string{word}, Edits: edits, Automaton: pattern.Fuzzy(word, edits)})
		}
	})
}

// normalizedWildcard leaves escaped characters in their case.
func (p *parser) normalizedWildcard(f index.Field, text string) string {
	var result strings.Builder
	for text != "" {
		before, after, escapes := strings.Cut(text, `\`)
		result.WriteString(p.normalized(f, before))
		_, size := utf8.DecodeRuneInString(after)
		if text = after[size:]; escapes {
			result.WriteString(`\` + after[:size])
		}
	}
	return result.String()
}

// edits reads a count of edits, or an older similarity below 1.
func (p *parser) edits(nearness token, word string) int {
	given, ok := javalike.ParseFloat([]byte(nearness.text[1:]))
	switch number := float64(given); {
	case !ok:
		return pattern.MaxEdits
	case number < 0, number >= 1 && (number != math.Floor(number) || number > 1<<31):
		p.fail(nearness, diag.Errorf("~ takes a whole number of edits, or a similarity between 0 and 1"))
	case number >= 1:
		return int(min(number, pattern.MaxEdits))
	case number > 0:
		return min(int((1-number)*float64(utf8.RuneCountInString(word))), pattern.MaxEdits)
	}
	return 0
}

func (p *parser) phrase(in scope, t, nearness token) *Query {
	text, slop := p.unescaped(t, t.text[1:len(t.text)-1]), int32(0)
	terms := analysis.Terms(text)
	switch given, _ := javalike.ParseFloat([]byte(strings.TrimPrefix(nearness.text, "~"))); {
	case given <= -1 && len(terms) > 1:
		p.fail(nearness, diag.Errorf("a phrase's slop cannot be negative"))
	case given > 0:
		slop = int32(min(given, index.End))
	}
	return inEach(in, func(f index.Field) *Query {
		if !p.analyzes(f) {
			return p.whole(in, f, t, text)
		} else if len(terms) == 0 {
			return nil
		}
		return p.leaf(t, f, Query{Op: Words, Terms: terms, Slop: slop})
	})
}

// boundText is false for the * of an open end.
func (p *parser) boundText(t token) (string, bool) {
	if t.kind == quoted {
		return p.unescaped(t, t.text[1:len(t.text)-1]), true
	}
	return p.unescaped(t, t.text), t.text != "*"
}

func (p *parser) between(in scope, start, low, high, end token) *Query {
	from, hasFrom := p.boundText(low)
	to, hasTo := p.boundText(high)
	p.doubtRange(in, token{start: start.start, end: end.end}, from, to)
	return inEach(in, func(f index.Field) *Query {
		if f.Kind == index.Number {
			return p.numbersBetween(in, f, low, high, index.NumberRange{WithoutLow: hasFrom && start.text == "{", WithoutHigh: hasTo && end.text == "}"})
		}
		// A text with a zero byte added is the next in order.
		q := Query{Op: Range}
		if hasFrom {
			if q.From = []byte(p.normalized(f, from)); start.text == "{" {
				q.From = append(q.From, 0)
			}
		}
		if hasTo {
			if q.To = append([]byte{}, p.normalized(f, to)...); end.text == "]" {
				q.To = append(q.To, 0)
			}
		}
		return p.leaf(start, f, q)
	})
}

func (p *parser) numbersBetween(in scope, f index.Field, low, high token, r index.NumberRange) *Query {
	read := func(t token, ifOpen string) (index.NumberKey, bool) {
		text, given := p.boundText(t)
		if !given {
			text = ifOpen
		}
		return index.ParseNumber([]byte(text))
	}
	var ok bool
	if r.Low, ok = read(low, "-Infinity"); !ok {
		return p.notNumeric(in, f, low)
	} else if r.High, ok = read(high, "Infinity"); !ok {
		return p.notNumeric(in, f, high)
	}
	return p.leaf(low, f, Query{Op: Numbers, Numbers: r})
}
