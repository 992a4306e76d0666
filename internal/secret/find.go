package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const quotes = `'"`

// span is where a secret lies in a text, with its quotes.
type span struct{ start, end int }

// The first group that takes part in a pattern's match is the secret.
var (
	// logins need no name. A slash may be part of a password, as in many of Amazon's keys, but not after a port.
	logins = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)://[^/:@\s]*:(\d+|[^\d\s]\S*|\d+[^\d/\s;,?]\S*)@` +
			`|oracle:\w+:[^/@\s]+/([^@\s]+)@` +
			`|identified by\s+` + anyValue +
			`|addauth\s+digest\s+[^:\s]*:(\S+)` +
			`|!connect[ \t]+\S+[ \t]+\S+[ \t]+(\S+)` +
			`|beeline\b[^\n]*?\s-p\s+` + anyValue +
			`|DBStorage\s*\((?:\s*'[^']*'\s*,){3}\s*('[^']*')\s*,`)
	})
	// assignment follows any secret name: =VALUE, or as in JSON, or as in the XML of a property or of arguments.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:['"]?=` + anyValue + `|['"]?[ \t]*[=:][ \t]*(` + quoted + `)|\s*</name>\s*<value>` + xmlText + `)`)
	})
	// operand follows an option or a name that is being set, for which blanks will do.
	operand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:</(?:arg|argument)>\s*<(?:arg|argument)>` + xmlText + `|['"]?(?:[ \t]*=[ \t]*|(?:[ \t]|\\\r?\n)+)` + anyValue + `)`)
	})
	// inURL ends at the next property, and so may hold blanks.
	inURL     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^=([^&;'"{<\n]+)[&;]`) })
	element   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^>` + xmlText) })
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^['"]?\$(?:\{[^{}]*\}|[A-Z_]+)['"]?$`) })
)

const (
	quoted   = `'[^'\n]*'|"[^"\n]*"`
	anyValue = `(` + quoted + `|\{[^}\n]*\}|(?:[^\s<]|<[^/\s])+)`
	xmlText  = `(<!\[CDATA\[(?s:.*?)\]\]>|[^<]+)`
)

// find gives the secrets in the order of their starts. They may overlap.
func find(text string) (found []span) {
	add := func(offset int, match []int) (end int) {
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				value := trimmed(text, span{offset + match[group], offset + match[group+1]})
				if value.end > value.start && !reference().MatchString(text[value.start:value.end]) {
					found = append(found, value)
				}
				return value.end
			}
		}
		return offset
	}
	lower := strings.ToLower(text)
	if slices.ContainsFunc([]string{"@", "identified", "addauth", "!connect", "beeline", "dbstorage"}, func(sign string) bool { return strings.Contains(lower, sign) }) {
		for _, match := range logins().FindAllStringSubmatchIndex(text, -1) {
			add(0, match)
		}
	}
	for start, previous := 0, ""; start < len(text); start++ {
		end := start
		for end < len(text) && isNamePart(text[end]) {
			end++
		}
		if end == start {
			continue
		}
		name := text[start:end]
		if IsName(name) {
			end = add(end, valueAfter(text[:start], previous, name, text[end:]))
		}
		start, previous = end, name
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	return found
}

func isNamePart(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}

// valueAfter matches the value at the start of rest. Previous is the last word of before.
// Blanks count only where a name is plainly being set, so that `WHERE password = other` and prose stay whole.
func valueAfter(before, previous, name, rest string) []int {
	switch {
	case strings.HasSuffix(before, "<"):
		return element().FindStringSubmatchIndex(rest)
	case strings.TrimRight(before, "?&;") != before:
		if match := inURL().FindStringSubmatchIndex(rest); match != nil {
			return match
		}
	case name[0] == '-', strings.EqualFold(previous, "set"), previous == "default", previous == "declare", previous == "hivevar",
		strings.Count(name, ".") > 1 && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "="):
		if match := operand().FindStringSubmatchIndex(rest); match != nil {
			return match
		}
	}
	return assignment().FindStringSubmatchIndex(rest)
}

// trimmed leaves out the punctuation that ends the statement or the string around a value with no quotes of its own.
func trimmed(text string, value span) span {
	if word := text[value.start:value.end]; !strings.Contains(quotes, word[:1]) {
		value.end = value.start + len(strings.TrimRight(word, quotes+";,)"))
	}
	return value
}
