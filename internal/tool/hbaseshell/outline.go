package hbaseshell

import (
	"context"
	"slices"

	"github.com/sengi-project/sengi/internal/store/hbase"
)

// outline is a rehearsal's hbase.Client. It has the definitions of the tables that the script creates, and no rows.
// Whatever it cannot answer fails with errNoStore.
type outline struct {
	// tables has nil for one that was dropped.
	tables     map[hbase.TableName]*hbase.Table
	namespaces map[string]bool
	// created outlasts forget.
	created []hbase.TableName
	needs   []string
}

func (o *outline) knows(name hbase.TableName) bool { _, known := o.tables[name]; return known }
func (o *outline) forget()                         { clear(o.tables) }

func (o *outline) need(what string) {
	if !slices.Contains(o.needs, what) {
		o.needs = append(o.needs, what)
	}
}

func (o *outline) Table(_ context.Context, name hbase.TableName) (hbase.Table, error) {
	if !o.knows(name) {
		return hbase.Table{}, errNoStore
	} else if o.tables[name] == nil {
		return hbase.Table{}, hbase.TableNotFound.Errorf("%s", name)
	}
	return o.tables[name].Clone(), nil
}

func (o *outline) CreateTable(_ context.Context, table hbase.Table, splits [][]byte) (err error) {
	if table.Splits, err = hbase.SortedSplits(splits); err != nil {
		return err
	} else if o.tables[table.Name] != nil {
		return hbase.TableExists.Errorf("%s", table.Name)
	}
	if namespace, _ := table.Name.Split(); !o.namespaces[namespace] {
		o.need("the HBase namespace " + namespace)
	}
	o.tables[table.Name], o.created = &table, append(o.created, table.Name)
	return nil
}

func (o *outline) change(ctx context.Context, name hbase.TableName, how func(*hbase.Table)) error {
	_, err := o.Table(ctx, name)
	if err == nil {
		how(o.tables[name])
	}
	return err
}

func (o *outline) ModifyTable(ctx context.Context, table hbase.Table) error {
	if o.knows(table.Name) && len(table.Families) == 0 {
		return hbase.DoNotRetry.Errorf("Table should have at least one column family.")
	}
	return o.change(ctx, table.Name, func(t *hbase.Table) { *t = table })
}

func (o *outline) EnableTable(ctx context.Context, name hbase.TableName) error {
	return o.change(ctx, name, func(t *hbase.Table) { t.Disabled = false })
}

func (o *outline) DisableTable(ctx context.Context, name hbase.TableName) error {
	return o.change(ctx, name, func(t *hbase.Table) { t.Disabled = true })
}

func (o *outline) DeleteTable(ctx context.Context, name hbase.TableName) error {
	return o.change(ctx, name, func(*hbase.Table) { o.tables[name] = nil })
}

func (o *outline) TruncateTable(ctx context.Context, name hbase.TableName, _ bool) error {
	return o.EnableTable(ctx, name)
}

// use checks a read or a write of some families.
func (o *outline) use(ctx context.Context, name hbase.TableName, families []string) error {
	if !slices.Contains(o.created, name) {
		o.need("the HBase table " + string(name))
	}
	table, err := o.Table(ctx, name)
	if err != nil {
		return err
	} else if table.Disabled {
		return hbase.TableNotEnabled.Errorf("%s", name)
	}
	for _, family := range families {
		if table.Family(family) == nil {
			return hbase.NoSuchFamily.Errorf("the table %s has no column family %s", name, family)
		}
	}
	return errNoStore
}

func familiesOf(query hbase.Query) (families []string) {
	for _, column := range query.Columns {
		families = append(families, column.Family)
	}
	return families
}

func (o *outline) Get(ctx context.Context, table hbase.TableName, gets ...hbase.Get) ([]hbase.Row, error) {
	if err := hbase.CheckRow(gets[0].Row); err != nil {
		return nil, err
	}
	return nil, o.use(ctx, table, familiesOf(gets[0].Query))
}

func (o *outline) Scan(ctx context.Context, table hbase.TableName, scan hbase.Scan) (hbase.Scanner, error) {
	return nil, o.use(ctx, table, familiesOf(scan.Query))
}

func (o *outline) Mutate(ctx context.Context, table hbase.TableName, mutations ...hbase.Mutation) ([]hbase.Row, error) {
	if err := hbase.CheckMutations(mutations); err != nil {
		return nil, err
	}
	var families []string
	for _, mutation := range mutations {
		for _, cell := range mutation.Cells {
			// The marker of a whole row has no family.
			if cell.Family != "" {
				families = append(families, cell.Family)
			}
		}
	}
	return nil, o.use(ctx, table, families)
}

func (o *outline) MutateRow(ctx context.Context, table hbase.TableName, _ *hbase.Condition, mutations ...hbase.Mutation) (bool, hbase.Row, error) {
	_, err := o.Mutate(ctx, table, mutations...)
	return false, hbase.Row{}, err
}

func (o *outline) CreateNamespace(_ context.Context, namespace hbase.Namespace) error {
	o.namespaces[namespace.Name] = true
	return hbase.CheckNamespaceName(namespace.Name)
}

func (o *outline) CloneSnapshot(ctx context.Context, name string, table hbase.TableName) error {
	o.created = append(o.created, table)
	return o.RestoreSnapshot(ctx, name)
}

func (o *outline) RestoreSnapshot(context.Context, string) error {
	o.forget()
	return errNoStore
}

func (*outline) Status(context.Context) (hbase.Status, error)                  { return hbase.Status{}, errNoStore }
func (*outline) Namespaces(context.Context) ([]hbase.Namespace, error)         { return nil, errNoStore }
func (*outline) ModifyNamespace(context.Context, hbase.Namespace) error        { return errNoStore }
func (*outline) DeleteNamespace(context.Context, string) error                 { return errNoStore }
func (*outline) Tables(context.Context) ([]hbase.Table, error)                 { return nil, errNoStore }
func (*outline) Compact(context.Context, hbase.TableName, bool) error          { return errNoStore }
func (*outline) Snapshots(context.Context) ([]hbase.Snapshot, error)           { return nil, errNoStore }
func (*outline) CreateSnapshot(context.Context, string, hbase.TableName) error { return errNoStore }
func (*outline) DeleteSnapshot(context.Context, string) error                  { return errNoStore }
func (*outline) Close() error                                                  { return nil }
