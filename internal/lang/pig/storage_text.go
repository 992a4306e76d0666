package pig

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file holds PigStorage and the other classes for text.

// delimiter follows StorageUtil.parseFieldDel, in which \u is decimal.
func (b *binder) delimiter(word syntax.Word) byte {
	text := word.Text
	code, err := uint64(0), strconv.ErrSyntax
	switch characters := []rune(text); {
	case len(characters) == 1 && characters[0] <= math.MaxUint8:
		return byte(characters[0])
	case text == `\t`:
		return '\t'
	case strings.HasPrefix(text, `\x`):
		code, err = strconv.ParseUint(text[2:], 16, 8)
	case strings.HasPrefix(text, `\u`):
		code, err = strconv.ParseUint(text[2:], 10, 8)
	}
	if err != nil {
		b.fail(word, diag.Errorf("PigStorage's delimiter must be a single byte").WithHint("For a longer one, load whole lines with TextLoader and cut them with STRSPLIT."))
	}
	return byte(code)
}

// text gives the scan a format for lines, with the properties that Hadoop's LineRecordReader obeys.
func (l *loading) text(text format.Text) {
	text.RecordDelimiter = l.properties.Get("textinputformat.record.delimiter")
	l.scan.Format.Text = &text
}

// textFields reads that many bytearrays from each record, or all of them as a row with no schema if as is nil.
func (l *loading) textFields(as []field) []value {
	if as == nil {
		return scalar(l.read(format.AllFields, vector.ListOf(vector.Of(vector.Bytes)))).members()
	}
	row := make([]value, len(as))
	for i := range row {
		row[i] = untyped(l.read(i, vector.Of(vector.Bytes)))
	}
	l.scan.Format.Text.Width = len(row)
	return row
}

func (u using) pigStorageOptions() (delimiter byte, has func(option string) bool, overwrite bool) {
	args := u.arguments(0, "\t", "")
	if u.shortName() == "IndexedStorage" {
		// The second argument lists the keys of an index, which no join here needs.
		args[1].Text = "-noschema"
	}
	options := u.options(args[1], "schema", "noschema", "tagFile tagsource", "tagPath", "overwrite =")
	if u.shortName() == "PigStorageSchema" {
		options["schema"] = ""
	}
	return u.delimiter(args[0]), func(option string) bool { _, given := options[option]; return given }, strings.EqualFold(options["overwrite"], "true")
}

func loadPigStorage(l *loading) []value {
	delimiter, has, _ := l.pigStorageOptions()
	l.text(format.Text{Delimiter: delimiter})
	var tags []value
	if has("tagFile") {
		tags = append(tags, untyped(l.read(format.FileName, vector.Of(vector.Bytes))).named("INPUT_FILE_NAME"))
	} else if has("tagPath") {
		tags = append(tags, untyped(l.read(format.FilePath, vector.Of(vector.Bytes))).named("INPUT_FILE_PATH"))
	}
	if !has("noschema") {
		if entry, found := l.schemaFile(has("schema")); found {
			stored := l.readSchema(entry)
			tags = moreslices.Map(tags, func(tag value) value { return l.cast(l.class, tag, chararray) })
			return append(tags, l.declareAll(l.path, l.textFields(stored), stored)...)
		}
	}
	return append(moreslices.Map(tags, func(tag value) value { return tag.named("") }), l.textFields(l.as[min(len(tags), len(l.as)):])...)
}

func loadLines(l *loading) []value {
	l.arguments(0)
	l.text(format.Text{Whole: true})
	return l.textFields(l.as)
}

func loadXML(l *loading) []value {
	l.scan.Format.Text = &format.Text{Whole: true, Element: l.arguments(1, "")[0].Text}
	return l.textFields(l.as)
}

func loadCSV(l *loading) []value {
	l.arguments(0)
	l.text(format.Text{Delimiter: ',', CSV: &format.CSV{Dialect: format.CSVLoader}})
	return l.textFields(l.as)
}

func (l *loading) groupsOf(pattern string) []value {
	l.text(format.Text{Regex: &format.Regex{Pattern: pattern, Search: true}})
	return l.textFields(l.as)
}

func loadRegex(l *loading) []value {
	return l.groupsOf(strings.ReplaceAll(l.arguments(1, "")[0].Text, `\\`, `\`))
}

func loadLog(pattern string) func(*loading) []value {
	return func(l *loading) []value {
		l.arguments(0)
		return l.groupsOf(pattern)
	}
}

// choice returns the index of an argument among its values, in any letter case.
func (u using) choice(word syntax.Word, values ...string) int {
	index := slices.Index(values, strings.ToUpper(word.Text))
	if index < 0 {
		u.fail(word, suggest(diag.Errorf("%s does not take %q here", u.shortName(), word.Text), strings.ToUpper(word.Text), "values", values))
	}
	return index
}

func (u using) excelOptions() (text format.Text, header string) {
	args := u.arguments(0, ",", "NO_MULTILINE", "NOCHANGE", "DEFAULT")
	u.choice(args[3], "DEFAULT", "READ_INPUT_HEADER", "SKIP_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "SKIP_OUTPUT_HEADER")
	return format.Text{Delimiter: u.delimiter(args[0]), CSV: &format.CSV{
		Dialect:   format.CSVExcel,
		Multiline: u.choice(args[1], "NO_MULTILINE", "YES_MULTILINE") == 1,
		LineEnd:   []string{"", "\n", "\r\n"}[u.choice(args[2], "NOCHANGE", "UNIX", "WINDOWS")],
	}}, strings.ToUpper(args[3].Text)
}

func loadExcel(l *loading) []value {
	text, header := l.excelOptions()
	text.CSV.SkipHeader = header == "SKIP_INPUT_HEADER"
	l.text(text)
	return l.textFields(l.as)
}

// rendered is a value's text. A row with no schema gives all its fields, with the delimiter between them.
func (r *relation) rendered(v value, delimiter byte) *expr.Expr {
	switch {
	case v.spread:
		return call(pigfn.Line, vector.Bytes, v.expr, expr.Literal(vector.Of(vector.Bytes), []byte{delimiter}))
	case v.expr.Type.Kind.IsText():
		return v.expr
	}
	return v.stored(r.reduced)
}

func (s *storing) delimited(row []value, delimiter byte) {
	s.write.Format.Text = &format.Text{Delimiter: delimiter}
	s.write.Fields = moreslices.Map(row, func(v value) *expr.Expr { return s.input.rendered(v, delimiter) })
}

// compress names the parts as Hadoop's properties ask. With pigRules it also
// obeys Pig's own, and the output's suffix, as PigStorage.setStoreLocation does.
func (s *storing) compress(pigRules bool) {
	var class string
	switch name := strings.TrimRight(s.path.Text, "/"); {
	case s.properties.compressesOutput():
		class = cmp.Or(s.properties.outputCodec(), "DefaultCodec")
	case !pigRules:
		return
	case s.properties.Get("output.compression.enabled") == "true":
		if class = s.properties.Get("output.compression.codec"); class == "" {
			s.fail(s.path, diag.Errorf("output.compression.enabled is set, but output.compression.codec is not"))
		}
	case strings.HasSuffix(name, ".gz"):
		class = "GzipCodec"
	case strings.HasSuffix(name, ".bz2"), strings.HasSuffix(name, ".bz"):
		class = "BZip2Codec"
	default:
		return
	}
	compression, err := codec.ForClass(class)
	if err == nil {
		err = compression.CheckWriting()
	}
	if err != nil {
		s.fail(s.path, err)
	}
	s.output.PartSuffix = compression.Suffix
}

func storePigStorage(s *storing) {
	delimiter, has, overwrite := s.pigStorageOptions()
	s.delimited(s.row, delimiter)
	s.compress(true)
	if s.output.Overwrite = overwrite; has("schema") {
		s.storeSchema(delimiter)
	}
}

func storeExcel(s *storing) {
	text, header := s.excelOptions()
	if header == "WRITE_OUTPUT_HEADER" && !isOpen(s.input.row) {
		text.Header = strings.Join(moreslices.Map(reparsed(s.schema()), func(v value) string { return v.name }), string([]byte{text.Delimiter}))
	}
	s.write.Format.Text = &text
	s.write.Fields = moreslices.Map(s.row, func(v value) *expr.Expr {
		if !v.spread {
			return s.javaText(v)
		}
		column := s.ids.New(v.expr.Type.Element)
		return expr.Each(v.expr, column, s.javaText(untyped(column.Ref())))
	})
	s.compress(true)
}

func (s *storing) javaText(v value) *expr.Expr {
	if v.expr.Type.Kind.IsText() {
		return v.expr
	}
	return call(pigfn.JavaText, vector.Bytes, v.expr, constant(s.input.reduced && !v.built).expr)
}

// storeMulti ignores its first argument, as the class does.
func storeMulti(s *storing) {
	args := s.arguments(2, "", "", "none", "\t", "false")
	row, keys := s.row, []*expr.Expr{}
	var indexes []int
	for number := range strings.SplitSeq(args[1].Text, ",") {
		index, err := strconv.Atoi(number)
		if err != nil || index < 0 || index > math.MaxInt32 || !isOpen(row) && index >= len(row) {
			s.fail(args[1], diag.Errorf("%q is not the position of a field", number).WithHint("Write positions that count from 0, with commas between them."))
		}
		indexes, keys = append(indexes, index), append(keys, s.input.rendered(fieldAt(row, index), 0))
	}
	if strings.EqualFold(args[4].Text, "true") {
		row = s.withoutKeys(indexes)
	}
	s.delimited(row, s.delimiter(args[3]))
	s.write.Fields, s.write.FolderKeys = append(s.write.Fields, keys...), len(keys)
	if s.output.PartSuffix = []string{"", ".gz", ".bz2", ".bz2"}[s.choice(args[2], "NONE", "GZ", "BZ2", "BZ")]; s.output.PartSuffix == "" {
		s.compress(false)
	}
}

// withoutKeys drops fields as MultiStorage does, which leaves the delimiter before a last field that it drops.
func (s *storing) withoutKeys(indexes []int) (kept []value) {
	row := s.schema()
	for i, v := range row {
		if !slices.Contains(indexes, i) {
			kept = append(kept, v)
		} else if i == len(row)-1 {
			kept = append(kept, constant(nil))
		}
	}
	return kept
}

func loadJSON(l *loading) []value {
	var fields []field
	if args := l.arguments(0, ""); len(l.args) > 0 {
		fields = l.parseSchema(args[0])
	} else {
		entry, _ := l.schemaFile(true)
		fields = l.readSchema(entry)
	}
	l.requireSchemas(fields)
	schema := schemaLayout(withTextMaps(fields), numbered("val_"))
	l.text(format.Text{JSON: &format.JSON{Dialect: format.PigJSON, Schema: schema, TimeZone: l.properties.TimeZone}})
	row := make([]value, len(fields))
	for i, f := range fields {
		v := value{field: withTextMaps(fields[i : i+1])[0], expr: l.read(i, schema.Fields[i].Type)}
		// A map's values are chararrays, whatever is declared.
		row[i] = l.changed(l.class, v, f.dataType, loadedLayout(f.dataType), false)
	}
	return row
}

func withTextMaps(fields []field) []field {
	return moreslices.Map(fields, func(f field) field {
		if f.kind == mapping {
			f.dataType = mapOf(bareType(chararray))
		} else {
			f.fields = withTextMaps(f.fields)
		}
		return f
	})
}

// loadedLayout lays out the values of maps that have no schema as Tagged, and other bytearrays as Bytes.
func loadedLayout(t dataType) *vector.Type {
	switch {
	case t.kind == mapping && len(t.fields) == 0:
		return t.layout(vector.Of(vector.Tagged))
	case len(t.fields) == 0:
		return t.layout(vector.Of(vector.Bytes))
	}
	return nestedLayout(t.kind, moreslices.Map(t.fields, func(f field) *vector.Type { return loadedLayout(f.dataType) })...)
}

func storeJSON(s *storing) {
	s.arguments(0)
	row := moreslices.Map(reparsed(s.schema()), func(v value) value {
		return s.reshape(s.class, v, func(v value) value {
			if v.kind != mapping {
				return v
			}
			return s.withMapValues(s.class, v, entries(v, s.input.reduced).expr, func(content value) value {
				return scalar(call(function.Retype, vector.String, s.javaText(content)))
			})
		})
	})
	s.requireSchemas(fieldsOf(row))
	row = moreslices.Map(row, func(v value) value { return s.reshape(s.class, v, s.asBytes) })
	s.write.Fields, s.write.Format.Text = exprsOf(row), &format.Text{JSON: &format.JSON{Dialect: format.PigJSON, Schema: fileLayout(row, numbered("val_"))}}
	s.compress(false)
	s.storeSchema('\t')
}
