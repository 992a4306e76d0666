package migrate_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/migrate"
	"github.com/sengi-project/sengi/internal/tool/migrate/migratetest"
)

func folderOf(dir string) migrate.Migration {
	return migrate.Migration{Folders: []string{storage.LocalURI(dir)}}
}

func TestACopyFollowsItsSource(t *testing.T) {
	names := rapid.SampledFrom([]string{"a", "b c%20", "_SUCCESS", "d/é", "d/e/[f]*", ".g/h"})
	home, root, cases := migratetest.New(t), t.TempDir(), 0
	rapid.Check(t, func(r *rapid.T) {
		cases++
		source := filepath.Join(root, strings.Repeat("x", cases%200)+string(rune('a'+cases/200)))
		migratetest.Write(t, filepath.Join(source, "first"), "1")
		for round := range 2 {
			for range rapid.IntRange(0, 3).Draw(r, "changes") {
				name := filepath.Join(source, names.Draw(r, "name"))
				migratetest.Write(t, name, rapid.StringN(0, 2, -1).Draw(r, "content"))
				if err := os.Chtimes(name, time.Time{}, time.Unix(int64(round), 0)); err != nil || rapid.Bool().Draw(r, "deleted") && os.Remove(name) != nil {
					r.Fatal(err)
				}
			}
			home.Migrates(t, folderOf(source))
			if got, want := migratetest.Tree(t, home.Sandbox(source)), migratetest.Tree(t, source); got != want {
				r.Fatalf("got\n%swant\n%s", got, want)
			}
		}
	})
}

func TestOnlyItsOwnCopiesAreReplaced(t *testing.T) {
	home, source := migratetest.New(t), t.TempDir()
	home.Hive(t, "dfs -mkdir -p /tmp")
	for _, name := range []string{"edited", "edited-and-gone", "equal", "other", "own"} {
		migratetest.Write(t, filepath.Join(source, name), "old")
	}
	for name, content := range map[string]string{"equal": "old", "other": "new", "extra": "mine"} {
		migratetest.Write(t, filepath.Join(home.Sandbox(source), name), content)
	}
	home.Migrates(t, folderOf(source), "NOT MOVED", "has 1 file that no migration put there", "/other")
	for _, name := range []string{"edited", "edited-and-gone"} {
		migratetest.Write(t, filepath.Join(home.Sandbox(source), name), "mine")
	}
	for _, name := range []string{"edited", "equal", "own"} {
		migratetest.Write(t, filepath.Join(source, name), "newer")
	}
	if err := os.Remove(filepath.Join(source, "edited-and-gone")); err != nil {
		t.Fatal(err)
	}
	home.Migrates(t, folderOf(source), "NOT MOVED", "has 3 files")
	const want = ". \"\"\nedited \"mine\"\nedited-and-gone \"mine\"\nequal \"old\"\nextra \"mine\"\nother \"new\"\nown \"newer\"\n"
	if got := migratetest.Tree(t, home.Sandbox(source)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestASourceThatIsGoneDeletesNothing(t *testing.T) {
	home, source := migratetest.New(t), filepath.Join(t.TempDir(), "mounted")
	migratetest.Write(t, filepath.Join(source, "a"), "1")
	home.Migrates(t, folderOf(source), "migrated", "1 file copied (1 byte)")
	home.Migrates(t, folderOf(source), "up to date", "1 file in place")
	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	home.Migrates(t, folderOf(source), "NOT MOVED", "the source has no")
	if _, err := os.Stat(home.Sandbox(source + "/a")); err != nil {
		t.Error(err)
	}
}

func TestVerifyFindsWhatTimesHide(t *testing.T) {
	home, source := migratetest.New(t), t.TempDir()
	name := filepath.Join(source, "a")
	for i, content := range []string{"1", "2"} {
		migratetest.Write(t, name, content)
		if err := os.Chtimes(name, time.Time{}, time.Unix(9, 0)); err != nil {
			t.Fatal(err)
		}
		home.Migrates(t, folderOf(source), []string{"migrated", "up to date"}[i])
	}
	checked := folderOf(source)
	checked.Verify = true
	home.Migrates(t, checked, "1 file copied")
	if got := migratetest.Tree(t, home.Sandbox(source)); !strings.Contains(got, `"2"`) {
		t.Error(got)
	}
}

// opening calls a function once a file has been opened.
type opening struct {
	migrate.Reader
	then func()
}

func (o opening) Open(uri string) (storage.File, error) {
	defer o.then()
	return o.Reader.Open(uri)
}

func TestASourceThatChangesMeanwhileIsTakenUpAgain(t *testing.T) {
	home, source := migratetest.New(t), t.TempDir()
	for _, name := range strings.Fields("a b c d e f g h") {
		migratetest.Write(t, filepath.Join(source, name), "old")
	}
	overwrite := sync.OnceFunc(func() {
		if err := os.RemoveAll(source); err != nil {
			t.Error(err)
		}
		migratetest.Write(t, filepath.Join(source, "a"), "newer")
	})
	output, err := home.Migrate(t.Context(), folderOf(source), func(files migrate.Reader) migrate.Reader { return opening{files, overwrite} })
	if got := migratetest.Tree(t, home.Sandbox(source)); err != nil || got != migratetest.Tree(t, source) {
		t.Errorf("%v\n%s%s", err, output, got)
	}
}

func TestTheDestinationMayNotOverlapTheSource(t *testing.T) {
	home, source := migratetest.New(t), t.TempDir()
	migratetest.Write(t, filepath.Join(source, "in", "a"), "1")
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(filepath.Join(source, "in"), link); err != nil {
		t.Fatal(err)
	}
	before := migratetest.Tree(t, source)
	for _, to := range []string{"/", source, source + "/in/backup", link} {
		job := folderOf(source + "/in")
		job.To = storage.LocalURI(to)
		home.Migrates(t, job, "NOT MOVED")
	}
	if migratetest.Tree(t, source) != before {
		t.Error("the source has changed")
	}
}

func TestTheOwnWarehouseMoves(t *testing.T) {
	home, to := migratetest.New(t), t.TempDir()
	home.Hive(t, `CREATE DATABASE shop; CREATE TABLE shop.sales (n INT) PARTITIONED BY (day STRING); CREATE VIEW shop.total AS SELECT sum(n) FROM shop.sales;
		INSERT INTO shop.sales PARTITION (day='a/b') VALUES (1), (2); ALTER TABLE shop.sales ADD PARTITION (day='c') LOCATION '/elsewhere';
		INSERT INTO shop.sales PARTITION (day='c') VALUES (4)`)
	before, job := migratetest.Tree(t, home.Sandbox("/")), migrate.Migration{Names: []string{"SHOP"}, To: storage.LocalURI(to), DryRun: true}
	home.Migrates(t, job, "shop.sales: 2 partitions, 2 files copied (6 bytes)", "dry run")
	if got := migratetest.Tree(t, to); got != ". \"\"\n" {
		t.Errorf("a dry run made\n%s", got)
	}
	job.DryRun = false
	home.Migrates(t, job, "migrated    shop.sales")
	home.Migrates(t, job, "up to date  shop.sales")
	home.Expect(t, "INSERT INTO shop.sales PARTITION (day='d') VALUES (8); CREATE TABLE shop.more AS SELECT 1 AS n; SELECT * FROM shop.total", "15\n")
	for _, name := range []string{"elsewhere", "user/hive/warehouse/shop.db/sales/day=d", "user/hive/warehouse/shop.db/more"} {
		if _, err := os.Stat(filepath.Join(to, name, "000000_0")); err != nil {
			t.Error(err)
		}
	}
	if migratetest.Tree(t, home.Sandbox("/")) != before {
		t.Error("the source has changed")
	}
	if _, err := home.Migrate(t.Context(), migrate.Migration{Names: []string{"shop.sale"}}, nil); err == nil || !strings.Contains(err.Error(), "no database or table shop.sale") {
		t.Error(err)
	}
}
