package hiveserver

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/settings"
)

// Own is a home's running server, as that home's clients see it.
type Own struct {
	// Binary and HTTP are where its ports are reached from this machine.
	Binary, HTTP netip.AddrPort
	// Certificate is nil if it has no TLS.
	Certificate *x509.Certificate
	Secret      string
}

func certificatePath(home settings.Home) string { return home.System(daemon.Folder, Name+".pem") }

// Find gives nil if the home's server is not running.
func Find(home settings.Home) (*Own, error) {
	record, running := daemon.Find(home, Name)
	if !running {
		return nil, nil
	}
	return describeOwn(home, record.Addresses)
}

func describeOwn(home settings.Home, addresses map[string]string) (own *Own, err error) {
	own = new(Own)
	for name, into := range map[string]*netip.AddrPort{Name: &own.Binary, HTTPName: &own.HTTP} {
		if *into, err = netip.ParseAddrPort(addresses[name]); err != nil {
			return nil, err
		} else if into.Addr().IsUnspecified() {
			*into = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), into.Port())
		}
	}
	text, err := os.ReadFile(certificatePath(home))
	if block, _ := pem.Decode(text); block != nil {
		own.Certificate, err = x509.ParseCertificate(block.Bytes)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	own.Secret, err = daemon.Secret(home)
	return own, err
}

// Answers reports whether a host and a port, as a user wrote them, mean this server. It looks no name up.
func (o *Own) Answers(host string, port uint16) bool {
	return (port == o.Binary.Port() || port == o.HTTP.Port()) && (daemon.IsLocalName(host) || host == o.Binary.Addr().String())
}

// URL is for JDBC. With TLS its host is one that the certificate names.
func (o *Own) URL() string {
	if o.Certificate == nil {
		return "jdbc:hive2://" + o.Binary.String() + "/default"
	}
	host, port, _ := net.SplitHostPort(o.Binary.String())
	names := slices.DeleteFunc(slices.Clone(o.Certificate.DNSNames), func(name string) bool { return strings.HasPrefix(name, "*") })
	for _, address := range o.Certificate.IPAddresses {
		names = append(names, address.String())
	}
	return "jdbc:hive2://" + net.JoinHostPort(cmp.Or(append(names, host)...), port) + "/default;ssl=true"
}

// URLWithSecret needs nothing beside it.
func (o *Own) URLWithSecret() string { return o.URL() + ";user=sengi;password=" + o.Secret }
