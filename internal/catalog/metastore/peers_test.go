//go:build peers

package metastore_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
	"github.com/sengi-project/sengi/internal/tool/migrate"
	"github.com/sengi-project/sengi/internal/tool/migrate/migratetest"
)

// warehouse has Hive make and fill the tables. DIR is a folder beside its warehouse.
const warehouse = `create database shop comment 'the shop'
	use shop
	create table items (id int, name string comment 'in full', price decimal(6,2), tags array<string>, day date) row format delimited fields terminated by ',' collection items terminated by '|' null defined as 'none'
	load data local inpath 'DIR/items.csv' into table items
	create table sales (id int, price decimal(6,2)) partitioned by (name string, day date) stored as orc
	create external table events stored as avro location 'DIR/events' tblproperties ('avro.schema.url'='DIR/schemas/event.avsc')
	create table log (id int) partitioned by (n int)
	from items insert into sales partition (name, day) select id, price, name, day insert into events select id insert into log partition (n=1) select id
	alter table log add columns (note string)
	alter table log set serdeproperties ('field.delim'=';')
	alter table log add partition (n=2) location 'DIR/outside'
	create view dear (what, price) as select name, price from (select * from items) i where price > 2
	create view dearest as select * from dear where price > 5
	alter table items add columns (later int)
	alter table items add constraint id_key primary key (id) disable novalidate
	alter table items update statistics for column price set ('lowValue'='-1.5', 'highValue'='9.25', 'numNulls'='1', 'numDVs'='3')
	create function shout as 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'
	set hive.support.concurrency true
	set hive.txn.manager org.apache.hadoop.hive.ql.lockmgr.DbTxnManager
	create table stock (id int, n int) clustered by (id) into 1 buckets stored as orc tblproperties ('transactional'='true')`

// queries need no job in Hive, whose answers are the expected ones.
const queries = `select * from shop.items
	select * from shop.sales
	select id from shop.sales where name = 'a/b=c' or day > '2020-01-02'
	select * from shop.events
	select * from shop.log
	select * from shop.dear
	select * from shop.dearest
	select * from shop.stock
	select shop.shout(name) from shop.items
	show partitions shop.sales
	show tables in shop
	show databases
	describe formatted shop.items price`

// answers gives each query's rows in the order of their text, without the padding of DESCRIBE.
func answers(ask func(query string) string) string {
	var all strings.Builder
	for query := range strings.Lines(queries) {
		var rows []string
		for row := range strings.Lines(ask(strings.TrimSpace(query))) {
			if fields := strings.Fields(row); len(fields) > 0 && fields[0] != "COLUMN_STATS_ACCURATE" {
				rows = append(rows, strings.Join(fields, " "))
			}
		}
		slices.Sort(rows)
		fmt.Fprintf(&all, "%s\n%s\n", strings.TrimSpace(query), strings.Join(rows, "\n"))
	}
	return all.String()
}

func (h *hive) answers(t *testing.T) string {
	return answers(func(query string) string { return h.run(t, query) })
}

func agree(t *testing.T, home migratetest.Home, want string) {
	t.Helper()
	if got := answers(func(query string) string { return home.Hive(t, query) }); got != want {
		t.Errorf("got\n%s\nHive gives\n%s", got, want)
	}
}

// fill also leaves a write to the transactional table that was aborted, and one that is open.
func (h *hive) fill(t *testing.T) {
	migratetest.Write(t, h.dir+"/items.csv", "1,a/b=c,1.50,x|y,2020-01-01\n2,é %,9.25,z,2020-01-02\n3,none,3,,2020-01-03\n")
	migratetest.Write(t, h.dir+"/schemas/event.avsc", `{"type":"record","name":"event","fields":[{"name":"id","type":"int"}]}`)
	for i := range 40 {
		migratetest.Write(t, fmt.Sprint(h.dir, "/outside/", i), fmt.Sprint(i, ";old\n"))
	}
	h.run(t, strings.ReplaceAll(warehouse, "DIR", storage.LocalURI(h.dir)))
	h.run(t, "insert into stock select id, 10 from items\nupdate stock set n = 20 where id = 2")
	deltas := must(filepath.Glob(h.dir + "/warehouse/shop.db/stock/delta_*"))
	for _, ending := range []string{"abort", ""} {
		id := must(strconv.Atoi(strings.TrimSpace(h.run(t, "open"))))
		if ending != "" {
			h.run(t, fmt.Sprint(ending, " ", id))
		}
		// A writer that has not finished leaves a file with no footer.
		migratetest.Write(t, fmt.Sprintf("%s/delta_%07d_%07[2]d_0000/bucket_00000", filepath.Dir(deltas[0]), id), "ORC")
	}
}

func TestRealHive(t *testing.T) {
	h := startHive(t)
	h.fill(t)
	plain, want := h.listen(t, "plain"), h.answers(t)
	newHome := func(t *testing.T) migratetest.Home { return migratetest.New(t, "SENGI_METASTORE", plain) }
	files := migratetest.Tree(t, h.dir)
	t.Run("tables are read in place", func(t *testing.T) {
		agree(t, newHome(t), want)
		agree(t, migratetest.New(t, "SENGI_METASTORE", h.listen(t, "framed")+"?transport=framed"), want)
		if got := newHome(t).Hive(t, "DESCRIBE FORMATTED shop.items; DESCRIBE DATABASE shop"); !strings.Contains(got, "id_key") || !strings.Contains(got, h.dir+"/warehouse/shop.db\t") {
			t.Error(got)
		}
	})
	t.Run("nothing changes them", func(t *testing.T) { checkNothingChanges(t, newHome(t), h.dir) })
	t.Run("a migration needs the source no more", func(t *testing.T) {
		home, job := newHome(t), migrate.Migration{Names: []string{"*"}, DryRun: true}
		// Hadoop puts a .crc file beside each that it writes.
		home.Migrates(t, job, "shop.log: 2 partitions, 42 files copied")
		if left := must(os.ReadDir(home["SENGI_HOME"])); len(left) > 1 {
			t.Errorf("a dry run made %v", left)
		}
		job.DryRun = false
		home.Migrates(t, job, "migrated    shop.stock: 4 files", "migrated    the function shop.shout")
		if output, err := home.Migrate(t.Context(), job, nil); err != nil || strings.Count(output, "up to date") != 8 {
			t.Errorf("%v\n%s", err, output)
		}
		away := h.dir + "-away"
		if os.Rename(h.dir, away) != nil {
			t.Fatal("cannot move the source away")
		}
		defer os.Rename(away, h.dir) //nolint:errcheck // The later checks fail if this does.
		agree(t, home.With("SENGI_METASTORE", ""), want)
		home.Expect(t, "INSERT INTO shop.events VALUES (7); DELETE FROM shop.stock WHERE id = 1; SELECT sum(n) FROM shop.stock", "30\n")
		if os.Rename(away, h.dir) != nil {
			t.Fatal("cannot move the source back")
		}
		home.Migrates(t, job, "NOT MOVED   shop.events", "changed in sengi since", "up to date  shop.items")
	})
	if migratetest.Tree(t, h.dir) != files || h.answers(t) != want {
		t.Error("the source has changed")
	}
	t.Run("an interrupted migration resumes to an equal warehouse", func(t *testing.T) { checkResuming(t, h, newHome) })
	// This comes last, since Kerberos holds for the whole JVM.
	t.Run("Kerberos", func(t *testing.T) {
		want, kdc := h.answers(t), minicluster.StartFor(t, minicluster.Options{Kerberos: true, KDCOnly: true})
		for _, protection := range []string{"auth", "auth-conf"} {
			uri := h.listen(t, strings.Join([]string{"kerberos", kdc.Krb5Conf, kdc.ServiceKeytab, protection}, " "))
			home := migratetest.New(t, "SENGI_METASTORE", uri+"?principal=hive/_HOST@EXAMPLE.COM", "KRB5_CONFIG", kdc.Krb5Conf, "KRB5CCNAME", kdc.TicketCache)
			agree(t, home, want)
			home.With("KRB5CCNAME", filepath.Join(t.TempDir(), "none")).Refuses(t, "SHOW DATABASES", "kinit")
			home.With("SENGI_METASTORE", uri).Refuses(t, "SHOW DATABASES", "?principal=")
		}
	})
}

func checkNothingChanges(t *testing.T, home migratetest.Home, dir string) {
	home.Expect(t, `USE shop; CREATE TABLE mine LIKE log; INSERT INTO mine PARTITION (n=9) SELECT id, name FROM items; EXPORT TABLE mine TO '/tmp/mine';
		EXPORT TABLE log TO '/tmp/log';
		SELECT count(*) FROM mine; MSCK TABLE log; CREATE TABLE IF NOT EXISTS items (n INT)`, "3\n")
	for statement := range strings.Lines(`INSERT INTO events VALUES (1)
		INSERT OVERWRITE TABLE log PARTITION (n=1) SELECT 1, 'a'
		LOAD DATA INPATH '/tmp/mine/n=9' OVERWRITE INTO TABLE items
		IMPORT TABLE log FROM '/tmp/log'
		TRUNCATE TABLE items
		DROP TABLE items
		DROP TABLE events
		DROP DATABASE shop CASCADE
		UPDATE stock SET n = 0
		DELETE FROM stock
		MERGE INTO stock USING mine ON stock.id = mine.id WHEN MATCHED THEN DELETE
		ALTER TABLE stock COMPACT 'major'
		ALTER TABLE items RENAME TO other
		ALTER TABLE items SET TBLPROPERTIES ('a'='b')
		ALTER TABLE items DROP CONSTRAINT id_key
		ALTER TABLE log ADD PARTITION (n=3)
		ALTER TABLE log DROP PARTITION (n=1)
		ALTER TABLE log PARTITION (n=1) RENAME TO PARTITION (n=3)
		ALTER TABLE log EXCHANGE PARTITION (n=9) WITH TABLE mine
		ALTER TABLE mine EXCHANGE PARTITION (n=1) WITH TABLE log
		ALTER TABLE sales PARTITION (name='a/b=c', day='2020-01-01') CONCATENATE
		CREATE INDEX i ON TABLE items (id) AS 'COMPACT' WITH DEFERRED REBUILD
		MSCK REPAIR TABLE log
		ANALYZE TABLE items COMPUTE STATISTICS`) {
		home.Refuses(t, "USE shop; "+statement, "belongs to the metastore")
	}
	home.Refuses(t, "SET hive.metastore.warehouse.dir=file://"+dir+"/warehouse; CREATE TABLE shop.more (n INT)", "the metastore's warehouse")
	home.Expect(t, "USE shop; CREATE OR REPLACE VIEW dearest AS SELECT 1 AS n; SELECT * FROM dearest; DROP FUNCTION shout; SHOW FUNCTIONS LIKE 'shop.*'", "1\n")
	home.Migrates(t, migrate.Migration{Names: []string{"shop.dearest"}}, "NOT MOVED", "which no migration made")
}

// dying kills its process when it is to open one file too many. The other workers are then anywhere in their copies.
type dying struct {
	migrate.Reader
	left *atomic.Int64
}

func (d dying) Open(uri string) (storage.File, error) {
	if d.left.Add(-1) == 0 {
		_ = must(os.FindProcess(os.Getpid())).Kill()
	}
	return d.Reader.Open(uri)
}

const doomedVariable = "DOOMED_MIGRATION"

func TestMain(m *testing.M) {
	var home migratetest.Home
	if json.Unmarshal([]byte(os.Getenv(doomedVariable)), &home) != nil {
		m.Run()
		return
	}
	var left atomic.Int64
	left.Store(int64(must(strconv.Atoi(home["FILES"]))))
	must(home.Migrate(context.Background(), migrate.Migration{Names: []string{"shop"}}, func(files migrate.Reader) migrate.Reader { return dying{files, &left} }))
}

// migrateInPieces kills the migration after ever more files, until it ends by itself. It calls between after each kill.
func migrateInPieces(t *testing.T, home migratetest.Home, between func()) {
	for files := 1; ; files += 2 {
		child := exec.Command(must(os.Executable()))
		child.Env = append(os.Environ(), doomedVariable+"="+string(must(json.Marshal(home.With("FILES", strconv.Itoa(files))))))
		output, err := child.CombinedOutput()
		switch {
		case err == nil && files > 5:
			return
		case err == nil || child.ProcessState.Exited() || files > 30:
			t.Fatalf("run %d: %v\n%s", files, err, output)
		}
		between()
	}
}

func checkResuming(t *testing.T, h *hive, newHome func(*testing.T) migratetest.Home) {
	home := newHome(t)
	alone := home.With("SENGI_METASTORE", "")
	const query = "SELECT * FROM shop.log ORDER BY n, id"
	for _, stage := range []string{"first", "catching up"} {
		before, _, _ := alone.Try(t.Context(), query)
		if stage != "first" {
			for i := range 40 {
				if name := fmt.Sprint(h.dir, "/outside/", i); i%4 == 0 && os.Remove(name) != nil {
					t.Fatal(name)
				} else if i%4 != 0 {
					migratetest.Write(t, name, fmt.Sprint(i, ";newer\n"))
				}
			}
			h.run(t, "load data local inpath '"+h.dir+"/outside/1' into table log partition (n=3)\nalter table sales add columns (later int)")
		}
		after := newHome(t).Hive(t, query)
		migrateInPieces(t, home, func() {
			rows, messages, err := alone.Try(t.Context(), query)
			if err == nil && rows != before && rows != after || err != nil && !strings.Contains(messages, "a migration is changing") && stage != "first" {
				t.Fatalf("%s: a reader got %v\n%s%s", stage, err, rows, messages)
			}
		})
		agree(t, alone, h.answers(t))
		whole := newHome(t)
		whole.Migrates(t, migrate.Migration{Names: []string{"shop"}})
		if got, want := migratetest.Tree(t, home.Sandbox("/")), migratetest.Tree(t, whole.Sandbox("/")); got != want {
			t.Errorf("%s: got\n%swant\n%s", stage, got, want)
		}
		for table := range strings.FieldsSeq(whole.Hive(t, "SHOW TABLES IN shop")) {
			alone.Expect(t, "DESCRIBE FORMATTED shop."+table, whole.Hive(t, "DESCRIBE FORMATTED shop."+table))
		}
	}
	h.run(t, "alter table log drop partition (n=3)\ndrop view dearest")
	home.Migrates(t, migrate.Migration{Names: []string{"shop"}}, "dropped 1 partition", "kept        shop.dearest")
	h.run(t, "create view dearest as select * from dear")
}
