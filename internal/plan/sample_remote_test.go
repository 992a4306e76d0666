package plan

import (
	"bytes"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/format"
)

type tripCounter struct {
	*bytes.Reader
	reads, open *atomic.Int64
}

func (f tripCounter) Close() error { f.open.Add(-1); return nil }

func (f tripCounter) ReadAt(into []byte, offset int64) (int, error) {
	f.reads.Add(1)
	return f.Reader.ReadAt(into, offset)
}

func TestARemoteSampleIsFetchedBeforeItIsRead(t *testing.T) {
	const uri, size = "s3a://lake/rows", 4 << 20
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	var reads, open atomic.Int64
	pieces := piecesOf(&Scan{Splits: []format.Split{{File: uri, Length: size, Size: size}}})
	if len(pieces) != leastPieces {
		t.Errorf("%d pieces", len(pieces))
	}
	standIn, release := fetchRemote(pieces, func(string) (format.File, error) {
		open.Add(1)
		return tripCounter{bytes.NewReader(content), &reads, &open}, nil
	})
	file, err := standIn(uri)
	if err != nil {
		t.Fatal(err)
	}
	check := func(offset, length, trips int64) {
		got, before := make([]byte, length), reads.Load()
		if _, err := file.ReadAt(got, offset); err != nil || !bytes.Equal(got, content[offset:offset+length]) || reads.Load()-before != trips {
			t.Fatalf("%d bytes at %d took %d reads, with %v", length, offset, reads.Load()-before, err)
		}
	}
	for _, piece := range pieces {
		check(piece.Offset, pieceBytes+4096, 0)
	}
	check(pieces[1].Offset, 2*fetchedBytes, 1)
	if release(); open.Load() != 0 {
		t.Errorf("%d files are still open", open.Load())
	}
}
