package hivefn

import (
	"math/bits"
	"strings"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// WindowSum takes an Int64, a Float64 or a decimal, and WindowAverage one of the last two.
	// Hive has two ways to move a total along, which differ in last digits and in frames that hold only nulls:
	// these two follow BasePartitionEvaluator, and with the suffix Streamed they follow SumAvgEnhancer.
	WindowSum     = "hive.window_sum"
	WindowAverage = "hive.window_average"
	Streamed      = "_streamed"
	// MatchPath takes a struct, a String literal with one of 1 + * for each step of a pattern, and a Bool for each step.
	// It gives the list of the structs of the rows that match from the current one on, or null.
	MatchPath = "hive.match_path"
	// Millis is a scalar that gives a date or a timestamp as an Int64. With a true second argument, it is read in the default zone.
	Millis = "hive.millis"
)

func windowFunctions() []function.Window {
	all := []function.Window{{Declaration: function.Declaration{Name: MatchPath}, New: newMatchPath}}
	for _, name := range []string{WindowSum, WindowAverage, WindowSum + Streamed, WindowAverage + Streamed} {
		all = append(all, function.Window{Declaration: function.Declaration{Name: name}, Framed: true, New: func(function.Call) (function.WindowKernel, error) {
			return (&frameTotals{average: strings.HasPrefix(name, WindowAverage), streamed: strings.HasSuffix(name, Streamed)}).run, nil
		}})
	}
	return all
}

func measureFunctions() []function.Scalar {
	return []function.Scalar{internal(Millis, func(call function.Call) (function.Kernel, error) {
		seconds := func(wall int64) int64 { return wall }
		if call.Literals[1] == true {
			seconds = javalike.DefaultZone().FromWall
		}
		if call.Args[0].Kind == vector.Date {
			return function.Map1(func(days vector.Days) (int64, bool) { return 1000 * seconds(86400*int64(days)), true }), nil
		}
		return function.Map1(func(time vector.Instant) (int64, bool) { return 1000*seconds(time.Seconds) + time.Nanos/1e6, true }), nil
	})}
}

type frameTotals struct {
	average, streamed bool
	// counts[i] is the number of values before row i, and the others hold their total.
	counts   []int32
	integers []int64
	floats   []float64
	decimals []decimalSum
	// values has 0 for null.
	values []float64
	summer decimalSummer
}

func (t *frameTotals) run(rows *function.WindowRows, args []*vector.Vector, out *vector.Vector) error {
	in := args[0]
	t.counts = function.ResizeStates(t.counts, in.Len()+1)
	for row := range in.Len() {
		if t.counts[row+1] = t.counts[row]; !in.IsNull(row) {
			t.counts[row+1]++
		}
	}
	t.setNulls(rows, out)
	switch in.Type.Kind {
	case vector.Int64:
		t.sumIntegers(rows, in, vector.Cells[int64](out))
	case vector.Float64:
		t.sumFloats(rows, in, vector.Cells[float64](out))
	default:
		t.sumDecimals(rows, in, out)
	}
	return nil
}

func (t *frameTotals) count(rows *function.WindowRows, row int32) int32 {
	return t.counts[rows.Ends[row]] - t.counts[rows.Starts[row]]
}

// startsAfresh reports whether BasePartitionEvaluator adds up a frame, and does not derive it from the one before.
func startsAfresh(rows *function.WindowRows, first, row int32) bool {
	return row == first || rows.Starts[row] < rows.Starts[row-1] || rows.Ends[row] < rows.Ends[row-1] ||
		rows.Ends[row]-rows.Starts[row] <= rows.Starts[row]-rows.Starts[row-1]+rows.Ends[row]-rows.Ends[row-1]
}

// setNulls leaves a total of 0 in a frame of nulls that a value has passed through.
func (t *frameTotals) setNulls(rows *function.WindowRows, out *vector.Vector) {
	for from, to := range rows.EachPartition {
		for row := from; row < to; row++ {
			if t.count(rows, row) > 0 {
				continue
			}
			passed := !t.average && !startsAfresh(rows, from, row) && !out.IsNull(int(row-1))
			if t.streamed {
				passed = rows.Starts[row] < rows.Ends[row] && t.counts[rows.Ends[row]] > t.counts[from]
			}
			if !passed {
				out.SetNull(int(row))
			}
		}
	}
}

func (t *frameTotals) sumIntegers(rows *function.WindowRows, in *vector.Vector, results []int64) {
	t.integers = function.ResizeStates(t.integers, in.Len()+1)
	for row, value := range vector.Cells[int64](in) {
		t.integers[row+1] = t.integers[row] + value*int64(t.counts[row+1]-t.counts[row])
	}
	for row := range results {
		results[row] = t.integers[rows.Ends[row]] - t.integers[rows.Starts[row]]
	}
}

func (t *frameTotals) sumFloats(rows *function.WindowRows, in *vector.Vector, results []float64) {
	values := vector.Cells[float64](in)
	if len(in.Nulls()) > 0 {
		t.values = append(t.values[:0], values...)
		values = t.values
		for row, null := range in.Nulls() {
			if null {
				values[row] = 0
			}
		}
	}
	sum := func(from, to int32) (total float64) {
		for _, value := range values[from:to] {
			total += value
		}
		return total
	}
	t.floats = function.ResizeStates(t.floats, len(values)+1)
	for from, to := range rows.EachPartition {
		t.floats[from] = 0
		for row := from; row < to && t.streamed; row++ {
			t.floats[row+1] = t.floats[row] + values[row]
		}
		for row := from; row < to; row++ {
			switch start, end := rows.Starts[row], rows.Ends[row]; {
			case t.streamed:
				results[row] = t.floats[end] - t.floats[start]
			case startsAfresh(rows, from, row):
				results[row] = sum(start, end)
			default:
				results[row] = results[row-1] - sum(rows.Starts[row-1], start) + sum(rows.Ends[row-1], end)
			}
		}
	}
	for row := 0; t.average && row < len(results); row++ {
		results[row] /= float64(t.count(rows, int32(row)))
	}
}

func (t *frameTotals) sumDecimals(rows *function.WindowRows, in, out *vector.Vector) {
	t.decimals = function.ResizeStates(t.decimals, in.Len()+1)
	for row, value := range vector.Cells[vector.Int128](in) {
		if t.decimals[row+1] = t.decimals[row]; !in.IsNull(row) {
			t.decimals[row+1].add(decimalSum{value.Low, uint64(value.High), uint64(value.High >> 63), 1})
		}
	}
	t.summer.scale, t.summer.average = int(in.Type.Scale), t.average
	results := vector.Cells[vector.Int128](out)
	for row := range results {
		sum, before := t.decimals[rows.Ends[row]], &t.decimals[rows.Starts[row]]
		var borrow uint64
		for word := range countWord {
			sum[word], borrow = bits.Sub64(sum[word], before[word], borrow)
		}
		sum[countWord] -= before[countWord]
		ok := sum[countWord] > 0 || !t.average
		if ok {
			results[row], ok = t.summer.result(sum, out.Type)
		}
		if !ok {
			out.SetNull(row)
		}
	}
}

// newMatchPath follows Hive's MatchPath, which never backtracks. At the end of a
// partition its + gives the last row back, and its * takes it whether it matches or not.
func newMatchPath(call function.Call) (function.WindowKernel, error) {
	pattern := call.Literals[1].(string)
	// failures[step][row] is the first row from this one on that the step does not match.
	failures := make([]vector.Selection, len(pattern))
	match := func(row, end int32) (int32, bool) {
		for step, repeats := range []byte(pattern) {
			switch {
			case row >= end && repeats == '*':
			case row >= end || repeats != '*' && failures[step][row] == row:
				return 0, false
			case repeats == '1':
				row++
			case repeats == '+' || failures[step][row] < end-1:
				row = min(failures[step][row], end-1)
			default:
				row = end
			}
		}
		return row, true
	}
	return func(rows *function.WindowRows, args []*vector.Vector, out *vector.Vector) error {
		for step, holds := range args[2:] {
			failures[step] = failures[step].Resize(out.Len())
			for row, next, flags := out.Len()-1, out.Len(), vector.Cells[bool](holds); row >= 0; row-- {
				if !flags[row] || holds.IsNull(row) {
					next = row
				}
				failures[step][row] = int32(next)
			}
		}
		out.BorrowChild(0, args[0])
		for from, to := range rows.EachPartition {
			for row := from; row < to; row++ {
				if end, ok := match(row, to); ok {
					out.Spans()[row] = vector.Span{Offset: uint32(row), Length: uint32(end - row)}
				} else {
					out.SetNull(int(row))
				}
			}
		}
		return nil
	}, nil
}
