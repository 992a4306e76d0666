package jaql

import (
	"io"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/vector"
)

// newPrinter takes an element and its schema or null. Each row's text ends in a comma.
func newPrinter(function.Call) (function.Kernel, error) {
	return printing(func(dst []byte, elements *vector.Vector, row int, schema *jaqlfn.Schema) []byte {
		return append(jaqlfn.AppendPrettyRow(append(dst, "  "...), elements, row, schema, 2), ',')
	}), nil
}

func printing(appendRow func(dst []byte, elements *vector.Vector, row int, schema *jaqlfn.Schema) []byte) function.Kernel {
	var schema *jaqlfn.Schema
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		if schema == nil && out.Len() > 0 {
			schema, _ = jaqlfn.Get(args[1], 0).(*jaqlfn.Schema)
		}
		out.AppendEach(nil, func(dst []byte, row int) []byte { return appendRow(dst, args[0], row, schema) })
		return nil
	}
}

// arrayWriter puts brackets round a printer's lines. It holds back the comma and the line end of the latest.
type arrayWriter struct {
	to      io.Writer
	started bool
	held    []byte
}

func (w *arrayWriter) Write(lines []byte) (int, error) {
	const separator = len(",\n")
	if len(lines) > 0 && !w.started {
		w.started, w.held = true, append(w.held, "[\n"...)
	}
	w.held = append(w.held, lines...)
	ready := max(len(w.held)-separator, 0)
	_, err := w.to.Write(w.held[:ready])
	w.held = append(w.held[:0], w.held[ready:]...)
	return len(lines), err
}

func (w *arrayWriter) end() error {
	text := "[]\n"
	if w.started {
		text = "\n]\n"
	}
	_, err := io.WriteString(w.to, text)
	return err
}

// print gives a record's fields in the order of its schema, and those that it lacks by name.
func (b *binder) print(v value, schema *jaqlfn.Schema) {
	rows, ok := v.(*stream)
	if !ok {
		_, err := b.results.Write(append(jaqlfn.AppendPretty(nil, b.constant(v), schema, 0), '\n'))
		b.check(err)
		return
	}
	if schema != nil {
		schema = schema.Elements()
	}
	lines := &arrayWriter{to: b.results}
	b.send(rows, b.printed(b.expr(rows.row), schema), lines)
	b.check(lines.end())
}
