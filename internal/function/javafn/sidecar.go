package javafn

import (
	"bufio"
	"context"
	"embed"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
)

//go:embed java/*.java java/pig/*.java
var pigSources embed.FS

//go:embed java/*.java java/hive/*.java
var hiveSources embed.FS

const (
	// exitGrace is how long an idle JVM has to run its shutdown hooks.
	exitGrace = 2 * time.Second
	// exitInterrupted is the status of a JVM that Ctrl-C ended.
	exitInterrupted = 130
	// headerBytes start each message: the number of its lane, and its size.
	headerBytes = 8
	// binderLane answers the questions that are asked outside a job. Workers have the lanes from 0 up.
	binderLane = -1
)

// sidecar is a JVM that runs Sidecar.java. All its lanes share one pipe each way.
type sidecar struct {
	requests *os.File
	kill     context.CancelFunc
	// exited is closed once the process has ended as code and failure say.
	exited  chan struct{}
	code    int
	failure error
	// lanes holds a *lane for each number that has been used.
	lanes sync.Map
}

// lane has one request under way at a time.
type lane struct {
	sync.Mutex
	// buffer belongs to the reader of the replies until it sends it on replied.
	buffer  []byte
	replied chan []byte
}

func (p *Pool) start() (*sidecar, error) {
	launch := jvm.Launch{
		Files: p.files, Sources: pigSources, Main: "sengi.udf.Sidecar", ClassPath: p.shared,
		Options: []string{"-XX:+UseSerialGC", "-Xms256m", "-XX:-OmitStackTraceInFastThrow"},
	}
	if p.set == jvm.Hive {
		launch.Sources = hiveSources
	}
	dir, err := p.workingDir()
	if err != nil {
		return nil, err
	}
	// The JVM outlasts the statement that starts it.
	ctx, kill := context.WithCancel(context.Background())
	defer context.AfterFunc(p.ctx, kill)()
	command, release, err := p.runtime.Command(ctx, launch)
	if err != nil {
		return nil, err
	}
	childReads, requests, err := os.Pipe()
	if err != nil {
		release()
		return nil, err
	}
	replies, childWrites, err := os.Pipe()
	if err != nil {
		release()
		return nil, errors.Join(err, childReads.Close(), requests.Close())
	}
	s, printed := &sidecar{requests: requests, kill: kill, exited: make(chan struct{})}, process.Shared(p.host.Stderr)
	command.Dir, command.Stdout, command.Stderr, command.Files = dir, printed, printed, []*os.File{childReads, childWrites}
	go s.dispatch(replies)
	go func() {
		s.code, s.failure = command.Run(ctx)
		release()
		for _, end := range []*os.File{childReads, childWrites, replies, requests} {
			end.Close()
		}
		close(s.exited)
	}()
	return s, nil
}

func (s *sidecar) dispatch(pipe io.Reader) {
	// A JVM that is ending by itself has a status to give.
	defer func() { time.AfterFunc(exitGrace, s.kill) }()
	replies := bufio.NewReader(pipe)
	for header := make([]byte, headerBytes); ; {
		if _, err := io.ReadFull(replies, header); err != nil {
			return
		}
		found, ok := s.lanes.Load(int(int32(binary.LittleEndian.Uint32(header))))
		size := int(int32(binary.LittleEndian.Uint32(header[4:])))
		if !ok || size < 2 {
			return
		}
		l := found.(*lane)
		l.buffer = slices.Grow(l.buffer[:0], size)[:size]
		if _, err := io.ReadFull(replies, l.buffer); err != nil {
			return
		}
		l.replied <- l.buffer
	}
}

func (s *sidecar) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

func (s *sidecar) close() {
	s.requests.Close()
	grace := time.AfterFunc(exitGrace, s.kill)
	<-s.exited
	grace.Stop()
}

// newRequest starts a message. The rows of a call follow its words.
func newRequest(words ...any) []byte { return appendBoxed(make([]byte, headerBytes), words) }

// exchange sends a request, and lends what Java answers to read. An exception comes back as an error about the class.
func (s *sidecar) exchange(ctx context.Context, number int, class string, request []byte, read func([]byte) error) error {
	if len(request) > math.MaxInt32-16 {
		return diag.Errorf("the arguments of one batch of calls of %s come to more than 2 GiB", class)
	}
	found, ok := s.lanes.Load(number)
	if !ok {
		found, _ = s.lanes.LoadOrStore(number, &lane{replied: make(chan []byte, 1)})
	}
	l := found.(*lane)
	l.Lock()
	defer l.Unlock()
	defer context.AfterFunc(ctx, s.kill)()
	binary.LittleEndian.PutUint32(request, uint32(number))
	binary.LittleEndian.PutUint32(request[4:], uint32(len(request)-headerBytes))
	// A File keeps writes apart. If the process has gone, its status says how.
	_, _ = s.requests.Write(request)
	select {
	case reply := <-l.replied:
		if succeeded := reply[1] != 0; succeeded {
			return read(reply[2:])
		}
		return thrown(class, reply[2:])
	case <-s.exited:
	}
	switch {
	case ctx.Err() != nil || s.code == exitInterrupted:
		return context.Canceled
	case s.failure != nil:
		return diag.Errorf("cannot run Java for %s: %w", class, s.failure)
	}
	return diag.Errorf("Java stopped with status %d while it ran %s", s.code, class)
}

func thrown(class string, report []byte) error {
	values, err := boxed(report, 1)
	if err != nil {
		return err
	}
	answer := Answer{values[0]}
	return diag.Errorf("%s failed: %s", class, answer.At(0).Text()).WithHint("%s", strings.TrimSpace(answer.At(1).Text()))
}
