// Package search reads documents from files and tables for `sengi search index`, and prints the hits of `sengi search query`.
package search

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/connector/search"
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

// Formats are the ways to read a file of text.
const Formats = "lines, documents, json, csv, tsv"

// Files turns files into documents. A binary format is known by its content, and each of its rows is a document.
type Files struct {
	// Format is one of Formats, or empty to go by each file's name and start.
	Format string
	// Columns names the cells of csv and tsv, whose first line does so otherwise.
	Columns []string
	// Delimiter is one character, or empty to go by the first line.
	Delimiter string
	Meter     *progress.Meter

	notUTF8, binary tally
	buffer          *bufio.Reader
	record          []byte
}

// tally counts a problem that does not stop the job.
type tally struct {
	count int
	first diag.Position
}

func (t *tally) add(at diag.Position) {
	if t.count++; t.count == 1 {
		t.first = at
	}
}

// Check finds what is wrong with the options.
func (f *Files) Check() error {
	if f.Delimiter == `\t` {
		f.Delimiter = "\t"
	}
	switch {
	case f.Format != "" && !slices.Contains(strings.Split(Formats, ", "), f.Format):
		return diag.Errorf("there is no format called %s", f.Format).WithHint("The formats are %s. Binary ones are known by their content.", Formats)
	case f.Delimiter != "" && (utf8.RuneCountInString(f.Delimiter) != 1 || strings.ContainsAny(f.Delimiter, "\"\r\n")):
		return diag.Errorf("the delimiter must be one character, and not a quote or a line end")
	case f.hasCells() && f.Format != "" && f.Format != "csv" && f.Format != "tsv":
		return diag.Errorf("--columns and --delimiter are for csv and tsv, and not for %s", f.Format)
	case f.Columns != nil:
		return checkNames(f.Columns)
	}
	return nil
}

func (f *Files) hasCells() bool { return f.Columns != nil || f.Delimiter != "" }

// Warnings are about all the files so far.
func (f *Files) Warnings() (all []error) {
	if t := f.notUTF8; t.count > 0 {
		all = append(all, diag.New(diag.Warning, "text that is not UTF-8 starts here, in %s; such bytes part words", diag.Count(t.count, "document")).
			At(t.first).WithHint("Convert the file first: iconv -f LATIN1 -t UTF-8 FILE > NEW"))
	}
	if t := f.binary; t.count > 0 {
		all = append(all, diag.New(diag.Warning, "this is not text; left out %s", diag.Count(t.count, "such file")).At(t.first))
	}
	return all
}

// source is one file of text that is being read.
type source struct {
	*Files
	*bufio.Reader
	draft *search.Draft
	uri   string
}

// Read adds one file's documents.
func (f *Files) Read(ctx context.Context, file container.File, draft *search.Draft) error {
	rows := func(schema *vector.Type, batch *vector.Batch) error {
		if f.Format == "documents" {
			return diag.Errorf("this file holds rows, and is not a document").WithHint("Index it without --format.")
		}
		f.Meter.Advance(0, int64(batch.Rows), 0)
		return draft.AddRows(schema, batch)
	}
	if f.Meter != nil {
		file.ReaderAt = metered{file.ReaderAt, f.Meter}
	}
	return show.Read(ctx, file, rows, func(content io.Reader) error {
		if f.buffer == nil {
			f.buffer = bufio.NewReaderSize(nil, 64<<10)
		}
		f.buffer.Reset(content)
		return source{f, f.buffer, draft, file.URI}.read()
	})
}

type metered struct {
	io.ReaderAt
	meter *progress.Meter
}

func (m metered) ReadAt(data []byte, offset int64) (int, error) {
	size, err := m.ReaderAt.ReadAt(data, offset)
	m.meter.Advance(int64(size), 0, int64(size))
	return size, err
}

func (s source) read() error {
	start, err := s.Peek(8 << 10)
	if err != nil && err != io.EOF { //nolint:errorlint // A reader never wraps it.
		return err
	}
	mark, err := textfile.ByteOrderMark(start)
	if err != nil {
		return err
	}
	start = start[mark:]
	if _, err := s.Discard(mark); err != nil {
		return err
	}
	if bytes.IndexByte(start, 0) >= 0 && s.Format == "documents" {
		s.binary.add(diag.Position{File: s.uri})
		return nil
	} else if bytes.IndexByte(start, 0) >= 0 && s.Format == "" {
		return diag.New(diag.BadData, "this is neither UTF-8 text nor a format that sengi reads").WithHint("To read it as text anyway, give its --format.")
	}
	firstLine := bytes.TrimLeft(start, "\r\n")
	if end := bytes.IndexAny(firstLine, "\r\n"); end >= 0 {
		firstLine = firstLine[:end]
	}
	switch s.format(start, firstLine) {
	case "documents":
		return s.readDocument()
	case "json":
		return s.readJSON()
	case "csv":
		return s.readCSV(string(firstLine))
	case "tsv":
		return s.readDelimited(string(firstLine))
	default:
		return s.eachLine(func(number int, line []byte) error {
			s.draft.Add("path", index.Keyword, []byte(storage.PathOf(s.uri)))
			s.draft.Add("line", index.Number, strconv.AppendInt(nil, int64(number), 10))
			s.draft.Add("text", index.Text, line)
			return s.end(number, utf8.Valid(line))
		})
	}
}

// hiveDelimiter is that of Hive's default format.
const hiveDelimiter = "\x01"

func (s source) format(start, firstLine []byte) string {
	name := strings.ToLower(s.uri)
	if compression, found := codec.ForName(name); found {
		name = strings.TrimSuffix(name, compression.Suffix)
	}
	opening := string(bytes.Join(bytes.Fields(start[:min(len(start), 256)]), nil))
	switch suffix := path.Ext(name); {
	case s.Format != "":
		return s.Format
	case suffix == ".csv":
		return "csv"
	case suffix == ".tsv", s.hasCells(), bytes.Contains(firstLine, []byte(hiveDelimiter)):
		return "tsv"
	case suffix == ".json", suffix == ".jsonl", suffix == ".ndjson", strings.HasPrefix(strings.TrimPrefix(opening, "["), `{"`):
		return "json"
	default:
		return "lines"
	}
}

func (s source) at(line int) diag.Position { return diag.Position{File: s.uri, Line: line} }

// end finishes the document that starts on a line.
func (s source) end(line int, isUTF8 bool) error {
	if !isUTF8 {
		s.notUTF8.add(s.at(line))
	}
	s.Meter.Advance(0, 1, 0)
	return diag.Locate(s.draft.End(), s.at(line))
}

func tooLarge() *diag.Error {
	return diag.New(diag.Unsupported, "a document is larger than %d MiB", index.MaxDocumentBytes>>20)
}

func (s source) readDocument() error {
	content := bytes.NewBuffer(s.record[:0])
	if _, err := content.ReadFrom(io.LimitReader(s.Reader, index.MaxDocumentBytes+1)); err != nil {
		return err
	}
	s.record = content.Bytes()
	s.draft.Add("path", index.Keyword, []byte(storage.PathOf(s.uri)))
	s.draft.Add("text", index.Text, s.record)
	return s.end(0, utf8.Valid(s.record))
}
