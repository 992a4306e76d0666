package hivesession

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// partitioned looks up a table that must have partition keys, with the given way to lock it.
func (s *statement) partitioned(name syntax.TableName, lookUp func(syntax.TableName) (*catalog.Table, error)) (*serde.Table, error) {
	table, err := lookUp(name)
	if err != nil {
		return nil, err
	}
	if len(table.PartitionKeys) == 0 {
		return nil, s.failed(hive.TaskFailed, name, diag.Errorf("the table %s is not partitioned", table.FullName()))
	}
	return s.open(name, table)
}

func (s *statement) addPartitions(node *syntax.AddPartitions) error {
	table, err := s.partitioned(node.Table, s.tableForChange)
	if err != nil {
		return err
	}
	var added []catalog.Partition
	var written []*syntax.Text
	named := map[string]bool{}
	for i, spec := range node.Partitions {
		name, err := s.environment().PartitionName(s.command, spec, table, spec)
		if err != nil {
			return err
		}
		switch existing, err := s.catalog.Partition(s.ctx, table.Table, name); {
		case err != nil:
			return err
		case (existing != nil || named[name]) && node.IfNotExists:
			continue
		case existing != nil || named[name]:
			return s.failed(hive.TaskFailed, spec, diag.Errorf("the partition %s already exists", name).WithHint("Write ADD IF NOT EXISTS PARTITION."))
		}
		if err := cmp.Or(s.checkUnreserved(name), s.checkPartitionName(name)); err != nil {
			return s.failed(hive.TaskFailed, spec, err)
		}
		location, err := s.partitionLocation(table.Table, name, node.Locations[i])
		if err != nil {
			return err
		}
		partition := catalog.Partition{Name: name, Location: location, Created: time.Now().Unix(), Properties: map[string]string{}}
		if err := s.startStatistics(table.Table, partition.Properties, location, node.Locations[i] != nil); err != nil {
			return err
		}
		added, written, named[name] = append(added, partition), append(written, node.Locations[i]), true
	}
	for i, partition := range added {
		if err := s.makeFolder(written[i], partition.Location); err != nil {
			return err
		}
	}
	return s.catalog.ChangePartitions(s.ctx, table.Table, nil, added)
}

// partitionLocation takes a relative path to lie inside the table's folder.
func (s *statement) partitionLocation(table *catalog.Table, name string, written *syntax.Text) (string, error) {
	if written == nil {
		return storage.Join(table.Storage.Location, name), nil
	}
	if root, path := storage.Split(written.Value); root == "" && path != "" && !strings.HasPrefix(path, "/") {
		return storage.Join(table.Storage.Location, path), nil
	}
	return s.resolve(written, false)
}

func (s *statement) dropPartitions(node *syntax.DropPartitions) error {
	table, err := s.partitioned(node.Table, s.tableForChange)
	if err != nil {
		return err
	}
	all, err := s.allPartitions(table.Table)
	if err != nil {
		return err
	}
	dropped := map[string]bool{}
	for _, spec := range node.Partitions {
		matching, err := s.environment().Matching(s.command, table, spec, all)
		if err != nil {
			return err
		}
		if len(matching) == 0 && !node.IfExists && !s.flag(dropMissing) {
			return s.noSuchPartition(spec, table.Table)
		}
		for _, partition := range matching {
			dropped[partition.Name] = true
		}
	}
	all = slices.DeleteFunc(all, func(partition catalog.Partition) bool { return !dropped[partition.Name] })
	guarded := all
	if len(all) > 0 && catalog.Protected(table.Properties, catalog.NoDropCascade) != "" {
		guarded = []catalog.Partition{{Name: table.FullName(), Properties: table.Properties}}
	}
	if err := s.checkDroppable(node.Table, guarded); err != nil && !node.IgnoreProtection {
		return err
	}
	if len(all) > 0 {
		s.warnOfKeptFiles(node.Table, table.Table)
	}
	// Data goes first, for the reason given at drop.
	return s.exclusively(table.Table, func() error {
		for i := 0; table.Kind == catalog.Managed && i < len(all); i++ {
			if err := s.deletePartition(node, table.Table, all[i].Location, dropped); err != nil {
				return err
			}
		}
		return s.catalog.ChangePartitions(s.ctx, table.Table, all, nil)
	})
}

// deletePartition deletes a folder unless it holds what stays, and then its parents that are empty.
func (s *statement) deletePartition(node *syntax.DropPartitions, table *catalog.Table, uri string, dropped map[string]bool) error {
	inside, err := s.catalog.PartitionsIn(s.ctx, table, uri)
	if err != nil {
		return err
	}
	if storage.Contains(uri, table.Storage.Location) || slices.ContainsFunc(inside, func(other catalog.Partition) bool { return !dropped[other.Name] }) {
		s.warn(node.Table, diag.New(diag.Warning, "%s was kept, because it holds other data of the table", uri))
		return nil
	}
	if err := s.deleteData(node.Table, table, uri, node.Purge); err != nil {
		return err
	}
	s.removeEmptyParents(table, uri)
	return nil
}

// removeEmptyParents stops at the table's folder.
func (s *statement) removeEmptyParents(table *catalog.Table, uri string) {
	for parent := storage.Parent(uri); parent != table.Storage.Location && storage.Contains(table.Storage.Location, parent); parent = storage.Parent(parent) {
		if s.Storage.RemoveEmpty(parent) != nil {
			break
		}
	}
}

func (s *statement) checkDroppable(at syntax.Node, partitions []catalog.Partition) error {
	for _, partition := range partitions {
		if mode := catalog.Protected(partition.Properties, catalog.Offline, catalog.NoDrop, catalog.NoDropCascade); mode != "" {
			return s.failed(hive.TaskFailed, at, diag.Errorf("%s is protected by %s", partition.Name, mode).WithHint("ALTER TABLE ... DISABLE ends that."))
		}
	}
	return nil
}

// checkUnreserved refuses the values that Hive keeps for itself.
func (s *statement) checkUnreserved(name string) error {
	for _, reserved := range []string{s.Property(hive.DefaultPartitionName), "_INTERMEDIATE_ORIGINAL", "_INTERMEDIATE_ARCHIVED", "_INTERMEDIATE_EXTRACTED"} {
		if reserved != "" && strings.Contains(catalog.Unescape(name), reserved) {
			return diag.Errorf("a partition's value cannot hold %s", reserved)
		}
	}
	return nil
}

// checkPartitionName holds the values of a new partition to the pattern, if the session has one.
func (s *statement) checkPartitionName(name string) error {
	pattern := s.Property(partitionPattern)
	if pattern == "" {
		return nil
	}
	regex, err := javalike.CompileRegex(pattern)
	if err != nil {
		return err
	}
	for _, value := range (catalog.Partition{Name: name}).Values() {
		if matches, err := regex.Matches([]byte(value)); err != nil {
			return err
		} else if !matches {
			return diag.Errorf("the value %q does not match %s, which is %s", value, partitionPattern, pattern)
		}
	}
	return nil
}

func (s *statement) showPartitions(node *syntax.ShowPartitions) error {
	table, err := s.partitioned(node.Table, s.lookUpTable)
	if err != nil {
		return err
	}
	partitions, err := s.Partitions(table.Table)
	if err == nil {
		partitions, err = s.environment().Matching(s.command, table, node.Partition, partitions)
	}
	if err != nil {
		return err
	}
	if s.inJSON() {
		return s.printJSON(partitionsInJSON(table.Table, partitions), "partition")
	}
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		if names[i] = partition.Name; s.flag("hive.decode.partition.name") {
			names[i] = catalog.Unescape(partition.Name)
		}
	}
	return s.show("partition", names, nil)
}
