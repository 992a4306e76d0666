// Package syntax turns HiveQL text into trees: it cuts a script into commands,
// substitutes variables and parses statements. What it recognises but the rest
// of sengi cannot run, it refuses by name.
package syntax

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Span is a range of bytes in a Command's Text.
type Span struct{ Start, End int }

// Place returns the span, so that every node that embeds one can be located.
func (s Span) Place() Span { return s }

// Command is what stands between two semicolons, without leading comments.
type Command struct {
	Text string
	// Terminated is false for a last command that has no semicolon.
	Terminated bool
	source     *diag.Source
	// stretches map Text back to the source. The first starts at 0.
	stretches []stretch
}

// stretch says that Text from at on came from the source at origin. It is a
// copy of the source, or the value of the variable named there.
type stretch struct {
	at       int
	origin   Span
	variable bool
}

// Position places a span in the script as it was written.
func (c *Command) Position(span Span) diag.Position {
	return c.source.Position(c.origin(span.Start).Start, c.origin(max(span.End-1, span.Start)).End)
}

func (c *Command) origin(offset int) Span {
	s := c.stretches[sort.Search(len(c.stretches), func(i int) bool { return c.stretches[i].at > offset })-1]
	if s.variable {
		return s.origin
	}
	return Span{s.origin.Start + offset - s.at, s.origin.Start + offset - s.at + 1}
}

// Whole places the whole command.
func (c *Command) Whole() diag.Position { return c.Position(Span{0, len(c.Text)}) }

// ShellWord returns the lower-case name and the rest of a command that Hive's shell runs itself,
// such as set or dfs. For a statement the name is "". The rest has lost the lines that start with
// a comment, and with anyComment, all other comments that are not in quotes.
func (c *Command) ShellWord(anyComment bool) (name, rest string) {
	if name = shellWord(c.Text); name == "" {
		return "", ""
	}
	var kept strings.Builder
	for at := len(name); at < len(c.Text); {
		next := at + 1
		if strings.HasPrefix(c.Text[at:], "--") && (anyComment || c.Text[at-1] == '\n') {
			comment, _, _ := strings.Cut(c.Text[at:], "\n")
			at += len(comment)
			continue
		} else if quote := c.Text[at]; anyComment && (quote == '\'' || quote == '"') {
			next, _ = quoteEnd(c.Text, at)
		}
		kept.WriteString(c.Text[at:next])
		at = next
	}
	return name, strings.ReplaceAll(strings.TrimSpace(kept.String()), `\;`, ";")
}

func shellWord(text string) string {
	if strings.HasPrefix(text, "!") {
		return "!"
	}
	name := strings.ToLower(text[:wordEnd(text, 0)])
	switch name {
	case "set", "reset", "dfs", "source", "quit", "exit", "add", "list", "reload", "compile":
		return name
	case "delete":
		rest := strings.TrimLeft(text[len(name):], " \t\r\n")
		switch strings.TrimSuffix(strings.ToLower(rest[:wordEnd(rest, 0)]), "s") {
		case "file", "jar", "archive":
			return name
		}
	}
	return ""
}

// Commands cuts a script at the semicolons outside quotes and comments.
func Commands(source *diag.Source) iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		text := source.Text
		for start := skipBlank(text, 0); start < len(text); {
			end := commandEnd(text, start)
			command := &Command{
				Text: strings.TrimRight(text[start:end], " \t\r\n"), Terminated: end < len(text),
				source: source, stretches: []stretch{{origin: Span{start, start}}},
			}
			if end > start && !yield(command) {
				return
			}
			start = skipBlank(text, min(end+1, len(text)))
		}
	}
}

func commandEnd(text string, at int) int {
	// A shell command has no comments: -- and /* may be part of a value or a glob.
	isStatement := shellWord(text[at:]) == ""
	for at < len(text) && text[at] != ';' {
		next := at + 1
		switch text[at] {
		case '\\':
			next++
		case '\'', '"', '`':
			if end, closed := quoteEnd(text, at); closed || isStatement {
				next = end
			}
		case '-', '/':
			if isStatement {
				next = max(next, skipBlank(text, at))
			}
		}
		at = min(next, len(text))
	}
	return at
}

// Limits on substitution. The first is hive.variable.substitute.depth.
const (
	maxSubstitutionDepth = 40
	maxSubstitutedBytes  = 64 << 20
	// maxStretches is about twice the number of variables in a command.
	maxStretches = 1 << 20
)

// Substitute replaces each ${name} that has a value, and leaves the others, as
// Hive's VariableSubstitution does. Positions still refer to the script.
func (c *Command) Substitute(lookUp func(name string) (string, bool)) (*Command, error) {
	for range maxSubstitutionDepth {
		next, changed := c.substituteOnce(lookUp)
		if !changed {
			return c, nil
		}
		if c = next; len(c.Text) > maxSubstitutedBytes || len(c.stretches) > maxStretches {
			break
		}
	}
	return nil, diag.Errorf("variables expand more than %d levels deep, or to more than %d MB or a million pieces", maxSubstitutionDepth, maxSubstitutedBytes>>20).
		At(c.Whole()).WithHint("Look for a variable whose value names itself.")
}

func (c *Command) substituteOnce(lookUp func(string) (string, bool)) (*Command, bool) {
	next := &Command{Terminated: c.Terminated, source: c.source}
	var text strings.Builder
	copied, old := 0, c.stretches
	copyUpTo := func(end int) {
		for len(old) > 1 && old[1].at <= copied {
			old = old[1:]
		}
		next.stretches = append(next.stretches, stretch{text.Len(), c.origin(copied), old[0].variable})
		for ; len(old) > 1 && old[1].at < end; old = old[1:] {
			next.stretches = append(next.stretches, stretch{text.Len() + old[1].at - copied, old[1].origin, old[1].variable})
		}
		text.WriteString(c.Text[copied:end])
	}
	for at := 0; text.Len() <= maxSubstitutedBytes && len(next.stretches) <= maxStretches; {
		found := strings.Index(c.Text[at:], "${")
		if found < 0 {
			break
		}
		start := at + found
		at = start + len("${")
		length := strings.IndexAny(c.Text[at:], "}$ ")
		if length <= 0 || c.Text[at+length] != '}' {
			continue
		}
		if value, ok := lookUp(c.Text[at : at+length]); ok {
			copyUpTo(start)
			next.stretches = append(next.stretches, stretch{text.Len(), Span{c.origin(start).Start, c.origin(at + length).End}, true})
			text.WriteString(value)
			copied = at + length + 1
		}
	}
	if copied == 0 {
		return c, false
	}
	copyUpTo(len(c.Text))
	next.Text, next.stretches = text.String(), slices.Clip(next.stretches)
	return next, true
}
