package cli

import (
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// tool is one of the Hadoop ecosystem's programs.
type tool struct {
	// A tool without a summary is left out of the help.
	name, summary string
	// run returns the exit code. A tool without it is refused by name, and is
	// listed so that a script never reaches a real cluster's client instead.
	run func(*Invocation) int
}

// tools is the dispatch table.
func tools() []tool {
	all := []tool{
		{name: "hadoop", summary: "The file shell and jobs: hadoop fs, hadoop jar, ...", run: runLauncher},
		{name: "hdfs", summary: "The file shell: hdfs dfs -ls, -put, -cat, ...", run: runLauncher},
		{name: "mapred", summary: "MapReduce jobs: mapred streaming ...", run: runLauncher},
		{name: "yarn", summary: "Jobs: yarn jar, yarn application -list, ...", run: runLauncher},

		{name: "pig", summary: "Run a Pig Latin script", run: runPig},

		{name: "hive", summary: "Run HiveQL statements", run: runHive},
		{name: "beeline", summary: "Run HiveQL, and print results as tables or CSV", run: runBeeline},
		{name: "hiveserver2", summary: "Serve Hive to JDBC and Python clients", run: runHiveServer},

		{name: "jaql", summary: "Run a Jaql script", run: runJaql},
		{name: "jaqlshell", run: runJaql},

		{name: "avro-tools", summary: "Print, make and join Avro files: getschema, tojson, fromjson, ...", run: runAvroTools},

		{name: "shadoop", summary: "Spatial data: shadoop index, rangequery, knn, sj, plot, ...", run: runShadoop},

		{name: "sqoop", summary: "Move rows between a relational database and files or Hive", run: runSqoop},

		{name: "flume-ng", summary: "Collect logs: flume-ng agent -n NAME -f FILE", run: runFlume},
		{name: "flume", run: refuseOldFlume},

		{name: "oozie", summary: "Run workflows and schedules: oozie job -run -config FILE, ...", run: runOozie},
		{name: "oozied.sh", run: runOozieDaemon},
		{name: "oozie-start.sh", run: runOozieDaemon},
		{name: "oozie-stop.sh", run: runOozieDaemon},
		{name: "oozie-run.sh", run: runOozieDaemon},
		{name: "oozie-setup.sh", run: runOozieSetup},
		{name: "ooziedb.sh", run: runOozieSetup},

		{name: "hbase", summary: "HBase's shell, servers and jobs: hbase shell, ...", run: runHBase},
		{name: "start-hbase.sh", run: runStartHBase},
		{name: "stop-hbase.sh", run: runStopHBase},
		{name: "hbase-daemon.sh", run: runHBaseDaemon},

		{name: "zkCli.sh", summary: "ZooKeeper's shell", run: runZKCli},
		{name: "zkServer.sh", summary: "Start and stop ZooKeeper", run: runZKServer},

		{name: "voldemort", summary: "Push a job's output to a read-only store, or roll one back", run: runVoldemort},
		{name: "voldemort-server.sh", run: runVoldemortServer},
		{name: "voldemort-stop.sh", run: runVoldemortStop},
		{name: "voldemort-shell.sh", run: runVoldemortShell},
		{name: "run-bnp.sh", run: runBuildAndPush},
		{name: "vadmin.sh", run: runVoldemortAdmin},

		{name: "hipi", summary: "Bundles of images: hipi import, info, extract, covar, duplicates, ...", run: runHIPI},
		{name: "hibImport.sh", run: runHIPI},
		{name: "hibInfo.sh", run: runHIPI},
		{name: "hibDump.sh", run: runHIPI},
		{name: "hibToJpeg.sh", run: runHIPI},
		{name: "hibDownload.sh", run: runHIPI},
		{name: "covar.sh", run: runHIPI},

		{name: "mahout", summary: "Recommend, cluster and classify: mahout kmeans, seq2sparse, ...", run: runMahout},

		{name: "hcat"},
		{name: "schematool", run: runSchemaTool},
	}
	for name := range strings.FieldsSeq(daemonScripts) {
		all = append(all, tool{name: name, run: runDaemonScript})
	}
	return all
}

func findTool(name string) (tool, bool) {
	for _, candidate := range tools() {
		if candidate.name == name {
			return candidate, true
		}
	}
	return tool{}, false
}

func (t tool) start(inv *Invocation, args []string) int {
	launcher := "sengi "
	if inv.Name == t.name {
		launcher = ""
	}
	inv.Name, inv.Args = t.name, args
	if code, answered := inv.answerHelp(launcher, func() int { return withSettings(inv, t.run) }); answered {
		return code
	}
	if t.run == nil {
		return inv.Fail(diag.New(diag.Unsupported, "this version of sengi has no %s", t.name).
			WithHint("`sengi --help` lists the tools that it has."), 1)
	}
	inv.Stderr = inv.withProgress()
	return withSettings(inv, func(inv *Invocation) int {
		if err := inv.hideClusterClient(); err != nil {
			return inv.Fail(err, 1)
		}
		return t.run(inv)
	})
}
