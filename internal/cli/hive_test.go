package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// hiveHome runs hive processes that share one home.
type hiveHome struct {
	t   *testing.T
	dir string
}

func (h hiveHome) command(statements string) *exec.Cmd {
	command := exec.CommandContext(h.t.Context(), "hive", "-S", "-e", statements)
	command.Dir, command.Env = h.dir, append(os.Environ(), "SENGI_HOME="+filepath.Join(h.dir, "home"), "HOME="+h.dir)
	return command
}

func (h hiveHome) try(statements string) (string, error) {
	var problems bytes.Buffer
	command := h.command(statements)
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil || problems.Len() > 0 {
		return "", fmt.Errorf("%s: %v\n%s", statements, err, &problems) //nolint:errorlint // err may be nil.
	}
	return strings.TrimSpace(string(output)), nil
}

func (h hiveHome) run(statements string) string {
	h.t.Helper()
	output, err := h.try(statements)
	if err != nil {
		h.t.Fatal(err)
	}
	return output
}

// Each statement is killed at moments spread over its running time. The table
// must then hold all of the old rows or all of the new, and the rerun must work.
func TestHiveSurvivesKills(t *testing.T) {
	const rows = 100_000
	moments := time.Duration(12)
	if testing.Short() {
		moments = 3
	}
	h := hiveHome{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(h.dir, "twos"), bytes.Repeat([]byte("2\n"), rows), 0o666); err != nil {
		t.Fatal(err)
	}
	h.run("create table twos (n int); load data local inpath 'twos' into table twos")
	const reset = "drop table t; create table t (n int); insert into t values (1)"
	const partitioned = "drop table t; create table t (n int) partitioned by (k int)"
	for _, c := range []struct{ prepare, statement, old string }{
		{reset, "insert overwrite table t select * from twos", "1"},
		{reset, "load data local inpath 'twos' overwrite into table t", "1"},
		{reset + "; dfs -put -f twos /twos", "load data inpath '/twos' overwrite into table t", "1"},
		{partitioned, "insert into t partition (k=2) select * from twos", "NULL"},
		{partitioned, "insert into t partition (k) select n, k from (select n, 1 k from twos limit 50000) a union all select n, k from (select n, 2 k from twos limit 50000) b", "NULL"},
		{"drop table t", "create table t as select * from twos", ""},
	} {
		total := func() string {
			if h.run("show tables 't'") == "" {
				return ""
			}
			return h.run("select sum(n) from t")
		}
		h.run(c.prepare)
		started := time.Now()
		h.run(c.statement)
		duration := time.Since(started)
		for moment := range moments {
			h.run(c.prepare)
			victim := h.command(c.statement)
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(duration * moment / moments)
			// Either fails if the statement has already finished.
			_, _ = victim.Process.Kill(), victim.Wait()
			got := total()
			if got == c.old {
				h.run(c.statement)
				got = total()
			}
			if got != fmt.Sprint(2*rows) {
				t.Fatalf("%s, killed at %d/%d: the sum is %q", c.statement, moment, moments, got)
			}
		}
	}
}

// Writers that read their own table must not lose each other's changes, and a reader must always find one row.
func TestHiveProcessesShareTables(t *testing.T) {
	const processes, rounds = 4, 5
	h := hiveHome{t, t.TempDir()}
	h.run("create table counter as select 0 n")
	var group errgroup.Group
	for range processes {
		group.Go(func() error {
			output, err := h.try(strings.Repeat(`create table if not exists log (n int); insert into log select 1 from counter;
				insert overwrite table counter select n + 1 from counter; select count(*) from counter;`, rounds))
			if err == nil && output != strings.TrimSpace(strings.Repeat("1\n", rounds)) {
				err = fmt.Errorf("the counts of rows were %q", output)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if got, want := h.run("select n from counter; select count(*) from log"), fmt.Sprintf("%d\n%[1]d", processes*rounds); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
