package mapreduce

import (
	"fmt"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/format/tera"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// The output formats that tools choose themselves.
const (
	TextOutput     = "TextOutputFormat"
	SequenceOutput = "SequenceFileOutputFormat"
	TeraOutput     = "TeraOutputFormat"
)

// Output says where and how a job's last records are stored.
type Output struct {
	Path, Class string
	// Lazy leaves out the files that would have no records.
	Lazy bool
}

// Write runs the job.
func (j *Job) Write(r Records, output Output) error {
	write, files := &plan.Write{Target: "output"}, &parts{job: j, prefix: "part-"}
	if j.NewAPI {
		files.prefix += [...]string{"m-", "r-"}[min(1, j.ReduceTasks())]
	}
	compression := j.compression()
	switch ClassName(output.Class) {
	case TextOutput, "MultipleTextOutputFormat", "NullOutputFormat":
		write.Format.Text, files.codec = &format.Text{Delimiter: '\t'}, compression
		for _, field := range []Field{r.Key, r.Value} {
			if field.Type.Kind != vector.Null {
				write.Fields = append(write.Fields, field.AsText().Expr)
			}
		}
		write.Fields = Joined(write.Fields, j.Get("mapreduce.output.textoutputformat.separator", "\t"))
	case SequenceOutput:
		write.Format.Sequence = j.sequenceOptions(r, compression)
	case TeraOutput:
		if write.Format.TeraOutput = new(tera.Encoder); !r.Key.Type.Kind.IsText() || !r.Value.Type.Kind.IsText() {
			j.Fail(diag.Errorf("TeraOutputFormat takes only keys and values that are text"))
		}
		write.Fields = []*expr.Expr{r.Key.Expr, r.Value.Expr}
	default:
		j.NeedsJava("output format", output.Class)
	}
	if output.Lazy {
		files.written = &probe{}
		r = j.watch(r, files.written)
	}
	if write.Input = r.Node; write.Format.Text == nil && write.Format.TeraOutput == nil {
		write.Fields = []*expr.Expr{r.Key.Expr, r.Value.Expr}
		write.Format.Schema = vector.StructOf(vector.Field{Name: "key", Type: r.Key.Type}, vector.Field{Name: "value", Type: r.Value.Type})
	}
	if ClassName(output.Class) == "NullOutputFormat" {
		// Hadoop's committer still makes the folder, and marks it.
		if _, err := j.Storage.Stat(output.Path); err == nil {
			output.Path = ""
		}
		return j.Run(output.Path, func(*storage.Commit) error { return j.execute(write, session.Stream(io.Discard)) })
	}
	return j.Run(output.Path, func(commit *storage.Commit) error {
		if len(j.Splits) == 0 && j.ReduceTasks() == 0 {
			return nil
		}
		files.commit = commit
		return j.execute(write, files)
	})
}

// Joined gives the fields of lines that are written with tabs, so that they come out with the separator.
func Joined(fields []*expr.Expr, separator string) []*expr.Expr {
	if len(fields) < 2 || separator == "\t" {
		return fields
	}
	return []*expr.Expr{Call(function.Concat, vector.String, fields[0], Text(separator), fields[1]).Expr}
}

func (j *Job) compression() *codec.Codec {
	if !j.Flag("mapreduce.output.fileoutputformat.compress", false) {
		return nil
	}
	compression, err := codec.ForClass(strings.TrimSpace(j.Get("mapreduce.output.fileoutputformat.compress.codec", "org.apache.hadoop.io.compress.DefaultCodec")))
	if err == nil {
		err = compression.CheckWriting()
	}
	j.Fail(err)
	return compression
}

// SequenceFormat is SequenceFileOutputFormat with the job's compression.
func (j *Job) SequenceFormat() *sequence.Format { return j.sequenceOptions(Records{}, j.compression()) }

func (j *Job) sequenceOptions(r Records, compression *codec.Codec) *sequence.Format {
	options := new(sequence.Format)
	switch scope := j.Get("mapreduce.output.fileoutputformat.compress.type", "RECORD"); {
	case compression == nil || scope == "NONE":
	case scope == "RECORD" || scope == "BLOCK":
		j.Fail(compression.CheckWritingBlocks())
		options.Codec, options.Block = compression.Class, scope == "BLOCK"
	default:
		j.Fail(diag.Errorf("the type of compression must be NONE, RECORD or BLOCK, but is %q", scope))
	}
	if r.Key.Typed {
		options.KeyClass = sequence.TypedBytes
	}
	if r.Value.Typed {
		options.ValueClass = sequence.TypedBytes
	}
	return options
}

// parts makes a job's files.
type parts struct {
	job    *Job
	commit *storage.Commit
	prefix string
	codec  *codec.Codec
	// written, if set, says which tasks have records. Only those get a file.
	written *probe
}

// Part makes the file of one task, for a job that runs no plan.
func (j *Job) Part(commit *storage.Commit, prefix string, task int) (io.WriteCloser, error) {
	return (&parts{job: j, commit: commit, prefix: prefix}).Create(task)
}

func (*parts) HasSeparateFiles() {}

func (p *parts) Create(task int) (io.WriteCloser, error) {
	if p.written != nil && !p.written.saw(task) {
		return session.Stream(io.Discard).Create(task)
	}
	file, err := p.commit.Create(p.name(task))
	if err != nil {
		return nil, err
	}
	p.job.Counters.Add(outputCounters, bytesWritten, 0)
	return p.codec.Wrap(storage.Counted(file, func(bytes int64) { p.job.Counters.Add(outputCounters, bytesWritten, bytes) }))
}

func (p *parts) name(task int) string {
	name := fmt.Sprintf("%s%05d", p.prefix, task)
	if p.codec != nil {
		name += p.codec.Suffix
	}
	return name
}

func (p *parts) Location() string { return p.commit.Target() }

func (p *parts) Entrust(_ string, task int) (session.Entrusted, error) {
	count := func(_, _, fileBytes int64) { p.job.Counters.Add(outputCounters, bytesWritten, fileBytes) }
	return session.Entrusted{Commit: p.commit, Name: p.name(task), Codec: p.codec, SkipEmpty: p.written != nil, Count: count}, nil
}

const bytesWritten = "Bytes Written"
