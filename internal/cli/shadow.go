package cli

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/shadow"
)

func shadowCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "shadow [drop] [ROOT]", Short: "List or drop what jobs have changed under a shadow mount", Args: cobra.MaximumNArgs(2),
		Long: "Lists what was written, deleted, moved or altered under the shadow of ROOT, such as hdfs://namenode:8020, or under all.\n" +
			"With drop it forgets all that, after asking. Neither contacts a cluster.",
	}
	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	return command, func(inv *Invocation) int {
		return withSettings(inv, func(inv *Invocation) int {
			if err := showShadow(inv, command.Flags().Args(), *yes); err != nil {
				return inv.Fail(err, 1)
			}
			return 0
		})
	}
}

func showShadow(inv *Invocation, args []string, yes bool) error {
	drops, root := len(args) > 0 && args[0] == "drop", ""
	if drops {
		args = args[1:]
	}
	for _, arg := range args {
		var path string
		if root, path = storage.Split(arg); root == "" || path != "/" || len(args) > 1 {
			return diag.Errorf("%q is not the root of a cluster or bucket", arg).WithHint("Usage: sengi shadow [drop] [hdfs://namenode:8020]")
		}
	}
	changes, err := shadow.Changes(inv.Settings.Home, root)
	out := bufio.NewWriter(inv.Stdout)
	for _, change := range changes {
		switch fmt.Fprintf(out, "%s\t%s", change.What, change.URI); {
		case change.From != "":
			fmt.Fprintf(out, "\tfrom %s", change.From)
		case change.What == "written":
			fmt.Fprintf(out, "\t%d", change.Size)
		}
		fmt.Fprintln(out)
	}
	// A record that cannot be read can still be dropped.
	if err := cmp.Or(out.Flush(), err); !drops {
		return err
	} else if (err != nil || len(changes) > 0) && !yes && !confirm(inv, "Drop all that the shadow holds? [y/N] ") {
		return diag.Errorf("nothing was dropped").WithHint("Answer y, or add --yes.")
	}
	return shadow.Drop(inv.Settings.Home, root)
}
