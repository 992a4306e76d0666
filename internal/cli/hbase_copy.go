package cli

import (
	"fmt"
	"slices"
	"strings"

	connector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/native"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/tool/tablecopy"
)

// hbaseCopy is `hbase copy`.
func hbaseCopy(inv *Invocation) int {
	cluster, args := inv.Settings.HBaseCluster, inv.Args
	if len(args) > 0 {
		option, value, joined := strings.Cut(args[0], "=")
		if isFrom := plainOption(option, func(name string) bool { return name == "--from" }) == "--from"; isFrom && joined {
			cluster, args = value, args[1:]
		} else if isFrom && len(args) > 1 {
			cluster, args = args[1], args[2:]
		}
	}
	if cluster == "" || len(args) < 1 || len(args) > 2 || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		return inv.Fail(diag.Errorf("a cluster and a table must be named").
			WithHint("Usage: hbase copy [--from zk1,zk2:2181/hbase] TABLE [NEW_NAME]\nWithout --from, the cluster is that of SENGI_HBASE_CLUSTER."), 1)
	}
	source, target := hbase.TableName(args[0]).Short(), hbase.TableName(args[len(args)-1]).Short()
	summary, err := inv.copyTable(cluster, source, target)
	if err != nil {
		return inv.Fail(err, 1)
	}
	for _, name := range summary.Coprocessors {
		fmt.Fprintf(inv.Stderr, "note: sengi runs no coprocessors, so the copy does not have %s\n", name)
	}
	fmt.Fprintf(inv.Stdout, "Copied %d rows, with %d cells, into %s.\n", summary.Rows, summary.Cells, target)
	return 0
}

func (inv *Invocation) copyTable(cluster string, source, target hbase.TableName) (summary tablecopy.Summary, err error) {
	unlock, err := inv.Storage.Lock(inv.Context, "the copy of "+string(target), storage.Exclusive)
	if err != nil {
		return summary, err
	}
	defer unlock()
	from, err := native.Dial(inv.Context, cluster, inv.Settings.User)
	if err != nil {
		return summary, err
	}
	defer from.Close()
	local := *inv.Settings
	local.HBaseCluster = ""
	to, err := connector.Connect(inv.Context, &local)
	if err != nil {
		return summary, err
	}
	defer to.Close()
	return tablecopy.Run(inv.Context, from, source, to, target)
}
