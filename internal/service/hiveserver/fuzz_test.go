package hiveserver

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/connector/thriftrpc"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
)

// FuzzCalls sends bytes to a read-only session. Two marks in them stand for its handle and for that of an operation.
func FuzzCalls(f *testing.F) {
	mark := func(letters string) wire.Identifier {
		return wire.Identifier{GUID: strings.Repeat(letters[:1], 16), Secret: strings.Repeat(letters[1:], 16)}
	}
	opened, begun := wire.SessionHandle{ID: mark("ST")}, wire.OperationHandle{ID: mark("OP")}
	for method, request := range map[string]any{
		"OpenSession":      wire.OpenRequest{Version: 2, Configuration: map[string]string{"use:database": "default", "set:hivevar:a": "b"}},
		"ExecuteStatement": wire.ExecuteRequest{Session: opened, Statement: "select 1", Overlay: map[string]string{"a": "b"}, Timeout: 1},
		"FetchResults":     wire.FetchRequest{Operation: begun, MaxRows: 1}, "GetResultSetMetadata": wire.OperationRequest{Operation: begun},
		"GetTables": wire.TablesRequest{Session: opened, Name: new(`a\_%`), Types: []string{"VIEW"}}, "GetInfo": wire.InfoRequest{Session: opened, Type: 13},
		"CloseOperation": wire.OperationRequest{Operation: begun}, "CloseSession": wire.SessionRequest{Session: opened}, "execute": struct{}{},
	} {
		var sent bytes.Buffer
		// No reply comes.
		_ = thriftrpc.NewClient(duplex{strings.NewReader(""), &sent}).Call(f.Context(), method, wire.Arguments[any]{Request: request}, nil)
		f.Add(bytes.Repeat(sent.Bytes(), 2))
	}
	f.Add([]byte("\x01\x00\x00\x00\x05PLAIN\x05\x00\x00\x00\x04\x00a\x00b\x00\x00\x00\x01\x80"))
	settings := load(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		ctx, cancel := context.WithCancel(t.Context())
		s, err := newServer(ctx, &daemon.Host{Settings: settings, Log: io.Discard, Memory: memory.NewPool(64 << 20)}, Config{})
		check(t, err)
		defer func() {
			cancel()
			if check(t, s.close()); s.sessionCount.Load() != 0 {
				t.Errorf("%d sessions are left", s.sessionCount.Load())
			}
		}()
		c := &call{server: s, ctx: ctx, from: &caller{login: login{Account: Account{ReadOnly: true}}, isKnown: true}, opened: func(*session) {}}
		session := c.openSession(&wire.OpenRequest{Version: int32(len(data) % 11)}).Session
		operation := c.execute(&wire.ExecuteRequest{Session: *session, Statement: "select stack(2, 1, 'a', null, null)"}).Operation
		defer time.AfterFunc(time.Second, cancel).Stop()
		stream := thriftrpc.Stream(duplex{strings.NewReader(strings.NewReplacer(
			opened.ID.GUID, session.ID.GUID, opened.ID.Secret, session.ID.Secret, begun.ID.GUID, operation.ID.GUID, begun.ID.Secret, operation.ID.Secret,
		).Replace(string(data))), io.Discard})
		if bytes.HasPrefix(data, []byte{thriftrpc.SASLStart}) {
			stream, err = thriftrpc.AcceptPlain(stream, func(string, string) error { return nil })
		}
		for calls := thriftrpc.NewServer(stream, 1<<16); err == nil; {
			var received thriftrpc.Call
			if received, err = calls.Receive(ctx, s.argumentsOf); err == nil {
				err = c.answer(calls, received)
			}
		}
	})
}

func FuzzURL(f *testing.F) {
	f.Add("[::1]:10000/db;ssl=false;transportMode=http?a=b#c=d")
	f.Add("ann:@host:x")
	f.Fuzz(func(t *testing.T, text string) {
		if url, err := client.ParseURL(client.Scheme + text); err != nil && len(err.Error()) > 100 || strings.Contains(url.Host, "@") {
			t.Errorf("got %+v, %v", url, err)
		}
	})
}
