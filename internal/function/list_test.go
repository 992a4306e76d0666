package function

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/vector"
)

func TestLongListsSortStably(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys, form := vector.New(vector.Of(vector.Bytes), 0), rapid.SampledFrom([]string{`[\x00a-c]{0,3}`, `a{7}[a-z]{0,2}`, `[ab]a{14}[a-z]{1,3}`, `.{0,4}`}).Draw(t, "form")
		var entries []keyedRow
		for row, key := range rapid.SliceOfN(rapid.StringMatching(form), 20, 200).Draw(t, "keys") {
			keys.AppendValue(key)
			entries = append(entries, keyed(keys, int32(row)))
		}
		want := slices.SortedStableFunc(slices.Values(entries), func(a, b keyedRow) int { return bytes.Compare(keys.Bytes(int(a.row)), keys.Bytes(int(b.row))) })
		if new(listSorter).sortStably(entries, byKey(keys)); !slices.EqualFunc(entries, want, func(a, b keyedRow) bool { return a.row == b.row }) {
			t.Fatalf("got %v, want %v", entries, want)
		}
	})
}
