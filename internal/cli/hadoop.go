package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/fsshell"
)

// launcherCommands lists those that a script such as bin/hadoop has in sengi, and the original's others.
func launcherCommands(name string) (own, refused string) {
	switch name {
	case "hdfs":
		return "dfs dfsadmin fsck getconf", `balancer cacheadmin crypto debug diskbalancer ec envvars fetchdt
			groups haadmin jmxget journalnode lsSnapshottableDir mover oev oiv snapshotDiff storagepolicies zkfc`
	case "mapred":
		return "streaming job jar distcp fs", `archive envvars pipes queue`
	case "yarn":
		return "jar application app node", `applicationattempt cluster container daemonlog envvars logs queue rmadmin top`
	}
	return "fs dfs jar distcp job dfsadmin fsck", `archive checknative conftest credential daemonlog distch
		dtutil envvars gridmix jnipath kdiag kerbname key kms pipes queue s3guard trace`
}

// subcommand runs one of a launcher's own commands.
func (inv *Invocation) subcommand(command string, args []string) int {
	shell := fsshell.Shell{Storage: inv.Storage, Stdin: inv.Stdin, Stdout: inv.Stdout, Stderr: inv.Stderr}
	if dir := inv.Getenv("HADOOP_CONF_DIR"); dir != "" {
		shell.SiteDir = inv.Path(dir)
	}
	var code int
	switch command {
	case "jar":
		return inv.jar(args)
	case "streaming":
		return inv.streaming(args)
	case "job":
		return inv.mapredJob(args)
	case "application", "app":
		return inv.yarnApplication(args)
	case "node":
		return inv.yarnNode(args)
	case "getconf":
		return inv.getConf(args)
	case "distcp":
		code = shell.DistCp(inv.Context, inv.Settings.Threads, args)
	case "dfsadmin":
		code = shell.Admin(inv.Context, args)
	case "fsck":
		code = shell.Check(inv.Context, args)
	default:
		code = shell.Run(inv.Context, args)
	}
	if err := inv.Context.Err(); err != nil && code != 0 {
		return inv.Fail(err, code)
	}
	return code
}

// runLauncher is hadoop, hdfs, mapred or yarn.
func runLauncher(inv *Invocation) int {
	own, refused := launcherCommands(inv.Name)
	usage := fmt.Sprintf("Usage: %s COMMAND [arguments]\nCommands: %s classpath version", inv.Name, own)
	options := []string{"--loglevel", "--config", "--daemon", "--workers", "--help", "-help", "-h"}
	args := inv.Args
	for len(args) > 0 {
		switch command := plainOption(args[0], func(option string) bool { return slices.Contains(options, option) }); {
		case slices.Contains(strings.Fields(own), command):
			if inv.Name == "hadoop" && command == "dfs" {
				fmt.Fprintln(inv.Stderr, "WARNING: hadoop dfs is deprecated. Use hdfs dfs.")
			}
			return inv.subcommand(command, args[1:])
		case command == "--daemon" && len(args) > 2:
			return inv.daemon(args[1])
		case command == "--workers":
			args = args[1:]
		case slices.Contains(strings.Fields(daemons), command):
			return inv.foregroundDaemon(args[1:])
		case command == "classpath":
			return inv.classPath(args[1:])
		case command == "version":
			// Scripts read the release from the first line.
			fmt.Fprintf(inv.Stdout, "Hadoop 3.3.6\nThis is sengi %s, which follows that release.\n", version())
			return 0
		case command == "--loglevel" && len(args) > 1:
			args = args[2:]
		case command == "--config":
			return inv.Fail(diag.New(diag.Unsupported, "%s --config", inv.Name).WithHint("sengi reaches a cluster only by its own settings: SENGI_REMOTE, SENGI_HADOOP_CONF and SENGI_FS."), 1)
		case command == "--help", command == "-help", command == "-h", command == "help":
			fmt.Fprintln(inv.Stdout, usage)
			return 0
		case slices.Contains(strings.Fields(refused), command):
			return inv.Fail(diag.New(diag.Unsupported, "this version of sengi has no `%s %s`", inv.Name, command).WithHint("%s", usage), 1)
		case inv.namesClass(command, "HADOOP_CLASSPATH"):
			return inv.javaClass(args)
		default:
			return inv.Fail(diag.Errorf("%s is not a command of %s", command, inv.Name).WithHint("%s", usage), 1)
		}
	}
	fmt.Fprintln(inv.Stderr, usage)
	return 1
}
