package hivefn

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// These aggregates take a Float64, and then literals.
const (
	// Histogram takes a number of bins, as Int64, and gives a list of structs of centre and height.
	Histogram = "hive.histogram"
	// ApproximatePercentile takes a number of bins too, and then a Float64 fraction or a list of them.
	ApproximatePercentile = "hive.approximate_percentile"
	// Percentile takes the same, with more bins than there can be values.
	Percentile = "hive.percentile"
)

func histogramAggregates() []function.Aggregate {
	declare := func(name string, at func(bins []bin, total, fraction float64) float64) function.Aggregate {
		declared := aggregate(name, func(call function.Call) function.Accumulator {
			h := &histograms{most: int(call.Literals[1].(int64)), at: at, allowance: exactSteps, exact: name == Percentile}
			if at != nil {
				h.fractions, h.listed = call.Literals[2].([]any)
				if !h.listed {
					h.fractions = call.Literals[2:]
				}
			}
			return h
		})
		declared.Ordered = name != Percentile
		return declared
	}
	return []function.Aggregate{declare(Histogram, nil), declare(ApproximatePercentile, estimateAt), declare(Percentile, interpolateAt)}
}

type bin struct{ x, y float64 }

// histogram is Hive's NumericHistogram, with the values that it has yet to take.
type histogram struct {
	bins    []bin
	pending []float64
	random  *javalike.Random
}

const (
	// exactSteps is how many bins may be scanned to take values one at a time, as Hive
	// does. After that they are merged many at a time, as the results of its map tasks are.
	exactSteps = 8 << 20
	// leastPending is how many values are worth a sort, and mostPending how many may wait for one beside few bins.
	leastPending, mostPending = 4096, 1 << 17
	// mostSelections is how many values are found faster one by one than by a sort.
	mostSelections = 4
)

type histograms struct {
	most, allowance int
	at              func(bins []bin, total, fraction float64) float64
	fractions       []any
	listed          bool
	// exact says that no bins are ever joined, so that values can stay pending for good, and need no sort.
	exact  bool
	groups []histogram
	bytes  int

	incoming, spare []bin
	gaps            []float64
	sorter          floatSorter
	partial         [2]vector.Vector
}

func binsType() *vector.Type {
	double := vector.Of(vector.Float64)
	return vector.ListOf(vector.StructOf(vector.Field{Name: "x", Type: double}, vector.Field{Name: "y", Type: double}))
}

func (h *histograms) Resize(groups int) {
	if groups == 0 {
		clear(h.groups)
		h.bytes = 0
	}
	h.groups = append(h.groups[:min(groups, len(h.groups))], make([]histogram, max(groups-len(h.groups), 0))...)
}

func (h *histograms) Footprint() int { return 56*cap(h.groups) + h.bytes }

func (h *histograms) Update(groups vector.Selection, args []*vector.Vector) {
	values, nulls := vector.Cells[float64](args[0]), args[0].Nulls()
	for row, group := range groups {
		if row < len(nulls) && nulls[row] {
			continue
		}
		g := &h.groups[group]
		if len(g.pending) == cap(g.pending) {
			// A long slice would grow by only a quarter, and so be copied many times.
			g.pending = slices.Grow(g.pending, len(g.pending))
		}
		if g.pending = append(g.pending, values[row]); h.isDue(g) {
			h.settle(g)
		}
		h.bytes += 16
	}
}

func (h *histograms) isDue(g *histogram) bool {
	return len(g.pending) >= max(leastPending, min(h.most, mostPending), 2*len(g.bins))
}

// settle moves the pending values into the bins.
func (h *histograms) settle(g *histogram) {
	rest, before := g.pending, len(g.bins)+len(g.pending)
	for len(rest) > 0 && len(g.bins)+len(rest) > h.most && h.allowance > 0 {
		if room := h.most - len(g.bins); room > leastPending/16 {
			h.addAll(g, rest[:room])
			rest = rest[room:]
		} else {
			h.addOne(g, rest[0])
			rest = rest[1:]
		}
	}
	h.addAll(g, rest)
	g.pending, h.bytes = g.pending[:0], h.bytes-16*(before-len(g.bins))
}

func (h *histograms) addOne(g *histogram, value float64) {
	const searchSteps = 16
	h.allowance -= searchSteps
	at := sort.Search(len(g.bins), func(i int) bool { return !(g.bins[i].x < value) })
	if at < len(g.bins) && g.bins[at].x == value {
		g.bins[at].y++
		return
	}
	g.bins = slices.Insert(g.bins, at, bin{value, 1})
	h.trim(g)
}

func (h *histograms) addAll(g *histogram, values []float64) {
	h.incoming = h.incoming[:0]
	for i, value := range h.sorter.sort(values) {
		if i > 0 && value == h.incoming[len(h.incoming)-1].x {
			h.incoming[len(h.incoming)-1].y++
		} else {
			h.incoming = append(h.incoming, bin{value, 1})
		}
	}
	h.merge(g, h.incoming)
}

// merge adds bins that are in order.
func (h *histograms) merge(g *histogram, others []bin) {
	if len(others) == 0 {
		return
	}
	own, merged := g.bins, slices.Grow(h.spare[:0], len(g.bins)+len(others))
	for len(own) > 0 && len(others) > 0 {
		switch {
		case own[0].x == others[0].x:
			merged, own, others = append(merged, bin{own[0].x, own[0].y + others[0].y}), own[1:], others[1:]
		case own[0].x < others[0].x || math.IsNaN(others[0].x):
			merged, own = append(merged, own[0]), own[1:]
		default:
			merged, others = append(merged, others[0]), others[1:]
		}
	}
	kept := g.bins
	g.bins = append(append(merged, own...), others...)
	h.spare = g.bins
	h.trim(g)
	g.bins = append(kept[:0], g.bins...)
}

func joined(a, b bin) bin {
	height := a.y + b.y
	return bin{float64(a.x*(a.y/height)) + float64(b.x/height*b.y), height}
}

// trim joins the closest bins until few enough are left. Hive picks among equally close ones at random.
func (h *histograms) trim(g *histogram) {
	const seed = 31183
	for len(g.bins) > h.most && h.allowance > 0 {
		bins := g.bins
		smallest, at, ties := bins[1].x-bins[0].x, 0, 1.0
		for i := 1; i < len(bins)-1; i++ {
			if gap := bins[i+1].x - bins[i].x; gap < smallest {
				smallest, at, ties = gap, i, 1
			} else if gap == smallest {
				if ties++; g.random == nil {
					g.random = javalike.NewRandom(seed)
				}
				if g.random.Double() <= 1/ties {
					at = i
				}
			}
		}
		bins[at] = joined(bins[at], bins[at+1])
		g.bins, h.allowance = slices.Delete(bins, at+1, at+2), h.allowance-len(bins)
	}
	for len(g.bins) > h.most {
		g.bins = h.joinClose(g.bins)
	}
}

// joinClose joins, in one pass, pairs of bins that are about as close as those that must go.
func (h *histograms) joinClose(bins []bin) []bin {
	const samples = 128
	excess, stride := len(bins)-h.most, max(1, len(bins)/samples)
	h.gaps = h.gaps[:0]
	for i := 1; i < len(bins); i += stride {
		h.gaps = append(h.gaps, bins[i].x-bins[i-1].x)
	}
	slices.Sort(h.gaps)
	limit, kept := h.gaps[min(excess/stride, len(h.gaps)/2)], bins[:0]
	for i := 0; i < len(bins); i++ {
		if excess > 0 && i+1 < len(bins) && !(bins[i+1].x-bins[i].x > limit) {
			kept, i, excess = append(kept, joined(bins[i], bins[i+1])), i+1, excess-1
		} else {
			kept = append(kept, bins[i])
		}
	}
	return kept
}

// Partial gives each group's bins, and its values that are still pending.
func (h *histograms) Partial(from, to int) []*vector.Vector {
	bins, pending := &h.partial[0], &h.partial[1]
	bins.Reset(binsType(), to-from)
	pending.Reset(vector.ListOf(vector.Of(vector.Float64)), to-from)
	h.writeBins(from, to, bins)
	total := 0
	for row, g := range h.groups[from:to] {
		pending.Spans()[row] = vector.Span{Offset: uint32(total), Length: uint32(len(g.pending))}
		total += len(g.pending)
	}
	pending.Child(0).Grow(total)
	for row, g := range h.groups[from:to] {
		copy(vector.Cells[float64](pending.Child(0))[pending.Spans()[row].Offset:], g.pending)
	}
	return []*vector.Vector{bins, pending}
}

func (h *histograms) writeBins(from, to int, out *vector.Vector) {
	for row := range to - from {
		g := &h.groups[from+row]
		if !h.exact || len(g.bins) > 0 {
			h.settle(g)
		}
		if len(g.bins) == 0 {
			out.SetNull(row)
		}
		first := out.Child(0).Grow(len(g.bins))
		xs, ys := vector.Cells[float64](out.Child(0).Child(0))[first:], vector.Cells[float64](out.Child(0).Child(1))[first:]
		for i, own := range g.bins {
			xs[i], ys[i] = own.x, own.y
		}
		out.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(len(g.bins))}
	}
}

func (h *histograms) Merge(groups vector.Selection, partial []*vector.Vector) {
	xs, ys := vector.Cells[float64](partial[0].Child(0).Child(0)), vector.Cells[float64](partial[0].Child(0).Child(1))
	for row, span := range partial[0].Spans() {
		h.incoming = h.incoming[:0]
		for i := span.Offset; i < span.End(); i++ {
			h.incoming = append(h.incoming, bin{xs[i], ys[i]})
		}
		g := &h.groups[groups[row]]
		before := len(g.bins)
		h.merge(g, h.incoming)
		values := partial[1].Spans()[row]
		g.pending = append(g.pending, vector.Cells[float64](partial[1].Child(0))[values.Offset:values.End()]...)
		if h.bytes += 16 * (len(g.bins) - before + int(values.Length)); h.isDue(g) {
			h.settle(g)
		}
	}
}

func (h *histograms) Final(from, to int, out *vector.Vector) {
	if h.at == nil {
		h.writeBins(from, to, out)
		return
	}
	for row := range to - from {
		g, total := &h.groups[from+row], 0.0
		selects := h.exact && len(g.bins) == 0 && len(h.fractions) <= mostSelections
		if !selects {
			h.settle(g)
		}
		if len(g.bins)+len(g.pending) == 0 {
			out.SetNull(row)
			continue
		}
		for _, own := range g.bins {
			total += own.y
		}
		results, first := out, row
		if h.listed {
			results, first = out.Child(0), out.Child(0).Grow(len(h.fractions))
			out.Spans()[row] = vector.Span{Offset: uint32(first), Length: uint32(len(h.fractions))}
		}
		for i, fraction := range h.fractions {
			if result := &vector.Cells[float64](results)[first+i]; selects {
				*result = percentileOf(g.pending, fraction.(float64))
			} else {
				*result = h.at(g.bins, total, fraction.(float64))
			}
		}
	}
}

// estimateAt is NumericHistogram.quantile.
func estimateAt(bins []bin, total, fraction float64) float64 {
	at, before := 0, 0.0
	for ; at < len(bins)-1 && (before+bins[at].y)/total < fraction; at++ {
		before += bins[at].y
	}
	if at == 0 {
		return bins[0].x
	}
	return bins[at-1].x + (float64(fraction*total)-before)*(bins[at].x-bins[at-1].x)/bins[at].y
}

// floatSorter is a radix sort that skips the digits that all values share.
type floatSorter struct{ words, spare []uint64 }

// sort works in place, and returns its argument. NaN is largest.
func (s *floatSorter) sort(values []float64) []float64 {
	const digitBits, sign, fewest = 11, 1 << 63, 512
	s.words, s.spare = slices.Grow(s.words[:0], len(values)), slices.Grow(s.spare[:0], len(values))[:len(values)]
	var differ uint64
	for _, value := range values {
		word := uint64(javalike.DoubleBits(value))
		s.words = append(s.words, word^(uint64(int64(word)>>63)|sign))
		differ |= word ^ math.Float64bits(values[0])
	}
	if len(values) < fewest {
		slices.Sort(s.words)
		differ = 0
	} else if differ&sign != 0 {
		differ = math.MaxUint64
	}
	for shift := bits.TrailingZeros64(differ); shift < 64 && differ>>shift != 0; shift += digitBits {
		var places [1 << digitBits]int32
		for _, word := range s.words {
			places[word>>shift%(1<<digitBits)]++
		}
		var total int32
		for digit, count := range &places {
			places[digit], total = total, total+count
		}
		for _, word := range s.words {
			place := &places[word>>shift%(1<<digitBits)]
			s.spare[*place] = word
			*place++
		}
		s.words, s.spare = s.spare, s.words
	}
	for i, word := range s.words {
		values[i] = math.Float64frombits(word ^ (^uint64(int64(word)>>63) | sign))
	}
	return values
}
