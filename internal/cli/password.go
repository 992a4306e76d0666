package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// readPassword takes a line of standard input, unseen if that is a terminal.
func (inv *Invocation) readPassword(prompt string) (string, error) {
	if !isTerminal(inv.Stdin) {
		return firstLine(inv.Stdin)
	}
	return inv.askUnseen(int(os.Stdin.Fd()), prompt)
}

// askPassword reads one line of standard input, unseen if that is a terminal.
func (inv *Invocation) askPassword() (string, error) {
	if file, ok := inv.Stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return inv.askUnseen(int(file.Fd()), "Enter password: ")
	}
	// Byte by byte, so that the rest is left for the script's next command.
	var line []byte
	for next := make([]byte, 1); inv.Stdin != nil && len(line) < 4096; line = append(line, next[0]) {
		if _, err := io.ReadFull(inv.Stdin, next); errors.Is(err, io.EOF) || next[0] == '\n' {
			break
		} else if err != nil {
			return "", err
		}
	}
	return strings.TrimSuffix(string(line), "\r"), nil
}

// askUnseen turns the terminal's echo back on after Ctrl-C too.
func (inv *Invocation) askUnseen(terminal int, prompt string) (string, error) {
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprint(inv.Stderr, prompt)
	defer fmt.Fprintln(inv.Stderr)
	var password []byte
	done := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(terminal)
		done <- err
	}()
	select {
	case err := <-done:
		return string(password), err
	case <-inv.Context.Done():
		return "", errors.Join(inv.Context.Err(), term.Restore(terminal, before))
	}
}
