package syntax

import (
	"slices"
	"strings"
)

// This file finds where statements end without parsing them, since their parameters may have no values yet.

// Complete reports whether text ends between statements, so that a shell can run it.
func Complete(text string) bool {
	for at := skipComments(text, 0); at >= 0; at = skipComments(text, at) {
		switch {
		case at == len(text):
			return true
		case startsPigLatin(text, at):
			at = statementEnd(text, at)
		default:
			for at < len(text) && strings.IndexByte(";\r\n", text[at]) < 0 && !strings.HasPrefix(text[at:], "--") {
				at = skip(text, commandWordEnd(text, at, false), isBlank)
			}
			at = skip(text, at, func(c byte) bool { return c == ';' })
		}
		if at < 0 {
			break
		}
	}
	return false
}

// OneLine joins the lines of some statements, without their comments, for a shell's history.
func OneLine(text string) string {
	if text = strings.TrimSpace(text); !strings.Contains(text, "\n") {
		return text
	}
	var line strings.Builder
	for at := 0; at >= 0 && at < len(text); {
		if end := skipComments(text, at); end != at {
			line.WriteByte(' ')
			at = end
			continue
		}
		end := max(pieceEnd(text, at), at+1)
		line.WriteString(strings.ReplaceAll(text[at:end], "\n", " "))
		at = end
	}
	return strings.TrimSpace(line.String())
}

// skipComments also skips spaces. It returns -1 in a comment that never ends.
func skipComments(text string, at int) int {
	for {
		at = skip(text, at, isSpace)
		end := commentEnd(text, at)
		if end <= at {
			return end
		}
		at = end
	}
}

// startsPigLatin tells a statement, which needs its semicolon, from one of Grunt's commands.
func startsPigLatin(text string, at int) bool {
	end := skip(text, at, func(c byte) bool { return isNamePart(c) || c == '$' })
	word, next := strings.ToLower(text[at:end]), skip(text, end, isBlank)
	return slices.Contains(strings.Fields(operators+" assert define import split store"), word) ||
		next < len(text) && strings.IndexByte("=,(", text[next]) >= 0 && word != "sh"
}

// pieceEnd returns the end of the name, string, backtick command or other byte at an offset.
// A string ends with its line at the latest, and a command that never ends gives -1.
func pieceEnd(text string, at int) int {
	switch c := text[at]; {
	case isNamePart(c):
		return skip(text, at, isNamePart)
	case c == '`':
		return quoteEnd(text, at)
	case c == '\'':
		if end := quoteEnd(text[:lineEnd(text, at)], at); end >= 0 {
			return end
		}
		return lineEnd(text, at)
	}
	return at + 1
}

// statementEnd returns the offset after a statement's semicolon or block, or -1 if the text ends first.
func statementEnd(text string, at int) int {
	parentheses, braces, mayHaveBlock := 0, 0, true
	for ; at >= 0 && at < len(text); at = skipComments(text, at) {
		end := pieceEnd(text, at)
		if end < 0 {
			break
		}
		switch piece := strings.ToLower(text[at:end]); piece {
		case "(":
			parentheses++
		case ")":
			parentheses--
		case "{":
			braces++
		case "}":
			if braces--; braces <= 0 && parentheses <= 0 && mayHaveBlock {
				return end
			}
		case ";":
			if braces <= 0 {
				return end
			}
		case "generate", "as", "by", "if":
			// After these, a brace opens a bag.
			mayHaveBlock = mayHaveBlock && (braces > 0 || parentheses > 0)
		default:
			if piece[0] == '\'' && braces == 0 && quoteEnd(piece, 0) < 0 {
				// No later line can mend this string.
				return end
			}
		}
		at = end
	}
	return -1
}

// startsMacroDefinition reports whether `DEFINE name (` stands at an offset.
func startsMacroDefinition(text string, at int) bool {
	keywordEnd := skip(text, at, isNamePart)
	if !strings.EqualFold(text[at:keywordEnd], "define") {
		return false
	}
	name := skip(text, keywordEnd, isSpace)
	nameEnd := skip(text, name, isNamePart)
	return nameEnd > name && strings.HasPrefix(text[skip(text, nameEnd, isSpace):], "(")
}

// macroDefinitionEnd returns the end of the definition that starts at an offset, or that offset if none does.
func macroDefinitionEnd(text string, at int) int {
	if !startsMacroDefinition(text, at) {
		return at
	}
	if end := statementEnd(text, at); end >= 0 {
		return end
	}
	return len(text)
}
