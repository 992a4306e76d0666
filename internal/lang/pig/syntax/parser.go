package syntax

import (
	"cmp"
	"iter"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// MaxDepth limits how deeply expressions, types and operators nest.
const MaxDepth = 500

// parser descends recursively, with one token of lookahead in next. The first
// error unwinds it with a panic that Parse recovers, as in go/parser.
type parser struct {
	// operatorKeyword starts the statement's latest operator.
	operatorKeyword token
	script          *Script
	next            token
	// last is the span of the token before next.
	last  Span
	depth int
	// keywordsAreNames is for a schema that stands alone, which may hold a field called group.
	keywordsAreNames bool
	// afterComment is the statement's first line, if that may be the rest of a comment that was wrapped.
	afterComment Span
}

type failure struct{ err error }

// Parsed is a statement and all of its text.
type Parsed struct {
	Statement Statement
	Text      Span
}

// Parse reads the text that was last added to a script. Pig Latin that sengi lacks is a diag.Unsupported error.
func Parse(script *Script, text Span) (statements []Parsed, err error) {
	err = parse(script, text, func(p *parser) {
		for p.next.kind != endToken {
			if first := p.next; !p.accept(";") {
				statements = append(statements, Parsed{p.statement(), p.since(first)})
			}
		}
	})
	return statements, err
}

// ParseEach is Parse that goes on after a statement that it cannot read. With its error comes only that statement's Text.
func ParseEach(script *Script, text Span) iter.Seq2[Parsed, error] {
	return func(yield func(Parsed, error) bool) {
		// The text need not stay the script's last while its statements are dealt with.
		frozen := &Script{Text: script.Text, segments: script.segments}
		for start := text.Start; start < text.End; {
			statements, err := Parse(frozen, Span{start, text.End})
			for _, statement := range statements {
				if start = statement.Text.End; !yield(statement, nil) {
					return
				}
			}
			if err == nil {
				return
			}
			end := nextStatement(frozen.Text, &start)
			if !yield(Parsed{Text: Span{start, end}}, err) {
				return
			}
			start = end
		}
	}
}

// nextStatement moves an offset to the start of the next statement, and guesses its end.
func nextStatement(text string, start *int) (end int) {
	for at := skipComments(text, *start); at >= 0 && at < len(text); at = skipComments(text, at+1) {
		if *start = at; text[at] == ';' {
			continue
		} else if !startsPigLatin(text, at) {
			return max(lineEnd(text, at), at+1)
		} else if end = statementEnd(text, at); end > at {
			return end
		}
		break
	}
	return len(text)
}

// ParseSchema reads fields with commas between them, as a script's function declares its result.
func ParseSchema(script *Script, source *diag.Source) (fields []Field, err error) {
	start := len(script.Text)
	script.write(source.Text, origin{source: source}, false)
	err = parse(script, Span{start, len(script.Text)}, func(p *parser) {
		p.keywordsAreNames = true
		if fields = list(p, p.field); p.next.kind != endToken {
			p.unexpected("a comma")
		}
	})
	return fields, err
}

func parse(script *Script, text Span, read func(*parser)) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			err = problem.err
		default:
			panic(problem)
		}
	}()
	p := &parser{script: script, last: Span{text.Start, text.Start}}
	p.next = p.scan(text.Start)
	read(p)
	return nil
}

func (p *parser) fail(at Node, err *diag.Error) {
	if start := at.Where().Start; err.Kind == diag.UserError && p.afterComment.Start <= start && start < p.afterComment.End {
		err = err.WithHint("%s", strings.TrimSpace(err.Hint+"\nIf this line is the rest of the comment above it, start it with -- too."))
	}
	panic(failure{err.At(p.script.Position(at))})
}

func (p *parser) refuse(at Node, what string) {
	p.fail(at, diag.New(diag.Unsupported, "sengi does not run %s", what))
}

func (p *parser) unexpected(wanted string) {
	if p.next.kind == endToken {
		p.fail(Span{p.last.End, p.last.End}, diag.Errorf("expected %s, but the script ends", wanted))
	}
	problem := diag.Errorf("expected %s, not %s", wanted, p.script.Text[p.next.Start:p.next.End])
	if advice := p.habit(); advice != "" {
		problem = problem.WithHint("%s", advice)
	}
	p.fail(p.next, problem)
}

func (p *parser) take() token {
	taken := p.next
	p.last, p.next = taken.Span, p.scan(taken.End)
	return taken
}

func (p *parser) peek() token { return p.scan(p.next.End) }

func (p *parser) accept(words ...string) bool {
	found := p.next.is(words...)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(strings.NewReplacer(",", "a comma").Replace(strings.ToUpper(word)))
	}
}

// since spans from the start of a node to the end of the last token.
func (p *parser) since(start Node) Span { return Span{start.Where().Start, p.last.End} }

// nest counts one more level. The caller restores p.depth.
func (p *parser) nest() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.next, diag.Errorf("this nests more than %d levels deep", MaxDepth).WithHint("Break it into several statements."))
	}
}

func (p *parser) restoreDepth(depth int) { p.depth = depth }

// list parses one or more items with commas between them.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// enclosed parses a list that may be empty, and the symbol that closes it.
func enclosed[T any](p *parser, item func() T, closer string) (items []T) {
	if !p.next.is(closer) {
		items = list(p, item)
	}
	if !p.accept(closer) {
		p.unexpected("a comma or " + closer)
	}
	return items
}

// reserved holds the keywords of QueryLexer.g that cannot be names.
const reserved = " all and as asc assert bag bigdecimal biginteger boolean by bytearray cache case chararray cogroup cross" +
	" datetime define dense desc distinct double eq false filter flatten float foreach full generate group gt gte if import" +
	" inner input int into invoke is join left limit load long lt lte map mapreduce matches native neq not null onschema or" +
	" order otherwise outer output parallel partition register returns right rollup sample ship split stderr stdin stdout" +
	" store stream through true tuple union using void "

func (t token) isFreeName() bool {
	return t.kind == nameToken && !strings.Contains(reserved, " "+strings.ToLower(t.Text)+" ")
}

func (p *parser) name(wanted string) Word {
	if p.next.kind == nameToken && !p.next.isFreeName() && !p.keywordsAreNames {
		p.fail(p.next, diag.Errorf("expected %s, not the keyword %s", wanted, p.next.Text).WithHint("%s", cmp.Or(p.habit(), "A keyword cannot be used as a name.")))
	}
	if p.next.kind != nameToken {
		p.unexpected(wanted)
	}
	return p.take().Word
}

func (p *parser) quoted(wanted string) Word {
	if p.next.kind != stringToken {
		p.unexpected(wanted + " in single quotes")
	}
	return p.take().Word
}
