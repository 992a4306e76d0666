package javafn

import (
	"math/big"
	"reflect"
	"testing"

	"github.com/sengi-project/sengi/internal/vector"
)

func sample() *vector.Vector {
	text, number := vector.Of(vector.String), vector.Of(vector.Int64)
	row := vector.StructOf(vector.Field{Type: vector.ListOf(text)}, vector.Field{Type: vector.MapOf(text, number)}, vector.Field{Type: vector.Of(vector.Tagged)})
	return vector.FromValues(row, nil,
		vector.Tuple{[]any{"", nil, "é"}, []vector.Entry{{Key: "k", Value: int64(-1)}}, vector.Tuple{true, []any{vector.Tuple{2.5}}}},
		vector.Tuple{[]any{}, nil, vector.BigNumber{Unscaled: big.NewInt(-150), Scale: 2}})
}

func encoded(v *vector.Vector) (data []byte) {
	for row := range v.Len() {
		data = hiveValues.appendRow(data, v, row)
	}
	return data
}

func TestValuesSurviveTheWire(t *testing.T) {
	sent := sample()
	data, got := encoded(sent), vector.New(sent.Type, sent.Len())
	if !(decoder{hiveValues, data}).fill(got) {
		t.Fatal("the values do not fit their own type")
	}
	for row := range sent.Len() {
		if !reflect.DeepEqual(got.Value(row), sent.Value(row)) {
			t.Errorf("row %d is %v, want %v", row, got.Value(row), sent.Value(row))
		}
	}
	for size := range len(data) {
		if (decoder{hiveValues, data[:size]}).fill(vector.New(sent.Type, sent.Len())) {
			t.Errorf("the first %d bytes pass for all %d", size, len(data))
		}
	}
}

func TestEncodingAllocatesNothing(t *testing.T) {
	sent, buffer := sample(), make([]byte, 0, 1024)
	if allocations := testing.AllocsPerRun(10, func() { pigValues.appendRow(buffer, sent, 1) }); allocations > 0 {
		t.Errorf("a row takes %v allocations", allocations)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(encoded(sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if values, err := boxed(data, 3); err == nil && len(values) != 3 {
			t.Errorf("there are %d values", len(values))
		}
		decoder{pigValues, data}.fill(vector.New(sample().Type, 3))
	})
}
