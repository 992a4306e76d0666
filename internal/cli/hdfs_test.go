//go:build peers && linux

package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
)

// TestHDFS runs jobs on Hadoop's minicluster. $D is a folder there for one test, and `original` is Hadoop's own `hadoop fs`.
func TestHDFS(t *testing.T) {
	t.Parallel()
	cluster := minicluster.StartFor(t, minicluster.Options{DataNodes: 2, Properties: []string{"fs.trash.interval=60", "dfs.blocksize=1m"}})
	params := testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("CLUSTER", cluster.URI)
			env.Setenv("SENGI_FS", cluster.URI)
			env.Setenv("SENGI_HADOOP_CONF", cluster.ConfDir)
			env.Setenv("HADOOP_USER_NAME", minicluster.User)
			env.Setenv("SENGI_JARS", os.Getenv("APACHE_JARS"))
			env.Setenv("D", "/tmp/"+rand.Text())
			return variant{}.setUp(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"original": func(ts *testscript.TestScript, _ bool, args []string) {
				output, err := cluster.Shell(args...)
				ts.Check(err)
				fmt.Fprint(ts.Stdout(), output)
			},
			// agree runs one file command in both shells.
			"agree": func(ts *testscript.TestScript, _ bool, args []string) {
				want, err := cluster.Shell(args...)
				ts.Check(err)
				ts.Check(ts.Exec("sengi", append([]string{"hadoop", "fs"}, args...)...))
				if got := ts.ReadFile("stdout"); got != want {
					ts.Fatalf("sengi printed\n%s\nand Hadoop\n%s", got, want)
				}
			},
			"quota": func(ts *testscript.TestScript, _ bool, args []string) {
				_, err := cluster.Tool("org.apache.hadoop.hdfs.tools.DFSAdmin", args...)
				ts.Check(err)
			},
			"zone": func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(cluster.CreateZone(args[0])) },
			"stopnode": func(ts *testscript.TestScript, _ bool, args []string) {
				node, err := strconv.Atoi(args[0])
				ts.Check(errors.Join(err, cluster.StopDataNode(node)))
			},
			"restartnodes": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(cluster.RestartDataNodes()) },
		},
	}
	// The scripts of one folder run side by side, and those that stop a datanode must be alone.
	for _, params.Dir = range []string{"testdata/peers/hdfs", "testdata/peers/hdfs/alone"} {
		t.Run(filepath.Base(params.Dir), func(t *testing.T) { testscript.Run(t, params) })
	}
}
