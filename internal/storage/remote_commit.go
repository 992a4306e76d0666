package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
)

// Stage says where a commit keeps what is not yet published. It is plain data for JSON.
type Stage struct {
	Root string
	// Dir is a new reserved name in the target or, while that does not exist, in its nearest ancestor that does.
	Dir, Target string
	Mode        Mode
	// Rivals counts the earlier commits that the job has open at, above or below the target.
	Rivals int `json:",omitempty"`
	// Shadow is set if the root was shadowed.
	Shadow bool `json:",omitempty"`
	// Trash, if set, is the path of the trash that takes what an overwrite replaces.
	Trash string `json:",omitempty"`
	// Server tells apart the stores that have had this root's name. A remote gives it by a method Server.
	Server string `json:",omitempty"`
}

// Part is a finished attempt at one file. It is plain data for JSON.
type Part struct {
	Name string
	// Token says, in the file system's own terms, where the bytes are.
	Token string
}

// PartWriter is an attempt at one file.
type PartWriter interface {
	io.WriteCloser
	// Token is valid after a successful Close.
	Token() string
}

// RemoteStaging is a remote's half of a commit. The job's process calls Start; any process calls Write; the job's calls
// Prepare, puts the plan in its journal, and calls Finish and Discard. After a kill, a repair calls Finish
// if the journal has a plan, and then Discard.
type RemoteStaging interface {
	Start() error
	// Write starts an attempt that disturbs no other, even at the same name. It is safe for concurrent use.
	Write(name string) (PartWriter, error)
	// Link makes a part of a file that the same remote holds, which stays. It may fail with errors.ErrUnsupported.
	Link(name, source string) (token string, err error)
	// Prepare finds whatever would stop Finish, and changes nothing that shows. Parts are sorted, and their names differ.
	Prepare(parts []Part) (plan []byte, err error)
	// Finish publishes. It can be cut short and run again, even after it has succeeded.
	// It gives fs.ErrExist only if it has changed nothing because a CreateNew's target exists,
	// and ErrLost if no later try could succeed.
	Finish(plan []byte) error
	// Discard drops all attempts that were not published, whoever wrote them. It can be run again.
	Discard() error
}

// remoteStaging keeps the latest attempt at each name.
type remoteStaging struct {
	remote    RemoteStaging
	stage     Stage
	site      Site
	namespace *Namespace

	mutex  sync.Mutex
	tokens map[string]string
	plan   []byte
	// decided means that the journal has the plan, and Finish has yet to succeed.
	decided bool
}

// openStages is the remote commits of a Namespace that have not ended.
type openStages struct {
	mutex sync.Mutex
	// at counts them by target, and within by target and by each of its ancestors.
	at, within map[string]int
}

// add changes the count at a URI, and returns how many were at, above or below it.
func (o *openStages) add(uri string, change int) (rivals int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.at == nil {
		o.at, o.within = map[string]int{}, map[string]int{}
	}
	count := func(counts map[string]int, key string) {
		if counts[key] += change; counts[key] == 0 {
			delete(counts, key)
		}
	}
	rivals = o.within[uri]
	count(o.at, uri)
	for count(o.within, uri); uri != Parent(uri); count(o.within, uri) {
		uri = Parent(uri)
		rivals += o.at[uri]
	}
	return rivals
}

// Reserve completes a stage whose Dir is so far a folder, with a new hidden name in it. A repair will discard that.
func (site Site) Reserve(stage Stage) (Stage, error) {
	stage.Root, stage.Shadow, stage.Dir = site.Root, site.shadow, path.Join(stage.Dir, reservedPrefix+"-"+rand.Text())
	return stage, site.run.note(journalEntry{Remote: &stage})
}

// Decide puts a plan in the journal and finishes it. After an error that matches ErrUnfinished, the staging is a repair's.
func (site Site) Decide(stage Stage, staging RemoteStaging, plan []byte) error {
	decided := decision{ID: rand.Text(), Remote: []remoteStep{{stage, plan}}}
	if err := site.run.note(journalEntry{Decided: &decided}); err != nil {
		return err
	}
	err := site.run.sync()
	if err == nil {
		err = staging.Finish(plan)
	}
	if err == nil || stage.lost(err) {
		return cmp.Or(err, site.run.note(journalEntry{Closed: decided.ID}))
	}
	return site.run.leaveUnfinished(err)
}

// Release discards a staging, and spares a repair the work.
func (site Site) Release(stage Stage, staging RemoteStaging) error {
	if err := staging.Discard(); err != nil {
		return err
	}
	return site.run.note(journalEntry{Closed: stage.Dir})
}

// ServerOf gives a remote's Stage.Server.
func ServerOf(remote any) string {
	if named, ok := remote.(interface{ Server() string }); ok {
		return named.Server()
	}
	return ""
}

// nearestFolder is dir, or its nearest ancestor that exists.
func nearestFolder(store Reader, dir string) (string, error) {
	for {
		entry, err := store.Stat(dir)
		switch {
		case err == nil && !entry.IsDir:
			return "", &PathError{Verb: "write under", URI: entry.URI, Err: errNotFolder}
		case errors.Is(err, fs.ErrPermission):
			// A bucket's policy may allow keys under a folder that it does not let be seen.
			return dir, nil
		case !errors.Is(err, fs.ErrNotExist) || dir == "/":
			return dir, err
		}
		dir = path.Dir(dir)
	}
}

func (n *Namespace) beginRemote(store *openRemote, target string, mode Mode) (Staging, error) {
	uri, dir := store.site.Root+target, target
	switch entry, err := store.Stat(target); {
	case errors.Is(err, fs.ErrNotExist):
		if dir, err = nearestFolder(store, path.Dir(target)); err != nil {
			return nil, err
		}
	case err != nil:
		return nil, err
	case mode == CreateNew:
		return nil, &PathError{Verb: "create", URI: uri, Err: syscall.EEXIST}
	case !entry.IsDir:
		return nil, &PathError{Verb: "write to", URI: uri, Err: errNotFolder}
	}
	stage, err := store.site.Reserve(Stage{Dir: dir, Target: target, Mode: mode, Server: ServerOf(store.Remote)})
	if err != nil {
		return nil, err
	}
	stage.Rivals = n.stages.add(uri, 1)
	s := &remoteStaging{remote: store.Staging(stage), stage: stage, site: store.site, namespace: n, tokens: map[string]string{}}
	if err := s.remote.Start(); err != nil {
		_ = s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *remoteStaging) Create(name string) (io.WriteCloser, error) {
	file, err := s.remote.Write(name)
	if err != nil {
		return nil, err
	}
	return &partFile{PartWriter: file, done: func(token string) error { return s.adopt(Part{name, token}) }}, nil
}

// partFile reports its token once it is closed.
type partFile struct {
	PartWriter
	done func(token string) error
}

func (f *partFile) Claim(data []byte) func() error { return Claim(f.PartWriter, data) }

func (f *partFile) Close() error {
	if err := f.PartWriter.Close(); err != nil {
		return err
	}
	return f.done(f.Token())
}

func (s *remoteStaging) adopt(part Part) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tokens[part.Name] = part.Token
	return nil
}

func (s *remoteStaging) Link(name, source string) error {
	token, err := s.remote.Link(name, source)
	if err != nil {
		return err
	}
	return s.adopt(Part{name, token})
}

func sortedParts(tokens map[string]string) []Part {
	parts := make([]Part, 0, len(tokens))
	for _, name := range slices.Sorted(maps.Keys(tokens)) {
		parts = append(parts, Part{name, tokens[name]})
	}
	return parts
}

func (s *remoteStaging) prepare() (err error) {
	s.plan, err = s.remote.Prepare(sortedParts(s.tokens))
	return err
}

func (s *remoteStaging) finish() error { return s.remote.Finish(s.plan) }

// ErrLost matches the failure of a commit that was decided and can never be finished.
var ErrLost = errors.New("the output is incomplete, and its job must be run again")

// lost reports whether Finish has failed for good.
func (s Stage) lost(err error) bool {
	return errors.Is(err, ErrLost) || s.Mode == CreateNew && errors.Is(err, fs.ErrExist)
}

// Publish is a transaction of one commit. What a remote has accepted is durable.
func (s *remoteStaging) Publish(bool) (published bool, err error) {
	n := s.namespace
	// Without a rename, only a lock keeps two jobs from both finding the target absent.
	unlock, err := n.Lock(context.Background(), s.stage.Root+s.stage.Target, Exclusive)
	if err != nil {
		return false, err
	}
	defer unlock()
	if err := s.prepare(); err != nil {
		return false, err
	}
	err = s.site.Decide(s.stage, s.remote, s.plan)
	s.decided = errors.Is(err, ErrUnfinished)
	return err == nil, err
}

func (s *remoteStaging) Discard() error {
	s.namespace.stages.add(s.stage.Root+s.stage.Target, -1)
	if s.decided {
		return nil
	}
	return s.site.Release(s.stage, s.remote)
}

// remoteStep is a remote commit in a decision.
type remoteStep struct {
	Stage Stage
	Plan  []byte
}

// remotesAtOnce hides the time that each request takes.
const remotesAtOnce = 16

// eachRemote does something for all, side by side unless their order matters, and returns the first failure.
func eachRemote(stagings []*remoteStaging, do func(*remoteStaging) error) error {
	if slices.ContainsFunc(stagings, func(s *remoteStaging) bool { return s.stage.Rivals > 0 }) {
		for _, s := range stagings {
			if err := do(s); err != nil {
				return err
			}
		}
		return nil
	}
	return inParallel(stagings, do)
}

// checkNesting refuses a transaction in which one overwrite would carry off another commit's staged files.
func checkNesting(stagings []*remoteStaging) error {
	replaced, written := map[string]bool{}, map[string]bool{}
	for _, s := range stagings {
		uri := s.stage.Root + s.stage.Target
		if s.stage.Mode == Overwrite && written[uri] {
			return diag.New(diag.Unsupported, "writing to %s and then overwriting it in one statement", uri)
		}
		replaced[uri], written[uri] = replaced[uri] || s.stage.Mode == Overwrite, true
	}
	for _, s := range stagings {
		for dir := s.stage.Target; dir != "/"; {
			if dir = path.Dir(dir); replaced[s.stage.Root+dir] {
				return diag.New(diag.Unsupported, "overwriting %s%s and writing to %s below it in one statement", s.stage.Root, dir, s.stage.Target)
			}
		}
	}
	return nil
}

// errElsewhere matches the failure to repair a remote that this command's settings do not name in the same way.
var errElsewhere = errors.New("run any command with the settings and credentials that it had")

// resume finds the staging of an earlier run, or of another process.
func (s *stores) resume(stage Stage) (RemoteStaging, error) {
	elsewhere := &PathError{Verb: "finish the job that wrote", URI: stage.Root + stage.Target, Err: errElsewhere}
	if named, ok := s.remoteNamed(parseLocation(stage.Root)); !ok || named.Shadow != stage.Shadow || !isStagingDir(stage.Dir) {
		return nil, elsewhere
	}
	store, err := s.remoteAt(stage.Root)
	if err != nil {
		return nil, err
	}
	if ServerOf(store.Remote) != stage.Server {
		return nil, elsewhere
	}
	return store.Staging(stage), nil
}
