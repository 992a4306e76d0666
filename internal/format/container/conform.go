package container

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// absent is the place of a field that a file does not have.
const absent = -1

// matchFields gives, for each field of the struct want, its place in stored.
func matchFields(stored, want *vector.Type, byName bool) []int {
	places := make([]int, len(want.Fields))
	for i, field := range want.Fields {
		switch {
		case i < len(stored.Fields) && (!byName || stored.Fields[i].Name == field.Name):
			places[i] = i
		case !byName:
			places[i] = absent
		default:
			places[i] = slices.IndexFunc(stored.Fields, func(f vector.Field) bool { return f.Name == field.Name })
			if places[i] == absent {
				places[i] = slices.IndexFunc(stored.Fields, func(f vector.Field) bool { return strings.EqualFold(f.Name, field.Name) })
			}
		}
	}
	return places
}

// matchColumns is matchFields for a file's columns. Old Hive named those of ORC _col0, _col1 and so on, and they go by position.
func (d *Declared) matchColumns(stored *vector.Type) []int {
	named := !d.ORCRules
	for _, field := range stored.Fields {
		// Any number counts, as in SchemaEvolution: an UPDATE's files start at _col1.
		number, prefixed := strings.CutPrefix(field.Name, "_col")
		_, err := strconv.ParseUint(number, 10, 64)
		named = named || !prefixed || err != nil
	}
	places := matchFields(stored, d.Schema, d.ByName && named)
	for i := 0; d.Renamed && i < min(len(places), len(stored.Fields)); i++ {
		if places[i] == absent && !slices.Contains(places, i) {
			places[i] = i
		}
	}
	return places
}

// keepsValues reports whether every stored value is read as itself, so that the file's statistics hold for the result.
func (d *Declared) keepsValues(stored, want *vector.Type) bool {
	from, to := stored.Kind, want.Kind
	switch {
	case d.ORCRules && from != to && (from == vector.Bytes || from.IsFloat()):
		return false
	case from.IsText() && to.IsText():
		return want.Form == 0 && stored.Form != vector.Char || want.Form == vector.Varchar && stored.Form == want.Form && stored.Length <= want.Length
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from <= to
	case from == vector.Decimal && to == from:
		return stored.Scale == want.Scale && stored.Precision <= want.Precision
	default:
		return stored.Equal(want)
	}
}

// conformer turns a stored column into the declared type.
type conformer struct {
	out, stripped, fitted vector.Vector
	conversion            conversion
	children              []conformer
}

// conform returns a vector that is valid until the next call. A nil stored gives nulls.
func (c *conformer) conform(stored *vector.Vector, rows int, field vector.Field, rules *Declared) (*vector.Vector, error) {
	want := field.Type
	if stored == nil || stored.Type.Kind == vector.Null {
		c.out.Reset(want, rows)
		for row := range rows {
			c.out.SetNull(row)
		}
		return &c.out, nil
	}
	from, to := stored.Type.Kind, want.Kind
	var err error
	switch {
	case from == to && to == vector.Struct:
		c.out.Reset(want, rows)
		c.out.AddNulls(stored)
		for i, place := range matchFields(stored.Type, want, rules.ByName && want.Form != vector.Union) {
			var child *vector.Vector
			if place != absent {
				child = stored.Child(place)
			}
			if err = c.conformChild(i, child, rows, vector.Field{Name: field.Name + "." + want.Fields[i].Name, Type: want.Fields[i].Type}, rules); err != nil {
				break
			}
		}
	case from == to && (to == vector.List || to == vector.Map):
		c.out.View(want, stored)
		err = c.conformChild(0, stored.Child(0), stored.Child(0).Len(), vector.Field{Name: field.Name, Type: want.Element}, rules)
	case from == vector.List && to == vector.Map && len(stored.Type.Element.Fields) >= 2 && !rules.ORCRules:
		// Hive's reader of Parquet takes the first two fields of each struct for a key and a value.
		c.out.View(want, stored)
		err = c.conformChild(0, stored.Child(0), stored.Child(0).Len(), vector.Field{Name: field.Name, Type: want.Element}, &Declared{})
	default:
		if converted, ok := c.primitive(stored, want, rules); ok {
			return converted, nil
		}
		err = diag.New(diag.BadData, "column %s is stored as %s, and cannot be read as %s", field.Name, format.TypeName(stored.Type), format.TypeName(want)).
			WithHint("Declare it with the stored type, which `sengi inspect` shows, and cast it in the script.")
	}
	return &c.out, err
}

func (c *conformer) conformChild(i int, stored *vector.Vector, rows int, field vector.Field, rules *Declared) error {
	if missing := max(len(c.out.Type.Fields), 1) - len(c.children); missing > 0 {
		c.children = append(c.children, make([]conformer, missing)...)
	}
	child, err := c.children[i].conform(stored, rows, field, rules)
	if err == nil {
		c.out.BorrowChild(i, child)
	}
	return err
}

// primitive converts a value that is not nested, and reports whether it could.
func (c *conformer) primitive(stored *vector.Vector, want *vector.Type, rules *Declared) (*vector.Vector, bool) {
	from, to := stored.Type, want.Kind
	if from.Form == vector.Char && rules.ORCRules {
		javalike.FitText(stored, from, &c.stripped)
		stored = &c.stripped
	}
	sameValues := from.Kind == to && (to != vector.Decimal || rules.keepsValues(from, want))
	if sameValues || from.Kind.IsText() && to.IsText() && (from.Kind == vector.String || !rules.ORCRules) {
		c.out.View(want, stored)
	} else {
		c.out.Reset(want, stored.Len())
		c.out.AddNulls(stored)
		if c.conversion.stored, c.conversion.out, c.conversion.orcRules, c.conversion.utc = stored, &c.out, rules.ORCRules, rules.ORCTimes; !c.conversion.run() {
			return nil, false
		}
	}
	if want.Length == 0 || to != vector.String {
		return &c.out, true
	}
	javalike.FitText(&c.out, want, &c.fitted)
	return &c.fitted, true
}
