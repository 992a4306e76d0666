package pigfn

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func mustCast(t interface{ Fatal(...any) }, in *vector.Vector, to *vector.Type) *vector.Vector {
	out, err := NewCaster(in.Type, to, "UTC")(quiet{}, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestNestedValuesSurviveTextAndTags(t *testing.T) {
	layout := ParseField("{(int, map[(long, chararray)], {(double)})}").Layout
	word := rapid.StringMatching("[a-c]{1,2}")
	entry := rapid.Custom(func(t *rapid.T) vector.Entry {
		return vector.Entry{Key: word.Draw(t, "key"), Value: Tuple{rapid.Int64().Draw(t, "long"), word.Draw(t, "word")}}
	})
	inner := rapid.Map(rapid.Float64(), func(x float64) any { return Tuple{x} })
	tuple := rapid.Custom(func(t *rapid.T) any {
		entries := rapid.SliceOfNDistinct(entry, 0, 4, func(e vector.Entry) any { return e.Key }).Draw(t, "map")
		return Tuple{rapid.SampledFrom([]any{nil, int32(-7)}).Draw(t, "int"), InJavaOrder(entries), rapid.SliceOfN(inner, 0, 3).Draw(t, "bag")}
	})
	rapid.Check(t, func(t *rapid.T) {
		bags := moreslices.Map(rapid.SliceOfN(rapid.SliceOfN(tuple, 0, 3), 0, 5).Draw(t, "bags"), func(bag Bag) any { return bag })
		in := vector.FromValues(layout, append(bags, nil)...)
		for _, middle := range []vector.Kind{vector.Bytes, vector.Tagged} {
			out := mustCast(t, mustCast(t, in, vector.Of(middle)), layout)
			for row := range in.Len() {
				if Compare(Box(in, row), Box(out, row)) != 0 {
					t.Fatalf("through %s, %v became %v", middle, Box(in, row), Box(out, row))
				}
			}
		}
	})
}

// A malformed row must not disturb its neighbours, and the lookup that builds no map must agree with the one that does.
func FuzzNestedText(f *testing.F) {
	f.Add("{(1,[a#(2,x),b#],{(3)})}", "[a#1,b#{(2,3)},a#4]")
	f.Add("(1,(2,]", "[a#],#]")
	f.Fuzz(func(t *testing.T, first, second string) {
		raw := vector.Of(vector.Bytes)
		text := vector.FromValues(raw, first, second)
		for _, schema := range []string{"{(int, map[(int, chararray)], {(...)})}", "(int, (...))", "map[{(int)}]"} {
			layout := ParseField(schema).Layout
			if together, alone := Box(mustCast(t, text, layout), 1), Box(mustCast(t, vector.FromValues(raw, second), layout), 0); Compare(together, alone) != 0 {
				t.Errorf("as %s, %q is %v alone and %v after %q", schema, second, alone, together, first)
			}
		}
		kernel, _ := newParseLookup(function.Call{Args: []*vector.Type{raw, raw}, Literals: []any{nil, "a"}, Result: raw})
		found, maps := vector.New(raw, 2), mustCast(t, text, ParseField("map[bytearray]").Layout)
		if err := kernel(quiet{}, []*vector.Vector{text}, found); err != nil {
			t.Fatal(err)
		}
		for row := range 2 {
			var want any
			entries, _ := Box(maps, row).(Map)
			for _, entry := range entries {
				if entry.Key == "a" {
					want = entry.Value
				}
			}
			if Compare(Box(found, row), want) != 0 {
				t.Errorf("%q#'a' is %q, want %q", text.Bytes(row), Box(found, row), want)
			}
		}
	})
}
