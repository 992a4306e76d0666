package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/bench/timing"
)

// endOfAnswer is the line that a session prints after each answer.
const endOfAnswer = "END OF ANSWER"

// session is a program that keeps one Spark application for all the queries.
type session struct {
	name    string
	program *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	// log is the file that has its standard error.
	log     string
	timeout time.Duration
	// request spells a script for it.
	request func(script) string
}

func (s *suite) startSession(name string, env []string, request func(script) string, command ...string) (*session, error) {
	p := &session{name: name, program: exec.Command(command[0], command[1:]...), log: filepath.Join(s.work, name+".log"), timeout: s.timeout, request: request}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	p.program.Env, p.program.Stderr = append(os.Environ(), env...), log
	if p.in, err = p.program.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.program.StdoutPipe()
	p.out = bufio.NewReader(out)
	return p, cmp.Or(err, p.program.Start())
}

func (p *session) run(job script) ([][]string, timing.Cost, error) {
	defer time.AfterFunc(p.timeout, func() { _ = p.program.Process.Kill() }).Stop()
	start := time.Now()
	_, err := io.WriteString(p.in, p.request(job))
	var printed strings.Builder
	for line := ""; err == nil; printed.WriteString(line) {
		if line, err = p.out.ReadString('\n'); line == endOfAnswer+"\n" {
			return rowsOf(printed.String()), timing.Cost{Seconds: time.Since(start).Seconds()}, nil
		}
	}
	return nil, timing.Cost{}, fmt.Errorf("it has ended, or gave no answer in %v: see %s", p.timeout, p.log)
}

func (p *session) close() error { return errors.Join(p.in.Close(), p.program.Wait()) }

// hiveRequest first drops what an earlier run of the script has made.
func hiveRequest(job script) string {
	var text strings.Builder
	for _, statement := range job.statements() {
		if made := definition.FindStringSubmatch(statement); made != nil {
			fmt.Fprintf(&text, "drop %s if exists %s;\n", made[1], made[2])
		}
		if !strings.HasPrefix(statement, "drop ") {
			text.WriteString(statement + ";\n")
		}
	}
	return text.String() + "select '" + endOfAnswer + "';\n"
}

func sparkRequest(job script) string {
	// Steps are only strings.
	steps, _ := json.Marshal(job.steps("Spark"))
	return string(steps) + "\n"
}

// sparkEnv gives each application a Spark home of its own, since a local cluster keeps its executors' files there.
func (s *suite) sparkEnv(name string) ([]string, error) {
	installed, home := os.Getenv("SPARK_HOME"), filepath.Join(s.work, name+"-spark")
	if installed == "" {
		return nil, errors.New("-master needs SPARK_HOME")
	}
	entries, err := os.ReadDir(installed)
	err = cmp.Or(err, os.RemoveAll(home), os.Mkdir(home, 0o777))
	for _, entry := range entries {
		if entry.Name() != "work" {
			err = cmp.Or(err, os.Symlink(filepath.Join(installed, entry.Name()), filepath.Join(home, entry.Name())))
		}
	}
	env := append(s.env(), "SPARK_HOME="+home, "PYSPARK_PYTHON="+s.python)
	if strings.HasPrefix(s.master, "local") {
		env = append(env, "SPARK_LOCAL_IP=127.0.0.1")
	}
	return env, err
}

func (s *suite) startSengi(options string) (*session, error) {
	env, err := s.sparkEnv("sengi")
	if err != nil {
		return nil, err
	}
	env = append(env, "SENGI_ENGINE=spark", "SENGI_SPARK_MASTER="+s.master, "SENGI_SPARK_OPTIONS="+options+" --conf spark.sengi.report=true")
	return s.startSession("sengi", env, hiveRequest, s.sengi, "hive", "-S", "--database", s.name)
}

func (s *suite) startSparkSQL(options string) (*session, error) {
	env, err := s.sparkEnv("Spark")
	request, jsonErr := json.Marshal(map[string]any{"tables": s.tables, "work": s.work, "master": s.master, "end": endOfAnswer})
	if err = cmp.Or(err, jsonErr); err != nil {
		return nil, err
	}
	env = append(env, "PYSPARK_SUBMIT_ARGS="+options+" pyspark-shell")
	return s.startSession("Spark", env, sparkRequest, s.python, "-c", pythonPeer, "Spark", strconv.Itoa(s.threads), string(request))
}

// warmUp has the first query, which waits for the executors, and one that gives Java's compiler some work.
func (s *suite) warmUp(p *session, started time.Time) error {
	queries := []string{"select count(*) from region", "select c_mktsegment, sum(o_totalprice) from orders join customer on o_custkey = c_custkey group by c_mktsegment"}
	if s.benchmark == tpcDS {
		queries = []string{"select count(*) from store", "select i_class, sum(wr_fee) from web_returns join item on wr_item_sk = i_item_sk group by i_class"}
	}
	for i, query := range queries {
		if rows, _, err := p.run(script{answer: query}); err != nil || rows == nil {
			return fmt.Errorf("%s did not start: see %s", p.name, p.log)
		} else if i == 0 {
			fmt.Printf("- %s gave its first answer %.1f s after it was started\n", p.name, time.Since(started).Seconds())
		}
	}
	return nil
}

// reportOnSpark runs sengi on Spark. The judge is Spark SQL on like executors if that is a peer, and else DuckDB.
// Each application is idle while the other has a query.
func (s *suite) reportOnSpark() (err error) {
	if s.kind != hiveOnText || s.cpu {
		return errors.New("-master goes only with the suite hive, and not with -cpu")
	}
	fmt.Printf("\nOn %s, with %s\n\n", s.master, s.sparkOptions)
	starts := []func(string) (*session, error){s.startSengi}
	if s.peers["Spark"] != nil {
		starts = append(starts, s.startSparkSQL)
	}
	var sessions []*session
	defer func() {
		for _, p := range sessions {
			err = errors.Join(err, p.close())
		}
	}()
	for _, start := range starts {
		started := time.Now()
		p, err := start("--driver-memory 2g --conf spark.ui.enabled=false " + s.sparkOptions)
		if err != nil {
			return err
		}
		sessions = append(sessions, p)
		if err := s.warmUp(p, started); err != nil {
			return err
		}
	}
	if s.rates {
		if err := s.reportRates(sessions[0]); err != nil {
			return err
		}
	}
	contenders := []contender{{duckDB, false, s.runDuckDB}, {"sengi", true, sessions[0].run}}
	if len(sessions) > 1 {
		contenders[0] = contender{"Spark SQL", false, sessions[1].run}
	}
	return s.report(contenders)
}
