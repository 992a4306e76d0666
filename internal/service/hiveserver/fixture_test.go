package hiveserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/daemon/daemontest"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
	"github.com/sengi-project/sengi/internal/settings"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a server on free ports of loopback, with a home and a working directory of its own.
type fixture struct {
	*Own
	t          testing.TB
	home       settings.Home
	dir        string
	mutex      sync.Mutex
	logged     bytes.Buffer
	stopServer func()
}

// load takes variables as NAME=value.
func load(t testing.TB, variables ...string) *settings.Settings {
	env := process.Env{"SENGI_HOME=" + t.TempDir(), "SENGI_PORTS=any", "USER=alice"}.With(variables...)
	s, err := settings.Load(settings.Sources{Getenv: env.Get})
	check(t, err)
	return s
}

func start(t testing.TB, variables ...string) *fixture {
	s := load(t, variables...)
	f := &fixture{t: t, home: s.Home, dir: t.TempDir()}
	service := Service(func() (Config, error) {
		return Config{
			Host: process.Command{Env: process.Env{"PATH=" + os.Getenv("PATH"), "TOKEN=from-the-environment"}, Dir: f.dir}, Version: "2.3.9",
			Properties: []settings.Property{{Key: "javax.jdo.option.ConnectionURL", Value: "from-the-site"}},
		}, nil
	})
	run := service.Run
	service.Run = func(ctx context.Context, host *daemon.Host) error {
		host.Log = f
		return run(ctx, host)
	}
	_, f.stopServer = daemontest.Run(t, s, service)
	var err error
	f.Own, err = Find(s.Home)
	check(t, err)
	return f
}

func (f *fixture) Write(line []byte) (int, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.logged.Write(line)
}

// log stops the server, so that all is there.
func (f *fixture) log() string {
	f.stopServer()
	return f.logged.String()
}

func (f *fixture) owner() client.Target {
	target := client.Target{Address: f.Binary.String(), User: "anyone", Password: f.Secret}
	if f.Certificate != nil {
		target.TLS = client.Pinned(f.Certificate)
	}
	return target
}

func (f *fixture) as(user, password string) client.Target {
	target := f.owner()
	target.User, target.Password = user, password
	return target
}

func (f *fixture) overHTTP(target client.Target) client.Target {
	target.Address, target.HTTPPath = f.HTTP.String(), "/cliservice"
	return target
}

// user is a connection that fails its test at a broken call.
type user struct {
	*client.Connection
	t testing.TB
}

func (f *fixture) connect(target client.Target) user {
	f.t.Helper()
	connection, err := client.Connect(f.t.Context(), target)
	check(f.t, err)
	f.t.Cleanup(func() { _ = connection.Close() })
	return user{connection, f.t}
}

// try gives a statement's rows, or its failure.
func (u user) try(statement string) (string, error) {
	var lines client.Lines
	err := u.Execute(u.t.Context(), statement, &lines, nil)
	return strings.Join(lines, "\n"), err
}

// run gives the rows of the last statement.
func (u user) run(statements ...string) (rows string) {
	u.t.Helper()
	for _, statement := range statements {
		var err error
		if rows, err = u.try(statement); err != nil {
			u.t.Fatalf("%s: %v\n%s", statement, err, diag.From(err).Hint)
		}
	}
	return rows
}

func (u user) expect(statement, want string) {
	u.t.Helper()
	if got := u.run(statement); got != want {
		u.t.Errorf("%s: got\n%s\nwant\n%s", statement, got, want)
	}
}

func (u user) expectFailure(statement, words string) {
	u.t.Helper()
	rows, err := u.try(statement)
	if hint := diag.From(cmp.Or(err, io.EOF)).Hint; err == nil || !strings.Contains(err.Error()+hint, words) {
		u.t.Errorf("%s: got %.80q, %v\n%s\nwant a failure with %q", statement, rows, err, hint, words)
	}
}

func ask[Response any](u user, method string, request any) Response {
	u.t.Helper()
	response, err := client.Call[Response](u.t.Context(), u.Connection, method, request)
	check(u.t, err)
	return response
}

// begin starts a statement, with a time-out in seconds.
func (u user) begin(statement string, timeout int64) wire.OperationRequest {
	u.t.Helper()
	started := ask[wire.Response](u, "ExecuteStatement", wire.ExecuteRequest{Session: u.Session(), Statement: statement, Async: true, Timeout: timeout})
	if started.Operation == nil {
		u.t.Fatalf("%s: %s", statement, wire.Value(started.Status.Message))
	}
	return wire.OperationRequest{Operation: *started.Operation}
}

func (u user) outcome(operation wire.OperationRequest) wire.State {
	for {
		if now := ask[wire.StateResponse](u, "GetOperationStatus", operation); now.State != wire.Running && now.State != wire.Pending {
			return now.State
		}
	}
}

// numbers is a query for the rows 0 to count-1, in the column n.
func numbers(count int) string {
	return fmt.Sprintf("(select posexplode(split(space(%d), ' ')) as (n, blank)) numbers", count-1)
}

// certified makes a certificate for this machine, and gives the variables that name its files.
func certified(t testing.TB) (certificate string, variables []string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames: []string{"localhost"}, Subject: pkix.Name{CommonName: "localhost"},
	}
	public, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	certificate, keyFile := filepath.Join(t.TempDir(), "server.pem"), filepath.Join(t.TempDir(), "server.key")
	check(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}), 0o600))
	check(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return certificate, []string{"SENGI_HIVESERVER_CERTIFICATE=" + certificate, "SENGI_HIVESERVER_KEY=" + keyFile}
}

func (f *fixture) connectOwner() user { return f.connect(f.owner()) }
