package engine

import (
	"bytes"
	"slices"
	"sort"

	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/vector"
)

// keyRange is one chunk of a sort's output: the keys from low up to the next range's.
type keyRange struct {
	low  []byte
	task int
}

// cutRanges picks range bounds from the pages' first keys. A range reads one
// page too many from each run, so it spans several pages for each run.
func (s *sorting) cutRanges(runs []run) []keyRange {
	var firstKeys [][]byte
	for _, pages := range runs {
		for _, stored := range pages {
			firstKeys = append(firstKeys, stored.firstKey)
		}
	}
	slices.SortFunc(firstKeys, bytes.Compare)
	taskStarts := s.taskStarts()
	bounds, stride := slices.Clone(taskStarts), max(16, 4*len(runs))
	for i := stride; i < len(firstKeys); i += stride {
		bounds = append(bounds, firstKeys[i])
	}
	slices.SortFunc(bounds, bytes.Compare)
	ranges, task := make([]keyRange, len(bounds)), 0
	for i, low := range bounds {
		if task+1 < len(taskStarts) && bytes.Equal(low, taskStarts[task+1]) {
			task++
		}
		ranges[i] = keyRange{low, task}
	}
	return ranges
}

// taskStarts returns, for each task, a key just below all of its own.
func (s *sorting) taskStarts() [][]byte {
	numbers := vector.New(vector.Of(vector.Int32), s.tasks)
	copy(vector.Cells[int32](numbers), vector.Selection(nil).Range(0, s.tasks))
	var keys vector.Vector
	new(vector.KeyEncoder).Encode([]*vector.Vector{numbers}, []vector.KeyOrder{{}}, &keys)
	starts := [][]byte{nil}
	for task := 1; task < s.tasks; task++ {
		starts = append(starts, keys.Bytes(task))
	}
	return starts
}

// mergeRuns gives the rows of all runs in order. Each worker gathers one range
// from every run and sorts it in cache, so merging needs no serial pass.
func (j *job) mergeRuns(s *sorting, runs []run, p pipeline) error {
	defer func() {
		for _, stored := range slices.Concat(runs...) {
			stored.Release()
		}
	}()
	ranges := s.cutRanges(runs)
	if s.shuffled = s.shuffled && rowsOf(runs) <= mostShuffledRows; s.shuffled {
		ranges = ranges[:1]
	}
	from := source{chunks: len(ranges), tasks: max(s.tasks, 1), taskOf: func(chunk int) int { return ranges[chunk].task }}
	from.open = func(w *worker, next consumer) (func(int) error, error) {
		m := &rangeMerger{worker: w, loaded: vector.NewBatch(s.types), gathered: vector.NewBatch(s.types)}
		return func(chunk int) error {
			var high []byte
			if chunk+1 < len(ranges) {
				high = ranges[chunk+1].low
			}
			m.gathered.Clear()
			for _, pages := range runs {
				if err := m.gather(pages, ranges[chunk].low, high); err != nil {
					return err
				}
			}
			return m.emitSorted(s.shuffled, next)
		}, nil
	}
	return j.deal(from, p)
}

type rangeMerger struct {
	*worker
	loaded, gathered *vector.Batch
	piece            vector.Batch
	sorter           keySorter
	inRange          vector.Selection
}

// gather adds a run's rows with keys in [low, high). A nil high is no bound.
func (m *rangeMerger) gather(pages run, low, high []byte) error {
	below := func(key []byte) bool { return high == nil || bytes.Compare(key, high) < 0 }
	first := sort.Search(len(pages), func(i int) bool { return bytes.Compare(pages[i].firstKey, low) > 0 })
	for i := max(first-1, 0); i < len(pages) && below(pages[i].firstKey); i++ {
		if err := m.load(pages[i].page, m.loaded); err != nil {
			return err
		}
		cutLow, cutHigh := i < first, high != nil && (i+1 == len(pages) || !below(pages[i+1].firstKey))
		if !cutLow && !cutHigh {
			m.gathered.Append(m.loaded)
			// No other range reads this page, so what follows the sort can have its memory.
			pages[i].Release()
			pages[i].Page = memory.Page{}
			continue
		}
		m.inRange = m.inRange[:0]
		keys := m.loaded.Columns[0]
		for row, span := range keys.Spans() {
			if key := keys.Data()[span.Offset:span.End()]; (!cutLow || bytes.Compare(key, low) >= 0) && (!cutHigh || below(key)) {
				m.inRange = append(m.inRange, int32(row))
			}
		}
		m.gathered.AppendRows(m.loaded, m.inRange)
	}
	return nil
}

func (m *rangeMerger) emitSorted(shuffled bool, next consumer) error {
	columns := &vector.Batch{Columns: m.gathered.Columns[1:], Rows: m.gathered.Rows}
	order := m.sorter.sort(m.gathered.Columns[0], 1)
	if shuffled {
		shuffleTies(m.gathered.Columns[0], order)
	}
	for rows := range slices.Chunk(order, m.job.BatchRows) {
		if err := m.interrupted(); err != nil {
			return err
		}
		m.piece.Take(columns, rows)
		if err := next(&m.piece); err != nil {
			return err
		}
	}
	return nil
}
