//go:build peers

package metastore_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/tool/migrate/migratetest"
)

// hive is Hive 2.3 with its metastore: testdata/Metastore.java. It ends with the test.
type hive struct {
	// dir has the warehouse.
	dir, log string
	commands io.Writer
	replies  *bufio.Reader
}

// classPath joins Hive's and Hadoop's jars with those of the metastore's database, which Spark has.
func classPath(t *testing.T) []string {
	apache, spark := os.Getenv("APACHE_JARS"), os.Getenv("SPARK_PEER_HOME")
	path := []string{apache + "/hive/*", apache + "/hadoop/*"}
	for pattern := range strings.FieldsSeq("derby datanucleus *jdo Hikari libfb303 commons-dbcp commons-pool javolution jta transaction-api ST4") {
		jars, _ := filepath.Glob(spark + "/jars/" + pattern + "*.jar")
		if path = append(path, jars...); len(jars) == 0 || apache == "" {
			t.Fatalf("no %s among Spark's jars, or APACHE_JARS is not set: run the tests with `make test`", pattern)
		}
	}
	return path
}

func startHive(t *testing.T) *hive {
	h, work := &hive{dir: t.TempDir()}, t.TempDir()
	site := "<configuration>"
	for name, value := range map[string]string{
		"javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true", "javax.jdo.option.ConnectionDriverName": "org.apache.derby.jdbc.EmbeddedDriver",
		"datanucleus.schema.autoCreateAll": "true", "datanucleus.connectionPoolingType": "HikariCP", "hive.metastore.schema.verification": "false",
		"hive.cbo.enable": "false", "hive.exec.dynamic.partition.mode": "nonstrict", "hive.exec.counters.pull.interval": "20", "hive.merge.mapfiles": "false",
		"hive.exec.scratchdir": work + "/scratch", "hadoop.tmp.dir": work + "/hadoop",
	} {
		site += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
	}
	migratetest.Write(t, work+"/hive-site.xml", site+"</configuration>")
	migratetest.Write(t, work+"/log4j.properties", "log4j.rootLogger=ERROR,log\nlog4j.appender.log=org.apache.log4j.ConsoleAppender\nlog4j.appender.log.layout=org.apache.log4j.SimpleLayout\n")
	migratetest.Write(t, work+"/hosts", "127.0.0.1 localhost "+must(os.Hostname())+"\n")
	path := strings.Join(append(classPath(t), work), string(os.PathListSeparator))
	if output, err := exec.Command("javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp", path, "-d", work, "testdata/Metastore.java").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	args := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Djava.io.tmpdir=" + work, "-Djdk.net.hosts.file=" + work + "/hosts", "-cp", path}
	for name := range strings.FieldsSeq("io lang net nio util util.concurrent util.concurrent.atomic util.regex") {
		args = append(args, "--add-opens=java.base/java."+name+"=ALL-UNNAMED")
	}
	h.log = work + "/log"
	jvm, log := exec.Command("java", append(args, "Metastore", h.dir)...), must(os.Create(h.log))
	jvm.Dir, jvm.Stderr, jvm.Env = work, log, append(os.Environ(), "LC_ALL=C.UTF-8")
	commands := must(jvm.StdinPipe())
	if h.commands, h.replies = commands, bufio.NewReader(must(jvm.StdoutPipe())); jvm.Start() != nil {
		t.Fatal("cannot start java")
	}
	t.Cleanup(func() {
		if err := errors.Join(commands.Close(), jvm.Wait(), log.Close()); err != nil {
			t.Error(err)
		}
	})
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// run takes a command on each line, and returns the rows of all.
func (h *hive) run(t *testing.T, script string) (rows string) {
	t.Helper()
	for command := range strings.Lines(script) {
		fmt.Fprintln(h.commands, strings.TrimSpace(command))
		for {
			row, err := h.replies.ReadString('\n')
			if err != nil || row == "=error\n" {
				log := must(os.ReadFile(h.log))
				t.Fatalf("%s: %v\n%s", command, err, log[max(0, len(log)-8000):])
			} else if row == "=ok\n" {
				break
			}
			rows += row
		}
	}
	return rows
}

// listen starts a server with some transport, and returns its URI.
func (h *hive) listen(t *testing.T, command string) string {
	return "thrift://localhost:" + strings.TrimSpace(h.run(t, command))
}
