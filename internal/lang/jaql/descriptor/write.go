package descriptor

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Output takes the parts of a plan.Write.
type Output interface {
	Create(task int) (io.WriteCloser, error)
}

// Execute runs a plan, with an output for each target.
type Execute func(p *plan.Plan, outputs map[string]Output) error

// renderer appends the bytes of one row.
type renderer func(dst []byte, row value) ([]byte, error)

// rowRenderer is a renderer for a row of a Tagged vector.
type rowRenderer func(dst []byte, v *vector.Vector, row int) ([]byte, error)

func (render renderer) ofRows() rowRenderer {
	return func(dst []byte, v *vector.Vector, row int) ([]byte, error) { return render(dst, jaqlfn.Get(v, row)) }
}

// job is one write.
type job struct {
	*Stores
	*use
	input   plan.Node
	row     *expr.Expr
	ids     *plan.IDs
	execute Execute
}

// Write stores rows in the place of whatever the descriptor's location holds, which they may come from. As in Jaql, rows
// that come from Hadoop's inputs make a folder of parts, and others one file.
func (s *Stores) Write(ctx context.Context, descriptor jaqlfn.Value, input plan.Node, row *expr.Expr, ids *plan.IDs, execute Execute) error {
	parallel := false
	s.mutex.Lock()
	plan.Walk(&plan.Plan{Sinks: []*plan.Write{{Input: input}}}, func(node plan.Node) {
		scan, isScan := node.(*plan.Scan)
		parallel = parallel || isScan && !s.serial[scan]
	})
	s.mutex.Unlock()
	return (&job{Stores: s, input: input, row: row, ids: ids, execute: execute}).write(ctx, descriptor, parallel)
}

// LocalWrite is Write that always makes one file.
func (s *Stores) LocalWrite(ctx context.Context, descriptor jaqlfn.Value, input plan.Node, row *expr.Expr, ids *plan.IDs, execute Execute) error {
	return (&job{Stores: s, input: input, row: row, ids: ids, execute: execute}).write(ctx, descriptor, false)
}

func (j *job) write(ctx context.Context, descriptor value, parallel bool) (err error) {
	if j.use, err = j.resolve(descriptor, writing); err != nil {
		return err
	}
	switch adapter := j.class("adapter", tempOutput, localOutput, streamOutput, sharedOutput, jdbcOutput, hadoopOutput); adapter {
	case "":
		return j.err
	case jdbcOutput:
		return j.insert(ctx)
	case localOutput, streamOutput, sharedOutput:
		return j.writeStream(adapter)
	}
	kind := j.class("format", tableOutput, textOutput, sequenceOutput)
	if kind == tableOutput {
		return j.writeTable(ctx)
	}
	files, location := j.filesOf(kind), j.location()
	if scheme, rest, found := strings.Cut(location, ":"); found && !strings.Contains(scheme, "/") && !strings.HasPrefix(rest, "/") {
		j.fail(diag.Errorf("Hadoop takes %s for a URI, and it has no absolute path", location).WithHint("Leave the colon out of the name."))
	}
	switch {
	case j.err != nil:
		return j.err
	case parallel:
		return replace(j.Storage, location, true, func(name string) error { return j.writeParts(files, name) })
	}
	return j.writeFile(files, location)
}

// hadoopFiles says how rows become files of Hadoop's formats.
type hadoopFiles struct {
	render rowRenderer
	// sequence is nil for text, and key is that of all its records.
	sequence *sequence.Format
	key      []byte
	// suffix chooses the compression of text.
	suffix string
}

func (j *job) filesOf(kind string) (files hadoopFiles) {
	setup, converter := j.class("configurator", tempOutputSetup, textOutputSetup, fileOutputSetup), j.class("converter", "", toLines, toDel, toJSON)
	files.render = j.renderer(kind != textOutput)
	compression := new(codec.Codec)
	if j.property("mapreduce.output.fileoutputformat.compress") == "true" {
		named, err := codec.ForClass(cmp.Or(j.property("mapreduce.output.fileoutputformat.compress.codec"), "DefaultCodec"))
		if j.fail(err); err == nil {
			compression = named
		}
	}
	if kind == textOutput {
		files.suffix = compression.Suffix
		return files
	}
	files.sequence = &sequence.Format{KeyClass: nullClass, ValueClass: textClass, Codec: compression.Class}
	switch j.property("mapreduce.output.fileoutputformat.compress.type") {
	case "BLOCK":
		files.sequence.Block = true
	case "NONE":
		files.sequence.Codec = ""
	}
	if (converter != "") != (setup == textOutputSetup) {
		j.fail(diag.Errorf("a SequenceFile of text needs both a converter and the configurator %s", textOutputSetup).WithHint("For JSON, jsonSeq(...) gives both."))
	} else if converter == "" {
		c := j.coder()
		files.key = c.key()
		files.sequence.KeyClass, files.sequence.ValueClass, files.sequence.Opaque = c.classes()[sequence.Key], c.classes()[sequence.Value], true
	}
	return files
}

func (f hadoopFiles) pairType() *vector.Type {
	pair := pairType()
	if f.key == nil {
		pair.Fields[sequence.Key].Type = vector.Of(vector.Null)
	}
	return pair
}

// encoded gives each row's bytes, for Hadoop's files.
func (j *job) encoded(files hadoopFiles) *expr.Expr {
	if files.sequence == nil {
		return j.described(encodeLine, vector.Of(vector.Bytes), j.row)
	}
	return j.described(encodeRow, vector.Of(vector.Bytes), j.row)
}

func (j *job) run(write *plan.Write, output Output) error {
	write.Target = "output"
	return j.execute(&plan.Plan{Sinks: []*plan.Write{write}}, map[string]Output{write.Target: output})
}

// Parts is the Output that names and compresses the files of a folder.
type Parts struct {
	commit *storage.Commit
	suffix string
}

// HasSeparateFiles lets parts be written side by side.
func (Parts) HasSeparateFiles() {}

// Commit is the folder in the making.
func (p Parts) Commit() *storage.Commit { return p.commit }

// Part gives the name of a task's file, and its compression or nil.
func (p Parts) Part(task int) (string, *codec.Codec) {
	compression, _ := codec.ForName(p.suffix)
	return fmt.Sprintf("part-%05d%s", task, p.suffix), compression
}

// Create implements Output.
func (p Parts) Create(task int) (io.WriteCloser, error) {
	name, compression := p.Part(task)
	file, err := p.commit.Create(name)
	if err != nil {
		return nil, err
	}
	return compression.Wrap(file)
}

func (j *job) writeParts(files hadoopFiles, location string) error {
	write := &plan.Write{Input: j.input, Fields: []*expr.Expr{j.encoded(files)}, Format: formats.Spec{Text: new(format.Text)}}
	if files.sequence != nil {
		pair := files.pairType()
		key := expr.Literal(pair.Fields[sequence.Key].Type, nil)
		if files.key != nil {
			key = expr.Literal(key.Type, files.key)
		}
		write.Fields, write.Format = []*expr.Expr{key, write.Fields[0]}, formats.Spec{Sequence: files.sequence, Declared: container.Declared{Schema: pair}}
	}
	commit, err := j.Storage.Begin(location, storage.Overwrite)
	if err != nil {
		return err
	}
	if err = j.run(write, Parts{commit, files.suffix}); err == nil {
		err = commit.MarkSuccess()
	}
	if err != nil {
		return errors.Join(err, commit.Abort())
	}
	return commit.Commit()
}

func (j *job) writeFile(files hadoopFiles, location string) error {
	return putFile(j.Storage, location+files.suffix, files.sequence == nil, func(to io.Writer) error {
		if files.sequence == nil {
			return j.run(&plan.Write{Input: j.input, Fields: []*expr.Expr{j.encoded(files)}, Format: formats.Spec{Text: new(format.Text)}}, joined{to})
		}
		file, err := newSequenceFile(to, files)
		if err == nil {
			err = j.each(files.render, file.add)
		}
		if err != nil {
			return err
		}
		return file.close()
	})
}

// joined is an output that puts all its parts on one writer.
type joined struct{ io.Writer }

func (o joined) Create(int) (io.WriteCloser, error) { return o, nil }
func (joined) Close() error                         { return nil }

// each renders the rows on all workers, and passes them to visit in order.
func (j *job) each(render rowRenderer, visit func(row []byte) error) error {
	framed := j.convert(vector.Of(vector.Bytes), rowRenderer(func(dst []byte, v *vector.Vector, row int) ([]byte, error) {
		start := len(dst)
		dst, err := render(append(dst, 0, 0, 0, 0), v, row)
		if err == nil {
			binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
		}
		return dst, err
	}).conversion(false), j.row)
	write := &plan.Write{Input: j.input, Fields: []*expr.Expr{framed, expr.Literal(framed.Type, nil)}, Pieces: true, Format: formats.Spec{Text: new(format.Text)}}
	return j.run(write, joined{&frames{visit: visit}})
}

// frames cuts what is written into rows, each of which follows its length.
type frames struct {
	held  []byte
	visit func(row []byte) error
}

func (f *frames) Write(data []byte) (int, error) {
	f.held = append(f.held, data...)
	rest := f.held
	for len(rest) >= 4 && int(binary.LittleEndian.Uint32(rest)) <= len(rest)-4 {
		end := 4 + int(binary.LittleEndian.Uint32(rest))
		if err := f.visit(rest[4:end]); err != nil {
			return 0, err
		}
		rest = rest[end:]
	}
	f.held = append(f.held[:0], rest...)
	return len(data), nil
}
