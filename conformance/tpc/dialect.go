package main

import (
	"regexp"
	"strings"
)

const duckDB = "DuckDB"

// definition matches a statement that makes a view or a table: its kind, its name and its query.
var definition = regexp.MustCompile(`(?s)^create (?:temporary )?(view|table) (?:if not exists )?(\w+) (?:stored as orc )?as\s+(.*)`)

// rewrite is a pattern and its replacement.
type rewrite [2]string

var (
	quoteNames = rewrite{"`", `"`}
	addDays    = rewrite{`(?i)(\d+) days`, `INTERVAL $1 DAY`}
	// The dates of TPC-H's tables are strings.
	castYears = rewrite{`\byear\((\w+)\)`, `extract(year from CAST($1 AS DATE))`}
	// TPC-H 11 and 22 have a join without ON.
	crossJoins = rewrite{`(q11_part_tmp_cached|ct1) join`, `$1 CROSS JOIN`}
	// TPC-H 15 finds no row if a peer adds the same doubles twice, in two orders. The exact sums have four places.
	roundSums = rewrite{`total_revenue = max_revenue`, `round(total_revenue, 4) = round(max_revenue, 4)`}
)

// dialects has the only changes that each peer's SQL gets. sengi runs each statement as it is written.
var dialects = map[string][]rewrite{
	// TPC-DS 90 has an alias that DuckDB reserves.
	duckDB:   {quoteNames, addDays, castYears, crossJoins, roundSums, {`\) at,`, `) "at",`}},
	"Polars": {quoteNames, {`(?i)(\d+) days`, `INTERVAL '$1 days'`}, castYears, crossJoins, roundSums},
	// ClickHouse would add TPC-H 6's bounds as doubles, and keep the table's alias in the name of a column of 21.
	"chDB":  {addDays, castYears, crossJoins, roundSums, {`0\.06 [-+] 0\.01`, `round($0, 2)`}, {`, li\.l_orderkey\b`, `$0 AS l_orderkey`}},
	"Spark": {addDays, roundSums},
}

// step is a statement for a peer: a view or a table to make, or else a query to answer.
type step struct{ Kind, Name, Query string }

// steps leaves out DROP, since each of a peer's processes starts with nothing.
func (job script) steps(peer string) (steps []step) {
	for _, statement := range job.statements() {
		for _, r := range dialects[peer] {
			statement = regexp.MustCompile(r[0]).ReplaceAllString(statement, r[1])
		}
		if peer == "Polars" || peer == "chDB" {
			statement = withNullsAsInHive(statement)
		}
		if parts := definition.FindStringSubmatch(statement); parts != nil {
			steps = append(steps, step{parts[1], parts[2], parts[3]})
		} else if !strings.HasPrefix(statement, "drop ") {
			steps = append(steps, step{Query: statement})
		}
	}
	return steps
}

// orderToken finds what starts, parts or ends the keys of an ORDER BY, with any DESC before it. It also takes whole strings, to pass over them.
var orderToken = regexp.MustCompile(`(?i)'[^']*'|\border\s+by\b|\(|(\bdesc)?\s*(,|\)|\blimit\b|\brows\b|$)`)

// withNullsAsInHive says after each key of an ORDER BY that null is the least value, for peers that have no such setting.
func withNullsAsInHive(query string) string {
	// inOrder has a flag for each bracket that is open.
	inOrder := []bool{false}
	return orderToken.ReplaceAllStringFunc(query+"\n", func(token string) string {
		parts, top := orderToken.FindStringSubmatch(token), len(inOrder)-1
		descending, end := parts[1] != "", parts[2]
		switch {
		case token == "(":
			inOrder = append(inOrder, false)
		case strings.HasPrefix(token, "'"):
		case strings.HasPrefix(strings.ToLower(token), "order"):
			inOrder[top] = true
		case inOrder[top] && descending:
			token, inOrder[top] = "DESC NULLS LAST "+end, end == ","
		case inOrder[top]:
			token, inOrder[top] = " NULLS FIRST "+end, end == ","
		}
		if end == ")" {
			inOrder = inOrder[:top]
		}
		return token
	})
}

// pigChanges turns hive-testbench's TPC-H queries into the ones that tpch-pig asks, as pairs of old and new text.
// The two chose other constants. Pig's 3 has its sum last, and its 16 sorts sizes as text.
var pigChanges = map[int][]string{
	1:  {"-09-16", "-09-02"},
	2:  {"= 37", "= 15", "COPPER", "BRASS"},
	3:  {"-03-22", "-03-15", "select l_orderkey,", "select l_orderkey, o_orderdate, o_shippriority,", ", o_orderdate, o_shippriority from", " from"},
	4:  {"1996-05", "1993-07", "1996-08", "1993-10"},
	5:  {"AFRICA", "ASIA", "1993", "1994", "1994", "1995"},
	6:  {"1993", "1994", "1994", "1995", "< 25", "< 24"},
	7:  {"KENYA", "FRANCE", "PERU", "GERMANY"},
	8:  {"PERU", "BRAZIL", "BURNISHED NICKEL", "ANODIZED STEEL"},
	9:  {"plum", "green"},
	10: {"1993-07", "1993-10", "1993-10", "1994-01"},
	12: {"REG AIR", "SHIP", "1995", "1994", "1996", "1995"},
	13: {"unusual%accounts", "special%requests"},
	14: {"1995-08", "1995-09", "1995-09", "1995-10"},
	15: {"order by s_suppkey", "order by s_suppkey desc"},
	16: {"#34", "#45", "ECONOMY BRUSHED", "MEDIUM POLISHED", "22, 14, 27, 49, 21, 33, 35, 28", "49, 14, 23, 45, 19, 3, 36, 9", "desc, p_brand, p_type, p_size", "desc, p_brand, p_type, cast(p_size as string)"},
	17: {"decimal(32,2)", "double"},
	18: {" limit 100", ""},
	19: {"#32", "#12", "#35", "#23", "#24", "#34", "= 7 ", "= 1 ", "= 15 ", "= 10 ", "= 26 ", "= 20 "},
	20: {"<= '1995", "< '1995"},
}

func asInPig(number int, statement string) string {
	return strings.NewReplacer(pigChanges[number]...).Replace(strings.Join(strings.Fields(statement), " "))
}
