package diff

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/show"
)

// Print writes the first differences, marked < and > as diff does, and then the counts.
func (r *Result) Print(to io.Writer) error {
	var text strings.Builder
	for _, difference := range r.Columns {
		fmt.Fprintf(&text, "! %s\n", show.Harmless(difference))
	}
	var shown int64
	for _, difference := range r.First {
		r.describe(&text, difference)
		shown += difference.Count
	}
	if more := r.Only[0] + r.Only[1] + r.Changed - shown; more > 0 && shown > 0 {
		fmt.Fprintf(&text, "... and %d more\n", more)
	}
	a, b := show.Harmless(r.Names[0]), show.Harmless(r.Names[1])
	if r.Equal() {
		fmt.Fprintf(&text, "Same: %s and %s each have %s", a, b, diag.Count(r.Rows[0], "row"))
	} else {
		fmt.Fprintf(&text, "Different: %d of %s only in %s, %d of %s only in %s", r.Only[0], diag.Count(r.Rows[0], "row"), a, r.Only[1], diag.Count(r.Rows[1], "row"), b)
	}
	if r.Changed > 0 {
		fmt.Fprintf(&text, ", %d changed", r.Changed)
	}
	if r.Close > 0 {
		fmt.Fprintf(&text, ", %d equal only within the tolerance", r.Close)
	}
	if text.WriteString(".\n"); r.Crowded && !r.Equal() {
		text.WriteString("Too many rows were alike to try every pair, so these counts may be too high. A --key that tells rows apart avoids that.\n")
	}
	_, err := io.WriteString(to, text.String())
	return err
}

func (r *Result) describe(text *strings.Builder, difference Difference) {
	for side, fields := range difference.Rows {
		if fields == nil {
			continue
		}
		cells := make([]string, len(fields))
		for i, field := range fields {
			cells[i] = spell(field)
		}
		if text.WriteString("<>"[side:side+1] + " " + strings.Join(cells, "\t")); difference.Count > 1 {
			fmt.Fprintf(text, "  (%d times)", difference.Count)
		}
		text.WriteString("\n")
	}
	a, b := difference.Rows[0], difference.Rows[1]
	if a == nil || b == nil {
		return
	}
	for i := range min(len(a), len(b)) {
		if bytes.Equal(a[i], b[i]) && (a[i] == nil) == (b[i] == nil) || r.tolerance != nil && r.tolerance.accepts(skeletonOf(a[i:i+1]), skeletonOf(b[i:i+1])) {
			continue
		}
		name := fmt.Sprint("column ", i+1)
		if i < len(r.columnNames) && r.columnNames[i] != "" {
			name = show.Harmless(r.columnNames[i])
		}
		fmt.Fprintf(text, "  %s: %s became %s\n", name, quote(a[i]), quote(b[i]))
	}
	if len(a) != len(b) {
		fmt.Fprintf(text, "  %d fields became %d\n", len(a), len(b))
	}
}

const maxShownBytes = 1000

// spell shows what a terminal would hide or obey, a blank at the end included.
func spell(field []byte) string {
	switch {
	case field == nil:
		return `\N`
	case string(field) == `\N`:
		return `\\N`
	case len(field) > maxShownBytes:
		return show.Harmless(string(field[:maxShownBytes])) + "..."
	case bytes.HasSuffix(field, []byte(" ")):
		return show.Harmless(string(field[:len(field)-1])) + `\x20`
	}
	return show.Harmless(string(field))
}

func quote(field []byte) string {
	if field == nil {
		return "null"
	}
	return `"` + spell(field) + `"`
}
