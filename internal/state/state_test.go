package state

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/settings"
)

var testSchema = fstest.MapFS{
	"1.sql":   {Data: []byte("CREATE TABLE counter (n); INSERT INTO counter VALUES (0);")},
	"2.sql":   {Data: []byte("ALTER TABLE counter ADD COLUMN label DEFAULT 'kept';")},
	"bad.sql": {Data: []byte("DROP TABLE counter; nonsense;")},
}

// newHome has a name that would break an unescaped SQLite URI.
func newHome(t *testing.T) settings.Home {
	return settings.Home(filepath.Join(t.TempDir(), "a b#c%20"))
}

func query(t *testing.T, home settings.Home, steps []string, statement string) (result string) {
	t.Helper()
	db, err := open(t.Context(), home, testSchema, steps)
	if err != nil {
		return err.Error()
	}
	defer db.Close()
	if err := db.QueryRow(statement).Scan(&result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestMigrations(t *testing.T) {
	home := newHome(t)
	for _, c := range []struct{ steps, statement, want string }{
		{"1.sql", "UPDATE counter SET n = 7 RETURNING n", "7"},
		{"1.sql bad.sql", "", "bad.sql: SQL logic error"},
		{"1.sql 2.sql", "SELECT n || label FROM counter", "7kept"},
		{"1.sql", "", "has format 2, and this sengi reads up to format 1"},
	} {
		if got := query(t, home, strings.Fields(c.steps), c.statement); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestBothKindsOfFormatOneOpen(t *testing.T) {
	for want, partitions := range map[string]string{
		"sales": "",
		"sales day=1 {}": `CREATE TABLE catalog_partitions (table_id INTEGER, name TEXT, location TEXT, PRIMARY KEY (table_id, name));
			CREATE INDEX catalog_partitions_by_location ON catalog_partitions (location);
			INSERT INTO catalog_partitions VALUES (1, 'day=1', '/sales/day=1');`,
	} {
		home := newHome(t)
		old, err := open(t.Context(), home, schema, migrations()[:1])
		if err != nil {
			t.Fatal(err)
		}
		if _, err = old.Exec("INSERT INTO catalog_tables VALUES (1, 'default', 'sales', '{}');" + partitions); err != nil || old.Close() != nil {
			t.Fatal(err)
		}
		db, err := Open(t.Context(), home)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		err = db.QueryRow("SELECT concat_ws(' ', t.name, p.name, p.definition) FROM catalog_tables t LEFT JOIN catalog_partitions p").Scan(&got)
		if db.Close(); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestManyOpenAndWriteAtOnce(t *testing.T) {
	home, steps := newHome(t), []string{"1.sql"}
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			db, err := open(t.Context(), home, testSchema, steps)
			if err != nil {
				return err
			}
			defer db.Close()
			return Update(t.Context(), db, func(tx *sql.Tx) error {
				var n int
				if err := tx.QueryRow("SELECT n FROM counter").Scan(&n); err != nil {
					return err
				}
				_, err := tx.Exec("UPDATE counter SET n = ?", n+1)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if got := query(t, home, steps, "SELECT n FROM counter"); got != "8" {
		t.Errorf("counted %s", got)
	}
}

func TestADamagedFileIsNamedAndKept(t *testing.T) {
	home := newHome(t)
	db, err := Open(t.Context(), home)
	if err != nil || db.Close() != nil || !Exists(home) {
		t.Fatal(err)
	}
	junk := strings.Repeat("not a database ", 100)
	if err := os.WriteFile(Path(home), []byte(junk), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err = Open(t.Context(), home)
	if after, _ := os.ReadFile(Path(home)); err == nil || !strings.Contains(err.Error(), "cannot open "+Path(home)) || string(after) != junk {
		t.Errorf("got %v", err)
	}
}

func BenchmarkOpen(b *testing.B) {
	home := settings.Home(b.TempDir())
	for b.Loop() {
		db, err := Open(b.Context(), home)
		if err != nil {
			b.Fatal(err)
		}
		db.Close()
	}
}
