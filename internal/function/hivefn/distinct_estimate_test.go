package hivefn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sengi-project/sengi/internal/vector"
)

// estimateInParts deals values to several accumulators, and merges those.
func estimateInParts(values []int64, vectors int32, parts int) int64 {
	total := new(distinctEstimator)
	total.Resize(1)
	for part := range parts {
		numbers, kinds := vector.New(vector.Of(vector.Int64), 0), vector.New(vector.Of(vector.Int32), 0)
		for i := part; i < len(values); i += parts {
			numbers.AppendValue(values[i])
			kinds.AppendValue(vectors)
		}
		one := new(distinctEstimator)
		one.Resize(1)
		one.Update(make(vector.Selection, numbers.Len()), []*vector.Vector{numbers, kinds})
		total.Merge(vector.Selection{0}, one.Partial(0, 1))
	}
	return total.sketches[0].estimate()
}

func TestDistinctEstimatesAreCloseAndIgnoreHowRowsAreDealt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{1, 40, sparseRows, sparseRows + 1, 3000, 20000} {
		values, distinct := make([]int64, rows), map[int64]bool{}
		for i := range values {
			values[i] = random.Int64N(int64(rows))
			distinct[values[i]] = true
		}
		for _, vectors := range []int32{0, 16} {
			if whole, dealt := estimateInParts(values, vectors, 1), estimateInParts(values, vectors, 7); whole != dealt {
				t.Errorf("%d rows, %d vectors: %d from one accumulator, but %d from seven", rows, vectors, whole, dealt)
			}
		}
		// HyperLogLog with 1,024 registers has a standard error of 3.3%.
		if got := estimateInParts(values, 0, 1); math.Abs(float64(got)/float64(len(distinct))-1) > 0.1 {
			t.Errorf("%d rows: estimated %d of %d", rows, got, len(distinct))
		}
	}
}
