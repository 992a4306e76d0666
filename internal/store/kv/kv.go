// Package kv opens the Pebble databases that hold the data of HBase, ZooKeeper and Voldemort.
package kv

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// ErrBusy means that the store is open already, in this process or another.
var ErrBusy = errors.New("another process has it open")

// Options describes a store.
type Options struct {
	// Name is its folder, under "stores" in the home's system folder.
	Name string
	// Format is the version of the caller's keys and values, from 1. A store of another version is refused.
	Format int
	// Log takes the errors of background work. Nil drops them.
	Log io.Writer
	// LazySync weakens pebble.Sync: the commit has reached the operating system, and so survives
	// a kill of the process. It reaches the disk within a second, or when DB.Sync is called.
	LazySync bool
	// CacheSize is the most that is kept of blocks read, in bytes. Zero means 64 MiB.
	CacheSize int64
	// Comparer is needed only to give keys a prefix for the Bloom filters.
	Comparer *pebble.Comparer
}

// DB is an open store. Commit with pebble.Sync before acknowledging a write: concurrent commits share one sync.
type DB struct {
	*pebble.DB
	lock *flock.Flock
	lazy *lazyFS
	disk *failingFS
}

const formatPrefix = "format-"

// Open opens a store, or creates it. It does not wait for one that is in use, and fails with ErrBusy.
func Open(home settings.Home, options Options) (*DB, error) {
	dir, err := home.MakeSystem("stores", options.Name)
	if err != nil {
		return nil, err
	}
	db := &DB{lock: flock.New(filepath.Join(dir, "lock"))}
	if held, err := db.lock.TryLock(); err != nil {
		return nil, home.Unusable(err)
	} else if !held {
		return nil, diag.Errorf("cannot open the %s store in %s: %w", options.Name, dir, ErrBusy).
			WithHint("`sengi jps` lists the servers that are running.")
	}
	if err := db.open(dir, options); err != nil {
		return nil, errors.Join(err, db.lock.Close())
	}
	return db, nil
}

func (db *DB) open(dir string, options Options) error {
	data := formatPrefix + strconv.Itoa(options.Format)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if found, ok := strings.CutPrefix(entry.Name(), formatPrefix); ok && entry.Name() != data {
			return diag.Errorf("the %s store in %s has format %s, and this sengi reads format %d", options.Name, dir, found, options.Format).
				WithHint("Use the version of sengi that wrote it, or another SENGI_HOME.")
		}
	}
	tuned := tuning(options)
	db.disk = &failingFS{FS: vfs.Default, log: logger{options.Name, options.Log}, failures: make(chan error, 1)}
	if tuned.FS, tuned.EventListener = db.disk, db.disk.listener(); options.LazySync {
		db.lazy = &lazyFS{FS: db.disk}
		tuned.FS = db.lazy
	}
	db.DB, err = pebble.Open(filepath.Join(dir, data), tuned)
	switch {
	case err == nil:
		db.disk.opened.Store(true)
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EIO), errors.Is(err, os.ErrPermission):
		// Nothing says that the data is damaged.
		return diag.Errorf("cannot open the %s store in %s: %w", options.Name, dir, err)
	}
	return diag.New(diag.BadData, "cannot open the %s store in %s: %w", options.Name, dir, err).
		WithHint("Restore that folder from a copy, or remove it to start with an empty store.")
}

func tuning(options Options) *pebble.Options {
	tuned := &pebble.Options{
		// Later formats record in the log how much of it was synced, which LazySync would make untrue.
		FormatMajorVersion:    pebble.FormatColumnarBlocks,
		Comparer:              options.Comparer,
		Logger:                logger{options.Name, options.Log},
		CacheSize:             options.CacheSize,
		MemTableSize:          32 << 20,
		L0StopWritesThreshold: 24,
	}
	if tuned.CacheSize == 0 {
		tuned.CacheSize = 64 << 20
	}
	// Pebble takes its two tables of recent writes out of the cache's budget.
	tuned.CacheSize += 2 * int64(tuned.MemTableSize)
	tuned.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	tuned.Levels[0].BlockSize = 8 << 10
	// Pebble would take all keys of a prefix but the first for old versions, and keep their values apart.
	tuned.Experimental.EnableValueBlocks = func() bool { return false }
	return tuned
}

// Sync waits until every finished commit with pebble.Sync is on the disk. Only LazySync needs it.
func (db *DB) Sync() error {
	if db.lazy == nil {
		return nil
	}
	return db.lazy.sync()
}

// Close writes out recent changes, so that the next Open has no log to replay.
// Every iterator and snapshot must be closed first.
func (db *DB) Close() error {
	db.disk.closing.Store(true)
	select {
	case <-db.disk.failures: //nolint:errcheck // An earlier failure says nothing of this flush.
	default:
	}
	flushed, err := db.AsyncFlush()
	if err == nil {
		select {
		case <-flushed:
		case <-db.disk.failures: //nolint:errcheck // The changes stay in the log.
		}
	}
	return errors.Join(err, db.DB.Close(), db.lock.Close())
}

type logger struct {
	name string
	out  io.Writer
}

func (logger) Infof(string, ...any) {}

func (l logger) Errorf(format string, args ...any) {
	if l.out != nil {
		fmt.Fprintf(l.out, "%s store: %s\n", l.name, fmt.Sprintf(format, args...))
	}
}

// Fatalf must not return: Pebble calls it when it cannot write its log, as on a full disk.
func (l logger) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "error: the %s store cannot go on: %s\n  Check that the disk that holds SENGI_HOME works and has free space. Acknowledged writes are kept.\n",
		l.name, fmt.Sprintf(format, args...))
	os.Exit(1)
}
