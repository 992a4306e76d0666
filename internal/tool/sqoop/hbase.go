package sqoop

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/connector"
	hbaseconnector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/jobs"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/vector"
)

const hbaseOptions = "hbase-table= column-family= hbase-row-key= hbase-create-table hbase-bulkload "

// hbaseTable is a destination that follows ToStringPutTransformer. It changes nothing before its commit.
type hbaseTable struct {
	*transfer
	client hbase.Client
	name   hbase.TableName
	family string
	// keyColumns are joined to make a row's key, and stored lists the columns that become cells.
	keyColumns, stored []int
	qualifiers         [][]byte

	// stages has one for each task, so that rows with the same key are written in a fixed order.
	mutex  sync.Mutex
	stages map[int]*connector.Stage
}

func (t *transfer) beginHBase() (_ *hbaseTable, err error) {
	h := &hbaseTable{transfer: t, name: hbase.TableName(t.get("hbase-table")), family: t.get("column-family"), stages: map[int]*connector.Stage{}}
	if err := cmp.Or(h.name.Check(), hbase.Family{Name: h.family}.Check(), h.chooseColumns()); err != nil {
		return nil, err
	}
	if h.client, err = hbaseconnector.Connect(t.ctx, t.Settings); err != nil {
		return nil, err
	}
	if !t.has("hbase-create-table") {
		if err := jobs.Check(t.ctx, h.client, h.name, []string{h.family}, true); err != nil {
			h.abort()
			return nil, diag.From(err).WithHint("%s\n--hbase-create-table makes a missing table or family.", diag.From(err).Hint)
		}
	}
	return h, nil
}

func (h *hbaseTable) chooseColumns() error {
	names := h.list("hbase-row-key")
	switch {
	case len(names) > 0:
	case h.has("split-by"):
		names = []string{h.get("split-by")}
	case len(h.keys) == 1:
		names = h.keys
	case len(h.keys) > 1:
		return diag.Errorf("the primary key of %s has several columns, and Sqoop would keep only one row for each value of the first", h.Table).
			WithHint("Write --hbase-row-key %s.", strings.Join(h.keys, ","))
	default:
		return diag.Errorf("Could not determine the row-key column").WithHint("Name it with --hbase-row-key.")
	}
	for _, name := range names {
		i, err := findColumn(h.Columns, name, "hbase-row-key")
		if err != nil {
			return err
		}
		h.keyColumns = append(h.keyColumns, i)
	}
	for i, column := range h.Columns {
		if h.qualifiers = append(h.qualifiers, []byte(column.Name)); !slices.Contains(h.keyColumns, i) || h.isOn("sqoop.hbase.add.row.key") {
			h.stored = append(h.stored, i)
		}
	}
	if len(h.stored) == 0 {
		return diag.Errorf("every column is part of the row key, so HBase would get no cell").WithHint("-D sqoop.hbase.add.row.key=true stores them as cells too.")
	}
	return nil
}

func (h *hbaseTable) part(task int) (part, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.stages[task] = &connector.Stage{ScratchDir: h.Storage.ScratchDir}
	return &hbasePart{hbaseTable: h, stage: h.stages[task]}, nil
}

func (h *hbaseTable) commit(*storage.Namespace) error {
	if h.has("hbase-create-table") {
		if err := h.create(h.ctx); err != nil {
			return err
		}
	}
	var staged []io.Reader
	for _, task := range slices.Sorted(maps.Keys(h.stages)) {
		staged = append(staged, h.stages[task].Reader())
	}
	return jobs.Send(h.ctx, h.client, h.name, io.MultiReader(staged...), h.Settings.Memory)
}

// create makes the table or its family, if that is missing.
func (h *hbaseTable) create(ctx context.Context) error {
	table, err := h.client.Table(ctx, h.name)
	switch {
	case errors.Is(err, hbase.TableNotFound):
		h.say("Creating missing HBase table %s", h.name)
		return jobs.Create(ctx, h.client, h.name, []string{h.family})
	case err == nil && table.Family(h.family) == nil:
		h.say("Creating missing column family %s", h.family)
		table.Families = append(table.Families, hbase.Family{Name: h.family})
		err = h.client.ModifyTable(ctx, table)
	}
	return cmp.Or(err, jobs.Check(ctx, h.client, h.name, nil, true))
}

func (h *hbaseTable) abort() {
	// The scratch space goes with the run, and what was sent has been acknowledged.
	for _, stage := range h.stages {
		_ = stage.Close()
	}
	_ = h.client.Close()
}

// hbasePart makes a put of each row's values, and a delete of the newest cells where it has nulls.
type hbasePart struct {
	*hbaseTable
	stage        *connector.Stage
	put, delete  hbase.Mutation
	staged, text []byte
}

func (p *hbasePart) close() error { return nil }

func (p *hbasePart) write(batch *vector.Batch) (err error) {
	p.staged = p.staged[:0]
	for row := range batch.Rows {
		if err := p.fill(batch, row); err != nil {
			return err
		}
		for _, m := range [...]*hbase.Mutation{&p.put, &p.delete} {
			if len(m.Cells) > 0 && err == nil {
				p.staged, err = jobs.AppendMutation(p.staged, m)
			}
		}
		if err != nil {
			return diag.From(err).WithHint("Nothing was written to HBase.")
		}
	}
	_, err = p.stage.Write(p.staged)
	return err
}

func (p *hbasePart) fill(batch *vector.Batch, row int) error {
	p.text = p.text[:0]
	for n, i := range p.keyColumns {
		if batch.Columns[i].IsNull(row) {
			return diag.New(diag.BadData, "Could not insert row with null value for row-key column: %s", p.Columns[i].Name).WithHint("Leave such rows out with --where.")
		} else if n > 0 {
			p.text = append(p.text, '_')
		}
		p.appendText(batch, i, row)
	}
	p.put, p.delete = hbase.Mutation{Row: p.text, Cells: p.put.Cells[:0]}, hbase.Mutation{Kind: hbase.Delete, Row: p.text, Cells: p.delete.Cells[:0]}
	for _, i := range p.stored {
		cell := hbase.Cell{Family: p.family, Qualifier: p.qualifiers[i], Timestamp: hbase.Latest}
		if batch.Columns[i].IsNull(row) {
			cell.Type = hbase.TypeDelete
			p.delete.Cells = append(p.delete.Cells, cell)
		} else {
			cell.Value = p.appendText(batch, i, row)
			p.put.Cells = append(p.put.Cells, cell)
		}
	}
	return nil
}

// appendText adds a value's toString to the row's text, and returns it.
func (p *hbasePart) appendText(batch *vector.Batch, i, row int) []byte {
	start, value := len(p.text), batch.Columns[i].Bytes(row)
	if p.Columns[i].Class.IsBinary() {
		p.text = appendSpacedHex(p.text, value)
	} else {
		p.text = append(p.text, value...)
	}
	return p.text[start:]
}
