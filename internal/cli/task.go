package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/cluster/yarn"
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
	underStreaming := command.Flags().Bool("streaming", false, "take the options from Hadoop Streaming, and wrap the frames in its rawbytes")
	return command, func(inv *Invocation) int {
		if *underStreaming {
			return runStreamingTask(inv)
		}
		return runTask(inv, options, inv.Stdin, inv.Stdout)
	}
}

func runStreamingTask(inv *Invocation) int {
	task, err := yarn.TaskOf(inv.Env, inv.Dir)
	if err != nil {
		return inv.Fail(err, exitUsage)
	}
	inv.flags["threads"], inv.flags["memory"] = strconv.Itoa(task.Threads), fmt.Sprintf("%dMB", task.Memory>>20)
	// A user's own Streaming program must not take the carrier job's properties for those of its job.
	inv.Env = slices.DeleteFunc(slices.Clone(inv.Env), yarn.IsJobProperty)
	code, err := task.Serve(inv.Stdin, inv.Stdout, inv.Stderr, func(in io.Reader, out io.Writer) int {
		return runTask(inv, session.TaskOptions{Number: task.Number, Scratch: task.Scratch}, in, out)
	})
	if err != nil {
		return inv.Fail(err, cluster.ExitRetry)
	}
	return code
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
