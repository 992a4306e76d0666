// Command hbase times sengi's HBase and Apache's standalone one through the same Java client, each at its default durability.
package main

import (
	"bufio"
	"cmp"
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
	"text/tabwriter"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/daemon/daemontest"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/settings"
)

//go:embed Mix.java
var clientSource []byte

type options struct {
	sengi, jars   string
	rows, threads int
	seconds       float64
}

// figures has operations a second and the server's CPU microseconds for each, by phase.
type figures struct {
	ready     time.Duration
	rate, cpu map[string]float64
}

// server is a command, and how to tell that it answers.
type server struct {
	command *exec.Cmd
	ready   func() bool
}

func main() {
	var o options
	flag.StringVar(&o.sengi, "sengi", "bin/sengi", "the `program` to time")
	flag.StringVar(&o.jars, "jars", "", "the `folder` of the jars that bench/hbase/pom.xml lists; make bench-hbase gets them")
	flag.IntVar(&o.rows, "rows", 100_000, "rows of ten fields of 100 bytes")
	flag.IntVar(&o.threads, "threads", 16, "the client's threads")
	flag.Float64Var(&o.seconds, "seconds", 10, "how long the mix is timed, after twice as long to warm up")
	only := flag.String("only", "", "time only `sengi` or hbase")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var ours, theirs figures
	var err error
	if *only != "hbase" {
		ours, err = o.measure(ctx, o.startSengi)
	}
	if *only != "sengi" && err == nil {
		theirs, err = o.measure(ctx, o.startHBase)
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\tsengi\tHBase\tsengi's lead\nready, ms\t%d\t%d\t%.0fx\n", ours.ready.Milliseconds(), theirs.ready.Milliseconds(), theirs.ready.Seconds()/ours.ready.Seconds())
	for _, phase := range [][2]string{{"load", "batched load, rows"}, {"mix", "50% get, 40% put, 10% scan of 1 to 100 rows, operations"}} {
		name := phase[0]
		fmt.Fprintf(table, "%s a second\t%.0f\t%.0f\t%.2fx\n", phase[1], ours.rate[name], theirs.rate[name], ours.rate[name]/theirs.rate[name])
		fmt.Fprintf(table, "  the server's CPU for each, µs\t%.1f\t%.1f\t%.2fx\n", ours.cpu[name], theirs.cpu[name], theirs.cpu[name]/ours.cpu[name])
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

func (o options) java(ctx context.Context, dir string, args ...string) *exec.Cmd {
	all := []string{"-cp", jvm.JoinPath([]string{dir, filepath.Join(o.jars, "*")})}
	for name := range strings.FieldsSeq("java.nio sun.nio.ch java.lang java.lang.reflect java.util java.util.concurrent jdk.internal.ref jdk.internal.misc") {
		all = append(all, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	return exec.CommandContext(ctx, "java", append(all, args...)...)
}

func (o options) startSengi(ctx context.Context, dir, port string) (server, error) {
	command := exec.CommandContext(ctx, o.sengi, "serve", "hbase")
	command.Env = append(os.Environ(), "SENGI_HOME="+dir, "SENGI_PORTS=any,zookeeper="+port, "SENGI_HBASE_CLUSTER=")
	return server{command, func() bool {
		_, ready := daemon.Find(settings.Home(dir), "hbase")
		return ready
	}}, nil
}

func (o options) startHBase(ctx context.Context, dir, port string) (server, error) {
	site := jvm.Site(map[string]string{
		"hbase.tmp.dir": dir, "hbase.rootdir": "file://" + filepath.ToSlash(dir) + "/root", "hbase.zookeeper.property.clientPort": port,
		"hbase.master.port": "0", "hbase.regionserver.port": "0", "hbase.master.info.port": "-1", "hbase.regionserver.info.port": "-1",
		"hbase.master.ipc.address": "127.0.0.1", "hbase.regionserver.ipc.address": "127.0.0.1",
		"hbase.master.hostname": "localhost", "hbase.unsafe.regionserver.hostname": "localhost",
		// A standalone server has these two. Its log is then written to the operating system before each reply.
		"hbase.unsafe.stream.capability.enforce": "false", "hbase.wal.provider": "filesystem",
	})
	logging := "log4j.rootLogger=INFO,a\nlog4j.appender.a=org.apache.log4j.ConsoleAppender\nlog4j.appender.a.layout=org.apache.log4j.SimpleLayout\n"
	err := errors.Join(os.WriteFile(filepath.Join(dir, "hbase-site.xml"), []byte(site), 0o666), os.WriteFile(filepath.Join(dir, "log4j.properties"), []byte(logging), 0o666))
	return server{o.java(ctx, dir, "org.apache.hadoop.hbase.master.HMaster", "start"), func() bool {
		time.Sleep(50 * time.Millisecond)
		text, _ := os.ReadFile(filepath.Join(dir, "log"))
		return strings.Contains(string(text), "Master has completed initialization")
	}}, err
}

func (o options) measure(ctx context.Context, start func(ctx context.Context, dir, port string) (server, error)) (figures, error) {
	result := figures{rate: map[string]float64{}, cpu: map[string]float64{}}
	dir, err := os.MkdirTemp("", "bench-hbase")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	free, portErr := daemontest.FreePort()
	port := strconv.Itoa(free)
	s, startErr := start(ctx, dir, port)
	output, err := os.Create(filepath.Join(dir, "log"))
	if err := cmp.Or(portErr, startErr, err, os.WriteFile(filepath.Join(dir, "Mix.java"), clientSource, 0o666)); err != nil {
		return result, err
	}
	defer output.Close()
	s.command.Stdout, s.command.Stderr = output, output
	began := time.Now()
	if err := s.command.Start(); err != nil {
		return result, err
	}
	ended := make(chan error, 1)
	go func() { ended <- s.command.Wait() }()
	defer func() {
		stop()
		<-ended //nolint:errcheck // It is told to end.
	}()
	for !s.ready() {
		if time.Sleep(time.Millisecond); len(ended) > 0 {
			text, _ := os.ReadFile(output.Name())
			return result, fmt.Errorf("the server ended:\n%s", text)
		}
	}
	result.ready = time.Since(began)

	client := o.java(ctx, dir, "-XX:+UseParallelGC", "-Xms1g", filepath.Join(dir, "Mix.java"),
		port, strconv.Itoa(o.rows), strconv.Itoa(o.threads), fmt.Sprint(o.seconds), strconv.Itoa(s.command.Process.Pid))
	client.Stderr = os.Stderr
	text, err := client.Output()
	for lines := bufio.NewScanner(strings.NewReader(string(text))); lines.Scan() && err == nil; {
		var phase string
		var rate, cpu float64
		_, err = fmt.Sscan(lines.Text(), &phase, &rate, &cpu)
		result.rate[phase], result.cpu[phase] = rate, cpu
	}
	return result, err
}
