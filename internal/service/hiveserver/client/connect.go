// Package client speaks to HiveServer2, for beeline and for hive -h.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
)

const (
	// loginPatience bounds connecting and logging in, and lastWords the calls that follow a Ctrl-C.
	loginPatience = 30 * time.Second
	lastWords     = 5 * time.Second
)

// Target is a server, and how to log in to it.
type Target struct {
	Address string
	// TLS is nil for none. HTTPPath is "" for the binary transport.
	TLS            *tls.Config
	HTTPPath       string
	NoSASL         bool
	User, Password string
	Configuration  map[string]string
	// Guard, if set, may refuse each statement before it is sent.
	Guard func(statement string) error
}

// Pinned trusts one certificate, whatever names it has, and no other.
func Pinned(certificate *x509.Certificate) *tls.Config {
	return &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS12, VerifyConnection: func(state tls.ConnectionState) error {
		if len(state.PeerCertificates) == 0 || !state.PeerCertificates[0].Equal(certificate) {
			return errors.New("the server's certificate is not this home's")
		}
		return nil
	}}
}

// Connection has one session. It is not safe for concurrent use.
type Connection struct {
	calls   *thriftrpc.Client
	hangUp  func()
	session wire.SessionHandle
	guard   func(statement string) error
	// lost is the failure after which no call can be made.
	lost error
}

// Connect opens a session, which the caller must Close.
func Connect(ctx context.Context, t Target) (*Connection, error) {
	ctx, cancel := context.WithTimeout(ctx, loginPatience)
	defer cancel()
	c := &Connection{guard: t.Guard}
	err := c.dial(ctx, t)
	if err == nil {
		err = c.open(ctx, t)
	}
	if err == nil {
		return c, nil
	}
	if c.hangUp != nil {
		c.hangUp()
	}
	if c.calls != nil && c.lost == nil {
		return nil, err
	}
	failure := diag.Errorf("cannot connect to %s: %w", t.Address, err)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		failure = failure.WithHint("The server hung up. Check ssl, transportMode and auth in the URL.")
	}
	return nil, failure
}

func (c *Connection) dial(ctx context.Context, t Target) error {
	if t.HTTPPath != "" {
		life, end := context.WithCancel(context.WithoutCancel(ctx))
		transport := &http.Transport{TLSClientConfig: t.TLS}
		c.calls = thriftrpc.NewClient(&posts{ctx: life, transport: transport, target: t})
		c.hangUp = func() {
			end()
			transport.CloseIdleConnections()
		}
		return nil
	}
	dial := new(net.Dialer).DialContext
	if t.TLS != nil {
		dial = (&tls.Dialer{Config: t.TLS}).DialContext
	}
	conn, err := dial(ctx, "tcp", t.Address)
	if err != nil {
		return err
	}
	c.hangUp = func() { conn.Close() }
	defer context.AfterFunc(ctx, c.hangUp)()
	stream := thriftrpc.Stream(conn)
	if !t.NoSASL {
		if stream, err = thriftrpc.Negotiate(conn, thriftrpc.Plain(t.User, t.Password)); err != nil {
			return err
		}
	}
	c.calls = thriftrpc.NewClient(stream)
	return nil
}

func (c *Connection) open(ctx context.Context, t Target) error {
	request := wire.OpenRequest{Version: wire.OfHive2, Configuration: t.Configuration}
	if t.NoSASL {
		request.User, request.Password = &t.User, &t.Password
	}
	opened, err := Call[wire.OpenResponse](ctx, c, "OpenSession", request)
	switch {
	case err != nil:
		return err
	case opened.Session == nil || opened.Status.Code >= wire.Failure:
		return failureOf(opened.Status)
	case opened.Version < wire.FirstColumnar:
		return diag.New(diag.Unsupported, "a server older than Hive 0.13")
	}
	c.session = *opened.Session
	return nil
}

// Session is for Call.
func (c *Connection) Session() wire.SessionHandle { return c.session }

// Call makes any call, and leaves its status to the caller. If ctx ends, the server has a few seconds to answer.
func Call[Response any](ctx context.Context, c *Connection, method string, request any) (Response, error) {
	var result wire.Result[Response]
	if c.lost != nil {
		return result.Response, c.lost
	}
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-answered:
		case <-time.After(lastWords):
			c.hangUp()
		}
	})()
	err := c.calls.Call(context.WithoutCancel(ctx), method, wire.Arguments[any]{Request: request}, &result)
	if _, isRefusal := errors.AsType[*thriftrpc.Refusal](err); err != nil && !isRefusal {
		c.lost = diag.Errorf("the connection to the server is lost: %w", err)
		if c.session != (wire.SessionHandle{}) {
			return result.Response, c.lost
		}
	}
	return result.Response, err
}

// Close ends the session.
func (c *Connection) Close() error {
	defer c.hangUp()
	if c.lost != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastWords)
	defer cancel()
	_, err := Call[wire.Response](ctx, c, "CloseSession", wire.SessionRequest{Session: c.session})
	return err
}

// posts is the HTTP transport, which sends each call as a request.
type posts struct {
	ctx       context.Context
	transport *http.Transport
	target    Target
	request   []byte
	reply     bytes.Buffer
}

func (p *posts) Read(into []byte) (int, error) { return p.reply.Read(into) }

func (p *posts) Write(data []byte) (int, error) {
	p.request = append(p.request, data...)
	return len(data), nil
}

// Flush follows no redirect, which would take the password along.
func (p *posts) Flush() error {
	const maxReply = 1 << 30
	scheme := map[bool]string{false: "http://", true: "https://"}[p.target.TLS != nil]
	request, err := http.NewRequestWithContext(p.ctx, http.MethodPost, scheme+p.target.Address+p.target.HTTPPath, bytes.NewReader(p.request))
	if p.request = nil; err != nil {
		return err
	}
	request.SetBasicAuth(p.target.User, p.target.Password)
	request.Header.Set("Content-Type", "application/x-thrift")
	request.Header.Set("X-XSRF-HEADER", "true")
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	p.reply.Reset()
	if response.StatusCode == http.StatusUnauthorized {
		return thriftrpc.Denied("the name or the password is wrong (HTTP 401)")
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered HTTP %d", response.StatusCode)
	}
	_, err = p.reply.ReadFrom(io.LimitReader(response.Body, maxReply))
	return err
}
