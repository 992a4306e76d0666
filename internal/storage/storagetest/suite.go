// Package storagetest is the one suite that every file system passes.
package storagetest

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Subject is a file system under test.
type Subject struct {
	// Dir is the URI of a folder, which need not exist. Each test works in a new folder under it.
	Dir string
	// Env is the whole environment, but for SENGI_HOME.
	Env     map[string]string
	Drivers storage.Drivers
	// Objects means that files cannot be changed in place, and keep no attributes.
	Objects bool
	// Traces lists whatever the store holds under a folder that no listing shows, such as reserved names. It may be nil.
	Traces func(uri string) ([]string, error)
}

// Run runs the suite.
func Run(t *testing.T, subject Subject) {
	for name, test := range map[string]func(*Fixture){
		"Files": testFiles, "Reads": testReads, "Folders": testFolders, "Names": testNames, "Renames": testRenames,
		"Edits": testEdits, "Globs": testGlobs, "FailedPut": testFailedPut, "Protection": testProtection,
		"CreateNew": testCreateNew, "Overwrite": testOverwrite, "Append": testAppend, "Abort": testAbort, "Move": testMove,
		"Attempts": testAttempts, "Tasks": testTasks, "Transaction": testTransaction, "Repair": testRepair,
	} {
		t.Run(name, func(t *testing.T) {
			f := New(t, subject)
			test(f)
			f.ExpectTidy()
		})
	}
}

// Files maps relative names to contents.
type Files = map[string]string

// Fixture is a Namespace whose relative paths start in a new folder.
type Fixture struct {
	*storage.Namespace
	T       testing.TB
	subject Subject
	home    string
	// Dir is the qualified URI of that folder.
	Dir string
}

// New makes a Fixture with a home of its own.
func New(t testing.TB, subject Subject) *Fixture {
	f := (&Fixture{T: t, subject: subject, home: t.TempDir(), Dir: storage.Join(subject.Dir, rand.Text())}).Again(subject.Drivers)
	f.Must(f.MkdirAll("."))
	return f
}

// Again stands for another command with the same home.
func (f *Fixture) Again(drivers storage.Drivers) *Fixture {
	env := map[string]string{"SENGI_HOME": f.home, "USER": "alice"}
	maps.Copy(env, f.subject.Env)
	config, err := settings.Load(settings.Sources{Getenv: func(name string) string { return env[name] }})
	f.Must(err)
	files := storage.New(config, f.home, io.Discard).Reach(drivers)
	f.T.Cleanup(func() { _ = files.Close() })
	next := *f
	next.Dir, err = files.Resolve(f.Dir)
	f.Must(err)
	next.Namespace, err = files.WithDefault(storage.RootOf(next.Dir) + "/")
	f.Must(err)
	next.Namespace = next.WithDir(next.Dir)
	return &next
}

// Must ends the test at an error.
func (f *Fixture) Must(err error) {
	f.T.Helper()
	if err != nil {
		f.T.Fatal(err)
	}
}

// fails expects an error that matches kind, or any error if kind is nil.
func (f *Fixture) fails(err, kind error) {
	f.T.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		f.T.Fatalf("got the error %v, want %v", err, kind)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// Write puts new files.
func (f *Fixture) Write(content Files) {
	f.T.Helper()
	for name, text := range content {
		f.Must(f.Put(name, strings.NewReader(text), false))
	}
}

// Stage begins a commit and fills it.
func (f *Fixture) Stage(target string, mode storage.Mode, content Files) *storage.Commit {
	f.T.Helper()
	commit, err := f.Begin(target, mode)
	f.Must(err)
	f.Fill(commit, content)
	return commit
}

// Fill adds files to a commit.
func (f *Fixture) Fill(commit *storage.Commit, content Files) {
	f.T.Helper()
	for name, text := range content {
		file, err := commit.Create(name)
		f.Must(err)
		f.Must(errorOf(io.WriteString(file, text)))
		f.Must(file.Close())
	}
}

// Text reads a file.
func (f *Fixture) Text(name string) string {
	f.T.Helper()
	file, err := f.Open(name)
	f.Must(err)
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	f.Must(err)
	return string(text)
}

// Tree reads all that lies under dir, or gives nil if dir is missing.
func (f *Fixture) Tree(dir string) Files {
	f.T.Helper()
	entries, err := f.List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f.Must(err)
	found := Files{}
	for _, entry := range entries {
		if !entry.IsDir {
			found[entry.Name()] = f.Text(entry.URI)
			continue
		}
		for name, text := range f.Tree(entry.URI) {
			found[entry.Name()+"/"+name] = text
		}
	}
	return found
}

// Expect compares a Tree.
func (f *Fixture) Expect(dir string, want Files) {
	f.T.Helper()
	if got := f.Tree(dir); !maps.Equal(got, want) || (got == nil) != (want == nil) {
		f.T.Fatalf("%s holds %.200q (missing: %t), want %.200q", dir, got, got == nil, want)
	}
}

// ExpectTidy closes the Namespace, and fails if the store keeps any trace of its work.
func (f *Fixture) ExpectTidy() {
	f.T.Helper()
	f.Must(f.Close())
	if f.subject.Traces != nil {
		if traces, err := f.subject.Traces(f.Dir); err != nil || len(traces) > 0 {
			f.T.Errorf("left behind: %q, %v", traces, err)
		}
	}
}
