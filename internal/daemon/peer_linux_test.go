package daemon

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
)

func connected(t *testing.T) (client, server net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		server, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close(); server.Close() })
	return client, server
}

func TestAPrivatePortLetsInOnlyItsUsers(t *testing.T) {
	client, server := connected(t)
	var log strings.Builder
	own, other := &privateListener{log: &log, users: []int{os.Geteuid()}}, &privateListener{log: &log, users: []int{os.Geteuid() + 1}}
	if err := client.(*net.TCPConn).CloseWrite(); err != nil || !own.admits(server) {
		t.Errorf("its own user was refused: %v %s", err, &log)
	}
	for range 2 {
		if other.admits(server) || strings.Count(log.String(), fmt.Sprint("SENGI_STORE_USERS=", os.Geteuid())) != 1 {
			t.Errorf("another user was let in, or the log is %q", &log)
		}
	}
}

func TestAClientThatHasHungUpIsNotTakenForRoot(t *testing.T) {
	client, server := connected(t)
	client.Close()
	if user, err := ownerOf(endpoint(server.RemoteAddr()), endpoint(server.LocalAddr())); !errors.Is(err, errNoOwner) {
		t.Errorf("got the user %d, and %v", user, err)
	}
}
