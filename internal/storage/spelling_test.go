package storage

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"
	"testing"
)

// foldingTree finds a name in any case, and keeps the case that it was made with, as APFS and NTFS do.
type foldingTree struct{ tree }

func (t foldingTree) real(name string) string {
	if name == "/" {
		return name
	}
	dir, base := t.real(path.Dir(name)), path.Base(name)
	names, _ := (&disk{tree: t.tree}).names(dir)
	for _, other := range names {
		if strings.EqualFold(other, base) {
			base = other
		}
	}
	return path.Join(dir, base)
}

func (t foldingTree) OpenFile(name string, flag int) (*os.File, error) {
	return t.tree.OpenFile(t.real(name), flag)
}
func (t foldingTree) Stat(name string) (fs.FileInfo, error)  { return t.tree.Stat(t.real(name)) }
func (t foldingTree) Lstat(name string) (fs.FileInfo, error) { return t.tree.Lstat(t.real(name)) }
func (t foldingTree) Mkdir(name string) error                { return t.tree.Mkdir(t.real(name)) }
func (t foldingTree) Rename(from, to string) error           { return t.tree.Rename(t.real(from), t.real(to)) }
func (t foldingTree) Remove(name string) error               { return t.tree.Remove(t.real(name)) }
func (t foldingTree) RemoveAll(name string) error            { return t.tree.RemoveAll(t.real(name)) }

func TestADiskThatIgnoresCaseNeverMixesTwoNames(t *testing.T) {
	old := files{"rome/part": "old"}
	together := func(targets ...string) func(*fixture) error {
		return func(f *fixture) error {
			var commits []*Commit
			for _, target := range targets {
				commits = append(commits, f.begin(target, Overwrite, files{"part": "new"}))
			}
			return f.CommitAll(commits, nil, nil)
		}
	}
	for name, test := range map[string]struct {
		change func(*fixture) error
		err    error
		want   files
	}{
		"stat":      {func(f *fixture) error { _, err := f.Stat("t/Rome/part"); return err }, fs.ErrNotExist, old},
		"remove":    {func(f *fixture) error { return f.Remove("t/Rome") }, fs.ErrNotExist, old},
		"put":       {func(f *fixture) error { return f.Put("t/rome/PART", strings.NewReader("new"), true) }, errUnspellable, old},
		"overwrite": {func(f *fixture) error { _, err := f.Begin("t/Rome", Overwrite); return err }, errUnspellable, old},
		"append":    {func(f *fixture) error { _, err := f.Begin("T/rome", Append); return err }, errUnspellable, old},
		"two new":   {together("t/rome", "t/oslo/x", "t/Oslo/y"), errUnspellable, old},
		"two apart": {together("t/rome", "t/Oslo"), nil, files{"rome/part": "new", "Oslo/part": "new"}},
		"load": {func(f *fixture) error { return f.begin("t/rome", Append, files{"PART": "new"}).Commit() }, nil,
			files{"rome/part": "old", "rome/PART_copy_1": "new"}},
		"afresh": {func(f *fixture) error {
			return errors.Join(f.Remove("t/rome"), f.Put("t/Rome/part", strings.NewReader("new"), false))
		}, nil, files{"Rome/part": "new"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).on("sandbox-plain")
			f.put(files{"t/rome/part": "old"})
			folding := foldingTree{f.sandbox.tree}
			if !foldsNames(folding) {
				t.Fatal("the disk passes for one that keeps case")
			}
			f.sandbox.tree = &exactTree{tree: folding}
			if err := test.change(f); !errors.Is(err, test.err) {
				t.Errorf("got the error %v, want %v", err, test.err)
			}
			if got := f.read("t"); !maps.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}
