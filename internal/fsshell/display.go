package fsshell

import (
	"context"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/storage"
)

func cat(c *call, args []string) error {
	return c.forArguments(args, c.readable(func(file item) error { return c.copyTo(c.out, file) }))
}

func text(c *call, args []string) error {
	return c.forArguments(args, c.readable(func(file item) error {
		if file.IsDir {
			return cannotReadFolder(file)
		}
		open, err := c.Storage.Open(file.URI)
		if err != nil {
			return err
		}
		defer open.Close()
		input := container.File{Input: format.Input{URI: file.URI, Size: open.Size()}, ReaderAt: open}
		return diag.Locate(show.Text(c.ctx, c.out, input), diag.Position{File: file.shown})
	}))
}

func cannotReadFolder(folder item) error {
	return pathError(folder.shown, isDirectory).WithHint("Name the files in it: '%s/*'", strings.TrimSuffix(folder.shown, "/"))
}

// read passes a file's content to use.
func (c *call) read(file item, use func(io.Reader) error) error {
	if file.IsDir {
		return cannotReadFolder(file)
	}
	open, err := c.Storage.Open(file.URI)
	if err != nil {
		return err
	}
	defer open.Close()
	return use(interruptible{c.ctx, storage.Content(open)})
}

func (c *call) copyTo(w io.Writer, file item) error {
	return c.read(file, func(content io.Reader) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// interruptible fails once its context ends. It checks after reading, so that
// the end of a pipe whose writer the same Ctrl-C killed does not pass for the
// end of the data.
type interruptible struct {
	ctx  context.Context
	from io.Reader
}

func (r interruptible) Read(data []byte) (int, error) {
	n, err := r.from.Read(data)
	if r.ctx.Err() != nil {
		return 0, r.ctx.Err()
	}
	return n, err
}

// WriteTo keeps the source's own way of copying, if it has one.
func (r interruptible) WriteTo(w io.Writer) (int64, error) {
	if source, ok := r.from.(io.WriterTo); ok {
		return source.WriteTo(interruptibleWriter{r.ctx, w})
	}
	return io.Copy(w, struct{ io.Reader }{r})
}

type interruptibleWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptibleWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}

// produced passes what produce writes to use. An interruption ends use even
// while produce is waiting for input.
func (c *call) produced(produce func(io.Writer) error, use func(io.Reader) error) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(c.ctx, func() { writer.CloseWithError(c.ctx.Err()) })()
	go func() { writer.CloseWithError(produce(writer)) }()
	return use(interruptible{c.ctx, reader})
}
