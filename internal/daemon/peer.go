package daemon

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
)

// errNoOwner is for a socket that its program has closed. The system no longer says whose it was.
var errNoOwner = errors.New("the socket has no owner")

// ListenPrivately is Listen for a service that has no login. Where the system can tell who connects, it lets in
// only this account, root, which could read the data anyway, and those of the setting store_users.
func (h *Host) ListenPrivately(name string, usual int) (net.Listener, error) {
	listener, err := h.Listen(name, usual)
	if err != nil || h.Settings.StoreUsers.All {
		return listener, err
	}
	if _, err := ownerOf(endpoint(listener.Addr()), netip.AddrPortFrom(netip.IPv4Unspecified(), 0)); err != nil {
		fmt.Fprintf(h.Log, "%s: every account of this machine can connect, since the system does not tell them apart: %v\n", name, err)
		return listener, nil
	}
	return &privateListener{Listener: listener, name: name, log: h.Log, users: append([]int{0, os.Geteuid()}, h.Settings.StoreUsers.IDs...)}, nil
}

type privateListener struct {
	net.Listener
	name  string
	log   io.Writer
	users []int
	// refused has the users that the log has named, since clients try again and again.
	refused sync.Map
}

func (l *privateListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.admits(conn) {
			return conn, err
		}
		conn.Close()
	}
}

func (l *privateListener) admits(conn net.Conn) bool {
	user, err := ownerOf(endpoint(conn.RemoteAddr()), endpoint(conn.LocalAddr()))
	switch {
	case errors.Is(err, errNoOwner):
	case err != nil:
		fmt.Fprintf(l.log, "%s: refused a connection whose user is unknown: %v\n", l.name, err)
	case slices.Contains(l.users, user):
		return true
	default:
		if _, again := l.refused.LoadOrStore(user, true); !again {
			fmt.Fprintf(l.log, "%s: refused the user with the id %d. To let that one in, set SENGI_STORE_USERS=%[2]d\n", l.name, user)
		}
	}
	return false
}

func endpoint(address net.Addr) netip.AddrPort {
	at := address.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}
