package parquet

import (
	"errors"
	"slices"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	maxBatchRows = 2048
	// batchBytes and batchEntries shorten the batches of row groups with large values or long lists.
	batchBytes   = 8 << 20
	batchEntries = 64 << 10
)

// spareReaders keeps the buffers of columnReaders from one row group to the next.
var spareReaders sync.Pool

// groupScan reads some columns of a row group. It does not refer to the footer,
// so a scan of many files keeps only what it will use of each.
type groupScan struct {
	shapes []*shape
	// chunks has an entry for each of the shapes' leaves.
	chunks          []extent
	rows, batchRows int64
	portable, coded bool
}

// locate finds the chunks, and refuses those that sengi cannot read before a job starts.
func (g *groupScan) locate(group *rowGroup, limit int64) (err error) {
	for _, s := range g.shapes {
		s.eachLeaf(func(s *shape) {
			switch chunk := &group.columns[s.leaf.column]; {
			case chunk.encryption.set:
				err = errEncrypted()
			case len(chunk.path) > 0:
				err = diag.New(diag.Unsupported, "a Parquet summary, whose rows are in other files such as %s", chunk.path).
					WithHint("Read the folder that holds those files.")
			case !canDecompress(chunk.codec):
				err = diag.New(diag.Unsupported, "Parquet's codec %s", codecName(chunk.codec)).WithHint("Rewrite the file with snappy, gzip or zstd.")
			default:
				g.chunks = append(g.chunks, chunk.extent(limit))
				g.batchRows = max(min(g.batchRows, batchBytes/max(chunk.bytes/g.rows, 1), batchEntries/(chunk.values/g.rows)), 1)
			}
		})
	}
	return err
}

// read is a container.Piece.
func (g *groupScan) read(file container.File, visit func(*vector.Batch) error) error {
	var readers []*columnReader
	defer func() {
		for _, reader := range readers {
			spareReaders.Put(reader)
		}
	}()
	open := func(s *shape) *columnReader {
		reader, reused := spareReaders.Get().(*columnReader)
		if !reused {
			reader = new(columnReader)
		}
		reader.open(s, file, g.chunks[len(readers)], g.portable)
		readers = append(readers, reader)
		return reader
	}
	builders := make([]*builder, len(g.shapes))
	for i, s := range g.shapes {
		if builders[i] = newBuilder(s, open); s.leaf != nil && s.depth == 0 {
			builders[i].first.coded = g.coded
		}
	}
	batch := vector.Batch{Columns: make([]*vector.Vector, len(builders))}
	for left, step := g.rows, g.batchRows; left > 0; left -= step {
		batch.Rows = int(min(left, step))
		for _, reader := range readers {
			var err error
			if reader.result, err = reader.read(batch.Rows); err == nil && left <= step {
				err = reader.finish()
			}
			if err != nil {
				return reader.damaged(err)
			}
		}
		for i, b := range builders {
			var err error
			if batch.Columns[i], err = b.build(batch.Rows); err != nil {
				return err
			}
		}
		if err := visit(&batch); err != nil {
			return err
		}
	}
	return nil
}

// builder puts together a shape's vector, once its leaves have read a batch.
type builder struct {
	*shape
	// first reads the first leaf below, whose levels say as much of this shape as any other's.
	first *columnReader
	parts []*builder
	out   vector.Vector
	// levels and offsets hold each row's definition level and first element.
	levels  []int32
	offsets []uint32
	// keys and entries serve a map that repeats a key.
	keys    vector.DistinctKeys
	entries vector.Vector
}

func newBuilder(s *shape, open func(*shape) *columnReader) *builder {
	b := &builder{shape: s}
	if s.leaf != nil {
		b.first = open(s)
	}
	for _, child := range s.children {
		part := newBuilder(child, open)
		if b.parts = append(b.parts, part); b.first == nil {
			b.first = part.first
		}
	}
	return b
}

var errLevels = errors.New("its levels disagree with those of the columns beside it")

// build returns a vector that must have the given number of rows.
func (b *builder) build(rows int) (*vector.Vector, error) {
	if b.leaf != nil {
		if b.first.result.Len() != rows {
			return nil, b.first.damaged(errLevels)
		}
		return b.first.result, nil
	}
	if b.first == nil {
		b.out.Reset(b.typ, rows)
		return &b.out, nil
	}
	b.out.ResetForOverwrite(b.typ, rows)
	childRows, agrees := b.readLevels(rows)
	if !agrees {
		return nil, b.first.damaged(errLevels)
	}
	for i, part := range b.parts {
		child, err := part.build(childRows)
		if err != nil {
			return nil, err
		}
		b.out.BorrowChild(i, child)
	}
	if b.typ.Kind == vector.Map {
		b.dropRepeatedKeys()
	}
	return &b.out, nil
}

// dropRepeatedKeys leaves each key of a map at its first place with its last value, as the specification and Hive do.
func (b *builder) dropRepeatedKeys() {
	stored := b.out.Child(0)
	if _, last := b.keys.Choose(stored.Child(0), b.out.Spans(), true); len(last) < stored.Len() {
		b.entries.Take(stored, last)
		b.out.BorrowChild(0, &b.entries)
	}
}

// readLevels sets the nulls and spans of out, and returns how many rows its children have.
func (b *builder) readLevels(rows int) (childRows int, agrees bool) {
	definitions, repetitions := b.first.definitions, b.first.repetitions
	if len(repetitions) == 0 {
		// With no list above or below, each entry is a row.
		b.findNulls(definitions)
		return rows, len(definitions) == rows
	}
	// The loop has no branch: it writes each entry to the next row, and keeps it if it starts one.
	levels, offsets := resize(&b.levels, len(definitions)+1), resize(&b.offsets, len(definitions)+1)
	found, depth, exists, defined := 0, b.depth, b.exists, b.defined
	for i, repetition := range repetitions[:len(definitions)] {
		level := definitions[i]
		levels[found], offsets[found] = level, uint32(childRows)
		found += bit(repetition <= depth) & bit(level >= exists)
		// An element is defined one level further than its list.
		childRows += bit(repetition <= depth+1) & bit(level > defined)
	}
	if offsets[found] = uint32(childRows); found != rows {
		return 0, false
	}
	if b.findNulls(levels[:rows]); b.typ.Kind == vector.Struct {
		return rows, true
	}
	for row, spans := 0, b.out.Spans(); row < len(spans); row++ {
		spans[row] = vector.Span{Offset: offsets[row], Length: offsets[row+1] - offsets[row]}
	}
	return childRows, true
}

func (b *builder) findNulls(levels []int32) {
	if len(levels) == 0 || len(levels) != b.out.Len() || slices.Min(levels) >= b.defined {
		return
	}
	nulls := b.out.WritableNulls()
	for row, level := range levels {
		nulls[row] = level < b.defined
	}
}
