package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/textfile"
)

const maxScriptMiB = 64

// ReadScript reads a local script, and warns if it is not UTF-8.
func (inv *Invocation) ReadScript(name string) (*diag.Source, error) {
	return inv.warnOfEncoding(inv.readText(name))
}

// readScriptFrom is ReadScript for a stream.
func (inv *Invocation) readScriptFrom(name string, from io.Reader) (*diag.Source, error) {
	return inv.warnOfEncoding(readScript(name, from))
}

func (inv *Invocation) warnOfEncoding(script *diag.Source, err error) (*diag.Source, error) {
	if err != nil {
		return nil, err
	}
	if warning := textfile.NotUTF8(script); warning != nil && inv.Stderr != nil {
		diag.Print(inv.Stderr, warning)
	}
	return script, nil
}

// readText reads a local file that may be in any encoding that extends ASCII.
func (inv *Invocation) readText(name string) (*diag.Source, error) {
	if inv.readLocal != nil {
		return inv.readLocal(name)
	}
	file, err := os.Open(inv.Path(name))
	if err != nil {
		return nil, unreadableScript(name, err)
	}
	defer file.Close()
	return readScript(name, file)
}

// readProperties reads a local file of Java properties.
func (inv *Invocation) readProperties(name string) ([]settings.Property, error) {
	source, err := inv.readText(name)
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		return nil, diag.Errorf("cannot read the properties: %w", &fs.PathError{Op: "open", Path: inv.Path(name), Err: cause})
	} else if err != nil {
		return nil, err
	}
	return settings.ParseProperties(source)
}

func unreadableScript(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return diag.Errorf("cannot read the script %s: %w", name, err)
}

func readScript(name string, from io.Reader) (*diag.Source, error) {
	text, err := textfile.Read(name, from, maxScriptMiB)
	if _, isMessage := errors.AsType[*diag.Error](err); isMessage {
		return nil, err
	} else if err != nil {
		return nil, unreadableScript(name, err)
	}
	return diag.NewSource(name, text), nil
}
