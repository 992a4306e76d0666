// Package serde turns the Java classes and the properties that a table names into
// its columns and the options of a file format, as Hive's SerDes understand them.
package serde

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// Container is a kind of file, which an InputFormat reads and an OutputFormat writes.
type Container string

// The values are the names that STORED AS takes.
const (
	Text     Container = "textfile"
	Sequence Container = "sequencefile"
	RCFile   Container = "rcfile"
	ORC      Container = "orc"
	Parquet  Container = "parquet"
	Avro     Container = "avro"
	Images   Container = "images"
)

// holdsRecords reports whether the files hold rows as bytes, for any SerDe that makes those.
func (c Container) holdsRecords() bool { return c == Text || c == Sequence }

// rowKind is what a SerDe makes of a record.
type rowKind uint8

const (
	lazySimple rowKind = iota
	multiDelimit
	openCSV
	hcatalogJSON
	openxJSON
	builtinRegex
	contribRegex
	javaRows
	// The kinds above read text, from a text file or from the values of a SequenceFile.
	lazyBinary
	columnar
	binaryColumnar
	orcRows
	parquetRows
	avroRows
	imageRows
)

const (
	hiveSerDes  = "org.apache.hadoop.hive.serde2."
	hiveFormats = "org.apache.hadoop.hive.ql.io."
	contrib     = "org.apache.hadoop.hive.contrib.serde2."
	mapred      = "org.apache.hadoop.mapred."

	// LazySimple and BinaryColumnar are the default SerDes of text and of RCFile.
	LazySimple     = hiveSerDes + "lazy.LazySimpleSerDe"
	BinaryColumnar = hiveSerDes + "columnar.LazyBinaryColumnarSerDe"

	hcatalogJSONClass = "org.apache.hive.hcatalog.data.JsonSerDe"
	symlinkTextClass  = hiveFormats + "SymlinkTextInputFormat"
	// bucketizedClass is meant for hive.input.format. Hive lets a table name it, and cannot read that table.
	bucketizedClass    = hiveFormats + "BucketizedHiveInputFormat"
	columnSetClass     = hiveSerDes + "MetadataTypedColumnsetSerDe"
	delimitedJSONClass = hiveSerDes + "DelimitedJSONSerDe"
	lzoTextClass       = "com.hadoop.mapred.DeprecatedLzoTextInputFormat"
)

// containerClasses lists the classes of a container. The first of each list is the one that STORED AS means.
type containerClasses struct {
	container       Container
	serDe           string
	inputs, outputs []string
}

func containers() []containerClasses {
	return []containerClasses{
		{
			Text, LazySimple,
			[]string{mapred + "TextInputFormat", lzoTextClass, symlinkTextClass, "org.apache.hadoop.hive.llap.io.decode.LlapTextInputFormat"},
			[]string{hiveFormats + "HiveIgnoreKeyTextOutputFormat", hiveFormats + "IgnoreKeyTextOutputFormat"},
		},
		{
			Sequence, LazySimple,
			[]string{mapred + "SequenceFileInputFormat", bucketizedClass},
			[]string{hiveFormats + "HiveSequenceFileOutputFormat", mapred + "SequenceFileOutputFormat"},
		},
		{RCFile, BinaryColumnar, []string{hiveFormats + "RCFileInputFormat"}, []string{hiveFormats + "RCFileOutputFormat"}},
		{ORC, hiveFormats + "orc.OrcSerde", []string{hiveFormats + "orc.OrcInputFormat"}, []string{hiveFormats + "orc.OrcOutputFormat"}},
		{
			Parquet, hiveFormats + "parquet.serde.ParquetHiveSerDe",
			[]string{hiveFormats + "parquet.MapredParquetInputFormat", "parquet.hive.MapredParquetInputFormat", "parquet.hive.DeprecatedParquetInputFormat"},
			[]string{hiveFormats + "parquet.MapredParquetOutputFormat", "parquet.hive.MapredParquetOutputFormat", "parquet.hive.DeprecatedParquetOutputFormat"},
		},
		{
			Avro, hiveSerDes + "avro.AvroSerDe",
			[]string{hiveFormats + "avro.AvroContainerInputFormat", "com.linkedin.haivvreo.AvroContainerInputFormat"},
			[]string{hiveFormats + "avro.AvroContainerOutputFormat", "com.linkedin.haivvreo.AvroContainerOutputFormat"},
		},
		{Images, imageClasses + "SerDe", []string{imageClasses + "InputFormat"}, []string{imageClasses + "OutputFormat"}},
	}
}

type serDeClass struct {
	name string
	kind rowKind
	// container is the one that the class works with. Text and Sequence stand for each other.
	container Container
}

func serDes() []serDeClass {
	return []serDeClass{
		{LazySimple, lazySimple, Text},
		{columnSetClass, lazySimple, Text},
		{delimitedJSONClass, lazySimple, Text},
		{contrib + "MultiDelimitSerDe", multiDelimit, Text},
		{hiveSerDes + "MultiDelimitSerDe", multiDelimit, Text},
		{hiveSerDes + "OpenCSVSerde", openCSV, Text},
		{"com.bizo.hive.serde.csv.CSVSerde", openCSV, Text},
		{hcatalogJSONClass, hcatalogJSON, Text},
		{"org.apache.hcatalog.data.JsonSerDe", hcatalogJSON, Text},
		{hiveSerDes + "JsonSerDe", hcatalogJSON, Text},
		{"org.openx.data.jsonserde.JsonSerDe", openxJSON, Text},
		{hiveSerDes + "RegexSerDe", builtinRegex, Text},
		{contrib + "RegexSerDe", contribRegex, Text},
		{hiveSerDes + "lazybinary.LazyBinarySerDe", lazyBinary, Sequence},
		{hiveSerDes + "columnar.ColumnarSerDe", columnar, RCFile},
		{BinaryColumnar, binaryColumnar, RCFile},
		{hiveFormats + "orc.OrcSerde", orcRows, ORC},
		{hiveFormats + "parquet.serde.ParquetHiveSerDe", parquetRows, Parquet},
		{"parquet.hive.serde.ParquetHiveSerDe", parquetRows, Parquet},
		{hiveSerDes + "avro.AvroSerDe", avroRows, Avro},
		{"com.linkedin.haivvreo.AvroSerDe", avroRows, Avro},
		{imageClasses + "SerDe", imageRows, Images},
	}
}

// StoredAsNames lists what may follow STORED AS.
func StoredAsNames() []string {
	return []string{"textfile", "sequencefile", "rcfile", "orc", "parquet", "avro", "jsonfile", "images"}
}

// StoredAs returns the classes that a format's name stands for.
func StoredAs(name string, settings Settings) (catalog.Storage, bool) {
	name = strings.ToLower(name)
	for _, c := range containers() {
		if name != string(c.container) && name != string(c.container)+"file" && (name != "jsonfile" || c.container != Text) {
			continue
		}
		switch {
		case name == "jsonfile":
			c.serDe = hiveSerDes + "JsonSerDe"
		case c.container == RCFile:
			c.serDe = settings.Property(DefaultRCFileSerDe)
		case c.container.holdsRecords():
			c.serDe = settings.Property(DefaultSerDe)
		}
		return catalog.Storage{InputFormat: c.inputs[0], OutputFormat: c.outputs[0], SerDe: c.serDe}, true
	}
	return catalog.Storage{}, false
}

// unknownClass refuses a class, with a hint if it looks like a slip for one of those known.
func unknownClass(role, name string, known []string) error {
	refusal := syntax.Refusal("the " + role + " " + name)
	if role != "output format" {
		return refusal.WithHint("ADD JAR the jar that has it. One of Hive's own needs `sengi java setup hive`.").Suggest(name, known)
	}
	return refusal.WithHint("Output formats from jars are not run.").Suggest(name, known)
}

// containerOf finds an input class, or else an output class.
func containerOf(class string, input bool) (Container, error) {
	var known []string
	role := map[bool]string{true: "input format", false: "output format"}[input]
	for _, c := range containers() {
		classes := c.outputs
		if input {
			classes = c.inputs
		}
		if known = append(known, classes...); slices.Contains(classes, class) {
			return c.container, nil
		}
	}
	return "", unknownClass(role, class, known)
}

func serDeOf(class string) (serDeClass, error) {
	var known []string
	for _, s := range serDes() {
		if known = append(known, s.name); s.name == class {
			return s, nil
		}
	}
	return serDeClass{}, unknownClass("SerDe", class, known)
}

// CheckSerDe refuses a SerDe that neither sengi nor a jar has.
func CheckSerDe(class string, settings Settings) error {
	_, err := findSerDe(class, settings)
	return err
}
