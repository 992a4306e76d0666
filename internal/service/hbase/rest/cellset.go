package rest

import (
	"encoding/base64"
	"encoding/xml"
	"net/http"
	"strconv"

	"github.com/sengi-project/sengi/internal/service/hbase/gateway"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

type (
	cellSet struct {
		XMLName xml.Name  `xml:"CellSet" json:"-"`
		Rows    []rowForm `xml:"Row" json:"Row"`
	}
	rowForm struct {
		Key   encoded    `xml:"key,attr" json:"key"`
		Cells []cellForm `xml:"Cell" json:"Cell"`
	}
	cellForm struct {
		Column    encoded `xml:"column,attr" json:"column"`
		Timestamp *whole  `xml:"timestamp,attr" json:"timestamp"`
		Value     encoded `xml:",chardata" json:"$"`
	}
)

func (s *cellSet) field(f protoField) error {
	if f.number != 1 {
		return nil
	}
	s.Rows = append(s.Rows, rowForm{})
	return f.into(s.Rows[len(s.Rows)-1].field)
}

func (r *rowForm) field(f protoField) error {
	switch f.number {
	case 1:
		r.Key = f.data
	case 2:
		r.Cells = append(r.Cells, cellForm{})
		return f.into(r.Cells[len(r.Cells)-1].field)
	}
	return nil
}

func (c *cellForm) field(f protoField) error {
	switch f.number {
	case 2:
		c.Column = f.data
	case 3:
		c.Timestamp = new(f.integer)
	case 4:
		c.Value = f.data
	}
	return nil
}

// rowWriter sends a CellSet as its rows come, so that a table of any size takes little memory.
type rowWriter struct {
	reply http.ResponseWriter
	kind  string
	rows  int
	// begun is set once it is too late for another status.
	begun bool

	out          []byte
	column       []byte
	cell, nested message
}

// flushAt is the size at which rows are sent.
const flushAt = 64 << 10

func cellSetTypes() []string { return []string{xmlType, jsonType, protobufType, protobufIETFType} }

// binaryFirst gives a bare value to a client that accepts anything, as the original does.
func binaryFirst() []string { return append([]string{binaryType}, cellSetTypes()...) }

func (x *exchange) rowWriter(kind string) *rowWriter {
	return &rowWriter{reply: x.reply, kind: kind, out: []byte(map[string]string{xmlType: xmlHeader + "<CellSet>", jsonType: `{"Row":[`}[kind])}
}

func (w *rowWriter) text(text string)   { w.out = append(w.out, text...) }
func (w *rowWriter) base64(data []byte) { w.out = base64.StdEncoding.AppendEncode(w.out, data) }

// rowSyntax is the text before a row's key, before its cells and after them, and that around a cell's column, timestamp and value.
type rowSyntax struct{ key, cells, rowEnd, column, timestamp, value, cellEnd, separator string }

func (w *rowWriter) write(row hbase.Row) error {
	switch w.kind {
	case xmlType:
		w.writeText(row, &rowSyntax{`<Row key="`, `">`, `</Row>`, `<Cell column="`, `" timestamp="`, `">`, `</Cell>`, ""})
	case jsonType:
		w.writeText(row, &rowSyntax{`{"key":"`, `","Cell":[`, `]}`, `{"column":"`, `","timestamp":`, `,"$":"`, `"}`, ","})
	default:
		w.nested = w.nested[:0].With(1, row.Key)
		for i := range row.Cells {
			cell := &row.Cells[i]
			w.column = gateway.AppendColumn(w.column[:0], cell)
			w.cell = w.cell[:0].With(2, w.column).WithInt(3, cell.Timestamp).With(4, cell.Value)
			w.nested = w.nested.With(2, w.cell)
		}
		w.out = message(w.out).With(1, w.nested)
	}
	if w.rows++; len(w.out) < flushAt {
		return nil
	}
	_, err := w.reply.Write(w.out)
	w.out, w.begun = w.out[:0], true
	return err
}

func (w *rowWriter) writeText(row hbase.Row, syntax *rowSyntax) {
	if w.rows > 0 {
		w.text(syntax.separator)
	}
	w.text(syntax.key)
	w.base64(row.Key)
	w.text(syntax.cells)
	for i := range row.Cells {
		cell := &row.Cells[i]
		if i > 0 {
			w.text(syntax.separator)
		}
		w.text(syntax.column)
		w.column = gateway.AppendColumn(w.column[:0], cell)
		w.base64(w.column)
		w.text(syntax.timestamp)
		w.out = strconv.AppendInt(w.out, cell.Timestamp, 10)
		w.text(syntax.value)
		w.base64(cell.Value)
		w.text(syntax.cellEnd)
	}
	w.text(syntax.rowEnd)
}

// finish ends the set. If it failed midway, the connection is cut, so that no client takes a part for the whole.
func (w *rowWriter) finish(failure error) error {
	if failure != nil && w.begun {
		panic(http.ErrAbortHandler)
	} else if failure != nil {
		return failure
	}
	if w.text(map[string]string{xmlType: "</CellSet>", jsonType: "]}"}[w.kind]); w.rows == 0 && w.kind == xmlType {
		w.out = selfClose(w.out)
	}
	// A client that has gone needs no answer.
	_, _ = w.reply.Write(w.out)
	return nil
}
