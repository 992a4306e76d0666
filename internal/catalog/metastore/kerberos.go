package metastore

import (
	"net"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/storage/auth"
)

// gssapi is a Kerberos login as Thrift's SASL transport wants it.
type gssapi struct{ auth.Mechanism }

func (gssapi) Name() string                            { return "GSSAPI" }
func (g gssapi) Wraps() bool                           { return g.Layer() != nil }
func (g gssapi) Wrap(plain []byte) ([]byte, error)     { return g.Layer().Wrap(plain) }
func (g gssapi) Unwrap(wrapped []byte) ([]byte, error) { return g.Layer().Unwrap(wrapped) }

// logIn takes whichever protection the server offers.
func (c *Client) logIn(server string) (*thriftrpc.Frames, error) {
	user, err := auth.Login(auth.SourceFrom(c.settings.Getenv))
	if err != nil {
		return nil, err
	}
	defer user.Close()
	// The settings have joined the host to its port.
	host, _, _ := net.SplitHostPort(server)
	return thriftrpc.Negotiate(c.socket, gssapi{user.GSSAPI(c.address.Principal, host, auth.Protections)})
}
