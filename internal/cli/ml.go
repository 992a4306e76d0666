package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/tool/learn"
)

func mlCommand() (*cobra.Command, func(*Invocation) int) {
	command, run := learn.Command()
	return command, func(inv *Invocation) int {
		inv.Stderr = inv.withProgress()
		return withSettings(inv, func(inv *Invocation) int {
			err := run(learn.Host{
				Context: inv.Context, Settings: inv.Settings, Storage: inv.Storage, Stdout: inv.Stdout, Stderr: inv.Stderr,
				FindFiles: inv.findFiles, Query: inv.queryHive,
			}, inv.Args)
			if err != nil {
				return inv.Fail(err, 1)
			}
			return 0
		})
	}
}

// queryHive shows no progress of its own, beside the command's.
func (inv *Invocation) queryHive(hiveQL string, columns func([]string) error, row func([][]byte) error) error {
	config := hiveConfig(inv, rowReceiver{columns, row})
	config.Stderr = struct{ io.Writer }{inv.Stderr}
	return inv.runHiveWith(config, diag.NewSource("query", hiveQL))
}

type rowReceiver struct {
	columns func(names []string) error
	row     func(fields [][]byte) error
}

func (r rowReceiver) Row(fields [][]byte) error { return r.row(fields) }

func (r rowReceiver) Columns(columns []hivesession.Column) error {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return r.columns(names)
}
