// Package minicluster runs Hadoop's own HDFS, YARN and KDC on loopback, in one JVM, for tests under the build tag
// "peers" and for benchmarks. `make hadoop-peer` installs them.
package minicluster

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// User is an ordinary user, who owns /user/analyst. /tmp and /user are open to all. The superuser is the login, or hdfs under Kerberos.
const User = "analyst"

// Options choose what to start.
type Options struct {
	// DataNodes is 1 unless set. Files have that many replicas, up to 3.
	DataNodes int
	// HA starts two namenodes, as hdfs://mini.
	HA       bool
	Kerberos bool
	// KDCOnly, beside Kerberos, starts no HDFS.
	KDCOnly bool
	// TLS adds HTTPS beside HTTP.
	TLS bool
	// YARN adds one node manager and a history server. It does not go with Kerberos.
	YARN bool
	// Properties are NAME=VALUE pairs, for servers and clients alike.
	Properties []string
	// FullSpeed gives the JVM its optimizing compiler, for benchmarks.
	FullSpeed bool
}

// Cluster is a running minicluster. It ends with Close, or with this process.
type Cluster struct {
	// URI is fs.defaultFS.
	URI string
	// ConfDir is what HADOOP_CONF_DIR would name.
	ConfDir string
	// ClassPath has Hadoop's jars and ConfDir, for starting a Java client.
	ClassPath string
	// These are set under Kerberos, and are all User's.
	Krb5Conf, Principal, Keytab, TicketCache string
	// ServiceKeytab has the keys of hdfs/localhost, HTTP/localhost and hive/localhost, in the realm EXAMPLE.COM.
	ServiceKeytab string

	dir      string
	jvm      *exec.Cmd
	mutex    sync.Mutex
	requests io.WriteCloser
	replies  *bufio.Reader
}

// Start takes some seconds, so a package's tests should share one cluster.
func Start(options Options) (*Cluster, error) {
	jars := os.Getenv("HADOOP_PEER")
	if jars == "" {
		return nil, errors.New("HADOOP_PEER is not set: run the tests with `make test`")
	}
	dir, err := os.MkdirTemp("", "minicluster")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, ConfDir: filepath.Join(dir, "conf")}
	jars = filepath.Join(jars, "*")
	c.ClassPath = c.ConfDir + string(os.PathListSeparator) + jars
	if options.Kerberos {
		c.Krb5Conf, c.Principal = filepath.Join(c.ConfDir, "krb5.conf"), User+"@EXAMPLE.COM"
		c.Keytab, c.TicketCache = filepath.Join(dir, "user.keytab"), filepath.Join(dir, "user.ccache")
		c.ServiceKeytab = filepath.Join(dir, "hdfs.keytab")
	}
	if err = c.launch(jars, options); err == nil {
		c.URI, err = c.request("uri")
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// StartFor starts a cluster that ends with the test.
func StartFor(t testing.TB, options Options) *Cluster {
	t.Helper()
	c, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func (c *Cluster) launch(jars string, options Options) error {
	classes, hosts := filepath.Join(c.dir, "classes"), filepath.Join(c.dir, "hosts")
	const logging = "log4j.rootLogger=WARN,log\nlog4j.appender.log=org.apache.log4j.ConsoleAppender\nlog4j.appender.log.Target=System.err\n" +
		"log4j.appender.log.layout=org.apache.log4j.SimpleLayout\n"
	// YARN listens on the machine's name, which this makes a name of loopback.
	host, err := os.Hostname()
	if err := errors.Join(err, os.WriteFile(hosts, []byte("127.0.0.1 localhost "+host+"\n"), 0o666)); err != nil {
		return err
	}
	for _, dir := range []string{classes, c.ConfDir} {
		if err := errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, "log4j.properties"), []byte(logging), 0o666)); err != nil {
			return err
		}
	}
	args := []string{"-XX:+UseSerialGC", "-Xmx2g", "-Djdk.net.hosts.file=" + hosts, "-Djava.net.preferIPv4Stack=true", "-Djava.io.tmpdir=" + c.dir,
		"-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classes + string(os.PathListSeparator) + jars}
	if !options.FullSpeed {
		args = append(args, "-XX:TieredStopAtLevel=1")
	}
	args = append(args, "MiniCluster", c.dir, strconv.Itoa(max(options.DataNodes, 1)))
	features := map[string]bool{"ha": options.HA, "kerberos": options.Kerberos, "kdc-only": options.KDCOnly, "tls": options.TLS, "yarn": options.YARN}
	for feature, wanted := range features {
		if wanted {
			args = append(args, feature)
		}
	}
	log, err := os.Create(c.LogFile())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	jvm := exec.Command("java", append(args, options.Properties...)...)
	jvm.Dir, jvm.Stderr = c.dir, log
	// A container's script starts $JAVA_HOME/bin/java.
	if java, err := filepath.EvalSymlinks(jvm.Path); err == nil {
		jvm.Env = append(os.Environ(), "JAVA_HOME="+filepath.Dir(filepath.Dir(java)))
	}
	if c.requests, err = jvm.StdinPipe(); err != nil {
		return err
	}
	replies, err := jvm.StdoutPipe()
	if err != nil {
		return err
	}
	c.jvm, c.replies = jvm, bufio.NewReader(replies)
	return jvm.Start()
}

// LogFile has the servers' warnings.
func (c *Cluster) LogFile() string { return filepath.Join(c.dir, "log") }

// Close stops the cluster and deletes its files.
func (c *Cluster) Close() {
	if c.jvm != nil && c.jvm.Process != nil {
		_ = c.jvm.Process.Kill()
		_ = c.jvm.Wait()
	}
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) request(words ...string) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var status, outputSize, errorSize int
	_, err := fmt.Fprintln(c.requests, strings.Join(words, "\t"))
	if err == nil {
		_, err = fmt.Fscanf(c.replies, "%d %d %d\n", &status, &outputSize, &errorSize)
	}
	reply := make([]byte, outputSize+errorSize)
	if err == nil {
		_, err = io.ReadFull(c.replies, reply)
	}
	if err != nil {
		log, _ := os.ReadFile(c.LogFile())
		return "", fmt.Errorf("the minicluster has stopped (%w):\n%s", err, log[max(0, len(log)-8000):])
	}
	if status != 0 {
		err = fmt.Errorf("%s: status %d: %s", strings.Join(words, " "), status, reply[outputSize:])
	}
	return string(reply[:outputSize]), err
}

// Tool runs a class that implements Hadoop's Tool in the cluster's JVM, as the superuser, and returns what it prints.
// No argument may hold a tab or a line break.
func (c *Cluster) Tool(class string, args ...string) (string, error) {
	return c.request(append([]string{"tool", class}, args...)...)
}

// Shell runs Hadoop's own `hadoop fs`.
func (c *Cluster) Shell(args ...string) (string, error) {
	return c.Tool("org.apache.hadoop.fs.FsShell", args...)
}

// MustShell is Shell for a command that has to succeed.
func (c *Cluster) MustShell(t testing.TB, args ...string) string {
	t.Helper()
	output, err := c.Shell(args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func (c *Cluster) do(words ...string) error {
	_, err := c.request(words...)
	return err
}

// StopDataNode stops one, counted from 0. The namenode goes on offering it, as it does for ten minutes after a real death.
func (c *Cluster) StopDataNode(index int) error { return c.do("stop", strconv.Itoa(index)) }

// RestartDataNodes brings back those that were stopped.
func (c *Cluster) RestartDataNodes() error { return c.do("restart") }

// FailOver makes the other namenode the active one.
func (c *Cluster) FailOver() error { return c.do("failover") }

// Holders lists the datanodes that have a file's block, counted from 0.
func (c *Cluster) Holders(path string, block int) (nodes []int, err error) {
	output, err := c.request("holders", path, strconv.Itoa(block))
	for word := range strings.FieldsSeq(output) {
		node, _ := strconv.Atoi(word)
		nodes = append(nodes, node)
	}
	return nodes, err
}

// Corrupt damages one datanode's replica of a file's block.
func (c *Cluster) Corrupt(path string, block, node int) error {
	return c.do("corrupt", path, strconv.Itoa(block), strconv.Itoa(node))
}

// WriteTokens saves a delegation token of User's, as YARN does for a task in HADOOP_TOKEN_FILE_LOCATION.
func (c *Cluster) WriteTokens(file string) error { return c.do("tokens", file) }

// CreateZone makes an empty folder an encryption zone.
func (c *Cluster) CreateZone(path string) error { return c.do("zone", path) }
