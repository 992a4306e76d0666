// Package beeline is Hive's JDBC shell. Its session is on a server or, in the embedded mode, in the shell's own process.
package beeline

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/service/hiveserver/client"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

// Session is the part of a hivesession.Session that a server can stand in for.
type Session interface {
	RunCommand(context.Context, *syntax.Command) int
	Substitute(*syntax.Command) (*syntax.Command, error)
	Inquire(context.Context, hivesession.Inquiry) error
	Suggest(ctx context.Context, typed string) (length int, choices []string)
	Database() string
	Done() bool
	Close() error
}

// Config is what a Shell runs with.
type Config struct {
	Stdout, Stderr io.Writer
	// Open starts a session, which gives its results to the receiver, and lines that tell of its progress to the function.
	Open func(context.Context, client.URL, hivesession.Receiver, func(line string)) (Session, error)
	// User and Password are for a URL that has none.
	User, Password string
	// ReadScript and Path take the name of a local file.
	ReadScript func(name string) (*diag.Source, error)
	Path       func(name string) string
	// RunProgram runs what follows !sh, and gives its exit code.
	RunProgram func(ctx context.Context, line string) (int, error)
	// Report prints a failure.
	Report func(error)
	// Version is Hive's. Quote is what csv2, tsv2 and dsv put around a value that needs it, or "".
	Version, Quote string
	// InitFiles run after each connection is made.
	InitFiles []string
}

// Shell has at most one connection. The caller must Close it.
type Shell struct {
	Config
	settings
	printer printer
	session Session
	// url is that of the last connection.
	url    string
	record *os.File
	// depth counts the scripts under way.
	depth int
	quit  bool
}

// New returns a shell with no connection.
func New(config Config) *Shell {
	s := &Shell{Config: config, settings: defaultSettings()}
	s.printer = printer{settings: &s.settings, out: bufio.NewWriterSize(config.Stdout, 64<<10), quote: config.Quote}
	return s
}

// Set changes a setting. Like Beeline's command line, it passes over a name that it does not know.
func (s *Shell) Set(name, value string) error {
	_, err := s.set(name, value)
	return err
}

// Done reports whether !quit has run.
func (s *Shell) Done() bool { return s.quit }

// Close ends the connection and the recording.
func (s *Shell) Close() {
	s.disconnect()
	if s.record != nil {
		s.succeeded(s.record.Close())
	}
}

func (s *Shell) inform(format string, args ...any) {
	if !s.silent {
		fmt.Fprintf(s.Stderr, format+"\n", args...)
	}
}

// succeeded reports err, unless it is nil.
func (s *Shell) succeeded(err error) bool {
	if err != nil {
		s.Report(err)
	}
	return err == nil
}

// Prompt is what is shown before a command.
func (s *Shell) Prompt() string {
	switch {
	case s.session == nil:
		return "beeline> "
	case s.showDBInPrompt:
		return s.connection() + " (" + s.session.Database() + ")> "
	}
	return s.connection() + "> "
}

// Continuation is shown before a statement's further lines.
func (s *Shell) Continuation() string {
	width := len(s.Prompt()) - len("> ")
	return strings.Repeat(". ", width)[:width] + "> "
}

// Suggest completes the word that some typed text ends with.
func (s *Shell) Suggest(ctx context.Context, typed string) (length int, choices []string) {
	if start, isCommand := strings.CutPrefix(typed, "!"); isCommand && !strings.Contains(start, " ") {
		return len(start), commandsStartingWith(start)
	}
	if s.session == nil {
		return 0, nil
	}
	return s.session.Suggest(ctx, typed)
}

// isCommand tells a line for Beeline itself, which needs no semicolon.
func isCommand(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "!") || text == "?" || strings.EqualFold(text, "help")
}

// WithoutLogin cuts a command such as !connect short after its URL's database, since a password may follow. It leaves other text as it is.
func WithoutLogin(text string) string {
	words := strings.Fields(text)
	if len(words) < 2 || !strings.HasPrefix(words[0], "!") || !strings.HasPrefix(strings.TrimLeft(words[1], `"'`), "jdbc:") {
		return text
	} else if url := withoutSettings(strings.Trim(words[1], `"'`)); !strings.Contains(url, "@") {
		return words[0] + " " + url
	}
	return words[0]
}

func withoutSettings(url string) string { return url[:strings.IndexAny(url+";", ";?#")] }

// withoutComments empties the lines that start with #.
func withoutComments(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// Complete reports whether some lines hold only whole commands.
func Complete(text string) bool {
	if isCommand(text) {
		// Its line is the whole of it, though a URL in it may have semicolons.
		return true
	}
	complete := true
	for command := range syntax.Commands(diag.NewSource("", withoutComments(text))) {
		complete = command.Terminated || isCommand(command.Text)
	}
	return complete
}

// maxDepth stops a script that runs itself.
const maxDepth = 32

// RunFile runs a script until a command fails, or under --force to its end, and reports whether the last succeeded.
// With echo it shows each line after a prompt, as Beeline does unless it is silent.
func (s *Shell) RunFile(ctx context.Context, name string, echo bool) bool {
	script, err := s.ReadScript(name)
	if s.depth == maxDepth {
		err = diag.Errorf("scripts are nested more than %d deep", maxDepth).WithHint("Look for a script that runs itself.")
	}
	s.depth++
	defer func() { s.depth-- }()
	return s.succeeded(err) && s.RunScript(ctx, script, echo)
}

// RunScript is RunFile for a text.
func (s *Shell) RunScript(ctx context.Context, script *diag.Source, echo bool) (ok bool) {
	ok, start, end, linesBefore := true, 0, 0, script.LinesBefore
	for line := range strings.Lines(script.Text) {
		first := start == end
		if prompt := s.Continuation; echo && !s.silent {
			if first {
				prompt = s.Prompt
			}
			fmt.Fprintln(s.Stdout, prompt()+WithoutLogin(strings.TrimRight(line, "\r\n")))
		}
		end += len(line)
		text := script.Text[start:end]
		if end < len(script.Text) && (!first && !strings.Contains(line, ";") || !Complete(text)) {
			continue
		}
		piece := diag.NewSource(script.Name, withoutComments(text))
		piece.LinesBefore, linesBefore, start = linesBefore, linesBefore+strings.Count(text, "\n"), end
		if ok = s.runPiece(ctx, piece, ok); s.quit || ctx.Err() != nil || !ok && !s.force {
			break
		}
	}
	return ok
}

// runPiece stops at a failure. With no command to run, it gives back what came before.
func (s *Shell) runPiece(ctx context.Context, piece *diag.Source, ok bool) bool {
	if isCommand(piece.Text) {
		return s.command(ctx, strings.TrimSpace(piece.Text), piece.Position(0, len(strings.TrimRight(piece.Text, "\r\n"))))
	}
	for command := range syntax.Commands(piece) {
		name, _ := command.ShellWord(true)
		switch {
		case isCommand(command.Text):
			ok = s.command(ctx, command.Text, command.Whole())
		case s.session == nil:
			ok = s.succeeded(diag.Locate(errNoConnection(), command.Whole()))
		case name == "source":
			substituted, err := s.session.Substitute(command)
			if ok = s.succeeded(err); ok {
				_, file := substituted.ShellWord(true)
				ok = s.RunFile(ctx, file, false)
			}
		default:
			ok = s.showing(func() bool { return s.session.RunCommand(ctx, command) == 0 })
			s.quit = s.quit || s.session.Done()
		}
		if !ok || s.quit {
			break
		}
	}
	return ok
}

func errNoConnection() error {
	return diag.Errorf("there is no connection").WithHint("Start with -u %s, or run !connect %[1]s first.", client.Scheme)
}

// showing prints the result of what run does in the session, and its count of rows.
func (s *Shell) showing(run func() bool) bool {
	started := time.Now()
	s.printer.columns = nil
	ok := run()
	if ok && s.printer.columns != nil {
		s.printer.finish()
	}
	if !s.succeeded(s.printer.out.Flush()) || !ok {
		return false
	}
	summary := "No rows affected"
	switch rows := s.printer.rows; {
	case s.printer.columns == nil:
	case rows == 0:
		summary = "No rows selected"
	case rows == 1:
		summary = "1 row selected"
	default:
		summary = fmt.Sprint(rows, " rows selected")
	}
	if s.showElapsedTime {
		summary += fmt.Sprintf(" (%.3f seconds)", time.Since(started).Seconds())
	}
	s.inform("%s", summary)
	return true
}
