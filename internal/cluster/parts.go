package cluster

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/storage"
)

// SharedOutput is an engine.FileOutput whose parts tasks can write for themselves. Any other output gets its rows through the coordinator.
type SharedOutput interface {
	// Location is the URI of the output's folder.
	Location() string
	// Entrust takes the place of Create or, given a folder, of CreateIn.
	Entrust(folder string, task int) (Entrusted, error)
}

// Entrusted is a part that a task will write.
type Entrusted struct {
	Commit *storage.Commit
	Name   string
	// Codec, if set, compresses the whole file.
	Codec *codec.Codec
	// SkipEmpty leaves the part out if it gets no rows.
	SkipEmpty bool
	// Count, if set, is told what an engine.Tallier would be in all, and the size of the file.
	Count func(rows, lineBytes, fileBytes int64)
}

// partSpec is an Entrusted as its task sees it.
type partSpec struct {
	Portion int
	// Folder and Name come from the data, and need not be UTF-8.
	Folder []byte `json:",omitempty"`
	// Keys lists all that lead to the folder.
	Keys [][][]byte `json:",omitempty"`
	// Name is empty for a folder that the engine will refuse.
	Name  []byte
	Stage storage.Stage
	Codec *codec.Codec `json:",omitempty"`
}

type partReport struct {
	// Token is the storage.Part's.
	Token                      string
	Rows, LineBytes, FileBytes int64
}

// partWriter is the engine.FolderOutput of one share.
type partWriter struct {
	sinkShare
	storage *storage.Namespace
	folders map[string]string
	places  map[partPlace]int
	written []*writtenPart
}

type partPlace struct {
	folder  string
	portion int
}

func newPartWriter(own sinkShare, files *storage.Namespace) *partWriter {
	w := &partWriter{sinkShare: own, storage: files, folders: map[string]string{}, places: map[partPlace]int{}, written: make([]*writtenPart, len(own.Parts))}
	for i, part := range own.Parts {
		w.places[partPlace{string(part.Folder), part.Portion}] = i
		for _, keys := range part.Keys {
			w.folders[spellKeys(keys)] = string(part.Folder)
		}
	}
	return w
}

// spellKeys tells a null from an empty key.
func spellKeys(keys [][]byte) string {
	var text []byte
	for _, key := range keys {
		text = fmt.Appendf(text, "%t%q", key == nil, key)
	}
	return string(text)
}

func errUnplannedPart() error {
	return diag.New(diag.BadData, "a task has rows for a file that the job did not expect").
		WithHint("The cluster ran a task twice, and a program or function of the job gave other rows the second time.\nNothing was written. Run the job again.")
}

func (*partWriter) HasSeparateFiles() {}

func (w *partWriter) Folder(keys [][]byte) (string, error) {
	folder, known := w.folders[spellKeys(keys)]
	if !known {
		return "", errUnplannedPart()
	}
	return folder, nil
}

func (w *partWriter) Create(portion int) (io.WriteCloser, error) { return w.CreateIn("", portion) }

func (w *partWriter) CreateIn(folder string, portion int) (io.WriteCloser, error) {
	place, known := w.places[partPlace{folder, w.First + portion}]
	if !known {
		return nil, errUnplannedPart()
	}
	commit, err := w.storage.Join(w.Parts[place].Stage)
	if err != nil {
		return nil, err
	}
	file, err := commit.Create(string(w.Parts[place].Name))
	if err != nil {
		return nil, errors.Join(err, commit.Abort())
	}
	part := &writtenPart{commit: commit}
	w.written[place] = part
	part.WriteCloser, err = w.Parts[place].Codec.Wrap(storage.Counted(file, func(bytes int64) { part.fileBytes.Add(bytes) }))
	return part, err
}

func (w *partWriter) finish() (*sinkReport, error) {
	report := new(sinkReport)
	for _, part := range w.written {
		if part == nil {
			return nil, errUnplannedPart()
		}
		files, err := part.commit.HandOver()
		if err != nil {
			return nil, err
		}
		report.Parts = append(report.Parts, partReport{files[0].Token, part.rows.Load(), part.lineBytes.Load(), part.fileBytes.Load()})
	}
	return report, nil
}

type writtenPart struct {
	io.WriteCloser
	commit                     *storage.Commit
	rows, lineBytes, fileBytes atomic.Int64
}

func (p *writtenPart) Claim(data []byte) func() error { return storage.Claim(p.WriteCloser, data) }

func (p *writtenPart) Tally(rows, bytes int) {
	p.rows.Add(int64(rows))
	p.lineBytes.Add(int64(bytes))
}
