package check

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

const (
	maxFiles     = 200_000
	maxDepth     = 64
	maxFileBytes = 4 << 20
	// headBytes is how much of a file decides its kind.
	headBytes = 16 << 10
)

// repository lists the regular files under a folder. Nothing else is ever opened, and no link is followed.
type repository struct {
	folder string
	root   *os.Root
	// files and folders are by their paths from the root, with slashes. named has the files by their last names.
	files   map[string]*file
	folders map[string]bool
	named   map[string][]*file
	skipped []Skipped
}

type file struct {
	path string
	kind kind
	// imports has those of a Java source or a Python program that matter, and class the name of a Java source's.
	imports []string
	class   string
}

func openRepository(ctx context.Context, folder string) (_ *repository, err error) {
	r := &repository{folder: folder, files: map[string]*file{}, folders: map[string]bool{}, named: map[string][]*file{}}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, diag.Errorf("%s is not a folder", folder).WithHint("Name the folder that holds it, with the scripts and tables that it uses.")
	}
	if r.root, err = os.OpenRoot(folder); err != nil {
		return nil, diag.Errorf("cannot read %s: %w", folder, errors.Unwrap(err))
	}
	if err := r.list(ctx, ".", 0); err != nil {
		return nil, errors.Join(err, r.root.Close())
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range r.files {
		if mayHoldJob(f.path) && ctx.Err() == nil {
			group.Go(func() error {
				// A file that cannot be read keeps the kind that its name gives it, and its visit says why.
				head, _ := r.readStart(f, headBytes)
				f.classify(head)
				return nil
			})
		}
	}
	return r, group.Wait()
}

func (r *repository) list(ctx context.Context, folder string, depth int) error {
	entries, err := os.ReadDir(r.onHost(folder))
	if r.folders[folder] = true; err != nil {
		r.skipped = append(r.skipped, Skipped{folder, "the folder cannot be read", true})
	}
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case slices.Contains([]string{".git", ".hg", ".svn", ".ipynb_checkpoints", "node_modules", "__MACOSX"}, entry.Name()):
		case len(r.files)+len(r.folders) >= maxFiles:
			return diag.Errorf("%s holds more than %d files", r.folder, maxFiles).WithHint("Check its folders one at a time.")
		case entry.IsDir() && depth == maxDepth:
			r.skipped = append(r.skipped, Skipped{name, "the folder is nested too deeply", true})
		case entry.IsDir():
			if err := r.list(ctx, name, depth+1); err != nil {
				return err
			}
		case entry.Type().IsRegular():
			r.files[name] = &file{path: name}
			r.named[entry.Name()] = append(r.named[entry.Name()], r.files[name])
		default:
			r.skipped = append(r.skipped, Skipped{Path: name, Reason: "links and devices are not followed"})
		}
	}
	return ctx.Err()
}

func (r *repository) onHost(name string) string {
	return filepath.Join(r.folder, filepath.FromSlash(name))
}

func (r *repository) readStart(f *file, most int64) (string, error) {
	// The listing has shown that no link is on the way, and the root would open each folder again.
	open, err := os.Open(r.onHost(f.path))
	if err != nil {
		return "", err
	}
	defer open.Close()
	info, err := open.Stat()
	if err != nil {
		return "", err
	}
	content := make([]byte, min(info.Size(), most))
	_, err = io.ReadFull(open, content)
	return string(content), err
}

// errUnread is in the error for a file that a run would read, and a check cannot.
var errUnread = errors.New("it was not checked")

func (c *checker) read(f *file) (*diag.Source, error) {
	text, err := c.readStart(f, maxFileBytes+1)
	switch c.steps -= len(text) / bytesInStep; {
	case err != nil:
		return nil, diag.Errorf("%s cannot be read, so %w", f.path, errUnread)
	case len(text) > maxFileBytes:
		return nil, diag.Errorf("%s is larger than %d MiB, so %w", f.path, maxFileBytes>>20, errUnread)
	}
	return c.Commands.ReadScript(f.path, strings.NewReader(text))
}

// inside gives the path from the root of one that a script in a folder has written, if that is in the repository.
func (r *repository) inside(dir, written string) (string, bool) {
	if !path.IsAbs(written) && !filepath.IsAbs(written) {
		written = r.onHost(path.Join(dir, written))
	}
	relative, err := filepath.Rel(r.folder, filepath.FromSlash(written))
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// find gives the file that a path most likely means. Scripts name files as they lie on a cluster or on their author's machine,
// so after the exact path comes the file whose path has the longest end in common, and of those the nearest.
func (r *repository) find(dir, written string) *file {
	if strings.Contains(written, ":/") {
		written = storage.PathOf(written)
	}
	if exact, ok := r.inside(dir, written); ok && r.files[exact] != nil {
		return r.files[exact]
	}
	var best *file
	var bestScore []int
	wanted := strings.Split(path.Clean(written), "/")
	slices.Reverse(wanted)
	for _, f := range r.named[wanted[0]] {
		parts := strings.Split(f.path, "/")
		slices.Reverse(parts)
		if score := []int{sharedStart(wanted, parts), nearness(dir, f.path)}; slices.Compare(score, bestScore) > 0 {
			best, bestScore = f, score
		}
	}
	return best
}

func sharedStart(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// nearness is greater for a file that shares more folders with dir, and then for one that has fewer of its own.
func nearness(dir, name string) int {
	parts := strings.Split(name, "/")
	return sharedStart(strings.Split(dir, "/"), parts)*2*maxDepth - len(parts)
}

// opener gives a rehearsal the repository's files, such as schemas, that a script in a folder names.
func (r *repository) opener(dir string) func(uri string) (*os.File, error) {
	return func(uri string) (*os.File, error) {
		if name, ok := r.inside(dir, storage.PathOf(uri)); ok && storage.IsLocal(uri) && (r.folders[name] || r.files[name] != nil) {
			return r.root.Open(name)
		}
		// A name with no suffix is more likely a folder of data, and a hidden file belongs to its own folder.
		if f := r.find(dir, uri); f != nil && path.Ext(uri) != "" && !storage.IsHidden(path.Base(uri)) {
			return r.root.Open(f.path)
		}
		return nil, missingFile(storage.PathOf(uri))
	}
}

// missingFile matches fs.ErrNotExist.
type missingFile string

func (m missingFile) Error() string { return string(m) + " is not in the repository" }
func (missingFile) Unwrap() error   { return fs.ErrNotExist }
