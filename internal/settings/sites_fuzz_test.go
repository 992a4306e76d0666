package settings

import (
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
)

func FuzzSite(f *testing.F) {
	f.Add(`<configuration><property name="a" value="1" final="true"/><c><property><name> a </name><value>2</value></property></c></configuration>`)
	f.Fuzz(func(t *testing.T, text string) {
		// This way no input can name a file to read.
		err := ReadSiteAlone("s.xml", strings.NewReader(text), func(name, _ string) {
			if name != strings.TrimSpace(name) {
				t.Errorf("the name %q has blanks", name)
			}
		})
		if err != nil && !strings.Contains(err.Error(), "s.xml") {
			t.Errorf("the file is not named: %v", err)
		}
	})
}

// Properties.load reads a stream as ISO 8859-1.
func TestPropertiesThatAreNotUTF8AreLatin1(t *testing.T) {
	if got, err := ParseProperties(diag.NewSource("p", "a=Jos\xe9")); err != nil || len(got) != 1 || got[0].Value != "José" {
		t.Errorf("got %v, %v", got, err)
	}
}
