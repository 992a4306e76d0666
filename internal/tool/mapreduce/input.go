package mapreduce

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/format/tera"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// The input formats that tools choose themselves.
const (
	TextInput     = "TextInputFormat"
	SequenceInput = "SequenceFileInputFormat"
	TeraInput     = "TeraInputFormat"
	// XMLInput is Streaming's reader of the text between two markers.
	XMLInput = "StreamXmlRecordReader"
)

// maxTasks bounds the map tasks of a job, and its reducers.
const maxTasks = 100_000

// List finds the files of paths, each of which may be a glob or several with commas between.
func (j *Job) List(paths ...string) (files []format.Input) {
	options := storage.InputOptions{
		Recursive:   j.Flag("mapreduce.input.fileinputformat.input.dir.recursive", false),
		SkipFolders: j.Flag("mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", false),
	}
	if j.Storage.IsRehearsal() {
		return nil
	}
	for _, list := range paths {
		for _, path := range storage.SplitList(list) {
			entries, err := j.Storage.Inputs(path, options)
			j.Fail(err)
			for _, entry := range entries {
				files = append(files, format.Input{URI: entry.URI, Size: entry.Size, Partition: len(files)})
				j.Counters.Add(inputCounters, "Bytes Read", entry.Size)
			}
			uri, _ := j.Storage.Resolve(path)
			j.Add("mapreduce.input.fileinputformat.inputdir", uri)
		}
	}
	return files
}

// Read gives the mappers' input, as an InputFormat does.
func (j *Job) Read(class string, files []format.Input) Records {
	name := ClassName(class)
	if name == "AutoInputFormat" {
		name = j.detectFormat(files)
	}
	if name == "NLineInputFormat" {
		j.splitLines(files)
	} else {
		j.split(files, strings.HasPrefix(name, "Combine"))
	}
	var records Records
	switch name {
	case TextInput, "NLineInputFormat", "CombineTextInputFormat":
		records = j.readLines(j.Get("textinputformat.record.delimiter", ""))
	case "KeyValueTextInputFormat":
		lines := j.readLines(j.Get("textinputformat.record.delimiter", ""))
		records = Cut(lines.Node, lines.Value.Expr, Text(cmp.Or(j.Get("mapreduce.input.keyvaluelinerecordreader.key.value.separator", ""), "\t")[:1]), 1)
	case SequenceInput, "CombineSequenceFileInputFormat":
		records = j.readSequences(files)
	case "SequenceFileAsTextInputFormat":
		records = j.readSequences(files)
		records.Key, records.Value = records.Key.AsText(), records.Value.AsText()
	case TeraInput:
		records = j.readContainer(formats.Spec{Tera: new(tera.Format)}, tera.Schema())
	case XMLInput:
		records = j.readMarked(files)
	default:
		j.NeedsJava("input format", class)
		records = j.readLines("")
	}
	if len(j.Splits) > maxTasks {
		j.Fail(diag.Errorf("the input makes %d map tasks, and the most is %d", len(j.Splits), maxTasks))
	} else if len(j.Splits) > 0 {
		j.Counters.Add(JobCounters, launchedMappers, int64(j.MapTasks()))
	}
	return j.watch(records, &probe{counter: "Map input records", title: "Input of mapper"})
}

// MapTasks counts them, once the input has been read.
func (j *Job) MapTasks() int {
	if len(j.Splits) == 0 {
		return 0
	}
	return j.Splits[len(j.Splits)-1].Task + 1
}

// FirstSplit is where a map task starts to read.
func (j *Job) FirstSplit(task int) format.Split {
	at, _ := slices.BinarySearchFunc(j.Splits, task, func(split format.Split, task int) int { return cmp.Compare(split.Task, task) })
	return j.Splits[at]
}

// blockBytes is the default of dfs.blocksize.
const blockBytes = 128 << 20

// split follows FileInputFormat, with the local runner's default of one map. JobSubmitter then puts the largest first.
func (j *Job) split(files []format.Input, combine bool) {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	most := total / int64(max(1, j.Number(Maps, 1, 0)))
	if j.NewAPI || combine {
		most = int64(j.Number("mapreduce.input.fileinputformat.split.maxsize", blockBytes, 1))
	}
	size := max(1, int64(j.Number("mapreduce.input.fileinputformat.split.minsize", 1, 0)), min(most, blockBytes))
	if total/size > maxTasks {
		j.Fail(diag.Errorf("splits of %d bytes make more than %d map tasks", size, maxTasks))
		return
	}
	if j.Splits = format.Splits(files, size, combine); !combine {
		j.numberSplits()
	}
}

func (j *Job) numberSplits() {
	slices.SortStableFunc(j.Splits, func(a, b format.Split) int { return cmp.Compare(b.Length, a.Length) })
	for task := range j.Splits {
		j.Splits[task].Task = task
	}
}

// splitLines follows NLineInputFormat.
func (j *Job) splitLines(files []format.Input) {
	each := j.Number("mapreduce.input.lineinputformat.linespermap", 1, 1)
	for _, file := range files {
		if _, compressed := codec.ForName(file.URI); compressed {
			j.Fail(diag.Errorf("NLineInputFormat cannot cut %s, which is compressed", file.URI))
			return
		}
		j.Fail(j.WithFile(file, func(content container.File) error {
			reader := bufio.NewReader(io.NewSectionReader(content, 0, file.Size))
			var start int64
			for end, lines := int64(1), 0; end <= file.Size && len(j.Splits) <= maxTasks; end++ {
				char, err := reader.ReadByte()
				if err != nil {
					return err
				}
				if next, _ := reader.Peek(1); char == '\n' || char == '\r' && string(next) != "\n" {
					lines++
				}
				if lines == each || end == file.Size {
					j.Splits = append(j.Splits, format.Split{File: file.URI, Size: file.Size, Offset: start, Length: end - start})
					start, lines = end, 0
				}
			}
			return nil
		}))
	}
	j.numberSplits()
}

// WithFile opens a file for one call, and puts its name on any error.
func (j *Job) WithFile(file format.Input, use func(container.File) error) error {
	return container.WithInput(j.Storage.Open, file, use)
}

func (j *Job) readLines(delimiter string) Records {
	offset, line := j.Column(vector.Of(vector.Int64)), j.Column(vector.Of(vector.String))
	return Records{&plan.Scan{
		Format: formats.Spec{Text: &format.Text{Whole: true, RecordDelimiter: delimiter}}, Splits: j.Splits,
		Fields: []plan.ScanField{{Column: offset, Index: format.RecordOffset}, {Column: line}},
	}, Field{Expr: offset.Ref()}, Field{Expr: line.Ref()}}
}

// readMarked cuts the text at each end marker, and keeps what follows a begin marker. A last record that is not closed is dropped.
func (j *Job) readMarked(files []format.Input) Records {
	begin, end := j.Get("stream.recordreader.begin", ""), j.Get("stream.recordreader.end", "")
	if begin == "" || end == "" {
		j.Fail(diag.Errorf("StreamXmlRecordReader needs its markers").WithHint(`Write -inputreader "StreamXmlRecord,begin=<page>,end=</page>".`))
	} else if j.Flag("stream.recordreader.slowmatch", false) {
		j.Fail(diag.New(diag.Unsupported, "StreamXmlRecordReader's slowmatch"))
	}
	pieces := j.readLines(end)
	scan, size := pieces.Node.(*plan.Scan), j.Column(vector.Of(vector.Int64))
	scan.Fields, scan.Constants = append(scan.Fields, plan.ScanField{Column: size, Constant: true}), []*vector.Vector{vector.New(size.Type, 0)}
	for _, file := range files {
		if _, compressed := codec.ForName(file.URI); compressed {
			j.Fail(diag.Errorf("StreamXmlRecordReader cannot read %s, which is compressed", file.URI))
		}
		scan.Constants[0].AppendValue(file.Size)
	}
	record := Call(mapredfn.From, vector.String, pieces.Value.Expr, Text(begin)).Expr
	pieceEnd := Call(function.Add, vector.Int64, pieces.Key.Expr, Call(mapredfn.Size, vector.Int64, pieces.Value.Expr).Expr).Expr
	whole := expr.And(Call(function.Less, vector.Bool, pieceEnd, size.Ref()).Expr, Call(function.Not, vector.Bool, Call(function.IsNull, vector.Bool, record).Expr).Expr)
	return Records{&plan.Filter{Input: scan, Condition: whole}, Call(function.Concat, vector.String, record, Text(end)), Field{Expr: Text("")}}
}

func (j *Job) readContainer(spec formats.Spec, pair *vector.Type) Records {
	key, value := j.Column(pair.Fields[0].Type), j.Column(pair.Fields[1].Type)
	spec.Schema = pair
	scan := &plan.Scan{Format: spec, Splits: j.Splits, Fields: []plan.ScanField{{Column: key}, {Column: value, Index: 1}}}
	return Records{scan, Field{Expr: key.Ref()}, Field{Expr: value.Ref()}}
}

// readSequences needs the same classes in every file.
func (j *Job) readSequences(files []format.Input) Records {
	pair, classes := tera.Schema(), [2]string{}
	for i, file := range files {
		j.Fail(j.WithFile(file, func(content container.File) error {
			table, err := new(sequence.Format).Open(content)
			if err != nil {
				return err
			}
			if found := sequence.Classes(table); i > 0 && found != classes {
				return diag.Errorf("this holds %s and %s, but %s holds %s and %s", found[0], found[1], files[0].URI, classes[0], classes[1])
			}
			pair, classes = table.Schema(), sequence.Classes(table)
			return nil
		}))
	}
	records := j.readContainer(formats.Spec{Sequence: new(sequence.Format)}, pair)
	records.Key.Typed, records.Value.Typed = classes[0] == sequence.TypedBytes, classes[1] == sequence.TypedBytes
	return records
}

func (j *Job) detectFormat(files []format.Input) string {
	sequences := 0
	for _, file := range files {
		j.Fail(j.WithFile(file, func(content container.File) error {
			start, err := content.Read(nil, 0, min(file.Size, 3))
			if string(start) == "SEQ" {
				sequences++
			}
			return err
		}))
	}
	if sequences == 0 {
		return TextInput
	} else if sequences < len(files) {
		j.Fail(diag.New(diag.Unsupported, "AutoInputFormat over both text and SequenceFiles"))
	}
	return SequenceInput
}
