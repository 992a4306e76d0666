package engine

import (
	"bytes"
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// A window runs in three phases, each in parallel. First its input is stored as pages of
//
//	a mark, each distinct argument, the columns that pass through
//
// Then each run of pages computes the partitions that start in it, from the marks and
// arguments alone, and stores the results: see window_block.go. Last, each page is given with its results.
type windowing struct {
	calls []windowCall
	// arguments holds the calls' arguments, filters and measures.
	arguments []*expr.Expr
	rows      *spool
	// firstMarks holds the true mark of each page's first row, or unmarked if the page has it.
	firstMarks []mark
	// results has, for each page, those of the rows before and from the first partition that its run computes.
	results     [][2]page
	resultTypes []*vector.Type
}

// mark says how a row differs from the one before it.
type mark = int8

const (
	unmarked mark = iota
	newPeers
	newPartition
)

// pagesInRun makes the pages that two runs both read a small part of all.
const pagesInRun = 16

func (j *job) window(n *plan.Window, want layout, p pipeline) error {
	w, carried := new(windowing), within(want, plan.ColumnIDs(n.Input), true)
	have, order := slices.Clone(carried), []*expr.Expr(nil)
	for _, call := range n.Calls {
		if slices.Contains(want, call.Column.ID) {
			have, w.resultTypes = append(have, call.Column.ID), append(w.resultTypes, call.Column.Type)
			if w.addCall(j, call).needsPeers() {
				order = n.Order
			}
		}
	}
	if len(w.calls) == 0 {
		return j.produce(n.Input, want, p)
	}
	stored := slices.Clone(w.arguments)
	var places []int
	for _, column := range references(n.Input, carried) {
		places = append(places, 1+placeOf(&stored, column))
	}
	err := w.storeInput(j, n.Input, n.Partition, order, stored)
	defer w.release()
	if err == nil {
		err = w.computeAll(j)
	}
	if err != nil {
		return err
	}
	return w.give(j, places, p.picking(have, want))
}

// placeOf returns the index of an expression in a list, to which it adds those that are new.
func placeOf(list *[]*expr.Expr, e *expr.Expr) int {
	index := slices.IndexFunc(*list, e.Equal)
	if index < 0 {
		index, *list = len(*list), append(*list, e)
	}
	return index
}

func (w *windowing) release() {
	w.rows.release()
	for _, pair := range w.results {
		for _, stored := range pair {
			if stored.rows > 0 {
				stored.Release()
			}
		}
	}
}

func (w *windowing) storeInput(j *job, input plan.Node, partition, order, stored []*expr.Expr) (err error) {
	markers := make([]*marker, len(j.workers))
	types := append([]*vector.Type{vector.Of(vector.Int8)}, typesOf(stored)...)
	w.rows, err = j.spoolFrom(types, math.MaxInt64, func(p pipeline) error {
		return j.evaluate(input, slices.Concat(partition, order, stored), p.after(func(on *worker, next consumer) (consumer, error) {
			if markers[on.id] == nil {
				markers[on.id] = &marker{worker: on, widths: [2]int{len(partition), len(order)}, chunks: map[int]*chunkKeys{}}
			}
			return func(in *vector.Batch) error { return next(markers[on.id].mark(in)) }, nil
		}))
	})
	if err != nil {
		return err
	}
	w.firstMarks = make([]mark, len(w.rows.pages))
	var before *chunkKeys
	for i, stored := range w.rows.pages {
		owner := slices.IndexFunc(markers, func(m *marker) bool { return m != nil && m.chunks[stored.chunk] != nil })
		keys := markers[owner].chunks[stored.chunk]
		switch {
		case keys == before:
		case before == nil || !bytes.Equal(before.last[0], keys.first[0]):
			w.firstMarks[i] = newPartition
		case !bytes.Equal(before.last[1], keys.first[1]):
			w.firstMarks[i] = newPeers
		}
		before = keys
	}
	return nil
}

// chunkKeys holds the encoded partition and order keys of a chunk's first and last rows.
type chunkKeys struct{ first, last [2][]byte }

// marker turns batches that start with the keys into batches that start with marks. It leaves a chunk's first row unmarked.
type marker struct {
	*worker
	// widths is the number of partition keys, and of order keys.
	widths [2]int
	chunks map[int]*chunkKeys

	keys    keyMaker
	marks   vector.Vector
	words   []uint64
	endRows vector.Batch
	out     vector.Batch
}

func (m *marker) mark(in *vector.Batch) *vector.Batch {
	m.marks.Reset(vector.Of(vector.Int8), in.Rows)
	marks, known := vector.Cells[mark](&m.marks), m.chunks[m.chunk]
	isFirst := known == nil
	if isFirst {
		known = new(chunkKeys)
		m.chunks[m.chunk] = known
	}
	rest := in.Columns
	for level, kind := range [...]mark{newPartition, newPeers} {
		keys := vector.Batch{Columns: rest[:m.widths[level]]}
		if rest = rest[m.widths[level]:]; len(keys.Columns) == 0 {
			continue
		}
		for _, key := range keys.Columns {
			m.markChanges(key, marks, kind)
		}
		m.endRows.Take(&keys, vector.Selection{0, int32(in.Rows - 1)})
		m.keys.encodeAlways = true
		ends := m.keys.encode(m.endRows.Columns, 2)
		if isFirst {
			known.first[level] = slices.Clone(ends.Bytes(0))
		} else if !bytes.Equal(known.last[level], ends.Bytes(0)) {
			marks[0] = max(marks[0], kind)
		}
		known.last[level] = append(known.last[level][:0], ends.Bytes(1)...)
	}
	m.out.Columns, m.out.Rows = append(append(m.out.Columns[:0], &m.marks), rest...), in.Rows
	return &m.out
}

// markChanges raises to kind the marks of the rows whose key differs from the one before.
func (m *marker) markChanges(key *vector.Vector, marks []mark, kind mark) {
	switch {
	case len(key.Nulls()) == 0 && key.Type.Kind.IsWord():
		m.words = vector.Words(key, m.words)
		for row := 1; row < len(marks); row++ {
			if m.words[row] != m.words[row-1] {
				marks[row] = max(marks[row], kind)
			}
		}
		return
	case len(key.Nulls()) > 0 || !key.Type.Kind.IsText():
		m.keys.encodeAlways = true
		key = m.keys.encode([]*vector.Vector{key}, key.Len())
	}
	data, spans := key.Data(), key.Spans()
	for row := 1; row < len(marks); row++ {
		if this, before := spans[row], spans[row-1]; !bytes.Equal(data[this.Offset:this.End()], data[before.Offset:before.End()]) {
			marks[row] = max(marks[row], kind)
		}
	}
}

func (w *windowing) computeAll(j *job) error {
	w.results = make([][2]page, len(w.rows.pages))
	blocks := make([]*windowBlock, len(j.workers))
	defer func() {
		for _, block := range blocks {
			if block != nil {
				block.charge.Set(0)
			}
		}
	}()
	runs := source{chunks: (len(w.rows.pages) + pagesInRun - 1) / pagesInRun, tasks: 1}
	runs.open = func(on *worker, _ consumer) (_ func(int) error, err error) {
		blocks[on.id], err = w.newBlock(on)
		return func(run int) error {
			return blocks[on.id].computeRun(run*pagesInRun, min((run+1)*pagesInRun, len(w.rows.pages)))
		}, err
	}
	return j.deal(runs, newPipeline(func(*worker) (consumer, error) { return nil, nil }))
}

// give pushes the stored columns at some places, and then the results.
func (w *windowing) give(j *job, places []int, p pipeline) error {
	pages := w.rows.source()
	pages.open = func(on *worker, next consumer) (func(int) error, error) {
		loaded, results := vector.NewBatch(w.rows.types), vector.NewBatch(w.resultTypes)
		var passed, part, whole, piece vector.Batch
		for _, place := range places {
			passed.Columns = append(passed.Columns, loaded.Columns[place])
		}
		return func(chunk int) error {
			err, from := on.load(w.rows.pages[chunk].page, loaded), 0
			for _, stored := range w.results[chunk] {
				if err != nil || stored.rows == 0 {
					continue
				}
				if err = on.load(stored, results); err == nil {
					part.Slice(&passed, from, from+stored.rows)
					whole.Columns, whole.Rows = append(append(whole.Columns[:0], part.Columns...), results.Columns...), stored.rows
					err, from = on.emit(&whole, &piece, next), from+stored.rows
				}
			}
			return err
		}, nil
	}
	return j.deal(pages, p)
}
