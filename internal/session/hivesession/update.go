package hivesession

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session"
)

func (s *statement) update(node *syntax.Update) error {
	table, err := s.editable(node.Table)
	if err != nil {
		return err
	}
	return s.edit(table, s.environment().Update(s.command, node, table), false)
}

func (s *statement) merge(node *syntax.Merge) error {
	table, err := s.editable(node.Table)
	if err != nil {
		return err
	}
	return s.edit(table, s.environment().Merge(s.command, node, table), node.NotMatched != nil)
}

// editable is target for a table whose rows may be updated and deleted.
func (s *statement) editable(name syntax.TableName) (*serde.Table, error) {
	if s.Property(hive.TransactionManager) != "" && !hive.HasTransactionManager(s) {
		return nil, s.failed(hive.NoTransactions, name, diag.Errorf("the script's %s allows no updates or deletes", hive.TransactionManager).
			WithHint("SET %s=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager.", hive.TransactionManager))
	}
	if s.flag(hive.TestMode) {
		// The script counts on its real tables being left alone.
		return nil, s.failed(hive.RejectedAtCompiling, name, syntax.Refusal("UPDATE, DELETE or MERGE under "+hive.TestMode))
	}
	table, err := s.target(name)
	if err == nil && !table.HasEvents() {
		err = s.failed(hive.NotTransactional, name, diag.Errorf("the rows of %s cannot be updated or deleted", table.FullName()).
			WithHint("That needs STORED AS ORC and TBLPROPERTIES ('transactional'='true'), without insert_only."))
	}
	return table, err
}

// foldersOf lists a table's partitions, or else one called "" that stands for the table.
func (s *statement) foldersOf(table *catalog.Table) ([]catalog.Partition, error) {
	if len(table.PartitionKeys) == 0 {
		return []catalog.Partition{{Location: table.Storage.Location}}, nil
	}
	return s.allPartitions(table)
}

// edit needs no lock between its two jobs but the one that keeps other writers from the table: the tables that they read stay locked.
func (s *statement) edit(table *serde.Table, edit *hive.Edit, inserts bool) error {
	partitions, err := s.foldersOf(table.Table)
	if err != nil {
		return err
	}
	// Faults in the statement show before any row is read.
	if _, err := edit.Write(nil); err != nil {
		return err
	}
	if edit.ChangesRows() && s.explaining == nil {
		if partitions, err = s.search(edit, partitions); err != nil {
			return err
		}
	}
	job, err := edit.Write(partitions)
	if err != nil {
		return err
	}
	if s.explaining != nil {
		return s.runPlan(job.Plan, nil)
	}
	if header := edit.Header(); header != nil {
		if err := s.printHeader(header...); err != nil {
			return err
		}
	}
	return s.change(func(c *change) (err error) {
		outputs := make([]session.Output, len(job.Parts))
		if edit.ChangesRows() && len(partitions) > 0 {
			if outputs[0], err = c.replacing(table, partitions, job.Parts[0]); err != nil {
				return err
			}
		}
		if last := len(outputs) - 1; inserts {
			if outputs[last], err = c.insertOutput(&syntax.Insert{Implied: true}, table.Table, job.Parts[last]); err != nil {
				return err
			}
		}
		return c.runParts(job.Parts, outputs)
	})
}

// search returns the partitions that hold rows to change.
func (s *statement) search(edit *hive.Edit, all []catalog.Partition) ([]catalog.Partition, error) {
	job, exact, err := edit.Search(all)
	if err != nil {
		return nil, err
	}
	var lines strings.Builder
	if err := s.java.Finish(s.engine.Execute(s.ctx, job.Plan, map[string]session.Output{hive.Target: session.Stream(&lines)})); err != nil {
		return nil, hive.Failed(hive.JobFailed, s.command.Whole(), err)
	}
	var found []catalog.Partition
	for line := range strings.Lines(lines.String()) {
		var place, partners int
		if _, err := fmt.Sscan(line, &place, &partners); err != nil {
			return nil, err
		}
		if partners > 1 {
			return nil, hive.Failed(hive.JobFailed, s.command.Whole(), diag.Errorf("a row of the table matches %d rows of the source", partners).
				WithHint("MERGE changes a row only once. Give the source one row for each key, for example with GROUP BY."))
		}
		found = append(found, all[place])
	}
	if !exact {
		return all, nil
	}
	slices.SortFunc(found, func(a, b catalog.Partition) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}

// compact does at once what Hive's compactor does later: it leaves one file for each bucket.
func (s *statement) compact(node *syntax.Compact) error {
	table, err := s.target(node.Table)
	if err != nil {
		return err
	}
	if !table.Transactional() {
		return s.failed(hive.CannotCompact, node.Table, diag.Errorf("%s is not transactional", table.FullName()).WithHint("ALTER TABLE ... CONCATENATE joins the files of other tables."))
	}
	name, err := s.environment().PartitionName(s.command, node.Table, table, node.Partition)
	if err != nil {
		return err
	}
	return s.change(func(c *change) error {
		folder, err := c.folder(table.Table, name, true)
		if err != nil {
			return err
		}
		if folder.isNew {
			return s.failed(hive.UnknownPartition, node.Partition, diag.Errorf("%s has no partition %s", table.FullName(), name))
		}
		return c.rewrite(node.Table, table.Table, []catalog.Partition{folder.Partition})
	})
}
