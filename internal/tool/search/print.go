package search

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sengi-project/sengi/internal/connector/search"
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
)

// passageBytes is about how much of a field is shown around its highlights.
const passageBytes = 160

// Printer shows hits.
type Printer struct {
	// Show names the fields to show, with those inside them. If it is empty, all are.
	Show []string
	JSON bool
	// Terminal makes highlights bold, in the place of **stars**.
	Terminal bool
}

// field is the values of one name in a hit.
type field struct {
	name   string
	values []index.Value
}

// Print writes each hit as a paragraph, or as a line of JSON.
func (p Printer) Print(to io.Writer, x *search.Index, s *search.Search, hits []search.Hit) error {
	out := bufio.NewWriter(to)
	for rank, hit := range hits {
		values, err := x.Document(hit.Doc)
		if err != nil {
			return err
		}
		var text []byte
		if p.JSON {
			text, err = p.appendJSON(out.AvailableBuffer(), s, hit, p.group(values))
		} else {
			text = fmt.Appendf(out.AvailableBuffer(), "%d. document %d, score %s\n", rank+1, hit.Doc, scoreText(hit))
			text, err = p.appendFields(text, s, p.group(values))
		}
		if err != nil {
			return err
		} else if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return out.Flush()
}

func scoreText(hit search.Hit) string { return strconv.FormatFloat(float64(hit.Score), 'f', -1, 32) }

// Covers reports whether a name of Show stands for a field.
func Covers(shown, name string) bool { return name == shown || strings.HasPrefix(name, shown+".") }

func (p Printer) group(values []index.Value) (fields []field) {
	for _, v := range values {
		name := string(v.Name)
		if len(p.Show) > 0 && !slices.ContainsFunc(p.Show, func(shown string) bool { return Covers(shown, name) }) {
			continue
		}
		at := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if at < 0 {
			at, fields = len(fields), append(fields, field{name: name})
		}
		fields[at].values = append(fields[at].values, v)
	}
	return fields
}

// passage gives the best part of a field's values, with marks around its highlights. Escape sees all that comes from the document.
func (f field) passage(s *search.Search, before, after string, escape func(string) string) (_ string, highlighted bool, err error) {
	var texts [][]byte
	for _, v := range f.values {
		texts = append(texts, v.Text)
	}
	text := bytes.Join(texts, []byte(" | "))
	var highlights []search.Span
	if slices.ContainsFunc(f.values, func(v index.Value) bool { return v.Kind == index.Text }) {
		if highlights, err = s.Highlights(f.name, text); err != nil {
			return "", false, err
		}
	}
	var result strings.Builder
	shown := search.Passage(text, highlights, passageBytes)
	if shown.Start > 0 {
		result.WriteString("... ")
	}
	at := shown.Start
	for _, h := range highlights {
		if h.Start >= at && h.End <= shown.End {
			result.WriteString(escape(string(text[at:h.Start])) + before + escape(string(text[h.Start:h.End])) + after)
			at = h.End
		}
	}
	if result.WriteString(escape(string(text[at:shown.End]))); len(bytes.TrimSpace(text[shown.End:])) > 0 {
		result.WriteString(" ...")
	}
	return strings.Join(strings.Fields(result.String()), " "), len(highlights) > 0, nil
}

// harmless keeps a document from commanding a terminal.
func harmless(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}

func (p Printer) appendFields(dst []byte, s *search.Search, fields []field) ([]byte, error) {
	before, after := "**", "**"
	if p.Terminal {
		before, after = "\x1b[1m", "\x1b[22m"
	}
	for _, f := range fields {
		passage, _, err := f.passage(s, before, after, harmless)
		if err != nil {
			return nil, err
		}
		dst = fmt.Appendf(dst, "   %s: %s\n", harmless(f.name), passage)
	}
	return dst, nil
}

func (p Printer) appendJSON(dst []byte, s *search.Search, hit search.Hit, fields []field) ([]byte, error) {
	whole, highlights := avro.Object{}, avro.Object{}
	for _, f := range fields {
		var values []any
		for _, v := range f.values {
			if v.Kind == index.Number && json.Valid(v.Text) {
				values = append(values, json.Number(v.Text))
			} else {
				values = append(values, strings.ToValidUTF8(string(v.Text), "\ufffd"))
			}
		}
		member := avro.Member{Key: strings.ToValidUTF8(f.name, "\ufffd"), Value: values}
		if len(values) == 1 {
			member.Value = values[0]
		}
		whole = append(whole, member)
		passage, highlighted, err := f.passage(s, "<b>", "</b>", func(text string) string { return html.EscapeString(harmless(text)) })
		if err != nil {
			return nil, err
		} else if highlighted {
			highlights = append(highlights, avro.Member{Key: member.Key, Value: passage})
		}
	}
	return append(avro.AppendJSON(dst, avro.Object{
		{Key: "doc", Value: hit.Doc}, {Key: "score", Value: json.Number(scoreText(hit))}, {Key: "fields", Value: whole}, {Key: "highlights", Value: highlights},
	}, false), '\n'), nil
}

// Describe lists the fields of an index by their kinds.
func Describe(summary index.Summary) string {
	text := diag.Count(summary.Documents, "document") + "\n"
	for kind := range index.Stored + 1 {
		var names []string
		for _, f := range summary.Fields {
			if f.Kind == kind {
				names = append(names, harmless(f.Name))
			}
		}
		if len(names) > 0 {
			text += fmt.Sprintf("%-8s %s\n", kind.String()+":", strings.Join(names, ", "))
		}
	}
	return text
}
