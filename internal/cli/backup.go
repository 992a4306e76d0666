package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	hbaseconnector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/backup"
)

func backupCommand() (*cobra.Command, func(*Invocation) int) {
	return atRest(&cobra.Command{
		Use: "backup FILE", Short: "Copy the sandbox, the tables, the stores and the settings to one file", Example: "  sengi backup monday.tar.zst",
		Long: "Copies the data in SENGI_HOME to a new file, a tar archive compressed with zstd.\nIt makes none if a job writes meanwhile.",
	}, func(inv *Invocation, file string) error {
		saved, err := backup.Save(inv.Context, inv.Settings.Home, file)
		if err == nil {
			fmt.Fprintf(inv.Stdout, "Saved %d files (%d bytes) to %s\n", saved.Files, saved.Bytes, file)
		}
		return err
	})
}

func restoreCommand() (*cobra.Command, func(*Invocation) int) {
	return atRest(&cobra.Command{
		Use: "restore FILE", Short: "Fill an empty SENGI_HOME from a backup", Example: "  sengi --home /srv/sengi restore monday.tar.zst",
		Long: "Checks a file that `sengi backup` made, and fills SENGI_HOME from it.\nThat must hold no data: use a new folder, or `sengi reset`.",
	}, func(inv *Invocation, file string) error {
		scratch, err := inv.Storage.ScratchDir()
		if err != nil {
			return err
		}
		restored, setAside, err := backup.Restore(inv.Context, inv.Settings.Home, file, scratch)
		if err != nil {
			return err
		}
		for _, path := range setAside {
			fmt.Fprintf(inv.Stderr, "note: this home's settings are kept, and the backup's are in %s\n", path)
		}
		fmt.Fprintf(inv.Stdout, "Restored %d files (%d bytes) to %s\n", restored.Files, restored.Bytes, inv.Settings.Home)
		return nil
	})
}

// atRest completes a command that works on one file while no job or service uses the home.
func atRest(command *cobra.Command, work func(inv *Invocation, file string) error) (*cobra.Command, func(*Invocation) int) {
	command.Args = cobra.ExactArgs(1)
	stop := command.Flags().Bool("stop", false, "first stop the servers that are running, and leave them stopped")
	return command, func(inv *Invocation) int {
		return withSettings(inv, func(inv *Invocation) int {
			// The owner of HBase's store starts again whenever it is needed.
			running := slices.DeleteFunc(runningServices(inv), func(name string) bool { return name == hbaseconnector.Owner().Name })
			if len(running) > 0 && !*stop {
				return inv.Fail(diag.Errorf("servers are using the data: %s", strings.Join(running, ", ")).WithHint("Stop them, or add --stop."), 1)
			}
			release, err := holdHome(inv)
			if err == nil {
				defer release()
				err = work(inv, inv.Path(inv.Args[0]))
			}
			if err != nil {
				return inv.Fail(err, 1)
			}
			return 0
		})
	}
}

// holdHome stops the services, keeps them from starting until release, and settles what killed jobs have left.
// If a job is writing, it leaves them running.
func holdHome(inv *Invocation) (release func(), err error) {
	home := inv.Settings.Home
	busy := diag.Errorf("a job is writing under %s", home).WithHint("Wait for it to end, or stop it.")
	var servers []int
	for _, name := range runningServices(inv) {
		record, _ := daemon.Find(home, name)
		servers = append(servers, record.PID)
	}
	if storage.Busy(home, servers...) {
		return nil, busy
	}
	// An open shell would start its store again.
	if release, err = daemon.Hold(inv.Context, home, stoppingOrder(inv)); err != nil {
		return nil, err
	}
	if storage.Busy(home) {
		err = busy
	} else {
		err = inv.Storage.Repair()
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}
