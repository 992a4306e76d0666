package javalike

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/sengi-project/sengi/internal/diag"
)

// translation is a Java pattern in the engine's syntax. It uses no flag or
// shorthand of the engine's, and its groups are all numbered as Java's are.
type translation struct {
	source string
	groups int
	names  map[string]int
	// asciiSet is set when the pattern is one class of ASCII bytes, with a + if repeated.
	asciiSet string
	repeated bool
}

// maxRegexNesting bounds groups within groups, and classes within classes.
const maxRegexNesting = 200

// endOfPattern is what the translator reads past the last character.
const endOfPattern = -1

// regexFlags are the embedded flags i, u, m, s, d and x.
type regexFlags struct{ ignoreCase, unicodeCase, multiline, dotAll, unixLines, comments bool }

// regexTranslator follows java.util.regex.Pattern. After the first error it
// reads only endOfPattern, which unwinds every loop.
type regexTranslator struct {
	translation
	pattern string
	rest    []rune
	flags   regexFlags
	depth   int
	// lastSet is the most recent atom that is one character.
	lastSet runeSet
	err     error
}

func translateRegex(pattern string) (translation, error) {
	t := regexTranslator{pattern: pattern, rest: removeQuoting([]rune(pattern))}
	t.source = t.alternatives()
	if t.peek() != endOfPattern {
		t.invalid("a ) closes no group")
	}
	if one := t.lastSet.String(); t.source == one || t.source == one+"+" {
		t.asciiSet, t.repeated = t.lastSet.ascii(), t.source != one
	}
	return t.translation, t.err
}

// removeQuoting rewrites each \Q...\E as escaped characters.
func removeQuoting(pattern []rune) []rune {
	var plain []rune
	for i, quoting := 0, false; i < len(pattern); i++ {
		escaped := pattern[i] == '\\' && i+1 < len(pattern)
		switch {
		case escaped && (quoting && pattern[i+1] == 'E' || !quoting && pattern[i+1] == 'Q'):
			quoting = !quoting
			i++
		case quoting:
			plain = append(plain, []rune(fmt.Sprintf(`\x{%x}`, pattern[i]))...)
		case escaped:
			plain = append(plain, pattern[i], pattern[i+1])
			i++
		default:
			plain = append(plain, pattern[i])
		}
	}
	return plain
}

func (t *regexTranslator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.rest = nil
}

func (t *regexTranslator) invalid(cause string) {
	t.fail(diag.Errorf("invalid regular expression %q: %s", t.pattern, cause).
		WithHint("A character such as ( [ * + ? . or | stands for itself only after a backslash, which a quoted string writes as two."))
}

func (t *regexTranslator) refuse(construct string) {
	t.fail(diag.New(diag.Unsupported, "the regular expression %q uses %s", t.pattern, construct))
}

// peek returns the next character, past white space and comments under (?x).
func (t *regexTranslator) peek() rune {
	for inComment := false; len(t.rest) > 0; t.rest = t.rest[1:] {
		c := t.rest[0]
		inComment = c == '#' || inComment && c != '\n' && c != '\r'
		if !t.flags.comments || !inComment && c != ' ' && (c < '\t' || c > '\r') {
			return c
		}
	}
	return endOfPattern
}

// take returns the very next character, whatever it is.
func (t *regexTranslator) take() rune {
	if len(t.rest) == 0 {
		return endOfPattern
	}
	c := t.rest[0]
	t.rest = t.rest[1:]
	return c
}

func (t *regexTranslator) next() rune {
	t.peek()
	return t.take()
}

func (t *regexTranslator) accept(c rune) bool { return t.peek() == c && t.take() == c }

// until returns the text before the closing character, and takes both.
func (t *regexTranslator) until(closing rune) string {
	var text []rune
	for c := t.next(); c != closing; c = t.next() {
		if c == endOfPattern {
			t.invalid("a " + string(closing) + " is missing")
			break
		}
		text = append(text, c)
	}
	return string(text)
}

func (t *regexTranslator) descend() {
	if t.depth++; t.depth > maxRegexNesting {
		t.refuse(fmt.Sprintf("more than %d levels of nesting", maxRegexNesting))
	}
}

func (t *regexTranslator) alternatives() string {
	var out strings.Builder
	for c := t.peek(); c != endOfPattern && c != ')'; c = t.peek() {
		if t.accept('|') {
			out.WriteByte('|')
		} else if atom, repeatable := t.atom(); repeatable {
			out.WriteString(t.quantified(atom))
		}
	}
	return out.String()
}

func (t *regexTranslator) quantified(atom string) string {
	switch c := t.peek(); c {
	case '*', '+', '?':
		atom += string(t.take())
	case '{':
		t.take()
		bounds := t.until('}')
		low, high, _ := strings.Cut(bounds, ",")
		least, lowErr := strconv.ParseUint(low, 10, 31)
		most, highErr := strconv.ParseUint(high, 10, 31)
		if lowErr != nil || high != "" && (highErr != nil || most < least) {
			t.invalid("{" + bounds + "} is not a repetition count")
		}
		atom += "{" + bounds + "}"
	default:
		return atom
	}
	switch {
	case t.accept('?'):
		return atom + "?"
	case t.accept('+'):
		return "(?>" + atom + ")"
	}
	return atom
}

// atom returns false for a group that only sets flags.
func (t *regexTranslator) atom() (string, bool) {
	if t.peek() == '{' {
		// Java reads a count with nothing before it as repeating the empty string.
		return "(?:)", true
	}
	switch c := t.next(); c {
	case '(':
		return t.group()
	case '[':
		return t.one(t.class()), true
	case '.':
		if t.flags.dotAll {
			return t.one(runeSet{}.complement()), true
		}
		return t.one(t.lineEnds().complement()), true
	case '^':
		if t.flags.multiline {
			return `(?:(?<!` + t.lineEnds().complement().String() + `)` + t.outsideCRLF() + `(?!\z))`, true
		}
		return `(?:\A)`, true
	case '$':
		return t.dollar(t.flags.multiline), true
	case '*', '+', '?':
		t.invalid(string(c) + " has nothing to repeat")
		return "", false
	case '\\':
		return t.escape(), true
	default:
		return t.one(t.cased(c, c)), true
	}
}

func (t *regexTranslator) one(set runeSet) string {
	t.lastSet = set
	return set.String()
}

func (t *regexTranslator) cased(first, last rune) runeSet {
	if t.flags.ignoreCase {
		return runeSet{{first, last}}.folded(t.flags.unicodeCase)
	}
	return runeSet{{first, last}}
}

func (t *regexTranslator) lineEnds() runeSet {
	if t.flags.unixLines {
		return ranges("\n\n")
	}
	return ranges("\n\n\r\r\u0085\u0085\u2028\u2029")
}

func (t *regexTranslator) outsideCRLF() string {
	if t.flags.unixLines {
		return ""
	}
	return `(?!(?<=\r)\n)`
}

func (t *regexTranslator) dollar(multiline bool) string {
	end := t.lineEnds().String()
	switch {
	case multiline:
	case t.flags.unixLines:
		end += `\z`
	default:
		end = `(?:\r\n|` + end + `)\z`
	}
	return `(?:\z|` + t.outsideCRLF() + `(?=` + end + `))`
}

func (t *regexTranslator) group() (string, bool) {
	outer, opening := t.flags, "("
	switch {
	case !t.accept('?'):
		t.groups++
	case strings.ContainsRune(":=!>", t.peek()):
		opening = "(?" + string(t.take())
	case !t.accept('<'):
		t.readFlags()
		if t.accept(')') {
			return "", false
		}
		if opening = "(?:"; !t.accept(':') {
			t.invalid("(? is followed by an unknown flag")
		}
	case t.peek() == '=' || t.peek() == '!':
		opening = "(?<" + string(t.take())
	default:
		t.groups++
		t.nameGroup(t.until('>'))
	}
	t.descend()
	body := t.alternatives()
	if !t.accept(')') {
		t.invalid("a ( is never closed")
	}
	t.flags = outer
	t.depth--
	return opening + body + ")", true
}

func (t *regexTranslator) nameGroup(name string) {
	if _, taken := t.names[name]; taken || name == "" || strings.ContainsFunc(name, func(c rune) bool { return !isASCIIAlphanumeric(c) }) {
		t.invalid("<" + name + "> cannot name a group")
	}
	if t.names == nil {
		t.names = map[string]int{}
	}
	t.names[name] = t.groups
}

func isASCIIAlphanumeric(c rune) bool {
	return c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

func (t *regexTranslator) readFlags() {
	for on := true; ; t.take() {
		switch t.peek() {
		case '-':
			on = false
		case 'i':
			t.flags.ignoreCase = on
		case 'u':
			t.flags.unicodeCase = on
		case 'm':
			t.flags.multiline = on
		case 's':
			t.flags.dotAll = on
		case 'd':
			t.flags.unixLines = on
		case 'x':
			t.flags.comments = on
		case 'U', 'c':
			t.refuse("the flag (?" + string(t.peek()) + ")")
		default:
			return
		}
	}
}

// Pattern.Bound counts letters and digits of any script as word characters,
// and a combining mark that follows one, although \w is ASCII.
const (
	wordBehind = `(?<=_|[\p{L}\p{Nd}]\p{Mn}*)`
	wordAhead  = `(?=[\p{L}\p{Nd}_]|(?<=[\p{L}\p{Nd}]\p{Mn}*)\p{Mn})`

	wordBoundary    = `(?:` + wordBehind + `(?!` + wordAhead + `)|(?!` + wordBehind + `)` + wordAhead + `)`
	notWordBoundary = `(?:` + wordBehind + wordAhead + `|(?!` + wordBehind + `)(?!` + wordAhead + `))`
)

// escape reads what follows a backslash outside a class.
func (t *regexTranslator) escape() string {
	switch c := t.take(); c {
	case 'A', 'G', 'z':
		return `(?:\` + string(c) + `)`
	case 'Z':
		return t.dollar(false)
	case 'b':
		return wordBoundary
	case 'B':
		return notWordBoundary
	case 'R':
		vertical, _ := shorthandClass('v')
		return `(?>\r\n|` + vertical.String() + `)`
	case 'k':
		if !t.accept('<') {
			t.invalid(`\k is not followed by <name>`)
		}
		return t.backReference(t.names[t.until('>')])
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		group := int(c - '0')
		for t.peek() >= '0' && t.peek() <= '9' && 10*group+int(t.peek()-'0') <= t.groups {
			group = 10*group + int(t.take()-'0')
		}
		return t.backReference(group)
	default:
		if set, ok := t.escapedClass(c); ok {
			return t.one(set)
		}
		c = t.escapedCharacter(c)
		return t.one(t.cased(c, c))
	}
}

func (t *regexTranslator) backReference(group int) string {
	switch {
	case group == 0 || group > t.groups:
		t.refuse("a back reference to a group that does not come before it")
	case t.flags.ignoreCase:
		t.refuse("a back reference under (?i)")
	}
	return fmt.Sprintf(`(?:\%d)`, group)
}

func (t *regexTranslator) escapedClass(letter rune) (runeSet, bool) {
	if letter != 'p' && letter != 'P' {
		return shorthandClass(letter)
	}
	name := string(t.next())
	if name == "{" {
		name = t.until('}')
	}
	set, ok := propertyClass(name)
	if !ok {
		t.refuse(`the character property \p{` + name + `}`)
	}
	if letter == 'P' {
		set = set.complement()
	}
	return set, true
}

func (t *regexTranslator) escapedCharacter(letter rune) rune {
	if i := strings.IndexRune("tnrfae", letter); i >= 0 {
		return rune("\t\n\r\f\a\x1b"[i])
	}
	switch letter {
	case '0':
		if t.peek() <= '3' {
			return t.number(8, 1, 3)
		}
		return t.number(8, 1, 2)
	case 'x':
		if !t.accept('{') {
			return t.number(16, 2, 2)
		}
		c := t.number(16, 1, 7)
		if !t.accept('}') || c > unicode.MaxRune {
			t.invalid(`\x{...} is not a character`)
		}
		return c
	case 'u':
		c := t.number(16, 4, 4)
		if utf16.IsSurrogate(c) && len(t.rest) > 1 && string(t.rest[:2]) == `\u` {
			t.rest = t.rest[2:]
			c = utf16.DecodeRune(c, t.number(16, 4, 4))
		}
		return c
	case 'c':
		if len(t.rest) > 0 {
			return t.take() ^ 64
		}
	}
	if letter == endOfPattern {
		t.invalid("it ends in a backslash")
		return 0
	}
	if isASCIIAlphanumeric(letter) {
		t.invalid(`\` + string(letter) + " is not an escape")
	}
	return letter
}

func (t *regexTranslator) number(base, least, most int) rune {
	var value rune
	for digits := range most {
		digit, err := strconv.ParseUint(string(t.peek()), base, 8)
		if err != nil {
			if digits < least {
				t.invalid("a numeric escape lacks its digits")
			}
			break
		}
		t.take()
		value = value*rune(base) + rune(digit)
	}
	return value
}

// class reads up to the closing bracket.
func (t *regexTranslator) class() runeSet {
	t.descend()
	negated := len(t.rest) > 0 && t.rest[0] == '^' && t.take() == '^'
	var set runeSet
	allowed := runeSet{}.complement()
	for first := true; first || !t.accept(']'); first = false {
		intersects := t.peek() == '&' && len(t.rest) > 1 && t.rest[1] == '&'
		switch {
		case t.peek() == endOfPattern:
			t.invalid("a [ is never closed")
			return nil
		case negated && (intersects || t.peek() == '['):
			t.refuse("[ or && inside [^...], whose meaning changed in Java 9")
		case intersects:
			if t.rest = t.rest[2:]; first || t.peek() == ']' || t.peek() == '&' {
				t.refuse("&& without a class on each side")
			}
			allowed, set = allowed.intersection(set), nil
		case t.accept('['):
			set = set.union(t.class())
		default:
			set = set.union(t.classMember())
		}
	}
	t.depth--
	if negated {
		return set.complement()
	}
	return set.intersection(allowed)
}

func (t *regexTranslator) classMember() runeSet {
	first := t.next()
	if first == '\\' {
		letter := t.take()
		if set, ok := t.escapedClass(letter); ok {
			return set
		}
		first = t.escapedCharacter(letter)
	}
	if t.peek() != '-' || len(t.rest) < 2 || t.rest[1] == ']' || t.rest[1] == '[' {
		return t.cased(first, first)
	}
	t.take()
	last := t.next()
	if last == '\\' {
		last = t.escapedCharacter(t.take())
	}
	if last < first {
		t.invalid("a range in [...] runs backwards")
		return nil
	}
	return t.cased(first, last)
}
