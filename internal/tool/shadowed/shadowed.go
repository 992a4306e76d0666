// Package shadowed lists and drops what jobs have changed under shadow mounts: files, and a metastore's definitions. It contacts no cluster.
package shadowed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/shadow"
)

// Held is what some shadows hold.
type Held struct {
	home        settings.Home
	root        string
	tables      *catalog.Catalog
	changes     []shadow.Change
	definitions []catalog.Rehearsed
	// Damage says why the record of files could not all be read. It can still be dropped.
	Damage error
}

// Find takes a root, or "" for all. The caller must Close the result.
func Find(ctx context.Context, home settings.Home, root string) (h *Held, err error) {
	h = &Held{home: home, root: root, tables: catalog.New(home)}
	if h.definitions, err = h.tables.Rehearsals(ctx, root); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	h.changes, h.Damage = shadow.Changes(home, root)
	return h, nil
}

// Close releases the catalog.
func (h *Held) Close() error { return h.tables.Close() }

// IsEmpty reports whether Drop would lose nothing.
func (h *Held) IsEmpty() bool { return h.Damage == nil && len(h.changes)+len(h.definitions) == 0 }

// Print writes a line for each change.
func (h *Held) Print(to io.Writer) error {
	out := bufio.NewWriter(to)
	for _, change := range h.changes {
		switch fmt.Fprintf(out, "%s\t%s", change.What, change.URI); {
		case change.From != "":
			fmt.Fprintf(out, "\tfrom %s", change.From)
		case change.What == "written":
			fmt.Fprintf(out, "\t%d", change.Size)
		}
		fmt.Fprintln(out)
	}
	for _, d := range h.definitions {
		fmt.Fprintf(out, "%s\t%s\n", d.Kind, strings.TrimSuffix(d.Database+"."+d.Name, "."))
	}
	return out.Flush()
}

// Drop can be cut short and run again.
func (h *Held) Drop(ctx context.Context, files *storage.Namespace, notices io.Writer) error {
	if !h.IsEmpty() && storage.Busy(h.home) {
		return diag.Errorf("a job is writing under %s, so nothing was dropped", h.home).WithHint("Wait for it to end, or stop it.")
	}
	if err := h.forgetDefinitions(ctx, files); err != nil {
		return err
	}
	if err := shadow.Drop(h.home, h.root); err != nil {
		return err
	}
	return h.noteTables(ctx, notices)
}

// forgetDefinitions first deletes the sandbox's folders of the tables that took a metastore's names, or else the next rehearsal would add to their rows.
func (h *Held) forgetDefinitions(ctx context.Context, files *storage.Namespace) error {
	for _, d := range h.definitions {
		if d.Own == nil || d.Own.Origin != nil || d.Own.Migrated != "" || d.Own.Kind != catalog.Managed || !storage.IsSandbox(d.Own.Storage.Location) {
			continue
		}
		owners, err := h.tables.TablesIn(ctx, d.Own.Storage.Location)
		if err == nil && !slices.ContainsFunc(owners, func(owner string) bool { return owner != d.Own.FullName() }) {
			err = files.Remove(d.Own.Storage.Location)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return h.tables.Forget(ctx, h.definitions)
}

// noteTables names the tables of sengi's own whose files have just changed back. Whether a rehearsal defined them is not known.
func (h *Held) noteTables(ctx context.Context, notices io.Writer) error {
	touched, roots := map[string]bool{}, map[string]bool{}
	for _, change := range h.changes {
		roots[storage.RootOf(change.URI)] = true
		for uri := change.URI; !touched[uri]; uri = storage.Parent(uri) {
			touched[uri] = true
		}
	}
	var names []string
	for root := range roots {
		folders, err := h.tables.FoldersUnder(ctx, root)
		if err != nil {
			return err
		}
		for _, folder := range folders {
			if touched[folder.URI] {
				names = append(names, folder.Table)
			}
		}
	}
	if slices.Sort(names); len(names) > 0 {
		diag.Print(notices, diag.New(diag.Warning, "these tables of sengi's own stay defined, and now read the cluster's files: %s", strings.Join(slices.Compact(names), ", ")).
			WithHint("If the rehearsal made them, drop them under the shadow, and then drop that again."))
	}
	return nil
}
