package function

import (
	"bytes"
	"slices"

	"github.com/sengi-project/sengi/internal/vector"
)

// leastRows logs values with their encoded keys, which end with the row's position, and now and then
// trims the log to the best of each group. A row that is behind its group's last is never logged.
type leastRows struct {
	collector
	limit  int64
	orders []vector.KeyOrder
	// lasts has, for each group that was full at the last trim, 1 + the row of its last value.
	lasts   []int32
	trimmed int

	encoder    vector.KeyEncoder
	keyColumns []*vector.Vector
	keys       vector.Vector
	chosen     vector.Selection
	entries    []keyedRow
	spare      *vector.Batch
}

func newLeastRows(call Call) (Accumulator, error) {
	count, types := len(call.Args)/2, []*vector.Type{call.Result.Element, vector.Of(vector.Bytes)}
	return &leastRows{
		collector: collector{rows: vector.NewBatch(types)}, spare: vector.NewBatch(types),
		limit: call.Literals[count].(int64), orders: keyOrders(call.Literals[count+1:]),
	}, nil
}

func (l *leastRows) Resize(groups int) {
	l.collector.Resize(groups)
	l.lasts, l.trimmed = ResizeStates(l.lasts, groups), min(l.trimmed, l.rows.Rows)
}

func (l *leastRows) Footprint() int {
	return l.collector.Footprint() + l.spare.Footprint() + 4*cap(l.lasts)
}

func (l *leastRows) Update(groups vector.Selection, args []*vector.Vector) {
	l.keyColumns = append(append(l.keyColumns[:0], args[1:len(l.orders)]...), args[len(args)-1])
	l.encoder.Encode(l.keyColumns, l.orders, &l.keys)
	l.chosen = l.chosen[:0]
	compare := byKey(&l.keys)
	for from, to := 0, 0; from < len(groups); from = to {
		group, first := groups[from], len(l.chosen)
		for last := int(l.lasts[group]); to < len(groups) && groups[to] == group; to++ {
			if last == 0 || bytes.Compare(l.keys.Bytes(to), l.rows.Columns[1].Bytes(last-1)) < 0 {
				l.chosen = append(l.chosen, int32(to))
			}
		}
		// A join or a sorted input brings a group's rows together, and only the best of those need be copied.
		if run := l.chosen[first:]; int64(len(run)) > l.limit {
			l.chooseBest(&l.keys, run, compare)
			l.chosen = l.chosen[:first]
			for _, entry := range l.entries {
				l.chosen = append(l.chosen, entry.row)
			}
		}
		for range l.chosen[first:] {
			l.groups = append(l.groups, group)
		}
	}
	l.rows.AppendRows(&vector.Batch{Columns: []*vector.Vector{args[0], &l.keys}}, l.chosen)
	l.trimIfLong()
}

func (l *leastRows) Merge(groups vector.Selection, partial []*vector.Vector) {
	l.collector.Merge(groups, partial)
	l.trimIfLong()
}

func (l *leastRows) trimIfLong() {
	const leastWorthTrimming = 256
	if l.arranged = false; l.rows.Rows > 2*max(l.trimmed, l.count)+leastWorthTrimming {
		l.trim()
	}
}

// chooseBest leaves the least of some rows in the entries, as a heap whose first is its largest.
func (l *leastRows) chooseBest(keys *vector.Vector, rows vector.Selection, compare func(a, b keyedRow) int) {
	l.entries = l.entries[:0]
	for _, row := range rows {
		if entry := keyed(keys, row); int64(len(l.entries)) < l.limit || l.limit > 0 && entry.high <= l.entries[0].high && compare(entry, l.entries[0]) < 0 {
			l.entries = keepSmallest(append(l.entries, entry), l.limit, compare)
		}
	}
}

// trim leaves the log in the order of groups and keys.
func (l *leastRows) trim() {
	if l.arranged {
		return
	}
	l.grouping.Build(l.groups, l.count, nil)
	keys := l.rows.Columns[1]
	compare := byKey(keys)
	l.chosen, l.groups = l.chosen[:0], l.groups[:0]
	for group := range l.count {
		l.chooseBest(keys, l.grouping.Members(group), compare)
		slices.SortFunc(l.entries, compare)
		for _, entry := range l.entries {
			l.chosen, l.groups = append(l.chosen, entry.row), append(l.groups, int32(group))
		}
		if l.limit > 0 && int64(len(l.entries)) >= l.limit {
			l.lasts[group] = int32(len(l.chosen))
		}
	}
	l.spare.Clear()
	l.spare.AppendRows(l.rows, l.chosen)
	l.rows, l.spare, l.trimmed, l.arranged = l.spare, l.rows, len(l.chosen), true
	l.grouping.Build(l.groups, l.count, nil)
}

func (l *leastRows) Partial(from, to int) []*vector.Vector {
	l.trim()
	return l.collector.Partial(from, to)
}

func (l *leastRows) Final(from, to int, out *vector.Vector) {
	l.trim()
	l.collector.Final(from, to, out)
}
