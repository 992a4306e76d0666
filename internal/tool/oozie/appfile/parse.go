package appfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
)

const (
	// MaxBytes bounds an XML file.
	MaxBytes = 4 << 20
	maxDepth = 100
)

// ReadText reads an XML file from storage, and decodes it for Parse.
func ReadText(files *storage.Namespace, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.NewSectionReader(file, 0, min(file.Size(), MaxBytes+1)))
	if err != nil {
		return "", err
	}
	return Decode(name, content)
}

// Decode turns an XML file into UTF-8, by its byte-order mark or else its declaration.
func Decode(name string, content []byte) (string, error) {
	whole := diag.Position{File: name}
	if len(content) > MaxBytes {
		return "", Errorf("E0736", "an XML file may hold at most %d MiB", MaxBytes>>20).At(whole)
	}
	text, err := textfile.XMLAsUTF8(bytes.NewReader(content))
	if err == nil {
		content, err = io.ReadAll(text)
	}
	if err != nil {
		problem := diag.From(err)
		return "", Errorf("E0700", "%s", problem.Message).At(whole).WithHint("%s", problem.Hint)
	}
	return string(content), nil
}

// Parse returns the root of a decoded document. It refuses a DOCTYPE, so no entity reaches out of the file.
func Parse(name, text string) (*Element, error) {
	source := diag.NewSource(name, text)
	decoder := textfile.NewXMLDecoder(strings.NewReader(text))
	document := &Element{Position: diag.Position{File: name}}
	open, texts := []*Element{document}, [][]byte{nil}
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		end, last := int(decoder.InputOffset()), len(open)-1
		switch {
		case errors.Is(err, io.EOF) && len(document.Children) == 0:
			return nil, document.Errorf("E0700", "the file holds no XML")
		case errors.Is(err, io.EOF):
			return document.Children[0], nil
		case err != nil:
			return nil, malformed(err, source.Position(max(end-1, 0), end))
		}
		switch token := token.(type) {
		case xml.StartElement:
			element, err := newElement(token, source.Position(start, end))
			switch {
			case err != nil:
				return nil, err
			case last == 0 && len(document.Children) > 0:
				return nil, element.Errorf("E0700", "<%s> follows the end of the document", element.Name)
			case last >= maxDepth:
				return nil, element.Errorf("E0700", "elements may be nested at most %d deep", maxDepth)
			}
			open[last].Children = append(open[last].Children, element)
			open, texts = append(open, element), append(texts, nil)
		case xml.EndElement:
			open[last].Text = string(texts[last])
			open, texts = open[:last], texts[:last]
		case xml.CharData:
			if last == 0 && len(bytes.TrimSpace(token)) > 0 {
				at := end - len(strings.TrimLeft(text[start:end], " \t\r\n"))
				return nil, Errorf("E0700", "there is text outside the document's element").At(source.Position(at, end))
			}
			texts[last] = append(texts[last], token...)
		case xml.Directive:
			return nil, Errorf("E0700", "a DOCTYPE is not allowed").At(source.Position(start, end))
		}
	}
}

func newElement(token xml.StartElement, position diag.Position) (*Element, error) {
	element := &Element{Name: token.Name.Local, Space: token.Name.Space, Position: position}
	for _, attr := range token.Attr {
		if attr.Name.Space != "" || attr.Name.Local == "xmlns" {
			continue
		}
		if _, repeated := element.Attrs[attr.Name.Local]; repeated {
			return nil, element.Errorf("E0700", "<%s> has the attribute %s twice", element.Name, attr.Name.Local)
		}
		if element.Attrs == nil {
			element.Attrs = map[string]string{}
		}
		element.Attrs[attr.Name.Local] = strings.Map(blankForBreak, attr.Value)
	}
	return element, nil
}

func blankForBreak(r rune) rune {
	if r == '\n' || r == '\t' {
		return ' '
	}
	return r
}

func malformed(err error, position diag.Position) error {
	reason := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		reason = syntax.Msg
	}
	failure := Errorf("E0700", "the XML is malformed: %s", reason).At(position)
	switch {
	case strings.ContainsAny(position.Text, "“”‘’"):
		return failure.WithHint("The line has curly quotes. Retype them as plain ones.")
	case strings.Contains(position.Text, "\u00a0"):
		return failure.WithHint("The line has a no-break space. Retype it as a plain one.")
	case strings.Contains(reason, "entity"):
		return failure.WithHint("Write & as &amp;.")
	case strings.Contains(reason, "UTF-8"):
		return failure.WithHint("Save the file as UTF-8, or declare its encoding.")
	}
	return failure
}
