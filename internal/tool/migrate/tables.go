package migrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// unfinished keeps readers from a table while it may have some old files and some new.
const unfinished = "a migration is changing its files, or was stopped while it did. `sengi migrate` completes that"

// digest is equal for equal definitions. Its form is stored.
func digest(table *catalog.Table, partitions []catalog.Partition) string {
	plain, hash := *table, xxh3.New()
	plain.Migrated, plain.Unreadable = "", ""
	// Definitions hold only text, integers and collections of them, and a hash takes any write.
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode([]any{table.FullName(), plain})
	for _, p := range slices.SortedFunc(slices.Values(partitions), func(a, b catalog.Partition) int { return strings.Compare(a.Name, b.Name) }) {
		_ = encoder.Encode([]any{p.Name, p.Location, p.Shape, p})
	}
	return fmt.Sprintf("1:%x", hash.Sum128().Bytes())
}

func (r *run) moveTable(database, name string) (result outcome, err error) {
	move := func(alone func(func() error) error) error {
		result, err = (&tableMove{run: r, alone: alone}).move(database, name)
		return err
	}
	if r.DryRun {
		err = move(func(func() error) error { return nil })
	} else {
		err = r.locks.Hold(r.ctx, database, name, move)
	}
	return result, err
}

// tableMove is the migration of one table, which no statement can change meanwhile.
type tableMove struct {
	*run
	// alone runs a change while nobody reads the table. In a dry run it runs nothing.
	alone func(func() error) error
	// existing is what sengi's catalog has under the name, or nil, and present lists its partitions.
	existing *catalog.Table
	present  []catalog.Partition
}

func checkMovable(table *catalog.Table) error {
	switch {
	case table.Unreadable != "":
		return errors.New(table.Unreadable)
	case table.Origin != nil && table.Origin.Copied:
		return diag.Errorf("it is a metastore's table that a job has changed under a shadow mount")
	case table.Properties["storage_handler"] != "":
		return diag.Errorf("its rows are in HBase").WithHint("Copy the HBase table, and then declare this one again.")
	case strings.HasSuffix(table.Storage.InputFormat, ".SymlinkTextInputFormat"):
		return diag.Errorf("its files are lists of other paths").WithHint("Migrate those with --folder, and then declare the table again.")
	}
	return nil
}

// findExisting refuses a table that a migration did not make, or that has been changed since.
func (t *tableMove) findExisting(database, name string) (err error) {
	if t.existing, err = t.own.Table(t.ctx, database, name); t.existing == nil {
		return err
	}
	if t.present, err = t.own.Partitions(t.ctx, t.existing); err != nil || t.From == nil {
		return err
	}
	const hint = "To replace it, DROP it in sengi, delete any files that it leaves, and migrate again."
	if t.existing.Migrated == "" {
		return diag.Errorf("sengi's catalog has a table of that name, which no migration made").WithHint(hint)
	} else if t.existing.Migrated != digest(t.existing, t.present) {
		return diag.Errorf("it has been changed in sengi since it was migrated").WithHint(hint)
	}
	return nil
}

func (t *tableMove) move(database, name string) (result outcome, _ error) {
	original, err := t.source.Table(t.ctx, database, name)
	if original == nil {
		return result, cmp.Or[error](err, diag.Errorf("it was dropped meanwhile"))
	}
	if err := cmp.Or(checkMovable(original), t.findExisting(database, name)); err != nil {
		return result, err
	}
	partitions, err := t.source.Whole(t.ctx, original)
	if err != nil {
		return result, err
	}
	moved, err := t.relocate(original, partitions)
	if err != nil {
		return result, err
	}
	if result, err = t.moveFiles(original, moved); err != nil {
		return result, err
	}
	result.partitions = len(partitions)
	sum := digest(moved.table, moved.partitions)
	if moved.table.Migrated = ""; t.From != nil {
		moved.table.Migrated = sum
	}
	change := catalog.Change{Table: moved.table, Create: true, Hide: true, Add: moved.partitions}
	if t.existing != nil {
		change = catalog.Change{Table: t.existing, Altered: moved.table, Drop: t.present, Add: moved.partitions}
	}
	redefined := t.existing == nil || t.existing.Unreadable != "" || sum != digest(t.existing, t.present)
	if result.verb = verbFor(t.existing == nil || t.From == nil, redefined || result.changed()); !redefined {
		return result, nil
	}
	if gone := t.gonePartitions(moved.partitions); gone > 0 {
		result.remarks = append(result.remarks, fmt.Sprintf("dropped %s that the source no longer has, and kept the files", diag.Count(gone, "partition")))
	}
	return result, t.alone(func() error { return t.own.Apply(t.ctx, change) })
}

func (t *tableMove) gonePartitions(now []catalog.Partition) (gone int) {
	names := map[string]bool{}
	for _, partition := range now {
		names[partition.Name] = true
	}
	for _, partition := range t.present {
		if !names[partition.Name] {
			gone++
		}
	}
	return gone
}

// moveFiles leaves the table readable for as long as it only fills folders that are not yet in use.
func (t *tableMove) moveFiles(original *catalog.Table, moved *relocated) (result outcome, err error) {
	inUse := map[string]bool{}
	if t.existing != nil && t.From != nil {
		inUse[t.existing.Storage.Location] = true
		for _, partition := range t.present {
			inUse[partition.Location] = true
		}
	}
	var fresh, used []route
	for _, way := range moved.folders {
		if inUse[way.to] {
			used = append(used, way)
		} else {
			fresh = append(fresh, way)
		}
	}
	rows := mirroring{table: original}
	// As in Hive, a folder that is gone is empty. But if the table's own is gone too, the mounts may be wrong.
	if rows.mayBeGone = len(original.PartitionKeys) > 0; rows.mayBeGone && len(moved.home) > 0 {
		_, err := t.Source.Stat(moved.home[0].from)
		rows.mayBeGone = !errors.Is(err, fs.ErrNotExist)
	}
	if result.tally, err = t.mirror(fresh, rows); err != nil {
		return result, err
	}
	rows.beforeChange = t.closeToReaders
	for _, step := range []struct {
		routes []route
		how    mirroring
	}{{used, rows}, {moved.schemas, mirroring{beforeChange: t.closeToReaders}}} {
		more, err := t.mirror(step.routes, step.how)
		if result.add(more); err != nil {
			return result, err
		}
	}
	if result.gone > 0 {
		result.remarks = append(result.remarks, fmt.Sprintf("the source lacks the folders of %s, which are empty", diag.Count(result.gone, "partition")))
	}
	if len(moved.home) > 0 && !t.DryRun {
		err = t.Storage.MkdirAll(moved.home[0].to)
	}
	return result, err
}

func (t *tableMove) closeToReaders() error {
	if t.existing == nil || t.From == nil || t.existing.Unreadable != "" {
		return nil
	}
	t.existing.Unreadable = unfinished
	return t.alone(func() error { return t.own.UpdateTable(t.ctx, t.existing) })
}

// moveFolder copies a plain one. It leaves out the folders of the catalog's tables, which only move with their definitions.
func (r *run) moveFolder(name string) (result outcome, err error) {
	// A path that a user types means what it does in a script.
	plain := *r
	plain.From = nil
	way, err := plain.routeOf(name)
	if err != nil {
		return result, err
	} else if way.from == way.to {
		return result, diag.Errorf("%s is in the destination already", way.from).WithHint("If it is on a cluster, name that in the setting shadow or remote.")
	}
	for uri := way.to; storage.Parent(uri) != uri; uri = storage.Parent(uri) {
		if owners, err := r.own.TablesAt(r.ctx, uri); err != nil {
			return result, err
		} else if len(owners) > 0 {
			return result, diag.Errorf("%s belongs to the table %s", way.to, owners[0]).WithHint("Migrate the table.")
		}
	}
	owners, err := r.own.TablesUnder(r.ctx, way.to)
	how := mirroring{skip: map[string]bool{}, partly: true}
	for i := 0; err == nil && i < len(owners); i++ {
		err = r.addFoldersOf(owners[i], how.skip)
	}
	if err != nil {
		return result, err
	}
	result.tally, err = r.mirror([]route{way}, how)
	if result.verb = verbFor(result.kept == 0, result.changed()); len(owners) > 0 {
		result.remarks = []string{"left out the folders of " + diag.Count(len(owners), "table")}
	}
	return result, err
}

func (r *run) addFoldersOf(owner string, folders map[string]bool) error {
	database, name, _ := strings.Cut(owner, ".")
	table, err := r.own.Table(r.ctx, database, name)
	if table == nil {
		return err
	}
	folders[table.Storage.Location] = true
	partitions, err := r.own.Partitions(r.ctx, table)
	for _, partition := range partitions {
		folders[partition.Location] = true
	}
	return err
}
