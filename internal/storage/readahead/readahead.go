// Package readahead makes a file that is fetched in ranges fit for scans.
//
// Each of the engine's workers opens a file for itself and reads every nth chunk, so no one reader is sequential.
// All who have a file open therefore share its pages, and a record of which parts have been read. Once most of a page has been,
// the next few are fetched side by side, and so on for as long as those are used. Any other read fetches just what it asks for.
// A page is kept until all of it has been read. So a worker that runs too far ahead loses its read-ahead, and the others catch up.
package readahead

import (
	"io"
	"io/fs"
	"math/bits"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/storage"
)

const (
	// PageSize is the most that is fetched at a time, from a multiple of it.
	PageSize = 4 << 20
	// cellSize is the part of a page that one bit stands for.
	cellSize = PageSize / 64
	// denseCells of a page, once read, make a scan.
	denseCells = 48
	// smallFile is fetched whole.
	smallFile = 1 << 20
	// runOfReads that each start where the last ended make a scan too, if they come to runOfBytes.
	runOfReads, runOfBytes = 4, 16 << 10
	// staleAfter is how long a page waits for its other readers while memory is short.
	staleAfter = time.Second
)

// Fetch fills into from a range that lies within the file. It is called concurrently, and may be after the file is closed.
type Fetch func(into []byte, offset int64) error

// Pool holds the pages of one store's files.
type Pool struct {
	limit, ahead int

	mutex sync.Mutex
	files map[string]*shared
	pages map[place]*page
	// spare holds buffers of PageSize.
	spare [][]byte
}

// New makes a pool that takes a sixteenth of a budget of memory, but from 12 to 128 MiB.
func New(memory int64, threads int) *Pool {
	limit := int(min(max(memory/16/PageSize, 3), 32))
	return &Pool{limit: limit, ahead: min(max(threads/2, 3), limit/2), files: map[string]*shared{}, pages: map[place]*page{}}
}

type shared struct {
	version string
	size    int64
	fetch   Fetch
	readers int
	// seen has, for each page that is partly read, a bit for each cell whose end was read.
	seen map[int64]uint64
}

type place struct {
	file  *shared
	index int64
}

type page struct {
	data []byte
	// ready is closed when data or err is set.
	ready chan struct{}
	err   error
	// users counts the pool, the fetch and the reads that have yet to finish with data.
	users    int
	used     time.Time
	consumed bool
}

// Open gives a reader of one file. Equal versions must mean equal bytes.
func (p *Pool) Open(version string, size int64, fetch Fetch) storage.File {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	file := p.files[version]
	if file == nil {
		file = &shared{version: version, size: size, fetch: fetch, seen: map[int64]uint64{}}
		p.files[version] = file
	}
	file.readers++
	return &reader{pool: p, file: file}
}

// reader's other fields are guarded by the pool's mutex.
type reader struct {
	pool   *Pool
	file   *shared
	closed bool
	// The latest run of reads.
	runStart, runEnd int64
	runLength        int
}

func (r *reader) Size() int64 { return r.file.size }

func (r *reader) Close() error {
	p := r.pool
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	if r.file.readers--; r.file.readers == 0 {
		delete(p.files, r.file.version)
		for at := range p.pages {
			if at.file == r.file {
				p.drop(at)
			}
		}
	}
	return nil
}

func (r *reader) ReadAt(into []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	size := int(min(int64(len(into)), max(r.file.size-offset, 0)))
	// The pieces of a long read go side by side. The last, which is often the only one, stays on this goroutine.
	var others errgroup.Group
	var err error
	if size > PageSize {
		others.SetLimit(r.pool.ahead)
	}
	for done := 0; done < size && err == nil; {
		at := offset + int64(done)
		piece := into[done:min(size, done+int(PageSize-at%PageSize))]
		if done += len(piece); done < size && size > PageSize {
			others.Go(func() error { return r.readPiece(piece, at, false) })
		} else {
			err = r.readPiece(piece, at, size <= PageSize)
		}
	}
	if othersErr := others.Wait(); othersErr != nil {
		return 0, othersErr
	} else if err != nil {
		return 0, err
	} else if size < len(into) {
		return size, io.EOF
	}
	return size, nil
}

// readPiece reads within one page.
func (r *reader) readPiece(into []byte, offset int64, mayScan bool) error {
	p := r.pool
	p.mutex.Lock()
	if r.closed {
		p.mutex.Unlock()
		return fs.ErrClosed
	}
	held := r.note(offset, offset+int64(len(into)), mayScan)
	p.mutex.Unlock()
	if held == nil {
		return r.file.fetch(into, offset)
	}
	defer p.release(held)
	if <-held.ready; held.err != nil {
		return held.err
	}
	copy(into, held.data[offset%PageSize:])
	return nil
}

// CopyTo writes the file straight from its pages.
func (r *reader) CopyTo(w io.Writer) (written int64, err error) {
	for written < r.file.size && err == nil {
		var n int
		n, err = r.copyPage(w, written, min(written+PageSize, r.file.size))
		written += int64(n)
	}
	return written, err
}

func (r *reader) copyPage(w io.Writer, start, end int64) (int, error) {
	p := r.pool
	p.mutex.Lock()
	if r.closed {
		p.mutex.Unlock()
		return 0, fs.ErrClosed
	}
	p.load(place{r.file, start / PageSize})
	held := r.note(start, end, true)
	p.mutex.Unlock()
	if held == nil {
		own := make([]byte, end-start)
		if err := r.file.fetch(own, start); err != nil {
			return 0, err
		}
		return w.Write(own)
	}
	defer p.release(held)
	if <-held.ready; held.err != nil {
		return 0, held.err
	}
	return w.Write(held.data)
}

// note records a read, starts the fetches that it calls for, and takes hold of its page if there is one.
func (r *reader) note(start, end int64, mayScan bool) *page {
	p, file := r.pool, r.file
	if start != r.runEnd {
		r.runStart, r.runLength = start, 0
	}
	r.runEnd, r.runLength = end, r.runLength+1
	at := place{file, start / PageSize}
	if file.size <= smallFile || mayScan && r.runLength >= runOfReads && end-r.runStart >= runOfBytes {
		p.load(at)
	}
	held := p.pages[at]
	if held != nil {
		held.users++
		if held.used = time.Now(); held.consumed {
			return held
		}
	}
	base := at.index * PageSize
	seen := file.seen[at.index] | (1<<((end-base)/cellSize)-1)&^(1<<((start-base)/cellSize)-1)
	if file.seen[at.index] = seen; seen == 1<<64-1 {
		if delete(file.seen, at.index); held != nil {
			held.consumed = true
		}
	}
	for next := 1; mayScan && next <= p.ahead && (held != nil || bits.OnesCount64(seen) >= denseCells); next++ {
		p.load(place{file, at.index + int64(next)})
	}
	return held
}

// load starts to fetch a page, if it is in the file, is not here, and has room.
func (p *Pool) load(at place) {
	size := min(at.file.size-at.index*PageSize, PageSize)
	if size <= 0 || p.pages[at] != nil || !p.makeRoom() {
		return
	}
	fresh := &page{ready: make(chan struct{}), users: 2, used: time.Now()}
	if last := len(p.spare) - 1; last >= 0 {
		fresh.data, p.spare = p.spare[last][:size], p.spare[:last]
	}
	p.pages[at] = fresh
	go func() {
		if fresh.data == nil {
			fresh.data = make([]byte, size)
		}
		fresh.err = at.file.fetch(fresh.data, at.index*PageSize)
		p.mutex.Lock()
		if fresh.err != nil && p.pages[at] == fresh {
			p.drop(at)
		}
		p.mutex.Unlock()
		close(fresh.ready)
		p.release(fresh)
	}()
}

// makeRoom drops the pages that are done with. It spares the latest, since a chunk's reader looks a little way back.
func (p *Pool) makeRoom() bool {
	var oldest, latest place
	for at, held := range p.pages {
		if oldest.file == nil || held.used.Before(p.pages[oldest].used) {
			oldest = at
		}
		if held.consumed && (latest.file == nil || held.used.After(p.pages[latest].used)) {
			latest = at
		}
	}
	for at, held := range p.pages {
		if held.consumed && at != latest {
			p.drop(at)
		}
	}
	if len(p.pages) >= p.limit && time.Since(p.pages[oldest].used) > staleAfter {
		p.drop(oldest)
	}
	return len(p.pages) < p.limit
}

// drop gives up the pool's own use of a page.
func (p *Pool) drop(at place) {
	p.unuse(p.pages[at])
	delete(p.pages, at)
}

func (p *Pool) release(held *page) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.unuse(held)
}

func (p *Pool) unuse(held *page) {
	if held.users--; held.users == 0 && cap(held.data) == PageSize && len(p.spare) <= p.ahead {
		p.spare = append(p.spare, held.data)
	}
}
