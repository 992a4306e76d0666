package mapredfn

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestNumbersSortByValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() string {
		return strconv.FormatFloat(float64(random.IntN(4001)-2000)/float64(1+7*random.IntN(3)), 'f', random.IntN(4), 64)
	}
	for range 20_000 {
		a, b := draw(), draw()
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		if got := bytes.Compare(appendNumberOrder(nil, []byte(a)), appendNumberOrder(nil, []byte(b))); got != x.Cmp(y) {
			t.Fatalf("%s and %s compare as %d", a, b, got)
		}
	}
}

func FuzzKeySpecs(f *testing.F) {
	f.Add("-k2.2,3.1nr -k 1 -n", "a\tbcd\te")
	f.Add("-k3,1", "\t\t")
	f.Fuzz(func(t *testing.T, options, key string) {
		specs, _ := ParseKeySpecs(options)
		for _, spec := range specs {
			if part, _ := spec.part([]byte(key), []byte("\t")); !bytes.Contains([]byte(key), part) {
				t.Errorf("%+v gives %q", spec, part)
			}
		}
		if fields, _, err := parseFieldList(options); err == nil && len(fields) > len(options)*(maxSelectedField+1) {
			t.Errorf("%d fields", len(fields))
		}
	})
}
