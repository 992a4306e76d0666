package s3

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

const (
	smallestPart = 5 << 20
	// A part's size doubles after each partsOfOneSize, so that S3's 10,000 parts hold its largest object.
	partsOfOneSize = 1000
	copyPartBytes  = 512 << 20
)

// upload is a multipart upload, which shows nowhere until it is completed. Its JSON is a part's token.
type upload struct {
	// Key is bytes because JSON strings cannot hold every name.
	Key     []byte
	Attempt string
	// ID is empty for an empty file, which needs no upload.
	ID    string   `json:",omitempty"`
	ETags []string `json:",omitempty"`
}

func (u upload) token() string {
	// Strings always have an encoding.
	text, _ := json.Marshal(u)
	return string(text)
}

func (u upload) partCall(number int) call {
	return call{method: http.MethodPut, key: string(u.Key), query: map[string]string{"uploadId": u.ID, "partNumber": strconv.Itoa(number)}}
}

// begin starts an upload, and records it for Discard.
func (s *staging) begin(u *upload) error {
	header, err := s.newObject()
	if err != nil {
		return err
	}
	header.Set(attemptHeader, u.Attempt)
	var answer struct {
		UploadID string `xml:"UploadId"`
	}
	if _, err := s.do(context.Background(), call{method: http.MethodPost, key: string(u.Key), query: map[string]string{"uploads": ""}, header: header, answer: &answer}); err != nil {
		return err
	}
	if u.ID = answer.UploadID; u.ID == "" {
		return diag.New(diag.Unsupported, "a server without multipart uploads")
	}
	return s.record(*u)
}

func (c *client) complete(u upload, replace bool) error {
	if u.ID == "" {
		return c.put(string(u.Key), u.Attempt, nil, replace)
	}
	type part struct {
		PartNumber int
		ETag       string
	}
	request := struct {
		XMLName xml.Name `xml:"CompleteMultipartUpload"`
		Part    []part
	}{}
	for i, tag := range u.ETags {
		request.Part = append(request.Part, part{i + 1, tag})
	}
	body, err := xml.Marshal(request)
	if err != nil {
		return err
	}
	return c.create(call{method: http.MethodPost, key: string(u.Key), query: map[string]string{"uploadId": u.ID}, body: body, answer: new(struct{}), slow: true}, u.Attempt, replace)
}

func (c *client) abort(u upload) error {
	_, err := c.do(context.Background(), call{method: http.MethodDelete, key: string(u.Key), query: map[string]string{"uploadId": u.ID}})
	if answered(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// writer sends each part while the next is being filled.
type writer struct {
	staging *staging
	buffer  []byte
	sending sync.WaitGroup

	// mutex guards ETags and err, the first failure.
	mutex  sync.Mutex
	upload upload
	err    error
}

func (s *staging) newWriter(key string) *writer {
	return &writer{staging: s, upload: upload{Key: []byte(key), Attempt: rand.Text()}}
}

func (w *writer) fail(err error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.err = cmp.Or(w.err, w.staging.failed("write", "/"+string(w.upload.Key), err))
	return w.err
}

func (w *writer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		size := w.staging.partBytes << (len(w.upload.ETags) / partsOfOneSize)
		if len(w.buffer) == size {
			if err := w.fail(w.send()); err != nil {
				return 0, err
			}
			continue
		}
		taken := min(len(rest), size-len(w.buffer))
		if needed := len(w.buffer) + taken; needed > cap(w.buffer) {
			// A small file takes little memory, and a large one is copied once.
			if w.upload.ID == "" {
				size = min(size, 4*needed)
			}
			w.buffer = append(make([]byte, 0, size), w.buffer...)
		}
		w.buffer, rest = append(w.buffer, rest[:taken]...), rest[taken:]
	}
	return len(data), nil
}

func (w *writer) send() error {
	if err := w.fail(w.staging.ctx.Err()); err != nil {
		return err
	}
	if w.upload.ID == "" {
		if err := w.staging.begin(&w.upload); err != nil {
			return err
		}
	}
	w.mutex.Lock()
	index := len(w.upload.ETags)
	w.upload.ETags = append(w.upload.ETags, "")
	request := w.upload.partCall(index + 1)
	w.mutex.Unlock()
	request.body, w.buffer = w.buffer, nil
	w.staging.uploads <- struct{}{}
	w.sending.Go(func() {
		header, err := w.staging.do(w.staging.ctx, request)
		if <-w.staging.uploads; w.fail(err) == nil {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			w.upload.ETags[index] = header.Get("Etag")
		}
	})
	return nil
}

func (w *writer) Close() error {
	var err error
	if len(w.buffer) > 0 {
		err = w.send()
	}
	w.sending.Wait()
	return w.fail(err)
}

func (w *writer) Token() string { return w.upload.token() }

// copied makes an upload of an object's bytes, which do not leave the server.
func (s *staging) copied(source object, key string) (upload, error) {
	u := upload{Key: []byte(key), Attempt: rand.Text()}
	if source.Size == 0 {
		return u, nil
	}
	if err := s.begin(&u); err != nil {
		return u, err
	}
	size := max(copyPartBytes, source.Size/9999+1)
	var indexes []int64
	for i := int64(0); i*size < source.Size; i++ {
		indexes = append(indexes, i)
	}
	u.ETags = make([]string, len(indexes))
	err := each(indexes, func(i int64) error {
		var answer struct{ ETag string }
		request := u.partCall(int(i) + 1)
		request.header, request.answer, request.slow = s.copyHeader(http.Header{}, source), &answer, true
		if len(indexes) > 1 {
			request.header.Set("X-Amz-Copy-Source-Range", fmt.Sprintf("bytes=%d-%d", i*size, min((i+1)*size, source.Size)-1))
		}
		_, err := s.do(context.Background(), request)
		u.ETags[i] = answer.ETag
		return err
	})
	if err != nil || len(indexes) == 1 {
		return u, err
	}
	// Not every server gets a copy's own conditions right.
	after, _, err := s.head(source.Key)
	if err == nil && strings.Trim(after.ETag, `"`) != strings.Trim(source.ETag, `"`) {
		err = diag.Errorf("%s was replaced while it was being copied", source.Key)
	}
	return u, err
}

func (c *client) copyHeader(header http.Header, source object) http.Header {
	header.Set("X-Amz-Copy-Source", escapePath("/"+c.bucket+"/"+source.Key))
	return header
}

// temporarily gives use a staging for a target in dir, which a repair would discard.
func (b *bucket) temporarily(dir, target string, use func(*staging) error) error {
	stage, err := b.Reserve(storage.Stage{Dir: dir, Target: target, Server: b.Server()})
	if err != nil {
		return err
	}
	s := b.staging(stage)
	if err = use(s); !errors.Is(err, storage.ErrUnfinished) {
		// The Namespace tries again when it closes, and reports a failure.
		_ = b.Release(stage, s)
	}
	return err
}

// vacancy checks that a file may be written, and gives the nearest folder above it.
func (b *bucket) vacancy(name string, replace bool) (string, error) {
	if entry, err := b.Stat(name); err == nil && (entry.IsDir || !replace) {
		return "", syscall.EEXIST
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return b.nearestFolder(path.Dir(name))
}

func (b *bucket) Put(name string, content io.Reader, replace bool) error {
	dir, err := b.vacancy(name, replace)
	if err != nil {
		return b.failed("create", name, err)
	}
	start, err := io.ReadAll(io.LimitReader(content, int64(b.partBytes)))
	if err != nil {
		return b.failed("write", name, err)
	}
	if len(start) < b.partBytes {
		return b.failed("write", name, b.put(keyOf(name), rand.Text(), start, replace))
	}
	return b.failed("write", name, b.temporarily(dir, name, func(s *staging) error {
		w := s.newWriter(keyOf(name))
		w.buffer = start
		if _, err := io.Copy(w, content); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
		return s.publish(w.upload, replace)
	}))
}

// Rename copies and then deletes. A folder goes through the journal, so that a repair finishes what a kill cut short.
func (b *bucket) Rename(from, to string) error {
	verb := "rename " + b.Root + from + " to"
	source, err := b.Stat(from)
	if err != nil {
		return err
	}
	dir, err := b.vacancy(to, false)
	switch {
	case err != nil:
	case dir != path.Dir(to):
		err = syscall.ENOENT
	case storage.Contains(from, to):
		err = syscall.EINVAL
	case !source.IsDir && source.Size <= copyPartBytes:
		err = b.renameSmall(from, to)
	default:
		err = b.temporarily(dir, to, func(s *staging) error { return s.move(from, source.IsDir) })
	}
	return b.failed(verb, to, err)
}

func (b *bucket) renameSmall(from, to string) error {
	source, exists, err := b.head(keyOf(from))
	if err != nil || !exists {
		return cmp.Or(err, error(syscall.ENOENT))
	}
	header, err := b.newObject()
	if err != nil {
		return err
	}
	if _, err := b.do(context.Background(), call{method: http.MethodPut, key: keyOf(to), header: b.copyHeader(header, source), answer: new(struct{}), slow: true}); err != nil {
		return err
	}
	if err := b.deleteOne(source.Key); err != nil {
		return err
	}
	return b.keep(path.Dir(from))
}
