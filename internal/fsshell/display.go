package fsshell

import (
	"context"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/stoppable"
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
	return use(stoppable.Reader(c.ctx, storage.Content(open)))
}

func (c *call) copyTo(w io.Writer, file item) error {
	return c.read(file, func(content io.Reader) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// produced passes what produce writes to use. An interruption ends use even
// while produce is waiting for input.
func (c *call) produced(produce func(io.Writer) error, use func(io.Reader) error) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(c.ctx, func() { writer.CloseWithError(c.ctx.Err()) })()
	go func() { writer.CloseWithError(produce(writer)) }()
	return use(stoppable.Reader(c.ctx, reader))
}
