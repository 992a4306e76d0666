package hivefn

import (
	"testing"

	"github.com/sengi-project/sengi/internal/vector"
)

func FuzzJSONPaths(f *testing.F) {
	f.Add(`{"a":[{"b":1.0},{"b":["\q"]}],"a":2}`, "$.a[*].b[0]")
	f.Add(`[[1,{"\u0061":null}]]`, "$[0][1]")
	text := vector.Of(vector.String)
	f.Fuzz(func(t *testing.T, document, path string) {
		get := func(document any, path string) any {
			return prepare(t, "hive.get_json_object", text, repeated(text, 1, document), repeated(text, 1, path))().Value(0)
		}
		get(document, path)
		if printed := get(document, "$"); printed != nil && get(printed, "$") == nil {
			t.Fatalf("%q is not JSON", printed)
		}
	})
}

func TestBuiltinsDoNotAllocatePerRow(t *testing.T) {
	const rows = 500
	for name, values := range map[string][]any{
		"lpad": {"año", int32(9), "-"}, "translate": {"año", "a", "é"}, "initcap": {"añO nuevo"}, "soundex": {"Robert"}, "md5": {"a"},
		"conv": {"ff", int32(16), int32(10)}, "format_number": {1234.565, int32(2)}, "printf": {"%s %03d %.1f", "a", int32(7), 2.25},
		"get_json_object": {`{"a":{"b":[1,"c"]}}`, "$.a"}, "parse_url": {"http://example.com/?k=v", "QUERY", "k"}, "xpath_string": {"<a><b>1</b></a>", "a/b"},
	} {
		var args []*vector.Vector
		for _, value := range values {
			args = append(args, repeated(vector.Of(vector.KindOf(value)), rows, value))
		}
		run := prepare(t, "hive."+name, vector.Of(vector.String), args...)
		if allocations := testing.AllocsPerRun(5, func() { run() }); allocations > rows/50 {
			t.Errorf("%s: %v allocations for %d rows", name, allocations, rows)
		}
	}
}
