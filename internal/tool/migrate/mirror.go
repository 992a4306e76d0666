package migrate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
)

// mirroring says how to make some folders at the destination hold what those of the source do.
type mirroring struct {
	// table is set if they hold its rows. A stranger's file among those would add to them.
	table *catalog.Table
	// mayBeGone takes a missing folder for an empty one, unless it has a copy.
	mayBeGone bool
	// partly goes on with the other files when one is in the way.
	partly bool
	// skip has folders at the destination to leave out.
	skip map[string]bool
	// beforeChange, if set, is called before any file is written or deleted.
	beforeChange func() error
}

// tree has what lies in and below a folder, by the rest of its URI. That is "" for the folder, or for a lone file.
type tree map[string]storage.Entry

// isScratch reports whether a folder holds the unfinished output of a job.
func isScratch(name string) bool {
	return slices.ContainsFunc([]string{".hive-staging", ".spark-staging", "_temporary", "_tmp.", "_task_tmp.", "_SCRATCH"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// walk gives nil for a path that does not exist. Choose narrows the entries of each folder.
func walk(ctx context.Context, files Reader, root string, choose func(folder string, entries []storage.Entry) ([]storage.Entry, error)) (tree, error) {
	top, err := files.Stat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found := tree{"": top}
	for pending := []string{""}; len(pending) > 0 && top.IsDir; pending = pending[1:] {
		entries, err := files.List(storage.Join(root, pending[0]))
		if err == nil {
			entries, err = choose(pending[0], slices.DeleteFunc(entries, func(entry storage.Entry) bool { return entry.IsDir && isScratch(entry.Name()) }))
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := pending[0] + "/" + entry.Name()
			if found[name] = entry; entry.IsDir {
				pending = append(pending, name)
			}
		}
	}
	return found, nil
}

func (r *run) walk(way route, how mirroring, inSource bool) (tree, error) {
	files, root := Reader(r.Storage), way.to
	if inSource {
		files, root = r.Source, way.from
	}
	return walk(r.ctx, files, root, func(folder string, entries []storage.Entry) ([]storage.Entry, error) {
		if inSource && folder == "" && how.table != nil && how.table.Transactional() {
			return how.table.Commits().Live(files, entries)
		}
		return slices.DeleteFunc(entries, func(entry storage.Entry) bool {
			return entry.IsDir && (how.skip[storage.Join(way.to, folder, entry.Name())] || r.Storage.IsOwnData(entry.URI))
		}), nil
	})
}

// each calls do for each number below n, side by side, until one fails.
func (r *run) each(n int, do func(i int) error) error {
	return stoppable.Each(r.ctx, n, r.Workers, func(_ context.Context, i int) error { return do(i) })
}

// survey is one route at one moment.
type survey struct {
	route
	source, copies tree
	pairs          []*pair
}

func (r *run) survey(way route, how mirroring) (s *survey, err error) {
	s = &survey{route: way}
	if s.source, err = r.walk(way, how, true); err != nil {
		return nil, err
	}
	if s.copies, err = r.walk(way, how, false); err != nil {
		return nil, err
	}
	if s.source == nil && (!how.mayBeGone || len(s.copies) > 1) {
		return nil, diag.Errorf("the source has no %s", way.from).WithHint("Check the mounts, and that this machine sees the cluster's files.")
	}
	all := tree{}
	maps.Copy(all, s.copies)
	maps.Copy(all, s.source)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		p := &pair{origin: way.origin, target: storage.Join(way.to, name)}
		p.holdsRows = how.table != nil && !strings.Contains(name, "/_") && !strings.Contains(name, "/.")
		if entry, ok := s.source[name]; ok {
			p.source = &entry
		}
		if entry, ok := s.copies[name]; ok {
			p.copied = &entry
		}
		s.pairs = append(s.pairs, p)
	}
	return s, nil
}

// maxRounds bounds how often a folder is taken up again because it changed while it was copied.
const maxRounds = 3

// mirror ends with each folder as the source had it at one moment.
func (r *run) mirror(routes []route, how mirroring) (total tally, err error) {
	for round := 1; len(routes) > 0; round++ {
		if round > maxRounds {
			return total, diag.Errorf("%s keeps changing while it is copied", routes[0].from).WithHint("Migrate again when its jobs have ended.")
		}
		var done tally
		if done, routes, err = r.mirrorOnce(routes, how); round > 1 {
			done.kept, done.gone = 0, 0
		}
		if total.add(done); err != nil {
			return total, err
		}
	}
	return total, nil
}

func (r *run) mirrorOnce(routes []route, how mirroring) (done tally, changed []route, _ error) {
	surveys := make([]*survey, len(routes))
	if err := r.each(len(routes), func(i int) (err error) { surveys[i], err = r.survey(routes[i], how); return err }); err != nil {
		return done, nil, err
	}
	var pairs []*pair
	targets := map[string]bool{}
	for _, s := range surveys {
		if targets[s.to] {
			return done, nil, diag.Errorf("two file systems have the path of %s", s.from)
		}
		if pairs, targets[s.to] = append(pairs, s.pairs...), true; s.source == nil {
			done.gone++
		}
	}
	if err := r.each(len(pairs), func(i int) error { return r.judge(pairs[i]) }); err != nil {
		return done, nil, err
	}
	obstacles := inTheWay(pairs)
	if obstacles != nil && !how.partly {
		return done, nil, obstacles
	}
	for _, p := range pairs {
		done.count(p)
	}
	if r.DryRun {
		return done, nil, obstacles
	}
	if done.changed() && how.beforeChange != nil {
		if err := how.beforeChange(); err != nil {
			return done, nil, err
		}
	}
	failure := r.carryOut(pairs, done.bytes)
	// A file that was deleted or rewritten under the copy makes that fail, and then shows here.
	differs := make([]bool, len(surveys))
	err := r.each(len(surveys), func(i int) error {
		if !slices.ContainsFunc(surveys[i].pairs, func(p *pair) bool { return p.step != leave && p.step != keep }) {
			return nil
		}
		now, err := r.walk(routes[i], how, true)
		differs[i] = !maps.EqualFunc(now, surveys[i].source, func(a, b storage.Entry) bool { return a.IsDir && b.IsDir || stamp(&a) == stamp(&b) })
		return err
	})
	for i, way := range routes {
		if differs[i] {
			changed = append(changed, way)
		}
	}
	switch {
	case err != nil || len(changed) == 0:
		return done, nil, cmp.Or(failure, err, obstacles)
	case failure != nil || obstacles != nil:
		return done, routes, nil
	}
	return done, changed, nil
}

func inTheWay(pairs []*pair) error {
	const mostShown = 3
	var names []string
	for _, p := range pairs {
		if p.step == refuse {
			names = append(names, p.target)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return diag.Errorf("the destination has %s that no migration put there, or that changed since: %s",
		diag.Count(len(names), "file"), strings.Join(names[:min(len(names), mostShown)], ", ")).WithHint("Move them away, or give --to another place.")
}

// carryOut deletes last, and then the folders that this has emptied.
func (r *run) carryOut(pairs []*pair, bytes int64) error {
	bar := progress.Start(r.Stderr)
	defer bar.Close()
	bar.Expect(bytes)
	for _, steps := range [][]step{{makeFolder}, {note, create, replace}, {remove}} {
		due := slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return !slices.Contains(steps, p.step) })
		if err := r.each(len(due), func(i int) error { return r.take(due[i], bar.Meter) }); err != nil {
			return err
		}
	}
	emptied := map[string]bool{}
	for _, p := range slices.Backward(pairs) {
		if p.step == remove || p.source == nil && emptied[p.target] && r.Storage.RemoveEmpty(p.target) == nil {
			emptied[storage.Parent(p.target)] = true
		}
	}
	return nil
}
