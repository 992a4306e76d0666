// Package auth is the client's side of the two ways into a secure Hadoop cluster: Kerberos, and DIGEST-MD5 for tokens.
package auth

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Mechanism is one SASL exchange.
type Mechanism interface {
	// Step answers a challenge, which is nil at the start. The server has proved who it is only once done is set.
	// A response must be sent even then, unless it is nil.
	Step(challenge []byte) (response []byte, done bool, err error)
	// Layer, after the last step, guards all later messages. It is nil if they go as they are.
	Layer() Layer
}

// Layer signs or encrypts messages, in the order in which they travel. Wrap may run beside Unwrap.
type Layer interface {
	Wrap(message []byte) ([]byte, error)
	Unwrap(token []byte) ([]byte, error)
}

// MaxWrapped is the longest message that Wrap should be given. Java's peers take 64 KiB, with the trimmings.
const MaxWrapped = 60 << 10

// Protection is a set of SASL's qualities of protection, with the bits of RFC 4752.
type Protection uint8

// Each includes those before it. Protections leaves the choice to the server.
const (
	Authentication Protection = 1 << iota
	Integrity
	Privacy
	Protections = Authentication | Integrity | Privacy
)

func protectionNamed(name string) Protection {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "authentication", "auth":
		return Authentication
	case "integrity", "auth-int":
		return Integrity
	case "privacy", "auth-conf":
		return Privacy
	}
	return 0
}

// ParseProtection reads a list such as that of hadoop.rpc.protection.
func ParseProtection(list string) (set Protection, err error) {
	for name := range strings.SplitSeq(list, ",") {
		if protectionNamed(name) == 0 {
			return 0, diag.Errorf("%q is not one of authentication, integrity and privacy", name)
		}
		set |= protectionNamed(name)
	}
	return set, nil
}

func (p Protection) String() string {
	var names []string
	for bit, name := range []string{"authentication", "integrity", "privacy"} {
		if p>>bit&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// strongest picks from what both sides allow.
func (p Protection) strongest(offered Protection) (Protection, error) {
	for level := Privacy; level != 0; level >>= 1 {
		if p&offered&level != 0 {
			return level, nil
		}
	}
	return 0, fmt.Errorf("the server's protection is %v, and the client's settings ask for %v", offered, p)
}

var (
	errImpostor = errors.New("the server did not prove who it is")
	errTampered = errors.New("a message from the server fails its check of integrity")
)
