package ml

import (
	"math"

	"github.com/sengi-project/sengi/internal/simd"
)

// Measure is a distance, as Mahout's class of that name computes it.
type Measure uint8

const (
	SquaredEuclidean Measure = iota
	Euclidean
	Manhattan
	Chebyshev
	// Minkowski has the exponent 3.
	Minkowski
	Cosine
	Tanimoto
)

// Between is the distance between two vectors.
func (m Measure) Between(a, b Vector) float64 {
	var sum float64
	for i, j := 0, 0; i < len(a.Values) || j < len(b.Values); {
		var x, y float64
		inA := i < len(a.Values) && (j == len(b.Values) || a.index(i) <= b.index(j))
		inB := j < len(b.Values) && (i == len(a.Values) || b.index(j) <= a.index(i))
		if inA {
			x, i = a.Values[i], i+1
		}
		if inB {
			y, j = b.Values[j], j+1
		}
		switch m {
		case Cosine, Tanimoto:
			sum += x * y
		case Chebyshev:
			sum = max(sum, math.Abs(x-y))
		default:
			sum += m.power(x - y)
		}
	}
	if m == Cosine || m == Tanimoto {
		return m.ofProduct(sum, a.SquaredLength(), b.SquaredLength())
	}
	return m.root(sum)
}

// power is what one coordinate adds to a sum, and root makes a distance of that sum.
func (m Measure) power(difference float64) float64 {
	switch m {
	case Manhattan:
		return math.Abs(difference)
	case Minkowski:
		return math.Abs(difference) * difference * difference
	default:
		return difference * difference
	}
}

func (m Measure) root(sum float64) float64 {
	switch m {
	case Euclidean:
		return math.Sqrt(sum)
	case Minkowski:
		return math.Cbrt(sum)
	default:
		return sum
	}
}

// ofProduct is the distance of two vectors from their product and their squared lengths.
func (m Measure) ofProduct(product, a, b float64) float64 {
	var whole float64
	switch m {
	case Cosine:
		whole = math.Sqrt(a) * math.Sqrt(b)
	case Tanimoto:
		whole = a + b - product
	default:
		return m.root(max(0, a+b-2*product))
	}
	if whole = max(whole, product); whole == 0 {
		return 0
	}
	return 1 - product/whole
}

// Centers measures points against the rows of a dense matrix, which must not change. It is safe for concurrent use.
type Centers struct {
	measure Measure
	rows    *Matrix
	algebra simd.Algebra
	// masses has each centre's sum of powers. With it, a sparse point costs only its own values.
	masses []float64
}

// NewCenters prepares the rows of a dense matrix.
func NewCenters(run Run, measure Measure, centers *Matrix) *Centers {
	c := &Centers{measure: measure, rows: centers, algebra: run.algebra(), masses: make([]float64, centers.Rows)}
	for i := range c.masses {
		for _, value := range centers.dense(i) {
			c.masses[i] += measure.power(value)
		}
	}
	return c
}

// Distances sets out[i] to the distance of the point from centre i.
func (c *Centers) Distances(out []float64, point Vector) { c.distances(out[:c.rows.Rows], 0, point) }

// distances is for the centres from first on.
func (c *Centers) distances(out []float64, first int, point Vector) {
	m, dense := c.measure, point.Indexes == nil && len(point.Values) == c.rows.Columns
	switch {
	case m <= Euclidean && dense:
		c.algebra.SquaredDistances(out, c.rows.Values[first*c.rows.Columns:], point.Values)
		for i := 0; m == Euclidean && i < len(out); i++ {
			out[i] = math.Sqrt(out[i])
		}
	case m == Chebyshev, dense && (m == Manhattan || m == Minkowski):
		for i := range out {
			out[i] = m.Between(point, c.rows.Row(first+i))
		}
	case m == Manhattan || m == Minkowski:
		for i := range out {
			center, sum := c.rows.dense(first+i), c.masses[first+i]
			for j, value := range point.Values {
				other := center[point.index(j)]
				sum += m.power(value-other) - m.power(other)
			}
			out[i] = m.root(max(sum, 0))
		}
	default:
		length := point.SquaredLength()
		if dense {
			c.rows.times(c.algebra, out, first, point.Values)
		}
		for i := range out {
			if !dense {
				out[i] = point.Dot(c.rows.dense(first + i))
			}
			out[i] = m.ofProduct(out[i], length, c.masses[first+i])
		}
	}
}

// twoSmallest takes values that are not negative. Their bits order them, and integers compare without branches.
func twoSmallest(values []float64) (place int, smallest, next float64) {
	first := math.Float64bits(math.Inf(1))
	second := first
	for i, value := range values {
		bits := math.Float64bits(value)
		second = min(second, max(first, bits))
		if bits < first {
			place = i
		}
		first = min(first, bits)
	}
	return place, math.Float64frombits(first), math.Float64frombits(second)
}
