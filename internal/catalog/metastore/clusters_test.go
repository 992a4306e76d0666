//go:build peers && clusters

package metastore_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
	"github.com/sengi-project/sengi/internal/tool/migrate"
	"github.com/sengi-project/sengi/internal/tool/migrate/migratetest"
)

func TestHiveOnHDFS(t *testing.T) {
	endpoint, h := s3test.Seaweed(t), startHive(t)
	cluster := minicluster.StartFor(t, minicluster.Options{})
	root, jars := cluster.URI+"/tmp/production", os.Getenv("APACHE_JARS")
	migratetest.Write(t, h.dir+"/rows", "1\n2\n")
	migratetest.Write(t, h.dir+"/event.avsc", `{"type":"record","name":"event","fields":[{"name":"id","type":"int"}]}`)
	cluster.MustShell(t, "-mkdir", "-p", root)
	cluster.MustShell(t, "-put", h.dir+"/event.avsc", root)
	cluster.MustShell(t, "-put", must(filepath.Glob(jars + "/hive/hive-contrib-*.jar"))[0], root+"/contrib.jar")
	h.run(t, strings.NewReplacer("ROOT", root, "DIR", h.dir).Replace(`create database db location 'ROOT/db'
		create table db.daily (n int) partitioned by (day string)
		load data local inpath 'DIR/rows' into table db.daily partition (day='a b/c')
		load data local inpath 'DIR/rows' into table db.daily partition (day='d')
		create function db.plus as 'org.apache.hadoop.hive.contrib.udf.example.UDFExampleAdd' using jar 'ROOT/contrib.jar'
		create table db.report (n int)
		load data local inpath 'DIR/rows' into table db.report
		create table db.events stored as avro tblproperties ('avro.schema.url'='ROOT/event.avsc')`))
	const query = "select * from db.daily\nselect db.plus(n, 10) from db.report\nselect * from db.events"
	script, uri := strings.ReplaceAll(query, "\n", ";"), h.listen(t, "plain")
	want, files := h.run(t, query), cluster.MustShell(t, "-ls", "-R", root)

	home := migratetest.New(t, "SENGI_JARS", jars, "SENGI_METASTORE", uri, "SENGI_SHADOW", cluster.URI)
	home.Expect(t, script, want)
	home.Expect(t, `USE db; INSERT OVERWRITE TABLE daily PARTITION (day='d') VALUES (4); INSERT INTO daily PARTITION (day='e') VALUES (8);
		INSERT INTO events VALUES (16); DROP TABLE report; CREATE TABLE report AS SELECT sum(n) AS n FROM daily; SELECT * FROM report, events`, "15\t16\n")
	writable := home.With("SENGI_SHADOW", "", "SENGI_REMOTE", cluster.URI)
	writable.Refuses(t, "DROP TABLE db.daily", "belongs to the metastore")
	home.Migrates(t, migrate.Migration{Folders: []string{root + "/db/report"}}, "1 file copied")

	for _, to := range []string{"hdfs://sandbox/", cluster.URI + "/tmp/new", s3test.Root + "/new"} {
		home := migratetest.New(t, "SENGI_JARS", jars, "SENGI_METASTORE", uri)
		maps.Copy(home, s3test.Env(endpoint))
		home["SENGI_REMOTE"] = cluster.URI + "," + s3test.Root
		home.Refuses(t, "TRUNCATE TABLE db.report", "SENGI_SHADOW="+cluster.URI)
		job := migrate.Migration{Names: []string{"db"}, To: to}
		home.Migrates(t, job, "In all: 5 files copied")
		home.Migrates(t, job, "In all: 5 files in place")
		home.With("SENGI_METASTORE", "").Expect(t, script, want)
		if got := home.Hive(t, "SHOW CREATE TABLE db.events"); strings.Contains(got, root) {
			t.Error(got)
		}
		home.Hive(t, "DROP DATABASE db CASCADE")
	}
	if h.run(t, query) != want || cluster.MustShell(t, "-ls", "-R", root) != files {
		t.Error("the cluster has changed")
	}
}
