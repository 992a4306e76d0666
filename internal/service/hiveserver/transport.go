package hiveserver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/diag"
)

const (
	// maxRequest bounds one call, and so a statement.
	maxRequest = 16 << 20
	// loginPatience is how long a connection may last with no login.
	loginPatience = 30 * time.Second
	// tlsHandshake is the first byte of a client that wants TLS.
	tlsHandshake = 0x16
)

// firstProtocol lists the calls with which clients of the first HiveServer begin.
const firstProtocol = "execute fetchOne fetchN fetchAll getSchema getThriftSchema getClusterStatus getQueryPlan clean getVersion getStatus getName get_all_databases get_tables"

type duplex struct {
	io.Reader
	io.Writer
}

func (s *server) argumentsOf(name string) any {
	if m, known := s.methods[name]; known {
		return m.arguments()
	}
	return nil
}

// answer replies to one call.
func (c *call) answer(calls *thriftrpc.Server, received thriftrpc.Call) error {
	switch {
	case received.Arguments != nil:
		return calls.Reply(c.ctx, received, c.methods[received.Method].answer(c, received.Arguments))
	case slices.Contains(strings.Fields(firstProtocol), received.Method):
		advice := "Use the driver org.apache.hive.jdbc.HiveDriver and the URL " + c.url
		fmt.Fprintf(c.Log, "%s: refused %s, a client of the first HiveServer (jdbc:hive://). %s\n", Name, c.from.address, advice)
		return errors.Join(calls.Refuse(c.ctx, received, "This is HiveServer2, and not the first HiveServer. "+advice), io.EOF)
	}
	return calls.Refuse(c.ctx, received, fmt.Sprintf("Invalid method name: %.80q", received.Method))
}

// converse serves a connection to the binary port, with SASL or without. Its sessions end with it.
func (s *server) converse(conn net.Conn) {
	from := &caller{address: conn.RemoteAddr().String()}
	// A deadline fails only on a closed connection, as the next read will.
	_ = conn.SetDeadline(time.Now().Add(loginPatience))
	input := bufio.NewReader(conn)
	stream := thriftrpc.Stream(duplex{input, conn})
	start, err := input.Peek(1)
	switch {
	case err != nil:
	case start[0] == thriftrpc.SASLStart:
		stream, err = thriftrpc.AcceptPlain(stream, func(user, password string) error { return s.logIn(from, user, password) })
	case start[0] == tlsHandshake || start[0] >= 'A' && start[0] <= 'Z':
		err = errors.New("it speaks TLS or HTTP")
		fmt.Fprintf(s.Log, "%s: refused %s: %v, and this port does not. Use the URL %s\n", Name, from.address, err, s.url)
	}
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	calls, received := thriftrpc.NewServer(stream, maxRequest), make(chan thriftrpc.Call)
	// Reading goes on during a call, which so learns that its client has gone.
	go func() {
		defer close(received)
		defer cancel()
		for {
			next, err := receive(ctx, calls, s.argumentsOf)
			if err != nil {
				return
			}
			select {
			case received <- next:
			case <-ctx.Done():
				return
			}
		}
	}()
	var own []*session
	defer func() {
		for _, opened := range own {
			opened.close("disconnected")
		}
	}()
	c := &call{server: s, ctx: ctx, from: from, opened: func(opened *session) {
		own = append(slices.DeleteFunc(own, func(old *session) bool {
			_, open := s.sessions.Load(old.id)
			return !open
		}), opened)
	}}
	for hasDeadline := true; ; {
		if hasDeadline && from.isKnown {
			hasDeadline = conn.SetDeadline(time.Time{}) != nil
		}
		// With no SASL, the first call must log in.
		if next, ok := <-received; !ok || c.answer(calls, next) != nil || !from.isKnown {
			return
		}
	}
}

func receive(ctx context.Context, calls *thriftrpc.Server, argumentsOf func(string) any) (_ thriftrpc.Call, err error) {
	defer diag.Recover(&err)
	return calls.Receive(ctx, argumentsOf)
}

// ServeHTTP takes one call in each request, at any path. Its sessions last until they are closed or idle.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	from := &caller{address: r.RemoteAddr}
	user, password, _ := r.BasicAuth()
	if r.Method != http.MethodPost {
		http.Error(w, "This is HiveServer2's HTTP transport, for a JDBC URL with transportMode=http;httpPath=cliservice.", http.StatusMethodNotAllowed)
		return
	} else if err := s.logIn(from, user, password); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	calls := thriftrpc.NewServer(duplex{r.Body, w}, maxRequest)
	received, err := calls.Receive(r.Context(), s.argumentsOf)
	if err != nil {
		http.Error(w, "The request is not a call in Thrift's binary protocol, or is larger than 16 MiB.", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-thrift")
	c := &call{server: s, ctx: r.Context(), from: from, opened: func(*session) {}}
	// If it fails, the client has gone.
	_ = c.answer(calls, received)
}
