package examples

import (
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestEveryFileIsEmbeddedAndListed(t *testing.T) {
	var listed, onDisk []string
	for _, example := range All() {
		files, err := example.Files()
		if err != nil || !slices.ContainsFunc(files, func(file File) bool { return file.Path == "job.sh" }) {
			t.Errorf("%s has no job.sh: %v", example.Name, err)
		}
		for _, file := range files[:len(files)-len(example.Data())] {
			listed = append(listed, example.Name+"/"+file.Path)
		}
	}
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == "data" {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() && filepath.Dir(name) != "." {
			onDisk = append(onDisk, filepath.ToSlash(name))
		}
		return err
	})
	slices.Sort(listed)
	if slices.Sort(onDisk); err != nil || !slices.Equal(listed, onDisk) {
		t.Errorf("the catalog gives\n%v, and the folders hold\n%v: %v", listed, onDisk, err)
	}
}

func TestDataIsTheSameEachTime(t *testing.T) {
	for _, example := range All() {
		if !reflect.DeepEqual(example.Data(), example.Data()) {
			t.Errorf("the data of %s changes", example.Name)
		}
	}
}
