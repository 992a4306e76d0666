package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const internal = "github.com/sengi-project/sengi/internal/"

// layers is the table in docs/architecture.md, top first. A folder imports only from those after it, so no two depend on each other.
// The calls of users' code build expressions, and so stand above the other functions.
var layers = strings.Fields(`
	cli
	service
	tool
	session
	lang fsshell cluster
	engine
	plan
	function/javafn function/scriptfn expr function
	catalog history connector format jvm ml
	store daemon state storage
	process progress settings textfile javalike
	vector memory simd
	protobuf stoppable moreslices diag secret`)

// within reports whether a package under internal is one of the folders, or lies below it.
func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(folder string) bool { return within(name, folder) })
}

// isForTests knows the packages that start peers or hold fixtures.
func isForTests(name string) bool {
	return strings.HasSuffix(name, "test") || slices.Contains([]string{"minicluster", "apache"}, path.Base(name))
}

// brokenRule says why one package under internal may not import another, or is "".
func brokenRule(from, to string) string {
	part := func(name string) string { return strings.Split(name+"/", "/")[1] }
	switch {
	case layerOf(to) < layerOf(from):
		return "that is a higher layer"
	case within(to, "engine") && !within(from, "engine", "session", "cluster"):
		return "plans run through a session or a cluster"
	case within(from, "lang") && within(to, "lang") && part(from) != part(to):
		return "one language does not know another"
	case within(from, "service") && within(to, "service") && part(from) != part(to):
		return "one service does not know another"
	case within(from, "cluster", "engine", "plan", "expr") && strings.HasPrefix(to, "function/"):
		return "a dialect's functions reach a plan only by their names"
	case isForTests(to) && !isForTests(from):
		return "that is for tests"
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, internal+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], internal)
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, imported := range paths[1:] {
			if imported == "unsafe" && !within(from, "vector", "memory") {
				t.Errorf("%s imports unsafe", from)
			}
			if to, isOwn := strings.CutPrefix(imported, internal); isOwn && brokenRule(from, to) != "" {
				t.Errorf("%s imports %s, but %s", from, to, brokenRule(from, to))
			}
		}
	}
}
