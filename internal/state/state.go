// Package state opens the one SQLite file that holds the catalog and all other
// records that outlive a process.
package state

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

//go:embed schema
var schema embed.FS

// migrations lists, for each format version, the SQL files that lead to it from
// the one before. A released entry never changes: add another.
func migrations() []string {
	return []string{"schema/*.sql", "schema/2/*.sql", "schema/3/*.sql", "schema/4/*.sql", "schema/5/*.sql", "schema/6/*.sql", "schema/7/*.sql"}
}

// options keep the rollback journal, with which a reader creates and flushes
// nothing; WAL would make two files on each open. Transactions take the write
// lock at once, since SQLite does not wait for a lock that it has to upgrade.
const options = "_pragma=busy_timeout(60000)&_pragma=foreign_keys(1)&_txlock=immediate"

// Path is where the file lives.
func Path(home settings.Home) string { return home.System("state.db") }

// Exists reports whether anything was ever saved, so that a reader can avoid creating the file.
func Exists(home settings.Home) bool {
	_, err := os.Stat(Path(home))
	return !errors.Is(err, fs.ErrNotExist)
}

// Open opens the file, creating or upgrading it if need be. A transaction takes
// the write lock unless it is begun with sql.TxOptions.ReadOnly.
func Open(ctx context.Context, home settings.Home) (*sql.DB, error) {
	return open(ctx, home, schema, migrations())
}

// OpenInMemory returns an empty state that no file holds. Only one query may be under way at a time.
func OpenInMemory(ctx context.Context) (*sql.DB, error) {
	db, err := sql.Open("sqlite", ":memory:?_pragma=foreign_keys(1)&_pragma=temp_store(memory)")
	if err != nil {
		return nil, err
	}
	// Each connection would have a database of its own.
	db.SetMaxOpenConns(1)
	return db, Update(ctx, db, func(tx *sql.Tx) error {
		_, err := migrate(ctx, tx, schema, migrations())
		return err
	})
}

func open(ctx context.Context, home settings.Home, files fs.FS, steps []string) (*sql.DB, error) {
	return openFile(ctx, home, Path(home), options, files, steps)
}

// LedgerPath is the file in which migrations record their copies.
func LedgerPath(home settings.Home) string { return home.System("migrations.db") }

// OpenLedger opens that file. It takes two writes for each copy, so it is apart from the others' records, and does not flush each.
func OpenLedger(ctx context.Context, home settings.Home) (*sql.DB, error) {
	db, err := openFile(ctx, home, LedgerPath(home), options+"&_pragma=journal_mode(wal)&_pragma=synchronous(normal)", schema, []string{"schema/ledger/*.sql"})
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

func openFile(ctx context.Context, home settings.Home, file, options string, files fs.FS, steps []string) (*sql.DB, error) {
	if _, err := home.MakeSystem(); err != nil {
		return nil, err
	}
	name := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(file)), RawQuery: options}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	version, err := formatVersion(ctx, db)
	if err == nil && version < len(steps) {
		err = Update(ctx, db, func(tx *sql.Tx) error {
			version, err = migrate(ctx, tx, files, steps)
			return err
		})
	}
	switch {
	case err != nil:
		err = diag.Errorf("cannot open %s: %w", file, err).WithHint(troubleHint)
	case version > len(steps):
		err = diag.New(diag.Unsupported, "%s has format %d, and this sengi reads up to format %d", file, version, len(steps)).
			WithHint("Use the newer sengi that wrote it, or set SENGI_HOME to another folder.")
	default:
		return db, nil
	}
	db.Close()
	return nil, err
}

// troubleHint puts the disk first, since SQLite calls a file malformed when a read of it fails.
const troubleHint = "Check that its disk works and has free space.\nIf it does, and the file is damaged, restore it from a backup, or start afresh with `sengi reset`."

// Explain names the file in an error of SQLite's that is about the file or its disk. It returns any other as it is.
func Explain(home settings.Home, err error) error { return ExplainFile(Path(home), err) }

// ExplainFile is Explain for the ledger.
func ExplainFile(path string, err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff {
		case codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_CANTOPEN, codes.SQLITE_CORRUPT:
			return diag.Errorf("cannot use %s: %w", path, err).WithHint(troubleHint)
		}
	}
	return err
}

// Update runs change in a write transaction, and commits unless it fails.
func Update(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails only after a commit.
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func formatVersion(ctx context.Context, db rowQuerier) (version int, err error) {
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	return version, err
}

// migrate reads the version again, because another process may have got there first.
func migrate(ctx context.Context, tx *sql.Tx, files fs.FS, steps []string) (version int, err error) {
	if version, err = formatVersion(ctx, tx); err != nil || version >= len(steps) {
		return version, err
	}
	for _, step := range steps[max(version, 0):] {
		names, err := fs.Glob(files, step)
		if err != nil {
			return 0, err
		}
		for _, name := range names {
			statements, err := fs.ReadFile(files, name)
			if err == nil {
				_, err = tx.ExecContext(ctx, string(statements))
			}
			if err != nil {
				return 0, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", len(steps)))
	return len(steps), err
}
