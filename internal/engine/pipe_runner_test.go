package engine

import (
	"bytes"
	"io"
	"math/rand/v2"
	"path/filepath"
	"testing"
)

func TestAFeedGivesWhatWasWrittenOnBothSidesOfTheHead(t *testing.T) {
	for _, writes := range [][]int{{}, {5, 7}, {headBytes}, {headBytes, 1}, {headBytes + 1, 3}, {9, headBytes, 2, 300 << 10}} {
		input := &growingFile{path: filepath.Join(t.TempDir(), "in"), ctx: t.Context(), grown: make(chan struct{})}
		following := make(chan []byte)
		go func() {
			read, _ := io.ReadAll(input.reader())
			following <- read
		}()
		var want, sent bytes.Buffer
		random := rand.NewChaCha8([32]byte{})
		for _, size := range writes {
			if _, err := io.CopyBuffer(io.MultiWriter(input, &want), io.LimitReader(random, int64(size)), make([]byte, size)); err != nil {
				t.Fatal(err)
			}
		}
		input.Close()
		_, err := input.reader().WriteTo(&sent)
		if read := <-following; err != nil || !bytes.Equal(read, want.Bytes()) || !bytes.Equal(sent.Bytes(), want.Bytes()) {
			t.Errorf("writes of %v: read %d bytes and sent %d, %v", writes, len(read), sent.Len(), err)
		}
		if err := input.discard(); err != nil {
			t.Error(err)
		}
	}
}
