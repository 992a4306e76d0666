// Package diag holds the messages that sengi shows: what went wrong, where,
// and what to do next. Messages are data until a command prints them.
package diag

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/sengi-project/sengi/internal/secret"
)

// Kind says whose problem a message is.
type Kind uint8

const (
	// UserError is a mistake in a script, a command line or a setting.
	UserError Kind = iota
	// BadData is an input that cannot be read.
	BadData
	// Unsupported is valid in the original tool, but sengi does not do it.
	Unsupported
	// Bug is a broken invariant inside sengi.
	Bug
	// Warning does not stop the job.
	Warning
)

func (k Kind) String() string {
	return [...]string{"error", "bad data", "unsupported", "internal error", "warning"}[k]
}

// Error is one message. Its methods return changed copies.
type Error struct {
	Kind     Kind
	Message  string
	Position Position
	// Hint is the next step. It may hold several lines.
	Hint  string
	cause error
}

// New formats a message as fmt.Errorf does, %w included.
func New(kind Kind, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: cause.Error(), cause: cause}
}

// Errorf returns a UserError.
func Errorf(format string, args ...any) *Error { return New(UserError, format, args...) }

// At places the message.
func (e *Error) At(position Position) *Error {
	placed := *e
	placed.Position = position
	return &placed
}

// WithHint adds the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// Error gives the first line of the message.
func (e *Error) Error() string {
	if e.Position.File == "" {
		return fmt.Sprintf("%s: %s", e.Kind, e.Message)
	}
	return fmt.Sprintf("%s: %s: %s", e.Position, e.Kind, e.Message)
}

func (e *Error) Unwrap() error { return e.cause }

// From returns the message inside err, or a UserError that wraps it.
func From(err error) *Error {
	if message, ok := errors.AsType[*Error](err); ok {
		return message
	}
	// A failed write is often joined by the same failure of the close.
	return &Error{Message: strings.Join(slices.Compact(strings.Split(err.Error(), "\n")), "\n"), cause: err}
}

// NextSteps is the hint, after what to do about a full or failing disk if that is the cause.
func (e *Error) NextSteps() string {
	switch {
	case errors.Is(e, syscall.ENOSPC), errors.Is(e, syscall.EDQUOT):
		return "Free some space on that disk. The sandbox and temporary files are under SENGI_HOME.\n" + e.Hint
	case errors.Is(e, syscall.EIO):
		return "Check that disk or mount. The system's log may say what is wrong with it.\n" + e.Hint
	default:
		return e.Hint
	}
}

// Locate places err at position unless it already has a place. Nil stays nil.
func Locate(err error, position Position) error {
	if err == nil {
		return nil
	}
	message := From(err)
	if message.Position.File != "" {
		return message
	}
	return message.At(position)
}

// Print writes err in full: its first line, the underlined source and the hint. The secrets of that source are masked in all three.
func Print(w io.Writer, err error) {
	message := *From(err)
	source := message.Position.Text
	message.Message, message.Hint = secret.HideFrom(source, message.Message), secret.HideFrom(source, message.Hint)
	var text strings.Builder
	for line := range strings.Lines(message.Error() + "\n") {
		text.WriteString(abridged(line))
	}
	text.WriteString(message.Position.excerpt())
	for line := range strings.Lines(message.NextSteps()) {
		text.WriteString("  " + abridged(strings.TrimSuffix(line, "\n")) + "\n")
	}
	// A failure to report a failure has nowhere to go.
	_, _ = io.WriteString(w, text.String())
}

// abridged drops the middle of a line that quotes a huge value.
func abridged(line string) string {
	const kept = 1000
	if len(line) <= 4*kept {
		return line
	}
	return strings.ToValidUTF8(line[:kept]+" ... "+line[len(line)-kept:], "")
}
