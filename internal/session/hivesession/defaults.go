package hivesession

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
)

// shownDefaults has a line for each property that SET -v lists. A value is Hive 2.3's default, and after a | Hive 3.1's.
// It is only shown, to SET and ${hiveconf:...}, and never steers a statement. A line with no = is for a property that sengi follows.
const shownDefaults = `
dfs.blocksize=134217728
dfs.replication=3
fs.defaultFS
hive.auto.convert.join=true
hive.auto.convert.join.noconditionaltask=true
hive.auto.convert.join.noconditionaltask.size=10000000
hive.auto.convert.sortmerge.join=false|true
hive.cbo.enable=true
hive.cli.errors.ignore
hive.cli.print.current.db
hive.cli.print.header
hive.cli.prompt=hive
hive.compactor.initiator.on=false
hive.compactor.worker.threads=0
hive.compute.query.using.stats=true
hive.conf.validation=true
hive.default.fileformat
hive.default.fileformat.managed
hive.default.rcfile.serde
hive.default.serde
hive.exec.compress.intermediate=false
hive.exec.compress.output
hive.exec.default.partition.name
hive.exec.drop.ignorenonexistent
hive.exec.dynamic.partition=true
hive.exec.dynamic.partition.mode=strict
hive.exec.max.created.files=100000
hive.exec.max.dynamic.partitions=1000
hive.exec.max.dynamic.partitions.pernode=100
hive.exec.mode.local.auto=false
hive.exec.parallel=false
hive.exec.parallel.thread.number=8
hive.exec.reducers.bytes.per.reducer
hive.exec.reducers.max
hive.exec.scratchdir=/tmp/hive
hive.exec.script.allow.partial.consumption=false
hive.exec.stagingdir=.hive-staging
hive.execution.engine=mr
hive.fetch.task.conversion=more
hive.fetch.task.conversion.threshold=1073741824
hive.fileformat.check
hive.groupby.position.alias
hive.groupby.skewindata=false
hive.input.format=org.apache.hadoop.hive.ql.io.CombineHiveInputFormat
hive.join.cache.size=25000
hive.join.emit.interval=1000
hive.limit.optimize.enable=false
hive.map.aggr=true
hive.map.aggr.hash.min.reduction=0.5
hive.map.aggr.hash.percentmemory=0.5
hive.mapjoin.smalltable.filesize=25000000
hive.merge.mapfiles=true
hive.merge.mapredfiles=false
hive.merge.size.per.task=256000000
hive.merge.smallfiles.avgsize=16000000
hive.metastore.disallow.incompatible.col.type.changes=true
hive.metastore.server.min.threads=200
hive.metastore.try.direct.sql=true
hive.metastore.uris=
hive.metastore.warehouse.dir
hive.msck.path.validation
hive.optimize.bucketmapjoin=false
hive.optimize.bucketmapjoin.sortedmerge=false
hive.optimize.ppd=true
hive.optimize.skewjoin=false
hive.optimize.sort.dynamic.partition=false
hive.orderby.position.alias
hive.resultset.use.unique.column.names
hive.script.operator.id.env.var
hive.script.recordreader
hive.script.recordwriter
hive.script.serde
hive.server2.thrift.port=10000
hive.skewjoin.key=100000
hive.skewjoin.mapjoin.min.split=33554432
hive.stats.autogather=true
hive.support.concurrency=false
hive.support.quoted.identifiers=column
hive.transform.escape.input
hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DummyTxnManager
hive.variable.substitute
hive.variable.substitute.depth=40
hive.vectorized.execution.enabled=false|true
mapreduce.framework.name=local
mapreduce.input.fileinputformat.input.dir.recursive
mapreduce.input.fileinputformat.split.maxsize=256000000
mapreduce.job.maps=2
mapreduce.job.queuename=default
mapreduce.job.reduces
mapreduce.jobtracker.address=local
mapreduce.output.fileoutputformat.compress.codec
mapreduce.output.fileoutputformat.compress.type`

// shownDefault is false for a property that is listed only by name.
func (v *variables) shownDefault(key string) (string, bool) {
	_, rest, found := strings.Cut(shownDefaults, "\n"+key+"=")
	line, _, _ := strings.Cut(rest, "\n")
	value, newer, differs := strings.Cut(line, "|")
	if differs && v.Has(release.ShownDefaults) {
		value = newer
	}
	return value, found
}

// shown is the value of a property that SET prints.
func (v *variables) shown(key string) (string, bool) {
	if v.hides(key) {
		return "", false
	}
	if value, ok := v.property(key); ok {
		return value, true
	}
	return v.shownDefault(currentName(key))
}

// allProperties are those that are set or have a default.
func (v *variables) allProperties() map[string]string {
	all := map[string]string{}
	for _, line := range strings.Fields(shownDefaults) {
		key, _, _ := strings.Cut(line, "=")
		if value, ok := v.shown(key); ok {
			all[key] = value
		}
	}
	for key, value := range v.hiveconf {
		all[key] = value
	}
	return all
}

// validate rejects what HiveConf would: a property that is Hive's own record, or a value of the wrong kind.
func (v *variables) validate(key, value string) error {
	var choices []string
	switch key {
	case "hive.added.files.path", "hive.added.jars.path", "hive.added.archives.path", "hive.conf.internal.variable.list", "hive.conf.restricted.list", "hive.conf.hidden.list":
		return diag.Errorf("%s cannot be set", key)
	case "hive.fetch.task.conversion":
		choices = []string{"none", "minimal", "more"}
	case "hive.execution.engine":
		choices = []string{"mr", "tez", "spark"}
	}
	if checking, _ := v.shown("hive.conf.validation"); !strings.EqualFold(checking, "true") || !strings.HasPrefix(key, "hive.") {
		return nil
	}
	if choices != nil && !slices.Contains(choices, strings.ToLower(value)) {
		return diag.Errorf("%s must be one of %s, but is %q", key, strings.Join(choices, ", "), value)
	}
	isNumber := func(text string) bool {
		_, err := strconv.ParseFloat(strings.TrimRight(text, "fFdD"), 64)
		return err == nil
	}
	if initial, _ := v.shownDefault(key); isNumber(initial) && !isNumber(value) {
		return diag.Errorf("%s must be a number, but is %q", key, value)
	}
	return nil
}
