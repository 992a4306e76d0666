// Package scriptfn calls users' functions that are written in another language, a batch of rows at a time.
//
// Values cross in their boxed forms. Any language can join by implementing interpreter.
package scriptfn

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
)

// The languages, by the names that REGISTER gives them.
const (
	Jython          = "jython"
	StreamingPython = "streaming_python"
	JavaScript      = "javascript"
)

// Library is a file of functions.
type Library struct {
	Language string
	Source   *diag.Source
	// Command, if set, starts the interpreter.
	Command string

	pool *Pool
	idle []interpreter
}

// Line is the position of one line of the file.
func (l *Library) Line(number int) diag.Position {
	start := 0
	for line := range strings.Lines(l.Source.Text) {
		if number--; number == 0 {
			return l.Source.Position(start+len(line)-len(strings.TrimLeft(line, " \t")), start+len(line))
		}
		start += len(line)
	}
	return diag.Position{File: l.Source.Name}
}

// Function is one of a library's. It declares its result by a schema's text, by the name of a function that gives one, or not at all.
type Function struct {
	Library                      *Library
	Name, Schema, SchemaFunction string
	Line                         int
}

// interpreter holds one library's state. It serves one caller at a time.
type interpreter interface {
	// load runs the file, and comes before any call.
	load() ([]Function, error)
	// call returns a function's result for each row.
	call(site *Site, rows arguments) ([]any, error)
	close()
}

// Pool starts interpreters as workers need them. A job with one worker has one for each library, so a function's state is as in one task.
type Pool struct {
	host         process.Command
	pythonFolder func() (string, error)

	// pythons holds the choice that was made for each file, and broken the programs that turned out not to be Python.
	pythons, broken sync.Map

	// ctx ends the interpreters that are started under it.
	ctx       context.Context
	mutex     sync.Mutex
	libraries []*Library
	sites     []*Site
}

// NewPool starts nothing. Interpreters get the host's environment, directory and streams.
func NewPool(host process.Command, scratchDir func() (string, error)) *Pool {
	return &Pool{host: host, ctx: context.Background(), pythonFolder: sync.OnceValues(func() (string, error) {
		folder, err := scratchDir()
		if err == nil {
			folder, err = os.MkdirTemp(folder, "scripts")
		}
		if err != nil {
			return "", err
		}
		if err := os.CopyFS(folder, pythonFiles); err != nil {
			return "", err
		}
		return folder, os.WriteFile(filepath.Join(folder, "python", "sengi_audit.py"), []byte(process.PythonAudit), 0o600)
	})}
}

// Begin ties the interpreters that are started from now on to a context. The caller must Reset the pool afterwards.
func (p *Pool) Begin(ctx context.Context) { p.ctx = ctx }

// Reset ends every interpreter, so that the next job starts afresh. No call may be under way.
func (p *Pool) Reset() {
	var closing sync.WaitGroup
	for _, library := range p.libraries {
		for _, idle := range library.idle {
			closing.Go(idle.close)
		}
		library.idle = nil
	}
	closing.Wait()
}

// Register runs a file and lists its functions.
func (p *Pool) Register(library *Library) ([]Function, error) {
	started, functions, err := p.start(library)
	if err == nil {
		library.pool, library.idle = p, []interpreter{started}
		p.libraries = append(p.libraries, library)
	}
	return functions, err
}

// Adopt lets a binder call the functions of a file that is never run.
func (p *Pool) Adopt(library *Library) { library.pool = p }

func (p *Pool) start(library *Library) (started interpreter, functions []Function, err error) {
	if library.Language == JavaScript {
		started, err = startJavaScript(p.ctx, library, p.host.Stderr)
	} else {
		started, err = p.choosePython(library, false)
	}
	if err != nil {
		return nil, nil, err
	}
	if functions, err = started.load(); err != nil {
		started.close()
	}
	return started, functions, err
}

// borrow lends an interpreter that no one else is using. One that fails is not used again.
func (p *Pool) borrow(library *Library, use func(interpreter) error) (err error) {
	var borrowed interpreter
	p.mutex.Lock()
	if last := len(library.idle) - 1; last >= 0 {
		borrowed, library.idle = library.idle[last], library.idle[:last]
	}
	p.mutex.Unlock()
	if borrowed == nil {
		if borrowed, _, err = p.start(library); err != nil {
			return err
		}
	}
	if err := use(borrowed); err != nil {
		borrowed.close()
		return err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	library.idle = append(library.idle, borrowed)
	return nil
}
