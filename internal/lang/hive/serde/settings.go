package serde

import "github.com/sengi-project/sengi/internal/lang/hive/release"

// Settings is what a table's files depend on beside its definition.
type Settings interface {
	// Property returns a session's property under its Hadoop 2 name, or its default, or "".
	Property(key string) string
	// Has reports whether the session follows the release of Hive that made a change.
	Has(release.Change) bool
	// ReadFile reads a small file, such as a schema.
	ReadFile(path string) ([]byte, error)
}

// The session's properties that this package follows and that have defaults.
const (
	DefaultFormat        = "hive.default.fileformat"
	DefaultManagedFormat = "hive.default.fileformat.managed"
	DefaultSerDe         = "hive.default.serde"
	DefaultRCFileSerDe   = "hive.default.rcfile.serde"
	CompressOutput       = "hive.exec.compress.output"
	SchemaEvolution      = "hive.exec.schema.evolution"
	OutputCodec          = "mapreduce.output.fileoutputformat.compress.codec"
	OutputCodecScope     = "mapreduce.output.fileoutputformat.compress.type"

	shortBooleans    = "hive.lazysimple.extended_boolean_literal"
	keepImpalaTimes  = "hive.parquet.timestamp.skip.conversion"
	keepAvroTimes    = "hive.avro.timestamp.skip.conversion"
	parquetByIndex   = "parquet.column.index.access"
	orcByPosition    = "orc.force.positional.evolution"
	orcDefaultCodec  = "hive.exec.orc.default.compress"
	avroCodec        = "avro.output.codec"
	recordDelimiter  = "textinputformat.record.delimiter"
	outputFileSuffix = "hive.output.file.extension"
)

// Default returns the default of a property that this package follows.
func Default(key string) (string, bool) {
	switch key {
	case DefaultFormat:
		return "TextFile", true
	case DefaultManagedFormat:
		return "none", true
	case DefaultSerDe:
		return LazySimple, true
	case DefaultRCFileSerDe:
		return BinaryColumnar, true
	case OutputCodec:
		return "org.apache.hadoop.io.compress.DefaultCodec", true
	case OutputCodecScope:
		return "RECORD", true
	case CompressOutput, keepAvroTimes, shortBooleans:
		return "false", true
	case LocalTimeZone:
		return "LOCAL", true
	case keepImpalaTimes, SchemaEvolution:
		return "true", true
	default:
		return "", false
	}
}
