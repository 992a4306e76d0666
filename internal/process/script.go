package process

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/textfile"
)

// maxFirstLine is how much of a script is read for its #! line.
const maxFirstLine = 512

// Words cuts a command as splitArgs does in Hive's ScriptOperator and Streaming's PipeMapRed:
// spaces and quotes both end a word, and nothing is escaped.
func Words(command string) (words []string) {
	for command != "" {
		end := strings.IndexAny(command, ` '"`)
		if end == 0 && command[0] != ' ' {
			quote := command[0]
			command = command[1:]
			end = strings.IndexByte(command, quote)
		} else if end > 0 {
			words, command = append(words, command[:end]), command[end:]
			continue
		}
		if end < 0 {
			end = len(command)
		}
		if end > 0 {
			words = append(words, command[:end])
		}
		command = command[min(end+1, len(command)):]
	}
	return words
}

// Resolve turns the words of a command into Args, for a program that no shell starts. The
// first word is looked for in Dir, and then on the PATH. A script is given to its interpreter,
// so it needs no execute bit, and unless it is a shell's its #! line may end in CRLF.
func (c Command) Resolve(ctx context.Context, words []string) ([]string, error) {
	if filepath.Base(words[0]) == "python" && (words[0] == "python" || c.Env.Find(words[0]) == "") {
		return c.python(ctx, words[1:])
	}
	if len(words) > 1 && IsShell(words[0]) {
		if err := refuseUTF16(words[1], c.start(words[1])); err != nil {
			return nil, err
		}
	}
	program, start := words[0], c.start(words[0])
	if err := refuseUTF16(program, start); err != nil {
		return nil, err
	}
	if start == nil {
		if program = c.Env.Find(words[0]); program == "" {
			return nil, diag.Errorf("there is no program or file %s", words[0])
		}
		return append([]string{program}, words[1:]...), nil
	} else if !filepath.IsAbs(program) {
		program = "./" + program
	}
	args := append([]string{program}, words[1:]...)
	interpreter := InterpreterOf(string(start))
	switch {
	case interpreter != nil:
	case bytes.IndexByte(start, 0) >= 0:
		return args, nil
	default:
		interpreter = []string{interpreterByName(program)}
	}
	// A shell takes the CR for part of a line's last word, and often carries on with a wrong answer.
	if line, _, _ := bytes.Cut(start, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) && IsShell(interpreter[0]) {
		return nil, diag.Errorf("%s has CRLF line ends, which a shell misreads", words[0]).WithHint("Save it with LF line ends, or give it a #! line and ship it with the job.")
	}
	if filepath.Base(interpreter[0]) == "python" && (interpreter[0] == "python" || c.Env.Find(interpreter[0]) == "") {
		return c.python(ctx, append(interpreter[1:], args...))
	}
	found := c.Env.Find(interpreter[0], filepath.Base(interpreter[0]))
	if found == "" {
		return nil, diag.Errorf("%s is a script for %s, which is not installed", words[0], interpreter[0])
	}
	return append(append([]string{found}, interpreter[1:]...), args...), nil
}

func refuseUTF16(script string, start []byte) error {
	if _, err := textfile.ByteOrderMark(start); err != nil {
		return diag.Errorf("%s is saved as UTF-16", script).WithHint("%s", diag.From(err).Hint)
	}
	return nil
}

// interpreterByName is for a script with no #! line.
func interpreterByName(script string) string {
	switch strings.ToLower(filepath.Ext(script)) {
	case ".py":
		return "python"
	case ".rb":
		return "ruby"
	case ".pl":
		return "perl"
	case ".r":
		return "Rscript"
	default:
		return "/bin/sh"
	}
}

// IsShell reports whether a program is one of the shells that follow sh.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, filepath.Base(program))
}

// start returns the first bytes of a file, or nil if it is not one.
func (c Command) start(name string) []byte {
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.Dir, name)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, maxFirstLine))
	return start
}

// InterpreterOf returns the words of a script's #! line, without env, or nil if it has none.
func InterpreterOf(script string) []string {
	line, _, _ := strings.Cut(script, "\n")
	line, ok := strings.CutPrefix(strings.TrimPrefix(line, "\ufeff"), "#!")
	words := strings.Fields(line)
	if len(words) > 1 && filepath.Base(words[0]) == "env" && !strings.HasPrefix(words[1], "-") && !strings.Contains(words[1], "=") {
		words = words[1:]
	}
	if !ok || len(words) == 0 {
		return nil
	}
	return words
}

// Tail is a stream that keeps only its end.
type Tail struct{ kept []byte }

// The most that a Tail shows.
const (
	tailBytes = 8 << 10
	tailLines = 20
)

func (t *Tail) Write(data []byte) (int, error) {
	if t.kept = append(t.kept, data...); len(t.kept) > 2*tailBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-tailBytes:]...)
	}
	return len(data), nil
}

// String returns the last lines.
func (t *Tail) String() string {
	lines := strings.Split(strings.TrimRight(string(t.kept[max(0, len(t.kept)-tailBytes):]), "\r\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// Quote makes text one word for a shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
