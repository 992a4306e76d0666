// Package show prints any file for a person: `hadoop fs -text` and `sengi inspect`.
package show

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// errEnough ends a scan that has shown what was asked for.
var errEnough = errors.New("enough rows")

// Text prints a file as `hadoop fs -text` does. Containers that Hadoop would print raw become JSON lines.
func Text(ctx context.Context, to io.Writer, file container.File) (err error) {
	defer diag.Recover(&err)
	k, err := open(ctx, &file)
	if err != nil {
		return err
	}
	if k.Container() == nil {
		return k.withContent(file, func(content io.Reader) error {
			_, err := io.Copy(to, content)
			return err
		})
	}
	out := bufio.NewWriterSize(to, 64<<10)
	defer func() { err = cmp.Or(ctx.Err(), err, out.Flush()) }()
	writeLine := func(line []byte) error {
		_, err := out.Write(append(line, '\n'))
		return err
	}
	if k.Avro != nil {
		return avro.Values(file, "", func(record any) error { return writeLine(avro.AppendJSON(out.AvailableBuffer(), record, false)) })
	}
	table, err := k.Container().Open(file)
	if err != nil {
		return err
	}
	if k.Sequence != nil {
		return Pairs(file, table, func(key, value []byte) error {
			return writeLine(append(append(append(out.AvailableBuffer(), key...), '\t'), value...))
		})
	}
	return eachRow(file, table, func(row vector.Tuple) error {
		return writeLine(avro.AppendJSON(out.AvailableBuffer(), jsonValue(table.Schema(), row), false))
	})
}

func eachRow(file container.File, table container.Table, visit func(vector.Tuple) error) error {
	values := make(vector.Tuple, len(table.Schema().Fields))
	return container.ReadAll(file, table, true, func(batch *vector.Batch) error {
		for row := range batch.Rows {
			for i, column := range batch.Columns {
				values[i] = column.Value(row)
			}
			if err := visit(values); err != nil {
				return err
			}
		}
		return nil
	})
}

// appendWritable is the toString of the Writable that a value was read from.
func appendWritable(dst []byte, t *vector.Type, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(dst, "(null)"...)
	case string:
		return append(dst, value...)
	case []byte:
		return fmt.Appendf(dst, "% x", value)
	case vector.Days, vector.Instant:
		return appendWritable(dst, t, jsonValue(t, value))
	case float32:
		return javalike.AppendFloat(dst, value)
	case float64:
		return javalike.AppendDouble(dst, value)
	case []vector.Entry:
		dst = append(dst, '{')
		for i, entry := range value {
			dst = appendWritable(append(dst, ", "[:min(2*i, 2)]...), part(t, 0), entry.Key)
			dst = appendWritable(append(dst, '='), part(t, 1), entry.Value)
		}
		return append(dst, '}')
	default:
		return avro.AppendJSON(dst, jsonValue(t, value), false)
	}
}
