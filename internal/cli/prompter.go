package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/sengi-project/sengi/internal/cli/lineedit"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/textfile"
)

// prompter reads a shell's statements from standard input, with line editing if that is a terminal.
type prompter struct {
	// history names the file that keeps what was typed.
	history              string
	prompt, continuation func() string
	// echoPrompt prints the prompts even if the input is not a terminal.
	echoPrompt bool
	// complete reports whether some lines hold only whole statements, and oneLine joins them for the history.
	complete func(text string) bool
	oneLine  func(text string) string
	// anyLineEnds is set where a statement needs no terminator, and onlySemicolons where nothing else ends one of several lines.
	anyLineEnds, onlySemicolons bool
	// suggest, if set, completes the word that some typed text ends with.
	suggest func(typed string) (length int, choices []string)
}

func isTerminal(input io.Reader) bool {
	file, ok := input.(*os.File)
	return ok && file == os.Stdin && term.IsTerminal(int(file.Fd()))
}

func showsOnTerminal(output io.Writer) bool {
	file, ok := output.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// loop runs statements until run is done or the input ends. On a terminal, Ctrl-C ends only the context that run gets.
func (p prompter) loop(inv *Invocation, run func(context.Context, *diag.Source) (done bool)) error {
	var text strings.Builder
	input := bufio.NewReader(inv.Stdin)
	read := func(prompt string) (string, error) {
		if p.echoPrompt {
			fmt.Fprint(inv.Stdout, prompt)
		}
		line, err := readLine(input)
		if errors.Is(err, io.EOF) && strings.Contains(line, "\r") {
			// The lines end in CR alone.
			input = bufio.NewReader(strings.NewReader(strings.ReplaceAll(line, "\r", "\n")))
			return readLine(input)
		}
		return line, err
	}
	var editor *lineedit.Editor
	if isTerminal(inv.Stdin) {
		editor = lineedit.Open(inv.Settings.Home.System("history", p.history), inv.Stderr)
		defer editor.Close()
		if read = editor.ReadLine; p.suggest != nil {
			editor.Suggest(func(line string) (int, []string) { return p.suggest(text.String() + line) })
		}
	}
	// linesBefore keeps the line numbers of a piped script true.
	for linesBefore := 0; ; {
		text.Reset()
		ended := p.readStatements(inv.Context, &text, read)
		switch {
		case errors.Is(ended, lineedit.ErrCancelled):
			continue
		case ended != nil && !errors.Is(ended, io.EOF):
			return ended
		}
		source, err := readScript("<stdin>", strings.NewReader(text.String()))
		if err != nil {
			return err
		}
		source.LinesBefore = linesBefore
		if warning := textfile.NotUTF8(source); warning != nil {
			diag.Print(inv.Stderr, warning)
		}
		ctx, cancel := context.WithCancel(inv.Context)
		if editor == nil {
			linesBefore += strings.Count(source.Text, "\n")
		} else if editor.Remember(p.oneLine(source.Text)); inv.onInterrupt != nil {
			inv.onInterrupt.Store(&cancel)
		}
		done := run(ctx, source)
		if ctx.Err() != nil && inv.Context.Err() == nil {
			fmt.Fprintln(inv.Stderr, "\nCancelled.")
		}
		if cancel(); done || ended != nil || inv.Context.Err() != nil {
			return inv.Context.Err()
		}
	}
}

// readStatements adds lines to text until it is complete. At io.EOF, text has what there was.
func (p prompter) readStatements(ctx context.Context, text *strings.Builder, read func(prompt string) (string, error)) error {
	for prompt := p.prompt(); ; prompt = p.continuation() {
		line, err := readUntilDone(ctx, func() (string, error) { return read(prompt) })
		mayEnd := text.Len() == 0 || p.mayEnd(line)
		if text.WriteString(line); err != nil || text.Len() > maxScriptMiB<<20 || mayEnd && p.complete(text.String()) {
			return err
		}
	}
}

// mayEnd reports whether a line after the first can complete a statement. It spares a long one from being parsed again at each line.
func (p prompter) mayEnd(line string) bool {
	switch hasComment := strings.Contains(line, "#") || strings.Contains(line, "--"); {
	case strings.Contains(line, ";") || strings.Contains(line, "*/"):
		return true
	case p.onlySemicolons, strings.HasSuffix(strings.TrimSpace(line), ",") && !hasComment:
		return false
	}
	return p.anyLineEnds || strings.ContainsAny(line, "}/'")
}

// readLine stops early in a line that is too long for a script.
func readLine(input *bufio.Reader) (string, error) {
	var line strings.Builder
	for line.Len() <= maxScriptMiB<<20 {
		part, err := input.ReadSlice('\n')
		if line.Write(part); !errors.Is(err, bufio.ErrBufferFull) {
			return line.String(), err
		}
	}
	return line.String(), nil
}

// readUntilDone gives up on a signal, which does not interrupt a read.
func readUntilDone(ctx context.Context, read func() (string, error)) (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := read()
		done <- result{line, err}
	}()
	select {
	case read := <-done:
		if err := ctx.Err(); err != nil {
			return "", err
		}
		return read.line, read.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
