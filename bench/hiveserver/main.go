// Command hiveserver compares sengi's HiveServer2 with Spark's Thrift server, through Apache's JDBC driver, on the same Parquet files.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/daemon/daemontest"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
)

//go:embed Client.java
var clientSource []byte

// workload is a query, and how often it is timed.
type workload struct {
	name, query string
	runs        int
}

type comparison struct {
	sengi, spark, driver, dir string
	rows                      int
}

func main() {
	var c comparison
	flag.StringVar(&c.sengi, "sengi", "bin/sengi", "the program to measure")
	flag.StringVar(&c.spark, "spark", "", "Spark's folder")
	flag.StringVar(&c.driver, "driver", "", "the jar of Hive's JDBC driver")
	flag.IntVar(&c.rows, "rows", 1_000_000, "the rows to fetch")
	flag.Parse()
	c.rows = max(c.rows/1000, 1) * 1000
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := c.run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (c *comparison) run(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "hiveserver-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	if err := errors.Join(os.WriteFile(filepath.Join(c.dir, "Client.java"), clientSource, 0o666), c.generate(ctx)); err != nil {
		return err
	}
	work := []workload{
		{fmt.Sprintf("fetch %d rows of 5 columns", c.rows), "select * from orders", 3},
		{"filter a table of 100 rows", "select id, city from small where id < 10", 60},
	}
	ours, err := c.measure(ctx, c.startSengi, work)
	if err != nil {
		return err
	}
	theirs, err := c.measure(ctx, c.startSpark, work)
	if err != nil {
		return err
	}
	fmt.Println("| Work | sengi, ms | Spark, ms | Ratio |\n| --- | --- | --- | --- |")
	for i, w := range append(work, workload{name: "start the server"}) {
		if ours[i].answer != theirs[i].answer {
			return fmt.Errorf("%s: the answers differ: %s and %s", w.name, ours[i].answer, theirs[i].answer)
		}
		fmt.Printf("| %s | %.1f | %.1f | %.1f |\n", w.name, 1000*ours[i].seconds, 1000*theirs[i].seconds, theirs[i].seconds/ours[i].seconds)
	}
	return c.crowd(ctx)
}

func (c *comparison) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Env = c.dir, append(os.Environ(), "SENGI_HOME="+filepath.Join(c.dir, "home"), "SENGI_PORTS=any", "SPARK_HOME="+c.spark, "SPARK_LOCAL_IP=127.0.0.1")
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

func (c *comparison) output(ctx context.Context, args ...string) (string, error) {
	printed, err := c.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", args[0], err, exit.Stderr)
	}
	return strings.TrimSpace(string(printed)), err
}

func (c *comparison) generate(ctx context.Context) error {
	_, err := c.output(ctx, c.sengi, "hive", "-S", "-e", fmt.Sprintf(`create view numbers as select 1000L * a.n + b.n id
		from (select posexplode(split(space(%d), ' ')) as (n, v)) a, (select posexplode(split(space(999), ' ')) as (n, v)) b;
		create table orders stored as parquet as select id, cast(id * 7919 %% 1000 as int) items, id * 104729 %% 100000 / 100 price,
			concat('city', id * 31 %% 500) city, if(id %% 10 = 0, null, substr(md5(string(id)), 1, 16)) reference from numbers;
		create table small stored as parquet as select * from orders where id < 100`, c.rows/1000-1))
	return err
}

type measurement struct {
	seconds float64
	answer  string
}

// starter returns a server that has been started, and a function that gives its URL once it is ready.
type starter func(context.Context) (server *exec.Cmd, url func() (string, error), err error)

// measure has the time to start after those of the work.
func (c *comparison) measure(ctx context.Context, start starter, work []workload) (all []measurement, err error) {
	ctx, stop := context.WithTimeout(ctx, 10*time.Minute)
	defer stop()
	began := time.Now()
	server, ready, err := start(ctx)
	if err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	defer func() { stop(); <-ended }() //nolint:errcheck // The server is killed.
	url, err := ready()
	for ; err != nil; url, err = ready() {
		if time.Sleep(5 * time.Millisecond); len(ended) > 0 {
			return nil, fmt.Errorf("%s did not start: %w", server.Path, err)
		}
	}
	started := time.Since(began)
	args := []string{"java", "-cp", c.driver, "Client.java", url}
	for _, w := range work {
		args = append(args, fmt.Sprint(w.runs), w.query)
	}
	printed, err := c.output(ctx, args...)
	for line := range strings.Lines(printed) {
		var m measurement
		if _, failure := fmt.Sscan(line, &m.seconds, &m.answer); failure == nil {
			all = append(all, m)
		}
	}
	if len(all) != len(work) {
		return nil, errors.Join(err, fmt.Errorf("the client printed %q", printed))
	}
	return append(all, measurement{seconds: started.Seconds()}), err
}

func (c *comparison) startSengi(ctx context.Context) (*exec.Cmd, func() (string, error), error) {
	server := c.command(ctx, c.sengi, "hiveserver2")
	return server, func() (string, error) { return c.sengiURL(ctx) }, server.Start()
}

func (c *comparison) sengiURL(ctx context.Context) (string, error) {
	return c.output(ctx, c.sengi, "hiveserver2", "--url")
}

// startSpark has Spark read the files with its own Parquet reader, which is its fastest.
func (c *comparison) startSpark(ctx context.Context) (*exec.Cmd, func() (string, error), error) {
	free, err := daemontest.FreePort()
	if err != nil {
		return nil, nil, err
	}
	port := strconv.Itoa(free)
	address := "127.0.0.1:" + port
	server := c.command(ctx, filepath.Join(c.spark, "bin", "spark-submit"), "--master", "local[*]", "--driver-memory", "4g", "--conf", "spark.ui.enabled=false",
		"--conf", "spark.log.level=WARN", "--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal",
		"--hiveconf", "hive.server2.thrift.bind.host=127.0.0.1", "--hiveconf", "hive.server2.thrift.port="+port, "--hiveconf", "hive.exec.scratchdir="+filepath.Join(c.dir, "scratch"))
	return server, func() (string, error) {
		connection, err := client.Connect(ctx, client.Target{Address: address, User: "anonymous", Password: "anonymous"})
		if err != nil {
			time.Sleep(100 * time.Millisecond)
			return "", err
		}
		defer connection.Close()
		for _, table := range []string{"orders", "small"} {
			location := filepath.Join(c.dir, "home", "hdfs", "user", "hive", "warehouse", table)
			if err := connection.Execute(ctx, fmt.Sprintf("create table if not exists %s using parquet location '%s'", table, location), new(client.Lines), nil); err != nil {
				return "", err
			}
		}
		return client.Scheme + address, nil
	}, server.Start()
}
