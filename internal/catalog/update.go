package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
)

// Change is what one statement does to one table.
type Change struct {
	// Table is as the catalog has it, or under Create, as it is first to have it.
	Table  *Table
	Create bool
	// Hide keeps a metastore's table of that name from showing again, whatever becomes of this one.
	Hide bool
	// Altered, if set, replaces its definition and its name. Its partitions keep their shapes.
	Altered *Table
	// Drop is applied before Add, so a partition that is in both is replaced.
	// An added name must otherwise be new, and one with no Shape gets the table's.
	Drop, Add []Partition
}

// UpdateDatabase replaces a database's definition.
func (c *Catalog) UpdateDatabase(ctx context.Context, database *Database) error {
	return c.insert(ctx, "REPLACE INTO catalog_databases (name, definition) VALUES (?, ?)", database, database.Name)
}

// UpdateTable replaces a table's definition. Its partitions keep their shapes.
func (c *Catalog) UpdateTable(ctx context.Context, table *Table) error {
	return c.Apply(ctx, Change{Table: table, Altered: table})
}

// UpdatePartitions records partitions in place of any that have their names.
func (c *Catalog) UpdatePartitions(ctx context.Context, table *Table, partitions []Partition) error {
	return c.ChangePartitions(ctx, table, partitions, partitions)
}

// ChangePartitions forgets some partitions and records others, all at once. An added name must be new.
func (c *Catalog) ChangePartitions(ctx context.Context, table *Table, drop, add []Partition) error {
	if len(drop)+len(add) == 0 {
		return nil
	}
	return c.Apply(ctx, Change{Table: table, Drop: drop, Add: add})
}

// Apply makes all of the changes, or none.
func (c *Catalog) Apply(ctx context.Context, changes ...Change) error {
	if len(changes) == 1 && changes[0].Table.Temporary {
		delete(c.temporary, changes[0].Table.FullName())
		return c.CreateTable(ctx, cmp.Or(changes[0].Altered, changes[0].Table))
	}
	if err := c.open(ctx); err != nil {
		return err
	}
	return c.transact(ctx, func(tx *sql.Tx) error { return applyAll(ctx, tx, changes) })
}

func applyAll(ctx context.Context, tx *sql.Tx, changes []Change) error {
	for _, change := range changes {
		if change.Create {
			if _, err := tx.ExecContext(ctx, insertTable, change.Table.Database, change.Table.Name, encode(change.Table)); err != nil {
				return err
			}
		}
		if change.Hide {
			shadows := cmp.Or(change.Table.Origin, new(Origin)).Shadows
			if _, err := tx.ExecContext(ctx, insertHidden, hiddenTable, change.Table.Database, change.Table.Name, shadows); err != nil {
				return err
			}
		}
		if err := change.apply(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

func (c Change) apply(ctx context.Context, tx *sql.Tx) error {
	var (
		id     int64
		text   string
		stored Table
	)
	const find = "SELECT id, definition FROM catalog_tables WHERE database = ? AND name = ?"
	if err := tx.QueryRowContext(ctx, find, c.Table.Database, c.Table.Name).Scan(&id, &text); err != nil {
		return err
	}
	err := decode(text, &stored, c.Table.Name)
	run := func(statement string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, statement, args...)
		}
	}
	shape := encode(stored.Shape())
	if c.Altered != nil {
		run("UPDATE catalog_tables SET database = ?, name = ?, definition = ? WHERE id = ?", c.Altered.Database, c.Altered.Name, encode(c.Altered), id)
		if before := shape; before != encode(c.Altered.Shape()) {
			shape = encode(c.Altered.Shape())
			run("UPDATE catalog_partitions SET shape = iif(shape = '', ?2, '') WHERE table_id = ?1 AND shape IN ('', ?3)", id, before, shape)
		}
	}
	for _, partition := range c.Drop {
		run("DELETE FROM catalog_partitions WHERE table_id = ? AND name = ?", id, partition.Name)
	}
	if err != nil || len(c.Add) == 0 {
		return err
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO catalog_partitions (table_id, name, location, shape, definition) VALUES (?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	shapes := map[*Shape]string{nil: ""}
	for _, partition := range c.Add {
		own, known := shapes[partition.Shape]
		if !known {
			if own = encode(partition.Shape); own == shape {
				own = ""
			}
			shapes[partition.Shape] = own
		}
		if _, err = insert.ExecContext(ctx, id, partition.Name, partition.Location, own, encode(partition)); err != nil {
			break
		}
	}
	return errors.Join(err, insert.Close())
}

// encode cannot fail: definitions hold only text, integers and collections of them.
func encode(definition any) string {
	encoded, _ := json.Marshal(definition)
	return string(encoded)
}
