package hivesession

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// unclaimedMark is a hidden file that CREATE TABLE ... AS commits with its
// data, and deletes once the catalog has the table. A folder that has it and
// no table was left by a run that died between the two.
const unclaimedMark = "_sengi_unclaimed"

// checkName follows MetaStoreUtils.validateName, which also keeps a name safe as a folder's.
func (s *statement) checkName(at syntax.Node, name string) error {
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return s.failed(hive.TaskFailed, at, diag.Errorf("%q is not a valid name", name).WithHint("Use letters, digits and _."))
	}
	return nil
}

// checkTableName also allows slashes, unless a script has switched them off.
func (s *statement) checkTableName(name syntax.TableName) error {
	if strings.EqualFold(s.Property("hive.support.special.characters.tablename"), "false") {
		return s.checkName(name, name.Table)
	}
	if s.checkName(name, strings.ReplaceAll(name.Table, "/", "_")) == nil {
		return nil
	}
	return s.checkName(name, name.Table)
}

func (s *statement) createTable(node *syntax.CreateTable) error {
	name := s.qualify(node.Name)
	if err := errors.Join(s.checkTableName(name), s.lockForChange(name), s.undoDeadMoves()); err != nil {
		return err
	}
	database, err := s.requireDatabase(syntax.Name{Span: name.Span, Text: name.Database})
	if err != nil {
		return err
	}
	if existing, err := s.rival(node.Temporary, name); err != nil || existing != nil && node.IfNotExists {
		return err
	} else if existing != nil && s.explaining == nil {
		code := hive.TaskFailed
		if node.As != nil {
			code = hive.RejectedAtCompiling
		}
		return s.failed(code, name, diag.Errorf("the table %s already exists", existing.FullName()).
			WithHint("Put DROP TABLE IF EXISTS %s; before this, or write CREATE TABLE IF NOT EXISTS.", existing.FullName()))
	}
	table, job, err := s.environment().CreateTable(s.command, node, database.Name)
	if err != nil {
		return err
	}
	if s.explaining != nil && job != nil {
		return s.runPlan(job.Plan, nil)
	} else if s.explaining != nil {
		return nil
	}
	table.Owner, table.Created = s.Settings.User, time.Now().Unix()
	switch {
	case table.Temporary && node.Location == nil:
		table.Storage.Location, err = s.temporaryLocation()
	case node.Location == nil:
		table.Storage.Location, err = s.defaultLocation(name)
	default:
		table.Storage.Location, err = s.exportPath(node.Location)
	}
	if err != nil {
		return err
	}
	// Files that a script points a table at are wanted, even if they were copied with the mark.
	if job != nil || node.Location == nil {
		if err := s.clearUnclaimed(table.Storage.Location); err != nil {
			return err
		}
	} else if err := s.removeMark(table.Storage.Location); err != nil {
		return err
	}
	if err := s.completeTable(node, table); err != nil {
		return err
	}
	if s.lender != nil {
		return s.catalog.CreateTable(s.ctx, table)
	}
	if job != nil {
		return s.createTableAs(node, table, job)
	}
	if serde.InHBase(table) {
		return s.createInHBase(node.Name, table)
	}
	if err := s.makeFolder(node.Location, table.Storage.Location); err != nil {
		return err
	}
	return s.catalog.CreateTable(s.ctx, table)
}

// location is the written one, or else name inside parent, or inside the warehouse if that is "".
func (s *statement) location(written *syntax.Text, parent, name string) (uri string, err error) {
	if written != nil {
		return s.exportPath(written)
	}
	if parent == "" {
		parent, err = s.ownWarehouse()
	}
	// This is MetaStoreUtils.encodeTableName.
	return storage.Join(parent, strings.ReplaceAll(name, "/", "-47-")), err
}

func (s *statement) makeFolder(written *syntax.Text, uri string) error {
	if written == nil {
		return s.Storage.MkdirAll(uri)
	}
	entry, err := s.Storage.Stat(uri)
	if err == nil && !entry.IsDir {
		return s.failed(hive.TaskFailed, written, diag.Errorf("LOCATION must be a folder, but %s is a file", uri).WithHint("Put the file in a folder of its own, and name that."))
	}
	if hint := s.Storage.LocalHint(uri); err != nil && hint != "" {
		s.warn(written, diag.New(diag.Warning, "%s did not exist, and starts empty", uri).WithHint("%s", hint))
	}
	return s.failed(hive.TaskFailed, written, s.Storage.MkdirAll(uri))
}

func (s *statement) clearUnclaimed(uri string) error {
	if _, err := s.Storage.Stat(storage.Join(uri, unclaimedMark)); err != nil {
		return nil
	}
	if owners, err := s.catalog.TablesIn(s.ctx, uri); err != nil || len(owners) > 0 {
		return err
	}
	return s.Storage.Remove(uri)
}

// removeMark claims a folder, if it has unclaimedMark.
func (s *statement) removeMark(uri string) error {
	mark := storage.Join(uri, unclaimedMark)
	if !s.exists(mark) {
		return nil
	}
	return s.Storage.Remove(mark)
}

func (s *statement) createTableAs(node *syntax.CreateTable, table *catalog.Table, job *hive.Job) error {
	uri := table.Storage.Location
	if entries, err := s.Storage.List(uri); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.failed(hive.TaskFailed, node.Name, err)
	} else if len(entries) > 0 {
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("the new table's folder, %s, already holds files", uri).
			WithHint("They may be a dropped external table's. Delete them, or give the table another LOCATION."))
	}
	counted := new(tally)
	fill := func(commit *storage.Commit) error {
		if err := markUnclaimed(commit, ""); err != nil {
			return err
		}
		return s.execute(job, parts{commit: commit, files: job.Files, tally: counted})
	}
	return s.writeFolder(uri, true, fill, func(commit *storage.Commit) error {
		return s.exclusively(table, func() error {
			if err := commit.Commit(); err != nil {
				return err
			}
			if err := s.noteCreatedAs(table, counted); err != nil {
				return err
			}
			if err := s.catalog.CreateTable(s.ctx, table); err != nil {
				return err
			}
			return s.removeMark(uri)
		})
	})
}

func (s *statement) dropTable(node *syntax.DropTable) error {
	return s.dropKind(node.Name, catalog.Managed, node.IfExists, node.Purge)
}

// drop deletes data before the definition. After a kill between the two, the
// table is empty and DROP works again, where the other order would leave old
// rows for the next table of that name.
func (s *statement) drop(at syntax.Node, table *catalog.Table, purge bool) error {
	table, err := s.own(at, table)
	if err != nil {
		return err
	}
	partitions, err := s.allPartitions(table)
	if err == nil {
		err = s.checkDroppable(at, append(partitions, catalog.Partition{Name: table.FullName(), Properties: table.Properties}))
	}
	if err != nil {
		return err
	}
	s.warnOfKeptFiles(at, table)
	return s.exclusively(table, func() (err error) {
		if table.Kind == catalog.Managed || table.Kind == catalog.MaterializedView {
			if serde.InHBase(table) {
				err = s.dropInHBase(at, table)
			}
			for _, partition := range partitions {
				if err == nil && !storage.Contains(table.Storage.Location, partition.Location) {
					err = s.deleteData(at, table, partition.Location, purge)
				}
			}
			if err == nil {
				err = s.deleteData(at, table, table.Storage.Location, purge)
			}
			if err != nil {
				return err
			}
		}
		return s.catalog.DropTable(s.ctx, table)
	})
}

// warnOfKeptFiles is for a drop whose author expects Hive 4's deletion. Hive 2.3 and 3.1 ignore the property.
func (s *statement) warnOfKeptFiles(at syntax.Node, table *catalog.Table) {
	if table.Kind == catalog.External && strings.EqualFold(table.Properties["external.table.purge"], "true") {
		s.warn(at, diag.New(diag.Warning, "the data of %s is kept, as Hive 2.3 and 3.1 ignore external.table.purge", table.FullName()).
			WithHint("To have DROP delete it, as Hive 4 does, create the table without EXTERNAL."))
	}
}

// sharer names another table that has data in a folder, or is "".
func (s *statement) sharer(table *catalog.Table, uri string) (string, error) {
	names, err := s.catalog.TablesIn(s.ctx, uri)
	for _, name := range names {
		if name != table.FullName() || table.Temporary {
			return name, nil
		}
	}
	return "", err
}

// deleteData deletes one of a table's folders, unless another table has data in it.
func (s *statement) deleteData(at syntax.Node, table *catalog.Table, uri string, purge bool) (err error) {
	if other, err := s.sharer(table, uri); err != nil {
		return err
	} else if other != "" {
		s.warn(at, diag.New(diag.Warning, "%s was kept, because it holds the data of the table %s", uri, other))
		return nil
	}
	if purge || skipsTrash(table) {
		err = s.Storage.Remove(uri)
	} else {
		err = s.Storage.RemoveByTrash(uri, s.Property(storage.TrashInterval), true)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// skipsTrash follows MetaStoreUtils.isSkipTrash.
func skipsTrash(table *catalog.Table) bool {
	return strings.EqualFold(table.Properties["auto.purge"], "true") || strings.EqualFold(table.Properties["skip.trash"], "true")
}
