package cli

import (
	"cmp"
	"fmt"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/sqoop"
)

func runSqoop(inv *Invocation) int {
	err := sqoop.Run(inv.Context, sqoop.Host{
		Settings: inv.Settings, Storage: inv.Storage, Stdout: inv.Stdout, Stderr: inv.Stderr, Dir: inv.Dir, Getenv: inv.Getenv, Version: version(),
		ReadFile: inv.ReadScript, AskPassword: inv.askPassword, RunHive: inv.runHiveFor,
	}, inv.Args)
	if err != nil {
		return inv.Fail(err, 1)
	}
	return 0
}

// runHiveFor runs the statements that another tool has made, and returns their failure.
func (inv *Invocation) runHiveFor(files *storage.Namespace, script *diag.Source) error {
	config := hiveConfig(inv, nil)
	config.Storage = files
	return inv.runHiveWith(config, script)
}

func (inv *Invocation) runHiveWith(config hivesession.Config, script *diag.Source) (failure error) {
	config.Report = func(err error, code int) int { failure = err; return code }
	shell := hivesession.New(config)
	defer shell.Close()
	if err := new(hiveOptions).configure(inv, shell); err != nil {
		return err
	}
	if code := shell.Run(inv.Context, script); code != 0 && failure == nil {
		return cmp.Or(inv.Context.Err(), fmt.Errorf("the statement for Hive ended with code %d", code))
	}
	return failure
}
