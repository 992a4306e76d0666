//go:build peers

package cli

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/format/peertest"
)

var (
	firstSeed = flag.Int("seed", 0, "the first seed of the random jobs that are compared with DuckDB")
	seeds     = flag.Int("seeds", 3, "how many seeds to try, each with its own tables")
	manyRows  = flag.Int("rows", 20_000, "how many rows the largest table has, for every third seed")
)

const jobsOfASeed = 25

// randomJob is a script, and a query that gives its rows.
type randomJob struct {
	script, query string
	ordered       bool
}

// spellings finds {THIS|THAT} in a text that both get: THIS is for sengi, and THAT for DuckDB.
var spellings = regexp.MustCompile(`\{([^{|]*)\|([^}]*)\}`)

// trial is the tables of one seed, in a folder that DuckDB and sengi both read.
type trial struct {
	*testing.T
	chooser
	dir    string
	tables []relation
	// settings are ways to run a job, none of which may change its rows.
	settings []string
}

// eachTrial gives most seeds few rows, so that they can run in tiny batches. Those of
// the largest table are padded for some, which starts the rules for large jobs.
func eachTrial(t *testing.T, try func(*trial)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := &trial{T: t, chooser: chooser{rand.New(rand.NewPCG(uint64(seed), 7))}, dir: t.TempDir()}
			rows, padding := 400, 3000*(seed%3)
			tr.settings = []string{
				"THREADS=2", "THREADS=3 DEBUG=always-parallel,force-spill,batch=16,chunk=4000",
				"THREADS=4 DEBUG=always-parallel,batch=3,chunk=900,serialize-plan,cut=2000", "THREADS=1 DEBUG=no-optimizer,no-assembly",
			}
			if seed%3 == 2 {
				rows, padding = *manyRows, 0
				tr.settings = []string{"THREADS=2", "THREADS=3 MEMORY=4MB DEBUG=chunk=50000"}
			}
			tr.addTable("large", rows, rows, padding)
			tr.addTable("medium", rows/3, rows, padding)
			tr.addTable("small", 30, 40, 0)
			tr.addTable("tiny", tr.IntN(3), 3, 0)
			try(tr)
		})
	}
}

// addTable writes a file whose keys are below span. They are unique, dense, sparse, skewed, few or in runs, and all but the first have nulls.
func (t *trial) addTable(name string, rows, span, padding int) {
	skewed := func() int { return t.IntN(span) * min(t.IntN(3), 1) }
	ids := t.Perm(span)
	makers := []struct {
		name  string
		kind  kind
		value func(row int) any
	}{
		{"id", integer, func(row int) any { return ids[row] }},
		{"packed", integer, func(int) any { return t.IntN(span/2) - 1 }},
		{"sparse", integer, func(int) any { return (t.IntN(span/2) - 5) * (1 + t.IntN(2)*1_000_003) }},
		{"skewed", integer, func(int) any { return skewed() }},
		{"few", integer, func(int) any { return t.IntN(6) }},
		{"rising", integer, func(row int) any { return row / 7 }},
		{"word", text, func(int) any { return fmt.Sprint("w", t.IntN(span/2)) }},
		{"phrase", text, func(int) any { return fmt.Sprint("w", skewed(), t.pick("", " and an end that makes it no short key")) }},
		{"price", decimal, func(int) any { return fmt.Sprintf("%.2f", float64(t.IntN(span)-20)/20) }},
		{"weight", double, func(int) any { return float64(t.IntN(span)-20) / 4 }},
		{"born", date, func(int) any { return time.Unix(int64(t.IntN(span/4+1)-9)*86400, 0).UTC().Format(time.DateOnly) }},
	}
	table, lines := relation{source: name, rows: rows}, make([]string, rows)
	for i, maker := range makers {
		c, counts := column{name: maker.name, kind: maker.kind, repeats: 1}, map[any]int{}
		for row := range lines {
			if value := maker.value(row); i == 0 || !t.chance(12) {
				counts[value]++
				lines[row], c.repeats = lines[row]+fmt.Sprint(value), max(c.repeats, counts[value])
			}
			lines[row] += "\t"
		}
		table.columns = append(table.columns, c)
	}
	t.tables = append(t.tables, table)
	t.write(name+"/rows", strings.Join(append(lines, ""), strings.Repeat("x", padding)+"\n"))
}

// table seldom picks the tiny one, which leaves a job few rows.
func (t *trial) table() relation { return t.tables[max(t.IntN(41)-8, 0)*3/32] }

// mostRows bounds what a join may give.
func (t *trial) mostRows() int { return 6 * t.tables[0].rows }

func (t *trial) write(name, content string) {
	path := filepath.Join(t.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// schema lists a table's columns in a format for a name and an SQL type.
func schema(table relation, format string) string {
	return join(table.columns, func(c column) string {
		if c.name == "sparse" {
			return fmt.Sprintf(format, c.name, "bigint")
		}
		return fmt.Sprintf(format, c.name, [...]string{"int", "string", "decimal(12,2)", "double", "date"}[c.kind])
	})
}

func (t *trial) sengi(settings string, command ...string) (printed string, problem error) {
	env := []string{"SENGI_HOME=" + filepath.Join(t.dir, "home"), "HOME=" + t.dir, "USER=alice", "TZ=UTC"}
	for setting := range strings.FieldsSeq(settings) {
		env = append(env, "SENGI_"+setting)
	}
	var out, said strings.Builder
	if Run(&Invocation{Context: t.Context(), Name: command[0], Args: command[1:], Env: env, Dir: t.dir, Stdout: &out, Stderr: &said}) != 0 {
		problem = fmt.Errorf("%s", &said)
	}
	return out.String(), problem
}

// expect returns DuckDB's lines for each job.
func (t *trial) expect(jobs []randomJob, null string) []string {
	script := ".nullvalue '" + null + "'\nset threads = 1; set default_null_order = 'nulls_first_on_asc_last_on_desc';\n"
	for _, table := range t.tables {
		script += fmt.Sprintf("create table %s as from read_csv('%s', delim = '\t', auto_detect = false, header = false, columns = {%s, pad: 'string'});\n",
			table.source, filepath.Join(t.dir, table.source, "rows"), schema(table, "%s: '%s'"))
	}
	for _, job := range jobs {
		script += job.query + ";\n.print end\n"
	}
	t.write("judge.sql", script)
	return regexp.MustCompile(`(?m)^end\n`).Split(string(peertest.DuckDB(t, ".read "+filepath.Join(t.dir, "judge.sql"))), -1)
}

// compare runs each job under each setting, and reports the first at which it differs from DuckDB.
func (t *trial) compare(jobs []randomJob, null string, run func(settings, script string) (string, error)) {
	answered := 0
	for i, expected := range t.expect(jobs, null)[:len(jobs)] {
		lines := func(printed string) []string {
			if jobs[i].ordered {
				return slices.Collect(strings.Lines(printed))
			}
			return slices.Sorted(strings.Lines(printed))
		}
		want := lines(expected)
		answered += min(len(want), 1)
		for _, settings := range t.settings {
			printed, err := run(settings, jobs[i].script)
			if err != nil && strings.Contains(settings, "MEMORY=") && strings.Contains(err.Error(), "the values of one group take over half") {
				t.Logf("job %d meets the stated limit on a group with %s", i, settings)
				continue
			}
			if got := lines(printed); err != nil || !slices.Equal(got, want) {
				same := 0
				for same < min(len(got), len(want)) && got[same] == want[same] {
					same++
				}
				t.Errorf("job %d with %s: %v\n%s\n%d rows for %d, and after the first %d:\n got %q\nwant %q", i, settings, err, jobs[i].script,
					len(got), len(want), same, got[same:min(same+3, len(got))], want[same:min(same+3, len(want))])
				break
			}
		}
	}
	if t.Log(answered, "jobs have rows"); answered < len(jobs)/5 {
		t.Error("that is too few to show anything")
	}
}

type kind int

const (
	integer kind = iota
	text
	decimal
	// The doubles are quarters, so their sums are exact in any order.
	double
	date
)

// column is a column or an expression.
type column struct {
	name string
	kind kind
	// No value but null comes more often than repeats, or than the rows if that is 0.
	repeats int
	// summed values are not added again, which could overflow.
	summed bool
}

// relation is a table's name or a query in parentheses, with at most so many rows.
type relation struct {
	source  string
	columns []column
	rows    int
}

func (r relation) repeats(c column) int {
	if c.repeats == 0 {
		return r.rows
	}
	return min(c.repeats, r.rows)
}

// joined bounds the result of any join on a pair of keys.
func joined(left, right relation, leftKey, rightKey column) relation {
	toLeft, toRight := max(right.repeats(rightKey), 1), max(left.repeats(leftKey), 1)
	both := relation{rows: min(left.rows*toLeft+right.rows, right.rows*toRight+left.rows), columns: slices.Concat(left.columns, right.columns)}
	for i := range both.columns {
		if i < len(left.columns) {
			both.columns[i].repeats *= toLeft
		} else {
			both.columns[i].repeats *= toRight
		}
	}
	return both
}

func join(columns []column, show func(column) string) string {
	var shown []string
	for _, c := range columns {
		shown = append(shown, show(c))
	}
	return strings.Join(shown, ", ")
}

func names(columns []column) string { return join(columns, func(c column) string { return c.name }) }

type chooser struct{ *rand.Rand }

func (c chooser) chance(outOf int) bool         { return c.IntN(outOf) == 0 }
func (c chooser) pick(choices ...string) string { return choices[c.IntN(len(choices))] }
func (c chooser) any(columns []column) column   { return columns[c.IntN(len(columns))] }

// some picks between one and most different columns.
func (c chooser) some(columns []column, most int) (picked []column) {
	for _, i := range c.Perm(len(columns))[:1+c.IntN(min(most, len(columns)))] {
		picked = append(picked, columns[i])
	}
	return picked
}

// ofKind picks a column of a kind, or else a constant.
func (c chooser) ofKind(k kind, columns []column) column {
	if fitting := slices.DeleteFunc(slices.Clone(columns), func(other column) bool { return other.kind != k }); len(fitting) > 0 {
		return c.any(fitting)
	}
	return c.constant(k)
}

func (c chooser) constant(k kind) column {
	forms := [...]string{"%d", "'w%d'", "cast(%d.25 as decimal(12,2))", "cast(%d.5 as double)", "cast('1970-01-1%d' as date)"}
	return column{name: fmt.Sprintf(forms[k], c.IntN(6)), kind: k}
}

// keys finds columns on which a join gives at most limit rows.
func (c chooser) keys(left, right relation, limit int) (leftKey, rightKey column, found bool) {
	for range 30 {
		leftKey, rightKey = c.any(left.columns), c.any(right.columns)
		if leftKey.kind == rightKey.kind && joined(left, right, leftKey, rightKey).rows <= limit {
			return leftKey, rightKey, true
		}
	}
	return leftKey, rightKey, false
}
