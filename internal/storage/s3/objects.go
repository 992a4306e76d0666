package s3

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
)

// This file has the requests on keys, which know nothing of folders.

// object is what a listing or HEAD tells.
type object struct {
	Key, ETag    string
	Size         int64
	LastModified time.Time
	// Only HEAD gives these. attempt is the value of attemptHeader.
	attempt, contentType string
}

// version differs once the key has been written again.
func (o object) version() string {
	return strings.Trim(o.ETag, `"`) + "@" + strconv.FormatInt(o.LastModified.Unix(), 10)
}

// attemptHeader names the write that made an object. It tells whether a request whose answer was lost took effect.
const attemptHeader = "X-Amz-Meta-Sengi-Attempt"

func described(key string, header http.Header) object {
	found := object{Key: key, ETag: header.Get("Etag"), attempt: header.Get(attemptHeader), contentType: header.Get("Content-Type")}
	found.Size, _ = strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	found.LastModified, _ = http.ParseTime(header.Get("Last-Modified"))
	return found
}

func (c *client) head(key string) (found object, exists bool, err error) {
	header, err := c.do(context.Background(), call{method: http.MethodHead, key: key})
	if answered(err, http.StatusNotFound) {
		return object{}, false, nil
	}
	return described(key, header), err == nil, err
}

func (c *client) madeBy(key, attempt string) bool {
	found, _, err := c.head(key)
	return err == nil && found.attempt == attempt
}

// page is one answer to a listing.
type page struct {
	XMLName                             xml.Name `xml:"ListBucketResult"`
	Contents                            []object
	Prefixes                            []string `xml:"CommonPrefixes>Prefix"`
	IsTruncated                         bool
	NextContinuationToken, EncodingType string
}

func (p *page) decode() (err error) {
	if p.EncodingType != "url" {
		return nil
	}
	for i := 0; i < len(p.Contents) && err == nil; i++ {
		p.Contents[i].Key, err = url.QueryUnescape(p.Contents[i].Key)
	}
	for i := 0; i < len(p.Prefixes) && err == nil; i++ {
		p.Prefixes[i], err = url.QueryUnescape(p.Prefixes[i])
	}
	return err
}

const fullPage = 1000

// pages lists the keys that start with prefix, until visit returns false. Unless deep, those with another "/" are rolled up.
func (c *client) pages(prefix string, deep bool, size int, visit func(page) bool) error {
	query := map[string]string{"list-type": "2", "encoding-type": "url", "prefix": prefix, "max-keys": strconv.Itoa(size)}
	if !deep {
		query["delimiter"] = "/"
	}
	for {
		var next page
		if _, err := c.do(context.Background(), call{method: http.MethodGet, query: query, receive: func(response *http.Response) error {
			next = page{}
			return xml.NewDecoder(response.Body).Decode(&next)
		}}); err != nil {
			return err
		}
		if err := next.decode(); err != nil {
			return err
		}
		// What a listing gives may be deleted, so a server's word is not enough.
		outside := func(key string) bool { return !strings.HasPrefix(key, prefix) }
		next.Contents, next.Prefixes = slices.DeleteFunc(next.Contents, func(o object) bool { return outside(o.Key) }), slices.DeleteFunc(next.Prefixes, outside)
		if !visit(next) || !next.IsTruncated {
			return nil
		}
		if next.NextContinuationToken == "" || next.NextContinuationToken == query["continuation-token"] {
			return diag.New(diag.Unsupported, "a server that cannot continue a listing (ListObjectsV2)")
		}
		query["continuation-token"] = next.NextContinuationToken
	}
}

// below lists every key that starts with prefix.
func (c *client) below(prefix string) (all []object, err error) {
	err = c.pages(prefix, true, fullPage, func(p page) bool { all = append(all, p.Contents...); return true })
	return all, err
}

var errTaken = errors.New("the key is taken")

// create makes a request that brings an object into being. Unless replace is set, an object in its way gives errTaken.
func (c *client) create(request call, attempt string, replace bool) error {
	if request.header == nil {
		request.header = http.Header{}
	}
	if !replace && c.get("create.conditional.enabled") != "false" {
		request.header.Set("If-None-Match", "*")
	}
	_, err := c.do(context.Background(), request)
	if !replace && answered(err, http.StatusNotImplemented) {
		request.header.Del("If-None-Match")
		_, err = c.do(context.Background(), request)
	}
	switch taken := answered(err, http.StatusPreconditionFailed); {
	case (taken || answered(err, http.StatusNotFound)) && c.madeBy(request.key, attempt):
		return nil
	case taken:
		return errTaken
	}
	return err
}

func (c *client) put(key, attempt string, content []byte, replace bool) error {
	header, err := c.newObject()
	if err != nil {
		return err
	}
	if header.Set(attemptHeader, attempt); strings.HasSuffix(key, "/") {
		header.Set("Content-Type", folderType)
	}
	return c.create(call{method: http.MethodPut, key: key, header: header, body: content}, attempt, replace)
}

func (c *client) deleteOne(key string) error {
	if _, err := c.do(context.Background(), call{method: http.MethodDelete, key: key}); !answered(err, http.StatusNotFound) {
		return err
	}
	return nil
}

// deleteAll deletes folder markers last, and the deepest first, for the servers that keep real folders.
func (c *client) deleteAll(keys []string) error {
	var plain, odd, markers []string
	for _, key := range keys {
		switch {
		case strings.HasSuffix(key, "/"):
			markers = append(markers, key)
		case !utf8.ValidString(key) || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsPrint(r) }):
			// XML would turn it into another key.
			odd = append(odd, key)
		default:
			plain = append(plain, key)
		}
	}
	if c.get("multiobjectdelete.enable") == "false" || len(plain) == 1 {
		plain, odd = nil, append(odd, plain...)
	}
	if err := each(slices.Collect(slices.Chunk(plain, fullPage)), c.deleteBatch); err != nil {
		return err
	}
	err := each(odd, c.deleteOne)
	for len(markers) > 0 && err == nil {
		depth := 0
		for _, key := range markers {
			depth = max(depth, strings.Count(key, "/"))
		}
		deepest := func(key string) bool { return strings.Count(key, "/") == depth }
		err = each(slices.DeleteFunc(slices.Clone(markers), func(key string) bool { return !deepest(key) }), c.deleteOne)
		markers = slices.DeleteFunc(markers, deepest)
	}
	return err
}

func (c *client) deleteBatch(keys []string) error {
	type named struct{ Key string }
	request := struct {
		XMLName xml.Name `xml:"Delete"`
		Quiet   bool
		Object  []named
	}{Quiet: true}
	for _, key := range keys {
		request.Object = append(request.Object, named{key})
	}
	body, err := xml.Marshal(request)
	if err != nil {
		return err
	}
	var answer struct{ Error []named }
	sum := md5.Sum(body)
	_, err = c.do(context.Background(), call{method: http.MethodPost, query: map[string]string{"delete": ""}, body: body, answer: &answer,
		header: http.Header{"Content-Md5": {base64.StdEncoding.EncodeToString(sum[:])}}})
	if answered(err, http.StatusNotImplemented) {
		return each(keys, c.deleteOne)
	} else if err != nil || len(answer.Error) == 0 {
		return err
	}
	// One at a time, each has its retries and its own reason.
	return each(keys, c.deleteOne)
}

// each does something for all items side by side, and starts no more after a failure.
func each[T any](items []T, do func(T) error) error {
	return stoppable.Each(context.Background(), len(items), requestsAtOnce, func(_ context.Context, i int) error { return do(items[i]) })
}

func keysOf(objects []object) []string {
	keys := make([]string, len(objects))
	for i, o := range objects {
		keys[i] = o.Key
	}
	return keys
}
