package engine

import (
	"errors"
	"io"
	"io/fs"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine/hashtable"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// FolderOutput is the Output of a Write with FolderKeys, whose Create is never called.
// Its methods are called one at a time, and several parts may be open at once.
type FolderOutput interface {
	Output
	// Folder returns the relative path for some keys, of which a null one is nil. It is asked once for each
	// distinct keys in a task. Keys with one path share a part, and a path that leaves the output fails the job.
	Folder(keys [][]byte) (string, error)
	// CreateIn is called at most once for a folder and a task.
	CreateIn(folder string, task int) (io.WriteCloser, error)
}

// folderPartBytes is how much a folder gathers before it is written, so that a small one holds no file open.
const folderPartBytes = 256 << 10

// folderWriter deals one task's rows to folders. Only the worker whose turn it is uses it.
type folderWriter struct {
	*job
	write   *plan.Write
	output  FolderOutput
	encoder format.Encoder
	task    int

	keys     keyMaker
	table    hashtable.Table
	scratch  hashtable.Scratch
	numbers  vector.Selection
	grouping vector.Grouping
	// byKey is indexed by the table's numbers, and folders is in the order of first use.
	byKey, folders []*folderPart
	byPath         map[string]*folderPart
	// present lists the folders that the current batch has rows for.
	present []*folderPart
	// held counts the bytes that have come in since all folders were last emptied.
	held  int
	lines []byte
}

// folderPart is what a task writes to one folder. It is also the Output of its partWriter.
type folderPart struct {
	writer  *folderWriter
	path    string
	pending *vector.Batch
	part    partWriter
	// group is the folder's index in present, if it is there.
	group int
}

func (f *folderPart) Create(int) (io.WriteCloser, error) {
	return f.writer.output.CreateIn(f.path, f.writer.task)
}

func (j *job) newFolderWriter(write *plan.Write) (w *folderWriter, err error) {
	output, ok := j.Outputs[write.Target].(FolderOutput)
	if !ok {
		return nil, diag.New(diag.Bug, "the output %q has no folders", write.Target)
	}
	w = &folderWriter{job: j, write: write, output: output, byPath: map[string]*folderPart{}, scratch: hashtable.Scratch{Portable: j.Portable}}
	if write.Format.Container() == nil {
		w.encoder, err = write.Format.NewEncoder(len(write.Fields) - write.FolderKeys)
	}
	return w, err
}

func (w *folderWriter) add(batch *vector.Batch) error {
	width := len(batch.Columns) - w.write.FolderKeys
	rows, keys := &vector.Batch{Columns: batch.Columns[:width], Rows: batch.Rows}, batch.Columns[width:]
	encoded := w.keys.encode(keys, batch.Rows)
	w.numbers, w.present = w.table.Insert(encoded, w.keys.hash(encoded), &w.scratch, w.numbers), w.present[:0]
	w.byKey = append(w.byKey, make([]*folderPart, w.table.Len()-len(w.byKey))...)
	for row, number := range w.numbers {
		f := w.byKey[number]
		if f == nil {
			var err error
			if f, err = w.folderOf(keys, row); err != nil {
				return err
			}
			w.byKey[number] = f
		}
		if f.group >= len(w.present) || w.present[f.group] != f {
			f.group, w.present = len(w.present), append(w.present, f)
		}
		w.numbers[row] = int32(f.group)
	}
	w.grouping.Build(w.numbers, len(w.present), nil)
	for group, f := range w.present {
		if f.pending == nil {
			f.pending = vector.NewBatch(rows.Types())
		}
		if f.pending.AppendRows(rows, w.grouping.Members(group)); f.pending.SerializedSize() >= folderPartBytes {
			if err := w.drain(f); err != nil {
				return err
			}
		}
	}
	if w.held += rows.SerializedSize(); int64(w.held) < w.Memory/8 && !w.ForceSpill {
		return nil
	}
	return w.release()
}

func (w *folderWriter) folderOf(columns []*vector.Vector, row int) (*folderPart, error) {
	keys := make([][]byte, len(columns))
	for i, column := range columns {
		if !column.IsNull(row) {
			keys[i] = append([]byte{}, column.Bytes(row)...)
		}
	}
	path, err := w.output.Folder(keys)
	if err != nil {
		return nil, err
	} else if !fs.ValidPath(path) || path == "." {
		return nil, diag.New(diag.BadData, "the key %.200q cannot name a folder inside the output", path).WithHint("Filter out or replace such keys first.")
	}
	if w.byPath[path] == nil {
		f := &folderPart{writer: w, path: path}
		f.part.output, f.part.format, f.part.workers = f, w.write.Format, 1
		w.byPath[path], w.folders = f, append(w.folders, f)
	}
	return w.byPath[path], nil
}

// drain gives a folder's pending rows to its part.
func (w *folderWriter) drain(f *folderPart) error {
	rows := f.pending
	if f.pending = nil; rows == nil {
		return nil
	}
	if err := f.part.advance(0); err != nil {
		return err
	}
	if w.encoder == nil {
		return f.part.addRows(rows)
	}
	w.lines = w.encoder.Append(w.lines[:0], rows)
	return f.part.writeLines(w.lines, rows.Rows)
}

// release writes out the rows that folders hold, even if that makes a container's groups small.
func (w *folderWriter) release() error {
	w.held = 0
	for _, f := range w.folders {
		err := w.drain(f)
		if err == nil && f.part.groups != nil {
			if err = f.part.groups.encode(); err == nil {
				err = f.part.groups.writeUntil(0)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endTask closes every part.
func (w *folderWriter) endTask(whole bool) (err error) {
	for _, f := range w.folders {
		if whole && err == nil {
			err = w.drain(f)
		}
		err = errors.Join(err, f.part.closePart(whole && err == nil))
	}
	w.table.Clear()
	clear(w.byPath)
	w.byKey, w.folders, w.held = nil, nil, 0
	return err
}
