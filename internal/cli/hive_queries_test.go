package cli

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// queryMaker writes random queries that mean the same to Hive and to SQLite. Every table has the int columns a and b.
type queryMaker struct {
	*rand.Rand
	aliases int
}

func (m *queryMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *queryMaker) column(tables []string) string {
	return m.pick(tables...) + m.pick(".a", ".b")
}

// value reads own tables mostly, and those of the queries around it otherwise.
func (m *queryMaker) value(own, outer []string, depth int) string {
	all := slices.Concat(own, outer)
	switch choice := m.IntN(12); {
	case choice == 0:
		return fmt.Sprint(m.IntN(4))
	case choice == 1:
		return "(" + m.column(own) + " + " + m.column(all) + ")"
	case choice == 2 && depth > 0:
		from, tables := m.from(all, depth-1)
		total := m.pick("count(*)", "count(%s)", "max(%s)", "sum(%s)", "count(distinct %s) + 1", "coalesce(min(%s), 2)")
		return "(select " + strings.Replace(total, "%s", m.column(tables), 1) + from + m.pick("", "", " having count(*) < 2") + ")"
	case choice == 3 && depth > 0:
		from, tables := m.from(all, depth-1)
		selected := m.column(tables)
		return "(select " + selected + from + " order by " + selected + m.pick("", " desc") + " limit 1" + m.pick("", "", " offset 1") + ")"
	case choice == 4 && depth > 0:
		return "case when " + m.condition(own, outer, depth-1) + " then 1 when not " + m.condition(own, outer, depth) + " then 0 end"
	case choice < 7:
		return m.column(all)
	default:
		return m.column(own)
	}
}

func (m *queryMaker) condition(own, outer []string, depth int) string {
	all := slices.Concat(own, outer)
	switch choice := m.IntN(14); {
	case choice < 2:
		return "(" + m.condition(own, outer, depth) + m.pick(" and ", " or ") + m.condition(own, outer, 0) + ")"
	case choice == 2:
		common := m.condition(own, outer, 0)
		return "(" + common + " and " + m.condition(own, outer, 0) + " or " + m.condition(own, outer, 0) + " and " + common + ")"
	case choice == 3:
		return "(" + m.column(all) + m.pick(" is null)", " is not null)")
	case choice < 6 && depth > 0:
		return "(" + m.pick("", "not ") + "exists (" + m.query(all, 2, depth-1) + "))"
	case choice < 8 && depth > 0:
		return "(" + m.value(own, outer, 0) + m.pick(" in (", " not in (") + m.query(all, 1, depth-1) + "))"
	case choice == 8 && depth > 0:
		return "((" + m.column(own) + ", " + m.column(all) + ")" + m.pick(" in (", " not in (") + m.query(all, 2, depth-1) + "))"
	default:
		return "(" + m.column(all) + m.pick(" = ", " = ", " = ", " < ", " <> ", " <=> ") + m.value(own, outer, depth) + ")"
	}
}

// from writes FROM and WHERE, and returns the aliases that they bring in.
func (m *queryMaker) from(outer []string, depth int) (text string, tables []string) {
	for i := range 1 + m.IntN(3)*m.IntN(2) {
		source := m.pick("r", "s", "t", "totals")
		if depth > 0 && m.IntN(5) == 0 {
			source = "(" + m.query(outer, 2, depth-1) + ")"
		}
		m.aliases++
		alias := fmt.Sprint("x", m.aliases)
		tables, source = append(tables, alias), source+" "+alias
		switch kind := m.pick(" cross", " cross", "", " left", " right", " full"); {
		case i == 0:
			text = " from " + source
		case kind == " cross":
			text += " cross join " + source
		default:
			text += kind + " join " + source + " on " + m.column(tables[:i]) + m.pick(" = ", " = ", " < ") + m.column(tables[i:])
			text += m.pick("", " and "+m.condition(tables[i:], nil, depth), " and "+m.condition(tables, outer, 0))
		}
	}
	for i := range m.IntN(3) + min(len(outer), 1) {
		text += []string{" where ", " and "}[min(i, 1)] + m.condition(tables, outer, depth)
	}
	return text, tables
}

func (m *queryMaker) query(outer []string, columns, depth int) string {
	from, tables := m.from(outer, depth)
	items, key := []string{m.value(tables, outer, depth), m.value(tables, outer, 0)}, m.column(tables)
	switch m.IntN(10) {
	case 0:
		items, from = []string{"count(*)", key}, from+" group by "+key+m.pick("", " having "+key+" in ("+m.query(outer, 1, 0)+")")
	case 1:
		items = []string{"count(" + key + ")", "max(" + m.column(tables) + ")"}
	case 2:
		items[0] = "rank() over (partition by " + m.column(tables) + " order by " + key + ")"
	case 3:
		from += m.pick(" union ", " union all ", " intersect ", " except ") + m.query(outer, columns, 0)
	}
	return "select " + m.pick("", "", "distinct ") + strings.Join([]string{items[0] + " as a", items[1] + " as b"}[:columns], ", ") + from
}

// SQLite runs a subquery again for each row, so it shares none of the rules under test.
func TestHiveQueriesAgreeWithSQLite(t *testing.T) {
	m := &queryMaker{Rand: rand.New(rand.NewPCG(1, 2))}
	var script string
	for _, table := range []string{"r", "s", "t"} {
		var rows []string
		for range 4 + m.IntN(3) {
			rows = append(rows, "("+m.pick("0", "1", "2", "3", "null")+", "+m.pick("1", "2", "2", "4", "null")+")")
		}
		script += "create table " + table + " (a int, b int); insert into " + table + " values " + strings.Join(rows, ", ") + ";"
	}
	judge, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer judge.Close()
	if _, err := judge.ExecContext(t.Context(), script); err != nil {
		t.Fatal(err)
	}
	home := hiveHome{t, t.TempDir()}
	home.run(script)
	for range 12 {
		queries := make([]string, 30)
		for i := range queries {
			queries[i] = "with totals as (select a, count(b) as b from s group by a) " + m.query(nil, 2, 1+m.IntN(2))
		}
		printed := home.run(strings.Join(queries, "; select 'end';") + "; select 'end'")
		for i, rows := range strings.Split(printed, "end")[:len(queries)] {
			got := slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(rows, "\t", ",")))
			if want := sortedRows(t, judge, strings.ReplaceAll(queries[i], "<=>", "is")); !slices.Equal(got, want) {
				t.Errorf("%s\n got %v\nwant %v", queries[i], got, want)
			}
		}
	}
}

func sortedRows(t *testing.T, judge *sql.DB, query string) (lines []string) {
	t.Helper()
	rows, err := judge.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		var a, b any
		if err := rows.Scan(&a, &b); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%v,%v", a, b), "<nil>", "NULL"))
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return lines
}
