package catalog

import (
	"context"
	"database/sql"
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

// This file ties what a job does to a metastore's definitions to the shadow mounts that it ran under, so that both can be undone together.

// anyShadow marks a definition that has no files.
const anyShadow = " * "

// shadowsOf gives the stored mark for a definition that has some folders.
func (c *Catalog) shadowsOf(folders ...string) (mark string) {
	hasFiles := false
	for _, folder := range folders {
		hasFiles = hasFiles || folder != ""
		if root := markOf(storage.RootOf(folder)); c.files.IsShadowed(folder) && !strings.Contains(mark, root) {
			mark += root
		}
	}
	if !hasFiles && c.settings.HasShadow() {
		return anyShadow
	}
	return mark
}

func markOf(root string) string { return " " + storage.Identity(root) + " " }

// Rehearsed is a definition that differs from the metastore's because of a job under a shadow mount.
type Rehearsed struct {
	// Kind is database, table or function. A database has no Name.
	Kind, Database, Name string
	// Own is the table that the catalog has under the name, or nil.
	Own *Table
}

// Rehearsals lists those of the shadow of a root, or of every shadow if that is "". It asks no metastore.
func (c *Catalog) Rehearsals(ctx context.Context, root string) (all []Rehearsed, err error) {
	mark := " "
	if root != "" {
		mark = markOf(root)
	}
	// A copy may have been renamed, and another table may have taken its name.
	const query = `SELECT DISTINCT kind, database, name FROM (
		SELECT kind, database, name, shadows FROM catalog_hidden UNION ALL
		SELECT ?1, database, name, definition ->> '$.origin.shadows' FROM catalog_tables
	) WHERE shadows = ?2 OR instr(shadows, ?3) ORDER BY database, name, kind`
	err = c.each(ctx, func(rows *sql.Rows) error {
		var r Rehearsed
		err := rows.Scan(&r.Kind, &r.Database, &r.Name)
		all = append(all, r)
		return err
	}, query, hiddenTable, anyShadow, mark)
	for i := 0; err == nil && i < len(all); i++ {
		if all[i].Kind == hiddenTable {
			all[i].Own, err = c.ownTable(ctx, all[i].Database, all[i].Name)
		}
	}
	return all, err
}

// Forget makes the metastore's definitions show again, all at once, in place of any that have their names.
func (c *Catalog) Forget(ctx context.Context, all []Rehearsed) error {
	if len(all) == 0 {
		return nil
	}
	return c.transact(ctx, func(tx *sql.Tx) error {
		for _, r := range all {
			own := map[string]string{
				hiddenTable:    "DELETE FROM catalog_tables WHERE database = ?1 AND name = ?2",
				hiddenDatabase: "DELETE FROM catalog_databases WHERE name = ?1 AND ?2 = ''",
				hiddenFunction: "UPDATE catalog_databases SET definition = json_remove(definition, '$.functions.' || json_quote(?2)) WHERE name = ?1",
			}[r.Kind]
			if _, err := tx.ExecContext(ctx, own, r.Database, r.Name); err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, "DELETE FROM catalog_hidden WHERE kind = ? AND database = ? AND name = ?", r.Kind, r.Database, r.Name); err != nil {
				return err
			}
		}
		return nil
	})
}
