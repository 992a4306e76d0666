package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/service/hiveserver"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

// reachHiveServer connects to a URL's host only if that is this home's running server, or the settings list it. Otherwise it gives nil,
// and says so: the statements then run in this process. Even this machine's ports are left alone, since a cluster's server or a tunnel may have them.
func (inv *Invocation) reachHiveServer(ctx context.Context, url client.URL, options *hiveOptions) (*client.Connection, error) {
	for _, property := range options.properties {
		url.Properties = append(url.Properties, [2]string{property.Name, property.Value})
	}
	for _, variable := range options.variables {
		url.Variables = append(url.Variables, [2]string{variable.Name, variable.Value})
	}
	url.Port = cmp.Or(url.Port, hiveserver.Port)
	own, err := hiveserver.Find(inv.Settings.Home)
	given, isLocal := &inv.Settings.HiveServer, daemon.IsLocalName(url.Host)
	address := net.JoinHostPort(url.Host, strconv.Itoa(int(url.Port)))
	switch {
	case err != nil:
		return nil, err
	case own != nil && own.Answers(url.Host, url.Port):
		return inv.reachOwnHiveServer(ctx, url, own)
	case given.IsRemote(url.Host, url.Port):
		target, err := url.Target(inv.Path)
		if err != nil {
			return nil, err
		}
		return client.Connect(ctx, target)
	case own != nil && isLocal && (url.Port == hiveserver.Port || url.Port == hiveserver.HTTPPort):
		// The usual ports stand for those that the server has moved to.
		return inv.reachOwnHiveServer(ctx, url, own)
	case len(given.Remote) > 0 && !isLocal:
		return nil, diag.Errorf("the setting hiveserver_remote does not list %s", address).WithHint("Add it there to reach that server, or name localhost for sengi's own tables.")
	}
	fmt.Fprintf(inv.Stderr, "note: the statements run in this process, on sengi's own tables. To send them to a server at %s, set SENGI_HIVESERVER_REMOTE=%[1]s\n", address)
	return nil, nil
}

// reachOwnHiveServer logs in as the owner, whatever login a script has, unless that names one of the server's users.
// No other server is sent the secret.
func (inv *Invocation) reachOwnHiveServer(ctx context.Context, url client.URL, own *hiveserver.Own) (*client.Connection, error) {
	users, err := hiveserver.Users(inv.Settings.Home)
	if err != nil {
		return nil, err
	}
	target := client.Target{Address: own.Binary.String(), User: url.Settings["user"], Password: own.Secret, Configuration: url.Configuration()}
	if _, isNamed := users[target.User]; isNamed {
		target.Password = url.Settings["password"]
	}
	if own.Certificate != nil {
		target.TLS = client.Pinned(own.Certificate)
	}
	target.Configuration[wire.WorkingDirectory] = inv.Dir
	return client.Connect(ctx, target)
}

// remoteSession is a hivesession.Session on a server, as a shell uses one.
type remoteSession struct {
	*client.Connection
	inv     *Invocation
	results hivesession.Receiver
	// progress takes the lines of a statement's log that are not warnings.
	progress func(line string)
	quit     bool
}

// RunCommand reports a failure, and returns the exit code.
func (s *remoteSession) RunCommand(ctx context.Context, command *syntax.Command) int {
	if word, _ := command.ShellWord(true); word == "quit" || word == "exit" {
		s.quit = true
		return 0
	}
	err := s.Execute(ctx, command.Text, s.results, func(line string) {
		if strings.HasPrefix(line, wire.Progress) {
			s.progress(line)
		} else {
			fmt.Fprintln(s.inv.Stderr, line)
		}
	})
	at := command.Whole()
	if failure, ok := errors.AsType[*hive.Failure](hive.Failed(hive.TaskFailed, diag.Position{File: at.File, Line: at.Line}, err)); ok {
		return s.inv.Fail(failure, cmp.Or(int(failure.Code)&0xff, 1))
	}
	return 0
}

func (s *remoteSession) Done() bool { return s.quit }

func (s *remoteSession) Inquire(ctx context.Context, q hivesession.Inquiry) error {
	return s.Connection.Inquire(ctx, q, s.results)
}

// ask gives the first line of a statement's result, or "".
func (s *remoteSession) ask(statement string) string {
	var lines client.Lines
	// A server that cannot answer will fail the next statement too.
	_ = s.Execute(s.inv.Context, statement, &lines, nil)
	return append(lines, "")[0]
}

func (s *remoteSession) variable(name string) (string, bool) {
	return strings.CutPrefix(s.ask("set "+name), name+"=")
}

func (s *remoteSession) Database() string { return s.ask("select current_database()") }

// Substitute asks the server for each variable.
func (s *remoteSession) Substitute(command *syntax.Command) (*syntax.Command, error) {
	return command.Substitute(func(name string) (string, bool) {
		if !strings.Contains(name, ":") {
			name = "hivevar:" + name
		}
		return s.variable(name)
	})
}

func (s *remoteSession) Suggest(context.Context, string) (int, []string) { return 0, nil }

// remoteShell is Hive's own shell, with its statements run by a server.
type remoteShell struct {
	remoteSession
	silent, verbose bool
	out             *bufio.Writer
	// header and ignoreErrors follow the session's properties.
	header, ignoreErrors bool
	rows, sourcing       int
}

// runRemoteHive reports whether there was a server to run on.
func runRemoteHive(inv *Invocation, options *hiveOptions) (code int, ran bool) {
	port, err := strconv.ParseUint(cmp.Or(options.port, "0"), 10, 16)
	if err != nil {
		return inv.Fail(diag.Errorf("-p takes a port, and not %q", options.port), hiveExitBadOption), true
	}
	url := client.URL{Host: cmp.Or(options.host, "localhost"), Port: uint16(port), Database: options.database}
	connection, err := inv.reachHiveServer(inv.Context, url, options)
	if err != nil {
		return inv.Fail(err, hiveExitBadOption), true
	} else if connection == nil {
		return 0, false
	}
	defer connection.Close()
	shell := &remoteShell{silent: true, out: bufio.NewWriterSize(inv.Stdout, 64<<10)}
	shell.remoteSession = remoteSession{Connection: connection, inv: inv, results: shell, progress: func(string) {}}
	shell.followProperties()
	if code := options.runFirstFiles(inv, shell); code != 0 || shell.Done() {
		return code, true
	}
	shell.silent, shell.verbose = options.silent, options.verbose
	return options.runScript(inv, shell), true
}

func (s *remoteShell) followProperties() {
	for name, flag := range map[string]*bool{"hive.cli.print.header": &s.header, "hive.cli.errors.ignore": &s.ignoreErrors} {
		value, _ := s.variable(name)
		*flag = strings.EqualFold(value, "true")
	}
}

func (s *remoteShell) Prompt() string { return "hive> " }

func (s *remoteShell) Run(ctx context.Context, script *diag.Source) (code int) {
	for command := range syntax.Commands(script) {
		if code = s.run(ctx, command); s.quit || code != 0 && (!s.ignoreErrors || ctx.Err() != nil) {
			break
		}
	}
	return code
}

func (s *remoteShell) run(ctx context.Context, command *syntax.Command) int {
	if s.verbose {
		fmt.Fprintln(s.inv.Stdout, command.Text)
	}
	word, _ := command.ShellWord(true)
	if word == "!" || word == "source" {
		code, err := s.runHere(ctx, command)
		if err != nil {
			return s.inv.Fail(diag.Locate(err, command.Whole()), 1)
		}
		return code
	}
	header, started := s.header, time.Now()
	s.rows, s.header = 0, header && word == ""
	code := s.RunCommand(ctx, command)
	s.header = header
	if err := s.out.Flush(); err != nil && code == 0 {
		return s.inv.Fail(err, 1)
	}
	if word == "set" || word == "reset" {
		s.followProperties()
	} else if word == "" && code == 0 && !s.silent {
		fetched := map[bool]string{true: fmt.Sprintf(", Fetched: %d row(s)", s.rows)}[s.rows > 0]
		fmt.Fprintf(s.inv.Stderr, "OK\nTime taken: %.3f seconds%s\n", time.Since(started).Seconds(), fetched)
	}
	return code
}

// runHere runs ! or source, whose programs and files are the client's.
func (s *remoteShell) runHere(ctx context.Context, command *syntax.Command) (int, error) {
	const maxDepth = 32
	command, err := s.Substitute(command)
	if err != nil {
		return 0, err
	}
	word, rest := command.ShellWord(false)
	if word == "!" {
		return hiveConfig(s.inv, nil).RunProgram(ctx, rest)
	} else if s.sourcing == maxDepth {
		return 0, diag.Errorf("source commands are nested more than %d deep", maxDepth).WithHint("Look for a script that sources itself.")
	}
	script, err := s.inv.readHiveScript(rest)
	if err != nil {
		return 0, err
	}
	s.sourcing++
	defer func() { s.sourcing-- }()
	return s.Run(ctx, script), nil
}

// Columns is for hivesession.Receiver.
func (s *remoteShell) Columns(columns []hivesession.Column) error {
	if !s.header {
		return nil
	}
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	_, err := io.WriteString(s.out, strings.Join(names, "\t")+"\n")
	return err
}

// Row is for hivesession.Receiver.
func (s *remoteShell) Row(fields [][]byte) error {
	s.rows++
	_, err := s.out.Write(append(client.AppendLine(s.out.AvailableBuffer(), fields), '\n'))
	return err
}
