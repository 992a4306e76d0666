package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// bucketingVersion is the table property that picks the hash. Anything but 2 means Hive 2's.
const bucketingVersion = "bucketing_version"

// chooseBucketHash marks a new table as Table.getEmptyTable does, whether or not it has buckets.
func (b *binder) chooseBucketHash(table *catalog.Table) {
	if _, given := table.Properties[bucketingVersion]; !given && b.has(release.MurmurBuckets) {
		table.Properties[bucketingVersion] = "2"
	}
}

// bucketHash is the hash by which a table's rows are dealt and sampled.
func bucketHash(table *catalog.Table, keys []value) value {
	hash := hashOf(keys)
	if table.Properties[bucketingVersion] == "2" {
		hash.Function = hivefn.MurmurHash
	}
	return hash
}

// dealToBuckets makes one task, and so one file, for each bucket.
func (b *binder) dealToBuckets(result relation, table *serde.Table) relation {
	result = b.project(result)
	named := func(name string) value { return result.columns[slices.Index(columnNames(table.Data), name)].value }
	var keys []value
	for _, name := range table.Buckets.Columns {
		keys = append(keys, named(name))
	}
	exchange := &plan.Exchange{Input: result.node, Hash: bucketHash(table.Table, keys).Expr, Count: table.Buckets.Count}
	for _, key := range table.Buckets.SortedBy {
		exchange.Keys = append(exchange.Keys, plan.SortKey{Expr: named(key.Name).Expr, KeyOrder: vector.KeyOrder{Descending: key.Descending, NullsLast: key.Descending}})
	}
	result.node = exchange
	return result
}
