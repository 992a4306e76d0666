package pig

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file reads the files that loaders take their schemas from, while the script is being bound.

// need says which of the steps so far must run before files are looked at, if they may change them.
type need uint8

const (
	// needAll is for a loader that cannot do without its files. Pig itself fails if a STORE of the same batch makes them.
	needAll need = iota
	// needBatches runs what Pig would have run by now.
	needBatches
	// needNewSchema is needBatches for steps that may make a .pig_schema.
	needNewSchema
)

func (c *Compiler) runStepsFor(paths syntax.Word, level need) {
	files := c.files
	changes := func(step Step) bool {
		switch step := step.(type) {
		case *Job:
			return step.Output != nil && (level != needNewSchema || step.Output.Files != nil) && files.MayOverlap(paths.Text, step.Output.Path)
		case *FileCommand:
			if slices.Contains([]string{"cat", "cd", "ls", "pwd"}, step.Name) || level == needNewSchema && slices.Contains([]string{"rm", "rmf", "mkdir"}, step.Name) {
				return false
			}
			return (step.Name == "sh" || step.Name == "mapreduce") && level != needNewSchema || slices.ContainsFunc(step.Args, func(arg string) bool {
				uri, err := files.WithDir(step.Dir).Resolve(arg)
				return err == nil && files.MayOverlap(paths.Text, uri)
			})
		}
		return false
	}
	if level == needAll && slices.ContainsFunc(c.steps[min(c.batched, len(c.steps)):], changes) {
		c.batched = len(c.steps)
	}
	if slices.ContainsFunc(c.steps[:min(c.batched, len(c.steps))], changes) {
		c.runBatched()
	}
}

// listFiles returns the files of a LOAD's paths that are not empty.
func (b *binder) listFiles(paths syntax.Word, level need) ([]storage.Entry, error) {
	if b.files == nil {
		return nil, diag.Errorf("%w: %s", fs.ErrNotExist, paths.Text)
	}
	b.settle(paths, level)
	var all []storage.Entry
	for _, path := range storage.SplitList(paths.Text) {
		entries, err := InputFiles(b.files, path)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return slices.DeleteFunc(all, func(entry storage.Entry) bool { return entry.Size == 0 }), nil
}

// InputFiles lists the files of one of a LOAD's paths.
func InputFiles(files *storage.Namespace, path string) ([]storage.Entry, error) {
	entries, err := files.Inputs(path, storage.InputOptions{Recursive: true})
	if errors.Is(err, fs.ErrNotExist) && files.LocalHint(path) != "" {
		err = diag.From(err).WithHint("%s\nor for this script alone: pig -x local", files.LocalHint(path))
	}
	return entries, err
}

// dataFiles is listFiles for a class that needs at least one.
func (u using) dataFiles(paths syntax.Word) []storage.Entry {
	entries, err := u.listFiles(paths, needAll)
	if err == nil && len(entries) == 0 {
		err = diag.Errorf("%s holds no data, so %s cannot learn a schema from it", paths.Text, u.shortName())
	}
	if err != nil {
		u.fail(paths, err)
	}
	return entries
}

// withFile opens a file that has been listed.
func (u using) withFile(entry storage.Entry, use func(container.File) error) {
	u.must(container.WithInput(u.files.Open, format.Input{URI: entry.URI, Size: entry.Size}, use))
}

func (u using) openTable(f container.Format, entry storage.Entry) (table container.Table) {
	u.withFile(entry, func(file container.File) (err error) {
		table, err = f.Open(file)
		return err
	})
	return table
}

// maxSideFileBytes limits a file that holds a schema or a Bloom filter.
const maxSideFileBytes = 64 << 20

func (u using) readFile(entry storage.Entry) (content []byte) {
	u.withFile(entry, func(file container.File) (err error) {
		if file.Size > maxSideFileBytes {
			return diag.New(diag.Unsupported, "a schema or a Bloom filter of more than %d MiB", maxSideFileBytes>>20)
		}
		content, err = file.Read(nil, 0, file.Size)
		return err
	})
	return content
}

// storedBloom is the filter that a STORE of BuildBloom's result left in a folder.
func (b *binder) storedBloom(at *syntax.Call, path syntax.Word) value {
	u, path := using{binder: b, class: syntax.Word{Span: at.Span, Text: at.Name}}, b.path(path)
	entries, err := b.listFiles(path, needAll)
	if err == nil && len(entries) != 1 {
		err = diag.Errorf("%s must hold the one file of a stored Bloom filter", path.Text)
	}
	if err != nil {
		b.fail(path, err)
	}
	return untyped(expr.Literal(vector.Of(vector.Bytes), u.readFile(entries[0])))
}

// newest is the file that Utils.depthFirstSearchForFile takes a schema from.
func newest(entries []storage.Entry) storage.Entry {
	return slices.MaxFunc(entries, func(a, b storage.Entry) int { return a.ModTime.Compare(b.ModTime) })
}

// schemaFile looks for a .pig_schema as JsonMetadata.findMetaFile does: in each folder that a path matches, and beside each file.
func (l *loading) schemaFile(required bool) (storage.Entry, bool) {
	find := func(level need) (storage.Entry, bool) {
		files, seen := l.files, map[string]bool{}
		if files == nil {
			return storage.Entry{}, false
		}
		l.settle(l.path, level)
		for _, path := range storage.SplitList(l.path.Text) {
			// A bad path is reported when its job runs.
			matches, _ := files.Glob(path)
			for _, match := range matches {
				folder := match.URI
				if !match.IsDir {
					folder = storage.Parent(folder)
				}
				if seen[folder] {
					continue
				}
				if entry, err := files.Stat(storage.Join(folder, schemaFileName)); err == nil {
					return entry, true
				}
				seen[folder] = true
			}
		}
		return storage.Entry{}, false
	}
	if required {
		entry, found := find(needAll)
		if !found {
			_, err := l.listFiles(l.path, needAll)
			l.fail(l.path, cmp.Or(err, error(diag.Errorf("%s needs a schema, and there is no %s in %s", l.shortName(), schemaFileName, l.path.Text))))
		}
		return entry, true
	}
	if _, found := find(needNewSchema); !found {
		return storage.Entry{}, false
	}
	return find(needBatches)
}
