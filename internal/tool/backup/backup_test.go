package backup

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/sengi-project/sengi/internal/settings"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t testing.TB, files map[string]string) settings.Home {
	home := settings.Home(t.TempDir())
	_, err := home.MakeSystem()
	must(t, err)
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(onDisk(home, name)), 0o755))
		must(t, os.WriteFile(onDisk(home, name), []byte(content), 0o640))
	}
	return home
}

// describe reads a folder without the package's own walk.
func describe(t testing.TB, dir string) map[string]string {
	found := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(path, dir)
		if target, err := os.Readlink(path); err == nil {
			found[name] = "link to " + target
		} else if name != "" && name != "/sengi-system" {
			content, _ := os.ReadFile(path)
			found[name] = fmt.Sprint(info.Mode(), info.ModTime().UnixNano(), string(content))
		}
		return err
	}))
	return found
}

func saved(t testing.TB, home settings.Home) string {
	file := filepath.Join(t.TempDir(), "home.tar.zst")
	_, err := Save(t.Context(), home, file)
	must(t, err)
	return file
}

func TestAHomeComesBackAsItWas(t *testing.T) {
	home := newHome(t, map[string]string{
		"config.toml": "threads = 2", "hiveserver-users.json": "{}", "sengi-system/state.db": "tables", "sengi-system/stores/hbase/1.sst": "rows", "hdfs/empty": "",
		"hdfs/user/zoë/a b": "text", "hdfs/latin\xe9": "not UTF-8", "hdfs/" + strings.Repeat("long/", 80) + "name": strings.Repeat("big ", 5<<20),
	})
	must(t, os.Mkdir(onDisk(home, "hdfs/bare"), 0o755))
	must(t, os.Symlink("../elsewhere", onDisk(home, "hdfs/link")))
	want := describe(t, string(home))
	for _, left := range []string{"sengi-system/secret", "thesis.txt"} {
		must(t, os.WriteFile(onDisk(home, left), nil, 0o600))
	}

	fresh := newHome(t, nil)
	summary, _, err := Restore(t.Context(), fresh, saved(t, home), t.TempDir())
	must(t, err)
	if got := describe(t, string(fresh)); !maps.Equal(got, want) || summary.Files != 8 {
		t.Errorf("%d files; got %.60q\nwant %.60q", summary.Files, got, want)
	}
}

func TestASandboxOnAnotherDiskIsFollowed(t *testing.T) {
	home, disk, fresh := newHome(t, nil), newHome(t, map[string]string{"big/part-00000": "rows"}), newHome(t, nil)
	must(t, os.Symlink(onDisk(disk, "big"), home.Sandbox()))
	_, _, err := Restore(t.Context(), fresh, saved(t, home), t.TempDir())
	must(t, err)
	must(t, os.RemoveAll(string(disk)))
	if content, err := os.ReadFile(onDisk(fresh, "hdfs/part-00000")); string(content) != "rows" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestEachKindOfChangeIsNoticed(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"written": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(time.Second)) },
		"grown":   func(path string) error { return os.Truncate(path, 100) },
		"removed": os.Remove,
		"renamed": func(path string) error { return os.Rename(path, path+"2") },
		"joined":  func(path string) error { return os.WriteFile(path+"-journal", nil, 0o600) },
	} {
		home := newHome(t, map[string]string{"hdfs/a": "1", "sengi-system/state.db": "2"})
		before, err := survey(home)
		must(t, err)
		must(t, checkUnchanged(home, before))
		must(t, change(home.System("state.db")))
		if err := checkUnchanged(home, before); err == nil || !strings.Contains(err.Error(), "state.db") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// restoreBytes fails the test if a restore that fails has changed the home.
func restoreBytes(t *testing.T, content []byte) (settings.Home, error) {
	home, file := newHome(t, nil), filepath.Join(t.TempDir(), "copy")
	must(t, os.WriteFile(file, content, 0o600))
	_, _, err := Restore(t.Context(), home, file, t.TempDir())
	if left := describe(t, string(home)); err != nil && len(left) > 0 {
		t.Errorf("%v left %q", err, left)
	}
	return home, err
}

func TestADamagedBackupRestoresNothing(t *testing.T) {
	home := newHome(t, map[string]string{"hdfs/a": "one", "hdfs/b": "two", "sengi-system/state.db": "three"})
	whole, err := os.ReadFile(saved(t, home))
	must(t, err)
	for at := len(whole) - 1; at >= 0; at -= 1 + (len(whole)-at)/8 {
		if _, err := restoreBytes(t, whole[:at]); err == nil {
			t.Errorf("the first %d of %d bytes were restored", at, len(whole))
		}
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x10
		if got, err := restoreBytes(t, flipped); err == nil && !maps.Equal(describe(t, string(got)), describe(t, string(home))) {
			t.Errorf("a change to byte %d went unseen", at)
		}
	}
}

func TestAForeignArchiveIsRefused(t *testing.T) {
	for want, members := range map[string][]tar.Header{
		"not made by":           {{Name: "notes.txt"}},
		`has "format 2"`:        {{Name: markName, Linkname: "format 2\n"}},
		"escapes from parent":   {{Name: markName, Linkname: markText}, {Name: "../outside"}},
		"a link in the sandbox": {{Name: markName, Linkname: markText}, {Name: "sengi-system/stores", Typeflag: tar.TypeSymlink, Linkname: "/"}},
	} {
		var content bytes.Buffer
		compressed, err := zstd.NewWriter(&content)
		must(t, err)
		archive := tar.NewWriter(compressed)
		for _, header := range members {
			var text string
			if header.Typeflag != tar.TypeSymlink {
				text, header.Linkname, header.Size = header.Linkname, "", int64(len(header.Linkname))
			}
			must(t, archive.WriteHeader(&header))
			_, err := archive.Write([]byte(text))
			must(t, err)
		}
		must(t, archive.Close())
		must(t, compressed.Close())
		if _, err := restoreBytes(t, content.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
