package syntax

import "strings"

// Redacted is the command without what could be a password: strings become '?', comments go,
// and a command of the shell keeps only its first word, or for SET the name.
func (c *Command) Redacted() string {
	if word, rest := c.ShellWord(true); word == "set" {
		name, _, assigns := strings.Cut(rest, "=")
		if words := strings.Fields(name); len(words) == 1 && assigns {
			return "set " + words[0] + "=?"
		}
		return "set ?"
	} else if word != "" {
		return word + " ?"
	}
	var kept strings.Builder
	for at := 0; at < len(c.Text); {
		next := max(skipBlank(c.Text, at), at+1)
		switch first := c.Text[at]; {
		case first == '\'' || first == '"':
			next, _ = quoteEnd(c.Text, at)
			kept.WriteString("'?'")
		case first == '`':
			next, _ = quoteEnd(c.Text, at)
			kept.WriteString(c.Text[at:next])
		case skipBlank(c.Text, at) > at:
			kept.WriteByte(' ')
		case strings.HasPrefix(c.Text[at:], "/*") || first >= 0x80:
			// A comment that is never closed, or perhaps a curly quote. Neither can run.
			return kept.String() + "?"
		default:
			kept.WriteByte(first)
		}
		at = next
	}
	return kept.String()
}
