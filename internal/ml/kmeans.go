package ml

import (
	"math"
	"slices"
	"sort"

	"github.com/sengi-project/sengi/internal/diag"
)

// KMeansOptions are those of Lloyd's iteration.
type KMeansOptions struct {
	K int
	// Start, if set, holds the first centres, and so gives K. Otherwise k-means++ picks them.
	Start *Matrix
	// StartWeights, if set, makes each first centre count as so many rows of its cluster, in the first iteration only.
	StartWeights  []float64
	Measure       Measure
	MaxIterations int
	// A cluster has converged if its centre moved by at most Delta. The run ends once all have.
	Delta float64
	// Radii asks for Clustering.Radii.
	Radii bool
	// OnIteration, if set, sees the result so far, and must not keep it.
	OnIteration func(*Clustering) error
}

// Clustering is the state after an iteration.
type Clustering struct {
	// Centers and Radii are dense. A radius holds the standard deviation of each column.
	// An empty cluster keeps its centre, and one of a single row its radius.
	Centers, Radii *Matrix
	// Counts and Assignments tell which rows the centres are the means of.
	Counts      []int
	Assignments []int32
	Converged   []bool
	Iterations  int
	// Costs has, for each iteration, the sum of the rows' distances from the centres that it began with.
	Costs []float64
}

// KMeans clusters the rows of data.
func KMeans(run Run, data *Matrix, o KMeansOptions) (*Clustering, error) {
	if o.Start != nil {
		o.K = o.Start.Rows
	}
	if o.K < 1 || o.Start == nil && o.K > data.Rows {
		return nil, diag.Errorf("%d rows cannot make %d clusters", data.Rows, o.K)
	}
	cells, tables := o.K*data.Columns, 1
	if o.Radii {
		tables = 2
	}
	if err := run.Fits("the centres", o.K, data.Columns, 2*tables, 8); err != nil {
		return nil, err
	}
	c := &Clustering{Centers: NewDense(o.K, data.Columns), Counts: make([]int, o.K), Converged: make([]bool, o.K), Assignments: make([]int32, data.Rows)}
	if o.Start != nil {
		for i := range o.K {
			o.Start.Row(i).AddTo(c.Centers.dense(i), 1)
		}
	} else if err := seedCenters(run, data, o.Measure, c.Centers); err != nil {
		return nil, err
	}
	if o.Radii {
		c.Radii = NewDense(o.K, data.Columns)
	}
	l := lloyd{Clustering: c, data: data, measure: o.Measure}
	if o.Measure <= Euclidean && data.Starts == nil {
		l.floors = make([]float64, data.Rows)
	}
	sums := newSummer(run, data, 1+o.K+tables*cells, o.K)
	run.Meter.Begin(o.MaxIterations)
	for c.Iterations < o.MaxIterations && slices.Contains(c.Converged, false) {
		l.centers = NewCenters(run, o.Measure, c.Centers)
		if l.floors != nil && o.K >= screenedCenters {
			l.screen = newScreen(l.centers.algebra, c.Centers)
		}
		sum, err := sums.sum(l.assign)
		if err != nil {
			return nil, err
		}
		if math.IsInf(sum[0], 0) {
			return nil, errOverflow()
		}
		if c.Iterations == 0 {
			l.addCenters(sum, o.StartWeights)
		}
		l.move(sum, o.Delta)
		if run.Meter.Step(); o.OnIteration != nil {
			if err := o.OnIteration(c); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

type lloyd struct {
	*Clustering
	data    *Matrix
	measure Measure
	centers *Centers
	// screen may be nil.
	screen *screen
	// floors, for Euclidean distances, has for each row a lower bound on its distance from every centre but its own.
	// A row that is nearer than that to its own needs no search (Hamerly's rule).
	floors []float64
	// The centre called fastest moved by most, and no other by more than nextMost.
	fastest        int
	most, nextMost float64
}

// split cuts a sum into its tables. The cost comes before them.
func (l *lloyd) split(sum []float64) (counts []float64, firsts, seconds Matrix) {
	k, columns := l.Centers.Rows, l.Centers.Columns
	return sum[1 : 1+k], Matrix{Columns: columns, Values: sum[1+k:]}, Matrix{Columns: columns, Values: sum[1+k+k*columns:]}
}

// searchRows is how many rows go through each step of a search together.
const searchRows = 32

// search is one goroutine's scratch space.
type search struct {
	// own has each row's distance from its centre, and all one row's from every centre.
	own       [searchRows]float64
	all       []float64
	sightings [searchRows]sighting
	scratch   []float32
}

// assign gives each row its nearest centre, and adds it to that one's sums.
func (l *lloyd) assign(sum []float64, from, to int) {
	counts, firsts, seconds := l.split(sum)
	s, one := &search{all: make([]float64, len(counts))}, []float64{1}
	for ; from < to; from += searchRows {
		own := s.own[:min(searchRows, to-from)]
		l.search(s, own, from)
		sum[0] += total(own)
		for i := from; i < from+len(own); i++ {
			center := int(l.Assignments[i])
			counts[center]++
			if l.data.addRows(l.centers.algebra, firsts.dense(center), i, one); l.Radii != nil {
				row := l.data.Row(i)
				for j, value := range row.Values {
					seconds.dense(center)[row.index(j)] += value * value
				}
			}
		}
	}
}

// search assigns the rows from first on, by the cheapest way that is sure, and keeps their floors true.
func (l *lloyd) search(s *search, own []float64, first int) {
	open := s.sightings[:len(own)]
	if l.floors == nil {
		for i := range open {
			open[i] = sighting{row: first + i}
		}
	} else {
		open = l.unsettled(open, own, first)
	}
	if l.screen != nil {
		s.scratch = l.screen.look(open, l.data, s.scratch)
	}
	for _, seen := range open {
		i := seen.row
		if seen.sure {
			if l.floors[i] = math.Sqrt(max(seen.floor, 0)); seen.center != int(l.Assignments[i]) {
				l.Assignments[i] = int32(seen.center)
				l.centers.distances(own[i-first:][:1], seen.center, l.data.Row(i))
			}
			continue
		}
		l.centers.distances(s.all, 0, l.data.Row(i))
		center, distance, next := twoSmallest(s.all)
		if l.Assignments[i], own[i-first] = int32(center), distance; l.floors != nil {
			l.floors[i] = l.length(next)
		}
	}
}

// unsettled measures rows against their own centres, and lists those that another could be nearer to.
func (l *lloyd) unsettled(open []sighting, own []float64, first int) []sighting {
	assignments, floors, count := l.Assignments[first:][:len(own)], l.floors[first:][:len(own)], 0
	for i, center := range assignments {
		l.centers.algebra.SquaredDistances(own[i:i+1], l.Centers.dense(int(center)), l.data.dense(first+i))
	}
	moves := [2]float64{l.most, l.nextMost}
	for i, center := range assignments {
		length := math.Sqrt(own[i])
		if floors[i] -= moves[btoi(int(center) == l.fastest)]; l.measure == Euclidean {
			own[i] = length
		}
		open[count] = sighting{row: first + i}
		// The margin covers the rounding of the bounds.
		count += 1 - btoi(length < floors[i]*(1-1e-9)-1e-9*l.most)
	}
	return open[:count]
}

// addCenters adds each centre to its own sums, as if it were so many rows.
func (l *lloyd) addCenters(sum, weights []float64) {
	counts, firsts, seconds := l.split(sum)
	for i, weight := range weights {
		counts[i] += weight
		for j, value := range l.Centers.dense(i) {
			if firsts.dense(i)[j] += weight * value; l.Radii != nil {
				seconds.dense(i)[j] += weight * value * value
			}
		}
	}
}

// length makes a Euclidean distance of one that may be squared.
func (l *lloyd) length(distance float64) float64 {
	if l.measure == SquaredEuclidean {
		return math.Sqrt(distance)
	}
	return distance
}

// move puts each centre at the mean of its rows.
func (l *lloyd) move(sum []float64, delta float64) {
	counts, firsts, seconds := l.split(sum)
	l.Iterations, l.Costs, l.most, l.nextMost = l.Iterations+1, append(l.Costs, sum[0]), 0, 0
	for i, count := range counts {
		if l.Counts[i], l.Converged[i] = int(count), true; count == 0 {
			continue
		}
		mean := firsts.dense(i)
		for j, first := range mean {
			if mean[j] = first / count; l.Radii != nil && count > 1 {
				l.Radii.dense(i)[j] = math.Sqrt(max(0, float64(seconds.dense(i)[j]*count)-float64(first*first))) / count
			}
		}
		moved := l.measure.Between(Vector{Values: mean}, l.Centers.Row(i))
		l.Converged[i] = moved <= delta || slices.Equal(mean, l.Centers.dense(i))
		copy(l.Centers.dense(i), mean)
		if moved = l.length(moved); moved > l.most {
			l.fastest, l.most, l.nextMost = i, moved, l.most
		} else {
			l.nextMost = max(l.nextMost, moved)
		}
	}
}

// seedRows is how many rows k-means++ looks at for each centre, if there are more.
const seedRows = 256

// seedCenters is greedy k-means++: each centre is the best of a few rows, drawn in proportion to their cost so far.
func seedCenters(run Run, data *Matrix, measure Measure, centers *Matrix) error {
	random := run.Random(0)
	if size := max(seedRows*centers.Rows, 1<<14); data.Rows > 2*size {
		sample := make([]int32, size)
		for i := range sample {
			sample[i] = int32(random.IntN(data.Rows))
		}
		data = data.Pick(sample)
	}
	if measure == Euclidean {
		measure = SquaredEuclidean
	}
	trials := 4 + 2*int(math.Log(float64(centers.Rows)))
	candidates, distances := NewDense(trials, data.Columns), NewDense(data.Rows, trials)
	costs, running := slices.Repeat([]float64{math.Inf(1)}, data.Rows), make([]float64, data.Rows)
	sums := newSummer(run, data, trials, trials)
	run.Meter.Begin(centers.Rows)
	for center := range centers.Rows {
		clear(candidates.Values)
		for trial := range trials {
			row := random.IntN(data.Rows)
			if whole := running[data.Rows-1]; whole > 0 {
				row = min(sort.SearchFloat64s(running, (1-random.Float64())*whole), data.Rows-1)
			}
			data.Row(row).AddTo(candidates.dense(trial), 1)
		}
		measured := NewCenters(run, measure, candidates)
		totals, err := sums.sum(func(sum []float64, from, to int) {
			for i := from; i < to; i++ {
				measured.Distances(distances.dense(i), data.Row(i))
				for trial, distance := range distances.dense(i) {
					sum[trial] += min(distance, costs[i])
				}
			}
		})
		if err != nil {
			return err
		}
		best, _, _ := twoSmallest(totals)
		copy(centers.dense(center), candidates.dense(best))
		var whole float64
		for i := range costs {
			costs[i] = min(costs[i], distances.dense(i)[best])
			whole += costs[i]
			running[i] = whole
		}
		run.Meter.Step()
	}
	return nil
}
