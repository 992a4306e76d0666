package descriptor

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/textfile"
)

// readXML gives what xmlToJson makes of each file or, with the option element, of each outermost element of that name.
func (s *Stores) readXML(u *use, locations []string, emit func(value) error) error {
	element, library := option[string](u, "element"), jaqlfn.Library()
	toJSON := library[slices.IndexFunc(library, func(b jaqlfn.Builtin) bool { return b.Name == "xmlToJson" })].Body
	files, err := s.inputs(u, locations)
	u.fail(err)
	for i := 0; i < len(files) && u.err == nil; i++ {
		u.fail(s.withContent(files[i], func(content io.Reader) error {
			return cutElements(content, files[i].URI, element, func(document string) error {
				row, err := toJSON(new(jaqlfn.Call), []value{document})
				if err != nil {
					return err
				}
				return emit(row)
			})
		}))
	}
	return u.err
}

// cutElements passes on each outermost element that has a local name, or else the root, as a document of its own.
func cutElements(content io.Reader, file, name string, visit func(document string) error) error {
	// seen has the text from the offset seenFrom on.
	var seen bytes.Buffer
	var seenFrom int64
	content, err := textfile.XMLAsUTF8(content)
	if err != nil {
		return diag.Locate(err, diag.Position{File: file})
	}
	limited := &io.LimitedReader{R: content}
	tokens := textfile.NewXMLDecoder(io.TeeReader(limited, &seen))
	var open []xml.StartElement
	// level is the place in open of the element that is being cut, if any.
	for level := -1; ; {
		if level < 0 {
			seen.Next(int(tokens.InputOffset() - seenFrom))
			seenFrom = tokens.InputOffset()
		}
		limited.N = int64(text.MaxLineBytes - seen.Len())
		token, err := tokens.Token()
		line, column := tokens.InputPos()
		position := diag.Position{File: file, Line: line, Column: column}
		if limited.N <= 0 {
			return diag.New(diag.BadData, "an element or a text is longer than %d MiB", text.MaxLineBytes>>20).At(position)
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return diag.New(diag.BadData, "malformed XML: %s", syntax.Msg).At(position)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if level < 0 && (name == "" || token.Name.Local == name) {
				level = len(open)
			}
			if open = append(open, token); len(open) > jaqlfn.MaxDepth {
				return diag.New(diag.BadData, "an element nests more than %d deep", jaqlfn.MaxDepth).At(position)
			}
		case xml.EndElement:
			if len(open) == level+1 {
				if err := visit(withNamespaces(seen.Bytes()[:tokens.InputOffset()-seenFrom], open)); err != nil {
					return diag.Locate(err, position)
				}
				level = -1
			}
			open = open[:len(open)-1]
		}
	}
}

// withNamespaces adds to an element's text, which is that of the last that is open, the declarations that it inherits.
func withNamespaces(element []byte, open []xml.StartElement) string {
	end := bytes.IndexAny(element, " \t\r\n/>")
	document, declared := bytes.NewBuffer(slices.Clone(element[:end])), map[xml.Name]bool{}
	for level, start := range slices.Backward(open) {
		for _, attribute := range start.Attr {
			name := attribute.Name
			if declared[name] || name.Space != "xmlns" && name != (xml.Name{Local: "xmlns"}) {
				continue
			}
			if declared[name] = true; level == len(open)-1 {
				continue
			}
			if document.WriteString(" xmlns"); name.Space != "" {
				document.WriteString(":" + name.Local)
			}
			document.WriteString(`="`)
			_ = xml.EscapeText(document, []byte(attribute.Value)) // A buffer cannot fail.
			document.WriteString(`"`)
		}
	}
	return document.String() + string(element[end:])
}
