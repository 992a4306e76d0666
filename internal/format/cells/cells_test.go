package cells

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
)

func FuzzFieldsSurviveALine(f *testing.F) {
	f.Add([]byte(`\N`), []byte("a\x01b\r\n\\"), false)
	f.Add([]byte{}, []byte("\\"), true)
	f.Fuzz(func(t *testing.T, first, second []byte, null bool) {
		want := [][]byte{append([]byte{}, first...), append([]byte{}, second...)}
		if null {
			want[1] = nil
		}
		var splitter Splitter
		splitter.Split(first)
		line := Append(Append(nil, 0, want[0]), 1, want[1])
		got := splitter.Split(append(line, '\n'))
		if bytes.ContainsAny(line, "\r\n") || !slices.EqualFunc(got, want, func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }) {
			t.Errorf("%q became %q, and then %q", want, line, got)
		}
	})
}

func TestRowsAddColumns(t *testing.T) {
	check := func(layout Layout, lines, want string) {
		t.Helper()
		var sample Sample
		writer := NewWriter(&sample, layout)
		for piece := range slices.Chunk(bytes.ReplaceAll([]byte(lines), []byte(" "), []byte{Delimiter}), 3) {
			if _, err := writer.Write(piece); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := json.Marshal(sample); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	check(Layout{Columns: []Column{{"a", "int"}}}, "1\n\\N \n",
		`{"columns":[{"name":"a","type":"int"},{"name":"$1","type":""}],"rows":[["1"],[null,""]]}`)
	check(Layout{Named: true}, "a long 1 b null \\N\nb long 2\n\na string x\n",
		`{"columns":[{"name":"a","type":""},{"name":"b","type":"long"}],"rows":[["1",null],[null,"2"],[],["x"]]}`)
}
