package hivesession

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/sengi-project/sengi/internal/javalike"
)

// cellWidth is what MetaDataFormatUtils pads a cell to.
const cellWidth = 20

// sheet is the text that Hive's DDLTask writes for a SHOW or a DESCRIBE: lines of cells with tabs between them.
type sheet struct{ strings.Builder }

func (t *sheet) add(parts ...string) {
	for _, part := range parts {
		t.WriteString(part)
	}
}

func pad(cell string) string { return fmt.Sprintf("%-*s", cellWidth, cell) }

// row pads cells, and puts the further lines of the last one under its first.
func (t *sheet) row(cells ...string) {
	indent := ""
	for _, cell := range cells[:len(cells)-1] {
		t.add(pad(cell), "\t")
		indent += strings.Repeat(" ", max(cellWidth, len(cell))) + "\t"
	}
	t.lines(cells[len(cells)-1], indent)
}

// field is a row of a name and its value, whose further lines start one cell further in.
func (t *sheet) field(name, value string) {
	t.add(pad(name), "\t")
	t.lines(value, "\t"+strings.Repeat(" ", max(cellWidth, len(name)))+"\t")
}

func (t *sheet) lines(value, indent string) {
	for i, line := range strings.Split(strings.TrimRight(strings.ReplaceAll(value, "\r", "\n"), "\n"), "\n") {
		if i > 0 {
			t.add(indent)
		}
		t.add(pad(line), "\n")
	}
}

func (t *sheet) heading(title string) { t.add("\n# ", title, "\n") }

// properties lists them in order under a title, if there are any.
func (t *sheet) properties(title string, properties map[string]string, escape func(string) string) {
	if len(properties) > 0 {
		t.add(title, "\n")
	}
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		t.add("\t")
		t.field(key, escape(properties[key]))
	}
}

// printSheet reads the text back as Hive's fetch task does: a line gets a cell for each name, with a space for one that it lacks.
func (s *statement) printSheet(t *sheet, names ...string) error {
	var lines []string
	for line := range strings.Lines(t.String()) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(names) > 1 {
			cells = append(cells, slices.Repeat([]string{" "}, len(names))...)[:len(names)]
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return errors.Join(s.printHeader(names...), s.printLines(lines))
}

func escapeWith(text string, pairs ...string) string {
	return strings.NewReplacer(append(pairs, `\`, `\\`, "\b", `\b`, "\n", `\n`, "\t", `\t`, "\f", `\f`, "\r", `\r`)...).Replace(text)
}

// escapeQuotes is HiveStringUtils.escapeJava.
func escapeQuotes(text string) string { return escapeWith(text, `"`, `\"`) }

// quoteText makes a string literal, as HiveStringUtils.escapeHiveCommand does.
func quoteText(text string) string { return "'" + escapeWith(text, `'`, `\'`, ";", `\;`) + "'" }

// escapeToASCII is StringEscapeUtils.escapeJava.
func escapeToASCII(text string) string {
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(escapeQuotes(text))) {
		if unit < ' ' || unit > 0x7f {
			escaped = fmt.Appendf(escaped, `\u%04X`, unit)
		} else {
			escaped = append(escaped, byte(unit))
		}
	}
	return string(escaped)
}

// breakLines turns escaped line ends back into real ones, as Hive's shell does for comments and a table's properties.
func breakLines(text string) string { return strings.NewReplacer(`\n`, "\n", `\r`, "\n").Replace(text) }

func javaList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// javaMap prints as a HashMap does.
func javaMap(properties map[string]string) string {
	entries := javalike.InHashMapOrder(slices.Sorted(maps.Keys(properties)))
	for i, key := range entries {
		entries[i] = key + "=" + properties[key]
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
