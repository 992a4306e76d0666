package hivesession

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// kindWord is how statements name a kind of table.
func kindWord(kind catalog.TableKind) string {
	return cmp.Or(map[catalog.TableKind]string{catalog.VirtualView: "VIEW", catalog.MaterializedView: "MATERIALIZED VIEW"}[kind], "TABLE")
}

// lockedObject locks a table or a view against other writers, and looks it up.
func (s *statement) lockedObject(name syntax.TableName) (*catalog.Table, error) {
	name = s.qualify(name)
	if err := s.lockForChange(name); err != nil {
		return nil, err
	}
	return s.requireTable(name)
}

// lockedKind is lockedObject for a statement that takes one kind. Managed stands for any table.
func (s *statement) lockedKind(name syntax.TableName, kind catalog.TableKind) (*catalog.Table, error) {
	table, err := s.lockedObject(name)
	if err == nil && kindWord(table.Kind) != kindWord(kind) {
		return nil, s.failed(hive.WrongKind, name, diag.Errorf("%s is a %s, but this statement needs a %s", table.FullName(), kindWord(table.Kind), kindWord(kind)))
	}
	return table, err
}

// kindForChange is lockedKind for a statement that goes on to change what it finds.
func (s *statement) kindForChange(name syntax.TableName, kind catalog.TableKind) (*catalog.Table, error) {
	table, err := s.lockedKind(name, kind)
	if err != nil {
		return nil, err
	}
	return s.forChange(name, table)
}

func (s *statement) forChange(at syntax.Node, table *catalog.Table) (*catalog.Table, error) {
	if err := s.checkReadable(at, table); err != nil {
		return nil, err
	}
	return s.own(at, table)
}

// dropKind runs DROP TABLE, VIEW or MATERIALIZED VIEW. With IF EXISTS, another kind of that name is left alone.
func (s *statement) dropKind(name syntax.TableName, kind catalog.TableKind, ifExists, purge bool) error {
	table, err := s.lockedKind(name, kind)
	failure, _ := errors.AsType[*hive.Failure](err)
	switch {
	case err == nil:
		return s.drop(name, table, purge)
	case failure == nil:
	case failure.Code == hive.TableNotFound && (ifExists || s.flag(dropMissing)), failure.Code == hive.WrongKind && ifExists:
		return nil
	case failure.Code == hive.WrongKind:
		failure.Code = hive.TaskFailed
	}
	return err
}

// claim locks a name for a new view, and returns what has it.
func (s *statement) claim(name syntax.TableName) (*catalog.Table, error) {
	if err := errors.Join(s.checkTableName(name), s.lockForChange(name)); err != nil {
		return nil, err
	}
	if _, err := s.requireDatabase(syntax.Name{Span: name.Span, Text: name.Database}); err != nil {
		return nil, err
	}
	return s.catalog.Table(s.ctx, name.Database, name.Table)
}

func (s *statement) createView(node *syntax.CreateView) error {
	name := s.qualify(node.Name)
	old, err := s.claim(name)
	switch {
	case err != nil, old != nil && node.IfNotExists:
		return err
	case old != nil && !node.Replace:
		return s.failed(hive.TaskFailed, name, diag.Errorf("%s already exists", old.FullName()).WithHint("Write CREATE OR REPLACE VIEW, or CREATE VIEW IF NOT EXISTS."))
	case old != nil && old.Kind != catalog.VirtualView:
		return s.failed(hive.NotAView, name, diag.Errorf("%s is a %s, which a view cannot replace", old.FullName(), kindWord(old.Kind)))
	case old == nil && node.MustExist:
		_, err := s.requireTable(name)
		return err
	case old != nil:
		if old, err = s.forChange(name, old); err != nil {
			return err
		}
	}
	view := cmp.Or(old, &catalog.Table{Database: name.Database, Name: name.Table, Kind: catalog.VirtualView, Owner: s.Settings.User, Created: time.Now().Unix()}).Clone()
	if err := s.environment().DefineView(s.command, node, view, s.database); err != nil {
		return err
	}
	var names []string
	for _, c := range slices.Concat(view.Columns, view.PartitionKeys) {
		names = append(names, c.Name)
	}
	if err := s.printHeader(names...); err != nil {
		return err
	}
	if touch(view.Properties); old == nil {
		return s.catalog.CreateTable(s.ctx, view)
	}
	if partitions, err := s.allPartitions(old); err != nil {
		return err
	} else if len(partitions) > 0 && !slices.Equal(old.PartitionKeys, view.PartitionKeys) {
		return s.failed(hive.ViewHasPartitions, name, diag.Errorf("%s has partitions, so its keys cannot change", old.FullName()).WithHint("Drop the partitions first."))
	}
	return s.exclusively(old, func() error { return s.catalog.UpdateTable(s.ctx, view) })
}

func (s *statement) alterView(node *syntax.AlterView) error {
	old, err := s.kindForChange(node.Name, catalog.VirtualView)
	if err != nil {
		return err
	}
	if node.Add != nil || node.Drop != nil {
		return s.alterViewPartitions(node, old)
	}
	view := old.Clone()
	if node.RenameTo != nil {
		name := s.qualify(*node.RenameTo)
		var taken *catalog.Table
		if view.Database, view.Name = name.Database, name.Table; view.FullName() != old.FullName() {
			if taken, err = s.claim(name); err != nil {
				return err
			}
		}
		if taken != nil {
			return s.failed(hive.TaskFailed, name, diag.Errorf("%s already exists", taken.FullName()))
		}
	}
	view.Properties = withProperties(view.Properties, node.Set)
	for _, key := range node.Unset {
		if _, has := old.Properties[key.Value]; !has && !node.Lenient {
			return s.failed(hive.RejectedAtCompiling, key, diag.Errorf("%s has no property %s", old.FullName(), key.Value).WithHint("Write UNSET TBLPROPERTIES IF EXISTS."))
		}
		delete(view.Properties, key.Value)
	}
	s.markModified(view.Properties)
	return s.exclusively(old, func() error { return s.catalog.Apply(s.ctx, catalog.Change{Table: old, Altered: view}) })
}

// alterViewPartitions changes what SHOW PARTITIONS lists. A view's rows do not depend on that.
func (s *statement) alterViewPartitions(node *syntax.AlterView, view *catalog.Table) error {
	opened, err := s.open(node.Name, view)
	if err != nil {
		return err
	}
	all, err := s.allPartitions(view)
	if err != nil {
		return err
	}
	var added, dropped []catalog.Partition
	for _, spec := range node.Add {
		name, err := s.environment().PartitionName(s.command, spec, opened, spec)
		switch {
		case err != nil:
			return err
		case !slices.ContainsFunc(all, func(other catalog.Partition) bool { return other.Name == name }):
			partition := catalog.Partition{Name: name, Created: time.Now().Unix(), Properties: map[string]string{}}
			if err := s.startStatistics(view, partition.Properties, "", false); err != nil {
				return err
			}
			added, all = append(added, partition), append(all, partition)
		case !node.Lenient:
			return s.failed(hive.TaskFailed, spec, diag.Errorf("the partition %s already exists", name).WithHint("Write ADD IF NOT EXISTS PARTITION."))
		}
	}
	for _, spec := range node.Drop {
		matching, err := s.environment().Matching(s.command, opened, spec, all)
		if err != nil {
			return err
		}
		if dropped = append(dropped, matching...); len(matching) == 0 && !node.Lenient && !s.flag(dropMissing) {
			return s.noSuchPartition(spec, view)
		}
	}
	return s.catalog.ChangePartitions(s.ctx, view, dropped, added)
}

func (s *statement) noSuchPartition(at syntax.Node, table *catalog.Table) error {
	return s.failed(hive.UnknownPartition, at, diag.Errorf("%s has no such partition", table.FullName()).WithHint("SHOW PARTITIONS lists them."))
}

// materialize makes the table of a CREATE MATERIALIZED VIEW remember its query.
func (s *statement) materialize(node *syntax.CreateTable, table *catalog.Table) (err error) {
	if table.View, err = s.environment().DefineMaterializedView(s.command, node.Materialized.As, s.qualify(node.Name), s.database); err != nil {
		return err
	}
	table.Kind = catalog.MaterializedView
	table.View.Rewrite = node.Materialized.Rewrite == "enable" || node.Materialized.Rewrite == "" && s.Has(release.DescribeLayout)
	return nil
}

func (s *statement) alterMaterializedView(node *syntax.AlterMaterializedView) error {
	definition, err := s.kindForChange(node.Name, catalog.MaterializedView)
	if err != nil {
		return err
	}
	if !node.Rebuild {
		definition.View.Rewrite = node.Rewrite
		return s.catalog.UpdateTable(s.ctx, definition)
	}
	view, err := s.open(node.Name, definition)
	if err != nil {
		return err
	}
	job, err := s.environment().Rebuild(s.command, node.Name, view)
	if err != nil {
		return err
	}
	return s.change(func(c *change) error {
		return c.runInserts([]*syntax.Insert{{Overwrite: true, Table: node.Name}}, []*serde.Table{view}, job)
	})
}
