package hivesession

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// contents leaves out locks and scratch files.
func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if strings.Contains(path, "sengi-system") && !strings.HasSuffix(path, "state.db") {
			return nil
		}
		text, _ := os.ReadFile(path)
		all[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// This goes around the lists that refuse early.
func TestAReadOnlySessionHasNoMeansToDoHarm(t *testing.T) {
	dir := t.TempDir()
	env := process.Env{"SENGI_HOME=" + filepath.Join(dir, "home"), "USER=alice", "PATH=" + os.Getenv("PATH"), "SENGI_HIVE_VERSION=3.1"}
	config, err := settings.Load(settings.Sources{Getenv: env.Get})
	if err != nil || os.WriteFile(filepath.Join(dir, "rows"), []byte("7\n"), 0o666) != nil {
		t.Fatal(err)
	}
	open := func(readOnly bool) *Session {
		files := storage.New(config, dir, io.Discard)
		s := New(Config{
			Settings: config, Storage: files, Stdout: io.Discard, Stderr: io.Discard, Host: process.Command{Env: env, Dir: dir}, ReadOnly: readOnly,
			Report: func(err error, code int) int { t.Fatal(err); return code },
		})
		t.Cleanup(func() { s.Close(); files.Close() })
		return s
	}
	open(false).Run(t.Context(), diag.NewSource("", `create table t as select 1 n; create table p (n int) partitioned by (k int); insert into p partition (k=1) values (1);
		create table a (n int) stored as orc tblproperties ('transactional'='true'); insert into a values (1); create view v as select * from t; create database d;
		create materialized view m as select n from a; create function own as 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'; export table t to '/exported'`))
	before, s := contents(t, dir), open(true)
	for command := range syntax.Commands(diag.NewSource("", strings.ReplaceAll(`insert into t values (2); insert overwrite directory '/out' select 1;
		insert overwrite local directory 'DIR/out' select 1; from t insert into p partition (k=2) select n insert into a select n; update a set n = 2; delete from a;
		merge into a using t on a.n = t.n when matched then delete; alter table a compact 'major'; truncate table t; load data local inpath 'DIR/rows' into table t;
		load data inpath '/exported/data' into table t; export table t to '/again'; import table i from '/exported'; create table u (n int); create table u like t;
		create table u as select 1; create temporary table u (n int); create external table u (n int) location 'file://DIR'; drop table t; alter table t rename to u;
		alter table t add columns (b int); alter table t set location 'file://DIR'; alter table t set tblproperties ('a'='b'); alter table t touch;
		alter table t add constraint c primary key (n) disable novalidate; alter table p add partition (k=3); alter table p drop partition (k=1); msck repair table p;
		analyze table t compute statistics; alter table t update statistics set ('numRows'='9'); create view w as select 1; alter view v as select 2; drop view v;
		alter materialized view m rebuild; alter materialized view m disable rewrite; create database e; drop database d; alter database d set dbproperties ('a'='b');
		create function f as 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFLower'; drop function own; lock table t exclusive;
		select transform(n) using '/bin/sh -c "echo > DIR/ran"' from t; select in_file('7', 'DIR/rows'); select reflect('java.lang.Thread', 'activeCount');
		add file DIR/rows; dfs -rm -r /exported; dfs -mkdir /new; dfs -cat file://DIR/rows; dfs -get /exported DIR/got; source DIR/rows; !/bin/mkdir DIR/made`, "DIR", dir))) {
		code, ctx := 0, s.restrain(t.Context())
		switch word, rest := command.ShellWord(true); word {
		case "add":
			err = s.resourceCommand(word, strings.Fields(rest))
		case "dfs":
			code, err = s.dfs(ctx, rest)
		case "source":
			code, err = s.source(ctx, rest)
		case "!":
			code, err = s.RunProgram(ctx, rest)
		default:
			var node syntax.Statement
			if node, err = syntax.Parse(command); err != nil {
				t.Fatal(err)
			}
			running := s.newStatement(t.Context(), command)
			err = running.run(node)
			running.end()
		}
		if code == 0 && (err == nil || !strings.Contains(err.Error(), "read-only")) {
			t.Errorf("%s: %v", command.Text, err)
		}
		if !maps.Equal(before, contents(t, dir)) {
			t.Fatalf("%s changed a file", command.Text)
		}
	}
}
