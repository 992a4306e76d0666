package fsshell

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// Admin is `hdfs dfsadmin`. It changes nothing, and returns the exit code.
func (shell Shell) Admin(ctx context.Context, args []string) int {
	const usage = "Usage: hdfs dfsadmin -report | -safemode enter|leave|get|wait|forceExit | -refreshNodes | -saveNamespace"
	return shell.run(ctx, "dfsadmin", args, func(c *call, args []string) error {
		switch root, err := c.Storage.Resolve("/"); {
		case err == nil && storage.IsRemote(root):
			return notOnRemote("dfsadmin", root)
		case len(args) == 0 || !strings.HasPrefix(args[0], "-"):
		case args[0] == "-help":
			fmt.Fprintln(c.out, usage)
			return nil
		case args[0] == "-report":
			return c.reportSpace()
		case slices.Contains([]string{"-refreshNodes", "-saveNamespace", "-rollEdits", "-finalizeUpgrade"}, args[0]):
			c.notice("note: sengi has no NameNode, so %s had nothing to do.", args[0])
			return nil
		case args[0] != "-safemode":
			return diag.New(diag.Unsupported, "the command %s", args[0]).WithHint("%s", usage)
		case len(args) == 2 && slices.Contains([]string{"enter", "leave", "get", "wait", "forceexit"}, strings.ToLower(args[1])):
			if strings.EqualFold(args[1], "enter") {
				c.notice("note: sengi has no safe mode, so files can still be changed.")
			}
			fmt.Fprintln(c.out, "Safe mode is OFF")
			return nil
		}
		return usageError(usage)
	})
}

func (c *call) reportSpace() error {
	root, err := c.literal(c.Storage, "/")
	if err != nil {
		return err
	}
	total, used, free, err := c.space(root.URI)
	if err != nil {
		return err
	}
	both := func(bytes int64) string { return fmt.Sprintf("%d (%s)", bytes, prefixedSize(bytes, "B", 2)) }
	fmt.Fprintf(c.out, "Configured Capacity: %s\nPresent Capacity: %s\nDFS Remaining: %s\nDFS Used: %s\nDFS Used%%: %.2f%%\n",
		both(total), both(used+free), both(free), both(used), percent(used, used+free))
	fmt.Fprint(c.out, "Replicated Blocks:\n\tUnder replicated blocks: 0\n\tBlocks with corrupt replicas: 0\n\tMissing blocks: 0\n\n",
		strings.Repeat("-", 49), "\nLive datanodes (1):\n\nName: localhost\nHostname: localhost\nDecommission Status : Normal\n")
	c.notice("note: no DataNode runs. These are the figures of this machine's disk, which holds one copy of each file.")
	return nil
}

// Check is `hdfs fsck`. It opens every file, changes nothing, and returns the exit code.
func (shell Shell) Check(ctx context.Context, args []string) int {
	const usage = "Usage: hdfs fsck <path> [-files] [-list-corruptfileblocks]"
	idle := strings.Fields("-blocks -locations -racks -replicaDetails -upgradedomains -move -delete -openforwrite -includeSnapshots -showprogress -storagepolicies -maintenance -replicate")
	return shell.run(ctx, "fsck", args, func(c *call, args []string) error {
		var paths []string
		for _, arg := range args {
			switch {
			case !strings.HasPrefix(arg, "-"):
				paths = append(paths, arg)
			case arg == "-files", arg == "-list-corruptfileblocks", slices.Contains(idle, arg):
				c.flags[arg[1:]] = true
			default:
				return usageError("fsck: Illegal option '" + arg + "'\n" + usage)
			}
		}
		if len(args) == 0 || len(paths) > 1 {
			return usageError(usage)
		}
		return c.forLiteral(orElse(paths, "/")[0], c.check)
	})
}

func (c *call) check(top item) error {
	if err := notOnRemote("fsck", top.URI); err != nil {
		return err
	}
	var total summary
	unreadable := 0
	err := c.walk(top, func(i item) error {
		line := storage.PathOf(i.URI) + " <dir>"
		if i.IsDir {
			total.folders++
		} else {
			total.files, total.bytes = total.files+1, total.bytes+i.Size
			if err := c.read(i, func(io.Reader) error { return nil }); err != nil {
				unreadable++
				c.report(err)
				return nil
			}
			line = fmt.Sprintf("%s %d bytes:  OK", storage.PathOf(i.URI), i.Size)
		}
		if c.flags["files"] {
			fmt.Fprintln(c.out, line)
		}
		return nil
	})
	if err != nil {
		return err
	}
	status, path := "HEALTHY", storage.PathOf(top.URI)
	if unreadable > 0 {
		status = "CORRUPT"
	}
	c.notice("note: sengi keeps plain files, with no blocks or checksums. It checked that each can be opened.")
	if c.flags["list-corruptfileblocks"] {
		fmt.Fprintf(c.out, "The filesystem under path '%s' has %d CORRUPT files\n", path, unreadable)
		return nil
	}
	fmt.Fprintf(c.out, "\nStatus: %s\n Total dirs:\t\t\t%d\n Total size:\t%d B\n Total files:\t%d\n Missing blocks:\t\t0\n Corrupt blocks:\t\t0\n", status, total.folders, total.bytes, total.files)
	fmt.Fprintf(c.out, "\nThe filesystem under path '%s' is %s\n", path, status)
	return nil
}
