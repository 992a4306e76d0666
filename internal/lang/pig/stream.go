package pig

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

func (b *binder) stream(stream *syntax.Stream) *relation {
	input, program := b.relation(stream.Input), stream.Program
	if program == nil {
		if program = b.programs[stream.Name.Text]; program == nil {
			b.fail(stream.Name, suggest(diag.Errorf("there is no command called %s", stream.Name.Text), stream.Name.Text, "commands", slices.Sorted(maps.Keys(b.programs))))
		}
	}
	// StreamingUtil.createProcess puts exec in front.
	pipe := &plan.Pipe{Source: plan.Source{Position: b.script.Position(stream)}, Input: input.node, Program: plan.Program{Command: "exec " + program.Command.Text}}
	var serializer, deserializer *javafn.Site
	pipe.Feed, pipe.Program.Input, serializer = b.channel(program.Inputs, true)
	pipe.Result, pipe.Program.Output, deserializer = b.channel(program.Outputs, false)
	for key := range strings.SplitSeq(b.properties.Get("pig.streaming.environment"), ",") {
		if value := b.properties.Get(key); value != "" {
			pipe.Program.Env = append(pipe.Program.Env, key+"="+value)
		}
	}
	pipe.Fields = moreslices.Map(input.written(), func(v value) *expr.Expr { return input.rendered(v, pipe.Feed.Text.Delimiter) })
	if serializer != nil {
		pipe.Fields = []*expr.Expr{b.java.pool.Call(javafn.Call{Site: serializer}, vector.Of(vector.Bytes), b.pack(stream, input.written()).expr)}
	}
	for _, further := range program.Outputs[min(1, len(program.Outputs)):] {
		if further.File.Text != "" {
			pipe.Program.Kept = append(pipe.Program.Kept, b.plainName(further.File, further.File.Text))
		}
	}
	for _, file := range program.Ship {
		pipe.Program.Files = append(pipe.Program.Files, plan.PlacedFile{Path: file.Text, Name: b.plainName(file, filepath.Base(file.Text)), Local: true})
	}
	for _, file := range program.Cache {
		stored, name, renamed := strings.Cut(file.Text, "#")
		if !renamed {
			name = path.Base(stored)
		}
		pipe.Program.Files = append(pipe.Program.Files, plan.PlacedFile{Path: stored, Name: b.plainName(file, name)})
	}
	result := newLoading(using{binder: b}, stream.Schema)
	result.scan.Format = pipe.Result
	var row []value
	if deserializer == nil {
		row = result.textFields(result.as)
	} else {
		pipe.Result.Text.Whole = true
		fields := value{field: field{dataType: bareType(tuple)}}
		fields.expr = b.java.pool.Call(javafn.Call{Site: deserializer}, fields.layout(vector.Of(vector.Tagged)), result.read(0, vector.Of(vector.Bytes)))
		row = fields.members()
	}
	pipe.Outputs = result.scan.Fields
	output := result.rows(stream, pipe, row)
	output.reduced = input.reduced
	return output
}

// channel returns the format and the file, if any, of the first of a program's inputs or outputs, which carries the rows.
// If a class in Java turns rows into lines, or lines into rows, it returns that too.
func (b *binder) channel(channels []syntax.Channel, isInput bool) (spec formats.Spec, file string, converter *javafn.Site) {
	spec.Text = &format.Text{Delimiter: '\t'}
	if len(channels) == 0 {
		return spec, "", nil
	}
	if using := channels[0].Using; using != nil {
		name, args := b.resolve(using)
		inGo := func(name string) bool { return name == "PigStreaming" || name == "PigStorage" }
		switch class, inJava := b.findClass(using.Name, name, inGo); {
		case inJava && !inGo(name):
			converter = b.javaSite(using.Name, javafn.PigStream, class, moreslices.Map(args, func(word syntax.Word) string { return word.Text }))
			b.describeJava(converter, isInput)
		case !inGo(name) || len(args) > 1:
			b.fail(using.Name, diag.Errorf("there is no serializer %s that takes %d arguments", name, len(args)).WithHint("%s", b.jarHint(using.Name, name)))
		case len(args) == 1:
			spec.Text.Delimiter = b.delimiter(args[0])
		}
	}
	if named := channels[0].File; named.Text != "" {
		file = b.plainName(named, named.Text)
	}
	return spec, file, converter
}

// plainName checks the name of a file in a program's working directory.
func (b *binder) plainName(at syntax.Node, name string) string {
	if name = filepath.Clean(name); name == "." || !filepath.IsLocal(name) || filepath.Base(name) != name {
		b.fail(at, diag.Errorf("this must name a file in the command's working directory, with no folder"))
	}
	return name
}

// keepFurtherOutputs has a STORE take the files that a command writes besides its rows. Pig puts them in the output of the
// MapReduce job that ran the command. Where that may not be the STORE's, they would be lost, or taken for its rows.
func (b *binder) keepFurtherOutputs(at syntax.Node, job *Job, pipe *plan.Pipe) {
	node := job.Write.Input
	for node != pipe && keepsRowsInTask(node) {
		node = plan.Inputs(node)[0]
	}
	if node != pipe || job.Output.Table != nil || job.Output.Java != nil || job.Write.Table != nil {
		b.fail(at, FurtherOutputsRefused(pipe))
	}
	job.Streams = append(job.Streams, pipe)
}

func keepsRowsInTask(node plan.Node) bool {
	switch node.(type) {
	case *plan.Project, *plan.Filter, *plan.Flatten, *plan.Pipe:
		return true
	}
	return false
}

// FurtherOutputsRefused is for a STREAM whose further output files have no folder to go to.
func FurtherOutputsRefused(pipe *plan.Pipe) *diag.Error {
	return diag.New(diag.Unsupported, "the further output file %s of a STREAM whose rows do not go straight to one folder", pipe.Program.Kept[0]).
		WithHint("STORE the rows once, with at most FILTER, FOREACH and STREAM between, and LOAD its part files for the rest.")
}
