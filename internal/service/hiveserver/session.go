package hiveserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
)

// maxOperations bounds those that one session has open.
const maxOperations = 1024

// session runs its operations one at a time, in the order of their coming.
type session struct {
	server  *server
	id      wire.Identifier
	owner   caller
	version int32
	// used is in milliseconds since 1970.
	used atomic.Int64

	hive  *hivesession.Session
	files *storage.Namespace
	// running takes the session's output. failure is what the session has reported of it.
	running atomic.Pointer[operation]
	failure error

	mutex sync.Mutex
	// operations is nil once the session is closed.
	operations map[wire.Identifier]*operation
	// free is closed when all operations so far have ended.
	free chan struct{}
}

func newIdentifier() wire.Identifier {
	var random [32]byte
	// It never fails.
	_, _ = rand.Read(random[:])
	return wire.Identifier{GUID: string(random[:16]), Secret: string(random[16:])}
}

func errNoSession() error {
	return diag.Errorf("Invalid SessionHandle: it has been closed, or was idle for too long").WithHint("Connect again.")
}

// newSession returns one that the caller must close.
func (s *server) newSession(owner caller, request *wire.OpenRequest) *session {
	own, host := *s.Settings, s.Host
	if owner.name != "" {
		own.User = owner.name
	}
	if dir := request.Configuration[wire.WorkingDirectory]; filepath.IsAbs(dir) && !owner.ReadOnly {
		host.Dir = dir
	}
	opened := &session{
		server: s, id: newIdentifier(), owner: owner, version: min(request.Version, s.protocol()),
		operations: map[wire.Identifier]*operation{}, free: make(chan struct{}),
	}
	close(opened.free)
	opened.used.Store(time.Now().UnixMilli())
	opened.files = storage.New(&own, host.Dir, opened).Reach(drivers.All())
	opened.hive = hivesession.New(hivesession.Config{
		Settings: &own, Storage: opened.files, Stdout: opened, Stderr: opened, Results: opened, Host: host, Silent: true, ReadOnly: owner.ReadOnly,
		ReadScript: func(string) (*diag.Source, error) { return nil, errShellOnly("source") },
		Report: func(err error, code int) int {
			opened.failure = err
			return cmp.Or(code, 1)
		},
	})
	return opened
}

func errShellOnly(word string) error {
	return diag.Errorf("%s is a command of Hive's shells, and not of the server", word)
}

// configure applies the server's properties, and then the client's as HiveSessionImpl does.
func (s *session) configure(ctx context.Context, given map[string]string) error {
	for _, property := range s.server.Properties {
		if err := s.hive.Configure(property.Key, property.Value); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		var err error
		switch value := given[key]; {
		case key == wire.WorkingDirectory:
		case key == "hive.server2.proxy.user":
			err = diag.New(diag.Unsupported, "acting as another user, with %s", key)
		case strings.HasPrefix(key, "use:"):
			err = s.run(ctx, "use `"+strings.ReplaceAll(value, "`", "``")+"`")
		default:
			err = s.hive.Set(strings.TrimPrefix(key, "set:"), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Write adds to the log of the running operation.
func (s *session) Write(data []byte) (int, error) {
	if running := s.running.Load(); running != nil {
		return running.log.Write(data)
	}
	return len(data), nil
}

// Columns is for hivesession.Receiver.
func (s *session) Columns(columns []hivesession.Column) error {
	return s.running.Load().result.Columns(columns)
}

// Row is for hivesession.Receiver.
func (s *session) Row(fields [][]byte) error { return s.running.Load().result.Row(fields) }

// onlyCommand takes one with or without its semicolon.
func onlyCommand(text string) (only *syntax.Command, err error) {
	for command := range syntax.Commands(diag.NewSource("statement", strings.TrimPrefix(text, "\ufeff"))) {
		if only != nil {
			return nil, hive.Failed(hive.RejectedAtCompiling, command.Whole(), diag.Errorf("the server takes one statement at a time"))
		}
		only = command
	}
	if only == nil {
		return nil, hive.Failed(hive.RejectedAtCompiling, diag.Position{}, diag.Errorf("the statement is empty"))
	}
	if word, _ := only.ShellWord(true); word == "!" || word == "quit" || word == "exit" {
		return nil, hive.Failed(hive.RejectedAtCompiling, only.Whole(), errShellOnly(word))
	}
	return only, nil
}

func (s *session) run(ctx context.Context, text string) error {
	command, err := onlyCommand(text)
	if err != nil {
		return err
	}
	s.failure = nil
	if code := s.hive.RunCommand(ctx, command); code != 0 && s.failure == nil {
		// The command has printed its own failure.
		said := "the command failed"
		if running := s.running.Load(); running != nil {
			said = cmp.Or(running.log.messages(), said)
		}
		return hive.Failed(hive.Code(code), diag.Position{}, errors.New(said))
	}
	return s.failure
}

// start queues some work, which the audit log calls what. A timeout of 0 is none.
func (s *session) start(what string, timeout time.Duration, work func(context.Context) error) (*operation, error) {
	javaTimestamps := release.Release(s.server.Settings.HiveVersion) != release.Hive3
	o := &operation{session: s, id: newIdentifier(), result: newResult(s.server.Memory.Pager(s.files.ScratchDir), javaTimestamps), done: make(chan struct{})}
	o.used.Store(time.Now().UnixMilli())
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.operations == nil {
		return nil, errNoSession()
	} else if len(s.operations) >= maxOperations {
		return nil, diag.Errorf("the session has %d statements open", maxOperations).WithHint("Close each statement or cursor when it is done with.")
	}
	if err := s.server.audit.write(s.event("start", o, event{Statement: what})); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(s.server.ctx)
	before, after := s.free, make(chan struct{})
	o.cancel, s.operations[o.id], s.free = cancel, o, after
	s.server.operations.Store(o.id, o)
	go func() {
		if timeout > 0 {
			defer time.AfterFunc(timeout, func() { cancel(errTimedOut) }).Stop()
		}
		err := await(ctx, before)
		if err == nil {
			err = s.perform(ctx, o, work)
		}
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		s.conclude(o, err)
		<-before
		close(after)
	}()
	return o, nil
}

func (s *session) perform(ctx context.Context, o *operation, work func(context.Context) error) (err error) {
	s.running.Store(o)
	defer s.running.Store(nil)
	defer diag.Recover(&err)
	started := time.Now()
	o.started.Store(started.UnixMilli())
	fmt.Fprintf(&o.log, "%sExecuting command(queryId=%s)\n", wire.Progress, o.queryID())
	if err = work(ctx); err == nil {
		fmt.Fprintf(&o.log, "%sCompleted executing command(queryId=%s); Time taken: %.3f seconds\n", wire.Progress, o.queryID(), time.Since(started).Seconds())
	}
	return err
}

func (s *session) conclude(o *operation, err error) {
	now := time.Now().UnixMilli()
	o.completed.Store(now)
	o.used.Store(now)
	s.used.Store(now)
	outcome := event{Outcome: "done", Rows: o.result.total}
	if err != nil {
		outcome = event{Outcome: "failed", SQLState: *statusOf(err).SQLState}
	}
	s.server.note(s.server.audit.write(s.event("end", o, outcome)))
	o.result.end(err)
	o.cancel(nil)
	close(o.done)
}

// closeOperation stops one, and frees its result when it has ended.
func (s *session) closeOperation(o *operation) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.operations[o.id] != nil {
		delete(s.operations, o.id)
		s.discard(o)
	}
}

// discard needs s.mutex.
func (s *session) discard(o *operation) {
	s.server.operations.Delete(o.id)
	o.cancel(errCancelled)
	s.server.tidying.Go(func() {
		<-o.done
		s.server.note(o.result.close())
	})
}

// close stops all operations, and returns when the session's locks and temporary tables are gone.
func (s *session) close(why string) {
	s.mutex.Lock()
	operations, free := s.operations, s.free
	for _, o := range operations {
		s.discard(o)
	}
	if operations != nil {
		s.operations = nil
		s.server.tidying.Add(1)
		defer s.server.tidying.Done()
	}
	s.mutex.Unlock()
	if operations == nil {
		return
	}
	s.server.sessions.Delete(s.id)
	<-free
	s.server.note(errors.Join(s.hive.Close(), s.files.Close(), s.server.audit.write(s.event("close", nil, event{Outcome: why}))))
	s.server.sessionCount.Add(-1)
}

// expire closes what has had no call since a time. A statement that is running keeps its session.
func (s *session) expire(since int64) {
	s.mutex.Lock()
	busy := false
	for id, o := range s.operations {
		if o.completed.Load() == 0 {
			busy = true
		} else if o.used.Load() < since {
			delete(s.operations, id)
			s.discard(o)
		}
	}
	s.mutex.Unlock()
	if !busy && s.used.Load() < since {
		s.server.tidying.Go(func() { s.close("idle") })
	}
}
