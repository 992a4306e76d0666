package cli

import (
	"cmp"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/session/pigsession"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/streaming"
)

func taskCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "task", Short: "Do one task of a job on a cluster", Args: cobra.NoArgs, Hidden: true,
		Long: "The Spark and YARN engines run this on the cluster's machines. It reads frames from standard input, and writes frames to standard output.",
	}
	var options session.TaskOptions
	command.Flags().IntVar(&options.Number, "number", 0, "the task's `number` in its stage")
	command.Flags().StringVar(&options.Scratch, "scratch", "", "a `folder` for temporary files")
	return command, func(inv *Invocation) int { return runTask(inv, options, inv.Stdin, inv.Stdout) }
}

// runTask completes the options, and does the task.
func runTask(inv *Invocation, options session.TaskOptions, in io.Reader, out io.Writer) int {
	// The job says where its storage is. A home on this machine has nothing to add.
	home, err := os.MkdirTemp(options.Scratch, "sengi-home-")
	if err != nil {
		return inv.Fail(err, cluster.ExitRetry)
	}
	defer os.RemoveAll(home)
	inv.flags["home"], inv.flags["engine"] = cmp.Or(inv.flags["home"], home), "local"
	return withSettings(inv, func(inv *Invocation) int {
		options.Settings, options.Host = inv.Settings, process.Command{Env: inv.Env, Dir: inv.Dir, Stderr: inv.Stderr}
		options.Kits = map[string]session.Unpacker{pigsession.KitName: pigsession.Unpack, mapreduce.KitName: mapreduce.Unpacker(streaming.Remake)}
		if inv.ownsProcess {
			options.SetZone = func(id string) error { return os.Setenv("TZ", id) }
		}
		if code, err := session.RunTask(inv.Context, options, in, out); err != nil {
			return inv.Fail(err, code)
		}
		return 0
	})
}
