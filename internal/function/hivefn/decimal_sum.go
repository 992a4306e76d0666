package hivefn

import (
	"math/bits"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func decimalAggregates() []function.Aggregate {
	summing := func(name string) function.Aggregate {
		return function.Aggregate{Declaration: function.Declaration{Name: name}, New: func(call function.Call) (function.Accumulator, error) {
			return &decimalSummer{scale: int(call.Args[0].Scale), average: name == AverageDecimal}, nil
		}}
	}
	return []function.Aggregate{summing(SumDecimal), summing(AverageDecimal)}
}

// decimalSum is a 192-bit total, lowest word first, and a count. No number of
// rows overflows it, so the result does not depend on their order.
type decimalSum [4]uint64

const countWord = 3

func (s *decimalSum) add(other decimalSum) {
	var carry uint64
	for word := range countWord {
		s[word], carry = bits.Add64(s[word], other[word], carry)
	}
	s[countWord] += other[countWord]
}

type decimalSummer struct {
	sums       []decimalSum
	scale      int
	average    bool
	calculator calculator
	partial    [len(decimalSum{})]vector.Vector
}

func (s *decimalSummer) Resize(groups int) { s.sums = function.ResizeStates(s.sums, groups) }

func (s *decimalSummer) Footprint() int { return 8 * len(decimalSum{}) * cap(s.sums) }

func (s *decimalSummer) Update(groups vector.Selection, args []*vector.Vector) {
	sums, values, nulls := s.sums, vector.Cells[vector.Int128](args[0])[:len(groups)], args[0].Nulls()
	for row, group := range groups {
		if row < len(nulls) && nulls[row] {
			continue
		}
		sum, value := &sums[group], values[row]
		low, carry := bits.Add64(sum[0], value.Low, 0)
		middle, carry := bits.Add64(sum[1], uint64(value.High), carry)
		high, _ := bits.Add64(sum[2], uint64(value.High>>63), carry)
		sum[0], sum[1], sum[2], sum[countWord] = low, middle, high, sum[countWord]+1
	}
}

func (s *decimalSummer) Partial(from, to int) []*vector.Vector {
	columns := make([]*vector.Vector, len(s.partial))
	for word := range columns {
		columns[word] = &s.partial[word]
		columns[word].Reset(vector.Of(vector.Int64), to-from)
		for row, cells := 0, vector.Cells[uint64](columns[word]); row < len(cells); row++ {
			cells[row] = s.sums[from+row][word]
		}
	}
	return columns
}

func (s *decimalSummer) Merge(groups vector.Selection, partial []*vector.Vector) {
	for row, group := range groups {
		var sum decimalSum
		for word := range sum {
			sum[word] = vector.Cells[uint64](partial[word])[row]
		}
		s.sums[group].add(sum)
	}
}

func (s *decimalSummer) Final(from, to int, out *vector.Vector) {
	results := vector.Cells[vector.Int128](out)
	for row, sum := range s.sums[from:to] {
		ok := sum[countWord] > 0
		if ok {
			results[row], ok = s.result(sum, out.Type)
		}
		if !ok {
			out.SetNull(row)
		}
	}
}

func (s *decimalSummer) result(sum decimalSum, t *vector.Type) (vector.Int128, bool) {
	total, divisor := vector.Int128{Low: sum[0], High: int64(sum[1])}, uint64(1)
	if s.average {
		divisor = sum[countWord]
	}
	if shift := int(t.Scale) - s.scale; int64(sum[2]) == total.High>>63 && shift >= 0 && javalike.HasDigits(total, vector.MaxPrecision-shift) {
		result := javalike.DivideDecimal(total.Multiply(javalike.PowerOfTen(shift)), divisor)
		return result, javalike.HasDigits(result, int(t.Precision))
	}
	d := &s.calculator
	d.load(&d.a, vector.Int128{Low: sum[1], High: int64(sum[2])})
	d.a.Add(d.a.Lsh(&d.a, 64), d.b.SetUint64(sum[0]))
	d.b.SetUint64(divisor)
	scale, _ := divideLarge(d, s.scale, 0, int(t.Scale))
	return d.store(&d.a, scale, t)
}
