// Package examples holds the jobs that `sengi examples` lists and copies out.
//
// An example is a folder here with a job.sh, a row in catalog.go, and a test in NAME_test.go that works out the answer from the data.
// A function in NAME.go may generate its data, which goes in the folder's data/ and is never committed.
// job.sh runs from any directory, any number of times. In the sandbox it touches only names that start with sengi_.
package examples

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// The first pattern takes each example's own files, and leaves out data that was generated in a checkout.
//
//go:embed */*.*
//go:embed shop/app shop/logs
var folders embed.FS

// Example is a job with its data.
type Example struct {
	Name, Summary string
	// Needs names what must be installed besides sengi and bash, or is empty.
	Needs string
	// SetUp is a command to run once before the job, or is empty.
	SetUp string
	// WithoutShell has commands that do the job in the example's folder where there is no bash, or is empty.
	WithoutShell []string

	generate func(*data)
}

// File has a path within the example's folder, with forward slashes.
type File struct {
	Path    string
	Content []byte
}

// Find returns the example of that name.
func Find(name string) (Example, error) {
	var names []string
	for _, example := range All() {
		if example.Name == name {
			return example, nil
		}
		names = append(names, example.Name)
	}
	return Example{}, diag.Errorf("there is no example called %q", name).WithHint("The examples are %s.", strings.Join(names, ", ")).Suggest(name, names)
}

// Files returns the example's scripts, and then its data.
func (e Example) Files() ([]File, error) {
	var files []File
	err := fs.WalkDir(folders, e.Name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := folders.ReadFile(name)
		files = append(files, File{strings.TrimPrefix(name, e.Name+"/"), content})
		return err
	})
	return slices.Concat(files, e.Data()), err
}
