// Package s3test has two S3 servers for tests, both on loopback: SeaweedFS, and a mock that can be made to fail.
package s3test

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The bucket of either server, and the keys that open it.
const (
	Bucket    = "lake"
	Root      = "s3a://" + Bucket
	AccessKey = "TESTACCESSKEY"
	SecretKey = "test/secret+key"
)

// Env names a server's bucket to sengi. It turns off the search for an instance's role.
func Env(endpoint string) map[string]string {
	return map[string]string{
		"SENGI_REMOTE": Root, "SENGI_S3_ENDPOINT": endpoint, "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_EC2_METADATA_DISABLED": "true",
	}
}

// Mock has Amazon's flat keys, which SeaweedFS lacks, and its limits on parts. It checks no signatures.
type Mock struct {
	URL string

	mutex     sync.Mutex
	intercept Interceptor
	objects   map[string]stored
	uploads   map[string]*upload
}

// Interceptor sees each request first, and may pass it on to serve.
type Interceptor func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

type stored struct {
	data     []byte
	header   http.Header
	tag      string
	modified time.Time
}

type upload struct {
	key    string
	header http.Header
	parts  map[int][]byte
}

// NewMock starts one that ends with the test.
func NewMock(t testing.TB) *Mock {
	m := &Mock{objects: map[string]stored{}, uploads: map[string]*upload{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mutex.Lock()
		intercept := m.intercept
		if m.mutex.Unlock(); intercept == nil {
			m.serve(w, r)
		} else {
			intercept(w, r, m.serve)
		}
	}))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Intercept takes nil to end that.
func (m *Mock) Intercept(with Interceptor) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.intercept = with
}

// Set stores an object.
func (m *Mock) Set(key string, data []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.store(key, data, nil)
}

// Keys lists the objects, and the keys of the incomplete uploads.
func (m *Mock) Keys() (objects, uploads []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, u := range m.uploads {
		uploads = append(uploads, u.key)
	}
	return slices.Sorted(maps.Keys(m.objects)), uploads
}

// ExpireUploads does what a bucket's lifecycle rule would.
func (m *Mock) ExpireUploads() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	clear(m.uploads)
}

func tagOf(data []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(data)) }

func (m *Mock) store(key string, data []byte, header http.Header) {
	m.objects[key] = stored{data, header, tagOf(data), time.Now()}
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

func (m *Mock) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	query, reading := r.URL.Query(), r.Method == http.MethodGet || r.Method == http.MethodHead
	m.mutex.Lock()
	object, exists := m.objects[key]
	if reading && exists && bucket == Bucket {
		m.mutex.Unlock()
		for name, values := range object.header {
			if name == "Content-Type" || strings.HasPrefix(name, "X-Amz-Meta-") {
				w.Header()[name] = values
			}
		}
		w.Header().Set("Etag", object.tag)
		http.ServeContent(w, r, "", object.modified, bytes.NewReader(object.data))
		return
	}
	defer m.mutex.Unlock()
	source, _ := url.PathUnescape(r.Header.Get("X-Amz-Copy-Source"))
	copied, found := m.objects[strings.TrimPrefix(source, "/"+Bucket+"/")]
	if found {
		body = copied.data
	}
	switch {
	case err != nil:
		Refuse(w, http.StatusBadRequest, "IncompleteBody", "")
	case bucket != Bucket:
		Refuse(w, http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist")
	case reading && key == "":
		m.list(w, query)
	case reading, source != "" && !found:
		Refuse(w, http.StatusNotFound, "NoSuchKey", "")
	case exists && r.Header.Get("If-None-Match") == "*":
		Refuse(w, http.StatusPreconditionFailed, "PreconditionFailed", "")
	case query.Has("delete"):
		var request struct {
			Keys []string `xml:"Object>Key"`
		}
		if xml.Unmarshal(body, &request) != nil || len(request.Keys) > 1000 {
			Refuse(w, http.StatusBadRequest, "MalformedXML", "")
			return
		}
		for _, key := range request.Keys {
			delete(m.objects, key)
		}
		fmt.Fprint(w, "<DeleteResult/>")
	case query.Has("uploads"):
		id := rand.Text()
		m.uploads[id] = &upload{key, r.Header, map[int][]byte{}}
		fmt.Fprintf(w, "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>", id)
	case query.Has("uploadId"):
		m.continueUpload(w, r, key, body)
	case r.Method == http.MethodDelete:
		delete(m.objects, key)
	default:
		m.store(key, body, r.Header)
		fmt.Fprint(w, "<CopyObjectResult/>")
	}
}

func (m *Mock) continueUpload(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	id := r.URL.Query().Get("uploadId")
	switch u := m.uploads[id]; {
	case u == nil || u.key != key:
		Refuse(w, http.StatusNotFound, "NoSuchUpload", "")
	case r.Method == http.MethodDelete:
		delete(m.uploads, id)
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
		u.parts[number] = body
		w.Header().Set("Etag", tagOf(body))
		fmt.Fprintf(w, "<CopyPartResult><ETag>%s</ETag></CopyPartResult>", tagOf(body))
	default:
		var request struct {
			Part []struct {
				PartNumber int
				ETag       string
			}
		}
		var data []byte
		valid := xml.Unmarshal(body, &request) == nil && len(request.Part) > 0
		for i, part := range request.Part {
			content := u.parts[part.PartNumber]
			valid = valid && part.ETag == tagOf(content) && (len(content) >= 5<<20 || i == len(request.Part)-1)
			data = append(data, content...)
		}
		if !valid {
			Refuse(w, http.StatusBadRequest, "InvalidPart", "")
			return
		}
		m.store(key, data, u.header)
		delete(m.uploads, id)
		fmt.Fprint(w, "<CompleteMultipartUploadResult/>")
	}
}

func (m *Mock) list(w io.Writer, query url.Values) {
	prefix, last := query.Get("prefix"), query.Get("continuation-token")
	room, _ := strconv.Atoi(cmp.Or(query.Get("max-keys"), "1000"))
	fmt.Fprint(w, "<ListBucketResult><EncodingType>url</EncodingType>")
	defer fmt.Fprint(w, "</ListBucketResult>")
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		rest, inside := strings.CutPrefix(key, prefix)
		name, _, rolledUp := strings.Cut(rest, "/")
		if rolledUp = rolledUp && query.Has("delimiter"); rolledUp {
			key = prefix + name + "/"
		}
		switch object := m.objects[key]; {
		case !inside || key <= last:
			continue
		case room == 0:
			fmt.Fprint(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>")
			_ = xml.EscapeText(w, []byte(last))
			fmt.Fprint(w, "</NextContinuationToken>")
			return
		case rolledUp:
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(key))
		default:
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>%s</LastModified></Contents>",
				url.QueryEscape(key), len(object.data), object.tag, object.modified.UTC().Format(time.RFC3339Nano))
		}
		last, room = key, room-1
	}
}
