package syntax

import (
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Unnamed is the alias that => assigns to.
const Unnamed = "____RESERVED____"

func (p *parser) statement() Statement {
	first := p.next
	p.operatorKeyword, p.afterComment = first, proseAfterComment(p.script.Text, first.Start)
	assigns := first.kind == nameToken && strings.HasPrefix(strings.TrimLeft(p.script.Text[first.End:], " \t\r\n"), "=")
	var statement Statement
	switch {
	case !assigns && first.is(strings.Fields(commands)...), first.is(`\`):
		return p.command()
	case assigns || first.isFreeName() && p.peek().is("="):
		alias := p.name("an alias")
		p.expect("=")
		statement = p.assignment(alias)
	case p.accept("split"):
		statement = p.split(first.Span)
	case first.is("define") && startsMacroDefinition(p.script.Text, first.Start):
		statement = p.macroDefinition()
	case p.accept("define"):
		statement = p.define(first.Span)
	case p.accept("import"):
		statement = &Import{p.quoted("a file")}
	case p.accept("assert"):
		statement = p.assert(first.Span)
	case first.isFreeName() && p.peek().is("("):
		statement = p.macroCall(nil)
	case first.isFreeName() && p.peek().is(","):
		outputs := list(p, func() Word { return p.name("an alias") })
		if !p.next.is("=") && p.afterComment != (Span{}) {
			p.fail(p.afterComment, diag.Errorf("this line is not a statement"))
		}
		p.expect("=")
		statement = p.macroCall(outputs)
	case p.accept("=>"):
		statement = p.assignment(Word{first.Span, Unnamed})
	case first.is("store"), first.is(strings.Fields(operators)...):
		statement = p.assignment(Word{Span: first.Span})
	default:
		p.misspelt("a statement", commands+" define import split store")
	}
	// A block ends its statement by itself.
	if p.script.Text[p.last.Start:p.last.End] != "}" && !p.next.is(";") {
		p.missingSemicolon()
	}
	return statement
}

func (p *parser) missingSemicolon() {
	if strings.ContainsAny(p.script.Text[p.last.End:p.next.Start], "\r\n") {
		p.fail(Span{p.last.End, p.last.End}, diag.Errorf("expected ; at the end of this statement"))
	}
	p.unexpected(";")
}

// misspelt fails at the next token, suggesting the nearest of the keywords.
func (p *parser) misspelt(wanted, keywords string) {
	if nearest := diag.Nearest(p.next.Text, strings.Fields(keywords)); nearest != "" && p.next.kind == nameToken {
		p.fail(p.next, diag.Errorf("expected %s, not %s", wanted, p.next.Text).WithHint("Did you mean %s?", strings.ToUpper(nearest)))
	}
	p.unexpected(wanted)
}

func (p *parser) assignment(alias Word) Statement {
	if keyword := p.next; p.accept("store") {
		store := &Store{Span: keyword.Span, Input: p.input()}
		p.expect("into")
		store.Path, store.Using = p.quoted("a path"), p.using()
		p.parallel()
		return store
	}
	switch {
	case p.next.is("("), p.next.isFreeName() && p.peek().is(";"):
		return &Assign{alias.Span, alias.Text, p.input()}
	case p.next.isFreeName() && !p.next.is("rank", "cube") && p.peek().is("("):
		return p.macroCall([]Word{alias})
	}
	return &Assign{alias.Span, alias.Text, p.operator()}
}

func (p *parser) split(keyword Span) *Split {
	split := &Split{Span: keyword, Input: p.input()}
	p.expect("into")
	for {
		branch := Branch{Alias: p.name("an alias")}
		if len(split.Branches) > 0 && p.accept("otherwise") {
			branch.All = p.accept("all")
		} else {
			p.expect("if")
			branch.Condition = p.condition()
		}
		if split.Branches = append(split.Branches, branch); branch.Condition == nil || !p.accept(",") {
			return split
		}
	}
}

func (p *parser) define(keyword Span) *Define {
	name := p.name("a name")
	if p.next.is("`") {
		return &Define{Span: keyword, Name: name.Text, Program: p.definedProgram()}
	}
	return &Define{Span: keyword, Name: name.Text, Function: p.function()}
}

func (p *parser) using() *Function {
	if !p.accept("using") {
		return nil
	}
	return p.function()
}

func (p *parser) function() *Function {
	function := &Function{Name: p.className()}
	if p.accept("(") {
		function.Args = enclosed(p, func() Word { return p.quoted("an argument") }, ")")
	}
	return function
}

func (p *parser) className() Word {
	for name := (Word{Span: p.next.Span}); ; name.Text += p.take().Text {
		if p.next.kind != nameToken {
			p.unexpected("a function's name")
		}
		name.Text += p.take().Text
		if name.End = p.last.End; !p.next.is(".", "$") {
			return name
		}
	}
}
