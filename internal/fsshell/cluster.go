package fsshell

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/hdfs"
)

// clusterOf gives the real HDFS that holds a qualified URI, and the path there. Under a shadow there is none.
func (c *call) clusterOf(uri string) (cluster hdfs.Cluster, path string, ok bool) {
	if !storage.IsRemote(uri) {
		return nil, "", false
	}
	return storage.Ability[hdfs.Cluster](c.Storage, uri)
}

// notOnRemote refuses what would describe the sandbox's way of keeping files, and pass it off as a cluster's.
func notOnRemote(what, uri string) error {
	if !storage.IsRemote(uri) {
		return nil
	}
	return diag.New(diag.Unsupported, "%s on a real cluster or bucket, such as %s", what, storage.RootOf(uri)).WithHint("Use Hadoop's own command for that.")
}

// refuseOnCluster is notOnRemote for flags that only HDFS could answer.
func (c *call) refuseOnCluster(uri string, flags ...string) error {
	for _, flag := range flags {
		if c.flags[flag] && !storage.IsS3(uri) {
			return notOnRemote("-"+flag, uri)
		}
	}
	return nil
}

// clusterSummary takes one request, and knows of quotas, snapshots and erasure coding.
func (c *call) clusterSummary(cluster hdfs.Cluster, path string) (summary, error) {
	u, err := cluster.Usage(path)
	total := summary{folders: u.DirectoryCount, files: u.FileCount, bytes: u.Length, consumed: u.SpaceConsumed}
	if c.flags["x"] && !c.flags["q"] && !c.flags["u"] {
		total = summary{
			folders: total.folders - u.SnapshotDirectoryCount, files: total.files - u.SnapshotFileCount,
			bytes: total.bytes - u.SnapshotLength, consumed: total.consumed - u.SnapshotSpaceConsumed,
		}
	}
	total.quotas = []any{"none", "inf", "none", "inf"}
	if u.Quota > 0 {
		total.quotas[0], total.quotas[1] = c.size(u.Quota), c.size(u.Quota-total.folders-total.files)
	}
	if u.SpaceQuota >= 0 {
		total.quotas[2], total.quotas[3] = c.size(u.SpaceQuota), c.size(u.SpaceQuota-total.consumed)
	}
	return total, err
}
