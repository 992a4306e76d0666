package protobuf

import "testing"

// The bytes follow the encoding guide of Protocol Buffers.
const sample = "\x08\x96\x01" + "\x12\x02hi" + "\x1a\x02\x08\x01" + "\x20\x03"

func TestBothWays(t *testing.T) {
	m := Message{}.WithInt(1, 150).WithText(2, "hi").With(3, Message{}.WithBool(1, true)).WithSigned(4, -2)
	if string(m) != sample {
		t.Errorf("wrote %q", m)
	}
	if m.Int(1) != 150 || m.Text(2) != "hi" || !m.Child(3).Bool(1) || m.Signed(4) != -2 || !m.Has(4) || m.Has(5) || m.Int(5) != 0 {
		t.Error("a field reads wrongly")
	}
	if !m.WellFormed() || m[:len(m)-1].WellFormed() {
		t.Error("a cut message is not told from a whole one")
	}
}

func FuzzFirst(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		if field, size := Message(data).First(); size > len(data) || len(field.Bytes) > size {
			t.Errorf("a field of %d bytes holds %d", size, len(field.Bytes))
		}
	})
}
