package descriptor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// delOptions follows DelOptionParser.
type delOptions struct {
	delimiter                      byte
	quoted, doubledQuotes, escapes bool
	// schema is nil, or that of a record or an array.
	schema *jaqlfn.Schema
}

func (u *use) refuseOldOptions(names ...string) {
	for _, name := range names {
		if _, present := u.options.Get(name); present {
			u.fail(diag.Errorf("Jaql no longer has the option %s", name).WithHint("Use the option schema."))
		}
	}
}

func (u *use) delOptions() *delOptions {
	u.refuseOldOptions("convert", "fields")
	o := &delOptions{delimiter: ',', quoted: u.flag("quoted"), schema: option[*jaqlfn.Schema](u, "schema")}
	if o.quoted {
		o.doubledQuotes, o.escapes = u.flag("ddquote"), u.flag("escape")
	}
	if given, present := u.options.Get("delimiter"); present {
		if text, _ := given.(string); len(text) == 1 {
			o.delimiter = text[0]
		} else {
			u.fail(diag.Errorf("the delimiter must be one ASCII character, and is %s", brief(given)))
		}
	}
	switch s := o.schema; {
	case s == nil, s.Type == jaqlfn.ArrayType:
	case s.Type != jaqlfn.RecordType:
		u.fail(diag.Errorf("the schema of del must be that of a record or an array, and is %s", brief(s)))
	case s.Rest != nil || slices.ContainsFunc(s.Fields, func(field jaqlfn.SchemaField) bool { return field.Optional }):
		u.fail(diag.Errorf("the schema of del may have no optional field and no *").WithHint("For a field that may be empty, put ? after its type."))
	}
	return o
}

func (o *delOptions) forReading(u *use) *format.Text {
	options := &format.Jaql{Syntax: format.JaqlDel, Quoted: o.quoted, DoubledQuotes: o.doubledQuotes, Escapes: o.escapes}
	if o.schema != nil {
		for _, element := range o.schema.Head {
			options.Columns = append(options.Columns, u.column("", element))
		}
		for _, field := range o.schema.Fields {
			options.Columns, options.Named = append(options.Columns, u.column(field.Name, field.Schema)), true
		}
		if o.schema.Rest != nil || options.Columns == nil {
			u.fail(diag.Errorf("the schema of del must list every field, and is %s", brief(o.schema)))
		}
	}
	return &format.Text{Delimiter: o.delimiter, Jaql: options}
}

func (u *use) lineOptions(schema *jaqlfn.Schema) *format.Text {
	u.refuseOldOptions("convert")
	if schema == nil {
		schema = jaqlfn.TypeSchema(jaqlfn.StringType, jaqlfn.NullType)
	}
	return &format.Text{Jaql: &format.Jaql{Syntax: format.JaqlLine, Columns: []format.JaqlColumn{u.column("", schema)}}}
}

// column follows StringConverter.
func (u *use) column(name string, schema *jaqlfn.Schema) format.JaqlColumn {
	column := format.JaqlColumn{Name: name, Kind: vector.String, Nullable: schema.Is(jaqlfn.NullType) != jaqlfn.Never}
	if schema.IsAny() {
		return column
	}
	kinds := map[jaqlfn.ValueType]vector.Kind{
		jaqlfn.BooleanType: vector.Bool, jaqlfn.LongType: vector.Int64, jaqlfn.DoubleType: vector.Float64,
		jaqlfn.DecfloatType: vector.BigDecimal, jaqlfn.StringType: vector.String, jaqlfn.DateType: vector.DateTime,
	}
	if atom := schema.WithoutNull(); atom != nil && kinds[atom.Type] != vector.Null && atom.Constant == nil && atom.Length == nil {
		column.Kind = kinds[atom.Type]
	} else {
		u.fail(diag.Errorf("text cannot be read as %s", brief(schema)).WithHint("Give one of boolean, long, double, decfloat, string and date, with ? if it may be empty."))
	}
	return column
}

// render follows JsonToDel.
func (o *delOptions) render(dst []byte, row value) ([]byte, error) {
	cells := []value{row}
	switch row := row.(type) {
	case []value:
		cells = row
	case record:
		if o.schema == nil || len(o.schema.Fields) == 0 {
			return nil, diag.Errorf("a record needs a schema to be written as del").WithHint("Give its fields in order, as in {schema: schema {name, age}}.")
		}
		cells = make([]value, len(o.schema.Fields))
		for i, field := range o.schema.Fields {
			cells[i] = get(row, field.Name)
		}
	}
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, o.delimiter)
		}
		dst = o.appendCell(dst, cell)
	}
	return dst, nil
}

func (o *delOptions) appendCell(dst []byte, cell value) []byte {
	switch cell := cell.(type) {
	case nil:
		return dst
	case string:
		if !o.quoted {
			return append(dst, cell...)
		}
		return o.appendQuoted(dst, cell)
	case bool, int64, float64:
	case vector.BigNumber:
		if o.quoted {
			return javalike.BigDecimal(cell).Append(dst)
		}
	default:
		if o.quoted {
			return o.appendQuoted(dst, string(jaqlfn.AppendPretty(nil, cell, nil, 0)))
		}
	}
	return jaqlfn.AppendPretty(dst, cell, nil, 0)
}

func (o *delOptions) appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	done := 0
	for at, c := range text {
		if c != '"' && (!o.escapes || c != '\'' && c != '\\' && !unicode.IsControl(c)) {
			continue
		}
		dst, done = append(dst, text[done:at]...), at+len(string(c))
		if known := strings.IndexRune("\"'\\\b\f\n\r\t", c); c == '"' && o.doubledQuotes {
			dst = append(dst, '"', '"')
		} else if known >= 0 {
			dst = append(dst, '\\', `"'\bfnrt`[known])
		} else {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(append(dst, text[done:]...), '"')
}

// renderLine follows ToLinesConverter.
func renderLine(dst []byte, row value) ([]byte, error) {
	switch row := row.(type) {
	case nil:
		return dst, nil
	case string:
		return append(dst, strings.ReplaceAll(row, "\n", " ")...), nil
	case []value, record:
		return nil, diag.Errorf("lines(...) writes only atoms, and a row is %s", brief(row)).WithHint("Write arrays and records with jsonLines(...) or del(...).")
	default:
		return jaqlfn.AppendPretty(dst, row, nil, 0), nil
	}
}

// renderJSONLine follows ToJsonTextConverter, which drops the line breaks of the usual text and keeps its indents.
func renderJSONLine(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	end := len(dst)
	dst = jaqlfn.AppendPrettyRow(dst, v, row, nil, 0)
	for piece := range bytes.SplitSeq(dst[end:], []byte{'\n'}) {
		end += copy(dst[end:], piece)
	}
	return dst[:end], nil
}

func jsonToDel(_ *jaqlfn.Call, args []value) (value, error) {
	options, err := as[record]("the options of jsonToDel", args[1])
	u := &use{options: options, err: err}
	del := u.delOptions()
	rows, err := as[[]value]("the input of jsonToDel", args[0])
	u.fail(err)
	lines := make([]value, len(rows))
	for i := 0; i < len(rows) && u.err == nil; i++ {
		line, err := del.render(nil, rows[i])
		lines[i], u.err = string(line), err
	}
	return lines, u.err
}
