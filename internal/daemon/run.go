package daemon

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
)

const (
	poll = 2 * time.Millisecond
	// homeCheck is how often a service looks at its log, and whether its home has been deleted.
	homeCheck = 2 * time.Second
)

// running is a service of this process.
type running struct {
	stop context.CancelFunc
	done chan struct{}
}

type group struct {
	settings *settings.Settings
	log      io.Writer
	memory   *memory.Pool
	known    []Service
	fail     context.CancelCauseFunc
	// started has nil for a service that another process runs.
	started map[string]*running
	order   []*running
	// awaited counts the named services that have not ended, and Run's own start. At 0 the rest are stopped, and then ended is closed.
	named   []string
	awaited atomic.Int32
	ended   chan struct{}

	mutex  sync.Mutex
	errors []error
}

// Run runs the named services, and those that they need, unless another process does. It returns when
// the named ones have all been stopped, or after stopping them all because ctx ended or one failed.
// ready is called once all are up.
func Run(ctx context.Context, s *settings.Settings, log io.Writer, known []Service, names []string, ready func()) error {
	if _, err := s.Home.MakeSystem(Folder); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	g := &group{settings: s, log: process.Shared(log), known: known, fail: fail, started: map[string]*running{}, named: names, ended: make(chan struct{})}
	g.memory = memory.NewPool(s.Memory)
	defer close(g.ended)
	g.awaited.Add(1)
	err := g.start(ctx, names)
	g.awaited.Add(-1)
	if err == nil && ctx.Err() == nil {
		ready()
		for _, name := range names {
			if r := g.started[name]; r != nil {
				select {
				case <-r.done:
				case <-ctx.Done():
				}
			}
		}
	}
	for _, r := range slices.Backward(g.order) {
		r.stop()
		<-r.done
	}
	if len(g.errors) > 0 {
		return g.errors[0]
	}
	return err
}

// start returns early, with no error, if ctx ends.
func (g *group) start(ctx context.Context, names []string) error {
	for _, name := range names {
		at := slices.IndexFunc(g.known, func(s Service) bool { return s.Name == name })
		if at < 0 {
			return g.unknown(name)
		}
		if _, met := g.started[name]; met {
			continue
		}
		g.started[name] = nil
		owner, err := g.claim(ctx, name)
		if err != nil {
			return err
		} else if owner == nil {
			continue
		}
		if err := g.start(ctx, g.known[at].Needs); err != nil || ctx.Err() != nil {
			owner.Close()
			return err
		}
		g.launch(ctx, g.known[at], owner)
	}
	return nil
}

func (g *group) unknown(name string) error {
	var names []string
	for _, service := range g.known {
		names = append(names, service.Name)
	}
	return diag.Errorf("sengi has no service %q", name).WithHint("It has %s.", strings.Join(names, ", "))
}

// claim waits out a process that is starting or ending the service. It gives no lock if one has it ready, or ctx ends.
func (g *group) claim(ctx context.Context, name string) (*flock.Flock, error) {
	home := g.settings.Home
	owner := flock.New(lockPath(home, name))
	for ; ctx.Err() == nil; time.Sleep(poll) {
		if held, err := owner.TryLock(); err != nil {
			return nil, home.Unusable(err)
		} else if held {
			return owner, nil
		}
		if record, ok := Find(home, name); ok {
			fmt.Fprintf(g.log, "%s: already running, as process %d\n", name, record.PID)
			break
		}
	}
	return nil, nil
}

// launch returns when the service is ready or has ended.
func (g *group) launch(ctx context.Context, service Service, owner *flock.Flock) {
	// It outlives ctx until those that need it have ended.
	own, stop := context.WithCancel(context.WithoutCancel(ctx))
	r, ready := &running{stop: stop, done: make(chan struct{})}, make(chan struct{})
	g.started[service.Name], g.order = r, append(g.order, r)
	named := slices.Contains(g.named, service.Name)
	if named {
		g.awaited.Add(1)
	}
	go func() {
		defer close(r.done)
		if named {
			defer g.awaited.Add(-1)
		}
		if err := g.serve(own, service, owner, r, ready); err != nil && !errors.Is(err, context.Canceled) {
			g.mutex.Lock()
			defer g.mutex.Unlock()
			g.errors = append(g.errors, err)
			g.fail(err)
		}
	}()
	select {
	case <-ready:
	case <-r.done:
	case <-ctx.Done():
	}
}

func (g *group) serve(ctx context.Context, service Service, owner *flock.Flock, r *running, isReady chan struct{}) error {
	defer owner.Close()
	control, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer control.Close()
	record := Record{Name: service.Name, PID: os.Getpid(), Control: control.Addr().String(), Token: rand.Text(), Remotes: g.settings.Remotes}
	go g.obey(r, control, record.Token)
	go r.tend(owner.Path(), LogPath(g.settings.Home, service.Name))

	ready := flock.New(g.settings.Home.System(Folder, service.Name+".ready"))
	defer ready.Close()
	host := &Host{Settings: g.settings, Log: g.log, Memory: g.memory, addresses: map[string]string{}}
	host.ready = sync.OnceValue(func() error {
		host.mutex.Lock()
		defer host.mutex.Unlock()
		record.Addresses = maps.Clone(host.addresses)
		if err := record.publish(ready); err != nil {
			return g.settings.Home.Unusable(err)
		}
		// Nobody should be sent to a service that is on its way out.
		context.AfterFunc(ctx, func() { ready.Close() })
		fmt.Fprintf(g.log, "%s: ready%s\n", service.Name, record.Where())
		close(isReady)
		return nil
	})
	defer r.stop()
	defer host.closeListeners()
	return service.Run(ctx, host)
}

// obey stops the service for whoever sends the token, and hangs up once it has ended, and so have those that ran only for it.
func (g *group) obey(r *running, control net.Listener, token string) {
	for {
		conn, err := control.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			got := make([]byte, len(token))
			_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
			if _, err := io.ReadFull(conn, got); err == nil && subtle.ConstantTimeCompare(got, []byte(token)) == 1 {
				r.stop()
				if <-r.done; g.awaited.Load() == 0 {
					<-g.ended
				}
			}
		}()
	}
}

// tend keeps a service's log short, and stops it if its home has been deleted, since nothing could find it again.
func (r *running) tend(lock, log string) {
	first, _ := os.Stat(lock)
	for {
		select {
		case <-r.done:
			return
		case <-time.After(homeCheck):
		}
		trimLog(log)
		if now, err := os.Stat(lock); errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(first, now) {
			r.stop()
		}
	}
}

// Where describes the addresses, to follow "ready" or "running".
func (r Record) Where() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.Addresses)) {
		if part := r.Addresses[name]; name == r.Name {
			parts = append(parts, part)
		} else {
			parts = append(parts, part+" ("+name+")")
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " on " + strings.Join(parts, ", ")
}
