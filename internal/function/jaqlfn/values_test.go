package jaqlfn

import (
	"bytes"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// someNumber favours numbers that are equal or adjacent across types.
func someNumber() *rapid.Generator[Value] {
	return rapid.Custom(func(t *rapid.T) Value {
		whole := rapid.SampledFrom([]int64{0, 1 << 53, -1 << 53, 1 << 60, math.MaxInt64 - 3, math.MinInt64 + 3}).Draw(t, "near") + rapid.Int64Range(-3, 3).Draw(t, "by")
		switch rapid.IntRange(0, 3).Draw(t, "type") {
		case 0:
			return whole
		case 1:
			return float64(whole) / rapid.SampledFrom([]float64{1, 1, 2, -4}).Draw(t, "divisor")
		case 2:
			unscaled := new(big.Int).Mul(big.NewInt(whole), big.NewInt(100))
			return vector.BigNumber{Unscaled: unscaled.Add(unscaled, big.NewInt(25*rapid.Int64Range(-1, 1).Draw(t, "quarters"))), Scale: 2}
		default:
			return vector.BigNumber{Unscaled: big.NewInt(whole), Scale: rapid.SampledFrom([]int32{-400, 0, 1, 400}).Draw(t, "scale")}
		}
	})
}

func someText() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.SampledFrom([]rune("\x00\x01\x02\x03a'\"\n\u0085é😀")), 0, 3, -1)
}

func someValue(depth int) *rapid.Generator[Value] {
	choices := []*rapid.Generator[Value]{
		rapid.Just[Value](nil), rapid.Bool().AsAny(), someNumber(), someNumber(), someText().AsAny(),
		rapid.SliceOfN(rapid.ByteMax(3), 0, 2).AsAny(), rapid.Map(rapid.Int64Range(0, 2), Date),
		rapid.Map(rapid.Int64Range(0, 2), func(begin int64) Value { return Span{begin, 2} }),
	}
	if depth > 0 {
		field := rapid.Custom(func(t *rapid.T) Field { return Field{someText().Draw(t, "name"), someValue(depth-1).Draw(t, "value")} })
		fields := rapid.SliceOfNDistinct(field, 0, 3, func(field Field) string { return field.Name })
		choices = append(choices, rapid.SliceOfN(someValue(depth-1), 0, 3).AsAny(), rapid.Map(fields, func(fields []Field) Value { return Record(fields) }))
	}
	return rapid.OneOf(choices...)
}

func vectorOf(values ...Value) *vector.Vector {
	v := vector.New(Type(), len(values))
	for row, value := range values {
		Set(v, row, value)
	}
	return v
}

func exactly(number Value) *big.Rat {
	if double, ok := number.(float64); ok {
		return new(big.Rat).SetFloat64(double)
	}
	exact, _ := new(big.Rat).SetString(string(bytes.TrimSuffix(AppendCompact(nil, number), []byte("m"))))
	return exact
}

func TestNumbersSortByTheirExactValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, b := someNumber().Draw(t, "a"), someNumber().Draw(t, "b")
			if got, want := Compare(a, b), exactly(a).Cmp(exactly(b)); got != want {
				t.Fatalf("Compare(%s, %s) = %d, want %d", brief(a), brief(b), got, want)
			}
		}
	})
}

func TestKeysFollowCompare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(someValue(2), 12, 12).Draw(t, "values")
		keys := vector.New(vector.Of(vector.Bytes), len(values))
		if err := keyKernel(nil, []*vector.Vector{vectorOf(values...)}, keys); err != nil {
			t.Fatal(err)
		}
		for i, a := range values {
			if !bytes.Equal(keys.Bytes(i), AppendKey(nil, a)) {
				t.Fatalf("%s has two keys", brief(a))
			}
			for j, b := range values {
				order := Compare(a, b)
				if bytes.Compare(keys.Bytes(i), keys.Bytes(j)) != order || order != 0 && bytes.HasPrefix(keys.Bytes(i), keys.Bytes(j)) {
					t.Fatalf("the keys of %s and %s disagree with their order, %d", brief(a), brief(b), order)
				}
			}
		}
	})
}

func TestPrintedValuesAreReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := someValue(3).Draw(t, "value")
		for _, text := range [][]byte{AppendCompact(nil, value), AppendPretty(nil, value, nil, 0), AppendPretty(nil, value, SchemaOf(someValue(3).Draw(t, "other")), 0)} {
			if read, err := parseJSON(text, new(vector.Vector)); err != nil || brief(read) != brief(value) || !Equal(read, value) {
				t.Fatalf("%s was read as %s, %v", text, brief(read), err)
			}
		}
	})
}

func TestRowsPrintAsTheirValuesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, indent := someValue(3).Draw(t, "value"), rapid.IntRange(oneLine, 2).Draw(t, "indent")
		for _, schema := range []*Schema{nil, SchemaOf(value), SchemaOf(someValue(3).Draw(t, "other"))} {
			if got, want := AppendPrettyRow(nil, vectorOf(nil, value), 1, schema, indent), AppendPretty(nil, value, schema, indent); !bytes.Equal(got, want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}

func TestSchemasMatchTheirValuesAndSurviveVectors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(someValue(2), 1, 4).Draw(t, "values")
		merged := SchemaOf(values).Elements()
		for _, value := range values {
			if !merged.Matches(value) {
				t.Fatalf("%s does not match %s", brief(value), merged)
			}
		}
		if read := Get(vectorOf(merged), 0).(*Schema); !read.Equal(merged) || read.String() != merged.String() {
			t.Fatalf("%s came back as %s", merged, read)
		}
	})
}

func TestWideRecordsFindTheirNames(t *testing.T) {
	var set fieldSet
	for i := range int64(100) {
		name := string(javalike.AppendLong(nil, i))
		if set.add(Field{name, i}) != nil || set.add(Field{Name: name}) == nil || set.get(name) != i || set.get("0") != int64(0) {
			t.Fatalf("the field %s was mishandled", name)
		}
	}
}

func FuzzPrintingWhatWasParsed(f *testing.F) {
	f.Add(`{a: [1, 2.5e3, 7m, 'x' + "\u00e9"], "b": date('2011-02-03'), c: hex('0a'), d: span(1, 2), e: NULL}`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := parseJSON([]byte(text), new(vector.Vector))
		if err != nil {
			return
		}
		if !SchemaOf(value).Matches(value) || !Equal(Get(vectorOf(value), 0), value) {
			t.Fatalf("%q was read as %s, which is not itself", text, brief(value))
		}
		_, _ = AppendXML(nil, value)
	})
}
