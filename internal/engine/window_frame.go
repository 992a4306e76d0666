package engine

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// setFrames finds each row's frame, in time that does not depend on its width.
func setFrames(rows *function.WindowRows, call *plan.WindowCall, measure *vector.Vector) {
	count := int(rows.Partitions[len(rows.Partitions)-1])
	rows.Starts, rows.Ends = rows.Starts.Resize(count), rows.Ends.Resize(count)
	setBound(rows.Starts, rows, call.Start, measure, call.Descending)
	setBound(rows.Ends, rows, call.End, measure, call.Descending)
	for row, start := range rows.Starts {
		rows.Ends[row] = max(rows.Ends[row], start)
	}
}

func setBound(places vector.Selection, rows *function.WindowRows, bound plan.Bound, measure *vector.Vector, descending bool) {
	switch bound.Edge {
	case plan.PartitionStart:
		setByRuns(places, rows.Partitions, 0)
	case plan.PartitionEnd:
		setByRuns(places, rows.Partitions, 1)
	case plan.PeersStart:
		setByRuns(places, rows.Peers, 0)
	case plan.PeersEnd:
		setByRuns(places, rows.Peers, 1)
	case plan.RowsAway:
		away := min(max(bound.Rows, math.MinInt32), math.MaxInt32)
		for from, to := range rows.EachPartition {
			for row := from; row < to; row++ {
				places[row] = int32(min(max(int64(row)+away, int64(from)), int64(to)))
			}
		}
	case plan.Behind, plan.Beyond:
		setByDistance(places, rows, bound, measure, descending)
	}
}

// setByRuns gives each row the start of its run, or with a side of 1 its end.
func setByRuns(places, starts vector.Selection, side int) {
	for run := range len(starts) - 1 {
		fillRows(places[starts[run]:starts[run+1]], starts[run+side])
	}
}

func fillRows(places vector.Selection, place int32) {
	for i := range places {
		places[i] = place
	}
}

func setByDistance(places vector.Selection, rows *function.WindowRows, bound plan.Bound, measure *vector.Vector, descending bool) {
	var set func(from, to int32)
	switch distance := bound.Distance.Value; measure.Type.Kind {
	case vector.Int64:
		limit := vector.Cells[uint64](distance)[0]
		set = sweep(places, measure, bound.Edge, descending, func(high, low int64) bool { return uint64(high-low) > limit })
	case vector.Float64:
		limit := vector.Cells[float64](distance)[0]
		set = sweep(places, measure, bound.Edge, descending, func(high, low float64) bool {
			return high-low > limit || math.IsNaN(high) && !math.IsNaN(low)
		})
	default:
		limit := vector.Cells[vector.Int128](distance)[0]
		set = sweep(places, measure, bound.Edge, descending, func(high, low vector.Int128) bool {
			gap := high.Subtract(low)
			return gap.High < 0 || limit.Less(gap)
		})
	}
	nulls := measure.Nulls()
	for from, to := range rows.EachPartition {
		if len(nulls) == 0 || !nulls[from] && !nulls[to-1] {
			set(from, to)
			continue
		}
		change := to
		if other := slices.Index(nulls[from:to], !nulls[from]); other >= 0 {
			change = from + int32(other)
		}
		nullFrom, nullTo := change, to
		if nulls[from] {
			nullFrom, nullTo = from, change
			set(change, to)
		} else {
			set(from, change)
		}
		edges := [...]int32{plan.PartitionStart: from, plan.PartitionEnd: to, plan.PeersStart: nullFrom, plan.PeersEnd: nullTo}
		fillRows(places[nullFrom:nullTo], edges[bound.ForNull])
	}
}

// sweep returns a function that sets the places of the rows [from, to), whose measures are in order and not null.
func sweep[T any](places vector.Selection, measure *vector.Vector, edge plan.Edge, descending bool, isFar func(high, low T) bool) func(from, to int32) {
	values := vector.Cells[T](measure)
	if rising := isFar; descending {
		isFar = func(low, high T) bool { return rising(high, low) }
	}
	return func(from, to int32) {
		place := from
		for row := from; row < to; row++ {
			if edge == plan.Behind {
				for place < row && isFar(values[row], values[place]) {
					place++
				}
			} else {
				for place <= row || place < to && !isFar(values[place], values[row]) {
					place++
				}
			}
			places[row] = place
		}
	}
}
