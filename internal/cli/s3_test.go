//go:build peers && linux

package cli

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
)

var s3Every = flag.Int("s3-every", 12, "run one in this many of the whole-job tests on S3")

// TestS3 runs jobs on SeaweedFS. $S3 is a folder there for one test.
func TestS3(t *testing.T) {
	endpoint := s3test.Seaweed(t)
	t.Parallel()
	run := func(t *testing.T, params testscript.Params, more func(*testscript.Env) error) {
		params.Cmds = map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "unescape": unescape, "transcript": transcript, "cmpsteady": cmpSteady, "slay": slay,
		}
		params.Setup = func(env *testscript.Env) error {
			for name, value := range s3test.Env(endpoint) {
				env.Setenv(name, value)
			}
			env.Setenv("S3", s3test.Root+"/"+strings.ToLower(rand.Text()[:8]))
			if err := (variant{}).setUp(env); err != nil {
				return err
			}
			return more(env)
		}
		testscript.Run(t, params)
	}
	t.Run("bucket", func(t *testing.T) {
		run(t, testscript.Params{Dir: "testdata/peers/s3"}, func(env *testscript.Env) error {
			env.Setenv("SENGI_JARS", os.Getenv("APACHE_JARS"))
			env.Setenv("S3A_PEER", os.Getenv("S3A_PEER"))
			env.Setenv("HADOOP_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
			return nil
		})
	})
	// The jobs of TestJobs that never look behind the sandbox, nor show its name or what only HDFS has, must not notice a bucket in its place.
	knowsSandbox := regexp.MustCompile(`SANDBOX|SENGI_HOME|\.sengi|hdfs:|supergroup|rw-r--r--|-appendToFile|-truncate|<r \d>`)
	for folder := range strings.FieldsSeq("pig hive jaql mapreduce sqoop mahout") {
		all, _ := filepath.Glob("testdata/" + folder + "/*.txtar")
		var files []string
		fitting := 0
		for _, name := range all {
			if text, err := os.ReadFile(name); err != nil {
				t.Fatal(err)
			} else if !knowsSandbox.Match(text) {
				if fitting++; (fitting-1)%*s3Every == 0 {
					files = append(files, name)
				}
			}
		}
		if len(files) == 0 {
			continue
		}
		t.Run("sandbox/"+folder, func(t *testing.T) { run(t, testscript.Params{Files: files}, mountBucket) })
	}
}

func mountBucket(env *testscript.Env) error {
	home, bucket := env.Getenv("SENGI_HOME"), env.Getenv("S3")
	if err := os.MkdirAll(home, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, "[mounts]\n'hdfs:///' = '%s'\n'hdfs://sandbox' = '%[1]s'\n", bucket), 0o666); err != nil {
		return err
	}
	var said strings.Builder
	if Run(&Invocation{Context: context.Background(), Name: "hadoop", Args: []string{"fs", "-mkdir", "-p", "/tmp", "/user/alice"}, Env: env.Vars, Dir: env.WorkDir, Stdout: &said, Stderr: &said}) != 0 {
		return fmt.Errorf("cannot make the usual folders: %s", &said)
	}
	return nil
}
