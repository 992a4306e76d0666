package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"
)

// The interfaces here keep one shell open, and time a job from its first key until its last row has come.

const shellTimeout = 10 * time.Minute

func (s *sweep) shell(ctx context.Context, language string) *exec.Cmd {
	command := s.command(language)
	shell := exec.CommandContext(ctx, command[0], command[1:]...)
	shell.Env = append(os.Environ(), s.clock.Env...)
	return shell
}

func (s *sweep) overPipes(ctx context.Context, tasks []task) ([]measurement, error) {
	ctx, stop := context.WithTimeout(ctx, shellTimeout)
	defer stop()
	shell := s.shell(ctx, tasks[0].language)
	keys, errKeys := shell.StdinPipe()
	screen, errScreen := shell.StdoutPipe()
	if err := errors.Join(errKeys, errScreen, shell.Start()); err != nil {
		return nil, err
	}
	defer func() { stop(); _ = shell.Wait() }()
	return repeat(tasks, conversation{keys: keys, screen: screen}.ask)
}

// atTerminal types into sengi's line editor. DuckDB prints to the terminal too, but has its statements from a pipe.
func (s *sweep) atTerminal(ctx context.Context, tasks []task) (_ []measurement, err error) {
	ctx, stop := context.WithTimeout(ctx, shellTimeout)
	defer stop()
	shell := s.shell(ctx, tasks[0].language)
	c := conversation{prompt: map[string]string{pig: "grunt> ", hive: "hive> "}[tasks[0].language]}
	if c.prompt == "" {
		if c.keys, err = shell.StdinPipe(); err != nil {
			return nil, err
		}
	}
	terminal, err := pty.StartWithAttrs(shell, &pty.Winsize{Rows: 50, Cols: 200}, nil)
	if err != nil {
		return nil, err
	}
	defer func() { stop(); _, _ = shell.Wait(), terminal.Close() }()
	if c.screen = terminal; c.prompt != "" {
		c.keys = terminal
		if _, err := c.read(0); err != nil {
			return nil, err
		}
	}
	return repeat(tasks, c.ask)
}

type conversation struct {
	keys   io.Writer
	screen io.Reader
	prompt string
}

func (c conversation) ask(t task) (measurement, error) {
	start := time.Now()
	if _, err := io.WriteString(c.keys, t.printing()+"\n"); err != nil {
		return measurement{}, err
	}
	rows, err := c.read(t.rows)
	return measurement{time.Since(start).Seconds(), rows}, err
}

// read returns the next rows once the prompt has followed them. Other lines are echoes and messages.
func (c conversation) read(count int) (string, error) {
	var rows strings.Builder
	var unread []byte
	for buffer := make([]byte, 64<<10); count > 0 || !bytes.Contains(unread, []byte(c.prompt)); {
		n, err := c.screen.Read(buffer)
		if err != nil {
			return "", fmt.Errorf("the shell stopped with %d rows to come, after %q: %w", count, unread, err)
		}
		// The line editor asks where the cursor is.
		if bytes.Contains(buffer[:n], []byte("\x1b[6n")) {
			if _, err := io.WriteString(c.keys, "\x1b[1;1R"); err != nil {
				return "", err
			}
		}
		for unread = append(unread, buffer[:n]...); count > 0; {
			line, rest, ended := bytes.Cut(unread, []byte("\n"))
			if unread = rest; !ended {
				unread = line
				break
			}
			// The progress bar is rubbed out before the first row.
			if at := bytes.LastIndex(line, []byte("\x1b[K")); at >= 0 {
				line = line[at+len("\x1b[K"):]
			}
			if bytes.HasPrefix(line, []byte("(")) || bytes.IndexByte(line, '\t') >= 0 {
				rows.Write(line)
				rows.WriteByte('\n')
				count--
			}
		}
	}
	return rows.String(), nil
}
