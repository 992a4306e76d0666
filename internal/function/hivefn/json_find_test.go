package hivefn

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

func someDocuments(count int) (documents []any) {
	r := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var value func(depth int, kinds string) string
	value = func(depth int, kinds string) string {
		var members []string
		switch kind := kinds[r.IntN(len(kinds))]; {
		case kind == 's' || depth == 0:
			return pick("null", "true", "7", "-0", "1.50", "1e400", `""`, `"x"`, `"\u00e9\n"`, "\"\t\"", `"\q"`, "01")
		case kind == '[':
			for range r.IntN(3) {
				members = append(members, value(depth-1, "{[s"))
			}
			return "[" + strings.Join(members, ",") + "]"
		}
		for range r.IntN(4) {
			members = append(members, pick(`"a":`, `"b":`, `"c":`, "\n\"\\u0061\" : ", `"A":`)+value(depth-1, "{{[ss"))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	for range count {
		document := value(3, "{{{{{{[s") + pick("", "", "", " x")
		documents = append(documents, document[:len(document)-r.IntN(11)/10])
	}
	return append(documents, "")
}

// A key that is no literal makes a kernel scan each document whole.
func TestLiteralJSONPathsSelectWhatColumnsOfThemDo(t *testing.T) {
	text := vector.Of(vector.String)
	documents := vector.FromValues(text, someDocuments(2000)...)
	check := func(build func(function.Call) (function.Kernel, error), result *vector.Type, keys ...any) {
		args, call := []*vector.Vector{documents}, function.Call{Args: slices.Repeat([]*vector.Type{text}, 1+len(keys))}
		for _, key := range keys {
			args = append(args, vector.FromValues(text, slices.Repeat([]any{key}, documents.Len())...))
		}
		var results []*vector.Vector
		for _, call.Literals = range [][]any{append([]any{nil}, keys...), make([]any, len(args))} {
			kernel, err := build(call)
			results = append(results, vector.New(result, documents.Len()))
			if err != nil || kernel(nil, args, results[len(results)-1]) != nil {
				t.Fatalf("%v failed", keys)
			}
		}
		for row := range documents.Len() {
			if got, want := results[0].Value(row), results[1].Value(row); !reflect.DeepEqual(got, want) {
				t.Fatalf("%v of %s: got %v, want %v", keys, documents.Bytes(row), got, want)
			}
		}
	}
	for _, path := range []string{"$", "$.a", "$.a.b", "$.b.a.c", "$.a[0]", "$.a.b[*]", "$.a[*].b", "$[0].a", "$.[0].a", "a"} {
		check(newGetJSONObject, text, path)
	}
	check(newJSONTuple, vector.StructOf(slices.Repeat([]vector.Field{{Type: text}}, 3)...), "a", "c", "a")
}
