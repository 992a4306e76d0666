package release

// The differences, one to a line. The manual's table is made from this list.
var (
	MurmurBuckets = Change{"Bucket hash of new tables", "Java's `hashCode`", "Murmur3, with `bucketing_version=2`"}
)
