// Package diff compares two sets of files or tables as multisets of rows.
//
// Every row becomes one byte string (row.go), and two jobs follow. The first adds up the rows' hashes in buckets, and so needs
// no memory. The second takes only the buckets whose sums differ, cancels their equal rows, and sorts what is left. That goes to
// a pairing (pair.go), which applies the key and the tolerance (number.go).
package diff

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Host is what a comparison runs with.
type Host struct {
	Settings *settings.Settings
	Storage  *storage.Namespace
	Warnings io.Writer
}

// Side is one of the two things that are compared.
type Side struct {
	// Name is a path, a glob, or TablePrefix and a table.
	Name string
	// The rest describes text files. An empty Delimiter is guessed, and Header counts the lines to skip in each file.
	Delimiter, Null string
	CSV             bool
	Header          int
}

// TablePrefix marks a side that is a Hive table.
const TablePrefix = "table:"

// Options say what counts as equal. The zero value is the strictest.
type Options struct {
	// Key has the names or the numbers, from 1, of the columns that identify a row.
	Key       []string
	Tolerance *Tolerance
	// Unordered ignores the order within bags, arrays and maps.
	Unordered bool
	// ValuesOnly ignores the names and types of columns, and NoFolders which subfolder a row is in.
	ValuesOnly, NoFolders bool
	// Exact trusts no hash.
	Exact bool
	// Shown is how many differences the result keeps.
	Shown int
}

// Result is what a comparison found. Its pairs are for the first side and the second.
type Result struct {
	Names [2]string
	// Rows counts all of a side's, and Only those that have no partner.
	Rows, Only [2]int64
	// Changed counts pairs of rows that share only their key, and Close those that are within the tolerance.
	Changed, Close int64
	// Columns lists how the names and types of the columns differ.
	Columns []string
	First   []Difference
	// Crowded says that some rows which are within the tolerance may have been left unpaired.
	Crowded bool
	// columnNames is empty for text.
	columnNames []string
	tolerance   *Tolerance
}

// Equal reports whether no difference was found.
func (r *Result) Equal() bool { return r.Only == [2]int64{} && r.Changed == 0 && len(r.Columns) == 0 }

// comparison is one under way.
type comparison struct {
	Host
	Options
	ctx    context.Context
	hive   *hivesession.Session
	sides  [2]Side
	groups []*group
	// whole says that rows are lines, which are not cut into fields.
	whole bool
	// key has the places of the Key's columns.
	key  []int
	seed uint64
	// suspect flags the buckets whose rows the second job takes.
	suspect [buckets]bool

	ids   plan.IDs
	reads map[*plan.Scan]string
}

// Compare writes nothing but temporary files.
func Compare(ctx context.Context, host Host, sides [2]Side, options Options) (_ *Result, err error) {
	// A cluster's tasks do not have this package's functions.
	local := *host.Settings
	local.Engine, host.Settings = "local", &local
	c := &comparison{Host: host, Options: options, ctx: ctx, sides: sides, seed: rand.Uint64()}
	c.hive = hivesession.New(hivesession.Config{Settings: host.Settings, Storage: host.Storage, Stdout: io.Discard, Stderr: host.Warnings, Silent: true})
	defer func() { err = errors.Join(err, c.hive.Close()) }()
	result := &Result{Names: [2]string{sides[0].Name, sides[1].Name}, tolerance: options.Tolerance}
	if err := c.open(result); err != nil {
		return nil, err
	}
	if err := c.addUp(result); err != nil {
		return nil, err
	}
	if !slices.Contains(c.suspect[:], true) {
		return result, nil
	}
	return result, c.cancel(result)
}

// addUp counts the rows, and finds the buckets in which the sides differ.
func (c *comparison) addUp(result *Result) error {
	long := vector.Of(vector.Int64)
	input, row, side := c.rows()
	hash := c.ids.Define(expr.Call(hashName, vector.StructOf(vector.Field{Type: long}, vector.Field{Type: long}, vector.Field{Type: long}), row, side))
	part := func(i int) *expr.Expr { return expr.Field(hash.Column().Ref(), i) }
	sums := &plan.Aggregate{
		Input: &plan.Project{Input: input, Outputs: []plan.Definition{hash}}, Keys: []plan.Definition{c.ids.Define(part(0))},
		Calls: []plan.AggregateCall{{Column: c.ids.New(long), Function: function.Count}, c.sum(part(1)), c.sum(part(2))},
	}
	totals := make([][2][3]int64, buckets)
	err := c.run(sums, []*expr.Expr{sums.Keys[0].Column().Ref(), sums.Calls[0].Column.Ref(), sums.Calls[1].Column.Ref(), sums.Calls[2].Column.Ref()}, func(values [][]byte) {
		place := integer(values[0])
		totals[place/2][place%2] = [3]int64{integer(values[1]), integer(values[2]), integer(values[3])}
		result.Rows[place%2] += integer(values[1])
	})
	for bucket, total := range totals {
		c.suspect[bucket] = c.Exact || total[0] != total[1]
	}
	return err
}

func (c *comparison) sum(of *expr.Expr) plan.AggregateCall {
	return plan.AggregateCall{Column: c.ids.New(of.Type), Function: function.Sum, Args: []*expr.Expr{of}}
}

// cancel finds the rows that one side has more often than the other, and pairs them.
func (c *comparison) cancel(result *Result) error {
	long, boolean := vector.Of(vector.Int64), vector.Of(vector.Bool)
	input, row, side := c.rows()
	if slices.Contains(c.suspect[:], false) {
		input = &plan.Filter{Input: input, Condition: expr.Call(suspectName, boolean, row)}
	}
	// A row of the first side counts 1, and one of the second -1.
	sign := expr.Call(function.Subtract, long, expr.Literal(long, int64(1)), expr.Call(function.Add, long, side, side))
	counts := &plan.Aggregate{Input: input, Keys: []plan.Definition{c.ids.Define(row)}, Calls: []plan.AggregateCall{c.sum(sign)}}
	row, surplus := counts.Keys[0].Column().Ref(), counts.Calls[0].Column.Ref()
	sorted := &plan.Sort{Input: &plan.Filter{Input: counts, Condition: expr.Call(function.NotEqual, boolean, surplus, expr.Literal(long, int64(0)))}}
	if c.key != nil || c.Tolerance != nil {
		sorted.Keys = append(sorted.Keys, plan.SortKey{Expr: expr.Call(rankName, row.Type, row)})
	}
	sorted.Keys = append(sorted.Keys, plan.SortKey{Expr: row})
	pairs := &pairing{comparison: c, result: result}
	err := c.run(sorted, []*expr.Expr{row, surplus}, func(values [][]byte) { pairs.add(values[0], integer(values[1])) })
	pairs.settle()
	return err
}

// rows gives those of both sides, each with its side's number.
func (c *comparison) rows() (_ plan.Node, row, side *expr.Expr) {
	long, bytes := vector.Of(vector.Int64), vector.Of(vector.Bytes)
	c.reads = map[*plan.Scan]string{}
	union := &plan.Union{Outputs: []expr.Column{c.ids.New(bytes), c.ids.New(long)}}
	for number, g := range c.groups {
		scan, values := g.scan(&c.ids)
		if g.table != "" {
			c.reads[scan] = g.table
		}
		row := expr.Call(rowName, bytes, append([]*expr.Expr{expr.Literal(long, int64(number))}, values...)...)
		if c.whole {
			row = values[0]
		}
		outputs := []plan.Definition{c.ids.Define(row), c.ids.Define(expr.Literal(long, int64(g.side)))}
		union.Inputs = append(union.Inputs, &plan.Project{Input: scan, Outputs: outputs})
		union.Sources = append(union.Sources, []expr.ColumnID{outputs[0].ID, outputs[1].ID})
	}
	return union, union.Outputs[0].Ref(), union.Outputs[1].Ref()
}

// run gives visit the values of each row in turn. They are good until it returns.
func (c *comparison) run(input plan.Node, values []*expr.Expr, visit func([][]byte)) error {
	if len(c.groups) == 0 {
		return nil
	}
	write := &plan.Write{
		Input: input, Fields: []*expr.Expr{expr.Call(frameName, vector.Of(vector.Bytes), values...)},
		Format: formats.Spec{Text: &format.Text{Delimiter: '\t'}}, Target: "differences",
	}
	job, outputs := &plan.Plan{Sinks: []*plan.Write{write}}, map[string]session.Output{write.Target: session.Stream(&frames{count: len(values), visit: visit})}
	engine := session.New(c.Settings, c.Storage, c.Warnings, hivefn.Set(), c.functions())
	if len(c.reads) == 0 {
		return engine.Execute(c.ctx, job, outputs)
	}
	return c.hive.RunForeign(c.ctx, hivesession.ForeignJob{Engine: engine, Plan: job, Reads: c.reads, Outputs: outputs})
}
