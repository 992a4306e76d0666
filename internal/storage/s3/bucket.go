package s3

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/readahead"
)

// Driver serves all three schemes alike.
func Driver() storage.Driver {
	return storage.Driver{Schemes: []string{"s3a", "s3n", "s3"}, Open: open}
}

// bucket shows keys as files and folders. A folder exists if any key starts with its name and a "/". An empty one has
// a marker, which is that key itself. As in S3A since Hadoop 3.4, a marker stays when files are added.
type bucket struct {
	*client
	readAhead *readahead.Pool
	// uploads has a slot for each part that is on its way.
	uploads   chan struct{}
	partBytes int
	// claimed holds the keys of the commits that are prepared and not finished.
	claimed sync.Map
	oddKeys sync.Once
}

const (
	folderType = "application/x-directory"
	// oldMarker ends the markers of s3n and of Amazon EMR, which S3A hides.
	oldMarker = "_$folder$"
	// pagesAhead is more than for a cluster, since one connection to S3 is slow.
	pagesAhead = 8
)

func open(site storage.Site) (storage.Remote, error) {
	o := &options{Site: site}
	_, o.bucket, _ = strings.Cut(site.Root, "://")
	var err error
	if o.conf, err = site.Settings.HadoopProperties(); err != nil {
		return nil, err
	}
	if err := o.readProfiles(); err != nil {
		return nil, err
	}
	// What a client has encrypted would be read as nonsense.
	if _, err := o.newObject(); err != nil {
		return nil, err
	}
	c := &client{options: o}
	var region string
	if c.server, region, err = o.endpoint(); err != nil {
		return nil, err
	}
	if c.http, err = o.httpClient(); err != nil {
		return nil, err
	}
	c.region.Store(&region)
	c.chain = &chain{options: o, http: c.http, region: region}
	// Uploads take up to a sixteenth of the budget.
	share, partBytes := int(min(site.Settings.Memory/16, 128<<20)), 8<<20
	if share < 64<<20 {
		partBytes = smallestPart
	}
	return &bucket{client: c, readAhead: readahead.New(site.Settings.Memory, max(site.Settings.Threads, 2*pagesAhead)), uploads: make(chan struct{}, max(share/partBytes, 2)), partBytes: partBytes}, nil
}

func (b *bucket) Close() error {
	b.http.CloseIdleConnections()
	return nil
}

// Server tells buckets of the same name apart.
func (b *bucket) Server() string {
	if b.server == nil || isAmazon(b.server.Hostname()) {
		return ""
	}
	return b.server.Host + strings.TrimSuffix(b.server.Path, "/")
}

func keyOf(name string) string { return name[1:] }

// prefixOf starts the keys in a folder.
func prefixOf(dir string) string { return strings.TrimPrefix(strings.TrimSuffix(dir, "/")+"/", "/") }

func (b *bucket) failed(verb, name string, err error) error {
	if _, named := errors.AsType[*storage.PathError](err); err == nil || named || errors.Is(err, storage.ErrUnfinished) {
		return err
	}
	if errors.Is(err, errTaken) {
		err = syscall.EEXIST
	}
	failure := &storage.PathError{Verb: verb, URI: b.Root + name, Err: err}
	if message, ok := errors.AsType[*diag.Error](err); ok {
		// The outermost message is the one that is shown.
		failure.Err = errors.New(message.Message)
		return &explained{diag.New(message.Kind, "%s", failure.Error()).WithHint("%s", message.Hint), failure, err}
	}
	return failure
}

// explained is a failure with a next step.
type explained struct {
	message *diag.Error
	failure *storage.PathError
	cause   error
}

func (e *explained) Error() string   { return e.failure.Error() }
func (e *explained) Unwrap() []error { return []error{e.message, e.failure, e.cause} }

func (b *bucket) folder(name string) storage.Entry {
	// S3A too gives the time of asking.
	return storage.Entry{URI: b.Root + name, IsDir: true, ModTime: time.Now()}
}

func (b *bucket) file(o object) storage.Entry {
	// A listing has milliseconds, which HEAD lacks.
	return storage.Entry{URI: b.Root + "/" + o.Key, Size: o.Size, ModTime: o.LastModified.Truncate(time.Second).Local()}
}

func (o object) isFolder() bool {
	return o.Size == 0 && (strings.HasPrefix(o.contentType, folderType) || o.contentType == "httpd/unix-directory")
}

// holds reports whether any key in a folder passes a test.
func (b *bucket) holds(dir string, test func(name string) bool) (found bool, err error) {
	prefix := prefixOf(dir)
	err = b.pages(prefix, false, 16, func(p page) bool {
		found = slices.ContainsFunc(append(keysOf(p.Contents), p.Prefixes...), func(key string) bool { return test(key[len(prefix):]) })
		return !found
	})
	return found, err
}

func anything(string) bool { return true }

func (b *bucket) Stat(name string) (storage.Entry, error) {
	var found object
	var exists bool
	var headErr error
	if name != "/" {
		found, exists, headErr = b.head(keyOf(name))
	}
	switch {
	case exists && found.Size > 0:
		return b.file(found), nil
	case exists && found.isFolder():
		return b.folder(name), nil
	case headErr != nil && !errors.As(headErr, new(*refusal)):
		return storage.Entry{}, b.failed("read", name, headErr)
	}
	// The answer to HEAD gives no reason, and a policy for a folder's keys need not cover its own name.
	// Some programs stand an empty object in a folder's place.
	switch isFolder, err := b.holds(name, anything); {
	case isFolder || err == nil && name == "/":
		return b.folder(name), nil
	case exists && (err == nil || errors.Is(err, fs.ErrPermission)):
		return b.file(found), nil
	default:
		return storage.Entry{}, b.failed("read", name, cmp.Or(err, headErr, error(syscall.ENOENT)))
	}
}

func (b *bucket) List(dir string) ([]storage.Entry, error) {
	var entries []storage.Entry
	prefix, exists, folders := prefixOf(dir), dir == "/", map[string]bool{}
	add := func(key string, entry storage.Entry) {
		switch name := strings.TrimSuffix(key[len(prefix):], "/"); {
		case key == prefix || storage.IsReserved(name) || strings.HasSuffix(name, oldMarker):
		case name == "" || name == "." || name == "..":
			b.oddKeys.Do(func() {
				diag.Print(b.Notices, diag.New(diag.Warning, "skipping the keys at %s/%s, which no path can name", b.Root, key))
			})
		case !folders[entry.URI]:
			entries, folders[entry.URI] = append(entries, entry), entry.IsDir
		}
		exists = true
	}
	if err := b.pages(prefix, false, fullPage, func(p page) bool {
		for _, o := range p.Contents {
			if strings.HasSuffix(o.Key, "/") {
				p.Prefixes = append(p.Prefixes, o.Key)
			} else {
				add(o.Key, b.file(o))
			}
		}
		for _, key := range p.Prefixes {
			add(key, b.folder("/"+strings.TrimSuffix(key, "/")))
		}
		return true
	}); err != nil {
		return nil, b.failed("list", dir, err)
	}
	if !exists {
		switch found, exists, err := b.head(keyOf(dir)); {
		case err != nil || !exists:
			return nil, b.failed("list", dir, cmp.Or(err, error(syscall.ENOENT)))
		case !found.isFolder():
			return nil, b.failed("list", dir, syscall.ENOTDIR)
		}
	}
	entries = slices.DeleteFunc(entries, func(entry storage.Entry) bool { return !entry.IsDir && entry.Size == 0 && folders[entry.URI] })
	slices.SortStableFunc(entries, func(x, y storage.Entry) int { return strings.Compare(x.URI, y.URI) })
	return entries, nil
}

// Attributes are those that S3A makes up.
func (b *bucket) Attributes(name string) (storage.Attributes, error) {
	entry, err := b.Stat(name)
	return b.AttributesOf(entry), err
}

// AttributesOf spares a request for each entry of a listing.
func (b *bucket) AttributesOf(entry storage.Entry) storage.Attributes {
	if entry.IsDir {
		return storage.Attributes{Owner: b.Settings.User, Group: b.Settings.User, Mode: 0o777, Replication: 1}
	}
	return storage.Attributes{Owner: b.Settings.User, Group: b.Settings.User, Mode: 0o666, Replication: 1}
}

// SetAttributes does nothing, as in S3A, which also refuses these two.
func (b *bucket) SetAttributes(name string, attributes storage.Attributes) error {
	if len(attributes.ACL) > 0 || len(attributes.XAttrs) > 0 {
		return b.lacks("change", name, "keeps no ACLs or extended attributes")
	}
	return nil
}

func (b *bucket) SetModTime(string, time.Time) error { return nil }
func (b *bucket) Sync(string) error                  { return nil }

func (b *bucket) Append(name string, _ io.Reader) error {
	return b.lacks("append to", name, "cannot change an object")
}

func (b *bucket) Truncate(name string, _ int64) error {
	return b.lacks("truncate", name, "cannot change an object")
}

func (b *bucket) lacks(verb, name, reason string) error {
	return b.failed(verb, name, fmt.Errorf("%w: S3 %s", errors.ErrUnsupported, reason))
}

// nearestFolder is dir, or its nearest ancestor that exists. What may not be looked at is taken for a folder.
func (b *bucket) nearestFolder(dir string) (string, error) {
	for ; dir != "/"; dir = path.Dir(dir) {
		if exists, err := b.holds(dir, anything); exists || errors.Is(err, fs.ErrPermission) {
			break
		} else if err != nil {
			return "", err
		}
		if found, exists, err := b.head(keyOf(dir)); exists && !found.isFolder() {
			return "", syscall.ENOTDIR
		} else if err != nil && !errors.Is(err, fs.ErrPermission) {
			return "", err
		}
	}
	return dir, nil
}

func (b *bucket) mark(dir string) error {
	if dir == "/" {
		return nil
	}
	return b.put(prefixOf(dir), "marker", nil, true)
}

func (b *bucket) MkdirAll(dir string) error {
	nearest, err := b.nearestFolder(dir)
	if err == nil && nearest != dir {
		err = b.mark(dir)
	}
	return b.failed("create", dir, err)
}

// keep gives a marker to a folder that has just lost its last entry.
func (b *bucket) keep(dir string) error {
	if dir == "/" {
		return nil
	}
	stays, err := b.holds(dir, func(name string) bool { return !storage.IsReserved(name) })
	if err == nil && !stays {
		err = b.mark(dir)
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// Remove deletes each SuccessFile first, so that a kill cannot leave part of a dataset looking whole.
func (b *bucket) Remove(name string) error {
	entry, err := b.Stat(name)
	if err != nil {
		return err
	}
	if !entry.IsDir {
		err = b.deleteOne(keyOf(name))
	} else if objects, listErr := b.below(prefixOf(name)); listErr != nil {
		err = listErr
	} else {
		marks, others := moreslices.Partition(keysOf(objects), isMark)
		if err = b.deleteAll(marks); err == nil {
			err = b.deleteAll(b.withFolders(others, prefixOf(name), nil))
		}
		if err == nil {
			err = b.unmark(name)
		}
	}
	if err == nil {
		err = b.keep(path.Dir(name))
	}
	return b.failed("delete", name, err)
}

// withFolders adds to some doomed keys the markers of their folders below a prefix, but for those that are kept.
// A server with real folders would go on listing them.
func (b *bucket) withFolders(keys []string, prefix string, kept map[string]bool) []string {
	if b.Server() == "" {
		return keys
	}
	all := slices.Clone(keys)
	for _, key := range keys {
		for end := len(prefix); end < len(key); end++ {
			if key[end] == '/' && !kept[key[:end]] {
				all = append(all, key[:end+1])
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// unmark deletes whatever stands for a folder that has been emptied.
func (b *bucket) unmark(dir string) error {
	if err := b.deleteOne(prefixOf(dir)); err != nil {
		return err
	}
	for _, key := range []string{keyOf(dir), keyOf(dir) + oldMarker} {
		if found, exists, _ := b.head(key); exists && found.Size == 0 {
			if err := b.deleteOne(key); err != nil {
				return err
			}
		}
	}
	return nil
}

func isMark(key string) bool {
	return key == storage.SuccessFile || strings.HasSuffix(key, "/"+storage.SuccessFile)
}

func (b *bucket) RemoveEmpty(name string) error {
	entry, err := b.Stat(name)
	if err != nil {
		return err
	}
	if !entry.IsDir {
		return b.Remove(name)
	}
	filled, err := b.holds(name, func(inside string) bool { return inside != "" })
	if filled {
		err = syscall.ENOTEMPTY
	}
	if err == nil {
		err = b.unmark(name)
	}
	if err == nil {
		err = b.keep(path.Dir(name))
	}
	return b.failed("delete", name, err)
}
