package engine

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// A sort runs in two phases. First each worker sorts buffers of rows into runs
// of pages; a row is its encoded key, which ends with its input position so
// that no two are equal, and the wanted columns. Then the key space is cut into
// ranges, each one chunk of the output: see sort_merge.go.
type sorting struct {
	keys                  []plan.SortKey
	reverseTies, shuffled bool
	// limit is the number of rows wanted, or 0 for all.
	limit int
	// tasks, if above 0, says that the first key is a hash that picks one of so many tasks.
	tasks int
	types []*vector.Type
}

const (
	// maxRunBytes is the size of a run when memory is plentiful.
	maxRunBytes = 32 << 20
	// maxTopRows is the largest limit for which rows are dropped as they arrive.
	maxTopRows = 100_000
)

func (j *job) sort(sort *plan.Sort, want layout, p pipeline) error {
	s := &sorting{keys: sort.Keys, reverseTies: sort.ReverseTies, shuffled: sort.Shuffled && sort.Limit == 0}
	if sort.Limit <= maxTopRows {
		s.limit = int(sort.Limit)
	}
	return j.runSort(s, sort.Input, want, p)
}

func (j *job) exchange(exchange *plan.Exchange, want layout, p pipeline) error {
	keys := append([]plan.SortKey{{Expr: exchange.Hash}}, exchange.Keys...)
	return j.runSort(&sorting{keys: keys, tasks: exchange.Count, reverseTies: exchange.ReverseTies}, exchange.Input, want, p)
}

func (j *job) runSort(s *sorting, input plan.Node, want layout, p pipeline) error {
	var exprs []*expr.Expr
	var orders []vector.KeyOrder
	for _, key := range s.keys {
		exprs, orders = append(exprs, key.Expr), append(orders, key.KeyOrder)
	}
	orders = append(orders, vector.KeyOrder{Descending: s.reverseTies})
	columns := references(input, want)
	s.types = append([]*vector.Type{vector.Of(vector.Bytes)}, typesOf(columns)...)
	makers := newPerWorker(j, func(w *worker) (*runMaker, error) {
		return &runMaker{sorting: s, worker: w, orders: orders, buffer: vector.NewBatch(s.types), charge: memory.Charge{Budget: j.budget}}, nil
	})
	rows := makers.pipeline((*runMaker).consume)
	rows.endSource = makers.hook((*runMaker).finish)
	exprs = append(exprs, columns...)
	have := expr.Columns(exprs...)
	rows = rows.computing(have, exprs)
	if s.limit > 0 && len(s.keys) > 0 {
		rows = rows.after(func(w *worker, next consumer) (consumer, error) { return makers.states[w.id].dropLosers(have, next) })
	}
	if err := j.produce(input, have, rows); err != nil {
		return err
	}
	var runs []run
	for _, maker := range makers.all() {
		runs = append(runs, maker.runs...)
	}
	return j.mergeRuns(s, runs, p)
}

// smallestSortPage keeps the index of pages, which stays in memory, a small part of their size.
const smallestSortPage = 12 << 10

// run is pages in key order. A page's first row is its least; the others are
// in no order, since the second phase sorts them anyway.
type run []sortedPage

type sortedPage struct {
	page
	firstKey []byte
}

// runMaker is one worker's first phase of a sort.
type runMaker struct {
	*sorting
	worker *worker
	orders []vector.KeyOrder
	buffer *vector.Batch
	charge memory.Charge
	runs   []run
	// cutoff is the key of the last wanted row so far, once there are enough.
	cutoff []byte

	sorter                 keySorter
	encoder                vector.KeyEncoder
	keys, positions, parts vector.Vector
	keyColumns             []*vector.Vector
	row                    vector.Batch
}

func (m *runMaker) consume(in *vector.Batch) error {
	count := len(m.sorting.keys)
	m.keyColumns = append(append(m.keyColumns[:0], in.Columns[:count]...), m.worker.positions(in.Rows, &m.positions))
	if m.tasks > 0 {
		m.keyColumns[0] = m.pickTasks(in.Columns[0])
	}
	m.encoder.Encode(m.keyColumns, m.orders, &m.keys)
	m.row.Columns, m.row.Rows = append(append(m.row.Columns[:0], &m.keys), in.Columns[count:]...), in.Rows
	m.buffer.Append(&m.row)

	job := m.worker.job
	m.charge.Set(m.buffer.Footprint() + 36*m.buffer.Rows)
	switch {
	case m.buffer.SerializedSize() >= min(m.runBytes(), int(job.Memory)/(16*job.Workers)), job.ForceSpill && m.buffer.Rows >= 3:
		return m.makeRun()
	case m.limit > 0 && m.buffer.Rows >= 2*m.limit+job.BatchRows:
		best := vector.NewBatch(m.types)
		best.AppendRows(m.buffer, m.sortBuffer(1))
		m.buffer = best
	}
	return nil
}

// runBytes keeps the first runs small, so that a sort of modest size touches little fresh memory.
func (m *runMaker) runBytes() int {
	const firstRuns = 8
	if len(m.runs) < firstRuns && m.limit == 0 {
		return maxRunBytes / firstRuns
	}
	return maxRunBytes
}

// pickTasks is Hadoop's HashPartitioner. A null hash is 0.
func (m *runMaker) pickTasks(hashes *vector.Vector) *vector.Vector {
	m.parts.Reset(hashes.Type, hashes.Len())
	tasks := vector.Cells[int32](&m.parts)
	for row, hash := range vector.Cells[int32](hashes) {
		if !hashes.IsNull(row) {
			tasks[row] = hash & math.MaxInt32 % int32(m.tasks)
		}
	}
	return &m.parts
}

// dropLosers is an operator that computes only the first key, and drops the
// rows which that alone puts after the cutoff.
func (m *runMaker) dropLosers(have layout, next consumer) (consumer, error) {
	first, err := expr.Compile(&m.worker.env, have, m.sorting.keys[0].Expr)
	var contenders vector.Selection
	var out vector.Batch
	return func(in *vector.Batch) error {
		if m.cutoff == nil {
			return next(in)
		}
		key, err := first.Run(in)
		if err != nil {
			return err
		}
		if contenders = m.encoder.NotAfter(key.Columns[0], m.orders[0], m.cutoff, contenders); len(contenders) == 0 {
			return nil
		}
		out.Take(in, contenders)
		return next(&out)
	}, err
}

// sortBuffer returns the buffer's wanted rows, in order at least from page to page.
func (m *runMaker) sortBuffer(pageRows int) vector.Selection {
	if m.limit > 0 {
		pageRows = 1
	}
	order := m.sorter.sort(m.buffer.Columns[0], pageRows)
	if m.limit > 0 && len(order) >= m.limit {
		order = order[:m.limit]
		m.cutoff = slices.Clone(m.buffer.Columns[0].Bytes(int(order[m.limit-1])))
	}
	return order
}

func (m *runMaker) makeRun() error {
	if m.buffer.Rows == 0 {
		return nil
	}
	// The merge holds a few pages of every run, so pages shrink as runs add up.
	job := m.worker.job
	share := int(job.Memory) / (32 * job.Workers * job.Workers * (len(m.runs) + 1))
	pageRows := min(job.BatchRows, 1+min(pageBytes, max(smallestSortPage, share))*m.buffer.Rows/m.buffer.SerializedSize())
	rows := vector.NewBatch(m.types)
	var made run
	for piece := range slices.Chunk(m.sortBuffer(pageRows), pageRows) {
		rows.AppendRows(m.buffer, piece)
		firstKey := slices.Clone(rows.Columns[0].Bytes(0))
		stored, err := m.worker.store(rows)
		if err != nil {
			return err
		}
		made = append(made, sortedPage{stored, firstKey})
	}
	m.runs = append(m.runs, made)
	m.buffer.Clear()
	return nil
}

// finish leaves all rows in runs. Another source may still follow.
func (m *runMaker) finish() error {
	err := m.makeRun()
	m.buffer, m.sorter = vector.NewBatch(m.types), keySorter{}
	m.charge.Set(0)
	return err
}
