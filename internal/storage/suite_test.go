package storage_test

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

func reservedUnder(dir string) (traces []string, err error) {
	err = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if storage.IsReserved(filepath.Base(name)) {
			traces = append(traces, name)
		}
		return err
	})
	return traces, err
}

func TestSuiteOnTheSandbox(t *testing.T) {
	storagetest.Run(t, storagetest.Subject{Dir: "hdfs:///data"})
}

func TestSuiteOnLocalFiles(t *testing.T) {
	storagetest.Run(t, storagetest.Subject{Dir: storage.LocalURI(t.TempDir()), Traces: func(uri string) ([]string, error) {
		return reservedUnder(storage.HostPath(uri))
	}})
}

// cluster stands in for a file system that renames. Once its allowance of changes is spent, it makes no more.
type cluster struct {
	storage.Renamer
	allowance *atomic.Int64
}

func (c cluster) spend(change func() error) error {
	if c.allowance.Add(-1) < 0 {
		return errors.New("the cluster is down")
	}
	return change()
}

func (c cluster) Rename(from, to string) error {
	return c.spend(func() error { return c.Renamer.Rename(from, to) })
}

func (c cluster) Replace(from, to string) error {
	return c.spend(func() error { return c.Renamer.Replace(from, to) })
}

func (c cluster) MkdirAll(dir string) error {
	return c.spend(func() error { return c.Renamer.MkdirAll(dir) })
}

func (c cluster) Remove(name string) error {
	return c.spend(func() error { return c.Renamer.Remove(name) })
}

func clusterIn(dir string, changes int64) storagetest.Subject {
	allowance := new(atomic.Int64)
	allowance.Store(changes)
	return storagetest.Subject{
		Dir: "hdfs://Cluster/data", Env: map[string]string{"SENGI_REMOTE": "hdfs://cluster:8020"},
		Traces: func(string) ([]string, error) { return reservedUnder(dir) },
		Drivers: storage.Drivers{Remote: []storage.Driver{{Schemes: []string{"hdfs"}, Open: func(site storage.Site) (storage.Remote, error) {
			files, err := storage.FolderAs(site, dir)
			return storage.ByRename(site, cluster{files, allowance}), err
		}}}},
	}
}

const plenty = 1 << 40

func TestSuiteByRename(t *testing.T) { storagetest.Run(t, clusterIn(t.TempDir(), plenty)) }

func TestCommitByRenameCutAtEveryStep(t *testing.T) {
	old := storagetest.Files{"0": "old", "p/0": "old", "_SUCCESS": "old"}
	content := storagetest.Files{"0": "new", "p/1": "new", "_SUCCESS": ""}
	appended := storagetest.Files{"0": "old", "0_copy_1": "new", "p/0": "old", "p/1": "new", "_SUCCESS": ""}
	for mode, want := range map[storage.Mode]storagetest.Files{storage.Overwrite: content, storage.Append: appended} {
		for changes, done := int64(1), false; !done; changes++ {
			dir := t.TempDir()
			f := storagetest.New(t, clusterIn(dir, plenty))
			f.Must(f.Stage("t", storage.CreateNew, old).Commit())
			dying := f.Again(clusterIn(dir, changes).Drivers)
			err := dying.Stage("t", mode, content).Commit()
			done = dying.Close() == nil && err == nil
			if seen := f.Tree("t"); mode == storage.Overwrite && !maps.Equal(seen, old) && !maps.Equal(seen, want) {
				if _, marked := seen["_SUCCESS"]; marked {
					t.Fatalf("after %d changes, a part of the data is marked as whole: %v", changes, seen)
				}
			}
			if next := f.Again(clusterIn(dir, plenty).Drivers); err == nil || errors.Is(err, storage.ErrUnfinished) {
				next.Expect("t", want)
			} else {
				next.Expect("t", old)
			}
			f.ExpectTidy()
		}
	}
}

func TestOnlyNamedRemotesAreReached(t *testing.T) {
	f := storagetest.New(t, storagetest.Subject{Dir: "hdfs:///", Env: map[string]string{
		"SENGI_REMOTE": "hdfs://nn:8020/, s3a://lake webhdfs://nn", "SENGI_SHADOW": "s3://lake", "HADOOP_CONF_DIR": os.TempDir(),
	}})
	for name, want := range map[string]string{
		"hdfs://NN/a/../b": "hdfs://nn:8020/b", "s3n://lake/k": "s3a://lake/k", "webhdfs://nn:9870/a": "webhdfs://nn/a", "/a": "hdfs://sandbox/a",
		"hdfs://nn:9000/a": "do not name hdfs://nn:9000", "s3a://other/k": "do not name s3a://other", "s3a:///k": "names no host",
		"s3a://KEY:secret@lake/k": "s3a://KEY:*****@lake/k holds a login",
	} {
		if got, err := f.Resolve(name); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gave %q, %v; want %q", name, got, err, want)
		}
	}
	if !f.IsShadowed("s3a://lake/k") || f.IsShadowed("hdfs://nn:8020/k") {
		t.Error("a root that is listed twice must be shadowed, and no other")
	}
}

func TestARepairNeedsTheSameSettings(t *testing.T) {
	dir := t.TempDir()
	subject := clusterIn(dir, plenty)
	f := storagetest.New(t, subject)
	dying := f.Again(clusterIn(dir, 1).Drivers)
	dying.Stage("t", storage.CreateNew, storagetest.Files{"0": "new"})
	if dying.Close() == nil {
		t.Fatal("the cluster was not down")
	}
	shadowed := subject.Drivers
	shadowed.Shadow = func(storage.Site, storage.Reader, storage.Sandbox) (storage.Remote, error) { return nil, io.EOF }
	subject.Env["SENGI_SHADOW"] = "hdfs://cluster"
	f.Must(f.Again(shadowed).Repair())
	if traces, _ := reservedUnder(dir); len(traces) != 1 {
		t.Fatalf("a command under a shadow changed the cluster: %v", traces)
	}
	delete(subject.Env, "SENGI_SHADOW")
	f.Must(f.Again(subject.Drivers).Repair())
	f.ExpectTidy()
}
