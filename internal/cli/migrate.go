package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
	"github.com/sengi-project/sengi/internal/tool/migrate"
)

// ownWarehouse is what --from takes for sengi's own tables.
const ownWarehouse = "sengi"

func migrateCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "migrate [DATABASE | DATABASE.TABLE]...", Short: "Copy a cluster's tables and folders to new storage",
		Long: "Copies tables with their partitions and files, and gives them to sengi's catalog. Each path keeps its name under --to.\n" +
			"Run it again to resume, or to catch up with the source. It never changes the source's files.\n" +
			"It exits with 1, and a list, if anything could not be moved.",
		Example: "  sengi migrate --dry-run '*'\n  sengi migrate sales 'logs.web_*' --folder hdfs://namenode:8020/apps --to s3a://lake/hadoop",
	}
	var job migrate.Migration
	flags := command.Flags()
	from := flags.String("from", "", "a metastore's `URI`, or "+ownWarehouse+" for sengi's own tables (default: the setting metastore)")
	flags.StringVar(&job.To, "to", storage.SandboxRoot+"/", "the `URI` under which the files go")
	flags.StringArrayVar(&job.Folders, "folder", nil, "also copy the folder or file at this `URI`; may be repeated")
	flags.BoolVar(&job.DryRun, "dry-run", false, "show what would be done, and change nothing")
	flags.BoolVar(&job.Verify, "verify", false, "also compare the checksums of the files that look unchanged")
	flags.IntVar(&job.Workers, "parallel", 8, "the `number` of files to copy at once")
	return command, func(inv *Invocation) int {
		return withSettings(inv, func(inv *Invocation) int {
			if err := completeMigration(&job, inv, *from); err != nil {
				return inv.Fail(err, exitUsage)
			}
			source := storage.New(migrate.Unshadowed(inv.Settings), inv.Dir, inv.Stderr).Reach(drivers.All())
			job.Source = source
			if err := errors.Join(job.Run(inv.Context), source.Close()); err != nil {
				return inv.Fail(err, 1)
			}
			return 0
		})
	}
}

func completeMigration(job *migrate.Migration, inv *Invocation, from string) (err error) {
	const mostWorkers = 256
	job.Settings, job.Storage, job.Names, job.Stdout, job.Stderr = inv.Settings, inv.Storage, inv.Args, inv.Stdout, inv.Stderr
	switch {
	case len(job.Names)+len(job.Folders) == 0:
		return diag.Errorf("nothing was chosen").WithHint("Name databases or tables, or '*' for all, or give --folder.")
	case job.Workers < 1 || job.Workers > mostWorkers:
		return diag.Errorf("--parallel must be from 1 to %d", mostWorkers)
	case from == ownWarehouse:
	case from != "":
		job.From, err = settings.ParseMetastore(from)
	case inv.Settings.Metastore == nil && len(job.Names) > 0:
		return diag.Errorf("no metastore is named").WithHint("Give --from thrift://HOST:9083, or --from %s to move sengi's own tables.", ownWarehouse)
	default:
		job.From = inv.Settings.Metastore
	}
	return err
}
