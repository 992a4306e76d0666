package serde

import (
	"cmp"
	"strings"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// LocalTimeZone is the property that SET TIME ZONE sets.
const LocalTimeZone = "hive.local.time.zone"

// NamesOwnZone reports whether a value of LocalTimeZone stands for the process's zone.
func NamesOwnZone(id string) bool { return strings.EqualFold(cmp.Or(id, "local"), "local") }

// LocalZone is the id of the zone in which a session shows timestamps with local time zone.
func LocalZone(settings Settings) string {
	if id := settings.Property(LocalTimeZone); !NamesOwnZone(id) {
		return id
	}
	return javalike.DefaultZoneID()
}

// textOnlyKinds have no form in any binary format.
func textOnlyKinds() []types.Kind {
	return []types.Kind{types.LocalTimestamp, types.YearMonth, types.DayTime}
}

func (t *Table) holds(kind types.Kind) bool {
	for _, c := range t.Data {
		if c.Type.Contains(kind) {
			return true
		}
	}
	return false
}

// checkTextOnlyKinds refuses those in a table that has no layout.
func (t *Table) checkTextOnlyKinds() error {
	for _, kind := range textOnlyKinds() {
		if t.holds(kind) {
			return syntax.Refusal("columns of the type " + kind.String() + " outside delimited text").WithHint("Cast the column to timestamp or string.")
		}
	}
	return nil
}
