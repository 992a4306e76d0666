package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/storage"
)

func inspectCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "inspect FILE...", Short: "Show a file's format, columns, row count and first rows", Args: cobra.MinimumNArgs(1),
		Long: "Describes Avro, ORC, Parquet, SequenceFile, RCFile and plain or compressed text.\n" +
			"A path is looked for among local files and then in the sandbox; hdfs:///PATH means the sandbox.\nA folder or a glob stands for its files.",
	}
	rows := command.Flags().UintP("rows", "n", 10, "the `number` of rows to show")
	return command, func(inv *Invocation) int {
		return withSettings(inv, func(inv *Invocation) (code int) {
			files, err := inv.findFiles(inv.Args...)
			if err != nil {
				return inv.Fail(err, 1)
			}
			for i := 0; i < len(files) && code <= 1; i++ {
				if i > 0 {
					fmt.Fprintln(inv.Stdout)
				}
				err := inv.withFile(files[i], func(file container.File) error {
					return show.Inspect(inv.Context, inv.Stdout, file, int(min(*rows, 1<<30)))
				})
				if err != nil {
					code = inv.Fail(err, 1)
				}
			}
			return code
		})
	}
}

// findFiles returns the URIs that paths stand for, among local files or else in the default file system.
func (inv *Invocation) findFiles(paths ...string) ([]string, error) {
	return inv.findFilesBy((*storage.Namespace).AllFiles, paths)
}

func (inv *Invocation) findFilesBy(list func(*storage.Namespace, string) ([]storage.Entry, error), paths []string) (uris []string, err error) {
	for _, path := range paths {
		var entries []storage.Entry
		for _, where := range []*storage.Namespace{inv.Storage.Local(), inv.Storage} {
			if entries, err = list(where, path); !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, diag.Errorf("there is no %s, among local files or in the sandbox", path).WithHint("%s", diag.From(err).Hint)
		case err != nil:
			return nil, err
		case len(entries) == 0:
			return nil, diag.Errorf("%s holds no data files", path)
		}
		for _, entry := range entries {
			uris = append(uris, entry.URI)
		}
	}
	return uris, nil
}

// withFile opens a file for the length of a call, and names it in errors.
func (inv *Invocation) withFile(uri string, use func(container.File) error) error {
	open, err := inv.Storage.Open(uri)
	if err != nil {
		return err
	}
	defer open.Close()
	return diag.Locate(use(container.File{Input: format.Input{URI: uri, Size: open.Size()}, ReaderAt: open}), diag.Position{File: uri})
}
