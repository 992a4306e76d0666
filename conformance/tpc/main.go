// Command tpc runs the TPC-H and TPC-DS queries with sengi, DuckDB and other peers on the same files.
// It compares the rows, and prints the times as Markdown tables. docs/tpc.md gives the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

type options struct {
	checkout, pigCheckout, sengi, duckDB, python, work string
	// master, if set, is that of the Spark on which sengi runs, and sparkOptions size its executors.
	master, sparkOptions string
	threads, runs        int
	cpu, rates           bool
	timeout              time.Duration
	// only picks queries by number, and peers has such a pattern for each peer besides DuckDB.
	only  *regexp.Regexp
	peers map[string]*regexp.Regexp
}

func main() {
	o := options{only: regexp.MustCompile(""), peers: map[string]*regexp.Regexp{}}
	flag.StringVar(&o.checkout, "checkout", "", "a checkout of hortonworks/hive-testbench")
	flag.StringVar(&o.pigCheckout, "pig-checkout", "", "a checkout of ssavvides/tpch-pig")
	data := flag.String("data", "", "folders, separated by commas. Each has a folder for each table, with its text as dbgen or dsdgen writes it")
	kinds := flag.String("suites", hiveOnText, "any of hive, pig and parquet, separated by commas. TPC-DS has only the first")
	flag.StringVar(&o.sengi, "sengi", "bin/sengi", "the binary under test")
	flag.StringVar(&o.duckDB, "duckdb", cmp.Or(os.Getenv("DUCKDB"), "duckdb"), "DuckDB's shell")
	flag.StringVar(&o.python, "python", "python3", "a Python that has the libraries of the other peers")
	flag.StringVar(&o.work, "work", ".cache/tpc", "a folder for sengi's catalog and the Parquet files")
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads for every program")
	flag.IntVar(&o.runs, "runs", 1, "timed runs of each query")
	flag.BoolVar(&o.cpu, "cpu", false, "count processor time, which a busy machine disturbs less")
	flag.DurationVar(&o.timeout, "timeout", 5*time.Minute, "the time that one query may take")
	flag.Func("only", "a pattern for the numbers of the queries to run, such as ^(7|19)$", func(pattern string) (err error) {
		o.only, err = regexp.Compile(pattern)
		return err
	})
	flag.Func("peer", "adds Polars, chDB or Spark, and can be repeated. NAME=PATTERN gives it only the queries that match", o.addPeer)
	flag.StringVar(&o.master, "master", "", "a Spark master, such as local-cluster[2,1,4096], on which to run sengi, and Spark SQL if that is a peer")
	flag.StringVar(&o.sparkOptions, "spark-options", "--executor-memory 4g --conf spark.executor.extraJavaOptions=-XX:+UseParallelGC", "spark-submit's options for both, with -master")
	flag.BoolVar(&o.rates, "rates", false, "with -master, first measure the cost of each part of a stage. It takes TPC-H at scale 1 or more")
	flag.Parse()
	log.SetFlags(0)

	var failures error
	for folder := range strings.SplitSeq(*data, ",") {
		for kind := range strings.SplitSeq(*kinds, ",") {
			failures = errors.Join(failures, o.runSuite(folder, kind))
		}
	}
	if failures != nil {
		log.Fatal(failures)
	}
}

func (o *options) addPeer(value string) (err error) {
	name, pattern, _ := strings.Cut(value, "=")
	if _, known := dialects[name]; !known || name == duckDB {
		return errors.New("the peers besides DuckDB are Polars, chDB and Spark")
	}
	o.peers[name], err = regexp.Compile(pattern)
	return err
}

func (o *options) runSuite(folder, kind string) error {
	s := &suite{options: *o, benchmark: tpcH, kind: kind, data: folder}
	if titles[kind] == "" {
		return fmt.Errorf("there is no suite %q", kind)
	}
	if _, err := os.Stat(filepath.Join(folder, "store_sales")); err == nil {
		if s.benchmark = tpcDS; kind != hiveOnText {
			return nil
		}
	}
	if err := s.setUp(); err != nil {
		return err
	}
	if o.master != "" {
		return s.reportOnSpark()
	}
	return s.report(s.contenders())
}
