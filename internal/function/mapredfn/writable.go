package mapredfn

import (
	"encoding/binary"
	"fmt"

	"github.com/sengi-project/sengi/internal/format/typedbytes"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func eachWritable(spell func(dst []byte, v *vector.Vector, row int) []byte) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		for row := range out.Len() {
			out.SetAppended(row, spell(out.Data(), args[0], row))
		}
		return nil
	}
}

// AppendString is ToString for one row.
func AppendString(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, "(null)"...)
	case v.Type.Kind == vector.Bytes:
		return fmt.Appendf(dst, "% x", v.Bytes(row))
	default:
		return javalike.AppendScalar(dst, v.Type, v, row)
	}
}

func appendTyped(dst []byte, v *vector.Vector, row int) []byte {
	return typedbytes.Append(dst, v.Value(row))
}

// toRaw follows RawBytesInputWriter: a BytesWritable gives its content, and any other its serialized form.
func toRaw(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	encoding := writable.Fixed
	switch args[0].Type.Kind {
	case vector.Bytes:
		encoding = writable.Raw
	case vector.String:
		encoding = writable.Text
	case vector.Null:
		encoding = writable.Nothing
	default:
	}
	var cells writable.Cells
	encoding.Encode(args[0], args[0].Type, nil, &cells)
	for row := range out.Len() {
		value := cells.Bytes(row)
		out.SetAppended(row, append(binary.BigEndian.AppendUint32(out.Data(), uint32(len(value))), value...))
	}
	return nil
}
