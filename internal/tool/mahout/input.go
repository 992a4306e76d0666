package mahout

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/mahoutio"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/format/text"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// chunkBytes is about how much of a file a worker takes at a time.
const chunkBytes = 256 << 10

// inputs lists the files of a file, a folder, a glob, or a list of those with commas.
func (j *job) inputs(paths string) (files []format.Input, err error) {
	if j.problem != nil {
		return nil, j.problem
	}
	for _, pattern := range storage.SplitList(paths) {
		entries, err := j.Storage.Inputs(pattern, storage.InputOptions{Recursive: j.recursive})
		if err != nil && paths == j.text("input") {
			return nil, j.explainInput(pattern, err)
		} else if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			files, j.read = append(files, format.Input{URI: entry.URI, Size: entry.Size}), append(j.read, entry.URI)
		}
	}
	return files, nil
}

// explainInput says what to read in a folder that another driver has written.
func (j *job) explainInput(pattern string, err error) error {
	for _, inside := range []string{path.Join(pattern, "tfidf-vectors"), path.Join(pattern, "tf-vectors"), path.Join(pattern, "clusters-*-final"),
		path.Join(strings.TrimRight(pattern, "/"), "../clusters-*-final")} {
		if found, _ := j.Storage.Glob(inside); len(found) > 0 && (!strings.HasSuffix(inside, "-final") || j.driver.name == "clusterdump") {
			return diag.From(err).WithHint("Did you mean %s?", j.Storage.Spell("/", found[0].URI))
		}
	}
	return err
}

// readNamed is readFile for the file that an option names, which no output may then replace.
func (j *job) readNamed(from *storage.Namespace, name string) ([]byte, error) {
	if uri, err := from.Resolve(name); err == nil {
		j.read = append(j.read, uri)
	}
	return j.readFile(from, name)
}

// readFile reads a whole file, from j.Storage or its Local view.
func (j *job) readFile(from *storage.Namespace, name string) ([]byte, error) {
	file, err := from.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := j.reserve(float64(file.Size()), name); err != nil {
		return nil, err
	}
	data := make([]byte, file.Size())
	_, err = io.ReadFull(io.NewSectionReader(file, 0, file.Size()), data)
	return data, err
}

// withSequence opens a SequenceFile, and names it in any error.
func (j *job) withSequence(input format.Input, use func(container.File, container.Table) error) error {
	opened, err := j.Storage.Open(input.URI)
	if err != nil {
		return err
	}
	defer opened.Close()
	file := container.File{Input: input, ReaderAt: opened}
	if start, err := file.Read(nil, 0, min(3, file.Size)); err != nil {
		return diag.Locate(err, diag.Position{File: input.URI})
	} else if string(start) != "SEQ" {
		return diag.New(diag.BadData, "%s is not a SequenceFile", input.URI).
			WithHint("`mahout seqdirectory` turns text files into one, and `mahout seq2sparse` makes vectors of that.")
	}
	table, err := new(sequence.Format).Open(file)
	if err == nil {
		err = use(file, table)
	}
	if message, ok := errors.AsType[*diag.Error](err); ok && message.Kind != diag.UserError {
		return diag.Locate(err, diag.Position{File: input.URI})
	}
	return err
}

// record is a serialized key and value. It is good until the call that it is passed to returns.
type record struct {
	keyClass, valueClass string
	key, value           mahoutio.Input
}

// keyText is the key's toString.
func (r *record) keyText() string {
	if printer := mahoutio.PrinterOf(r.keyClass); printer != nil {
		return string(printer(nil, &r.key))
	}
	return ""
}

// keyNumber reads a key of any class of whole numbers.
func (r *record) keyNumber() (int64, error) {
	switch r.keyClass {
	case mahoutio.IntClass:
		return int64(r.key.Int32()), nil
	case mahoutio.LongClass:
		return r.key.Int64(), nil
	case mahoutio.VarIntClass, mahoutio.VarLongClass:
		return r.key.Signed(), nil
	}
	return 0, diag.New(diag.BadData, "the keys are of the class %s, and must be numbers", r.keyClass).
		WithHint("`mahout rowid` numbers the vectors of a file.")
}

// piece is a part of a SequenceFile that can be read alone.
type piece struct {
	file    format.Input
	classes [2]string
	read    container.Piece
}

// pieces cuts SequenceFiles. Their values must be of one of the classes, if any are given.
func (j *job) pieces(files []format.Input, valueClasses ...string) (pieces []piece, err error) {
	for _, input := range files {
		err := j.withSequence(input, func(_ container.File, table container.Table) error {
			classes, raw := sequence.Classes(table), vector.Of(vector.Bytes)
			if len(valueClasses) > 0 && !slices.Contains(valueClasses, classes[1]) {
				return diag.New(diag.BadData, "the values are of the class %s, and %s needs %s", classes[1], j.driver.title(), valueClasses[0])
			}
			query := container.Query{Columns: []container.Column{{Index: 0, Want: raw}, {Index: 1, Want: raw}}, ChunkBytes: chunkBytes, Readers: 1}
			cut, err := sequence.Serialized(table).Pieces(0, input.Size, query)
			for _, read := range cut {
				pieces = append(pieces, piece{input, classes, read})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

// readPiece passes on its records, and fails if visit has read a bad field.
func (j *job) readPiece(p piece, visit func(*record) error) error {
	r := record{keyClass: p.classes[0], valueClass: p.classes[1]}
	return j.withSequence(p.file, func(file container.File, _ container.Table) error {
		return p.read(file, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				r.key, r.value = *mahoutio.NewInput(batch.Columns[0].Bytes(row)), *mahoutio.NewInput(batch.Columns[1].Bytes(row))
				if err := visit(&r); r.key.Failed || r.value.Failed {
					return diag.New(diag.BadData, "a record does not hold a %s and a %s", r.keyClass, r.valueClass).WithHint("The file is damaged.")
				} else if err != nil {
					return err
				}
			}
			return j.ctx.Err()
		})
	})
}

// eachRecord goes through the SequenceFiles of a path in order. Their values must be of one of the classes, if any are given.
func (j *job) eachRecord(paths string, visit func(*record) error, valueClasses ...string) error {
	files, err := j.inputs(paths)
	if err != nil {
		return err
	}
	return j.eachRecordOf(files, visit, valueClasses...)
}

func (j *job) eachRecordOf(files []format.Input, visit func(*record) error, valueClasses ...string) error {
	pieces, err := j.pieces(files, valueClasses...)
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = j.readPiece(pieces[i], visit)
	}
	return err
}

// textInput is text files in chunks of lines, read as Hadoop does.
type textInput struct {
	*job
	format.Source
	readers []format.Reader
}

// lines is a run of them, without their ends.
type lines struct {
	*vector.Vector
	count  int
	origin *vector.Origin
	open   format.Opener
}

// position finds a line's file and number, slowly.
func (l lines) position(row int) diag.Position {
	if offset, found := l.origin.Locate(l.Vector, row); found {
		return text.Locate(l.open, l.origin.File, offset)
	}
	return diag.Position{File: l.origin.File}
}

// isFirst reports whether a line starts its file.
func (l lines) isFirst(row int) bool {
	offset, found := l.origin.Locate(l.Vector, row)
	return found && (offset == 0 || offset == 3 && l.origin.Offset == 0 && bytes.HasPrefix(l.origin.Data, []byte("\ufeff")))
}

func (j *job) open(uri string) (format.File, error) { return j.Storage.Open(uri) }

// openText starts a phase of the progress bar. The caller must close the input.
func (j *job) openText(files []format.Input) (*textInput, error) {
	const splitBytes = 128 << 20
	source, err := text.NewSource(format.Text{Whole: true}, format.Request{
		Splits: format.Splits(files, splitBytes, false), Open: j.open, Fields: []int{0}, Workers: j.Settings.Threads, ChunkBytes: chunkBytes,
	})
	if err != nil {
		return nil, err
	}
	j.phase(source.Chunks())
	return &textInput{j, source, make([]format.Reader, j.Settings.Threads)}, nil
}

// read passes on the lines of one of the Chunks.
func (t *textInput) read(worker, chunk int, visit func(lines) error) error {
	if t.readers[worker] == nil {
		t.readers[worker] = t.NewReader(func(string, int, string, int64) {})
	}
	defer t.bar.Advance(1, 0, 0)
	var column vector.Vector
	var rows vector.Selection
	return t.readers[worker].Read(chunk, func(block format.Block) error {
		rows = rows.Range(0, block.Rows())
		block.Field(0, vector.Of(vector.Bytes), rows, &column)
		t.bar.Advance(0, int64(len(rows)), 0)
		return cmp.Or(visit(lines{&column, len(rows), block.Origin(), t.open}), t.ctx.Err())
	})
}

func (t *textInput) close() {
	for _, reader := range t.readers {
		if reader != nil {
			// Nothing was written to them.
			_ = reader.Close()
		}
	}
}

// eachRun goes through text files in order.
func (j *job) eachRun(files []format.Input, visit func(lines) error) error {
	input, err := j.openText(files)
	if err != nil {
		return err
	}
	defer input.close()
	for chunk := 0; chunk < input.Chunks() && err == nil; chunk++ {
		err = input.read(0, chunk, visit)
	}
	return err
}

// eachLine is eachRun for a line at a time. An error from visit is placed at its line.
func (j *job) eachLine(files []format.Input, visit func(line []byte) error) error {
	return j.eachRun(files, func(l lines) error {
		for row := range l.count {
			if err := visit(l.Bytes(row)); err != nil {
				return diag.Locate(err, l.position(row))
			}
		}
		return nil
	})
}
