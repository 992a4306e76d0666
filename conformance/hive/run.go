package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/settings"
)

// runner gives each file a fresh copy of a home that holds the suite's shared tables.
//
// The suite's default file system is the local one. Here it is the sandbox, so that no file can reach outside its
// own folder, and each path is made to mean the same in both: the working directory is the sandbox's home folder.
type runner struct {
	checkout, sengi, version, work string
	timeout                        time.Duration
	// hbase chooses the files of the hbase-handler module.
	hbase bool
}

const (
	user = "hive_test_user"
	// mark is an unset property. Asking for it between steps divides standard output.
	mark = "suite.next.step"
)

var (
	needsHarness = regexp.MustCompile(`(?i)\$\{|hooks|jdo|security|restricted`)
	dataPath     = regexp.MustCompile(`(data/(files|scripts|conf)|ql/src/test/scripts)/[^/'"\s;]*`)
	realPath     = regexp.MustCompile(`(?i)(file:|local\s+(?:directory|inpath)\s+['"])/+(tmp|test)\b`)
	builtPath    = regexp.MustCompile(`['" ]target/(tmp/|warehouse/)`)
	failure      = regexp.MustCompile(`(?m)^(?:\S*script\.hql:(\d+)(?::\d+)?: )?(?:\S+: )?(error|unsupported|bad data|bug|internal error|panic|fatal error): .*`)
)

func (r *runner) template() string { return filepath.Join(r.work, "shared-tables") }

// prepare makes the shared tables, and returns what sengi said about those it could not make.
func (r *runner) prepare() (string, error) {
	script, err := os.ReadFile(filepath.Join(r.checkout, "data", "scripts", "q_test_init.sql"))
	if err != nil {
		return "", err
	}
	setUp := &step{commands: []string{"set test.data.dir=" + filepath.Join(r.checkout, "data", "files")}}
	for command := range syntax.Commands(&diag.Source{Text: string(script)}) {
		if !strings.Contains(command.Text, "src_thrift") && (hasJava() || !strings.Contains(command.Text, "qtest_get_java")) &&
			!strings.Contains(command.Text, " dest") && !strings.Contains(command.Text, " primitives") {
			setUp.commands = append(setUp.commands, strings.ReplaceAll(command.Text, "../../data/files", "${hiveconf:test.data.dir}"))
		}
	}
	// QTestUtil drops primitives and the dest tables before each file. SHOW TABLES lists src_thrift, which no file that is run reads.
	setUp.commands = append(setUp.commands, "CREATE TABLE src_thrift (aint int)")
	if err := os.RemoveAll(r.template()); err != nil {
		return "", err
	}
	outcomes, err := r.execute(r.template(), &test{steps: []*step{setUp}})
	if err != nil {
		return "", err
	}
	return outcomes[0].failure, nil
}

// outcome is what sengi did in one step.
type outcome struct {
	output []string
	// failure is the first error's line, or "".
	failure string
}

func (r *runner) folderOf(t *test) string {
	return filepath.Join(r.work, strings.ReplaceAll(t.name, "/", "-"))
}

func (r *runner) run(t *test) ([]outcome, error) {
	folder := r.folderOf(t)
	if err := errors.Join(os.RemoveAll(folder), r.copyTables(filepath.Join(folder, "home"))); err != nil {
		return nil, err
	}
	for _, pattern := range dataPatterns(t.script) {
		if err := r.copyData(pattern, filepath.Join(folder, "home", "hdfs")); err != nil {
			return nil, err
		}
	}
	if r.hbase {
		return r.executeWithHBase(folder, t)
	}
	return r.execute(folder, t)
}

// dataPatterns names the files of the checkout that a script may read.
func dataPatterns(script string) []string {
	patterns := dataPath.FindAllString(script, -1)
	// These name a file with a space, or files that list others.
	for _, sign := range []string{"person age.txt", "files/symlink"} {
		if strings.Contains(script, sign) {
			patterns = append(patterns, "data/files/*.txt")
		}
	}
	return patterns
}

// copyTables copies the catalog, and links the tables' files, which are never changed in place.
func (r *runner) copyTables(home string) error {
	shared := filepath.Join(r.template(), "home")
	return fs.WalkDir(os.DirFS(shared), ".", func(name string, entry fs.DirEntry, err error) error {
		switch from, to := filepath.Join(shared, name), filepath.Join(home, name); {
		case err != nil:
			return err
		case name == "sengi-system/locks":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(to, 0o755)
		case strings.HasPrefix(name, "hdfs/user/"):
			return os.Link(from, to)
		default:
			content, err := os.ReadFile(from)
			return errors.Join(err, os.WriteFile(to, content, 0o644))
		}
	})
}

func (r *runner) copyData(pattern, sandbox string) error {
	checkout := os.DirFS(r.checkout)
	// A pattern that Glob cannot read names nothing to copy.
	names, _ := fs.Glob(checkout, strings.TrimSuffix(pattern, "/"))
	for _, name := range names {
		err := fs.WalkDir(checkout, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(checkout, name)
			target := filepath.Join(sandbox, name)
			return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o755))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// execute runs all of a file's steps in one process, which goes on past failures.
func (r *runner) execute(folder string, t *test) ([]outcome, error) {
	home, temporary := filepath.Join(folder, "home"), filepath.Join(folder, "tmp")
	workingDir, mirror := filepath.Join(home, "hdfs", "user", user), filepath.Join(home, "hdfs", temporary)
	command := func(ctx context.Context, args ...string) *exec.Cmd {
		process := exec.CommandContext(ctx, r.sengi, args...)
		process.Env = append(os.Environ(), "SENGI_HOME="+home, "SENGI_HIVE_VERSION="+r.version, "HADOOP_USER_NAME="+user, "TZ=US/Pacific", "SENGI_FS=hdfs:///")
		process.WaitDelay = time.Second
		return process
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	if folder == r.template() {
		if said, err := command(ctx, "hadoop", "fs", "-mkdir", "-p", "/user/"+user).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, said)
		}
	}
	script, stepOfLine := t.markedScript(temporary)
	scriptPath := filepath.Join(folder, "script.hql")
	options, err := r.options(t.engine)
	if err = errors.Join(err, os.MkdirAll(mirror, 0o755), os.Symlink(mirror, temporary), os.WriteFile(scriptPath, []byte(script), 0o644)); err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	process := command(ctx, append(options, "-f", scriptPath)...)
	process.Dir, process.Stdout, process.Stderr = workingDir, &stdout, &stderr
	if err := process.Run(); process.ProcessState == nil {
		return nil, err
	}
	return divide(stdout.String(), stderr.String(), stepOfLine, len(t.steps)), errors.Join(
		os.WriteFile(filepath.Join(folder, "stdout"), stdout.Bytes(), 0o644), os.WriteFile(filepath.Join(folder, "stderr"), stderr.Bytes(), 0o644))
}

// markedScript also gives the step of each line, counting lines from 1.
func (t *test) markedScript(temporary string) (script string, stepOfLine []int) {
	var text strings.Builder
	stepOfLine = []int{0}
	for i, s := range t.steps {
		commands := append([]string{s.statement}, s.commands...)
		if i == 0 {
			commands = append([]string{"set system:test.tmp.dir=" + temporary, "set system:test.tmp.dir.uri=file://" + temporary,
				"set system:test.warehouse.dir=/user/hive/warehouse", "set system:test.dfs.mkdir=-mkdir -p", "set system:hive.root=../../",
				"set system:test.data.dir=../../data/files", "set system:build.dir=target", "set system:file.separator=/", "set system:user.name=" + user}, s.commands...)
		}
		var part string
		for _, command := range append(commands, "set "+mark) {
			if strings.Contains(command[strings.LastIndex(command, "\n")+1:], "--") && command == s.statement {
				command += "\n"
			}
			part += command + ";\n"
		}
		text.WriteString(movePaths(part, temporary))
		for range strings.Count(part, "\n") {
			stepOfLine = append(stepOfLine, i)
		}
	}
	return text.String(), stepOfLine
}

// movePaths keeps local paths inside the file's folder, and gives the warehouse and the temporary folder one name each.
// Under hive.test.mode, Hive looks for exports in the temporary folder.
func movePaths(script, temporary string) string {
	script = realPath.ReplaceAllString(strings.ReplaceAll(script, "pfile:", "file:"), "${1}"+temporary+"/$2")
	return builtPath.ReplaceAllStringFunc(script, func(path string) string {
		return path[:1] + map[string]string{"tmp/": temporary + "/", "warehouse/": "/user/hive/warehouse/"}[path[len(" target/"):]]
	})
}

// options passes on the suite's hive-site.xml, but for what sets up its harness.
func (r *runner) options(engine string) ([]string, error) {
	if engine == "spark" {
		engine = "spark/standalone"
	}
	content, err := os.ReadFile(filepath.Join(r.checkout, "data", "conf", engine, "hive-site.xml"))
	if err != nil {
		return nil, err
	}
	options := []string{"hive", "-S", "--hiveconf", "hive.cli.errors.ignore=true"}
	err = settings.ReadSite("hive-site.xml", bytes.NewReader(content), func(name, value string) {
		if setting := name + "=" + value; !needsHarness.MatchString(setting) {
			options = append(options, "--hiveconf", setting)
		}
	})
	return options, err
}

// divide gives an error that names no line of the script to the step of the error before it.
func divide(stdout, stderr string, stepOfLine []int, steps int) []outcome {
	outcomes, outputs := make([]outcome, steps), strings.Split(stdout, mark+" is undefined\n")
	for i := range min(steps, len(outputs)) {
		outcomes[i].output = splitLines(outputs[i])
	}
	finished, at := len(outputs)-1, 0
	for _, match := range failure.FindAllStringSubmatch(stderr, -1) {
		if line, err := strconv.Atoi(match[1]); err == nil {
			at = stepOfLine[min(line, len(stepOfLine)-1)]
		} else if finished < steps {
			at = finished
		}
		if outcomes[at].failure == "" {
			_, message, _ := strings.Cut(match[0], match[2]+": ")
			outcomes[at].failure = match[2] + ": " + message
		}
	}
	for i := finished; i < steps; i++ {
		if outcomes[i].failure == "" {
			outcomes[i].failure = "stopped: sengi crashed or ran out of time"
		}
	}
	return outcomes
}
