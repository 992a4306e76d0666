package wire

import (
	"bufio"
	"bytes"
	"slices"
	"testing"
)

// FuzzReply reads what only a client decodes.
func FuzzReply(f *testing.F) {
	var seed Encoder
	start := seed.BeginFrame()
	seed.Texts([]string{"a", "bc"})
	seed.ACLs([]ACL{{}})
	seed.Stat(Stat{})
	seed.EndFrame(start)
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := ReadFrame(bufio.NewReader(bytes.NewReader(data)), 1<<16)
		if err != nil {
			return
		}
		first := Decoder{Rest: frame}
		names, list, stat := first.Texts(), first.ACLs(), first.Stat()
		if first.Failed {
			return
		}
		var again Encoder
		again.Texts(names)
		again.ACLs(list)
		again.Stat(stat)
		if second := (Decoder{Rest: again}); !slices.Equal(second.Texts(), names) || !slices.Equal(second.ACLs(), list) || second.Stat() != stat {
			t.Errorf("%x did not survive", frame)
		}
	})
}
