package hivesession

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file has what is special about the tables of a metastore. They are read in place. A statement that would change
// one changes a copy of its definition, and only if its writes and deletes cannot reach the cluster's files.

// fetched is what one statement has learnt of a metastore's table, so that each of its bindings sees the same.
type fetched struct {
	table      *catalog.Table
	partitions []catalog.Partition
	listed     bool
}

// lookUpTable locks a table for reading, and finds it even if its rows cannot be read.
func (s *statement) lookUpTable(name syntax.TableName) (*catalog.Table, error) {
	name = s.qualify(name)
	if known := s.fetched[name.Database+"."+name.Table]; known != nil {
		return known.table.Clone(), nil
	}
	if err := s.lock(&s.readLocks, "the table "+name.Database+"."+name.Table, storage.Shared); err != nil {
		return nil, err
	}
	return s.requireTable(name)
}

// prepareToRead refuses a table that would be misread, and fixes which of its transactions count.
func (s *statement) prepareToRead(at syntax.Node, table *catalog.Table) error {
	if table.Origin != nil && table.Origin.Copied {
		s.noteOnce(table.FullName(), "is the copy that an earlier job changed in sengi, and no longer follows the metastore")
	}
	if err := s.checkReadable(at, table); err != nil || !table.InMetastore() || s.fetched[table.FullName()] != nil {
		return err
	}
	if err := s.catalog.Cluster().AddCommits(s.ctx, table); err != nil {
		return s.failed(hive.TaskFailed, at, err)
	}
	if s.fetched == nil {
		s.fetched = map[string]*fetched{}
	}
	s.fetched[table.FullName()] = &fetched{table: table.Clone()}
	return nil
}

func (s *statement) checkReadable(at syntax.Node, table *catalog.Table) error {
	if table.Unreadable == "" {
		return nil
	}
	return s.failed(hive.RejectedAtCompiling, at, diag.Errorf("cannot use %s: %s", table.FullName(), table.Unreadable))
}

// Partitions lists them in the order in which Hive reads them.
func (s *statement) Partitions(table *catalog.Table) (partitions []catalog.Partition, err error) {
	known := s.fetched[table.FullName()]
	if known == nil || !table.InMetastore() {
		return s.catalog.PartitionNames(s.ctx, table)
	}
	if !known.listed {
		known.partitions, err = s.catalog.PartitionNames(s.ctx, table)
		known.listed = err == nil
	}
	return slices.Clone(known.partitions), err
}

// Complete is for hive.Warehouse.
func (s *statement) Complete(table *catalog.Table, partitions []catalog.Partition) error {
	return s.catalog.Complete(s.ctx, table, partitions)
}

// allPartitions gives each its location, shape and properties.
func (s *statement) allPartitions(table *catalog.Table) ([]catalog.Partition, error) {
	return s.catalog.Partitions(s.ctx, table)
}

// checkReach keeps a folder on a cluster that the settings do not name from being read as an empty one in the sandbox.
func (s *statement) checkReach(table *catalog.Table, folders ...string) (err error) {
	for i := 0; err == nil && table.Origin != nil && i < len(folders); i++ {
		_, err = catalog.Reach(s.Settings, s.Storage, folders[i])
	}
	return err
}

// isSheltered reports whether all that is done to a qualified URI stays in the sandbox.
func (s *statement) isSheltered(uri string) bool {
	return storage.IsSandbox(uri) || s.Storage.IsShadowed(uri)
}

// checkSheltered takes one of the locations of a table that came from a metastore.
func (s *statement) checkSheltered(table *catalog.Table, location string) error {
	if location == "" && !serde.InHBase(table) || table.Origin.Copied && storage.IsLocal(location) {
		return nil
	}
	if uri, err := catalog.Reach(s.Settings, s.Storage, location); err == nil && s.isSheltered(uri) && !serde.InHBase(table) {
		return nil
	}
	hint := fmt.Sprintf("Write to a table of your own, or copy this one with `sengi migrate %s`.", table.FullName())
	if storage.IsRemote(location) && !serde.InHBase(table) {
		hint += fmt.Sprintf("\nTo rehearse the change in the sandbox, set SENGI_SHADOW=%s.", storage.RootOf(location))
	}
	return diag.Errorf("will not change %s, which belongs to the metastore and has its files at %s", table.FullName(), location).WithHint("%s", hint)
}

// own returns the table to change, which must be locked for that. For one of a metastore it is a copy.
func (s *statement) own(at syntax.Node, table *catalog.Table) (*catalog.Table, error) {
	if table.Origin == nil || s.explaining != nil {
		return table, nil
	}
	allow := func(location string) error { return s.checkSheltered(table, location) }
	if table.InMetastore() {
		copied, err := s.catalog.Copy(s.ctx, table, allow)
		if delete(s.fetched, table.FullName()); err == nil {
			s.noteCopy(table.FullName())
		}
		return copied, s.failed(hive.TaskFailed, at, err)
	}
	// The settings may no longer be those under which it was copied.
	partitions, err := s.allPartitions(table)
	for _, partition := range append(partitions, catalog.Partition{Location: table.Storage.Location}) {
		err = cmp.Or(err, allow(partition.Location))
	}
	return table, s.failed(hive.TaskFailed, at, err)
}

func (s *Session) noteCopy(what string) {
	s.noteOnce(what, "is changed only in sengi. The metastore and the cluster keep theirs as it is")
}

func (s *Session) noteOnce(what, remark string) {
	if !slices.Contains(s.noted, what) {
		s.noted = append(s.noted, what)
		fmt.Fprintf(s.Stderr, "note: %s %s\n", what, remark)
	}
}

// folderOf is where a database's new tables go. That is never the folder that a metastore gives it.
func (s *statement) folderOf(database *catalog.Database) (string, error) {
	if database.Location != "" || database.Name == catalog.DefaultDatabase {
		return database.Location, nil
	}
	return s.location(nil, "", database.Name+".db")
}

// ownWarehouse refuses that of a metastore, where a folder that it does not know would lie in wait for its next table of that name.
func (s *statement) ownWarehouse() (string, error) {
	uri, err := s.Storage.Resolve(s.warehouse())
	if err != nil || s.catalog.Cluster() == nil || s.isSheltered(uri) {
		return uri, err
	}
	theirs, err := s.catalog.Cluster().Database(s.ctx, catalog.DefaultDatabase)
	if theirs == nil {
		return uri, err
	}
	if shared, unreached := catalog.Reach(s.Settings, s.Storage, theirs.Location); unreached == nil && storage.Contains(shared, uri) {
		return "", diag.Errorf("will not make a folder in %s, which is the metastore's warehouse", uri).
			WithHint("SET hive.metastore.warehouse.dir to a folder of your own, or give a LOCATION.")
	}
	return uri, nil
}

// committed leaves out of the listing of a transactional table's folder what was not committed, or has been replaced.
func (s *statement) committed(table *catalog.Table, folder string, files []storage.Entry) ([]storage.Entry, error) {
	entries, err := s.Storage.List(folder)
	if err == nil {
		entries, err = table.Commits().Live(s.Storage, entries)
	}
	live := map[string]bool{}
	for _, entry := range entries {
		live[entry.Name()] = true
	}
	return slices.DeleteFunc(files, func(file storage.Entry) bool {
		first, _, _ := strings.Cut(strings.TrimPrefix(file.URI, folder+"/"), "/")
		return !live[first]
	}), err
}

// Hold runs body while no statement can change a table of some name, which need not exist.
// What body passes to alone runs while none reads it either.
func (s *Session) Hold(ctx context.Context, database, table string, body func(alone func(func() error) error) error) error {
	return s.foreign(ctx, func(s *statement) error {
		if err := cmp.Or(s.lockForChange(syntax.TableName{Database: database, Table: table}), s.undoDeadMoves()); err != nil {
			return err
		}
		return body(func(swap func() error) error {
			return s.exclusively(&catalog.Table{Database: database, Name: table}, swap)
		})
	})
}

// HoldDatabase runs body while no statement can change a database, which need not exist.
func (s *Session) HoldDatabase(ctx context.Context, name string, body func() error) error {
	return s.foreign(ctx, func(s *statement) error {
		if err := s.lockDatabase(syntax.Name{Text: name}); err != nil {
			return err
		}
		return body()
	})
}
