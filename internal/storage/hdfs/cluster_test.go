//go:build peers

package hdfs_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

const blockSize = 2 << 20

var started []*minicluster.Cluster

func shared(options minicluster.Options, properties ...string) func(*testing.T) cluster {
	options.Properties = append([]string{fmt.Sprint("dfs.blocksize=", blockSize), "dfs.ls.limit=3", "dfs.client.retry.window.base=10", "dfs.client.failover.sleep.max.millis=100"}, properties...)
	start := sync.OnceValues(func() (*minicluster.Cluster, error) {
		c, err := minicluster.Start(options)
		if err == nil {
			started = append(started, c)
		}
		return c, err
	})
	return func(t *testing.T) cluster {
		t.Helper()
		c, err := start()
		if err != nil {
			t.Fatal(err)
		}
		return cluster{c, t}
	}
}

// The tests take turns, since some stop datanodes.
var (
	// Five datanodes hold a file of the policy RS-3-2.
	plainCluster  = shared(minicluster.Options{DataNodes: 5, HA: true}, "dfs.replication=2", "fs.trash.interval=90", "dfs.namenode.redundancy.considerLoad=false")
	secureCluster = shared(minicluster.Options{Kerberos: true, TLS: true},
		"hadoop.rpc.protection=authentication,integrity,privacy", "dfs.data.transfer.protection=authentication,integrity,privacy",
		"dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding", "hadoop.proxyuser.analyst.hosts=*", "hadoop.proxyuser.analyst.users=report")
)

func TestMain(m *testing.M) {
	m.Run()
	for _, c := range started {
		c.Close()
	}
}

type cluster struct {
	*minicluster.Cluster
	t *testing.T
}

func (c cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c cluster) shell(args ...string) string {
	c.t.Helper()
	return c.MustShell(c.t, args...)
}

func (c cluster) tool(class string, args ...string) string {
	c.t.Helper()
	output, err := c.Tool("org.apache.hadoop."+class, args...)
	c.must(err)
	return output
}

// subject reaches the cluster by a scheme. Each change is NAME=VALUE: a variable if it is in capitals, and else a property.
func (c cluster) subject(scheme string, changes ...string) storagetest.Subject {
	properties := map[string]string{}
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		text, err := os.ReadFile(filepath.Join(c.ConfDir, name))
		c.must(err)
		c.must(settings.ReadSite(name, bytes.NewReader(text), func(name, value string) { properties[name] = value }))
	}
	root := strings.Replace(c.URI, "hdfs", scheme, 1)
	if web := properties[map[string]string{"webhdfs": "dfs.namenode.http-address", "swebhdfs": "dfs.namenode.https-address"}[scheme]]; web != "" {
		root = scheme + "://" + web
	}
	conf := c.t.TempDir()
	c.must(os.CopyFS(conf, os.DirFS(c.ConfDir)))
	c.must(os.Remove(filepath.Join(conf, "hdfs-site.xml")))
	// Every place where Kerberos looks is the test's own.
	env := map[string]string{"SENGI_REMOTE": root, "SENGI_HADOOP_CONF": conf, "HADOOP_USER_NAME": minicluster.User, "KRB5_CONFIG": c.Krb5Conf, "KRB5CCNAME": c.TicketCache}
	for _, change := range changes {
		if name, value, _ := strings.Cut(change, "="); name == strings.ToUpper(name) {
			env[name] = value
		} else {
			properties[name] = value
		}
	}
	site := "<configuration>"
	for name, value := range properties {
		site += "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	c.must(os.WriteFile(filepath.Join(conf, "core-site.xml"), []byte(site+"</configuration>"), 0o666))
	return storagetest.Subject{Dir: root + "/tmp", Env: env, Drivers: drivers.All(), Traces: func(uri string) ([]string, error) {
		found, err := c.Shell("-find", storage.PathOf(uri), "-name", ".sengi-*")
		return strings.Fields(found), err
	}}
}

// fixture gives a new folder, and its path for Hadoop's own tools.
func (c cluster) fixture(scheme string, changes ...string) (*storagetest.Fixture, string) {
	f := storagetest.New(c.t, c.subject(scheme, changes...))
	return f, storage.PathOf(f.Dir)
}

// asSuperuser is for a cluster without Kerberos.
func (c cluster) asSuperuser() string {
	login, err := user.Current()
	c.must(err)
	return "HADOOP_USER_NAME=" + login.Username
}

// put has Hadoop's client write a file.
func (c cluster) put(path, content string, options ...string) {
	c.t.Helper()
	local := filepath.Join(c.t.TempDir(), "content")
	c.must(os.WriteFile(local, []byte(content), 0o666))
	c.shell(append(options, "-put", local, path)...)
}

// expect has Hadoop's client read a file.
func (c cluster) expect(path, want string) {
	c.t.Helper()
	same(c.t, "Hadoop's client", c.shell("-cat", path), want)
}

// holders lists the datanodes that have a file's first block.
func (c cluster) holders(path string) []int {
	nodes, err := c.Holders(path, 0)
	c.must(err)
	return nodes
}

// stop keeps datanodes down until the test ends.
func (c cluster) stop(nodes ...int) {
	c.t.Cleanup(func() { c.must(c.RestartDataNodes()) })
	for _, node := range nodes {
		c.must(c.StopDataNode(node))
	}
}

func same(t *testing.T, reader, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s read %d bytes, which are not the %d that were written", reader, len(got), len(want))
	}
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

func readAll(f *storagetest.Fixture, name string) error {
	file, err := f.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, io.NewSectionReader(file, 0, file.Size()))
	return err
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, want one with %q", err, words)
	}
}
