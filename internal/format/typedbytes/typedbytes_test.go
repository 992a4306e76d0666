package typedbytes

import (
	"bufio"
	"bytes"
	"testing"
)

// The spellings are those of the package documentation of org.apache.hadoop.typedbytes.
func TestSpellings(t *testing.T) {
	for _, c := range []struct {
		value            any
		spelled, printed string
	}{
		{int8(-1), "\x01\xff", "-1"},
		{true, "\x02\x01", "true"},
		{int32(-2), "\x03\xff\xff\xff\xfe", "-2"},
		{int64(258), "\x04\x00\x00\x00\x00\x00\x00\x01\x02", "258"},
		{float32(1.5), "\x05\x3f\xc0\x00\x00", "1.5"},
		{2.5, "\x06\x40\x04\x00\x00\x00\x00\x00\x00", "2.5"},
		{"é", "\x07\x00\x00\x00\x02é", "é"},
		{[]byte{10, 251}, "\x00\x00\x00\x00\x02\x0a\xfb", "0afb"},
	} {
		spelled := Append(nil, c.value)
		if printed, err := AppendString(nil, spelled); string(spelled) != c.spelled || string(printed) != c.printed || err != nil {
			t.Errorf("%v is spelled %q and printed %q (%v)", c.value, spelled, printed, err)
		}
	}
}

// FuzzRead checks that the reader and the printer agree on what a whole value is.
func FuzzRead(f *testing.F) {
	f.Add([]byte("\x09\x07\x00\x00\x00\x01x\x08\x00\x00\x00\x01\x02\x01\xff"))
	f.Add([]byte("\x0a\x00\x00\x00\x01\x01\x05\x32\x00\x00\x00\x01z"))
	f.Add([]byte("\x07\xff\xff\xff\xff"))
	f.Add(bytes.Repeat([]byte{list}, 2*maxDepth))
	f.Fuzz(func(t *testing.T, data []byte) {
		value, readErr := Read(nil, bufio.NewReader(bytes.NewReader(data)))
		if _, printErr := AppendString(nil, data); (readErr == nil) != (printErr == nil) || readErr == nil && !bytes.HasPrefix(data, value) {
			t.Errorf("reading gives %q and %v, and printing %v", value, readErr, printErr)
		}
	})
}
