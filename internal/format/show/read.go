package show

import (
	"context"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/vector"
)

// Read passes the rows of a container, with their struct type, to rows. It passes any other file, decompressed, to text.
func Read(ctx context.Context, file container.File, rows func(*vector.Type, *vector.Batch) error, text func(io.Reader) error) (err error) {
	defer diag.Recover(&err)
	k, err := open(ctx, &file)
	if err != nil {
		return err
	}
	if k.Container() == nil {
		return k.withContent(file, text)
	}
	table, err := k.Container().Open(file)
	if err != nil {
		return err
	}
	return container.ReadAll(file, table, true, func(batch *vector.Batch) error { return rows(table.Schema(), batch) })
}

// Container returns the binary format of a file, if it is not text.
func Container(file container.File) (_ formats.Spec, found bool, err error) {
	k, err := kindOf(file)
	return k.Spec, k.Container() != nil, err
}
