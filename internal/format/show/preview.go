package show

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	previewRows = 100
	// previewBytes is as much of a text as is read, and dumpedBytes as much of an unknown binary file as is shown.
	previewBytes, dumpedBytes = 256 << 10, 1 << 10
)

// Preview is the start of a file.
type Preview struct {
	// Format is a container's name, or "text", "picture" or "binary".
	Format string      `json:"format"`
	Facts  [][2]string `json:"facts"`
	// Table has a container's rows, or a text's if it has a likely delimiter. Lines has a text's, or a binary file's bytes in hexadecimal.
	Table *cells.Sample `json:"table"`
	Lines []string      `json:"lines"`
	// More says that the file goes on.
	More bool `json:"more"`
}

// Peek is Inspect for a file of any size: it counts nothing, and reads only what it shows. With an error, it gives what it had by then.
func Peek(ctx context.Context, file container.File) (p Preview, err error) {
	defer diag.Recover(&err)
	k, err := open(ctx, &file)
	if err == nil && k.Container() == nil {
		err = p.readText(k, file)
	} else if err == nil {
		err = p.readRows(k, file)
	}
	if p.More = p.More || errors.Is(err, errEnough); errors.Is(err, errEnough) {
		err = nil
	}
	return p, err
}

func (p *Preview) readRows(k kind, file container.File) error {
	p.Format = k.Name()
	table, err := k.Container().Open(file)
	if err != nil {
		return err
	}
	for _, fact := range table.Facts()[:min(len(table.Facts()), previewRows)] {
		p.Facts = append(p.Facts, [2]string{shortened(fact.Name), shortened(fact.Value)})
	}
	p.Table = new(cells.Sample)
	fields := table.Schema().Fields
	for _, field := range fields {
		p.Table.Columns = append(p.Table.Columns, cells.Column{Name: field.Name, Type: format.TypeName(field.Type)})
	}
	add := func(row ...[]byte) error {
		if len(p.Table.Rows) == previewRows {
			return errEnough
		}
		return p.Table.Row(row)
	}
	if k.Sequence != nil {
		return Pairs(file, table, func(key, value []byte) error { return add(append([]byte{}, key...), append([]byte{}, value...)) })
	}
	return eachRow(file, table, func(row vector.Tuple) error {
		texts := make([][]byte, len(row))
		for i, value := range row {
			switch value := jsonValue(fields[i].Type, value).(type) {
			case nil:
			case string:
				texts[i] = append([]byte{}, value...)
			default:
				texts[i] = avro.AppendJSON(nil, value, false)
			}
		}
		return add(texts...)
	})
}

func (p *Preview) readText(k kind, file container.File) error {
	if p.Format = "text"; k.compression != nil {
		p.Facts = append(p.Facts, [2]string{"codec", k.compression.Name})
	}
	content, err := k.content(file)
	if err != nil {
		return err
	}
	defer content.Close()
	start, err := io.ReadAll(io.LimitReader(content, previewBytes+1))
	mark, notUTF8 := textfile.ByteOrderMark(start)
	switch {
	case k.compression == nil && slices.Contains([]string{"image/png", "image/jpeg", "image/gif"}, http.DetectContentType(start)) && !utf8.Valid(start):
		p.Format = "picture"
		return err
	case notUTF8 != nil || bytes.IndexByte(start, 0) >= 0:
		p.Format, p.More = "binary", len(start) > dumpedBytes
		p.Lines = strings.Split(strings.TrimSuffix(hex.Dump(start[:min(len(start), dumpedBytes)]), "\n"), "\n")
		if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
			return notUTF8
		}
		return err
	}
	counter := lineCounter{wanted: previewRows}
	_, _ = counter.Write(start[mark:])
	lines := counter.first
	if p.More = len(start) > previewBytes || counter.lines > previewRows; len(start) > previewBytes && counter.lines == len(lines) && len(lines) > 1 {
		lines = lines[:len(lines)-1]
	}
	for _, line := range lines {
		p.Lines = append(p.Lines, shortened(line))
	}
	p.tabulate(slices.DeleteFunc(lines, func(line string) bool { return line == "" }))
	return err
}

// tabulate cuts lines at every delimiter, as PigStorage would. JSON's commas are not delimiters.
func (p *Preview) tabulate(lines []string) {
	delimiter := likelyDelimiter(lines)
	if delimiter == "" || delimiter == "," && strings.ContainsAny(lines[0][:1], "{[") {
		return
	}
	p.Facts, p.Table = append(p.Facts, [2]string{"likely delimiter", "'" + Harmless(delimiter) + "'"}), new(cells.Sample)
	table := cells.NewWriter(p.Table, cells.Layout{})
	for _, line := range lines {
		// A Sample takes every row.
		_ = table.Row(bytes.Split([]byte(line), []byte(delimiter)))
	}
}

func shortened(value string) string { return cells.Shorten([]byte(value), maxShownBytes) }
