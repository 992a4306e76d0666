package hivefn

import (
	"math"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// The aggregates here take Float64s and give one. Each keeps the order of
// operations of its class in Hive, which shows in the last digits.
const (
	// Variance takes one argument, and then two Bool literals: whether the values are a sample, and whether the root is wanted.
	// A sample of one gives 0.
	Variance = "hive.variance"
	// SquaredDeviations is the variance times the count.
	SquaredDeviations = "hive.squared_deviations"
	// Root is a scalar: the square root, which for a negative number is NaN.
	Root = "hive.root"
)

// moments is the state of a group. x and y are means, except that for one variable x is the sum.
// xx, yy and xy are sums of products of deviations.
type moments struct{ n, x, y, xx, yy, xy float64 }

// momentRules say how rows and partial states enter states.
type momentRules struct {
	update func(states []moments, groups vector.Selection, first, second []float64, nulls []bool)
	merge  func(states []moments, groups vector.Selection, partial []*vector.Vector)
	// width is how many of n, x, xx, y, yy and xy a partial state has.
	width int
}

func momentAggregates() []function.Aggregate {
	single, covariance, pair := momentRules{addValues, mergeValues, 3}, momentRules{addCovariances, mergePairs, 6}, momentRules{addPairs, mergePairs, 6}
	declare := func(name string, rules momentRules, result func(moments) (float64, bool)) function.Aggregate {
		return aggregate(name, func(function.Call) function.Accumulator { return &momentKeeper{momentRules: rules, result: result} })
	}
	return []function.Aggregate{
		aggregate(Variance, func(call function.Call) function.Accumulator {
			return &momentKeeper{momentRules: single, result: varianceOf(call.Literals[1] == true, call.Literals[2] == true)}
		}),
		declare(SquaredDeviations, single, func(m moments) (float64, bool) { return m.xx, true }),
		declare("hive.covar_pop", covariance, func(m moments) (float64, bool) { return m.xy / m.n, true }),
		declare("hive.covar_samp", covariance, func(m moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 }),
		declare("hive.corr", pair, func(m moments) (float64, bool) {
			return m.xy / math.Sqrt(m.yy) / math.Sqrt(m.xx), m.xx != 0 && m.yy != 0
		}),
		declare("hive.regr_sxy", pair, func(m moments) (float64, bool) { return m.xy, true }),
		declare("hive.regr_slope", pair, func(m moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 }),
		declare("hive.regr_intercept", pair, func(m moments) (float64, bool) { return m.y - float64(m.xy/m.xx*m.x), m.xx != 0 }),
		declare("hive.regr_r2", pair, func(m moments) (float64, bool) {
			if m.yy == 0 {
				return 1, m.xx != 0
			}
			return m.xy * m.xy / m.xx / m.yy, m.xx != 0
		}),
	}
}

func aggregate(name string, create func(function.Call) function.Accumulator) function.Aggregate {
	return function.Aggregate{Declaration: function.Declaration{Name: name}, New: func(call function.Call) (function.Accumulator, error) {
		return create(call), nil
	}}
}

func momentFunctions() []function.Scalar {
	return []function.Scalar{internal(Root, function.Always(function.Map1(func(x float64) (float64, bool) { return math.Sqrt(x), true })))}
}

func varianceOf(sample, root bool) func(moments) (float64, bool) {
	return func(m moments) (float64, bool) {
		if m.n == 1 {
			return 0, true
		}
		if sample {
			m.n--
		}
		if root {
			return math.Sqrt(m.xx / m.n), true
		}
		return m.xx / m.n, true
	}
}

// addValues is GenericUDAFVariance.
func addValues(states []moments, groups vector.Selection, values, _ []float64, nulls []bool) {
	for row, group := range groups {
		if row < len(nulls) && nulls[row] {
			continue
		}
		m, value := &states[group], values[row]
		if m.n, m.x = m.n+1, m.x+value; m.n > 1 {
			t := float64(m.n*value) - m.x
			m.xx += t * t / (m.n * (m.n - 1))
		}
	}
}

func mergeValues(states []moments, groups vector.Selection, partial []*vector.Vector) {
	n, x, xx := threeCells(partial)
	for row, group := range groups {
		switch a := &states[group]; {
		case a.n == 0:
			a.n, a.x, a.xx = n[row], x[row], xx[row]
		case n[row] > 0:
			t, both := float64(n[row]/a.n*a.x)-x[row], a.n+n[row]
			a.n, a.x, a.xx = both, a.x+x[row], a.xx+(xx[row]+float64(a.n/n[row]/both*t*t))
		}
	}
}

// addCovariances is GenericUDAFCovariance.
func addCovariances(states []moments, groups vector.Selection, xs, ys []float64, nulls []bool) {
	for row, group := range groups {
		if row < len(nulls) && nulls[row] {
			continue
		}
		m, x, y := &states[group], xs[row], ys[row]
		m.n++
		if m.y += (y - m.y) / m.n; m.n > 1 {
			m.xy += float64((x - m.x) * (y - m.y))
		}
		m.x += (x - m.x) / m.n
	}
}

// addPairs is GenericUDAFCorrelation, whose first argument is y.
func addPairs(states []moments, groups vector.Selection, ys, xs []float64, nulls []bool) {
	for row, group := range groups {
		if row < len(nulls) && nulls[row] {
			continue
		}
		m, x, y := &states[group], xs[row], ys[row]
		dx, dy := x-m.x, y-m.y
		m.n++
		if m.x, m.y = m.x+dx/m.n, m.y+dy/m.n; m.n > 1 {
			m.xy += float64(dx * (y - m.y))
			m.xx += float64(dx * (x - m.x))
			m.yy += float64(dy * (y - m.y))
		}
	}
}

func mergePairs(states []moments, groups vector.Selection, partial []*vector.Vector) {
	n, x, xx := threeCells(partial)
	y, yy, xy := threeCells(partial[3:])
	for row, group := range groups {
		switch state, other := &states[group], (moments{n[row], x[row], y[row], xx[row], yy[row], xy[row]}); {
		case state.n == 0:
			*state = other
		case other.n > 0:
			*state = joinPairs(*state, other)
		}
	}
}

func joinPairs(a, b moments) moments {
	n, dx, dy := a.n+b.n, a.x-b.x, a.y-b.y
	return moments{
		n: n, x: (float64(a.x*a.n) + float64(b.x*b.n)) / n, y: (float64(a.y*a.n) + float64(b.y*b.n)) / n,
		xx: a.xx + (b.xx + dx*dx*a.n*b.n/n), yy: a.yy + (b.yy + dy*dy*a.n*b.n/n), xy: a.xy + (b.xy + float64(dx*dy*(a.n*b.n/n))),
	}
}

type momentKeeper struct {
	momentRules
	result  func(moments) (float64, bool)
	states  []moments
	either  vector.Vector
	partial [6]vector.Vector
}

func (k *momentKeeper) Resize(groups int) { k.states = function.ResizeStates(k.states, groups) }
func (k *momentKeeper) Footprint() int    { return 8 * len(k.partial) * cap(k.states) }

func (k *momentKeeper) Update(groups vector.Selection, args []*vector.Vector) {
	if len(args) != 2 {
		k.update(k.states, groups, vector.Cells[float64](args[0]), nil, args[0].Nulls())
		return
	}
	k.either.Reset(vector.Of(vector.Bool), len(groups))
	k.either.AddNulls(args[0])
	k.either.AddNulls(args[1])
	k.update(k.states, groups, vector.Cells[float64](args[0]), vector.Cells[float64](args[1]), k.either.Nulls())
}

func (k *momentKeeper) Partial(from, to int) []*vector.Vector {
	columns := make([]*vector.Vector, k.width)
	for i := range columns {
		columns[i] = &k.partial[i]
		columns[i].Reset(vector.Of(vector.Float64), to-from)
	}
	states := k.states[from:to]
	n, x, xx := threeCells(columns)
	for row := range states {
		n[row], x[row], xx[row] = states[row].n, states[row].x, states[row].xx
	}
	if k.width > 3 {
		y, yy, xy := threeCells(columns[3:])
		for row := range states {
			y[row], yy[row], xy[row] = states[row].y, states[row].yy, states[row].xy
		}
	}
	return columns
}

func threeCells(columns []*vector.Vector) (first, second, third []float64) {
	return vector.Cells[float64](columns[0]), vector.Cells[float64](columns[1]), vector.Cells[float64](columns[2])
}

func (k *momentKeeper) Merge(groups vector.Selection, partial []*vector.Vector) {
	k.merge(k.states, groups, partial)
}

func (k *momentKeeper) Final(from, to int, out *vector.Vector) {
	results := vector.Cells[float64](out)
	for row, state := range k.states[from:to] {
		var ok bool
		if results[row], ok = k.result(state); !ok || state.n == 0 {
			out.SetNull(row)
		}
	}
}
