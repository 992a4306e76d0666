// Package hiveserver is HiveServer2: Hive's TCLIService over sockets and HTTP, in front of hivesession.
//
//	server, transport   the service; connections, with their logins
//	accounts, audit     who may connect, and the record of what they did
//	methods             the calls
//	session, operation  a session queues its operations, each of which has a log and a result
//	result, columns     rows as pages that wait for the client, and their encoding
package hiveserver

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
	"github.com/sengi-project/sengi/internal/settings"
)

// Name is that of the service and of its binary port, and HTTPName that of its other.
const (
	Name, HTTPName = "hiveserver2", "hiveserver2-http"
	Port, HTTPPort = 10000, 10001
)

// Config is what the server's sessions start with.
type Config struct {
	// Host has the environment and the working directory.
	Host       process.Command
	Properties []settings.Property
	// Version is Hive's.
	Version string
	// Terminal, if set, is shown the URL with the password, which no log may have.
	Terminal io.Writer
}

// Service is the server. It calls configure as it starts.
func Service(configure func() (Config, error)) daemon.Service {
	return daemon.Service{Name: Name, Summary: "HiveServer2, for JDBC and Python clients, on ports 10000 and 10001", Run: func(ctx context.Context, host *daemon.Host) error {
		config, err := configure()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		s, err := newServer(ctx, host, config)
		if err != nil {
			return err
		}
		err = s.serve(host, cancel)
		cancel()
		return errors.Join(err, s.close())
	}}
}

type server struct {
	Config
	Settings *settings.Settings
	Log      io.Writer
	Memory   *memory.Pool
	// ctx ends with the server, and has its pool.
	ctx      context.Context
	methods  map[string]method
	accounts *accounts
	audit    *audit
	// url has no password.
	url string

	// sessions and operations are by their wire.Identifier.
	sessions, operations sync.Map
	sessionCount         atomic.Int32
	// tidying counts what is being closed.
	tidying sync.WaitGroup
}

// newServer returns one that the caller must close.
func newServer(ctx context.Context, host *daemon.Host, config Config) (s *server, err error) {
	s = &server{Config: config, Settings: host.Settings, Log: host.Log, Memory: host.Memory, ctx: memory.WithPool(ctx, host.Memory), methods: methods()}
	if s.accounts, err = openAccounts(s.Settings.Home); err != nil {
		return nil, err
	}
	s.audit, err = openAudit(s.Settings.HiveServer.Audit)
	return s, err
}

func (s *server) close() error {
	for _, opened := range s.sessions.Range {
		opened.(*session).close("stopped")
	}
	s.tidying.Wait()
	return s.audit.close()
}

// protocol is the newest version that the server speaks.
func (s *server) protocol() int32 {
	if release.Release(s.Settings.HiveVersion) == release.Hive3 {
		return wire.OfHive3
	}
	return wire.OfHive2
}

// note logs a failure that no client waits for.
func (s *server) note(err error) {
	if err != nil {
		fmt.Fprintf(s.Log, "%s: %v\n", Name, err)
	}
}

// secure loads the certificate, if there is one, and leaves a copy for this home's clients to check the server against.
func (s *server) secure() (*tls.Config, error) {
	given, published := s.Settings.HiveServer, certificatePath(s.Settings.Home)
	if given.Certificate == "" && given.Key == "" {
		if !given.Address.IsLoopback() {
			return nil, diag.Errorf("HiveServer2 listens on %s only with TLS, since passwords would cross the network", given.Address).
				WithHint("Set hiveserver_certificate and hiveserver_key in %s.", s.Settings.Home.Config())
		} else if err := os.Remove(published); !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(given.Certificate, given.Key)
	if err != nil {
		return nil, diag.Errorf("cannot load HiveServer2's certificate: %w", err).WithHint("hiveserver_certificate and hiveserver_key must both name PEM files.")
	}
	err = os.WriteFile(published, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600)
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, err
}

func (s *server) serve(host *daemon.Host, stop func()) error {
	secure, err := s.secure()
	if err != nil {
		return err
	}
	address := s.Settings.HiveServer.Address.String()
	binary, err := host.ListenOn(address, Name, Port)
	if err != nil {
		return err
	}
	web, err := host.ListenOn(address, HTTPName, HTTPPort)
	if err != nil {
		return err
	}
	own, err := describeOwn(s.Settings.Home, map[string]string{Name: binary.Addr().String(), HTTPName: web.Addr().String()})
	if err != nil {
		return err
	}
	s.url = own.URL()
	handler := daemon.LocalOnly(s)
	if secure != nil {
		// The certificate says which names are the server's.
		binary, web, handler = tls.NewListener(binary, secure), tls.NewListener(web, secure), http.NewCrossOriginProtection().Handler(s)
	}
	if err := host.Ready(); err != nil {
		return err
	}
	if s.Terminal != nil {
		fmt.Fprintf(s.Terminal, "%s: connect to %s\n", Name, own.URLWithSecret())
	} else {
		fmt.Fprintf(s.Log, "%s: connect to %s with the password that `sengi serve --secret` prints. `sengi hiveserver2 --url` prints both as one URL.\n", Name, s.url)
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() { daemon.Accept(s.ctx, binary, s.Log, s.converse) })
	serving.Go(s.expire)
	return daemon.ServeHTTP(s.ctx, web, handler)
}

// expire closes idle sessions and results, until the server ends.
func (s *server) expire() {
	idle := s.Settings.HiveServer.Idle
	ticks := time.NewTicker(min(idle/4, time.Minute))
	defer ticks.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case now := <-ticks.C:
			for _, opened := range s.sessions.Range {
				opened.(*session).expire(now.Add(-idle).UnixMilli())
			}
		}
	}
}
