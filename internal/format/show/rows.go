package show

import (
	"bufio"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

// Row is one record of any file, as JSON values.
type Row struct {
	Fields avro.Object
	// Schema is set for an Avro file, whose Fields are in Avro's JSON encoding.
	Schema *avro.Schema
}

// Rows visits a file's records. A line of text that is not empty has a `key` and a `value`, on either side of its first tab.
// But if a file's first line has a Ctrl-A, the file is in Hive's default format, and its fields are _c0, _c1 and so on.
func Rows(ctx context.Context, file container.File, visit func(Row) error) (err error) {
	defer diag.Recover(&err)
	k, err := open(ctx, &file)
	switch {
	case err != nil:
		return err
	case k.Container() == nil:
		return k.lines(file, visit)
	case k.Avro != nil:
		header, err := avro.ReadHeader(file)
		if err != nil {
			return err
		} else if header.Schema.Kind != avro.Record {
			return diag.New(diag.Unsupported, "an Avro file whose values are not records")
		}
		return avro.Values(file, "", func(record any) error { return visit(Row{record.(avro.Object), header.Schema}) })
	}
	table, err := k.Container().Open(file)
	if err != nil {
		return err
	}
	return eachRow(file, table, func(row vector.Tuple) error { return visit(Row{Fields: jsonTuple(table.Schema(), row).(avro.Object)}) })
}

func (k kind) lines(file container.File, visit func(Row) error) error {
	content, err := k.content(file)
	if err != nil {
		return err
	}
	defer content.Close()
	lines := bufio.NewScanner(content)
	lines.Buffer(make([]byte, 64<<10), text.MaxLineBytes)
	lines.Split(textfile.SplitLines())
	split := cutAtTab
	for first := true; lines.Scan(); first = false {
		line := lines.Text()
		if first {
			size, err := textfile.ByteOrderMark(lines.Bytes())
			if err != nil {
				return err
			}
			if line = line[size:]; strings.Contains(line, hiveSeparator) {
				split = splitAsHive
			}
		}
		if line == "" {
			continue
		}
		fields, err := split(line)
		if err == nil {
			err = visit(Row{Fields: fields})
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return diag.New(diag.BadData, "a line is longer than %d MiB", text.MaxLineBytes>>20)
	}
	return lines.Err()
}

const hiveSeparator = "\x01"

func cutAtTab(line string) (avro.Object, error) {
	key, value, hasTab := strings.Cut(line, "\t")
	if !hasTab {
		return nil, diag.New(diag.BadData, "the line %.60q has no tab between a key and a value", line).
			WithHint("Store the rows with tabs, or as Avro, ORC or Parquet, which keep the fields' names and types.")
	}
	return avro.Object{{Key: "key", Value: key}, {Key: "value", Value: value}}, nil
}

func splitAsHive(line string) (fields avro.Object, _ error) {
	for cell := range strings.SplitSeq(line, hiveSeparator) {
		field := avro.Member{Key: "_c" + strconv.Itoa(len(fields))}
		if cell != `\N` {
			field.Value = cell
		}
		fields = append(fields, field)
	}
	return fields, nil
}
