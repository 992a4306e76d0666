// Package tera reads and writes the sort benchmark's files: records of a 10-byte key and a 90-byte value, with nothing between.
package tera

import (
	"io"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

// The sizes of a key and of a whole record.
const KeyBytes, RecordBytes = 10, 100

// Format is a container.Format with the Bytes columns key and value.
type Format struct{}

// Schema is that of every file.
func Schema() *vector.Type {
	return vector.StructOf(vector.Field{Name: "key", Type: vector.Of(vector.Bytes)}, vector.Field{Name: "value", Type: vector.Of(vector.Bytes)})
}

// Open is container.Format's.
func (Format) Open(file container.File) (container.Table, error) {
	if extra := file.Size % RecordBytes; extra != 0 {
		return nil, container.Damaged(file.Size-extra, "the last record has %d bytes, and not %d", extra, RecordBytes)
	}
	return table{}, nil
}

type table struct{}

func (table) Schema() *vector.Type    { return Schema() }
func (table) Facts() []container.Fact { return nil }

func (table) Pieces(from, to int64, query container.Query) (pieces []container.Piece, err error) {
	toRecord := func(offset int64) int64 { return (offset + RecordBytes - 1) / RecordBytes * RecordBytes }
	size, end := toRecord(int64(max(query.ChunkBytes, 1))), toRecord(to)
	buffers := new(sync.Pool)
	for start := toRecord(from); start < end; start += size {
		pieces = append(pieces, func(file container.File, visit func(*vector.Batch) error) (err error) {
			buffer, ok := buffers.Get().(*reading)
			if !ok {
				buffer = new(reading)
			}
			defer buffers.Put(buffer)
			if buffer.data, err = file.Read(buffer.data, start, min(size, end-start)); err != nil {
				return err
			}
			return visit(buffer.batchOf(query.Columns))
		})
	}
	return pieces, nil
}

// reading is what one piece needs while it is read.
type reading struct {
	data    []byte
	columns [2]vector.Vector
	batch   vector.Batch
}

func (r *reading) batchOf(columns []container.Column) *vector.Batch {
	r.batch.Columns, r.batch.Rows = r.batch.Columns[:0], len(r.data)/RecordBytes
	for _, column := range columns {
		out, first := &r.columns[column.Index], [...]vector.Span{{Length: KeyBytes}, {Offset: KeyBytes, Length: RecordBytes - KeyBytes}}[column.Index]
		out.Reset(vector.Of(vector.Bytes), r.batch.Rows)
		out.BorrowData(r.data, false)
		spans := out.Spans()
		for row := range spans {
			spans[row] = vector.Span{Offset: first.Offset + uint32(row*RecordBytes), Length: first.Length}
		}
		r.batch.Columns = append(r.batch.Columns, out)
	}
	return &r.batch
}

// Create is container.Format's. A record is a row's fields, side by side.
func (Format) Create(to io.Writer, _ *vector.Type) (container.Writer, error) {
	return &writer{to: to}, nil
}

type writer struct {
	to      io.Writer
	buffers sync.Pool
}

func (*writer) GroupBytes() int { return 1 << 20 }
func (*writer) Close() error    { return nil }

func (w *writer) Encode(group []*vector.Batch) (func() error, error) {
	buffer, ok := w.buffers.Get().(*[]byte)
	if !ok {
		buffer = new([]byte)
	}
	records := (*buffer)[:0]
	for _, batch := range group {
		for row := range batch.Rows {
			start := len(records)
			for _, column := range batch.Columns {
				records = append(records, column.Bytes(row)...)
			}
			if size := len(records) - start; size != RecordBytes {
				return nil, diag.New(diag.BadData, "a record has %d bytes, and not %d", size, RecordBytes)
			}
		}
	}
	*buffer = records
	return func() error {
		defer w.buffers.Put(buffer)
		_, err := w.to.Write(records)
		return err
	}, nil
}
