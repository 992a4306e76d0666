package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/cli/zkcli"
	client "github.com/sengi-project/sengi/internal/connector/zookeeper"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/service/zookeeper"
	"github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

func zookeeperService(inv *Invocation) daemon.Service {
	return zookeeper.Service(func() (zookeeper.Config, error) { return inv.zooConfig(inv.zooConfigFile("", "")) })
}

// zooConfigFile finds the zoo.cfg where the original would. It is "" if none was named and there is none.
func (inv *Invocation) zooConfigFile(dir, name string) string {
	dir, name = cmp.Or(dir, inv.Getenv("ZOOCFGDIR")), cmp.Or(name, inv.Getenv("ZOOCFG"))
	named := dir != "" || name != ""
	if home := cmp.Or(inv.Getenv("ZOOKEEPER_HOME"), inv.Getenv("ZK_HOME")); dir == "" && home != "" {
		dir = filepath.Join(home, "conf")
	}
	if name = cmp.Or(name, "zoo.cfg"); name == filepath.Base(name) {
		name = filepath.Join(dir, name)
	}
	if _, err := os.Stat(inv.Path(name)); !named && (dir == "" || err != nil) {
		return ""
	}
	return inv.Path(name)
}

func (inv *Invocation) zooConfig(file string) (zookeeper.Config, error) {
	if file == "" {
		return zookeeper.Defaults()
	}
	properties, err := inv.readProperties(file)
	if err != nil {
		return zookeeper.Config{}, err
	}
	return zookeeper.ReadConfig(properties, inv.Stderr)
}

func runZKServer(inv *Invocation) int {
	args, dir := slices.Clone(inv.Args), ""
	if len(args) > 1 && plainOption(args[0], func(option string) bool { return option == "--config" }) == "--config" {
		dir, args = args[1], args[2:]
	}
	args = append(args, "", "")
	file := inv.zooConfigFile(dir, args[1])
	if file != "" {
		fmt.Fprintln(inv.Stderr, "Using config:", file)
		// The server may be another process, with another working directory.
		inv.Env = append(slices.Clip(inv.Env), "ZOOCFG="+file)
	}
	switch args[0] {
	case "start":
		return startZooKeeper(inv, file)
	case "start-foreground":
		return inv.serve(zookeeper.Name)
	case "stop":
		return stopZooKeeper(inv)
	case "restart":
		return cmp.Or(stopZooKeeper(inv), startZooKeeper(inv, file))
	case "status":
		record, running := daemon.Find(inv.Settings.Home, zookeeper.Name)
		if !running {
			fmt.Fprintln(inv.Stdout, "Error contacting service. It is probably not running.")
			return 1
		}
		_, port, _ := net.SplitHostPort(record.Addresses[zookeeper.Name])
		fmt.Fprintf(inv.Stdout, "Client port found: %s. Client address: localhost. Client SSL: false.\nMode: standalone\n", port)
		return 0
	case "version":
		fmt.Fprintf(inv.Stdout, "sengi, answering as ZooKeeper, version %s\n", wire.Release)
		return 0
	}
	return inv.Fail(diag.Errorf("zkServer.sh needs start, start-foreground, stop, restart, status or version").
		WithHint("Usage: zkServer.sh [--config FOLDER] COMMAND [zoo.cfg]"), 1)
}

func startZooKeeper(inv *Invocation, file string) int {
	if _, err := inv.zooConfig(file); err != nil {
		return inv.Fail(err, 1)
	}
	if record, running := daemon.Find(inv.Settings.Home, zookeeper.Name); running {
		fmt.Fprintf(inv.Stdout, "Starting zookeeper ... already running as process %d.\n", record.PID)
		return 1
	}
	if _, err := daemon.Start(inv.Context, inv.Settings, inv.Env, zookeeper.Name); err != nil {
		fmt.Fprintln(inv.Stdout, "Starting zookeeper ... FAILED TO START")
		return inv.Fail(err, 1)
	}
	fmt.Fprintln(inv.Stdout, "Starting zookeeper ... STARTED")
	return 0
}

func stopZooKeeper(inv *Invocation) int {
	was, err := daemon.Stop(inv.Context, inv.Settings.Home, zookeeper.Name)
	if err != nil {
		return inv.Fail(err, 1)
	}
	fmt.Fprintln(inv.Stdout, "Stopping zookeeper ...", map[bool]string{true: "STOPPED", false: "no zookeeper to stop"}[was])
	return 0
}

func runZKCli(inv *Invocation) int {
	shell := &zkcli.Shell{Stdout: inv.Stdout, Stderr: inv.Stderr, Resolve: inv.zooKeeperFor, Guard: inv.mayChangeZooKeeper}
	defer shell.Close()
	command, err := shell.Start(inv.Context, inv.Args, cmp.Or(inv.Settings.ZooKeeper, "localhost:2181"))
	if err != nil {
		return inv.Fail(err, 1)
	}
	if len(command) > 0 {
		shell.Run(inv.Context, command)
		return shell.ExitCode
	}
	err = prompter{
		history: "zkcli", prompt: shell.Prompt, continuation: shell.Prompt, complete: func(string) bool { return true }, oneLine: zkcli.ForHistory,
		suggest: func(typed string) (int, []string) { return shell.Suggest(inv.Context, typed) },
	}.loop(inv, func(ctx context.Context, line *diag.Source) bool { return shell.RunLine(ctx, line.Text) })
	if err != nil {
		return inv.Fail(err, 1)
	}
	return shell.ExitCode
}

// mayChangeZooKeeper takes what zooKeeperFor gave. A server that the settings do not list is the home's own.
func (inv *Invocation) mayChangeZooKeeper(address string) error {
	servers, _ := client.ParseServers(address)
	cluster, _ := client.ParseServers(inv.Settings.ZooKeeper)
	return inv.Settings.MayWrite("change the ZooKeeper", slices.DeleteFunc(servers, func(server string) bool { return !slices.Contains(cluster, server) })...)
}

// zooKeeperFor turns the servers that a script names into those to dial. Only the settings can name a real one.
func (inv *Invocation) zooKeeperFor(named string) (string, error) {
	servers, root := client.ParseServers(named)
	cluster, _ := client.ParseServers(inv.Settings.ZooKeeper)
	listed := slices.DeleteFunc(slices.Clone(servers), func(server string) bool { return !slices.Contains(cluster, server) })
	if len(listed) > 0 {
		return strings.Join(listed, ",") + root, nil
	}
	if slices.ContainsFunc(servers, func(server string) bool {
		host, _, _ := net.SplitHostPort(server)
		return !daemon.IsLocalName(host)
	}) {
		if len(cluster) > 0 {
			return "", diag.Errorf("%s is not the ZooKeeper in sengi's settings, which is %s", named, inv.Settings.ZooKeeper)
		}
		fmt.Fprintf(inv.Stderr, "%s means sengi's own ZooKeeper. To reach a real one, name it in SENGI_ZOOKEEPER.\n", strings.Join(servers, ","))
	}
	record, running := daemon.Find(inv.Settings.Home, zookeeper.Name)
	if !running {
		return "", diag.Errorf("sengi's ZooKeeper is not running").WithHint("Start it with `zkServer.sh start`, or name a real one in SENGI_ZOOKEEPER.")
	}
	return record.Addresses[zookeeper.Name] + root, nil
}
