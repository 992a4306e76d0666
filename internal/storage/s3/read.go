package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// headBytes come with the request that opens a file, so that a small one takes no other.
const headBytes = 256 << 10

// opened is one version of an object.
type opened struct {
	object
	bucket *bucket
	head   []byte
}

type file struct {
	storage.File
	head []byte
}

func (f file) ReadAt(into []byte, offset int64) (int, error) {
	if held := int64(len(f.head)); offset < 0 || offset > held || offset+int64(len(into)) > held && held < f.Size() {
		return f.File.ReadAt(into, offset)
	}
	if count := copy(into, f.head[offset:]); count < len(into) {
		return count, io.EOF
	}
	return len(into), nil
}

func (b *bucket) Open(name string) (storage.File, error) {
	o := &opened{bucket: b}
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
	return file{b.readAhead.Open(o.Key+"\x00"+o.version(), o.Size, o.fetch), o.head}, nil
}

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
	_, err := o.bucket.do(context.Background(), call{method: http.MethodGet, key: o.Key, header: header, receive: func(response *http.Response) error {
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
