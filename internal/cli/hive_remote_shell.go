package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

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
