package show

import (
	"bytes"
	"context"
	"io"

	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/stoppable"
)

// kind is how a file is stored: in a container, compressed or neither.
type kind struct {
	formats.Spec
	compression *codec.Codec
}

// kindOf knows containers and gzip by their first bytes and other codecs by suffix, as Hadoop's Display.Text does.
func kindOf(file container.File) (kind, error) {
	start, err := file.Read(nil, 0, min(file.Size, formats.MagicBytes))
	if err != nil {
		return kind{}, err
	}
	end, err := file.Read(nil, file.Size-int64(len(start)), int64(len(start)))
	if err != nil {
		return kind{}, err
	}
	// Text may begin with the letters of ORC or PAR1, but a container has control characters near its ends.
	binary := bytes.ContainsFunc(append(end, start...), func(c rune) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' })
	if spec, found := formats.Detect(start); found && binary {
		return kind{Spec: spec}, nil
	}
	name := file.URI
	if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		name = ".gz"
	}
	compression, _ := codec.ForName(name)
	return kind{compression: compression}, nil
}

// content returns the bytes of a file that is not a container.
func (k kind) content(file container.File) (io.ReadCloser, error) {
	raw := io.NewSectionReader(file, 0, file.Size)
	if k.compression == nil {
		return io.NopCloser(raw), nil
	}
	return k.compression.NewReader(raw)
}

// withContent passes the content to use.
func (k kind) withContent(file container.File, use func(io.Reader) error) error {
	content, err := k.content(file)
	if err != nil {
		return err
	}
	defer content.Close()
	return use(content)
}

// open finds a file's kind, and has its reads fail once ctx ends.
func open(ctx context.Context, file *container.File) (kind, error) {
	file.ReaderAt = stoppable.ReaderAt(ctx, file.ReaderAt)
	return kindOf(*file)
}
