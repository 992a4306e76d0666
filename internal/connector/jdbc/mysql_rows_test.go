package jdbc

import (
	"bufio"
	"bytes"
	"testing"
)

func FuzzMySQLPackets(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x01\x01\x0a\x00\x00\x02\xff\x01\x00#42000x\x14\x00\x00\x03\xfc\x01\x00aaaaaaaaaaaaaaaaa"))
	f.Fuzz(func(t *testing.T, answer []byte) {
		c, read := &bufferedConn{input: bufio.NewReaderSize(bytes.NewReader(answer), 16)}, 0
		for packet, err := c.nextPacket(); err == nil; packet, err = c.nextPacket() {
			if read += 4 + len(packet); len(packet) == 0 || read > len(answer) || mysqlFailure(packet) == nil {
				t.Fatalf("a packet of %d bytes", len(packet))
			}
			cutLength(packet)
		}
	})
}
