// Package migrate copies tables and folders to new storage, and gives the tables to sengi's catalog.
//
// Whatever lies at a path goes to the same path under the destination, so one rule rewrites every location.
// A ledger has the checksum of each file that was copied. With it a later run resumes, catches up with the
// source, and tells its own copies from files that it must leave alone.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Reader is all that a migration can do to its source.
type Reader interface {
	Resolve(name string) (string, error)
	Stat(name string) (storage.Entry, error)
	List(name string) ([]storage.Entry, error)
	Open(uri string) (storage.File, error)
}

// Unshadowed gives the settings for a Reader. What a rehearsal wrote under a shadow mount is no part of the source.
func Unshadowed(config *settings.Settings) *settings.Settings {
	plain := *config
	plain.Remotes = slices.Clone(plain.Remotes)
	for i := range plain.Remotes {
		plain.Remotes[i].Shadow = false
	}
	return &plain
}

// Migration is one run of `sengi migrate`.
type Migration struct {
	Settings *settings.Settings
	// Source has the Unshadowed settings.
	Source  Reader
	Storage *storage.Namespace
	// From is nil for sengi's own warehouse.
	From *settings.Metastore
	To   string
	// Names are DATABASE or DATABASE.TABLE, with the wildcards of a glob.
	Names, Folders []string
	// Verify reads again the files that look unchanged.
	DryRun, Verify bool
	Workers        int
	Stdout, Stderr io.Writer
}

// run is a Migration under way.
type run struct {
	Migration
	ctx    context.Context
	own    *catalog.Catalog
	source definitions
	// locks is only asked for those that Hive's statements take.
	locks  *hivesession.Session
	ledger *ledger
	report
}

// Run prints what it does, and lists at the end what it could not move. It fails if there is any such thing.
func (m Migration) Run(ctx context.Context) (err error) {
	if m.To, err = m.Storage.Resolve(m.To); err != nil {
		return err
	} else if m.Storage.IsShadowed(m.To) {
		return diag.Errorf("%s is under a shadow mount, so nothing would reach it", m.To).WithHint("List it under SENGI_REMOTE, or migrate to the sandbox.")
	}
	r := &run{Migration: m, ctx: ctx, own: catalog.New(m.Settings.Home), report: report{out: m.Stdout, dryRun: m.DryRun}}
	defer r.own.Close()
	if r.source = (warehouse{r.own}); m.From != nil {
		cluster := catalog.NewCluster(m.From, m.Settings)
		defer cluster.Close()
		r.source = cluster
	}
	chosen, err := r.choose()
	if err != nil {
		return err
	}
	if !m.DryRun {
		unlock, err := m.Storage.Lock(ctx, "the ledger of migrations", storage.Exclusive)
		if err != nil {
			return err
		}
		defer unlock()
		r.locks = hivesession.New(hivesession.Config{Settings: m.Settings, Storage: m.Storage, Stdout: io.Discard, Stderr: m.Stderr})
		defer r.locks.Close()
	}
	if r.ledger, err = openLedger(ctx, m.Settings.Home, m.DryRun); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.ledger.close()) }()
	for _, database := range chosen {
		r.moveDatabase(database)
	}
	// Folders come last, so that those of tables are known.
	for _, folder := range m.Folders {
		r.attempt(folder, func() (outcome, error) { return r.moveFolder(folder) })
	}
	return cmp.Or(ctx.Err(), r.finish())
}

// attempt moves one thing, and reports on it.
func (r *run) attempt(name string, move func() (outcome, error)) {
	if r.ctx.Err() == nil {
		result, err := move()
		r.add(name, result, err)
	}
}

// selection is what was chosen of one database.
type selection struct {
	database string
	tables   []string
	// whole also takes its functions.
	whole bool
}

// choose refuses a name that matches nothing, before anything is copied.
func (r *run) choose() (chosen []*selection, _ error) {
	if len(r.Names) == 0 {
		return nil, nil
	}
	databases, err := r.source.Databases(r.ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range r.Names {
		wantedDatabase, wantedTable, narrowed := strings.Cut(strings.ToLower(name), ".")
		found, known := false, databases
		for _, database := range matching(wantedDatabase, databases) {
			tables, err := r.source.Tables(r.ctx, database)
			if err != nil {
				return nil, err
			}
			if narrowed {
				known = nil
				for _, table := range tables {
					known = append(known, database+"."+table)
				}
				if tables = matching(wantedTable, tables); len(tables) == 0 {
					continue
				}
			}
			at := slices.IndexFunc(chosen, func(s *selection) bool { return s.database == database })
			if found = true; at < 0 {
				at, chosen = len(chosen), append(chosen, &selection{database: database})
			}
			chosen[at].tables = slices.Compact(slices.Sorted(slices.Values(append(chosen[at].tables, tables...))))
			chosen[at].whole = chosen[at].whole || !narrowed
		}
		if !found {
			hint := cmp.Or(diag.DidYouMean(strings.ToLower(name), known), "Name a DATABASE, or a table as DATABASE.TABLE. A folder takes --folder.")
			return nil, diag.Errorf("the source has no database or table %s", name).WithHint("%s", hint)
		}
	}
	return chosen, nil
}

func matching(pattern string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		// A table's name may hold a slash, at which a wildcard would stop. A malformed pattern matches nothing.
		matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return !matches
	})
}

// route is the way of one folder or file.
type route struct {
	// origin is the file system as the source spells it, which outlasts a change of mounts.
	origin string
	// from and to are qualified URIs. They are equal for what is at the destination already.
	from, to string
}

// routeOf takes a location in a definition.
func (r *run) routeOf(location string) (route, error) {
	resolve := r.Source.Resolve
	if r.From != nil {
		resolve = func(location string) (string, error) { return catalog.Reach(r.Settings, r.Source, location) }
	}
	from, err := resolve(location)
	if err != nil {
		return route{}, err
	}
	root, rest := storage.Split(location)
	if root == "" || root == "hdfs:" {
		root, rest = storage.Split(from)
	}
	way := route{origin: strings.TrimSuffix(strings.ToLower(root), ":8020"), from: from, to: storage.Join(r.To, path.Clean("/"+rest))}
	switch {
	case r.From == nil && storage.Contains(r.To, from):
		way.to = from
	case storage.Contains(r.To, from), r.leadsInto(from, way.to):
		return way, diag.Errorf("the destination %s overlaps the source %s", r.To, from).WithHint("Give --to a place that is apart from the source.")
	}
	return way, nil
}

// leadsInto reports whether what is written at uri would lie in a folder, by whatever links.
func (r *run) leadsInto(folder, uri string) bool {
	if storage.Contains(folder, uri) || storage.IsRemote(folder) || storage.IsRemote(uri) {
		return storage.Contains(folder, uri)
	}
	for _, err := r.Storage.Stat(uri); err != nil && storage.Parent(uri) != uri; _, err = r.Storage.Stat(uri) {
		uri = storage.Parent(uri)
	}
	return r.Storage.Holds(folder, storage.Join(uri, "file"))
}
