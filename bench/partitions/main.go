// Command partitions times Hive's statements on a table of many partitions, with one row in each.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/sengi-project/sengi/bench/timing"
)

const shape = " (n int) PARTITIONED BY (p int)"

// step is a statement and, for a query, its answer. One with no title only prepares.
type step struct{ title, statement, answer string }

func steps(count int) []step {
	return []step{
		{"", fmt.Sprintf("CREATE TABLE numbers AS SELECT n FROM (SELECT posexplode(split(space(%d), ' ')) AS (n, blank)) s; CREATE TABLE t%s", count-1, shape), ""},
		{"INSERT that makes them all", "INSERT INTO t SELECT n, n FROM numbers", ""},
		{"INSERT OVERWRITE of them all", "INSERT OVERWRITE TABLE t SELECT n + 1, p FROM t", ""},
		{"", "CREATE EXTERNAL TABLE found" + shape + " LOCATION '/user/hive/warehouse/t'", ""},
		{"MSCK REPAIR", "MSCK REPAIR TABLE found", ""},
		{"SHOW PARTITIONS", "SHOW PARTITIONS found", ""},
		{"A query of two partitions", "SELECT sum(n) FROM found WHERE p < 2", "3"},
		{"A query of them all", "SELECT sum(n) FROM found", fmt.Sprint(count * (count + 1) / 2)},
	}
}

func main() {
	sengi := flag.String("sengi", "bin/sengi", "the program to measure")
	count := flag.Int("partitions", 10_000, "the number of partitions, from 2")
	flag.Parse()
	if err := run(*sengi, *count); err != nil {
		log.Fatal(err)
	}
}

func run(sengi string, count int) error {
	home, err := os.MkdirTemp("", "partitions-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	clock := timing.Clock{Env: []string{"SENGI_HOME=" + home}}
	fmt.Println("| Statement | Time |\n| --- | ---: |")
	for _, s := range steps(count) {
		printed, cost, err := clock.Run(context.Background(), []string{sengi, "hive", "-S", "-e", s.statement}, false)
		if err != nil {
			return fmt.Errorf("%s: %w", s.statement, err)
		}
		if s.answer != "" && strings.TrimSpace(printed) != s.answer {
			return fmt.Errorf("%s gave %q, and not %s", s.statement, printed, s.answer)
		}
		if s.title != "" {
			fmt.Printf("| %s | %.2f s |\n", s.title, cost.Seconds)
		}
	}
	return nil
}
