package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	positionToken
	symbolToken
)

// token's Text is the source text, except for a string, whose value it is.
type token struct {
	Word
	kind tokenKind
}

// is matches a symbol, or a keyword in any case.
func (t token) is(words ...string) bool {
	return (t.kind == nameToken || t.kind == symbolToken) &&
		slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(t.Text, word) })
}

const curlyQuotes = "‘’“”′"

func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool    { return c-'0' < 10 }
func isNamePart(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }
func isBlank(c byte) bool    { return c == ' ' || c == '\t' }
func isSpace(c byte) bool    { return c == ' ' || c >= '\t' && c <= '\r' }
func isQuote(c byte) bool    { return c == '\'' || c == '"' || c == '`' }

// skip returns the offset of the first byte from at on that fails the test.
func skip(text string, at int, test func(byte) bool) int {
	for at < len(text) && test(text[at]) {
		at++
	}
	return at
}

func lineEnd(text string, at int) int {
	return skip(text, at, func(c byte) bool { return c != '\n' && c != '\r' })
}

// commentEnd returns at if no comment starts there, and -1 if one never ends.
func commentEnd(text string, at int) int {
	switch {
	case strings.HasPrefix(text[at:], "--"), strings.HasPrefix(text[at:], "#!"):
		return lineEnd(text, at)
	case strings.HasPrefix(text[at:], "/*"):
		if length := strings.Index(text[at+2:], "*/"); length >= 0 {
			return at + length + 4
		}
		return -1
	}
	return at
}

// quoteEnd returns the offset after the quote that closes the one at start, or -1.
func quoteEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case text[start]:
			return at + 1
		case '\\':
			at++
		}
	}
	return -1
}

// scan returns the first token at or after an offset. Tokens are read on
// demand, because the words of a Grunt command follow other rules.
func (p *parser) scan(at int) token {
	text := p.script.Text
	for {
		at = skip(text, at, isSpace)
		end := commentEnd(text, at)
		if end < 0 {
			p.fail(Span{at, at + 2}, diag.Errorf("this comment never ends").WithHint("Close it with */."))
		}
		if end == at {
			break
		}
		at = end
	}
	cut := func(kind tokenKind, end int) token { return token{Word{Span{at, end}, text[at:end]}, kind} }
	if at == len(text) {
		return cut(endToken, at)
	}
	beforeDigit := at+1 < len(text) && isDigit(text[at+1])
	switch c := text[at]; {
	case isLetter(c):
		end := skip(text, at, isNamePart)
		for strings.HasPrefix(text[end:], "::") && end+2 < len(text) && isLetter(text[end+2]) {
			end = skip(text, end+2, isNamePart)
		}
		return cut(nameToken, end)
	case isDigit(c), c == '.' && beforeDigit:
		return cut(numberToken, numberEnd(text, at))
	case c == '$' && beforeDigit:
		return cut(positionToken, skip(text, at+1, isDigit))
	case c == '\'':
		return token{p.scanString(at), stringToken}
	case slices.Contains([]string{"==", "!=", "<=", ">=", "..", "=>"}, text[at:min(at+2, len(text))]):
		return cut(symbolToken, at+2)
	case strings.IndexByte("()[]{},;:.=<>+-*/%?#@$`\\", c) >= 0:
		return cut(symbolToken, at+1)
	}
	char, size := utf8.DecodeRuneInString(text[at:])
	p.fail(Span{at, at + size}, strayCharacter(char))
	return token{}
}

func strayCharacter(char rune) *diag.Error {
	switch {
	case strings.ContainsRune(curlyQuotes, char):
		return diag.Errorf("%c is a curly quote, which word processors put in place of '", char).WithHint("Retype the quotes as plain ones: '...'")
	case char == '"':
		return diag.Errorf("strings in Pig Latin take single quotes").WithHint("Write '...' in place of \"...\".")
	case unicode.Is(unicode.Pd, char):
		return diag.Errorf("%c is a typeset dash", char).WithHint("Retype it as - for a minus, or as -- for a comment.")
	case unicode.IsSpace(char):
		return diag.Errorf("this space is the character %U, which pasted text often holds", char).WithHint("Retype it as a plain space.")
	}
	return diag.Errorf("unexpected character %q", char)
}

func numberEnd(text string, at int) int {
	end := skip(text, at, isDigit)
	if end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
		end = skip(text, end+1, isDigit)
	}
	end = skip(text, end, isNamePart)
	if end+1 < len(text) && text[end-1]|0x20 == 'e' && (text[end] == '-' || text[end] == '+') && isDigit(text[end+1]) {
		end = skip(text, end+1, isNamePart)
	}
	return end
}

func (p *parser) scanString(start int) Word {
	text := p.script.Text
	var value []byte
	for at := start + 1; at < len(text) && text[at] != '\n' && text[at] != '\r'; {
		switch text[at] {
		case '\'':
			return Word{Span{start, at + 1}, string(value)}
		case '\\':
			char, size := unescape(text[at:])
			if size == 0 {
				p.fail(Span{at, at + 2}, diag.Errorf("unknown escape in a string").
					WithHint(`A backslash that belongs to the text, as in a regular expression, is written twice: '\\d+'.`))
			}
			value, at = utf8.AppendRune(value, char), at+size
		default:
			// A byte that is not UTF-8 becomes U+FFFD, as it does in a chararray.
			char, size := utf8.DecodeRuneInString(text[at:])
			value, at = utf8.AppendRune(value, char), at+size
		}
	}
	problem := diag.Errorf("this string does not end on its line").WithHint("Close it with '.")
	if strings.ContainsAny(text[start:lineEnd(text, start)], curlyQuotes) {
		problem = problem.WithHint("A curly quote does not close it. Retype that as a plain one: '")
	}
	p.fail(Span{start, lineEnd(text, start)}, problem)
	return Word{}
}

// Quote writes a string as a script would, with nothing in it for parameter substitution to replace.
func Quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "$", `\u0024`, "\n", `\n`, "\r", `\r`).Replace(text) + "'"
}

// unescape reads the escape that text starts with. Its size is 0 if Pig has no such escape.
func unescape(text string) (char rune, size int) {
	if len(text) < 2 {
		return 0, 0
	}
	// Pig's lexer ignores case, so a capital is allowed, and stands for itself.
	if i := strings.IndexByte(`ntbrf\'NTBRF`, text[1]); i >= 0 {
		return rune("\n\t\b\r\f\\'NTBRF"[i]), 2
	}
	first, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if second, ok := codeUnit(text[6:]); ok && utf16.DecodeRune(first, second) != unicode.ReplacementChar {
		return utf16.DecodeRune(first, second), 12
	}
	return first, 6
}

func codeUnit(text string) (rune, bool) {
	if len(text) < 6 || text[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}
