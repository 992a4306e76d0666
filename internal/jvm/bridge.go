package jvm

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// Call answers Bridge.call in the JVM, from any number of its threads at once. An error is thrown there as an IOException.
type Call func(args []string) ([]string, error)

// bridge serves one JVM on the loopback address. A connection starts with a secret that only the JVM's environment holds. A request is a
// list of strings, the first naming the Call. So is a reply, whose first is empty or names a kind of failure.
type bridge struct {
	listener net.Listener
	secret   string
	calls    map[string]Call
	stop     context.CancelFunc
	serving  sync.WaitGroup
}

// Limits on a request, and on the wait for the secret.
const (
	maxWords       = 1 << 20
	maxWordBytes   = 1 << 20
	secretPatience = time.Minute
)

// openBridge serves until ctx ends or close is called. Either makes the JVM halt.
func openBridge(ctx context.Context, calls map[string]Call) (*bridge, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, diag.Errorf("cannot listen on the loopback address, through which Java reaches sengi's files: %w", err)
	}
	b := &bridge{listener: listener, secret: rand.Text(), calls: calls}
	ctx, b.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { listener.Close() })
	b.serving.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				b.stop()
				return
			}
			b.serving.Go(func() {
				defer connection.Close()
				defer context.AfterFunc(ctx, func() { connection.Close() })()
				b.serve(connection)
			})
		}
	})
	return b, nil
}

// close returns once no Call is running.
func (b *bridge) close() {
	b.stop()
	b.serving.Wait()
}

func (b *bridge) serve(connection net.Conn) {
	in, secret := bufio.NewReader(connection), make([]byte, len(b.secret))
	_ = connection.SetReadDeadline(time.Now().Add(secretPatience))
	if _, err := io.ReadFull(in, secret); err != nil || subtle.ConstantTimeCompare(secret, []byte(b.secret)) != 1 {
		return
	}
	_ = connection.SetReadDeadline(time.Time{})
	for {
		request, err := readWords(in)
		if err != nil || len(request) == 0 {
			return
		}
		reply, err := b.answer(request[0], request[1:])
		if reply = append([]string{""}, reply...); err != nil {
			reply = describeFailure(err)
		}
		if _, err := connection.Write(appendWords(nil, reply)); err != nil {
			return
		}
	}
}

func (b *bridge) answer(name string, args []string) (reply []string, err error) {
	defer diag.Recover(&err)
	call, known := b.calls[name]
	if !known {
		return nil, diag.New(diag.Bug, "Java asked for %q", name)
	}
	return call(args)
}

func describeFailure(err error) []string {
	message, kind := diag.From(err), "other"
	if errors.Is(err, fs.ErrNotExist) {
		kind = "missing"
	} else if errors.Is(err, fs.ErrExist) {
		kind = "exists"
	}
	return []string{kind, strings.TrimSpace(message.Message + "\n" + message.Hint)}
}

var errLongRequest = errors.New("the request is too long")

func readWords(in io.Reader) (words []string, err error) {
	size := func(limit uint32) (size uint32) {
		if err = binary.Read(in, binary.BigEndian, &size); err == nil && size > limit {
			err = errLongRequest
		}
		return size
	}
	for count := size(maxWords); err == nil && count > 0; count-- {
		if length := size(maxWordBytes); err == nil {
			word := make([]byte, length)
			_, err = io.ReadFull(in, word)
			words = append(words, string(word))
		}
	}
	return words, err
}

func appendWords(out []byte, words []string) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(words)))
	for _, word := range words {
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(word))), word...)
	}
	return out
}
