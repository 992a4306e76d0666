package thriftrpc

import (
	"bytes"
	"encoding/hex"
	"errors"
	"net"
	"reflect"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
)

type sample struct {
	Flag   bool             `thrift:"1"`
	Names  []string         `thrift:"2,required"`
	Inner  *sample          `thrift:"3"`
	Sizes  map[string]int16 `thrift:"4"`
	Ratio  *float64         `thrift:"5"`
	Unique []int64          `thrift:"6,set"`
	Blob   []byte           `thrift:"7"`
}

func encoded(t testing.TB, message any) []byte {
	buffer := thrift.NewTMemoryBuffer()
	if err := Write(t.Context(), thrift.NewTBinaryProtocolConf(buffer, nil), message); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func decode(t testing.TB, data []byte, into any) error {
	return Read(t.Context(), thrift.NewTBinaryProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}, nil), into)
}

// spelt follows Thrift's specification of the binary protocol.
const spelt = "02000101 0f00020b00000001 0000000161 0c0003 02000100 0f00020b00000000 00 0d00040b0600000001 000000016b fffe " +
	"0400053ff8000000000000 0e00060a00000001 0000000000000007 0b000700000000 00"

func TestTheBytesAreThoseOfTheSpecification(t *testing.T) {
	want, _ := hex.DecodeString(strings.ReplaceAll(spelt, " ", ""))
	value := sample{true, []string{"a"}, &sample{Names: []string{}}, map[string]int16{"k": -2}, new(1.5), []int64{7}, []byte{}}
	if got := encoded(t, value); !bytes.Equal(got, want) {
		t.Errorf("wrote %x", got)
	}
	var back sample
	if err := decode(t, want, &back); err != nil || !reflect.DeepEqual(back, value) {
		t.Errorf("read %+v, %v", back, err)
	}
	var partial struct {
		Flag bool `thrift:"1"`
		Rest Rest
	}
	if err := decode(t, want, &partial); err != nil || !bytes.Equal(encoded(t, partial), want) {
		t.Errorf("unknown fields came back as %x, %v", encoded(t, partial), err)
	}
}

func TestCallsAfterALogin(t *testing.T) {
	for _, password := range []string{"right", "wrong"} {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			frames, err := AcceptPlain(far, func(user, password string) error {
				return map[bool]error{false: errors.New("no entry")}[user == "ann" && password == "right"]
			})
			for server := NewServer(frames, 1000); err == nil; {
				var call Call
				if call, err = server.Receive(t.Context(), func(method string) any { return map[string]any{"echo": new(sample)}[method] }); err != nil {
					break
				} else if call.Arguments == nil {
					err = server.Refuse(t.Context(), call, "unknown")
				} else {
					err = server.Reply(t.Context(), call, call.Arguments)
				}
			}
		}()
		frames, err := Negotiate(near, Plain("ann", password))
		if password == "wrong" {
			if !errors.Is(err, Denied("no entry")) {
				t.Errorf("a wrong password: %v", err)
			}
			continue
		}
		client, back := NewClient(frames), sample{}
		if err := client.Call(t.Context(), "other", sample{}, &back); !IsUnknownMethod(err) {
			t.Errorf("an unknown method: %v", err)
		}
		if err := client.Call(t.Context(), "echo", sample{Flag: true}, &back); err != nil || !back.Flag {
			t.Errorf("echo: %+v, %v", back, err)
		}
		if err := client.Call(t.Context(), "echo", sample{Names: make([]string, 300)}, &back); err == nil {
			t.Error("a call past the limit was answered")
		}
	}
}

func FuzzRead(f *testing.F) {
	seed, _ := hex.DecodeString(strings.ReplaceAll(spelt, " ", ""))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second sample
		if decode(t, data, &first) != nil {
			return
		}
		if err := decode(t, encoded(t, first), &second); err != nil || !bytes.Equal(encoded(t, first), encoded(t, second)) {
			t.Errorf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
