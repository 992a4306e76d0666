package auth

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DigestMD5 logs in as RFC 2831 says. Hadoop's user and password are a token's identifier and secret, in base 64.
func DigestMD5(user, password, protocol, server string, allowed Protection) Mechanism {
	return &digest{user: user, password: password, uri: protocol + "/" + server, allowed: allowed, clientNonce: rand.Text()}
}

type digest struct {
	user, password, uri, clientNonce string
	allowed                          Protection
	// proof is what the server must answer, and empty before the first challenge.
	proof string
	layer Layer
}

func (d *digest) Layer() Layer { return d.layer }

func (d *digest) Step(challenge []byte) (response []byte, done bool, err error) {
	switch directives := parseDirectives(string(challenge)); {
	case d.proof == "" && len(challenge) == 0:
		return []byte{}, false, nil
	case d.proof == "":
		response, err = d.respond(directives)
		return response, false, err
	case !hmac.Equal([]byte(directives["rspauth"]), []byte(d.proof)):
		return nil, false, errImpostor
	}
	return nil, true, nil
}

// parseDirectives reads name=value,name="value".
func parseDirectives(text string) map[string]string {
	directives := map[string]string{}
	for text != "" {
		var name string
		name, text, _ = strings.Cut(text, "=")
		var value []byte
		for quoted := false; text != "" && (quoted || text[0] != ','); text = text[1:] {
			switch {
			case text[0] == '"':
				quoted = !quoted
			case text[0] == '\\' && len(text) > 1:
				text = text[1:]
				fallthrough
			default:
				value = append(value, text[0])
			}
		}
		directives[strings.ToLower(strings.Trim(name, ", \t\r\n"))] = string(value)
	}
	return directives
}

func md5Of(parts ...string) string {
	sum := md5.Sum([]byte(strings.Join(parts, "")))
	return string(sum[:])
}

func hexMD5(parts ...string) string { return hex.EncodeToString([]byte(md5Of(parts...))) }

func (d *digest) respond(challenge map[string]string) ([]byte, error) {
	realm, nonce := challenge["realm"], challenge["nonce"]
	if nonce == "" {
		return nil, errors.New("the server's DIGEST-MD5 challenge has no nonce")
	}
	var offered Protection
	for name := range strings.SplitSeq(cmp.Or(challenge["qop"], "auth"), ",") {
		offered |= protectionNamed(name)
	}
	level, err := d.allowed.strongest(offered)
	if err != nil {
		return nil, err
	}
	secret := md5Of(md5Of(d.user, ":", realm, ":", d.password), ":", nonce, ":", d.clientNonce)
	quality, target, options := "auth", ":"+d.uri, ""
	if level != Authentication {
		quality, target = "auth-int", target+":"+strings.Repeat("0", 32)
		d.layer = &digestLayer{out: newDigestWay(secret, "client-to-server", level), in: newDigestWay(secret, "server-to-client", level)}
	}
	if level == Privacy {
		if quality, options = "auth-conf", `,cipher="rc4"`; !slices.Contains(strings.Split(challenge["cipher"], ","), "rc4") {
			return nil, fmt.Errorf("sengi has none of the server's DIGEST-MD5 ciphers, %s", challenge["cipher"])
		}
	}
	if challenge["charset"] != "" {
		options += ",charset=utf-8"
	}
	answer := func(method string) string {
		return hexMD5(hex.EncodeToString([]byte(secret)), ":", nonce, ":00000001:", d.clientNonce, ":", quality, ":", hexMD5(method, target))
	}
	d.proof = answer("")
	return fmt.Appendf(nil, `username=%q,realm=%q,nonce=%q,nc=00000001,cnonce=%q,digest-uri=%q,response=%s,qop=%s%s`,
		d.user, realm, nonce, d.clientNonce, d.uri, answer("AUTHENTICATE"), quality, options), nil
}

// digestLayer sends a message, 10 bytes of its HMAC, the number 1 and a count. The cipher covers the first two.
type digestLayer struct{ out, in digestWay }

const digestMACSize, digestTrailerSize = 10, 6

type digestWay struct {
	key    []byte
	cipher *rc4.Cipher
	count  uint32
}

func newDigestWay(secret, direction string, level Protection) digestWay {
	way := digestWay{key: []byte(md5Of(secret, "Digest session key to ", direction, " signing key magic constant"))}
	if level == Privacy {
		// Only a key's length can be wrong.
		way.cipher, _ = rc4.NewCipher([]byte(md5Of(secret, "Digest H(A1) to ", direction, " sealing key magic constant")))
	}
	return way
}

// sign appends what follows the next message.
func (w *digestWay) sign(to, message []byte) []byte {
	count := binary.BigEndian.AppendUint32(nil, w.count)
	w.count++
	mac := hmac.New(md5.New, w.key)
	mac.Write(count)
	mac.Write(message)
	return append(append(append(to, mac.Sum(nil)[:digestMACSize]...), 0, 1), count...)
}

func (w *digestWay) crypt(token []byte) {
	if covered := token[:len(token)-digestTrailerSize]; w.cipher != nil {
		w.cipher.XORKeyStream(covered, covered)
	}
}

func (l *digestLayer) Wrap(message []byte) ([]byte, error) {
	token := l.out.sign(append(make([]byte, 0, len(message)+digestMACSize+digestTrailerSize), message...), message)
	l.out.crypt(token)
	return token, nil
}

func (l *digestLayer) Unwrap(token []byte) ([]byte, error) {
	size := len(token) - digestMACSize - digestTrailerSize
	if size < 0 {
		return nil, errTampered
	}
	token = slices.Clone(token)
	if l.in.crypt(token); !hmac.Equal(token[size:], l.in.sign(nil, token[:size])) {
		return nil, errTampered
	}
	return token[:size], nil
}
