package serde

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/vector"
)

// Column is a column with its type parsed.
type Column struct {
	Name, Comment string
	Type          types.Type
}

// Table is a table as its SerDe sees it.
type Table struct {
	*catalog.Table
	// Data are the columns that the files hold, which may differ from those declared. Keys are the partitions'.
	Data, Keys []Column
	Container  Container
	// HBase is set for a table that has no files.
	HBase *HBase

	kind     rowKind
	settings Settings
	// inputInJava is for InputInJava.
	inputInJava bool
	// properties are the SerDe's, and over them the table's.
	properties map[string]string
	avroSchema string
	// mismatch is set if the SerDe does not go with the files. It stops only their reading and writing.
	mismatch error
}

// Open checks a table's classes and properties, and finds its columns.
func Open(table *catalog.Table, settings Settings) (*Table, error) {
	t := &Table{Table: table, settings: settings, properties: map[string]string{}}
	maps.Copy(t.properties, table.Storage.SerDeProperties)
	maps.Copy(t.properties, table.Properties)
	for _, key := range slices.Sorted(maps.Keys(t.properties)) {
		if err := CheckProperty(key, t.properties[key]); err != nil {
			return nil, err
		}
	}
	if InHBase(table) {
		return t, t.openInHBase()
	}
	class, err := findSerDe(table.Storage.SerDe, settings)
	if err != nil {
		return nil, err
	}
	if err := t.findContainer(); err != nil {
		return nil, err
	}
	if t.kind = class.kind; class.container != t.Container && (!class.container.holdsRecords() || !t.Container.holdsRecords()) {
		t.mismatch = diag.Errorf("the SerDe %s cannot read the files of %s", class.name, table.Storage.InputFormat).
			WithHint("It goes with STORED AS %s.", strings.ToUpper(string(class.container)))
	}
	if table.Storage.InputFormat == bucketizedClass {
		t.mismatch = diag.Errorf("%s cannot be a table's input format", bucketizedClass)
	}
	if t.Keys, err = parseColumns(table.PartitionKeys); err != nil {
		return nil, err
	}
	if t.Data, err = parseColumns(table.Columns); err != nil {
		return nil, err
	}
	return t, t.deriveColumns()
}

func parseColumns(declared []catalog.Column) ([]Column, error) {
	columns := make([]Column, len(declared))
	for i, c := range declared {
		t, err := syntax.ParseType(c.Type)
		if err != nil {
			return nil, err
		}
		columns[i] = Column{c.Name, c.Comment, t}
	}
	return columns, nil
}

// CheckProperty rejects a table's or a SerDe's property whose value is not valid, or
// would change results in a way that sengi does not follow. Most properties are only notes.
func CheckProperty(key, value string) error {
	switch key {
	case "skip.header.line.count", "skip.footer.line.count", "orc.compress.size", "orc.stripe.size", "orc.row.index.stride", "hbase.scan.batch":
		if count, err := strconv.Atoi(value); err != nil || count < 0 {
			return diag.Errorf("%s must be a number, but is %q", key, value)
		}
	case "line.delim":
		if value != "\n" && value != "10" {
			return diag.Errorf(`LINES TERMINATED BY takes only '\n'`).WithHint("Lines that end in CR or CRLF are read as they are.")
		}
	case "json.binary.format", "json.ignore.extra.fields", "json.null.empty.lines":
		if value != "" && !strings.EqualFold(value, "false") {
			return syntax.Refusal("the property " + key + "=" + value)
		}
	}
	return nil
}

// Inherited reports whether CREATE TABLE ... LIKE copies a table's property. It copies those that SerDes read.
func Inherited(key string) bool {
	return strings.HasSuffix(key, ".delim") || slices.Contains([]string{"orc.compress", "parquet.compression", "separatorChar", "quoteChar", "escapeChar", HandlerProperty}, key) ||
		slices.ContainsFunc([]string{"serialization.", "avro.schema.", "input.regex", "output.format.", "timestamp.formats", "hive.serialization.", "hbase."},
			func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func (t *Table) is(key string) bool { return strings.EqualFold(t.properties[key], "true") }

// option is a property that a table may set, or else the session.
func (t *Table) option(key string) string { return cmp.Or(t.properties[key], t.settings.Property(key)) }

// number is 0 for a missing property. CheckProperty has rejected a bad one.
func (t *Table) number(key string) int {
	number, _ := strconv.Atoi(t.properties[key])
	return number
}

// HasEvents reports whether a transactional table's files also hold updates and deletes.
func (t *Table) HasEvents() bool {
	return t.Transactional() && !strings.EqualFold(t.properties["transactional_properties"], "insert_only")
}

func (t *Table) deriveColumns() error {
	switch t.kind {
	case avroRows:
		return t.deriveAvroColumns()
	case imageRows:
		return t.deriveImageColumns()
	case javaRows:
		return t.deriveJavaColumns()
	}
	if len(t.Data) == 0 {
		return diag.Errorf("the table has no columns").WithHint("List them after its name. Only an Avro schema can stand in for the list.")
	}
	for i := range t.Data {
		c := &t.Data[i]
		switch {
		case t.kind == openCSV, t.Storage.SerDe == columnSetClass:
			c.Type = types.Of(types.String)
		case t.kind == contribRegex && c.Type.Kind != types.String:
			return diag.Errorf("%s takes only string columns, but %s is %s", t.Storage.SerDe, c.Name, c.Type).WithHint("%sRegexSerDe takes others.", hiveSerDes)
		case t.kind == builtinRegex && (!c.Type.IsPrimitive() || c.Type.Kind == types.Binary),
			c.Type.Contains(types.Union) && (t.kind == parquetRows || t.kind == hcatalogJSON):
			return diag.Errorf("%s cannot hold the column %s, which is %s", t.Storage.SerDe, c.Name, c.Type)
		}
		if t.kind.describesItself() {
			c.Comment = "from deserializer"
		}
	}
	if t.HasEvents() && t.Container != ORC {
		return diag.Errorf("a transactional table must be stored as ORC").WithHint("Other formats need 'transactional_properties'='insert_only'.")
	}
	return nil
}

// rowType is a struct of the columns.
func (t *Table) rowType() *vector.Type {
	fields := make([]vector.Field, len(t.Data))
	for i, c := range t.Data {
		fields[i] = vector.Field{Name: c.Name, Type: c.Type.Vector()}
	}
	return vector.StructOf(fields...)
}

// deriveAvroColumns follows AvroSerDe, which always takes its columns from a schema. So a tinyint becomes an int.
func (t *Table) deriveAvroColumns() error {
	schema, err := t.findAvroSchema()
	if err != nil {
		return err
	}
	row, err := schema.RowType(avro.Hive)
	if err != nil {
		return err
	}
	t.Data, t.avroSchema = nil, schema.String()
	for i, member := range types.FromVector(row).Members {
		t.Data = append(t.Data, Column{Name: member.Name, Type: member.Type})
		if i < len(schema.Fields) && schema.Fields[i].Doc != nil {
			t.Data[i].Comment = *schema.Fields[i].Doc
		}
	}
	return nil
}

func (t *Table) avroProperty(key string) string {
	if value := cmp.Or(t.properties["avro."+key], t.properties[key]); value != "none" {
		return value
	}
	return ""
}

func (t *Table) findAvroSchema() (*avro.Schema, error) {
	if literal := t.avroProperty("schema.literal"); literal != "" {
		return avro.ParseSchema(literal)
	}
	if url := t.avroProperty("schema.url"); url != "" {
		text, err := t.settings.ReadFile(url)
		if err != nil {
			return nil, diag.Errorf("cannot read avro.schema.url: %w", err).WithHint("%s", diag.From(err).Hint)
		}
		return avro.ParseSchema(string(text))
	}
	if len(t.Data) == 0 {
		return nil, diag.Errorf("the table has no columns").WithHint("List them, or set avro.schema.literal or avro.schema.url in TBLPROPERTIES.")
	}
	name := cmp.Or(t.avroProperty("schema.name"), t.Name, "baseRecord")
	if space := cmp.Or(t.avroProperty("schema.namespace"), t.Database); space != "" && !strings.Contains(name, ".") {
		name = space + "." + name
	}
	schema, err := avro.SchemaOf(t.rowType(), name, avro.Hive)
	for i := 0; err == nil && i < len(t.Data); i++ {
		if comment := t.Data[i].Comment; comment != "" {
			schema.Fields[i].Doc = &comment
		}
	}
	return schema, err
}
