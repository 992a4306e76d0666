package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	// wordToken is a keyword or a name, in lower case.
	wordToken
	// quotedToken is a name in backticks, in lower case.
	quotedToken
	numberToken
	// stringToken has its quotes and escapes removed.
	stringToken
	symbolToken
)

type token struct {
	Span
	kind tokenKind
	text string
}

// skipBlank passes white space, comments and hints. No hint changes a result.
func skipBlank(text string, at int) int {
	for at < len(text) {
		switch rest := text[at:]; {
		case strings.IndexByte(" \t\r\n", rest[0]) >= 0:
			at++
		case strings.HasPrefix(rest, "--"):
			length := strings.IndexAny(rest, "\r\n")
			if length < 0 {
				return len(text)
			}
			at += length
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return at
		}
	}
	return at
}

// quoteEnd returns the offset past the quoted text that starts at start.
func quoteEnd(text string, start int) (end int, closed bool) {
	quote := text[start]
	for at := start + 1; at < len(text); at++ {
		switch {
		case quote == '`' && strings.HasPrefix(text[at:], "``"), quote != '`' && text[at] == '\\':
			at++
		case text[at] == quote:
			return at + 1, true
		}
	}
	return len(text), false
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func wordEnd(text string, at int) int {
	for at < len(text) && (isDigit(text[at]) || text[at] == '_' || text[at]|0x20 >= 'a' && text[at]|0x20 <= 'z') {
		at++
	}
	return at
}

func digitsEnd(text string, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

// numberEnd returns the offset past a number, or start if the digits begin a name such as 2nd.
func numberEnd(text string, start int) int {
	at := digitsEnd(text, start)
	if strings.HasPrefix(text[at:], ".") {
		at = digitsEnd(text, at+1)
	}
	if at+1 < len(text) && text[at]|0x20 == 'e' {
		digits := at + 1
		if text[digits] == '+' || text[digits] == '-' {
			digits++
		}
		if end := digitsEnd(text, digits); end > digits {
			at = end
		}
	}
	end := wordEnd(text, at)
	switch strings.ToUpper(text[at:end]) {
	case "", "L", "S", "Y", "D", "BD":
		return end
	}
	return start
}

// maxTokens bounds the memory that a statement takes before it is bound.
const maxTokens = 4_000_000

func (p *parser) tokenize() {
	text := p.command.Text
	for at := skipBlank(text, 0); at < len(text); {
		next := p.scan(text, at)
		if len(p.tokens) == maxTokens {
			panic(parseFailure{Refusal("statements of more than 4,000,000 words and signs").At(p.command.Position(next.Span)).
				WithHint("Put long lists of values in a file, and LOAD that.")})
		}
		p.tokens = append(p.tokens, next)
		at = skipBlank(text, next.End)
	}
	p.tokens = append(p.tokens, token{Span: Span{len(text), len(text)}})
}

func (p *parser) scan(text string, at int) token {
	first := text[at]
	if isDigit(first) {
		if end := numberEnd(text, at); end > at {
			return token{Span{at, end}, numberToken, text[at:end]}
		}
	}
	if first == '_' {
		if literal, found := p.charsetLiteral(text, at); found {
			return literal
		}
	}
	if end := wordEnd(text, at); end > at {
		return token{Span{at, end}, wordToken, strings.ToLower(text[at:end])}
	}
	if first == '\'' || first == '"' || first == '`' {
		end, closed := quoteEnd(text, at)
		if !closed {
			p.fail(Span{at, end}, "this %c is never closed", first)
		}
		if first == '`' {
			return token{Span{at, end}, quotedToken, strings.ToLower(strings.ReplaceAll(text[at+1:end-1], "``", "`"))}
		}
		return token{Span{at, end}, stringToken, unescape(text[at+1 : end-1])}
	}
	for _, step := range [...]string{"$elem$", "$key$", "$value$"} {
		if strings.HasPrefix(text[at:], step) {
			return token{Span{at, at + len(step)}, quotedToken, step}
		}
	}
	if strings.HasPrefix(text[at:], "/*") {
		p.fail(Span{at, at + 2}, "this comment is never closed")
	}
	for _, symbol := range [...]string{"<=>", "<=", ">=", "<>", "!=", "==", "||"} {
		if strings.HasPrefix(text[at:], symbol) {
			return token{Span{at, at + len(symbol)}, symbolToken, symbol}
		}
	}
	if strings.IndexByte("()[],.:=<>+-*/%&|^~!", first) < 0 {
		p.badCharacter(text, at)
	}
	return token{Span{at, at + 1}, symbolToken, text[at : at+1]}
}

func (p *parser) badCharacter(text string, at int) {
	c, size := utf8.DecodeRuneInString(text[at:])
	span := Span{at, at + size}
	switch name, _, closed := strings.Cut(text[at+size:], "}"); {
	case c == '$' && closed && strings.HasPrefix(name, "{"):
		hint := "Define it with --hivevar " + strings.TrimPrefix(name[1:], "hivevar:") + "=VALUE. A value from SET or --hiveconf is read as ${hiveconf:NAME}."
		p.failWithHint(Span{at, span.End + len(name) + 1}, hint, "the variable %s has no value", name[1:])
	case strings.ContainsRune("‘’“”„", c):
		p.failWithHint(span, `Word processors put these in. Type a plain ' or " instead.`, "%c is a curly quote", c)
	case strings.ContainsRune("–—−", c):
		p.failWithHint(span, "Word processors put these in. Type - for minus, or -- for a comment.", "%c is a typeset dash", c)
	case c == '\u00a0':
		p.failWithHint(span, "Web pages put these in. Type a plain space instead.", "this is a no-break space (U+00A0)")
	}
	p.fail(span, "the character %q cannot stand outside quotes", c)
}

// unescape follows BaseSemanticAnalyzer.unescapeSQLString. \% and \_ keep their
// backslash for LIKE, and any other unknown escape loses it.
func unescape(text string) string {
	var plain []byte
	for {
		before, rest, found := strings.Cut(text, `\`)
		if plain = append(plain, before...); !found {
			return string(plain)
		}
		if c, size := numericEscape(rest); size > 0 {
			plain, text = utf8.AppendRune(plain, c), rest[size:]
			continue
		}
		switch i := strings.IndexByte("0bnrtZ", rest[0]); {
		case i >= 0:
			plain = append(plain, "\x00\b\n\r\t\x1a"[i])
		case rest[0] == '%' || rest[0] == '_':
			plain = append(plain, '\\', rest[0])
		default:
			plain = append(plain, rest[0])
		}
		text = rest[1:]
	}
}

// numericEscape reads uXXXX, or three octal digits up to 177, after a backslash.
func numericEscape(text string) (c rune, size int) {
	if len(text) >= 5 && text[0] == 'u' {
		if code, err := strconv.ParseUint(text[1:5], 16, 16); err == nil {
			if rest, ok := strings.CutPrefix(text[5:], `\u`); ok && len(rest) >= 4 && utf16.IsSurrogate(rune(code)) {
				low, _ := strconv.ParseUint(rest[:4], 16, 16)
				return utf16.DecodeRune(rune(code), rune(low)), len(`uXXXX\uXXXX`)
			}
			return rune(code), 5
		}
	}
	if len(text) >= 3 {
		if code, err := strconv.ParseUint(text[:3], 8, 7); err == nil {
			return rune(code), 3
		}
	}
	return 0, 0
}
