package serde

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// ReadsAllOf reports whether a transactional table's definition shows every value of an ORC file with
// this schema, so that the rows can be written again with no loss. Where it cannot tell, it says no.
func (t *Table) ReadsAllOf(stored *vector.Type) bool {
	// A file that a transaction wrote has each row in the last field of an event.
	if fields := stored.Fields; len(fields) > 1 && fields[0].Name == "operation" && fields[len(fields)-1].Name == "row" {
		stored = fields[len(fields)-1].Type
	}
	return holdsFields(t.rowType(), stored, true)
}

// holdsFields finds fields by name and else, if they may have been renamed, by position.
func holdsFields(declared, stored *vector.Type, renamed bool) bool {
	find := func(in *vector.Type, name string) int {
		return slices.IndexFunc(in.Fields, func(field vector.Field) bool { return strings.EqualFold(field.Name, name) })
	}
	for i, field := range stored.Fields {
		place := find(declared, field.Name)
		if place < 0 && renamed && i < len(declared.Fields) && find(stored, declared.Fields[i].Name) < 0 {
			place = i
		}
		if place < 0 || !holdsValues(declared.Fields[place].Type, field.Type) {
			return false
		}
	}
	return true
}

func holdsValues(declared, stored *vector.Type) bool {
	switch from, to := stored.Kind, declared.Kind; {
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from <= to
	case to == vector.String && declared.Form == 0:
		return from < vector.List
	case from != to:
		return from.IsInteger() && from != vector.Int64 && to == vector.Float64
	case to == vector.String:
		return stored.Form != 0 && stored.Length <= declared.Length
	case to == vector.Decimal:
		return stored.Scale <= declared.Scale && stored.Precision-stored.Scale <= declared.Precision-declared.Scale
	case stored.Element != nil:
		return holdsValues(declared.Element, stored.Element)
	default:
		return holdsFields(declared, stored, false)
	}
}
