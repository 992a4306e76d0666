//go:build peers && linux

package cli

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
)

// otherMachines has sengi treat the shared application as a real cluster, whose tasks cannot see its home. Nothing connects to the address.
const otherMachines = "SENGI_SPARK_MASTER=spark://127.0.0.1:1"

// countWithRetry holds back the last reducer until other tasks have begun to write, and then fails its first attempt.
func (j clusterJob) countWithRetry(begun func() bool) {
	j.Helper()
	command := j.command(j.streaming(`if [ $mapreduce_task_partition = 3 ]; then
	for i in $(seq 1800); do [ -e $MARKS/go ] || sleep 0.1; done
	mkdir $MARKS/once && exit 1
fi`)...)
	if err := command.Start(); err != nil {
		j.Fatal(err)
	}
	j.await("a task to write", begun)
	if files := j.run("hadoop", "fs", "-ls", "-C"); files != "in\n" {
		j.Errorf("before the commit, the files are\n%s", files)
	}
	j.write("go", "")
	if err := command.Wait(); err != nil || strings.Contains(fmt.Sprint(command.Stderr), "tasks cannot") {
		j.Fatal(err, command.Stderr)
	}
	j.checkCounts()
}

func testSparkOnHDFS(t *testing.T, env []string) {
	c := minicluster.StartFor(t, minicluster.Options{})
	env = append(slices.Clip(env), "SENGI_FS="+c.URI, "SENGI_HADOOP_CONF="+c.ConfDir, "HADOOP_USER_NAME="+minicluster.User)
	const home = "/user/" + minicluster.User
	listing := func() string { return c.MustShell(t, "-ls", "-R", "/") }
	j := newClusterJob(t, append(env, "SENGI_REMOTE="+c.URI, otherMachines)...)
	j.countWithRetry(func() bool { return strings.Contains(listing(), "/part-") })
	before := listing()
	if lines := c.MustShell(t, "-cat", home+"/out/*"); strings.Count(lines, " 20 key ") != 100 || strings.Count(before, "/part-") != 4 || strings.Contains(before, ".sengi") {
		t.Errorf("Hadoop lists\n%s\nand reads\n%s", before, lines)
	}

	// The second job reads what the first has put in the place of the cluster's files.
	j = newClusterJob(t, append(env, "SENGI_SHADOW="+c.URI)...)
	got := j.run("pig", "-e", `rmf out; a = load 'in'; b = filter a by $0 == 'key 7'; store b into 'out'; exec;
		c = group (load 'out') all; d = foreach c generate COUNT($1); dump d;`)
	if after := listing(); got != "(20)\n" || after != before {
		t.Errorf("under a shadow mount, the job gave %q and left\n%s", got, after)
	}
}

func testSparkOnS3(t *testing.T, env []string, endpoint, sparkDir string) {
	server, err := url.Parse(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	var begun, ended atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(server)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); strings.Contains(r.URL.Path, "/out/part-") && query.Has("uploads") {
			begun.Add(1)
		} else if strings.Contains(r.URL.Path, "/out/part-") && query.Has("uploadId") && r.Method == http.MethodPost {
			ended.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()
	j := newClusterJob(t, append(slices.Clip(env), "SENGI_FS="+s3test.Root, otherMachines)...)
	for name, value := range s3test.Env(front.URL) {
		j.env = append(j.env, name+"="+value)
	}
	j.run("hadoop", "fs", "-mkdir", "-p", ".")
	if j.countWithRetry(func() bool { return begun.Load() > 0 }); ended.Load() != 4 {
		t.Errorf("of %d uploads, %d were completed", begun.Load(), ended.Load())
	}

	// This fails in each attempt, on the line that has the key. The user sees that line, and what the program said.
	j.env = append(j.env, "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
	failing := j.command("pig", "-e", "set fs.s3a.access.key '"+s3test.AccessKey+"'; set fs.s3a.secret.key '"+s3test.SecretKey+"'; a = stream (load 'in') through `ls /no/such`; dump a;")
	if failing.Run() == nil || !regexp.MustCompile(`(?s)a = stream.*No such file`).MatchString(fmt.Sprint(failing.Stderr)) {
		t.Errorf("the failing job said\n%s", failing.Stderr)
	}
	logs, _ := filepath.Glob(filepath.Join(sparkDir, "spark/work/*/*/std*"))
	var all []byte
	for _, name := range append(logs, filepath.Join(sparkDir, "driver.log")) {
		text, _ := os.ReadFile(name)
		all = append(all, text...)
	}
	if !bytes.Contains(all, []byte("ls /no/such`")) {
		t.Errorf("the failure is in none of %q", logs)
	}
	for _, key := range []string{s3test.SecretKey, hex.EncodeToString([]byte(s3test.SecretKey))} {
		if bytes.Contains(all, []byte(key)) {
			t.Errorf("Spark's logs hold %s", key)
		}
	}
}
