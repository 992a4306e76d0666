package beeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

const help = `!connect URL       connect, perhaps with a NAME and a PASSWORD; jdbc:hive2:// needs no server
!reconnect         start a fresh session
!close, !list      end the connection, or show it
!tables [PATTERN]  list tables; % and _ are wildcards
!columns TABLE     list a table's columns; also !describe
!set [NAME VALUE]  show Beeline's settings, or change one
!outputformat F    table, vertical, csv2, tsv2, dsv, csv, tsv, xmlattr, xmlelements, json or jsonfile
!nullemptystring B print null as nothing
!run FILE          run a script
!record [FILE]     start or stop copying results to a file
!sh COMMAND        run a program
!sql STATEMENT     run a statement
!quit              leave; also !exit and !done`

const (
	commandNames = "autocommit brief close closeall columns connect describe done exit help isolation list nullemptystring open outputformat quit " +
		"reconnect record rehash run set sh sql tables verbose"
	refusedCommands = "addlocaldriverjar addlocaldrivername all batch call commit dbinfo delimiter dropall exportedkeys go history importedkeys indexes " +
		"manual metadata nativesql primarykeys procedures properties rollback save scan script typeinfo"
)

func commandsStartingWith(start string) []string {
	return slices.DeleteFunc(strings.Fields(commandNames), func(name string) bool { return !strings.HasPrefix(name, start) })
}

// ErrReported is a failure that has been printed.
var ErrReported = errors.New("the command failed")

func reported(ok bool) error {
	if ok {
		return nil
	}
	return ErrReported
}

// command runs a line that starts with !. Any start of a name will do, if only one has it.
func (s *Shell) command(ctx context.Context, line string, at diag.Position) bool {
	line = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(line, "!"), ";"))
	name := strings.Fields(line + " help")[0]
	rest := strings.TrimSpace(strings.TrimPrefix(line, name))
	if name = strings.ToLower(name); name == "?" {
		name = "help"
	}
	if strings.Contains(rest, "jdbc:") || strings.HasPrefix("connect", name) || name == "open" { //nolint:gocritic // Any start of a command names it.
		// The line may hold a password, which no message may quote.
		at = diag.Position{File: at.File, Line: at.Line}
	}
	var err error
	switch names := commandsStartingWith(name); {
	case slices.Contains(strings.Fields(refusedCommands), name):
		err = diag.New(diag.Unsupported, "sengi's beeline does not have !%s", name)
	case len(names) == 0:
		err = diag.Errorf("there is no command !%s", name).WithHint("!help lists them. To run a program, write !sh %s.", name)
	case len(names) > 1 && names[0] != name:
		err = diag.Errorf("!%s could be any of: %s", name, strings.Join(names, ", "))
	default:
		err = s.dispatch(ctx, names[0], rest)
	}
	return !errors.Is(err, ErrReported) && s.succeeded(diag.Locate(err, at))
}

func (s *Shell) dispatch(ctx context.Context, name, rest string) error {
	first := strings.Trim(strings.Fields(rest + ` ""`)[0], `"'`)
	if first == "" && slices.Contains([]string{"connect", "open", "columns", "describe", "outputformat", "nullemptystring", "run", "sh", "sql"}, name) {
		return diag.Errorf("!%s needs an argument", name).WithHint("!help lists the commands.")
	}
	switch name {
	case "quit", "done", "exit":
		s.quit = true
	case "help":
		return s.print(help)
	case "connect", "open":
		var login []string
		for _, word := range strings.Fields(rest)[1:] {
			login = append(login, strings.Trim(word, `"'`))
		}
		return s.connect(ctx, first, login...)
	case "reconnect":
		return s.connect(ctx, cmp.Or(s.url, client.Scheme))
	case "close", "closeall":
		s.disconnect()
	case "list":
		if s.session == nil {
			return errNoConnection()
		}
		return s.print(" #0  open     " + strings.TrimPrefix(s.connection(), "0: "))
	case "outputformat", "nullemptystring":
		return s.Set(name, first)
	case "set":
		return s.setCommand(rest)
	case "run":
		return reported(s.RunFile(ctx, strings.Trim(rest, `"'`), false))
	case "sql":
		return reported(s.RunScript(ctx, diag.NewSource("!sql", rest), false))
	case "record":
		return s.toggleRecord(first)
	case "sh", "tables", "columns", "describe":
		return s.inSession(ctx, name, rest)
	}
	// The others, such as !autocommit and !verbose, change nothing here.
	return nil
}

func (s *Shell) print(text string) error {
	s.printer.line(text)
	return s.printer.out.Flush()
}

func (s *Shell) setCommand(rest string) error {
	words := strings.Fields(rest)
	switch len(words) {
	case 0:
		return s.print(strings.Join(s.lines(), "\n"))
	case 2:
		known, err := s.set(words[0], strings.Trim(words[1], `"'`))
		if !known {
			return diag.Errorf("Beeline has no setting %s", words[0]).WithHint("!set lists them. Hive's own are changed by SET name=value;")
		}
		return err
	}
	return diag.Errorf("!set takes a name and a value")
}

func (s *Shell) inSession(ctx context.Context, name, rest string) (err error) {
	if name == "sh" {
		code, err := s.RunProgram(ctx, rest)
		return cmp.Or(err, reported(code == 0))
	}
	if s.session == nil {
		return errNoConnection()
	}
	ok := s.showing(func() bool {
		if name == "tables" || name == "describe" && rest == "tables" {
			err = s.session.Inquire(ctx, hivesession.Inquiry{Subject: hivesession.Tables, Name: cmp.Or(strings.TrimPrefix(rest, "tables"), "%")})
		} else {
			err = s.session.Inquire(ctx, hivesession.Inquiry{Subject: hivesession.Columns, Name: rest})
		}
		return err == nil
	})
	return cmp.Or(err, reported(ok))
}

func (s *Shell) toggleRecord(name string) (err error) {
	if s.record != nil {
		s.printer.out.Reset(s.Stdout)
		err, s.record = s.record.Close(), nil
		s.inform("Recording stopped.")
		return err
	}
	if name == "" {
		return diag.Errorf("!record needs the name of a file")
	}
	if s.record, err = os.Create(s.Path(name)); err != nil {
		return err
	}
	s.printer.out.Reset(io.MultiWriter(s.Stdout, s.record))
	s.inform("Saving all output to %q. Enter \"record\" with no arguments to stop it.", name)
	return nil
}

// connection names the connection without its settings, which may hold a password.
func (s *Shell) connection() string { return "0: " + withoutSettings(s.url) }

// Connect reports a failure itself.
func (s *Shell) Connect(ctx context.Context, url string) bool {
	err := s.connect(ctx, url)
	return !errors.Is(err, ErrReported) && s.succeeded(err)
}

// connect keeps a login for !reconnect.
func (s *Shell) connect(ctx context.Context, text string, login ...string) error {
	url, err := client.ParseURL(text)
	if err != nil {
		return err
	}
	s.disconnect()
	if s.url = text; len(login) > 0 {
		s.User, s.Password = login[0], append(login, "")[1]
	}
	url.Settings["user"], url.Settings["password"] = cmp.Or(url.Settings["user"], s.User), cmp.Or(url.Settings["password"], s.Password)
	s.inform("Connecting to %s", strings.TrimPrefix(s.connection(), "0: "))
	session, err := s.Open(ctx, url, &s.printer, func(line string) { s.inform("%s", line) })
	if err != nil {
		return err
	}
	s.session = session
	if _, isEmbedded := session.(*hivesession.Session); isEmbedded {
		s.inform("Connected to: Apache Hive (version %s)", s.Version)
	} else {
		s.inform("Connected to: HiveServer2 at %s", url.Host)
	}
	for _, name := range s.InitFiles {
		if s.inform("Running init script %s", name); !s.RunFile(ctx, name, true) && !s.force {
			return ErrReported
		}
	}
	return nil
}

func (s *Shell) disconnect() {
	if s.session != nil {
		s.inform("Closing: %s", s.connection())
		s.succeeded(s.session.Close())
		s.session = nil
	}
}
