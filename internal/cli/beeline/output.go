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
	"github.com/sengi-project/sengi/internal/simd"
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
	// text and ends are scratch space.
	text  []byte
	ends  []int
	table table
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
	p.values, p.text, p.ends = p.values[:0], p.text[:0], p.ends[:0]
	for i, field := range fields {
		p.text = p.appendText(p.text, field, &p.columns[i].Type)
		p.ends = append(p.ends, len(p.text))
	}
	all, start := string(p.text), 0
	for _, end := range p.ends {
		p.values, start = append(p.values, all[start:end]), end
	}
	switch p.outputFormat {
	case "table":
		if p.table.held = append(p.table.held, p.values...); p.incremental && p.rows-p.table.printed >= p.incrementalBufferRows {
			p.printHeld()
		}
	case "vertical":
		width := 2 + length(slices.MaxFunc(p.names, func(a, b string) int { return length(a) - length(b) }))
		for i, name := range p.names {
			p.line(string(appendPadded(nil, name, width)), p.values[i])
		}
		p.line()
	case "xmlattr", "xmlelements":
		p.printXML()
	case "json", "jsonfile":
		p.printJSON(fields)
	default:
		p.printSeparated(p.values, all)
	}
	// A writer keeps its first failure, such as a closed pipe.
	_, err := p.out.Write(nil)
	return err
}

// appendText appends what JDBC's getString gives.
func (p *printer) appendText(dst, field []byte, t *types.Type) []byte {
	switch {
	case field == nil && p.nullEmptyString:
	case field == nil:
		return append(dst, "NULL"...)
	case t.Kind == types.Timestamp && !bytes.Contains(field, []byte(".")):
		return append(append(dst, field...), ".0"...)
	case t.Kind == types.Decimal:
		// Only a number below a millionth gets an exponent.
		if !bytes.Contains(field, []byte("0.000000")) {
			break
		}
		if number, ok := javalike.ParseBigDecimal(field); ok {
			return number.Append(dst)
		}
	case t.Kind == types.Binary && !p.convertBinaryArrayToString:
		signed := make([]string, len(field))
		for i, c := range field {
			signed[i] = fmt.Sprint(int8(c))
		}
		return fmt.Appendf(dst, "[%s]", strings.Join(signed, ", "))
	case t.Kind == types.Binary:
		return append(dst, string([]rune(string(field)))...)
	case p.escapeCRLF:
		field = bytes.ReplaceAll(bytes.ReplaceAll(field, []byte("\r"), []byte(`\r`)), []byte("\n"), []byte(`\n`))
	}
	return append(dst, field...)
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
			p.printSeparated(p.names, strings.Join(p.names, ""))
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

// printSeparated follows Super CSV, which Beeline tells that a line end is "". So it drops those in a value. All is the values, joined.
func (p *printer) printSeparated(values []string, all string) {
	separator := p.delimiterForDSV
	switch p.outputFormat[0] {
	case 'c':
		separator = ","
	case 't':
		separator = "\t"
	}
	// What the whole row lacks need not be sought in each value.
	line := p.out.AvailableBuffer()
	needsQuotes := func(text string) bool {
		return strings.Contains(text, separator) || strings.Contains(text, p.quote) || strings.Contains(text, "\r") || strings.Contains(text, "\n")
	}
	mayQuote := p.quote != "" && needsQuotes(all)
	for i, value := range values {
		if i > 0 {
			line = append(line, separator...)
		}
		switch {
		case p.outputFormat == "csv" || p.outputFormat == "tsv":
			line = append(append(append(line, '\''), value...), '\'')
		case mayQuote && needsQuotes(value):
			value = strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(value, "\r", ""), "\n", ""), p.quote, p.quote+p.quote)
			line = append(append(append(line, p.quote...), value...), p.quote...)
		default:
			line = append(line, value...)
		}
	}
	_, _ = p.out.Write(append(line, '\n'))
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
	// held has the values of one row after another.
	held         []string
	rule, header string
	printed      int
}

func (p *printer) printHeld() {
	t := &p.table
	widths := make([]int, len(p.names))
	for row := range slices.Chunk(append(t.held, p.names...), max(len(widths), 1)) {
		for i, value := range row {
			widths[i] = min(max(widths[i], length(value)+1), p.maxColumnWidth)
		}
	}
	// joined is good until its next call.
	joined := func(values []string, between string, appendCell func([]byte, string, int) []byte) []byte {
		p.text = p.text[:0]
		for i, value := range values {
			p.text = appendCell(append(p.text, between[:min(i, 1)*len(between)]...), value, widths[i])
		}
		if most := p.maxWidth - len("|  |"); p.truncateTable && most > 0 && length(string(p.text)) > most {
			return []byte(string(utf16.Decode(utf16.Encode(bytes.Runes(p.text))[:most])))
		}
		return p.text
	}
	printHeader := func() {
		if p.line("+-", t.rule, "-+"); p.showHeader {
			p.line("| ", t.header, " |")
			p.line("+-", t.rule, "-+")
		}
	}
	if t.header == "" {
		t.header = string(joined(p.names, " | ", appendCentred))
		t.rule = string(joined(p.names, "-+-", func(dst []byte, _ string, width int) []byte { return append(dst, strings.Repeat("-", width)...) }))
		printHeader()
	}
	for row := range slices.Chunk(t.held, max(len(widths), 1)) {
		if p.showHeader && t.printed > 0 && p.headerInterval > 0 && t.printed%p.headerInterval == 0 {
			printHeader()
		}
		_, _ = p.out.Write(append(append(append(p.out.AvailableBuffer(), "| "...), joined(row, " | ", appendPadded)...), " |\n"...))
		t.printed++
	}
	t.held = t.held[:0]
}

// length is Java's.
func length(text string) (units int) {
	if simd.IsASCII([]byte(text)) {
		return len(text)
	}
	for _, c := range text {
		units += utf16.RuneLen(c)
	}
	return units
}

func appendPadded(dst []byte, text string, width int) []byte {
	return append(append(dst, text...), strings.Repeat(" ", max(0, width-length(text)))...)
}

func appendCentred(dst []byte, text string, width int) []byte {
	return appendPadded(dst, strings.Repeat(" ", max(0, width-length(text))/2)+text, width)
}
