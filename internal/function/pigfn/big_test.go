package pigfn

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func TestSumsOfBigDecimalsAreExactAndKeepTheLargestScale(t *testing.T) {
	decimals := vector.Of(vector.BigDecimal)
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`-?([0-9]{1,4}|[4-9][0-9]{15,19})(\.[0-9]{1,3}|\.0{15,19}1)?`), 1, 60).Draw(t, "numbers")
		column, want, scale := vector.New(vector.Of(vector.Bytes), 0), new(big.Rat), 0
		for _, text := range texts {
			exact, _ := new(big.Rat).SetString(text)
			_, fraction, _ := strings.Cut(text, ".")
			want, scale = want.Add(want, exact), max(scale, len(fraction))
			column.AppendValue(text)
		}
		numbers, sum, summer := vector.New(decimals, len(texts)), vector.New(decimals, 1), new(bigSummer)
		if err := parseBig(decimals)(quiet{}, []*vector.Vector{column}, numbers); err != nil {
			t.Fatal(err)
		}
		summer.Resize(1)
		summer.Update(make(vector.Selection, len(texts)), []*vector.Vector{numbers})
		summer.Final(0, 1, sum)
		if got := javalike.BigDecimal(sum.Value(0).(vector.BigNumber)).AppendPlain(nil); string(got) != want.FloatString(scale) {
			t.Fatalf("got %s, want %s", got, want.FloatString(scale))
		}
	})
}
