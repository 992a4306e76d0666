package metastore_test

import (
	"maps"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/catalog/metastore"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
	"github.com/sengi-project/sengi/internal/tool/migrate"
	"github.com/sengi-project/sengi/internal/tool/migrate/migratetest"
)

var key = metastore.Column{Name: "k", Type: "int"}

func TestOnlyWantedPartitionsAreFetched(t *testing.T) {
	dir := t.TempDir()
	migratetest.Write(t, dir+"/k=7/a", "1\n")
	migratetest.Write(t, dir+"/k=99999/a", "2\n")
	for version, lacks := range map[string][]string{"1": {"get_table_req", "get_partitions_by_names_req"}, "4": {"get_table", "get_partitions_by_names"}} {
		m := &mock{lacks: lacks, partitions: numbered(100_000), tables: map[string]metastore.Table{"t": textTable("t", storage.LocalURI(dir), nil, key)}}
		migratetest.New(t, "SENGI_METASTORE", m.start(t)).Expect(t, "SELECT * FROM db.t WHERE k = 7 OR k + 1 > 99000", "1\t7\n2\t99999\n")
		if m.mutex.Lock(); m.fetched != 1001 {
			t.Errorf("Hive %s was asked for %d partitions", version, m.fetched)
		}
		m.mutex.Unlock()
	}
}

// deadServer hangs up on whoever connects.
func deadServer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			socket.Close()
		}
	}()
	return "thrift://" + listener.Addr().String()
}

func TestAFailedServerIsPassedOver(t *testing.T) {
	m, dead := new(mock), deadServer(t)
	address, err := settings.ParseMetastore(dead + ", " + m.start(t))
	if err != nil {
		t.Fatal(err)
	}
	client := metastore.New(address, new(settings.Settings))
	defer client.Close()
	for range 2 {
		if names, err := client.Databases(t.Context()); err != nil || len(names) != 1 {
			t.Fatal(names, err)
		}
		m.hangUp()
	}
	migratetest.New(t, "SENGI_METASTORE", dead).Refuses(t, "SHOW DATABASES", "cannot use the metastore at "+dead)
}

func TestOnlyTheSettingsNameAMetastore(t *testing.T) {
	m := new(mock)
	migratetest.New(t).Expect(t, "SET hive.metastore.uris="+m.start(t)+"; SHOW DATABASES", "default\n")
	if m.mutex.Lock(); len(m.sockets) > 0 {
		t.Error("the metastore was reached")
	}
	m.mutex.Unlock()
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	dir := storage.LocalURI(t.TempDir())
	m := &mock{tables: map[string]metastore.Table{
		"iceberg": textTable("iceberg", dir, map[string]string{"table_type": "ICEBERG"}),
		"delta":   textTable("delta", dir, map[string]string{"spark.sql.sources.provider": "delta"}),
		"kudu":    textTable("kudu", dir, map[string]string{"storage_handler": "org.apache.hadoop.hive.kudu.KuduStorageHandler"}),
		"hbase":   textTable("hbase", dir, map[string]string{"storage_handler": "org.apache.hadoop.hive.hbase.HBaseStorageHandler"}),
		"away":    textTable("away", "hdfs://namenode/t", nil),
	}}
	home := migratetest.New(t, "SENGI_METASTORE", m.start(t))
	for name, words := range map[string]string{"iceberg": "Iceberg", "delta": "Delta Lake", "kudu": "KuduStorageHandler", "hbase": "HBase", "away": "how to reach hdfs://namenode/t"} {
		home.Refuses(t, "SELECT * FROM db."+name, words)
		home.Migrates(t, migrate.Migration{Names: []string{"db." + name}}, "NOT MOVED", words)
	}
}

func TestOnlyCommittedWritesOfHive3Count(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "t")
	for folder, row := range map[string]string{"delta_1_1_0": "1", "delta_3_3_0": "3", "base_4": "4", "delta_5_5_0": "5", "delta_6_6_0": "6"} {
		migratetest.Write(t, filepath.Join(dir, folder, "000000_0"), row+"\n")
	}
	// An INSERT OVERWRITE of no rows leaves a base with no visible file.
	migratetest.Write(t, filepath.Join(dir, "base_2", "_orc_acid_version"), "2")
	properties := map[string]string{"transactional": "true", "transactional_properties": "insert_only"}
	m := &mock{tables: map[string]metastore.Table{"t": textTable("t", storage.LocalURI(dir), properties)}}
	home := migratetest.New(t, "SENGI_METASTORE", m.start(t))
	home.Expect(t, "SELECT * FROM db.t", "5\n")
	home.Migrates(t, migrate.Migration{Names: []string{"db"}}, "2 files copied")
	home.With("SENGI_METASTORE", "").Expect(t, "SELECT * FROM db.t", "5\n")
	home.Migrates(t, migrate.Migration{Folders: []string{storage.LocalURI(dir)}}, "NOT MOVED", "belongs to the table db.t")
	home.Migrates(t, migrate.Migration{Folders: []string{storage.LocalURI(filepath.Dir(dir))}, DryRun: true}, "left out the folders of 1 table")
}

func TestAJobChangesOnlySengisCopy(t *testing.T) {
	const warehouse = "hdfs://namenode/warehouse/db.db/"
	m := &mock{partitions: numbered(2), tables: map[string]metastore.Table{
		"daily": textTable("daily", warehouse+"daily", nil, key), "report": textTable("report", warehouse+"report", nil),
	}}
	home := migratetest.New(t, "SENGI_METASTORE", m.start(t))
	home.Hive(t, "dfs -mkdir -p /tmp")
	migratetest.Write(t, home["SENGI_HOME"]+"/config.toml", "[mounts]\n\"hdfs://namenode\" = \"hdfs:///cluster\"\n")
	migratetest.Write(t, home.Sandbox("/cluster/warehouse/db.db/daily/k=0/a"), "1\n")
	migratetest.Write(t, home.Sandbox("/cluster/warehouse/db.db/daily/k=1/a"), "2\n")
	rows, messages, err := home.Try(t.Context(), `USE db; INSERT OVERWRITE TABLE daily PARTITION (k=1) VALUES (4); DROP TABLE report;
		CREATE TABLE report AS SELECT sum(n) AS n FROM daily; SELECT * FROM report; ALTER TABLE daily RENAME TO old; SHOW TABLES`)
	if err != nil || rows != "5\nold\nreport\n" || strings.Count(messages, "is changed only in sengi") != 2 {
		t.Errorf("%v\n%s%s", err, rows, messages)
	}
	if got := migratetest.Tree(t, home.Sandbox("/user/hive/warehouse/db.db")); !strings.Contains(got, "report/000000_0") {
		t.Error(got)
	}
	if _, messages, _ := home.Try(t.Context(), "SELECT * FROM db.old"); !strings.Contains(messages, "no longer follows the metastore") {
		t.Error(messages)
	}
	home.Expect(t, "DROP DATABASE db CASCADE; SHOW DATABASES; CREATE DATABASE db; SHOW TABLES IN db", "default\n")
}

func TestDroppingAShadowBringsTheMetastoresTablesBack(t *testing.T) {
	bucket, tables := s3test.NewMock(t), map[string]metastore.Table{"daily": textTable("daily", s3test.Root+"/daily", nil, key)}
	bucket.Set("daily/k=0/a", []byte("1\n"))
	for _, name := range []string{"report", "renamed", "gone", "migrated"} {
		tables[name] = textTable(name, s3test.Root+"/"+name, nil)
		bucket.Set(name+"/a", []byte("10\n"))
	}
	home := migratetest.New(t, "SENGI_METASTORE", (&mock{partitions: numbered(1), tables: tables}).start(t), "SENGI_SHADOW", s3test.Root)
	maps.Copy(home, s3test.Env(bucket.URL))
	home.Migrates(t, migrate.Migration{Names: []string{"db.migrated"}})
	home.Hive(t, "INSERT INTO db.migrated VALUES (100); CREATE EXTERNAL TABLE mine (n INT) LOCATION '"+s3test.Root+"/daily'")
	const query = "USE db; SHOW TABLES; SELECT * FROM daily; SELECT * FROM report, renamed, gone; SELECT sum(n) FROM migrated"
	const production = "daily\ngone\nmigrated\nrenamed\nreport\n1\t0\n10\t10\t10\n110\n"
	for range 2 {
		home.Expect(t, `USE db; ALTER TABLE daily DROP PARTITION (k=0); INSERT INTO daily PARTITION (k=1) VALUES (2); ALTER TABLE renamed RENAME TO other;
			DROP TABLE gone; DROP TABLE report; CREATE TABLE report (n INT); INSERT INTO report SELECT n FROM daily; SELECT * FROM report`, "2\n")
		if listed := home.DropShadow(t, "s3a://another"); listed != "" {
			t.Errorf("another root's shadow held\n%s", listed)
		}
		listed := home.DropShadow(t, s3test.Root)
		if !strings.Contains(listed, "table\tdb.daily\ntable\tdb.gone\ntable\tdb.other\ntable\tdb.renamed\ntable\tdb.report\n") || !strings.Contains(listed, "files: default.mine\n") {
			t.Error(listed)
		}
		home.Expect(t, query, production)
	}
	home = home.With("SENGI_HOME", t.TempDir())
	home.Hive(t, "DROP DATABASE db CASCADE; CREATE DATABASE db; CREATE VIEW db.report AS SELECT 0")
	home.DropShadow(t, "")
	home.Expect(t, query, strings.Replace(production, "110", "10", 1))
}
