package yarn

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/cluster/launch"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
)

// client is the cluster's own hadoop command.
type client struct {
	host         process.Command
	hadoop       string
	streamingJar string
	// options are the user's generic ones.
	options []string
	binary  launch.Binary
}

func findClient(config *settings.Settings, host process.Command) (c *client, err error) {
	c = &client{host: host}
	if c.options, err = launch.Options(config.YarnOptions, "SENGI_YARN_OPTIONS", "a file that -conf names"); cmp.Or(launch.Supported("yarn"), err) != nil {
		return nil, cmp.Or(launch.Supported("yarn"), err)
	}
	// The client's log is the only sign of a job's name and progress.
	c.host.Env = launch.RealEnv(config.Home, host.Env).With("HADOOP_ROOT_LOGGER=INFO,console")
	if config.HadoopConf != "" {
		c.host.Env = c.host.Env.With("HADOOP_CONF_DIR=" + config.HadoopConf)
	}
	installs := slices.Concat(config.Jars, jvm.Installs(c.host.Env))
	if c.hadoop = findHadoop(installs, c.host.Env); c.hadoop == "" {
		return nil, diag.Errorf("the engine yarn needs the cluster's own hadoop command, and none was found").WithHint("Set HADOOP_HOME, or put it on the PATH.")
	}
	if real, err := filepath.EvalSymlinks(c.hadoop); err == nil {
		installs = append(installs, filepath.Dir(filepath.Dir(real)))
	}
	if c.streamingJar = findStreaming(installs); c.streamingJar == "" {
		return nil, diag.Errorf("the engine yarn needs hadoop-streaming.jar, and none was found beside %s", c.hadoop).WithHint("Add its folder to SENGI_JARS.")
	}
	if c.binary, err = launch.FindBinary(config); err == nil && c.binary.Platform == "" {
		err = c.binary.Misfit("")
	}
	return c, err
}

// findHadoop passes over the links that `sengi link` makes.
func findHadoop(installs []string, env process.Env) string {
	var folders []string
	for _, install := range installs {
		folders = append(folders, filepath.Join(install, "bin"))
	}
	for _, folder := range append(folders, filepath.SplitList(env.Get("PATH"))...) {
		program := (process.Env{"PATH=" + folder}).Find("hadoop")
		if real, err := filepath.EvalSymlinks(program); program != "" && err == nil && !strings.HasPrefix(filepath.Base(real), "sengi") {
			return program
		}
	}
	return ""
}

// findStreaming knows the layouts of Apache's tarball, and of the packages that put hadoop-mapreduce beside hadoop.
func findStreaming(installs []string) string {
	for _, install := range installs {
		for _, folder := range []string{".", "share/hadoop/tools/lib", "../hadoop-mapreduce", "lib/hadoop-mapreduce"} {
			for _, jar := range jvm.Expand([]string{filepath.Join(install, folder, "*")}, "") {
				if name := filepath.Base(jar); strings.HasPrefix(name, "hadoop-streaming") && !strings.Contains(name, "sources") {
					if _, err := os.Stat(jar); err == nil {
						return jar
					}
				}
			}
		}
	}
	return ""
}

// defaultSlots stands for a size of cluster that Streaming cannot be asked for.
const defaultSlots = 64

func (c *client) slots() int {
	slots := defaultSlots
	for _, found := range regexp.MustCompile(`\b(?:D)?sengi\.slots=([1-9]\d{0,5})\b`).FindAllStringSubmatch(strings.Join(c.options, " "), -1) {
		slots, _ = strconv.Atoi(found[1])
	}
	return slots
}

// run gives the client's exit code.
func (c *client) run(ctx context.Context, log *launch.Log, args ...string) (int, error) {
	command := c.host
	command.Args = append([]string{c.hadoop}, args...)
	command.Stdin, command.Stdout, command.Stderr, command.Group, command.Tied = nil, log, log, true, true
	return command.Run(ctx)
}

// killWait is how long a cluster has to kill a job.
const killWait = time.Minute

func (c *client) kill(job string) error {
	ctx, cancel := context.WithTimeout(context.Background(), killWait)
	defer cancel()
	var log launch.Log
	if code, err := c.run(ctx, &log, slices.Concat([]string{"org.apache.hadoop.mapred.JobClient"}, c.options, []string{"-kill", job})...); code != 0 || err != nil {
		return diag.New(diag.Warning, "%s may still be running", job).WithHint("%s\nEnd it with the cluster's own `mapred job -kill %s`.", log.Gist(), job)
	}
	return nil
}
