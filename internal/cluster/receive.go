package cluster

import (
	"context"
	"maps"
	"strconv"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// The engine reads a set of pages as it does a table, so filters and joins' keys reach those scans too.
// The scan's one split has the size of the rows, their first portion as its Offset, and their last, counted from that, as its Task.
const pagesDriver = "pages"

func scanOfSet(set int, columns []expr.Column, bytes int64, portions int) *plan.Scan {
	scan := &plan.Scan{Table: &connector.Table{Driver: pagesDriver, Name: strconv.Itoa(set)}, Splits: []format.Split{{Length: bytes, Task: portions - 1}}}
	for i, column := range columns {
		scan.Fields = append(scan.Fields, plan.ScanField{Column: column, Index: i})
	}
	return scan
}

// setOf tells which set of pages a node reads, if any.
func setOf(n plan.Node) (set int, reads bool) {
	scan, ok := n.(*plan.Scan)
	if !ok || scan.Table == nil || scan.Table.Driver != pagesDriver {
		return 0, false
	}
	set, err := strconv.Atoi(scan.Table.Name)
	return set, err == nil
}

// driversFor adds to some drivers the one that serves a plan's scans of the store.
func (s *pageStore) driversFor(p *plan.Plan, others connector.Drivers) connector.Drivers {
	driver := pageDriver{sources: map[*connector.Table]pageSource{}}
	plan.Walk(p, func(n plan.Node) {
		if set, reads := setOf(n); reads {
			source := pageSource{pages: s.sets[set]}
			for _, column := range n.Columns() {
				source.types = append(source.types, column.Type)
			}
			driver.sources[n.(*plan.Scan).Table] = source
		}
	})
	all := connector.Drivers{pagesDriver: driver}
	maps.Copy(all, others)
	return all
}

// pageDriver has only the method that the engine's scans call.
type pageDriver struct {
	connector.Driver
	sources map[*connector.Table]pageSource
}

func (d pageDriver) NewSource(_ context.Context, table *connector.Table, request format.Request) (format.Source, error) {
	source := d.sources[table]
	for i := 0; i < len(source.pages) && len(request.Splits) > 0; i++ {
		source.splits = append(source.splits, format.Split{Task: source.pages[i].portion - int(request.Splits[0].Offset)})
	}
	return source, nil
}

// pageSource makes a chunk of each page.
type pageSource struct {
	pages  []storedPage
	types  []*vector.Type
	splits []format.Split
}

func (s pageSource) Chunks() int                   { return len(s.splits) }
func (s pageSource) Split(chunk int) *format.Split { return &s.splits[chunk] }
func (s pageSource) Warning() error                { return nil }

func (s pageSource) NewReader(format.Reporter) format.Reader {
	return &pageReader{pages: s.pages, batch: vector.NewBatch(s.types)}
}

// pageReader is also the block of the page that it has read.
type pageReader struct {
	pages []storedPage
	pager memory.Pager
	coder pageCoder
	batch *vector.Batch
}

func (r *pageReader) Read(chunk int, visit func(format.Block) error) error {
	payload, err := r.pager.Bytes(r.pages[chunk].Page)
	if err == nil {
		err = r.coder.decode(payload, r.batch)
	}
	if err != nil {
		return err
	}
	return visit(r)
}

func (r *pageReader) Close() error           { return nil }
func (r *pageReader) Rows() int              { return r.batch.Rows }
func (r *pageReader) Origin() *vector.Origin { return nil }

func (r *pageReader) Field(index int, _ *vector.Type, rows vector.Selection, out *vector.Vector) {
	out.Take(r.batch.Columns[index], rows)
}
