package console

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
)

func (rs *runs) download(r *http.Request) (any, error) {
	found, err := rs.findResult(r)
	if err != nil {
		return nil, err
	}
	format := r.PathValue("format")
	write := map[string]func(io.Writer) error{"xlsx": found.writeSpreadsheet, "csv": found.writeCSV, "jsonl": found.writeJSON}[format]
	if write == nil {
		return nil, notFound(diag.Errorf("a result comes as xlsx, csv or jsonl"))
	}
	name := strings.ReplaceAll(cmp.Or(found.Title, "result"), " ", "-")
	if found.Kept < found.Rows || found.Narrowed || found.Interrupted {
		name += fmt.Sprintf("-first-%d-rows", found.Kept)
	}
	return attachment{name: name + "." + format, write: write}, nil
}

// numeric flags the columns whose type, in any of the languages, is a number's.
func numeric(columns []cells.Column) []bool {
	types := strings.Fields("tinyint smallint int bigint long float double decimal decfloat biginteger bigdecimal")
	flags := make([]bool, len(columns))
	for i, column := range columns {
		name, _, _ := strings.Cut(column.Type, "(")
		flags[i] = slices.Contains(types, name)
	}
	return flags
}

// plainNumber is a number as JSON, and so any spreadsheet, reads it.
var plainNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`) })

func (r *result) names() [][]byte {
	names := make([][]byte, len(r.Columns))
	for i, column := range r.Columns {
		names[i] = append([]byte{}, column.Name...)
	}
	return names
}

// writeCSV starts with a byte-order mark, without which Excel does not read UTF-8. A value that a spreadsheet
// would take for a formula gets an apostrophe before it.
func (r *result) writeCSV(to io.Writer) (err error) {
	buffer := bufio.NewWriterSize(to, 64<<10)
	_, _ = buffer.WriteString("\ufeff")
	lines, record := csv.NewWriter(buffer), make([]string, len(r.Columns))
	write := func(fields [][]byte) bool {
		for i, field := range fields {
			start := bytes.TrimLeft(field, " ")
			if record[i] = string(field); len(start) > 0 && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 && !plainNumber().Match(field) {
				record[i] = "'" + record[i]
			}
		}
		if len(record) == 1 && record[0] == "" {
			// Readers skip an empty line.
			lines.Flush()
			_, _ = buffer.WriteString("\"\"\n")
			return true
		}
		return lines.Write(record) == nil
	}
	write(r.names())
	err = r.each(0, write)
	lines.Flush()
	return cmp.Or(err, lines.Error(), buffer.Flush())
}

// writeJSON gives an object for each row. Of columns with one name, the later get their place after it.
func (r *result) writeJSON(to io.Writer) error {
	buffer, isNumber := bufio.NewWriterSize(to, 64<<10), numeric(r.Columns)
	keys, taken := make([][]byte, len(r.Columns)), map[string]bool{}
	for i, column := range r.Columns {
		for taken[column.Name] {
			column.Name += fmt.Sprint("_", i)
		}
		taken[column.Name], keys[i] = true, append(quoted([]byte(column.Name)), ':')
	}
	err := r.each(0, func(fields [][]byte) bool {
		line := append(buffer.AvailableBuffer(), '{')
		for i, field := range fields {
			switch line = append(append(line, ","[:min(i, 1)]...), keys[i]...); {
			case field == nil:
				line = append(line, "null"...)
			case isNumber[i] && plainNumber().Match(field):
				line = append(line, field...)
			default:
				line = append(line, quoted(field)...)
			}
		}
		_, err := buffer.Write(append(line, "}\n"...))
		return err == nil
	})
	return cmp.Or(err, buffer.Flush())
}

func quoted(text []byte) []byte {
	// Every string has a JSON form.
	encoded, _ := json.Marshal(string(text))
	return encoded
}
