package auth

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/sengi-project/sengi/internal/diag"
)

// The object identifiers, in DER.
const (
	kerberosOID = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"
	spnegoOID   = "\x06\x06\x2b\x06\x01\x05\x05\x02"
)

// GSSAPI logs in to a service as RFC 4752 says. Host replaces _HOST in the principal.
func (k *Kerberos) GSSAPI(principal, host string, allowed Protection) Mechanism {
	return &gssapi{user: k, service: ServiceName(principal, host), allowed: allowed}
}

// SPNEGO makes the token of an HTTP "Authorization: Negotiate" header, which is good for one request.
func (k *Kerberos) SPNEGO(host string) ([]byte, error) {
	token, err := (&gssapi{user: k, service: ServiceName("HTTP/_HOST", host)}).request()
	sequence := func(content ...[]byte) []byte { return der(asn1.ClassUniversal, asn1.TagSequence, content...) }
	field := func(tag int, content []byte) []byte { return der(asn1.ClassContextSpecific, tag, content) }
	octets, _ := asn1.Marshal(token)
	return der(asn1.ClassApplication, 0, []byte(spnegoOID), field(0, sequence(field(0, sequence([]byte(kerberosOID))), field(2, octets)))), err
}

func der(class, tag int, content ...[]byte) []byte {
	encoded, _ := asn1.Marshal(asn1.RawValue{Class: class, Tag: tag, IsCompound: true, Bytes: slices.Concat(content...)})
	return encoded
}

// gssapi is a security context of RFC 4121.
type gssapi struct {
	user           *Kerberos
	service        string
	allowed, level Protection
	steps          int

	authenticator types.Authenticator
	key           types.EncryptionKey
	cipher        etype.EType
	// keyFlag is acceptorsKey if the server chose the key.
	keyFlag        byte
	sent, received uint64
}

// The flags of a wrap token, and the length of its header.
const (
	fromAcceptor, sealed, acceptorsKey = 1, 2, 4
	wrapHeaderSize                     = 16
)

func (g *gssapi) Layer() Layer {
	if g.level <= Authentication {
		return nil
	}
	return g
}

func (g *gssapi) Step(challenge []byte) (response []byte, done bool, err error) {
	switch g.steps++; g.steps {
	case 1:
		response, err = g.request()
		return response, false, err
	case 2:
		return []byte{}, false, g.checkReply(challenge)
	}
	offer, err := g.Unwrap(challenge)
	if err != nil || len(offer) != 4 {
		return nil, false, errTampered
	}
	level, err := g.allowed.strongest(Protection(offer[0]))
	if err != nil {
		return nil, false, err
	}
	// The other three bytes are the longest message that this side takes.
	response, err = g.Wrap([]byte{byte(level), 1, 0, 0})
	g.level = level
	return response, true, err
}

func (g *gssapi) request() ([]byte, error) {
	user := g.user.client
	ticket, key, err := user.GetServiceTicket(g.service)
	if err != nil {
		return nil, diag.Errorf("cannot get a Kerberos ticket for %s: %w", g.service, err)
	}
	if g.authenticator, err = types.NewAuthenticator(user.Credentials.Domain(), user.Credentials.CName()); err != nil {
		return nil, err
	}
	// After an empty channel binding: mutual authentication, sequence numbers, confidentiality and integrity.
	wishes := make([]byte, 24)
	wishes[0], wishes[20] = 16, 2|8|16|32
	g.authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: wishes}
	g.authenticator.SeqNumber &= 1<<30 - 1
	g.key, g.sent = key, uint64(g.authenticator.SeqNumber)
	request, err := messages.NewAPReq(ticket, key, g.authenticator)
	if err != nil {
		return nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	encoded, err := request.Marshal()
	return der(asn1.ClassApplication, 0, []byte(kerberosOID+"\x01\x00"), encoded), err
}

func (g *gssapi) checkReply(token []byte) error {
	var outer asn1.RawValue
	_, err := asn1.Unmarshal(token, &outer)
	encoded, isReply := bytes.CutPrefix(outer.Bytes, []byte(kerberosOID+"\x02\x00"))
	if err != nil || !isReply {
		return errImpostor
	}
	var reply messages.APRep
	var part messages.EncAPRepPart
	err = guarded(func() error {
		if err := reply.Unmarshal(encoded); err != nil {
			return err
		}
		plain, err := crypto.DecryptEncPart(reply.EncPart, g.key, keyusage.AP_REP_ENCPART)
		return errors.Join(err, part.Unmarshal(plain))
	})
	if err != nil || part.CTime.Unix() != g.authenticator.CTime.Unix() || part.Cusec != g.authenticator.Cusec {
		return errImpostor
	}
	if g.received = uint64(uint32(part.SequenceNumber)); len(part.Subkey.KeyValue) > 0 {
		g.key, g.keyFlag = part.Subkey, acceptorsKey
	}
	if kind := g.key.KeyType; kind < etypeID.AES128_CTS_HMAC_SHA1_96 || kind > etypeID.AES256_CTS_HMAC_SHA384_192 {
		return diag.New(diag.Unsupported, "a Kerberos session key of type %d, which is not AES", kind).
			WithHint("Give %s an AES key, and list AES first in krb5.conf's default_tgs_enctypes.", g.service)
	}
	g.cipher, err = crypto.GetEtype(g.key.KeyType)
	return err
}

func wrapHeader(flags byte, count uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{5, 4, flags, 0xff, 0, 0, 0, 0}, count)
}

func (g *gssapi) Wrap(message []byte) ([]byte, error) {
	header := wrapHeader(g.keyFlag, g.sent)
	g.sent++
	if g.level == Privacy {
		header[2] |= sealed
		_, secret, err := g.cipher.EncryptMessage(g.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, secret...), err
	}
	sum, err := g.cipher.GetChecksumHash(g.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
	header[5] = byte(len(sum))
	return slices.Concat(header, message, sum), err
}

func (g *gssapi) Unwrap(token []byte) (message []byte, err error) {
	header := wrapHeader(g.keyFlag|fromAcceptor, g.received)
	g.received++
	if len(token) <= wrapHeaderSize || g.cipher == nil {
		return nil, errTampered
	}
	body := token[wrapHeaderSize:]
	extra, rotation := int(binary.BigEndian.Uint16(token[4:])), int(binary.BigEndian.Uint16(token[6:]))%len(body)
	body = slices.Concat(body[rotation:], body[:rotation])
	if token[2]&sealed == 0 {
		size := len(body) - extra
		if size < 0 || g.level == Privacy || !g.cipher.VerifyChecksum(g.key.KeyValue, slices.Concat(body[:size], header), body[size:], keyusage.GSSAPI_ACCEPTOR_SEAL) {
			return nil, errTampered
		}
		return body[:size], nil
	}
	if err := guarded(func() (err error) {
		message, err = g.cipher.DecryptMessage(g.key.KeyValue, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
		return err
	}); err != nil {
		return nil, fmt.Errorf("%w: %w", errTampered, err)
	}
	header[2] |= sealed
	copy(header[4:6], token[4:])
	if size := len(message) - extra - wrapHeaderSize; size >= 0 && bytes.HasSuffix(message, header) {
		return message[:size], nil
	}
	return nil, errTampered
}
