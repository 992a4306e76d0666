package hdfs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/storage/auth"
)

// The calls that are not a protocol's own.
const contextCall, saslCall = -3, -33

// rpcConn is a connection of Hadoop's IPC, version 9. Calls share it, and are answered in any order.
type rpcConn struct {
	socket   net.Conn
	protocol string
	clientID []byte
	timeout  time.Duration
	in       io.Reader
	layer    auth.Layer

	writing sync.Mutex

	mutex   sync.Mutex
	waiting map[int32]chan<- reply
	broken  error
}

type reply struct {
	body message
	err  error
}

// dialRPC connects and logs in. With no token and no Kerberos, the server takes the user's word.
func (c *config) dialRPC(address, protocol string, clientID []byte, pass *token) (*rpcConn, error) {
	socket, err := net.DialTimeout("tcp", address, connectTimeout)
	if err != nil {
		return nil, unreachable{err}
	}
	conn := &rpcConn{socket: socket, protocol: protocol, clientID: clientID, timeout: c.rpcTimeout, in: bufio.NewReader(socket), waiting: map[int32]chan<- reply{}}
	_ = socket.SetDeadline(time.Now().Add(c.rpcTimeout))
	method := "SIMPLE"
	if pass != nil || c.kerberos {
		if err = conn.send([]byte("hrpc\x09\x00\xdf")); err == nil {
			method, err = c.negotiate(conn, address, pass)
		}
	} else {
		err = conn.send([]byte("hrpc\x09\x00\x00"))
	}
	var context message
	switch user := c.site.Settings.User; {
	case method == "SIMPLE" && c.proxyUser != "":
		context = context.With(2, about(c.proxyUser).WithText(2, user))
	case method == "SIMPLE":
		context = context.With(2, about(user))
	case method == "KERBEROS" && c.proxyUser != "":
		context = context.With(2, about(c.proxyUser))
	}
	if err == nil {
		err = conn.send(conn.frame(contextCall, -1, context.WithText(3, protocol)))
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	_ = socket.SetDeadline(time.Time{})
	go conn.receive()
	return conn, nil
}

func (c *rpcConn) frame(id int32, attempt int, parts ...message) []byte {
	const protocolBuffers, finalPacket = 2, 0
	header := message{}.WithInt(1, protocolBuffers).WithInt(2, finalPacket).WithSigned(3, int64(id)).With(4, c.clientID).WithSigned(5, int64(attempt))
	return framed(delimited(delimited(nil, header), parts...))
}

func (c *rpcConn) send(data []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	err := c.socket.SetWriteDeadline(time.Now().Add(c.timeout))
	if c.layer != nil {
		data, err = wrapAll(c.layer, data, func(token []byte) []byte { return c.frame(saslCall, -1, saslMessage(saslWrap, token)) })
	}
	if err == nil {
		_, err = c.socket.Write(data)
	}
	if err != nil {
		return unreachable{err}
	}
	return nil
}

// readReply gives an error of its own only if the connection can serve no further.
func readReply(from io.Reader) (id int32, answer reply, err error) {
	const success, fatal = 0, 2
	frame, err := readFrame(from)
	if errors.Is(err, errMalformed) {
		return 0, answer, err
	} else if err != nil {
		return 0, answer, unreachable{fmt.Errorf("the connection broke: %w", err)}
	}
	header, rest, err := cutDelimited(frame)
	if err != nil {
		return 0, answer, err
	}
	if header.Int(2) == success {
		answer.body, _, err = cutDelimited(rest)
	} else if answer.err = newException(header.Text(4), header.Text(5)); header.Int(2) == fatal {
		err = answer.err
	}
	return int32(header.Int(1)), answer, err
}

func (c *rpcConn) receive() {
	for {
		id, answer, err := readReply(c.in)
		if err != nil {
			c.fail(err)
			return
		}
		c.mutex.Lock()
		if caller, waits := c.waiting[id]; waits {
			caller <- answer
			delete(c.waiting, id)
		}
		c.mutex.Unlock()
	}
}

// fail closes the connection, and ends all its calls.
func (c *rpcConn) fail(err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.broken = cmp.Or(c.broken, err)
	_ = c.socket.Close()
	for id, caller := range c.waiting {
		caller <- reply{err: c.broken}
		delete(c.waiting, id)
	}
}

func (c *rpcConn) usable() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.broken == nil
}

// call may repeat an id, on any connection. A namenode then gives its first answer again, and changes nothing twice.
func (c *rpcConn) call(id int32, attempt int, method string, request message) (message, error) {
	const version = 1
	answered := make(chan reply, 1)
	c.mutex.Lock()
	c.waiting[id] = answered
	c.mutex.Unlock()
	watch := time.AfterFunc(c.timeout, func() { c.fail(unreachable{fmt.Errorf("%s gave no answer in %v", c.socket.RemoteAddr(), c.timeout)}) })
	defer watch.Stop()
	if err := c.send(c.frame(id, attempt, about(method).WithText(2, c.protocol).WithInt(3, version), request)); err != nil {
		// A server that refuses the login says why, and hangs up. Let its words arrive.
		time.AfterFunc(100*time.Millisecond, func() { c.fail(err) })
	}
	answer := <-answered
	return answer.body, answer.err
}
