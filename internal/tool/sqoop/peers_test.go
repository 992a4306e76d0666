//go:build peers

package sqoop_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/cli"
	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/connector/jdbc/dbtest"
)

// site is a user with a home, and a database of the server.
type site struct {
	*testing.T
	server               *dbtest.Server
	name, database, home string
}

func TestServers(t *testing.T) {
	for name, product := range map[string]jdbc.Product{"mysql": jdbc.MySQL, "postgresql": jdbc.PostgreSQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := dbtest.Start(t, product)
			for database, test := range map[string]func(site){
				"original": asTheOriginal, "roundtrip": roundTrip, "awkward": awkwardText, "course": course, "splits": everyRowOnce,
				"failures": failedExports, "updates": updates, "incremental": incrementalJobs, "shadow": underAShadow,
			} {
				t.Run(database, func(t *testing.T) {
					server.SQL(t, "", "CREATE DATABASE "+database)
					test(site{t, server, name, database, t.TempDir()})
				})
			}
		})
	}
}

// The first two rows are in the hour before New York's clocks went back. Their milliseconds, and the timetz, are as Sqoop 1.4.7 gave them.
func TestRepeatedHour(t *testing.T) {
	t.Parallel()
	if os.Getenv("SQOOP_TEST_TZ") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRepeatedHour$")
		child.Env = append(os.Environ(), "SQOOP_TEST_TZ=America/New_York")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	s := site{t, dbtest.Start(t, jdbc.PostgreSQL), "postgresql", "clocks", t.TempDir()}
	s.server.SQL(t, "", "CREATE DATABASE clocks")
	s.sql("CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMPTZ)")
	s.sqoop("job --create added -- import --table t --columns id --target-dir /added --incremental append --check-column at -m 1")
	for i, clock := range []string{"05:30", "05:45", "06:10", "07:45"} {
		s.sql(fmt.Sprintf("INSERT INTO t VALUES (%d, '2021-11-07 %s+00')", i+1, clock))
		s.run("sqoop", "job", "--exec", "added")
	}
	s.equal("incremental", s.cat("/added/*"), "1\n2\n3\n4\n")
	s.sqoop("import --target-dir /split --split-by at --query", "SELECT * FROM t WHERE $CONDITIONS")
	s.equal("split", fmt.Sprint(strings.Count(s.cat("/split/*"), "\n")), "4")
	for _, format := range []string{"sequencefile", "parquetfile", "avrodatafile"} {
		s.like("back", "t")
		s.sqoop("import --table t -m 1 --as-" + format + " --target-dir /" + format)
		s.sqoop("import --table t -m 1 --where id=2 --incremental lastmodified --check-column at --merge-key id --as-" + format + " --target-dir /" + format)
		s.run("sqoop", "merge", "--class-name", "t", "--merge-key", "id", "--new-data", "/"+format, "--onto", "/"+format, "--target-dir", "/merged"+format)
		s.sqoop("export --table back --export-dir /merged" + format)
		s.equal(format, s.rows("back"), s.rows("t"))
	}
	if rows := s.run("hdfs", "dfs", "-text", "/avrodatafile/part*"); !strings.Contains(rows, "1636263000000") || !strings.Contains(rows, "1636263900000") {
		t.Error(rows)
	}
	s.sqoop("import --target-dir /clock -m 1 --query", "SELECT TIMETZ '10:00+02' AS c WHERE $CONDITIONS")
	s.equal("timetz", s.cat("/clock/*"), "03:00:00\n")
}

func (s site) isMySQL() bool { return s.server.Product == jdbc.MySQL }

func (s site) sql(statements string) string {
	s.Helper()
	return s.server.SQL(s, s.database, statements)
}

// try runs a tool, with the password on its standard input.
func (s site) try(tool string, args ...string) (stdout, stderr string, code int) {
	var out, problems strings.Builder
	code = cli.Run(&cli.Invocation{
		Context: s.Context(), Name: tool, Args: args, Dir: s.home, Env: []string{"SENGI_HOME=" + s.home, "USER=alice"},
		Stdin: strings.NewReader(s.server.Password + "\n"), Stdout: &out, Stderr: &problems,
	})
	if strings.Contains(out.String()+problems.String(), s.server.Password) {
		s.Errorf("%s %v showed the password", tool, args)
	}
	return out.String(), problems.String(), code
}

func (s site) run(tool string, args ...string) string {
	s.Helper()
	stdout, stderr, code := s.try(tool, args...)
	if code != 0 {
		s.Fatalf("%s %v ended with %d: %s", tool, args, code, stderr)
	}
	return stdout
}

// line cuts a command at its spaces, and adds the login and the arguments that hold spaces.
func (s site) line(command string, more ...string) []string {
	args, login := append(strings.Fields(command), more...), []string{"--connect", s.server.URL(s.database), "--username", s.server.User, "-P"}
	if args[0] == "job" {
		return append(args, login...)
	}
	return slices.Insert(args, 1, login...)
}

func (s site) sqoop(command string, more ...string) string {
	s.Helper()
	return s.run("sqoop", s.line(command, more...)...)
}

func (s site) fails(message, command string, more ...string) {
	s.Helper()
	if _, stderr, code := s.try("sqoop", s.line(command, more...)...); code != 1 || !strings.Contains(stderr, message) {
		s.Errorf("%s: code %d and %q, want 1 and %q", command, code, stderr, message)
	}
}

func (s site) read(name string) string {
	s.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		s.Fatal(err)
	}
	return string(content)
}

func (s site) put(name, content string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.home, "local"), []byte(content), 0o666); err != nil {
		s.Fatal(err)
	}
	s.run("hdfs", "dfs", "-put", "-f", "local", name)
}

func (s site) cat(glob string) string { return s.run("hdfs", "dfs", "-cat", glob) }

func (s site) equal(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s:\n%.2000s\nwant:\n%.2000s", what, got, want)
	}
}

func (s site) like(table, model string) {
	if s.isMySQL() {
		s.sql("DROP TABLE IF EXISTS " + table + "; CREATE TABLE " + table + " LIKE " + model)
	} else {
		s.sql("DROP TABLE IF EXISTS " + table + "; CREATE TABLE " + table + " (LIKE " + model + " INCLUDING INDEXES)")
	}
}

func (s site) rows(table string) string { return s.sql("SELECT * FROM " + table + " ORDER BY 1") }

func (s site) original(suffix string) string {
	name, _ := filepath.Abs("testdata/sqoop-1.4.7/" + s.name + suffix)
	return name
}

func (s site) equalAvro(folder, suffix string) {
	for _, tool := range []string{"getschema", "tojson"} {
		s.equal(folder, s.run("avro-tools", tool, filepath.Join(s.home, "hdfs", folder, "part-m-00000.avro")), s.run("avro-tools", tool, s.original(suffix)))
	}
}

func asTheOriginal(s site) {
	s.sql(s.read("testdata/" + s.name + ".sql"))
	texts := map[string]string{
		".txt": "--table kinds",
		"-mapped.txt": "--table kinds --columns id,flag,single,twice,price,day,clock,moment,zoned,raw --map-column-java " +
			"flag=String,single=String,twice=String,price=Integer,day=String,clock=String,moment=String,zoned=String,raw=String",
	}
	if s.isMySQL() {
		texts["-odd.txt"], texts["-enclosed.txt"] = "--table odd", `--table kinds --enclosed-by " --escaped-by \\ --null-string \\N --null-non-string \\N`
		texts["-mapped.txt"] = "--table kinds --columns id,flag,single,twice,money,day,clock,moment,fine,one,yr,filled --map-column-java " +
			"flag=String,single=String,twice=String,money=Double,day=String,clock=String,moment=String,fine=String,one=String,yr=String,filled=String"
		s.sqoop("import --table odd -m 1 -z --as-avrodatafile --target-dir /odd")
		s.equalAvro("odd", "-odd.avro")
	}
	for suffix, options := range texts {
		s.sqoop("import --delete-target-dir --target-dir /text " + options)
		s.equal(suffix, s.cat("/text/part-m-*"), s.read(s.original(suffix)))
	}
	s.equal("eval", s.sqoop("eval -e", "SELECT * FROM kinds"), s.read(s.original(".eval")))
	s.sqoop("import --table kinds -m 1 --as-avrodatafile --target-dir /avro")
	s.equalAvro("avro", ".avro")

	s.sqoop("import --table kinds -m 1 --as-sequencefile --target-dir /seq")
	got, want := []byte(s.cat("/seq/part-m-00000")), []byte(s.read(s.original(".seq")))
	// The header ends in 16 random bytes.
	sync := bytes.Index(want, []byte("kinds")) + len("kinds") + 2 + 4
	copy(got[sync:], want[sync:sync+16])
	s.equal("SequenceFile", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))

	for _, suffix := range []string{".txt", ".seq"} {
		s.like("copied", "kinds")
		s.sqoop("export --table copied --export-dir file://" + s.original(suffix))
		s.equal("export of "+suffix, s.rows("copied"), s.rows("kinds"))
	}
}

func roundTrip(s site) {
	s.sql(s.read("testdata/" + s.name + ".sql"))
	for _, table := range []string{"kinds", "lobs", "others"} {
		for _, format := range []string{"--as-textfile", "--as-sequencefile", "--as-avrodatafile", "--as-parquetfile"} {
			options := `--optionally-enclosed-by " --escaped-by \\ --map-column-java id=Integer`
			switch inMillis := format == "--as-avrodatafile" || format == "--as-parquetfile"; {
			case table == "kinds" && inMillis && s.isMySQL():
				options += ",fine=String"
			case table == "kinds" && inMillis:
				options += ",moment=String,zoned=String"
			case table == "others" && s.isMySQL():
				options += ",bits=String,span=String,most=java.math.BigDecimal,grade=Integer"
			}
			s.sqoop("import -z --delete-target-dir --target-dir /out --table " + table + " " + format + " " + options)
			// An insert takes the bulk loader, and an upsert takes statements.
			for _, mode := range []string{"", " --update-key id --update-mode allowinsert"} {
				s.like("copied", table)
				s.sqoop("export --table copied --export-dir /out " + options + mode)
				s.equal(table+format+mode, s.rows("copied"), s.rows(table))
			}
		}
	}
}

func awkwardText(s site) {
	s.sql("CREATE TABLE notes (id INT PRIMARY KEY, note TEXT, tail INT)")
	s.put("/in", "1,\"two\nlines\",7\n2,\"a,b\x01c\td\r\n\",8\n3,back\\\\slash \\\\n,9\n4,\\\\N,10\n5,null,11\n")
	s.sqoop(`export --table notes --export-dir /in --optionally-enclosed-by " --escaped-by \\`)
	hexed := "SELECT id, upper(encode(convert_to(note, 'UTF8'), 'hex')), tail FROM notes ORDER BY id"
	if s.isMySQL() {
		hexed = "SELECT id, HEX(note), tail FROM notes ORDER BY id"
	}
	want := fmt.Sprintf("1\t%X\t7\n2\t%X\t8\n3\t%X\t9\n4\t%X\t10\n5\tNULL\t11\n", "two\nlines", "a,b\x01c\td\r\n", `back\slash \n`, `\N`)
	s.equal("exported", s.sql(hexed), want)

	s.fails(`row 1 of its part (id = "1") has the delimiter "\n" in the column note`, "import --table notes -m 1")
	s.sqoop(`import --table notes --hive-import --null-string \\N`)
	s.equal("in Hive", s.run("hive", "-e", "SELECT id, hex(note), tail FROM notes ORDER BY id"), want)
	s.like("copied", "notes")
	s.sqoop(`export --table copied --export-dir /user/hive/warehouse/notes --input-fields-terminated-by \001`)
	s.equal("from Hive", s.rows("copied"), s.rows("notes"))
}

// course follows a first lesson, with a table that has no key.
func course(s site) {
	s.sql("CREATE TABLE pupil (number INT NOT NULL, name VARCHAR(10) NOT NULL, age INT); INSERT INTO pupil VALUES (1, 'Ana', 21), (2, 'Bo', NULL)")
	if databases := s.run("sqoop", "list-databases", "--connect", s.server.URL(""), "--username", s.server.User, "–P"); !slices.Contains(strings.Fields(databases), s.database) {
		s.Errorf("databases: %s", databases)
	}
	s.equal("tables", s.sqoop("list-tables"), "pupil\n")
	s.sqoop("import --table pupil -m 1")
	s.sqoop("import --table pupil --target-dir /again")
	s.equal("files", s.cat("/user/alice/pupil/part-m-00000")+s.cat("/again/*"), strings.Repeat("1,Ana,21\n2,Bo,null\n", 2))
	s.like("copied", "pupil")
	s.sqoop("export --table copied --export-dir pupil -m 1")
	s.equal("exported", s.rows("copied"), s.rows("pupil"))
	s.sqoop("import --table pupil --target-dir /passing --hive-import --create-hive-table")
	s.equal("in Hive", s.run("hive", "-e", "select * from pupil"), "1\tAna\t21\n2\tBo\tNULL\n")
	s.sqoop("import-all-tables --warehouse-dir /all --exclude-tables copied")
	s.equal("all", s.run("hdfs", "dfs", "-ls", "-C", "/all"), "/all/pupil\n")
	if _, stderr, code := s.try("sqoop", "list-tables", "--connect", s.server.URL(s.database), "--username", s.server.User, "--password", "mistaken"); code != 1 ||
		!strings.Contains(stderr, "cannot connect") || strings.Contains(stderr, "mistaken") {
		s.Errorf("a wrong password gave %d: %s", code, stderr)
	}
}

func everyRowOnce(s site) {
	const count = 3000
	var rows, want []string
	for i := range count {
		rows = append(rows, fmt.Sprintf("(%d, %d, %d.%02d, %de-3, '%d-03-%02d', '2020-01-01 00:00:%02d.%06d', '%c%d')", i, (i-1500)*6e15, i%7, i%100, i*i, 2000+i%9, 1+i%28, i%60, i, "aB"[i%2], i))
		want = append(want, fmt.Sprint(i))
	}
	s.sql("CREATE TABLE t (id INT PRIMARY KEY, wide BIGINT, price DECIMAL(5,2), ratio FLOAT4, day DATE, at TIMESTAMP(6) NULL, word VARCHAR(9)); INSERT INTO t VALUES " +
		strings.Join(rows, ", ") + "; UPDATE t SET wide = NULL, price = NULL, ratio = NULL, day = NULL, at = NULL, word = NULL WHERE id % 50 = 7")
	slices.Sort(want)
	for _, column := range []string{"id", "wide", "price", "ratio", "day", "at", "word"} {
		s.sqoop("import --table t --columns id --delete-target-dir -m 3 --split-by " + column)
		s.equal(column, strings.Join(slices.Sorted(slices.Values(strings.Fields(s.cat("t/part*")))), " "), strings.Join(want, " "))
		if column != "word" && s.cat("t/part-m-00002") == "" {
			s.Errorf("%s was not cut in three", column)
		}
	}
	s.sqoop("import --target-dir /q --split-by t.id -m 2 --query", "SELECT t.id, t.word FROM t WHERE id < 4 AND $CONDITIONS")
	s.equal("query", s.cat("/q/part-m-00000")+"|"+s.cat("/q/part-m-00001"), "0,a0\n1,B1\n|2,a2\n3,B3\n")
	s.sqoop("import --target-dir /first --split-by id -m 2 --query", "SELECT id FROM t WHERE $CONDITIONS ORDER BY id LIMIT 4")
	s.equal("limit", s.cat("/first/part*"), "0\n1\n2\n3\n")
	s.sqoop("import --target-dir /nulls --split-by wide -m 2 --query", "SELECT wide FROM t WHERE id IN (7, 1500, 1501) AND $CONDITIONS")
	s.equal("nulls", s.cat("/nulls/part*"), "0\n6000000000000000\nnull\n")
	s.sqoop("import --table t --columns id --target-dir /b -m 2 --boundary-query", "SELECT 10, 13")
	s.equal("boundary", s.cat("/b/part*"), "10\n11\n12\n13\n")
	s.fails("says", "import --table t --target-dir /never --where", "nothing = 1")
	if _, _, code := s.try("hdfs", "dfs", "-test", "-e", "/never"); code == 0 {
		s.Error("a failed import left its folder")
	}
}

// underAShadow also has a function write, which only the server can stop.
func underAShadow(s site) {
	s.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
	if s.isMySQL() {
		s.sqoop("eval -e", "CREATE FUNCTION grow() RETURNS INT BEGIN INSERT INTO t VALUES (3); RETURN 3; END")
	} else {
		s.sql("CREATE FUNCTION grow() RETURNS INT AS 'INSERT INTO t VALUES (3) RETURNING id' LANGUAGE SQL")
	}
	if err := os.WriteFile(filepath.Join(s.home, "config.toml"), []byte(`shadow = "hdfs://production.invalid"`), 0o600); err != nil {
		s.Fatal(err)
	}
	s.put("/more", "4\n")
	s.fails("under a shadow mount", "export --export-dir /more --table t")
	s.fails("under a shadow mount", "eval -e", "DROP TABLE t")
	s.fails("transaction", "eval -e", "SELECT grow()")
	s.sqoop("import --table t -m 2 --validate")
	s.equal("an import", s.cat("t/part*"), "1\n2\n")
	s.equal("the table", s.rows("t"), "1\n2\n")
}

func failedExports(s site) {
	s.sql("CREATE TABLE t (id INT PRIMARY KEY, word VARCHAR(4) NOT NULL, day DATE); INSERT INTO t VALUES (0, 'old', NULL); CREATE VIEW v AS SELECT * FROM t")
	var good strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&good, "%d,new,null\n", i+1)
	}
	for _, table := range []string{"t", "v"} {
		for line, message := range map[string]string{
			"0,dup,null": "uplicate", "-1,too long,null": "says", "-1,null,null": "says", "-1,a,2021-02-30": "says", "x,a,null": `bad:5001: `,
		} {
			s.put("/bad", good.String()+line)
			s.fails(message, "export --export-dir /bad --table "+table)
			s.equal(line, s.rows("t"), "0\told\tNULL\n")
		}
	}
	if s.isMySQL() {
		s.sql("ALTER TABLE t ENGINE = MyISAM")
		s.put("/bad", good.String()+"x,a,null")
		s.fails("is no Integer", "export --export-dir /bad --table t")
		s.equal("MyISAM", s.rows("t"), "0\told\tNULL\n")
	}
	s.put("/good", good.String())
	s.sqoop("export --export-dir /good --table v")
	s.equal("through a view", s.sql("SELECT COUNT(*), MAX(id) FROM t"), "5001\t5000\n")
}

func updates(s site) {
	s.sql("CREATE TABLE t (word VARCHAR(9), id INT PRIMARY KEY, n INT DEFAULT 5); INSERT INTO t VALUES ('a', 1, 1), ('b', 2, 2)")
	s.put("/in", "it's,2,20\nz,3,30\n")
	s.sqoop("export --table t --export-dir /in --update-key id")
	s.equal("updateonly", s.rows("t"), "a\t1\t1\nit's\t2\t20\n")
	s.sqoop("export --table t --export-dir /in --update-key id --update-mode allowinsert")
	s.equal("allowinsert", s.rows("t"), "a\t1\t1\nit's\t2\t20\nz\t3\t30\n")

	s.like("stage", "t")
	s.sql("INSERT INTO stage VALUES ('left', 9, 9)")
	s.put("/in", "4,zz\n")
	s.fails("is not empty", "export --table t --export-dir /in --columns id,word --staging-table stage")
	s.sqoop("export --table t --export-dir /in --columns id,word --staging-table stage --clear-staging-table")
	s.equal("staged", s.rows("t")+s.rows("stage"), "a\t1\t1\nit's\t2\t20\nz\t3\t30\nzz\t4\t5\n")
	if s.isMySQL() {
		// The expected rows are what the server's own loader makes of the file.
		s.put("/in", "null,1,\\N\n\"a,\\tb\",2,NULL\n\\N,\"3\",3\nNULL,4,4\n")
		s.sqoop(`export --table stage --export-dir /in --direct --enclosed-by "`)
		s.sql("DELETE FROM t; LOAD DATA LOCAL INFILE '" + filepath.Join(s.home, "local") + `' INTO TABLE t FIELDS TERMINATED BY ',' ENCLOSED BY '"'`)
		s.equal("direct", s.sql("SELECT QUOTE(word), id, n FROM stage"), s.sql("SELECT QUOTE(word), id, n FROM t"))
	} else {
		// Decimals come in binary, and must be as the server prints them.
		s.sql(`CREATE TABLE n AS SELECT round((-1)^i::numeric * (i * 7919 % 1000) * 10::numeric^(i % 23 - 11), i % 13) AS v, i FROM generate_series(0, 2000) i`)
		s.sqoop("import --table n --columns v -m 1")
		s.equal("decimals", s.cat("n/part*"), s.sql("SELECT v FROM n"))
		s.fails("map-column-java", "import -m 1 --target-dir /far --query", "SELECT 'infinity'::date AS d WHERE $CONDITIONS")
		s.sql("CREATE SCHEMA other; CREATE TABLE other.t (id INT PRIMARY KEY, word TEXT)")
		s.sqoop("export --table t --export-dir /in", "--", "--schema", "other")
		s.sqoop("import --table other.t --driver org.postgresql.Driver --target-dir /dotted")
		s.equal("in a schema", s.rows("other.t")+s.cat("/dotted/*"), "4\tzz\n4,zz\n")
	}
}

func incrementalJobs(s site) {
	s.sql("CREATE TABLE t (id INT PRIMARY KEY, score INT, changed TIMESTAMP NULL); INSERT INTO t VALUES (1, 10, '2016-07-01 00:00:00'), (2, 20, '2016-09-01 00:00:00')")
	s.sqoop("job --create added -- import --table t --columns id,score --target-dir /added --incremental append --check-column id --last-value 0 --m 1")
	s.sqoop("job --create changed -- import --table t --columns id,score --target-dir /changed --incremental lastmodified --check-column changed --merge-key id --last-value 2016-08-01")
	for range 2 {
		s.run("sqoop", "job", "--exec", "added")
		s.run("sqoop", "job", "--exec", "changed")
	}
	s.equal("first", s.cat("/added/*")+"|"+s.cat("/changed/*"), "1,10\n2,20\n|2,20\n")
	s.sql("INSERT INTO t VALUES (10, 30, '2017-01-01 00:00:00'); UPDATE t SET score = 21, changed = '2017-01-01 00:00:00' WHERE id = 2")
	s.run("sqoop", "job", "--exec", "added")
	s.run("sqoop", "job", "--exec", "changed", "--", "--last-value", "2016-12-31 00:00:00")
	s.equal("second", s.cat("/added/part-m-00001")+"|"+s.cat("/changed/part-r-00000"), "10,30\n|10,30\n2,21\n")
}
