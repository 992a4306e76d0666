package storagetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/iotest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/storage"
)

func (f *Fixture) expectNames(entries []storage.Entry, err error) func(want ...string) {
	return func(want ...string) {
		f.T.Helper()
		f.Must(err)
		var got []string
		for _, entry := range entries {
			name := strings.TrimPrefix(entry.URI, f.Dir+"/")
			if entry.IsDir {
				name += "/"
			}
			got = append(got, name)
		}
		if !slices.Equal(got, want) {
			f.T.Fatalf("found %q, want %q", got, want)
		}
	}
}

func testFiles(f *Fixture) {
	f.fails(errorOf(f.Stat("a")), fs.ErrNotExist)
	f.fails(errorOf(f.Open("a")), fs.ErrNotExist)
	f.fails(errorOf(f.List("a")), fs.ErrNotExist)
	f.fails(errorOf(f.Attributes("a")), fs.ErrNotExist)
	f.fails(f.Remove("a"), fs.ErrNotExist)
	f.Write(Files{"a": "one", "d/e/empty": ""})
	entry, err := f.Stat("a")
	if f.Must(err); entry.URI != f.Dir+"/a" || entry.Size != 3 || entry.IsDir || time.Since(entry.ModTime).Abs() > time.Hour {
		f.T.Fatalf("a is %+v", entry)
	}
	f.fails(f.Put("a", strings.NewReader("two"), false), fs.ErrExist)
	f.fails(f.Put("d", strings.NewReader("two"), true), fs.ErrExist)
	f.fails(f.Put("a/b", strings.NewReader("two"), false), nil)
	f.fails(errorOf(f.Stat("a/b")), fs.ErrNotExist)
	f.fails(errorOf(f.List("a")), fs.ErrNotExist)
	f.fails(errorOf(f.Open("d")), nil)
	f.Expect(".", Files{"a": "one", "d/e/empty": ""})
	f.Must(f.Put("a", strings.NewReader("three"), true))
	f.Must(f.Put("b", strings.NewReader("four"), true))
	f.Must(f.Sync("a"))
	f.Expect(".", Files{"a": "three", "b": "four", "d/e/empty": ""})
}

// testReads takes a file that spans several blocks, parts and windows, in the ways that readers do.
func testReads(f *Fixture) {
	content := make([]byte, 19<<20+12345)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	f.Must(f.Put("big", struct{ io.Reader }{bytes.NewReader(content)}, false))
	file, err := f.Open("big")
	f.Must(err)
	defer file.Close()
	if file.Size() != int64(len(content)) {
		f.T.Fatalf("the size is %d", file.Size())
	}
	check := func(offset, size int) error {
		got, want := make([]byte, size), content[min(offset, len(content)):min(offset+size, len(content))]
		n, err := file.ReadAt(got, int64(offset))
		if !bytes.Equal(got[:n], want) || n < size && !errors.Is(err, io.EOF) || err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("reading %d bytes at %d gave %d bytes and %v", size, offset, n, err) //nolint:errorlint // It may be nil.
		}
		return nil
	}
	const chunk, workers = 256 << 10, 4
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() (err error) {
			for offset := worker * chunk; offset < len(content) && err == nil; offset += workers * chunk {
				err = check(max(offset-1, 0), chunk+4096)
			}
			return err
		})
	}
	f.Must(group.Wait())
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		f.Must(check(random.IntN(len(content)), 1<<random.IntN(22)))
	}
	f.Must(errors.Join(check(len(content)-8, 8), check(len(content), 1), check(len(content)+9, 1), check(5, 0), check(0, len(content))))
}

func testFolders(f *Fixture) {
	f.Must(f.MkdirAll("a/b/c"))
	f.Must(f.MkdirAll("a/b"))
	f.Write(Files{"a/b.txt": "1", "a/b-": "2", "a/b0": "3", "a/x/only": "4"})
	f.expectNames(f.List("a"))("a/b/", "a/b-", "a/b.txt", "a/b0", "a/x/")
	f.expectNames(f.List("a/b/c"))()
	f.fails(f.MkdirAll("a/b0"), nil)
	f.fails(f.MkdirAll("a/b0/c"), nil)
	f.fails(f.RemoveEmpty("a/b"), nil)
	f.Must(f.RemoveEmpty("a/b/c"))
	f.Must(f.Remove("a/x/only"))
	f.Expect("a/x", Files{})
	f.Expect("a/b", Files{})
	f.Must(f.Remove("a/b"))
	f.expectNames(f.List("a"))("a/b-", "a/b.txt", "a/b0", "a/x/")
	f.Write(Files{"a/y/z/deep": "5"})
	f.Must(f.Remove("a"))
	f.expectNames(f.List("."))()
}

func testNames(f *Fixture) {
	content := Files{}
	for _, name := range []string{"a b", "a+b", "a%20b", "100%", "d=2020-01-01 00%3A00/x", "q?x=1&y#z", "é名", `<a>'"`, "~;,@$!(*)"} {
		content[name] = name
	}
	f.Must(f.Stage("in put", storage.CreateNew, content).Commit())
	f.Must(f.Rename("in put", "out+put"))
	f.Expect("out+put", content)
	f.Must(f.Remove("out+put"))
	f.expectNames(f.List("."))()
}

func testRenames(f *Fixture) {
	f.Write(Files{"a": "1", "b": "2", "d/x": "3", "d/e/y": "4"})
	f.Must(errors.Join(f.MkdirAll("empty"), f.MkdirAll("d/hollow")))
	f.fails(f.Rename("a", "b"), fs.ErrExist)
	f.fails(f.Rename("a", "empty"), fs.ErrExist)
	f.fails(f.Rename("d", "empty"), fs.ErrExist)
	f.fails(f.Rename("missing", "c"), fs.ErrNotExist)
	f.fails(f.Rename("a", "missing/c"), fs.ErrNotExist)
	f.fails(f.Rename("d", "d/e/inside"), nil)
	f.Must(f.Rename("d", "empty/d"))
	f.Must(f.Rename("empty/d/e/y", "c"))
	f.Expect(".", Files{"a": "1", "b": "2", "c": "4", "empty/d/x": "3"})
	f.expectNames(f.List("empty/d"))("empty/d/e/", "empty/d/hollow/", "empty/d/x")
	f.fails(errorOf(f.Stat("d")), fs.ErrNotExist)
}

func testEdits(f *Fixture) {
	f.Write(Files{"a": "one"})
	attributes, err := f.Attributes("a")
	f.Must(err)
	if f.subject.Objects {
		f.fails(f.Append("a", strings.NewReader("two")), errors.ErrUnsupported)
		f.fails(f.Truncate("a", 1), errors.ErrUnsupported)
		f.Expect(".", Files{"a": "one"})
		return
	}
	f.Must(f.Append("a", strings.NewReader("two")))
	f.fails(f.Append("b", strings.NewReader("two")), fs.ErrNotExist)
	f.Expect(".", Files{"a": "onetwo"})
	f.Must(f.Truncate("a", 0))
	attributes.Mode = 0o640
	f.Must(f.SetAttributes("a", attributes))
	modified := time.Unix(1_500_000_000, 0)
	f.Must(f.SetModTime("a", modified))
	f.Must(f.Rename("a", "b"))
	attributes, err = f.Attributes("b")
	f.Must(err)
	entry, err := f.Stat("b")
	if f.Must(err); attributes.Mode != 0o640 || !entry.ModTime.Equal(modified) || entry.Size != 0 {
		f.T.Fatalf("b is %+v, with %+v", entry, attributes)
	}
}

func testGlobs(f *Fixture) {
	f.Write(Files{"y=1/a": "", "y=1/_SUCCESS": "", "y=2/b": "", "y=2/.b.crc": "", "y=3": "", "z/deep/c": ""})
	f.expectNames(f.Glob("y=*/[a-z]"))("y=1/a", "y=2/b")
	f.expectNames(f.Glob("{z/deep,y=9}/c"))("z/deep/c")
	f.expectNames(f.Inputs("y=?", storage.InputOptions{}))("y=1/a", "y=2/b", "y=3")
	f.expectNames(f.Inputs("z", storage.InputOptions{Recursive: true}))("z/deep/c")
	f.fails(errorOf(f.Inputs("x*", storage.InputOptions{})), fs.ErrNotExist)
}

func testFailedPut(f *Fixture) {
	f.Write(Files{"a": "old"})
	broken := errors.New("the source broke")
	for _, size := range []int{10, 9 << 20} {
		for _, name := range []string{"a", "new/b"} {
			f.fails(f.Put(name, io.MultiReader(bytes.NewReader(make([]byte, size)), iotest.ErrReader(broken)), true), broken)
		}
	}
	f.expectNames(f.List("."))("a")
	f.Expect(".", Files{"a": "old"})
}

// testProtection only asks, so that a fault cannot erase anything.
func testProtection(f *Fixture) {
	f.fails(f.MayDelete("/"), nil)
	f.Must(f.MayDelete("a"))
	f.fails(errorOf(f.Stat(".sengi-reserved-x")), nil)
}
