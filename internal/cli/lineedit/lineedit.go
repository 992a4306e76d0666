// Package lineedit reads lines from this process's terminal, with editing, completion and a history that lasts.
package lineedit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"github.com/sengi-project/sengi/internal/secret"
)

// ErrCancelled is for Ctrl-C at a prompt.
var ErrCancelled = liner.ErrPromptAborted

// Editor changes the terminal's mode only while it reads a line, so that statements and their children find it as it was.
type Editor struct {
	state *liner.State
	// editing and normal are the terminal's modes, or nil if it has none.
	editing, normal liner.ModeApplier
	historyFile     string
	// prompts takes the prompt while standard output is not the terminal.
	prompts io.Writer
	last    string
}

// Open loads a history file, which need not exist. The caller must Close the editor.
func Open(historyFile string, prompts io.Writer) *Editor {
	e := &Editor{historyFile: historyFile, prompts: prompts}
	normal, err := liner.TerminalMode()
	if e.state = liner.NewLiner(); err == nil {
		e.normal = normal
		e.editing, _ = liner.TerminalMode()
		apply(normal)
	}
	e.state.SetCtrlCAborts(true)
	e.state.SetMultiLineMode(true)
	e.state.SetTabCompletionStyle(liner.TabPrints)
	if content, err := os.ReadFile(historyFile); err == nil {
		lines := strings.Split(strings.TrimSpace(string(content)), "\n")
		kept := lines[max(len(lines)-liner.HistoryLimit, 0):]
		for _, line := range kept {
			e.state.AppendHistory(line)
		}
		if len(lines) > 2*liner.HistoryLimit {
			// A shell works without its history, so here and below a failure to save that is passed over.
			_ = os.WriteFile(historyFile, []byte(strings.Join(kept, "\n")+"\n"), 0o600)
		}
	}
	return e
}

func apply(mode liner.ModeApplier) {
	if mode != nil {
		// If the terminal has gone, the next read says so.
		_ = mode.ApplyMode()
	}
}

// Suggest sets what Tab does. Given the text before the cursor, complete returns the length of its last word and the words to put there.
func (e *Editor) Suggest(complete func(before string) (length int, choices []string)) {
	e.state.SetWordCompleter(func(line string, position int) (string, []string, string) {
		before, after := string([]rune(line)[:position]), string([]rune(line)[position:])
		if strings.TrimSpace(before) == "" {
			// Pasted text is indented with tabs.
			return before, []string{" "}, after
		}
		length, choices := complete(before)
		return before[:len(before)-length], choices, after
	})
}

// ReadLine returns a line with its line end, io.EOF for Ctrl-D, or ErrCancelled.
func (e *Editor) ReadLine(prompt string) (string, error) {
	apply(e.editing)
	defer apply(e.normal)
	line, err := e.state.Prompt(prompt)
	if errors.Is(err, liner.ErrNotTerminalOutput) {
		apply(e.normal)
		fmt.Fprint(e.prompts, prompt)
		return readPlainLine()
	}
	if errors.Is(err, io.EOF) {
		fmt.Fprintln(e.prompts)
	}
	return line + "\n", err
}

// readPlainLine takes no more than one line from standard input.
func readPlainLine() (string, error) {
	var line []byte
	for char := make([]byte, 1); char[0] != '\n'; line = append(line, char[0]) {
		if _, err := os.Stdin.Read(char); err != nil {
			return string(line), err
		}
	}
	return string(line), nil
}

// Remember adds one line to the history. It appends to the file at once, so that several shells can share it.
func (e *Editor) Remember(line string) {
	if line == "" || line == e.last {
		return
	}
	e.last = line
	e.state.AppendHistory(line)
	if secret.MayBeIn(line) || os.MkdirAll(filepath.Dir(e.historyFile), 0o700) != nil {
		return
	}
	if file, err := os.OpenFile(e.historyFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer file.Close()
		fmt.Fprintln(file, line)
	}
}

// Close leaves the terminal as Open found it.
func (e *Editor) Close() error { return e.state.Close() }
