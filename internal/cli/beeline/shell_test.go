package beeline

import (
	"strings"
	"testing"
)

func FuzzLines(f *testing.F) {
	f.Add("!connect 'jdbc:hive2://h:1/d;password=x' ann x")
	f.Add("# notes\nselect ';'; !set a b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if kept := WithoutLogin(text); kept != text && (len(strings.Fields(kept)) > 2 || strings.Contains(strings.Join(strings.Fields(kept)[1:], ""), ";")) {
			t.Errorf("%q may still hold a password", kept)
		}
		if !Complete(text) && isCommand(text) {
			t.Errorf("%q waits for more", text)
		}
	})
}
