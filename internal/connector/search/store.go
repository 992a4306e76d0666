package search

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/blevesearch/mmap-go"

	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/query"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// fileName is the one file in an index's folder. A reader that has opened it is not disturbed by a new index.
const fileName = "search-index"

// IsIndexFile tells it by its name.
func IsIndexFile(uri string) bool { return path.Base(uri) == fileName }

// Store builds and opens the indexes of a namespace.
type Store struct {
	Settings *settings.Settings
	Storage  *storage.Namespace
}

// Build describes an index that is to be made.
type Build struct {
	Path string
	// Replace lets it take the place of an index. Nothing else is ever replaced.
	Replace bool
	// Kinds overrides the kinds of values, by their fields' names.
	Kinds map[string]index.Kind
	// InputBytes is about the size of all documents, or 0 if that is not known.
	InputBytes int64
}

// SetKind adds to Kinds.
func (b *Build) SetKind(field string, kind index.Kind) error {
	if old, found := b.Kinds[field]; found && old != kind {
		return diag.Errorf("the field %s cannot be both %s and %s", field, old, kind)
	} else if b.Kinds == nil {
		b.Kinds = map[string]index.Kind{}
	}
	b.Kinds[field] = kind
	return nil
}

// CheckTarget finds what would keep a build from its place.
func (s Store) CheckTarget(b Build) error {
	entry, err := s.Storage.Stat(b.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !b.Replace:
		return diag.Errorf("the output %s already exists", entry.URI).WithHint("Choose another name, or add -overwrite to replace an index.")
	}
	var entries []storage.Entry
	if entry.IsDir {
		entries, err = s.Storage.List(b.Path)
	}
	if !entry.IsDir || slices.ContainsFunc(entries, func(e storage.Entry) bool { return e.IsDir || e.Name() != fileName }) {
		return diag.Errorf("%s exists, and is not a search index", entry.URI).WithHint("An index gets a folder to itself. Choose another name.")
	}
	return err
}

// Build makes an index of the documents that fill ends. If anything fails, what was at the path stays.
func (s Store) Build(ctx context.Context, b Build, fill func(*Draft) error) (summary index.Summary, err error) {
	if err := s.CheckTarget(b); err != nil {
		return summary, err
	}
	mode := storage.CreateNew
	if b.Replace {
		mode = storage.Overwrite
	}
	commit, err := s.Storage.Begin(b.Path, mode)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, commit.Abort()) }()
	file, err := commit.Create(fileName)
	if err != nil {
		return summary, err
	}
	w := index.NewWriter(ctx, file, index.SegmentBytes(b.InputBytes, s.Settings.Memory, s.Settings.Threads), s.Settings.Threads)
	summary, err = w.Close(fill(&Draft{Kinds: b.Kinds, Take: w.Add}))
	if err = errors.Join(err, file.Close(), ctx.Err()); err != nil {
		return summary, err
	}
	for _, name := range slices.Sorted(maps.Keys(b.Kinds)) {
		if summary.Documents > 0 && !slices.Contains(summary.Fields, index.Field{Name: name, Kind: b.Kinds[name]}) {
			return summary, diag.Errorf("no document has a value in the field %s", name).WithHint("%s", query.FieldHint(name, summary.Fields))
		}
	}
	// Something may have been put there meanwhile.
	if err := s.CheckTarget(b); err != nil {
		return summary, err
	}
	return summary, commit.Commit()
}

// Index is an open one. It and its searches are not safe for concurrent use.
type Index struct {
	reader  *index.Reader
	mapped  mmap.MMap
	scratch *scratch
}

// Open maps an index into memory. The caller closes it.
func (s Store) Open(folder string) (*Index, error) {
	uri, err := s.Storage.Resolve(folder)
	if err != nil {
		return nil, err
	}
	name, release, err := s.Storage.OnDisk(storage.Join(uri, fileName))
	if err != nil {
		return nil, s.explainMissing(uri, err)
	}
	defer release()
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	x := &Index{scratch: new(scratch)}
	if x.mapped, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, diag.New(diag.BadData, "the index cannot be read: %w", err).At(diag.Position{File: uri}).WithHint("Build it again.")
	}
	if x.reader, err = index.NewReader(x.mapped, s.Settings.Debug.NoAssembly); err != nil {
		return nil, errors.Join(diag.Locate(err, diag.Position{File: uri}), x.Close())
	}
	return x, nil
}

func (s Store) explainMissing(uri string, cause error) error {
	const hint = "`sengi search index` builds one."
	entry, err := s.Storage.Stat(uri)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return diag.Errorf("there is no index at %s", uri).WithHint(hint)
	case err != nil, entry.IsDir && !errors.Is(cause, fs.ErrNotExist):
		return cause
	}
	if found, _ := s.Storage.Glob(storage.Join(uri, "segments*")); len(found) > 0 {
		return diag.New(diag.Unsupported, "%s is in Lucene's file format", uri).WithHint("Index the documents again, with `sengi search index`.")
	}
	return diag.Errorf("%s is not a search index", uri).WithHint(hint)
}

// Close ends the life of its searches too.
func (x *Index) Close() error { return x.mapped.Unmap() }

// Summary gives its size and its fields.
func (x *Index) Summary() index.Summary {
	return index.Summary{Documents: int(x.reader.Documents), Fields: x.reader.Fields}
}

// Document returns the values of a hit. They are valid until the next call.
func (x *Index) Document(doc int32) (values []index.Value, err error) {
	defer index.Guard(&err)()
	return slices.Collect(x.reader.Document(doc).Values()), nil
}
