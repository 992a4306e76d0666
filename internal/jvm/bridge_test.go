package jvm

import (
	"bytes"
	"io/fs"
	"net"
	"slices"
	"strings"
	"testing"
)

func TestBridgeAnswersOnlyWithItsSecret(t *testing.T) {
	server, err := openBridge(t.Context(), map[string]Call{
		"echo": func(args []string) ([]string, error) { return args, nil },
		"lose": func([]string) ([]string, error) { return nil, fs.ErrNotExist },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.close()
	for _, test := range []struct {
		secret        string
		request, want []string
	}{
		{server.secret, []string{"echo", "é", ""}, []string{"", "é", ""}},
		{server.secret, []string{"lose"}, []string{"missing", fs.ErrNotExist.Error()}},
		{strings.Repeat("A", len(server.secret)), []string{"echo", "x"}, nil},
	} {
		connection, err := net.Dial("tcp", server.listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := connection.Write(appendWords([]byte(test.secret), test.request)); err != nil {
			t.Fatal(err)
		}
		if got, err := readWords(connection); !slices.Equal(got, test.want) || (err != nil) != (test.want == nil) {
			t.Errorf("%q: got %q and %v, want %q", test.request, got, err, test.want)
		}
		connection.Close()
	}
}

func FuzzWords(f *testing.F) {
	f.Add(appendWords(nil, []string{"stat", "", "hdfs:///tmp"}))
	f.Add([]byte("\x00\x00\x00\x01\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if words, err := readWords(bytes.NewReader(data)); err == nil && !bytes.HasPrefix(data, appendWords(nil, words)) {
			t.Errorf("%q was read as %q", data, words)
		}
	})
}
