package hive

import (
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// Measurement is a job that prints one line of numbers about a table.
type Measurement struct {
	*Job
	// Rows, Bytes and Columns are set by Read. Bytes is the length of all values in the first column.
	Rows, Bytes int64
	Columns     map[string]catalog.ColumnStatistics
	// fields says where each number of the line goes.
	fields  []*string
	columns map[string]*catalog.ColumnStatistics
	totals  [2]string
}

// Sketch is a way to estimate a number of distinct values: HyperLogLog, or with Vectors, Flajolet and Martin's.
type Sketch struct{ Vectors int }

// oneTable is a Warehouse in which every name means the same table.
type oneTable struct {
	Warehouse
	table      *catalog.Table
	partitions []catalog.Partition
}

func (w oneTable) Table(syntax.TableName) (*catalog.Table, error) { return w.table, nil }

func (w oneTable) Partitions(*catalog.Table) ([]catalog.Partition, error) { return w.partitions, nil }

// Measure binds the job that counts a table's rows, and gathers statistics for primitive columns.
func (env *Environment) Measure(command *syntax.Command, at syntax.TableName, table *catalog.Table, partitions []catalog.Partition,
	columns []serde.Column, sketch Sketch,
) (m *Measurement, err error) {
	only := *env
	only.Warehouse = oneTable{env.Warehouse, table, partitions}
	job, err := only.bindJob(command, func(b *binder) *Job {
		m = &Measurement{columns: map[string]*catalog.ColumnStatistics{}}
		input, g := b.bindFrom(nil, &syntax.TableRef{Name: at}), new(grouping)
		var results []column
		add := func(into *string, name string, t types.Type, args ...*expr.Expr) {
			m.fields = append(m.fields, into)
			results = append(results, column{value: value{Expr: g.add(&b.ids, plan.AggregateCall{Function: name, Args: args}, t), typ: t}})
		}
		add(&m.totals[0], function.Count, types.Of(types.BigInt))
		if first := input.columns[0]; first.typ.Kind == types.String {
			add(&m.totals[1], function.Sum, types.Of(types.BigInt), byteLength(first.value).Expr)
		}
		for _, c := range columns {
			m.columns[c.Name] = &catalog.ColumnStatistics{Type: c.Type.String()}
			b.measureColumn(b.lookUp(&scope{columns: input.columns}, syntax.Name{}, syntax.Name{Text: c.Name}, at), m.columns[c.Name], sketch, add)
		}
		b.group(&input, g)
		input.columns = results
		return b.job(input, formats.Spec{Text: &format.Text{Delimiter: '\t'}}, func(v value) value { return convert(v, types.Of(types.String)) })
	})
	if err != nil {
		return nil, err
	}
	m.Job, job.Header = job, nil
	return m, nil
}

func byteLength(v value) value {
	return convert(call(hivefn.ByteLength, types.Of(types.Int), convert(v, types.Of(types.Binary))), types.Of(types.BigInt))
}

// measureColumn follows GenericUDAFComputeStats, which sees a timestamp as seconds and a float as a double.
func (b *binder) measureColumn(v value, into *catalog.ColumnStatistics, sketch Sketch, add func(*string, string, types.Type, ...*expr.Expr)) {
	long, double := types.Of(types.BigInt), types.Of(types.Double)
	countIf := func(into *string, condition value) {
		add(into, function.Count, long, choice(condition, literal(types.Boolean, true), literal(types.Boolean, nil)).Expr)
	}
	countIf(&into.Nulls, test(function.IsNull, v))
	switch {
	case v.typ.Kind == types.Boolean:
		countIf(&into.Trues, v)
		countIf(&into.Falses, test(function.Not, v))
		return
	case v.typ.IsText() || v.typ.Kind == types.Binary:
		length := byteLength(v)
		if v.typ.IsText() {
			v = convert(padded(v), types.Of(types.String))
			length = convert(call(hivefn.Length, types.Of(types.Int), v), long)
		}
		add(&into.MaxLength, function.Max, long, length.Expr)
		add(&into.AverageLength, function.Average, double, coalesce(convert(length, double), literal(types.Double, 0.0)).Expr)
		if v.typ.Kind == types.Binary {
			return
		}
	default:
		if v.typ.IsFloat() {
			v = convert(v, double)
		} else if v.typ.IsInteger() || v.typ.Kind == types.Timestamp {
			v = b.convert(v, long)
		}
		add(&into.Min, function.Min, v.typ, v.Expr)
		add(&into.Max, function.Max, v.typ, v.Expr)
	}
	if v.typ.Kind == types.Decimal && sketch.Vectors == 0 {
		v = convert(v, double)
	} else if v.typ.Kind == types.Decimal {
		v = choice(isNotNull(v), convert(hashOf([]value{v}), long), literalOf(long, nil))
	}
	into.Sketch = map[bool]string{true: "HL", false: "FM"}[sketch.Vectors == 0]
	add(&into.Distinct, hivefn.EstimateDistinct, long, v.Expr, literal(types.Int, int32(sketch.Vectors)).Expr)
}

// Read takes the line that the job printed.
func (m *Measurement) Read(line string) {
	for i, field := range strings.Split(strings.TrimSuffix(line, "\n"), "\t") {
		*m.fields[i] = field
	}
	m.Rows, _ = strconv.ParseInt(m.totals[0], 10, 64)
	m.Bytes, _ = strconv.ParseInt(m.totals[1], 10, 64)
	m.Columns = map[string]catalog.ColumnStatistics{}
	for name, c := range m.columns {
		if c.Distinct == "0" && m.Rows > 0 {
			// Neither of Hive's sketches gives less.
			c.Distinct = "1"
		}
		if m.Rows == 0 {
			c.Sketch = ""
		}
		m.Columns[name] = CompleteStatistics(*c)
	}
}

// CompleteStatistics puts the zeros that the metastore has for numbers that a type has and nothing gave.
func CompleteStatistics(c catalog.ColumnStatistics) catalog.ColumnStatistics {
	t, _ := syntax.ParseType(c.Type)
	integers, doubles := []*string{&c.Nulls, &c.Distinct}, []*string{}
	switch {
	case t.Kind == types.Boolean:
		integers = []*string{&c.Nulls, &c.Trues, &c.Falses}
	case t.Kind == types.Binary:
		integers, doubles = []*string{&c.Nulls, &c.MaxLength}, []*string{&c.AverageLength}
	case t.IsText():
		integers, doubles = append(integers, &c.MaxLength), []*string{&c.AverageLength}
	case t.IsFloat():
		doubles = []*string{&c.Min, &c.Max}
	case t.IsInteger() || t.Kind == types.Timestamp:
		integers = append(integers, &c.Min, &c.Max)
	}
	for _, number := range integers {
		if *number == "" {
			*number = "0"
		}
	}
	for _, number := range doubles {
		parsed, _ := javalike.ParseDouble([]byte(*number))
		*number = string(javalike.AppendDouble(nil, parsed))
	}
	return c
}
