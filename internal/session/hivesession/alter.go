package hivesession

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// runTableChange runs a statement that changes a table as a whole, and reports whether it was one.
func (s *statement) runTableChange(node syntax.Statement) (bool, error) {
	switch node := node.(type) {
	case *syntax.AlterTable:
		return true, s.alterTable(node)
	case *syntax.AlterDatabase:
		return true, s.alterDatabase(node)
	case *syntax.RenameTable:
		return true, s.renameTable(node)
	case *syntax.RenamePartition:
		return true, s.renamePartition(node)
	case *syntax.ExchangePartitions:
		return true, s.exchangePartitions(node)
	case *syntax.Archive:
		return true, s.archive(node)
	case *syntax.Concatenate:
		return true, s.concatenate(node)
	case *syntax.Truncate:
		return true, s.truncate(node)
	case *syntax.Export:
		return true, s.export(node)
	case *syntax.Import:
		return true, s.importTable(node)
	default:
		return false, nil
	}
}

// namedPartitions returns those that agree with a spec, whose keys may lack values. A spec that gives every value must find one.
func (s *statement) namedPartitions(table *serde.Table, spec syntax.PartitionSpec) ([]catalog.Partition, error) {
	if len(table.Keys) == 0 {
		return nil, s.failed(hive.RejectedAtCompiling, spec, diag.Errorf("the table %s is not partitioned", table.FullName()))
	}
	all, err := s.allPartitions(table.Table)
	if err != nil {
		return nil, err
	}
	named, err := s.environment().Named(s.command, table, spec, all)
	if err == nil && len(named) == 0 && isFull(table, spec) {
		err = s.noSuchPartition(spec, table.Table)
	}
	return named, err
}

func isFull(table *serde.Table, spec syntax.PartitionSpec) bool {
	return len(spec.Keys) == len(table.Keys) && !slices.ContainsFunc(spec.Keys, func(key syntax.PartitionKey) bool { return key.Value == nil })
}

// onePartition returns the partition that a spec must name in full. For a table with no keys, it stands for the table's folder.
func (s *statement) onePartition(at syntax.Node, table *serde.Table, spec syntax.PartitionSpec) (catalog.Partition, error) {
	if len(table.Keys) == 0 || !isFull(table, spec) {
		// This says what is wrong with the spec, if anything is.
		_, err := s.environment().PartitionName(s.command, at, table, spec)
		return catalog.Partition{Location: table.Storage.Location}, err
	}
	named, err := s.namedPartitions(table, spec)
	if err != nil {
		return catalog.Partition{}, err
	}
	return named[0], nil
}

// apply changes a table while nobody reads it.
func (s *statement) apply(change catalog.Change) error {
	return s.exclusively(change.Table, func() error { return s.catalog.Apply(s.ctx, change) })
}

func (s *statement) alterTable(node *syntax.AlterTable) error {
	table, err := s.tableForChange(node.Table)
	switch {
	case err != nil:
		return err
	case node.Cascade && (node.Partition.Keys != nil || len(table.PartitionKeys) == 0):
		return s.failed(hive.RejectedAtCompiling, node, diag.Errorf("CASCADE is for the whole of a partitioned table"))
	case node.Partition.Keys != nil:
		return s.alterPartitions(node, table)
	}
	change := catalog.Change{Table: table}
	if change.Altered, err = s.altered(node, table); err != nil {
		return err
	}
	if node.Cascade {
		if change.Drop, err = s.allPartitions(table); err != nil {
			return err
		}
		shapes := map[*catalog.Shape]*catalog.Shape{}
		for _, partition := range change.Drop {
			if shapes[partition.Shape] == nil {
				shape := *partition.Shape
				shape.Columns, shapes[partition.Shape] = change.Altered.Columns, &shape
			}
			statistics(partition.Properties).followColumns(partition.Columns, change.Altered.Columns)
			partition.Shape = shapes[partition.Shape]
			change.Add = append(change.Add, partition)
		}
	}
	return s.apply(change)
}

func (s *statement) altered(node *syntax.AlterTable, before *catalog.Table) (*catalog.Table, error) {
	after, err := s.environment().Alter(s.command, node, before)
	if err != nil {
		return nil, err
	}
	switch change := node.Change.(type) {
	case *syntax.SetLocation:
		after.Storage.Location, err = s.absoluteLocation(change.Location)
	case *syntax.SetSkewLocations:
		err = s.setSkewLocations(change, after)
	case *syntax.Touch:
		touch(after.Properties)
		return after, nil
	case *syntax.ChangeKey:
		return after, nil
	}
	if s.markModified(after.Properties); err != nil {
		return nil, err
	}
	return after, errors.Join(s.followConstraints(node, after), s.followStatistics(node, before, after))
}

func (s *statement) alterPartitions(node *syntax.AlterTable, definition *catalog.Table) error {
	table, err := s.open(node.Table, definition)
	if err != nil {
		return err
	}
	partitions, err := s.namedPartitions(table, node.Partition)
	if err != nil {
		return err
	}
	if _, moves := node.Change.(*syntax.SetLocation); !isFull(table, node.Partition) && (moves || s.Property("hive.exec.dynamic.partition") == "false") {
		return s.failed(hive.RejectedAtCompiling, node.Partition, diag.Errorf("every partition key needs a value here"))
	}
	for i, partition := range partitions {
		before := table.As(partition)
		// The Avro schema and the kind of transactions are always the table's.
		inherited := serde.TableWide(table.Properties)
		before.Properties = maps.Clone(inherited)
		maps.Copy(before.Properties, partition.Properties)
		after, err := s.altered(node, before)
		if err != nil {
			return err
		}
		for key := range inherited {
			delete(after.Properties, key)
		}
		partitions[i].Location, partitions[i].Shape, partitions[i].Properties = after.Storage.Location, after.Shape(), after.Properties
	}
	return s.apply(catalog.Change{Table: definition, Drop: partitions, Add: partitions})
}

// setSkewLocations takes only folders that a scan of the whole table reads anyway.
func (s *statement) setSkewLocations(change *syntax.SetSkewLocations, table *catalog.Table) error {
	if table.Skew == nil {
		return s.failed(hive.TaskFailed, change.Locations[0], diag.Errorf("the table %s is not skewed", table.FullName()))
	}
	skew := *table.Skew
	skew.Locations = map[string]string{}
	maps.Copy(skew.Locations, table.Skew.Locations)
	for _, location := range change.Locations {
		uri, err := s.absoluteLocation(&syntax.Text{Span: location.Span, Value: location.Value})
		if err != nil {
			return err
		}
		if !storage.Contains(table.Storage.Location, uri) {
			return s.failed(hive.TaskFailed, location, syntax.Refusal("a skewed location outside "+table.Storage.Location))
		}
		skew.Locations[location.Key] = uri
	}
	table.Skew = &skew
	return nil
}

// absoluteLocation resolves the path of SET LOCATION.
func (s *statement) absoluteLocation(written *syntax.Text) (string, error) {
	if !strings.HasPrefix(storage.PathOf(written.Value), "/") {
		return "", s.failed(hive.TaskFailed, written, diag.Errorf("SET LOCATION needs an absolute path"))
	}
	return s.resolve(written, false)
}

func (s *statement) alterDatabase(node *syntax.AlterDatabase) error {
	if err := s.lockDatabase(node.Name); err != nil {
		return err
	}
	database, err := s.requireDatabase(node.Name)
	if err != nil {
		return err
	}
	switch {
	case node.Owner != nil:
		database.Owner, database.OwnerType = node.Owner.Name, node.Owner.Kind
	case node.Location != nil:
		if database.Location, err = s.absoluteLocation(node.Location); err != nil {
			return err
		}
	default:
		database.Properties = withProperties(database.Properties, node.Properties)
	}
	return s.updateDatabase(database)
}

// archive marks partitions, which keeps writes from them. Their files stay as they are: a Hadoop archive only spares a name node.
func (s *statement) archive(node *syntax.Archive) error {
	if !s.flag(archivesEnabled) {
		return s.failed(hive.RejectedAtCompiling, node.Table, diag.Errorf("archives are turned off").WithHint("SET %s=true;", archivesEnabled))
	}
	table, err := s.target(node.Table)
	if err != nil {
		return err
	}
	partitions, err := s.leadingPartitions(table, node.Partition)
	if err != nil {
		return err
	}
	if table.Kind != catalog.Managed {
		return s.failed(hive.TaskFailed, node.Table, diag.Errorf("only a managed table is archived"))
	}
	level := len(node.Partition.Keys)
	for i, key := range node.Partition.Keys {
		if key.Name.Text != table.Keys[i].Name {
			return s.failed(hive.RejectedAtCompiling, key.Name, diag.Errorf("the keys must be in the table's order here"))
		}
	}
	for i, partition := range partitions {
		switch {
		case node.Undo && partition.ArchiveLevel() != level:
			err = diag.Errorf("the partition %s is not in an archive of these keys", partition.Name)
		case !node.Undo && partition.ArchiveLevel() > 0:
			err = diag.Errorf("the partition %s is already archived", partition.Name)
		case !node.Undo && level < len(table.Keys) && partition.Location != storage.Join(table.Storage.Location, partition.Name):
			err = diag.Errorf("the partition %s has a LOCATION of its own, so it can only be archived alone", partition.Name)
		}
		if err != nil {
			return s.failed(hive.TaskFailed, node.Partition, err)
		}
		properties := map[string]string{catalog.ArchivedProperty: "true", catalog.ArchiveLevelProperty: strconv.Itoa(level)}
		if maps.Copy(properties, partition.Properties); node.Undo {
			delete(properties, catalog.ArchivedProperty)
			delete(properties, catalog.ArchiveLevelProperty)
		}
		partitions[i].Properties = properties
	}
	return s.catalog.UpdatePartitions(s.ctx, table.Table, partitions)
}

// checkWritablePartition keeps writes out of archives. A new partition is held against them only while they are turned on, since that takes a search.
func (s *statement) checkWritablePartition(table *catalog.Table, partition catalog.Partition, isNew bool) (err error) {
	others := []catalog.Partition{partition}
	if isNew && s.flag(archivesEnabled) {
		others, err = s.allPartitions(table)
	}
	for _, other := range others {
		if level := min(other.ArchiveLevel(), len(table.PartitionKeys)); level > 0 && slices.Equal(other.Values()[:level], partition.Values()[:level]) {
			return diag.Errorf("the partition %s belongs to an archive", partition.Name).WithHint("ALTER TABLE ... UNARCHIVE it first.")
		}
	}
	if isNew && err == nil {
		err = s.checkPartitionName(partition.Name)
	}
	return err
}

// leadingPartitions is namedPartitions for a spec that must give values to the first keys, and find at least one partition.
func (s *statement) leadingPartitions(table *serde.Table, spec syntax.PartitionSpec) ([]catalog.Partition, error) {
	partitions, err := s.namedPartitions(table, spec)
	if err != nil {
		return nil, err
	}
	for _, key := range spec.Keys {
		if key.Value == nil || slices.IndexFunc(table.Keys, func(c serde.Column) bool { return c.Name == key.Name.Text }) >= len(spec.Keys) {
			return nil, s.failed(hive.RejectedAtCompiling, key.Name, diag.Errorf("%s and the keys before it need values here", key.Name.Text))
		}
	}
	if len(partitions) == 0 {
		return nil, s.noSuchPartition(spec, table.Table)
	}
	return partitions, nil
}
