// Package daemontest runs services for tests.
package daemontest

import (
	"context"
	"log"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/settings"
)

// FreePort finds a loopback port for a program that cannot choose its own. Another may take it first.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Settings has the given home, and free ports for all services.
func Settings(t testing.TB, home string) *settings.Settings {
	t.Helper()
	variables := map[string]string{"SENGI_HOME": home, "SENGI_PORTS": "any", "USER": "alice"}
	s, err := settings.Load(settings.Sources{Getenv: func(name string) string { return variables[name] }})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Run runs services in this process until stop is called or the test ends. It returns the addresses of all their ports, by name.
func Run(t testing.TB, s *settings.Settings, services ...daemon.Service) (addresses map[string]string, stop func()) {
	t.Helper()
	var names []string
	for _, service := range services {
		names = append(names, service.Name)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- daemon.Run(ctx, s, t.Output(), services, names, func() { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		cancel()
		t.Fatalf("the services did not start: %v", err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	addresses = map[string]string{}
	for _, record := range daemon.Running(s.Home) {
		for name, address := range record.Addresses {
			addresses[name] = address
		}
	}
	return addresses, stop
}

// Main is a TestMain that lets daemon.Start run the services, in the test's own program.
func Main(m *testing.M, services ...daemon.Service) {
	if os.Args[0] != "sengi" {
		os.Exit(m.Run())
	}
	s, err := settings.Load(settings.Sources{Getenv: os.Getenv, Flags: map[string]string{"ports": "any"}})
	if err == nil {
		err = daemon.Run(context.Background(), s, os.Stderr, services, os.Args[2:], func() {})
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Kill ends the process of a service outright, and waits until that shows.
func Kill(t testing.TB, home settings.Home, name string) {
	t.Helper()
	record, running := daemon.Find(home, name)
	if process, err := os.FindProcess(record.PID); !running || err != nil || process.Kill() != nil {
		t.Fatalf("%s is not running", name)
	}
	for ; running; time.Sleep(time.Millisecond) {
		_, running = daemon.Find(home, name)
	}
}
