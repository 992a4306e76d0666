package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// maxScriptBytes stops a data file given by mistake from filling memory.
const maxScriptBytes = 64 << 20

// ReadScript reads a local script file. Line ends stay as they are.
func (inv *Invocation) ReadScript(name string) (*diag.Source, error) {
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
	source, err := inv.ReadScript(name)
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

// readScript drops a UTF-8 byte-order mark and refuses UTF-16.
func readScript(name string, from io.Reader) (*diag.Source, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxScriptBytes+1))
	if err != nil {
		return nil, unreadableScript(name, err)
	}
	text := string(content)
	switch {
	case len(text) > maxScriptBytes:
		return nil, diag.Errorf("a script may hold at most %d MB", maxScriptBytes>>20).At(diag.Position{File: name})
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"), strings.Contains(text[:min(len(text), 2)], "\x00"):
		return nil, diag.Errorf("the script is saved as UTF-16").At(diag.Position{File: name}).
			WithHint("Save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8 %s", name)
	}
	return diag.NewSource(name, strings.TrimPrefix(text, "\ufeff")), nil
}
