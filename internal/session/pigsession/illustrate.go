package pigsession

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// The sample of each input grows tenfold from the first size. Only an empty relation takes it past the second.
	firstSample, usualSample, largestSample = 10, 10_000, 1_000_000
	// maxSampleResult stops the sample from growing once a relation, such as a CROSS, has this many rows.
	maxSampleResult = 1_000_000
	// shownRows is the most that a table prints.
	shownRows = 20
)

// illustrator finds a few input rows that show every step at work. It takes a sample of the inputs that is large
// enough, and then drops rows for as long as the real plan, run on the rest, still shows as much.
type illustrator struct {
	Runner
	tables []*pig.Table
	scans  []*plan.Scan
	// samples holds the first rows of each scan as structs, and chosen those that are still in the example.
	samples []*collection
	chosen  []vector.Selection
}

func (r Runner) illustrate(ctx context.Context, step *pig.Illustration) error {
	l := &illustrator{Runner: r, tables: step.Tables}
	for _, table := range step.Tables {
		if readsTable(table.Job) {
			return diag.New(diag.Unsupported, "sengi does not ILLUSTRATE what HCatLoader reads")
		}
		if err := r.listSplits(table.Job); err != nil {
			return err
		}
		for _, input := range table.Job.Inputs {
			if !slices.Contains(l.scans, input.Scan) {
				l.scans = append(l.scans, input.Scan)
			}
		}
	}
	results, err := l.grow(ctx)
	if err != nil {
		return err
	}
	for scan := range l.scans {
		results = l.shrink(ctx, scan, results)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	var text strings.Builder
	for i, table := range l.tables {
		drawTable(&text, table, results[i].values)
	}
	_, err = io.WriteString(r.Stdout, text.String()+"\n")
	return err
}

func (l *illustrator) grow(ctx context.Context) ([]*collection, error) {
	for size := firstSample; ; size *= 10 {
		l.samples, l.chosen = nil, nil
		for _, scan := range l.scans {
			columns := moreslices.Map(scan.Columns(), expr.Column.Ref)
			layout := vector.StructOf(moreslices.Map(columns, func(column *expr.Expr) vector.Field { return vector.Field{Type: column.Type} })...)
			l.samples = append(l.samples, &collection{
				node: &plan.Limit{Input: scan, Count: int64(size)}, value: expr.Call(function.MakeStruct, layout, columns...), keep: size,
			})
		}
		if err := l.collect(ctx, l.samples, nil); err != nil {
			return nil, err
		}
		for _, sample := range l.samples {
			l.chosen = append(l.chosen, vector.Selection{}.AppendRange(vector.Span{Length: uint32(sample.count)}))
		}
		results, err := l.evaluate(ctx)
		if err != nil {
			return nil, err
		}
		hasEmpty := slices.ContainsFunc(results, func(c *collection) bool { return c.count == 0 })
		hasMore := slices.ContainsFunc(l.samples, func(c *collection) bool { return c.count == size })
		isHuge := slices.ContainsFunc(results, func(c *collection) bool { return c.count >= maxSampleResult })
		if !hasMore || isHuge || size == largestSample || !hasEmpty && (size >= usualSample || !slices.Contains(l.merits(results), false)) {
			return results, nil
		}
	}
}

// evaluate gives each table's rows for the chosen input.
func (l *illustrator) evaluate(ctx context.Context) ([]*collection, error) {
	replacements := map[plan.Node]plan.Node{}
	for i, scan := range l.scans {
		values := &plan.Values{Outputs: scan.Columns(), Rows: len(l.chosen[i])}
		for field := range values.Outputs {
			taken := new(vector.Vector)
			taken.Take(l.samples[i].values.Child(field), l.chosen[i])
			values.Vectors = append(values.Vectors, taken)
		}
		replacements[scan] = values
	}
	results := moreslices.Map(l.tables, func(table *pig.Table) *collection {
		return &collection{node: table.Job.Write.Input, value: table.Row, keep: shownRows}
	})
	return results, l.collect(ctx, results, replacements)
}

// merits lists, for each table, whether it has a row, and whether its operator is seen to drop or merge one.
func (l *illustrator) merits(results []*collection) (merits []bool) {
	for i, table := range l.tables {
		input := slices.Index(l.tables, table.Narrows)
		merits = append(merits, results[i].count > 0, input < 0 || results[i].count < results[input].count)
	}
	return merits
}

// shrink drops ever shorter runs of one scan's rows, last first, and returns the results for those that remain.
func (l *illustrator) shrink(ctx context.Context, scan int, results []*collection) []*collection {
	wanted := l.merits(results)
	keepsMerits := func(tried []*collection) bool {
		for i, merit := range l.merits(tried) {
			if wanted[i] && !merit {
				return false
			}
		}
		return true
	}
	for length := len(l.chosen[scan]); length > 1 && ctx.Err() == nil; {
		length = (length + 1) / 2
		for end := len(l.chosen[scan]); end > 0; end -= length {
			before := l.chosen[scan]
			l.chosen[scan] = slices.Concat(before[:max(end-length, 0)], before[end:])
			// Fewer rows can fail a job, as when a scalar has none. Those rows then stay.
			if tried, err := l.evaluate(ctx); err == nil && keepsMerits(tried) {
				results = tried
			} else {
				l.chosen[scan] = before
			}
		}
		if len(l.chosen[scan]) > shownRows*shownRows && length*shownRows*shownRows < len(l.chosen[scan]) {
			// So many rows are needed, as for a count's threshold, that looking closer would take long and show no less.
			break
		}
	}
	return results
}

// drawTable has the layout of DisplayExamples.
func drawTable(text *strings.Builder, table *pig.Table, values *vector.Vector) {
	columns, rows := slices.Clone(table.Columns), [][]string{nil}
	for row := range values.Len() {
		fields, _ := pigfn.Box(values, row).(vector.Tuple)
		for len(columns) < len(fields) {
			columns = append(columns, pig.Heading{Text: fmt.Sprint("$", len(columns)), Width: len("$1234")})
		}
		rows = append(rows, moreslices.Map(fields, abbreviate))
	}
	rows[0] = moreslices.Map(columns, func(column pig.Heading) string { return column.Text })
	aliasWidth := len(table.Alias) + 4
	total := aliasWidth + 4
	for i := range columns {
		for _, row := range rows {
			if i < len(row) {
				columns[i].Width = max(columns[i].Width, utf8.RuneCountInString(row[i]))
			}
		}
		total += columns[i].Width + 3
	}
	rule, label := strings.Repeat("-", total)+"\n", table.Alias
	text.WriteString(rule)
	for number, row := range rows {
		fmt.Fprintf(text, "| %-*s | ", aliasWidth, label)
		for i, cell := range append(row, make([]string, len(columns)-len(row))...) {
			fmt.Fprintf(text, "%-*s | ", columns[i].Width, cell)
		}
		if text.WriteString("\n"); number == 0 {
			text.WriteString(rule)
		}
		label = ""
	}
	text.WriteString(rule)
}

// abbreviate shows only the first and last of more than three members.
func abbreviate(value any) string {
	members := func(items []any) string {
		if len(items) > 3 {
			items = []any{items[0], "...", items[len(items)-1]}
		}
		return strings.Join(moreslices.Map(items, abbreviate), ", ")
	}
	switch value := value.(type) {
	case vector.Tuple:
		return "(" + members(value) + ")"
	case []any:
		return "{" + members(value) + "}"
	case []vector.Entry:
		return "{" + strings.Join(moreslices.Map(pigfn.InJavaOrder(value), func(entry vector.Entry) string {
			return abbreviate(entry.Key) + "=" + abbreviate(entry.Value)
		}), ", ") + "}"
	}
	return pigfn.Show(value)
}
