package storage

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// InputOptions says how Inputs reads a path.
type InputOptions struct {
	// Recursive descends into the folders inside an input folder. Without it they
	// are an error, as in FileInputFormat, unless SkipFolders is set.
	Recursive, SkipFolders bool
	// Literal turns off globs and the search for what was meant, for a path that no user typed.
	Literal bool
	// personal skips, of the names that start with _, only what jobs leave beside their output.
	personal bool
	// bare leaves out the hints for a missing path, each of which takes some listings.
	bare bool
}

func (o InputOptions) hides(entry Entry) bool {
	name := entry.Name()
	if !o.personal {
		return IsHidden(name)
	}
	return slices.Contains([]string{SuccessFile, "_temporary", "_logs", "_metadata"}, name) ||
		slices.ContainsFunc([]string{".", "_tmp.", "_sengi"}, func(start string) bool { return strings.HasPrefix(name, start) })
}

// IsHidden reports whether jobs skip a file of this name.
func IsHidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// Inputs lists the files that a job reads for one path or glob, in name order.
// An empty folder gives no files. A path that matches nothing is an error that
// matches fs.ErrNotExist.
func (n *Namespace) Inputs(pattern string, options InputOptions) ([]Entry, error) {
	var matches []Entry
	var err error
	if options.Literal {
		matches = make([]Entry, 1)
		matches[0], err = n.Stat(pattern)
	} else {
		matches, err = n.Glob(pattern)
	}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && options.bare:
		return nil, err
	case missing && options.Literal:
		return nil, n.missing(pattern, "")
	case missing || err == nil && len(matches) == 0:
		return nil, n.Missing(pattern)
	case err != nil:
		return nil, err
	}
	if !options.Literal {
		hidden := matches[0].URI
		if matches = slices.DeleteFunc(matches, options.hides); len(matches) == 0 {
			return nil, explainedError{cause: fs.ErrNotExist, message: diag.Errorf("Input path %s matches only hidden files", pattern).
				WithHint("Jobs skip names that start with _ or a dot. Rename %s.", hidden)}
		}
	}
	return n.expand(matches, options)
}

// AllFiles is Inputs, at any depth, for a path that a person has typed. It is a pattern only if nothing has that very name.
func (n *Namespace) AllFiles(pattern string) ([]Entry, error) { return n.allFiles(pattern, false) }

// PersonalFiles is AllFiles for folders that people and cameras have filled, where a name such as _MG_0001.JPG or _posts is not hidden.
func (n *Namespace) PersonalFiles(pattern string) ([]Entry, error) { return n.allFiles(pattern, true) }

func (n *Namespace) allFiles(pattern string, personal bool) ([]Entry, error) {
	_, err := n.Stat(pattern)
	return n.Inputs(pattern, InputOptions{Recursive: true, Literal: err == nil, personal: personal})
}

// InputsOfEach is Inputs for many paths, which it lists side by side.
func (n *Namespace) InputsOfEach(patterns []string, options InputOptions) ([][]Entry, []error) {
	options.bare = true
	return askEach(n, patterns, func(pattern string) ([]Entry, error) { return n.Inputs(pattern, options) })
}

// expand puts in the place of each folder the files in it.
func (n *Namespace) expand(inputs []Entry, options InputOptions) ([]Entry, error) {
	if !slices.ContainsFunc(inputs, func(input Entry) bool { return input.IsDir }) {
		return inputs, nil
	}
	files, errs := askEach(n, inputs, func(input Entry) ([]Entry, error) {
		if !input.IsDir {
			return []Entry{input}, nil
		}
		return n.filesIn(input.URI, options)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return slices.Concat(files...), nil
}

func (n *Namespace) filesIn(folder string, options InputOptions) ([]Entry, error) {
	entries, err := n.List(folder)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry Entry) bool {
		return options.hides(entry) || entry.IsDir && options.SkipFolders && !options.Recursive
	})
	if at := slices.IndexFunc(entries, func(entry Entry) bool { return entry.IsDir }); at >= 0 && !options.Recursive {
		hint := "Move that folder out of the input, or set mapreduce.input.fileinputformat.input.dir.recursive=true."
		if strings.Contains(path.Base(entries[at].URI), "=") {
			hint += " If it is a partition, declare the table with PARTITIONED BY and run MSCK REPAIR TABLE."
		}
		return nil, diag.Errorf("Not a file: %s", entries[at].URI).WithHint("%s", hint)
	}
	return n.expand(entries, options)
}

// MayOverlap reports whether any of a comma-separated list of paths and globs could be, hold or lie in another path or glob.
func (n *Namespace) MayOverlap(list, other string) bool {
	fixed := func(name string) (string, error) {
		uri, err := n.Resolve(name)
		for err == nil && HasGlob(uri) && Parent(uri) != uri {
			uri = Parent(uri)
		}
		return uri, err
	}
	b, err := fixed(other)
	return err == nil && slices.ContainsFunc(SplitList(list), func(name string) bool {
		a, err := fixed(name)
		return err == nil && (Contains(a, b) || Contains(b, a))
	})
}
