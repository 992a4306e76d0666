package shadow_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/shadow"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

const root = "hdfs://cluster"

// production shows local files as a remote. Any attempt to change it meets a nil interface.
type production struct {
	storage.Remote
	local *storage.Namespace
	dir   string
}

func (p production) Close() error                            { return nil }
func (p production) Stat(name string) (storage.Entry, error) { return p.local.Stat(p.dir + name) }
func (p production) Open(name string) (storage.File, error)  { return p.local.Open(p.dir + name) }

func (p production) List(name string) ([]storage.Entry, error) { return p.local.List(p.dir + name) }

func (p production) Attributes(name string) (storage.Attributes, error) {
	return p.local.Attributes(p.dir + name)
}

func folderWith(t *testing.T, content storagetest.Files) string {
	dir, files := t.TempDir(), fstest.MapFS{}
	for name, text := range content {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return storage.LocalURI(dir)
}

type rehearsal struct {
	*storagetest.Fixture
	subject storagetest.Subject
	home    settings.Home
	local   *storagetest.Fixture
	// real is the local URI of what lies under the shadow.
	real string
}

func rehearse(t *testing.T, content storagetest.Files) rehearsal {
	r := rehearsal{home: settings.Home(t.TempDir()), real: folderWith(t, content), local: storagetest.New(t, storagetest.Subject{Dir: storage.LocalURI(t.TempDir())})}
	r.subject = storagetest.Subject{Dir: root + "/scratch", Env: map[string]string{"SENGI_SHADOW": root, "SENGI_HOME": string(r.home)}}
	r.subject.Drivers = storage.Drivers{Shadow: shadow.Open, Remote: []storage.Driver{{Schemes: []string{"hdfs"}, Open: func(storage.Site) (storage.Remote, error) {
		return production{local: r.local.Namespace, dir: r.real}, nil
	}}}}
	r.Fixture = storagetest.New(t, r.subject)
	r.Must(r.Remove("/scratch"))
	return r
}

func (r rehearsal) blobs() []string {
	names, _ := filepath.Glob(filepath.Join(r.home.Sandbox(), ".sengi-*", "*", "[A-Z2-7]*"))
	return names
}

func (r rehearsal) changes() (lines []string) {
	changes, err := shadow.Changes(r.home, "")
	r.Must(err)
	for _, c := range changes {
		lines = append(lines, fmt.Sprint(c.What, " ", strings.TrimPrefix(c.URI, root), " ", c.From, " ", c.Size))
	}
	return lines
}

func TestSuite(t *testing.T) {
	r := rehearse(t, storagetest.Files{"scratch/old": ""})
	r.Must(shadow.Drop(r.home, ""))
	// A blob that outlives the test's folder is a trace.
	r.subject.Traces = func(uri string) ([]string, error) {
		err := r.Remove(uri)
		return r.blobs(), err
	}
	storagetest.Run(t, r.subject)
}

func TestChangesLastAndCanBeDropped(t *testing.T) {
	content := storagetest.Files{"logs/a": "one", "logs/b": "two", "t/0": "old", "t/1": "old", "big/x/y": "table", "keep": "k"}
	r := rehearse(t, content)
	r.Must(r.Stage("/t", storage.Overwrite, storagetest.Files{"0": "new"}).Commit())
	r.Must(errors.Join(r.Append("/logs/a", strings.NewReader("+")), r.Remove("/logs/b"), r.MkdirAll("/archive"), r.Rename("/big", "/archive/big")))
	r.Must(r.SetModTime("/keep", time.Unix(5, 0)))
	r.Again(r.subject.Drivers).Expect("/", storagetest.Files{"logs/a": "one+", "t/0": "new", "archive/big/x/y": "table", "keep": "k"})
	r.local.Expect(r.real, content)
	want := []string{
		"created /archive  0", "moved /archive/big /big 0", "deleted /big  0", "altered /keep  0",
		"written /logs/a  4", "deleted /logs/b  0", "written /t/0  3", "deleted /t/1  0",
	}
	if got := r.changes(); !slices.Equal(got, want) || len(r.blobs()) != 2 {
		t.Errorf("%d blobs, and the changes %q", len(r.blobs()), got)
	}
	r.Must(shadow.Drop(r.home, "hdfs://other"))
	r.Must(shadow.Drop(r.home, "hdfs://CLUSTER:8020"))
	r.Expect("/", content)
	if len(r.changes())+len(r.blobs()) > 0 {
		t.Error("the drop left something")
	}
}

func TestProductionGoesOnBeneath(t *testing.T) {
	r := rehearse(t, storagetest.Files{"in/a": "1", "gone/a": "1"})
	r.Write(storagetest.Files{"/out/0": "rehearsed", "/in/b": "2", "/gone/b": "2"})
	r.local.Write(storagetest.Files{r.real + "/out/1": "real", r.real + "/in/c": "3"})
	r.Must(r.local.Remove(r.real + "/gone"))
	r.Expect("/", storagetest.Files{"in/a": "1", "in/b": "2", "in/c": "3", "out/0": "rehearsed", "gone/b": "2"})
}

// Local files are the model. Two commands take turns, so each must follow the other through the log.
func TestRandomChangesAgreeWithLocalFiles(t *testing.T) {
	content := storagetest.Files{"a/a/a": "1", "a/a/b": "22", "a/b": "333", "b/a/b": "4444", "c": "55555"}
	for seed := range uint64(10) {
		r, model, random := rehearse(t, content), folderWith(t, content), rand.New(rand.NewPCG(seed, 0))
		commands := []*storagetest.Fixture{r.Fixture, r.Again(r.subject.Drivers)}
		name := func() (name string) {
			for range 1 + random.IntN(3) {
				name = path.Join("/", name, string(rune('a'+random.IntN(3))))
			}
			return name
		}
		for i := range 60 {
			a, b, kind := name(), name(), random.IntN(8)
			do := func(f *storagetest.Fixture, top string) error {
				switch kind {
				case 0:
					return f.Put(top+a, strings.NewReader(b), true)
				case 1:
					return f.MkdirAll(top + a)
				case 2:
					return f.Remove(top + a)
				case 3:
					return f.RemoveEmpty(top + a)
				case 4:
					return f.Append(top+a, strings.NewReader(b))
				case 5:
					return f.Truncate(top+a, 0)
				}
				return f.Rename(top+a, top+b)
			}
			if got, want := do(commands[i%2], root), do(r.local, model); (got == nil) != (want == nil) {
				t.Fatalf("seed %d, step %d of kind %d on %s and %s: got %v, want %v", seed, i, kind, a, b, got, want)
			}
			commands[1-i%2].Expect("/", r.local.Tree(model))
		}
		r.local.Expect(r.real, content)
		if written := slices.DeleteFunc(r.changes(), func(line string) bool { return !strings.HasPrefix(line, "written") }); len(written) != len(r.blobs()) {
			t.Errorf("seed %d: %d blobs for %q", seed, len(r.blobs()), written)
		}
	}
}

func (r rehearsal) logFile() string {
	names, _ := filepath.Glob(filepath.Join(r.home.Sandbox(), ".sengi-*", "*", "log"))
	return names[0]
}

func TestTheLogSurvivesRivalsGrowthAndAKill(t *testing.T) {
	r := rehearse(t, storagetest.Files{"a": "1"})
	long := strings.Repeat("x", 4000)
	var group sync.WaitGroup
	for i := range 3 {
		f := r.Again(r.subject.Drivers)
		group.Go(func() {
			for range 50 {
				if err := errors.Join(f.MkdirAll(fmt.Sprint("/", i, "/", long)), f.Remove(fmt.Sprint("/", i, "/", long))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	text, err := os.ReadFile(r.logFile())
	if r.Must(err); len(text) > 300_000 {
		t.Errorf("the log has %d bytes", len(text))
	}
	r.Must(os.WriteFile(r.logFile(), append(text, `{"Do":"remove","Path":"/a`+long...), 0o666))
	r.Again(r.subject.Drivers).Write(storagetest.Files{"/b": "2"})
	r.Expect("/", storagetest.Files{"a": "1", "b": "2"})
	if entries, err := r.List("/"); len(entries) != 5 {
		t.Errorf("%v, %v", entries, err)
	}

	r.Must(os.WriteFile(r.logFile(), []byte(`{"Version":2,"Tree":{}}`+"\n"), 0o666))
	if _, err := r.Again(r.subject.Drivers).Stat("/a"); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "another version") {
		t.Errorf("a newer log gave %v", err)
	}
}

func FuzzLog(f *testing.F) {
	f.Add("")
	f.Add(`{"Version":1,"Tree":{"Origin":"/","Children":{"a":{"Gone":true}}}}` + "\n" + `{"Do":"rename","Path":"/b","To":"/b/c"}` + "\n")
	home := settings.Home(f.TempDir())
	dir := filepath.Join(home.Sandbox(), ".sengi-reserved.shadows", "one")
	f.Fuzz(func(t *testing.T, text string) {
		if err := errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, "log"), []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
		if _, err := shadow.Changes(home, ""); err == nil && !strings.Contains(text, "\n") {
			t.Fatal("a log with no header passed")
		}
	})
}
