// Command diff times `sengi diff` beside `sort | cmp` and DuckDB's EXCEPT ALL, on rows in two different orders.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sengi-project/sengi/bench/timing"
)

// changedRows is how many rows of the changed file differ from the first.
const changedRows = 10

func main() {
	sengi := flag.String("sengi", "bin/sengi", "the program to measure")
	duckdb := flag.String("duckdb", "duckdb", "DuckDB's shell")
	data := flag.String("data", os.TempDir(), "a folder for the files")
	rows := flag.Int("rows", 3_000_000, "the rows of each side, at about 70 bytes each")
	rounds := flag.Int("runs", 3, "how often each program is timed")
	cpu := flag.Bool("cpu", false, "count processor time")
	flag.Parse()
	dir, err := os.MkdirTemp(*data, "diff")
	if err == nil {
		b := benchmark{sengi: *sengi, duckdb: *duckdb, dir: dir, rounds: *rounds, clock: timing.Clock{CPU: *cpu, Env: []string{"SENGI_HOME=" + filepath.Join(dir, "home"), "LC_ALL=C"}}}
		err = errors.Join(b.run(*rows), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// generate writes rows in an order that a step sets, with a changed amount in the first few.
func generate(name string, rows, step, changed int) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for i := range rows {
		id := i * step % rows
		mixed := uint64(id) * 0x9e3779b97f4a7c15
		amount := mixed >> 40 % 100_000
		if id < changed {
			amount++
		}
		fmt.Fprintf(out, "%d\tcustomer-%d\t2020-%02d-%02d\t%d.%02d\t%016x%08x\n", id, mixed>>44, 1+mixed>>20%12, 1+mixed>>30%28, amount/100, amount%100, mixed, id)
	}
	return errors.Join(out.Flush(), file.Close())
}

type benchmark struct {
	sengi, duckdb, dir string
	rounds             int
	clock              timing.Clock
}

// time runs a shell command, and demands that what it prints matches a pattern.
func (b benchmark) time(command, want string) (timing.Cost, error) {
	costs := make([]timing.Cost, b.rounds)
	for i := range costs {
		printed, cost, err := b.clock.Run(context.Background(), []string{"bash", "-c", command, b.sengi, b.duckdb, b.dir}, false)
		if err != nil || !regexp.MustCompile(want).MatchString(printed) {
			return cost, errors.Join(fmt.Errorf("%s printed %q", command, printed), err)
		}
		costs[i] = cost
	}
	return timing.Median(costs), nil
}

func (b benchmark) run(rows int) error {
	// The step is a prime, so it visits every row.
	const step = 2_147_483_647
	in := func(name string) string { return filepath.Join(b.dir, name) }
	if err := errors.Join(generate(in("first"), rows, 1, 0), generate(in("same"), rows, step, 0), generate(in("changed"), rows, step, changedRows)); err != nil {
		return err
	}
	fmt.Printf("%-8s %-20s %8s %8s %6s\n", "Rows", "Program", "Seconds", "MB", "Ratio")
	for _, other := range []string{"same", "changed"} {
		differing, ours, cmpSays := 0, "^Same", "^0"
		if other == "changed" {
			differing, ours, cmpSays = changedRows, fmt.Sprintf("Different: %d of .*, %[1]d of ", changedRows), "^1"
		}
		// DuckDB reads whole lines too, and needs only one direction when the counts are equal.
		lines := `read_csv('$2/NAME', columns={'line': 'VARCHAR'}, delim='|', quote='', escape='', header=false, auto_detect=false)`
		query := "SELECT count(*) FROM (FROM " + strings.Replace(lines, "NAME", "first", 1) + " EXCEPT ALL FROM " + strings.Replace(lines, "NAME", other, 1) + ")"
		var base float64
		for _, program := range [][3]string{
			{"sengi diff", `"$0" diff "$2/first" "$2/` + other + `"; true`, ours},
			{"sengi diff --exact", `"$0" diff --exact "$2/first" "$2/` + other + `"; true`, ours},
			{"DuckDB EXCEPT ALL", `"$1" -csv -noheader -c "` + query + `"`, fmt.Sprintf(`^%d\s*$`, differing)},
			{"sort | cmp", `sort -S 1G "$2/first" > "$2/sorted"; sort -S 1G "$2/` + other + `" | cmp -s - "$2/sorted"; echo $?`, cmpSays},
		} {
			cost, err := b.time(program[1], program[2])
			if err != nil {
				return err
			} else if base == 0 {
				base = cost.Seconds
			}
			fmt.Printf("%-8s %-20s %8.2f %8.0f %5.1fx\n", other, program[0], cost.Seconds, cost.Megabytes, cost.Seconds/base)
		}
	}
	return nil
}
