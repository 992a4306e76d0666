package hive

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var updateManual = flag.Bool("update-manual", false, "rewrite the tables in docs/hive-functions.md")

func TestManualListsEveryBuiltin(t *testing.T) {
	const manual, marker = "../../../docs/hive-functions.md", "<!-- The rest is made from the declarations: go test ./internal/lang/hive -run Manual -update-manual -->\n"
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), marker)
	want, cell := introduction+marker, strings.NewReplacer("|", `\|`).Replace
	for _, chapter := range Chapters() {
		want += "\n## " + chapter.Title + "\n\n| Function | Types | Gives | Example | Answer |\n| --- | --- | --- | --- | --- |\n"
		for _, f := range chapter.Builtins() {
			names := strings.ReplaceAll(f.Names, " ", "`, `")
			want += fmt.Sprintf("| `%s` | `%s` | %s | `%s` | `%s` |\n", cell(names), cell("("+f.Takes+") → "+f.Gives), cell(f.Help), cell(f.Example), cell(f.Answer))
		}
	}
	if *updateManual {
		if err := os.WriteFile(manual, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is out of date: run this test with -update-manual", manual)
	}
}

func TestNoTwoBuiltinsShareAName(t *testing.T) {
	for _, chapter := range Chapters() {
		for _, f := range chapter.Builtins() {
			for name := range strings.SplitSeq(f.Names, " ") {
				if !slices.Contains(BuiltinNames(), name) || FindBuiltin(name).Help != f.Help {
					t.Errorf("%s is declared twice", name)
				}
			}
		}
	}
}
