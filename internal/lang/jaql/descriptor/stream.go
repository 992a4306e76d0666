package descriptor

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/jaqltext"
	textrecord "github.com/sengi-project/sengi/internal/format/record"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file has Jaql's serial adapters, which read and write one stream.

// layout is the text around and between a stream's rows.
type layout struct {
	render                 renderer
	open, separator, close string
	// empty is the whole of a stream that has no rows, and single allows only one.
	empty  string
	single bool
}

func (u *use) layout() layout {
	total := func(write func(dst []byte, row value) []byte) renderer {
		return func(dst []byte, row value) ([]byte, error) { return write(dst, row), nil }
	}
	l := layout{single: !u.flag("asArray")}
	switch u.class("format", binaryStreamOutput, lineStreamOutput, delStreamOutput, xmlStreamOutput, argumentsOutput, jsonStreamOutput) {
	case jsonStreamOutput:
		l.render = total(func(dst []byte, row value) []byte { return jaqlfn.AppendPretty(dst, row, nil, 0) })
		if !l.single {
			l.open, l.separator, l.close = "[", ",", "]"
		}
	case binaryStreamOutput:
		l.render = appendBinary
	case lineStreamOutput:
		return layout{render: total(jaqlfn.AppendText), separator: "\n", close: "\n"}
	case delStreamOutput:
		l.render, l.separator = u.delOptions().render, "\n"
	case xmlStreamOutput:
		l.render, l.open, l.separator, l.close = jaqlfn.AppendXML, jaqlfn.XMLDeclaration+"\n", "\n", "\n"
		if !l.single {
			l.empty, l.open, l.close = l.open+"<array>\n</array>\n", l.open+"<array>\n", "\n</array>\n"
		}
	case argumentsOutput:
		l.render = total(appendArguments)
	}
	return l
}

func appendArguments(dst []byte, row value) []byte {
	words, isArray := row.([]value)
	if !isArray {
		return jaqlfn.AppendText(dst, row)
	}
	for i, word := range words {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = jaqlfn.AppendText(dst, word)
	}
	return dst
}

// write lays out the rendered rows that produce passes on.
func (l layout) write(to io.Writer, produce func(visit func(row []byte) error) error) error {
	buffer, started := bufio.NewWriter(to), false
	err := produce(func(row []byte) error {
		before := l.open
		if started && l.single {
			return diag.Errorf("with asArray: false, there can be only one value to write")
		} else if started {
			before = l.separator
		}
		started = true
		_, err := buffer.Write(append(append(buffer.AvailableBuffer(), before...), row...))
		return err
	})
	if err != nil {
		return err
	}
	if !started {
		l.close = l.empty
	}
	_, err = buffer.WriteString(l.close)
	return cmp.Or(err, buffer.Flush())
}

func (j *job) writeStream(adapter string) error {
	l, files := j.layout(), j.Storage
	write := func(to io.Writer) error {
		return l.write(to, func(visit func([]byte) error) error { return j.each(l.render.ofRows(), visit) })
	}
	if location := get(j.descriptor, "location"); adapter == streamOutput && location != nil && location != "" {
		j.fail(diag.New(diag.Unsupported, "writing to the URL %s", brief(location)))
	}
	if adapter == streamOutput && j.err == nil {
		if get(j.use.options, "format") != binaryStreamOutput && !strings.HasSuffix(l.close, "\n") {
			l.close += "\n"
		}
		return write(j.Stdout)
	}
	if adapter == localOutput {
		files = files.Local()
	}
	location := j.location()
	if old, missing := files.Stat(location); j.err == nil && missing == nil && old.IsDir && adapter == localOutput {
		j.fail(diag.Errorf("%s is a folder, and file(...) writes one file", location))
	}
	if j.err != nil {
		return j.err
	}
	return putFile(files, location, true, write)
}

// withContent reads a file, through the codec that its name asks for.
func (s *Stores) withContent(input format.Input, read func(io.Reader) error) error {
	file, err := s.Storage.Open(input.URI)
	if err != nil {
		return err
	}
	defer file.Close()
	content := io.NopCloser(io.NewSectionReader(file, 0, input.Size))
	if compression, compressed := codec.ForName(input.URI); compressed {
		if content, err = compression.NewReader(content); err != nil {
			return diag.Locate(err, diag.Position{File: input.URI})
		}
	}
	defer content.Close()
	return diag.Locate(read(content), diag.Position{File: input.URI})
}

// maxStreamBytes is the most that is read of a stream that must be held whole.
const maxStreamBytes = 256 << 20

func readAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxStreamBytes+1))
	if err == nil && len(content) > maxStreamBytes {
		err = diag.New(diag.Unsupported, "a stream of more than %d MiB", maxStreamBytes>>20).WithHint("Files that hdfs(...), jsonText(...) or lines(...) read may have any size.")
	}
	return content, err
}

// readStream decodes a stream in the format of the options. Name is for messages.
func (s *Stores) readStream(u *use, from io.Reader, name string, emit func(value) error) error {
	kind, asArray := u.class("format", binaryStreamInput, lineStreamInput, jsonStreamInput), u.flag("asArray")
	if u.err != nil {
		return u.err
	}
	if kind == lineStreamInput {
		return readLines(from, emit)
	}
	content, err := readAll(from)
	if err != nil {
		return err
	}
	if kind == jsonStreamInput {
		return readJSON(content, name, asArray, emit)
	}
	d := decoder{Cursor: writable.Cursor{Data: content}}
	for more := true; more && d.At < len(content) && err == nil; more = asArray {
		row := d.value(0)
		if err = d.err(); err == nil {
			err = emit(row)
		}
	}
	return err
}

func readLines(from io.Reader, emit func(value) error) error {
	lines := bufio.NewScanner(from)
	for lines.Buffer(nil, text.MaxLineBytes); lines.Scan(); {
		if err := emit(lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// readJSON passes on the values in a text or, with asArray, the elements of its one array.
func readJSON(content []byte, name string, asArray bool, emit func(value) error) error {
	at, err := textfile.ByteOrderMark(content)
	content = content[at:]
	fail := func(at int, cause error) error {
		lineStart := bytes.LastIndexByte(content[:at], '\n') + 1
		position := diag.Position{File: name, Line: 1 + bytes.Count(content[:at], []byte{'\n'}), Column: 1 + len(bytes.Runes(content[lineStart:at]))}
		return diag.New(diag.BadData, "%w", cause).At(position.Showing(content, at))
	}
	parsed := new(vector.Vector)
	for at, first := jaqltext.SkipBlank(content, 0), true; at < len(content) && err == nil; first = false {
		if asArray && (!first || content[at] != '[') {
			return fail(at, errors.New("malformed JSON: the text must be one array"))
		}
		parsed.Reset(jaqlfn.Type(), 1)
		size, failure := jaqltext.Parse(content[at:], parsed, 0)
		if fault, ok := errors.AsType[*textrecord.Fault](failure); ok {
			return fail(at+fault.At, fault.Err)
		}
		rows := []value{jaqlfn.Get(parsed, 0)}
		if at = jaqltext.SkipBlank(content, at+size); asArray {
			rows = rows[0].([]value)
		}
		for i := 0; i < len(rows) && err == nil; i++ {
			err = emit(rows[i])
		}
	}
	return err
}

// fetch follows StreamInputAdapter.
func (s *Stores) fetch(ctx context.Context, u *use, emit func(value) error) error {
	location, separator := u.location(), "?"
	address := location
	for _, arg := range option[record](u, "args") {
		if arg.Value != nil {
			address += separator + url.QueryEscape(arg.Name) + "=" + url.QueryEscape(string(jaqlfn.AppendText(nil, arg.Value)))
			separator = "&"
		}
	}
	if u.err != nil {
		return u.err
	}
	if storage.IsLocal(location) || strings.HasPrefix(location, "file:") {
		entry, err := s.Storage.Stat(location)
		if err != nil {
			return err
		}
		return s.withContent(format.Input{URI: entry.URI, Size: entry.Size}, func(content io.Reader) error { return s.readStream(u, content, entry.URI, emit) })
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return diag.Errorf("the location of http(...) is not a URL")
	}
	// Arguments often hold keys, so messages leave them out.
	name := request.URL.Scheme + "://" + request.URL.Host + request.URL.Path
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return cmp.Or(ctx.Err(), error(diag.Errorf("cannot get %s: %w", name, failure.Err)))
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return diag.Errorf("cannot get %s: the server says %s", name, response.Status)
	}
	return s.readStream(u, response.Body, name, emit)
}
