package engine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestATaskFindsNothingThatAnotherDidToItsFolder(t *testing.T) {
	folder := taskFolder{path: filepath.Join(t.TempDir(), "task")}
	in := func(name string) string { return filepath.Join(folder.path, name) }
	for _, c := range []struct {
		name      string
		change    func() error
		furnishes bool
	}{
		{"the first task", func() error { return nil }, true},
		{"nothing", func() error { return nil }, false},
		{"additions", func() error {
			return errors.Join(os.MkdirAll(in("new/deep"), 0o700), os.WriteFile(in("lib/new"), nil, 0o600))
		}, false},
		{"a write of the same size", func() error { return os.WriteFile(in("lib/words"), []byte("two"), 0o600) }, true},
		{"a removal", func() error { return os.Remove(in("lib/words")) }, true},
		{"a change of mode", func() error { return os.Chmod(in("lib/words"), 0o400) }, true},
		{"the folder's removal", func() error { return os.RemoveAll(folder.path) }, true},
	} {
		furnished := false
		if err := errors.Join(c.change(), folder.prepare(func(string) error {
			furnished = true
			return errors.Join(os.MkdirAll(in("lib"), 0o700), os.WriteFile(in("lib/words"), []byte("one"), 0o600))
		})); err != nil {
			t.Fatal(err)
		}
		top, _ := os.ReadDir(folder.path)
		inner, _ := os.ReadDir(in("lib"))
		if words, _ := os.ReadFile(in("lib/words")); string(words) != "one" || len(top) != 1 || len(inner) != 1 || furnished != c.furnishes {
			t.Errorf("after %s: found %v, %v and %q; furnished is %v", c.name, top, inner, words, furnished)
		}
	}
}
