package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

type execSource struct {
	*component.Config
	words              []string
	restart, logErrors bool
	throttle           time.Duration
	isUTF8             bool
}

func newExec(c *component.Config) component.Source {
	c.Tuning("batchSize batchTimeout")
	s := &execSource{
		Config: c, restart: c.Bool("restart", false), logErrors: c.Bool("logStdErr", false),
		throttle: c.Duration("restartThrottle", 10_000, time.Millisecond), isUTF8: c.Charset("charset") == nil,
	}
	command := c.Required("command")
	s.words = strings.Fields(command)
	if shell, ok := c.Lookup("shell"); ok {
		s.words = append(strings.Fields(shell), command)
	}
	return s
}

func (s *execSource) Open(ctx context.Context, out component.Output) (func(), error) {
	args, err := s.Process.Resolve(ctx, s.words)
	return func() {
		for ctx.Err() == nil {
			code, err := s.run(ctx, args, out)
			if ctx.Err() != nil {
				return
			}
			if s.Log.Error(err); !s.restart {
				s.Log.Info("The command exited with %d", code)
				return
			}
			s.Log.Info("Restarting in %dms, exit code %d", s.throttle.Milliseconds(), code)
			stoppable.Sleep(ctx, s.throttle)
		}
	}, err
}

func (s *execSource) run(ctx context.Context, args []string, out component.Output) (code int, err error) {
	// With any other stream, what a program leaves unread at its end would be dropped after a while.
	output, stdout, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	command := s.Process
	var tail process.Tail
	if command.Args, command.Stdin, command.Stdout, command.Tied, command.Group = args, nil, stdout, true, true; !s.logErrors {
		command.Stderr = &tail
	}
	var running sync.WaitGroup
	running.Go(func() {
		code, err = command.Run(ctx)
		stdout.Close()
	})
	failure := Stream(ctx, output, out, s.isUTF8)
	output.Close()
	if running.Wait(); code != 0 && ctx.Err() == nil && tail.String() != "" {
		s.Log.Warn("The command's last errors were:\n%s", tail.String())
	}
	return code, cmp.Or(failure, err)
}

// Stream pushes lines as they come. They end as for BufferedReader.readLine. If they are UTF-8, bytes that are malformed become U+FFFD.
func Stream(ctx context.Context, from io.Reader, out component.Output, isUTF8 bool) error {
	var events []component.Event
	coder, afterReturn := utf8Coder(), false
	return eachRead(from, component.MaxEventBytes, func(data []byte, atEnd bool) (rest []byte, err error) {
		for events = events[:0]; len(data) > 0; {
			if afterReturn {
				if afterReturn = false; data[0] == '\n' {
					data = data[1:]
					continue
				}
			}
			end := bytes.IndexAny(data, "\r\n")
			if end < 0 && !atEnd {
				break
			}
			line := data
			if data = nil; end >= 0 {
				line, data, afterReturn = line[:end], line[end+1:], line[end] == '\r'
			}
			if isUTF8 && !utf8.Valid(line) {
				line, _ = coder.Decode(nil, line)
			}
			events = append(events, component.Event{Body: line})
		}
		return data, pushAll(ctx, out, events)
	})
}

func pushAll(ctx context.Context, out component.Output, events []component.Event) error {
	for batch := range slices.Chunk(events, out.Most()) {
		if err := out.Push(ctx, batch, ""); err != nil {
			return err
		}
	}
	return nil
}

// eachRead passes on what has arrived, after the rest that the last call left, which must be shorter than limit.
func eachRead(from io.Reader, limit int, visit func(data []byte, atEnd bool) (rest []byte, err error)) error {
	for buffer := make([]byte, 0, 4096); ; {
		count, readErr := from.Read(buffer[len(buffer):cap(buffer)])
		filled, atEnd := len(buffer)+count == cap(buffer), errors.Is(readErr, io.EOF)
		rest, err := visit(buffer[:len(buffer)+count], atEnd)
		switch {
		case err != nil || atEnd:
			return err
		case readErr != nil:
			return readErr
		case len(rest) >= limit:
			return errLongLine()
		}
		// The buffer grows for a long line, and for a sender that keeps it full.
		if buffer = append(buffer[:0], rest...); len(buffer) == cap(buffer) || filled && cap(buffer) < readBytes {
			buffer = slices.Grow(buffer, 2*cap(buffer)-len(buffer))
		}
	}
}
