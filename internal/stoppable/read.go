package stoppable

import (
	"context"
	"io"
)

// Reader fails once ctx ends. It checks after reading, so that the end of a pipe
// whose writer the same Ctrl-C killed does not pass for the end of the data.
func Reader(ctx context.Context, from io.Reader) io.Reader { return reader{ctx, from} }

type reader struct {
	ctx  context.Context
	from io.Reader
}

func (r reader) Read(data []byte) (int, error) {
	n, err := r.from.Read(data)
	if r.ctx.Err() != nil {
		return 0, r.ctx.Err()
	}
	return n, err
}

// WriteTo keeps the source's own way of copying, if it has one.
func (r reader) WriteTo(w io.Writer) (int64, error) {
	if source, ok := r.from.(io.WriterTo); ok {
		return source.WriteTo(writer{r.ctx, w})
	}
	return io.Copy(w, struct{ io.Reader }{r})
}

type writer struct {
	ctx context.Context
	to  io.Writer
}

func (w writer) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}

// ReaderAt fails once ctx ends.
func ReaderAt(ctx context.Context, from io.ReaderAt) io.ReaderAt { return readerAt{ctx, from} }

type readerAt struct {
	ctx context.Context
	io.ReaderAt
}

func (r readerAt) ReadAt(data []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.ReaderAt.ReadAt(data, offset)
}
