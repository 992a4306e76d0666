package javalike

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/vector"
)

func TestUnitsAgreeWithUTF16(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[aé日😀]{0,30}`).Draw(t, "text")
		units := utf16.Encode([]rune(text))
		from := rapid.IntRange(0, len(units)).Draw(t, "from")
		to := rapid.IntRange(from, len(units)).Draw(t, "to")
		want := strings.ReplaceAll(string(utf16.Decode(units[from:to])), "\ufffd", "?")
		if got := AppendSubstring(nil, []byte(text), from, to-from); string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if Length([]byte(text)) != len(units) || CountCharacters([]byte(text)) != utf8.RuneCountInString(text) {
			t.Fatal("a count is wrong")
		}
	})
}

func TestQuickRoundingAgreesWithBigDecimal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, _ := strconv.ParseFloat(rapid.StringMatching(`-?[0-9]{1,9}\.[0-9]{0,5}5?(e-?[0-9])?`).Draw(t, "number"), 64)
		places, mode := rapid.Int32Range(-8, 12).Draw(t, "places"), rapid.SampledFrom([]Rounding{RoundHalfUp, RoundHalfEven}).Draw(t, "mode")
		exact, _ := BigFromDouble(x)
		exact, _ = exact.SetScale(places, mode)
		if got, _ := RoundDouble(x, places, mode, 64); math.Float64bits(got) != math.Float64bits(exact.Float(64)) {
			t.Fatalf("got %v, want %v", got, exact.Float(64))
		}
	})
}

func TestFormattingARowAgreesWithBoxedValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format, err := CompileFormatter(rapid.StringMatching(`%(-?7)?s %([-0]?6)?d %([-0]?9)?\.[0-4]f`).Draw(t, "format"))
		number, _ := strconv.ParseFloat(rapid.StringMatching(`-?[0-9]{1,14}\.[0-9]{0,4}5`).Draw(t, "double"), 64)
		values := []any{rapid.StringMatching(`[aé]{0,9}`).Draw(t, "text"), rapid.Int64().Draw(t, "long"), number}
		var columns []*vector.Vector
		for _, value := range values {
			columns = append(columns, vector.FromValues(vector.Of(vector.KindOf(value)), value))
		}
		want, _ := format.Append(nil, values, func(value any) string { return fmt.Sprint(value) })
		if got, _ := format.AppendRow(nil, columns, 0); !bytes.Equal(got, want) || err != nil {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzTextsAndPatterns(f *testing.F) {
	f.Add("'#'#,##0.0#E0%;(0)", 1234.5)
	f.Add("http://u@[::1]:80/a?b#c. \"Go\" on!", 1e300)
	f.Fuzz(func(t *testing.T, text string, number float64) {
		if format, err := CompileDecimalFormat(text); err == nil {
			format.AppendDecimal(format.AppendDouble(nil, number), vector.Int128Of(int64(number)), 3)
		}
		ParseURL(text)
		AppendBase64Decoded(nil, []byte(text))
		for _, charset := range []string{"UTF-16", "US-ASCII", "GBK"} {
			coder, _ := NewCoder(charset)
			coder.Encode(nil, []byte(text))
			coder.Decode(nil, []byte(text))
		}
		var pieces []byte
		if new(Breaker).Walk([]byte(text), func() {}, func(word []byte) { pieces = append(pieces, word...) }); string(pieces) != text {
			t.Fatalf("%q was cut into %q", text, pieces)
		}
	})
}
