package hivefn

import (
	"bytes"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/lazybinary"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// UnpackRow reads a line of a text file as LazyBinarySerDe's form of a struct, and PackRow undoes that.
const UnpackRow, PackRow = "hive.unpack_row", "hive.pack_row"

func lazyBinaryFunctions() []function.Scalar {
	return []function.Scalar{
		{Declaration: function.Declaration{Name: UnpackRow}, Fallible: true, New: newUnpackRow},
		{Declaration: function.Declaration{Name: PackRow}, Fallible: true, New: newPackRow},
	}
}

func newUnpackRow(call function.Call) (function.Kernel, error) {
	coder, err := lazybinary.New(call.Result, javalike.DefaultZone())
	var cells writable.Cells
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		cells.Reset()
		for row := range args[0].Len() {
			cells.Add(append(cells.Data, args[0].Bytes(row)...))
		}
		if err := coder.Decode(cells, out); err != nil {
			return diag.New(diag.BadData, "a line is not a row of LazyBinarySerDe: %w", err)
		}
		return nil
	}, err
}

func newPackRow(call function.Call) (function.Kernel, error) {
	coder, err := lazybinary.New(call.Args[0], javalike.DefaultZone())
	var cells writable.Cells
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		cells.Reset()
		if coder.Encode(args[0], &cells); bytes.ContainsAny(cells.Data, "\r\n") {
			return diag.Errorf("LazyBinarySerDe's form of a row holds a line end, which would cut it in two in a text file").
				WithHint("Make the table STORED AS SEQUENCEFILE.")
		}
		return writable.Raw.Decode(cells, out.Type, nil, out)
	}, err
}
