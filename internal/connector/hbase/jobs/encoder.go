package jobs

import (
	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/connector/hbase/mapping"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/vector"
)

// NewEncoder implements connector.Driver.
func (*Driver) NewEncoder(use *connector.Table) (connector.Encoder, error) {
	table, err := mapping.Of(use)
	return &encoder{table: table}, err
}

// encoder makes a mutation of each row.
type encoder struct {
	table    *mapping.Table
	mutation hbase.Mutation
	// numbers holds the current row's values that are not text.
	numbers []byte
}

func (e *encoder) Append(dst []byte, batch *vector.Batch) (_ []byte, err error) {
	for row := range batch.Rows {
		if err := e.fill(batch, row); err != nil {
			return dst, err
		}
		switch m := &e.mutation; {
		case len(m.Cells) > 0 || m.Kind == hbase.Delete:
			if dst, err = AppendMutation(dst, m); err != nil {
				return dst, err
			}
		case e.table.Hive:
			return dst, diag.New(diag.BadData, "the row %s has only nulls beside its key, and HBase cannot hold a row with no cell", hbase.Printable(m.Row)).
				WithHint("Leave such rows out with WHERE, or give a column a value with COALESCE.")
		}
	}
	return dst, nil
}

func (e *encoder) fill(batch *vector.Batch, row int) error {
	m := &e.mutation
	*m, e.numbers = hbase.Mutation{Cells: m.Cells[:0], Timestamp: hbase.Latest}, e.numbers[:0]
	for field, v := range batch.Columns {
		column := &e.table.Columns[field]
		if v.IsNull(row) {
			if column.HasCells() {
				continue
			}
			what := map[mapping.Role]string{mapping.Key: "key", mapping.Timestamp: "timestamp", mapping.Tombstone: "tombstone"}[column.Role]
			return diag.New(diag.BadData, "the %s of a row for HBase is null", what).WithHint("Filter such rows out first. Nothing was written.")
		}
		switch column.Role {
		case mapping.Cell:
			m.Cells = append(m.Cells, hbase.Cell{Family: column.Family, Qualifier: column.Qualifier, Value: e.bytes(v, row)})
		case mapping.Family:
			keys, values, span := v.Child(0).Child(0), v.Child(0).Child(1), v.Spans()[row]
			for entry := int(span.Offset); entry < int(span.End()); entry++ {
				if !keys.IsNull(entry) && !values.IsNull(entry) {
					m.Cells = append(m.Cells, hbase.Cell{Family: column.Family, Qualifier: e.bytes(keys, entry), Value: e.bytes(values, entry)})
				}
			}
		case mapping.Timestamp:
			if v.Type.Kind == vector.Int64 {
				m.Timestamp = vector.Cells[int64](v)[row]
			} else {
				m.Timestamp = millisOf(vector.Cells[vector.Instant](v)[row], e.table.LocalTime)
			}
		case mapping.Tombstone:
			if vector.Cells[bool](v)[row] {
				m.Kind = hbase.Delete
			}
		default:
			m.Row = e.bytes(v, row)
		}
	}
	if e.table.PutTime != nil {
		m.Timestamp = *e.table.PutTime
	} else if e.table.Hive && m.Timestamp < 0 {
		m.Timestamp = hbase.Latest
	}
	if m.Kind == hbase.Delete {
		m.Cells = m.Cells[:0]
	}
	for i := range m.Cells {
		m.Cells[i].Timestamp = m.Timestamp
	}
	return nil
}

func (e *encoder) bytes(v *vector.Vector, row int) []byte {
	if v.Type.Kind.IsText() {
		return v.Bytes(row)
	}
	start := len(e.numbers)
	if v.Type.Kind == vector.Decimal {
		e.numbers = appendDecimal(e.numbers, vector.Cells[vector.Int128](v)[row], v.Type.Scale)
	} else {
		e.numbers = mapping.AppendValue(e.numbers, v, row)
	}
	return e.numbers[start:]
}

// appendDecimal drops the zeros that end a fraction, as Hive does, so that equal keys have equal bytes.
func appendDecimal(dst []byte, value vector.Int128, scale uint8) []byte {
	value, digits := javalike.StripTrailingZeros(value, int(scale))
	return writable.AppendDecimal(dst, value, uint8(digits))
}
