package hdfs

import (
	"bufio"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"io"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage/auth"
)

// The states of RpcSaslProto.
const (
	saslSuccess = iota
	saslNegotiate
	saslInitiate
	saslChallenge
	saslResponse
	saslWrap
)

func saslMessage(state int64, token []byte) message {
	return message{}.WithInt(2, state).With(3, token)
}

func readSASL(from io.Reader) (message, error) {
	id, answer, err := readReply(from)
	if err = cmp.Or(err, answer.err); err == nil && id != saslCall {
		err = errMalformed
	}
	return answer.body, err
}

func (c *rpcConn) exchange(m message) (message, error) {
	if err := c.send(c.frame(saslCall, -1, m)); err != nil {
		return nil, err
	}
	return readSASL(c.in)
}

// negotiate logs in by the first method on offer that the user has the means for, and names it.
func (c *config) negotiate(conn *rpcConn, address string, pass *token) (method string, err error) {
	offers, err := conn.exchange(message{}.WithInt(2, saslNegotiate))
	if err != nil {
		return "", err
	}
	simple := offers.Int(2) == saslSuccess
	for each := range offers.All(4) {
		offer := each.Bytes
		switch method, protocol, server := offer.Text(1), offer.Text(3), offer.Text(4); {
		case method == "TOKEN" && offer.Text(2) == "DIGEST-MD5" && pass != nil:
			return method, conn.login(offer, pass.mechanism(protocol, server, c.rpcProtection))
		case method == "KERBEROS" && c.kerberos:
			if err := c.checkPrincipal(protocol+"/"+server, hostOf(address)); err != nil {
				return "", err
			}
			user, err := c.login()
			if err != nil {
				return "", err
			}
			defer user.Close()
			return method, conn.login(offer, user.GSSAPI(protocol+"/"+server, server, c.rpcProtection))
		case method == "SIMPLE" && !simple:
			simple, err = true, conn.send(conn.frame(saslCall, -1, message{}.WithInt(2, saslInitiate).With(4, offer)))
		}
		if simple {
			break
		}
	}
	if !simple {
		return "", errNeedsKerberos()
	} else if c.kerberos && !c.flag(fallbackKey) {
		return "", diag.Errorf("the settings ask for Kerberos, and %s does not use it", address).WithHint("To go on without, set %s to true.", fallbackKey)
	}
	return "SIMPLE", err
}

const fallbackKey = "ipc.client.fallback-to-simple-auth-allowed"

// checkPrincipal keeps any other holder of a keytab from posing as the namenode.
func (c *config) checkPrincipal(claimed, host string) error {
	const key = "dfs.namenode.kerberos.principal"
	if pattern := c.get(key + ".pattern"); pattern != "" {
		// In Hadoop's globs a slash is like any other character.
		flat := strings.NewReplacer("/", "\x00")
		pattern, _, _ = strings.Cut(pattern, "@")
		if matches, _ := path.Match(flat.Replace(pattern), flat.Replace(claimed)); matches {
			return nil
		}
		return diag.Errorf("the namenode's principal, %s, does not match %s.pattern", claimed, key)
	}
	expected := cmp.Or(c.get(key+"."+c.authority), c.get(key))
	if auth.ServiceName(expected, host) == claimed {
		return nil
	}
	addresses, _ := net.LookupHost(host)
	for _, address := range addresses {
		names, _ := net.LookupAddr(address)
		if slices.ContainsFunc(names, func(name string) bool { return auth.ServiceName(expected, strings.TrimSuffix(name, ".")) == claimed }) {
			return nil
		}
	}
	return diag.Errorf("the namenode's principal is %s, and %s is %q", claimed, key, expected)
}

func (c *rpcConn) login(offer message, mechanism auth.Mechanism) error {
	response, done, err := mechanism.Step(offer.Child(5))
	chosen := about(offer.Text(1)).With(2, offer.Child(2)).With(3, offer.Child(3)).With(4, offer.Child(4))
	for next := saslMessage(saslInitiate, response).With(4, chosen); err == nil; next = saslMessage(saslResponse, response) {
		var answer message
		if answer, err = c.exchange(next); err == nil && !done {
			response, done, err = mechanism.Step(answer.Child(3))
		} else if err == nil && answer.Int(2) == saslChallenge {
			return errMalformed
		}
		if err == nil && answer.Int(2) != saslChallenge {
			break
		}
	}
	if err == nil && !done {
		err = errors.New("the server ended the login before it proved who it is")
	}
	if c.layer = mechanism.Layer(); c.layer != nil {
		raw := c.in
		c.in = &unwrapper{layer: c.layer, next: func() ([]byte, error) {
			wrapped, err := readSASL(raw)
			return wrapped.Child(3), err
		}}
	}
	return err
}

// unwrapper reads a stream that comes as a layer's tokens.
type unwrapper struct {
	layer  auth.Layer
	next   func() (token []byte, err error)
	unread []byte
}

func (u *unwrapper) Read(into []byte) (int, error) {
	for len(u.unread) == 0 {
		token, err := u.next()
		if err == nil {
			u.unread, err = u.layer.Unwrap(token)
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(into, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}

func wrapAll(layer auth.Layer, data []byte, frame func(token []byte) []byte) (all []byte, err error) {
	for piece := range slices.Chunk(data, auth.MaxWrapped) {
		token, err := layer.Wrap(piece)
		if err != nil {
			return nil, err
		}
		all = append(all, frame(token)...)
	}
	return all, nil
}

type wrapper struct {
	layer auth.Layer
	to    io.Writer
}

func (w wrapper) Write(data []byte) (int, error) {
	wrapped, err := wrapAll(w.layer, data, framed)
	if err == nil {
		_, err = w.to.Write(wrapped)
	}
	if err != nil {
		return 0, err
	}
	return len(data), nil
}

var errStaleKey = errors.New("the datanode does not know the cluster's key for data in transit")

// secure is SaslDataTransferClient's handshake. Where it encrypts, it offers AES in place of SASL's own cipher.
func (d *dataConn) secure(mechanism auth.Mechanism) error {
	const success, unknownKey, aesCTR = 0, 1, 2
	var answer message
	for step, prefix := 0, []byte{0xde, 0xad, 0xbe, 0xef}; ; step, prefix = step+1, nil {
		response, done, err := mechanism.Step(answer.Child(2))
		if err != nil {
			return err
		} else if done {
			break
		}
		if step > 1 {
			return errMalformed
		}
		request := message{}.WithInt(1, success).With(2, response).With(4, message{}.WithInt(1, aesCTR))
		if _, err = d.out.Write(delimited(prefix, request)); err == nil {
			answer, err = readDelimited(d.in)
		}
		switch {
		case err != nil:
			return err
		case answer.Int(1) == unknownKey:
			return errStaleKey
		case answer.Int(1) != success:
			return errors.New("the datanode refuses the login: " + answer.Text(3))
		}
	}
	layer, raw, keys := mechanism.Layer(), d.in, answer.Child(4)
	if layer == nil {
		return nil
	} else if len(keys) == 0 {
		d.in, d.out = bufio.NewReader(&unwrapper{layer: layer, next: func() ([]byte, error) { return readFrame(raw) }}), wrapper{layer, d.out}
		return nil
	}
	// The datanode's way in comes first.
	out, outErr := aesStream(layer, keys.Child(2), keys.Child(3))
	in, inErr := aesStream(layer, keys.Child(4), keys.Child(5))
	d.in, d.out = bufio.NewReader(cipher.StreamReader{S: in, R: raw}), cipher.StreamWriter{S: out, W: d.out}
	return cmp.Or(outErr, inErr)
}

func aesStream(layer auth.Layer, wrappedKey, start []byte) (cipher.Stream, error) {
	key, err := layer.Unwrap(wrappedKey)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil || len(start) != aes.BlockSize {
		return nil, errMalformed
	}
	return cipher.NewCTR(block, start), nil
}
