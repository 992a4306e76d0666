package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

// commands are Grunt's, whose words run to a semicolon or the end of the line.
const commands = "aliases cat cd clear copyfromlocal copytolocal cp describe dump exec explain fs help history illustrate kill " +
	"ls mkdir mv pwd quit register rm rmf run set sh sql"

// Keywords lists the words of Pig Latin and Grunt, in lower case.
func Keywords() []string { return strings.Fields(commands + reserved + " cube rank") }

// Operators lists the words that can follow an alias and =, in lower case.
func Operators() []string { return strings.Fields(operators) }

// Commands lists the words that can start a statement, in lower case.
func Commands() []string { return strings.Fields(commands + " assert define import split store") }

func (p *parser) command() Statement {
	keyword := p.next.Word
	if keyword.Text == `\` {
		keyword.End = skip(p.script.Text, keyword.End, isLetter)
		shortcuts := map[string]string{`\d`: "dump", `\de`: "describe", `\e`: "explain", `\i`: "illustrate", `\q`: "quit"}
		if keyword.Text = shortcuts[strings.ToLower(p.script.Text[keyword.Start:keyword.End])]; keyword.Text == "" {
			p.next.Span = keyword.Span
			p.unexpected(`\d, \de, \e, \i or \q`)
		}
	}
	command := &Command{Span: keyword.Span, Name: strings.ToLower(keyword.Text)}
	p.last = keyword.Span
	switch command.Name {
	case "dump":
		return &Dump{keyword.Span, p.commandAlias()}
	case "describe":
		return &Describe{keyword.Span, p.commandAlias()}
	case "quit":
		p.next = p.scan(len(p.script.Text))
		return command
	}
	text := p.script.Text
	for {
		at := skip(text, p.last.End, isBlank)
		if at == len(text) || strings.IndexByte(";\r\n", text[at]) >= 0 || strings.HasPrefix(text[at:], "--") ||
			strings.HasPrefix(text[at:], "/* ") {
			p.next = p.scan(at)
			return command
		}
		word := Word{Span: Span{at, commandWordEnd(text, at, command.Name == "sh")}}
		word.Text = text[word.Start:word.End]
		if first, _ := utf8.DecodeRuneInString(word.Text); strings.ContainsRune(curlyQuotes, first) {
			p.fail(word, strayCharacter(first))
		}
		if last := len(word.Text) - 1; last > 0 && text[at] == '\'' && word.Text[last] == '\'' {
			word.Text = word.Text[1 : len(word.Text)-1]
		}
		if command.Name == "sh" && len(command.Args) > 0 {
			word.Text = unescapeLoosely(word.Text)
		}
		command.Args, p.last = append(command.Args, word), word.Span
	}
}

// commandWordEnd takes the longer of PigScriptParser's PATH and QUOTEDSTRING.
func commandWordEnd(text string, at int, isShell bool) int {
	end := skip(text, at, func(c byte) bool { return c != ';' && !isBlank(c) && c != '\r' && c != '\n' })
	if text[at] == '\'' {
		if closed := quoteEnd(text[:lineEnd(text, at)], at); closed > end && (!isShell || hasOnlyKnownEscapes(text[at:closed])) {
			return closed
		}
	}
	return end
}

// hasOnlyKnownEscapes tells a QUOTEDSTRING. Pig cuts any other at its blanks, and so leaves its quotes for sh.
func hasOnlyKnownEscapes(quoted string) bool {
	for at := 0; at < len(quoted); at++ {
		if quoted[at] == '\\' {
			if at++; strings.IndexByte(`ntbrfu\'`, quoted[at]) < 0 {
				return false
			}
		}
	}
	return true
}

// unescapeLoosely follows StringUtils.unescapeInputString, which drops the backslash of an unknown escape.
func unescapeLoosely(text string) string {
	var value []byte
	for at := 0; at < len(text); at++ {
		if text[at] != '\\' {
			value = append(value, text[at])
		} else if char, size := unescape(text[at:]); size > 0 {
			value, at = utf8.AppendRune(value, char), at+size-1
		}
	}
	return string(value)
}

// commandAlias reads what follows DUMP or DESCRIBE, which need no semicolon.
func (p *parser) commandAlias() *Alias {
	endsLine := func() bool {
		return p.next.kind == endToken || p.next.is(";") || strings.ContainsAny(p.script.Text[p.last.End:p.next.Start], "\r\n")
	}
	p.next = p.scan(p.last.End)
	alias := &Alias{p.last, "@"}
	if p.next.is("(") {
		p.fail(p.next, diag.Errorf("this command takes an alias, with no parentheses"))
	}
	if !endsLine() && !p.accept("@") {
		*alias = Alias(p.name("an alias"))
	}
	if !endsLine() {
		p.unexpected(";")
	}
	return alias
}
