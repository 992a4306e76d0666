// Package metastore is a client of Hive's metastore, from Hive 1 to Hive 4. It has no call that changes anything.
package metastore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

const (
	// greetingTimeout bounds connecting and the first answer. A server with another transport may never give one.
	greetingTimeout = 15 * time.Second
	// callTimeout is the default of hive.metastore.client.socket.timeout.
	callTimeout = 10 * time.Minute
)

// Client connects on first use, and goes on to the next server when one fails. It is not safe for concurrent use.
type Client struct {
	address  *settings.Metastore
	settings *settings.Settings
	// server is the place in the list of the one in use.
	server int
	socket net.Conn
	calls  *thriftrpc.Client
	// lacks holds the methods that this server does not have.
	lacks map[string]bool
}

// New touches nothing. The caller must Close the result.
func New(address *settings.Metastore, config *settings.Settings) *Client {
	return &Client{address: address, settings: config}
}

// Close drops the connection. A later call makes another.
func (c *Client) Close() error {
	if c.socket == nil {
		return nil
	}
	socket := c.socket
	c.socket = nil
	return socket.Close()
}

// within runs an exchange on the socket until its time is up, or ctx ends.
func (c *Client) within(ctx context.Context, limit time.Duration, exchange func() error) error {
	socket := c.socket
	if err := socket.SetDeadline(time.Now().Add(limit)); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	return exchange()
}

func (c *Client) connect(ctx context.Context, server string) (err error) {
	dialer := net.Dialer{Timeout: greetingTimeout}
	if c.socket, err = dialer.DialContext(ctx, "tcp", server); err != nil {
		return err
	}
	c.lacks = map[string]bool{}
	return c.within(ctx, greetingTimeout, func() error {
		var stream thriftrpc.Stream = c.socket
		if c.address.Principal != "" {
			frames, err := c.logIn(server)
			c.calls = thriftrpc.NewClient(frames)
			return err
		} else if c.address.Framed {
			stream = thriftrpc.NewFrames(stream)
		}
		c.calls = thriftrpc.NewClient(stream)
		// Without Kerberos the server takes the client's word for who it is.
		err := c.calls.Call(ctx, "set_ugi", struct {
			User   string   `thrift:"1"`
			Groups []string `thrift:"2,required"`
		}{User: c.settings.User}, new(struct{}))
		if _, refused := errors.AsType[*thriftrpc.Refusal](err); refused {
			return nil
		}
		return err
	})
}

// call gives each server a try, and one more to that whose connection may only have been idle for too long.
func (c *Client) call(ctx context.Context, method string, arguments any, result func() any) error {
	failures := make([]string, len(c.address.Servers))
	hint := "Check that it runs there. If its hive-site.xml has hive.metastore.sasl.enabled, end the URI with ?principal=hive/_HOST@REALM.\n" +
		"If it has hive.metastore.thrift.framed.transport.enabled, end it with ?transport=framed."
	for tried := 0; tried < len(failures); {
		server, fresh := c.address.Servers[c.server], c.socket == nil
		var err error
		if fresh {
			err = c.connect(ctx, server)
		}
		if err == nil && c.lacks[method] {
			return errNoMethod
		} else if err == nil {
			err = c.within(ctx, callTimeout, func() error { return c.calls.Call(ctx, method, arguments, result()) })
		}
		if refusal, refused := errors.AsType[*thriftrpc.Refusal](err); thriftrpc.IsUnknownMethod(err) {
			c.lacks[method] = true
			return errNoMethod
		} else if refused {
			// A server hangs up after a failure that the call does not declare.
			_ = c.Close()
			return failed(method, refusal.Message)
		} else if err == nil {
			return nil
		}
		if _ = c.Close(); ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, io.EOF) {
			err = errors.New("the server hung up")
		}
		if fresh {
			failures[tried] = fmt.Sprintf("thrift://%s: %s", server, diag.From(err).Message)
			hint = cmp.Or(diag.From(err).Hint, hint)
			tried, c.server = tried+1, (c.server+1)%len(failures)
		}
	}
	return diag.Errorf("cannot use the metastore at %s", strings.Join(failures, "; or at ")).WithHint("%s", hint)
}

var errNoMethod = errors.New("the metastore lacks a call that all of Hive's have")

func failed(method, message string) error {
	// The message may hold a stack trace.
	first, _, _ := strings.Cut(message, "\n")
	return diag.Errorf("the metastore failed in %s: %s", method, first)
}

type exception struct {
	Message string `thrift:"1"`
}

// The field of a reply in which a method says that there is no such object.
const (
	neverMissing = iota
	missingFirst
	missingSecond
)

// ask returns nil, and no error, only for an object that is missing.
func ask[T any](ctx context.Context, c *Client, method string, missing int, arguments any) (*T, error) {
	type outcome struct {
		Value  *T         `thrift:"0"`
		First  *exception `thrift:"1"`
		Second *exception `thrift:"2"`
		Third  *exception `thrift:"3"`
	}
	var reply outcome
	err := c.call(ctx, method, arguments, func() any { reply = outcome{}; return &reply })
	switch {
	case err != nil:
		return nil, err
	case reply.Value != nil, missing == missingFirst && reply.First != nil, missing == missingSecond && reply.Second != nil:
		return reply.Value, nil
	}
	return nil, failed(method, cmp.Or(reply.First, reply.Second, reply.Third, &exception{"its reply is empty"}).Message)
}

// require is ask for what must exist.
func require[T any](ctx context.Context, c *Client, method string, arguments any) (value T, _ error) {
	found, err := ask[T](ctx, c, method, neverMissing, arguments)
	if found != nil {
		value = *found
	}
	return value, err
}
