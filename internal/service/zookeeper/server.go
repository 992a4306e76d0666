// Package zookeeper serves ZooKeeper's client protocol from one node.
//
// A request runs in its connection's goroutine, under the server's one lock, and changes the tree in memory at once.
// Its reply is held until the disk has every transaction that it depends on. One goroutine writes those, as many at a time as there are.
// So no client learns of a change that a crash could undo, and a read of a settled node waits for nobody's write.
package zookeeper

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	store "github.com/sengi-project/sengi/internal/store/zookeeper"
)

// Name is that of the service, and of its port.
const Name = "zookeeper"

// Service is the server. It calls configure each time that it starts.
func Service(configure func() (Config, error)) daemon.Service {
	return daemon.Service{Name: Name, Summary: "ZooKeeper, on port 2181", Run: func(ctx context.Context, host *daemon.Host) error {
		config, err := configure()
		if err != nil {
			return err
		}
		listener, err := host.ListenPrivately(Name, config.Port)
		if err != nil {
			return err
		}
		tree, err := store.Open(host.Settings.Home, host.Log)
		if err != nil {
			return err
		}
		if err = host.Ready(); err == nil {
			err = newServer(config, tree, store.Dir(host.Settings.Home), host.Log).serve(ctx, listener)
		}
		return errors.Join(err, tree.Close())
	}}
}

type server struct {
	config  Config
	dir     string
	log     io.Writer
	port    int
	started time.Time
	// changed wakes the goroutine that commits.
	changed chan struct{}

	// mutex guards all below, and all of each connection that is not marked otherwise.
	mutex       sync.Mutex
	tree        *store.Store
	sessions    map[int64]*session
	connections map[*connection]bool
	watches     watchTable
	// announcements numbers the events.
	announcements int64
	// durable is the last transaction that the disk has. The waiting connections hold replies for later ones.
	durable int64
	waiting []*connection
	traffic traffic
}

type session struct {
	*store.Session
	heard time.Time
	// connection is nil while the client is away.
	connection *connection
}

func newServer(config Config, tree *store.Store, dir string, log io.Writer) *server {
	s := &server{
		config: config, dir: dir, log: log, started: time.Now(), changed: make(chan struct{}, 1), tree: tree, durable: tree.Zxid(),
		sessions: map[int64]*session{}, connections: map[*connection]bool{}, watches: watchTable{paths: map[string]map[*connection]watchSet{}},
	}
	// After a restart, each client has a whole timeout in which to come back.
	for stored := range tree.Sessions() {
		s.sessions[stored.ID] = &session{Session: stored, heard: s.started}
	}
	return s
}

func (s *server) serve(ctx context.Context, listener net.Listener) (err error) {
	s.port = listener.Addr().(*net.TCPAddr).Port
	ctx, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	helpers.Go(func() {
		defer cancel()
		err = s.commit(ctx)
	})
	helpers.Go(func() { s.every(ctx, s.config.Tick/4, s.expireSessions) })
	helpers.Go(func() { s.every(ctx, s.config.SweepInterval, s.removeSpent) })
	daemon.Accept(ctx, listener, s.log, func(socket net.Conn) { s.talk(ctx, socket) })
	cancel()
	helpers.Wait()
	return err
}

// commit writes changes, and releases the replies that waited for them. If the disk fails, the server stops without sending those.
func (s *server) commit(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.changed:
		}
		for ctx.Err() == nil {
			s.mutex.Lock()
			if s.tree.Zxid() == s.durable {
				s.mutex.Unlock()
				break
			}
			commit := s.tree.Collect()
			s.mutex.Unlock()
			if err := commit.Write(); err != nil {
				return err
			}
			s.release(commit.Zxid)
		}
	}
}

func (s *server) release(zxid int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.durable = zxid
	still := s.waiting[:0]
	for _, c := range s.waiting {
		if c.release() {
			still = append(still, c)
		}
	}
	clear(s.waiting[len(still):])
	s.waiting = still
}

// signal wakes the channel's one receiver, now or when it next waits.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *server) every(ctx context.Context, interval time.Duration, chore func(now time.Time)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.mutex.Lock()
			chore(time.Now())
			s.mutex.Unlock()
			signal(s.changed)
		}
	}
}

func (s *server) expireSessions(now time.Time) {
	for _, session := range s.sessions {
		if now.Sub(session.heard) > session.Timeout {
			if session.connection != nil {
				session.connection.drop()
			}
			s.closeSession(session, now)
		}
	}
}

func (s *server) closeSession(session *session, now time.Time) {
	txn := s.tree.Begin(session.ID, nil, now.UnixMilli())
	txn.CloseSession(session.Session)
	delete(s.sessions, session.ID)
	s.announce(txn.Events)
}

func (s *server) removeSpent(now time.Time) {
	for _, node := range s.tree.Spent(now.UnixMilli()) {
		txn := s.tree.Begin(0, nil, now.UnixMilli())
		txn.Remove(node)
		s.announce(txn.Events)
	}
}
