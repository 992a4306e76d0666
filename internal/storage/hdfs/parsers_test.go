package hdfs

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
)

func configOf(name, value string) *config {
	return &config{site: storage.Site{Property: func(string) string { return "" }}, properties: map[string]string{name: value}}
}

func TestUmasksAndSizes(t *testing.T) {
	for text, want := range map[string]fs.FileMode{"": 0o022, "077": 0o077, "u=rwx,g=rx,o=": 0o027, "a=rx,u=w": 0o022} {
		if got, err := configOf("fs.permissions.umask-mode", text).umask(); got != want || err != nil {
			t.Errorf("%q gave %o, %v", text, got, err)
		}
	}
	for text, want := range map[string]int64{"": 0, "512": 512, "64M": 64 << 20, "1g": 1 << 30, "m": -1, "0": -1, "1.5g": -1, "9999999999t": -1} {
		if got, err := configOf("size", text).size("size"); got != max(want, 0) || (err != nil) != (want < 0) {
			t.Errorf("%q gave %d, %v", text, got, err)
		}
	}
}

func TestBothFormsOfATokenFile(t *testing.T) {
	want := token{strings.Repeat("i", 300), "secret", "HDFS_DELEGATION_TOKEN", "ha-hdfs:mini"}
	writable, _ := base64.RawURLEncoding.DecodeString(want.inURL())
	for _, file := range [][]byte{
		slices.Concat([]byte("HDTS\x00\x01\x01a"), writable),
		delimited([]byte("HDTS\x01"), message{}.With(1, about("a").With(2, want.message()))),
	} {
		if got, err := parseTokens(file); err != nil || !slices.Equal(got, []token{want}) {
			t.Errorf("got %q, %v", got, err)
		}
		for size := range file {
			if _, err := parseTokens(file[:size]); err == nil {
				t.Errorf("the first %d bytes passed for a file", size)
			}
		}
	}
}

func FuzzFiles(f *testing.F) {
	f.Add([]byte("HDTS\x00\x01\x01a\x01i\x01p\x01k\x8f\x01s\x00"))
	f.Add([]byte("\xfe\xed\xfe\xed\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x00\x01a12345678\x00\x05X.509\x00\x00\x00\x01c"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if tokens, _ := parseTokens(data); len(tokens)+len(jksCertificates(data)) > len(data) {
			t.Fatal("more came out than went in")
		}
	})
}

func FuzzReplies(f *testing.F) {
	f.Add([]byte(message{}.WithInt(1, 7).With(2, message{}.With(1, block{"pool", 1, 2, 7}.message()).With(3, nil)).With(7, message{}.WithInt(4, 2))))
	f.Add(append(packetHeader(nil, 0, 0, 4, 3), "\x36\x4b\x3f\xb7abc"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if found, err := blockMapFrom(data); err == nil && found.size < 0 {
			t.Fatal("the size is negative")
		}
		statusFrom(data)
		sum, _ := newChecksum(2, 512)
		into := make([]byte, 2)
		if filled, _, err := (&dataConn{in: bufio.NewReader(bytes.NewReader(data))}).readPacket(sum, into, 1); err == nil && !bytes.Contains(data, into[:filled]) {
			t.Fatalf("%q was not in the packet", into[:filled])
		}
	})
}
