package container

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/vector"
)

// ReadAll passes on a file's records in order, on the calling goroutine: with all their columns, or with none, to count them.
func ReadAll(file File, table Table, withColumns bool, visit func(*vector.Batch) error) error {
	query := Query{ChunkBytes: 1 << 20, Readers: 1}
	for i, field := range table.Schema().Fields {
		if withColumns {
			query.Columns = append(query.Columns, Column{i, field.Type})
		}
	}
	pieces, err := table.Pieces(0, file.Size, query)
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = pieces[i](file, visit)
	}
	return err
}

// WriteGroup encodes and writes a group on the calling goroutine, unless it has no rows, and clears it.
func WriteGroup(writer Writer, group *vector.Batch) error {
	if group.Rows == 0 {
		return nil
	}
	defer group.Clear()
	write, err := writer.Encode([]*vector.Batch{group})
	if err != nil {
		return err
	}
	return write()
}

// WithInput opens a file that has been listed for the length of a call, and names it in that call's error.
func WithInput[F format.File](open func(uri string) (F, error), input format.Input, use func(File) error) error {
	opened, err := open(input.URI)
	if err != nil {
		return err
	}
	defer opened.Close()
	return diag.Locate(use(File{Input: input, ReaderAt: opened}), diag.Position{File: input.URI})
}
