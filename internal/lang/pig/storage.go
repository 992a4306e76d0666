package pig

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// storageClass stands in for a LoadFunc or a StoreFunc. One that does not load, or store, has nil there.
type storageClass struct {
	// load sets the scan's format, and returns the row that AS then applies to.
	load func(*loading) []value
	// store sets the write's format and fields.
	store func(*storing)
}

const piggybankStorage = "org.apache.pig.piggybank.storage."

func storageClasses() map[string]storageClass {
	return map[string]storageClass{
		"PigStorage":  {loadPigStorage, storePigStorage},
		"TextLoader":  {load: loadLines},
		"JsonLoader":  {load: loadJSON},
		"JsonStorage": {store: storeJSON},
		"BinStorage":  {loadBinStorage, storeBinStorage},
		"AvroStorage": {loadAvro, storeAvro},
		"OrcStorage":  {loadORC, storeORC},
		"ImageLoader": {load: loadImages},

		"parquet.pig.ParquetLoader":            {load: loadParquet},
		"parquet.pig.ParquetStorer":            {store: storeParquet},
		"org.apache.parquet.pig.ParquetLoader": {load: loadParquet},
		"org.apache.parquet.pig.ParquetStorer": {store: storeParquet},

		"org.apache.hive.hcatalog.pig.HCatLoader": {load: loadTable},
		"org.apache.hive.hcatalog.pig.HCatStorer": {store: storeTable},
		"org.apache.hcatalog.pig.HCatLoader":      {load: loadTable},
		"org.apache.hcatalog.pig.HCatStorer":      {store: storeTable},

		hbasePackage + "HBaseStorage": {loadHBase, storeHBase},

		"SearchStorage": {store: storeSearch},

		piggybankStorage + "avro.AvroStorage":            {loadPiggybankAvro, storePiggybankAvro},
		piggybankStorage + "CSVLoader":                   {load: loadCSV},
		piggybankStorage + "CSVExcelStorage":             {loadExcel, storeExcel},
		piggybankStorage + "MultiStorage":                {store: storeMulti},
		piggybankStorage + "IndexedStorage":              {loadPigStorage, storePigStorage},
		piggybankStorage + "PigStorageSchema":            {loadPigStorage, storePigStorage},
		piggybankStorage + "SequenceFileLoader":          {load: loadSequence},
		piggybankStorage + "XMLLoader":                   {load: loadXML},
		piggybankStorage + "MyRegExLoader":               {load: loadRegex},
		piggybankStorage + "apachelog.CommonLogLoader":   {load: loadLog(format.CommonLogPattern)},
		piggybankStorage + "apachelog.CombinedLogLoader": {load: loadLog(format.CombinedLogPattern)},
	}
}

// using is the class that a LOAD or a STORE names.
type using struct {
	*binder
	// class is the name without Pig's own package, at the place where the statement has it, or else at the path.
	class syntax.Word
	args  []syntax.Word
	// path is what was written, within the folder that cd has chosen.
	path, written syntax.Word
}

func (b *binder) using(function *syntax.Function, path syntax.Word) (using, storageClass) {
	u := using{binder: b, class: syntax.Word{Span: path.Span, Text: "PigStorage"}, path: b.path(path), written: path}
	if function != nil {
		u.class.Span = function.Name.Span
		u.class.Text, u.args = b.resolve(function)
	}
	classes := storageClasses()
	inGo := func(name string) bool { return classes[name].load != nil || classes[name].store != nil }
	name, inJava := u.class.Text, false
	if function != nil {
		name, inJava = b.findClass(u.class, name, inGo)
	}
	if u.class.Text = name; inJava {
		return u, storageClass{loadInJava, storeInJava}
	} else if inGo(name) {
		return u, classes[name]
	}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		if strings.EqualFold(name, u.class.Text) {
			b.fail(u.class, diag.Errorf("there is no function called %s", u.class.Text).WithHint("Function names are case-sensitive: write %s.", name))
		} else if strings.HasSuffix(name, "."+u.class.Text) {
			b.fail(u.class, diag.Errorf("there is no function called %s", u.class.Text).WithHint("Write its full name: %s.", name))
		}
	}
	b.fail(u.class, diag.New(diag.Unsupported, "sengi does not load or store with %s", u.class.Text).
		WithHint("%s", cmp.Or(b.jarHint(u.class, name), "docs/pig-storage.md lists the classes that it has.")))
	return u, storageClass{}
}

func (u using) shortName() string { return u.class.Text[strings.LastIndexByte(u.class.Text, '.')+1:] }

// arguments checks the constructor's arguments, and fills in those that are left out. It needs the first few.
func (u using) arguments(needed int, defaults ...string) []syntax.Word {
	if len(u.args) > len(defaults) {
		u.fail(u.args[len(defaults)], diag.Errorf("%s takes at most %d arguments", u.shortName(), len(defaults)))
	} else if len(u.args) < needed {
		u.fail(u.class, diag.Errorf("%s needs %d arguments", u.shortName(), needed))
	}
	args := slices.Clone(u.args)
	for _, text := range defaults[len(args):] {
		args = append(args, syntax.Word{Span: u.class.Span, Text: text})
	}
	return args
}

// options reads an argument as commons-cli's GnuParser does. Each known one is its names, with
// spaces between them and then = if it takes a value. The result holds options by their first names.
func (u using) options(word syntax.Word, known ...string) map[string]string {
	found := map[string]string{}
	for words := strings.Fields(word.Text); len(words) > 0; words = words[1:] {
		// The parser ignores a word that belongs to no option. Only a true after a flag surely means what it then does.
		if words[0] == "true" && len(found) > 0 {
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		index := slices.IndexFunc(known, func(names string) bool { return slices.Contains(strings.Fields(names), name) })
		if index < 0 || !strings.HasPrefix(words[0], "-") {
			u.fail(word, suggest(diag.Errorf("%s has no option %s", u.shortName(), words[0]), words[0], "options",
				moreslices.Map(known, func(names string) string { return "-" + strings.Fields(names)[0] })))
		}
		if strings.HasSuffix(known[index], "=") && !hasValue && len(words) > 1 && !looksLikeOption(words[1]) {
			value, words = words[1], words[1:]
		}
		if first := strings.Fields(known[index])[0]; found[first] == "" {
			found[first] = value
		}
	}
	return found
}

// looksLikeOption tells one from a negative number.
func looksLikeOption(word string) bool {
	return strings.HasPrefix(word, "-") && strings.IndexAny(word, "0123456789") != 1
}

// must fails with any error, at the class's name.
func (u using) must(err error) {
	if err != nil {
		u.fail(u.class, err)
	}
}

// loading is a LOAD that is being bound.
type loading struct {
	using
	scan *plan.Scan
	// as is nil if the statement has no AS.
	as []field
	// ragged is for relation.ragged. The row must then be made of the scan's columns.
	ragged []value
	// table is set if the path names one.
	table bool
	// loader is set if the class is in Java.
	loader *javafn.Site
}

func newLoading(u using, as []syntax.Field) *loading {
	l := &loading{using: u, scan: new(plan.Scan)}
	if as != nil {
		l.as = u.declaredFields(as)
	}
	return l
}

func (l *loading) read(index int, layout *vector.Type) *expr.Expr {
	column := l.ids.New(layout)
	l.scan.Fields = append(l.scan.Fields, plan.ScanField{Column: column, Index: index})
	return column.Ref()
}

// columns reads all the fields of a struct from the format that the scan has.
func (l *loading) columns(schema *vector.Type, convert func(*expr.Expr) value) []value {
	l.scan.Format.Schema = schema
	row := make([]value, len(schema.Fields))
	for i, column := range schema.Fields {
		row[i] = convert(l.read(i, column.Type)).named(column.Name)
	}
	return row
}

func (b *binder) load(load *syntax.Load) *relation {
	u, class := b.using(load.Using, load.Path)
	if class.load == nil {
		b.fail(u.class, diag.Errorf("%s stores, and does not load", u.shortName()))
	}
	l := newLoading(u, load.Schema)
	l.scan.Position = b.script.Position(load.Path)
	row := class.load(l)
	if l.scan.Format.Text != nil {
		u.must(text.CheckReading(*l.scan.Format.Text))
	}
	b.inputs[l.scan] = Input{l.scan, l.path.Text, l.table, l.loader}
	return l.rows(load, l.scan, row)
}

// rows applies AS to the row that a node gives.
func (l *loading) rows(at syntax.Node, node plan.Node, row []value) *relation {
	switch {
	case l.as != nil:
		if isOpen(row) {
			row = l.pack(at, row).members()
		}
		row = l.declareAll(at, row, l.as)
	case len(row) == 1 && row[0].spread && row[0].expr.Op == expr.OpColumn:
		return &relation{node: node, row: row}
	}
	result := l.project(at, &relation{node: node}, row)
	if l.as == nil && l.ragged != nil {
		result.ragged = l.define(&result.node.(*plan.Project).Outputs, l.ragged...)
	}
	return result
}

// storing is a STORE that is being bound.
type storing struct {
	using
	input *relation
	// row is what is written, under the names that a stored schema gets.
	row    []value
	write  *plan.Write
	output *Output
}

// schema returns the row, for a class that cannot do without its schema.
func (s *storing) schema() []value {
	if isOpen(s.row) && isOpen(s.input.row) {
		s.fail(s.class, diag.Errorf("%s needs a schema, and these rows have none", s.shortName()).WithHint("Name the fields with AS, in the LOAD or in a FOREACH."))
	} else if isOpen(s.row) {
		s.row = s.storedNames(s.input.row)
	}
	return s.row
}

func (b *binder) storedNames(row []value) []value {
	return moreslices.Map(row, func(v value) value {
		if setting := b.properties.Get("pig.store.schema.disambiguate"); setting != "" && !strings.EqualFold(setting, "true") {
			v.name = v.name[strings.LastIndexByte(v.name, ':')+1:]
		}
		return v
	})
}

func (b *binder) store(store *syntax.Store) {
	input := b.relation(store.Input)
	u, class := b.using(store.Using, store.Path)
	if class.store == nil {
		b.fail(u.class, diag.Errorf("%s loads, and does not store", u.shortName()))
	}
	s := &storing{using: u, input: input, row: b.storedNames(input.written()), write: new(plan.Write), output: &Output{Path: u.path.Text, PartPrefix: "part-m-"}}
	if input.reduced {
		s.output.PartPrefix = "part-r-"
	}
	class.store(s)
	switch spec := s.write.Format; {
	case s.output.Table != nil, s.write.Table != nil:
	case spec.Container() == nil:
		u.must(text.CheckWriting(*spec.Text, len(s.write.Fields)-s.write.FolderKeys))
	default:
		_, err := spec.Container().Create(io.Discard, spec.Schema)
		u.must(err)
	}
	b.job(store.Path, input, s.write, s.output)
}

func (b *binder) dump(dump *syntax.Dump) {
	input := b.alias(dump.Input)
	row := b.pack(dump, input.written()).expr
	line := call(pigfn.Dumped, vector.Bytes, row)
	job := b.job(dump.Input, input, &plan.Write{Fields: []*expr.Expr{line}, Format: formats.Spec{Text: &format.Text{Delimiter: '\t'}}}, nil)
	job.Shown = shown(dump.Input.Text, input, row, *job.Write)
}

// job completes a write that has its fields and its format.
func (b *binder) job(at syntax.Node, input *relation, write *plan.Write, output *Output) *Job {
	write.Position, write.Input, write.Target = b.script.Position(at), input.node, "output"
	job := &Job{Write: write, Output: output, Properties: b.properties}
	plan.Walk(&plan.Plan{Sinks: []*plan.Write{write}}, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok {
			job.Inputs = append(job.Inputs, b.inputs[scan])
		} else if pipe, ok := node.(*plan.Pipe); ok && len(pipe.Program.Kept) > 0 && output != nil {
			b.keepFurtherOutputs(at, job, pipe)
		}
	})
	b.steps = append(b.steps, job)
	return job
}
