package hivesession

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// userLock is what LOCK holds, until UNLOCK or the end of the session. A partition's is its whole table's.
type userLock struct {
	held
	// modes gives the storage locks by their names.
	modes map[string]storage.LockMode
}

// userLocks are by the name of the table or the database.
type userLocks map[string]*userLock

func (locks userLocks) release() {
	for _, lock := range locks {
		lock.release()
	}
}

// check refuses a lock that the session would wait for itself to let go of.
func (locks userLocks) check(name string, mode storage.LockMode) error {
	for object, lock := range locks {
		if held, ok := lock.modes[name]; ok && (held == storage.Exclusive || mode == storage.Exclusive) {
			return diag.Errorf("this session has locked %s", object).WithHint("UNLOCK it first.")
		}
	}
	return nil
}

func (s *statement) lockOrUnlock(node *syntax.Lock) error {
	if hive.HasTransactionManager(s) {
		return s.failed(hive.TaskFailed, node.Table, diag.Errorf("DbTxnManager takes no LOCK or UNLOCK").WithHint("Each statement locks what it uses."))
	}
	object, err := s.lockable(node)
	if err != nil {
		return err
	}
	lock := s.userLocks[object]
	if node.Unlock {
		if lock == nil {
			return s.failed(hive.TaskFailed, node.Table, diag.Errorf("this session has not locked %s", object))
		}
		lock.release()
		delete(s.userLocks, object)
		return nil
	}
	mode := storage.Shared
	if node.Exclusive {
		mode = storage.Exclusive
	}
	// Writers wait for a table's first lock, and readers for its second.
	names := []string{object}
	if node.Table.Table != "" {
		names = []string{object + " for a change", object}
	}
	taken := &userLock{modes: map[string]storage.LockMode{}}
	for _, name := range names {
		if err := s.lock(&taken.held, name, mode); err != nil {
			taken.release()
			return err
		}
		taken.modes[name] = mode
	}
	if lock != nil {
		taken.held = append(lock.held, taken.held...)
	}
	if s.userLocks == nil {
		s.userLocks = userLocks{}
	}
	s.userLocks[object] = taken
	return nil
}

// lockable checks that what a statement names exists, and returns the name of its lock.
func (s *statement) lockable(node *syntax.Lock) (string, error) {
	if node.Table.Table == "" {
		_, err := s.requireDatabase(syntax.Name{Span: node.Table.Span, Text: node.Table.Database})
		return "the database " + node.Table.Database, err
	}
	definition, err := s.requireTable(s.qualify(node.Table))
	if err != nil {
		return "", err
	}
	if node.Partition.Keys != nil {
		table, err := s.open(node.Table, definition)
		if err != nil {
			return "", err
		}
		name, err := s.environment().PartitionName(s.command, node.Table, table, node.Partition)
		if err != nil {
			return "", err
		}
		if partition, err := s.catalog.Partition(s.ctx, definition, name); err != nil {
			return "", err
		} else if partition == nil {
			return "", s.failed(hive.UnknownPartition, node.Partition, diag.Errorf("%s has no partition %s", table.FullName(), name))
		}
	}
	return "the table " + definition.FullName(), nil
}
