package shadow

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Change is one way in which a shadow differs from its remote.
type Change struct {
	// What is created (a folder), written, deleted, moved or altered.
	What string
	URI  string
	// From is where a moved path lies on the remote.
	From string
	// Size is that of a written file.
	Size int64
}

func hostPath(home settings.Home, dir string) string {
	return filepath.Join(home.Sandbox(), filepath.FromSlash(dir))
}

// Changes lists what a home's shadow of a root holds, or all its shadows if root is "". It contacts no remote.
func Changes(home settings.Home, root string) (all []Change, err error) {
	folders, err := os.ReadDir(hostPath(home, allShadows))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, folder := range folders {
		if dir := path.Join(allShadows, folder.Name()); err == nil && (root == "" || dir == folderOf(root)) {
			l := &log{home: home, dir: hostPath(home, dir)}
			err = l.view(func(tree *node) { all = l.changes(all, "/", "/", tree) })
			l.close()
		}
	}
	return all, err
}

// changes appends those at and under a node. Usual is the origin that it would have, had it not moved.
func (l *log) changes(all []Change, at, usual string, n *node) []Change {
	change := Change{URI: l.Root + at}
	switch {
	case n.Gone:
		change.What = "deleted"
	case n.Blob != "":
		change.What = "written"
		if info, err := os.Stat(filepath.Join(l.dir, n.Blob)); err == nil {
			change.Size = info.Size()
		}
	case n.Origin == "":
		change.What = "created"
	case n.Origin != usual:
		change.What, change.From = "moved", n.Origin
	case n.Attributes != nil || n.Modified != nil:
		change.What = "altered"
	}
	if change.What != "" {
		all = append(all, change)
	}
	for _, name := range slices.Sorted(maps.Keys(n.Children)) {
		if !storage.IsReserved(name) {
			all = l.changes(all, path.Join(at, name), path.Join(n.Origin, name), n.Children[name])
		}
	}
	return all
}

// Drop forgets all that Changes lists, so that the remote shows as it is.
func Drop(home settings.Home, root string) error {
	dir := hostPath(home, allShadows)
	if root != "" {
		dir = hostPath(home, folderOf(root))
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	unlock, err := lock(home)
	if err != nil {
		return err
	}
	defer unlock()
	// A kill must not leave a log whose files are gone.
	bin := hostPath(home, allShadows+".dropped")
	return errors.Join(os.RemoveAll(bin), os.Rename(dir, bin), os.RemoveAll(bin))
}
