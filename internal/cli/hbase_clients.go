package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	connector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/native"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
	hbaseservice "github.com/sengi-project/sengi/internal/service/hbase"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/jar"
)

func runStartHBase(inv *Invocation) int { return inv.startService(hbaseservice.Name) }

// runStopHBase also stops a ZooKeeper that came up with HBase, as a standalone HBase's does.
func runStopHBase(inv *Invocation) int {
	own, running := daemon.Find(inv.Settings.Home, hbaseservice.Name)
	others := slices.DeleteFunc(daemon.Running(inv.Settings.Home), func(r daemon.Record) bool { return r.PID != own.PID || r.Name == own.Name })
	code := inv.stopService(hbaseservice.Name)
	if code == 0 && running && len(others) == 1 && others[0].Name == "zookeeper" {
		if _, err := daemon.Stop(inv.Context, inv.Settings.Home, "zookeeper"); err != nil {
			return inv.Fail(err, 1)
		}
	}
	return code
}

// runHBaseDaemon is hbase-daemon.sh.
func runHBaseDaemon(inv *Invocation) int {
	args := inv.Args
	for len(args) >= 2 && (args[0] == "--config" || args[0] == "--hosts") {
		args = args[2:]
	}
	const usage = "Usage: %s (start|stop|restart|foreground_start) (master|regionserver|zookeeper|rest|thrift)"
	if len(args) < 2 {
		return inv.Fail(diag.Errorf("an action and a server must be named").WithHint(usage, inv.Name), 1)
	}
	name := map[string]string{"master": hbaseservice.Name, "regionserver": hbaseservice.Name, "zookeeper": "zookeeper", "rest": "hbase-rest", "thrift": "hbase-thrift"}[args[1]]
	if words, err := inv.gatewayOptions(name, args[2:]); err != nil {
		return inv.Fail(err, 1)
	} else if len(words) > 0 || len(args) > 2 && args[1] != "rest" && args[1] != "thrift" {
		return inv.Fail(diag.New(diag.Unsupported, "the option %s", args[2]).WithHint("SENGI_PORTS sets the servers' ports."), 1)
	}
	switch action := args[0]; {
	case name == "":
		return inv.Fail(diag.New(diag.Unsupported, "the server %s", args[1]).WithHint(usage, inv.Name), 1)
	case action == "start":
		return inv.startService(name)
	case action == "stop":
		return inv.stopService(name)
	case action == "foreground_start":
		return inv.serve(name)
	case action != "restart":
		return inv.Fail(diag.Errorf("unknown action %q", action).WithHint(usage, inv.Name), 1)
	}
	if code := inv.stopService(name); code != 0 {
		return code
	}
	return inv.startService(name)
}

// hbaseServer is `hbase master start` and its like.
func hbaseServer(inv *Invocation) int {
	if slices.Equal(inv.Args, []string{"start"}) {
		return inv.serve(hbaseservice.Name)
	} else if slices.Equal(inv.Args, []string{"stop"}) {
		return inv.stopService(hbaseservice.Name)
	}
	return inv.Fail(diag.Errorf("the server takes start or stop, and no options").WithHint("SENGI_PORTS sets its ports."), 1)
}

// hbaseJars finds the release of the client that the settings ask for, or else the newest that is set up.
func (inv *Invocation) hbaseJars(user string) (*jvm.Runtime, []string, error) {
	set, has := jvm.HBase, func(set jvm.Set) bool { return jvm.FindJars(inv.Settings, inv.Env, set) != nil }
	if release := inv.Settings.HBaseClient; release == "1" || release == "" && !has(jvm.HBase) && has(jvm.HBase1) {
		set = jvm.HBase1
	}
	java, err := jvm.Find(inv.Settings, inv.Env, set, user)
	var own []string
	for _, folder := range jvm.FindJars(inv.Settings, inv.Env, set) {
		own = append(own, filepath.Join(folder, "*"))
	}
	return java, own, err
}

// hbaseConfiguration writes a folder for the class path, which leads a client to the cluster in the settings or else to sengi's server.
func (inv *Invocation) hbaseConfiguration() (string, error) {
	if err := connector.MayWrite(inv.Settings, "lead Java programs, which could change it, to the HBase cluster"); err != nil {
		return "", err
	}
	cluster, kind := inv.Settings.HBaseCluster, "cluster"
	if cluster == "" {
		running, _ := daemon.Find(inv.Settings.Home, "zookeeper")
		cluster, kind = cmp.Or(running.Addresses["zookeeper"], fmt.Sprint("127.0.0.1:", inv.Settings.Port("zookeeper", 2181))), "local"
	} else {
		kind += fmt.Sprintf("-%x", xxh3.HashString(cluster))
	}
	quorum, root := native.ParseCluster(cluster)
	dir, err := inv.Settings.Home.MakeSystem("hbase-conf", kind)
	if err != nil {
		return "", err
	}
	return dir, errors.Join(
		replaceFile(filepath.Join(dir, "hbase-site.xml"), jvm.Site(map[string]string{"hbase.zookeeper.quorum": quorum, "zookeeper.znode.parent": cmp.Or(root, "/")})),
		replaceFile(filepath.Join(dir, "log4j.properties"), jvm.Logging()))
}

// replaceFile never lets a running program see half of the text.
func replaceFile(name, text string) error {
	if old, err := os.ReadFile(name); err == nil && string(old) == text {
		return nil
	}
	return storage.ReplaceFile(name, name+"."+rand.Text(), func(file *os.File) error {
		_, err := file.WriteString(text)
		return err
	})
}

func (inv *Invocation) printPath(entries []string, err error) int {
	if err == nil {
		words := make([]string, len(entries))
		for i, entry := range entries {
			words[i] = inv.oneWord(entry)
		}
		_, err = fmt.Fprintln(inv.Stdout, jvm.JoinPath(words))
	}
	if err != nil {
		return inv.Fail(err, 1)
	}
	return 0
}

// hbaseClassPath is `hbase classpath`.
func hbaseClassPath(inv *Invocation) int {
	java, _, err := inv.hbaseJars("`hbase classpath`")
	if err != nil {
		return inv.Fail(err, 1)
	}
	if _, running := daemon.Find(inv.Settings.Home, hbaseservice.Name); !running && inv.Settings.HBaseCluster == "" {
		fmt.Fprintln(inv.Stderr, "note: Java programs need HBase to be running, and it is not. Run start-hbase.sh first.")
	}
	conf, err := inv.hbaseConfiguration()
	return inv.printPath(slices.Concat([]string{conf}, java.ClassPath(), jar.UserClassPath(inv.Getenv("HBASE_CLASSPATH"))), err)
}

// hbaseJobPath is `hbase mapredcp`: what a job needs beside Hadoop's jars.
func hbaseJobPath(inv *Invocation) int {
	_, own, err := inv.hbaseJars("`hbase mapredcp`")
	return inv.printPath(jvm.Expand(own, ""), err)
}

// hbaseClass is `hbase CLASS`. It starts the server if the class would otherwise wait for it.
func hbaseClass(inv *Invocation, class string) int {
	_, own, err := inv.hbaseJars("the class " + class)
	if err != nil {
		return inv.Fail(err, 1)
	}
	if _, running := daemon.Find(inv.Settings.Home, hbaseservice.Name); !running && inv.Settings.HBaseCluster == "" {
		if _, err := daemon.Start(inv.Context, inv.Settings, inv.Env, hbaseservice.Name); err != nil {
			return inv.Fail(err, 1)
		}
		fmt.Fprintln(inv.Stderr, "note: started HBase, which runs until stop-hbase.sh.")
	}
	conf, err := inv.hbaseConfiguration()
	if err != nil {
		return inv.Fail(err, 1)
	}
	path := slices.Concat([]string{conf}, own, jar.UserClassPath(inv.Getenv("HBASE_CLASSPATH")))
	inv.Env = process.Env(inv.Env).With("HADOOP_CLASSPATH="+jvm.JoinPath(path), "HADOOP_CLIENT_OPTS="+inv.Getenv("HBASE_OPTS"))
	return inv.javaClass(append([]string{class}, inv.Args...))
}
