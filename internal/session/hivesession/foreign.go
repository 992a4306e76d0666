package hivesession

import (
	"context"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file opens the tables to other languages, as HCatalog does. A table is named as db.table, or in the default database.
// A failure has no position, since only the caller knows its script.

// TableWrite makes a sink add its rows to a table.
type TableWrite struct {
	Table string
	// Columns name the sink's fields. Partition has the values of the keys that no field gives.
	Columns   []string
	Partition map[string]string
}

// ForeignJob is a plan in which some scans and sinks stand for tables.
type ForeignJob struct {
	// Engine must have Hive's functions beside the plan's own.
	Engine *session.Session
	Plan   *plan.Plan
	// Reads has the table of each such scan, whose fields count what Columns gives.
	Reads map[*plan.Scan]string
	// Each sink has an entry, under its target, in one of these.
	Writes  map[string]TableWrite
	Outputs map[string]session.Output
}

func foreignName(text string) syntax.TableName {
	database, table, qualified := strings.Cut(strings.ToLower(text), ".")
	if !qualified {
		database, table = catalog.DefaultDatabase, database
	}
	return syntax.TableName{Database: database, Table: table}
}

// foreign runs a body as a statement that has no text.
func (s *Session) foreign(ctx context.Context, body func(*statement) error) error {
	source := diag.NewSource("HCatalog", "-")
	running := s.newStatement(ctx, slices.Collect(syntax.Commands(source))[0])
	defer running.end()
	err := body(running)
	if err != nil && diag.From(err).Position.File == source.Name {
		return diag.From(err).At(diag.Position{})
	}
	return err
}

// Columns lists those of a table, and then its partition keys.
func (s *Session) Columns(ctx context.Context, table string) (fields []vector.Field, err error) {
	err = s.foreign(ctx, func(s *statement) error {
		definition, err := s.Table(foreignName(table))
		if err != nil {
			return err
		}
		opened, err := s.open(syntax.Span{}, definition)
		if err != nil {
			return err
		}
		for _, c := range slices.Concat(opened.Data, opened.Keys) {
			fields = append(fields, vector.Field{Name: c.Name, Type: c.Type.Vector()})
		}
		return nil
	})
	return fields, err
}

// RunForeign runs a job under the locks of a statement, and publishes what it adds to tables as one change.
func (s *Session) RunForeign(ctx context.Context, job ForeignJob) error {
	s.engine, s.isForeign = job.Engine, true
	return s.foreign(ctx, func(s *statement) error {
		writes, err := s.foreignWrites(job)
		if err != nil {
			return err
		}
		reads := map[*plan.Scan]syntax.TableName{}
		for scan, table := range job.Reads {
			reads[scan] = foreignName(table)
		}
		bound, err := s.environment().Foreign(s.command, job.Plan, reads, writes)
		if err != nil {
			return err
		}
		return s.change(func(c *change) (err error) {
			outputs := make([]session.Output, len(writes))
			for i, write := range writes {
				if outputs[i] = job.Outputs[job.Plan.Sinks[i].Target]; write != nil && err == nil {
					outputs[i], err = c.insertOutput(write.Insert, write.Table.Table, bound.Parts[i])
				}
			}
			if err != nil {
				return err
			}
			return c.runParts(bound.Parts, outputs)
		})
	})
}

// foreignWrites locks and opens the table of each sink that has one.
func (s *statement) foreignWrites(job ForeignJob) ([]*hive.ForeignWrite, error) {
	var inserts []*syntax.Insert
	writes := make([]*hive.ForeignWrite, len(job.Plan.Sinks))
	for i, sink := range job.Plan.Sinks {
		if write, ok := job.Writes[sink.Target]; ok {
			writes[i] = &hive.ForeignWrite{Insert: &syntax.Insert{Table: foreignName(write.Table)}}
			inserts = append(inserts, writes[i].Insert)
		}
	}
	tables, err := s.targets(inserts)
	for i, write := range writes {
		if write != nil && err == nil {
			write.Table, tables = tables[0], tables[1:]
			err = job.Writes[job.Plan.Sinks[i].Target].fill(write.Insert, write.Table)
		}
	}
	return writes, err
}

func (w TableWrite) fill(insert *syntax.Insert, table *serde.Table) error {
	for _, name := range w.Columns {
		insert.Columns = append(insert.Columns, syntax.Name{Text: name})
	}
	for name := range w.Partition {
		if !slices.ContainsFunc(table.Keys, func(key serde.Column) bool { return key.Name == name }) {
			return diag.Errorf("%s is not a partition key of %s", name, table.FullName())
		}
	}
	for _, key := range table.Keys {
		given := syntax.PartitionKey{Name: syntax.Name{Text: key.Name}, Symbol: "="}
		if value, ok := w.Partition[key.Name]; ok {
			given.Value = &syntax.Text{Value: value}
		}
		insert.Partition.Keys = append(insert.Partition.Keys, given)
	}
	return nil
}
