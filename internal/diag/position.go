package diag

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/secret"
)

// Position is a place in a script or a data file. It stands alone, so a
// serialized plan can report errors without the script.
type Position struct {
	File string `json:",omitempty"`
	// Line counts from 1; 0 means the file as a whole.
	Line int `json:",omitempty"`
	// Column, if above 0, counts characters from 1. Text may then be only a part of the line.
	Column int `json:",omitempty"`
	// Text is the source line, and Text[Start:End] is what gets underlined.
	Text       string `json:",omitempty"`
	Start, End int    `json:",omitempty"`
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column > 0:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	case p.Text == "":
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, utf8.RuneCountInString(p.Text[:p.Start])+1)
}

// excerptMargin is how many characters an excerpt keeps on each side of the fault.
const excerptMargin = 100

// Showing returns p, which has its Column, with the part of a line of data that lies around data[at].
func (p Position) Showing(data []byte, at int) Position {
	const enough = utf8.UTFMax * (excerptMargin + 2)
	before, after := data[max(at-enough, 0):at], data[at:min(at+enough, len(data))]
	before = before[bytes.LastIndexAny(before, "\r\n")+1:]
	if end := bytes.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	printable := func(text []byte) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, string(text))
	}
	p.Text = printable(before)
	p.Text, p.Start, p.End = p.Text+printable(after), len(p.Text), len(p.Text)
	return p
}

func (p Position) excerpt() string {
	if p.Text == "" {
		return ""
	}
	p.Text = secret.Blot(p.Text)
	before, fault, after := []rune(p.Text[:p.Start]), []rune(p.Text[p.Start:p.End]), []rune(p.Text[p.End:])
	if len(before) > excerptMargin {
		before = append([]rune("..."), before[len(before)-excerptMargin:]...)
	}
	if len(fault) > 2*excerptMargin {
		fault, after = fault[:2*excerptMargin], []rune("...")
	} else if len(after) > excerptMargin {
		after = append(after[:excerptMargin], []rune("...")...)
	}
	line := strings.ReplaceAll(string(before)+string(fault)+string(after), "\t", " ")
	return fmt.Sprintf("    %s\n    %s%s\n", line, strings.Repeat(" ", len(before)), strings.Repeat("^", max(len(fault), 1)))
}

// Source is a script's text, which turns byte offsets into positions.
type Source struct {
	Name string
	Text string
	// LinesBefore is added to line numbers, for a text that is a later part of its file.
	LinesBefore int
	// lineStarts holds the offset of each line. LF, CR and CRLF all end one.
	lineStarts []int
}

// NewSource indexes text. Name is a file name, or a stand-in such as "-e".
func NewSource(name, text string) *Source {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return &Source{Name: name, Text: text, lineStarts: starts}
}

// Position describes Text[start:end], cut at the end of its first line.
func (s *Source) Position(start, end int) Position {
	start = min(max(start, 0), len(s.Text))
	line, _ := slices.BinarySearch(s.lineStarts, start+1)
	lineStart, lineEnd := s.lineStarts[line-1], len(s.Text)
	if line < len(s.lineStarts) {
		lineEnd = s.lineStarts[line]
	}
	text := strings.TrimRight(s.Text[lineStart:lineEnd], "\r\n")
	from := min(start-lineStart, len(text))
	return Position{File: s.Name, Line: s.LinesBefore + line, Text: text, Start: from, End: min(max(end-lineStart, from), len(text))}
}
