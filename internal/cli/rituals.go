package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// daemonScripts start and stop a cluster's daemons.
const daemonScripts = `start-all.sh stop-all.sh start-dfs.sh stop-dfs.sh start-yarn.sh stop-yarn.sh start-mapred.sh stop-mapred.sh
	start-balancer.sh stop-balancer.sh hadoop-daemon.sh hadoop-daemons.sh yarn-daemon.sh yarn-daemons.sh mr-jobhistory-daemon.sh`

// daemons are the commands that run one in the foreground.
const daemons = "namenode secondarynamenode datanode jobtracker tasktracker resourcemanager nodemanager timelineserver proxyserver historyserver"

func runDaemonScript(inv *Invocation) int {
	verb, _, _ := strings.Cut(inv.Name, "-")
	if at := slices.IndexFunc(inv.Args, func(arg string) bool { return arg == "start" || arg == "stop" || arg == "status" }); at >= 0 {
		verb = inv.Args[at]
	}
	return inv.daemon(verb)
}

// daemon answers a request to start, stop or look for one.
func (inv *Invocation) daemon(verb string) int {
	switch verb {
	case "start", "status":
		fmt.Fprintf(inv.Stdout, "%s: nothing was started. sengi needs no daemons, and is ready for files and jobs.\n", inv.Name)
	case "stop":
		fmt.Fprintf(inv.Stdout, "%s: nothing was stopped. sengi runs no daemons.\n", inv.Name)
	default:
		return inv.Fail(diag.Errorf("%s needs start, stop or status", inv.Name), 1)
	}
	return 0
}

func (inv *Invocation) foregroundDaemon(args []string) int {
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.EqualFold(plainOption(arg, isFormat), "-format") }) {
		return inv.daemon("start")
	}
	fmt.Fprintf(inv.Stdout, "Nothing was formatted or erased: the sandbox, %s, needs no formatting. To start afresh: sengi reset\n", inv.Settings.Home.Sandbox())
	return 0
}

func isFormat(option string) bool { return option == "-format" }

func runSchemaTool(inv *Invocation) int {
	actions := strings.Fields("-initSchema -initSchemaTo -initOrUpgradeSchema -upgradeSchema -upgradeSchemaFrom -info -validate")
	known := func(option string) bool { return slices.Contains(actions, option) }
	if !slices.ContainsFunc(inv.Args, func(arg string) bool { return known(strings.Replace(plainOption(arg, known), "--", "-", 1)) }) {
		return inv.Fail(diag.New(diag.Unsupported, "schematool without one of %s", strings.Join(actions, ", ")), 1)
	}
	fmt.Fprintln(inv.Stdout, "Nothing was changed or checked: sengi creates and upgrades its own catalog, and uses no metastore database.\nschemaTool completed")
	return 0
}

// getConf is `hdfs getconf`. It answers with what holds in sengi, and reads no site file.
func (inv *Invocation) getConf(args []string) int {
	const usage = "Usage: hdfs getconf -namenodes | -secondaryNameNodes | -confKey KEY"
	switch {
	case len(inv.Settings.Remotes) > 0 && inv.Settings.FS != "hdfs:///" && storage.IsRemote(inv.Settings.FS) &&
		(len(args) != 2 || settings.CurrentName(args[1]) != "fs.defaultFS"):
		return inv.Fail(diag.New(diag.Unsupported, "hdfs getconf on a real cluster, but for fs.defaultFS").WithHint("Use Hadoop's own command for that."), 255)
	case len(args) == 1 && (strings.EqualFold(args[0], "-namenodes") || strings.EqualFold(args[0], "-secondaryNameNodes")):
		fmt.Fprintln(inv.Stdout, "localhost")
		return 0
	case len(args) != 2 || !strings.EqualFold(args[0], "-confKey"):
		return inv.Fail(diag.New(diag.Unsupported, "hdfs getconf %s", strings.Join(args, " ")).WithHint("%s", usage), 255)
	}
	root, folder := inv.Settings.FS, storage.LocalURI(inv.Settings.Home.Sandbox())
	if root == "hdfs:///" {
		root = storage.SandboxRoot
	}
	value, ok := map[string]string{
		"fs.defaultFS": root, "fs.default.name": root, "dfs.replication": "1", "dfs.blocksize": "134217728", "dfs.block.size": "134217728",
		"dfs.permissions.enabled": "false", "dfs.permissions.superusergroup": "supergroup", "fs.permissions.umask-mode": "022",
		"hadoop.security.authentication": "simple", "mapreduce.framework.name": "local", "dfs.namenode.acls.enabled": "true",
		"dfs.bytes-per-checksum": "512", "dfs.user.home.dir.prefix": "/user",
	}[args[1]]
	if !ok {
		// The keys for a daemon's folders stay unanswered, since set-up scripts empty those folders.
		return inv.Fail(diag.Errorf("Configuration %s is missing.", args[1]).WithHint("sengi has no such setting. Its files are in %s", folder), 255)
	}
	fmt.Fprintln(inv.Stdout, value)
	return 0
}
