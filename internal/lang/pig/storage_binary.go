package pig

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/binstorage"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/orc"
	"github.com/sengi-project/sengi/internal/format/parquet"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file holds the classes for BinStorage's files, SequenceFile, ORC and Parquet.

func (u using) checkCaster() {
	if caster := u.arguments(0, "Utf8StorageConverter")[0]; strings.TrimPrefix(caster.Text, builtinPackage) != "Utf8StorageConverter" {
		u.refuse(caster, "BinStorage with a caster other than Utf8StorageConverter")
	}
}

// loadBinStorage takes a schema from the first record, if there is one yet.
func loadBinStorage(l *loading) []value {
	l.checkCaster()
	l.scan.Format.BinStorage = new(binstorage.Format)
	row := l.columns(vector.StructOf(vector.Field{Type: binstorage.OpenTuple()}), scalar)[0].members()
	// A missing input is reported when its job runs.
	files, _ := l.listFiles(l.path, needBatches)
	if len(files) == 0 {
		return row
	}
	var layout *vector.Type
	l.withFile(files[0], func(file container.File) (err error) {
		layout, err = binstorage.FirstLayout(file)
		return err
	})
	if layout.Kind != vector.Struct {
		return row
	}
	typed := make([]value, len(layout.Fields))
	for i, column := range layout.Fields {
		typed[i] = l.changed(l.path, fieldAt(row, i), typeOfLayout(column.Type), column.Type, false)
	}
	l.ragged = row
	return typed
}

func storeBinStorage(s *storing) {
	s.checkCaster()
	tuple := s.pack(s.class, s.row).expr
	s.write.Fields, s.write.Format.BinStorage, s.write.Format.Schema = []*expr.Expr{tuple}, new(binstorage.Format), vector.StructOf(vector.Field{Type: tuple.Type})
}

// loadSequence has no schema, though its two values have types.
func loadSequence(l *loading) []value {
	l.arguments(0)
	l.scan.Format.Sequence = new(sequence.Format)
	schema := vector.StructOf(vector.Field{Type: vector.Of(vector.Bytes)}, vector.Field{Type: vector.Of(vector.Bytes)})
	files, err := l.listFiles(l.path, needAll)
	if err != nil {
		l.fail(l.path, err)
	} else if len(files) > 0 {
		schema = l.openTable(l.scan.Format.Sequence, files[0]).Schema()
	}
	row := l.columns(schema, func(e *expr.Expr) value {
		if e.Type.Kind == vector.Null {
			return constant(nil)
		}
		return l.fromFile(l.class, e)
	})
	if len(l.as) == len(row) && l.as[0].kind == row[0].kind && l.as[1].kind == row[1].kind {
		return moreslices.Map(row, func(v value) value { return v.named("") })
	}
	return l.packOpen(l.class, row, isTyped(row)).members()
}

// zone names the zone in which datetimes meet the wall-clock times of files.
func (u using) zone() string {
	id := cmp.Or(u.properties.TimeZone, javalike.DefaultZoneID())
	if strings.HasPrefix(id, "+") || strings.HasPrefix(id, "-") {
		return "GMT" + id
	}
	return id
}

func (u using) orcOptions() *orc.Format {
	word := u.arguments(0, "")[0]
	options := u.options(word, "stripeSize s =", "rowIndexStride r =", "bufferSize b =", "blockPadding p", "compress c =", "version v =")
	number := func(name string) int {
		size, err := strconv.ParseUint(cmp.Or(options[name], "0"), 10, 40)
		if err != nil {
			u.fail(word, diag.Errorf("%s needs a whole number, not %q", name, options[name]))
		}
		return int(size)
	}
	if version := cmp.Or(options["version"], "0.12"); version != "0.12" {
		u.fail(word, diag.New(diag.Unsupported, "sengi writes version 0.12 of ORC, and not %s", version))
	}
	return &orc.Format{Zone: u.zone(), Compression: options["compress"], StripeBytes: number("stripeSize"), IndexStride: number("rowIndexStride"), BlockBytes: number("bufferSize")}
}

func loadORC(l *loading) []value {
	l.scan.Format.ORC = l.orcOptions()
	var schema *vector.Type
	// Files with no rows may have no columns either.
	for files := l.dataFiles(l.path); len(files) > 0 && (schema == nil || len(schema.Fields) == 0); {
		chosen := newest(files)
		schema, files = l.openTable(l.scan.Format.ORC, chosen).Schema(), slices.DeleteFunc(files, func(other storage.Entry) bool { return other.URI == chosen.URI })
	}
	return l.columns(schema, func(e *expr.Expr) value { return l.fromFile(l.class, e) })
}

// storeORC follows HiveUtils.getTypeInfo.
func storeORC(s *storing) {
	s.requireSchemas(fieldsOf(s.schema()))
	row := moreslices.Map(s.row, func(v value) value {
		return s.reshape(s.class, v, func(v value) value {
			switch v.kind {
			case datetime:
				return v.with(call(pigfn.WallClock, vector.Timestamp, v.expr, constant(s.zone()).expr))
			case biginteger, bigdecimal:
				return v.with(expr.Call(pigfn.HiveDecimal, vector.DecimalOf(38, 18), v.expr).At(s.script.Position(s.class)))
			case bag:
				if column, element := s.element(v); len(element.fields) == 1 {
					v.fields, v.expr = element.fields, expr.Each(v.expr, column, expr.Field(element.expr, 0))
				}
				return v
			default:
				return s.asBytes(v)
			}
		})
	})
	s.write.Fields, s.write.Format.ORC, s.write.Format.Schema = exprsOf(row), s.orcOptions(), fileLayout(row, numbered("_col"))
}

// parquetSchemaKey is where ParquetStorer keeps Pig's schema in a file's footer.
const parquetSchemaKey = "pig.schema"

func loadParquet(l *loading) []value {
	args := l.arguments(0, "", "false")
	l.scan.Format.Parquet, l.scan.Format.ByName = &parquet.Format{PigTypes: true, Zone: l.zone()}, !strings.EqualFold(args[1].Text, "true")
	var fields []field
	if len(l.args) > 0 {
		fields = l.parseSchema(args[0])
	} else {
		stored, seen := vector.StructOf(), map[string]bool{"": true}
		for _, file := range l.dataFiles(l.path) {
			table := l.openTable(l.scan.Format.Parquet, file).(*parquet.Table)
			if text := table.Metadata[parquetSchemaKey]; !seen[text] {
				fields, seen[text] = l.mergeFields(fields, l.parseSchema(syntax.Word{Span: l.path.Span, Text: text})), true
			}
			stored = mergeLayouts(stored, table.Schema())
		}
		if fields == nil {
			return l.columns(stored, func(e *expr.Expr) value { return l.fromFile(l.class, e) })
		}
	}
	l.requireSchemas(fields)
	row := l.columns(schemaLayout(fields, numbered("field_")), untyped)
	for i, f := range fields {
		row[i].field = f
	}
	return row
}

// mergeFields adds the fields that only b has, at every level.
func (u using) mergeFields(a, b []field) []field {
	a = slices.Clone(a)
	for _, other := range b {
		switch i := slices.IndexFunc(a, func(f field) bool { return f.name == other.name }); {
		case i < 0:
			a = append(a, other)
		case a[i].kind != other.kind:
			u.fail(u.path, diag.New(diag.BadData, "field %s is %s in one file and %s in another", other.name, a[i].kind, other.kind))
		case other.kind == tuple:
			a[i].fields = u.mergeFields(a[i].fields, other.fields)
		case len(a[i].fields) == 1 && len(other.fields) == 1:
			a[i].fields = u.mergeFields(a[i].fields, []field{{a[i].fields[0].name, other.fields[0].dataType}})
		}
	}
	return a
}

// mergeLayouts is mergeFields for files that Pig did not write. The scan reports types that disagree.
func mergeLayouts(a, b *vector.Type) *vector.Type {
	if a.Kind != b.Kind {
		if a.Kind < b.Kind && b.Kind <= vector.Float64 || a.Kind == vector.Null {
			return b
		}
		return a
	}
	merged := *a
	if merged.Fields = slices.Clone(a.Fields); a.Element != nil {
		merged.Element = mergeLayouts(a.Element, b.Element)
	}
	for _, other := range b.Fields {
		if i := slices.IndexFunc(a.Fields, func(f vector.Field) bool { return f.Name == other.Name }); i >= 0 {
			merged.Fields[i].Type = mergeLayouts(a.Fields[i].Type, other.Type)
		} else {
			merged.Fields = append(merged.Fields, other)
		}
	}
	return &merged
}

func storeParquet(s *storing) {
	s.arguments(0)
	row := reparsed(s.schema())
	s.requireSchemas(fieldsOf(row))
	for _, v := range row {
		if v.contains(func(t dataType) bool { return t.kind >= biginteger && t.kind <= datetime }) {
			s.fail(s.class, diag.Errorf("ParquetStorer has no type for a datetime or a big number, and %s holds one", v.name).WithHint("Make it a chararray or a long first."))
		}
	}
	compression := s.properties.Get("parquet.compression")
	if compression == "" && s.properties.compressesOutput() {
		class := s.properties.outputCodec()
		compression = map[string]string{"GzipCodec": "gzip", "SnappyCodec": "snappy", "ZStandardCodec": "zstd"}[class[strings.LastIndexByte(class, '.')+1:]]
	}
	s.output.PartSuffix = map[string]string{"gzip": ".gz", "snappy": ".snappy", "zstd": ".zstd", "lz4_raw": ".lz4raw"}[strings.ToLower(compression)] + ".parquet"
	s.write.Format.Parquet = &parquet.Format{Codec: compression, PigBags: true, Metadata: map[string]string{parquetSchemaKey: describeFields(fieldsOf(row))}}
	row = moreslices.Map(row, func(v value) value { return s.reshape(s.class, v, s.asBytes) })
	s.write.Fields, s.write.Format.Schema = exprsOf(row), fileLayout(row, numbered("val_"))
}
