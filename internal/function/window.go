package function

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/vector"
)

// Window is a function from the rows of a partition to a value for each.
type Window struct {
	Declaration
	// Ranks is set if the kernel reads Peers, and Framed if it reads Starts and Ends.
	Ranks, Framed bool
	// New picks the kernel for a call site. Each worker gets its own.
	New func(Call) (WindowKernel, error)
}

// WindowKernel computes some whole partitions. On entry out has been Reset to the
// result type and the number of rows. The kernel fills it, or makes it a view of an argument.
type WindowKernel func(rows *WindowRows, args []*vector.Vector, out *vector.Vector) error

// WindowRows is the layout of some whole partitions.
type WindowRows struct {
	// Partitions lists the first row of each, and then the number of rows. Peers does so for the runs of peers.
	Partitions, Peers vector.Selection
	// Row i's frame is [Starts[i], Ends[i]), within its partition. No end is before its start.
	Starts, Ends vector.Selection
	// Hold is told how many bytes the kernel holds beyond a few for each row. It fails if that is too many, or the job is cancelled.
	Hold func(bytes int) error
}

// EachPartition yields the rows [from, to) of each partition.
func (r *WindowRows) EachPartition(yield func(from, to int32) bool) {
	for i := 1; i < len(r.Partitions) && yield(r.Partitions[i-1], r.Partitions[i]); {
		i++
	}
}

// The names of the core window functions.
const (
	// RowNumber, Rank and DenseRank give Int32s from 1. PercentRank and CumulativeShare give Float64s.
	RowNumber       = "row_number"
	Rank            = "rank"
	DenseRank       = "dense_rank"
	PercentRank     = "percent_rank"
	CumulativeShare = "cumulative_share"
	// Tile deals a partition's rows into as many runs as its first row's Int32 says, longer runs first, and gives the run's number from 1.
	Tile = "tile"
	// Shift takes a value, an Int32 literal and perhaps a default. It gives the
	// value so many rows on, or the current row's default if the partition has no such row.
	Shift = "shift"
	// FrameFirst and FrameLast take a value and a Bool literal that says whether to skip nulls.
	FrameFirst = "frame_first"
	FrameLast  = "frame_last"
)

// peerRun is the rows [from, to) of a partition of size rows, and its ordinal-th run of peers.
type peerRun struct{ from, to, ordinal, size int32 }

func coreWindows() []Window {
	always := func(name string, kernel WindowKernel) Window {
		return Window{Declaration: Declaration{Name: name}, New: func(Call) (WindowKernel, error) { return kernel, nil }}
	}
	ranking := func(name string, kernel WindowKernel) Window {
		declared := always(name, kernel)
		declared.Ranks = true
		return declared
	}
	return []Window{
		always(RowNumber, rowNumbers),
		always(Tile, tiles),
		ranking(Rank, byPeers(func(run peerRun) int32 { return run.from + 1 })),
		ranking(DenseRank, byPeers(func(run peerRun) int32 { return run.ordinal })),
		ranking(PercentRank, byPeers(func(run peerRun) float64 { return float64(run.from) / float64(max(run.size-1, 1)) })),
		ranking(CumulativeShare, byPeers(func(run peerRun) float64 { return float64(run.to) / float64(run.size) })),
		{Declaration: Declaration{Name: Shift}, New: newShift},
		{Declaration: Declaration{Name: FrameFirst}, Framed: true, New: newFrameEnd(firstInFrames)},
		{Declaration: Declaration{Name: FrameLast}, Framed: true, New: newFrameEnd(lastInFrames)},
	}
}

func rowNumbers(rows *WindowRows, _ []*vector.Vector, out *vector.Vector) error {
	numbers := vector.Cells[int32](out)
	for from, to := range rows.EachPartition {
		for row := from; row < to; row++ {
			numbers[row] = row - from + 1
		}
	}
	return nil
}

func byPeers[T any](of func(peerRun) T) WindowKernel {
	return func(rows *WindowRows, _ []*vector.Vector, out *vector.Vector) error {
		results, peers := vector.Cells[T](out), rows.Peers
		for from, to := range rows.EachPartition {
			for ordinal := int32(1); peers[0] < to; ordinal, peers = ordinal+1, peers[1:] {
				result := of(peerRun{peers[0] - from, peers[1] - from, ordinal, to - from})
				for row := peers[0]; row < peers[1]; row++ {
					results[row] = result
				}
			}
		}
		return nil
	}
}

func tiles(rows *WindowRows, args []*vector.Vector, out *vector.Vector) error {
	numbers := vector.Cells[int32](out)
	for from, to := range rows.EachPartition {
		count := vector.Cells[int32](args[0])[from]
		if count < 1 || args[0].IsNull(int(from)) {
			return diag.New(diag.BadData, "the number of tiles must be at least 1")
		}
		size, longer := (to-from)/count, (to-from)%count
		for tile, row := int32(1), from; row < to; tile++ {
			for end := row + size + int32(bit(tile <= longer)); row < end; row++ {
				numbers[row] = tile
			}
		}
	}
	return nil
}

func newShift(call Call) (WindowKernel, error) {
	distance := int64(call.Literals[1].(int32))
	var picked, scratch vector.Selection
	var both vector.Vector
	return func(rows *WindowRows, args []*vector.Vector, out *vector.Vector) error {
		values, count := args[0], int32(out.Len())
		picked = picked.Resize(out.Len())
		for from, to := range rows.EachPartition {
			for row := from; row < to; row++ {
				switch other := int64(row) + distance; {
				case other >= int64(from) && other < int64(to):
					picked[row] = int32(other)
				case len(args) > 2:
					picked[row] = count + row
				default:
					picked[row] = vector.NoRow
				}
			}
		}
		if len(args) > 2 {
			both.Reset(values.Type, 0)
			both.Append(values)
			both.Append(args[2])
			values = &both
		}
		scratch = out.TakeOrNull(values, picked, scratch)
		return nil
	}, nil
}

func newFrameEnd(pick func(rows *WindowRows, skipped []bool, picked vector.Selection)) func(Call) (WindowKernel, error) {
	return func(call Call) (WindowKernel, error) {
		var picked, scratch vector.Selection
		return func(rows *WindowRows, args []*vector.Vector, out *vector.Vector) error {
			var skipped []bool
			if call.Literals[1] == true {
				skipped = args[0].Nulls()
			}
			picked = picked.Resize(out.Len())
			pick(rows, skipped, picked)
			scratch = out.TakeOrNull(args[0], picked, scratch)
			return nil
		}, nil
	}
}

// firstInFrames remembers the last stretch [from, found) of skipped rows, so that it crosses each once.
func firstInFrames(rows *WindowRows, skipped []bool, picked vector.Selection) {
	from, found := int32(0), int32(0)
	for row, start := range rows.Starts {
		if start < from || start > found {
			from, found = start, start
		}
		for found < rows.Ends[row] && int(found) < len(skipped) && skipped[found] {
			found++
		}
		if picked[row] = found; found >= rows.Ends[row] {
			picked[row] = vector.NoRow
		}
	}
}

// lastInFrames is firstInFrames from the last row back.
func lastInFrames(rows *WindowRows, skipped []bool, picked vector.Selection) {
	found, to := int32(0), int32(0)
	for row, end := range slices.Backward(rows.Ends) {
		if end > to || end < found {
			found, to = end, end
		}
		for found > rows.Starts[row] && len(skipped) > 0 && skipped[found-1] {
			found--
		}
		if picked[row] = found - 1; found <= rows.Starts[row] {
			picked[row] = vector.NoRow
		}
	}
}
