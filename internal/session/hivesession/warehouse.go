package hivesession

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
)

// This file makes a statement the binder's hive.Warehouse and serde.Settings.

// Table locks a table for reading, and looks it up.
func (s *statement) Table(name syntax.TableName) (*catalog.Table, error) {
	table, err := s.lookUpTable(name)
	if err == nil {
		err = s.prepareToRead(name, table)
	}
	s.explaining.noteTable(s.command.Position(name.Span), table)
	return table, err
}

// NoteNoPartitions warns if the table's folder holds some, as it does when a table is declared over copied files.
func (s *statement) NoteNoPartitions(at syntax.Node, table *catalog.Table) {
	// A folder that cannot be listed leaves nothing to point out.
	entries, _ := s.Storage.List(table.Storage.Location)
	if slices.ContainsFunc(entries, func(entry storage.Entry) bool { return entry.IsDir && strings.Contains(path.Base(entry.URI), "=") }) {
		s.warn(at, diag.New(diag.Warning, "%s is empty, because the partitions in its folder have not been added", table.FullName()).
			WithHint("MSCK REPAIR TABLE %s; adds them.", table.FullName()))
	}
}

// mostGoneNamed bounds the warnings about one scan's missing folders.
const mostGoneNamed = 10

// Files lists each folder once for a statement. As in Hive, one that is gone is empty.
func (s *statement) Files(at syntax.Node, table *serde.Table, folders []string) ([][]format.Input, error) {
	// TezCompiler turns recursion on for every job.
	recursive := table.Nested() || s.flag(recursiveInput) || s.Property("hive.execution.engine") == "tez"
	var reader string
	if table.InputInJava() {
		reader = table.FullName()
	}
	images := table.Container == serde.Images
	key := func(folder string) listing { return listing{folder, recursive, table.HasLinks(), images, reader} }
	unlisted := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return s.listings[key(folder)] != nil })
	if err := s.checkReach(table.Table, unlisted...); err != nil {
		return nil, err
	}
	entries, errs := s.Storage.InputsOfEach(unlisted, storage.InputOptions{Literal: true, Recursive: recursive})
	gone := 0
	for i, folder := range unlisted {
		err := errs[i]
		if images && err == nil {
			entries[i], err = s.Storage.PersonalFiles(folder)
		} else if table.Transactional() && err == nil {
			entries[i], err = s.committed(table.Table, folder, entries[i])
		}
		if errors.Is(err, fs.ErrNotExist) {
			if gone++; gone <= mostGoneNamed {
				s.warn(at, diag.New(diag.Warning, "the folder of %s, %s, is gone, so the table is empty", table.FullName(), folder))
			}
		} else if err != nil {
			return nil, err
		}
		switch {
		case reader != "" && table.Commits() != nil:
			return nil, syntax.Refusal("a metastore's transactional table with an input format from a jar")
		case reader != "" && len(entries[i]) > 0:
			s.listings[key(folder)], err = s.readInJava(table, folder, recursive)
		default:
			s.listings[key(folder)], err = s.inputsOf(table, entries[i])
		}
		if err != nil {
			return nil, err
		}
	}
	if gone > mostGoneNamed {
		s.warn(at, diag.New(diag.Warning, "%d more folders of %s are gone", gone-mostGoneNamed, table.FullName()))
	}
	files := make([][]format.Input, len(folders))
	for i, folder := range folders {
		s.explaining.noteFolder(folder)
		files[i] = s.listings[key(folder)]
	}
	return files, nil
}

// inputsOf never gives nil with no error.
func (s *statement) inputsOf(table *serde.Table, entries []storage.Entry) (_ []format.Input, err error) {
	if table.HasLinks() {
		if entries, err = s.followLinks(entries); err != nil {
			return nil, err
		}
	}
	files := make([]format.Input, len(entries))
	for i, entry := range entries {
		files[i] = format.Input{URI: entry.URI, Size: entry.Size}
	}
	return files, nil
}

// followLinks lists what the lines of SymlinkTextInputFormat's files name: each is a path, which may be a pattern.
func (s *statement) followLinks(manifests []storage.Entry) (targets []storage.Entry, err error) {
	for _, manifest := range manifests {
		text, err := s.ReadFile(manifest.URI)
		if err != nil {
			return nil, err
		}
		for _, pattern := range textfile.Lines(string(text)) {
			found, err := s.Storage.Inputs(pattern, storage.InputOptions{})
			if err != nil {
				return nil, diag.Locate(err, diag.Position{File: manifest.URI})
			}
			targets = append(targets, found...)
		}
	}
	return targets, nil
}

type listing struct {
	folder                   string
	recursive, links, images bool
	// reader names the table, if its input format is in Java. The files are then temporary ones, which hold its records.
	reader string
}

// Property is "" for one that is not set and has no default.
func (s *statement) Property(key string) string {
	if value, ok := s.metaconf[key]; ok && strings.HasPrefix(key, "hive.metastore.") {
		return value
	}
	value, _ := s.property(key)
	return value
}

// maxSchemaBytes bounds a file that ReadFile reads.
const maxSchemaBytes = 16 << 20

// ReadFile reads the text at a path as a script wrote it.
func (s *statement) ReadFile(path string) ([]byte, error) {
	content, err := s.readStart(path, maxSchemaBytes+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.Storage.Missing(path)
	}
	if len(content) > maxSchemaBytes {
		return nil, diag.Errorf("%s is larger than %d MiB", path, maxSchemaBytes>>20)
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(path, content)
	return []byte(text), err
}

func (s *statement) readStart(path string, most int64) ([]byte, error) {
	file, err := s.Storage.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, min(most, file.Size())))
}

// open reads a table's definition as its SerDe does.
func (s *statement) open(at syntax.Node, table *catalog.Table) (*serde.Table, error) {
	opened, err := serde.Open(table, s)
	return opened, s.failed(hive.RejectedAtCompiling, at, err)
}
