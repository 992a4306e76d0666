package sink

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// delimited turns a body into a row of Hive's default text, with escapes, so that no value can shift another.
type delimited struct {
	key       string
	delimiter *javalike.Regex
	names     []string
	// fields has, for each column, the field that fills it, or -1.
	fields []int
	pieces []javalike.Piece
}

func newDelimited(c *component.Config) *delimited {
	c.Tuning("serdeSeparator")
	d, delimiter := &delimited{key: c.Key("fieldnames")}, c.String("delimiter", ",")
	for name := range strings.SplitSeq(c.Required("fieldnames"), ",") {
		d.names = append(d.names, strings.ToLower(strings.TrimSpace(name)))
	}
	if len(delimiter) > 2 && delimiter[0] == '"' && delimiter[len(delimiter)-1] == '"' {
		delimiter = delimiter[1 : len(delimiter)-1]
	}
	// Hive takes it as a pattern, which a lone "|" or "." is never meant to be.
	if len(delimiter) == 1 {
		delimiter = regexp.QuoteMeta(delimiter)
	}
	var err error
	d.delimiter, err = javalike.CompileRegex(delimiter)
	c.Fail("delimiter", err)
	return d
}

func (d *delimited) bind(columns []column) error {
	d.fields = slices.Repeat([]int{-1}, len(columns))
	for field, name := range d.names {
		if at := slices.IndexFunc(columns, func(c column) bool { return c.name == name }); at >= 0 {
			d.fields[at] = field
		} else if name != "" {
			return diag.Errorf("%s names %s, which is not one of the table's columns", d.key, name).WithHint("Leave out the partition keys. An empty name skips a field.")
		}
	}
	return nil
}

// appendRow leaves a column that no field is named for empty, as DelimitedInputWriter does, and one whose field is missing null.
func (d *delimited) appendRow(dst, body []byte) (_ []byte, err error) {
	if d.pieces, err = d.delimiter.Split(d.pieces[:0], body, -1); err != nil {
		return nil, err
	}
	for i, field := range d.fields {
		if i > 0 {
			dst = append(dst, '\x01')
		}
		if field >= len(d.pieces) {
			dst = append(dst, `\N`...)
		} else if field >= 0 {
			dst = appendEscaped(dst, body[d.pieces[field].Start:d.pieces[field].End])
		}
	}
	return append(dst, '\n'), nil
}

func appendEscaped(dst, value []byte) []byte {
	if string(value) == `\N` {
		return append(dst, value...)
	}
	for _, next := range value {
		switch next {
		case '\\', '\x01':
			dst = append(dst, '\\', next)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		default:
			dst = append(dst, next)
		}
	}
	return dst
}
