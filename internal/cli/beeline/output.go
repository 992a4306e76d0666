package beeline

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

func formatNames() []string {
	return []string{"table", "vertical", "csv2", "tsv2", "dsv", "csv", "tsv", "xmlattr", "xmlelements", "json", "jsonfile"}
}

// printer is the hivesession.Receiver that prints a result. Nothing is printed before the first row, or finish.
type printer struct {
	*settings
	out *bufio.Writer
	// quote is what csv2, tsv2 and dsv put around a value that holds the delimiter or a line end, or "".
	quote string

	// columns is nil until a command has a result.
	columns []hivesession.Column
	names   []string
	rows    int
	values  []string
	table   table
}

func (p *printer) Columns(columns []hivesession.Column) error {
	p.columns, p.names, p.rows, p.table = columns, nil, 0, table{}
	for _, c := range columns {
		p.names = append(p.names, c.Name)
	}
	return nil
}

func (p *printer) Row(fields [][]byte) error {
	if p.rows++; p.rows == 1 {
		p.start()
	}
	p.values = p.values[:0]
	for i, field := range fields {
		p.values = append(p.values, p.text(field, p.columns[i].Type))
	}
	switch p.outputFormat {
	case "table":
		if p.table.held = append(p.table.held, slices.Clone(p.values)); p.incremental && len(p.table.held) >= p.incrementalBufferRows {
			p.printHeld()
		}
	case "vertical":
		width := 2 + length(slices.MaxFunc(p.names, func(a, b string) int { return length(a) - length(b) }))
		for i, name := range p.names {
			p.line(padded(name, width), p.values[i])
		}
		p.line()
	case "xmlattr", "xmlelements":
		p.printXML()
	case "json", "jsonfile":
		p.printJSON(fields)
	default:
		p.printSeparated(p.values)
	}
	// A writer keeps its first failure, such as a closed pipe.
	_, err := p.out.Write(nil)
	return err
}

// text is what JDBC's getString gives.
func (p *printer) text(field []byte, t types.Type) string {
	switch {
	case field == nil && p.nullEmptyString:
		return ""
	case field == nil:
		return "NULL"
	case t.Kind == types.Timestamp && !bytes.Contains(field, []byte(".")):
		return string(field) + ".0"
	case t.Kind == types.Decimal:
		if number, ok := javalike.ParseBigDecimal(field); ok {
			return string(number.Append(nil))
		}
	case t.Kind == types.Binary && !p.convertBinaryArrayToString:
		signed := make([]string, len(field))
		for i, c := range field {
			signed[i] = fmt.Sprint(int8(c))
		}
		return "[" + strings.Join(signed, ", ") + "]"
	case t.Kind == types.Binary:
		return string([]rune(string(field)))
	case p.escapeCRLF:
		return strings.ReplaceAll(strings.ReplaceAll(string(field), "\r", `\r`), "\n", `\n`)
	}
	return string(field)
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
}

func (p *printer) line(parts ...string) {
	p.write(parts...)
	p.write("\n")
}

func (p *printer) start() {
	switch p.outputFormat {
	case "table", "vertical", "jsonfile":
	case "xmlattr", "xmlelements":
		p.line("<resultset>")
	case "json":
		p.write(`{"resultset":[`)
	default:
		if p.showHeader {
			p.printSeparated(p.names)
		}
	}
}

// finish ends the result of a command that has succeeded.
func (p *printer) finish() {
	if p.rows == 0 {
		p.start()
	}
	switch p.outputFormat {
	case "table":
		p.printHeld()
		p.line("+-", p.table.rule, "-+")
	case "xmlattr", "xmlelements":
		p.line("</resultset>")
	case "json":
		p.line("]}")
	}
}

// printSeparated follows Super CSV, which Beeline tells that a line end is "". So it drops those in a value.
func (p *printer) printSeparated(values []string) {
	separator := p.delimiterForDSV
	switch p.outputFormat[0] {
	case 'c':
		separator = ","
	case 't':
		separator = "\t"
	}
	for i, value := range values {
		if i > 0 {
			p.write(separator)
		}
		switch {
		case p.outputFormat == "csv" || p.outputFormat == "tsv":
			p.write("'", value, "'")
		case p.quote != "" && (strings.Contains(value, separator) || strings.Contains(value, p.quote) || strings.ContainsAny(value, "\r\n")):
			p.write(p.quote, strings.NewReplacer("\r", "", "\n", "", p.quote, p.quote+p.quote).Replace(value), p.quote)
		default:
			p.write(value)
		}
	}
	p.line()
}

// printXML escapes only " and <, as BeeLine.xmlattrencode does.
func (p *printer) printXML() {
	elements := p.outputFormat == "xmlelements"
	if p.write("  <result"); elements {
		p.line(">")
	}
	for i, name := range p.names {
		if value := strings.ReplaceAll(strings.ReplaceAll(p.values[i], `"`, "&quot;"), "<", "&lt;"); elements {
			p.line("    <", name, ">", value, "</", name, ">")
		} else {
			p.write(" ", name, `="`, value, `"`)
		}
	}
	if elements {
		p.line("  </result>")
	} else {
		p.line("/>")
	}
}

func (p *printer) printJSON(fields [][]byte) {
	if p.outputFormat == "json" && p.rows > 1 {
		p.write(",")
	}
	quoted := func(text string) string {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text) // A string always has a JSON form.
		return strings.TrimSuffix(encoded.String(), "\n")
	}
	before := "{"
	for i, value := range p.values {
		if t := p.columns[i].Type; fields[i] == nil {
			value = "null"
		} else if !t.IsNumber() && t.Kind != types.Boolean || !json.Valid([]byte(value)) {
			value = quoted(value)
		}
		p.write(before, quoted(p.names[i]), ":", value)
		before = ","
	}
	if p.write("}"); p.outputFormat == "jsonfile" {
		p.line()
	}
}

// table follows TableOutputFormat. Each batch of held rows has its own widths, while the header keeps the first's.
type table struct {
	held         [][]string
	rule, header string
	printed      int
}

func (p *printer) printHeld() {
	t := &p.table
	widths := make([]int, len(p.names))
	for _, row := range append(t.held, p.names) {
		for i, value := range row {
			widths[i] = min(max(widths[i], length(value)+1), p.maxColumnWidth)
		}
	}
	joined := func(values []string, between string, cell func(string, int) string) string {
		cells := make([]string, len(values))
		for i, value := range values {
			cells[i] = cell(value, widths[i])
		}
		line := strings.Join(cells, between)
		if most := p.maxWidth - len("|  |"); p.truncateTable && most > 0 && length(line) > most {
			return string(utf16.Decode(utf16.Encode([]rune(line))[:most]))
		}
		return line
	}
	printHeader := func() {
		if p.line("+-", t.rule, "-+"); p.showHeader {
			p.line("| ", t.header, " |")
			p.line("+-", t.rule, "-+")
		}
	}
	if t.header == "" {
		t.header = joined(p.names, " | ", centred)
		t.rule = joined(p.names, "-+-", func(_ string, width int) string { return strings.Repeat("-", width) })
		printHeader()
	}
	for _, row := range t.held {
		if p.showHeader && t.printed > 0 && p.headerInterval > 0 && t.printed%p.headerInterval == 0 {
			printHeader()
		}
		p.line("| ", joined(row, " | ", padded), " |")
		t.printed++
	}
	t.held = t.held[:0]
}

// length is Java's.
func length(text string) (units int) {
	for _, c := range text {
		units += utf16.RuneLen(c)
	}
	return units
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-length(text)))
}

func centred(text string, width int) string {
	return padded(strings.Repeat(" ", max(0, width-length(text))/2)+text, width)
}
