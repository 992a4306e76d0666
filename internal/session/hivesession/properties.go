package hivesession

import (
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/settings"
)

// The properties that sengi follows. Any other is kept for ${hiveconf:...}, and
// unless fixedProperty lists it, is taken to be tuning.
const (
	printHeader         = "hive.cli.print.header"
	printCurrentDB      = "hive.cli.print.current.db"
	ignoreErrors        = "hive.cli.errors.ignore"
	qualifiedHeaders    = "hive.resultset.use.unique.column.names"
	substituteVariables = "hive.variable.substitute"
	groupByPosition     = "hive.groupby.position.alias"
	orderByPosition     = "hive.orderby.position.alias"
	bothByPosition      = "hive.groupby.orderby.position.alias"
	dropMissing         = "hive.exec.drop.ignorenonexistent"
	checkFormats        = "hive.fileformat.check"
	mostPartitions      = "hive.exec.max.dynamic.partitions"
	checkedPaths        = "hive.msck.path.validation"
	archivesEnabled     = "hive.archive.enabled"
	partitionPattern    = "hive.metastore.partition.name.whitelist.pattern"
	recursiveInput      = "mapreduce.input.fileinputformat.input.dir.recursive"
	warehouseDir        = "hive.metastore.warehouse.dir"
)

// followedProperty returns the default of a property that sengi follows.
func followedProperty(key string) (string, bool) {
	switch key {
	case qualifiedHeaders, substituteVariables, orderByPosition, dropMissing, checkFormats:
		return "true", true
	case printHeader, printCurrentDB, ignoreErrors, groupByPosition, bothByPosition, recursiveInput:
		return "false", true
	case hive.MapJoins:
		return "true", true
	case hive.QuotedIdentifiers:
		return "column", true
	case hive.AliasPrefix:
		return "_c", true
	case hive.AliasFromFunction:
		return "false", true
	case warehouseDir:
		return "/user/hive/warehouse", true
	case hive.ScriptSerDe:
		return serde.LazySimple, true
	case hive.ScriptRecordReader:
		return hive.TextRecordReader, true
	case hive.ScriptRecordWriter:
		return hive.TextRecordWriter, true
	case hive.ScriptIDVariable:
		return "HIVE_SCRIPT_OPERATOR_ID", true
	case hive.EscapeScriptRows, hive.EscapeLineEnds:
		return "false", true
	case hive.Reducers:
		return "-1", true
	case hive.MostReducers:
		return "1009", true
	case hive.BytesPerReducer:
		return "256000000", true
	case hive.CompatibilityLevel:
		return "0.12", true
	case hive.CheckTypeChanges:
		return "true", true
	case hive.TestFrequency:
		return "32", true
	case hive.TestPrefix:
		return "test_", true
	case archivesEnabled, hive.TestMode, hive.IntegersAreSeconds:
		return "false", true
	case checkedPaths:
		return "throw", true
	case hive.DefaultPartitionName:
		return "__HIVE_DEFAULT_PARTITION__", true
	}
	return serde.Default(key)
}

// fixedProperty returns the only value that sengi allows for a property that changes results.
func fixedProperty(key string) (string, bool) {
	switch key {
	case "hive.fetch.output.serde":
		return "org.apache.hadoop.hive.serde2.DelimitedJSONSerDe", true
	case "hive.mapred.partitioner":
		return "org.apache.hadoop.hive.ql.io.DefaultHivePartitioner", true
	case "hive.outerjoin.supports.filters":
		return "true", true
	case "hive.default.nulls.last", "hive.parquet.date.proleptic.gregorian.default", "hive.avro.proleptic.gregorian.default":
		return "false", true
	case "mapreduce.input.linerecordreader.line.maxlength", "mapreduce.input.pathFilter.class",
		"serialization.null.format", "fs.defaultFS":
		return "", true
	}
	return "", false
}

// currentName gives today's name for the properties that matter here. Any other keeps
// the name that it was set by, since that is the one that a TRANSFORM's program looks for.
func currentName(key string) string {
	switch current := settings.CurrentName(key); current {
	case recursiveInput, serde.OutputCodec, serde.OutputCodecScope, hive.Reducers, "mapreduce.jobtracker.address", "fs.defaultFS",
		"mapreduce.input.linerecordreader.line.maxlength", "mapreduce.input.pathFilter.class":
		return current
	}
	return key
}
