package hivesession

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// findings are what MSCK prints, in Hive's words.
type findings struct {
	strayFolders, goneTables, strayPartitions, gonePartitions []string
	repairs                                                   []string
}

func (f *findings) lines() (lines []string) {
	titles := []string{"Tables not in metastore:", "Tables missing on filesystem:", "Partitions not in metastore:", "Partitions missing from filesystem:"}
	for i, names := range [][]string{f.strayFolders, f.goneTables, f.strayPartitions, f.gonePartitions} {
		if len(names) > 0 {
			lines = append(lines, titles[i]+"\t"+strings.Join(names, "\t"))
		}
	}
	return append(lines, f.repairs...)
}

// checkPartitions is MSCK.
func (s *statement) checkPartitions(node *syntax.CheckPartitions) error {
	var found findings
	if node.Table.Table == "" {
		if err := s.checkDatabase(node, &found); err != nil {
			return err
		}
		return s.printLines(found.lines())
	}
	table, err := s.lockedKind(node.Table, catalog.Managed)
	if err == nil && (node.Add || node.Drop) {
		table, err = s.forChange(node.Table, table)
	}
	if err == nil {
		err = s.checkTable(node, table, &found)
	}
	if err != nil {
		return err
	}
	return s.printLines(found.lines())
}

// checkDatabase checks each table of the current database, and looks for folders beside theirs.
func (s *statement) checkDatabase(node *syntax.CheckPartitions, found *findings) error {
	names, err := s.catalog.Tables(s.ctx, s.database)
	if err != nil {
		return err
	}
	var parents []string
	for _, name := range names {
		table, err := s.catalog.Table(s.ctx, s.database, name)
		if err != nil {
			return err
		}
		if table == nil || table.Temporary || table.Kind == catalog.VirtualView {
			continue
		}
		if table.Origin != nil && (node.Add || node.Drop) {
			s.warn(syntax.Span{End: len(s.command.Text)}, diag.New(diag.Warning, "%s came from the metastore, and is repaired only by name", table.FullName()))
			continue
		}
		if err := s.checkTable(node, table, found); err != nil {
			return err
		}
		if parent := storage.Parent(table.Storage.Location); table.Kind != catalog.External && !slices.Contains(parents, parent) && s.exists(parent) {
			parents = append(parents, parent)
		}
	}
	for _, parent := range parents {
		entries, err := s.Storage.List(parent)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir && !storage.IsHidden(entry.Name()) && !slices.Contains(names, entry.Name()) {
				found.strayFolders = append(found.strayFolders, entry.Name())
			}
		}
	}
	return nil
}

func (s *statement) checkTable(node *syntax.CheckPartitions, table *catalog.Table, found *findings) error {
	if err := s.checkReach(table, table.Storage.Location); err != nil {
		return err
	}
	if !s.exists(table.Storage.Location) {
		found.goneTables = append(found.goneTables, table.Name)
	}
	if len(table.PartitionKeys) == 0 {
		return nil
	}
	recorded, err := s.allPartitions(table)
	if err != nil {
		return err
	}
	search := &partitionSearch{statement: s, table: table, known: map[string]bool{}}
	var gone []catalog.Partition
	for _, partition := range recorded {
		if search.known[partition.Name], search.known[partition.Location] = true, true; !s.exists(partition.Location) {
			gone = append(gone, partition)
		}
	}
	if err := search.walk(table.Storage.Location, nil); err != nil {
		return s.failed(hive.TaskFailed, node.Table, err)
	}
	stray, errStray := s.agreeing(node, table, search.found)
	gone, errGone := s.agreeing(node, table, gone)
	if err := errors.Join(errStray, errGone); err != nil {
		return err
	}
	note := func(into *[]string, partitions []catalog.Partition, repaired bool, repair string) []catalog.Partition {
		for _, partition := range partitions {
			if *into = append(*into, table.Name+":"+partition.Name); repaired {
				found.repairs = append(found.repairs, repair+table.Name+":"+partition.Name)
			}
		}
		if !repaired {
			return nil
		}
		return partitions
	}
	add := note(&found.strayPartitions, stray, node.Add, "Repair: Added partition to metastore ")
	drop := note(&found.gonePartitions, gone, node.Drop, "Repair: Dropped partition from metastore ")
	return s.catalog.ChangePartitions(s.ctx, table, drop, add)
}

// agreeing keeps the partitions that one of the statement's specs names, if it has any.
func (s *statement) agreeing(node *syntax.CheckPartitions, table *catalog.Table, all []catalog.Partition) ([]catalog.Partition, error) {
	if node.Partitions == nil {
		return all, nil
	}
	opened, err := s.open(node.Table, table)
	named := map[string]bool{}
	for i := 0; err == nil && i < len(node.Partitions); i++ {
		var matching []catalog.Partition
		matching, err = s.environment().Named(s.command, opened, node.Partitions[i], all)
		for _, partition := range matching {
			named[partition.Name] = true
		}
	}
	return slices.DeleteFunc(all, func(partition catalog.Partition) bool { return !named[partition.Name] }), err
}

// partitionSearch finds the folders key=value/... that the catalog lacks.
type partitionSearch struct {
	*statement
	table *catalog.Table
	// known holds the names and the folders of the partitions that are recorded or found.
	known map[string]bool
	found []catalog.Partition
}

func (p *partitionSearch) walk(folder string, values []string) error {
	keys := p.table.PartitionKeys
	if len(values) == len(keys) {
		if name := catalog.PartitionName(keys, values); !p.known[name] {
			p.found, p.known[name] = append(p.found, catalog.Partition{Name: name, Location: folder}), true
		}
		return nil
	}
	entries, err := p.Storage.List(folder)
	if err := errors.Join(err, p.ctx.Err()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	wanted := keys[len(values)].Name
	for _, entry := range entries {
		switch key, value, _ := strings.Cut(entry.Name(), "="); {
		case p.known[entry.URI]:
		case entry.IsDir && value != "" && strings.EqualFold(catalog.Unescape(key), wanted):
			if err := p.walk(entry.URI, append(slices.Clip(values), catalog.Unescape(value))); err != nil {
				return err
			}
		case !storage.IsHidden(entry.Name()) && strings.EqualFold(p.Property(checkedPaths), "throw"):
			return diag.Errorf("%s is not a folder called %s=VALUE", entry.URI, wanted).WithHint("Move it away, or SET %s=skip.", checkedPaths)
		}
	}
	return nil
}
