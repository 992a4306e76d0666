// Package catalog keeps the definitions of databases and tables in the state
// file, and reads those of a Hive metastore. It never touches their data, and
// callers hold the locks that tie a change here to one there.
package catalog

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/state"
	"github.com/sengi-project/sengi/internal/storage"
)

// Catalog opens the state file on first use, and creates it only for a change.
// It is not safe for concurrent use.
type Catalog struct {
	home settings.Home
	db   *sql.DB
	// prepared has each query that has run, since parsing one costs more than running it.
	prepared map[string]*sql.Stmt
	// temporary holds tables by their full names.
	temporary map[string]*Table
	// cluster is a metastore, or nil. The other two qualify its locations.
	cluster  *Cluster
	settings *settings.Settings
	files    *storage.Namespace
}

// New touches nothing on disk. The caller must Close the result.
func New(home settings.Home) *Catalog {
	return &Catalog{home: home, prepared: map[string]*sql.Stmt{}, temporary: map[string]*Table{}}
}

// Close releases the state file.
func (c *Catalog) Close() error {
	if c.cluster != nil {
		// Nothing was written to it.
		_ = c.cluster.Close()
	}
	if c.db == nil {
		return nil
	}
	return c.db.Close()
}

func (c *Catalog) open(ctx context.Context) (err error) {
	if c.db == nil {
		c.db, err = state.Open(ctx, c.home)
	}
	return err
}

func (c *Catalog) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if c.prepared[query] == nil {
		prepared, err := c.db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		c.prepared[query] = prepared
	}
	return c.prepared[query].QueryContext(ctx, args...)
}

// each runs a query, which has no values in its text, and has scan read each row.
func (c *Catalog) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if c.db == nil && !state.Exists(c.home) {
		return nil
	}
	if err := c.open(ctx); err != nil {
		return err
	}
	rows, err := c.query(ctx, query, args...)
	if err != nil {
		return state.Explain(c.home, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return state.Explain(c.home, rows.Err())
}

// column runs a query for one column of text.
func (c *Catalog) column(ctx context.Context, query string, args ...any) (values []string, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		values = append(values, "")
		return rows.Scan(&values[len(values)-1])
	}, query, args...)
	return values, err
}

// fill decodes the definition that a query finds into the given value, or returns nil if there is none.
func fill[T any](ctx context.Context, c *Catalog, into *T, query string, args ...any) (*T, error) {
	found, err := c.column(ctx, query, args...)
	if len(found) == 0 {
		return nil, err
	}
	if err := decode(found[0], into, args[len(args)-1]); err != nil {
		return nil, err
	}
	return into, nil
}

func decode(text string, into, name any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	// An attribute from a later version may change what the table's files mean.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return diag.New(diag.Unsupported, "cannot read the catalog's entry for %s: %w", name, err).
			WithHint("If a newer sengi wrote it, use that one.")
	}
	return nil
}

func (c *Catalog) change(ctx context.Context, statement string, args ...any) error {
	if err := c.open(ctx); err != nil {
		return err
	}
	_, err := c.db.ExecContext(ctx, statement, args...)
	return state.Explain(c.home, err)
}

// transact makes several changes at once. The file must be open.
func (c *Catalog) transact(ctx context.Context, change func(*sql.Tx) error) error {
	return state.Explain(c.home, state.Update(ctx, c.db, change))
}

func (c *Catalog) insert(ctx context.Context, statement string, definition any, names ...any) error {
	return c.change(ctx, statement, append(names, encode(definition))...)
}

// Databases lists the names in order.
func (c *Catalog) Databases(ctx context.Context) ([]string, error) {
	names, err := c.column(ctx, "SELECT name FROM catalog_databases UNION SELECT database FROM catalog_tables")
	if err != nil {
		return nil, err
	}
	return c.withListed(ctx, append(names, DefaultDatabase), hiddenDatabase, "", func() ([]string, error) { return c.cluster.Databases(ctx) })
}

func (c *Catalog) ownDatabase(ctx context.Context, name string) (*Database, error) {
	return fill(ctx, c, &Database{Name: name}, "SELECT definition FROM catalog_databases WHERE name = ?", name)
}

// Database returns nil if there is none of that name. It has only the catalog's own Functions.
func (c *Catalog) Database(ctx context.Context, name string) (*Database, error) {
	database, err := c.ownDatabase(ctx, name)
	if database == nil && err == nil && name == DefaultDatabase {
		return &Database{Name: name}, nil
	} else if database == nil && err == nil {
		database, err = c.clusterDatabase(ctx, name)
	}
	if database != nil || err != nil {
		return database, err
	}
	// A table that was made in a metastore's database outlasts the setting.
	if tables, err := c.column(ctx, "SELECT name FROM catalog_tables WHERE database = ? LIMIT 1", name); len(tables) == 0 {
		return nil, err
	}
	return &Database{Name: name}, nil
}

// CreateDatabase fails if the name is taken.
func (c *Catalog) CreateDatabase(ctx context.Context, database *Database) error {
	return c.insert(ctx, "INSERT INTO catalog_databases (name, definition) VALUES (?, ?)", database, database.Name)
}

// DropDatabase forgets a database whose tables have been dropped.
func (c *Catalog) DropDatabase(ctx context.Context, name string) error {
	theirs, err := c.clusterDatabase(ctx, name)
	if theirs != nil {
		err = c.change(ctx, insertHidden, hiddenDatabase, name, "", c.shadowsOf())
	}
	if err != nil {
		return err
	}
	return c.change(ctx, "DELETE FROM catalog_databases WHERE name = ?", name)
}

// Tables lists the names in a database, in order.
func (c *Catalog) Tables(ctx context.Context, database string) ([]string, error) {
	names, err := c.column(ctx, "SELECT name FROM catalog_tables WHERE database = ?", database)
	for _, table := range c.temporary {
		if table.Database == database {
			names = append(names, table.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	return c.withListed(ctx, names, hiddenTable, database, func() ([]string, error) { return c.cluster.Tables(ctx, database) })
}

// TemporaryTables lists those of every database, in no order.
func (c *Catalog) TemporaryTables() []*Table { return slices.Collect(maps.Values(c.temporary)) }

// Table returns nil if there is none of that name.
func (c *Catalog) Table(ctx context.Context, database, name string) (*Table, error) {
	if table := c.temporary[database+"."+name]; table != nil {
		return table.Clone(), nil
	}
	return c.PermanentTable(ctx, database, name)
}

// PermanentTable is Table, but looks past a temporary one.
func (c *Catalog) PermanentTable(ctx context.Context, database, name string) (*Table, error) {
	table, err := c.ownTable(ctx, database, name)
	if table != nil || err != nil {
		return table, err
	}
	return c.clusterTable(ctx, database, name)
}

func (c *Catalog) ownTable(ctx context.Context, database, name string) (*Table, error) {
	return fill(ctx, c, &Table{Database: database, Name: name}, "SELECT definition FROM catalog_tables WHERE database = ? AND name = ?", database, name)
}

const (
	// allFolders has the location of each table and partition, and its table's name as owner.
	allFolders = `(
		SELECT database || '.' || name AS owner, definition ->> '$.storage.location' AS location FROM catalog_tables UNION ALL
		SELECT t.database || '.' || t.name, p.location FROM catalog_partitions p JOIN catalog_tables t ON t.id = p.table_id
	)`
	// isUnder relies on '0' following '/'.
	isUnder = "location > ?1 || '/' AND location < ?1 || '0'"
)

// tablesWhere finds the tables whose own folder, or that of a partition, meets a condition on location.
func tablesWhere(condition string) string {
	return "SELECT DISTINCT owner FROM " + allFolders + " WHERE " + condition + " ORDER BY 1"
}

// TablesAt lists the full names of the tables whose folder, or a partition's, is a qualified URI.
func (c *Catalog) TablesAt(ctx context.Context, uri string) ([]string, error) {
	return c.column(ctx, tablesWhere("location = ?"), uri)
}

// TablesUnder is TablesAt for the folders inside the URI.
func (c *Catalog) TablesUnder(ctx context.Context, uri string) ([]string, error) {
	return c.column(ctx, tablesWhere(isUnder), strings.TrimSuffix(uri, "/"))
}

// TablesIn joins TablesAt and TablesUnder.
func (c *Catalog) TablesIn(ctx context.Context, uri string) ([]string, error) {
	at, err := c.TablesAt(ctx, uri)
	under, errUnder := c.TablesUnder(ctx, uri)
	return append(at, under...), errors.Join(err, errUnder)
}

// Folder is that of a table, or of one of its partitions.
type Folder struct{ Table, URI string }

// FoldersUnder lists those inside a qualified URI, in no order.
func (c *Catalog) FoldersUnder(ctx context.Context, uri string) (folders []Folder, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		var folder Folder
		err := rows.Scan(&folder.Table, &folder.URI)
		folders = append(folders, folder)
		return err
	}, "SELECT owner, location FROM "+allFolders+" WHERE "+isUnder, strings.TrimSuffix(uri, "/"))
	return folders, err
}

const insertTable = "INSERT INTO catalog_tables (database, name, definition) VALUES (?, ?, ?)"

// CreateTable fails if the name is taken.
func (c *Catalog) CreateTable(ctx context.Context, table *Table) error {
	if table.Temporary {
		c.temporary[table.FullName()] = table.Clone()
		return nil
	}
	return c.insert(ctx, insertTable, table, table.Database, table.Name)
}

// DropTable forgets a table and its partitions.
func (c *Catalog) DropTable(ctx context.Context, table *Table) error {
	if table.Temporary {
		delete(c.temporary, table.FullName())
		return nil
	}
	return c.change(ctx, "DELETE FROM catalog_tables WHERE database = ? AND name = ?", table.Database, table.Name)
}
