package textfile

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
)

// maxDeclaration is how much of a document is searched for its declaration.
const maxDeclaration = 1024

// XMLAsUTF8 converts a document by its byte-order mark, or else by its declaration. NewXMLDecoder reads the result.
func XMLAsUTF8(document io.Reader) (io.Reader, error) {
	from := bufio.NewReader(document)
	start, err := from.Peek(maxDeclaration)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch first := string(start[:min(len(start), 2)]); {
	case bytes.HasPrefix(start, []byte(utf8Mark)):
		_, err := from.Discard(len(utf8Mark))
		return from, err
	case first == "\xff\xfe" || first == "<\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(from), nil
	case first == "\xfe\xff" || first == "\x00<":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(from), nil
	}
	declared := declaredCharset(start)
	switch charset, known := javalike.Charset(declared); {
	case charset != nil:
		return charset.NewDecoder().Reader(from), nil
	case known, strings.HasSuffix(strings.ToUpper(declared), "ASCII"), strings.HasPrefix(strings.ToUpper(declared), "UTF"):
		// A declaration that could be read byte by byte is not in UTF-16, whatever it says.
		return from, nil
	}
	return nil, diag.Errorf("the encoding %q is unknown", declared).WithHint("Save the file as UTF-8.")
}

// NewXMLDecoder reads a document that is UTF-8, whatever it declares.
func NewXMLDecoder(converted io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(converted)
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}

func declaredCharset(start []byte) (name string) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimLeft(start, " \t\r\n")))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		name = label
		return input, nil
	}
	_, _ = decoder.RawToken() // Whoever parses the document reports what is wrong.
	return name
}
