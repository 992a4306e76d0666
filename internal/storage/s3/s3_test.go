package s3

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/readahead"
	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

type files = storagetest.Files

func subjectAt(endpoint string) storagetest.Subject {
	return storagetest.Subject{Dir: s3test.Root + "/data", Env: s3test.Env(endpoint), Objects: true, Drivers: storage.Drivers{Remote: []storage.Driver{Driver()}}}
}

func subjectOn(mock *s3test.Mock) storagetest.Subject {
	subject := subjectAt(mock.URL)
	subject.Traces = func(string) ([]string, error) {
		objects, uploads := mock.Keys()
		return append(slices.DeleteFunc(objects, func(key string) bool { return !isReservedKey(key) }), uploads...), nil
	}
	return subject
}

// site is a fixture on a mock of its own.
type site struct {
	*storagetest.Fixture
	*s3test.Mock
	// prefix starts the keys in the fixture's folder.
	prefix string
}

func newSite(t *testing.T) site {
	mock := s3test.NewMock(t)
	f := storagetest.New(t, subjectOn(mock))
	f.Configure("fs.s3a.retry.interval", "1ms")
	return site{f, mock, prefixOf(storage.PathOf(f.Dir))}
}

func (s site) next() *storagetest.Fixture { return s.Again(subjectOn(s.Mock).Drivers) }

func (s site) expectKeys(want ...string) {
	s.T.Helper()
	got, _ := s.Keys()
	for i := range got {
		got[i] = strings.TrimPrefix(got[i], s.prefix)
	}
	if !slices.Equal(got, want) {
		s.T.Fatalf("the keys are %q, want %q", got, want)
	}
}

func expectError(t testing.TB, err error, want ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	var shown strings.Builder
	diag.Print(&shown, err)
	for _, part := range want {
		if !strings.Contains(shown.String(), part) {
			t.Errorf("%q lacks %q", shown.String(), part)
		}
	}
	for _, secret := range []string{s3test.SecretKey, "SECRET"} {
		if text := strings.ReplaceAll(shown.String()+err.Error(), "AWS_SECRET", ""); strings.Contains(text, secret) {
			t.Errorf("%q shows a secret", text)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestSuiteOnTheMock(t *testing.T) { storagetest.Run(t, subjectOn(s3test.NewMock(t))) }

// Every third request fails in one of the ways of a real server, some of them after taking effect.
func TestSuiteOnAFlakyServer(t *testing.T) {
	mock := s3test.NewMock(t)
	var mutex sync.Mutex
	random, failed := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	mock.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		mutex.Lock()
		fault, request := random.IntN(12), r.Method+r.URL.String()+r.Header.Get("Range")
		if failed[request]++; fault > 3 || failed[request] > 3 {
			fault, failed[request] = -1, 0
		}
		mutex.Unlock()
		switch {
		case fault == 0:
			s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown", "")
		case fault == 1 && r.Method == http.MethodPost:
			s3test.Refuse(w, http.StatusOK, "InternalError", "")
		case fault == 2 && !r.URL.Query().Has("uploads"):
			serve(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case fault == 3 && r.Method == http.MethodGet:
			whole := httptest.NewRecorder()
			serve(whole, r)
			maps.Copy(w.Header(), whole.Header())
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		default:
			serve(w, r)
		}
	})
	subject := subjectOn(mock)
	subject.Env["SENGI_HADOOP_CONF"] = confWith(t, map[string]string{"fs.s3a.retry.interval": "100us"})
	storagetest.Run(t, subject)
}

// cutAfter lets so many changes through, and then refuses all requests.
func (s site) cutAfter(changes int64) {
	var left atomic.Int64
	left.Store(changes)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			left.Add(-1)
		}
		if left.Load() < 0 {
			s3test.Refuse(w, http.StatusInternalServerError, "InternalError", "")
		} else {
			serve(w, r)
		}
	})
}

func TestACommitCutAtEveryRequest(t *testing.T) {
	old := files{"t/0": "old", "t/1": "old", "t/p/0": "old", "t/_SUCCESS": ""}
	commit := func(target string, mode storage.Mode) func(*storagetest.Fixture) error {
		return func(f *storagetest.Fixture) error {
			commit, err := f.Begin(target, mode)
			if err != nil {
				return err
			}
			for _, name := range []string{"0", "p/1"} {
				file, err := commit.Create(name)
				if err != nil {
					return err
				}
				if err := errors.Join(errorOf(io.WriteString(file, "new")), file.Close()); err != nil {
					return err
				}
			}
			f.Must(commit.MarkSuccess())
			return commit.Commit()
		}
	}
	with := func(more files) files { maps.Copy(more, old); return more }
	for name, c := range map[string]struct {
		change func(*storagetest.Fixture) error
		want   files
	}{
		"new":       {commit("u", storage.CreateNew), with(files{"u/0": "new", "u/p/1": "new", "u/_SUCCESS": ""})},
		"overwrite": {commit("t", storage.Overwrite), files{"t/0": "new", "t/p/1": "new", "t/_SUCCESS": ""}},
		"append":    {commit("t", storage.Append), with(files{"t/0_copy_1": "new", "t/p/1": "new"})},
		"rename":    {func(f *storagetest.Fixture) error { return f.Rename("t", "u") }, files{"u/0": "old", "u/1": "old", "u/p/0": "old", "u/_SUCCESS": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			for changes, done := int64(0), false; !done; changes++ {
				s := newSite(t)
				s.Write(old)
				dying := s.next()
				dying.Configure("fs.s3a.retry.limit", "0")
				s.cutAfter(changes)
				err := c.change(dying)
				done = dying.Close() == nil && err == nil
				s.Intercept(nil)
				seen := s.Tree("t")
				if _, marked := seen[storage.SuccessFile]; marked && name == "overwrite" && len(seen) != 3 && (len(seen) != 4 || seen["0"] != "old") {
					t.Fatalf("after %d changes, a mixture is marked as whole: %v", changes, seen)
				}
				if err == nil || errors.Is(err, storage.ErrUnfinished) {
					s.next().Expect(".", c.want)
				} else {
					s.next().Expect(".", old)
				}
				// An upload whose record was cut off has no bytes.
				if objects, uploads := s.Keys(); slices.ContainsFunc(objects, isReservedKey) || len(uploads) > 4 || done && len(uploads) > 0 {
					t.Fatalf("after %d changes these remain: %q, and the uploads %q", changes, objects, uploads)
				}
			}
		})
	}
}

// leaveUnfinished decides an overwrite of t, and completes none of its uploads.
func (s site) leaveUnfinished() {
	s.Write(files{"t/0": "old", "t/1": "old"})
	dying := s.next()
	commit := dying.Stage("t", storage.Overwrite, files{"0": "new"})
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Method == http.MethodPost {
			s3test.Refuse(w, http.StatusBadRequest, "Refused", "")
		} else {
			serve(w, r)
		}
	})
	if err := commit.Commit(); !errors.Is(err, storage.ErrUnfinished) {
		s.T.Fatal(err)
	}
	s.Intercept(nil)
}

func TestALateRepairDestroysNothing(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(site)
		want      files
	}{
		"expired":   {func(s site) { s.ExpireUploads() }, files{"0": "old", "1": "old"}},
		"rewritten": {func(s site) { s.Set(s.prefix+"t/0", []byte("newer")) }, files{"0": "newer", "1": "old"}},
		"beside": {func(s site) { s.Set(s.prefix+"t/1", []byte("newer")); s.Set(s.prefix+"t/2", []byte("newer")) },
			files{"0": "new", "1": "newer", "2": "newer"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.leaveUnfinished()
			c.meanwhile(s)
			s.next().Expect("t", c.want)
			s.ExpectTidy()
		})
	}
}

func TestARepairWaitsForTheSameServer(t *testing.T) {
	mock, other := s3test.NewMock(t), s3test.NewMock(t)
	subject := subjectOn(mock)
	s := site{Fixture: storagetest.New(t, subject), Mock: mock}
	s.leaveUnfinished()
	other.Intercept(func(http.ResponseWriter, *http.Request, http.HandlerFunc) { t.Error("the other server was asked") })
	subject.Env["SENGI_S3_ENDPOINT"] = other.URL
	s.Must(s.next().Repair())
	subject.Env["SENGI_S3_ENDPOINT"] = mock.URL
	s.next().Expect("t", files{"0": "new"})
}

func TestACommitThatCouldNotFinishDoesNotBegin(t *testing.T) {
	s := newSite(t)
	s.Write(files{"t/0": "old"})
	raced := s.Stage("t", storage.Append, files{"1": "ours"})
	s.Set(s.prefix+"t/1", []byte("theirs"))
	expectError(t, raced.Commit(), "run this one again")
	commit := s.Stage("t", storage.Overwrite, files{"2": "new"})
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Method == http.MethodDelete && !r.URL.Query().Has("uploadId") {
			s3test.Refuse(w, http.StatusForbidden, "AccessDenied", "Access Denied")
		} else {
			serve(w, r)
		}
	})
	expectError(t, commit.Commit(), "cannot write to s3a://lake/", "AccessDenied", "came from the environment")
	s.next().Expect("t", files{"0": "old", "1": "theirs"})
}

func TestMarkers(t *testing.T) {
	s := newSite(t)
	s.Must(s.MkdirAll("a/b"))
	s.Write(files{"c/only": "1"})
	s.expectKeys("", "a/b/", "c/only")
	s.Must(errors.Join(s.Remove("c/only"), s.Remove("a/b")))
	s.expectKeys("", "a/", "c/")
	for _, key := range []string{"emr_$folder$", "emr/x", "flat", "flat/x", "odd//x", "odd/../x"} {
		s.Set(s.prefix+key, nil)
	}
	s.Expect(".", files{"emr/x": "", "flat/x": ""})
	s.Must(errors.Join(s.Remove("emr"), s.Remove("flat"), s.Remove("odd")))
	s.expectKeys("", "a/", "c/")
}

func TestListingsAndDeletesOfManyPages(t *testing.T) {
	s := newSite(t)
	const count = 2*fullPage + 7
	for i := range count {
		s.Set(fmt.Sprintf("%sd/%04d %s", s.prefix, i, []string{"", "/x", "\x01"}[min(i%700, 2)]), nil)
	}
	if entries, err := s.List("d"); len(entries) != count || err != nil {
		t.Fatalf("%d entries, and %v", len(entries), err)
	}
	s.Must(s.Remove("d"))
	s.expectKeys("")
}

func TestReadsFetchWhatTheyNeed(t *testing.T) {
	s := newSite(t)
	const size, chunk = 48 << 20, 256 << 10
	s.Set(s.prefix+"big", make([]byte, size))
	var requests, fetched atomic.Int64
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		var first, last int64
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last)
		requests.Add(1)
		fetched.Add(last + 1 - first)
		serve(w, r)
	})
	for name, c := range map[string]struct {
		workers, step, length int
		requests, bytes       int64
	}{
		"the engine's chunks": {4, chunk, chunk + 4096, size/readahead.PageSize + 20, size * 11 / 10},
		"a copy":              {1, 32 << 10, 32 << 10, size/readahead.PageSize + 6, size * 11 / 10},
		"a sample":            {1, 1 << 20, 4096, 49, size / 50},
		"one column":          {1, 12 << 20, 2 << 20, 5, size / 5},
	} {
		requests.Store(0)
		fetched.Store(0)
		var open []storage.File
		for range c.workers {
			file, err := s.Open("big")
			s.Must(err)
			open = append(open, file)
		}
		for i, buffer := 0, make([]byte, c.length); i*c.step < size; i++ {
			if _, err := open[i%c.workers].ReadAt(buffer, int64(i*c.step)); !errors.Is(err, io.EOF) {
				s.Must(err)
			}
		}
		for _, file := range open {
			s.Must(file.Close())
		}
		if requests.Load() > c.requests || fetched.Load() > c.bytes {
			t.Errorf("%s took %d requests for %d bytes", name, requests.Load(), fetched.Load())
		}
	}
}

func TestAFileThatChangesIsNotMixed(t *testing.T) {
	s := newSite(t)
	s.Set(s.prefix+"a", make([]byte, 2*headBytes))
	file, err := s.Open("a")
	s.Must(err)
	defer file.Close()
	s.Set(s.prefix+"a", bytes.Repeat([]byte{1}, 2*headBytes))
	expectError(t, errorOf(file.ReadAt(make([]byte, 8), headBytes)), "was replaced or deleted while it was being read")
}

func TestErrors(t *testing.T) {
	mock := s3test.NewMock(t)
	subject := subjectOn(mock)
	subject.Env["SENGI_REMOTE"], subject.Env["AWS_SESSION_TOKEN"] = "s3a://*", "SECRET-TOKEN"
	f := storagetest.New(t, subject)
	f.Configure("fs.s3a.retry.limit", "0")
	err := errorOf(f.Stat("s3a://absent/a"))
	if expectError(t, err, "NoSuchBucket", "Check the bucket's name"); errors.Is(err, fs.ErrNotExist) {
		t.Error("a missing bucket passes for a missing file")
	}
	mock.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		s3test.Refuse(w, http.StatusForbidden, "SignatureDoesNotMatch", "for "+r.Header.Get("X-Amz-Security-Token"))
	})
	expectError(t, errorOf(f.Stat("a")), "SignatureDoesNotMatch: for *****", "came from the environment")
	mock.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		http.Redirect(w, r, mock.URL+"/elsewhere", http.StatusTemporaryRedirect)
	})
	expectError(t, errorOf(f.List("a")), "307")
	mock.Intercept(func(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) })
	expectError(t, errorOf(f.List("a")), "Check that "+mock.URL+" is the S3 server")
	mock.Intercept(nil)
	f.Configure("fs.s3a.encryption.algorithm", "CSE-KMS")
	expectError(t, errorOf(f.Begin("a", storage.CreateNew)), "unsupported: the encryption CSE-KMS")
}

func TestRegionAndHeaders(t *testing.T) {
	s := newSite(t)
	for name, value := range map[string]string{"encryption.algorithm": "SSE-KMS", "bucket.lake.encryption.key": "alias/k", "acl.default": "BucketOwnerFullControl"} {
		s.Configure("fs.s3a."+name, value)
	}
	var created atomic.Int64
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-3/s3/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-3")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		if r.URL.Query().Has("uploads") || r.Method == http.MethodPut && r.URL.RawQuery == "" {
			got := fmt.Sprint(r.Header["X-Amz-Server-Side-Encryption"], r.Header["X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"], r.Header["X-Amz-Acl"])
			if created.Add(1); got != "[aws:kms] [alias/k] [bucket-owner-full-control]" {
				t.Errorf("%s has %s", r.URL, got)
			}
		}
		serve(w, r)
	})
	s.Must(s.Stage("t", storage.CreateNew, files{"0": "x", "empty": ""}).Commit())
	s.Must(s.Rename("t/0", "t/1"))
	if s.Expect("t", files{"1": "x", "empty": ""}); created.Load() == 0 {
		t.Error("nothing was created")
	}
}

func TestDivert(t *testing.T) {
	s := newSite(t)
	finish, err := s.Stage("out", storage.CreateNew, nil).Divert()
	s.Must(err)
	s.Write(files{"out/_temporary/0": "x"})
	s.Must(errors.Join(s.Rename("out/_temporary/0", "out/0"), s.Remove("out/_temporary")))
	s.expectKeys("")
	s.Must(finish(true))
	s.expectKeys("", "out/0")
	s.ExpectTidy()
}

func TestTheTrashKeepsWhatIsReplacedOrDropped(t *testing.T) {
	s := newSite(t)
	table := storage.Join(s.Dir, "t")
	for _, text := range []string{"old", "new"} {
		commit, err := s.Begin(table, storage.Overwrite)
		s.Must(err)
		file, err := commit.Create(text)
		s.Must(err)
		s.Must(errors.Join(file.Close(), commit.TrashOld("60"), commit.Commit()))
	}
	s.Must(s.RemoveByTrash(table, "60", false))
	trash, err := s.TrashFor(table)
	s.Must(err)
	if kept, err := s.Glob(trash + "/Current" + storage.PathOf(table) + "*/{old,new}"); len(kept) != 2 {
		t.Errorf("the trash has %v: %v", kept, err)
	}
}
