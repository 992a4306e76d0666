package rcfile

import (
	"slices"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/lazybinary"
	"github.com/sengi-project/sengi/internal/format/syncfile"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/simd"
	"github.com/sengi-project/sengi/internal/vector"
)

const batchRows = 4096

// newCoders returns nil for text columns.
func (f *Format) newCoders(columns []container.Column) (coders []*lazybinary.Coder, err error) {
	if !f.Binary {
		return nil, nil
	}
	zone := writable.LoadZone(f.Zone)
	coders = make([]*lazybinary.Coder, len(columns))
	for i := 0; i < len(columns) && err == nil; i++ {
		coders[i], err = lazybinary.New(columns[i].Want, zone)
	}
	return coders, err
}

// column is one column of a row group, and how far it has been read.
type column struct {
	data  []byte
	ascii bool
	// lengths has a VInt for each cell. A negative one is the complement of how many more cells have the length before it.
	lengths               writable.Cursor
	size, used            int
	lastLength, runLength int
	out                   vector.Vector
}

// next sets spans to the next cells, and reports whether they are there. With last, nothing may follow them.
func (c *column) next(spans []vector.Span, last bool) bool {
	used, length, run, in := c.used, c.lastLength, c.runLength, &c.lengths
	for i := range spans {
		if run == 0 {
			var number int64
			if in.At < len(in.Data) && writable.VLongSize(in.Data[in.At]) == 1 {
				number = int64(int8(in.Data[in.At]))
				in.At++
			} else if number = in.VLong(); in.Failed || number != int64(int32(number)) {
				return false
			}
			if run = ^int(number); number >= 0 {
				length, run = int(number), 1
			}
		}
		spans[i], used, run = vector.Span{Offset: uint32(used), Length: uint32(length)}, used+length, run-1
	}
	c.used, c.lastLength, c.runLength = used, length, run
	return run >= 0 && used <= c.size && (!last || used == c.size && run == 0 && in.At == len(in.Data))
}

// reader is kept from one piece to the next, for its memory.
type reader struct {
	packed, key []byte
	columns     []*column
	spans       []vector.Span
	batch       vector.Batch
}

var spareReaders = sync.Pool{New: func() any { return new(reader) }}

func (t *table) read(file container.File, groups []group, wanted []container.Column, visit func(*vector.Batch) error) error {
	r := spareReaders.Get().(*reader)
	defer spareReaders.Put(r)
	// Pieces has checked the types.
	coders, _ := t.newCoders(wanted)
	// A count of rows is checked against the first column's lengths.
	measured := max(len(wanted), min(t.columns, 1))
	for len(r.columns) < measured {
		r.columns = append(r.columns, new(column))
	}
	r.batch.Columns = r.batch.Columns[:0]
	for _, c := range r.columns[:len(wanted)] {
		r.batch.Columns = append(r.batch.Columns, &c.out)
	}
	for _, g := range groups {
		rows, err := r.load(t, file, g, wanted)
		for more := true; more && err == nil; more = rows > 0 {
			r.batch.Rows = min(rows, batchRows)
			r.spans, rows = slices.Grow(r.spans[:0], batchRows)[:r.batch.Rows], rows-r.batch.Rows
			for i, c := range r.columns[:measured] {
				switch {
				case !c.next(r.spans, rows == 0):
					return container.Damaged(g.offset, "the lengths of a column's cells do not add up")
				case i == len(wanted):
				case !t.Binary:
					c.decodeText(r.spans, t.Null)
				case c.decodeBinary(r.spans, coders[i]) != nil:
					return diag.From(container.Damaged(g.offset, "column %d does not hold binary values of the type %s", wanted[i].Index+1, format.TypeName(wanted[i].Want))).
						WithHint("If the columns are text, name ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe'.")
				}
			}
			if r.batch.Rows > 0 {
				err = visit(&r.batch)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load reads a group's key and the wanted columns. The others are neither read nor decompressed.
func (r *reader) load(t *table, file container.File, g group, wanted []container.Column) (rows int, err error) {
	offset := g.offset + groupHeadBytes
	if r.key, err = r.expand(t, file, r.key, offset, int(g.storedKeyBytes), int(g.keyBytes)); err != nil {
		return 0, err
	}
	key := writable.Cursor{Data: r.key}
	rows, offset = key.Count(), offset+g.storedKeyBytes
	for index, loaded := 0, 0; index < t.columns && !key.Failed; index++ {
		stored, size, lengths := key.Count(), key.Count(), key.Text()
		isWanted := loaded < len(wanted) && wanted[loaded].Index == index
		if key.Failed = key.Failed || offset+int64(stored) > g.end() || size > syncfile.MaxBytes; key.Failed {
			break
		}
		if isWanted || len(wanted) == 0 && index == 0 {
			c := r.columns[loaded]
			c.lengths, c.size, c.used, c.lastLength, c.runLength = writable.Cursor{Data: lengths}, size, 0, 0, 0
			if loaded++; isWanted {
				if c.data, err = r.expand(t, file, c.data, offset, stored, size); err != nil {
					return 0, err
				}
				c.ascii = !t.Binary && simd.IsASCII(c.data)
			}
		}
		offset += int64(stored)
	}
	if key.Failed || key.At < len(key.Data) || offset != g.end() {
		return 0, container.Damaged(g.offset, "the lengths of a row group's columns do not add up")
	}
	return rows, nil
}

// expand reuses dst for the content of stored bytes, which must be size long and lie inside the file.
func (r *reader) expand(t *table, file container.File, dst []byte, offset int64, stored, size int) (_ []byte, err error) {
	switch dst = dst[:0]; {
	case t.header.Codec == nil:
		dst, err = file.Read(slices.Grow(dst, stored+vector.Padding), offset, int64(stored))
	case size > 0:
		if r.packed, err = file.Read(r.packed, offset, int64(stored)); err != nil {
			return nil, err
		}
		if dst, err = t.header.Algorithm().Decompress(slices.Grow(dst, min(size, 64*stored)+vector.Padding), r.packed, size); err != nil {
			err = container.Damaged(offset, "%w", err)
		}
	}
	if err == nil && len(dst) != size {
		err = container.Damaged(offset, "there are %d bytes where the row group states %d", len(dst), size)
	}
	return slices.Grow(dst, vector.Padding), err
}

func (c *column) decodeText(spans []vector.Span, null string) {
	c.out.ResetForOverwrite(vector.Of(vector.Bytes), len(spans))
	c.out.BorrowData(c.data, c.ascii)
	copy(c.out.Spans(), spans)
	for row, span := range spans {
		if int(span.Length) == len(null) && (null == "" || c.data[span.Offset] == null[0] && string(c.data[span.Offset:span.End()]) == null) {
			c.out.SetNull(row)
		}
	}
}

// marksEmpty reports whether a type has emptyString. An empty varchar is stored, and read, as a null.
func marksEmpty(t *vector.Type) bool { return t.Kind == vector.String && t.Form == 0 }

func (c *column) decodeBinary(spans []vector.Span, coder *lazybinary.Coder) error {
	marks := marksEmpty(coder.Type())
	for row, span := range spans {
		if span.Length == 0 {
			spans[row] = writable.Null
		} else if marks && span.Length == 1 && c.data[span.Offset] == emptyString {
			spans[row].Length = 0
		}
	}
	return coder.Decode(writable.Cells{Data: c.data, Spans: spans}, &c.out)
}

// HasOffsets makes the table a container.Placed.
func (*table) HasOffsets() {}

// readPlaced is read with an offset for each row, for groups that start at the given one of the file. It is where the
// row's group starts. HiveContextAwareRecordReader notices a group one row late, so its first row has the one before.
func (t *table) readPlaced(file container.File, first int, groups []group, wanted []container.Column, visit func(*vector.Batch) error) error {
	startOf := func(index int) int64 {
		if index <= 0 {
			return t.groups[0].offset
		}
		return t.groups[index-1].end()
	}
	var offsets vector.Vector
	for i := range groups {
		next := startOf(first + i - 1)
		if err := t.read(file, groups[i:i+1], wanted, func(batch *vector.Batch) error {
			offsets.Reset(vector.Of(vector.Int64), batch.Rows)
			for row, cells := 0, vector.Cells[int64](&offsets); row < len(cells); row++ {
				cells[row], next = next, startOf(first+i)
			}
			return visit(&vector.Batch{Columns: append(slices.Clip(batch.Columns), &offsets), Rows: batch.Rows})
		}); err != nil {
			return err
		}
	}
	return nil
}
