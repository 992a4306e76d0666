package orc

import (
	"cmp"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/simd"
	"github.com/sengi-project/sengi/internal/vector"
)

// table is an open file.
type table struct {
	*tail
	// row is the struct of the columns that a scan sees.
	row  *column
	zone string
	// stripeStatistics has a message for each stripe of a file that has several.
	stripeStatistics []message
	// transactions is set for a file of a Snapshot.
	transactions *transactions
}

// rootless is the id of the struct that is put around a file whose own type is not one.
const rootless = -1

func openTable(file container.File, f *Format) *table {
	t := &table{tail: readTail(file), zone: cmp.Or(f.Zone, "UTC")}
	t.proleptic = t.proleptic || f.AssumeProleptic && !t.statesCalendar
	if t.row = t.root; t.root.kind != kindStruct {
		t.row = &column{id: rootless, kind: kindStruct, Type: vector.StructOf(vector.Field{Name: "_col0", Type: t.root.Type}), children: []*column{t.root}}
	}
	if len(t.stripes) > 1 {
		t.stripeStatistics = (&input{File: file, compression: t.compression}).message(t.metadata).repeated(1)
	}
	return t
}

// Schema is a struct of the file's columns.
func (t *table) Schema() *vector.Type { return t.row.Type }

// scan is one query of a table.
type scan struct {
	*table
	filter *format.Predicate
	// root is the tree to decode, which holds just the columns that are wanted.
	root      *column
	batchRows int
	assembly  bool
	rowIDs    bool
}

// Pieces gives each stripe to the range that holds its first byte.
func (t *table) Pieces(from, to int64, query container.Query) (pieces []container.Piece, err error) {
	defer diag.Recover(&err)
	s := t.newScan(query)
	if s.rulesOut(t.statistics, t.rows) {
		return nil, nil
	}
	// A cut costs each stream about one block that is decompressed twice, so there are few.
	pieceRows := t.rows
	if query.Readers > 1 {
		pieceRows = max(t.rows/int64(4*query.Readers), int64(query.ChunkBytes/2), t.stride, 1)
	}
	for i, st := range t.stripes {
		if st.start < from || st.start >= to || st.rows == 0 {
			continue
		}
		if s.filter != nil && len(t.stripeStatistics) == len(t.stripes) && s.rulesOut(t.stripeStatistics[i].repeated(1), st.rows) {
			continue
		}
		shared := &stripeScan{scan: s, stripe: st}
		groups := shared.groups()
		count := min((st.rows+pieceRows/2)/pieceRows, groups, int64(4*query.Readers))
		count = max(count, 1)
		for part := range count {
			pieces = append(pieces, func(file container.File, visit func(*vector.Batch) error) error {
				return shared.read(file, groups*part/count, groups*(part+1)/count, visit)
			})
		}
	}
	return pieces, nil
}

func (t *table) newScan(query container.Query) *scan {
	var wanted []*column
	for _, c := range query.Columns {
		wanted = append(wanted, t.row.children[c.Index].as(c.Want))
	}
	s := &scan{table: t, filter: query.Filter, root: t.row.withChildren(wanted), assembly: !query.Portable && simd.HasAssembly(), rowIDs: query.RowIDs}
	if t.transactions != nil {
		s.root = t.transactions.wrap(t.root, s.root)
	}
	s.batchRows = t.pickBatchRows(s.root)
	return s
}

// as returns the column with the type that is wanted, if decoding can give that
// directly. Each stored decimal has its own scale, and so is rounded only once.
func (c *column) as(want *vector.Type) *column {
	if c.kind != kindDecimal || want == nil || want.Kind != vector.Decimal {
		return c
	}
	changed := *c
	changed.Type = want
	return &changed
}

// rulesOut applies the filter to the statistics of a file or a stripe.
func (s *scan) rulesOut(statistics []message, rows int64) bool {
	return s.filter.RulesOut(func(field int) format.Statistics {
		if c := s.row.children[field]; c.id < len(statistics) {
			return s.trust(c, statistics[c.id], rows, false)
		}
		return format.Statistics{}
	})
}

func loadZone(id string) *javalike.Zone {
	// Like Java, this takes an unknown zone for GMT.
	zone, _ := javalike.LoadZone(id)
	return zone
}
