package hdfs

import (
	"bytes"
	"encoding/base64"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage/auth"
)

// token is a delegation token, or a block's.
type token struct{ identifier, password, kind, service string }

func tokenFrom(m message) token { return token{m.Text(1), m.Text(2), m.Text(3), m.Text(4)} }

func (t token) message() message {
	return message{}.WithText(1, t.identifier).WithText(2, t.password).WithText(3, t.kind).WithText(4, t.service)
}

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (t token) mechanism(protocol, server string, allowed auth.Protection) auth.Mechanism {
	return auth.DigestMD5(base64Of(t.identifier), base64Of(t.password), protocol, server, allowed)
}

// inURL is Token.encodeToUrlString.
func (t token) inURL() string {
	var data []byte
	for _, part := range []string{t.identifier, t.password, t.kind, t.service} {
		// One of Hadoop's variable-length numbers, here always as its form for four bytes.
		data = append(append(data, 0x8c), framed([]byte(part))...)
	}
	return base64.RawURLEncoding.EncodeToString(data)
}

var errNotTokens = errors.New("it is damaged, or not a file of tokens")

// parseTokens reads both forms of Credentials.writeTokenStorageToStream.
func parseTokens(data []byte) (tokens []token, err error) {
	if rest, found := bytes.CutPrefix(data, []byte("HDTS\x01")); found {
		all, _, err := cutDelimited(rest)
		if err != nil {
			return nil, errNotTokens
		}
		for pair := range all.All(1) {
			tokens = append(tokens, tokenFrom(pair.Bytes.Child(2)))
		}
		return tokens, nil
	}
	data, whole := bytes.CutPrefix(data, []byte("HDTS\x00"))
	take := func(size int) (taken []byte) {
		if whole = whole && size <= len(data); whole {
			taken, data = data[:size], data[size:]
		}
		return taken
	}
	count := func() (number int) {
		switch first := take(1); {
		case whole && first[0] < 0x80:
			return int(first[0])
		case whole && first[0] >= 0x8c && first[0] < 0x90:
			for _, digit := range take(0x90 - int(first[0])) {
				number = number<<8 | int(digit)
			}
			return number
		}
		whole = false
		return 0
	}
	text := func() string { return string(take(count())) }
	for left := count(); left > 0 && whole; left-- {
		text() // The alias.
		tokens = append(tokens, token{text(), text(), text(), text()})
	}
	if !whole {
		return nil, errNotTokens
	}
	return tokens, nil
}

// delegationToken finds the token that YARN has handed this task for a namenode, if any.
func (c *config) delegationToken(address string) (*token, error) {
	file := c.site.Settings.Getenv("HADOOP_TOKEN_FILE_LOCATION")
	if file == "" {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	var tokens []token
	if err == nil {
		tokens, err = parseTokens(data)
	}
	if err != nil {
		return nil, diag.Errorf("cannot read HADOOP_TOKEN_FILE_LOCATION, %s: %w", file, err)
	}
	// A token is a secret, so it goes only to the service that it names. WebHDFS also takes those of the same namenode's RPC port.
	host, port, _ := net.SplitHostPort(address)
	for _, t := range tokens {
		ownKind, anyPort := t.kind == strings.ToUpper(c.scheme)+" delegation", c.scheme != "hdfs"
		if !ownKind && t.kind != "HDFS_DELEGATION_TOKEN" {
			continue
		}
		if t.service == "ha-hdfs:"+c.authority || t.service == "ha-"+c.scheme+":"+c.authority {
			return &t, nil
		}
		if itsHost, itsPort, err := net.SplitHostPort(t.service); err == nil && (itsPort == port || anyPort && !ownKind) {
			if addresses, _ := net.LookupHost(host); strings.EqualFold(itsHost, host) || slices.Contains(addresses, itsHost) {
				return &t, nil
			}
		}
	}
	return nil, nil
}
