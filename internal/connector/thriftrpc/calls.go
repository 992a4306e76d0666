package thriftrpc

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/apache/thrift/lib/go/thrift"
)

// Stream carries messages. If it has a method Flush() error, that is called after each.
type Stream = io.ReadWriter

// end is one side of a conversation.
type end struct {
	protocol thrift.TProtocol
	stream   Stream
	// unread is what the current message may still take.
	unread *io.LimitedReader
	limit  int32
}

func newEnd(stream Stream, limit int32) end {
	unread := &io.LimitedReader{R: bufio.NewReader(stream)}
	transport := &thrift.StreamTransport{Reader: unread, Writer: bufio.NewWriterSize(stream, 16<<10)}
	return end{thrift.NewTBinaryProtocolConf(transport, &thrift.TConfiguration{MaxMessageSize: limit}), stream, unread, limit}
}

func (e *end) begin(ctx context.Context) (method string, kind thrift.TMessageType, sequence int32, err error) {
	e.unread.N = int64(e.limit)
	return e.protocol.ReadMessageBegin(ctx)
}

func (e *end) send(ctx context.Context, method string, kind thrift.TMessageType, sequence int32, body any) error {
	err := cmp.Or(e.protocol.WriteMessageBegin(ctx, method, kind, sequence), Write(ctx, e.protocol, body), e.protocol.Flush(ctx))
	if buffered, ok := e.stream.(interface{ Flush() error }); ok && err == nil {
		return buffered.Flush()
	}
	return err
}

// Refusal is Thrift's TApplicationException: the server did not run the call.
type Refusal struct {
	Message string `thrift:"1"`
	Kind    int32  `thrift:"2"`
}

func (r *Refusal) Error() string { return r.Message }

// IsUnknownMethod reports whether a call failed because the server does not have it.
func IsUnknownMethod(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Kind == thrift.UNKNOWN_METHOD
}

// maxReply bounds what a client reads for one call.
const maxReply = 1 << 30

// Client makes one call at a time. Deadlines, and closing the connection to cancel a call, are the caller's.
type Client struct {
	end
	sequence int32
}

// NewClient starts a conversation.
func NewClient(stream Stream) *Client { return &Client{end: newEnd(stream, maxReply)} }

// Call sends a struct of arguments, and fills the struct that result points at: field 0 is the value, and the others
// are the declared exceptions. After any error but a *Refusal, the stream is of no more use.
func (c *Client) Call(ctx context.Context, method string, arguments, result any) error {
	c.sequence++
	if err := c.send(ctx, method, thrift.CALL, c.sequence, arguments); err != nil {
		return err
	}
	name, kind, sequence, err := c.begin(ctx)
	switch {
	case err != nil:
		return err
	case kind == thrift.EXCEPTION:
		refusal := new(Refusal)
		return cmp.Or(Read(ctx, c.protocol, refusal), error(refusal))
	case kind != thrift.REPLY || name != method || sequence != c.sequence:
		return malformed("the reply is not for the call " + method)
	}
	return Read(ctx, c.protocol, result)
}

// Server is the other side of a Client. One goroutine may receive while another replies.
type Server struct{ in, out end }

// NewServer reads calls of up to limit bytes each.
func NewServer(stream Stream, limit int32) *Server {
	in := newEnd(stream, limit)
	out := in
	// A protocol has one scratch buffer for both directions.
	out.protocol = thrift.NewTBinaryProtocolConf(in.protocol.Transport(), nil)
	return &Server{in, out}
}

// Call is one that a server has received.
type Call struct {
	Method string
	// Arguments is nil if the method is unknown.
	Arguments any
	sequence  int32
}

// Receive reads the next call into what argumentsOf gives for its method: a pointer to a struct, or nil.
func (s *Server) Receive(ctx context.Context, argumentsOf func(method string) any) (call Call, err error) {
	if call.Method, _, call.sequence, err = s.in.begin(ctx); err != nil {
		return call, err
	}
	if call.Arguments = argumentsOf(call.Method); call.Arguments == nil {
		return call, Read(ctx, s.in.protocol, new(struct{}))
	}
	return call, Read(ctx, s.in.protocol, call.Arguments)
}

// Reply sends a struct such as Client.Call fills.
func (s *Server) Reply(ctx context.Context, call Call, result any) error {
	return s.out.send(ctx, call.Method, thrift.REPLY, call.sequence, result)
}

// Refuse answers that the method is unknown.
func (s *Server) Refuse(ctx context.Context, call Call, message string) error {
	return s.out.send(ctx, call.Method, thrift.EXCEPTION, call.sequence, Refusal{message, thrift.UNKNOWN_METHOD})
}
