package pig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file holds Pig's own AvroStorage, and what Piggybank's shares with it.

func (u using) parseAvro(text string) *avro.Schema {
	schema, err := avro.ParseSchema(text)
	if err == nil {
		// This checks the schema's size before anything walks it.
		_, err = schema.Type(avro.Pig)
	}
	u.must(err)
	return schema
}

// filesAt lists a path that an argument gives.
func (u using) filesAt(path string) []storage.Entry {
	return u.dataFiles(u.binder.path(syntax.Word{Span: u.class.Span, Text: path}))
}

func last[T any](items []T) T { return items[len(items)-1] }

func (u using) avroSchemaFile(path string) *avro.Schema {
	return u.parseAvro(string(u.readFile(last(u.filesAt(path)))))
}

func (u using) avroSchemaOf(entry storage.Entry) (schema *avro.Schema) {
	u.withFile(entry, func(file container.File) error {
		header, err := avro.ReadHeader(file)
		if err == nil {
			schema = header.Schema
		}
		return err
	})
	return schema
}

// avroOptions returns the schema that the arguments give, if any, and the record's name if the first is not one.
func (u using) avroOptions() (schema *avro.Schema, name string, options map[string]string) {
	args := u.arguments(0, "", "")
	options = u.options(args[1], "namespace n =", "schemafile f =", "schemaclass c =", "examplefile e =", "allowrecursive r", "doublecolons d")
	switch name = strings.TrimSpace(args[0].Text); {
	case options["schemafile"] != "":
		schema = u.avroSchemaFile(options["schemafile"])
	case options["schemaclass"] != "":
		u.fail(args[1], diag.New(diag.Unsupported, "sengi does not take a schema from a Java class").WithHint("Give its .avsc file with -f."))
	case options["examplefile"] != "":
		schema = u.avroSchemaOf(newest(u.filesAt(options["examplefile"])))
	case strings.ContainsAny(name, `{["`):
		schema = u.parseAvro(name)
	}
	return schema, cmp.Or(name, "pig_output"), options
}

func loadAvro(l *loading) []value {
	schema, _, options := l.avroOptions()
	if schema == nil {
		schema = l.avroSchemaOf(newest(l.dataFiles(l.path)))
	}
	_, recursive := options["allowrecursive"]
	return l.avroRow(schema, avroTyper{using: l.using, recursive: recursive})
}

func (l *loading) avroRow(schema *avro.Schema, typer avroTyper) []value {
	l.scan.Format.Avro = &avro.Format{Schema: schema.String(), Typing: avro.Pig}
	layout, err := schema.RowType(avro.Pig)
	l.must(err)
	row, fields := l.columns(layout, untyped), schema.Fields
	if schema.Kind != avro.Record {
		fields = []avro.Field{{Name: typer.choose(schema.Kind.String(), "FIELD"), Schema: schema}}
	}
	for i, column := range fields {
		t, wanted := typer.convert(column.Schema, row[i].expr.Type)
		row[i] = l.changed(l.class, row[i], t, wanted, false).named(column.Name)
	}
	if schema.Kind == avro.Union && schema.IsRecord() {
		return row[0].members()
	}
	return row
}

// avroTyper follows AvroStorageSchemaConversionUtilities, or Piggybank's AvroSchema2Pig.
type avroTyper struct {
	using
	piggybank, recursive bool
}

func (t avroTyper) choose(builtin, piggybank string) string {
	if t.piggybank {
		return piggybank
	}
	return builtin
}

// convert gives the type of a schema whose values are read in a layout, and the layout that the type needs.
func (t avroTyper) convert(schema *avro.Schema, read *vector.Type) (dataType, *vector.Type) {
	branches := schema.NotNull()
	switch {
	case read.Kind == vector.Null && t.piggybank:
		return bareType(integer), vector.Of(vector.Int32)
	case read.Kind == vector.Null:
		return dataType{}, vector.Of(vector.Bytes)
	case len(branches) > 1:
		return dataType{}, read
	}
	switch schema = branches[0]; schema.Kind {
	case avro.Record:
		if read.Kind == vector.Tagged {
			return t.recursion(schema)
		}
		record, layouts := dataType{kind: tuple}, []*vector.Type{}
		for i, member := range schema.Fields {
			memberType, layout := t.convert(member.Schema, read.Fields[i].Type)
			record.fields, layouts = append(record.fields, field{member.Name, memberType}), append(layouts, layout)
		}
		return record, nestedLayout(tuple, layouts...)
	case avro.Array:
		element, layout := t.element(schema.Element, read.Element)
		return dataType{kind: bag, fields: []field{element}}, vector.ListOf(layout)
	case avro.Map:
		if t.piggybank {
			return bareType(mapping), nestedLayout(mapping, vector.Of(vector.Tagged))
		}
		content, layout := t.convert(schema.Element, memberLayout(read, 0))
		return dataType{kind: mapping, fields: []field{{nestedName(schema.Element), content}}}, nestedLayout(mapping, layout)
	default:
		return typeOfLayout(read), read
	}
}

func (t avroTyper) recursion(record *avro.Schema) (dataType, *vector.Type) {
	if t.piggybank {
		return dataType{}, vector.Of(vector.Tagged)
	} else if !t.recursive {
		t.fail(t.class, diag.Errorf("the Avro record %s holds itself", record.Name).WithHint("Write AvroStorage('', '-r') to load it as a tuple with no schema."))
	}
	return bareType(tuple), vector.ListOf(vector.Of(vector.Tagged))
}

// nestedName is Schema.getName for a record, an array or a map.
func nestedName(schema *avro.Schema) string {
	switch branches := schema.NotNull(); {
	case schema.IsRecord():
		return last(strings.Split(branches[0].Name, "."))
	case len(branches) == 1 && branches[0].Element != nil:
		return branches[0].Kind.String()
	}
	return ""
}

// element is the tuple of an array's bag.
func (t avroTyper) element(item *avro.Schema, read *vector.Type) (field, *vector.Type) {
	const piggybankName = "ARRAY_ELEM"
	if item.IsRecord() {
		record, layout := t.convert(item, read)
		if record.kind != tuple {
			record, layout = bareType(tuple), vector.ListOf(layout)
		}
		return field{t.choose(nestedName(item), piggybankName), record}, layout
	}
	content, layout := t.convert(item, read.Fields[0].Type)
	wrapper := dataType{kind: tuple, fields: []field{{t.choose(nestedName(item), piggybankName), content}}}
	return field{t.choose(nestedName(item), piggybankWrapper), wrapper}, nestedLayout(tuple, layout)
}

func storeAvro(s *storing) {
	schema, name, options := s.avroOptions()
	if schema == nil {
		_, doubleColons := options["doublecolons"]
		d := &avroDeriver{using: s.using, doubleColons: doubleColons, records: map[string]*avro.Schema{}}
		schema = d.record(name, options["namespace"], fieldsOf(s.schema()))
	} else if !isOpen(s.row) && schema.Kind == avro.Record && len(s.row) > len(schema.Fields) {
		// packIntoAvro takes as many fields as the record has.
		s.row = s.row[:len(schema.Fields)]
	}
	s.avro(schema)
}

// avro writes the row with a schema, field by field.
func (s *storing) avro(schema *avro.Schema) {
	row := s.row
	if isOpen(row) {
		row = []value{fieldAt(s.row, 0)}
		for i := 1; schema.IsRecord() && i < len(schema.NotNull()[0].Fields); i++ {
			row = append(row, fieldAt(s.row, i))
		}
	}
	s.write.Fields = moreslices.Map(row, func(v value) *expr.Expr {
		if v.holdsOpenTuple() {
			return s.tag(s.class, v)
		}
		return v.expr
	})
	s.write.Format.Schema = nestedLayout(tuple, moreslices.Map(s.write.Fields, func(e *expr.Expr) *vector.Type { return e.Type })...)
	s.write.Format.Avro, s.output.PartSuffix = &avro.Format{Schema: schema.String()}, ".avro"
	if s.properties.compressesOutput() {
		s.write.Format.Avro.Codec = cmp.Or(s.properties.Get("avro.output.codec"), "deflate")
	}
}

// avroKind is the primitive that holds a scalar.
func (u using) avroKind(f field) *avro.Schema {
	if f.kind == biginteger || f.kind == bigdecimal {
		u.fail(u.class, diag.Errorf("AvroStorage has no type for a %s", f.kind).WithHint("Cast %s to a chararray or a double.", cmp.Or(f.name, "it")))
	}
	return &avro.Schema{Kind: [...]avro.Kind{bytearray: avro.Bytes, boolean: avro.Boolean, integer: avro.Int, long: avro.Long,
		float: avro.Float, double: avro.Double, datetime: avro.Long, chararray: avro.String}[f.kind]}
}

func (u using) checkAvroName(name, hint string) string {
	if !avro.IsName(name) {
		u.fail(u.class, diag.Errorf("Avro does not allow the name %s", name).WithHint("%s", hint))
	}
	return name
}

// avroDeriver follows AvroStorageSchemaConversionUtilities.resourceSchemaToAvroSchema.
type avroDeriver struct {
	using
	doubleColons bool
	records      map[string]*avro.Schema
}

func (d *avroDeriver) name(name string) string {
	if d.doubleColons {
		name = strings.ReplaceAll(name, "::", "__")
	}
	return d.checkAvroName(name, "Rename the field with AS. AvroStorage('', '-d') turns :: into __.")
}

func (d *avroDeriver) record(name, space string, fields []field) *avro.Schema {
	d.requireSchemas(fields)
	record := &avro.Schema{Kind: avro.Record, Name: strings.TrimPrefix(space+"."+d.name(name), ".")}
	for i, f := range fields {
		f.name = d.name(cmp.Or(f.name, fmt.Sprint(name, "_", i)))
		record.Fields = append(record.Fields, avro.Field{Name: f.name, Schema: avro.Nullable(d.value(f, space))})
	}
	// Records that differ get names that do.
	for base, suffix := record.Name, 1; d.records[record.Name] != nil; suffix++ {
		if d.records[record.Name].String() == record.String() {
			return d.records[record.Name]
		}
		record.Name = fmt.Sprint(base, "_", suffix)
	}
	d.records[record.Name] = record
	return record
}

func (d *avroDeriver) value(f field, space string) *avro.Schema {
	switch {
	case f.kind == tuple:
		return d.record(f.name, "", f.fields)
	case f.kind == bag:
		return &avro.Schema{Kind: avro.Array, Element: d.record(f.name, "", f.fields[0].fields)}
	case f.kind != mapping:
		return d.avroKind(f)
	case len(f.fields) == 0:
		d.fail(d.class, diag.Errorf("AvroStorage needs the type of a map's values, and %s has none", f.name).WithHint("Declare it, as in map[chararray]."))
	case f.fields[0].kind == tuple:
		return &avro.Schema{Kind: avro.Map, Element: d.record(f.name, space, f.fields[0].fields)}
	}
	return &avro.Schema{Kind: avro.Map, Element: avro.Nullable(d.value(field{f.name, f.fields[0].dataType}, space))}
}
