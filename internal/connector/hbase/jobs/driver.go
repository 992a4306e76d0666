// Package jobs lets jobs scan and write HBase tables: it is the connector.Driver that follows a
// mapping.Table, and has the checks and the staged form of mutations that tools share.
package jobs

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/connector/hbase/mapping"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

// Driver implements connector.Driver. Only the readers and encoders that it makes are for several goroutines.
type Driver struct {
	// Connect is called at most once with success.
	Connect func(context.Context) (hbase.Client, error)
	// Memory is the job's budget.
	Memory int64
	client hbase.Client
}

// open connects, and checks that a table is as its use expects.
func (d *Driver) open(ctx context.Context, use *connector.Table, writes bool) (*mapping.Table, error) {
	table, err := mapping.Of(use)
	if err == nil && d.client == nil {
		d.client, err = d.Connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	return table, Check(ctx, d.client, hbase.TableName(use.Name), table.Families(), writes)
}

// Close implements connector.Driver.
func (d *Driver) Close() error {
	if d.client == nil {
		return nil
	}
	return d.client.Close()
}

// largeTable is the size that is assumed of a table which is not small. HBase has no cheap way to tell.
const largeTable = 256 << 20

// Size implements connector.Driver. It counts the cells that the mapping has, until they are no longer small.
func (d *Driver) Size(ctx context.Context, use *connector.Table, small int64) (size int64, err error) {
	table, err := d.open(ctx, use, false)
	if err != nil {
		return 0, err
	}
	// cellBytes stands for the key and the timestamp that a stored cell has.
	const cellBytes = 32
	err = readPages(ctx, d.client, hbase.TableName(use.Name), table, func(rows []hbase.Row) bool {
		for _, row := range rows {
			for _, cell := range row.Cells {
				size += int64(cellBytes + len(row.Key) + len(cell.Qualifier) + len(cell.Value))
			}
		}
		return size <= small
	})
	if size > small {
		size = max(size, largeTable)
	}
	return size, err
}

// CheckWrite implements connector.Driver.
func (d *Driver) CheckWrite(ctx context.Context, use *connector.Table) error {
	_, err := d.open(ctx, use, true)
	return err
}

// Send implements connector.Driver.
func (d *Driver) Send(ctx context.Context, use *connector.Table, encoded io.Reader) error {
	if err := d.CheckWrite(ctx, use); err != nil {
		return err
	}
	return Send(ctx, d.client, hbase.TableName(use.Name), encoded, d.Memory)
}

// Check says in a job's terms why a table cannot be read or written, or which of some families it lacks.
func Check(ctx context.Context, client hbase.Client, name hbase.TableName, families []string, writes bool) error {
	if guarded, ok := client.(interface{ MayWrite() error }); ok && writes {
		return guarded.MayWrite()
	}
	table, err := client.Table(ctx, name)
	switch {
	case errors.Is(err, hbase.TableNotFound):
		return missingTable(ctx, client, name, families)
	case err != nil:
		return err
	case table.Disabled:
		return diag.Errorf("the HBase table %s is disabled", name).WithHint("In hbase shell: enable '%s'", name)
	case writes && strings.EqualFold(table.Attributes[hbase.AttrReadOnly], "true"):
		return diag.Errorf("the HBase table %s is read-only", name).WithHint("In hbase shell: alter '%s', READONLY => 'false'", name)
	}
	missing := slices.IndexFunc(families, func(family string) bool { return table.Family(family) == nil })
	if missing < 0 {
		return nil
	}
	var has []string
	for _, family := range table.Families {
		has = append(has, family.Name)
	}
	return diag.Errorf("the HBase table %s has no column family %q", name, families[missing]).WithHint("It has %s.", strings.Join(has, ", "))
}

func missingTable(ctx context.Context, client hbase.Client, name hbase.TableName, families []string) error {
	missing := diag.Errorf("there is no HBase table %s", name)
	// The list only improves the hint.
	tables, _ := client.Tables(ctx)
	var names []string
	for _, table := range tables {
		names = append(names, string(table.Name))
	}
	if len(families) > 0 {
		missing = missing.WithHint("In hbase shell: create '%s', '%s'", name, strings.Join(families, "', '"))
	}
	return missing.Suggest(string(name), names)
}

// Create makes a table whose families have the default attributes.
func Create(ctx context.Context, client hbase.Client, name hbase.TableName, families []string) error {
	table := hbase.Table{Name: name}
	for _, family := range families {
		table.Families = append(table.Families, hbase.Family{Name: family})
	}
	return client.CreateTable(ctx, table, nil)
}

// Drop deletes a table, whether it is enabled, disabled or gone.
func Drop(ctx context.Context, client hbase.Client, name hbase.TableName) error {
	err := client.DisableTable(ctx, name)
	if err == nil || errors.Is(err, hbase.TableNotEnabled) {
		err = client.DeleteTable(ctx, name)
	}
	if errors.Is(err, hbase.TableNotFound) {
		return nil
	}
	return err
}
