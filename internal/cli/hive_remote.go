package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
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
		if refusal := inv.Settings.MayWrite("send changes to the HiveServer2", address); refusal != nil {
			target.Guard = func(statement string) error {
				if jdbc.OnlyReads(statement, "FROM", "USE", "SET", "RESET", "ADD", "LIST") {
					return nil
				}
				return refusal
			}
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
	if err = cmp.Or(err, daemon.CheckShadows(inv.Settings, hiveserver.Name)); err != nil {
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
