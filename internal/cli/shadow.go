package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/shadowed"
)

func shadowCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "shadow [drop] [ROOT]", Short: "List or drop what jobs have changed under a shadow mount", Args: cobra.MaximumNArgs(2),
		Long: "Lists what was written, deleted, moved or altered under the shadow of ROOT, such as hdfs://namenode:8020, or under all,\n" +
			"and the definitions of a metastore that were changed there. With drop it forgets all that, after asking. Neither contacts a cluster.",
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
	held, err := shadowed.Find(inv.Context, inv.Settings.Home, root)
	if err != nil {
		return err
	}
	defer held.Close()
	if err := held.Print(inv.Stdout); err != nil || !drops {
		return cmp.Or(err, held.Damage)
	}
	if !held.IsEmpty() && !yes && !confirm(inv, "Drop all that the shadow holds? [y/N] ") {
		return diag.Errorf("nothing was dropped").WithHint("Answer y, or add --yes.")
	}
	return held.Drop(inv.Context, inv.Storage, inv.Stderr)
}
