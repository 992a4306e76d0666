package component

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
)

// Address joins a host to the port under a key.
func (c *Config) Address(host, portKey string) string {
	c.Required(portKey)
	port := c.Int(portKey, 0, 0)
	if port > 65535 {
		c.Fail(portKey, diag.Errorf("%s must be at most 65535", c.Key(portKey)))
	}
	return net.JoinHostPort(host, strconv.Itoa(port))
}

// Bind is the address to listen on. Where Flume would take every interface unasked, it is loopback.
func (c *Config) Bind(key string) string { return c.String(key, "127.0.0.1") }

// Listen opens a TCP port, which the caller must close.
func (c *Config) Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, c.CannotListen(address, err)
	}
	c.Log.Info("Listening on %s", listener.Addr())
	return listener, nil
}

// CannotListen explains a failure to bind.
func (c *Config) CannotListen(address string, cause error) error {
	return diag.Errorf("%s cannot listen on %s: %w", c.Log.Name, address, cause).
		WithHint("The address must be this machine's, and the port free.")
}

// Machine is what InetAddress.getLocalHost tells.
type Machine struct{ Name, IP string }

// LocalMachine looks its answer up on first use.
var LocalMachine = sync.OnceValue(func() Machine {
	name, _ := os.Hostname()
	machine := Machine{name, "127.0.0.1"}
	if found, err := net.DefaultResolver.LookupIP(context.Background(), "ip4", name); err == nil && len(found) > 0 {
		machine.IP = found[0].String()
	}
	return machine
})

// NameOf gives the name of an IP address, or else the address.
func NameOf(ip string) string {
	if names, _ := net.DefaultResolver.LookupAddr(context.Background(), ip); len(names) > 0 {
		return strings.TrimSuffix(names[0], ".")
	}
	return ip
}

// ErrLocked is the cause of a Lock that another holds.
var ErrLocked = errors.New("another agent or component is using it")

// Lock takes a lock file, and makes its folder. It does not wait. The lock dies with the process.
func Lock(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		err = ErrLocked
	}
	return lock, err
}

// Guard keeps web pages away from a handler on loopback. One on another address is meant for other machines.
func Guard(listener net.Listener, handler http.Handler) http.Handler {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsLoopback() {
		return daemon.LocalOnly(handler)
	}
	return handler
}
