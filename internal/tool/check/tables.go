package check

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
)

// definition is what one script leaves under a name: a table, or else the worst thing that kept it from being bound.
type definition struct {
	table *catalog.Table
	// script tells the script from others in the file at path.
	path, script string
	verdict      Verdict
	classes      []string
}

// definitions are by database.table, by a database's name and a dot, or by a function's name and ().
type definitions map[string][]definition

func (d definitions) clone() definitions {
	copied := maps.Clone(d)
	for name, list := range copied {
		copied[name] = slices.Clone(list)
	}
	return copied
}

// add replaces what an earlier round found in the same script.
func (d definitions) add(name string, added definition) {
	d[name] = append(slices.DeleteFunc(d[name], func(old definition) bool { return old.script == added.script }), added)
}

// lack is a name that a script could not borrow, with how well the repository had defined it by then.
type lack struct {
	name, script string
	quality      int
}

// quality is 0 for a name that no other script defines, 1 if none could be bound, and else 2.
func (d definitions) quality(name, script string) (best int) {
	for _, other := range d[name] {
		if other.script != script && other.table != nil {
			return 2
		} else if other.script != script {
			best = 1
		}
	}
	return best
}

// hasAny reports whether another round would do better for some script.
func (d definitions) hasAny(lacks []lack) bool {
	return slices.ContainsFunc(lacks, func(l lack) bool { return d.quality(l.name, l.script) > l.quality })
}

// borrow picks, of other scripts' definitions, the nearest. It notes a name that a later round may know better.
func (h *hiveSurvey) borrow(name string) (nearest *definition, rivals bool) {
	if quality := h.known.quality(name, h.script); quality < 2 {
		h.owner.missing = append(h.owner.missing, lack{name, h.script, quality})
	}
	rank := func(d *definition) int { return nearness(h.owner.Path, d.path) }
	for _, other := range h.known[name] {
		if other.script == h.script {
			continue
		}
		if nearest != nil && (other.table == nil || nearest.table == nil || !sameColumns(other.table, nearest.table)) {
			rivals = true
		}
		if nearest == nil || rank(&other) > rank(nearest) {
			nearest = &other
		}
	}
	return nearest, rivals
}

func sameColumns(a, b *catalog.Table) bool {
	return reflect.DeepEqual(a.Columns, b.Columns) && reflect.DeepEqual(a.PartitionKeys, b.PartitionKeys)
}

// Table is for hivesession.Lender.
func (h *hiveSurvey) Table(database, name string) *catalog.Table {
	full := database + "." + name
	if h.dropping {
		return nil
	}
	if own, seen := h.own[full]; seen {
		// The script has dropped it, or has a finding about it.
		h.vague = h.vague || own.verdict != Native
		return nil
	}
	found, rivals := h.borrow(full)
	if found != nil && found.table != nil {
		h.borrowed[full], h.guessing = found.table, h.guessing || rivals
		return found.table.Clone()
	}
	h.refused, h.refusedAs = full, found
	return nil
}

// explainRefusal takes the failure of a statement. A table that was not lent matters only then, since the binder also asks for names that may be no tables.
func (h *hiveSurvey) explainRefusal(err error) {
	name := h.refused
	h.refused = ""
	if name == "" || err == nil || !strings.Contains(diag.From(err).Message, name) {
		return
	}
	switch h.vague = true; {
	case isUnknown(name) || strings.Contains(name, unknownNumber):
	case h.refusedAs == nil:
		h.place.unknown("the repository does not define the table %s", name)
	default:
		h.relay("the table "+name, h.refusedAs)
	}
}

// relay says why something that another script defines cannot be used.
func (h *hiveSurvey) relay(what string, found *definition) {
	if found.verdict != Java {
		h.place.unknown("%s is defined in %s, where it could not be bound", what, found.path)
	}
	for _, class := range found.classes {
		h.place.java(class)
	}
}

// Database is for hivesession.Lender.
func (h *hiveSurvey) Database(name string) {
	if found, _ := h.borrow(name + "."); found == nil && !h.dropping && !isUnknown(name) && name != unknownNumber {
		h.place.unknown("the repository does not create the database %s", name)
	}
}

// Java is for hivesession.Lender.
func (h *hiveSurvey) Java(class string) { h.place.java(class) }

// harvest notes what the script has left for others.
func (h *hiveSurvey) harvest() error {
	for name, own := range h.own {
		if own.verdict != Native || strings.HasSuffix(name, ".") {
			h.defined.add(name, own)
		}
	}
	databases, err := h.tables.Databases(h.ctx)
	for _, database := range databases {
		names, err := h.tables.Tables(h.ctx, database)
		if err != nil {
			return err
		}
		for _, name := range names {
			table, err := h.tables.PermanentTable(h.ctx, database, name)
			if err != nil {
				return err
			}
			if lent := h.borrowed[database+"."+name]; table != nil && (lent == nil || !sameColumns(lent, table)) {
				h.defined.add(table.FullName(), definition{table: table, path: h.owner.Path, script: h.script})
			}
		}
	}
	return err
}
