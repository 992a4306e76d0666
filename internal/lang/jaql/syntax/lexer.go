package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	// A word is a name or a keyword, and may have a tag. A forcedKeyword is written with # before it, which its text lacks.
	word
	forcedKeyword
	qualifiedName
	// dotName is .a, and its text lacks the dot.
	dotName
	symbol
	stringLiteral
	longLiteral
	doubleLiteral
	decimalLiteral
	hexLiteral
	dateLiteral
	// The text of these two is a message. An unfinished token runs to the end of the source.
	malformed
	unfinished
)

type token struct {
	kind       tokenKind
	text       string
	start, end int
}

type lexer struct {
	text string
	at   int
}

// next never fails: a fault is a token, so that the statements after it can be found.
func (l *lexer) next() token {
	if !l.skipSpace() {
		start := l.at
		l.at = len(l.text)
		return token{unfinished, "this comment has no */", start, start + 2}
	}
	start := l.at
	kind, text := l.scan()
	return token{kind, text, start, l.at}
}

// skipSpace stops at a comment that never ends, and reports false.
func (l *lexer) skipSpace() bool {
	for {
		switch rest := l.text[l.at:]; {
		case rest != "" && strings.IndexByte(" \t\f\r\n", rest[0]) >= 0:
			l.at++
		case strings.HasPrefix(rest, "//"):
			l.skipWhile(inLine)
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return false
			}
			l.at += length + 4
		default:
			return true
		}
	}
}

func inLine(c byte) bool      { return c != '\n' && c != '\r' }
func isDigit(c byte) bool     { return c >= '0' && c <= '9' }
func isHexDigit(c byte) bool  { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
func isQuote(c byte) bool     { return c == '\'' || c == '"' }
func startsWord(c byte) bool  { return c == '$' || c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' }
func followsWord(c byte) bool { return c != '$' && startsWord(c) || isDigit(c) }

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead >= len(l.text) {
		return 0
	}
	return l.text[l.at+ahead]
}

func (l *lexer) skipWhile(test func(byte) bool) {
	for l.at < len(l.text) && test(l.text[l.at]) {
		l.at++
	}
}

// name skips one byte, and then those that may follow it in a word.
func (l *lexer) name() string {
	start := l.at
	l.at++
	l.skipWhile(followsWord)
	return l.text[start:l.at]
}

func (l *lexer) atQualifier() bool {
	return l.peek(0) == ':' && l.peek(1) == ':' && startsWord(l.peek(2))
}

func (l *lexer) scan() (tokenKind, string) {
	switch c := l.peek(0); {
	case l.at == len(l.text):
		return endOfText, ""
	case isQuote(c):
		return l.quoted()
	case c|0x20 == 'x' && isQuote(l.peek(1)):
		return l.prefixed(hexLiteral)
	case c|0x20 == 'd' && isQuote(l.peek(1)):
		return l.prefixed(dateLiteral)
	case startsWord(c), l.atQualifier():
		return l.word()
	case isDigit(c), c == '.' && isDigit(l.peek(1)):
		return l.number()
	case c == '.' && startsWord(l.peek(1)):
		l.at++
		return dotName, l.name()
	case c == '#' && followsWord(l.peek(1)):
		return forcedKeyword, l.name()[1:]
	case c == '<' && l.peek(1) == '<':
		return l.hereDocument()
	}
	for _, long := range [...]string{"->", "==", "!=", "<=", ">=", ":=", "...", ".*"} {
		if strings.HasPrefix(l.text[l.at:], long) {
			l.at += len(long)
			return symbol, long
		}
	}
	character, size := utf8.DecodeRuneInString(l.text[l.at:])
	l.at += size
	switch {
	case strings.ContainsRune("()[]{},;|@=<>/*+-?:.", character):
		return symbol, string(character)
	case strings.ContainsRune("‘’“”", character):
		return malformed, "this is a curly quote, and a string needs ' or \""
	case character == '–' && l.peek(0) == '>':
		l.at++
		return symbol, "->"
	default:
		return malformed, "Jaql has no use for the character " + strconv.QuoteRune(character)
	}
}

func (l *lexer) word() (tokenKind, string) {
	start, kind := l.at, word
	if !l.atQualifier() {
		l.name()
	}
	for ; l.atQualifier(); kind = qualifiedName {
		l.at += 2
		l.name()
	}
	if kind == word && l.peek(0) == '#' && followsWord(l.peek(1)) {
		l.name()
	}
	return kind, l.text[start:l.at]
}

func (l *lexer) number() (tokenKind, string) {
	start, kind := l.at, longLiteral
	if l.peek(0) == '0' && l.peek(1)|0x20 == 'x' && isHexDigit(l.peek(2)) {
		l.at += 2
		l.skipWhile(isHexDigit)
		return kind, l.text[start:l.at]
	}
	if l.skipWhile(isDigit); l.peek(0) == '.' && isDigit(l.peek(1)) {
		l.at++
		l.skipWhile(isDigit)
		kind = doubleLiteral
	}
	if signed := l.peek(1) == '+' || l.peek(1) == '-'; l.peek(0)|0x20 == 'e' && (isDigit(l.peek(1)) || signed && isDigit(l.peek(2))) {
		l.at += 2
		l.skipWhile(isDigit)
		kind = doubleLiteral
	}
	text := l.text[start:l.at]
	switch l.peek(0) {
	case 'm':
		l.at, kind = l.at+1, decimalLiteral
	case 'd':
		l.at, kind = l.at+1, doubleLiteral
	}
	return kind, text
}

const noClosingQuote = "this string has no closing quote"

// prefixed reads x'..' or d'..', which have no escapes.
func (l *lexer) prefixed(kind tokenKind) (tokenKind, string) {
	text, _, closed := strings.Cut(l.text[l.at+2:], l.text[l.at+1:l.at+2])
	if !closed {
		l.at = len(l.text)
		return unfinished, noClosingQuote
	}
	l.at += len(text) + 3
	return kind, text
}

func (l *lexer) quoted() (tokenKind, string) {
	var units []uint16
	quote, valid := l.peek(0), true
	for l.at++; l.at < len(l.text); {
		character, size := utf8.DecodeRuneInString(l.text[l.at:])
		switch l.at += size; {
		case character == rune(quote) && valid:
			return stringLiteral, string(utf16.Decode(units))
		case character == rune(quote):
			return malformed, `this string has a backslash that starts no escape: write \\ for a backslash`
		case character == '\\':
			unit, ok := l.escape()
			units, valid = append(units, unit), valid && ok
		case character == '\r' && l.peek(0) == '\n':
		case character == '\r':
			units = append(units, '\n')
		default:
			units = utf16.AppendRune(units, character)
		}
	}
	return unfinished, noClosingQuote
}

// escape reads what follows a backslash.
func (l *lexer) escape() (unit uint16, valid bool) {
	c, digits := l.peek(0), 0
	if at := strings.IndexByte(`'"\/bfnrt`, c); at >= 0 {
		l.at++
		return uint16("'\"\\/\b\f\n\r\t"[at]), true
	}
	switch c | 0x20 {
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	}
	if digits == 0 || l.at+digits >= len(l.text) {
		return 0, false
	}
	code, err := strconv.ParseUint(l.text[l.at+1:l.at+1+digits], 16, 16)
	if err != nil {
		return 0, false
	}
	if l.at += 1 + digits; digits == 2 {
		// The original widens a signed byte.
		return uint16(int8(code)), true
	}
	return uint16(code), true
}

// hereDocument reads <<TAG, and the lines up to one that holds only TAG.
func (l *lexer) hereDocument() (tokenKind, string) {
	start := l.at + 2
	l.skipWhile(inLine)
	tag := strings.TrimSpace(l.text[start:l.at])
	if tag == "" {
		return malformed, "<< needs the word that ends its text"
	}
	var body strings.Builder
	for l.at < len(l.text) {
		if strings.HasPrefix(l.text[l.at:], "\r\n") {
			l.at++
		}
		l.at++
		start = l.at
		l.skipWhile(inLine)
		if strings.TrimRight(l.text[start:l.at], " \t") == tag {
			return stringLiteral, strings.ToValidUTF8(body.String(), "\ufffd")
		}
		body.WriteString(l.text[start:l.at] + "\n")
	}
	return unfinished, "no line holds the " + tag + " that ends this text"
}

// Complete reports whether some lines hold only whole statements.
func Complete(text string) bool {
	l, complete := lexer{text: text}, true
	for t := l.next(); t.kind != endOfText; t = l.next() {
		complete = t.kind == symbol && t.text == ";"
	}
	return complete
}

// OneLine drops comments and the line ends between tokens.
func OneLine(text string) string {
	var line strings.Builder
	l, end := lexer{text: text}, 0
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.start > end && end > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(strings.NewReplacer("\r\n", `\n`, "\n", `\n`).Replace(text[t.start:t.end]))
		end = t.end
	}
	return line.String()
}

// Keywords lists the words that the parser looks for.
func Keywords() []string {
	return strings.Fields(`aggregate and as asc builtin by cmp desc each else equijoin expand explain extern false filter flatten fn for group if import in
		instanceof into isdefined isnull join materialize not null on or preserve quit schema sort split top transform true unroll using where while`)
}
