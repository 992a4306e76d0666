package hivesession

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// rival returns the table that keeps a new one from having a qualified name. Temporary and permanent ones may share it.
func (s *statement) rival(temporary bool, name syntax.TableName) (*catalog.Table, error) {
	if !temporary {
		return s.catalog.PermanentTable(s.ctx, name.Database, name.Table)
	}
	table, err := s.catalog.Table(s.ctx, name.Database, name.Table)
	if table == nil || !table.Temporary {
		return nil, err
	}
	return table, nil
}

// temporaryLocation is a new folder in the run's scratch space, which goes at exit or, after a crash, with the next run.
func (s *statement) temporaryLocation() (string, error) {
	if s.lender != nil {
		return storage.SandboxRoot + "/tmp/table-" + rand.Text(), nil
	}
	dir, err := s.Storage.ScratchDir()
	return storage.Join(storage.LocalURI(dir), "table-"+rand.Text()), err
}

// dropTemporaryTables deletes the data of those that are managed, as it may lie outside the scratch space.
func (s *Session) dropTemporaryTables() (err error) {
	ending := &statement{Session: s, ctx: context.Background()}
	for _, table := range s.catalog.TemporaryTables() {
		other, failure := ending.sharer(table, table.Storage.Location)
		if table.Kind == catalog.Managed && other == "" && failure == nil {
			failure = s.Storage.Remove(table.Storage.Location)
		}
		if !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
