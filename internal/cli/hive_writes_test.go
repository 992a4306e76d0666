package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func (h hiveHome) writeNumbers(name string, count int) {
	var lines []byte
	for n := range count {
		lines = fmt.Appendf(lines, "%d\n", n)
	}
	if err := os.WriteFile(filepath.Join(h.dir, name), lines, 0o666); err != nil {
		h.t.Fatal(err)
	}
}

// Most of these statements' time goes into swapping folders, so that is where most kills fall.
// Both tables, and the list of partitions, must then be all as they were or all as they become.
func TestHiveWritesOfManyFoldersSurviveKills(t *testing.T) {
	moments := time.Duration(8)
	if testing.Short() {
		moments = 2
	}
	h := hiveHome{t, t.TempDir()}
	h.writeNumbers("numbers", 60)
	h.run("create table numbers (n int); load data local inpath 'numbers' into table numbers")
	const prepare = `drop table a; drop table b; create table a (v int) partitioned by (k int) stored as orc tblproperties ('transactional'='true');
		create table b (v int); from numbers insert into a select 1, n where n < 40 insert into b select 1`
	const look = "select count(*), sum(v) from a; select sum(v) from b; show partitions a"
	for _, c := range []struct {
		statement, rows string
		partitions      int
	}{
		{"from numbers insert overwrite table a select 2, n insert overwrite table b select 3", "60\t120\n180", 60},
		{"merge into a using numbers on k = n when matched and n < 5 then delete when matched then update set v = 2 when not matched then insert values (3, n)", "55\t130\n60", 60},
	} {
		is := func(got, rows string, partitions int) bool {
			return strings.HasPrefix(got, rows+"\n") && strings.Count(got, "k=") == partitions
		}
		h.run(prepare)
		started := time.Now()
		h.run(c.statement)
		duration := time.Since(started)
		for moment := range moments {
			h.run(prepare)
			victim := h.command(c.statement)
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(duration * (moments + 2*moment) / (3 * moments))
			// Either fails if the statement has already finished.
			_, _ = victim.Process.Kill(), victim.Wait()
			got := h.run(look)
			if is(got, "40\t40\n60", 40) {
				got = h.run(c.statement + "; " + look)
			}
			if !is(got, c.rows, c.partitions) {
				t.Fatalf("%s, killed at %d/%d:\n%s", c.statement, moment, moments, got)
			}
		}
	}
}

// Each round adds a row to two tables, which half of the processes name in the other order, and
// moves a unit between two partitions. A reader must find the tables level and the total unchanged.
func TestEightHiveProcessesLoseNothing(t *testing.T) {
	const processes, rounds = 8, 4
	h := hiveHome{t, t.TempDir()}
	h.run(`create table accounts (balance int) partitioned by (id int) stored as orc tblproperties ('transactional'='true');
		insert into accounts values (100, 1), (0, 2)`)
	var group errgroup.Group
	for process := range processes {
		first, second := "a", "b"
		if process%2 == 1 {
			first, second = second, first
		}
		group.Go(func() error {
			round := fmt.Sprintf(`create table if not exists %[1]s (who int) partitioned by (k int); create table if not exists %[2]s (who int) partitioned by (k int);
				from (select %[3]d who) s insert into %[1]s select who, who %% 3 insert into %[2]s partition (k=7) select who;
				update accounts set balance = balance + if(id = 1, -1, 1);
				create table if not exists copy as select * from accounts;
				select x.n - y.n from (select count(*) n from %[1]s) x cross join (select count(*) n from %[2]s) y;
				select sum(balance) from accounts; select sum(balance) from copy;`, first, second, process)
			output, err := h.tryPatiently(strings.Repeat(round, rounds))
			if err == nil && output != strings.TrimSpace(strings.Repeat("0\n100\n100\n", rounds)) {
				err = fmt.Errorf("process %d saw %q", process, output)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	each := fmt.Sprintf("%d\t%d\n", processes*rounds, rounds*processes*(processes-1)/2)
	want := fmt.Sprint(each, each, processes*rounds)
	if got := h.run("select count(*), sum(who) from a; select count(*), sum(who) from b; select balance from accounts where id = 2"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// tryPatiently is try for a process that may say that it waits for another.
func (h hiveHome) tryPatiently(statements string) (string, error) {
	var problems strings.Builder
	command := h.command(statements)
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, &problems)
	}
	return strings.TrimSpace(string(output)), err
}

func TestHiveTableOfManyPartitions(t *testing.T) {
	partitions := 2000
	if testing.Short() {
		partitions = 500
	}
	h := hiveHome{t, t.TempDir()}
	h.writeNumbers("numbers", partitions)
	var adds strings.Builder
	for n := range partitions {
		fmt.Fprintf(&adds, " partition (a=%d, b=%d)", n/100, n%100)
	}
	if err := os.WriteFile(filepath.Join(h.dir, "add.hql"), []byte("alter table added add"+adds.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	const shape = " (n int) partitioned by (a int, b int)"
	for _, step := range []struct {
		statements string
		lines      int
		last       string
	}{
		{"create table numbers (n int); load data local inpath 'numbers' into table numbers; create table t" + shape +
			"; insert into t select n, n div 100, n % 100 from numbers; select count(*) from t", 1, fmt.Sprint(partitions)},
		// Names sort as text, so a=9 follows a=19.
		{"show partitions t", partitions, fmt.Sprintf("a=%d/b=99", min(partitions/100-1, 9))},
		{"select n from t where a = 3 and b > 97", 2, "399"},
		{"insert overwrite table t select n + 1, a, b from t; select n from t where a = 4 and b = 2", 1, "403"},
		{"create external table found" + shape + " location '/user/hive/warehouse/t'; msck repair table found; select min(n) from found", partitions + 2, "1"},
		{"create table added" + shape + "; source add.hql; show partitions added partition (a=1)", 100, "a=1/b=99"},
	} {
		output, err := h.command(step.statements).Output()
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		if err != nil || len(lines) != step.lines || lines[len(lines)-1] != step.last {
			t.Fatalf("%s: %v, and %d lines that end in %q", step.statements, err, len(lines), lines[len(lines)-1])
		}
	}
}
