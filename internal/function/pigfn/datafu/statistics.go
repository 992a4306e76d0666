package datafu

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// Variance is the name of the function that the binder builds from sums.
const Variance = root + "stats.VAR"

func statisticsBuiltins() []*pigfn.Builtin {
	const wanted = "fractions, or how many evenly spaced ones"
	declare := func(name, help, example string, estimate estimator) *pigfn.Builtin {
		return pigfn.Declare(name, "bag -> tuple", help, name+example, newQuantiles(estimate)).Shaped(quantilesResult).With(pigfn.Fallible)
	}
	return []*pigfn.Builtin{
		pigfn.Declare("VAR DoubleVAR FloatVAR IntVAR LongVAR", "bag -> double", "The variance of a population.", "VAR({(1),(2),(3),(4)}) => 1.25", nil),
		declare("Median", "The median of a sorted bag.", "({(1),(2),(3),(4)}) => (2.5)", exactQuantiles),
		declare("Quantile", "Quantiles of a sorted bag.", "({(1),(2),(3),(4)}) => (1.0,2.5,4.0)", exactQuantiles).Constructed(wanted, "'0.0', '0.5', '1.0'"),
		declare("StreamingMedian", "DataFu's estimate of the median of a bag in any order.", "({(3),(1),(2)}) => (2.0)", streamingQuantiles),
		declare("StreamingQuantile", "DataFu's estimate of quantiles of a bag in any order.", "({(3),(1),(2)}) => (1.0,2.0,3.0)", streamingQuantiles).Constructed(wanted, "'3'"),
		pigfn.Declare("MarkovPairs", "bag -> bag", "Pairs each tuple with the next.", "MarkovPairs({(1),(2),(3)}) => {((1),(2)),((2),(3))}", func(s *site) (function.Kernel, error) {
			distance, err := s.Whole(0, 1)
			return s.Boxed(pairs(distance)), err
		}).Constructed("[how many of the next]", "").Shaped(pairsResult).With(pigfn.Fallible),
	}
}

const mostQuantiles = 100_001

// fractions reads the constructor's arguments, and says whether they were a count.
func fractions(s *site) (wanted []float64, counted bool, err error) {
	if len(s.Options) == 0 {
		return []float64{0.5}, false, nil
	}
	if count, err := strconv.Atoi(s.Options[0]); err == nil && len(s.Options) == 1 && count > 1 && count <= mostQuantiles {
		for i := range count {
			wanted = append(wanted, float64(i)/float64(count-1))
		}
		return wanted, true, nil
	}
	for _, option := range s.Options {
		fraction, ok := javalike.ParseDouble([]byte(option))
		if wanted = append(wanted, fraction); !ok || !(fraction >= 0 && fraction <= 1) {
			return nil, false, diag.Errorf("'%s' is neither a fraction from 0 to 1 nor a count of at most %d", option, mostQuantiles)
		}
	}
	return wanted, false, nil
}

func quantilesResult(s *site) (field, error) {
	wanted, counted, err := fractions(s)
	columns := make([]field, len(wanted))
	for i, fraction := range wanted {
		suffix := strings.ReplaceAll(pigfn.Print(fraction), ".", "_")
		if counted {
			suffix = strconv.Itoa(i)
		}
		columns[i] = pigfn.ParseField("double").Named("quantile_" + suffix)
	}
	return pigfn.TupleOf(columns...), err
}

// estimator gives quantiles of some values, of which there is at least one.
type estimator func(values, wanted []float64, counted bool) []float64

func newQuantiles(estimate estimator) pigfn.Maker {
	return func(s *site) (function.Kernel, error) {
		wanted, counted, err := fractions(s)
		return s.Boxed(func(args []any) (any, error) {
			values := make([]float64, len(args[0].(bag)))
			for i, fields := range args[0].(bag) {
				var ok bool
				if values[i], ok = pigfn.Double(pigfn.At(fields.(tuple), 0)); !ok {
					return nil, diag.New(diag.BadData, "a quantile needs numbers, and met %s", pigfn.Print(fields)).WithHint("Declare the field's type, and filter out nulls.")
				}
			}
			if len(values) == 0 {
				return nil, nil
			}
			return tuple(moreslices.Map(estimate(values, wanted, counted), func(value float64) any { return value })), nil
		}), err
	}
}

func exactQuantiles(values, wanted []float64, _ bool) []float64 {
	at := func(place float64) float64 { return values[min(max(int(place), 1), len(values))-1] }
	return moreslices.Map(wanted, func(fraction float64) float64 {
		middle := float64(float64(len(values))*fraction) + 0.5
		return (at(math.Ceil(middle-0.5)) + at(math.Floor(middle+0.5))) / 2
	})
}

// streamingQuantiles is the estimate of Munro and Paterson, at the fewest evenly spaced quantiles that include those wanted.
func streamingQuantiles(values, wanted []float64, counted bool) []float64 {
	const grain, mostValues = 100_000, 1 << 40
	steps := len(wanted) - 1
	if !counted {
		divisor := grain
		for _, fraction := range wanted {
			for other := int(math.Round(fraction * grain)); other != 0; {
				divisor, other = other, divisor%other
			}
		}
		steps = grain / divisor
	}
	levels := 2
	for float64((levels-2)<<(levels-2))+0.5 <= mostValues/float64(steps) {
		levels++
	}
	samples := sketch(values, mostValues>>(levels-1))
	return moreslices.Map(wanted, func(fraction float64) float64 {
		step := math.Round(fraction * float64(steps))
		target := int(math.Ceil(step * (float64(len(values)) / float64(steps))))
		for i := 0; i < len(samples) && fraction < 1 && fraction > 0; i++ {
			if target -= samples[i].weight; target <= 0 {
				return samples[i].value
			}
		}
		if fraction == 0 {
			return slices.Min(values)
		}
		return slices.Max(values)
	})
}

type sample struct {
	value  float64
	weight int
}

// sketch halves each full pair of buffers into one whose values count twice, and returns what is left, in order.
func sketch(values []float64, size int) (samples []sample) {
	halve := func(all []float64) (half []float64) {
		for pair := range slices.Chunk(slices.Sorted(slices.Values(all)), 2) {
			half = append(half, pair[0])
		}
		return half
	}
	var buffers [64][]float64
	for ; len(values) > 2*size; values = values[2*size:] {
		level, carried := 1, halve(values[:2*size])
		for ; buffers[level] != nil; level++ {
			carried, buffers[level] = halve(append(carried, buffers[level]...)), nil
		}
		buffers[level] = carried
	}
	buffers[0] = values
	for level, buffer := range buffers {
		for _, value := range buffer {
			samples = append(samples, sample{value, 1 << level})
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.value, b.value) })
	return samples
}

func sessionBuiltins() []*pigfn.Builtin {
	const gap, times = "the longest gap, such as '30m'", "({('2021-01-01T00:00Z'),('2021-01-01T00:20Z'),('2021-01-01T01:00Z')})"
	return []*pigfn.Builtin{
		pigfn.Declare("Sessionize", "bag -> bag", "Adds a random session_id to each tuple of a bag sorted by its first field: ISO text or milliseconds.", "COUNT(Sessionize"+times+") => 3",
			inSessions(func(sessions []bag) any {
				for _, tuples := range sessions {
					id := uuid.NewString()
					for i := range tuples {
						tuples[i] = with(tuples[i], id)
					}
				}
				return slices.Concat(sessions...)
			})).Constructed(gap, "'30m'").Shaped(widened("session_id:chararray")).With(pigfn.Volatile | pigfn.Fallible),
		pigfn.Declare("SessionCount", "bag -> long", "Counts the sessions in such a bag.", "SessionCount"+times+" => 2",
			inSessions(func(sessions []bag) any { return int64(len(sessions)) })).Constructed(gap, "'30m'").With(pigfn.Fallible),
	}
}

func inSessions(result func(sessions []bag) any) pigfn.Maker {
	return func(s *site) (function.Kernel, error) {
		gap, err := pigfn.ParsePeriod("PT" + s.Options[0])
		zone := s.Zone()
		return s.Boxed(func(args []any) (any, error) {
			var sessions []bag
			var last int64
			for i, fields := range args[0].(bag) {
				millis, err := zone.Millis(pigfn.At(fields.(tuple), 0))
				switch {
				case err != nil:
					return nil, err
				case i == 0 || millis > last+gap.Millis:
					sessions = append(sessions, nil)
				case millis < last:
					return nil, diag.New(diag.BadData, "a session's times are not in order").WithHint("ORDER the bag by its first field inside the FOREACH.")
				}
				sessions[len(sessions)-1], last = append(sessions[len(sessions)-1], fields), millis
			}
			return result(sessions), nil
		}), err
	}
}
