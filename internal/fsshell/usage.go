package fsshell

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

// summary is Hadoop's ContentSummary. Consumed counts each file once for each replica on record.
type summary struct {
	folders, files, bytes, consumed int64
	// quotas has the four columns of -count -q, on a real cluster.
	quotas []any
}

func (c *call) summarize(top item) (total summary, err error) {
	if cluster, path, ok := c.clusterOf(top.URI); ok {
		return c.clusterSummary(cluster, path)
	}
	err = c.walk(top, func(i item) error {
		if i.IsDir {
			total.folders++
			return nil
		}
		replicas := 1
		if hasBlocks(i.URI) {
			attributes, err := c.Storage.AttributesOf(i.Entry)
			if replicas = attributes.Replication; err != nil {
				return err
			}
		}
		total.files, total.bytes, total.consumed = total.files+1, total.bytes+i.Size, total.consumed+i.Size*int64(replicas)
		return nil
	})
	return total, err
}

// size obeys -h.
func (c *call) size(bytes int64) string {
	if c.flags["h"] {
		return shortSize(bytes)
	}
	return strconv.FormatInt(bytes, 10)
}

// printTable follows FsUsage.TableBuilder.
func (c *call) printTable(header []string, rows [][]string, alignRight bool) {
	if len(rows) == 0 {
		return
	}
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			if alignRight && i > 0 {
				row[i] = fmt.Sprintf("%*s", widths[i], cell)
			} else if i < len(row)-1 {
				row[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		fmt.Fprintln(c.out, strings.Join(row, "  "))
	}
}

func orElse(args []string, fallback string) []string {
	if len(args) == 0 {
		return []string{fallback}
	}
	return args
}

func diskUsage(c *call, args []string) error {
	var header []string
	var rows [][]string
	measure := func(i item) error {
		total, err := c.summarize(i)
		if err == nil {
			rows = append(rows, []string{c.size(total.bytes), c.size(total.consumed), i.shown})
		}
		return err
	}
	err := c.forArguments(orElse(args, "."), c.readable(func(i item) error {
		if c.flags["s"] || !i.IsDir {
			return measure(i)
		}
		children, err := c.children(i)
		c.forEach(children, measure)
		return err
	}))
	if c.flags["v"] {
		header = []string{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"}
	}
	c.printTable(header, rows, false)
	return err
}

// space measures the disk under a path. Of the sandbox's disk, only its own files count as used.
func (c *call) space(uri string) (total, used, free int64, err error) {
	if total, free, err = c.Storage.DiskSpace(uri); err != nil || !storage.IsSandbox(uri) {
		return total, total - free, free, err
	}
	all, err := c.summarize(item{Entry: storage.Entry{URI: storage.SandboxRoot + "/", IsDir: true}})
	return total, all.bytes, free, err
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func diskFree(c *call, args []string) error {
	var rows [][]string
	err := c.forArguments(orElse(args, "/"), existing(func(i item) error {
		total, used, free, err := c.space(i.URI)
		if err != nil {
			return err
		}
		name := storage.RootOf(i.URI)
		if storage.IsLocal(i.URI) {
			name = "file:///"
		}
		rows = append(rows, []string{name, c.size(total), c.size(used), c.size(free), fmt.Sprintf("%.0f%%", percent(used, total))})
		return nil
	}))
	c.printTable([]string{"Filesystem", "Size", "Used", "Available", "Use%"}, rows, true)
	return err
}

// The layouts of QuotaUsage and ContentSummary.
const (
	quotaColumns     = "%12s %15s %15s %15s "
	typeQuotaColumns = "%13s %17s "
	countColumns     = "%12s %12s %18s "
	snapshotColumns  = "%18s %24s %24s %28s "
)

// storageTypes reads the value of -count -t.
func (c *call) storageTypes() ([]string, error) {
	all := []string{"SSD", "DISK", "ARCHIVE", "PROVIDED"}
	list := cmp.Or(strings.ToUpper(c.values["t"]), "ALL")
	if list == "ALL" {
		return all, nil
	}
	types := strings.Split(list, ",")
	for _, name := range types {
		if !slices.Contains(all, name) && name != "RAM_DISK" {
			return nil, c.misuse("No enum constant org.apache.hadoop.fs.StorageType.%s", name)
		}
	}
	return types, nil
}

// count finds no snapshots, and no quota but the one that HDFS gives its root.
func count(c *call, args []string) (err error) {
	var types []string
	quotas := c.flags["q"] || c.flags["u"]
	if quotas && c.flags["t"] {
		if types, err = c.storageTypes(); err != nil {
			return err
		}
	}
	if quotas && c.flags["x"] {
		fmt.Fprintln(c.out, "q or u option is given, the -x option is ignored.")
	}
	line := func(typeQuota func(name string) []any, quota, counts []any, policy string, snapshots []any, name string) {
		for _, name := range types {
			fmt.Fprintf(c.out, typeQuotaColumns, typeQuota(name)...)
		}
		if quotas && types == nil {
			fmt.Fprintf(c.out, quotaColumns, quota...)
		}
		if !c.flags["u"] && types == nil {
			fmt.Fprintf(c.out, countColumns, counts...)
		}
		if c.flags["e"] {
			fmt.Fprint(c.out, policy, " ")
		}
		if c.flags["s"] {
			fmt.Fprintf(c.out, snapshotColumns, snapshots...)
		}
		fmt.Fprintln(c.out, name)
	}
	if c.flags["v"] {
		line(func(name string) []any { return []any{name + "_QUOTA", "REM_" + name + "_QUOTA"} },
			[]any{"QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"}, []any{"DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"}, "ERASURECODING_POLICY",
			[]any{"SNAPSHOT_LENGTH", "SNAPSHOT_FILE_COUNT", "SNAPSHOT_DIR_COUNT", "SNAPSHOT_SPACE_CONSUMED"}, "PATHNAME")
	}
	return c.forArguments(args, c.readable(func(i item) error {
		total, err := c.summarize(i)
		if err := cmp.Or(err, c.refuseOnCluster(i.URI, "e", "s", "t")); err != nil {
			return err
		}
		quota := []any{"none", "inf", "none", "inf"}
		if total.quotas != nil {
			quota = total.quotas
		} else if err := c.refuseOnCluster(i.URI, "q", "u"); err != nil {
			return err
		} else if i.URI == storage.SandboxRoot+"/" {
			quota[0], quota[1] = c.size(math.MaxInt64), c.size(math.MaxInt64-total.folders-total.files)
		}
		line(func(string) []any { return []any{"none", "inf"} }, quota, []any{c.size(total.folders), c.size(total.files), c.size(total.bytes)},
			cmp.Or(codingPolicy(i), "EC:"), []any{"0", "0", "0", "0"}, i.shown)
		return nil
	}))
}
