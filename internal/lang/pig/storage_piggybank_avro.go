package pig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// piggybankWrapper names a tuple that only holds an array's item.
const piggybankWrapper = "PIG_WRAPPER"

// piggybankOptions reads one JSON object, or flags and pairs of a name and a value. Names come back in lower case.
func (u using) piggybankOptions() map[string]string {
	flags := []string{"no_schema_check", "ignore_bad_files", "multiple_schemas"}
	var members avro.Object
	for args := u.args; len(args) > 0; args = args[1:] {
		switch name := strings.ToLower(strings.TrimSpace(args[0].Text)); {
		case slices.Contains(flags, name):
			members = append(members, avro.Member{Key: name, Value: "true"})
		case len(u.args) == 1:
			parsed, err := avro.ParseJSON([]byte(args[0].Text))
			var isObject bool
			if members, isObject = parsed.(avro.Object); !isObject {
				u.fail(args[0], diag.Errorf("AvroStorage's one argument must be a JSON object: %w", cmp.Or(err, errors.New("this is another value"))))
			}
		case len(args) == 1:
			u.fail(args[0], diag.Errorf("AvroStorage's option %s needs a value", name))
		case name == "nullable":
			// The class passes the value to Boolean.getBoolean, which looks for a system property of that name.
			members, args = append(members, avro.Member{Key: name, Value: "false"}), args[1:]
		default:
			members, args = append(members, avro.Member{Key: name, Value: args[1].Text}), args[1:]
		}
	}
	options, known := map[string]string{}, slices.Concat(flags, strings.Fields("debug index data same schema schema_file schema_uri nullable"))
	for _, member := range members {
		name := strings.ToLower(strings.TrimSpace(member.Key))
		if _, isField := fieldOption(name); !isField && !slices.Contains(known, name) {
			u.fail(u.class, suggest(diag.Errorf("AvroStorage has no option %s", name), name, "options", known))
		}
		text, isText := member.Value.(string)
		if !isText {
			text = string(avro.AppendJSON(nil, member.Value, false))
		}
		options[name] = strings.TrimSpace(text)
	}
	return options
}

func fieldOption(name string) (int, bool) {
	index, err := strconv.Atoi(strings.TrimPrefix(name, "field"))
	return index, err == nil && strings.HasPrefix(name, "field")
}

// givenSchema returns nil if the options give none.
func (u using) givenSchema(options map[string]string) *avro.Schema {
	switch {
	case options["schema"] != "":
		return u.parseAvro(options["schema"])
	case options["schema_uri"] != "":
		return u.avroSchemaFile(options["schema_uri"])
	}
	return nil
}

func loadPiggybankAvro(l *loading) []value {
	options := l.piggybankOptions()
	schema := l.givenSchema(options)
	switch {
	case schema != nil:
	case options["multiple_schemas"] == "true":
		for _, file := range l.dataFiles(l.path) {
			schema = l.mergeAvro(schema, l.avroSchemaOf(file), 0)
		}
		schema = l.parseAvro(schema.String())
	default:
		schema = l.avroSchemaOf(last(l.dataFiles(l.path)))
	}
	return l.avroRow(schema, avroTyper{using: l.using, piggybank: true})
}

// mergeAvro returns a schema that files of both can be read as, much as AvroStorageUtils.mergeSchema does.
func (u using) mergeAvro(a, b *avro.Schema, depth int) *avro.Schema {
	const maxDepth = 50
	isNumber := func(s *avro.Schema) bool { return s.Kind >= avro.Int && s.Kind <= avro.Double }
	if a == nil || a.String() == b.String() {
		return b
	}
	switch ours, theirs := a.NotNull(), b.NotNull(); {
	case depth > maxDepth || len(ours) != 1 || len(theirs) != 1:
	case a.Kind == avro.Union || b.Kind == avro.Union:
		return avro.Nullable(u.mergeAvro(ours[0], theirs[0], depth+1))
	case isNumber(a) && isNumber(b):
		return &avro.Schema{Kind: max(a.Kind, b.Kind)}
	case a.Kind != b.Kind || a.Size != b.Size:
	case a.Element != nil:
		return &avro.Schema{Kind: a.Kind, Element: u.mergeAvro(a.Element, b.Element, depth+1)}
	default:
		merged := *a
		merged.Aliases, merged.Fields = append(slices.Clone(a.Aliases), b.Name), u.mergeAvroFields(a.Fields, b.Fields, depth)
		for _, symbol := range b.Symbols {
			if !slices.Contains(a.Symbols, symbol) {
				merged.Symbols = append(slices.Clone(merged.Symbols), symbol)
			}
		}
		return &merged
	}
	u.fail(u.path, diag.New(diag.Unsupported, "sengi cannot merge the Avro schemas %.200s and %.200s", a, b).WithHint("LOAD the files apart, cast the field, and use UNION ONSCHEMA."))
	return nil
}

// mergeAvroFields gives a field that either lacks its default, or else null.
func (u using) mergeAvroFields(a, b []avro.Field, depth int) (merged []avro.Field) {
	find := func(fields []avro.Field, name string) int {
		return slices.IndexFunc(fields, func(f avro.Field) bool { return f.Name == name })
	}
	for _, f := range slices.Concat(a, b) {
		if find(merged, f.Name) >= 0 {
			continue
		}
		if other := find(b, f.Name); other >= 0 && find(a, f.Name) >= 0 {
			if f.Schema = u.mergeAvro(f.Schema, b[other].Schema, depth+1); f.Default == nil && b[other].HasDefault {
				f.Default, f.HasDefault = b[other].Default, true
			}
		} else if f.Default == nil {
			if f.Schema, f.HasDefault = avro.Nullable(f.Schema), true; len(f.Schema.NotNull()) == len(f.Schema.Branches) && f.Schema.Kind == avro.Union {
				f.Schema = &avro.Schema{Kind: avro.Union, Branches: append(slices.Clone(f.Schema.Branches), &avro.Schema{Kind: avro.Null})}
			}
		}
		merged = append(merged, f)
	}
	return merged
}

func storePiggybankAvro(s *storing) {
	options := s.piggybankOptions()
	schema := s.givenSchema(options)
	if schema == nil && options["same"] != "" {
		schema = s.avroSchemaOf(last(s.filesAt(options["same"])))
	}
	if schema == nil {
		d, fields, given := &piggybankDeriver{using: s.using}, fieldsOf(s.schema()), map[int]string{}
		for name, text := range options {
			if index, isField := fieldOption(name); isField {
				given[index] = text
			}
		}
		switch nullable := options["nullable"] != "false"; {
		case len(given) > 0:
			schema = d.record(fields, func(i int) *avro.Schema { return d.givenField(fields[i], given[i], options) })
		case len(fields) == 1:
			schema = d.value(fields[0], nullable)
		default:
			schema = d.record(fields, func(i int) *avro.Schema { return d.value(fields[i], nullable) })
		}
	}
	s.avro(schema)
}

// piggybankDeriver follows PigSchema2Avro.
type piggybankDeriver struct {
	using
	// defined is the schema that def: looks in.
	defined *avro.Schema
}

func (d *piggybankDeriver) record(fields []field, schemaOf func(int) *avro.Schema) *avro.Schema {
	record, doc := &avro.Schema{Kind: avro.Record, Name: fmt.Sprint("TUPLE_", d.avroRecords)}, generatedDoc
	d.avroRecords++
	for i, f := range fields {
		name := d.checkAvroName(cmp.Or(f.name, fmt.Sprint("FIELD_", i)), "Rename the field with AS.")
		record.Fields = append(record.Fields, avro.Field{Name: name, Schema: schemaOf(i), Doc: &doc})
	}
	return record
}

func (d *piggybankDeriver) value(f field, nullable bool) (schema *avro.Schema) {
	d.requireSchemas([]field{f})
	switch {
	case f.kind == tuple && f.name == piggybankWrapper && len(f.fields) == 1:
		return d.value(f.fields[0], nullable)
	case f.kind == tuple:
		schema = d.record(f.fields, func(i int) *avro.Schema { return d.value(f.fields[i], nullable) })
	case f.kind == bag:
		schema = &avro.Schema{Kind: avro.Array, Element: d.value(f.fields[0], nullable)}
	case f.kind == mapping, f.kind == datetime:
		d.fail(d.class, diag.Errorf("Piggybank's AvroStorage needs a schema for a %s", f.kind).WithHint("Give one with the option 'schema', or use Pig's own AvroStorage."))
	default:
		schema = d.avroKind(f)
	}
	if nullable {
		return avro.Nullable(schema)
	}
	return schema
}

// givenField reads the value of an option such as field2.
func (d *piggybankDeriver) givenField(f field, text string, options map[string]string) *avro.Schema {
	name, isReference := strings.CutPrefix(text, "def:")
	switch {
	case text == "", strings.EqualFold(text, "NOTNULL"):
		return d.value(f, text == "")
	case !isReference && avro.IsName(text):
		return d.parseAvro(strconv.Quote(text))
	case !isReference:
		return d.parseAvro(text)
	case d.defined != nil:
	case options["data"] != "":
		d.defined = d.avroSchemaOf(last(d.filesAt(options["data"])))
	case options["schema_file"] != "":
		d.defined = d.avroSchemaFile(options["schema_file"])
	}
	found := cmp.Or(namedSchema(d.defined, name, map[*avro.Schema]bool{}), fieldSchema(d.defined, strings.Split(name, ".")))
	if found == nil {
		d.fail(d.class, diag.Errorf("%s names no type or field in the schema of the option 'data' or 'schema_file'", text))
	}
	return found
}

func namedSchema(in *avro.Schema, name string, seen map[*avro.Schema]bool) *avro.Schema {
	if in == nil || seen[in] {
		return nil
	} else if seen[in] = true; in.Name != "" && last(strings.Split(in.Name, ".")) == name {
		return in
	}
	parts := slices.Concat(moreslices.Map(in.Fields, func(f avro.Field) *avro.Schema { return f.Schema }), in.Branches, []*avro.Schema{in.Element})
	return cmp.Or(moreslices.Map(parts, func(part *avro.Schema) *avro.Schema { return namedSchema(part, name, seen) })...)
}

func fieldSchema(in *avro.Schema, path []string) *avro.Schema {
	if len(path) == 0 {
		return in
	} else if in == nil || !in.IsRecord() {
		return nil
	}
	for _, f := range in.NotNull()[0].Fields {
		if f.Name == path[0] {
			return fieldSchema(f.Schema, path[1:])
		}
	}
	return nil
}
