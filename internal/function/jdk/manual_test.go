package jdk

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var update = flag.Bool("update", false, "rewrite the table in docs/java-methods.md")

func TestManualListsEveryMethod(t *testing.T) {
	const manual, header = "../../../docs/java-methods.md", "| Class | Static methods | Methods of objects |\n| --- | --- | --- |\n"
	classes := map[string][2][]string{}
	for _, signature := range Signatures() {
		name, _, _ := strings.Cut(signature, "(")
		dot, column := strings.LastIndexByte(name, '.'), 0
		if methods()[signature].Instance {
			column = 1
		}
		lists := classes[name[:dot]]
		lists[column] = slices.Compact(append(lists[column], "`"+name[dot+1:]+"`"))
		classes[name[:dot]] = lists
	}
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), header)
	want += header
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		want += fmt.Sprintf("| `%s` | %s | %s |\n", name, strings.Join(classes[name][0], ", "), strings.Join(classes[name][1], ", "))
	}
	if *update {
		if err := os.WriteFile(manual, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is out of date: run this test with -update", manual)
	}
}

func FuzzURLsSurviveEncoding(f *testing.F) {
	f.Add("a b+é%4")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = decodeURL(text, "UTF-8")
		encoded, _ := encodeURL(text, "UTF-8")
		if decoded, err := decodeURL(encoded, "UTF-8"); utf8.ValidString(text) && (decoded != text || err != nil) {
			t.Fatalf("%q came back as %q, %v", text, decoded, err)
		}
	})
}
