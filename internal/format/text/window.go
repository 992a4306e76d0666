package text

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// MaxLineBytes is the longest record that is read.
	MaxLineBytes = 256 << 20
	// overRead is how far past a chunk is read at first, to find the end of its last line.
	overRead = 4096
)

// window holds a stream's bytes from offset on, and reads more as lines need them.
type window struct {
	stream io.Reader
	bytes  []byte
	offset int64
	ended  bool
	// abandoned is the offset of a record that a cutter found no end to, or -1.
	abandoned int64
}

func (w *window) reset(stream io.Reader, offset int64) {
	*w = window{stream: stream, bytes: w.bytes[:0], offset: offset, abandoned: -1}
}

// fill reads until the window holds size bytes or the stream has ended.
func (w *window) fill(size int) error {
	w.bytes = slices.Grow(w.bytes, max(size-len(w.bytes), 0)+1+vector.Padding)
	for len(w.bytes) < size && !w.ended {
		read, err := w.stream.Read(w.bytes[len(w.bytes):size])
		w.bytes, w.ended = w.bytes[:len(w.bytes)+read], errors.Is(err, io.EOF)
		if err != nil && !w.ended {
			return err
		}
	}
	return nil
}

// exhausted reports whether every byte of the stream has been dropped.
func (w *window) exhausted() bool { return w.ended && len(w.bytes) == 0 }

// drop forgets the first bytes of the window.
func (w *window) drop(size int) {
	w.bytes, w.offset = w.bytes[:copy(w.bytes, w.bytes[size:])], w.offset+int64(size)
}

// lineEnd returns the index just past the first LF, CR or CRLF from the given
// index on, or the end of the stream.
func (w *window) lineEnd(from int) (int, error) {
	for searched := from; ; {
		searched = min(searched, len(w.bytes))
		found := indexLineEnd(w.bytes[searched:])
		if found >= 0 {
			end := searched + found + 1
			if w.bytes[end-1] == '\n' {
				return end, nil
			}
			err := w.fill(end + 1)
			if end < len(w.bytes) && w.bytes[end] == '\n' {
				end++
			}
			return end, err
		}
		if searched = max(len(w.bytes), from); w.ended {
			return len(w.bytes), nil
		}
		if err := w.fillAfter(from); err != nil {
			return 0, err
		}
	}
}

// fillAfter reads more of the record that starts at an index.
func (w *window) fillAfter(from int) error {
	size := max(len(w.bytes), from)
	if size-from > MaxLineBytes {
		return diag.New(diag.BadData, "the record at byte %d is longer than %d MiB", w.offset+int64(from), MaxLineBytes>>20).
			WithHint("Check that the file is text, and that each record ends as the script says.")
	}
	return w.fill(size + max(size-from, overRead))
}

func indexLineEnd(text []byte) int {
	// Searching in pieces keeps a file with one kind of line end from being searched whole for the other.
	for from := 0; from < len(text); from += overRead {
		piece := text[from:min(from+overRead, len(text))]
		found := bytes.IndexByte(piece, '\n')
		if found >= 0 {
			piece = piece[:found]
		}
		if carriageReturn := bytes.IndexByte(piece, '\r'); carriageReturn >= 0 {
			found = carriageReturn
		}
		if found >= 0 {
			return from + found
		}
	}
	return -1
}

// skipByteOrderMark is for a window at the start of a file.
func (w *window) skipByteOrderMark() error {
	if err := w.fill(3); err != nil {
		return err
	}
	size, err := textfile.ByteOrderMark(w.bytes)
	w.drop(size)
	return err
}
