package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// The engine's workers each open a file, and take its chunks in turn. So whether a file is being read through is judged from
// all their reads together, and they share the blocks that are fetched for it. Scattered reads fetch only their own bytes.
const (
	blockBytes = 2 << 20
	// headBytes come with the request that opens a file.
	headBytes = 256 << 10
	// denseBytes is how much of a block must have been read before the rest is expected to be.
	denseBytes  = 128 << 10
	blocksAhead = 16
)

// cache holds the blocks of a bucket's open objects.
type cache struct {
	mutex    sync.Mutex
	capacity int
	open     map[[2]string]*opened
	blocks   map[blockID]*block
	clock    int64
}

func newCache(bytes int) *cache {
	return &cache{capacity: max(bytes/blockBytes, 4), open: map[[2]string]*opened{}, blocks: map[blockID]*block{}}
}

type blockID struct {
	of    *opened
	index int64
}

type block struct {
	// data and err are set once ready is closed.
	ready chan struct{}
	data  []byte
	err   error
	// unread counts down as its bytes are asked for, and touched is when they last were.
	unread, touched int64
}

// opened is one version of an object, for as long as any file has it open.
type opened struct {
	object
	bucket *bucket
	head   []byte
	ctx    context.Context
	cancel context.CancelFunc
	// The cache's mutex guards these. demand is how much of each block has been read.
	files  int
	demand map[int64]int64
}

type file struct {
	*opened
	// next is where the last read ended.
	next   atomic.Int64
	closed atomic.Bool
}

func (b *bucket) Open(name string) (storage.File, error) {
	o := &opened{bucket: b, demand: map[int64]int64{}}
	err := error(&refusal{status: http.StatusNotFound})
	if name != "/" {
		_, err = b.do(context.Background(), call{method: http.MethodGet, key: keyOf(name), header: byteRange(0, headBytes), receive: o.receiveHead})
	}
	if err == nil && o.Size == 0 || answered(err, http.StatusNotFound) || answered(err, http.StatusRequestedRangeNotSatisfiable) {
		var entry storage.Entry
		if entry, err = b.Stat(name); entry.IsDir {
			err = syscall.EISDIR
		}
		o.Size = entry.Size
	}
	if err != nil {
		return nil, b.failed("open", name, err)
	}
	o.Key = keyOf(name)
	b.blocks.mutex.Lock()
	defer b.blocks.mutex.Unlock()
	if shared := b.blocks.open[o.id()]; shared != nil && o.ETag != "" {
		o = shared
	} else {
		o.ctx, o.cancel = context.WithCancel(context.Background())
		b.blocks.open[o.id()] = o
	}
	o.files++
	return &file{opened: o}, nil
}

func (o *opened) id() [2]string { return [2]string{o.Key, o.ETag} }

func byteRange(offset, size int64) http.Header {
	return http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", offset, offset+size-1)}}
}

func (o *opened) receiveHead(response *http.Response) (err error) {
	if response.Header.Get("X-Amz-Meta-X-Amz-Key-V2")+response.Header.Get("X-Amz-Meta-X-Amz-Key")+response.Header.Get("X-Amz-Meta-X-Amz-3") != "" {
		return diag.New(diag.Unsupported, "an object that its writer encrypted")
	}
	o.object = described("", response.Header)
	total := response.Header.Get("Content-Length")
	if response.StatusCode == http.StatusPartialContent {
		_, total, _ = strings.Cut(response.Header.Get("Content-Range"), "/")
	}
	if o.Size, err = strconv.ParseInt(total, 10, 64); err != nil || o.Size < 0 {
		return diag.Errorf("the server does not give the object's size")
	}
	o.head = make([]byte, min(o.Size, headBytes))
	_, err = io.ReadFull(response.Body, o.head)
	return err
}

// fetch fills a buffer with one request.
func (o *opened) fetch(into []byte, offset int64) error {
	header := byteRange(offset, int64(len(into)))
	if o.ETag != "" {
		header.Set("If-Match", o.ETag)
	}
	changed := diag.New(diag.BadData, "it was replaced or deleted while it was being read").WithHint("Run the job again once nothing is writing to it.")
	_, err := o.bucket.do(o.ctx, call{method: http.MethodGet, key: o.Key, header: header, receive: func(response *http.Response) error {
		if tag := response.Header.Get("Etag"); tag != "" && o.ETag != "" && tag != o.ETag {
			return changed
		} else if offset > 0 && !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)) {
			return diag.New(diag.Unsupported, "a server that does not read ranges")
		}
		_, err := io.ReadFull(response.Body, into)
		return err
	}})
	if answered(err, http.StatusPreconditionFailed) || answered(err, http.StatusNotFound) {
		err = changed
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// No reader may take that for the file's end.
		err = errors.New("the server keeps closing the connection")
	}
	return o.bucket.failed("read", "/"+o.Key, err)
}

func (f *file) Size() int64 { return f.object.Size }

func (f *file) Close() error {
	if f.closed.Swap(true) {
		return nil
	}
	c := f.bucket.blocks
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if f.files--; f.files == 0 {
		f.cancel()
		delete(c.open, f.id())
		for id := range c.blocks {
			if id.of == f.opened {
				delete(c.blocks, id)
			}
		}
	}
	return nil
}

// piece is the part of a read that lies in one block. Without the block, it is fetched alone.
type piece struct {
	into   []byte
	offset int64
	block  *block
}

func (f *file) ReadAt(into []byte, offset int64) (int, error) {
	switch {
	case f.closed.Load() || offset < 0:
		return 0, f.bucket.failed("read", "/"+f.Key, fs.ErrInvalid)
	case offset >= f.Size():
		return 0, io.EOF
	}
	count := min(int64(len(into)), f.Size()-offset)
	follows := f.next.Swap(offset+count) == offset && offset > 0
	var err error
	if offset+count <= int64(len(f.head)) {
		copy(into, f.head[offset:])
	} else if pieces := f.plan(into[:count], offset, follows); len(pieces) == 1 {
		err = f.fill(pieces[0])
	} else {
		err = each(pieces, f.fill)
	}
	if err != nil {
		return 0, err
	} else if count < int64(len(into)) {
		return int(count), io.EOF
	}
	return int(count), nil
}

func (o *opened) fill(p piece) error {
	if p.block != nil {
		if <-p.block.ready; p.block.err == nil {
			copy(p.into, p.block.data[p.offset%blockBytes:])
		}
		return p.block.err
	}
	return o.fetch(p.into, p.offset)
}

// plan cuts a read at the blocks' ends, and starts on the blocks that it or later reads will need.
func (o *opened) plan(into []byte, offset int64, follows bool) (pieces []piece) {
	c := o.bucket.blocks
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// A long read is a column, and says nothing of its neighbours.
	telling, index := follows || len(into) < blockBytes, int64(0)
	for len(into) > 0 {
		index = offset / blockBytes
		size := min(int64(len(into)), (index+1)*blockBytes-offset)
		found := c.blocks[blockID{o, index}]
		if found == nil && telling && (follows || o.demand[index] >= denseBytes || o.wasRead(index-1)) {
			found = o.start(index, true)
		}
		if c.clock++; found != nil {
			found.unread, found.touched = found.unread-size, c.clock
		}
		if telling {
			o.demand[index] += size
		}
		pieces, into, offset = append(pieces, piece{into[:size], offset, found}), into[size:], offset+size
	}
	// The longer the run of blocks that were read, the further ahead.
	ahead := int64(0)
	for back := index; back >= index-1 || o.wasRead(back); back-- {
		if o.wasRead(back) {
			ahead += 4
		}
		if ahead >= blocksAhead {
			break
		}
	}
	for next := index + 1; telling && next <= index+ahead && next*blockBytes < o.object.Size; next++ {
		if c.blocks[blockID{o, next}] == nil && o.start(next, false) == nil {
			break
		}
	}
	return pieces
}

func (o *opened) wasRead(index int64) bool { return o.demand[index] >= blockBytes/2 }

// start fetches a block, if there is room. A block that is needed now takes the place of the least recently used.
func (o *opened) start(index int64, needed bool) *block {
	c := o.bucket.blocks
	if len(c.blocks) >= c.capacity && !c.evict(func(b *block) bool { return b.unread <= 0 }) && (!needed || !c.evict(func(*block) bool { return true })) {
		return nil
	}
	id, size := blockID{o, index}, min(blockBytes, o.object.Size-index*blockBytes)
	b := &block{ready: make(chan struct{}), unread: size, touched: c.clock}
	if o.demand[index] < size {
		b.unread -= o.demand[index]
	}
	c.blocks[id] = b
	go func() {
		defer close(b.ready)
		b.data = make([]byte, size)
		if b.err = o.fetch(b.data, index*blockBytes); b.err != nil {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			delete(c.blocks, id)
		}
	}()
	return b
}

func (c *cache) evict(may func(*block) bool) bool {
	var oldest blockID
	for id, b := range c.blocks {
		if may(b) && (oldest.of == nil || b.touched < c.blocks[oldest].touched) {
			oldest = id
		}
	}
	delete(c.blocks, oldest)
	return oldest.of != nil
}
