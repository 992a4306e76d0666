package catalog

import (
	"slices"
	"strconv"
	"strings"
)

// Protection is one of Hive 1's modes, which a table's or a partition's properties list.
type Protection string

const (
	// Offline forbids reading and dropping.
	Offline Protection = "OFFLINE"
	// NoDrop forbids dropping.
	NoDrop Protection = "NO_DROP"
	// NoDropCascade also forbids dropping a table's partitions.
	NoDropCascade Protection = "NO_DROP_CASCADE"

	protectionProperty = "PROTECT_MODE"
)

// Protected returns the first of the modes that is on, or "".
func Protected(properties map[string]string, modes ...Protection) Protection {
	for on := range strings.SplitSeq(properties[protectionProperty], ",") {
		if slices.Contains(modes, Protection(on)) {
			return Protection(on)
		}
	}
	return ""
}

// Protect turns a mode on or off. NoDrop and NoDropCascade replace each other.
func Protect(properties map[string]string, mode Protection, on bool) {
	var modes []string
	other := Protected(properties, Offline)
	if mode == Offline {
		other = Protected(properties, NoDrop, NoDropCascade)
	}
	if other != "" {
		modes = append(modes, string(other))
	}
	if on {
		modes = append(modes, string(mode))
	}
	if properties[protectionProperty] = strings.Join(modes, ","); modes == nil {
		delete(properties, protectionProperty)
	}
}

// The properties of an archived partition.
const (
	ArchivedProperty     = "is_archived"
	ArchiveLevelProperty = "archiving_level"
)

// ArchiveLevel is how many keys were named by the ALTER TABLE ... ARCHIVE that holds the partition, or 0.
func (p Partition) ArchiveLevel() int {
	level, _ := strconv.Atoi(p.Properties[ArchiveLevelProperty])
	return level
}
