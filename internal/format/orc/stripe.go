package orc

import (
	"sync"
	"weak"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

// stripeScan is what the pieces of one stripe share.
type stripeScan struct {
	*scan
	stripe stripe
	// dictionaries maps a column's id to its *sharedDictionary.
	dictionaries sync.Map
}

// sharedDictionary lets pieces decode a dictionary once, without keeping it after the last has finished.
type sharedDictionary struct {
	sync.Mutex
	decoded weak.Pointer[vector.Vector]
}

// groups counts the stripe's row groups. With no row index it is one.
func (s *stripeScan) groups() int64 {
	if s.stride == 0 {
		return 1
	}
	return (s.stripe.rows + s.stride - 1) / s.stride
}

// stripeReader is the state of one piece that is being read.
type stripeReader struct {
	*stripeScan
	input
	layout *layout
	// index holds, for each column whose row index has been read, an entry for each row group.
	index map[int][]message

	decoder decoder
	batch   vector.Batch
	live    liveRows
}

// stripeReaders keeps the buffers of finished pieces.
var stripeReaders = sync.Pool{New: func() any { return &stripeReader{index: map[int][]message{}} }}

// read passes on the rows of the row groups [first, end) that the filter may keep.
func (s *stripeScan) read(file container.File, first, end int64, visit func(*vector.Batch) error) (err error) {
	defer diag.Recover(&err)
	r := stripeReaders.Get().(*stripeReader)
	defer stripeReaders.Put(r)
	r.stripeScan, r.input = s, input{file, s.compression, r.chunk, s.assembly}
	r.layout = s.readLayout(&r.input, s.stripe)
	clear(r.index)
	if whole := end-first == s.groups() && (s.filter == nil || end == 1); whole || !r.canSeek() {
		if first > 0 {
			return nil
		}
		return r.readRows(0, s.stripe.rows, visit)
	}
	for group := first; group < end; group++ {
		start := group
		for group < end && !r.rulesOutGroup(group) {
			group++
		}
		if group > start {
			if err := r.readRows(start*s.stride, min(group*s.stride, s.stripe.rows), visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// entries returns a column's row index, or nil if it has no entry for each row group.
func (r *stripeReader) entries(id int) []message {
	entries, read := r.index[id]
	if !read {
		if entries = r.message(r.layout.columns[id].streams[streamRowIndex]).repeated(1); int64(len(entries)) != r.groups() {
			entries = nil
		}
		r.index[id] = entries
	}
	return entries
}

// canSeek reports whether every column with streams has a row index. All of a stripe's pieces get the same answer.
func (r *stripeReader) canSeek() bool {
	indexed := true
	r.root.walk(func(c *column) {
		if c.id != rootless && (c.kind != kindStruct || r.layout.columns[c.id].hasPresent) {
			indexed = indexed && r.entries(c.id) != nil
		}
	})
	return indexed
}

func (r *stripeReader) rulesOutGroup(group int64) bool {
	return r.filter.RulesOut(func(field int) format.Statistics {
		c := r.row.children[field]
		entries := r.entries(c.id)
		if entries == nil {
			return format.Statistics{}
		}
		stated, _ := entries[group].field(2)
		return r.trust(c, stated, min(r.stride, r.stripe.rows-group*r.stride), true)
	})
}

// positions returns where a column's streams are at a row that starts a group, or nil for the stripe's start.
func (r *stripeReader) positions(id int, row int64) *positions {
	if row == 0 || r.index[id] == nil {
		return nil
	}
	entry := r.index[id][row/r.stride]
	return &positions{entry.numbers(1), entry.offset}
}

// readRows passes on the stripe's rows [from, to).
func (r *stripeReader) readRows(from, to int64, visit func(*vector.Batch) error) error {
	r.decoder.open(r, r.root, from)
	for row := from; row < to; row += int64(r.batchRows) {
		rows := int(min(to-row, int64(r.batchRows)))
		decoded := r.decoder.read(rows, nil)
		if r.transactions != nil {
			decoded = r.live.keep(r.transactions, decoded, r.stripe.firstRow+row, r.rowIDs)
		}
		r.batch.Columns, r.batch.Rows = r.batch.Columns[:0], decoded.Len()
		for i := range decoded.Type.Fields {
			r.batch.Columns = append(r.batch.Columns, decoded.Child(i))
		}
		if r.rowIDs {
			r.batch.Columns = append(r.batch.Columns, r.live.ids())
		}
		if r.batch.Rows > 0 {
			if err := visit(&r.batch); err != nil {
				return err
			}
		}
	}
	return nil
}
