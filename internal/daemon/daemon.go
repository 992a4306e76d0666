// Package daemon is the frame of sengi's servers. It lets one process at a time run
// each service of a home, records where that listens, and starts and stops it in the background.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/settings"
)

// Service is something that `sengi serve` runs.
type Service struct {
	Name, Summary string
	// Needs names the services that must be ready first, in this process or another.
	Needs []string
	// OnRequest leaves it out of a bare `sengi serve`.
	OnRequest bool
	// Run listens through the host, calls Ready, and serves until ctx ends.
	// It returns once its data is closed, with nil after an orderly stop.
	Run func(ctx context.Context, host *Host) error
}

// Host is what a running service has of its process. Its methods may be called concurrently.
type Host struct {
	Settings *settings.Settings
	// Log takes whole lines, and never a password.
	Log io.Writer
	// Memory is the budget that the jobs of all the process's services share.
	Memory *memory.Pool

	ready     func() error
	mutex     sync.Mutex
	addresses map[string]string
	listeners []net.Listener
}

// Listen opens a port on loopback, which any account of this machine can reach: the one that the setting `ports` gives for name, or else the usual one.
// The listener is closed when the service ends, if not before.
func (h *Host) Listen(name string, usual int) (net.Listener, error) {
	return h.ListenOn("127.0.0.1", name, usual)
}

// ListenOn is Listen for any address of this machine. Off loopback, the service must have TLS and a login.
func (h *Host) ListenOn(address, name string, usual int) (net.Listener, error) {
	port := h.Settings.Port(name, usual)
	listener, err := net.Listen("tcp", net.JoinHostPort(address, strconv.Itoa(port)))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, diag.Errorf("another program has port %d, which is for %s", port, name).
			WithHint("Stop it, or choose another port: SENGI_PORTS=%s=%d", name, port+1)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.addresses[name], h.listeners = listener.Addr().String(), append(h.listeners, listener)
	return listener, nil
}

// Ready says that the service answers on all its ports. From then on, Find reports it.
func (h *Host) Ready() error { return h.ready() }

func (h *Host) closeListeners() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, listener := range h.listeners {
		listener.Close()
	}
}
