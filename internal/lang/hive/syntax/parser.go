package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// MaxNesting bounds the depth of a tree: parentheses, subqueries, and chains of operators or joins.
const MaxNesting = 500

// parser reads one command by recursive descent. A failure panics with a
// parseFailure, which run turns back into an error.
type parser struct {
	command *Command
	tokens  []token
	at      int
	depth   int
	// tried lists what was looked for at the current token, for the message if nothing fits.
	tried []string
	// inCatalog allows the types that no script can name: void, which an Avro schema may declare, and the intervals.
	inCatalog bool
}

type parseFailure struct{ err *diag.Error }

// Parse reads a statement.
func Parse(command *Command) (Statement, error) { return run(command, (*parser).statement) }

// ParseType reads a type as the catalog stores it.
func ParseType(text string) (types.Type, error) {
	parsed, err := run(Stored("the catalog", text), func(p *parser) Type {
		p.inCatalog = true
		return p.dataType()
	})
	return parsed.Type, err
}

func run[T any](command *Command, rule func(*parser) T) (result T, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			failure, ok := problem.(parseFailure)
			if !ok {
				panic(problem)
			}
			err = failure.err
		}
	}()
	p := &parser{command: command}
	p.tokenize()
	parsed := rule(p)
	if p.peek().kind != endToken {
		p.unexpected("the end of the statement")
	}
	return parsed, nil
}

func (p *parser) fail(span Span, format string, args ...any) {
	p.failWithHint(span, "", format, args...)
}

func (p *parser) failWithHint(span Span, hint, format string, args ...any) {
	panic(parseFailure{diag.Errorf(format, args...).At(p.command.Position(span)).WithHint("%s", hint)})
}

// refuse stops at a construct that Hive has and sengi does not.
func (p *parser) refuse(span Span, construct string) {
	panic(parseFailure{Refusal(construct).At(p.command.Position(span))})
}

// Refusal is the error for a part of HiveQL that sengi does not have.
func Refusal(construct string) *diag.Error {
	return diag.New(diag.Unsupported, "sengi's Hive does not have %s", construct)
}

// refuseAny refuses the first of the phrases that comes next.
func (p *parser) refuseAny(phrases ...string) {
	for _, phrase := range phrases {
		if length := p.match(phrase); length > 0 {
			p.refuse(Span{p.peek().Start, p.ahead(length - 1).End}, strings.ToUpper(phrase))
		}
	}
}

// unexpected fails at the next token, and suggests a keyword that it resembles.
func (p *parser) unexpected(wanted string) {
	next := p.peek()
	found := "the end of the statement"
	if next.kind != endToken {
		found = strconv.Quote(p.command.Text[next.Start:next.End])
	}
	span, hint := p.likelySlip()
	p.failWithHint(span, hint, "syntax error: expected %s, found %s", wanted, found)
}

func (p *parser) likelySlip() (Span, string) {
	next := p.peek()
	if next.kind != wordToken {
		return next.Span, ""
	}
	var firstWords []string
	for _, phrase := range p.tried {
		word, _, _ := strings.Cut(phrase, " ")
		firstWords = append(firstWords, word)
	}
	if nearest := diag.Nearest(next.text, firstWords); nearest != "" {
		return next.Span, "Did you mean " + strings.ToUpper(p.tried[slices.Index(firstWords, nearest)]) + "?"
	}
	switch next.text {
	case "select", "create", "drop", "insert", "load", "show", "use", "desc", "describe", "set":
		return next.Span, "If a new statement starts here, end the one before it with a semicolon."
	}
	// A misspelt keyword is often taken for an alias, so that the fault shows one token late.
	if before := p.tokens[max(p.at-1, 0)]; before.kind == wordToken {
		clauses := []string{"from", "where", "group", "order", "having", "limit", "join", "lateral", "union"}
		if nearest := diag.Nearest(before.text, clauses); nearest != "" && nearest != before.text {
			return Span{before.Start, next.End}, "Did you mean " + strings.ToUpper(nearest) + "?"
		}
	}
	return next.Span, ""
}

func (p *parser) ahead(n int) token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) take() token {
	next := p.peek()
	p.at, p.tried = min(p.at+1, len(p.tokens)-1), p.tried[:0]
	return next
}

// since spans from start to the last token taken.
func (p *parser) since(start Span) Span { return Span{start.Start, p.tokens[max(p.at-1, 0)].End} }

// match returns how many tokens the phrase, keywords and symbols parted by spaces, covers here, or 0.
func (p *parser) match(phrase string) int {
	length := 0
	for word := range strings.SplitSeq(phrase, " ") {
		if next := p.ahead(length); next.text != word || next.kind != wordToken && next.kind != symbolToken {
			return 0
		}
		length++
	}
	return length
}

func (p *parser) sees(phrase string) bool { return p.match(phrase) > 0 }

func (p *parser) accept(phrase string) bool {
	length := p.match(phrase)
	p.tried = append(p.tried, phrase)
	for range length {
		p.take()
	}
	return length > 0
}

func (p *parser) expect(phrase string) {
	for word := range strings.SplitSeq(phrase, " ") {
		if !p.accept(word) {
			p.unexpected(strings.ToUpper(word))
		}
	}
}

// deepen counts one more level. Callers restore the depth with `defer p.restore(p.depth)`.
func (p *parser) deepen() {
	if p.depth++; p.depth > MaxNesting {
		p.refuse(p.peek().Span, "statements nested more than "+strconv.Itoa(MaxNesting)+" levels deep")
	}
}

func (p *parser) restore(depth int) { p.depth = depth }

// isReserved lists the words that cannot be bare names because a clause starts
// with them. Hive 2 reserves many more, which older scripts use as names.
func isReserved(word string) bool {
	switch word {
	case "and", "as", "between", "case", "cross", "distinct", "else", "end", "except", "false", "from", "full", "group", "having",
		"in", "inner", "insert", "intersect", "is", "join", "lateral", "left", "like", "minus", "not", "null", "on", "or", "order",
		"outer", "over", "regexp", "right", "rlike", "select", "tablesample", "then", "true", "union", "using", "when", "where", "window", "with":
		return true
	}
	return false
}

func (p *parser) seesName() bool {
	next := p.peek()
	return next.kind == quotedToken || next.kind == wordToken && !isReserved(next.text)
}

// name reads an identifier where nothing else could stand, so any word will do.
func (p *parser) name(what string) Name {
	if next := p.peek(); next.kind != wordToken && next.kind != quotedToken || next.text == "" {
		p.unexpected(what)
	}
	next := p.take()
	return Name{next.Span, next.text}
}

// alias reads [AS] name, if that comes next.
func (p *parser) alias() Name {
	clause := p.sees("sort by") || p.sees("cluster by") || p.sees("distribute by") || p.sees("limit") && p.ahead(1).kind == numberToken
	if p.accept("as") || p.seesOldAlias() || p.seesName() && !clause && !p.seesFunctionClause() && !p.seesMapOrReduce() {
		return p.name("an alias")
	}
	return Name{}
}

func (p *parser) tableName() TableName {
	first := p.name("a table name")
	if !p.accept(".") {
		// Hive reads `db.t` as `db`.`t`.
		if database, table, ok := strings.Cut(first.Text, "."); ok {
			return TableName{first.Span, database, table}
		}
		return TableName{Span: first.Span, Table: first.Text}
	}
	second := p.name("a table name")
	return TableName{p.since(first.Span), first.Text, second.Text}
}

// text reads a string. Neighbouring strings are one.
func (p *parser) text(what string) *Text {
	start := p.peek()
	if start.kind != stringToken {
		p.unexpected(what + " in quotes")
	}
	var value strings.Builder
	for p.peek().kind == stringToken {
		value.WriteString(p.take().text)
	}
	return &Text{p.since(start.Span), value.String()}
}

// textAfter reads the string that follows an optional keyword.
func (p *parser) textAfter(keyword string) *Text {
	if !p.accept(keyword) {
		return nil
	}
	return p.text("the " + keyword)
}

func (p *parser) integer(what string) int64 {
	value, err := strconv.ParseInt(p.peek().text, 10, 64)
	if p.peek().kind != numberToken || err != nil {
		p.unexpected(what)
	}
	p.take()
	return value
}

// list reads one or more items parted by commas.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func parenthesized[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	if !p.accept(")") {
		p.unexpected("a comma or )")
	}
	return items
}

func (p *parser) columnName() Name { return p.name("a column name") }

// startsPhrase reports whether the phrase's first word comes next, so that
// expect can point at a later word that is wrong.
func (p *parser) startsPhrase(phrase string) bool {
	first, _, _ := strings.Cut(phrase, " ")
	p.tried = append(p.tried, phrase)
	return p.sees(first)
}
