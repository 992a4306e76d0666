package s3

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/storage"
)

// staging commits without a rename. Each file is uploaded to its final key and left incomplete, which hides it. The
// commit completes the uploads. Dir holds only a small record of each, by which Discard finds those of other processes.
type staging struct {
	*bucket
	storage.Stage
	// ctx ends with Discard, and with it the parts that are on their way.
	ctx    context.Context
	cancel context.CancelFunc

	mutex sync.Mutex
	// pending is the uploads that this process began and has not completed, and known all that it has seen, by attempt.
	pending map[string]upload
	known   map[string]bool
	// An append's keys are chosen as its files are begun. taken has what is in the listed folders, and the chosen keys.
	chosen        map[string]string
	listed, taken map[string]bool
	// claims are the keys in the bucket's claimed. fresh means that this process has just made the plan.
	claims []string
	fresh  bool
}

func (b *bucket) Staging(stage storage.Stage) storage.RemoteStaging { return b.staging(stage) }

func (b *bucket) staging(stage storage.Stage) *staging {
	s := &staging{bucket: b, Stage: stage, pending: map[string]upload{}, known: map[string]bool{},
		chosen: map[string]string{}, listed: map[string]bool{}, taken: map[string]bool{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

func (s *staging) Start() error {
	_, err := s.newObject()
	return err
}

// record is only for tidiness, so a policy that forbids it does not stop the job.
func (s *staging) record(u upload) error {
	s.mutex.Lock()
	s.pending[u.Attempt], s.known[u.Attempt] = u, true
	s.mutex.Unlock()
	header, err := s.newObject()
	if err != nil {
		return err
	}
	// An archived record could not be read.
	header.Del("X-Amz-Storage-Class")
	_, err = s.do(context.Background(), call{method: http.MethodPut, key: s.recordPrefix() + u.Attempt, header: header, body: []byte(u.token())})
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// recordPrefix makes no folder, which some servers would keep.
func (s *staging) recordPrefix() string { return keyOf(s.Dir) + "." }

// keyFor gives an append the name that Hive would. Commits that are open together take the free names in turn.
func (s *staging) keyFor(name string) (string, error) {
	key := prefixOf(s.Target) + name
	if s.Mode != storage.Append || isMark(key) {
		return key, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if chosen, ok := s.chosen[name]; ok {
		return chosen, nil
	}
	dir, base := path.Split(key)
	if !s.listed[dir] {
		if err := s.addKeys(dir, s.taken); err != nil {
			return "", err
		}
		s.listed[dir] = true
	}
	for n, rivals := 1, s.Rivals; s.taken[key] || rivals > 0; n++ {
		if !s.taken[key] {
			rivals--
		}
		key = dir + storage.CopyName(base, n)
	}
	s.chosen[name], s.taken[key] = key, true
	return key, nil
}

// addKeys notes the files and the folders at a prefix.
func (s *staging) addKeys(prefix string, to map[string]bool) error {
	return s.pages(prefix, false, fullPage, func(p page) bool {
		for _, key := range append(keysOf(p.Contents), p.Prefixes...) {
			to[strings.TrimSuffix(key, "/")] = true
		}
		return true
	})
}

func (s *staging) Write(name string) (storage.PartWriter, error) {
	key, err := s.keyFor(name)
	return s.newWriter(key), s.failed("write to", s.Target, err)
}

func (s *staging) Link(name, source string) (string, error) {
	found, exists, err := s.head(keyOf(source))
	if err != nil || !exists || found.Size == 0 {
		return "", cmp.Or(err, errors.ErrUnsupported)
	}
	key, err := s.keyFor(name)
	if err != nil {
		return "", err
	}
	u, err := s.copied(found, key)
	return u.token(), err
}

// plan is all that Finish does. It names each old object by its version, so that a late repair leaves newer data alone.
type plan struct {
	Format  int
	Uploads []upload
	// Old is what the uploads replace, and what is then deleted. It lies under OldPrefix.
	Old       []oldObject `json:",omitempty"`
	OldPrefix []byte      `json:",omitempty"`
	// Vacated is the path that a rename leaves.
	Vacated []byte `json:",omitempty"`
	// spared is what a repair finds under OldPrefix beside the old objects.
	spared []string
}

type oldObject struct {
	Key     []byte
	Version string
}

const planFormat = 1

func isReservedKey(key string) bool {
	return slices.ContainsFunc(strings.Split(key, "/"), storage.IsReserved)
}

func (p *plan) retire(objects []object) {
	for _, o := range objects {
		p.Old = append(p.Old, oldObject{[]byte(o.Key), o.version()})
	}
}

// mayDelete tries a key that does not exist, since a commit must not find out half-way that it cannot finish.
func (s *staging) mayDelete(dir string) error { return s.deleteOne(prefixOf(dir) + path.Base(s.Dir)) }

func (s *staging) Prepare(parts []storage.Part) ([]byte, error) {
	p := plan{Format: planFormat, Uploads: make([]upload, len(parts))}
	for i, part := range parts {
		if err := json.Unmarshal([]byte(part.Token), &p.Uploads[i]); err != nil || !strings.HasPrefix(string(p.Uploads[i].Key), prefixOf(s.Target)) {
			return nil, diag.New(diag.Bug, "%s was not written for %s", part.Name, s.Target)
		}
	}
	if err := s.examine(&p); err != nil {
		return nil, s.failed("write to", s.Target, err)
	}
	s.fresh = true
	return json.Marshal(p)
}

var errRaced = errors.New("another job has added a file of the same name meanwhile, and nothing was changed; run this one again")

func (s *staging) examine(p *plan) error {
	entry, err := s.Stat(s.Target)
	exists := err == nil
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case exists && s.Mode == storage.CreateNew:
		return syscall.EEXIST
	case exists && !entry.IsDir:
		return syscall.ENOTDIR
	case exists && s.Mode == storage.Overwrite:
		objects, err := s.below(prefixOf(s.Target))
		if err != nil {
			return err
		}
		p.OldPrefix = []byte(prefixOf(s.Target))
		if p.retire(slices.DeleteFunc(objects, func(o object) bool { return o.Key == prefixOf(s.Target) || isReservedKey(o.Key) })); len(p.Old) > 0 {
			if err := s.mayDelete(s.Target); err != nil {
				return err
			}
		}
	}
	listed, taken := map[string]bool{}, map[string]bool{}
	for _, u := range p.Uploads {
		key := string(u.Key)
		if isMark(key) {
			continue
		}
		if dir, _ := path.Split(key); exists && s.Mode == storage.Append && !listed[dir] {
			if err := s.addKeys(dir, taken); err != nil {
				return err
			}
			listed[dir] = true
		}
		if _, claimed := s.claimed.LoadOrStore(key, true); claimed {
			return errRaced
		}
		if s.claims = append(s.claims, key); taken[key] {
			return errRaced
		}
	}
	if !slices.ContainsFunc(p.Uploads, func(u upload) bool { return u.ID != "" }) {
		// Nothing has shown yet that the target may be written to.
		probe := upload{Key: []byte(prefixOf(s.Target) + path.Base(s.Dir)), Attempt: "probe"}
		return s.begin(&probe)
	}
	return nil
}

// move renames a folder, or a file that is too large for one request.
func (s *staging) move(from string, isDir bool) error {
	p := plan{Format: planFormat, OldPrefix: []byte(keyOf(from)), Vacated: []byte(from)}
	if isDir {
		p.OldPrefix = []byte(prefixOf(from))
	}
	objects, err := s.below(string(p.OldPrefix))
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(o object) bool { return !isDir && o.Key != keyOf(from) || isReservedKey(o.Key) })
	if p.retire(objects); isDir {
		objects = append(slices.DeleteFunc(objects, func(o object) bool { return o.Key == prefixOf(from) }), object{Key: prefixOf(from)})
	}
	if err := s.mayDelete(from); err != nil {
		return err
	}
	var mutex sync.Mutex
	if err := each(objects, func(o object) error {
		u, err := s.copied(o, keyOf(s.Target)+o.Key[len(keyOf(from)):])
		mutex.Lock()
		defer mutex.Unlock()
		p.Uploads = append(p.Uploads, u)
		return err
	}); err != nil {
		return err
	}
	text, err := json.Marshal(p)
	if s.fresh = true; err != nil {
		return err
	}
	return s.Decide(s.Stage, s, text)
}

func (s *staging) publish(u upload, replace bool) error {
	err := s.complete(u, replace)
	if err == nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.pending, u.Attempt)
		s.known[u.Attempt] = true
	}
	return err
}

func (s *staging) Finish(text []byte) error {
	var p plan
	if err := json.Unmarshal(text, &p); err != nil || p.Format != planFormat {
		return diag.Errorf("another version of sengi began to write %s%s", s.Stage.Root, s.Target).WithHint("Run any command of that version to finish.")
	}
	defer s.unclaim()
	var err error
	if !s.fresh {
		err = s.revise(&p)
	}
	if s.fresh = false; err == nil {
		err = s.carryOut(p)
	}
	if answered(err, http.StatusNotFound) {
		err = fmt.Errorf("%w: the server has dropped an upload", storage.ErrLost)
	} else if errors.Is(err, errTaken) {
		err = fmt.Errorf("%w: another program has written there meanwhile", storage.ErrLost)
	}
	return s.failed("finish writing", s.Target, err)
}

// revise takes out of a plan what an earlier try did, and the old objects that others have replaced since.
func (s *staging) revise(p *plan) error {
	var objects []object
	if len(p.Old) > 0 {
		var err error
		if objects, err = s.below(string(p.OldPrefix)); err != nil {
			return err
		}
	}
	now, replaceable := map[string]string{}, map[string]bool{}
	for _, o := range objects {
		now[o.Key] = o.version()
	}
	p.Old = slices.DeleteFunc(p.Old, func(o oldObject) bool { return now[string(o.Key)] != o.Version })
	for _, o := range p.Old {
		replaceable[string(o.Key)] = true
	}
	p.spared = slices.DeleteFunc(keysOf(objects), func(key string) bool { return replaceable[key] })
	var done sync.Map
	err := each(p.Uploads, func(u upload) error {
		key := string(u.Key)
		found, exists, err := s.head(key)
		if exists && found.attempt == u.Attempt {
			done.Store(key, true)
		} else if exists && !replaceable[key] && !isMark(key) && !strings.HasSuffix(key, "/") && !found.isFolder() {
			return errTaken
		}
		return err
	})
	isDone := func(key []byte) bool { _, ok := done.Load(string(key)); return ok }
	p.Uploads = slices.DeleteFunc(p.Uploads, func(u upload) bool { return isDone(u.Key) })
	p.Old = slices.DeleteFunc(p.Old, func(o oldObject) bool { return isDone(o.Key) })
	return err
}

// carryOut deletes old data only once all the new is in place. Meanwhile no SuccessFile is there.
func (s *staging) carryOut(p plan) error {
	old, written, above := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, u := range p.Uploads {
		written[string(u.Key)] = true
		for dir := path.Dir(string(u.Key)); dir != "." && dir != "/"; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	// A folder's marker is left alone if anything stays in the folder.
	kept := maps.Clone(above)
	for _, key := range p.spared {
		for dir := path.Dir(key); dir != "." && dir != "/"; dir = path.Dir(dir) {
			kept[dir] = true
		}
	}
	var early, late []string
	for _, o := range p.Old {
		key := string(o.Key)
		// Some servers cannot hold a file and a folder of one name.
		inTheWay := above[key]
		for dir := path.Dir(key); dir != "." && dir != "/"; dir = path.Dir(dir) {
			inTheWay = inTheWay || written[dir]
		}
		switch old[key] = true; {
		case inTheWay || isMark(key):
			early = append(early, key)
		case !written[key] && (!strings.HasSuffix(key, "/") || !kept[key[:len(key)-1]]):
			late = append(late, key)
		}
	}
	marks, files := moreslices.Partition(p.Uploads, func(u upload) bool { return isMark(string(u.Key)) })
	publish := func(u upload) error {
		key := string(u.Key)
		return s.publish(u, old[key] || isMark(key) || strings.HasSuffix(key, "/"))
	}
	if err := s.deleteAll(s.withFolders(early, string(p.OldPrefix), kept)); err != nil {
		return err
	}
	if err := each(files, publish); err != nil {
		return err
	}
	if len(files) == 0 && p.Vacated == nil {
		if err := s.MkdirAll(s.Target); err != nil {
			return err
		}
	}
	if err := s.deleteAll(s.withFolders(late, string(p.OldPrefix), kept)); err != nil {
		return err
	}
	if err := each(marks, publish); err != nil {
		return err
	}
	switch {
	case p.Vacated != nil:
		if strings.HasSuffix(string(p.OldPrefix), "/") {
			if err := s.unmarkIfEmpty(string(p.Vacated)); err != nil {
				return err
			}
		}
		return s.keep(path.Dir(string(p.Vacated)))
	case len(p.Uploads) == 0:
		return s.keep(s.Target)
	}
	return nil
}

func (s *staging) unmarkIfEmpty(dir string) error {
	if filled, err := s.holds(dir, func(name string) bool { return name != "" }); filled || err != nil {
		return err
	}
	return s.unmark(dir)
}

func (s *staging) unclaim() {
	for _, key := range s.claims {
		s.claimed.Delete(key)
	}
	s.claims = nil
}

func (s *staging) Discard() error {
	s.unclaim()
	s.cancel()
	records, err := s.below(s.recordPrefix())
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return s.failed("clean up after writing", s.Target, err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var own []upload
	for _, u := range s.pending {
		own = append(own, u)
	}
	err = cmp.Or(each(own, s.abort), each(records, func(record object) error {
		if s.known[strings.TrimPrefix(record.Key, s.recordPrefix())] {
			return nil
		}
		return s.abortRecorded(record.Key)
	}))
	if err == nil {
		err = s.deleteAll(keysOf(records))
	}
	if errors.Is(err, fs.ErrPermission) {
		// No later try would do better.
		diag.Print(s.Notices, diag.New(diag.Warning, "%w", s.failed("clean up after writing", s.Target, err)))
		return nil
	}
	return s.failed("clean up after writing", s.Target, err)
}

// abortRecorded does no harm to an upload that was completed.
func (s *staging) abortRecorded(key string) error {
	var text []byte
	_, err := s.do(context.Background(), call{method: http.MethodGet, key: key, receive: func(response *http.Response) (err error) {
		text, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
		return err
	}})
	var u upload
	if err == nil && json.Unmarshal(text, &u) == nil && u.ID != "" {
		return s.abort(u)
	} else if answered(err, http.StatusNotFound) {
		return nil
	}
	return err
}
