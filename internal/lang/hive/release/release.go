// Package release holds the one table of what differs between Hive 2.3 and 3.1.
// Code asks whether a Change is in force, and never for the version.
package release

// Release is the version of Hive whose results are given, as SENGI_HIVE_VERSION spells it.
type Release string

// The releases that sengi follows. The zero value is Hive2.
const (
	Hive2 Release = "2.3"
	Hive3 Release = "3.1"
)

// Change is a row of docs/hive-versions.md: a topic, and what Hive 2.3 and 3.1 do about it.
type Change struct{ Topic, Old, New string }

// Has reports whether a change is in force. So far, every change came with Hive 3.
func (r Release) Has(Change) bool { return r == Hive3 }
