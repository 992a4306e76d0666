package settings

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

// The rules are those in the documentation of java.util.Properties.load.
func TestParseProperties(t *testing.T) {
	for text, want := range map[string]string{
		"a=1\r\n  b : 2 \rc 3\nd":               `1:"a"="1" 2:"b"="2 " 3:"c"="3" 4:"d"=""`,
		"# one \\\na==1\n! two\n\nb = :2":       `2:"a"="=1" 5:"b"=":2"`,
		"a=1, \\\n   #2\\\\\nb=\\":              `1:"a"="1, #2\\" 3:"b"=""`,
		`a\:b\ c=\t\z\u00e9\ud83d\ude00C:\\x é`: `1:"a:b c"="\tzé😀C:\\x é"`,
		`dir=C:\users`:                          `error`,
	} {
		properties, err := ParseProperties(diag.NewSource("p", text))
		var got []string
		for _, p := range properties {
			got = append(got, fmt.Sprintf("%d:%q=%q", p.At.Line, p.Key, p.Value))
		}
		if err != nil {
			got = []string{"error"}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParseProperties(f *testing.F) {
	f.Add("a\\ b = 1\\\n 2\\u0041\r# c")
	f.Add("\xf4")
	f.Fuzz(func(t *testing.T, text string) {
		properties, _ := ParseProperties(diag.NewSource("p", text))
		for _, p := range properties {
			if utf8.RuneCountInString(p.Key+p.Value) > len(text) {
				t.Errorf("%q is longer than its file", p.Key+p.Value)
			}
		}
	})
}
