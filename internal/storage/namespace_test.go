package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

func TestResolve(t *testing.T) {
	f := newFixture(t)
	check := func(view *Namespace, cases map[string]string) {
		t.Helper()
		for name, want := range cases {
			got, err := view.Resolve(name)
			if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
				t.Errorf("%q gave %q, %v; want %q", name, got, err, want)
			}
		}
	}
	check(f.Namespace, map[string]string{
		"a//b/": "hdfs://sandbox/user/alice/a/b", "../..": "hdfs://sandbox/", "12:30": "hdfs://sandbox/user/alice/12:30",
		"HDFS://nn.invalid:8020": "hdfs://sandbox/", "hdfs:/a b%20": "hdfs://sandbox/a b%20", "file:///a/../b": "file:/b",
		"../../..": "climbs above", "/../a": "climbs above", "": "cannot be empty", "a/.sengi-reserved-x": "not a valid path",
		"file://data/in": "names a host", "gs://b/k": "unsupported: the gs file system",
		"s3n://KEY:se/cret@b/k": "s3n://KEY:*****@b/k holds", "ftp://host:21/a@b": "in ftp://host:21/a@b",
	})
	check(f.Local(), map[string]string{"a": LocalURI(f.workingDir) + "/a", "/a": "file:/a", "hdfs:///a": "hdfs://sandbox/a"})
	f.settings.Mounts = []settings.Mount{{Prefix: "hdfs://nn.invalid/data/", Target: "file:///srv"}}
	check(f.Namespace, map[string]string{
		"hdfs://NN.invalid/data/a": "file:/srv/a", "hdfs://nn.invalid/data": "file:/srv", "/data": "hdfs://sandbox/data",
		"hdfs://nn.invalid/database": "no mount covers", "hdfs://nn.invalid/data/../etc": "no mount covers",
	})
}

// Whatever is done to whatever path, through whatever link, the secret beside
// the sandbox is not read or changed.
func TestNoPathLeavesTheSandbox(t *testing.T) {
	f := newFixture(t)
	outside := filepath.Join(string(f.settings.Home), "outside")
	secret := LocalURI(outside) + "/secret"
	f.put(files{secret: "secret", "/d/file": "plain"})
	paths := rapid.Custom(func(t *rapid.T) string {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"..", ".", "", "d", "up", "absolute", "direct", "outside", "secret", "*", `\.\.`, "{..,d}"}), 1, 4).Draw(t, "parts")
		return rapid.SampledFrom([]string{"/", "/d/", "hdfs://sandbox/", "../../"}).Draw(t, "start") + strings.Join(parts, "/")
	})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			for link, target := range map[string]string{"up": "../outside", "absolute": outside, "direct": "../outside/secret"} {
				_ = os.Symlink(target, filepath.Join(f.settings.Home.Sandbox(), link))
			}
			name, other := paths.Draw(t, "name"), paths.Draw(t, "other")
			inputs, _ := f.Inputs(name, InputOptions{})
			for _, input := range append(inputs, Entry{URI: name}) {
				if file, err := f.Open(input.URI); err == nil {
					text, _ := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
					if file.Close(); string(text) == "secret" {
						t.Fatalf("%s read the secret", name)
					}
				}
			}
			switch action := rapid.IntRange(0, 6).Draw(t, "action"); action {
			case 3:
				_ = f.Put(name, strings.NewReader("put"), true)
			case 4:
				_ = f.Remove(name)
			case 5:
				_ = f.Rename(name, other)
			case 6:
				_ = f.MkdirAll(name)
			default:
				if commit, err := f.Begin(name, Mode(action)); err == nil {
					_ = errors.Join(commit.Move(other, "secret"), commit.Commit())
				}
			}
			f.expect(LocalURI(outside), files{"secret": "secret"})
		}
	})
}

// The rules are FileInputFormat's.
func TestInputs(t *testing.T) {
	f := newFixture(t)
	f.put(files{"in/b": "22", "in/a": "1", "in/_SUCCESS": "", "in/.crc": "", "in/_logs/x": "", "in/sub/c": "333", "odd[1]/a": ""})
	f.must(f.MkdirAll("empty"))
	for _, c := range []struct {
		pattern string
		options InputOptions
		want    string
	}{
		{"in", InputOptions{Recursive: true}, "a b c"},
		{"in", InputOptions{SkipFolders: true}, "a b"},
		{"in/*", InputOptions{}, "a b c"},
		{"empty", InputOptions{}, ""},
		{"odd[1]", InputOptions{Literal: true}, "a"},
		{"in/_logs", InputOptions{Literal: true}, "x"},
		{"in", InputOptions{}, "Not a file: hdfs://sandbox/user/alice/in/sub"},
		{"in/_SUCCESS", InputOptions{}, "Input path in/_SUCCESS matches only hidden files"},
		{"in/z*", InputOptions{}, "Input path does not exist: hdfs://sandbox/user/alice/in/z*"},
	} {
		inputs, err := f.Inputs(c.pattern, c.options)
		var got []string
		for _, input := range inputs {
			got = append(got, input.Name())
		}
		if err != nil {
			got = []string{diag.From(err).Message}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAMissingInputGetsBothFixes(t *testing.T) {
	f := newFixture(t)
	f.must(f.Local().Put("data/in.txt", strings.NewReader(""), false))
	_, err := f.Inputs("data/in.txt", InputOptions{})
	hint := diag.From(err).Hint
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(hint, "hadoop fs -mkdir -p data && hadoop fs -put data/in.txt data\n") || !strings.Contains(hint, "SENGI_FS=file:///") {
		t.Errorf("got %v\n%s", err, hint)
	}
}

func TestSplitList(t *testing.T) {
	if got := SplitList("a,b/{c,d},e"); !slices.Equal(got, []string{"a", "b/{c,d}", "e"}) {
		t.Errorf("got %q", got)
	}
}

func TestLocks(t *testing.T) {
	f := newFixture(t)
	blocked := func(name string, mode LockMode) bool {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		unlock, err := f.Lock(ctx, name, mode)
		if err == nil {
			unlock()
		}
		return errors.Is(err, context.DeadlineExceeded)
	}
	for _, held := range []LockMode{Shared, Exclusive} {
		unlock, err := f.Lock(t.Context(), "table t", held)
		f.must(err)
		if blocked("table t", Shared) != (held == Exclusive) || !blocked("table t", Exclusive) || blocked("table u", Exclusive) {
			t.Errorf("wrong waits while holding mode %d", held)
		}
		unlock()
	}
}

func TestConcurrentRunsLoseNothing(t *testing.T) {
	for _, kind := range diskKinds {
		first := newFixture(t).on(kind)
		first.put(files{"in": "row"})
		var group errgroup.Group
		created := make([]error, 8)
		for i := range created {
			f := fixtureIn(t, first.dir).on(kind)
			write := func(target string, mode Mode) error {
				commit, err := f.Begin(target, mode)
				if err != nil {
					return err
				}
				return errors.Join(commit.Copy("in", "part"), commit.Commit())
			}
			group.Go(func() error {
				created[i] = write("once", CreateNew)
				return errors.Join(write("table", Append), f.Close())
			})
		}
		first.must(group.Wait())
		if winners := slices.DeleteFunc(created, func(err error) bool { return errors.Is(err, fs.ErrExist) }); len(winners) != 1 || winners[0] != nil {
			t.Errorf("%s: creating one output gave %v", kind, winners)
		}
		if got := first.read("table"); len(got) != len(created) {
			t.Errorf("%s: appends left %v", kind, got)
		}
		first.expectTidy()
	}
}
