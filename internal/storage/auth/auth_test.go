package auth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The exchange is the IMAP example of RFC 2831, section 4.
func TestDigestGivesTheAnswerOfItsRFC(t *testing.T) {
	for proof, accepted := range map[string]bool{"rspauth=ea40f60335c427b5527b84dbabcdfffd": true, "rspauth=00": false, "": false} {
		client := DigestMD5("chris", "secret", "imap", "elwood.innosoft.com", Protections).(*digest)
		client.clientNonce = "OA6MHXh6VqTrRk"
		response, _, err := client.Step([]byte(`realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth",algorithm=md5-sess,charset=utf-8`))
		if got := parseDirectives(string(response))["response"]; err != nil || got != "d388dad90d4bbd760a152321f2143af7" {
			t.Fatalf("got %s, %v", response, err)
		}
		if _, done, err := client.Step([]byte(proof)); done != accepted || (err == nil) != accepted {
			t.Errorf("%q: done is %v, with %v", proof, done, err)
		}
	}
}

func TestDigestKeepsToTheProtectionAskedFor(t *testing.T) {
	_, _, err := DigestMD5("u", "p", "hdfs", "0", Privacy).Step([]byte(`nonce="n",qop="auth,auth-int"`))
	if err == nil || !strings.Contains(err.Error(), "authentication or integrity, and the client's settings ask for privacy") {
		t.Fatal(err)
	}
}

func TestDigestLayerNoticesChangesAndReplays(t *testing.T) {
	for _, level := range []Protection{Integrity, Privacy} {
		loop := func() *digestLayer {
			return &digestLayer{out: newDigestWay("secret", "client-to-server", level), in: newDigestWay("secret", "client-to-server", level)}
		}
		layer := loop()
		token, _ := layer.Wrap([]byte("hello"))
		if message, err := layer.Unwrap(token); err != nil || string(message) != "hello" || strings.Contains(string(token), "hello") == (level == Privacy) {
			t.Fatalf("%v: %q became %q, %v", level, token, message, err)
		}
		if _, err := layer.Unwrap(token); err == nil {
			t.Errorf("%v: a replay passed", level)
		}
		for i := range token {
			token[i]++
			if _, err := loop().Unwrap(token); err == nil {
				t.Errorf("%v: a change to byte %d passed", level, i)
			}
			token[i]--
		}
	}
}

func TestLoginNamesWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	file := func(name, content string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	config := file("krb5.conf", "[libdefaults]\r\n default_realm = EXAMPLE.COM\r\n")
	for want, source := range map[string]Source{
		"cannot read Kerberos's settings": {Config: filepath.Join(dir, "absent")},
		"there is no ticket in":           {Config: config, TicketCache: "FILE:" + filepath.Join(dir, "absent")},
		"of the kind KEYRING":             {Config: config, TicketCache: "KEYRING:persistent:1000"},
		"cache: it is damaged":            {Config: config, TicketCache: file("cache", "\x05\x04\x00")},
		"keytab: it is damaged":           {Config: config, Keytab: file("keytab", "\x05\x02\x00\x00\x00\x40secret")},
	} {
		if _, err := Login(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzDigest(f *testing.F) {
	f.Add([]byte(`realm="a\"b",nonce="n",qop="auth-conf",cipher="3des,rc4"`), []byte("0123456789abcdefgh"))
	f.Fuzz(func(t *testing.T, challenge, token []byte) {
		client := DigestMD5("u", "p", "hdfs", "0", Protections)
		if _, done, _ := client.Step(challenge); done {
			t.Fatal("the server proved nothing")
		}
		if layer := client.Layer(); layer != nil {
			if _, err := layer.Unwrap(token); err == nil {
				t.Fatal("a made-up message passed")
			}
		}
	})
}
