//go:build peers

package s3

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

func TestSuiteOnSeaweedFS(t *testing.T) {
	endpoint := s3test.Seaweed(t)
	t.Parallel()
	b, err := bucketWith(t, s3test.Root, s3test.Env(endpoint), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	subject := subjectAt(endpoint)
	subject.Traces = func(uri string) ([]string, error) {
		prefix := prefixOf(storage.PathOf(uri))
		var uploads struct {
			Keys []string `xml:"Upload>Key"`
		}
		if _, err := b.do(context.Background(), call{method: http.MethodGet, query: table{"uploads": ""}, answer: &uploads}); err != nil {
			return nil, err
		}
		objects, err := b.below(prefix)
		return append(slices.DeleteFunc(keysOf(objects), func(key string) bool { return !isReservedKey(key) }),
			slices.DeleteFunc(uploads.Keys, func(key string) bool { return !strings.Contains(key, prefix) })...), err
	}
	storagetest.Run(t, subject)

	f := storagetest.New(t, subject)
	f.Configure("fs.s3a.access.key", s3test.AccessKey)
	f.Configure("fs.s3a.secret.key", "SECRET-but-wrong")
	expectError(t, errorOf(f.Stat("a")), "SignatureDoesNotMatch", "came from the fs.s3a properties")
}
