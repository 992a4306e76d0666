package mahout

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/mahoutio"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
)

const plainFileFilter = classPrefix + "text.PrefixAdditionFilter"

func seqDirectoryDriver() driver {
	return driver{
		name: "seqdirectory", class: "text.SequenceFilesFromDirectory", run: runSeqDirectory,
		summary: "Put the text files of a folder and its subfolders into SequenceFiles",
		options: []option{
			inputOption("A folder of text files"), outputOption("The folder for the SequenceFiles"), overwriteOption(), methodOption(),
			optional("chunkSize", "chunk", "64", "The megabytes in one SequenceFile"), optional("keyPrefix", "prefix", "", "What each key starts with"),
			optional("charset", "c", "UTF-8", "The encoding of the files"), optional("fileFilterClass", "filter", plainFileFilter, "Only the default runs"),
		},
	}
}

// document is a file, with its path below the input.
type document struct {
	storage.Entry
	path string
}

func runSeqDirectory(j *job) error {
	sequential, chunkSize := j.isSequential(), int64(min(j.integer("chunkSize", 1), 1<<20))<<20
	if j.text("fileFilterClass") != plainFileFilter {
		j.fail(diag.New(diag.Unsupported, "the filter %s, which is a Java class", j.text("fileFilterClass")))
	}
	_, err := javalike.NewCoder(j.text("charset"))
	j.fail(err)
	write := j.writeFolder
	if sequential {
		write = func(name string, work func(folder) error) error { return j.addToFolder(name, true, work) }
	}
	return write(j.text("output"), func(out folder) error {
		documents, err := j.findDocuments()
		if err != nil {
			return err
		}
		j.log("Found %d files", len(documents))
		for number := 0; len(documents) > 0 && err == nil; number++ {
			count := 0
			for size := int64(0); count < len(documents) && size < chunkSize; count++ {
				size += documents[count].Size
			}
			name, chunk := fmt.Sprintf("part-m-%05d", number), documents[:count]
			if documents = documents[count:]; sequential {
				name = fmt.Sprintf("chunk-%d", number)
			}
			err = out.file(name, sequenceOf(mahoutio.TextClass, mahoutio.TextClass, func(w *sequenceWriter) error { return j.packDocuments(w, chunk, sequential) }))
		}
		return err
	})
}

// findDocuments leaves out the parts of an old output that lies inside the input. Any other file there is a document.
func (j *job) findDocuments() (documents []document, err error) {
	entries, err := j.Storage.Inputs(j.text("input"), storage.InputOptions{Recursive: true, Literal: true})
	if errors.Is(err, fs.ErrNotExist) {
		err = j.Storage.Missing(j.text("input"))
	}
	if err != nil {
		return nil, err
	}
	// Both names have been resolved before.
	root, _ := j.Storage.Resolve(j.text("input"))
	output, _ := j.Storage.Resolve(j.text("output"))
	for _, entry := range entries {
		isPart := strings.HasPrefix(entry.Name(), "part-m-") || strings.HasPrefix(entry.Name(), "chunk-")
		if isPart && storage.Contains(output, entry.URI) && !storage.Contains(output, root) {
			continue
		}
		path := strings.TrimPrefix(entry.URI, strings.TrimSuffix(root, "/"))
		if path == "" {
			path = "/" + entry.Name()
		}
		documents, j.read = append(documents, document{entry, path}), append(j.read, entry.URI)
	}
	if len(documents) == 0 {
		return nil, diag.Errorf("%s holds no files", root)
	}
	return documents, nil
}

func (j *job) packDocuments(w *sequenceWriter, documents []document, byLines bool) error {
	const step = 16
	batches, meter := slices.Collect(slices.Chunk(documents, step)), j.phase(len(documents))
	buffers := perWorker(j, func() *records { return new(records) })
	charset, known := javalike.Charset(j.text("charset"))
	var warned atomic.Bool
	return j.inOrder(len(batches), func(worker, task int) (func() error, error) {
		out := buffers(worker)
		// The name has been checked.
		coder, _ := javalike.NewCoder(j.text("charset"))
		for _, d := range batches[task] {
			data, err := j.readFile(j.Storage, d.URI)
			if err != nil {
				return nil, err
			}
			if charset != nil || !known {
				data, _ = coder.Decode(nil, data)
			} else if _, err := textfile.ByteOrderMark(data); err != nil && !warned.Swap(true) {
				j.warn("%s is UTF-16, so its words will be lost. If all the files are, add --charset UTF-16", d.URI)
			}
			if byLines {
				data = endLines(data)
			}
			out.end(writable.AppendText(out.begin(textKey(j.text("keyPrefix")+d.path)), data))
			meter.Advance(1, 1, d.Size)
		}
		return func() error { return w.write(out) }, nil
	})
}

// endLines gives every line one LF.
func endLines(data []byte) []byte {
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if len(data) > 0 && data[len(data)-1] != '\n' {
		data = append(data, '\n')
	}
	return data
}
