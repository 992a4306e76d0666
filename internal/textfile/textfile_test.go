package textfile

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

func TestACarriageReturnInsideALineStays(t *testing.T) {
	if text, err := Decode("job.sh", []byte("tr -d '\r'\r\n")); text != "tr -d '\r'\n" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestNotUTF8(t *testing.T) {
	for text, line := range map[string]int{"José\n": 0, "a\nb\nJos\xe9\n\xe9": 3, "#!python\n# coding: latin-1\n'\xe9'": 0} {
		if warning := NotUTF8(diag.NewSource("s", text)); (warning == nil) != (line == 0) || warning != nil && diag.From(warning).Position.Line != line {
			t.Errorf("%q: %v", text, warning)
		}
	}
}

func FuzzSplitLines(f *testing.F) {
	f.Add("a\r\nb\rc\n\n\r\rd")
	f.Add(strings.Repeat("x", 1023) + "\r\n" + strings.Repeat("y", 3000) + "\r")
	f.Fuzz(func(t *testing.T, text string) {
		var want []string
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			want = append(want, strings.TrimSuffix(line, "\n"))
		}
		for _, from := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			var got []string
			lines := bufio.NewScanner(from)
			lines.Buffer(nil, len(text)+2)
			for lines.Split(SplitLines()); lines.Scan(); {
				got = append(got, lines.Text())
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func FuzzXML(f *testing.F) {
	f.Add("<?xml version='1.0' encoding='windows-1252'?><a>\x80</a>")
	f.Add("<?xml version='1.0' encoding='US-ASCII'?><a/>")
	f.Add("\xff\xfe<\x00a\x00/\x00>\x00")
	f.Fuzz(func(t *testing.T, document string) {
		var root struct {
			Text string `xml:",chardata"`
		}
		if text, err := XMLAsUTF8(strings.NewReader(document)); err == nil && NewXMLDecoder(text).Decode(&root) == nil && !utf8.ValidString(root.Text) {
			t.Errorf("got %q", root.Text)
		}
	})
}
