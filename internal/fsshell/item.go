package fsshell

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// item is a path that may not exist, like Hadoop's PathData.
type item struct {
	storage.Entry
	// shown is the path in the style that the user typed.
	shown  string
	exists bool
}

func byPath(a, b item) int { return storage.Compare(a.URI, b.URI) }

// child names an entry of a folder.
func (i item) child(entry storage.Entry) item {
	if i.shown == "." {
		return item{Entry: entry, shown: entry.Name()}
	}
	return item{Entry: entry, shown: strings.TrimSuffix(i.shown, "/") + "/" + entry.Name()}
}

// spelledAsFolder reports whether the path as typed can only mean a folder.
func (i item) spelledAsFolder() bool {
	last := i.shown[strings.LastIndex(i.shown, "/")+1:]
	return last == "" || last == "." || last == ".."
}

// stat fills in what is at the item's URI, if anything.
func (c *call) stat(i item) (item, error) {
	entry, err := c.Storage.Stat(i.URI)
	if errors.Is(err, fs.ErrNotExist) {
		return i, nil
	}
	return item{Entry: entry, shown: i.shown, exists: err == nil}, err
}

// literal looks up a path with no glob.
func (c *call) literal(view *storage.Namespace, name string) (item, error) {
	if name == "" {
		return item{}, c.misuse("Can not create a Path from an empty string")
	}
	uri, err := view.Resolve(name)
	if err != nil {
		return item{}, err
	}
	return c.stat(item{Entry: storage.Entry{URI: uri}, shown: name})
}

// local looks up a local path. Hadoop reads it as a URI, so scripts write a
// space as %20. A file that has the name as typed still wins.
func (c *call) local(name string) (item, error) {
	name = storage.PathOf(name)
	found, err := c.literal(c.Storage.Local(), name)
	if decoded, malformed := url.PathUnescape(name); err == nil && !found.exists && malformed == nil && decoded != name {
		return c.literal(c.Storage.Local(), decoded)
	}
	return found, err
}

// expand returns a glob's matches. A path without wildcards gives one item even
// if it does not exist.
func (c *call) expand(pattern string) ([]item, error) {
	if pattern == "" {
		return nil, c.misuse("Can not create a Path from an empty string")
	}
	matches, err := c.Storage.Glob(pattern)
	if err != nil {
		return nil, err
	}
	if name, plain := storage.Unescape(pattern); len(matches) == 0 && plain {
		missing, err := c.literal(c.Storage, name)
		return []item{missing}, err
	}
	items := make([]item, len(matches))
	for i, match := range matches {
		items[i] = item{Entry: match, shown: c.Storage.Spell(pattern, match.URI), exists: true}
	}
	return items, nil
}

// expandAll expands every argument before any is used, as Command.expandArguments
// does. It reports globs that match nothing, unless quiet.
func (c *call) expandAll(patterns []string, quiet bool) ([]item, error) {
	var all []item
	for _, pattern := range patterns {
		items, err := c.expand(pattern)
		switch {
		case errors.As(err, new(usageError)):
			return nil, err
		case err != nil:
			c.report(err)
		case len(items) > 0:
			all = append(all, items...)
		case !quiet:
			c.report(c.noMatch(pattern))
		}
	}
	return all, nil
}

// noMatch is the error for a glob that matches nothing. It never offers a guess to delete.
func (c *call) noMatch(pattern string) error {
	if strings.HasPrefix(c.name, "rm") {
		return pathError(pattern, notFound)
	}
	return pathError(pattern, notFound).WithHint("%s", c.Storage.MissingHint(pattern))
}

// forEach runs action on each item, reporting each failure and going on.
func (c *call) forEach(items []item, action func(item) error) {
	for _, i := range items {
		if c.ctx.Err() == nil {
			c.report(action(i))
		}
	}
}

// forArguments runs action on what each argument expands to, existing or not.
func (c *call) forArguments(patterns []string, action func(item) error) error {
	items, err := c.expandAll(patterns, false)
	c.forEach(items, action)
	return err
}

// forTrees runs action on each path and, if deep, on all below it. It reports each failure and goes on.
func (c *call) forTrees(patterns []string, deep bool, action func(item) error) error {
	var visit func(item) error
	visit = func(i item) error {
		if err := action(i); err != nil || !i.IsDir || !deep {
			return err
		}
		children, err := c.children(i)
		c.forEach(children, visit)
		return err
	}
	return c.forArguments(patterns, existing(visit))
}

// walk visits a path and all below it, parents first, until something fails.
func (c *call) walk(top item, visit func(item) error) error {
	if err := cmp.Or(c.ctx.Err(), visit(top)); err != nil || !top.IsDir {
		return err
	}
	children, err := c.children(top)
	for _, child := range children {
		if err == nil {
			err = c.walk(child, visit)
		}
	}
	return err
}

// existing guards an action against missing paths.
func existing(action func(item) error) func(item) error {
	return func(i item) error {
		if !i.exists {
			return pathError(i.shown, notFound)
		}
		return action(i)
	}
}

// readable is existing for commands that read, where another path may have been meant.
func (c *call) readable(action func(item) error) func(item) error {
	return func(i item) error {
		if !i.exists {
			view := c.Storage
			if storage.IsLocal(i.URI) {
				view = view.Local()
			}
			return pathError(i.shown, notFound).WithHint("%s", view.MissingHint(i.shown))
		}
		return action(i)
	}
}

// children lists a folder. Like ChecksumFileSystem, it hides local .NAME.crc files.
func (c *call) children(dir item) ([]item, error) {
	entries, err := c.Storage.List(dir.URI)
	items := make([]item, 0, len(entries))
	for _, entry := range entries {
		if name := entry.Name(); storage.IsLocal(entry.URI) && strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc") {
			continue
		}
		child := dir.child(entry)
		child.exists = true
		items = append(items, child)
	}
	return items, err
}

// needParent is the check made before a new file is created.
func (c *call) needParent(i item) error {
	parent := storage.Parent(i.URI)
	if i.spelledAsFolder() {
		parent = i.URI
	}
	if _, err := c.Storage.Stat(parent); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return diag.Errorf("%s: %s: %s", quote(i.shown), notFound, quote(i.URI)).WithHint("%s", makeFolderHint(parent))
}

func makeFolderHint(uri string) string {
	switch {
	case storage.IsLocal(uri):
		return "Make the folder first: mkdir -p " + storage.HostPath(uri)
	case storage.IsSandbox(uri):
		uri = storage.PathOf(uri)
	}
	return "Make the folder first: hadoop fs -mkdir -p " + uri
}
