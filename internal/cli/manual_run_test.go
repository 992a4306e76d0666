//go:build peers && linux

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sengi-project/sengi/internal/process"
)

// TestTheManualRuns runs each page's blocks in order, in one shell under `sengi run`, with a scratch folder for a home.
// testdata/manual/pages/PAGE.txtar has the files that a page takes for granted, and before them the commands that prepare the rest.
func TestTheManualRuns(t *testing.T) {
	if os.Getenv("APACHE_JARS") == "" {
		t.Fatal("APACHE_JARS is not set: run the tests with `make test`")
	}
	for _, page := range readManual(t) {
		name := strings.TrimSuffix(strings.TrimPrefix(page.name, "docs/"), ".md")
		if slices.ContainsFunc(page.blocks, func(block codeBlock) bool { return block.script("") != "" }) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				runManualPage(t, page.blocks, filepath.Join("testdata/manual/pages", strings.ReplaceAll(name, "/", "-")+".txtar"))
			})
		}
	}
}

// script gives the commands that run a block and put what it prints in a file, or "" if it is not run.
func (b codeBlock) script(output string) string {
	save := func(name string) string { return fmt.Sprintf("printf %%s %s > %s\n", process.Quote(b.text), name) }
	commands, output := b.text, process.Quote(output)
	switch {
	case b.marks["not-run"] != "" || b.marks["from"] != "":
		return ""
	case b.marks["file"] != "":
		commands = save(b.marks["file"])
	case b.language == "toml":
		commands = "mkdir -p settings\n" + save("settings/config.toml") + "sengi --home settings doctor\n"
	case runners()[b.language] != "":
		commands = save("block."+b.language) + runners()[b.language] + " block." + b.language + "\n"
	case b.language != "sh":
		return ""
	}
	switch {
	case b.marks["until"] != "":
		// A server stays in the foreground. It goes with the page's process group.
		return fmt.Sprintf("{\n%s} >%s 2>&1 &\nuntil grep -qs %s %[2]s; do kill -0 $!; sleep 0.05; done\n", commands, output, process.Quote(b.marks["until"]))
	case b.marks["exit"] != "":
		return fmt.Sprintf("set +e; (set -e\n%s) >%s 2>&1; code=$?; set -e; test $code = %s\n", commands, output, b.marks["exit"])
	}
	return fmt.Sprintf("{\n%s} >%s 2>&1\n", commands, output)
}

func runManualPage(t *testing.T, blocks []codeBlock, preparation string) {
	home, outputs := t.TempDir(), t.TempDir()
	output := func(block int) string { return filepath.Join(outputs, strconv.Itoa(block)) }
	archive, err := txtar.ParseFile(preparation)
	if errors.Is(err, fs.ErrNotExist) {
		archive, err = new(txtar.Archive), nil
	}
	if err != nil {
		t.Fatal(err)
	}
	ports := freePorts{t, map[string]string{}}
	script := "set -e -o pipefail\n" + ports.move(string(archive.Comment))
	for i, block := range blocks {
		if block.script("") != "" || block.language == "output" {
			blocks[i].text = ports.move(block.text)
			script += blocks[i].script(output(i))
		}
	}
	if err := cmp.Or(txtar.Write(archive, home), os.WriteFile(filepath.Join(outputs, "page.sh"), []byte(script), 0o666)); err != nil {
		t.Fatal(err)
	}
	env := []string{
		"PATH=" + os.Getenv("PATH"), "JAVA_HOME=" + os.Getenv("JAVA_HOME"), "HOME=" + home, "USER=alice", "TZ=UTC", "LC_ALL=C.UTF-8", "SENGI_PORTS=" + ports.setting(),
		"HADOOP_OPTS=" + quickJVM, "HBASE_OPTS=" + quickJVM,
		// Only the pages that need these take them up, so that the others show that they run without Java's jars.
		"APACHE_JARS=" + os.Getenv("APACHE_JARS"), "STORE_CLIENTS=" + os.Getenv("STORE_CLIENTS"),
	}
	problem := runInGroup(t, env, home, filepath.Join(outputs, "page.sh"))
	place, printed := preparation, ""
	for i, block := range blocks {
		if text, err := os.ReadFile(output(i)); err == nil {
			place, printed = block.place, string(text)
		} else if block.script("") != "" {
			break
		} else if block.language == "output" && block.marks["not-run"] == "" && !showsOutput(block.text, printed) {
			t.Errorf("%s shows:\n%sbut %s printed:\n%s", block.place, block.text, place, printed)
		}
	}
	if problem != nil {
		t.Errorf("%s failed: %v\n%s", place, problem, printed)
	}
}

const quickJVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// runInGroup runs a script, and then ends whatever that left running.
func runInGroup(t *testing.T, env []string, home, script string) error {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	log, err := os.Create(script + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	shell, stop := exec.CommandContext(ctx, "sengi", "run", script), exec.CommandContext(t.Context(), "sengi", "serve", "--stop")
	shell.Env, shell.Dir, shell.Stdout, shell.Stderr, shell.SysProcAttr = env, home, log, log, &syscall.SysProcAttr{Setpgid: true}
	stop.Env = env
	if err := shell.Start(); err != nil {
		return err
	}
	err = shell.Wait()
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // The group is empty unless a block left a server.
	if err = cmp.Or(err, stop.Run()); err != nil {
		text, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%w\n%s", err, text)
	}
	return nil
}

// showsOutput compares what a page shows with what was printed, but for spaces at the ends of lines.
// In the page, ... stands for any text in its line, or alone on a line for any lines.
func showsOutput(shown, printed string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line = strings.TrimRight(line, " \t\n"); line == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + `[ \t]*\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(strings.TrimRight(printed, "\n") + "\n")
}

// freePorts puts free ports in the place of the usual ones, so that a page reaches only the servers that it started.
type freePorts struct {
	t     *testing.T
	moved map[string]string
}

// usualPorts has the name in SENGI_PORTS of each port that a page may use. Flume's are set in its own file.
func usualPorts() map[string]string {
	return map[string]string{
		"2181": "zookeeper", "5140": "", "6666": "voldemort", "7843": "console", "8080": "hbase-rest", "8081": "voldemort-http",
		"9090": "hbase-thrift", "10000": "hiveserver2", "11000": "oozie",
	}
}

func (p freePorts) move(text string) string {
	return regexp.MustCompile(`(localhost"?,?|127\.0\.0\.1|port =)[: ]\d+`).ReplaceAllStringFunc(text, func(address string) string {
		start := strings.LastIndexAny(address, ": ") + 1
		port := address[start:]
		if _, known := usualPorts()[port]; !known {
			p.t.Fatalf("%s is not among the ports that the test moves", address)
		}
		if p.moved[port] == "" {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				p.t.Fatal(err)
			}
			defer listener.Close()
			_, p.moved[port], _ = net.SplitHostPort(listener.Addr().String())
		}
		return address[:start] + p.moved[port]
	})
}

func (p freePorts) setting() string {
	setting := "any"
	for port, moved := range p.moved {
		if name := usualPorts()[port]; name != "" {
			setting += "," + name + "=" + moved
		}
	}
	return setting
}
