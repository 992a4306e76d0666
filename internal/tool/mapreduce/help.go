package mapreduce

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sengi-project/sengi/internal/settings"
)

// ErrSaid ends a program that has said all that there is to say, with a code that need not be 0.
var ErrSaid = errors.New("the program failed")

// AsksForHelp reports whether a program's only argument does.
func AsksForHelp(args []string) bool {
	return len(args) == 1 && settings.IsHelpOption(settings.PlainOption(args[0], settings.IsHelpOption))
}

// ShowUsage prints a program's usage. It returns ErrSaid, since most originals take a request for help for a mistake.
func (e Environment) ShowUsage(format string, args ...any) error {
	_, err := fmt.Fprintf(e.Host.Stdout, "Usage: "+format+"\n", args...)
	return cmp.Or(err, ErrSaid)
}
