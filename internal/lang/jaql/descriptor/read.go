package descriptor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/format/jaqltext"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Source is what a descriptor reads.
type Source struct {
	// Node is nil for a source that is simply Values.
	Node   plan.Node
	Values []jaqlfn.Value
	// Row is the whole value, over Node's columns.
	Row *expr.Expr
	// Path, if set, gives what row.a.b holds for the names a and b, or else one of the marks of package jaqltext. It may add a column to Node.
	Path func(names []string) *expr.Expr
	// Prepare, if set, lists the files. It must be called before each job that uses Node.
	Prepare func() error
	// Shuffled marks a Hadoop input, over which groups and joins come out in key order.
	Shuffled bool
}

// blockBytes is what one map task reads.
const blockBytes = 128 << 20

// Read binds a descriptor, or an array of them. What is not in files or HBase, it fetches at once.
func (s *Stores) Read(ctx context.Context, descriptor jaqlfn.Value, ids *plan.IDs) (*Source, error) {
	if several, ok := descriptor.([]value); ok {
		return s.readEach(ctx, several, ids)
	}
	u, err := s.resolve(descriptor, reading)
	if err != nil {
		return nil, err
	}
	var source *Source
	switch u.class("adapter", tempInput, localInput, streamInput, jdbcInput, hadoopInput) {
	case hadoopInput, tempInput:
		if source = s.readHadoop(ctx, u, ids); source != nil {
			source.Shuffled = true
		}
	case localInput:
		source = s.readLocal(ctx, u, ids)
	case streamInput:
		source = s.gather(ctx, u, ids, func(emit func(value) error) error { return s.fetch(ctx, u, emit) })
	case jdbcInput:
		if s.Storage.IsRehearsal() {
			// This goes as far as the connection.
			if err := s.query(ctx, u, nil); !errors.Is(err, storage.ErrRehearsal) {
				u.fail(err)
			}
		}
		source = s.gather(ctx, u, ids, func(emit func(value) error) error { return s.query(ctx, u, emit) })
	}
	return source, u.err
}

// readEach follows CompositeInputAdapter.
func (s *Stores) readEach(ctx context.Context, descriptors []value, ids *plan.IDs) (*Source, error) {
	if len(descriptors) == 0 {
		return &Source{Values: []value{}}, nil
	}
	union := &plan.Union{Outputs: []expr.Column{ids.New(jaqlfn.Type())}}
	var parts []*Source
	for _, descriptor := range descriptors {
		part, err := s.Read(ctx, descriptor, ids)
		if err != nil {
			return nil, err
		}
		if part.Node == nil {
			column, rows := ids.New(jaqlfn.Type()), vector.New(jaqlfn.Type(), len(part.Values))
			for row, v := range part.Values {
				jaqlfn.Set(rows, row, v)
			}
			part.Node, part.Row = &plan.Values{Outputs: []expr.Column{column}, Vectors: []*vector.Vector{rows}, Rows: rows.Len()}, column.Ref()
		}
		row := ids.Define(part.Row)
		union.Inputs = append(union.Inputs, &plan.Project{Input: part.Node, Outputs: []plan.Definition{row}})
		union.Sources, parts = append(union.Sources, []expr.ColumnID{row.ID}), append(parts, part)
	}
	return &Source{Node: union, Row: union.Outputs[0].Ref(), Shuffled: true, Prepare: func() (err error) {
		for _, part := range parts {
			if part.Prepare != nil && err == nil {
				err = part.Prepare()
			}
		}
		return err
	}}, nil
}

func (s *Stores) readHadoop(ctx context.Context, u *use, ids *plan.IDs) *Source {
	kind := u.class("format", tableInput, arrayInput, anyJSONInput, xmlInput, textInput, sequenceInput)
	if kind != textInput && kind != sequenceInput {
		u.class("converter", "")
	}
	switch kind {
	case arrayInput:
		u.class("configurator", arrayInputSetup)
		return &Source{Values: append([]value{}, option[[]value](u, "array")...)}
	case tableInput:
		u.class("configurator", tableInputSetup)
		return s.readTable(u, ids)
	}
	u.class("configurator", tempInputSetup, fileInputSetup)
	scan, locations := new(plan.Scan), u.locations()
	var source *Source
	switch {
	case u.err != nil:
		return nil
	case kind == xmlInput:
		return s.gather(ctx, u, ids, func(emit func(value) error) error { return s.readXML(u, locations, emit) })
	case kind == anyJSONInput:
		source = scanText(scan, &format.Text{Jaql: &format.Jaql{Layout: format.JaqlEither}}, ids)
	case kind == sequenceInput && get(u.options, "converter") == nil:
		source = scanBinary(scan, u, ids)
	default:
		source = s.scanConverted(scan, u, kind == sequenceInput, ids)
	}
	source.Prepare = func() (err error) {
		if scan.Splits, err = s.splits(u, locations); err == nil && kind == sequenceInput {
			err = s.checkSequence(scan.Splits)
		}
		return err
	}
	return source
}

// locations follows FileInputConfigurator, which takes a list in a string or in an array.
func (u *use) locations() (names []string) {
	several, isArray := get(u.descriptor, "location").([]value)
	if !isArray {
		return storage.SplitList(u.location())
	}
	for _, location := range several {
		name, err := required[string]("a location", location)
		u.fail(err)
		names = append(names, storage.SplitList(name)...)
	}
	return names
}

func (s *Stores) inputs(u *use, locations []string) (files []format.Input, err error) {
	recursive := u.property("mapreduce.input.fileinputformat.input.dir.recursive") == "true"
	for _, location := range locations {
		entries, err := s.Storage.Inputs(location, storage.InputOptions{Recursive: recursive})
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			files = append(files, format.Input{URI: entry.URI, Size: entry.Size})
		}
	}
	return files, nil
}

// splits lists those of the locations, or gives the one that readSplit has put in the descriptor.
func (s *Stores) splits(u *use, locations []string) ([]format.Split, error) {
	given := get(u.descriptor, "split")
	if given == nil {
		files, err := s.inputs(u, locations)
		return format.Splits(files, blockBytes, false), err
	}
	split, err := decodeSplit(given)
	if err != nil {
		return nil, err
	}
	entry, err := s.Storage.Stat(split.File)
	split.File, split.Size, split.Offset = entry.URI, entry.Size, min(split.Offset, entry.Size)
	split.Length = min(split.Length, entry.Size-split.Offset)
	return []format.Split{split}, err
}

// checkSequence explains the common mistake of reading text with hdfs(...).
func (s *Stores) checkSequence(splits []format.Split) error {
	first := slices.IndexFunc(splits, func(split format.Split) bool { return split.Size > 0 })
	if first < 0 {
		return nil
	}
	file, err := s.Storage.Open(splits[first].File)
	if err != nil {
		return err
	}
	defer file.Close()
	start := make([]byte, formats.MagicBytes)
	// The scan reports a failure to read.
	if size, _ := file.ReadAt(start, 0); size == 0 || bytes.HasPrefix(start, []byte("SEQ")) || !formats.LooksLikeText(start[:size]) {
		return nil
	}
	return diag.New(diag.BadData, "this file is text, and the descriptor is for a SequenceFile").At(diag.Position{File: splits[first].File}).
		WithHint("hdfs(...) means Jaql's binary format. Read text with jsonLines(...), jsonText(...), del(...) or lines(...).")
}

func addField(scan *plan.Scan, index int, t *vector.Type, ids *plan.IDs) *expr.Expr {
	column := ids.New(t)
	scan.Fields = append(scan.Fields, plan.ScanField{Column: column, Index: index})
	return column.Ref()
}

// scanText makes each path a field of the scan.
func scanText(scan *plan.Scan, options *format.Text, ids *plan.IDs) *Source {
	scan.Format.Text = options
	path := func(names []string) *expr.Expr {
		options.Jaql.Paths = append(options.Jaql.Paths, slices.Clone(names))
		return addField(scan, len(options.Jaql.Paths)-1, jaqlfn.Type(), ids)
	}
	return &Source{Node: scan, Row: path(nil), Path: path}
}

func (s *Stores) scanConverted(scan *plan.Scan, u *use, inSequence bool, ids *plan.IDs) *Source {
	converter := u.class("converter", fromLongKey, fromLines, fromDel, fromJSON)
	keyed := converter == fromLongKey
	if keyed {
		converter = u.class("value_converter", "", fromLines, fromDel, fromJSON)
	}
	options := &format.Text{Jaql: new(format.Jaql)}
	switch converter {
	case fromDel:
		options = u.delOptions().forReading(u)
	case fromLines:
		options = u.lineOptions(option[*jaqlfn.Schema](u, "schema"))
	case "":
		options = u.lineOptions(nil)
	}
	if inSequence {
		scan.Format.Sequence = &sequence.Format{Expected: textClass, Otherwise: "Read Jaql's binary format with hdfs(...), and no converter."}
	} else {
		options.RecordDelimiter = u.property("textinputformat.record.delimiter")
	}
	source := scanText(scan, options, ids)
	if keyed {
		args := []*expr.Expr{addField(scan, format.RecordOffset, vector.Of(vector.Int64), ids), source.Row}
		source.Path, source.Row = nil, s.convert(jaqlfn.Type(), func(_ function.Context, args []*vector.Vector, out *vector.Vector, row int) error {
			result := args[0].Value(row)
			if converter != "" {
				result = []value{result, jaqlfn.Get(args[1], row)}
			}
			jaqlfn.Set(out, row, result)
			return nil
		}, args...)
	}
	return source
}

func pairType() *vector.Type {
	return vector.StructOf(vector.Field{Name: "key", Type: vector.Of(vector.Bytes)}, vector.Field{Name: "value", Type: vector.Of(vector.Bytes)})
}

// scanBinary reads SequenceFiles of serialized values. A path passes over the bytes of all other fields.
func scanBinary(scan *plan.Scan, u *use, ids *plan.IDs) *Source {
	scan.Format.Declared = container.Declared{Schema: pairType()}
	scan.Format.Sequence = &sequence.Format{
		Opaque: true, Expected: u.coder().classes()[sequence.Value],
		Otherwise: "hdfs(...) reads " + holder + ",\njaqltemp(...) reads " + tempHolder + ", and jsonSeq(...) reads Text.",
	}
	serialized, file := addField(scan, sequence.Value, vector.Of(vector.Bytes), ids), addField(scan, format.FilePath, vector.Of(vector.String), ids)
	path := func(names []string) *expr.Expr {
		steps := make([]value, len(names))
		for i, name := range names {
			steps[i] = name
		}
		return u.described(decodeRow, jaqlfn.Type(), literal(steps), serialized, file)
	}
	return &Source{Node: scan, Row: path(nil), Path: path}
}

// follow gives what a path leads to in a value, or a mark.
func follow(from value, path []string) value {
	for step, name := range path {
		fields, isRecord := from.(record)
		found, present := fields.Get(name)
		switch {
		case from == nil:
			return jaqltext.BeyondNull
		case !isRecord:
			return jaqltext.BeyondAtom
		case !present && step == len(path)-1:
			return jaqltext.Lacking
		}
		from = found
	}
	return from
}

func (s *Stores) readLocal(ctx context.Context, u *use, ids *plan.IDs) *Source {
	kind, location := u.class("format", binaryStreamInput, lineStreamInput, jsonStreamInput), u.location()
	list := func() (files []format.Input, err error) {
		entry, err := s.Storage.Local().Stat(location)
		if err != nil {
			return nil, s.Storage.Local().Missing(location)
		} else if entry.IsDir {
			return nil, diag.Errorf("%s is a folder, and file(...) reads one file", location)
		}
		return []format.Input{{URI: entry.URI, Size: entry.Size}}, nil
	}
	if kind != jsonStreamInput {
		return s.gather(ctx, u, ids, func(emit func(value) error) error {
			files, err := list()
			if err != nil {
				return err
			}
			return s.withContent(files[0], func(content io.Reader) error { return s.readStream(u, content, files[0].URI, emit) })
		})
	}
	options, scan := &format.Jaql{Layout: format.JaqlValues}, new(plan.Scan)
	if u.flag("asArray") {
		options.Layout = format.JaqlArray
	}
	source := scanText(scan, &format.Text{Jaql: options}, ids)
	source.Prepare = s.serially(scan, list)
	return source
}

// serially is the Prepare of a scan that Jaql would not run as MapReduce.
func (s *Stores) serially(scan *plan.Scan, list func() ([]format.Input, error)) func() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.serial[scan] = true
	return func() error {
		files, err := list()
		scan.Splits = format.Splits(files, math.MaxInt64, true)
		return err
	}
}
