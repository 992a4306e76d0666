package scriptfn

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

//go:embed python/*.py
var pythonFiles embed.FS

const (
	// exitGrace is how long an idle interpreter has to finish its own work, such as closing files.
	exitGrace = 2 * time.Second
	// exitInterrupted is the status of a program that Ctrl-C ended.
	exitInterrupted = 130
)

const installPython2 = "Or install Python 2.7 or Jython: sengi looks for python2.7, python2 and jython on the PATH, or takes $SENGI_PYTHON."

// python is a process that runs sengi_worker.py for one library.
type python struct {
	library *Library
	pickler
	version string
	// guarded is set if Python 3 is checking the library as Python 2 code.
	guarded           bool
	requests, replies *os.File
	reader            *bufio.Reader
	buffer            []byte
	ctx               context.Context
	kill              context.CancelFunc
	// exited is closed once the process has ended with the status in code.
	exited chan struct{}
	code   int
}

// gate drops what a program writes before it is known to be a working Python.
type gate struct {
	to   io.Writer
	open atomic.Bool
}

func (g *gate) Write(data []byte) (int, error) {
	if !g.open.Load() {
		return len(data), nil
	}
	return g.to.Write(data)
}

var errNotPython = errors.New("this program is not a working Python")

// startPython compiles a library in a new process. If only that fails, it also returns the closed process.
// Only a main program gets the host's standard input and output.
func (p *Pool) startPython(library *Library, choice pythonChoice, main bool) (*python, error) {
	folder, err := p.pythonFolder()
	if err != nil {
		return nil, err
	}
	childReads, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, childWrites, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, childReads.Close(), requests.Close())
	}
	py := &python{library: library, requests: requests, replies: replies, reader: bufio.NewReader(replies), exited: make(chan struct{})}
	py.streaming = library.Language == StreamingPython
	py.ctx, py.kill = context.WithCancel(p.ctx)
	child, stderr := p.host, &gate{to: p.host.Stderr}
	child.Args = append(slices.Clip(choice.command), filepath.Join(folder, "python", "sengi_worker.py"))
	child.Files, child.Stderr, child.Tied = []*os.File{childReads, childWrites}, stderr, true
	if !main {
		child.Stdin, child.Stdout = nil, stderr
	}
	go func() {
		// A failure to start shows as the end of the replies.
		py.code, _ = child.Run(py.ctx)
		close(py.exited)
		childReads.Close()
		childWrites.Close()
		// A grandchild may still hold the pipe open.
		_ = replies.SetReadDeadline(time.Now().Add(exitGrace))
	}()
	hello, err := py.receive()
	if err != nil {
		py.close()
		return nil, errNotPython
	}
	stderr.open.Store(true)
	version := hello[1].(vector.Tuple)
	py.python2, py.version = version[0] == int32(2), fmt.Sprint(version[0], ".", version[1])
	guarded, err := py.ask("compile", library.Source.Name, raw(library.Source.Text), py.streaming, choice.audited)
	if py.guarded = guarded == true; err != nil {
		py.close()
	}
	return py, err
}

func (py *python) close() {
	py.requests.Close()
	grace := time.AfterFunc(exitGrace, py.kill)
	<-py.exited
	grace.Stop()
	py.kill()
	py.replies.Close()
}

func (py *python) send(message ...any) error {
	py.buffer = py.message(append(py.buffer[:0], 0, 0, 0, 0), message)
	if len(py.buffer) > math.MaxInt32 {
		return diag.Errorf("the arguments of one batch of calls come to more than 2 GiB")
	}
	binary.LittleEndian.PutUint32(py.buffer, uint32(len(py.buffer)-4))
	// If the process has gone, the reply says how.
	_, _ = py.requests.Write(py.buffer)
	return nil
}

func (py *python) receive() (vector.Tuple, error) {
	var header [4]byte
	_, err := io.ReadFull(py.reader, header[:])
	if size := int(binary.LittleEndian.Uint32(header[:])); err == nil {
		py.buffer = append(py.buffer[:0], make([]byte, size)...)
		_, err = io.ReadFull(py.reader, py.buffer)
	}
	if err != nil {
		if <-py.exited; py.ctx.Err() != nil || py.code == exitInterrupted {
			return nil, context.Canceled
		}
		return nil, diag.Errorf("Python stopped with status %d while it ran %s", py.code, py.library.Source.Name)
	}
	value, err := unmarshal(py.buffer)
	if message, ok := value.(vector.Tuple); ok && len(message) > 1 {
		return message, nil
	}
	return nil, diag.Errorf("cannot read what Python sent: %w", cmp.Or(err, errUnreadable))
}

// ask calls a method of the worker.
func (py *python) ask(request ...any) (any, error) {
	if err := py.send(request...); err != nil {
		return nil, err
	}
	reply, err := py.receive()
	if err != nil {
		return nil, err
	}
	return py.outcome(reply)
}

func (py *python) outcome(reply vector.Tuple) (any, error) {
	switch reply[0] {
	case "done":
		return reply[1], nil
	case "python2":
		return nil, diag.New(diag.Unsupported, "%s, and there is no Python 2 here", reply[3]).At(py.place(reply)).
			WithHint("%s\nOnce the whole file is Python 3, start it with #!/usr/bin/env python3.\n%s", reply[4], installPython2)
	case "raised":
		problem := diag.Errorf("%s", reply[3]).At(py.place(reply))
		if reply[4] != "" {
			problem.Hint = fmt.Sprintf("Traceback (most recent call last):\n%s", reply[4])
		}
		if regexp.MustCompile(`No module named '?(java|javax|org|com)\b`).MatchString(problem.Message) {
			problem.Hint += "Java's classes need Jython: install it, and set SENGI_PYTHON=jython."
		}
		return nil, problem
	}
	return nil, diag.Errorf("a function cannot run Pig scripts or file commands")
}

func (py *python) place(reply vector.Tuple) diag.Position {
	if file, line := reply[1].(string), int(reply[2].(int32)); file != py.library.Source.Name {
		return diag.Position{File: file, Line: line}
	}
	return py.library.Line(int(reply[2].(int32)))
}

func (py *python) load() ([]Function, error) {
	listed, err := py.ask("load")
	if err != nil {
		return nil, err
	}
	var functions []Function
	for _, entry := range listed.([]any) {
		f := entry.(vector.Tuple)
		functions = append(functions, Function{py.library, f[0].(string), f[1].(string), f[2].(string), int(f[3].(int32))})
	}
	return functions, nil
}

func (py *python) call(site *Site, rows arguments) ([]any, error) {
	results, err := py.ask("call", site.Name, rows)
	values, _ := results.([]any)
	return values, err
}

// OutputSchema returns the schema that the function declares, or that its schema function gives for these arguments.
func (s *Site) OutputSchema() (schema string, err error) {
	if s.SchemaFunction == "" {
		return s.Schema, nil
	}
	err = s.Library.pool.borrow(s.Library, func(borrowed interpreter) error {
		answer, err := borrowed.(*python).ask("schema", s.SchemaFunction, boxFields(s.Args))
		schema, _ = answer.(string)
		return err
	})
	return schema, err
}

func boxFields(fields []Field) (boxed []any) {
	for _, field := range fields {
		boxed = append(boxed, vector.Tuple{field.Name, field.Code, field.Declaration, boxFields(field.Members)})
	}
	return boxed
}

// RunMain runs a library as a program that drives Pig, and returns the status that it gave sys.exit.
// Serve answers the requests of sengi_embedded.py. Its errors are raised in the program, which may catch them.
func (p *Pool) RunMain(library *Library, args []string, serve func(request string, args []any) (any, error)) (int, error) {
	py, err := p.choosePython(library, true)
	if err != nil {
		return 0, err
	}
	defer py.close()
	var failures []error
	argv := make([]any, len(args))
	for i, arg := range args {
		argv[i] = javalike.FromUTF8OrLatin1([]byte(arg))
	}
	for message := (vector.Tuple{"main", argv}); ; {
		if err := py.send(message...); err != nil {
			return 0, err
		}
		request, err := py.receive()
		if err != nil {
			return 0, err
		}
		if request[0] == "raised" && request[5] != int32(0) {
			return 0, failures[request[5].(int32)-1]
		}
		if request[0] == "done" || request[0] == "raised" || request[0] == "python2" {
			status, err := py.outcome(request)
			code, _ := status.(int32)
			return int(code), err
		}
		answer, err := serve(request[0].(string), request[1:])
		if message = (vector.Tuple{"done", answer}); err != nil {
			failures = append(failures, err)
			message = vector.Tuple{"failed", int32(len(failures)), javalike.FromUTF8OrLatin1([]byte(err.Error()))}
		}
		if err := p.ctx.Err(); err != nil {
			return 0, err
		}
	}
}
