// Package action runs the actions of Oozie's workflows: most in this process, through sengi's own tools.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// Tools reaches sengi's commands.
type Tools interface {
	// Env is the environment of a child program that finds those commands on its PATH, with these settings.
	Env() (process.Env, error)
	// Run runs a command, such as pig, in this process, and returns its exit code.
	Run(env mapreduce.Environment, name string, args []string) int
}

// Runner implements workflow.Actions.
type Runner struct {
	Tools Tools
	// Dir is the folder where the command was given.
	Dir string

	once sync.Once
	// slots bounds the jobs that run at once, since each plans on all the threads and all the memory.
	slots chan struct{}
}

// The codes of Oozie that several actions share.
const (
	codeNotFound   appfile.Code = "JA008"
	codeIO         appfile.Code = "JA009"
	codeInvalid    appfile.Code = "JA010"
	codeFailed     appfile.Code = "JA018"
	codeExpression appfile.Code = "EL_ERROR"
)

// attempt is a call with all that it runs in.
type attempt struct {
	*workflow.Call
	// Environment has the job's user, and the action's name node as its default file system.
	mapreduce.Environment
	tools Tools
	// said keeps the end of what the action's tool has printed on standard error.
	said    process.Tail
	outcome workflow.Outcome
}

// Run implements workflow.Actions.
func (r *Runner) Run(ctx context.Context, call *workflow.Call) workflow.Outcome {
	a := &attempt{Call: call, tools: r.Tools}
	a.Context, a.Host = ctx, process.Command{Dir: r.Dir, Stdout: call.Log, Stderr: process.Shared(io.MultiWriter(call.Log, &a.said))}
	err := a.loadSettings()
	if err == nil {
		err = r.inSlot(a)
	}
	if err == nil {
		return a.outcome
	}
	code := cmp.Or(appfile.CodeOf(err), codeIO)
	if code == codeIO && errors.Is(err, fs.ErrNotExist) {
		code = codeNotFound
	}
	failure := diag.From(err)
	if ctx.Err() == nil && (failure.Hint != "" || failure.Position.File != "") {
		diag.Print(call.Log, failure.At(diag.Position{File: failure.Position.File, Line: failure.Position.Line}))
	}
	return workflow.Outcome{
		ExternalID: a.outcome.ExternalID, ExternalStatus: cmp.Or(a.outcome.ExternalStatus, string(workflow.Error)), Fatal: code == codeInvalid || code == codeExpression,
		ErrorCode: string(code), ErrorMessage: secret.Hide(strings.TrimPrefix(failure.Message, string(code)+": ")),
	}
}

// inSlot runs the attempt, after waiting for a slot if it needs one. A user's program needs none, since it may wait for another action.
func (r *Runner) inSlot(a *attempt) error {
	const leastSlots = 4
	if slices.Contains([]string{"pig", "hive", "hive2", "map-reduce", "spark"}, a.Element.Name) {
		r.once.Do(func() { r.slots = make(chan struct{}, max(leastSlots, a.Settings.Threads)) })
		select {
		case r.slots <- struct{}{}:
			defer func() { <-r.slots }()
		case <-a.Context.Done():
			return a.Context.Err()
		}
	}
	return a.run()
}

func (a *attempt) run() (err error) {
	files := storage.New(a.Settings, a.Host.Dir, io.Discard).Reach(drivers.All())
	defer func() { err = errors.Join(err, files.Close()) }()
	a.Storage = files
	switch a.Element.Name {
	case "fs":
		return a.atOnce(a.fs)
	case "email":
		return a.atOnce(a.email)
	case "ssh":
		return a.atOnce(a.ssh)
	case "pig":
		return a.launch((*launch).pig)
	case "hive":
		return a.launch((*launch).hive)
	case "hive2":
		return a.launch((*launch).hive2)
	case "sqoop":
		return a.launch((*launch).sqoop)
	case "distcp":
		return a.launch((*launch).distcp)
	case "shell":
		return a.launch((*launch).shell)
	case "java":
		return a.launch((*launch).java)
	case "map-reduce":
		return a.launch((*launch).mapReduce)
	case "spark":
		return a.launch((*launch).spark)
	}
	return a.Element.Errorf("E0802", "there is no action <%s>", a.Element.Name)
}

// atOnce runs an action that Oozie's server does itself, with no launcher.
func (a *attempt) atOnce(action func() error) error {
	err := action()
	if a.outcome.ExternalID = "-"; err == nil {
		a.outcome.ExternalStatus = string(workflow.OK)
	}
	return err
}

func (a *attempt) loadSettings() (err error) {
	if a.Host.Env, err = a.tools.Env(); err != nil {
		return err
	}
	if user := a.App.User(); user != "" {
		a.Host.Env = a.Host.Env.With("HADOOP_USER_NAME=" + user)
	}
	if nameNode := a.text("name-node"); strings.Contains(nameNode, ":/") {
		a.Host.Env = a.Host.Env.With("SENGI_FS=" + nameNode)
	}
	if a.Settings, err = settings.Load(settings.Sources{Getenv: a.Host.Env.Get, Dir: a.Host.Dir}); err != nil {
		return err
	}
	if strings.HasPrefix(a.Settings.FS, "hdfs:") && len(a.Settings.Mounts)+len(a.Settings.Remotes) == 0 {
		// Any host means the sandbox, and each program would say so.
		a.Settings.FS, a.Host.Env = "hdfs:///", a.Host.Env.With("SENGI_FS=hdfs:///")
	}
	return nil
}

// text is the value of one of the action's elements, or "".
func (a *attempt) text(name string) string { return a.Element.Child(name).Value() }

// id is the action's own, as Oozie forms it.
func (a *attempt) id() string { return a.JobID + "@" + a.Node }

// tool runs one of sengi's commands.
func (a *attempt) tool(name string, args ...string) error {
	return a.exited(name, a.tools.Run(a.Environment, name, args))
}

// exited turns an exit code into an error that quotes the program's last complaint.
func (a *attempt) exited(program string, code int) error {
	if code == 0 {
		return nil
	}
	return appfile.Errorf(codeFailed, "%s ended with exit code %d%s", program, code, a.complaint())
}

// complaint is the last of sengi's own error messages that the action printed, or else its last line, after a colon.
func (a *attempt) complaint() string {
	const longest = 500
	var last, lastError string
	for line := range strings.Lines(a.said.String()) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "at ") && !strings.HasPrefix(line, "... ") {
			last = line
		}
		for _, kind := range []diag.Kind{diag.UserError, diag.BadData, diag.Unsupported} {
			if strings.Contains(line, kind.String()+": ") {
				lastError = line
			}
		}
	}
	if last == "" {
		return ""
	}
	return fmt.Sprintf(": %.*s", longest, cmp.Or(lastError, last))
}

// maxCaptured is far above Oozie's default of 2 KB, which sites raise.
const maxCaptured = 1 << 20

// captured collects output, and drops what passes the limit.
type captured struct{ content []byte }

func (c *captured) Write(data []byte) (int, error) {
	c.content = append(c.content, data[:min(len(data), maxCaptured+1-len(c.content))]...)
	return len(data), nil
}

// runProgram runs a command that nothing it starts will outlive. With <capture-output>, its standard output is the action's data.
func (a *attempt) runProgram(command process.Command) (code int, err error) {
	var output captured
	if a.captures() {
		command.Stdout = io.MultiWriter(&output, command.Stdout)
	}
	command.Tied, command.Group = true, true
	if code, err = command.Run(a.Context); err != nil || code != 0 || !a.captures() {
		return code, err
	}
	return 0, a.setData(output.content)
}

func (a *attempt) captures() bool { return a.Element.Child("capture-output") != nil }

func (a *attempt) setData(output []byte) error {
	if len(output) > maxCaptured {
		return appfile.Errorf(codeFailed, "the captured output exceeds its limit of %d MiB", maxCaptured>>20)
	}
	properties, err := settings.ParseProperties(diag.NewSource("the captured output", string(output)))
	if err != nil {
		return coded(codeFailed, err)
	}
	a.outcome.Data = map[string]string{}
	for _, property := range properties {
		a.outcome.Data[property.Key] = property.Value
	}
	return nil
}

// coded gives an error one of Oozie's codes, and keeps its place and its hint. Nil stays nil.
func coded(code appfile.Code, err error) error {
	if err == nil || appfile.CodeOf(err) != "" {
		return err
	}
	failure := diag.From(err)
	return appfile.Errorf(code, "%s", failure.Message).At(failure.Position).WithHint("%s", failure.Hint)
}
