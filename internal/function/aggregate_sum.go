package function

import (
	"slices"

	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/vector"
)

func sumAggregates() []Aggregate {
	summing := func(name string) Aggregate {
		return Aggregate{Declaration: Declaration{Name: name}, New: func(call Call) (Accumulator, error) {
			construct, err := ByNumber(call.Args[0], newSum[int8, int64], newSum[int16, int64], newSum[int32, int64],
				newSum[int64, int64], newSum[float32, float64], newSum[float64, float64])
			if err != nil {
				return nil, err
			}
			return construct(call.Args[0].Kind.IsFloat(), name == Average), nil
		}}
	}
	return []Aggregate{
		{Declaration: Declaration{Name: Count}, New: func(Call) (Accumulator, error) { return new(counter), nil }},
		summing(Sum),
		summing(Average),
	}
}

// ResizeStates adds zeroed states up to the count, or with 0 drops them all.
func ResizeStates[T any](states []T, groups int) []T {
	if groups <= len(states) {
		return states[:groups]
	}
	states = memory.Grow(states, groups-len(states))
	clear(states[len(states):groups])
	return states[:groups]
}

type counter struct {
	counts  []int64
	partial vector.Vector
}

func (c *counter) Resize(groups int) { c.counts = ResizeStates(c.counts, groups) }
func (c *counter) Footprint() int    { return 8 * cap(c.counts) }

func (c *counter) Update(groups vector.Selection, args []*vector.Vector) {
	counts := c.counts
	if !slices.ContainsFunc(args, func(arg *vector.Vector) bool { return len(arg.Nulls()) > 0 }) {
		for _, group := range groups {
			counts[group]++
		}
		return
	}
	c.partial.Reset(vector.Of(vector.Bool), len(groups))
	for _, arg := range args {
		c.partial.AddNulls(arg)
	}
	for row, null := range c.partial.Nulls() {
		counts[groups[row]] += int64(bit(!null))
	}
}

func (c *counter) Partial(from, to int) []*vector.Vector {
	c.partial.Reset(vector.Of(vector.Int64), to-from)
	c.Final(from, to, &c.partial)
	return []*vector.Vector{&c.partial}
}

func (c *counter) Merge(groups vector.Selection, partial []*vector.Vector) {
	for row, count := range vector.Cells[int64](partial[0]) {
		c.counts[groups[row]] += count
	}
}

func (c *counter) Final(from, to int, out *vector.Vector) {
	copy(vector.Cells[int64](out), c.counts[from:to])
}

// summer serves Sum and Average. The two halves of a state share a cache line.
type summer[In Number, Total int64 | float64] struct {
	states         []sumState[Total]
	totalType      *vector.Type
	average        bool
	totals, counts vector.Vector
}

type sumState[Total int64 | float64] struct {
	total Total
	count int64
}

func newSum[In Number, Total int64 | float64](float, average bool) Accumulator {
	s := &summer[In, Total]{totalType: vector.Of(vector.Int64), average: average}
	if float {
		s.totalType = vector.Of(vector.Float64)
	}
	return s
}

func (s *summer[In, Total]) Resize(groups int) { s.states = ResizeStates(s.states, groups) }
func (s *summer[In, Total]) Footprint() int    { return 16 * cap(s.states) }

func (s *summer[In, Total]) Update(groups vector.Selection, args []*vector.Vector) {
	states, values, nulls := s.states, vector.Cells[In](args[0])[:len(groups)], args[0].Nulls()
	if len(nulls) > 0 {
		// A null adds zero, which spares a branch that cannot be predicted.
		var choices [2]In
		for row, group := range groups {
			state, null := &states[group], bit(nulls[row])
			choices[0] = values[row]
			state.total, state.count = state.total+Total(choices[null&1]), state.count+int64(1-null)
		}
		return
	}
	for row, group := range groups {
		state := &states[group]
		state.total += Total(values[row])
		state.count++
	}
}

func (s *summer[In, Total]) Partial(from, to int) []*vector.Vector {
	s.totals.Reset(s.totalType, to-from)
	s.counts.Reset(vector.Of(vector.Int64), to-from)
	totals, counts := vector.Cells[Total](&s.totals), vector.Cells[int64](&s.counts)
	for row, state := range s.states[from:to] {
		totals[row], counts[row] = state.total, state.count
	}
	return []*vector.Vector{&s.totals, &s.counts}
}

func (s *summer[In, Total]) Merge(groups vector.Selection, partial []*vector.Vector) {
	totals, counts := vector.Cells[Total](partial[0]), vector.Cells[int64](partial[1])
	for row, group := range groups {
		state := &s.states[group]
		state.total += totals[row]
		state.count += counts[row]
	}
}

func (s *summer[In, Total]) Final(from, to int, out *vector.Vector) {
	totals, averages := vector.Cells[Total](out), vector.Cells[float64](out)
	for row, state := range s.states[from:to] {
		switch {
		case state.count == 0:
			out.SetNull(row)
		case s.average:
			averages[row] = float64(state.total) / float64(state.count)
		default:
			totals[row] = state.total
		}
	}
}
