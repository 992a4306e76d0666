package syntax

import (
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
)

// FuzzScript covers the statements that are never bound to a query, and variables.
func FuzzScript(f *testing.F) {
	for _, seed := range []string{
		"set a=${b}; -- x\n!echo ';'; add jar x; select ${a}, '${${c}}' /* ; */ from t",
		"create external table if not exists d.t (a map<string,struct<b:decimal(3,1)>> comment 'c', primary key (a) disable novalidate) partitioned by (p int) " +
			"clustered by (a) sorted by (a desc) into 2 buckets row format delimited fields terminated by '\\001' stored as orc tblproperties ('a'='b')",
		"alter table t add partition (p=1) location 'x'; alter table t change a b int after c; show partitions t partition (p=1); describe formatted t a",
		"merge into t using s on t.a = s.a when matched then update set b = 1 when not matched then insert values (1); grant select on t to user u",
		"create temporary macro m(x int) x + 1; load data local inpath 'x' overwrite into table t; export table t to 'x'; analyze table t compute statistics",
	} {
		f.Add(seed)
	}
	variables := map[string]string{"a": "${b} + 1", "b": "'x'", "c": "a"}
	f.Fuzz(func(t *testing.T, script string) {
		for command := range Commands(diag.NewSource("s", script)) {
			command, err := command.Substitute(func(name string) (string, bool) { value, ok := variables[name]; return value, ok })
			if err == nil {
				command.ShellWord(true)
				_, err = Parse(command)
			}
			if err != nil && diag.From(err).Position.Line == 0 {
				t.Fatalf("an error with no place: %v", err)
			}
		}
	})
}

func FuzzType(f *testing.F) {
	f.Add("map<varchar(3),array<struct<a:decimal(10,2),`b c`:uniontype<int,date>>>>")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := ParseType(text); err == nil && parsed.String() == "" {
			t.Errorf("%q is a type with no name", text)
		}
	})
}

func TestAStatementHasALimitOfWords(t *testing.T) {
	if _, err := Parse(Stored("s", "select "+strings.Repeat("(", maxTokens))); err == nil || !strings.Contains(err.Error(), "words and signs") {
		t.Errorf("got %.200v", err)
	}
}
