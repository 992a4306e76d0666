package readahead

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
)

type source struct {
	content        []byte
	pool           *Pool
	fetches, bytes atomic.Int64
	broken         atomic.Bool
}

var errBroken = errors.New("broken")

func newSource(size int, memory int64) *source {
	s := &source{content: make([]byte, size), pool: New(memory, 4)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(s.content)
	return s
}

func (s *source) open(t *testing.T) storage.File {
	file := s.pool.Open("file", int64(len(s.content)), func(into []byte, offset int64) error {
		if s.broken.Load() {
			return errBroken
		}
		s.fetches.Add(1)
		s.bytes.Add(int64(copy(into, s.content[offset:offset+int64(len(into))])))
		return nil
	})
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func (s *source) check(t *testing.T, file storage.File, offset, size int) {
	got, want := make([]byte, size), s.content[min(offset, len(s.content)):min(offset+size, len(s.content))]
	if n, err := file.ReadAt(got, int64(offset)); !bytes.Equal(got[:n], want) || (n < size) != errors.Is(err, io.EOF) {
		t.Errorf("%d bytes at %d: got %d and %v", size, offset, n, err)
	}
}

func TestWorkersShareOneScan(t *testing.T) {
	const chunk = 256 << 10
	s := newSource(10*PageSize+77, 1<<30)
	workers := []storage.File{s.open(t), s.open(t), s.open(t)}
	for i := 0; i*chunk < len(s.content); i++ {
		s.check(t, workers[i%len(workers)], max(i*chunk-1, 0), chunk+4096)
	}
	if fetches, fetched := s.fetches.Load(), s.bytes.Load(); fetches > 30 || fetched > int64(len(s.content))+chunk {
		t.Errorf("%d fetches of %d bytes", fetches, fetched)
	}
}

func TestSmallReadsInARowAreAScan(t *testing.T) {
	s := newSource(3*PageSize, 1<<30)
	file := s.open(t)
	for offset := 0; offset < len(s.content); offset += 4096 {
		s.check(t, file, offset, 4096)
	}
	if fetches := s.fetches.Load(); fetches > 6 {
		t.Errorf("%d fetches", fetches)
	}
}

func TestSparseReadsFetchNothingElse(t *testing.T) {
	s := newSource(4*PageSize, 1<<30)
	file, asked := s.open(t), int64(0)
	for offset := 0; offset < len(s.content); offset += 1 << 20 {
		s.check(t, file, offset, 400_000)
		asked += 400_000
	}
	if fetched := s.bytes.Load(); fetched != asked {
		t.Errorf("fetched %d bytes for %d", fetched, asked)
	}
}

func TestAnyReadsGiveTheFilesBytes(t *testing.T) {
	s := newSource(6*PageSize+5, 0)
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 15 {
				file, offset, size := s.open(t), random.IntN(len(s.content)), random.IntN(1<<random.IntN(24))
				for i := range random.IntN(8) {
					s.check(t, file, offset+i*size, size)
				}
				_ = file.Close()
			}
		})
	}
	group.Wait()
	if len(s.pool.pages)+len(s.pool.files) > 0 {
		t.Error("closed files still have pages")
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	s := newSource(100, 0)
	file := s.open(t)
	s.broken.Store(true)
	if n, err := file.ReadAt(make([]byte, 10), 0); n != 0 || !errors.Is(err, errBroken) {
		t.Fatal(n, err)
	}
	s.broken.Store(false)
	s.check(t, file, 0, 10)
}

func TestACopyGivesTheRestOfTheFile(t *testing.T) {
	for _, size := range []int{0, 5, PageSize, 5*PageSize + 5} {
		s := newSource(size, 0)
		for _, skipped := range []int{0, min(size, 3)} {
			var got bytes.Buffer
			content := storage.Content(s.open(t))
			_, _ = io.ReadFull(content, make([]byte, skipped))
			// The second copy has nothing left to add.
			for range 2 {
				if _, err := io.Copy(&got, content); err != nil || !bytes.Equal(got.Bytes(), s.content[skipped:]) {
					t.Errorf("%d bytes, from %d: got %d and %v", size, skipped, got.Len(), err)
				}
			}
		}
	}
}
