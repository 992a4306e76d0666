// Package zookeeper is a client of ZooKeeper, sengi's or Apache's.
package zookeeper

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

const (
	// maxReply is far above a request's limit, since a list of children can be long.
	maxReply       = 256 << 20
	dialPatience   = 10 * time.Second
	reconnectPause = 100 * time.Millisecond
)

// Event tells of a watched node, or, with the type wire.None, of the session.
type Event struct {
	Type  wire.EventType
	State wire.State
	Path  string
	// Zxid is -1 if it is not known.
	Zxid int64
}

// Options may be left empty.
type Options struct {
	// Timeout is the session's, as asked for. The default is 30 seconds.
	Timeout time.Duration
	// OnEvent gets the events one at a time, each before any later reply. It must not wait for the client.
	OnEvent func(Event)
}

// Client is one session, and may be used concurrently. If the connection breaks, the calls under way fail with wire.ConnectionLoss,
// and the client connects again, with its watches and credentials, until the session has expired.
// A call's error is a *PathError, but for a path that is not valid.
type Client struct {
	servers []string
	root    string
	options Options
	cancel  context.CancelFunc
	ended   chan struct{}
	// queued wakes the goroutine that writes.
	queued chan struct{}

	// These belong to the goroutine that reads.
	password []byte
	zxid     int64
	timeout  time.Duration

	mutex sync.Mutex
	id    int64
	state wire.State
	xid   int32
	out   wire.Encoder
	// calls are in the order of their replies.
	calls       []*call
	credentials []func(*wire.Encoder)
	watches     [watchKinds]map[string]bool
}

type call struct {
	// accept sees the reply before any later event.
	accept func(wire.Code, *wire.Decoder)
	done   chan wire.Code
}

// PathError is a server's refusal. errors.Is finds its wire.Code.
type PathError struct {
	Code wire.Code
	Path string
}

func (e *PathError) Error() string { return strings.TrimSuffix(e.Code.Error()+" for "+e.Path, " for ") }

func (e *PathError) Unwrap() error { return e.Code }

// ParseServers reads a list such as one:2181,two/root, in which the ports and the root are optional.
func ParseServers(list string) (servers []string, root string) {
	if slash := strings.IndexByte(list, '/'); slash >= 0 {
		list, root = list[:slash], strings.TrimSuffix(list[slash:], "/")
	}
	for server := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		if _, _, err := net.SplitHostPort(server); err != nil {
			server = net.JoinHostPort(strings.Trim(server, "[]"), "2181")
		}
		servers = append(servers, server)
	}
	return servers, root
}

// WithSession holds a session for the length of a call. The timeout is for both.
func WithSession(ctx context.Context, servers string, timeout time.Duration, use func(context.Context, *Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	session, err := Dial(ctx, servers, Options{})
	if err != nil {
		return err
	}
	defer session.Close()
	return use(ctx, session)
}

// Dial opens a session with the first of the servers (see ParseServers) that answers. ctx bounds only that.
func Dial(ctx context.Context, servers string, options Options) (*Client, error) {
	c := &Client{options: options, ended: make(chan struct{}), queued: make(chan struct{}, 1), password: make([]byte, 16)}
	c.timeout = cmp.Or(options.Timeout, 30*time.Second)
	if c.servers, c.root = ParseServers(servers); c.root != "" {
		if err := wire.CheckPath(c.root); err != nil {
			return nil, err
		}
	}
	for kind := range c.watches {
		c.watches[kind] = map[string]bool{}
	}
	socket, input, err := c.connect(ctx)
	if err != nil {
		return nil, diag.Errorf("cannot reach ZooKeeper at %s: %w", servers, err)
	}
	ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go c.keep(ctx, socket, input)
	return c, nil
}

// Close ends the session, and so its ephemeral nodes. If the server cannot be reached, the session is left to expire.
func (c *Client) Close() {
	if c.State() == wire.StateConnected {
		_ = c.call(context.Background(), wire.OpCloseSession, "", func(*wire.Encoder) { c.state = wire.StateClosed }, nil)
	}
	c.Abandon()
}

// Abandon disconnects as a crash would, and leaves the session to expire.
func (c *Client) Abandon() {
	c.cancel()
	<-c.ended
}

// State is how the session stands.
func (c *Client) State() wire.State {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.state
}

// SessionID is the owner of this client's ephemeral nodes.
func (c *Client) SessionID() int64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.id
}

func (c *Client) connect(ctx context.Context) (net.Conn, *bufio.Reader, error) {
	err := errors.New("no server is named")
	for _, server := range c.servers {
		var socket net.Conn
		if socket, err = (&net.Dialer{Timeout: dialPatience}).DialContext(ctx, "tcp", server); err != nil {
			continue
		}
		input := bufio.NewReaderSize(socket, 32<<10)
		stop := context.AfterFunc(ctx, func() { socket.Close() })
		err = c.greet(socket, input)
		if stop(); err == nil {
			return socket, input, nil
		} else if socket.Close(); errors.Is(err, wire.SessionExpired) {
			break
		}
	}
	return nil, nil, err
}

func (c *Client) greet(socket net.Conn, input *bufio.Reader) error {
	var hello wire.Encoder
	start := hello.BeginFrame()
	hello.Int(0)
	hello.Long(c.zxid)
	hello.Int(int32(c.timeout.Milliseconds()))
	hello.Long(c.SessionID())
	hello.Buffer(c.password)
	hello.Bool(false)
	hello.EndFrame(start)
	_ = socket.SetDeadline(time.Now().Add(max(c.timeout, dialPatience)))
	if _, err := socket.Write(hello); err != nil {
		return err
	}
	frame, err := wire.ReadFrame(input, 1024)
	if err != nil {
		return fmt.Errorf("no session was granted: %w", err)
	}
	reply := wire.Decoder{Rest: frame}
	_, millis, id, password := reply.Int(), reply.Int(), reply.Long(), reply.Buffer()
	if reply.Failed {
		return wire.MarshallingError
	} else if millis <= 0 {
		return wire.SessionExpired
	}
	c.timeout, c.password = time.Duration(millis)*time.Millisecond, append(c.password[:0], password...)
	c.mutex.Lock()
	c.id, c.state = id, wire.StateConnected
	for _, body := range c.credentials {
		c.queue(wire.XidAuth, wire.OpAuth, body)
	}
	c.restoreWatches()
	c.mutex.Unlock()
	c.tell(Event{wire.None, wire.StateConnected, "", -1})
	return socket.SetDeadline(time.Time{})
}

func (c *Client) tell(event Event) {
	if c.options.OnEvent != nil {
		c.options.OnEvent(event)
	}
}

// keep serves one connection after another until the session ends.
func (c *Client) keep(ctx context.Context, socket net.Conn, input *bufio.Reader) {
	defer close(c.ended)
	for {
		err := c.converse(ctx, socket, input)
		if c.disconnect(ctx, err) != wire.StateDisconnected {
			return
		}
		for socket = nil; socket == nil; {
			if stoppable.Sleep(ctx, reconnectPause) {
				socket, input, err = c.connect(ctx)
			}
			if socket == nil && (ctx.Err() != nil || errors.Is(err, wire.SessionExpired)) {
				c.disconnect(ctx, err)
				return
			}
		}
	}
}

// disconnect fails the calls under way, and returns the state that the cause leads to.
func (c *Client) disconnect(ctx context.Context, cause error) wire.State {
	c.mutex.Lock()
	switch {
	case ctx.Err() != nil, c.state == wire.StateClosed:
		c.state = wire.StateClosed
	case errors.Is(cause, wire.SessionExpired):
		c.state = wire.StateExpired
	case errors.Is(cause, wire.AuthFailed):
		c.state = wire.StateAuthFailed
	default:
		c.state = wire.StateDisconnected
	}
	state, calls := c.state, c.calls
	c.out, c.calls = nil, nil
	c.mutex.Unlock()
	c.tell(Event{wire.None, state, "", -1})
	for _, call := range calls {
		call.done <- failure(state)
	}
	return state
}

// failure is the code of a call in a state other than connected.
func failure(state wire.State) wire.Code {
	switch state {
	case wire.StateDisconnected:
		return wire.ConnectionLoss
	case wire.StateAuthFailed:
		return wire.AuthFailed
	}
	return wire.SessionExpired
}

func (c *Client) converse(ctx context.Context, socket net.Conn, input *bufio.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	var writer sync.WaitGroup
	defer writer.Wait()
	defer cancel()
	context.AfterFunc(ctx, func() { socket.Close() })
	writer.Go(func() { c.write(ctx, socket, c.timeout/3) })
	for renewed := (time.Time{}); ; {
		// Moving the deadline is dear, so it is not done for every frame.
		if now := time.Now(); now.Sub(renewed) > c.timeout/10 {
			renewed = now
			_ = socket.SetReadDeadline(now.Add(c.timeout))
		}
		frame, err := wire.ReadFrame(input, maxReply)
		if err == nil {
			err = c.receive(&wire.Decoder{Rest: frame})
		}
		if err != nil {
			return err
		}
	}
}

// write sends together all the requests that are waiting. If it fails, so does the read.
func (c *Client) write(ctx context.Context, socket net.Conn, pingInterval time.Duration) {
	pings := time.NewTicker(pingInterval)
	defer pings.Stop()
	for frames := wire.Encoder(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-pings.C:
			c.mutex.Lock()
			c.queue(wire.XidPing, wire.OpPing, func(*wire.Encoder) {})
			c.mutex.Unlock()
		case <-c.queued:
			c.mutex.Lock()
			frames, c.out = c.out, frames[:0]
			c.mutex.Unlock()
			if _, err := socket.Write(frames); err != nil {
				return
			}
		}
	}
}

func (c *Client) receive(reply *wire.Decoder) error {
	xid, zxid, code := reply.Int(), reply.Long(), wire.Code(reply.Int())
	switch {
	case xid == wire.XidEvent:
		event := Event{wire.EventType(reply.Int()), wire.State(reply.Int()), reply.Text(), zxid}
		c.spendWatches(event)
		event.Path = c.outside(event.Path)
		c.tell(event)
		return nil
	case xid == wire.XidAuth && code != wire.OK:
		return wire.AuthFailed
	case xid < 0:
		return nil
	}
	c.zxid = max(c.zxid, zxid)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.calls) == 0 || reply.Failed {
		return wire.MarshallingError
	}
	call := c.calls[0]
	if c.calls = c.calls[1:]; call.accept != nil {
		call.accept(code, reply)
	}
	if code == wire.OK && reply.Failed {
		code = wire.MarshallingError
	}
	call.done <- code
	return nil
}

// queue needs the lock.
func (c *Client) queue(xid int32, op wire.Op, body func(*wire.Encoder)) {
	start := c.out.BeginFrame()
	c.out.Int(xid)
	c.out.Int(int32(op))
	body(&c.out)
	c.out.EndFrame(start)
	select {
	case c.queued <- struct{}{}:
	default:
	}
}

// call makes one request. Both functions run with the lock held. path is only for the error.
func (c *Client) call(ctx context.Context, op wire.Op, path string, body func(*wire.Encoder), accept func(wire.Code, *wire.Decoder)) error {
	call := &call{accept, make(chan wire.Code, 1)}
	c.mutex.Lock()
	if c.state == wire.StateConnected {
		c.xid = max(c.xid+1, 1)
		c.queue(c.xid, op, body)
		c.calls = append(c.calls, call)
	} else {
		call.done <- failure(c.state)
	}
	c.mutex.Unlock()
	select {
	case code := <-call.done:
		if code != wire.OK {
			return &PathError{code, path}
		}
		return nil
	case <-ctx.Done():
		c.mutex.Lock()
		defer c.mutex.Unlock()
		call.accept = nil
		return ctx.Err()
	}
}
