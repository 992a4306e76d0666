package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers is the table in docs/architecture.md, top first. A folder imports only from its own row and those below.
var layers = [][]string{
	{"cli"},
	{"service"},
	{"tool"},
	{"session"},
	{"lang", "fsshell", "cluster"},
	{"engine"},
	{"plan"},
	{"expr", "function"},
	{"catalog", "history", "format", "connector", "jvm", "ml"},
	{"storage", "store", "state", "daemon"},
	{"vector", "memory", "simd", "javalike", "diag", "secret", "settings", "process", "progress", "stoppable", "protobuf", "textfile", "moreslices"},
}

func TestImportsPointOneWay(t *testing.T) {
	const internal = "github.com/sengi-project/sengi/internal/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, internal+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	folderOf := func(path string) string { return strings.Split(strings.TrimPrefix(path, internal), "/")[0] }
	rowOf := func(path string) int {
		return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, folderOf(path)) })
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := paths[0]
		if rowOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range paths[1:] {
			switch {
			case to == "unsafe" && !slices.Contains([]string{"vector", "memory"}, folderOf(from)):
				t.Errorf("%s imports unsafe", from)
			case !strings.HasPrefix(to, internal):
			case rowOf(to) < rowOf(from), folderOf(from) == "lang" && folderOf(to) == "engine",
				folderOf(from) == "engine" && (strings.HasSuffix(to, "/pigfn") || strings.HasSuffix(to, "/hivefn")):
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}
