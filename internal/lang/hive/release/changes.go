package release

// The differences, one to a line. The manual's table is made from this list.
var (
	AggregatesFromSums = Change{"`avg` and the variances in a `GROUP BY`", "Each has its own formula", "Made of sums and counts, so that last digits differ, and text that is no number is counted"}
	SampleOfOne        = Change{"`var_samp` and `stddev_samp` of one value", "0", "Null"}
	WideGroupingID     = Change{"Types of `GROUPING__ID` and `grouping`", "`int` and `tinyint`", "`bigint`"}
	TotalOfNoRows      = Change{"The grouping set `()` over no rows", "No row", "One row"}
	MurmurBuckets      = Change{"Bucket hash of new tables", "Java's `hashCode`", "Murmur3, with `bucketing_version=2`"}
	ColumnStatistics   = Change{"Column statistics", "Gathered by `ANALYZE ... FOR COLUMNS`, with an FM sketch", "Also by `INSERT`, with HyperLogLog. `FOR COLUMNS` counts rows too"}
	AlterNestedTypes   = Change{"`ALTER TABLE` from one array, map or struct type to another", "Refused, as an incompatible change", "Allowed"}
)
