// Package parquet reads and writes Parquet.
package parquet

// Format is a container.Format. The zero value reads timestamps as they are stored.
type Format struct {
	// Codec compresses what is written: "uncompressed" (or ""), "snappy", "gzip", "zstd" or "lz4_raw", in any letter case.
	Codec string `json:",omitempty"`
	// Metadata is written to the footer. Table.Metadata reads it.
	Metadata map[string]string `json:",omitempty"`
	// PigBags writes a list of structs as ParquetStorer does, with no level
	// between the list and the struct, which therefore cannot be null.
	PigBags bool `json:",omitempty"`
	// PigTypes reads as ParquetLoader does: dates, times and decimals that are stored as
	// integers stay integers, and a list's repeated group is its element.
	PigTypes bool `json:",omitempty"`

	// Zone, a Java zone name, is where instants are shown; "" is UTC. Instants are timestamps
	// marked as adjusted to UTC, and the INT96 values of parquet-mr, which Hive and Spark write with.
	Zone string `json:",omitempty"`
	// WriterZone prefers the zone that a file records, as Hive does from 3.1.2 on.
	WriterZone bool `json:",omitempty"`
	// ShiftAll takes every INT96 value for an instant, also when writing. It is
	// hive.parquet.timestamp.skip.conversion=false.
	ShiftAll bool `json:",omitempty"`
	// ChecksRange reads an integer that its declared type cannot hold as null, as Hive 3 does, and not as its low bits.
	ChecksRange bool `json:",omitempty"`
	// Hybrid counts days before 1582-10-15 in the Julian calendar, as Hive does:
	// when writing, and in files of parquet-mr that do not name their calendar.
	Hybrid bool `json:",omitempty"`
}
