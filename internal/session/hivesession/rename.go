package hivesession

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file has the statements that move folders along with their entries in the catalog.

// movesLock is held from the recording of moves to their end. No other lock is taken under it.
const movesLock = "the folders that are being renamed"

// undoDeadMoves puts back what a killed statement had moved, so that folders are where the catalog says.
func (s *statement) undoDeadMoves() error {
	if moves, err := s.catalog.Moves(s.ctx); len(moves) == 0 {
		return err
	}
	return s.repairing(func() error {
		var moving held
		defer moving.release()
		if err := s.lock(&moving, movesLock, storage.Exclusive); err != nil {
			return err
		}
		return s.undoMoves()
	})
}

func (s *statement) undoMoves() error {
	moves, err := s.catalog.Moves(s.ctx)
	if len(moves) == 0 {
		return err
	}
	for _, move := range moves {
		if err := s.Storage.Rename(move.To, move.From); err != nil && !errors.Is(err, fs.ErrExist) && s.exists(move.To) {
			return diag.Errorf("cannot undo the renaming of %s: %w", move.From, err).WithHint("Move %s back there.", move.To)
		}
	}
	return s.catalog.EndMoves(s.ctx)
}

func (s *statement) exists(uri string) bool {
	_, err := s.Storage.Stat(uri)
	return !errors.Is(err, fs.ErrNotExist)
}

// move renames folders of the first change's table and makes the changes, all or none.
func (s *statement) move(at syntax.Node, moves []catalog.Move, changes ...catalog.Change) error {
	table := changes[0].Table
	for _, move := range moves {
		if _, err := s.Storage.Stat(move.To); err == nil {
			return s.failed(hive.TaskFailed, at, diag.Errorf("the data would move to %s, which already exists", move.To).WithHint("Move that away, or delete it."))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return s.failed(hive.TaskFailed, at, err)
		}
		if other, err := s.sharer(table, move.From); other != "" || err != nil {
			return s.failed(hive.TaskFailed, at, cmp.Or[error](err, diag.Errorf("will not move %s, which holds the data of the table %s", move.From, other)))
		}
	}
	moves = slices.DeleteFunc(moves, func(move catalog.Move) bool { return !s.exists(move.From) })
	var tables []*catalog.Table
	for _, change := range changes {
		tables = append(tables, change.Table)
	}
	return s.exclusivelyAll(tables, func() error {
		if len(moves) == 0 {
			return s.catalog.Apply(s.ctx, changes...)
		}
		if err := s.lock(&s.locks, movesLock, storage.Exclusive); err != nil {
			return err
		}
		if err := s.undoMoves(); err != nil {
			return err
		}
		err := s.catalog.BeginMoves(s.ctx, moves)
		for i := 0; err == nil && i < len(moves); i++ {
			if err = s.Storage.MkdirAll(storage.Parent(moves[i].To)); err == nil {
				err = s.Storage.Rename(moves[i].From, moves[i].To)
			}
		}
		if err == nil {
			err = s.catalog.EndMoves(s.ctx, changes...)
		}
		if errors.Is(err, storage.ErrUnfinished) {
			// The next statement undoes the moves, once a repair has finished this one.
			return s.failed(hive.TaskFailed, at, diag.From(err).WithHint("The data is safe. Once the cause is gone, run this statement again."))
		} else if err != nil {
			return s.failed(hive.TaskFailed, at, errors.Join(err, s.undoMoves()))
		}
		for _, move := range moves {
			s.removeEmptyParents(table, move.From)
		}
		return nil
	})
}

// lockPair locks two qualified names in an order that all statements share.
func (s *statement) lockPair(a, b syntax.TableName) error {
	if a.Database+"."+a.Table > b.Database+"."+b.Table {
		a, b = b, a
	}
	if err := s.lockForChange(a); err != nil {
		return err
	}
	return s.lockForChange(b)
}

func (s *statement) renameTable(node *syntax.RenameTable) error {
	from, to := s.qualify(node.From), s.qualify(node.To)
	if err := errors.Join(s.checkTableName(to), s.lockPair(from, to)); err != nil {
		return err
	}
	table, err := s.tableForChange(from)
	if err != nil {
		return err
	}
	if err := s.needsFiles(hive.AltersNonNative, from, table, "CREATE EXTERNAL TABLE can map the same HBase table under another name."); err != nil {
		return err
	}
	renamed := table.Clone()
	renamed.Database, renamed.Name = to.Database, to.Table
	s.markModified(renamed.Properties)
	change := catalog.Change{Table: table, Altered: renamed}
	if renamed.FullName() == table.FullName() {
		return s.apply(change)
	}
	if taken, err := s.rival(renamed.Temporary, to); taken != nil || err != nil {
		return s.failed(hive.TaskFailed, to, cmp.Or[error](err, diag.Errorf("the table %s already exists", renamed.FullName())))
	}
	home, errFrom := s.defaultLocation(from)
	newHome, errTo := s.defaultLocation(to)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return err
	}
	// As in HiveAlterHandler, a table that was given a LOCATION stays there.
	if table.Kind != catalog.Managed || table.Temporary || table.Storage.Location != home || home == newHome {
		return s.apply(change)
	}
	if change.Drop, err = s.catalog.PartitionsIn(s.ctx, table, home); err != nil {
		return err
	}
	for _, partition := range change.Drop {
		partition.Location = newHome + strings.TrimPrefix(partition.Location, home)
		change.Add = append(change.Add, partition)
	}
	renamed.Storage.Location = newHome
	return s.move(to, []catalog.Move{{From: home, To: newHome}}, change)
}

// defaultLocation is the folder of a table that is given none. The name is qualified.
func (s *statement) defaultLocation(name syntax.TableName) (string, error) {
	database, err := s.requireDatabase(syntax.Name{Span: name.Span, Text: name.Database})
	if err != nil {
		return "", err
	}
	parent, err := s.folderOf(database)
	if err != nil {
		return "", err
	}
	return s.location(nil, parent, name.Table)
}

// relocate gives a partition of one table the usual folder for its name in another, which must not have that name yet.
func (s *statement) relocate(at syntax.Node, partition *catalog.Partition, from, to *serde.Table) ([]catalog.Move, error) {
	if err := s.checkNewPartition(at, to.Table, partition.Name); err != nil {
		return nil, err
	}
	move := catalog.Move{From: partition.Location, To: storage.Join(to.Storage.Location, partition.Name)}
	if from.Kind == catalog.External && from == to || move.From == move.To {
		return nil, nil
	}
	if inside, err := s.catalog.PartitionsIn(s.ctx, from.Table, move.From); err != nil || len(inside) > 1 || storage.Contains(move.From, from.Storage.Location) {
		return nil, s.failed(hive.TaskFailed, at, cmp.Or[error](err, diag.Errorf("will not move %s, which holds other data of the table", move.From)))
	}
	partition.Location = move.To
	return []catalog.Move{move}, nil
}

func (s *statement) checkNewPartition(at syntax.Node, table *catalog.Table, name string) error {
	if existing, err := s.catalog.Partition(s.ctx, table, name); existing != nil || err != nil {
		return s.failed(hive.TaskFailed, at, cmp.Or[error](err, diag.Errorf("%s already has the partition %s", table.FullName(), name)))
	}
	return s.failed(hive.TaskFailed, at, s.checkPartitionName(name))
}

func (s *statement) renamePartition(node *syntax.RenamePartition) error {
	table, err := s.partitioned(node.Table, s.tableForChange)
	if err != nil {
		return err
	}
	old, err := s.onePartition(node.From, table, node.From)
	if err != nil {
		return err
	}
	renamed := old
	if renamed.Name, err = s.environment().PartitionName(s.command, node.To, table, node.To); err != nil {
		return err
	}
	moves, err := s.relocate(node.To, &renamed, table, table)
	if err != nil {
		return err
	}
	return s.move(node.To, moves, catalog.Change{Table: table.Table, Drop: []catalog.Partition{old}, Add: []catalog.Partition{renamed}})
}

func (s *statement) exchangePartitions(node *syntax.ExchangePartitions) error {
	if err := s.lockPair(s.qualify(node.From), s.qualify(node.To)); err != nil {
		return err
	}
	from, errFrom := s.partitioned(node.From, s.tableForChange)
	to, errTo := s.partitioned(node.To, s.tableForChange)
	switch err := cmp.Or(errTo, errFrom); {
	case err != nil:
		return err
	case !sameColumns(from.Declared(), to.Declared()) || !sameColumns(from.PartitionKeys, to.PartitionKeys):
		return s.failed(hive.RejectedAtCompiling, node.From, diag.Errorf("%s and %s differ in their columns or partition keys", from.FullName(), to.FullName()))
	case from.Transactional() || to.Transactional():
		return s.failed(hive.RejectedAtCompiling, node.From, diag.Errorf("the partitions of a transactional table cannot be exchanged"))
	}
	leaving, err := s.leadingPartitions(from, node.Partition)
	if err != nil {
		return err
	}
	if present, _ := s.namedPartitions(to, node.Partition); len(present) > 0 {
		return s.checkNewPartition(node.Partition, to.Table, present[0].Name)
	}
	var moves []catalog.Move
	arriving := slices.Clone(leaving)
	for i := range arriving {
		move, err := s.relocate(node.Partition, &arriving[i], from, to)
		if err != nil {
			return err
		}
		moves = append(moves, move...)
	}
	return s.move(node.Partition, moves, catalog.Change{Table: from.Table, Drop: leaving}, catalog.Change{Table: to.Table, Add: arriving})
}

func sameColumns(a, b []catalog.Column) bool {
	return slices.EqualFunc(a, b, func(a, b catalog.Column) bool { return a.Name == b.Name && strings.EqualFold(a.Type, b.Type) })
}
