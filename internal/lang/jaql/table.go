package jaql

import (
	"fmt"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/vector"
)

// cellsRow is printRow for a table.
const cellsRow = "jaql:cells"

func (b *binder) asCells(row *expr.Expr, schema *jaqlfn.Schema) *expr.Expr {
	return expr.Call(cellsRow, vector.Of(vector.Bytes), b.printed(row, schema).Args...)
}

func newCellPrinter(function.Call) (function.Kernel, error) {
	return printing(func(line []byte, values *vector.Vector, row int, schema *jaqlfn.Schema) []byte {
		return appendCells(line, jaqlfn.Get(values, row), schema)
	}), nil
}

// appendCells gives a record's fields as named cells, and any other value as one.
func appendCells(line []byte, v jaqlfn.Value, schema *jaqlfn.Schema) []byte {
	record, ok := v.(jaqlfn.Record)
	if !ok {
		record = jaqlfn.Record{{Name: "value", Value: v}}
	}
	for i, field := range jaqlfn.AsPrinted(record, schema) {
		var text []byte
		switch field.Value.(type) {
		case nil:
		case string, vector.Zoned:
			text = jaqlfn.AppendText([]byte{}, field.Value)
		default:
			text = jaqlfn.AppendCompact(nil, field.Value)
		}
		for part, cell := range [][]byte{[]byte(field.Name), []byte(jaqlfn.TypeName(field.Value)), text} {
			line = cells.Append(line, 3*i+part, cell)
		}
	}
	return line
}

// tabulate is print for Config.Tables. An array's elements are rows, and any other value is one.
func (b *binder) tabulate(v value, schema *jaqlfn.Schema) {
	start := func() *cells.Writer {
		return cells.NewWriter(b.config.Tables(fmt.Sprint("line ", b.position().Line)), cells.Layout{Named: true})
	}
	if _, isStream := v.(*stream); !isStream {
		whole := b.constant(v)
		if _, isArray := whole.([]jaqlfn.Value); !isArray {
			_, err := start().Write(append(appendCells(nil, whole, schema), '\n'))
			b.check(err)
			return
		}
		v = known(whole)
	}
	if schema != nil {
		schema = schema.Elements()
	}
	rows := b.asStream(v)
	b.send(rows, b.asCells(b.expr(rows.row), schema), start())
}
