package text

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/vector"
)

func TestAColumnIsSparedItsEscapesOnlyIfItNeedsNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		escaper := NewEscaper(format.Escape{Byte: '\\', LineEnds: rapid.Bool().Draw(t, "line ends"), Separators: rapid.SliceOfN(rapid.SampledFrom([]byte("\x01\x02\t,")), 0, 2).Draw(t, "separators")})
		value := rapid.StringMatching(`[aé\]]{0,18}[\x01\x02\t\n,\\a]?a{0,9}`).Draw(t, "value")
		changes := !bytes.Equal(escaper.Append(nil, []byte(value)), []byte(value))
		if changes && !escaper.changesAny(vector.FromValues(vector.Of(vector.String), "plain", value, "")) {
			t.Fatalf("%q was spared", value)
		}
	})
}
