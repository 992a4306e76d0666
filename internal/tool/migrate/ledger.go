package migrate

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/state"
)

// record is what the ledger has for one file at a destination.
type record struct {
	// Origin is the file system of its source. Made is false for a file that was found there, equal to its source.
	Origin string
	Made   bool
	// Source and Copy are the stamps of the two files. They are empty until the copy has been read back.
	Source, Copy string
	// Checksum is of the file's content, as XXH3-128. While it is being replaced, Earlier is that of the old content.
	Checksum, Earlier string
}

// ledger is safe for concurrent use. Without a file, it is empty.
type ledger struct {
	db   *sql.DB
	path string
}

func openLedger(ctx context.Context, home settings.Home, onlyToRead bool) (*ledger, error) {
	if _, err := os.Stat(state.LedgerPath(home)); onlyToRead && errors.Is(err, fs.ErrNotExist) {
		return new(ledger), nil
	}
	db, err := state.OpenLedger(ctx, home)
	return &ledger{db, state.LedgerPath(home)}, err
}

func (l *ledger) close() error {
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}

// find gives the zero record for a file that it does not know.
func (l *ledger) find(ctx context.Context, target string) (r record, _ error) {
	if l.db == nil {
		return r, nil
	}
	err := l.db.QueryRowContext(ctx, "SELECT origin, made, source, copy, checksum, earlier FROM copies WHERE target = ?", target).
		Scan(&r.Origin, &r.Made, &r.Source, &r.Copy, &r.Checksum, &r.Earlier)
	if errors.Is(err, sql.ErrNoRows) {
		return r, nil
	}
	return r, state.ExplainFile(l.path, err)
}

func (l *ledger) save(ctx context.Context, target string, r record) error {
	_, err := l.db.ExecContext(ctx, "REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?)", target, r.Origin, r.Made, r.Source, r.Copy, r.Checksum, r.Earlier)
	return state.ExplainFile(l.path, err)
}

func (l *ledger) forget(ctx context.Context, target string) error {
	_, err := l.db.ExecContext(ctx, "DELETE FROM copies WHERE target = ?", target)
	return state.ExplainFile(l.path, err)
}
