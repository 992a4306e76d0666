package sqoop

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// A batch ends at whichever of these comes first.
const batchRows, batchBytes = 2048, 4 << 20

// input reads files of any format as the rows of a record.
type input struct {
	*record
	ctx  context.Context
	emit func(*vector.Batch) error

	batch *vector.Batch
	// row counts those of the batch, and size their bytes.
	row, size int
	// misfits counts the lines with too few or too many fields, and firstMisfit describes one.
	misfits     int
	firstMisfit *diag.Error
}

func (r *run) listInputs(path string) ([]storage.Entry, error) {
	return r.Storage.Inputs(path, storage.InputOptions{
		Recursive: r.isOn("mapreduce.input.fileinputformat.input.dir.recursive"),
	})
}

// readFiles gives the rows of some files, in order.
func (r *run) readFiles(rec *record, files []storage.Entry) jdbc.Rows {
	return func(emit func(*vector.Batch) error) error {
		in := &input{record: rec, ctx: r.ctx, emit: emit, batch: jdbc.NewBatch(rec.Columns)}
		in.reset()
		for _, entry := range files {
			if err := r.withFile(entry, func(file container.File, spec formats.Spec) error { return in.readFile(file, spec, r.warn) }); err != nil {
				return err
			}
		}
		if in.misfits > 0 {
			r.warn(in.firstMisfit.WithHint("Lines like it: %d. Missing fields are null, and extra ones are dropped.", in.misfits))
		}
		return in.flush()
	}
}

// withFile opens a file, and finds its format. That has no container for text.
func (r *run) withFile(entry storage.Entry, use func(container.File, formats.Spec) error) error {
	opened, err := r.Storage.Open(entry.URI)
	if err != nil {
		return err
	}
	defer opened.Close()
	file := container.File{
		Input: format.Input{URI: entry.URI, Size: opened.Size()}, ReaderAt: opened,
		Open: func(uri string) (format.File, error) { return r.Storage.Open(uri) },
	}
	start, err := file.Read(nil, 0, min(file.Size, formats.MagicBytes))
	if err != nil {
		return err
	}
	spec, isContainer := formats.Detect(start)
	if !isContainer || formats.LooksLikeText(start) {
		spec = formats.Spec{}
	}
	return use(file, spec)
}

func (in *input) readFile(file container.File, spec formats.Spec, warn func(error)) error {
	if spec.Container() != nil {
		return in.readContainer(file, spec, warn)
	}
	content := io.Reader(io.NewSectionReader(file, 0, file.Size))
	if packer, compressed := codec.ForName(file.URI); compressed {
		unpacked, err := packer.NewReader(content)
		if err != nil {
			return err
		}
		defer unpacked.Close()
		content = unpacked
	}
	return in.readText(file.URI, content, in.Input)
}

func (in *input) readContainer(file container.File, spec formats.Spec, warn func(error)) error {
	place := diag.Position{File: file.URI}
	if spec.Sequence != nil {
		spec.Sequence.Opaque = true
	}
	table, err := spec.Container().Open(file)
	if err != nil {
		return diag.Locate(err, place)
	}
	var visit func(*vector.Batch) error
	if spec.Sequence != nil {
		visit = func(pairs *vector.Batch) error { return in.addWritables(pairs.Columns[1], place) }
		err = checkSequence(table)
	} else {
		visit, err = in.byName(table.Schema().Fields, place, warn)
	}
	if err != nil {
		return diag.Locate(err, place)
	}
	return container.ReadAll(file, table, true, visit)
}

// byName pairs columns with the fields of a file, and returns what passes its rows on.
func (in *input) byName(fields []vector.Field, place diag.Position, warn func(error)) (func(*vector.Batch) error, error) {
	var missing []string
	sources := make([]int, len(in.Columns))
	for i, column := range in.Columns {
		sources[i] = slices.IndexFunc(fields, func(f vector.Field) bool {
			return strings.EqualFold(f.Name, column.Name) || strings.EqualFold(f.Name, avroName(column.Name))
		})
		if sources[i] < 0 {
			missing = append(missing, column.Name)
		} else if t := fields[sources[i]].Type; t.Kind >= vector.List {
			return nil, diag.New(diag.Unsupported, "the field %s, of the type %s, as a column", column.Name, format.TypeName(t))
		}
	}
	if len(missing) == len(in.Columns) {
		return nil, diag.New(diag.BadData, "the file has no field with the name of a column").WithHint("The columns are %s.", strings.Join(missing, ", "))
	} else if len(missing) > 0 {
		warn(diag.New(diag.Warning, "the files have no field for %s, which is therefore null", strings.Join(missing, ", ")))
	}
	rows := jdbc.NewBatch(in.Columns)
	return func(stored *vector.Batch) error {
		for i, out := range rows.Columns {
			if sources[i] < 0 {
				out.Reset(out.Type, stored.Rows)
				for row := range stored.Rows {
					out.SetNull(row)
				}
			} else if err := in.Columns[i].Encode(stored.Columns[sources[i]], fields[sources[i]].Type, out); err != nil {
				return diag.New(diag.BadData, "%w, for the column %s", err, in.Columns[i].Name).At(place)
			}
		}
		if rows.Rows = stored.Rows; rows.Rows == 0 {
			return nil
		}
		return in.emit(rows)
	}, in.flush()
}

func (in *input) reset() {
	for _, v := range in.batch.Columns {
		v.Reset(v.Type, batchRows)
	}
	in.row, in.size = 0, 0
}

func (in *input) endRow(size int) error {
	if in.row, in.size = in.row+1, in.size+size; in.row < batchRows && in.size < batchBytes {
		return nil
	}
	return in.flush()
}

func (in *input) flush() error {
	if err := in.ctx.Err(); err != nil || in.row == 0 {
		return err
	}
	for _, v := range in.batch.Columns {
		v.Truncate(in.row)
	}
	in.batch.Rows = in.row
	defer in.reset()
	return in.emit(in.batch)
}

func (in *input) noteMisfit(fields int, place diag.Position) {
	if in.misfits++; in.firstMisfit == nil {
		in.firstMisfit = diag.New(diag.Warning, "the line has %d fields, for %d columns", fields, len(in.Columns)).At(place)
	}
}
