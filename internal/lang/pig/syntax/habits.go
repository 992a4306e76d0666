package syntax

import "strings"

// habit returns advice if the token that the parser cannot take is a common slip, mostly one brought over from SQL.
func (p *parser) habit() string {
	after := func(word string) bool { return strings.EqualFold(p.script.Text[p.last.Start:p.last.End], word) }
	switch next := p.next; {
	case next.is("between"):
		return "Write x >= low AND x <= high."
	case next.is("like"):
		return "Write MATCHES with a regular expression for the whole value, as in x MATCHES 'a.*'."
	case next.is("not") && p.peek().is("in", "matches", "like"):
		return "NOT goes before the whole test, as in NOT x IN (1, 2)."
	case next.is("distinct") && after("("):
		return "Use a block: FOREACH g { d = DISTINCT a.field; GENERATE group, COUNT(d); }"
	case next.is("where", "having"):
		return "Pick rows with FILTER, in a statement of its own."
	case next.is("limit"):
		return "LIMIT is a statement of its own, as in top = LIMIT sorted 10;"
	case next.is("by") && p.operatorKeyword.is("limit", "sample"):
		return "The number comes straight after the alias."
	case next.is("by", ".") && p.operatorKeyword.is("distinct"):
		return "DISTINCT compares whole rows. Pick the fields with FOREACH first."
	case next.is("join", "on") && p.operatorKeyword.is("join"):
		return "Write JOIN a BY x, b BY y, or JOIN a BY x LEFT OUTER, b BY y."
	case next.is(";") && p.operatorKeyword.is("group", "cogroup", "join") && !after("by") && !after(","):
		return "Each input needs its own BY, and several keys of one input go in parentheses: BY (x, y)."
	case next.is("?", "==", "!=", "<", "<=", ">", ">=") && p.operatorKeyword.is("foreach"):
		return "A test goes in parentheses with its two results, as in (x > 0 ? 1 : 0)."
	}
	return ""
}

// proseAfterComment returns the line that starts at an offset, if it follows a comment and has neither = nor ;. Otherwise the span is empty.
func proseAfterComment(text string, at int) Span {
	before := strings.TrimRight(text[:at], " \t\r\n")
	if !strings.ContainsAny(text[len(before):at], "\r\n") || !strings.Contains(before[strings.LastIndexAny(before, "\r\n")+1:], "--") {
		return Span{}
	}
	if end := lineEnd(text, at); !strings.ContainsAny(text[at:end], "=;") {
		return Span{at, end}
	}
	return Span{}
}
