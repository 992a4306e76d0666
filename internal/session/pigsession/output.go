package pigsession

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// parts names and compresses the files of one STORE.
type parts struct {
	commit *storage.Commit
	output *pig.Output
}

func (r Runner) beginParts(output *pig.Output) (parts, error) {
	mode := storage.CreateNew
	if output.Overwrite {
		mode = storage.Overwrite
	}
	commit, err := r.Storage.Begin(output.Path, mode)
	return parts{commit, output}, err
}

// finish adds the files that go beside the parts.
func (p parts) finish(properties pig.Properties) error {
	for name, content := range p.output.Files {
		file, err := p.commit.Create(name)
		if err != nil {
			return err
		}
		_, err = io.WriteString(file, content)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	if properties.NoSuccessFile {
		return nil
	}
	return p.commit.MarkSuccess()
}

func (parts) HasSeparateFiles() {}

func (p parts) Create(task int) (io.WriteCloser, error) { return p.CreateIn("", task) }

// Folder follows MultiStorage, in which the compression's suffix ends each folder's name too.
func (p parts) Folder(keys [][]byte) (string, error) {
	names := make([]string, len(keys))
	for i, key := range keys {
		if names[i] = strings.ReplaceAll(string(key), "/", "-"); key == nil {
			names[i] = "null"
		} else if len(key) == 0 {
			return "", diag.New(diag.BadData, "an empty key cannot name a folder").WithHint("Filter out or replace such keys first.")
		}
		names[i] += p.output.PartSuffix
	}
	return strings.Join(names, "/"), nil
}

// name numbers a part in a folder as Java's NumberFormat does, with a comma before the last three digits.
func (p parts) name(folder string, task int) string {
	suffix := p.output.PartSuffix
	if folder == "" {
		return fmt.Sprintf("%s%05d%s", p.output.PartPrefix, task, suffix)
	}
	keys := strings.ReplaceAll(folder+"/", suffix+"/", "-")
	return fmt.Sprintf("%s/%s%d,%03d%s", folder, keys, task/1000, task%1000, suffix)
}

func (p parts) CreateIn(folder string, task int) (io.WriteCloser, error) {
	name := p.name(folder, task)
	file, err := p.commit.Create(name)
	if err != nil {
		return nil, err
	}
	compression, _ := codec.ForName(name)
	return compression.Wrap(file)
}

func (p parts) Location() string { return p.commit.Target() }

func (p parts) Entrust(folder string, task int) (session.Entrusted, error) {
	part := session.Entrusted{Commit: p.commit, Name: p.name(folder, task)}
	part.Codec, _ = codec.ForName(part.Name)
	return part, nil
}
