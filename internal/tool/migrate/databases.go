package migrate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
)

// definitions are those of a source.
type definitions interface {
	Databases(ctx context.Context) ([]string, error)
	Database(ctx context.Context, name string) (*catalog.Database, error)
	Functions(ctx context.Context, database string) ([]string, error)
	Function(ctx context.Context, database, name string) (*catalog.Function, error)
	Tables(ctx context.Context, database string) ([]string, error)
	Table(ctx context.Context, database, name string) (*catalog.Table, error)
	Whole(ctx context.Context, table *catalog.Table) ([]catalog.Partition, error)
}

// warehouse is sengi's own, as a source.
type warehouse struct{ *catalog.Catalog }

func (w warehouse) Whole(ctx context.Context, table *catalog.Table) ([]catalog.Partition, error) {
	return w.Partitions(ctx, table)
}

func (r *run) moveDatabase(chosen *selection) {
	if err := r.defineDatabase(chosen); err != nil {
		r.add("the database "+chosen.database, outcome{}, err)
		return
	}
	for _, table := range chosen.tables {
		r.attempt(chosen.database+"."+table, func() (outcome, error) { return r.moveTable(chosen.database, table) })
	}
	if !chosen.whole || r.ctx.Err() != nil {
		return
	}
	functions, err := r.source.Functions(r.ctx, chosen.database)
	if err = cmp.Or(err, r.noteGoneTables(chosen)); err != nil {
		r.add("the database "+chosen.database, outcome{}, err)
	}
	for _, name := range functions {
		r.attempt("the function "+chosen.database+"."+name, func() (outcome, error) { return r.moveFunction(chosen.database, name) })
	}
}

// changeDatabase records what change returns, unless that is nil. Change gets nil if the catalog lacks the database.
func (r *run) changeDatabase(name string, change func(*catalog.Database) (*catalog.Database, error)) error {
	try := func(record bool) (changes bool, err error) {
		database, err := r.own.Database(r.ctx, name)
		if err == nil {
			database, err = change(database)
		}
		if database == nil || err != nil || !record {
			return database != nil, err
		}
		return true, r.own.UpdateDatabase(r.ctx, database)
	}
	// Looking before locking keeps a run that changes nothing from waiting for the database's jobs.
	if changes, err := try(false); !changes || err != nil || r.DryRun {
		return err
	}
	return r.locks.HoldDatabase(r.ctx, name, func() error { _, err := try(true); return err })
}

// defineDatabase has new tables go to the destination too. A database that sengi has beside a metastore's stays as it is.
func (r *run) defineDatabase(chosen *selection) error {
	original, err := r.source.Database(r.ctx, chosen.database)
	if original == nil || original.Location == "" || original.Name == catalog.DefaultDatabase {
		return err
	}
	// A folder that cannot be reached need not be one that the tables use.
	way, unreached := r.routeOf(original.Location)
	if unreached != nil {
		way.to = ""
	}
	return r.changeDatabase(chosen.database, func(existing *catalog.Database) (*catalog.Database, error) {
		switch {
		case existing == nil:
			existing = original
		case r.From != nil && existing.Location != "", r.From == nil && !chosen.whole, way.to == "", existing.Location == way.to:
			return nil, nil
		}
		moved := *existing
		moved.Location = way.to
		return &moved, nil
	})
}

// noteGoneTables drops none: the copy may be the only one left.
func (r *run) noteGoneTables(chosen *selection) error {
	names, err := r.own.Tables(r.ctx, chosen.database)
	for _, name := range names {
		if slices.Contains(chosen.tables, name) {
			continue
		}
		if table, err := r.own.Table(r.ctx, chosen.database, name); err != nil {
			return err
		} else if table != nil && table.Migrated != "" {
			r.add(table.FullName(), outcome{verb: "kept", remarks: []string{"the source no longer has it"}}, nil)
		}
	}
	return err
}

func (r *run) moveFunction(database, name string) (result outcome, _ error) {
	original, err := r.source.Function(r.ctx, database, name)
	if original == nil {
		return result, cmp.Or[error](err, diag.Errorf("it was dropped meanwhile"))
	}
	moved, cargo := *original, &cargo{run: r}
	moved.Resources = slices.Clone(original.Resources)
	for i := range moved.Resources {
		if err := cargo.addFile(&moved.Resources[i].URI); err != nil {
			return result, err
		}
	}
	same := func(a, b *catalog.Function) bool {
		return a != nil && a.Class == b.Class && slices.Equal(a.Resources, b.Resources)
	}
	existing, err := r.own.Function(r.ctx, database, name)
	taken := diag.Errorf("sengi's catalog has another function of that name").WithHint("DROP FUNCTION it, and migrate again.")
	if err != nil {
		return result, err
	} else if r.From != nil && existing != nil && !same(existing, &moved) {
		return result, taken
	}
	if result.tally, err = r.mirror(cargo.routes, mirroring{}); err != nil {
		return result, err
	}
	result.verb = verbFor(existing == nil || r.From == nil, !same(existing, &moved) || result.changed())
	return result, r.changeDatabase(database, func(within *catalog.Database) (*catalog.Database, error) {
		within = cmp.Or(within, &catalog.Database{Name: database})
		switch now := within.Functions[name]; {
		case same(now, &moved):
			return nil, nil
		case now != nil && (existing == nil || !same(now, existing)):
			return nil, taken
		}
		functions := map[string]*catalog.Function{}
		maps.Copy(functions, within.Functions)
		functions[name], within.Functions = &moved, functions
		return within, nil
	})
}
