package release

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table in the manual")

const (
	manual      = "../../../../docs/hive-versions.md"
	tableHeader = "| Topic | 2.3 | 3.1 |\n| --- | --- | --- |\n"
)

func TestManualListsEveryChange(t *testing.T) {
	source, err := os.ReadFile("changes.go")
	if err != nil {
		t.Fatal(err)
	}
	const quoted = `("(?:[^"\\]|\\.)*")`
	var rows []string
	for _, match := range regexp.MustCompile(`Change\{`+quoted+`, `+quoted+`, `+quoted+`\}`).FindAllStringSubmatch(string(source), -1) {
		var cells []any
		for _, literal := range match[1:] {
			cell, _ := strconv.Unquote(literal)
			cells = append(cells, strings.ReplaceAll(cell, "|", `\|`))
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", cells...))
	}
	if declared := strings.Count(string(source), "Change{"); len(rows) != declared {
		t.Fatalf("only %d of %d changes are three plain strings on one line", len(rows), declared)
	}
	slices.Sort(rows)
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), tableHeader)
	want := introduction + tableHeader + strings.Join(rows, "")
	if *update {
		if err := os.WriteFile(manual, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is out of date: run this test with -update", manual)
	}
}
