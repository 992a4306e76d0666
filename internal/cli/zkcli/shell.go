// Package zkcli is ZooKeeper's shell. Its results and messages are the original's, since scripts read them.
package zkcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/connector/zookeeper"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

// Shell is one run of zkCli.sh.
type Shell struct {
	Stdout, Stderr io.Writer
	// Resolve turns the servers that the user names into those to dial.
	Resolve func(servers string) (string, error)
	// Guard, if set, may refuse changes to the servers that Resolve gave.
	Guard func(address string) error
	// ExitCode is that of the last command.
	ExitCode int

	servers string
	address string
	timeout time.Duration
	client  *zookeeper.Client
	history []string
	done    bool

	// printing guards the streams and quiet, since events arrive at any time.
	printing sync.Mutex
	quiet    bool
}

// Start reads the options and connects. It returns the command that follows the options, if any.
func (s *Shell) Start(ctx context.Context, args []string, usualServers string) (command []string, err error) {
	known := func(option string) bool {
		return slices.Contains([]string{"-server", "-timeout", "-r", "-waitforconnection", "-client-configuration"}, option)
	}
	for s.servers = usualServers; len(args) > 0; args = args[1:] {
		option := settings.PlainOption(args[0], known)
		if !strings.HasPrefix(option, "-") {
			break
		}
		switch {
		case option == "-r", option == "-waitforconnection":
			continue
		case option == "-client-configuration":
			return nil, diag.New(diag.Unsupported, "zkCli.sh -client-configuration").WithHint("sengi's client has no TLS and no SASL.")
		case !known(option):
			return nil, diag.Errorf("unknown option %s", option).WithHint(usage)
		case len(args) < 2:
			return nil, diag.Errorf("%s needs a value", option).WithHint(usage)
		}
		if args = args[1:]; option == "-server" {
			s.servers = args[0]
		} else if millis, err := strconv.ParseUint(args[0], 10, 31); err == nil {
			s.timeout = time.Duration(millis) * time.Millisecond
		} else {
			return nil, diag.Errorf("-timeout needs a number of milliseconds, not %q", args[0])
		}
	}
	s.print("Connecting to %s", s.servers)
	if len(args) == 0 {
		s.print("Welcome to ZooKeeper!")
	}
	return args, s.connect(ctx, s.servers)
}

const usage = "Usage: zkCli.sh [-server host:port] [-timeout milliseconds] [command]"

func (s *Shell) connect(ctx context.Context, servers string) error {
	address, err := s.Resolve(servers)
	if err != nil {
		return err
	}
	if s.client != nil {
		s.client.Close()
	}
	client, err := zookeeper.Dial(ctx, address, zookeeper.Options{Timeout: s.timeout, OnEvent: s.printEvent})
	if err == nil {
		s.servers, s.address, s.client = servers, address, client
	}
	return err
}

// Close ends the session without a word. Unless the user quit, it is left to expire as the original leaves it,
// so that the next command of a script still finds its ephemeral nodes.
func (s *Shell) Close() {
	if s.setQuiet(true); s.client != nil {
		s.client.Abandon()
	}
}

func (s *Shell) setQuiet(quiet bool) {
	s.printing.Lock()
	defer s.printing.Unlock()
	s.quiet = quiet
}

func (s *Shell) print(format string, args ...any) {
	s.printing.Lock()
	defer s.printing.Unlock()
	fmt.Fprintf(s.Stdout, format+"\n", args...)
}

func (s *Shell) remark(format string, args ...any) {
	s.printing.Lock()
	defer s.printing.Unlock()
	fmt.Fprintf(s.Stderr, format+"\n", args...)
}

func (s *Shell) printEvent(event zookeeper.Event) {
	kind := map[wire.EventType]string{
		wire.None: "None", wire.NodeCreated: "NodeCreated", wire.NodeDeleted: "NodeDeleted",
		wire.NodeDataChanged: "NodeDataChanged", wire.NodeChildrenChanged: "NodeChildrenChanged",
	}[event.Type]
	state := map[wire.State]string{
		wire.StateConnected: "SyncConnected", wire.StateDisconnected: "Disconnected", wire.StateAuthFailed: "AuthFailed",
		wire.StateClosed: "Closed", wire.StateExpired: "Expired",
	}[event.State]
	if event.Type == wire.None {
		event.Path = "null"
	}
	s.announce(state, kind, event.Path, event.Zxid)
}

func (s *Shell) announce(state, kind, path string, zxid int64) {
	s.printing.Lock()
	defer s.printing.Unlock()
	if !s.quiet {
		fmt.Fprintf(s.Stdout, "\nWATCHER::\n\nWatchedEvent state:%s type:%s path:%s zxid: %d\n", state, kind, path, zxid)
	}
}

func (s *Shell) stateName() string {
	switch s.client.State() {
	case wire.StateConnected:
		return "CONNECTED"
	case wire.StateDisconnected:
		return "CONNECTING"
	case wire.StateAuthFailed:
		return "AUTH_FAILED"
	}
	return "CLOSED"
}

// Prompt shows the servers, the session's state and the number of the next command.
func (s *Shell) Prompt() string {
	return fmt.Sprintf("[zk: %s(%s) %d] ", s.servers, s.stateName(), len(s.history))
}

// RunLine runs a typed command, and reports whether it was the last.
func (s *Shell) RunLine(ctx context.Context, line string) (done bool) {
	if words := splitWords(line); len(words) > 0 {
		s.history = append(s.history, strings.TrimRight(line, "\r\n"))
		s.Run(ctx, words)
	}
	return s.done
}

// ForHistory is what is kept of a line between runs: nothing, if it holds a password.
func ForHistory(line string) string {
	if strings.Contains(line, "addauth") || strings.Contains(line, "auth:") {
		return ""
	}
	return strings.TrimSpace(line)
}

// splitWords cuts at blanks. A word that starts with a quote runs to the next such quote, and there are no escapes.
func splitWords(line string) (words []string) {
	const blanks = " \t\r\n\f\v"
	for {
		if line = strings.TrimLeft(line, blanks); line == "" {
			return words
		}
		if quote := line[:1]; quote == `"` || quote == "'" {
			if word, rest, closed := strings.Cut(line[1:], quote); closed {
				words, line = append(words, word), rest
			} else {
				line = line[1:]
			}
			continue
		}
		end := strings.IndexAny(line+" ", blanks)
		words, line = append(words, line[:end]), line[end:]
	}
}

// Run runs one command, and prints what went wrong with it.
func (s *Shell) Run(ctx context.Context, words []string) {
	before := s.ExitCode
	s.ExitCode = 0
	all := commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == words[0] })
	if at < 0 {
		s.remark(usage)
		for _, c := range all {
			s.remark("\t%s %s", c.name, c.syntax)
		}
		s.remark("Command not found: Command not found %s", words[0])
		s.ExitCode = 127
		return
	}
	if state := s.stateName(); !all[at].offline && (state == "CLOSED" || state == "AUTH_FAILED") {
		s.print("Not connected")
		return
	}
	call, err := all[at].parse(words[1:])
	if err == nil && s.Guard != nil && all[at].changes() {
		err = s.Guard(s.address)
	}
	if err == nil {
		err = all[at].run(s, ctx, call)
	}
	if err != nil {
		s.report(err)
		s.ExitCode = 1
	} else if s.done {
		s.ExitCode = before
	}
}

func (s *Shell) report(err error) {
	var refusal *zookeeper.PathError
	var own *diag.Error
	switch {
	case errors.As(err, &own):
		s.printing.Lock()
		defer s.printing.Unlock()
		diag.Print(s.Stderr, err)
		return
	case errors.As(err, &refusal):
		if words, ok := map[wire.Code]string{
			wire.NoNode: "Node does not exist:", wire.NoChildrenForEphemerals: "Ephemerals cannot have children:", wire.NodeExists: "Node already exists:",
			wire.NotEmpty: "Node not empty:", wire.InvalidACL: "Acl is not valid :", wire.NoAuth: "Insufficient permission :",
			wire.BadArguments: "Arguments are not valid :", wire.BadVersion: "version No is not valid :",
		}[refusal.Code]; ok {
			s.remark("%s %s", words, refusal.Path)
			return
		}
	}
	s.remark("%v", err)
}

// Suggest completes a command's name or a node's path.
func (s *Shell) Suggest(ctx context.Context, typed string) (length int, choices []string) {
	word := typed[strings.LastIndexByte(typed, ' ')+1:]
	if strings.HasPrefix(word, "/") {
		parent, _ := wire.Split(word)
		names, _, _ := s.client.Children(ctx, parent, false)
		for _, name := range names {
			choices = append(choices, wire.Join(parent, name))
		}
	} else if word == typed {
		for _, c := range commands() {
			choices = append(choices, c.name)
		}
	}
	slices.Sort(choices)
	return len(word), slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, word) })
}
