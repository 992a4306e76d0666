package examples

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sengi-project/sengi/internal/diag"
)

// Copy writes the files that dir lacks. If one is there with other content, it writes none.
func Copy(dir string, files []File) error {
	var missing []File
	for _, file := range files {
		name := filepath.Join(dir, filepath.FromSlash(file.Path))
		info, err := os.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, File{name, file.Content})
		case err != nil:
			return diag.Errorf("cannot copy the example to %s: %w", dir, err).WithHint("Name another folder after the example's name.")
		case !info.Mode().IsRegular() || !holds(name, file.Content):
			return diag.Errorf("%s is already there, and is not the same as the example's", name).
				WithHint("Nothing was written. Name another folder after the example's name.")
		}
	}
	for _, file := range missing {
		if err := create(file.Path, file.Content); err != nil {
			return diag.Errorf("cannot copy the example to %s: %w", dir, err).WithHint("Name another folder after the example's name.")
		}
	}
	return nil
}

func holds(name string, content []byte) bool {
	old, err := os.ReadFile(name)
	return err == nil && bytes.Equal(old, content)
}

// create never replaces a file. Embedding keeps no modes, so a #! line marks a program.
func create(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if bytes.HasPrefix(content, []byte("#!")) {
		mode = 0o777
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
