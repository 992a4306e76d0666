package xpath

import (
	"strings"
	"testing"
)

// Whole-job tests in internal/cli compare results with Java's.

func TestDeepDocumentsAreRefused(t *testing.T) {
	if _, err := new(Reader).Read([]byte(strings.Repeat("<a>", 100_000))); err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("got %v, want a limit", err)
	}
}

func FuzzPathsOnDocuments(f *testing.F) {
	f.Add(`<a x="1"><b>2</b><!-- c --><b>3<![CDATA[<]]></b></a>`, "a[@x=1]/b[last()]/preceding-sibling::*")
	f.Add("<a>1</a>", "substring(concat(a, 'x'), sum(//a), count(/))")
	f.Fuzz(func(_ *testing.T, text, source string) {
		document, malformed := new(Reader).Read([]byte(text))
		if path, invalid := Compile(source); malformed == nil && invalid == nil && len(source) < 100 {
			_, _ = path.String(document)
			_, _ = path.Nodes(document)
		}
	})
}

func outline(n *Node) string {
	text := "(" + n.name + "=" + n.Text
	for _, inner := range append(n.attributes[:len(n.attributes):len(n.attributes)], n.Children...) {
		text += outline(inner)
	}
	return text + ")"
}

func FuzzQuickReadingAgreesWithTheLibrary(f *testing.F) {
	f.Add(`<a y='2' x="1"><b>é</b> <b/></a>`)
	f.Fuzz(func(t *testing.T, text string) {
		var quick, plain Reader
		if root := quick.start(); quick.readPlain(root, text) {
			if want, err := plain.readAny([]byte(text)); err != nil || outline(root) != outline(want) {
				t.Fatalf("got %s, but the library differs: %v", outline(root), err)
			}
		}
	})
}
